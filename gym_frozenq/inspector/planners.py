"""Looks at a function's locals as it returns, for a planner, which may never call the env again."""

import sys
import time
from collections import Counter
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

from gym_frozenq.inspector.callers import callers, is_function, is_script

_PATIENCE_SECONDS = 3.0
_MOST_RETURNS = 200  # of one function. One that is called more often is a planner's helper.


class ReturnTracer:
    """Follows the functions that made an env, and those that they call, until any env is stepped.

    To keep their frames would be simpler, but that would keep their files open too. Tracing slows
    Python down, so it ends as soon as it can, and it gives way to a debugger.
    """

    def __init__(
        self, on_return: Callable[[FrameType], None], has_stepped: Callable[[], bool]
    ) -> None:
        self._on_return, self._has_stepped = on_return, has_stepped
        self._makers: set[int] = set()
        self._running: set[int] = set()
        self._calls: Counter[CodeType] = Counter()
        self._deadline = 0.0

    def follow(self) -> None:
        """Starts to follow the present callers."""
        if self._has_stepped() or sys.gettrace() not in (None, self._on_call):
            return
        self._deadline = time.monotonic() + _PATIENCE_SECONDS
        for frame in filter(is_script, callers()):
            self._makers.add(id(frame))
            frame.f_trace = self._enter(frame)
        if self._makers:
            sys.settrace(self._on_call)

    def stop(self) -> None:
        """Stops following."""
        if sys.gettrace() == self._on_call:
            sys.settrace(None)
            for frame in callers():
                if frame.f_trace == self._on_event:
                    frame.f_trace, frame.f_trace_lines = None, True
        self._makers.clear()
        self._running.clear()
        self._calls.clear()

    def _enter(self, frame: FrameType) -> Any:
        frame.f_trace_lines = False
        if is_function(frame):
            self._running.add(id(frame))
        return self._on_event

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        if self._has_stepped() or (not self._running and time.monotonic() > self._deadline):
            self.stop()
        elif id(frame.f_back) in self._makers and frame.f_code.co_name[0] != "<":
            self._calls[frame.f_code] += 1
            if self._calls[frame.f_code] <= _MOST_RETURNS and is_script(frame):
                return self._enter(frame)
        return None

    def _on_event(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "return":
            self._makers.discard(id(frame))
            self._running.discard(id(frame))
            if is_function(frame):
                self._on_return(frame)
            if not self._makers:
                self.stop()
        return self._on_event
