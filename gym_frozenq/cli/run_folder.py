"""A run's folder: which files it has, and how a run is begun or resumed in it."""

import json
import logging
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict, cast

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.envs.making import make_quietly
from gym_frozenq.formats.agent_files import is_agent_file
from gym_frozenq.formats.files import naming, writing_to
from gym_frozenq.formats.folders import folder_beside, working_in
from gym_frozenq.formats.monitor import is_our_log
from gym_frozenq.formats.outputs import move_aside, move_into_folder, numbered_files, writing
from gym_frozenq.locales import _

AGENT, LOG = "agent.npz", "monitor.csv"
PICTURES = ("learning.gif", "policy.gif", "policy.png", "curves.png")
FILES = (AGENT, LOG, *PICTURES)
_PLAN, _SURPLUS = "plan.json", "surplus.csv"
_log = logging.getLogger("gym_frozenq")


class TrainingPlan(TypedDict, total=False):
    """What `plan.json` holds, so that a run can be resumed.

    Attributes:
        episodes: The number of episodes to reach.
        flags: The settings that the run began with.
        progress: That of its `StoppingRule`, if the rule may still add episodes.
        earlier_pictures: The numbered names that its older pictures have got.
    """

    episodes: int
    flags: dict[str, Any]
    progress: list[float] | None
    earlier_pictures: list[str]


@dataclass
class TrainingFolder:
    """A run, and the folder that this process has locked for it."""

    folder: Path
    env: Env
    agent: TabularAgent
    plan: TrainingPlan

    def write_plan(self) -> None:
        """Stores the plan."""
        with writing(self.folder / _PLAN, is_update=True) as file:
            file.write(json.dumps(self.plan, default=str).encode())

    def picture(self, name: str) -> Path:
        """Returns a picture's path. An earlier one gets a numbered name, which the plan keeps."""
        with writing_to(self.folder / name):
            earlier = move_aside(self.folder / name)
        if earlier:
            self.plan.setdefault("earlier_pictures", []).append(earlier.name)
            self.write_plan()
        return self.folder / name


def _read_plan(folder: Path) -> TrainingPlan | None:
    """Returns None if there is no plan, or if the file of that name is something else."""
    with suppress(OSError, ValueError):
        plan = json.loads((folder / _PLAN).read_bytes())
        match plan:
            case {"episodes": int(), "flags": dict()}:
                return cast(TrainingPlan, plan)
    return None


def _files_of_run(folder: Path) -> tuple[list[Path], list[Path]]:
    """Returns the files of the run in a folder, and the others that have a name which it needs.

    The plan, the agent and the log show by their contents that they are ours. Pictures do not,
    so they count as ours if there is a plan: a run begins only where their names are free.
    """
    plan = _read_plan(folder)
    known = {AGENT: is_agent_file, LOG: is_our_log, _SURPLUS: is_our_log}
    taken = [folder / name for name in (*FILES, _PLAN, _SURPLUS) if os.path.lexists(folder / name)]
    ours = [x for x in taken if (known[x.name](x) if x.name in known else plan)]
    if plan:
        pictures = (x for name in PICTURES for x in numbered_files(folder / name))
        ours += [x for x in pictures if x.name in plan.get("earlier_pictures", [])]
        ours += filter(is_our_log, numbered_files(folder / _SURPLUS))
    return ours, [x for x in taken if x not in ours]


@contextmanager
def new_run(
    out: Path, env: Env, agent: TabularAgent, flags: dict[str, Any]
) -> Iterator[TrainingFolder]:
    """Begins a run in `out`. An earlier one there moves to `out/run-1`, `out/run-2` and so on.

    If another process or somebody else's file is in the way, the new run gets that folder instead.
    """
    with ExitStack() as locks:
        folder = locks.enter_context(working_in(out, "run", may_go_elsewhere=True))
        if folder != out:
            _log.warning(
                _(
                    "Another run is at work in {out}, so this one goes to {folder}",
                    out=out,
                    folder=folder,
                )
            )
        ours, foreign = _files_of_run(folder)
        if foreign:
            locks.close()
            elsewhere = working_in(folder_beside(foreign), "run", may_go_elsewhere=True)
            folder = locks.enter_context(elsewhere)
        elif earlier := move_into_folder(ours, folder / "run"):
            _log.warning(
                _("The earlier run in {folder} is now in {earlier}", folder=folder, earlier=earlier)
            )
        yield TrainingFolder(folder, env, agent, {"episodes": 0, "flags": flags})


@contextmanager
def resumed_run(
    folder: Path, flags: dict[str, Any], spell: Callable[[str], str]
) -> Iterator[TrainingFolder]:
    """Resumes the run in `folder`. `flags` may only repeat those that it began with."""
    if not (folder / AGENT).exists():
        raise ValueError(
            _(
                "there is no {file} to resume in {folder}; give that run's folder as --out",
                file=AGENT,
                folder=folder,
            )
        )
    with working_in(folder, "run", may_go_elsewhere=False):
        agent = QLearningAgent.load(folder / AGENT)
        if foreign := _files_of_run(folder)[1]:
            names = ", ".join(each.name for each in foreign)
            raise ValueError(
                _(
                    "{folder} holds {names}, which may not be from this run; to resume, first "
                    "move that to another folder",
                    folder=folder,
                    names=names,
                )
            )
        plan: TrainingPlan = _read_plan(folder) or {"episodes": 0, "flags": {}}
        first = {"seed": 0, "env": flags.get("env"), **plan["flags"]}
        for name, value in json.loads(json.dumps(flags, default=str)).items():
            if first.get(name) != value:
                raise ValueError(
                    _(
                        "{flag} can have no effect, because --resume goes on with the saved env, "
                        "settings and seed; leave it out, or start a new run",
                        flag=spell(name),
                    )
                )
        if "env" in flags:  # a user's own env is imported only when they name it
            make_quietly(flags["env"], {})
        with naming(folder / AGENT, _("its env cannot be made; name it with --env, or use Python")):
            env = agent.origin.make()
        yield TrainingFolder(folder, env, agent, plan)
