"""Inviting one person, or a whole cohort."""

from urllib.parse import urlsplit

import streamlit as st

from app import config
from app.components.actions import Action
from app.components.pickers import pick_program
from app.components.text import literal
from app.services import accounts
from app.services.access import Caller
from app.services.accounts import Invitation
from app.services.downloads import download_url
from app.services.programs import program_names
from app.services.sign_in import LINK_LIFE
from core.users import Role, User
from core.words import count

_LIFE = count(LINK_LIFE.days, "day")


def address() -> str:
    """Where the people invited will reach this server."""
    here = urlsplit(st.context.url or "")
    return config.public_url() or f"{here.scheme}://{here.netloc}"


def invite_one(caller: Caller) -> None:
    roles = [Role.ADVISOR, Role.STUDENT, Role.ADMIN]
    role = st.segmented_control("Role", roles, default=roles[0], required=True, format_func=str.capitalize)
    inviting = Action[Invitation]("invite", role)
    with st.form("invite", border=False, width=560):
        if role == Role.STUDENT:
            student_id = st.text_input("Student ID")
            user = User(
                st.text_input("Username", placeholder="The student ID") or student_id, role, student_id
            )
        elif role == Role.ADVISOR:
            user = advisor_fields(caller, User(st.text_input("Username"), role), key="new")
        else:
            user = User(st.text_input("Username"), Role.ADMIN)
            st.caption("An admin sees and changes every record and account.")
        inviting.submit_button(
            "Make the invitation link", lambda: accounts.invite(caller, user, address()), type="primary"
        )
    if inviting.result:
        show_invitation(inviting.result)


def advisor_fields(caller: Caller, user: User, key: str) -> User:
    """Which students an advisor sees."""
    names, programs = accounts.advisor_names(caller), program_names(caller)
    advises_as = user.advises_as
    if names:
        options = list(dict.fromkeys(["", advises_as or "", *names]))
        advises_as = st.selectbox(
            "Sees the students whose advisor is",
            options,
            index=options.index(advises_as or ""),
            format_func=lambda name: name or "The same as the username",
            key=f"{key}-advises-as",
        )
    whole = st.multiselect(
        "And every student of these programs" if names else "Sees every student of these programs",
        programs,
        default=[name for name in programs if name in user.programs],
        placeholder="Choose programs",
        key=f"{key}-programs",
    )
    if programs and not names:
        st.caption("The records name no advisors, so an advisor sees only the programs that you choose here.")
    return User(user.username, Role.ADVISOR, None, advises_as or None, frozenset(whole))


def show_invitation(invitation: Invitation) -> None:
    user = invitation.user
    st.success(
        literal(f"Send this link to {user.username}. It works once, for {_LIFE}, and is shown only now.")
    )
    st.code(invitation.link, language=None, wrap_lines=True)
    if user.role == Role.ADVISOR and invitation.students:
        st.caption(literal(f"{user.username} will see {count(invitation.students, 'student')}."))
    elif user.role == Role.ADVISOR:
        st.warning(literal(f"{user.username} will see no students yet. Give them some under “People”."))


def invite_cohort(caller: Caller) -> None:
    program = pick_program(caller)
    cohorts = accounts.uninvited_cohorts(caller, program)
    if not cohorts:
        st.write("Every enrolled student of this program has an account.")
        return
    named = [cohort for cohort in cohorts if cohort]
    cohort = (
        st.selectbox("Cohort", named, index=None, placeholder="All cohorts", width=360) if named else None
    )
    waiting = cohorts[cohort] if cohort else sum(cohorts.values())
    st.write(
        f"**{count(waiting, 'enrolled student')}** cannot sign in yet. The file has a one-time link for each, "
        f"good for {_LIFE}, ready for a mail merge. Whoever has a link can open that student's record."
    )
    url = download_url(accounts.invite_cohort, program=program, address=address(), cohort=cohort)
    st.link_button(
        f"Make and download {count(waiting, 'link')}", url, type="primary", icon=":material/download:"
    )
