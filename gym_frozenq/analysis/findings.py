"""What `diagnose` returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from gym_frozenq.locales import _
from gym_frozenq.rendering.notebook import text_html

_MOST_CELLS_NAMED = 8


@dataclass(frozen=True)
class Finding:
    """One reason why an agent does badly. Its `str()` says it in words.

    Attributes:
        kind: A fixed name, for programs.
        evidence: What was found, with its figures.
        remedy: What to do about it.
        cells: The numbers of the states concerned.
    """

    kind: str
    evidence: str
    remedy: str
    cells: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"{self.evidence}; {self.remedy}."

    def __repr__(self) -> str:
        return f"<{self}>"


class Findings(list[Finding]):
    """A list that a notebook shows in words, also when it is empty."""

    def __init__(self, findings: Iterable[Finding] = (), when_empty: str = "") -> None:
        super().__init__(findings)
        self._when_empty = when_empty

    def _text(self) -> str:
        return "\n\n".join(map(str, self)) or self._when_empty

    def _repr_pretty_(self, printer: Any, is_cycle: bool) -> None:
        printer.text(self._text())

    def _repr_html_(self) -> str:
        return text_html(self._text())


def format_states(states: Sequence[int]) -> str:
    """Names some states by their numbers, which a picture shows in the corner of each cell."""
    named = [*map(str, states[:_MOST_CELLS_NAMED]), *["…"] * (len(states) > _MOST_CELLS_NAMED)]
    return (
        _("states {states}", states=", ".join(named))
        if len(states) > 1
        else _("state {states}", states=", ".join(named))
    )
