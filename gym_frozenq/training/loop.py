"""`train`, which chooses between the plain loop and the compiled one as it goes."""

import logging
import reprlib
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_description import EnvSnapshot, warn_of_another_lake
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env, borrow_rng, is_unseeded, layers
from gym_frozenq.adapters.observation_spaces import table_axes
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.history import History
from gym_frozenq.locales import _
from gym_frozenq.training import jit
from gym_frozenq.training.plain import BATCH_SECONDS, Trainable, run_plain
from gym_frozenq.wrappers.episodes import EpisodeWrapper

if TYPE_CHECKING:
    from gym_frozenq.training.checkpoints import CheckpointEvaluator

_LONG_JOB_SECONDS = 2.0
_log = logging.getLogger("gym_frozenq")
_already_suggested: set[type] = set()


def train(
    env: Env,
    agent: Any,
    episodes: int,
    *,
    seed: int | None = None,
    progress: bool = True,
    compiled: bool | None = None,
    checkpoints: int | Iterable[int] | None = None,
) -> History:
    """Runs the standard Gymnasium loop. After Ctrl-C the agent keeps what it has learnt.

    Args:
        env: Any env with discrete actions, and states that are discrete or made of such parts.
        agent: Anything with `get_action`, `update` and `decay_epsilon`.
        episodes: How many episodes to run.
        seed: Seeds the first reset. Without it, a new env goes on from where the agent's last
            one stopped, so that resumed training equals unbroken training.
        progress: Whether to show a bar once the job has run for half a second.
        compiled: Whether to use Numba; the results are the same bit for bit. By default our own
            agents are compiled when the job is long enough to repay it, and yours are not.
        checkpoints: How many times, or after which episodes, to record the figures of the
            greedy policy in the history's `checkpoints`.

    Example:
        >>> import gymnasium as gym, gym_frozenq as fq
        >>> env = gym.make("FrozenQ/Classroom-v0")
        >>> len(train(env, fq.QLearningAgent(env, seed=0), 300, seed=0))
        300
    """
    if hasattr(env, "get_action"):
        raise checks.WrongCall(_("the env comes first: train(env, agent, episodes)"))
    if isinstance(agent, type) or not hasattr(agent, "get_action"):
        raise checks.WrongCall(
            _(
                "train needs an agent, and not {agent}; make one first, as in "
                "QLearningAgent(env), and add initial_q= to start from a table",
                agent=reprlib.repr(agent),
            )
        )
    episodes = checks.integer("episodes", episodes)
    stops: list[int] = []
    if checkpoints is not None:  # training alone needs none of the analysis
        from gym_frozenq.training.checkpoints import CheckpointEvaluator, checkpoint_episodes

        stops = checkpoint_episodes(checkpoints, episodes)
    batches = Trainer(env, agent, compiled).batches(episodes, seed, stops)
    batches = with_progress(batches, episodes) if progress else batches
    evaluator = CheckpointEvaluator(EnvInfo(env)) if stops else None
    return join_batches(batches, agent, stops, evaluator)


def in_batches(
    run_batch: Callable[[int, int], History], episodes: int, stops: Iterable[int]
) -> Iterator[History]:
    """Yields batches until `episodes` are run. One ends after each episode in `stops`.

    `run_batch` is given how many episodes are done, and how many more it may run at most.
    """
    done = 0
    for stop in sorted({*stops, episodes}):
        while done < min(stop, episodes):
            batch = run_batch(done, stop - done)
            done += len(batch)
            yield batch


def join_batches(
    batches: Iterator[History],
    agent: Trainable,
    checkpoints: list[int],
    evaluator: "CheckpointEvaluator | None",
) -> History:
    """Returns one history, and evaluates the agent after each episode in `checkpoints`."""
    parts, done, wanted = [], 0, set(checkpoints)
    rows = [evaluator.row(agent, 0)] if evaluator and 0 in wanted else []
    seconds, since = 0.0, time.perf_counter()
    for batch in batches:
        seconds += time.perf_counter() - since
        parts.append(batch)
        done += len(batch)
        if evaluator and done in wanted:
            rows.append(evaluator.row(agent, done))
        since = time.perf_counter()
    history = replace(History.join(parts), seconds=seconds)
    return replace(history, checkpoints=evaluator.as_checkpoints(rows)) if evaluator else history


def with_progress(batches: Iterator[History], episodes: int) -> Iterator[History]:
    """Passes batches on, while a bar shows how far training is and how well it goes."""
    from tqdm import tqdm

    with tqdm(total=episodes, unit=_(" episodes"), delay=0.5) as bar:
        recent = np.empty(0)
        for batch in batches:
            recent = np.append(recent, batch.returns[-200:])[-200:]
            bar.set_postfix_str(_("return {mean:.2f}", mean=recent.mean()), refresh=False)
            bar.total = max(episodes, bar.n + len(batch))
            bar.update(len(batch))
            yield batch


def suggest_compiling(kind: type) -> None:
    """Says, once for each class, that a user's own agent need not run as plain Python."""
    if kind not in _already_suggested and issubclass(kind, TabularAgent):
        _already_suggested.add(kind)
        _log.warning(
            _(
                "{kind} has code of your own, so it runs as plain Python. With "
                "compiled=True it could be compiled, and run about a hundred times as fast.",
                kind=kind.__name__,
            )
        )


def check_table_fits(agent: TabularAgent, env: Env) -> None:
    """Refuses an agent whose table has another size than the env needs."""
    states, n_actions = table_axes(env)
    if agent.q.shape != (states.n_states, n_actions):
        raise ValueError(
            _(
                "this agent was made for another lake: its table is {shape} and this env "
                "needs {needed}; make one from this env: {kind}(env)",
                shape=agent.q.shape,
                needed=(states.n_states, n_actions),
                kind=type(agent).__name__,
            )
        )


class Trainer:
    """Trains one agent on one env. Both loops give the same result, so it can switch between them.

    Args:
        env, agent, compiled: As for `train`.
        suggests: Whether to tell the user that their own agent could be compiled.
    """

    def __init__(
        self, env: Env, agent: Any, compiled: bool | None = None, *, suggests: bool = True
    ) -> None:
        self.env, self.agent, self._suggests = env, agent, suggests and compiled is None
        self._is_ours = isinstance(agent, TabularAgent)
        if self._is_ours:
            self._attach_agent()
        self._loop = jit.make_loop(env, agent, insists=True) if compiled else None
        self._is_decided = compiled is not None
        self._wrappers = [x for x in layers(env) if isinstance(x, EpisodeWrapper)]
        self._plain_episodes, self._plain_seconds = 0, 0.0

    def _attach_agent(self) -> None:
        """Refuses an agent whose table does not fit. From now on, its file names this env."""
        agent = self.agent
        check_table_fits(agent, self.env)
        snapshot = EnvSnapshot.of(self.env)
        if not agent.trained_on.is_of(self.env):
            warn_of_another_lake(agent.map, snapshot.map)
        agent.trained_on = snapshot

    def batches(
        self, episodes: int, seed: int | None = None, stops: Iterable[int] = ()
    ) -> Iterator[History]:
        """Trains, yielding every few hundredths of a second and after each episode in `stops`.

        The last episode is always a plain one, so that both loops leave the env in the same state.
        """
        env, agent = self.env, self.agent
        seed = None if seed is None else checks.integer("seed", seed)
        if self._is_ours:
            agent.leave_episode()
            if seed is None and agent.env_rng_state and is_unseeded(env):
                env.np_random.bit_generator.state = agent.env_rng_state

        def run_batch(done: int, at_most: int) -> History:
            self._choose_loop(episodes - done)
            first_seed = None if done else seed
            count = min(at_most, episodes - done - 1, jit.EPISODES_PER_CALL) if self._loop else 0
            for wrapper in self._wrappers if count else ():
                count = wrapper.episodes_to_skip(count)
            batch = self._run_compiled(count, first_seed) if count else None
            return batch or self._run_plain(1 if self._loop else at_most, first_seed)

        yield from in_batches(run_batch, episodes, stops)

    @property
    def is_compiled(self) -> bool:
        """Whether the compiled loop is in use by now."""
        return self._loop is not None

    def _choose_loop(self, episodes_left: int) -> None:
        is_timed = self._plain_seconds >= BATCH_SECONDS
        pace = self._plain_seconds / self._plain_episodes if is_timed else None
        # Earlier episodes count too, so that many short calls get compiled in the end.
        if not self._is_decided and jit.repays(episodes_left + self._plain_episodes, pace):
            self._is_decided, self._loop = True, jit.make_loop(self.env, self.agent, insists=False)
        if self._suggests and not self._loop and (pace or 0) * episodes_left > _LONG_JOB_SECONDS:
            self._suggests = False
            if jit.needs_asking(self.env, self.agent):
                suggest_compiling(type(self.agent))

    def _run_plain(self, at_most: int, seed: int | None) -> History:
        started = time.perf_counter()
        batch = run_plain(self.env, self.agent, at_most, seed)
        self._plain_episodes += len(batch)
        self._plain_seconds += time.perf_counter() - started
        self._remember_env_rng()
        return batch

    def _run_compiled(self, at_most: int, seed: int | None) -> History | None:
        """Returns None, and leaves the rest to Python, if a user's compiled code goes wrong."""
        assert self._loop is not None
        if seed is not None:
            gym.Env.reset(self.env.unwrapped, seed=seed)  # only seeds: the kernel draws the start
        visits = self.agent.visits.copy() if self._wrappers else 0

        def report(batch: History) -> None:
            self._remember_env_rng()
            for wrapper in self._wrappers:
                wrapper.skip_episodes(batch, self.agent.visits - visits)

        batch = self._loop.run_or_give_up(self.agent, borrow_rng(self.env), at_most, report)
        if batch is None:
            self._loop = None
        return batch

    def _remember_env_rng(self) -> None:
        bits = borrow_rng(self.env).bit_generator if self._is_ours else None
        if isinstance(bits, np.random.PCG64):
            self.agent.env_rng_state = dict(bits.state)
