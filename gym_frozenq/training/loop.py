"""The training loop."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.mdp.from_env import Outcomes
from gym_frozenq.mdp.from_user import warn_of_another_lake
from gym_frozenq.mdp.origin import Witness
from gym_frozenq.mdp.stack import Env, borrow_rng, is_unseeded, table_shape
from gym_frozenq.training import compiled as fast

_BATCH_SECONDS = 0.05


@dataclass(frozen=True, eq=False)
class History:
    """One entry per episode.

    Attributes:
        returns: The sum of its rewards.
        lengths: Its number of steps.
        outcomes: "goal", "hole" or "timeout"; "terminated" where the env does not tell success.
    """

    returns: NDArray[np.float64]
    lengths: NDArray[np.int64]
    outcomes: NDArray[np.str_]

    def __len__(self) -> int:
        return len(self.returns)

    def __repr__(self) -> str:
        recent = self.returns[-100:]
        mean = f", mean return {recent.mean():.3g} in the last {len(recent)}" if len(self) else ""
        return f"<History of {len(self):,} episodes{mean}>"

    @classmethod
    def join(cls, parts: Sequence["History"]) -> "History":
        """Puts histories end to end."""
        return cls(
            np.concatenate([np.empty(0), *(part.returns for part in parts)]),
            np.concatenate([np.empty(0, np.int64), *(part.lengths for part in parts)]),
            np.concatenate([np.empty(0, str), *(part.outcomes for part in parts)]),
        )


def train(
    env: Env,
    agent: Any,
    episodes: int,
    *,
    seed: int | None = None,
    progress: bool = True,
    compiled: bool | None = None,
) -> History:
    """Runs the standard Gymnasium loop. After Ctrl-C the agent keeps what it has learnt.

    Args:
        env: Any env with discrete states and actions.
        agent: Anything with `get_action`, `update` and `decay_epsilon`.
        episodes: How many episodes to run.
        seed: Seeds the first reset. Without it, a new env goes on from where the agent's last
            one stopped, so that resumed training equals unbroken training.
        progress: Whether to show a bar once the job has run for half a second.
        compiled: Whether to use Numba; the results are the same bit for bit. By default it is
            used when it can be and the job is long enough to repay its start-up.

    Example:
        >>> import gymnasium as gym, gym_frozenq as fq
        >>> env = gym.make("FrozenQ/Classroom-v0")
        >>> len(train(env, fq.QLearningAgent(env, seed=0), 300, seed=0))
        300
    """
    batches = train_in_batches(env, agent, episodes, seed=seed, compiled=compiled)
    return History.join(list(with_progress(batches, episodes) if progress else batches))


def with_progress(batches: Iterator[History], episodes: int) -> Iterator[History]:
    """Passes batches on, while a bar shows how far training is and how well it goes."""
    from tqdm import tqdm

    with tqdm(total=episodes, unit=" episodes", delay=0.5) as bar:
        recent = np.empty(0)
        for batch in batches:
            recent = np.append(recent, batch.returns[-200:])[-200:]
            bar.set_postfix_str(f"return {recent.mean():.2f}", refresh=False)
            bar.update(len(batch))
            yield batch


def train_in_batches(
    env: Env,
    agent: Any,
    episodes: int,
    *,
    seed: int | None = None,
    compiled: bool | None = None,
    stops: Sequence[int] = (),
    leaves_env: bool = True,
) -> Iterator[History]:
    """Does what `train` does, yielding every few hundredths of a second and at each of `stops`.

    With `leaves_env`, the episode before a stop goes through the env itself even when the rest
    are compiled, so that the env is left just as the plain loop leaves it.
    """
    if hasattr(env, "get_action"):
        raise checks.WrongCall("the env comes first: train(env, agent, episodes)")
    episodes = checks.integer("episodes", episodes)
    seed = None if seed is None else checks.integer("seed", seed)
    if isinstance(agent, TabularAgent):
        _move_in(env, agent)
    obstacle = fast.obstacle(env, agent)
    if compiled and obstacle:
        raise ValueError(f"compiled=True is not possible: {obstacle}")
    may_compile = compiled is not False and not obstacle
    remembers = isinstance(agent, TabularAgent)
    if remembers and seed is None and agent.env_rng_state and is_unseeded(env):
        env.np_random.bit_generator.state = agent.env_rng_state

    loop, done, plain_seconds = None, 0, 0.0
    while done < episodes:
        stop = min([episodes, *(each for each in stops if each > done)])
        # Both loops give the same result, so the plain one can run while we see how long it takes.
        pace = plain_seconds / done if plain_seconds >= _BATCH_SECONDS else None
        if may_compile and not loop and (compiled or fast.repays(episodes - done, pace)):
            loop = fast.CompiledLoop(env, agent)
        if loop and done < stop - leaves_env:
            batch = History(*loop.run(stop - leaves_env - done, None if done else seed))
        else:
            started = time.perf_counter()
            batch = _run_plain(env, agent, stop - done, None if done else seed)
            plain_seconds += time.perf_counter() - started
        done += len(batch)
        if remembers and isinstance(bits := borrow_rng(env).bit_generator, np.random.PCG64):
            agent.env_rng_state = dict(bits.state)
        yield batch


def _move_in(env: Env, agent: TabularAgent) -> None:
    """Refuses an agent whose table does not fit. From now on, its file names this env."""
    shape = table_shape(env)
    if agent.q.shape != shape:
        raise ValueError(
            f"this agent was made for another lake: its table is {agent.q.shape} and this env "
            f"needs {shape}; make one from this env: {type(agent).__name__}(env)"
        )
    witness = Witness(env)
    warn_of_another_lake(agent.map, witness.map)
    agent.witness = witness


def _run_plain(env: Env, agent: Any, at_most: int, seed: int | None) -> History:
    endings = Outcomes(env)
    returns: list[float] = []
    lengths, outcomes = [], []
    deadline = time.perf_counter() + _BATCH_SECONDS
    for episode in range(at_most):
        obs, _ = env.reset(seed=None if episode else seed)
        total, steps, terminated, truncated = 0.0, 0, False, False
        while not (terminated or truncated):
            action = agent.get_action(obs)
            next_obs, reward, terminated, truncated, info = env.step(action)
            agent.update(obs, action, reward, terminated, next_obs)
            obs, total, steps = next_obs, total + float(reward), steps + 1
        agent.decay_epsilon()
        returns.append(total)
        lengths.append(steps)
        outcomes.append(endings.name(obs, terminated, info))
        if time.perf_counter() > deadline:
            break
    return History(np.array(returns), np.array(lengths, dtype=np.int64), np.array(outcomes))
