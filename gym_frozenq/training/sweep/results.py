"""What a sweep returns."""

import numbers
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.analysis.evaluation_result import FIGURES, Evaluation
from gym_frozenq.analysis.history import History
from gym_frozenq.formats.files import PathLike, as_path, check_suffix
from gym_frozenq.formats.monitor import CSV_SUFFIXES, csv_cell
from gym_frozenq.formats.outputs import writing
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _, ngettext


def plain_value(value: Any) -> Any:
    """Returns a setting as a number or as text, by which a table can be grouped and sorted."""
    if value is None or isinstance(value, str | numbers.Number | np.generic):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, type) and value in AGENTS.values():
        return vars(value)["name"]
    if isinstance(value, np.ndarray):
        return f"array{value.shape}"
    return getattr(value, "__name__", None) or " ".join(str(value).split())


@dataclass(frozen=True)
class Run:
    """One training run. If it failed, `error` says why, and it has no results.

    Attributes:
        params: Its values from the grid, as they were given.
        settings: The same, as numbers and text.
        seed: Its seed.
        history: Its episodes and checkpoints.
        evaluation: How its greedy policy fares at the end, if that can be told.
        q: Its final table.
        error: Why it failed.
    """

    params: dict[str, Any]
    settings: dict[str, Any] = field(repr=False)
    seed: int
    history: History | None = None
    evaluation: Evaluation | None = field(default=None, repr=False)
    q: Floats | None = field(default=None, repr=False, compare=False)
    error: str | None = None

    @property
    def seconds(self) -> float | None:
        """How long it trained. It is None if it failed, or was stored before runs were timed."""
        return self.history.seconds if self.history else None

    @property
    def label(self) -> str:
        """The settings, in a line."""
        return ", ".join(f"{name}={value}" for name, value in self.settings.items()) or "defaults"

    def row(self) -> dict[str, Any]:
        """Returns the run as one flat dict of plain values."""
        history = self.history
        return {
            **self.settings,
            "seed": self.seed,
            "episodes": None if history is None else len(history),
            "steps": None if history is None else int(history.lengths.sum(dtype=np.int64)),
            **(self.evaluation.figures() if self.evaluation else dict.fromkeys(FIGURES)),
            "error": self.error,
        }


def csv_lines(rows: list[dict[str, Any]], *, header: bool = True) -> bytes:
    """Writes rows as CSV."""
    lines = [*rows[: int(header)], *map(dict.values, rows)]
    return "".join(",".join(map(csv_cell, cells)) + "\n" for cells in lines).encode()


@dataclass(frozen=True)
class Sweep:
    """The runs of a sweep, in the order of the grid and then of the seeds.

    Attributes:
        runs: The runs.
        folder: Where they are stored, if they are.
    """

    runs: list[Run]
    folder: Path | None = None

    @property
    def failures(self) -> list[Run]:
        """The runs that failed."""
        return [run for run in self.runs if run.error]

    def _by_setting(self) -> dict[str, list[Run]]:
        groups: dict[str, list[Run]] = {}
        for run in self.runs:
            groups.setdefault(run.label, []).append(run)
        return groups

    def histories(self) -> dict[str, list[History]]:
        """Returns the finished runs' histories by setting, as `plot.runs` takes them."""
        groups = {
            label: [run.history for run in runs if run.history]
            for label, runs in self._by_setting().items()
        }
        return {label: group for label, group in groups.items() if group}

    def rows(self) -> list[dict[str, Any]]:
        """Returns one flat dict for each run, ready for a DataFrame."""
        return [run.row() for run in self.runs]

    def to_csv(self, path: PathLike) -> Path:
        """Writes `rows` to a file, and returns its path."""
        check_suffix(as_path(path), *CSV_SUFFIXES)
        with writing(as_path(path)) as file:
            file.write(csv_lines(self.rows()))
        return as_path(path)

    def __repr__(self) -> str:
        lines = []
        for label, runs in self._by_setting().items():
            done = [run.evaluation for run in runs if run.evaluation]
            scores = [each.success for each in done if each.success is not None]
            errors = [run.error for run in runs if run.error]
            name = label if runs[0].settings else _("defaults")
            line = ngettext(
                "{name}: {n} run", "{name}: {n} runs", len(runs) - len(errors), name=name
            )
            if scores:
                line += _(
                    ", success {mean:.1%} ({lowest:.1%} to {highest:.1%})",
                    mean=fmean(scores),
                    lowest=min(scores),
                    highest=max(scores),
                )
            returns = [each.mean_return for each in done]
            if len(scores) < len(returns) or not np.allclose(scores, returns):
                line += _(
                    ", return {mean:.3g} ({lowest:.3g} to {highest:.3g})",
                    mean=fmean(returns),
                    lowest=min(returns),
                    highest=max(returns),
                )
            if errors:
                line = _(
                    "{line}; {count} failed with {first}",
                    line=line,
                    count=len(errors),
                    first=errors[0],
                )
            lines.append(line)
        return "\n".join(lines)
