import pytest

from app import config
from app.services import accounts, sign_in
from app.services.single_sign_on import user_of, with_claims
from core.errors import GradepathError
from core.simulate import simulate
from core.users import Role, User
from tests.build import store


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


def test_claims_give_the_role_and_the_student_id(provider):
    assert user_of(provider, claims("student", student_id=17)) == User("someone", Role.STUDENT, "17")
    assert user_of(provider, claims("student", "gradepath-advisor", student_id="7")) == User(
        "someone", Role.ADVISOR
    )


@pytest.mark.parametrize(
    "given", [claims(), claims("admin"), claims("student"), claims("student", student_id=["1", "2"])]
)
def test_unclear_claims_let_nobody_in(provider, given):
    with pytest.raises(GradepathError, match="Ask an admin"):
        user_of(provider, given)


def test_the_claims_and_their_values_can_be_chosen(provider, monkeypatch):
    monkeypatch.setenv("GRADEPATH_OIDC_ROLE_CLAIM", "realm_access.roles")
    monkeypatch.setenv("GRADEPATH_OIDC_ADMINS", "cn=deans,ou=groups; registry")
    given = claims(realm_access={"roles": "cn=deans,ou=groups"})
    assert user_of(config.provider(), given).role == Role.ADMIN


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
