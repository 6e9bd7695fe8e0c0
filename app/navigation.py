"""Which pages each role has. The services check again, so a page that is listed grants nothing."""

from functools import partial

import streamlit as st

from app.services.access import ADMIN, ANYONE, STAFF
from core.users import Role

# Section, then each page's file in views/, title, icon and roles. A role's first page is its home.
PAGES = {
    "Advising": [
        ("caseload", "Caseload", "groups", STAFF),
        ("student", "Student", "person", ANYONE),
        ("roadmaps", "Roadmaps", "account_tree", ANYONE),
    ],
    "Records": [
        ("upload", "Upload", "upload", ADMIN),
        ("history", "Import history", "history", ADMIN),
        ("curriculum", "Curriculum", "menu_book", ADMIN),
        ("roster", "Roster", "list_alt", ADMIN),
        ("policy", "Grading policy", "rule", ADMIN),
    ],
    "Analysis": [
        ("outcomes", "Outcomes", "monitoring", ADMIN),
        ("accuracy", "Accuracy", "fact_check", ADMIN),
        ("lab", "Lab", "science", ADMIN),
    ],
    "Settings": [
        ("lines", "Advising rules", "flag", ADMIN),
        ("accounts", "Accounts", "key", ADMIN),
        ("privacy", "Privacy", "shield", ADMIN),
        ("account", "My account", "account_circle", ANYONE),
    ],
}


def pages_for(role: Role) -> dict[str, list[st.Page]]:
    sections: dict[str, list[st.Page]] = {}
    for section, pages in PAGES.items():
        for name, title, icon, roles in pages:
            if role not in roles:
                continue
            shown = "My plan" if (name, role) == ("student", Role.STUDENT) else title
            page = partial(st.Page, f"views/{name}.py", title=shown, icon=f":material/{icon}:")
            # A home page is served at "/", so a hidden twin keeps links to its own address working.
            own = [page()] if sections else [page(url_path="home", default=True), page(visibility="hidden")]
            sections.setdefault(section if role == Role.ADMIN else "", []).extend(own)
    return sections
