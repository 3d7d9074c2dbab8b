"""What `diagnose` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from gym_frozenq.locales import say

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


def places(states: Sequence[int], language: str) -> str:
    """Names some states by their numbers, which a picture shows in the corner of each cell."""
    named = [*map(str, states[:_MOST_CELLS_NAMED]), *["…"] * (len(states) > _MOST_CELLS_NAMED)]
    return say("finding.states" if len(states) > 1 else "finding.state", language, ", ".join(named))
