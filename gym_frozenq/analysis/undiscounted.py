"""The optimum with no discount and no time limit, by policy iteration.

Repeated backups can need millions of rounds here, because the safest way across a lake may take
that many steps. Solving each policy's equations outright needs a few dozen.
"""

from typing import Any

import numpy as np

from gym_frozenq.lake.routes import UNREACHED, Indices, ranges, spread_along
from gym_frozenq.lake.transitions import Floats, Mask, Transitions

_GAIN = 1e-13  # a share of the values: an action must be better by this much to be taken up
_MOST_ROUNDS = 500
_REFINEMENTS = 3


class EndlessGainError(ValueError):
    """A walk can earn rewards for ever."""


def totals(tails: Indices, heads: Indices, chances: Floats, ending: Floats, gains: Floats) -> Any:
    """Returns each state's expected sum of `gains` until a walk ends, as it must with certainty.

    Args:
        tails: Where each move that does not end the walk begins.
        heads: Where it leads.
        chances: How likely it is.
        ending: Each state's chance of ending in one step.
        gains: What a step from each state adds, with a column for each sum that is wanted.
    """
    from scipy import sparse
    from scipy.sparse.linalg import splu

    size, away = len(ending), tails != heads
    tails, heads, chances = tails[away], heads[away], chances[away]
    # The chance of leaving is added up, since 1 − (the chance of staying) would lose its digits.
    leaving = ending + np.bincount(tails, chances, size)
    moves = sparse.csc_matrix((chances, (tails, heads)), shape=(size, size))
    solver = splu((sparse.diags(leaving) - moves).tocsc())
    columns = []
    for gain in gains.reshape(size, -1).T:
        total = solver.solve(gain)
        for _ in range(_REFINEMENTS):  # very long walks make the equations ill-conditioned
            onward = np.bincount(tails, chances * (total[heads] - total[tails]), size)
            total += solver.solve(gain + onward - ending * total)
        columns.append(total)
    return np.stack(columns, axis=1).reshape(gains.shape)


def policy_values(dynamics: Transitions, policy: Floats, discount: float) -> Floats:
    """Returns each state's exact value under a policy. It is NaN where it would be endless."""
    chances = dynamics.prob * policy.take(dynamics.pair)
    moves = (chances > 0) & ~dynamics.done
    tails, heads = dynamics.state[moves], dynamics.next_state[moves]
    rewards = (policy * dynamics.expected(dynamics.reward)).sum(axis=1)
    ending = 1 - discount + discount * (policy * dynamics.expected(dynamics.done)).sum(axis=1)
    trapped = spread_along(ending > 0, heads, tails) == UNREACHED
    free = ~trapped[tails]
    values = totals(
        tails[free], heads[free], discount * chances[moves][free], ending + trapped, rewards
    )
    return np.asarray(np.where(trapped & (rewards != 0), np.nan, values))


def undiscounted_optimum(dynamics: Transitions, first_policy: Indices) -> tuple[Floats, Indices]:
    """Returns the optimal values for γ = 1, and a policy that has them.

    Of equal actions it keeps `first_policy`'s. Where every way pays for ever, the value is −inf.

    Raises:
        EndlessGainError: If some way earns for ever.
    """
    goes_on, rewards = ~dynamics.done, dynamics.expected(dynamics.reward)
    ending = dynamics.expected(dynamics.done)
    can_idle, idle_action = _idling(dynamics, goes_on, (rewards == 0) & (ending == 0))
    usable, nearer = _sure_to_stop(dynamics, goes_on, ending > 0, can_idle)
    states, is_finite = np.arange(len(rewards)), usable.any(axis=1)

    def moves_of(policy: Indices, acts: Mask) -> Indices:
        pairs = (states * dynamics.n_actions + policy)[acts]
        entries = ranges(dynamics.first[pairs], dynamics.counts[pairs])
        return entries.compress(goes_on[entries])

    def endless(policy: Indices, idles: Mask) -> Mask:
        moves = moves_of(policy, ~idles)
        tails, heads = dynamics.state[moves], dynamics.next_state[moves]
        stops = (ending[states, policy] > 0) | idles | ~is_finite
        return np.equal(spread_along(stops, heads, tails), UNREACHED)

    policy = np.where(usable[states, first_policy], first_policy, nearer)
    stuck = endless(policy, np.zeros(len(states), bool))
    policy, idles = np.where(stuck, nearer, policy), stuck & can_idle
    for _ in range(_MOST_ROUNDS):
        acts = is_finite & ~idles
        moves = moves_of(policy, acts)
        values = totals(
            dynamics.state[moves],
            dynamics.next_state[moves],
            dynamics.prob[moves],
            np.where(acts, ending[states, policy], 1.0),
            rewards[states, policy] * acts,
        )
        after = np.where(goes_on, values[dynamics.next_state], 0.0)
        gains = np.where(
            usable, rewards + dynamics.expected(after - values[dynamics.state]), -np.inf
        )
        largest = np.maximum.reduceat(abs(after), dynamics.first[:: dynamics.n_actions])
        margin = _GAIN * (largest + abs(rewards).max(axis=1)) + 1e-300
        switches = gains.max(axis=1) > margin
        new_policy = np.where(switches, gains.argmax(axis=1), policy)
        new_idles = np.where(switches, False, idles | (can_idle & (values < -margin)))
        while (stuck := endless(new_policy, new_idles) & switches).any():
            if (gains.max(axis=1) > 1e6 * margin)[stuck].any():
                raise EndlessGainError
            switches &= ~stuck  # only rounding made these look better
            new_policy[stuck], new_idles[stuck] = policy[stuck], idles[stuck]
        if not switches.any() and (new_idles == idles).all():
            break
        policy, idles = new_policy, new_idles
    return np.where(is_finite, values, -np.inf), np.where(idles, idle_action, policy)


def _idling(dynamics: Transitions, goes_on: Mask, is_free: Mask) -> tuple[Mask, Indices]:
    """Finds the states from which a walk can go on for ever at no cost, and an action that does."""
    inside: Any = np.ones(len(is_free), bool)
    while True:
        stays = is_free & ~dynamics.actions_with(goes_on & ~inside[dynamics.next_state])
        if (stays.any(axis=1) == inside).all():
            return inside, stays.argmax(axis=1)
        inside = stays.any(axis=1)


def _sure_to_stop(
    dynamics: Transitions, goes_on: Mask, may_end: Mask, can_idle: Mask
) -> tuple[Mask, Indices]:
    """Finds the actions after which a walk can still end or idle for sure, and one that gets on."""
    inside = np.ones(len(may_end), bool)
    while True:
        usable = ~dynamics.actions_with(goes_on & ~inside[dynamics.next_state]) & inside[:, None]
        moves = goes_on & usable.take(dynamics.pair)
        stops = (usable & may_end).any(axis=1) | can_idle
        steps = spread_along(stops, dynamics.next_state[moves], dynamics.state[moves])
        if ((steps != UNREACHED) == inside).all():
            is_nearer = moves & (steps[dynamics.next_state] < steps[dynamics.state])
            return usable, (dynamics.expected(is_nearer) + (usable & may_end)).argmax(axis=1)
        inside = steps != UNREACHED
