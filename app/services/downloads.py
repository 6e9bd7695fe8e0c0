"""Files that people take away. Each is made by a service, for whoever asks, at the moment they ask."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import urlencode

from app.services.access import service_name

_FORMULA = re.compile(r"'*\s*[=+\-@\t\r]")


@dataclass(frozen=True)
class Download:
    filename: str
    media_type: str
    content: bytes


Maker = TypeVar("Maker", bound=Callable[..., Download])

DOWNLOADS: dict[str, Callable[..., Download]] = {}


def download(maker: Maker) -> Maker:
    """Serve this service at /download/module.function. Its arguments come from the query, as text."""
    DOWNLOADS[service_name(maker)] = maker
    return maker


def download_url(maker: Callable[..., Download], **arguments: object) -> str:
    query = urlencode({name: value for name, value in arguments.items() if value is not None})
    return f"/download/{service_name(maker)}?{query}"


def inert(cell: object) -> object:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_download(filename: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Download:
    """The one writer of CSV, so that no cell can leave as a formula. Excel needs the byte order mark."""
    content = io.BytesIO()
    content.write(codecs.BOM_UTF8)
    with io.TextIOWrapper(content, encoding="utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(inert, header))
        writer.writerows(map(inert, row) for row in rows)
        text.flush()
        return Download(filename, "text/csv; charset=utf-8", content.getvalue())
