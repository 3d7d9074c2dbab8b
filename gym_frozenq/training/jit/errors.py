"""The error that says which line of a user's code cannot be compiled."""

import linecache
from types import CodeType
from typing import Any

from gym_frozenq.adapters.code import instructions
from gym_frozenq.locales import _


def not_possible(obstacle: str) -> str:
    """Returns the message with which `compiled=True` is refused."""
    return _("compiled=True is not possible: {obstacle}", obstacle=obstacle)


class CompileError(ValueError):
    """Why an agent cannot be compiled, with the line that is the cause."""

    def __init__(self, cause: str, file: str, line: int) -> None:
        self._parts = (cause, file, line)
        text = linecache.getline(file, line).strip()
        quoted = f" (`{text}`)" if text else ""
        place = _(
            "at {file}, line {line}{quoted}, {cause}",
            file=file,
            line=line,
            quoted=quoted,
            cause=cause,
        )
        super().__init__(not_possible(place))

    def __reduce__(self) -> tuple[Any, ...]:
        return CompileError, self._parts

    @classmethod
    def at_name(cls, cause: str, code: CodeType, name: str) -> "CompileError":
        """Points to the first line of some code that uses a name, or the end of a dotted one."""
        name = name.rpartition(".")[2]
        lines = (line for step, line in instructions(code) if step.argval == name)
        return cls(cause, code.co_filename, next(lines, code.co_firstlineno))
