"""Carries the page's requests to the panel, and the answers back. It alone knows of widgets."""

import asyncio
import html
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from anywidget import AnyWidget
from IPython import get_ipython
from IPython.display import display

from gym_frozenq.interactive.feed import encoded
from gym_frozenq.interactive.lab import Lab
from gym_frozenq.interactive.panel import Panel
from gym_frozenq.locales import say

_HERE = Path(__file__).parent
_STILL_SECONDS = 3.0  # how old the still may get while the lab plays
_STREAM_SECONDS = 1.0  # how long the lab plays on after a request
_FRAME_SECONDS, _PAUSE_FOR_CELLS = 1 / 30, 0.002


class LabWidget(AnyWidget):  # type: ignore[misc]
    """One lab's connection to the pages that show it."""

    _esm = "\n".join((_HERE / x).read_text("utf-8") for x in ("lab_parts.js", "lab_page.js"))
    _css = (_HERE / "lab.css").read_text("utf-8")

    def __init__(self, lab: Lab) -> None:
        self._lab, self._panel = lab, Panel(lab)
        super().__init__()
        self._stills: deque[Any] = deque(maxlen=4)  # older ones are likely to have been cleared
        self._in_the_still, self._still_due, self._was_asked = self._panel.frame, 0.0, False
        self._loop = asyncio._get_running_loop()
        self._asked_at = 0.0
        self._page: str | None = None  # the load of the page on which the stills were shown
        self._is_still_old = False
        self._next_frame: asyncio.TimerHandle | None = None
        self.on_msg(self._receive)
        get_ipython().events.register("post_run_cell", self._after_a_cell)

    def show(self) -> None:
        """Shows the live lab, and under it a still that the live lab hides.

        The still is an output of its own, because JupyterLab shows nothing but an error for the
        output of a widget whose kernel is gone.
        """
        self._panel.draw()
        self._page, self._is_still_old = None, False
        display(self)
        self._stills.append(display(self._still(), raw=True, display_id=True))

    def __repr__(self) -> str:
        return repr(self._lab)

    def _still(self) -> dict[str, str]:
        self._in_the_still, picture = self._panel.frame, encoded(self._panel.frame)
        words = html.escape(say("lab.still", self._lab.language))
        figure = f'<img alt="{words}" src="data:image/png;base64,{picture}"><p>{words}</p>'
        return {
            "text/html": f'<div class="fq-still-{self.model_id}">{figure}</div>',
            "image/png": picture,
            "text/plain": say("lab.still", self._lab.language),
        }

    def _receive(self, _: object, request: dict[str, Any], buffers: object) -> None:
        self._asked_at = time.monotonic()
        # Colab sends a message to the cell that caused it, so there each frame must be an answer.
        if self._loop is None or "google.colab" in sys.modules:
            self._answer(request)
        else:
            # A message may arrive on a thread of its own, even while a cell is running. On the
            # cells' loop, the lab can only work between cells, and so never races with one.
            self._loop.call_soon_threadsafe(self._stream, request)

    def _stream(self, request: dict[str, Any]) -> None:
        """Sends frames for a while, since each request makes all of JupyterLab blink "busy"."""
        assert self._loop is not None
        if self._next_frame:
            self._next_frame.cancel()
        started = time.monotonic()
        wait = self._answer(request, _STREAM_SECONDS / 2)
        if wait is not None and started < self._asked_at + _STREAM_SECONDS:
            wait = max(wait, started + _FRAME_SECONDS - time.monotonic(), _PAUSE_FOR_CELLS)
            self._next_frame = self._loop.call_later(wait, self._stream, {})

    def _answer(self, request: dict[str, Any], patience: float = 0.0) -> float | None:
        """Sends a frame, and returns how soon there is more. The page waits at least `patience`."""
        self._was_asked = True
        try:
            with _interruptible():
                reply = self._panel.answer(request)
        except KeyboardInterrupt:  # which would end the kernel, if it reached the event loop
            self._lab.pause()
            reply = self._panel.answer({"is_first": True})
        if page := request.get("page"):  # a reloaded page has forgotten which output is the still
            self._page = self._page or page
            self._is_still_old = page != self._page
        if self._is_still_old:
            reply["notice"] = f"{reply['notice']} {say('lab.still_is_old', self._lab.language)}"
        wait: float | None = reply["ask_again_in"]
        reply["ask_again_in"] = None if wait is None else max(wait, patience)
        self.send({**reply, "to": request.get("from"), "still": f"fq-still-{self.model_id}"})
        if not reply["is_running"] or time.monotonic() > self._still_due:
            self._renew_stills()
        return wait

    def _renew_stills(self) -> None:
        if not np.array_equal(self._panel.frame, self._in_the_still):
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
    before = signal.getsignal(signal.SIGINT)

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, before)
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
