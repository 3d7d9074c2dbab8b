"""A sweep's folder: each run is stored as it ends, so that the same call can go on later."""

import json
import numbers
import sys
from argparse import Namespace
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, fields
from functools import partial
from hashlib import sha1
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from gym_frozenq.analysis.figures import Evaluation
from gym_frozenq.formats.files import writing_to
from gym_frozenq.formats.outputs import move_into_folder, writing
from gym_frozenq.mdp.traces import is_users
from gym_frozenq.training.blueprint import instructions, outside_values
from gym_frozenq.training.history import Checkpoints, History
from gym_frozenq.training.studies import Run, csv_lines

_PLAN, _TABLE, _RUNS = "study.json", "sweep.csv", "sweep-runs"
_FILES = (_PLAN, _TABLE, "sweep.png", _RUNS)
_FORMAT_VERSION = 1


def fingerprint(value: Any, seen: frozenset[int] = frozenset()) -> Any:
    """Returns plain data that changes when a setting does, or the user's code behind it."""
    if id(value) in seen:
        return None
    of = partial(fingerprint, seen=seen | {id(value)})
    if isinstance(value, numbers.Number | str | bytes | None):
        return repr(value.item() if isinstance(value, np.generic) else value)
    if isinstance(value, np.ndarray):
        return value.shape, sha1(value.tobytes(), usedforsecurity=False).hexdigest()
    if isinstance(value, Path):
        return of(value.read_bytes() if value.is_file() else str(value))
    if isinstance(value, Mapping):
        return [[of(name), of(each)] for name, each in value.items()]
    if isinstance(value, list | tuple | range | set | frozenset):
        parts = [of(each) for each in value]
        return sorted(parts, key=repr) if isinstance(value, set | frozenset) else parts
    if isinstance(value, CodeType):
        return of((value.co_code, value.co_consts, value.co_names))
    if isinstance(value, FunctionType) and is_users(value.__module__):
        records = _records_of(value.__code__)
        fixed = {name: x for name, x in outside_values(value).items() if name not in records}
        return of((value.__code__, value.__defaults__, value.__kwdefaults__, fixed))
    if isinstance(value, type):
        own = [x for x in value.__mro__ if is_users(x.__module__)]
        held = [
            {k: x for k, x in vars(kind).items() if k == "__init__" or k[:2] != "__"}
            for kind in own
        ]
        return [[kind.__qualname__ for kind in value.__mro__], of(held)]
    if isinstance(value, partial):
        return of((value.func, value.args, value.keywords))
    if isinstance(value, property | MethodType):
        return of(value.fget if isinstance(value, property) else value.__func__)
    if hasattr(value, "__dataclass_fields__"):
        return of({each.name: getattr(value, each.name) for each in fields(value)})
    is_own = is_users(type(value).__module__) or isinstance(value, SimpleNamespace | Namespace)
    if is_own and hasattr(value, "__dict__"):
        return of((type(value), vars(value)))
    return getattr(value, "__name__", type(value).__name__)


def _records_of(code: CodeType) -> set[str]:
    """Returns the names that a function appends to. They hold its results, and not its settings."""
    steps = [step for step, _ in instructions(code)]
    return {first.argval for first, then in pairwise(steps) if then.argval == "append"}


class StudyFolder:
    """Opens the study that `plan` describes. Another one there moves to a numbered folder.

    Attributes:
        moved_aside: That folder, if there was another study.
    """

    def __init__(self, folder: Path, plan: Any) -> None:
        self.folder, self.moved_aside = folder, None
        digest = sha1(repr(fingerprint(plan)).encode(), usedforsecurity=False).hexdigest()
        about = {
            "format": _FORMAT_VERSION,
            "gym_frozenq": sys.modules["gym_frozenq"].__version__,
            "settings": digest,
        }
        with suppress(OSError, ValueError):
            if json.loads((folder / _PLAN).read_bytes()) == about:
                return
        self.moved_aside = move_into_folder([folder / name for name in _FILES], folder / "study")
        with writing(folder / _PLAN) as file:
            file.write(json.dumps(about).encode())

    def _path(self, number: int) -> Path:
        return self.folder / _RUNS / f"{number}.npz"

    def load(self, number: int, blank: Run) -> Run | None:
        """Returns a stored run, or None if it is missing or damaged and so has to be run."""
        try:
            with self._path(number).open("rb") as stream, np.load(stream) as file:
                arrays = dict(file)
            marks = [arrays[each.name] for each in fields(Checkpoints) if each.name in arrays]
            episodes = (arrays["returns"], arrays["lengths"], arrays["endings"])
            history = History(*episodes, Checkpoints(*marks) if marks else None)
            figures = json.loads(arrays["evaluation"].item())
            evaluation = figures and Evaluation.from_plain(figures)
        except Exception:  # a damaged archive raises all kinds
            return None
        return Run(blank.params, blank.settings, blank.seed, history, evaluation, arrays.get("q"))

    def store(self, number: int, run: Run) -> None:
        """Keeps a run that has just ended, and adds its row to the table."""
        if history := run.history:
            arrays: dict[str, Any] = asdict(history.checkpoints) if history.checkpoints else {}
            arrays |= {
                "returns": history.returns,
                "lengths": history.lengths,
                "endings": history.endings,
            }
            arrays |= {} if run.q is None else {"q": run.q}
            figures = run.evaluation and run.evaluation.as_plain()
            with writing(self._path(number), is_update=True) as file:
                np.savez(file, evaluation=json.dumps(figures), **arrays)
        with writing_to(self.folder / _TABLE), (self.folder / _TABLE).open("ab") as table:
            table.write(csv_lines([run.row()], header=table.tell() == 0))

    def write_table(self, runs: list[Run]) -> None:
        """Writes the table anew, with just these runs and in this order."""
        with writing(self.folder / _TABLE, is_update=True) as file:
            file.write(csv_lines([run.row() for run in runs]))
