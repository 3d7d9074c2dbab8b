"""Carries the page's requests to the panel, and the answers back. It alone knows of widgets."""

import asyncio
import html
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from anywidget import AnyWidget
from IPython import get_ipython
from IPython.display import display

from gym_frozenq.interactive.lab import Lab
from gym_frozenq.interactive.panel import Panel
from gym_frozenq.locales import say

_HERE = Path(__file__).parent
_STILL_SECONDS = 3.0  # how old the still may get while the lab plays


class LabWidget(AnyWidget):  # type: ignore[misc]
    """One lab's connection to the pages that show it."""

    _esm = "\n".join((_HERE / x).read_text("utf-8") for x in ("lab_parts.js", "lab_page.js"))
    _css = (_HERE / "lab.css").read_text("utf-8")

    def __init__(self, lab: Lab) -> None:
        self._lab, self._panel = lab, Panel(lab)
        super().__init__()
        self._stills: list[Any] = []
        self._in_the_still, self._still_due, self._was_asked = "", 0.0, False
        self._thread, self._loop = threading.current_thread(), asyncio._get_running_loop()
        self.on_msg(self._receive)
        get_ipython().events.register("post_run_cell", self._after_a_cell)

    def show(self) -> None:
        """Shows the live lab, and under it a still that the live lab hides.

        The still is an output of its own, because JupyterLab shows nothing but an error for the
        output of a widget whose kernel is gone.
        """
        self._panel.draw()
        display(self)
        self._stills.append(display(self._still(), raw=True, display_id=True))

    def __repr__(self) -> str:
        return repr(self._lab)

    def _still(self) -> dict[str, str]:
        self._in_the_still = picture = self._panel.picture
        words = html.escape(say("lab.still", self._lab.language))
        figure = f'<img alt="{words}" src="data:image/png;base64,{picture}"><p>{words}</p>'
        return {
            "text/html": f'<div class="fq-still-{self.model_id}">{figure}</div>',
            "image/png": picture,
            "text/plain": say("lab.still", self._lab.language),
        }

    def _receive(self, _: object, request: dict[str, Any], buffers: object) -> None:
        # JupyterLab delivers messages on a thread of their own, even while a cell is running.
        # On the cells' thread, the lab can only work between cells, and so never races with one.
        if self._loop is None or threading.current_thread() is self._thread:
            self._answer(request)
        else:
            self._loop.call_soon_threadsafe(self._answer, request)

    def _answer(self, request: dict[str, Any]) -> None:
        self._was_asked = True
        with _interruptible():
            reply = self._panel.answer(request)
        self.send({**reply, "to": request.get("from"), "still": f"fq-still-{self.model_id}"})
        if not reply["is_running"] or time.monotonic() > self._still_due:
            self._renew_stills()

    def _renew_stills(self) -> None:
        if self._panel.picture is not self._in_the_still:
            still, self._still_due = self._still(), time.monotonic() + _STILL_SECONDS
            for handle in self._stills:
                handle.update(still, raw=True)

    def _after_a_cell(self, result: object) -> None:
        self._lab.look_again()
        if self._was_asked:  # a lab that has left the page is told once, and not after every cell
            self._was_asked = False
            self.send({"is_stale": True})


@contextmanager
def _interruptible() -> Iterator[None]:
    """Lets the notebook's stop button reach an agent that hangs. Between cells it is ignored."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
