"""All that Gradepath uses of Streamlit beyond its public API. Check each part when Streamlit is upgraded."""

import os
from pathlib import Path
from typing import Any

import streamlit
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from streamlit import config
from streamlit.delta_generator import DeltaGenerator
from streamlit.proto.AuthRedirect_pb2 import AuthRedirect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import bootstrap

Container = DeltaGenerator  # What `st.container` and `st.popover` give.

STATIC_FOLDER = "/static/"  # Streamlit's scripts and fonts.
MEDIA_FOLDER = "/media/"  # Pictures and files that a page has shown.


def is_machinery(path: str) -> bool:
    """Requests that Streamlit's script makes by itself, as against an address that a person opens."""
    return "/_stcore/" in path


def is_upload(path: str) -> bool:
    return "/_stcore/upload_file/" in path


def is_by_a_person(socket_message: bytes) -> bool:
    """A click or an entry, as against a heartbeat or a progress bar that refreshes itself."""
    try:
        message = BackMsg.FromString(socket_message)
    except DecodeError:
        return False
    return bool(message.WhichOneof("type") == "rerun_script" and not message.rerun_script.is_auto_rerun)


def reload_message() -> bytes:
    """Sent down a tab's socket, it makes the browser load the page afresh."""
    message: bytes = ForwardMsg(auth_redirect=AuthRedirect(url="")).SerializeToString()
    return message


def set_options(options: dict[str, Any]) -> None:
    """These and Streamlit's defaults, and nothing of what this user has set for other Streamlit apps."""
    config.get_config_files = lambda file_name: []
    for name in list(os.environ):
        if name.startswith("STREAMLIT_"):
            del os.environ[name]
    bootstrap.load_config_options(options)


def forget_uploads() -> None:
    """Streamlit would keep this tab's files in memory until it is closed."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def font_url() -> str | None:
    """Of the font that Streamlit's pages use, whose file name changes with each release."""
    folder = Path(streamlit.__file__).parent / "static/static/media"
    font = next(folder.glob("SourceSansVF-Upright*.woff2"), None)
    return f"{STATIC_FOLDER}media/{font.name}" if font else None
