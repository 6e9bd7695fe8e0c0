import pytest

from app.services import accounts
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from tests.build import store


@pytest.fixture(autouse=True)
def _records(db):
    store(db, simulate("Simulated", 40))


@pytest.mark.both_engines
def test_an_advisor_sees_students_by_username_by_another_name_or_by_program(admin):
    users = [
        User("Advisor1", Role.ADVISOR),
        User("second", Role.ADVISOR, advises_as=" ADVISOR2 "),
        User("head", Role.ADVISOR, programs=frozenset({"Simulated"})),
        User("new", Role.ADVISOR),
    ]
    assert [accounts.invite(admin, user, "").students for user in users] == [10, 10, 40, 0]
    assert accounts.advisor_names(admin) == ["advisor1", "advisor2", "advisor3", "advisor4"]
    found, total = accounts.find_accounts(admin, "ADVISOR", limit=1)
    assert ([account.user.username for account in found], total) == (["Advisor1"], 2)
    assert accounts.find_accounts(admin, "%") == ([], 0)


@pytest.mark.parametrize(
    ("user", "cause"),
    [
        (User(" ", Role.ADMIN), "1 to 200"),
        (User("Command Line", Role.ADMIN), "reserved"),
        (User("TAKEN", Role.ADMIN), "already an account"),
        (User("someone", Role.STUDENT, "S9999"), "No student has the ID"),
        (User("someone", Role.ADVISOR, programs=frozenset({"Law"})), "no program named"),
    ],
)
def test_a_faulty_invitation_names_its_cause(admin, user, cause):
    accounts.invite(admin, User("taken", Role.ADVISOR), "")
    with pytest.raises(GradepathError, match=cause):
        accounts.invite(admin, user, "")


def test_an_admin_cannot_shut_themselves_out(admin):
    accounts.invite(admin, admin.user, "")
    for change in (
        lambda: accounts.set_disabled(admin, "ADMIN", True),
        lambda: accounts.remove_account(admin, "admin"),
        lambda: accounts.set_rights(admin, User("admin", Role.ADVISOR)),
    ):
        with pytest.raises(GradepathError, match="Only another admin"):
            change()


def test_the_command_invites_resets_and_invites_in_bulk(gradepath):
    made = gradepath(
        "invite", "head", "--role", "advisor", "--program", "Simulated", "--url", "https://g.invalid/"
    )
    assert made.stdout.startswith("https://g.invalid/welcome?token=")
    assert "40 students" in made.stderr
    assert "/welcome?token=" in gradepath("invite", "head").stdout
    assert "Add --role" in gradepath("invite", "nobody").stderr
    assert gradepath("invite", "x", "--role", "admin", "--program", "Simulated").exit_code == 2
    assert gradepath("invite", "--program", "Simulated", "--cohort", "Fall 2026").stdout.count("token=") == 4
    assert "Fall 2026" in gradepath("invite", "--program", "Simulated", "--cohort", "2026").stderr
