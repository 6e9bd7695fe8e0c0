"""Reading the structured arguments of a download's link."""

from typing import TypeVar

import msgspec

from core.errors import GradepathError
from core.plain import from_json

T = TypeVar("T")


def from_link(text: str | None, kind: type[T]) -> T | None:
    try:
        return None if text is None else from_json(text, kind)
    except msgspec.MsgspecError:
        raise GradepathError("This link is damaged. Go back to the page and try again.") from None
