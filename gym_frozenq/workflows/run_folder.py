"""The main job: train on a lake, and leave a folder with the agent, its log and its pictures."""

import json
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gym_frozenq.agents.agents import QLearningAgent, RandomAgent
from gym_frozenq.analysis.diagnosis import diagnose
from gym_frozenq.analysis.evaluation import evaluate
from gym_frozenq.analysis.figures import Evaluation
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.envs.idle_settings import make_quietly
from gym_frozenq.formats.files import make_folder, naming, replacing, writing_to
from gym_frozenq.formats.gif import GifWriter
from gym_frozenq.formats.monitor import MonitorWriter, read_log
from gym_frozenq.mdp.stack import Env, table_shape
from gym_frozenq.training.loop import train_in_batches, with_progress
from gym_frozenq.workflows import picture_files as pictures
from gym_frozenq.wrappers.overlay import QValueOverlay

FILES = ("agent.npz", "monitor.csv", "learning.gif", "policy.gif", "policy.png", "curves.png")
_PLAN = "plan.json"  # how many episodes were asked for, so that a resumed run can finish them
_TIME_LAPSE_FRAMES, _TIME_LAPSE_FPS = 48, 6


@dataclass(frozen=True)
class Report:
    """How a run went."""

    folder: Path
    episodes: int
    evaluation: Evaluation
    random: Evaluation
    findings: list[Finding]


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped the run, and the agent so far is saved."""


def default_episodes(env: Env) -> int:
    """Returns a budget in which the default agent learns a lake of this size."""
    cells = table_shape(env)[0]
    return max(2000, min(80 * cells, 5000 + 20 * cells, 200_000))


def _run_folders(out: Path) -> Iterator[Path]:
    yield out
    yield from (out / f"run-{number}" for number in range(2, 10**9))


def new_folder(out: Path) -> Path:
    """Reserves `out` for a run or, if it holds one, `out/run-2` and so on."""
    for folder in _run_folders(out):
        if not any((folder / name).exists() for name in (*FILES, _PLAN)):
            make_folder(folder)
            with writing_to(folder), suppress(FileExistsError):  # another process was quicker
                (folder / _PLAN).touch(exist_ok=False)
                break
    return folder


def reopen(
    out: Path, flags: dict[str, Any], spell: Callable[[str], str]
) -> tuple[Path, Env, QLearningAgent, int]:
    """Returns the latest saved run in `out`: its folder, lake, agent and episodes left to run."""
    numbered = sorted(out.glob("run-*/agent.npz"), key=lambda path: (len(str(path)), path))
    path = numbered[-1] if numbered else out / "agent.npz"
    if not path.exists():
        raise ValueError(
            f"there is no agent.npz to resume in {out}; give that run's folder as --out"
        )
    agent = QLearningAgent.load(path)
    plan: dict[str, Any] = {}
    if path.with_name(_PLAN).exists():
        with naming(path.with_name(_PLAN), "it is damaged; delete it"):
            plan = dict(json.loads(path.with_name(_PLAN).read_bytes()))
    first = {"seed": 0, **plan.get("flags", {})}
    for name, value in json.loads(json.dumps(flags, default=str)).items():
        if first.get(name) != value and name != "env":
            raise ValueError(
                f"{spell(name)} can have no effect, because --resume goes on with the saved env, "
                "settings and seed; leave it out, or start a new run"
            )
    if "env" in flags:  # a user's own env is imported only when they name it
        if first.get("env", flags["env"]) != flags["env"]:
            raise ValueError(f"the run in {out} is on {first['env']}; leave --env out")
        make_quietly(flags["env"], {})
    with naming(path, "its env cannot be made; name it with --env, or go on with it in Python"):
        env = agent.origin.make()
    return path.parent, env, agent, max(int(plan.get("episodes", 0)) - agent.episodes, 0)


def run(
    folder: Path,
    env: Env,
    agent: QLearningAgent,
    episodes: int,
    *,
    seed: int | None,
    progress: bool,
    flags: dict[str, Any],
    **look: Any,
) -> Report:
    """Trains for `episodes` more, and writes the run's files. `look` holds the overlay's options.

    Raises:
        Interrupted: After Ctrl-C, once the agent is saved.
    """
    if agent.episodes and (folder / _PLAN).exists():
        flags = json.loads((folder / _PLAN).read_bytes()).get("flags", {})
    with replacing(folder / _PLAN) as file:
        plan = {"episodes": agent.episodes + episodes, "flags": flags}
        file.write(json.dumps(plan, default=str).encode())
    log_path = _train(folder, env, agent, episodes, seed, progress, look)
    pictures.write_still(folder / "policy.png", env, agent, **look)
    pictures.write_walk(folder / "policy.gif", env, agent, **look).replace(folder / "policy.gif")
    evaluation, language = evaluate(env, agent), look.get("language", "en")
    pictures.write_curves(
        folder / "curves.png", env, agent, read_log(log_path), evaluation.best_success, language
    )
    random = evaluate(env, RandomAgent(env))
    return Report(
        folder, agent.episodes, evaluation, random, diagnose(env, agent, language=language)
    )


def _train(
    folder: Path,
    env: Env,
    agent: QLearningAgent,
    episodes: int,
    seed: int | None,
    progress: bool,
    look: dict[str, Any],
) -> Path:
    # The overlay only looks on and the log is written by the batch, so training can be compiled.
    overlay, first = QValueOverlay(env, agent, **look), agent.episodes
    stops = {round(each) for each in episodes * np.linspace(0, 1, _TIME_LAPSE_FRAMES) ** 2.5}
    batches = train_in_batches(env, agent, episodes, seed=seed, stops=sorted(stops))
    spec = env.unwrapped.spec
    with (
        _deferred_ctrl_c() as interrupted,
        GifWriter(folder / "learning.gif", _TIME_LAPSE_FPS) as time_lapse,
    ):
        log = MonitorWriter(folder / "monitor.csv", spec.id if spec else None, resume=first > 0)
        try:
            time_lapse.add(overlay.draw_still(episode=first))
            for batch in with_progress(batches, episodes) if progress else batches:
                log.write(
                    zip(
                        batch.returns.tolist(),
                        batch.lengths.tolist(),
                        batch.outcomes.tolist(),
                        strict=True,
                    )
                )
                if agent.episodes - first in stops:
                    time_lapse.add(overlay.draw_still(episode=agent.episodes))
                if interrupted.is_set():
                    break
        finally:
            log.close()
            agent.save(folder / "agent.npz")
    if interrupted.is_set():
        raise Interrupted(
            f"Stopped after {agent.episodes:,} episodes, and saved. To go on: "
            f'frozenq train --resume --out "{folder}"'
        )
    return log.path


@contextmanager
def _deferred_ctrl_c() -> Iterator[threading.Event]:
    """Lets the first Ctrl-C wait for the end of a batch, where the agent and the log agree."""
    asked = threading.Event()

    def note(*_: object) -> None:
        if asked.is_set():
            raise KeyboardInterrupt
        asked.set()

    before = signal.signal(signal.SIGINT, note)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, before)
