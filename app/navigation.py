"""Which pages each role has. The services check again, so a page that is listed grants nothing."""

from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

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
        ("overview", "Program", "monitoring", ADMIN),
        ("precision", "Precision", "tune", ADMIN),
        ("model_card", "Model card", "fact_check", ADMIN),
        ("lab", "Lab", "science", ADMIN),
    ],
    "Settings": [
        ("lines", "Advising rules", "flag", ADMIN),
        ("accounts", "Accounts", "key", ADMIN),
        ("privacy", "Privacy", "shield", ADMIN),
        ("account", "My account", "account_circle", ANYONE),
    ],
}


def pages_for(role: Role) -> dict[str, list[StreamlitPage]]:
    sections = {
        section: [
            st.Page(
                f"views/{name}.py",
                title="My plan" if (name, role) == ("student", Role.STUDENT) else title,
                icon=f":material/{icon}:",
            )
            for name, title, icon, roles in pages
            if role in roles and (Path(__file__).parent / "views" / f"{name}.py").exists()
        ]
        for section, pages in PAGES.items()
    }
    if role == Role.ADMIN:
        return sections
    return {"": [page for pages in sections.values() for page in pages]}
