import pytest

from app.services import accounts, privacy, sign_in
from app.services.access import Caller
from core.simulate import simulate
from core.users import Role, User
from harness.servers import sign_in_token
from tests.build import records_of, store


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


@pytest.mark.parametrize("tab", ["People", "Invite someone", "Invite a cohort"])
def test_every_section_opens_on_an_empty_database(view, admin, tab):
    assert not view("accounts", admin, {"accounts-tab": tab}).error


def test_where_the_records_name_no_advisors_one_is_given_a_program(view, admin):
    store(admin.db, records_of([("1", "C1", "A"), ("2", "C1", "B")]))
    app = view("accounts", admin, {"accounts-tab": "Invite someone"})
    labelled(app.text_input, "Username").input("advisor1")
    labelled(app.multiselect, "Sees every student").select("Test")
    app.session_state["accounts-tab"] = "Invite someone"
    labelled(app.button, "Make the invitation").click().run()
    assert "/welcome?token=" in app.code[0].value
    assert accounts.get_account(admin, "advisor1").students == 2


def test_a_password_is_changed_only_when_typed_alike_twice(view, admin, quick_hashes):
    sign_in.with_link(admin.db, sign_in.first_admin_link(admin.db), "four unrelated words", "admin")
    app = view("account", admin)
    for again, changed in (("some other wrods", False), ("some other words", True)):
        for field, text in zip(
            app.text_input, ("four unrelated words", "some other words", again), strict=True
        ):
            field.input(text)
        labelled(app.button, "Change password").click().run()
        assert (
            bool(sign_in.check_password(admin.db, "admin", "some other words"))
            == changed
            == bool(app.success)
        )


def test_erasing_takes_a_tick_and_a_click_and_then_the_id_leaves_the_screen(view, admin):
    store(admin.db, simulate("Simulated", 20))
    app = view("privacy", admin, {"privacy-tab": "Erase a student", "erase-0": "S0007"})
    assert labelled(app.button, "Erase").disabled
    for act in (lambda: app.checkbox[0].check(), lambda: labelled(app.button, "Erase").click()):
        app.session_state["privacy-tab"] = "Erase a student"
        act().run()
    assert [entry.student_id for entry in privacy.search_log(admin, action="erased")] == ["(erased)"]
    assert not [field for field in app.text_input if field.value]


def test_a_password_link_ends_the_password_and_is_shown_only_beside_its_account(view, admin, quick_hashes):
    invitation = accounts.invite(admin, User("advisor1", Role.ADVISOR), "")
    sign_in.with_link(admin.db, invitation.link.partition("token=")[2], "four unrelated words")
    app = view("accounts", admin)
    labelled(app.text_input, "Find an account").input("advisor1").run()
    labelled(app.button, "Make the link").click().run()
    assert not sign_in.check_password(admin.db, "advisor1", "four unrelated words")
    assert "/welcome?token=" in app.run().code[0].value
    for text in ("nobody", "advisor1"):
        assert not labelled(app.text_input, "Find an account").input(text).run().code


def test_an_admin_links_a_newcomer_who_is_told_to_wait_until_then(view, admin):
    store(admin.db, simulate("Simulated", 20))
    newcomer = User("advisor1", Role.ADVISOR, linked=False)
    sign_in_token(admin.db, newcomer)
    assert "once an admin has linked" in view("account", Caller(admin.db, newcomer)).info[0].value
    app = view("accounts", admin)
    labelled(app.text_input, "Find an account").input("advisor1").run()
    labelled(app.button, "Link this account").click().run()
    assert accounts.get_account(admin, "advisor1").students == 5


def test_an_open_tab_gives_back_no_rights_that_another_admin_took_away(view, admin):
    store(admin.db, simulate("Simulated", 20))
    whole = User("head", Role.ADVISOR, programs=frozenset({"Simulated"}))
    accounts.invite(admin, whole, "")
    app = view("accounts", admin)
    labelled(app.text_input, "Find an account").input("head").run()
    labelled(app.selectbox, "Sees the students").select("advisor1").run()
    accounts.set_rights(admin, User("head", Role.ADVISOR))
    labelled(app.button, "Save").click().run()
    assert "Somebody else has changed" in app.warning[0].value
    assert accounts.get_account(admin, "head").students == 0

    labelled(app.button, "Discard my edits").click().run()
    labelled(app.selectbox, "Sees the students").select("advisor1").run()
    labelled(app.button, "Save").click().run()
    assert (accounts.get_account(admin, "head").students, len(app.warning)) == (5, 0)
    accounts.set_rights(admin, whole)
    assert labelled(app.run().multiselect, "And every student").value == ["Simulated"]
