"""The exact optimum of an env, by dynamic programming."""

import sys
from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.opaque import OpaqueError
from gym_frozenq.analysis.backup import Backup
from gym_frozenq.analysis.policy_iteration import EndlessGainError, optimum
from gym_frozenq.analysis.value_text import Labels, value_text
from gym_frozenq.formats.streams import printable
from gym_frozenq.lake.graph import UNREACHED, Indices
from gym_frozenq.lake.transitions import Floats, Mask
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT, Estimate, Q
from gym_frozenq.mdp.model import Model
from gym_frozenq.progress import progress

# Values have settled when a round changes each by less than this share of the largest, and by
# less than this share of itself: far from the goal they are tiny, and still decide the policy.
_OF_THE_LARGEST, _OF_ITSELF = 1e-11, 1e-6
_TINY = 1e-290  # below this, floats run out of digits
_NEARLY_ONE = 0.9999  # from here on, sweeps take too long to settle
_SWEEPS_PER_POLICY = 32


@dataclass(frozen=True, eq=False)
class Solution:
    """The exact answer for an env. It prints as a grid of values and arrows, or as a short list.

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
    _labels: Labels = field(default=Labels(), kw_only=True)

    def __repr__(self) -> str:
        heading = _(
            "Solution for γ = {discount:g}: each state's value and best action",
            discount=self.discount,
        )
        return printable(f"{heading}\n{value_text(self.v, self.policy, self._labels)}", sys.stdout)

    def as_estimate(self) -> Estimate:
        """Returns it in the form that evaluation and drawing read."""
        return Estimate(
            Q,
            self.q,
            actions=self.policy,
            discount=self.discount,
            is_by_parts=self._labels.is_by_parts,
        )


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
    model = EnvInfo(env).model
    found = solve_model(model, checks.fraction("discount", discount))
    q, v, policy = map(model.layout.by_row, (found.q, found.v, found.policy))
    return Solution(q, v, policy, found.discount, _labels=Labels.of(model.layout))


def check_solvable(model: Model) -> None:
    """Refuses a model whose optimum would not be that of the env as the agent meets it."""
    if model.inexact_reason and model.inexact_reason.kind == "opaque":
        raise OpaqueError(model.inexact_reason.culprit)
    # Values do not depend on the start.
    if model.inexact_reason and model.inexact_reason.kind != "no_starts":
        raise ValueError(
            _(
                "this env has no exact answer, because {reason}; solve the env without "
                "that part, or use evaluate, which samples",
                reason=model.inexact_reason.text(),
            )
        )
    if model.layout.hides_states:
        raise ValueError(
            _(
                "an observation wrapper makes different states look alike, so no table by "
                "observation is the optimum; solve the env inside that wrapper"
            )
        )


def solve_model(model: Model, discount: float, *, as_seen: bool = True) -> Solution:
    """Does what `solve` does, with a row for each state.

    Without `as_seen`, it is the optimum of a walker who sees the state, whatever the agent sees.
    """
    if as_seen:
        check_solvable(model)
    found = (_discounted if discount < _NEARLY_ONE else _undiscounted)(model, discount)
    return replace(found, policy=model.layout.own_actions(found.policy))


def _undiscounted(model: Model, discount: float) -> Solution:
    dynamics = model.dynamics
    # Undiscounted, pushing at a wall is as good as walking on. So start from the discounted
    # optimum, and leave it only for what is really better.
    discounted_policy = _discounted(model, DEFAULT_DISCOUNT).policy
    try:
        values, policy = optimum(dynamics, discount, discounted_policy)
    except EndlessGainError:
        values, policy = np.full(len(discounted_policy), np.inf), discounted_policy
    if np.isinf(values[model.start > 0]).any():
        raise ValueError(
            _(
                "with discount=1 the values do not settle, because a walk can earn for "
                "ever; use a lower discount, such as 0.999"
            )
            if values.max() == np.inf
            else _(
                "with discount=1 the values do not settle, because a walk must pay for "
                "ever; use a lower discount, such as 0.999"
            )
        )
    q = dynamics.backup(values, discount)
    return Solution(q, q.max(axis=1), policy, discount)


def _discounted(model: Model, discount: float) -> Solution:
    """Sweeps, and solves equations only if the sweeps do not settle."""
    dynamics, targets = model.dynamics, _target_transitions(model)
    steps = model.steps_to_goal if targets is model.wins else model.steps_to(targets)

    def solution(values: Floats) -> Solution:
        q = dynamics.backup(values, discount)
        by_action = q.T.copy()  # NumPy is slow along short rows
        v, policy = by_action.max(axis=0), q.argmax(axis=1)
        # Very far from the goal, floats cannot tell the actions apart. Then head for the goal.
        is_flat = (v - by_action.min(axis=0) <= _OF_THE_LARGEST * abs(v) + _TINY) & (steps > 1)
        if is_flat.any():
            after = steps.take(dynamics.next_state)
            is_nearer = ~dynamics.done & (after == steps.take(dynamics.state) - 1)
            policy[is_flat] = dynamics.expected(is_nearer)[is_flat].argmax(axis=1)
        return Solution(q, v, policy, discount)

    values, has_settled = _modified_policy_iteration(
        model, discount, _first_guess(model, discount, targets, steps), steps
    )
    if not has_settled:
        values = optimum(dynamics, discount, solution(values).policy)[0]
    return solution(values)


def _target_transitions(model: Model) -> Mask:
    """The transitions that a first policy heads for: successes, the best rewards, or endings."""
    if model.wins.any():
        return model.wins
    reward = model.dynamics.reward
    return np.asarray(reward == reward.max()) if reward.max() > 0 else model.dynamics.done


def _first_guess(model: Model, discount: float, targets: Mask, steps: Indices) -> Floats:
    """Values that fade with the distance to the targets, so that the first policy points there."""
    dynamics = model.dynamics
    likeliest = np.maximum.reduceat(dynamics.prob, dynamics.first)
    reward = dynamics.reward[targets].max(initial=0.0)
    guess: Floats = reward * (discount * likeliest.min()) ** np.maximum(steps - 1.0, 0.0)
    guess[(steps == UNREACHED) | model.absorbing] = 0.0
    return guess


def _most_rounds(model: Model, steps: Indices) -> int:
    """Returns about as many rounds of sweeps as take the time that solving equations would.

    That is few for a narrow env, such as a chain, and for a shallow one, where every state is a few
    steps from every other. The last term is the time that loading SciPy takes.
    """
    depth = max(1, int(steps.max()))
    return 1 + 4 * min(depth, len(steps) // depth) + 500_000 // (len(model.dynamics.prob) + 1000)


def _modified_policy_iteration(
    model: Model, discount: float, guess: Floats, steps: Indices
) -> tuple[Floats, bool]:
    """Chooses the best actions, follows them for some cheap sweeps, and repeats.

    Returns the values, and whether they have settled.
    """
    dynamics = model.dynamics
    # States an odd and an even number of steps from the goal take turns, each reading the other's
    # newest values, which halves the sweeps. Absorbing states come last and are never updated.
    group = np.where(model.absorbing & ~dynamics.states_with(dynamics.reward != 0), 2, steps % 2)
    order = np.argsort(group, kind="stable")
    place = np.argsort(order)
    edges = [0, *np.cumsum(np.bincount(group, minlength=2))[:2]]
    live = order[: edges[-1]]
    backup = Backup.of(replace(dynamics, next_state=place[dynamics.next_state]), discount, live)
    reward_size = abs(backup.rewards).reshape(dynamics.n_actions, -1).max(axis=0)
    values = guess[order]
    live_values, columns = values[: len(live)], np.arange(len(live))

    for __ in progress(iter(range(_most_rounds(model, steps))), N_("Solving")):
        q = backup.q(values).reshape(dynamics.n_actions, -1)
        best = q.max(axis=0)
        sizes = abs(best) + reward_size + _TINY
        allowed = np.minimum(_OF_THE_LARGEST * sizes.max(initial=0), _OF_ITSELF * sizes)
        settled = (abs(best - live_values) <= allowed).all()
        live_values[:] = best
        if settled:
            break
        chosen = q.argmax(axis=0) * len(live) + columns
        turns = [(values[a:b], backup.only(chosen[a:b])) for a, b in pairwise(edges)]
        for __ in range(_SWEEPS_PER_POLICY):
            for part, sweep in turns:
                sweep.q(values, part)
    return values[place], bool(settled)
