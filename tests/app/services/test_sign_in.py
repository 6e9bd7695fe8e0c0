from datetime import timedelta

import pytest

from app.services import accounts, sign_in
from app.services.access import Caller
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from db import sign_ins
from db.programs import now
from tests.build import store
from tests.contents import traces

pytestmark = [pytest.mark.both_engines, pytest.mark.usefixtures("quick_hashes")]

PASSWORD = "four unrelated words"
ADVISOR = User("Advisor1", Role.ADVISOR)


@pytest.fixture
def wait(monkeypatch):
    clock = [now()]
    for module in (sign_in, sign_ins):
        monkeypatch.setattr(module, "now", lambda: clock[0])
    return lambda **span: clock.__setitem__(0, clock[0] + timedelta(**span))


def token_of(invitation):
    return invitation.link.partition("token=")[2]


def joined(admin, user=ADVISOR):
    return sign_in.with_link(admin.db, token_of(accounts.invite(admin, user, "")), PASSWORD)


def who(db, token):
    with db.read() as connection:
        found = sign_in.find(connection, token)
    return found and found.user


def test_the_first_admin_comes_from_a_link_and_then_no_such_link_works(db):
    spare, token = sign_in.first_admin_link(db), sign_in.first_admin_link(db)
    assert who(db, sign_in.with_link(db, token, PASSWORD, " root ")) == User("root", Role.ADMIN)
    assert sign_in.first_admin_link(db) is None
    for used in (token, spare, ""):
        with pytest.raises(GradepathError, match="has been used or has expired"):
            sign_in.with_link(db, used, PASSWORD, "second")


def test_a_link_survives_a_weak_password_but_not_a_week(admin, wait):
    token = token_of(accounts.invite(admin, ADVISOR, ""))
    for weak in ("short", "aaaaaaaaaaaa"):
        with pytest.raises(GradepathError, match="password"):
            sign_in.with_link(admin.db, token, weak)
    wait(days=7, seconds=1)
    with pytest.raises(GradepathError, match="expired"):
        sign_in.with_link(admin.db, token, PASSWORD)


def test_no_password_link_or_cookie_is_stored_as_it_is(admin):
    cookie = joined(admin)
    link = token_of(accounts.new_link(admin, "advisor1", "", keep_access=True))
    stored = traces(admin.db)
    assert b"$argon2id$" in stored
    assert not [secret for secret in (PASSWORD, cookie, link) if secret.encode() in stored]


@pytest.mark.both_engines
def test_a_new_link_ends_the_password_and_every_sign_in_at_once_unless_they_are_kept(admin):
    cookie = joined(admin)
    accounts.new_link(admin, "advisor1", "", keep_access=True)
    assert who(admin.db, cookie) == ADVISOR
    assert sign_in.check_password(admin.db, "advisor1", PASSWORD)
    accounts.new_link(admin, "advisor1", "")
    assert who(admin.db, cookie) is None
    assert not sign_in.check_password(admin.db, "advisor1", PASSWORD)


def test_the_command_ends_the_password_too_unless_told_to_keep_it(admin, gradepath):
    cookie = joined(admin)
    gradepath("invite", "advisor1", "--keep-access")
    assert who(admin.db, cookie) == ADVISOR
    gradepath("invite", "advisor1")
    assert who(admin.db, cookie) is None


def test_a_reset_replaces_earlier_links_the_password_and_every_sign_in(admin):
    db, cookie = admin.db, joined(admin)
    first, second = (token_of(accounts.new_link(admin, "advisor1", "", keep_access=True)) for _ in range(2))
    with pytest.raises(GradepathError):
        sign_in.with_link(db, first, "some other words")
    sign_in.with_link(db, second, "some other words")
    assert who(db, cookie) is None
    with pytest.raises(GradepathError, match="do not match"):
        sign_in.with_password(db, "advisor1", PASSWORD, "")
    assert who(db, sign_in.with_password(db, " ADVISOR1", "some other words", "")) == ADVISOR


def test_changing_a_password_needs_the_old_one_and_keeps_only_this_sign_in(admin):
    db, here = admin.db, joined(admin)
    elsewhere, caller = sign_in.with_password(db, "advisor1", PASSWORD, ""), Caller(db, ADVISOR)
    with pytest.raises(GradepathError, match="not your current password"):
        accounts.change_password(caller, "a wrong guess", "some other words")
    accounts.change_password(caller, PASSWORD, "some other words", keep_token=here)
    assert (who(db, here), who(db, elsewhere)) == (ADVISOR, None)


@pytest.mark.parametrize("username", ["advisor1", "no\0body"])
def test_guessing_is_slowed_alike_whether_or_not_the_account_exists(admin, wait, username):
    joined(admin)

    def guess():
        with pytest.raises(GradepathError) as raised:
            sign_in.with_password(admin.db, username, "a wrong guess", "")
        return str(raised.value)

    assert {guess() for _ in range(5)} == {"That username and password do not match."}
    assert guess().endswith("in 15 seconds.")
    wait(seconds=15)
    assert "do not match" in guess()
    assert guess().endswith("in 30 seconds.")


def test_one_address_cannot_try_every_account(admin, wait, monkeypatch):
    monkeypatch.setattr(sign_in, "GUESSES_PER_ADDRESS", 3)
    joined(admin)
    for number in range(3):
        sign_in.with_password(admin.db, "advisor1", PASSWORD, "one")
        assert sign_in.check_password(admin.db, f"user{number}", "a wrong guess", "one") is None
    with pytest.raises(sign_in.TooManyGuesses):
        sign_in.with_password(admin.db, "advisor1", PASSWORD, "one")
    assert who(admin.db, sign_in.with_password(admin.db, "advisor1", PASSWORD, "another")) == ADVISOR
    wait(minutes=15)
    assert who(admin.db, sign_in.with_password(admin.db, "advisor1", PASSWORD, "one")) == ADVISOR


def test_a_sign_in_ends_after_an_idle_hour_and_after_a_week_of_use(admin, wait, monkeypatch):
    db, idle = admin.db, joined(admin)
    busy = sign_in.with_password(db, "advisor1", PASSWORD, "")
    for _ in range(2):
        wait(minutes=59)
        with db.write() as connection:
            sign_ins.touch(connection, busy)
    assert (who(db, idle), who(db, busy)) == (None, ADVISOR)
    wait(days=7)
    with db.write() as connection:
        sign_ins.touch(connection, busy)
    assert who(db, busy) is None


def test_disabling_ends_sign_ins_and_links_for_good(admin):
    db, cookie = admin.db, joined(admin)
    link = token_of(accounts.new_link(admin, "advisor1", "", keep_access=True))
    accounts.set_disabled(admin, "advisor1", True)
    with pytest.raises(GradepathError, match="do not match"):
        sign_in.with_password(db, "advisor1", PASSWORD, "")
    accounts.set_disabled(admin, "advisor1", False)
    assert who(db, cookie) is None
    with pytest.raises(GradepathError, match="expired"):
        sign_in.with_link(db, link, PASSWORD)
    assert who(db, sign_in.with_password(db, "advisor1", PASSWORD, "")) == ADVISOR


def test_a_cohorts_links_each_open_their_own_record_and_skip_who_has_joined(admin):
    store(admin.db, simulate("Simulated", 40))
    accounts.invite(admin, User("s0040", Role.ADVISOR), "")

    def links():
        file = accounts.invite_cohort(admin, "Simulated", "", "Fall 2026").content.decode("utf-8-sig")
        return {line.split(",")[0]: line.partition("token=")[2] for line in file.splitlines()[1:]}

    first = links()
    assert len(first) == accounts.uninvited_cohorts(admin, "Simulated")["Fall 2026"] > 1
    assert links().keys() == first.keys()
    assert who(admin.db, sign_in.with_link(admin.db, first.pop("S0040"), PASSWORD)) == User(
        "student-S0040", Role.STUDENT, "S0040"
    )
    assert links().keys() == first.keys()
