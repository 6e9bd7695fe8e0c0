from benchmarks.accuracy import TREE, measure, table
from benchmarks.cohort import cohort
from benchmarks.measure import Options
from core.records.graduates import graduates
from core.records.ledger import Ledger
from tests.build import real_file


def test_on_real_grades_the_forecast_halves_the_trees_squared_error_and_its_range_holds():
    past = graduates(Ledger(cohort(Options(file=real_file("cs-letter-grades.csv")), 0)))
    results = measure(past, repeats=1)
    for ours, peers in results.values():
        assert ours.error**2 <= peers[TREE] ** 2 / 2
        assert 0.76 <= ours.coverage <= 0.84
    assert "| After year 1 | After year 2 | After year 3 |" in table(results)
