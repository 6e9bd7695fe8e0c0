"""Downloads and the health check."""

import inspect
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from app.services.access import Forbidden
from app.services.downloads import DOWNLOADS
from app.web.html import notice
from core.errors import GradepathError


def download(request: Request) -> Response:
    maker = DOWNLOADS.get(request.path_params["name"])
    if maker is None:
        return notice("Not found", "There is no such download.", 404)
    caller = request.scope["visit"].caller
    arguments = dict(request.query_params)
    try:
        inspect.signature(maker).bind(caller, **arguments)
        well_formed = "progress" not in arguments and "\0" not in "".join(arguments.values())
    except TypeError:
        well_formed = False
    if not well_formed:
        return notice("This link is not complete", "Go back to the page and choose the download again.", 400)
    try:
        file = maker(caller, **arguments)
    except Forbidden as error:
        return notice("This file is not yours to see", str(error), 403)
    except GradepathError as error:
        return notice("This file could not be made", str(error), 400)
    except (ValueError, ArithmeticError):
        # Arguments arrive as text, and someone may have typed over a number in the address.
        return notice("This link is not valid", "Go back to the page and choose the download again.", 400)
    name = "".join(c if c.isprintable() and c not in '\\/:*?"<>|' else "_" for c in file.filename)
    plain = "".join(c if c.isascii() and c != "%" else "_" for c in name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name)}"
    return Response(file.content, media_type=file.media_type, headers={"content-disposition": disposition})


def health(request: Request) -> Response:
    try:
        with request.scope["site"].home.read() as connection:
            connection.exec_driver_sql("SELECT version_num FROM alembic_version")
    except GradepathError:
        return PlainTextResponse("The database cannot be used.", 503)
    return PlainTextResponse("ok")
