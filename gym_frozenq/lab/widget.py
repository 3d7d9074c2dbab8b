"""Makes the lab a widget, which carries the page's requests to the panel and the answers back."""

import html
import json
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from anywidget import AnyWidget
from IPython import get_ipython
from IPython.display import display

from gym_frozenq.lab.frame_encoder import encoded
from gym_frozenq.lab.lab import Lab
from gym_frozenq.lab.panel import Panel
from gym_frozenq.locales import _, in_its_language

_HERE = Path(__file__).parent
_STILL_SECONDS = 3.0  # how old the still may get while the lab plays


class LabWidget(Lab, AnyWidget):  # type: ignore[misc]
    """A lab that can be on a page. It sends a frame only as the answer to a request."""

    _esm = "\n".join((_HERE / x).read_text("utf-8") for x in ("lab_parts.js", "lab_page.js"))
    _css = (_HERE / "lab.css").read_text("utf-8")

    def __init__(self, *arguments: Any) -> None:
        self._is_page_waiting = False
        Lab.__init__(self, *arguments)
        self._shell = get_ipython()  # None in marimo
        self._stills: deque[Any] = deque(maxlen=4)  # older ones are likely to have been cleared
        self._still_due = 0.0
        self._page: str | None = None  # the load of the page on which the stills were shown
        self._is_still_old = False
        AnyWidget.__init__(self)
        self.on_msg(self._receive)
        if hasattr(self, "on_displayed"):  # ipywidgets 7, which never asks for a mime bundle
            self.on_displayed(lambda *_, **__: self._show_still())

    @cached_property
    def _panel(self) -> Panel:
        """Made when the lab is first shown, so that a lab in a script draws nothing."""
        if self._shell:
            self._shell.events.register("post_run_cell", lambda _: self._after_a_cell())
        return Panel(self)

    def _repr_mimebundle_(self, **options: Any) -> Any:
        self._show_still()
        return AnyWidget._repr_mimebundle_(self, **options)

    def _show_still(self) -> None:
        """Shows a picture that is saved with the notebook, and that the live lab hides.

        It is an output of its own, because JupyterLab shows nothing but an error for the output
        of a widget whose kernel is gone.
        """
        if hasattr(self._shell, "kernel"):
            self._panel.draw()
            self._page, self._is_still_old = None, False
            self._stills.append(display(self._still(), raw=True, display_id=True))

    @in_its_language
    def _still(self) -> dict[str, str]:
        self._in_the_still, picture = self._panel.frame, encoded(self._panel.frame)
        words = html.escape(_("A still picture of the lab. Run the cell to use it."))
        figure = f'<img alt="{words}" src="data:image/png;base64,{picture}"><p>{words}</p>'
        return {
            "text/html": f'<div class="fq-still-{self.model_id}">{figure}</div>',
            "image/png": picture,
            "text/plain": _("A still picture of the lab. Run the cell to use it."),
        }

    def _receive(self, _: object, request: dict[str, Any], buffers: object) -> None:
        if not request:  # see NUDGE_AFTER in lab_page.js
            return
        if self._shell is None and ["look"] in request.get("events", ()):
            self.refresh()  # marimo does not tell us when a cell has run
        loop = getattr(getattr(self._shell, "kernel", None), "io_loop", None)
        # Colab sends a message to the cell that caused it, so there the answer cannot wait.
        if loop is None or "google.colab" in sys.modules:
            self._answer(request)
        else:
            # A message may arrive on a thread of its own, even while a cell is running. On the
            # cells' loop, the lab can only work between cells, and so never races with one.
            loop.add_callback(self._answer, request)

    @in_its_language
    def _answer(self, request: dict[str, Any]) -> None:
        self._is_page_waiting = False
        try:
            with _interruptible():
                reply = self._panel.answer(request)
        except KeyboardInterrupt:  # which would end the kernel, if it reached the event loop
            self.pause()
            reply = self._panel.answer({})
        if self._stills and (page := request.get("page")):
            self._page = self._page or page
            self._is_still_old = page != self._page  # a reloaded page has forgotten the still
        if self._is_still_old:
            reply["notice"] = f"{reply['notice']} " + _(
                "This page was reloaded, so the picture that is saved with the notebook no "
                "longer follows the lab. To renew it, run a cell that shows the lab."
            )
        # The lab can be on the page twice, and then the other view has to ask too.
        is_stale = any(name != "look" for name, *__ in request.get("events", ()))
        still = f"fq-still-{self.model_id}"
        reply |= {"to": request.get("from"), "still": still, "is_stale": is_stale}
        self._is_page_waiting = True
        self.send(json.loads(json.dumps(reply)))  # marimo cannot send a subclass of str
        if self._stills and (not reply["is_running"] or time.monotonic() > self._still_due):
            self._renew_stills()

    def _renew_stills(self) -> None:
        if not np.array_equal(self._panel.frame, self._in_the_still):
            still, self._still_due = self._still(), time.monotonic() + _STILL_SECONDS
            for handle in self._stills:
                handle.update(still, raw=True)

    def _after_a_cell(self) -> None:
        self.refresh()
        self._notify_page()

    def _notify_page(self) -> None:
        if self._is_page_waiting:  # a lab that has left the page is told once, and then no more
            self._is_page_waiting = False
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
