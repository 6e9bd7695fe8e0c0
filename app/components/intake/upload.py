"""From a chosen file to stored records: read it, ask what has to be asked, preview, import."""

from dataclasses import dataclass, field, replace
from pathlib import PurePath

import streamlit as st
from streamlit.typing import UploadedFile

from app.components.intake.mapping import mapping_editor, score_picker
from app.components.intake.preview import show_details, show_headline, show_new_programs, show_removals
from app.components.intake.questions import WORDS, answers
from app.components.text import literal
from app.services import imports
from app.services.access import Caller
from app.services.programs import program_names
from app.streamlit_internals import Container, forget_uploads
from app.worker.reader import read_upload
from core.intake.choices import (
    CALENDAR_ANSWERS,
    CALENDAR_LEADS,
    CODE_PAGES,
    ImportChoices,
    Mapping,
    Question,
    Topic,
)
from core.intake.layout import suggest
from core.intake.levels import LEVELS
from core.intake.summary import Summary, remembered_notes
from core.intake.table import TextTable
from core.records.policy import REPEAT_WORDS
from core.records.policy_file import read_policy
from core.records.presets import PRESETS

DRAFT = "upload-draft"


@dataclass
class _Draft:
    """What has been worked out about the chosen file, so that a click does not read it again."""

    file_id: str
    sheets: tuple[str, ...] = ()
    not_unicode: bool = False
    read_as: tuple[str | None, str] = (None, "")
    table: TextTable | None = None
    suggested: dict[str, str] = field(default_factory=dict)
    remembered: Mapping = field(default_factory=Mapping)
    outdated: bool = False  # The records changed under the last preview.
    program: str = ""
    terms: list[str] = field(
        default_factory=list
    )  # Of the file, the latest first, once it has been previewed.
    asked: dict[Topic, tuple[str, ...]] = field(default_factory=dict)
    previewed: ImportChoices | None = None
    outcome: Summary | Question | None = None

    def forget_marks(self) -> None:
        """Another scale knows other marks."""
        self.asked.pop("marks", None)


def import_form(caller: Caller, file: UploadedFile) -> tuple[int, Summary] | None:
    """Gives the import's number and summary once it is stored."""
    draft: _Draft = st.session_state.get(DRAFT) or _Draft(file.file_id)
    draft = st.session_state[DRAFT] = draft if draft.file_id == file.file_id else _Draft(file.file_id)
    if (table := _read(caller, file, draft)) is None:
        return None
    key = f"{file.file_id}-{draft.read_as}"
    notice = st.empty()
    questions = st.container()
    choices = _settings(caller, draft, key)
    forget, changed = _remembered_answers(draft.remembered, key)
    suggested = suggest(table, Mapping()) if forget else draft.suggested
    scores = score_picker(table, suggested, f"{key}-scores-{forget}")
    with st.expander("Columns", expanded="columns" in draft.asked):
        mapping = mapping_editor(
            table, suggested, scores, f"{key}-columns-{forget}", asked="columns" in draft.asked
        )
    with questions:
        choices = answers(draft.asked, replace(choices, mapping=mapping, forget=forget), key)
    choices = replace(choices, mapping=choices.mapping.over(changed))
    upload = imports.Upload(file.name, table, choices)
    outcome = _preview(caller, upload, draft)
    if isinstance(outcome, Question):
        notice.warning(literal(str(outcome)), icon=":material/help:")
        return None
    if draft.outdated:
        notice.warning(
            "The records changed after your preview, so nothing was stored. This is a new preview."
        )
    show_headline(outcome)
    show_new_programs(outcome)
    show_removals(outcome)
    if not outcome.changes_anything:
        st.info("All of this is stored already, so there is nothing to import.")
    elif st.button("Import", type="primary", icon=":material/upload:"):
        bar = st.progress(0.0, "Checking")

        def progress(done: float, doing: str) -> None:
            bar.progress(done, literal(doing))

        try:
            imported = imports.import_file(caller, upload, progress, previewed=outcome)
        except (imports.PreviewOutdated, Question):
            draft.outdated = True
            draft.outcome = None
            st.rerun()
        forget_uploads()  # The file's bytes hold its unmapped columns too.
        return imported
    show_details(outcome)
    return None


def _remembered_answers(remembered: Mapping, key: str) -> tuple[bool, Mapping]:
    """Whether to forget them all, and those that are changed."""
    if remembered == Mapping():
        return False, Mapping()
    words = {}
    calendar: dict[str, str] = {}
    with st.expander("Remembered answers"):
        st.write(literal(" ".join(remembered_notes(remembered))))
        if st.checkbox("Forget these, and ask again", key=f"{key}-forget"):
            return True, Mapping()
        for word, meaning in remembered.words.items():
            options = next((own for _, own in WORDS.values() if meaning in own), [meaning])
            label = f"{literal(word)} means"
            said = st.selectbox(label, options, options.index(meaning), key=f"{key}-was-{word}", width=230)
            if said != meaning:
                words[word] = said
        for topic, readings in CALENDAR_ANSWERS.items():
            if was := remembered.calendar.get(topic):
                now = st.radio(
                    CALENDAR_LEADS[topic],
                    list(readings),
                    index=list(readings).index(was),
                    format_func=readings.__getitem__,
                    key=f"{key}-was-{topic}",
                )
                if now != was:
                    calendar[topic] = now
    return False, Mapping(words=words, calendar=calendar)


def _read(caller: Caller, file: UploadedFile, draft: _Draft) -> TextTable | None:
    sheet = None
    page = "cp1252"
    if draft.sheets:
        sheet = st.selectbox("Which sheet?", draft.sheets, None, key=f"{file.file_id}-sheet", width=360)
        if sheet is None:
            return None
    if draft.not_unicode:
        label = "The file's letters are"
        key = f"{file.file_id}-letters"
        page = st.selectbox(label, list(CODE_PAGES), format_func=CODE_PAGES.__getitem__, key=key, width=360)
    if draft.table is None or draft.read_as != (sheet, page):
        draft.read_as = (sheet, page)
        draft.table = None
        draft.asked = {}
        draft.previewed = None
        try:
            with st.spinner("Reading the file", show_time=True):
                table = read_upload(file.getvalue(), sheet, page)
        except Question as question:
            if draft.not_unicode:
                raise
            draft.sheets = question.about
            draft.not_unicode = question.topic == "code-page"
            st.rerun()
        draft.remembered = imports.remembered_mapping(caller, table)
        draft.suggested = suggest(table, draft.remembered)
        draft.program = _likely_program(caller, table, draft.suggested, PurePath(file.name).stem)
        draft.table = table
        if table.code_page and not draft.not_unicode:
            draft.not_unicode = True
            st.rerun()
    return draft.table


def _likely_program(caller: Caller, table: TextTable, suggested: dict[str, str], filename: str) -> str:
    """Empty where the file or the records say better: a guess must neither rename a program nor move anyone."""
    values = {role: table.columns[name].texts for name, role in suggested.items()}
    if values.get("program"):
        return ""
    ids = values.get("student_id", [])
    names = program_names(caller)
    if names and not ids and "course" in values and "status" not in values:
        # A catalogue is nearly always for a program that exists.
        return last if (last := st.session_state.get("program")) in names else names[0]
    on_record = imports.programs_on_record(caller, ids)
    if len(on_record) == 1:
        return on_record[0]
    return "" if on_record else filename


def _settings(caller: Caller, draft: _Draft, key: str) -> ImportChoices:
    automatic = "As the file says" if "program" in draft.suggested.values() else "Each student's own"
    with st.container(horizontal=True):
        program = st.selectbox(
            "Program",
            list(dict.fromkeys([draft.program or automatic, automatic, *program_names(caller)])),
            key=f"{key}-program",
            accept_new_options=True,
            help="Choose one, or type a new name. Rows that name a program go to that one.",
            width=360,
        )
        repeats = st.selectbox(
            "Repeated courses",
            list(REPEAT_WORDS),
            None,
            REPEAT_WORDS.__getitem__,
            f"{key}-repeats",
            placeholder="As the policy says",
            width=300,
        )
    line = st.container(horizontal=True, vertical_alignment="bottom")
    scale = line.pills(
        "Grading scale",
        list(PRESETS),
        key=f"{key}-scale",
        on_change=draft.forget_marks,
        wrap=True,
        help="With none chosen, a program keeps its own. You can adjust it later on the Grading policy page.",
    )
    file = line.popover("Policy file").file_uploader(
        "A whole policy in TOML, in place of a scale",
        "toml",
        key=f"{key}-policy",
        on_change=draft.forget_marks,
        max_upload_size=1,
    )
    policy = read_policy(file.getvalue()) if file else PRESETS[scale] if scale else None
    chosen = ImportChoices("" if program in (None, automatic) else program, policy=policy, repeats=repeats)
    return _more_settings(draft, chosen, key, line)


def _more_settings(draft: _Draft, choices: ImportChoices, key: str, line: Container) -> ImportChoices:
    roles = set(draft.suggested.values())
    has_grades = not roles.isdisjoint({"grade", "course column", "term_gpa"})
    with line.popover("More"):
        level = st.selectbox(
            "Level of the program",
            LEVELS,
            None,
            key=f"{key}-level",
            accept_new_options=True,
            placeholder="As on record",
        )
        if not has_grades:
            return replace(choices, level=level or "")
        open_terms = st.multiselect(
            "Terms whose grades are not all in yet",
            draft.terms,
            key=f"{key}-open",
            placeholder="As the grades show",
        )
        snapshot = st.checkbox(
            "This file is the whole truth for its terms and programs",
            key=f"{key}-snapshot",
            help="Stored grades of those terms that it lacks are removed, such as a dropped course.",
        )
    return replace(choices, level=level or "", open_terms=tuple(open_terms), snapshot=snapshot)


def _preview(caller: Caller, upload: imports.Upload, draft: _Draft) -> Summary | Question:
    if draft.outcome is None or draft.previewed != upload.choices:
        try:
            with st.spinner("Checking every row", show_time=True):
                draft.outcome = imports.preview(caller, upload)
        except Question as question:
            draft.outcome = question.with_traceback(None)
        draft.previewed = upload.choices
    if isinstance(draft.outcome, Question):
        topic = draft.outcome.topic
        about = tuple(dict.fromkeys((*draft.asked.get(topic, ()), *draft.outcome.about)))
        if draft.asked.get(topic) != about:
            draft.asked[topic] = about
            st.rerun()
    elif draft.terms != draft.outcome.terms:
        draft.terms = draft.outcome.terms
        st.rerun()
    return draft.outcome
