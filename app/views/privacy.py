import streamlit as st

from app.components.accounts.privacy import show_erasure, show_log
from app.components.session import current_caller
from app.services.backups import backup_file
from app.services.downloads import download_url

caller = current_caller()
st.title("Privacy")
log, erasure, backup = st.tabs(
    ["Who saw what", "Erase a student", "Backup"], key="privacy-tab", on_change="rerun"
)
if log.open:
    with log:
        show_log(caller)
if erasure.open:
    with erasure:
        show_erasure(caller)
with backup:
    st.write(
        "A backup is one file with every record, account and model. It is not encrypted, so keep it safe."
    )
    st.link_button("Download a backup", download_url(backup_file), icon=":material/download:")
    st.caption("To put one back, run `gradepath restore FILE` on the server. It can keep running meanwhile.")
