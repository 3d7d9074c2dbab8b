"""The files of a stored study, and `read_sweep`, which opens them."""

import json
import logging
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from gym_frozenq.adapters.libraries import version_of
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.history import Checkpoints, History
from gym_frozenq.formats.files import FileError, PathLike, as_path, check_format, naming
from gym_frozenq.formats.outputs import writing
from gym_frozenq.locales import _
from gym_frozenq.training.sweep.results import Run, Sweep
from gym_frozenq.training.sweep.study_format_1 import named_by_table

PLAN, TABLE, RUNS = "study.json", "sweep.csv", "sweep-runs"
STUDY_FORMAT = 2
_log = logging.getLogger("gym_frozenq")


@dataclass(frozen=True)
class StudyPlan:
    """What `study.json` holds. Runs are numbered by their settings, and then by their seeds.

    Attributes:
        format: The version of the format. Format 1 has none of the rest.
        settings: Each point of the grid, as numbers and text.
        seeds: The seeds.
        digests: A checksum of each part of the call, or None for a part that cannot have one.
    """

    format: int = STUDY_FORMAT
    settings: list[dict[str, Any]] = field(default_factory=list)
    seeds: list[int] = field(default_factory=list)
    digests: dict[str, str | None] = field(default_factory=dict)

    @classmethod
    def read(cls, folder: Path) -> "StudyPlan | None":
        """Returns None if the folder has no plan, or if the file of that name is something else."""
        try:
            data = json.loads((folder / PLAN).read_bytes())
        except (OSError, ValueError):
            return None
        match data:
            case {"format": 2, "settings": list(settings), "seeds": list(seeds), "digests": dict()}:
                return cls(2, settings, seeds, data["digests"])
            case {"gym_frozenq": _, "format": int(version)} if version != STUDY_FORMAT:
                return cls(version)
        return None

    def write(self, folder: Path) -> None:
        """Writes the plan, in place of an earlier one."""
        text = json.dumps({"gym_frozenq": version_of("gym_frozenq"), **vars(self)}, default=str)
        with writing(folder / PLAN, is_update=True) as file:
            file.write(text.encode())

    def stored_runs(self, folder: Path) -> dict[int, Run]:
        """Returns the runs that have ended, by their numbers."""
        runs = {}
        for number, run in _load_runs(folder).items():
            if number < len(self.settings) * len(self.seeds):
                point, seed = divmod(number, len(self.seeds))
                named = self.settings[point]
                runs[number] = replace(run, params=named, settings=named, seed=self.seeds[seed])
        return runs


def store_run(folder: Path, number: int, run: Run) -> None:
    """Writes a run's results, or why it has none."""
    arrays: dict[str, Any] = {"error": run.error}
    if (history := run.history) is not None:
        arrays = asdict(history.checkpoints) if history.checkpoints else {}
        arrays |= {name: getattr(history, name) for name in ("returns", "lengths", "endings")}
        arrays |= {} if run.q is None else {"q": run.q}
        arrays |= {} if run.seconds is None else {"seconds": run.seconds}
        arrays["evaluation"] = json.dumps(run.evaluation and run.evaluation.as_plain())
    with writing(folder / RUNS / f"{number}.npz", is_update=True) as file:
        np.savez(file, **arrays)


def _load_runs(folder: Path) -> dict[int, Run]:
    """Returns the results in every file that is whole. They do not know their settings or seeds."""
    runs = {}
    for path in (folder / RUNS).glob("*.npz"):
        # A damaged archive raises all kinds.
        with suppress(Exception), path.open("rb") as stream, np.load(stream) as file:
            runs[int(path.stem)] = _run_from(dict(file))
    return dict(sorted(runs.items()))


def _run_from(arrays: dict[str, Any]) -> Run:
    if "error" in arrays:
        return Run({}, {}, 0, error=arrays["error"].item())
    figures, marks = json.loads(arrays["evaluation"].item()), None
    evaluation = figures and Evaluation.from_plain(figures)
    if "episodes" in arrays:
        # Format 1 does not say which checkpoints are exact. They all are if the last figures are.
        arrays.setdefault("exact", np.full(len(arrays["episodes"]), figures and evaluation.exact))
        marks = Checkpoints(*(arrays[each.name] for each in fields(Checkpoints)))
    seconds = float(arrays["seconds"]) if "seconds" in arrays else None
    history = History(arrays["returns"], arrays["lengths"], arrays["endings"], marks, seconds)
    return Run({}, {}, 0, history, evaluation, arrays.get("q"))


def read_sweep(folder: PathLike) -> Sweep:
    """Opens a stored study, without running anything.

    Of a study that was stopped, it gives the runs that had ended. The grid's objects are not
    stored, so each run's `params` are its `settings`.

    Args:
        folder: What was given to `sweep` as `out`, or an earlier study inside it.
    """
    folder = as_path(folder)
    plan = StudyPlan.read(folder)
    if plan is None:
        raise FileError.of(
            folder,
            _(
                "there is no study here, or its study.json is damaged; give the folder "
                "that sweep had as out"
            ),
        )
    check_format(folder, plan.format, STUDY_FORMAT)
    if plan.format == 1:
        with naming(folder / TABLE):
            runs, total = named_by_table(_load_runs(folder), folder / TABLE)
    else:
        runs, total = list(plan.stored_runs(folder).values()), len(plan.settings) * len(plan.seeds)
    if not runs:
        raise FileError.of(folder, _("no run of this study has ended; run the sweep again"))
    if len(runs) < total:
        _log.warning(
            _(
                "Only {found} of the {total} runs in {folder} can be read. The others had "
                "not ended, or are damaged",
                folder=folder,
                found=len(runs),
                total=total,
            )
        )
    return Sweep(runs, folder)
