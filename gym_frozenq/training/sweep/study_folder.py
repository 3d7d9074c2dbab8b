"""A sweep's folder: each run is stored as it ends, so that the same call can go on later."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from gym_frozenq.formats.files import writing_to
from gym_frozenq.formats.folders import working_in
from gym_frozenq.formats.outputs import move_aside, move_into_folder, writing
from gym_frozenq.locales import N_, _
from gym_frozenq.training.sweep.results import Run, csv_lines
from gym_frozenq.training.sweep.study_files import PLAN, RUNS, TABLE, StudyPlan, store_run

_FILES = (TABLE, "sweep.png", RUNS, PLAN)  # the plan moves last: it marks the others as ours
_log = logging.getLogger("gym_frozenq")
_PARTS = {
    "versions": N_("the version of gym-frozenq, Gymnasium or NumPy"),
    "env": N_("the env or its settings"),
    "agent": N_("the agent or its settings"),
    "episodes": N_("the number of episodes"),
    "checkpoints": N_("the checkpoints"),
    "seeds": N_("the seeds"),
}


@contextmanager
def opened_study(out: Path, plan: StudyPlan) -> Iterator["StudyFolder"]:
    """Locks `out` for a study, or a folder inside it if others' files or work are in the way."""
    free = out
    while names := _foreign_names(free):
        # Always the same folder, so that the same call finds its runs again.
        _log.warning(
            _(
                "{folder} holds files that are not from a sweep ({names}), so this one "
                "goes to {other}",
                folder=free,
                names=names,
                other=free / "study",
            )
        )
        free /= "study"
    with working_in(free, "study", may_go_elsewhere=True) as folder:
        if folder != free:
            _log.warning(
                _(
                    "Another sweep is at work in {free}, so this one goes to {folder}",
                    free=free,
                    folder=folder,
                )
            )
        yield StudyFolder(folder, plan)


def _foreign_names(folder: Path) -> str:
    taken = [name for name in _FILES if os.path.lexists(folder / name)]
    return "" if StudyPlan.read(folder) else ", ".join(taken)


class StudyFolder:
    """Goes on with the study in a folder if it is proved to be this one, or else begins anew.

    Attributes:
        folder: Where it is.
        finished: The runs that need not be run again, by their numbers.
    """

    def __init__(self, folder: Path, plan: StudyPlan) -> None:
        self.folder, self._table = folder, folder / TABLE
        earlier, stored = StudyPlan.read(folder), dict[int, Run]()
        if earlier and earlier.digests == plan.digests and all(plan.digests.values()):
            stored = earlier.stored_runs(folder)
        elif earlier:
            place = move_into_folder([folder / name for name in _FILES], folder / "study")
            reason = _why_not_the_same(earlier, plan)
            _log.warning(
                _(
                    "This is a new study, because {reason}. The earlier study in {folder} is "
                    "now in {place}",
                    folder=folder,
                    place=place,
                    reason=reason,
                )
            )
        plan.write(folder)
        self.finished = {number: run for number, run in stored.items() if not run.error}
        # Any other line in the table is the user's.
        self._own_lines = set(csv_lines([run.row() for run in stored.values()]).splitlines())
        if self.finished:
            count, total = len(self.finished), len(plan.settings) * len(plan.seeds)
            _log.warning(
                _(
                    "Reusing {count} of {total} runs from the same study in {folder}",
                    count=count,
                    total=total,
                    folder=folder,
                )
            )

    def store(self, number: int, run: Run) -> None:
        """Keeps a run that has just ended, and adds its row to the table."""
        store_run(self.folder, number, run)
        self._own_lines.update(csv_lines([run.row()]).splitlines())
        with writing_to(self._table), self._table.open("ab") as table:
            table.write(csv_lines([run.row()], header=table.tell() == 0))

    def has_edited_table(self) -> bool:
        """Whether the table has a line that is not one of ours."""
        lines = self._table.read_bytes().splitlines() if self._table.exists() else []
        return not self._own_lines.issuperset(lines)

    def write_table(self, runs: list[Run]) -> None:
        """Writes the table anew, with just these runs. One that a user has edited is kept."""
        if self.has_edited_table():
            with writing_to(self._table):
                place = move_aside(self._table)
            _log.warning(
                _("{path} has been edited, so it is kept as {place}", path=self._table, place=place)
            )
        text = csv_lines([run.row() for run in runs])
        self._own_lines.update(text.splitlines())
        with writing(self._table, is_update=True) as file:
            file.write(text)


def _why_not_the_same(earlier: StudyPlan, plan: StudyPlan) -> str:
    if earlier.format != plan.format:
        return _("these have changed: {parts}", parts=_listed(["versions"]))
    pairs = {part: (earlier.digests.get(part), now) for part, now in plan.digests.items()}
    if changed := [part for part, (old, now) in pairs.items() if old and now and old != now]:
        return _("these have changed: {parts}", parts=_listed(changed))
    return _(
        "these cannot be shown to be the same as before: {parts}",
        parts=_listed(x for x in pairs if None in pairs[x]),
    )


def _listed(parts: Iterable[str]) -> str:
    return ", ".join(_(_PARTS[part]) for part in parts)
