"""The standard Gymnasium loop."""

import copy
import time
from typing import Any, Protocol

import numpy as np

from gym_frozenq.adapters.env_info import OutcomeNamer
from gym_frozenq.adapters.gym_internals import Env, time_limit_of
from gym_frozenq.adapters.gym_wrappers import with_time_limit
from gym_frozenq.analysis.history import History

BATCH_SECONDS = 0.05


class Trainable(Protocol):
    """What training needs of an agent. It is the interface of Gymnasium's tutorials."""

    def get_action(self, obs: Any, /) -> Any:
        """Chooses an action."""

    def update(self, obs: Any, action: Any, reward: Any, terminated: bool, next_obs: Any, /) -> Any:
        """Learns from one step."""

    def decay_epsilon(self) -> object:
        """Is called after each episode."""


def run_plain(env: Env, agent: Trainable, at_most: int, seed: int | None = None) -> History:
    """Runs episodes for a few hundredths of a second, and at least one."""
    outcomes, deadline = OutcomeNamer(env), time.perf_counter() + BATCH_SECONDS
    returns: list[float] = []
    lengths, endings = [], []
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
        endings.append(outcomes.code(obs, terminated, info))
        if time.perf_counter() > deadline:
            break
    return History(np.array(returns), np.array(lengths, np.int32), np.array(endings, np.uint8))


def private_copy(env: Env, rng: np.random.Generator) -> Env:
    """Returns an env that can be compiled, with no wrapper but its time limit, drawing from `rng`.

    Stepping it leaves the env as it is. The two share their tables, which steps only read.
    """
    base = copy.copy(env.unwrapped)
    base.np_random = rng
    return with_time_limit(base, time_limit_of(env))
