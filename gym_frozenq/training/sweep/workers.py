"""Runs a sweep's jobs on threads or in processes. None of them outlives the sweep."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

import cloudpickle
import numpy as np
from gymnasium.envs.registration import EnvSpec

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import FAMILIES, Env, layers
from gym_frozenq.adapters.gym_wrappers import creator_of
from gym_frozenq.adapters.opaque import OpaqueError
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.agents.catalogue import make_agent
from gym_frozenq.agents.copies import copy_agent
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.evaluation import evaluate_estimate
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.history import History
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.making import make_quietly
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _, current_language, in_its_language
from gym_frozenq.training import jit
from gym_frozenq.training.checkpoints import CheckpointEvaluator, warn_of_no_evaluation
from gym_frozenq.training.loop import Trainer, in_batches, join_batches
from gym_frozenq.training.plain import Trainable
from gym_frozenq.training.sweep.seeding import GLOBALS_LOCK, seeded_globals
from gym_frozenq.wrappers.episodes import EpisodeWrapper


class StopEvent(Protocol):
    """An event of `threading` or `multiprocessing`, which is set when the sweep ends."""

    def is_set(self) -> bool:
        """Whether the runs are to stop."""


_stop_of_this_process: StopEvent | None = None


class RunResult(NamedTuple):
    """What a worker sends back of one run."""

    history: History | None = None
    evaluation: Evaluation | None = None
    q: Floats | None = None
    error: str | None = None


@dataclass
class RunConfig:
    """One point of the grid. It can make its env and its agent in any process.

    Attributes:
        source: An env's id or spec, a map's path, or a function that makes an env.
        env_kwargs, agent, agent_kwargs: What to make them with.
        episodes: The length of each run.
        checkpoints: The episodes after which to take a checkpoint.
        compiled: As for `train`.
        is_long: Whether the whole sweep is long enough to repay Numba's start-up.
        language: The caller's, which another thread or process would not know.
    """

    source: Any
    env_kwargs: dict[str, Any]
    agent: Any
    agent_kwargs: dict[str, Any]
    episodes: int
    checkpoints: list[int]
    compiled: bool | None
    is_long: bool = False
    language: str = field(default_factory=current_language)
    _shared: "_CompiledSetup | Literal[False] | None" = field(default=None, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        # By value, so that another process can have a lambda or a notebook's class.
        return _unpickled, (cloudpickle.dumps({**vars(self), "_shared": None}),)

    def make_env(self) -> Env:
        """Makes a new env."""
        if callable(self.source):
            env: Env = self.source(**self.env_kwargs)
            return env
        # A setting may be idle in some runs and not in others, which `sweep` has checked already.
        return make_quietly(self.source, self.env_kwargs)

    def env_maker(self) -> Any:
        """Returns the class or function that makes the env, whose module is then imported."""
        if isinstance(self.source, EnvSpec):
            if callable(self.source.entry_point):
                return self.source.entry_point
            with seeded_globals(0):  # a module may seed or draw as it loads
                return creator_of(self.source)
        return LakeEnv if isinstance(self.source, Path) else self.source

    def shared(self) -> "_CompiledSetup | None":
        """Returns what compiled runs can share, so that each needs next to no set-up."""
        if self._shared is None:
            is_wanted = self.compiled or (self.is_long and self.compiled is None)
            self._shared = (is_wanted and _CompiledSetup.of(self)) or False
        return self._shared or None

    @in_its_language
    def run(self, seeds: list[int], stop: StopEvent | None = None) -> list[RunResult]:
        """Runs some seeds, and catches what goes wrong with each."""
        results, stop = [], stop or _stop_of_this_process
        for seed in seeds:
            try:
                results.append(self._run_one(seed, stop))
            except Exception as error:
                results.append(RunResult(error=f"{type(error).__name__}: {error}"))
        return results

    def _run_one(self, seed: int, stop: StopEvent | None) -> RunResult:
        if shared := self.shared():
            agent = shared.agent_for(self, seed)
            env_rng = np.random.default_rng(seed)  # as `reset(seed=seed)` makes it

            def run_batch(done: int, at_most: int) -> History:
                _raise_if_stopped(stop)
                return shared.loop.run(agent, env_rng, at_most)

            batches = in_batches(run_batch, self.episodes, self.checkpoints)
            history = join_batches(batches, agent, self.checkpoints, shared.evaluator)
            return _result(shared.env_info, agent, history)
        self.env_maker()  # imported first, so that a worker's first run is like its others
        with ExitStack() as globals_held:
            actions_seed = globals_held.enter_context(seeded_globals(seed))
            _raise_if_stopped(stop)  # it may have waited for the lock
            with closing(self.make_env()) as env:
                env.action_space.seed(actions_seed)
                agent = make_agent(env, self.agent, seed=seed, **self.agent_kwargs)
                trainer = Trainer(env, agent, self.compiled, suggests=False)
                batches = self._batches(trainer, seed, globals_held, stop)
                evaluator = CheckpointEvaluator(EnvInfo(env)) if self.checkpoints else None
                history = join_batches(batches, agent, self.checkpoints, evaluator)
                return _result(EnvInfo(env), agent, history)

    def _batches(
        self, trainer: Trainer, seed: int, globals_held: ExitStack, stop: StopEvent | None
    ) -> Iterator[History]:
        for batch in trainer.batches(self.episodes, seed, self.checkpoints):
            _raise_if_stopped(stop)
            if trainer.is_compiled:
                globals_held.close()  # compiled code uses no global generator
            yield batch


def _result(env_info: EnvInfo, agent: Trainable, history: History) -> RunResult:
    evaluation = None
    # Without a model, another's table may be indexed in a way that only its agent knows.
    is_readable = has_model(env_info.env) and (hasattr(agent, "q") or callable(agent))
    if is_readable or isinstance(agent, TabularAgent):
        try:
            evaluation = _evaluation(env_info, agent)
        except OpaqueError as error:
            warn_of_no_evaluation(error)
    return RunResult(history, evaluation, getattr(agent, "q", None))


def _evaluation(env_info: EnvInfo, agent: Trainable) -> Evaluation:
    estimate = estimate_of(agent, env_info)
    evaluation = evaluate_estimate(env_info, estimate, estimate.discount_or(None))
    if not evaluation.exact:
        _ = evaluation.value  # it may play more episodes, which is a worker's job
    return evaluation


def _unpickled(data: bytes) -> RunConfig:
    return RunConfig(**cloudpickle.loads(data))


def _raise_if_stopped(stop: StopEvent | None) -> None:
    if stop is not None and stop.is_set():
        raise InterruptedError(_("the sweep was stopped"))


class _CompiledSetup(NamedTuple):
    """What all seeds of one config share when they are compiled."""

    env_info: EnvInfo
    evaluator: CheckpointEvaluator | None
    first_agent: Any
    loop: jit.CompiledLoop

    @classmethod
    def of(cls, config: RunConfig) -> "_CompiledSetup | None":
        # A user's code may give each run an env of its own, with its own map or its own log.
        is_known = getattr(config.env_maker(), "__module__", None) in FAMILIES
        if not is_known or config.env_kwargs.get("map_name", "") is None:
            return None
        env = config.make_env()
        is_new_each_time = "map_size" in config.env_kwargs and "map_seed" not in config.env_kwargs
        if is_new_each_time or any(isinstance(x, EpisodeWrapper) for x in layers(env)):
            env.close()
            return None
        with seeded_globals(0):
            agent = make_agent(env, config.agent, seed=0, **config.agent_kwargs)
        loop, env_info = jit.make_loop(env, agent, insists=bool(config.compiled)), EnvInfo(env)
        evaluator = CheckpointEvaluator(env_info) if loop and config.checkpoints else None
        return cls(env_info, evaluator, agent, loop) if loop else None

    def agent_for(self, config: RunConfig, seed: int) -> Any:
        is_ours = type(self.first_agent).__module__.startswith("gym_frozenq.")
        if not is_ours or callable(config.agent_kwargs.get("initial_q")):
            env = self.env_info.env
            with seeded_globals(seed) as actions_seed:
                env.action_space.seed(actions_seed)
                return make_agent(env, config.agent, seed=seed, **config.agent_kwargs)
        first = self.first_agent  # ours start alike, whatever the seed
        agent = copy_agent(first, [x for x in vars(first).values() if type(x) is not np.ndarray])
        agent.reseed(seed)
        return agent


def _init_worker(stop: StopEvent) -> None:
    global _stop_of_this_process
    _stop_of_this_process = stop
    GLOBALS_LOCK.set(threading.Lock())  # another thread may have held the parent's lock at the fork
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and says so

    def end_with_the_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_the_parent, daemon=True).start()


def can_fork() -> bool:
    """Whether processes start by forking, the one way that does not run the user's script again."""
    chosen = multiprocessing.get_start_method(allow_none=True)
    return (chosen or multiprocessing.get_all_start_methods()[0]) == "fork"


@contextmanager
def worker_pool(processes: int | None) -> Iterator[tuple[Executor, StopEvent | None]]:
    """Gives a pool of processes, or else of threads, and the event to pass to its jobs."""
    stop = multiprocessing.Event() if processes else threading.Event()
    pool: Executor = (
        ProcessPoolExecutor(processes, initializer=_init_worker, initargs=(stop,))
        if processes
        # One thread more than there are cores, to work while another waits for Python's lock
        else ThreadPoolExecutor(
            (os.cpu_count() or 1) + 1, initializer=GLOBALS_LOCK.set, initargs=(GLOBALS_LOCK.get(),)
        )
    )
    try:
        yield pool, None if processes else stop
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
