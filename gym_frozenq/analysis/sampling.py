"""Plays episodes, for an env or a policy that no model describes exactly."""

import random
from bisect import bisect_right
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.dynamics import Floats, thresholds
from gym_frozenq.locales import message
from gym_frozenq.mdp.borrowing import borrowed
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.mdp.from_env import Outcomes
from gym_frozenq.mdp.layout import key_of
from gym_frozenq.mdp.model import Model
from gym_frozenq.mdp.stack import Env, first_of
from gym_frozenq.mdp.traces import leaving_no_trace

_MOST_EPISODES, _FEWEST_EPISODES, _STEP_BUDGET = 5000, 50, 150_000
_MOST_REMEMBERED = 100_000


class Sample(NamedTuple):
    """One entry for each episode. A value is a discounted return."""

    outcomes: NDArray[np.str_]
    returns: Floats
    values: Floats
    lengths: Floats


def longest_episode(model: Model) -> int:
    """Returns the step at which we give up on an episode."""
    if model.time_limit and not model.doubt:  # else a wrapper may have taken the limit away
        return model.time_limit
    return max(2000, 10 * model.layout.n_states, model.time_limit or 0)


def actor(env: Env, model: Model, estimate: Estimate, seed: int = 0) -> Callable[[Any], int]:
    """Returns a function that picks the estimate's action for an observation."""
    rng, policy, sight = random.Random(seed), estimate.policy(), model.layout.sight
    first = first_of(env.action_space)
    remembered: dict[Any, list[float]] = {}

    def chances(observation: Any) -> Floats:
        if estimate.act and (sight or estimate.doubt):
            return estimate.act(observation)
        state = sight.states.get(key_of(observation)) if sight else observation
        if state is None:
            raise ValueError(message("solve.hidden_state"))
        return np.asarray(policy[state])

    def act(observation: Any) -> int:
        key = key_of(observation)
        if estimate.doubt or key not in remembered:
            row = chances(observation)
            if not row.any():
                raise ValueError(message("solve.no_answer", observation))
            if len(remembered) >= _MOST_REMEMBERED:
                remembered.clear()
            remembered[key] = thresholds(row).tolist()
        return first + bisect_right(remembered[key], rng.random())

    return act


def sample(env: Env, model: Model, estimate: Estimate, discount: float) -> Sample:
    """Plays a fixed budget of seeded episodes, and leaves the env and the policy as they were."""
    episodes: list[tuple[str, float, float, int]] = []
    budget, longest = _STEP_BUDGET, longest_episode(model)
    with borrowed(env), leaving_no_trace(estimate.source):
        act, outcomes = actor(env, model, estimate), Outcomes(env)
        while len(episodes) < (_MOST_EPISODES if budget > 0 else _FEWEST_EPISODES):
            observation, info = env.reset()
            total, value, steps, terminated, truncated = 0.0, 0.0, 0, False, False
            while not (terminated or truncated or steps == longest):
                observation, reward, terminated, truncated, info = env.step(act(observation))
                total, value = total + float(reward), value + discount**steps * float(reward)
                steps += 1
            episodes.append((outcomes.name(observation, terminated, info), total, value, steps))
            budget -= steps
    return Sample._make(map(np.array, zip(*episodes, strict=True)))
