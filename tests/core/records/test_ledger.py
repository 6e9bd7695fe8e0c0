import random
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from core.records.ledger import Ledger, StudentLedger
from core.records.policy import REPEAT_RULES
from core.records.presets import PRESETS
from core.records.records import RepeatFlag
from core.records.transcript import transcript
from tests.build import listed_course, records_of

FOUR = PRESETS["4.0"]


def policy_with(marks=None, **changes):
    grades = FOUR.grades | {mark: Decimal(points) for mark, points in (marks or {}).items()}
    return replace(FOUR, grades=grades, **changes)


def one_term(text, policy=FOUR):
    """From "3 A, 4 B-": credits and grade."""
    rows = [("s", f"C{i}", *reversed(item.split())) for i, item in enumerate(text.split(","))]
    return transcript(StudentLedger(records_of(rows, policy)))


def one_course(grades, policy=FOUR, flags=None, courses=()):
    flags = flags or [RepeatFlag.NONE] * len(grades)
    rows = [("s", "X", g, 3, f"Fall {2020 + i}", flags[i]) for i, g in enumerate(grades)]
    return StudentLedger(records_of(rows, policy, courses))


@pytest.mark.parametrize(
    ("courses", "policy", "printed", "earned"),
    [
        pytest.param(
            "3 A, 3 B-, 3 D, 4 F, 0 ZC", policy_with(ignored=("ZC",)), "1.77", 9, id="Mary Washington"
        ),
        pytest.param(
            "3 A, 5 C, 3 AB, 3 BC",
            policy_with({"AB": "3.5", "BC": "2.5"}, decimals=3),
            "2.857",
            14,
            id="Wisconsin",
        ),
        pytest.param("3 D, 4 B-, 4 A-, 3 S", FOUR, "2.60", 14, id="Washington State"),
        pytest.param(
            "3 W, 4 A-, 3 A+, 3 B, 1 Y, 3 A-, 4 B-",
            policy_with({"A-": "3.67", "A+": "4.33", "B-": "2.67"}, credit_only=("Y",)),
            "3.43",
            18,
            id="Arizona State",
        ),
        pytest.param("4 A+, 3 C+, 3 C-, 3 C", policy_with(rounding="round"), "2.62", 13, id="Malaya"),
        pytest.param("3 B+, 3 B+", FOUR, "3.30", 6, id="floats would truncate to 3.29"),
    ],
)
def test_the_gpa_matches_the_published_example(courses, policy, printed, earned):
    record = one_term(courses, policy)
    assert (policy.print_gpa(record.gpa), record.earned_credits) == (printed, earned)


def test_term_gpas_match_ohio_state():
    policy = policy_with({"E": "0"})
    terms = {"Fall 2023": "D C+ E C D+", "Spring 2024": "C+ B- B B+ C"}
    rows = [("s", f"{t}{i}", g, 3, t) for t, grades in terms.items() for i, g in enumerate(grades.split())]
    assert [policy.print_gpa(t.gpa) for t in transcript(StudentLedger(records_of(rows, policy))).terms] == [
        "1.32",
        "2.66",
    ]


def test_year_weights_match_durham():
    policy = replace(PRESETS["0-100"], year_weights=tuple(map(Decimal, (0, 2, 3))))
    courses = [listed_course(f"L{year}", year, credits) for year, credits in ((1, 120), (2, 100), (3, 120))]
    ledger = StudentLedger(
        records_of([("s", "L1", "90"), ("s", "L2", "50"), ("s", "L3", "70")], policy, courses)
    )
    assert ledger.gpa() == 62


@pytest.mark.parametrize(
    ("rule", "printed"), [("latest", "1.00"), ("best", "3.00"), ("all", "1.33"), ("drop-first", "2.00")]
)
def test_f_b_d_in_one_course_follows_the_repeat_rule_and_earns_credit_once(rule, printed):
    ledger = one_course("FBD", policy_with(repeats=rule))
    assert FOUR.print_gpa(ledger.gpa()) == printed
    assert transcript(ledger).earned_credits == 3


def test_a_withdrawal_replaces_nothing_and_earns_nothing():
    record = transcript(one_course("CW"))
    assert (record.gpa, record.earned_credits) == (2, 3)
    assert one_term("3 W").earned_credits == 0


def test_an_old_term_keeps_its_gpa_after_a_retake():
    terms = transcript(one_course("FB")).terms
    assert [(t.gpa, t.cumulative_gpa, t.lines[0].counted) for t in terms] == [(0, 0, False), (3, 3, True)]


def test_a_retake_whose_credits_changed_gives_one_total():
    record = transcript(
        StudentLedger(records_of([("s", "X", "D", 3, "Fall 2020"), ("s", "X", "B", 4, "Fall 2021")]))
    )
    assert record.gpa_credits == record.earned_credits == record.terms[-1].earned_credits == 4


def test_pass_fail_alone_gives_no_gpa_rather_than_zero():
    assert one_term("3 P").gpa is None


def test_ungraded_and_withheld_courses_leave_the_gpa_alone():
    assert StudentLedger(records_of([("s", "X", "C"), ("s", "Y", ""), ("s", "Z", "I")])).gpa() == 2


def test_a_special_topics_course_repeats_without_replacing():
    record = transcript(one_course("AC", courses=[listed_course("X", repeatable=True)]))
    assert (record.gpa, record.earned_credits) == (3, 6)


def test_the_registrars_flag_outranks_the_repeat_rule():
    assert one_course("AC", flags=[RepeatFlag.COUNTS, RepeatFlag.EXCLUDED]).gpa() == 4
    averaged = transcript(one_course("DA", flags=[RepeatFlag.GPA_ONLY, RepeatFlag.COUNTS]))
    assert (averaged.gpa, averaged.earned_credits) == (Fraction(5, 2), 3)


def test_replacement_stops_at_the_cap_in_the_order_of_the_retakes():
    grades = [("X", "F", 2020), ("Y", "D", 2021), ("Y", "A", 2022), ("X", "A", 2023)]
    rows = [("s", course, grade, 3, f"Fall {year}") for course, grade, year in grades]
    ledger = StudentLedger(records_of(rows, policy_with(replacement_cap=Decimal(3))))
    assert ledger.counted.tolist() == [True, False, True, True]


def test_a_renamed_course_is_retaken_under_its_new_code():
    courses = [listed_course("OLD", same_as="NEW"), listed_course("NEW")]
    rows = [("s", "OLD", "F", 3, "Fall 2020"), ("s", "NEW", "B", 3, "Fall 2021")]
    assert StudentLedger(records_of(rows, courses=courses)).gpa() == 3


def test_a_capped_scale_never_reports_more_than_the_cap():
    assert one_term("3 A+, 3 A", replace(PRESETS["4.3"], cap=Decimal(4))).gpa == 4


def test_the_german_scale_counts_passes_and_takes_the_lowest_mark_as_best():
    policy = replace(PRESETS["german"], repeats="best")
    assert one_course(["1,7", "3,0", "5,0"], policy).gpa() == Fraction(17, 10)
    assert one_course(["5,0"], policy).gpa() is None


def test_terms_are_in_time_order_not_in_order_of_name():
    names = ["Fall 2024", "Spring 2024", "Summer 2024", "Spring 2025"]
    record = transcript(StudentLedger(records_of([("s", name, "A", 3, name) for name in names])))
    assert [term.term for term in record.terms] == ["Spring 2024", "Summer 2024", "Fall 2024", "Spring 2025"]


def slow_gpa(rows, policy):
    counted = []
    for course in {row[1] for row in rows}:
        tries = [
            (policy.grades[g], Decimal(c))
            for _, code, g, c, _ in rows
            if code == course and g in policy.grades
        ]
        counted += {
            "all": tries,
            "latest": tries[-1:],
            "best": sorted(tries, key=lambda attempt: attempt[0])[-1:],
            "drop-first": tries[1:] or tries,
        }[policy.repeats]
    credits = sum(c for _, c in counted)
    return Fraction(sum(p * c for p, c in counted)) / Fraction(credits) if credits else None


@pytest.mark.parametrize("rule", REPEAT_RULES)
def test_a_whole_program_at_once_equals_the_slow_sum_for_each_student(rule):
    draw, policy = random.Random(1), replace(PRESETS["4.0-thirds"], repeats=rule)
    marks = [*policy.grades, "W", "P", ""]
    people = [
        [
            (
                f"{s:03}",
                draw.choice("UVXYZ"),
                draw.choice(marks),
                draw.choice(["0", "1.5", "3", "4"]),
                f"Fall {year}",
            )
            for year in range(2010, 2011 + draw.randrange(9))
        ]
        for s in range(200)
    ]
    ledger = Ledger(records_of([row for rows in people for row in rows], policy))
    expected = [slow_gpa(rows, policy) for rows in people]
    assert [ledger.exact_gpa(s) for s in range(200)] == expected
    np.testing.assert_array_equal(ledger.gpas, [np.nan if gpa is None else float(gpa) for gpa in expected])
