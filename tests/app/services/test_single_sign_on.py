from dataclasses import replace

import pytest

from app import config
from app.services import accounts, erasure, sign_in
from app.services.single_sign_on import with_claims
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from tests.build import store
from tests.contents import traces

pytestmark = [pytest.mark.both_engines, pytest.mark.usefixtures("quick_hashes")]


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("GRADEPATH_OIDC_ISSUER", "https://id.invalid")
    monkeypatch.setenv("GRADEPATH_OIDC_CLIENT_ID", "gradepath")
    return config.provider()


def claims(*groups, sub="1", name="someone", **rest):
    return {"sub": sub, "preferred_username": name, "groups": list(groups), **rest}


def who(db, token):
    with db.read() as connection:
        found = sign_in.find(connection, token)
    return found and found.user


def without_groups(**rest):
    return {"sub": "1", "preferred_username": "someone"} | rest


def signed_on(db, provider, sent):
    return who(db, with_claims(db, provider, sent))


def test_claims_give_the_highest_role_and_the_student_id(db, provider):
    assert signed_on(db, provider, claims("student", student_id=17)) == User("someone", Role.STUDENT, "17")
    both = claims("student", "gradepath-advisor", student_id="7")
    assert signed_on(db, provider, both) == User("someone", Role.ADVISOR, linked=False)


def test_unclear_claims_let_nobody_in(db, provider):
    for sent in (
        claims(),
        claims("admin"),
        claims("/chess-club/gradepath-admin"),
        claims("student"),
        claims("student", student_id=["1", "2"]),
        without_groups(),
    ):
        with pytest.raises(GradepathError, match="Ask an admin"):
            with_claims(db, provider, sent)


def test_the_claims_and_their_values_can_be_chosen(db, provider, monkeypatch):
    monkeypatch.setenv("GRADEPATH_OIDC_ROLE_CLAIM", "realm_access.roles")
    monkeypatch.setenv("GRADEPATH_OIDC_ADMINS", "cn=deans,ou=groups; registry; /staff/deans")
    for role in ("cn=deans,ou=groups", "/registry", "/staff/deans"):
        assert signed_on(db, config.provider(), claims(realm_access={"roles": role})).role == Role.ADMIN


def test_the_log_says_why_someone_has_no_role(db, provider, caplog):
    for sent, cause in (
        (claims("/staff"), "holds ['/staff']"),
        (without_groups(), "is not among those sent"),
    ):
        with pytest.raises(GradepathError, match="no role"):
            with_claims(db, provider, sent)
        assert f"“groups” {cause}" in caplog.text


def test_a_newcomer_with_an_advisors_name_sees_nobody_until_an_admin_links_them(admin, provider):
    store(admin.db, simulate("Simulated", 20))
    sent = claims("gradepath-advisor", name="advisor1")
    for _ in range(2):
        with_claims(admin.db, provider, sent)
        assert accounts.get_account(admin, "advisor1").students == 0
    accounts.set_rights(admin, User("advisor1", Role.ADVISOR))
    with_claims(admin.db, provider, sent)
    assert accounts.get_account(admin, "advisor1").students == 5


def test_a_slash_after_the_issuer_leads_to_the_same_account(db, provider):
    first = signed_on(db, provider, claims("gradepath-admin"))
    assert signed_on(db, replace(provider, issuer="https://id.invalid/"), claims("gradepath-admin")) == first


def test_where_the_provider_names_no_groups_an_invitation_gives_the_role(admin, provider):
    store(admin.db, simulate("Simulated", 10))
    invited = User("someone", Role.ADVISOR, advises_as="advisor1")
    accounts.invite(admin, invited, "")
    assert signed_on(admin.db, provider, without_groups()) == invited
    accounts.set_rights(admin, User("someone", Role.ADMIN))
    assert signed_on(admin.db, provider, without_groups()).role == Role.ADMIN
    with pytest.raises(GradepathError, match="no role"):
        with_claims(admin.db, provider, without_groups(sub="2"))

    accounts.invite(admin, User("pupil", Role.STUDENT, "S0001"), "")
    pupil = without_groups(sub="3", preferred_username="pupil")
    with pytest.raises(GradepathError, match="no role"):
        with_claims(admin.db, provider, pupil | {"student_id": "S0002"})
    assert signed_on(admin.db, provider, pupil).student_id == "S0001"


def test_a_role_from_the_provider_ends_when_the_claim_goes_but_not_when_it_overflows(db, provider):
    cookie = with_claims(db, provider, claims("gradepath-admin"))
    for note in ({"_claim_names": {"groups": "src1"}}, {"hasgroups": True}):
        with pytest.raises(GradepathError, match="too many groups"):
            with_claims(db, provider, without_groups(**note))
    assert who(db, cookie)
    with pytest.raises(GradepathError, match="no role"):
        with_claims(db, provider, without_groups())
    assert who(db, cookie) is None


def test_an_account_whose_password_was_ended_is_no_invitation(admin, provider):
    link = accounts.invite(admin, User("someone", Role.ADMIN), "").link
    sign_in.with_link(admin.db, link.partition("token=")[2], "four unrelated words")
    accounts.new_link(admin, "someone", "")
    for sent in (claims("gradepath-admin"), without_groups()):
        with pytest.raises(GradepathError, match="an admin"):
            with_claims(admin.db, provider, sent)


def test_a_prepared_advisor_keeps_their_programs_until_the_provider_takes_the_role(admin, provider):
    store(admin.db, simulate("Simulated", 10))
    prepared = User("someone", Role.ADVISOR, programs=frozenset({"Simulated"}))
    accounts.invite(admin, prepared, "")
    cookie = with_claims(admin.db, provider, claims("gradepath-advisor"))
    assert who(admin.db, cookie) == prepared
    with pytest.raises(GradepathError, match="single sign-on"):
        accounts.new_link(admin, "someone", "")
    with_claims(admin.db, provider, claims("student", name="renamed", student_id="S0001"))
    assert who(admin.db, cookie) == User("someone", Role.STUDENT, "S0001")
    with pytest.raises(GradepathError, match="no role"):
        with_claims(admin.db, provider, claims())
    assert who(admin.db, cookie) is None


def test_a_name_takes_over_no_other_account_and_a_disabled_one_stays_out(admin, provider):
    db = admin.db
    sign_in.with_link(db, sign_in.first_admin_link(db), "four unrelated words", "root")
    with_claims(db, provider, claims("gradepath-advisor"))
    for other in (claims("gradepath-advisor", sub="2"), claims("gradepath-admin", sub="3", name="ROOT")):
        with pytest.raises(GradepathError, match="already named"):
            with_claims(db, provider, other)
    accounts.set_disabled(admin, "someone", True)
    with pytest.raises(GradepathError, match="disabled"):
        with_claims(db, provider, claims("gradepath-advisor"))


def test_an_erased_student_who_signs_on_leaves_no_account_until_allowed_again(admin, provider):
    store(admin.db, simulate("Simulated", 5))
    sent = claims("student", student_id="S0003")
    erasure.erase(admin, "S0003")
    with pytest.raises(GradepathError, match="was erased"):
        with_claims(admin.db, provider, sent)
    assert b"S0003" not in traces(admin.db)
    erasure.allow_again(admin, "S0003")
    assert signed_on(admin.db, provider, sent).student_id == "S0003"
