"""The list of accounts, and what an admin can do to one."""

import secrets
from dataclasses import dataclass, field

import streamlit as st

from app.components.accounts.invitations import address, advisor_fields, show_invitation
from app.components.actions import Action
from app.components.text import literal
from app.services import accounts
from app.services.access import Caller
from app.services.accounts import Account, Invitation
from core.users import Role, User
from core.words import count, listed

_RIGHTS = "rights being edited"


def sees(user: User) -> str:
    if user.role == Role.ADMIN:
        return "everyone"
    if user.role == Role.STUDENT:
        return f"only {user.student_id}"
    if not user.linked:
        return "nobody, until an admin links the account"
    return listed(
        [
            f"students advised by {user.advises_as or user.username}",
            *(f"all of {p}" for p in sorted(user.programs)),
        ]
    )


def show_people(caller: Caller) -> None:
    text = st.text_input("Find an account", placeholder="Username or student ID", type="search", width=360)
    found, total = accounts.find_accounts(caller, text)
    if not found:
        st.info("No account matches." if text else "There are no accounts yet. Invite someone.")
        return
    shown = f"The first {len(found)} of {total:,} accounts" if total > len(found) else count(total, "account")
    st.caption(f"{shown}. Tick one to change it, or to make a new password link.")
    names = [account.user.username for account in found]
    table = {
        "Username": names,
        "Role": [account.user.role.capitalize() for account in found],
        "Sees": [sees(account.user) for account in found],
        "State": [_state(account) for account in found],
        "Last sign-in (UTC)": [f"{a.signed_in_at:%Y-%m-%d %H:%M}" if a.signed_in_at else "" for a in found],
    }
    # A selection is a row's number, so it must not outlive the list that it was made in.
    event = st.dataframe(
        table,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        key=f"people-{hash(tuple(names))}",
    )
    rows = [0] if text and total == 1 else event.selection.rows
    if rows:
        with st.container(border=True):
            _edit(caller, names[rows[0]])


def _state(account: Account) -> str:
    if account.disabled:
        return "Disabled"
    if not account.user.linked:
        return "Waiting to be linked"
    if account.single_sign_on:
        return "Single sign-on"
    return "Has a password" if account.has_password else "No password yet"


def _edit(caller: Caller, username: str) -> None:
    reach = accounts.get_account(caller, username)
    if reach is None:
        return
    account, user = reach.account, reach.account.user
    st.subheader(literal(username), anchor=False)
    if username == caller.user.username:
        st.write("This is you. Only another admin can change your account.")
        return
    st.write(literal(f"{user.role.capitalize()}, with access to {count(reach.students, 'student')}."))
    if not user.linked:
        st.info(
            "This account came from single sign-on. Make sure who it is, then choose whose advisor they are."
        )
    if user.role != Role.STUDENT:
        _edit_rights(caller, account)
    _show_actions(caller, account)


def _show_actions(caller: Caller, account: Account) -> None:
    username = account.user.username
    new_link = Action[Invitation]("new link", username)
    switch = "Enable" if account.disabled else "Disable"
    with st.container(horizontal=True):
        with new_link.confirmation("New password link", disabled=account.disabled or account.single_sign_on):
            end_access = st.checkbox(
                "End the present password and every sign-in now", value=True, key=f"end-access-{username}"
            )
            new_link.button(
                "Make the link",
                lambda: accounts.new_link(caller, username, address(), keep_access=not end_access),
                type="primary",
            )
        Action[None](switch, username).button(
            switch,
            lambda: accounts.set_disabled(caller, username, not account.disabled),
            help="Disabling also ends their open tabs.",
        )
        removal = Action[None]("remove account", username)
        with removal.confirmation("Remove"):
            st.write("The account goes; records, plans and notes stay.")
            removal.button(
                f"Remove {username}", lambda: accounts.remove_account(caller, username), type="primary"
            )
    if new_link.result:
        show_invitation(new_link.result)


@dataclass
class _Edit:
    seen: User  # What the fields began from.
    key: str = field(default_factory=secrets.token_hex)  # A new one resets the fields.


def _edit_rights(caller: Caller, account: Account) -> None:
    stored = account.user
    if _RIGHTS not in st.session_state or st.session_state[_RIGHTS].seen.username != stored.username:
        _start_from(stored)
    edit: _Edit = st.session_state[_RIGHTS]
    with st.container(width=560):
        wanted = _rights_fields(caller, edit, role_is_fixed=account.role_by_provider)
        in_conflict = stored != edit.seen
        if in_conflict and wanted in (edit.seen, stored):
            _start_from(stored)
            st.rerun()
        if wanted == stored:
            return
        label = "Save" if stored.linked else "Link this account"
        if in_conflict:
            st.warning(literal(f"Somebody else has changed this account, which now sees {sees(stored)}."))
            label = "Save mine over theirs"
        with st.container(horizontal=True):
            # Tied to the rights that are shown, so that a click from before a change saves nothing.
            Action[None]("save rights", stored).button(
                label, lambda: accounts.set_rights(caller, wanted, seen=stored), type="primary"
            )
            if in_conflict:
                st.button("Discard my edits", on_click=_start_from, args=(stored,))


def _start_from(user: User) -> None:
    st.session_state[_RIGHTS] = _Edit(user)


def _rights_fields(caller: Caller, edit: _Edit, *, role_is_fixed: bool) -> User:
    roles = [Role.ADVISOR, Role.ADMIN]
    role = st.radio(
        "Role",
        roles,
        roles.index(edit.seen.role),
        format_func=str.capitalize,
        horizontal=True,
        disabled=role_is_fixed,
        key=f"{edit.key}-role",
    )
    if role == Role.ADMIN:
        return User(edit.seen.username, role)
    return advisor_fields(caller, edit.seen, edit.key)
