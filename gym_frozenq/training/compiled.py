"""Decides when the compiled loop can stand in for the plain one, and feeds it."""

import sys
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_frozenq.agents.agents import AGENTS, QLearningAgent, SarsaAgent
from gym_frozenq.lake.dynamics import Floats, thresholds
from gym_frozenq.lake.outcomes import OUTCOMES
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.stack import Env, borrow_rng, layers, time_limit_of

_START_UP_SECONDS = 1.5  # importing Numba and loading the kernel from its cache
_STEPS_PER_CALL, _EPISODES_PER_CALL = 1_000_000, 16_384  # Ctrl-C has to wait for a call to end
_LONGEST_EPISODE = 2_000_000
_KNOWN_LAKES = ("gym_frozenq.envs.lake_env", "gymnasium.envs.toy_text.frozen_lake")
_IDLE_WRAPPERS = (
    gym.wrappers.TimeLimit,
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
)
_METHODS = {"step", "reset", "get_action", "update", "future_value", "decay_epsilon"}


def is_installed() -> bool:
    """Whether Numba is there."""
    return is_loaded() or find_spec("numba") is not None


def is_loaded() -> bool:
    """Whether the start-up is already paid."""
    return "gym_frozenq.training.kernel" in sys.modules


def repays(episodes: int, seconds_each: float | None) -> bool:
    """Whether episodes are done sooner compiled, given the plain loop's pace if it is known."""
    if is_loaded():
        return episodes >= 50
    return seconds_each is not None and episodes * seconds_each > _START_UP_SECONDS


def obstacle(env: Env, agent: Any) -> str | None:
    """Says why the compiled loop would miss something that the plain loop does, if it would."""
    *wrappers, lake = layers(env)
    if type(agent) not in AGENTS.values():
        return f"{type(agent).__name__} is not one of the built-in agents"
    if type(lake).__module__ not in _KNOWN_LAKES:
        return f"{type(lake).__name__} is not one of the built-in lakes"
    for wrapper in wrappers:
        if type(wrapper) not in _IDLE_WRAPPERS:
            return f"{type(wrapper).__name__} would miss the steps"
    if lake.render_mode == "human" or any(
        _METHODS & vars(x).keys() for x in (agent, lake, *wrappers)
    ):
        return "a window or a replaced method would miss the steps"
    if (time_limit_of(env) or np.inf) > _LONGEST_EPISODE:
        return f"it needs a time limit of at most {_LONGEST_EPISODE:,} steps"
    if not np.isfinite(agent.q).all():
        return "the table holds NaN or inf"
    if not is_installed():
        return "Numba is missing; install this package's `fast` extra"
    return None


class CompiledLoop:
    """Runs whole episodes in the kernel, on the generators that the plain loop draws from."""

    def __init__(self, env: Env, agent: QLearningAgent) -> None:
        from gym_frozenq.training import kernel

        self._kernel, self._env, self._agent = kernel, env, agent
        lake = Reading(env).model
        dynamics = lake.dynamics
        starts, start_cuts = lake.start_choices()
        cuts = thresholds(dynamics.prob)
        self._lake = (
            np.append(cuts, np.inf),  # the kernel always reads two
            4 * dynamics.next_state.astype(np.uint64).ravel(),
            dynamics.reward.ravel(),
            lake.endings.ravel(),
            4 * starts.astype(np.uint64),
            start_cuts,
            np.uint64(cuts.shape[2]),
            lake.time_limit,
        )
        # On most lakes, every action that can happen slips with the same chances.
        can_be_in = lake.start > 0
        can_be_in[dynamics.next_state[(dynamics.prob > 0) & ~dynamics.done]] = True
        common = cuts[starts[0], 0]
        self._shared_cuts = np.append(common, np.inf) if (cuts[can_be_in] == common).all() else None

    def run(
        self, at_most: int, seed: int | None
    ) -> tuple[Floats, NDArray[np.int64], NDArray[np.str_]]:
        """Runs at least one episode, and returns the returns, lengths and outcomes."""
        if seed is not None:
            gym.Env.reset(self._env.unwrapped, seed=seed)  # only seeds: the kernel draws the start
        agent, count = self._agent, min(at_most, _EPISODES_PER_CALL)
        learning_rate, epsilon = agent.schedules["learning_rate"], agent.schedules["epsilon"]
        tables = (agent.q.ravel(), agent.visits.ravel())
        settings = (learning_rate.damping, agent.discount, isinstance(agent, SarsaAgent))
        rates = tuple(each.values(agent.episodes, count) for each in (learning_rate, epsilon))
        sources = map(self._kernel.source_of, (agent.draws.lend(), borrow_rng(self._env)))
        returns, lengths = np.empty(count), np.zeros(count, np.int64)
        endings = np.empty(count, np.uint8)
        try:
            self._kernel.run_episodes(
                tables + settings,
                rates,
                self._lake,
                self._shared_cuts,
                *sources,
                _STEPS_PER_CALL,
                (returns, lengths, endings),
            )
        finally:  # Ctrl-C lands just as the kernel returns, and its episodes still count
            count = int(np.count_nonzero(lengths))
            agent.move_to_episode(agent.episodes + count)
        return returns[:count], lengths[:count], OUTCOMES.take(endings[:count])
