from app.services.programs import get_program
from app.services.training import train
from core.simulate import simulate
from tests.build import store


def test_the_page_opens_with_three_findings_for_the_whole_university(view, admin):
    store(admin.db, simulate("P", 200))
    store(admin.db, simulate("Q", 200, seed=1))
    app = view("outcomes", admin)
    assert app.selectbox[0].value == ""
    assert len([line for line in app.main.markdown if "%" in line.value]) == 3
    for part in ("Programs", "Audit groups", "Courses"):
        assert not view("outcomes", admin, {"outcomes-part": part}).error


def test_the_page_lists_whom_to_reach_in_a_key_course_weakest_first(view, admin):
    store(admin.db, simulate("P", 200))
    train(admin, "P")
    app = view("outcomes", admin, {"outcomes-part": "Current students"})
    app.session_state["outcomes-part"] = "Current students"
    app.selectbox[0].select_index(0).run()
    gpas = [gpa for gpa in app.dataframe[-1].value["GPA"] if gpa]
    assert gpas
    assert gpas == sorted(gpas)


def test_a_grade_from_the_evidence_becomes_the_catalogues_minimum(view, admin):
    store(admin.db, simulate("P", 400))
    app = view("outcomes", admin, {"outcomes-part": "Courses"})
    app.session_state["outcomes-part"] = "Courses"
    app.selectbox[1].select_index(0).run()
    grade = app.selectbox[1].value
    app.session_state["outcomes-part"] = "Courses"
    next(button for button in app.button if button.label.startswith("Ask for")).click().run()
    stated = [course.min_grade for course in get_program(admin, "P").program.courses if course.min_grade]
    assert stated == [grade]
