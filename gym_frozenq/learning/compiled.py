"""Decides when the compiled loop can stand in for the plain one, and feeds it."""

import sys
from importlib.util import find_spec
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_frozenq.envs.inspection import Env, lake_of, layers, time_limit_of
from gym_frozenq.lake.dynamics import thresholds
from gym_frozenq.lake.model import GOAL, HOLE, TIMEOUT
from gym_frozenq.learning.agents import AGENTS, QLearningAgent, SarsaAgent

_START_UP_SECONDS = 1.5  # importing Numba and loading the kernel from its cache
_STEPS_PER_CALL = 1 << 15  # keeps the draws in the processor's cache, and Ctrl-C prompt
_LONGEST_EPISODE = 2_000_000
_KNOWN_LAKES = ("gym_frozenq.envs.lake_env", "gymnasium.envs.toy_text.frozen_lake")
_IDLE_WRAPPERS = (
    gym.wrappers.TimeLimit,
    gym.wrappers.OrderEnforcing,
    gym.wrappers.PassiveEnvChecker,
)
_METHODS = {"step", "reset", "get_action", "update", "decay_epsilon"}
_OUTCOMES = np.array([TIMEOUT, HOLE, GOAL])


def is_installed() -> bool:
    """Whether Numba is there."""
    return is_loaded() or find_spec("numba") is not None


def is_loaded() -> bool:
    """Whether the start-up is already paid."""
    return "gym_frozenq.learning.kernel" in sys.modules


def repays(plain_seconds: float) -> bool:
    """Whether work that takes the plain loop this long is done sooner compiled."""
    return plain_seconds > (0.002 if is_loaded() else _START_UP_SECONDS)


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
    generators = [rng.bit_generator for rng in (agent.rng, lake._np_random) if rng is not None]
    if agent.rng is lake._np_random or any(type(g) is not np.random.PCG64 for g in generators):
        return "the agent and the env each need NumPy's default generator, one of their own"
    if not is_installed():
        return "Numba is missing; install this package's `fast` extra"
    return None


class CompiledLoop:
    """Runs whole episodes in the kernel, on the numbers that the plain loop would have drawn."""

    def __init__(self, env: Env, agent: QLearningAgent) -> None:
        from gym_frozenq.learning.kernel import run_episodes

        self._kernel, self._env, self._agent = run_episodes, env, agent
        lake = lake_of(env)
        dynamics = lake.dynamics
        starts = np.flatnonzero(lake.start)
        self._limit = lake.time_limit or 0
        self._lake = (
            thresholds(dynamics.prob),
            dynamics.next_state.astype(np.uint32),
            dynamics.reward,
            dynamics.done.astype(np.uint8) + lake.wins,  # an index into _OUTCOMES
            starts.astype(np.uint32),
            thresholds(lake.start[starts]),
        )
        self._draws = np.empty((2, _STEPS_PER_CALL + self._limit + 1))
        self._episodes_per_call = 256

    def run(self, at_most: int) -> tuple[NDArray[np.float64], NDArray[np.int64], NDArray[np.str_]]:
        """Runs at least one episode, and returns the returns, lengths and outcomes."""
        agent, count = self._agent, min(at_most, self._episodes_per_call)
        generators = (agent.rng, self._env.np_random)
        states = [rng.bit_generator.state for rng in generators]
        for rng, draws in zip(generators, self._draws, strict=True):
            rng.random(out=draws)
        returns, lengths = np.empty(count), np.empty(count, np.int64)
        endings, used = np.empty(count, np.uint8), np.zeros(2, np.int64)
        learning_rate = agent.schedules["learning_rate"]
        count = self._kernel(
            agent.q,
            agent.visits,
            learning_rate.values(agent.episodes, count),
            learning_rate.damping,
            agent.schedules["epsilon"].values(agent.episodes, count),
            agent.discount,
            isinstance(agent, SarsaAgent),
            *self._lake,
            self._limit,
            *self._draws,
            returns,
            lengths,
            endings,
            used,
        )
        agent.move_to_episode(agent.episodes + count)
        # Hands back the draws that were not used.
        for rng, state, n_draws in zip(generators, states, used.tolist(), strict=True):
            bits: Any = rng.bit_generator
            bits.state = state
            bits.advance(n_draws)
        self._episodes_per_call = 2 * count
        return returns[:count], lengths[:count], _OUTCOMES.take(endings[:count])
