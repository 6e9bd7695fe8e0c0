"""Upload a file, see what it would do, and import it."""

import streamlit as st

from app.components.intake.preview import show_headline
from app.components.intake.upload import DRAFT, import_form
from app.components.jobs import training_progress
from app.components.program_check import show_checks
from app.components.session import current_caller, own_database_first
from app.services import exports
from app.services.downloads import download_url

TEMPLATES = {
    "long": "One row per grade",
    "wide": "One row per student",
    "terms": "Term results",
    "catalogue": "Course catalogue",
    "roster": "Roster",
    "degrees": "Degrees",
    "scores": "Scores",
}

caller = current_caller()
st.title("Upload")
own_database_first()

# A new key empties the uploader.
uploads = st.session_state.setdefault("uploads", 0)
result = st.container()
file = st.file_uploader(
    "Grades, term results, a roster, degrees, scores or a course catalogue, as your system exports them",
    type=["csv", "tsv", "txt", "xlsx", "xlsm", "xls", "ods"],
    key=f"upload-{uploads}",
)
if file is not None:
    st.session_state.pop("imported", None)
    if imported := import_form(caller, file):
        st.session_state.update(
            imported=imported, uploads=uploads + 1, program=imported[1].programs[0].program
        )
        st.rerun()
    st.stop()

st.session_state.pop(DRAFT, None)
st.caption("You see a preview first, and you can undo an import. No export at hand? Start from a template.")
with st.container(horizontal=True):
    for kind, label in TEMPLATES.items():
        st.link_button(
            label, download_url(exports.template, kind=kind), icon=":material/download:", type="tertiary"
        )

if imported := st.session_state.get("imported"):
    import_id, summary = imported
    with result.container(border=True):
        st.success("Imported.", icon=":material/check:")
        show_headline(summary)
        if summary.layout.kind != "catalogue":
            show_checks(caller, [program.program for program in summary.programs if program.courses_by_year])
        training_progress(caller, summary.programs[0].program)
        with st.container(horizontal=True):
            if summary.layout.kind == "roster" and summary.layout.scores:
                st.page_link(
                    "views/lab.py", label="**Study the scores in the lab**", icon=":material/science:"
                )
            elif summary.layout.kind != "roster":
                st.page_link(
                    "views/roadmaps.py", label="**See the roadmaps**", icon=":material/account_tree:"
                )
                st.page_link("views/curriculum.py", label="Check the curriculum", icon=":material/menu_book:")
            st.page_link("views/roster.py", label="Check the roster", icon=":material/list_alt:")
        if summary.skipped:
            url = download_url(exports.skipped_rows, import_id=import_id)
            st.link_button(f"Skipped rows ({len(summary.skipped):,})", url, icon=":material/download:")
