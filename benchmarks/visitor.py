"""A visitor with no browser: it speaks Streamlit's WebSocket, and times each click to the end of its rerun."""

import asyncio
import time

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

LONGEST_CLICK_SECONDS = 60


class Visitor:
    def __init__(self, socket):
        self.socket, self.widgets, self.states = socket, {}, {}
        self.page = self.query = ""

    @classmethod
    async def arrive(cls, url, token=""):
        address, headers = url.replace("http", "ws") + "/_stcore/stream", {"Cookie": f"gradepath={token}"}
        options = {"origin": url, "subprotocols": ["streamlit"], "max_size": None, "compression": None}
        return cls(await connect(address, additional_headers=headers, **options))

    async def open(self, page, query=""):
        self.page, self.query, self.states = page, query, {}
        return await self.rerun()

    async def set(self, label, **value):
        """Change the widget with this label; "tabs" is the row of tabs."""
        widget, fragment = self.widgets[label]
        self.states[label] = WidgetState(id=widget, **value)
        return await self.rerun(fragment)

    async def rerun(self, fragment=""):
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        message.rerun_script.fragment_id = fragment
        message.rerun_script.widget_states.widgets.extend(self.states.values())
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while True:
            answer = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), LONGEST_CLICK_SECONDS))
            if not answer.HasField("script_finished"):
                self._note(answer.delta)
            elif answer.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                break
        return time.perf_counter() - start

    def _note(self, delta):
        if delta.add_block.tab_container.id:
            self.widgets["tabs"] = delta.add_block.tab_container.id, delta.fragment_id
        if kind := delta.new_element.WhichOneof("type"):
            element = getattr(delta.new_element, kind)
            if kind == "exception" or (kind == "alert" and element.format == element.ERROR):
                raise RuntimeError(f"{self.page or 'caseload'}?{self.query} failed: {element}")
            if getattr(element, "id", "") and hasattr(element, "label"):
                self.widgets[element.label] = element.id, delta.fragment_id
