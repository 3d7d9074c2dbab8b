"""The exact optimum of an env, by dynamic programming."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from gym_frozenq import checks
from gym_frozenq.analysis.backup import Backup
from gym_frozenq.analysis.undiscounted import EndlessGainError, undiscounted_optimum
from gym_frozenq.lake.routes import UNREACHED, Indices
from gym_frozenq.lake.transitions import Floats, Transitions
from gym_frozenq.locales import message
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT, Estimate, Q
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.model import Model
from gym_frozenq.mdp.stack import Env
from gym_frozenq.progress import progress

# Values have settled when a round changes each by less than this share of the largest, and by
# less than this share of itself: far from the goal they are tiny, and still decide the policy.
_OF_THE_LARGEST, _OF_ITSELF = 1e-11, 1e-6
_MAX_ROUNDS = 100_000  # by then even the slowest discount has left only rounding
_NEARLY_ONE = 0.9999  # from here on, sweeps take too long to settle
_SWEEPS_PER_POLICY = 32


@dataclass(frozen=True, eq=False)
class Solution:
    """The exact answer for an env.

    Attributes:
        q: The optimal value of each state and action.
        v: The optimal value of each state.
        policy: A best action for each state.
        discount: The γ of the values.
    """

    q: Floats
    v: Floats
    policy: Indices
    discount: float

    def as_estimate(self) -> Estimate:
        """Returns it in the form that evaluation and drawing read."""
        return Estimate(Q, self.q, actions=self.policy, discount=self.discount)


def solve(env: Env, discount: float = DEFAULT_DISCOUNT) -> Solution:
    """Computes what Q-learning converges to, on any env with a `P` and through its wrappers.

    Args:
        env: Any env with a `P`. It is left as it was.
        discount: γ, from 0 to 1.

    Raises:
        ValueError: Naming the wrapper, if the env has a memory or draws of its own.

    Example:
        >>> import gymnasium as gym
        >>> round(float(solve(gym.make("FrozenLake-v1")).v[0]), 6)
        0.542026
    """
    model = Reading(env).model
    found = solve_model(model, checks.fraction("discount", discount))
    q, v, policy = map(model.layout.by_row, (found.q, found.v, found.policy))
    return Solution(q, v, policy, found.discount)


def check_solvable(model: Model) -> None:
    """Refuses a model whose optimum would not be that of the env as the agent meets it."""
    if model.doubt and model.doubt.kind != "no_starts":  # values do not depend on the start
        raise ValueError(message("solve.not_exact", model.doubt.text()))
    if model.layout.hides_states:
        raise ValueError(message("solve.look_alike"))


def solve_model(model: Model, discount: float, *, as_seen: bool = True) -> Solution:
    """Does what `solve` does, with a row for each state.

    Without `as_seen`, it is the optimum of a walker who sees the state, whatever the agent sees.
    """
    if as_seen:
        check_solvable(model)
    dynamics = model.dynamics
    if discount < _NEARLY_ONE:
        q = dynamics.backup(_optimal_values(model, discount), discount)
        return Solution(q, q.max(axis=1), q.argmax(axis=1), discount)
    # Undiscounted, pushing at a wall is as good as walking on. So start from a policy that
    # hurries, and leave it only for what is really better.
    hurried = solve_model(model, DEFAULT_DISCOUNT, as_seen=False).policy
    try:
        values, policy = undiscounted_optimum(_ending_by_chance(dynamics, discount), hurried)
    except EndlessGainError:
        values, policy = np.full(len(hurried), np.inf), hurried
    if np.isinf(values[model.start > 0]).any():
        raise ValueError(
            message("solve.endless_gain" if values.max() == np.inf else "solve.endless_cost")
        )
    q = dynamics.backup(values, discount)
    return Solution(q, q.max(axis=1), policy, discount)


def _ending_by_chance(dynamics: Transitions, discount: float) -> Transitions:
    """A discount is the same as a chance of 1 − γ that each step is the last."""
    if discount == 1:
        return dynamics
    return Transitions(
        dynamics.n_states,
        dynamics.n_actions,
        dynamics.pair.repeat(2),
        np.outer(dynamics.prob, [discount, 1 - discount]).ravel(),
        dynamics.next_state.repeat(2),
        dynamics.reward.repeat(2),
        (dynamics.done[:, None] | [False, True]).ravel(),
    )


def _optimal_values(model: Model, discount: float) -> Floats:
    """Modified policy iteration: choose the best actions, then follow them for cheap sweeps."""
    dynamics, steps = model.dynamics, model.steps_to_goal
    # States an odd and an even number of steps from the goal take turns, each reading the other's
    # newest values, which halves the sweeps. Resting states come last and are never updated.
    group = np.where(model.resting & ~dynamics.states_with(dynamics.reward != 0), 2, steps % 2)
    order = np.argsort(group, kind="stable")
    place = np.argsort(order)
    edges = [0, *np.cumsum(np.bincount(group, minlength=2))[:2]]
    live = order[: edges[-1]]
    backup = Backup.of(replace(dynamics, next_state=place[dynamics.next_state]), discount, live)
    reward_size = abs(backup.rewards).reshape(dynamics.n_actions, -1).max(axis=0)
    values = _first_guess(model, discount)[order]
    live_values, columns = values[: len(live)], np.arange(len(live))

    for _ in progress(iter(range(_MAX_ROUNDS)), "progress.solving"):
        q = backup(values).reshape(dynamics.n_actions, -1)
        best = q.max(axis=0)
        sizes = abs(best) + reward_size + 1e-290
        allowed = np.minimum(_OF_THE_LARGEST * sizes.max(initial=0), _OF_ITSELF * sizes)
        settled = (abs(best - live_values) <= allowed).all()
        live_values[:] = best
        if settled:
            break
        chosen = q.argmax(axis=0) * len(live) + columns
        turns = [(values[a:b], backup.only(chosen[a:b])) for a, b in pairwise(edges)]
        for _ in range(_SWEEPS_PER_POLICY):
            for part, sweep in turns:
                sweep(values, out=part)
    return values[place]


def _first_guess(model: Model, discount: float) -> Floats:
    """Values that fade with the distance to the goal, so that the first policy points there."""
    steps, dynamics = model.steps_to_goal, model.dynamics
    fade = discount * np.maximum.reduceat(dynamics.prob, dynamics.first).min()
    prize = dynamics.reward[model.wins].max(initial=0.0)
    guess: Floats = prize * fade ** np.maximum(steps - 1.0, 0.0)
    guess[(steps == UNREACHED) | model.resting] = 0.0
    return guess
