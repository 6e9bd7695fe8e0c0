import streamlit as st

from app.components.accounts.people import sees
from app.components.session import current_visit
from app.components.text import literal, messages
from app.services import accounts
from app.services.downloads import download_url
from app.services.privacy import own_data
from app.services.sign_in import MIN_PASSWORD
from core.errors import GradepathError
from core.users import Role
from core.words import count

visit = current_visit()
caller, user = visit.caller, visit.caller.user
st.title("My account")
mine = accounts.my_account(caller)
reach = {
    Role.STUDENT: "your own record",
    Role.ADVISOR: f"{count(mine.students, 'student')}: {sees(user)}",
    Role.ADMIN: "every student",
}[user.role]
st.write(literal(f"You are signed in as {user.username}, and can see {reach}."))

if user.student_id:
    st.subheader("Your data", anchor=False)
    st.write("Your grades, plans, the notes shared with you, and who has opened your record, in one file.")
    url = download_url(own_data, student_id=user.student_id)
    st.link_button("Download my data (JSON)", url, icon=":material/download:")

st.subheader("Password", anchor=False)
if mine.account.has_password:
    with st.form("password", clear_on_submit=True, border=False, width=400):
        current = st.text_input("Current password", type="password", autocomplete="current-password")
        new = st.text_input(f"New password, at least {MIN_PASSWORD} characters", type="password")
        again = st.text_input("The same again", type="password")
        if st.form_submit_button("Change password"):
            with messages():
                if new != again:
                    raise GradepathError("The two new passwords differ. Type them again.")
                accounts.change_password(caller, current, new, keep_token=visit.token)
                st.success("Your password is changed, and you are signed out everywhere else.")
elif mine.account.single_sign_on:
    st.write("You sign in through your university, so your password is changed there.")
else:
    st.write("This account has no password.")
