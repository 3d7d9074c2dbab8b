"""The exact optimum of a lake, by dynamic programming."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.envs.inspection import Env, lake_of
from gym_frozenq.lake import checks
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.model import Lake
from gym_frozenq.lake.routes import UNREACHED

# Values have settled when a round changes each by less than this share of the largest, and by
# less than this share of itself: far from the goal they are tiny, and still decide the policy.
_OF_THE_LARGEST, _OF_ITSELF = 1e-11, 1e-6
_MAX_ROUNDS = 100_000
_SWEEPS_PER_POLICY = 32


@dataclass(frozen=True, eq=False)
class Solution:
    """The optimal values `q` (states × actions) and `v`, and a best action for each state."""

    q: Floats
    v: Floats
    policy: NDArray[np.intp]


def solve(env: Env, discount: float = 0.99) -> Solution:
    """Computes what Q-learning converges to, on one of our lakes or a stock one.

    Example:
        >>> import gymnasium as gym
        >>> round(float(solve(gym.make("FrozenLake-v1")).v[0]), 6)
        0.542026
    """
    return solve_lake(lake_of(env), discount)


def solve_lake(lake: Lake, discount: float) -> Solution:
    """Does what `solve` does, for a lake that is already read."""
    discount = checks.fraction("discount", discount)
    dynamics = lake.dynamics
    after = np.where(dynamics.done, 0.0, _optimal_values(lake, discount)[dynamics.next_state])
    q = dynamics.expected(dynamics.reward + discount * after)
    v = q.max(axis=1)
    if discount < 1:
        return Solution(q, v, q.argmax(axis=1))
    # Undiscounted, pushing at a wall is as good as walking on. Of equals, take one that hurries.
    tied = np.isclose(q, v[:, None], rtol=1e-8, atol=0)
    return Solution(q, v, np.where(tied, solve_lake(lake, 0.999).q, -np.inf).argmax(axis=1))


def _optimal_values(lake: Lake, discount: float) -> Floats:
    """Modified policy iteration: choose the best actions, then follow them for cheap sweeps."""
    dynamics, steps = lake.dynamics, lake.steps_to_goal
    # States an odd and an even number of steps from the goal take turns, each reading the other's
    # newest values, which halves the sweeps. Resting states come last and are never updated.
    group = np.where(dynamics.resting() & ~dynamics.reward.any(axis=(1, 2)), 2, steps % 2)
    order = np.argsort(group, kind="stable")
    place = np.argsort(order)
    edges = [0, *np.cumsum(np.bincount(group, minlength=2))[:2]]
    live = order[: edges[-1]]
    # outcomes × actions × states, so that NumPy's inner loops are the long ones
    weights = np.ascontiguousarray((discount * dynamics.prob * ~dynamics.done)[live].T)
    targets = np.ascontiguousarray(place[dynamics.next_state[live]].T)
    rewards = np.ascontiguousarray(dynamics.expected(dynamics.reward)[live].T)
    reward_size = abs(rewards).max(axis=0)
    values = _first_guess(lake, discount)[order]
    live_values, columns = values[: len(live)], np.arange(len(live))

    for _ in range(_MAX_ROUNDS):
        q = np.einsum("kas,kas->as", weights, values.take(targets, mode="wrap")) + rewards
        best = q.max(axis=0)
        sizes = abs(best) + reward_size + 1e-290
        allowed = np.minimum(_OF_THE_LARGEST * sizes.max(initial=0), _OF_ITSELF * sizes)
        settled = (abs(best - live_values) <= allowed).all()
        live_values[:] = best
        if settled:
            return values[place]
        if discount == 1:  # following a policy that never ends could lock in a wrong value
            continue
        chosen = q.argmax(axis=0) * len(live) + columns
        turns = [
            (
                values[start:end],
                weights.reshape(len(weights), -1).take(chosen[start:end], axis=1),
                targets.reshape(len(targets), -1).take(chosen[start:end], axis=1),
                rewards.take(chosen[start:end]),
            )
            for start, end in pairwise(edges)
        ]
        for _ in range(_SWEEPS_PER_POLICY):
            for part, weight, target, reward in turns:
                np.add(
                    np.einsum("ks,ks->s", weight, values.take(target, mode="wrap")),
                    reward,
                    out=part,
                )
    raise ValueError(
        f"with discount={discount:g} the values do not settle, because a walk can earn or pay "
        "for ever; use a lower discount, such as 0.999"
    )


def _first_guess(lake: Lake, discount: float) -> Floats:
    """Values that fade with the distance to the goal, so that the first policy points there."""
    steps = lake.steps_to_goal
    if discount == 1:
        return np.zeros(len(steps))
    fade = discount * lake.dynamics.prob.max(axis=2).min()
    prize = lake.dynamics.reward[lake.wins].max(initial=0.0)
    guess: Floats = prize * fade ** np.maximum(steps - 1.0, 0.0)
    guess[(steps == UNREACHED) | lake.dynamics.resting()] = 0.0
    return guess
