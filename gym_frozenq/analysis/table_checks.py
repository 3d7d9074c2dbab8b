"""The checks of `diagnose` that read the values themselves, and not their policy's results."""

from collections.abc import Iterator

import numpy as np

from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.lake.actions import NO_MOVE, action_label, move_of
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import Q

_ENOUGH_VISITS = 100  # fewer updates need not have brought a value to where it belongs


def nothing_learnt(context: DiagnosisContext) -> Iterator[Finding]:
    """Finds a table that cannot learn, or that has learnt nothing of the goal."""
    estimate, values = context.estimate, context.values
    if not context.has_values:
        return
    is_whole = estimate.dtype is not None and estimate.dtype.kind in "iub"
    is_empty = not values[context.live].any()
    if (is_whole or is_empty) and context.evaluation.near_ceiling:
        return
    if is_whole and (is_empty or context.model.inexact_reason or context.is_failing):
        yield context.finding(
            "integer_table",
            text=N_(
                "The table holds integers (dtype {dtype}), so each update is cut to a "
                "whole number, and a small one is lost"
            ),
            remedy=N_(
                "make it with floats, such as np.zeros((n_states, n_actions)), and train again"
            ),
            dtype=estimate.dtype,
        )
    elif is_empty and values.any():
        state = int(abs(values).max(axis=1).argmax())
        yield context.finding(
            "misplaced",
            [state],
            text=N_(
                "Every value that decides an action is 0, but {cells}, where no action is "
                "ever chosen, holds {value:.3g}. The likely causes are an update that "
                "writes to the next state's row, and a table from another map"
            ),
            remedy=N_("check that the update writes to Q[state, action], and check the map"),
            value=values[state, abs(values[state]).argmax()],
        )
    elif is_empty and estimate.kind == Q:
        first = context.model.layout.actions[0]
        walk = _(" and walks {direction} forever", direction=action_label(first).lower())
        yield context.finding(
            "zero_table",
            text=N_(
                "The table is all zeros, so argmax picks action 0{walk}. No reward was "
                "ever seen, or the update never wrote one into this table"
            ),
            remedy=N_(
                "break ties at random, start the table at the goal's reward, or explore for longer"
            ),
            walk="" if move_of(first) == NO_MOVE else walk,
        )
    elif not context.model.inexact_reason and _knows_no_goal(context) and context.is_failing:
        is_optimistic = estimate.initial is not None and estimate.initial.max() > 0
        remedy = (
            N_("train for more episodes{loop}")
            if is_optimistic
            else N_("train for more episodes, with a table that starts at the goal's reward")
        )
        yield context.finding(
            "no_reward",
            text=N_(
                "No step into the goal has learnt a value. The likely cause is that the "
                "goal was never reached"
            ),
            remedy=remedy,
            loop="",
        )


def _knows_no_goal(context: DiagnosisContext) -> bool:
    wins, untried = context.win_chances > 0, context.estimate.untried
    # An agent that was given a learnt table to start from knows the goal without trying it.
    initial = context.estimate.initial
    began_uniform = initial is None or not np.ptp(initial[context.live], axis=1).any()
    if untried is not None and began_uniform and wins.any() and untried[wins].all():
        return True
    rewarded = wins & (context.rewards > 0)
    return bool(
        rewarded.any() and (np.broadcast_to(context.values, wins.shape)[rewarded] <= 0).all()
    )


def table_faults(context: DiagnosisContext) -> Iterator[Finding]:
    """Finds values that no right update would settle on."""
    if not context.has_values:
        return
    estimate, values, dynamics = context.estimate, context.values, context.model.dynamics
    states, chosen = context.path[0], values[context.path[0]].max(axis=1)
    impossible = (np.isnan(values) | (values == np.inf)).any(axis=1) & context.live
    if dynamics.reward[~dynamics.done].max(initial=0) <= 0:
        at_first = 0 if estimate.initial is None else estimate.initial.max()
        impossible[states] |= chosen > 1.1 * max(dynamics.reward.max(), at_first, 0) + 0.1
    if impossible.any():
        state = impossible.argmax()
        yield context.finding(
            "impossible_value",
            [state],
            text=N_(
                "There is a value of {value:.3g} in {cells}, which no episode here can "
                "earn. The likely causes are a high starting value that has not worn off, "
                "rewards that your loop changes, and a wrong update"
            ),
            remedy=N_(
                "keep the learning rate and the discount from 0 to 1, and add no future "
                "value after terminated"
            ),
            value=values[state].max(),
        )
        return
    # A sure step into the goal is worth its reward, whatever γ is. On slippery ice values are
    # noisy, so there it takes the mark of the double subtraction: everything is halved.
    rewards, wins = context.rewards[context.path], context.win_chances[context.path]
    right = rewards + context.next_values[context.path]
    is_off = (wins == 1) & (abs(chosen - right) > 0.1 * max(abs(rewards).max(), 1e-9))
    if (right > 0).any() and np.median(chosen[right > 0] / right[right > 0]) < 0.6:
        is_off |= (wins > 0) & (chosen < 0.9 * rewards)
    if estimate.visits is not None and estimate.visits.any():
        is_off &= estimate.visits[context.path] >= _ENOUGH_VISITS
    if is_off.any():
        at = is_off.argmax()
        yield context.finding(
            "bellman",
            [states[at]],
            text=N_(
                "These values do not satisfy the Bellman equation: the step into the goal "
                "from {cells} is worth {value:.2f}, where the equation gives {right:.2f}. "
                "The likely causes are too few updates, rewards that your loop changes, "
                "and a wrong update"
            ),
            remedy=N_(
                "if more training does not move it, check that the update is Q + alpha * "
                "(r + gamma * max Q' - Q), since subtracting Q twice halves each value"
            ),
            value=chosen[at],
            right=right[at],
        )


def undiscounted_ties(context: DiagnosisContext) -> Iterator[Finding]:
    """Finds moves that tie because, with γ = 1, waiting costs nothing."""
    estimate, known = context.estimate, context.known_discount
    is_planned = (
        estimate.kind == Q and estimate.actions is not None
    )  # its own policy breaks the ties
    if not context.has_values or is_planned or (known is not None and known < 1):
        return
    start = int(context.model.start.argmax())
    q = estimate.table if estimate.kind == Q else context.rewards + context.next_values
    top = context.values[start].max()
    if not 0.01 * abs(context.rewards).max() < top < np.inf:
        return
    # A table that plays perfectly may have been learnt with another γ than the one given.
    is_sure = known and (estimate.discount == 1 or not context.evaluation.near_ceiling)
    close = (0.02 if is_sure else 2e-4) * top
    tied = (abs(top - q[start]) <= close) & (abs(context.next_values[start] - top) <= close)
    tied &= (context.rewards[start] == 0) & (q[start] >= q[start].max() - close)
    if estimate.untried is not None:
        tied &= estimate.visits is None or estimate.visits[start] > 0
    # A table that started with equal values ties as well. That shows in actions that are still
    # worth as much as the best although they lead to far less.
    backed_up = context.rewards + context.next_values
    claimed = (
        (q, backed_up) if estimate.kind == Q else (context.values, backed_up.max(axis=1)[:, None])
    )
    is_stale = (claimed[0] >= top - close) & (claimed[1] < 0.9 * top) & context.live[:, None]
    is_uniform = estimate.kind == Q and np.ptp(q[context.live]) == 0
    if tied.sum() > 1 and not is_uniform and (known or not is_stale.any()):
        text = (
            N_(
                "A discount of 1 has tied the safe moves: {count} actions in {cells} are "
                "all worth {value:.2f}, so a detour looks as good as the way to the goal"
            )
            if known
            else N_(
                "{count} actions in {cells} are all worth {value:.2f}, the same as what "
                "comes after them, so a detour looks as good as the way to the goal. The "
                "likely cause is a discount of 1"
            )
        )
        yield context.finding(
            "undiscounted",
            [start],
            remedy=N_("use a discount below 1, such as 0.95"),
            text=text,
            count=tied.sum(),
            value=top,
        )
