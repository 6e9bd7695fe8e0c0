"""The few pages that stand outside Streamlit: signing in, and refusals."""

from functools import cache

import streamlit
from jinja2 import Environment, PackageLoader
from starlette.responses import HTMLResponse

from app.streamlit_internals import font_url

_templates = Environment(loader=PackageLoader("app.web"), autoescape=True)


def page(template: str, status: int = 200, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(_look() | values), status)


def notice(title: str, message: str, status: int) -> HTMLResponse:
    return page("notice", status, title=title, message=message)


@cache
def _look() -> dict[str, object]:
    """The app's own colours and font, so that the two cannot drift apart."""
    colours = ("primaryColor", "backgroundColor", "secondaryBackgroundColor", "textColor", "linkColor")
    return {
        "font": font_url(),
        "themes": {
            mode: {name: streamlit.get_option(f"theme.{mode}.{name}") for name in (*colours, "borderColor")}
            for mode in ("light", "dark")
        },
    }
