"""Many training runs at once: seeds × settings × lakes."""

import inspect
import logging
import multiprocessing
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import (
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import contextmanager, suppress
from dataclasses import dataclass, fields
from itertools import product
from pathlib import Path
from statistics import fmean
from threading import Event
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq import checks
from gym_frozenq.agents.agents import SETTINGS, RandomAgent, make_agent
from gym_frozenq.analysis.evaluation import evaluate
from gym_frozenq.analysis.figures import FIGURES, Evaluation
from gym_frozenq.envs.idle_settings import make_quietly, refuse_idle
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.making import make_env
from gym_frozenq.envs.registry import Preset
from gym_frozenq.formats.files import PathLike, as_path, check_suffix, free_name, replacing
from gym_frozenq.formats.monitor import CSV_SUFFIXES, csv_cell
from gym_frozenq.lake.physics import Physics
from gym_frozenq.mdp.from_env import has_model
from gym_frozenq.training import compiled as fast
from gym_frozenq.training.loop import History, train_in_batches

_AGENT_SETTINGS = ("agent", *SETTINGS)
_LAKE_SETTINGS = {
    *inspect.signature(LakeEnv).parameters,
    *(each.name for each in fields(Physics)),
} - {"weather"}
_PLAIN_SECONDS_PER_EPISODE = 1e-4  # a rough figure, only for choosing how to run
_log = logging.getLogger("gym_frozenq")


@dataclass(frozen=True)
class Run:
    """One training run. If it failed, `error` says why, and it has no history or evaluation."""

    params: dict[str, Any]
    seed: int
    history: History | None = None
    evaluation: Evaluation | None = None
    error: str | None = None

    @property
    def label(self) -> str:
        """The settings, in a line."""
        return ", ".join(f"{name}={value}" for name, value in self.params.items()) or "defaults"


@dataclass(frozen=True)
class Sweep:
    """The runs of a sweep, in the order of the grid and then of the seeds."""

    runs: list[Run]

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
        blank = dict.fromkeys(FIGURES)
        return [
            {
                **run.params,
                "seed": run.seed,
                "episodes": None if run.history is None else len(run.history),
                "steps": None if run.history is None else int(run.history.lengths.sum()),
                **(run.evaluation.figures() if run.evaluation else blank),
                "error": run.error,
            }
            for run in self.runs
        ]

    def to_csv(self, path: PathLike) -> Path:
        """Writes `rows` to `path` or, if that exists, a numbered name. Returns the name used."""
        rows = self.rows()
        lines = [
            ",".join(map(csv_cell, cells)) + "\n" for cells in [rows[0], *map(dict.values, rows)]
        ]
        check_suffix(as_path(path), *CSV_SUFFIXES)
        final = free_name(as_path(path))
        with replacing(final) as file:
            file.write("".join(lines).encode())
        return final

    def __repr__(self) -> str:
        lines = []
        for label, runs in self._by_setting().items():
            done = [run.evaluation for run in runs if run.evaluation]
            scores = [each.success for each in done if each.success is not None]
            errors = [run.error for run in runs if run.error]
            line = f"{label}: {len(runs) - len(errors)} runs"
            if scores:
                line += f", success {fmean(scores):.1%} ({min(scores):.1%} to {max(scores):.1%})"
            returns = [each.mean_return for each in done]
            if len(scores) < len(returns) or not np.allclose(scores, returns):
                line += f", return {fmean(returns):.3g} ({min(returns):.3g} to {max(returns):.3g})"
            lines.append(f"{line}; {len(errors)} failed with {errors[0]}" if errors else line)
        return "\n".join(lines)


class _Job(NamedTuple):
    env: Any
    env_kwargs: dict[str, Any]
    params: dict[str, Any]
    seed: int
    episodes: int
    worth_compiling: bool


def sweep(
    env_id: str | PathLike | Sequence[str | PathLike],
    *,
    episodes: int,
    seeds: int | Iterable[int],
    grid: Mapping[str, Any] | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    executor: Executor | None = None,
    progress: bool = True,
) -> Sweep:
    """Trains and evaluates an agent for every setting and seed, on all cores.

    Each run is `train(env, Agent(env, seed=seed), episodes, seed=seed)`, so no result depends on
    the workers. A run that fails is reported, and the others go on.

    Args:
        env_id: An env id or the path of a map file, or a list of them.
        episodes: The length of each run.
        seeds: How many seeds, from 0, or which.
        grid: Lists of values to combine, for the agent's settings, for the lake's, and for
            "agent" ("q-learning", "sarsa", "random" or a class).
        env_kwargs: The lake's arguments that stay fixed.
        executor: Where to run, such as Dask's `client.get_executor()`. It is left open.
        progress: Whether to show a bar once the job has run for half a second.

    Example:
        >>> result = sweep("FrozenQ/Classroom-v0", episodes=300, seeds=2, grid={"discount": [0.9]})
        >>> result
        discount=0.9: 2 runs, success 100.0% (100.0% to 100.0%)
    """
    from tqdm import tqdm

    episodes = checks.integer("episodes", episodes, 1)
    seeds = seeds if isinstance(seeds, Iterable) else range(checks.integer("seeds", seeds, 1))
    seeds = [checks.integer("each seed", seed) for seed in seeds]
    axes = {name: _values(values) for name, values in (grid or {}).items()}
    if not isinstance(env_id, str | os.PathLike):
        axes = {"env": list(env_id), **axes}
    lakes = axes.get("env", [env_id])
    if all("FrozenLake" in str(lake) or "FrozenQ/" in str(lake) for lake in lakes):
        for name in grid or {}:
            checks.one_of(
                "each key of grid",
                name,
                [*_AGENT_SETTINGS, "max_episode_steps", *sorted(_LAKE_SETTINGS)],
            )
    settings = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    if not settings or not seeds:
        raise ValueError("there is nothing to run: seeds, or a list in grid, is empty")
    _refuse_idle(env_id, settings, env_kwargs or {})
    is_long = fast.repays(len(settings) * len(seeds) * episodes, _PLAIN_SECONDS_PER_EPISODE)
    jobs = [
        _Job(
            _portable(params.get("env", env_id)),
            dict(env_kwargs or {}),
            params,
            seed,
            episodes,
            is_long,
        )
        for params in settings
        for seed in seeds
    ]
    with _submitted(jobs, executor, is_long) as futures:
        for _ in tqdm(
            as_completed(futures), total=len(jobs), unit=" runs", delay=0.5, disable=not progress
        ):
            pass
        result = Sweep([_collect(job, future) for job, future in zip(jobs, futures, strict=True)])
    if failures := result.failures:
        _log.warning(
            "%d of %d runs failed, the first with %s", len(failures), len(jobs), failures[0].error
        )
    return result


def _refuse_idle(env_id: Any, settings: list[dict[str, Any]], fixed: Mapping[str, Any]) -> None:
    """Refuses a setting that would make no difference to any run."""
    given = {*settings[0], *fixed}
    if all(each.get("agent") in ("random", RandomAgent) for each in settings):
        for name in given & set(SETTINGS):
            raise ValueError(f"{name} can have no effect on a random agent; leave it out")
    if given & {"success_rate", "wind_strength", "break_chance"}:
        envs = {}
        for params in settings:
            lake = {name: x for name, x in params.items() if name not in _AGENT_SETTINGS}
            if repr(lake) not in envs:
                with suppress(Exception):  # its runs will fail, and say why
                    source = lake.get("env", env_id)
                    kwargs = {name: x for name, x in {**fixed, **lake}.items() if name != "env"}
                    envs[repr(lake)] = make_quietly(source, kwargs)
        refuse_idle(envs.values(), sorted(given))


def _values(given: Any) -> list[Any]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def _portable(lake: Any) -> Any:
    """An id's spec, so that workers in other processes know the ids that this one registered."""
    return gym.registry.get(lake, lake) if isinstance(lake, str) else lake


@contextmanager
def _submitted(
    jobs: list[_Job], executor: Executor | None, is_long: bool
) -> Iterator[list[Future[Run]]]:
    pool, stop = executor, None
    if pool is None:
        # Compiled runs release the GIL. Plain ones need processes, which only forking can start
        # without running the user's script again.
        method = (
            multiprocessing.get_start_method(allow_none=True)
            or multiprocessing.get_all_start_methods()[0]
        )
        if is_long and not fast.is_installed() and method == "fork":
            pool = ProcessPoolExecutor()
        else:
            pool, stop = ThreadPoolExecutor(os.cpu_count()), Event()
    futures: list[Future[Run]] = []
    try:
        futures.extend(pool.submit(_run, job, stop) for job in jobs)
        yield futures
    finally:  # after Ctrl-C, nothing more is to start
        for future in futures:
            if not future.done():
                future.cancel()
        if stop:
            stop.set()
        if executor is None:
            pool.shutdown()


def _run(job: _Job, stop: Event | None) -> Run:
    settings = {name: value for name, value in job.params.items() if name != "env"}
    agent_settings = {name: settings.pop(name) for name in _AGENT_SETTINGS if name in settings}
    # A setting may be idle in some runs and not in others, which `sweep` has checked already.
    kwargs = {
        name: Preset(x) if name in ("wind_strength", "break_chance") and isinstance(x, float) else x
        for name, x in {**job.env_kwargs, **settings}.items()
    }
    with make_env(job.env, **kwargs) as env:
        agent = make_agent(env, seed=job.seed, **agent_settings)
        compiled = True if job.worth_compiling and not fast.obstacle(env, agent) else None
        batches = []
        for batch in train_in_batches(
            env, agent, job.episodes, seed=job.seed, compiled=compiled, leaves_env=False
        ):
            batches.append(batch)
            if stop and stop.is_set():
                break
        evaluation = evaluate(env, agent) if has_model(env) else None
    return Run(job.params, job.seed, History.join(batches), evaluation)


def _collect(job: _Job, future: Future[Run]) -> Run:
    try:
        return future.result()
    except Exception as error:
        return Run(job.params, job.seed, error=f"{type(error).__name__}: {error}")
