import pytest

from core.intake.choices import Question
from tests.files import grades, read


def file(*terms):
    return "id,course,grade,term\n" + "".join(f'1,MAT{900 - n},A,"{term}"\n' for n, term in enumerate(terms))


def order(records):
    return [term for (term,) in grades(records, "term")]


@pytest.mark.parametrize(
    "terms",
    [
        ("Fall 2023", "Winter 2024", "Spring 2024", "Summer I 2024", "Summer II 2024", "Fall 2024"),
        ("99FA", "22SP", "22FA", "2025SP", "2025FA"),
        ("FALL 2018-19", "SPRING 2018-19", "SUMMER 2018-19", "FALL 2019-20"),
        ("2009.2", "2010.0", "2010.1", "2010.2"),
        ("202410", "202420", "202510"),
        ("1998", "2002", "2098", "2102", "2248"),
        ("WiSe 2022/23", "SoSe 2023", "WS 23/24"),
        ("Sommer 2023", "Winter 2023", "Sommer 2024"),
        ("2023-24 Semester 2", "Semester 1 2024-25", "2024/2025-2"),
        ("Semester 1", "Semester 2", "Semester 10"),
        ("Year 1 Semester 2", "Year 2 Semester 1"),
        ("2023-12-18", "2024-05-02"),
        ("Nov 2023", "May 2024"),
    ],
)
def test_terms_are_in_the_order_of_time_and_not_of_their_names(terms):
    assert order(read(file(*terms[::-1]))) == list(terms)


@pytest.mark.parametrize(
    "terms",
    [("Michaelmas", "Lent"), ("Fall", "Spring"), ("Fall 2024", "202410"), ("Fall 2020", "Semester 3")],
)
def test_an_order_that_would_be_a_guess_is_a_question(terms):
    with pytest.raises(Question, match="order in time"):
        read(file(*terms))
    assert order(read(file(*terms), term_order=terms)) == list(terms)
    assert order(read(file(*terms), term_order=terms[::-1])) == list(terms[::-1])


def test_an_unknown_term_is_fitted_between_known_ones_once():
    terms = ("Fall 2023", "Intersession", "Spring 2024")
    records = read(file("Intersession"), read(file("Fall 2023", "Spring 2024")), term_order=terms)
    assert order(records) == list(terms)
    assert order(read(file("Fall 2024"), records)) == [*terms, "Fall 2024"]
