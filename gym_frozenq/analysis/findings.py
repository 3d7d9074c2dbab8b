"""What `diagnose` returns."""

from collections.abc import Sequence
from dataclasses import dataclass

from gym_frozenq.locales import say
from gym_frozenq.mdp.layout import Layout

_MOST_CELLS_NAMED = 8


@dataclass(frozen=True)
class Finding:
    """One reason why an agent does badly. Its `str()` says it in words.

    Attributes:
        kind: A fixed name, for programs.
        evidence: What was found, with its figures.
        remedy: What to do about it.
        cells: The states concerned.
    """

    kind: str
    evidence: str
    remedy: str
    cells: tuple[int, ...] = ()

    def __str__(self) -> str:
        return f"{self.evidence}; {self.remedy}."

    def __repr__(self) -> str:
        return f"<{self}>"


def places(states: Sequence[int], layout: Layout, language: str) -> str:
    """Names some states. Rows and columns count from 1, and states from 0."""
    n_cols, shown = layout.desc.shape[1], states[:_MOST_CELLS_NAMED]
    named = [
        say("finding.place", language, n, n // n_cols + 1, n % n_cols + 1)
        if layout.has_cells
        else str(n)
        for n in shown
    ]
    noun = ("cell" if layout.has_cells else "state") + "s" * (len(states) > 1)
    return say(f"finding.{noun}", language, ", ".join(named + ["…"] * (len(shown) < len(states))))
