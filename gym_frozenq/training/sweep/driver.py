"""Many training runs at once: seeds × settings × envs."""

import logging
import os
from collections.abc import Generator, Iterable, Mapping
from concurrent.futures import Executor, Future, as_completed
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING, Any

from gym_frozenq import checks
from gym_frozenq.agents.catalogue import AGENTS, agent_class
from gym_frozenq.formats.files import PathLike, as_path
from gym_frozenq.locales import _
from gym_frozenq.training import jit
from gym_frozenq.training.checkpoints import checkpoint_episodes
from gym_frozenq.training.loop import suggest_compiling
from gym_frozenq.training.sweep.grid import SettingsGrid
from gym_frozenq.training.sweep.results import Run, Sweep
from gym_frozenq.training.sweep.workers import RunConfig, RunResult, can_fork, worker_pool

if TYPE_CHECKING:
    from gym_frozenq.training.sweep.study_folder import StudyFolder

_PLAIN_SECONDS_PER_EPISODE = 1e-4  # a rough figure, only for choosing how to run
_EPISODES_PER_JOB = 10_000  # compiled runs shorter than this go to a worker several at a time
_log = logging.getLogger("gym_frozenq")


def sweep(
    env_id: Any,
    *,
    episodes: int,
    seeds: int | Iterable[int],
    grid: Mapping[str, Any] | None = None,
    env_kwargs: Mapping[str, Any] | None = None,
    checkpoints: int | Iterable[int] | None = None,
    out: PathLike | None = None,
    compiled: bool | None = None,
    executor: Executor | None = None,
    workers: int | None = None,
    progress: bool = True,
) -> Sweep:
    """Trains and evaluates an agent for every setting and seed, on all cores.

    Each run is `train(env, Agent(env, seed=seed), episodes, seed=seed)`, with the global random
    generators seeded from that seed too, so no result depends on the workers. A run that fails is
    reported, and the others go on.

    Args:
        env_id: An env id, a map file's path, or a function that makes an env; or a list of them.
        episodes: The length of each run.
        seeds: How many seeds, from 0, or which.
        grid: Lists of values to combine: for the agent's settings, for the env's, and for
            "agent", which is a name such as "sarsa" or a class.
        env_kwargs: The env's arguments that stay fixed.
        checkpoints: As for `train`.
        out: A folder in which each run is stored as it ends. The same call again then runs only
            what is missing, and `read_sweep` opens what is there.
        compiled: As for `train`.
        executor: Where to run, such as Dask's `client.get_executor()`. It is left open.
        workers: How many processes to run in, if there is no `executor`.
        progress: Whether to show a bar once the job has run for half a second.

    Example:
        >>> result = sweep("FrozenQ/Classroom-v0", episodes=300, seeds=2, grid={"discount": [0.9]})
        >>> result
        discount=0.9: 2 runs, success 100.0% (100.0% to 100.0%)
    """
    from tqdm import tqdm

    episodes = checks.integer("episodes", episodes, 1)
    seeds = seeds if isinstance(seeds, Iterable) else range(checks.integer("seeds", seeds, 1))
    seeds = [checks.integer(_("each seed"), seed) for seed in seeds]
    if not seeds:
        raise ValueError(_("there is nothing to run: seeds is empty"))
    if workers is not None and executor is not None:
        raise ValueError(_("workers can have no effect beside an executor; leave one of them out"))
    workers = None if workers is None else checks.integer("workers", workers, 1)
    points = SettingsGrid(env_id, grid or {}, env_kwargs or {})
    stops = checkpoint_episodes(checkpoints, episodes)
    points.check()
    configs = [RunConfig(*points.split(x), episodes, stops, compiled) for x, __ in points.points]
    runs = [Run(params, named, seed) for params, named in points.points for seed in seeds]
    if compiled:
        for config in configs:  # a refusal is to come now, and not once from each run
            config.shared()
    with ExitStack() as stack:
        study = None if out is None else _open_study(stack, out, points, configs, seeds)
        for number, stored in study.finished.items() if study else ():
            runs[number] = replace(
                stored, params=runs[number].params, settings=runs[number].settings
            )
        missing = [number for number, run in enumerate(runs) if run.history is None]
        if study and missing:
            study.write_table([run for run in runs if run.history])
        results = _results(configs, seeds, missing, executor, workers)
        stack.enter_context(closing(results))
        done = len(runs) - len(missing)
        bar = tqdm(
            results,
            total=len(runs),
            initial=done,
            unit=_(" runs"),
            delay=0.5,
            disable=not progress,
        )
        for number, result in bar:
            runs[number] = replace(runs[number], **result._asdict())
            if study:
                study.store(number, runs[number])
        if study and (missing or not study.has_edited_table()):
            study.write_table(runs)
    whole = Sweep(runs, study.folder if study else None)
    if failures := whole.failures:
        _log.warning(
            _(
                "{failed} of {count} runs failed, the first with {first}",
                failed=len(failures),
                count=len(runs),
                first=failures[0].error,
            )
        )
    return whole


def _open_study(
    stack: ExitStack,
    out: PathLike,
    points: SettingsGrid,
    configs: list[RunConfig],
    seeds: list[int],
) -> "StudyFolder":
    """Locks the study's folder until `stack` closes."""
    from gym_frozenq.training.sweep.digests import digests_of
    from gym_frozenq.training.sweep.study_files import StudyPlan
    from gym_frozenq.training.sweep.study_folder import opened_study

    named = [each for _, each in points.points]
    plan = StudyPlan(settings=named, seeds=seeds, digests=digests_of(configs, seeds))
    return stack.enter_context(opened_study(as_path(out), plan))


def _results(
    configs: list[RunConfig],
    seeds: list[int],
    missing: list[int],
    executor: Executor | None,
    workers: int | None,
) -> Generator[tuple[int, RunResult], None, None]:
    """Yields each missing run's number and result, as they end."""
    first = configs[0]
    is_long = jit.repays(len(missing) * first.episodes, _PLAIN_SECONDS_PER_EPISODE)
    takes_seconds = len(missing) * first.episodes * _PLAIN_SECONDS_PER_EPISODE > 1
    own_kinds = {agent_class(each.agent) for each in configs} - set(AGENTS.values())
    is_plain = first.compiled is False or (first.compiled is None and bool(own_kinds))
    if takes_seconds and first.compiled is None:
        for kind in own_kinds:
            suggest_compiling(kind)
    if takes_seconds and not (executor or workers) and can_fork():  # noqa: SIM102
        # Compiled runs release the GIL, so threads will do. Plain ones need processes.
        if is_plain or jit.numba_fault() or any(callable(x.source) for x in configs):
            workers = os.cpu_count()
    is_quick = is_long and not is_plain and not (executor or workers)
    with ExitStack() as stack:
        pool, stop = (executor, None) if executor else stack.enter_context(worker_pool(workers))
        futures: dict[Future[list[RunResult]], list[int]] = {}
        stack.callback(lambda: [each.cancel() for each in futures if not each.done()])
        per_job = max(1, _EPISODES_PER_JOB // first.episodes) if is_quick else 1
        for point, group in groupby(missing, lambda number: number // len(seeds)):
            config, runs = configs[point], list(group)
            config.is_long = is_long
            for start in range(0, len(runs), per_job):
                numbers = runs[start : start + per_job]
                job = pool.submit(config.run, [seeds[n % len(seeds)] for n in numbers], stop)
                futures[job] = numbers
        for future in as_completed(list(futures)):
            numbers = futures.pop(future)
            try:
                yield from zip(numbers, future.result(), strict=True)
            except Exception as error:  # the worker itself was lost
                failure = RunResult(error=f"{type(error).__name__}: {error}")
                yield from ((number, failure) for number in numbers)
