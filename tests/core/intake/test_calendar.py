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


@pytest.mark.parametrize(
    ("cohort", "terms", "years"),
    [
        ("2023", "202410 202420 202510", [1, 1, 2]),
        ("Fall 2024", "202410 202420 202510", [1, 1, 2]),
        ("Fall 2023", "2238 2241 2248", [1, 1, 2]),
        ("202310", "202410 202420 202510", [2, 2, 3]),
    ],
)
def test_a_cohort_in_words_does_not_shift_the_years_of_coded_terms(cohort, terms, years):
    rows = (f"1,{course},A,{term},{cohort}" for course, term in zip("XYZ", terms.split(), strict=True))
    records = read("student_id,course,grade,term,cohort\n" + "\n".join(rows))
    assert [course.year for course in records.program.courses] == years


@pytest.mark.parametrize(("first", "second"), [("1", "2"), ("Sem 1", "Sem 2"), ("Fall", "Spring")])
def test_terms_that_start_again_each_year_are_ordered_by_the_year_of_study(first, second):
    header, year_one = "id,course,grade,semester,year\n", f"1,X,A,{first},1\n1,Y,F,{second},1\n"
    whole = f"{header}1,Y,B,{first},2\n1,Z,C,{second},2\n{year_one}"
    expected = [("X", "A"), ("Y", "F"), ("Y", "B"), ("Z", "C")]
    assert grades(read(whole)) == grades(read(whole, read(header + year_one))) == expected


def test_terms_that_count_on_through_the_years_stay_as_they_are():
    assert order(read("id,course,grade,semester,year\n1,X,F,2,1\n1,X,A,3,1\n1,Y,A,4,2")) == ["2", "3", "4"]


def test_a_month_is_not_taken_for_an_academic_year():
    assert order(read(file("2011-12", "2012-01", "2011-09"))) == ["2011-09", "2011-12", "2012-01"]


@pytest.mark.parametrize(
    "terms",
    [
        ("Fall 2023", "Wintermester 2024", "Spring 2024", "Maymester 2024", "Summer 2024"),
        ("S09", "F23", "W24", "S24", "F24"),
        ("S1", "S2", "S10"),
    ],
)
def test_short_sessions_and_short_names_are_known(terms):
    assert order(read(file(*terms[::-1]))) == list(terms)
    assert order(read(file(*terms[::-1]), term_order=terms[1:2])) == list(terms)


@pytest.mark.parametrize("named", [("Spring 2024", "Block"), ("Block", "Fall 2024")])
def test_a_named_term_is_placed_among_the_others(named):
    terms = ["Fall 2023", "Spring 2024", "Block", "Fall 2024"]
    assert order(read(file(*terms), term_order=named)) == terms


@pytest.mark.parametrize("stranger", ["Block", "Semester 3"])
def test_an_order_that_names_no_neighbour_is_asked_for_again(stranger):
    with pytest.raises(Question, match="among the others"):
        read(file("Fall 2023", stranger, "Fall 2024"), term_order=(stranger,))


def test_a_later_term_never_merges_with_one_that_was_fitted_in():
    terms = ("Spring 2024", "Block", "Second block")
    records = read(file("Fall 2024"), read(file(*terms), term_order=terms))
    assert len(records.program.terms) == 4


@pytest.mark.parametrize(
    "terms",
    [
        ("Winter 2022", "Summer 2023", "Winter 2023", "Summer 2024"),
        ("Winter 2022", "Winter 2023", "Summer 2023", "Summer 2024"),
    ],
)
def test_a_winter_with_no_fall_is_asked_about_once(terms):
    with pytest.raises(Question, match="begin in January") as asked:
        read(file(*terms))
    assert asked.value.about == ("Winter 2022", "Summer 2023", "Winter 2023", "Summer 2024")
    records = read(file(*terms), term_order=terms)
    assert order(records) == list(terms)
    later = [term.replace("2023", "2025") for term in terms[1:3]]
    assert order(read(file(*later), records)) == [*terms, *later]


@pytest.mark.parametrize(
    ("answer", "terms"),
    [
        ("starts", ["Fall 2023-24", "Spring 2023-24"]),
        ("ends", ["Fall 2022-23", "Spring 2022-23"]),
        ("calendar", ["Spring 2023", "Fall 2023"]),
    ],
)
def test_a_bare_academic_year_is_asked_about(answer, terms):
    content = "Student ID,Academic Year,Term,Course,Grade\nS1,2023,Fall,MATH101,F\nS1,2023,Spring,MATH101,A"
    with pytest.raises(Question, match="start in the autumn of 2023"):
        read(content)
    assert order(read(content, calendar={"academic-year": answer})) == terms
