"""A run's folder: which files it has, and how a run is begun or taken up again in it."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.envs.idle_settings import make_quietly
from gym_frozenq.formats.files import naming
from gym_frozenq.formats.folders import working_in
from gym_frozenq.formats.outputs import move_into_folder, writing
from gym_frozenq.locales import message
from gym_frozenq.mdp.stack import Env

AGENT, LOG = "agent.npz", "monitor.csv"
PICTURES = ("learning.gif", "policy.gif", "policy.png", "curves.png")
FILES = (AGENT, LOG, *PICTURES)
_PLAN = "plan.json"
_log = logging.getLogger("gym_frozenq")


@dataclass
class Run:
    """A run that this process has to itself.

    Attributes:
        folder: Where its files are.
        env, agent: What is trained.
        plan: What a resumed run has to know: `episodes` to reach, the `flags` that it began with,
            and the `progress` of its budget if that may be extended.
    """

    folder: Path
    env: Env
    agent: QLearningAgent
    plan: dict[str, Any]

    def write_plan(self) -> None:
        """Stores the plan."""
        with writing(self.folder / _PLAN, is_update=True) as file:
            file.write(json.dumps(self.plan, default=str).encode())


@contextmanager
def new_run(out: Path, env: Env, agent: QLearningAgent, flags: dict[str, Any]) -> Iterator[Run]:
    """Begins a run in `out`. An earlier one there moves to `out/run-1`, `out/run-2` and so on."""
    with working_in(out, "run", may_go_elsewhere=True) as folder:
        if folder != out:
            _log.warning(message("train.busy", out, folder))
        renewed = [Path(name) for name in (*PICTURES, "surplus.csv")]
        files = [folder / name for name in (*FILES, _PLAN, "surplus.csv")]
        files += [x for name in renewed for x in folder.glob(f"{name.stem}-[0-9]*{name.suffix}")]
        if earlier := move_into_folder(files, folder / "run"):
            _log.warning(message("train.earlier", folder, earlier))
        yield Run(folder, env, agent, {"episodes": 0, "flags": flags})


@contextmanager
def resumed_run(folder: Path, flags: dict[str, Any], spell: Callable[[str], str]) -> Iterator[Run]:
    """Takes up the run in `folder`. `flags` may only repeat those that it began with."""
    if not (folder / AGENT).exists():
        raise ValueError(message("train.nothing_to_resume", AGENT, folder))
    with working_in(folder, "run", may_go_elsewhere=False):
        agent, plan = QLearningAgent.load(folder / AGENT), {"episodes": 0, "flags": {}}
        if (folder / _PLAN).exists():
            with naming(folder / _PLAN, message("train.damaged_plan")):
                plan |= dict(json.loads((folder / _PLAN).read_bytes()))
        first: dict[str, Any] = {"seed": 0, "env": flags.get("env"), **plan["flags"]}  # type: ignore[dict-item]
        for name, value in json.loads(json.dumps(flags, default=str)).items():
            if first.get(name) != value:
                raise ValueError(message("train.resume_flag", spell(name)))
        if "env" in flags:  # a user's own env is imported only when they name it
            make_quietly(flags["env"], {})
        with naming(folder / AGENT, message("train.cannot_make")):
            env = agent.origin.make()
        yield Run(folder, env, agent, plan)
