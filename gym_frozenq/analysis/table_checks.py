"""The checks of `diagnose` that read the values themselves, and not their policy's results."""

import numpy as np

from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.findings import Finding, format_states
from gym_frozenq.lake.actions import NO_MOVE, action_label, move_of
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Q

_ENOUGH_VISITS = 100  # fewer updates need not have brought a value to where it belongs


def nothing_learnt(context: DiagnosisContext) -> Finding | None:
    """Finds a table that cannot learn, or that has learnt nothing of the goal."""
    if not context.has_values or context.observed.has_fault:
        return None
    dtype, is_sampled = context.estimate.dtype, context.model.inexact_reason
    is_whole = dtype is not None and dtype.kind in "iub" and not context.observed.knows_update
    is_empty = not context.values[context.live].any()
    if (is_whole or is_empty) and context.evaluation.near_ceiling:
        return None
    if is_whole and (is_empty or is_sampled or context.is_failing):
        text = _(
            "The table holds integers (dtype {dtype}), so each update is cut to a "
            "whole number, and a small one is lost",
            dtype=dtype,
        )
        remedy = _("make it with floats, such as np.zeros((n_states, n_actions)), and train again")
        return Finding("integer_table", text, remedy)
    if is_empty and context.values.any():
        # Where a script writes is read from its steps, and needs no guess.
        return _no_reward(context) if context.observed.is_learnt else _misplaced(context)
    if is_empty and context.estimate.kind == Q:
        return _zero_table(context)
    return _no_reward(context)


def one_row(context: DiagnosisContext) -> Finding | None:
    """Finds a table whose states were all seen to learn the same numbers."""
    values, seen = context.values, context.observed
    if context.estimate.kind != Q or not (seen.is_learnt and seen.knows_update):
        return None
    if (values != values[0]).any() or not np.ptp(values[0]) or not context.is_failing:
        return None
    text = _(
        "Every state has the same values. The likely cause is a table made as "
        "[[0] * n_actions] * n_states, whose rows are all one list"
    )
    remedy = _("make it with floats, such as np.zeros((n_states, n_actions)), and train again")
    return Finding("one_row", text, remedy)


def _misplaced(context: DiagnosisContext) -> Finding:
    state, action = np.unravel_index(abs(context.values).argmax(), context.values.shape)
    text = _(
        "Every value that decides an action is 0, but {cells}, where no action is "
        "ever chosen, holds {value:.3g}. The likely causes are an update that "
        "writes to the next state's row, and a table from another map",
        cells=format_states([int(state)]),
        value=context.values[state, action],
    )
    remedy = _("check that the update writes to Q[state, action], and check the map")
    return Finding("misplaced", text, remedy, (int(state),))


def _zero_table(context: DiagnosisContext) -> Finding:
    if context.observed.goals:
        text = _("The table is all zeros, although the script reached the goal")
        remedy = _(
            "check that the table is made only once, and that the update writes into it, on an "
            "episode's last step too"
        )
        return Finding("zero_table", text, remedy)
    remedy = _("break ties at random, start the table at the goal's reward, or explore for longer")
    if context.observed.breaks_ties_at_random:
        remedy = _("train for more episodes")
    if len(context.observed.returns) and context.model.success_reward:
        text = _("The table is all zeros, and the script never reached the goal")
        return Finding("zero_table", text, remedy)
    first = context.model.layout.actions[0]
    walk = _(" and walks {direction} forever", direction=action_label(first).lower())
    text = _(
        "The table is all zeros, so argmax picks action 0{walk}. No reward was "
        "ever seen, or the update never wrote one into this table",
        walk="" if move_of(first) == NO_MOVE else walk,
    )
    return Finding("zero_table", text, remedy)


def _no_reward(context: DiagnosisContext) -> Finding | None:
    if context.model.inexact_reason or context.observed.goals or context.is_from_elsewhere:
        return None
    if not _knows_no_goal(context) or not context.is_failing:
        return None
    text = _(
        "No step into the goal has learnt a value. The likely cause is that the "
        "goal was never reached"
    )
    initial = context.estimate.initial
    if initial is not None and initial.max() > 0:
        return Finding("no_reward", text, _("train for more episodes"))
    remedy = _("train for more episodes, with a table that starts at the goal's reward")
    return Finding("no_reward", text, remedy)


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


def impossible_value(context: DiagnosisContext) -> Finding | None:
    """Finds a value that no episode can earn, unless the update is known and so explains it."""
    if not context.has_values or context.observed.knows_update:
        return None
    initial, values, dynamics = context.estimate.initial, context.values, context.model.dynamics
    impossible = (np.isnan(values) | (values == np.inf)).any(axis=1) & context.live
    # A script that we saw learn may have started high, or have rewards of its own.
    if dynamics.reward[~dynamics.done].max(initial=0) <= 0 and not context.observed.is_learnt:
        most = max(dynamics.reward.max(), 0 if initial is None else initial.max(), 0)
        states = context.chain.states
        impossible[states] |= values[states].max(axis=1) > 1.1 * most + 0.1
    if not impossible.any():
        return None
    state = int(impossible.argmax())
    text = _(
        "There is a value of {value:.3g} in {cells}, which no episode here can "
        "earn. The likely causes are a high starting value that has not worn off, "
        "rewards that your loop changes, and a wrong update",
        value=values[state].max(),
        cells=format_states([state]),
    )
    remedy = _(
        "keep the learning rate and the discount from 0 to 1, and add no future "
        "value after terminated"
    )
    return Finding("impossible_value", text, remedy, (state,))


def bellman_gap(context: DiagnosisContext) -> Finding | None:
    """Guesses at a wrong update from the step into the goal. Observed steps tell that better."""
    if not context.has_values or context.is_observed:
        return None
    path, visits = context.path, context.estimate.visits
    chosen = context.values[path[0]].max(axis=1)
    rewards, wins = context.rewards[path], context.win_chances[path]
    right = rewards + context.next_values[path]
    # A sure step into the goal is worth its reward, whatever γ is. On slippery ice values are
    # noisy, so there it takes the mark of the double subtraction: everything is halved.
    is_off = (wins == 1) & (abs(chosen - right) > 0.1 * max(abs(rewards).max(), 1e-9))
    if (right > 0).any() and np.median(chosen[right > 0] / right[right > 0]) < 0.6:
        is_off |= (wins > 0) & (chosen < 0.9 * rewards)
    if visits is not None and visits.any():
        is_off &= visits[path] >= _ENOUGH_VISITS
    if not is_off.any():
        return None
    at = is_off.argmax()
    cells = (int(path[0][at]),)
    text = _(
        "These values do not satisfy the Bellman equation: the step into the goal "
        "from {cells} is worth {value:.2f}, where the equation gives {right:.2f}. "
        "The likely causes are too few updates, rewards that your loop changes, "
        "and a wrong update",
        cells=format_states(cells),
        value=chosen[at],
        right=right[at],
    )
    remedy = _(
        "if more training does not move it, check that the update is Q + alpha * "
        "(r + gamma * max Q' - Q), since subtracting Q twice halves each value"
    )
    return Finding("bellman", text, remedy, cells)


def undiscounted_ties(context: DiagnosisContext) -> Finding | None:
    """Finds moves from the start that tie because, with γ = 1, waiting costs nothing."""
    estimate, known = context.estimate, context.known_discount
    breaks_its_ties = estimate.kind == Q and estimate.actions is not None
    if not context.has_values or breaks_its_ties or (known is not None and known < 1):
        return None
    start = int(context.model.start.argmax())
    top = context.values[start].max()
    if not 0.01 * abs(context.rewards).max() < top < np.inf:
        return None
    backed_up = context.rewards + context.next_values
    q = estimate.table if estimate.kind == Q else backed_up
    # A table that plays perfectly may have been learnt with another γ than the one given.
    is_sure = known and (estimate.discount == 1 or not context.evaluation.near_ceiling)
    close = (0.02 if is_sure else 2e-4) * top
    tied = (abs(top - q[start]) <= close) & (abs(context.next_values[start] - top) <= close)
    tied &= (context.rewards[start] == 0) & (q[start] >= q[start].max() - close)
    if estimate.untried is not None and estimate.visits is not None:
        tied &= estimate.visits[start] > 0
    # A table that started with equal values ties as well. That shows in actions that are still
    # worth as much as the best although they lead to far less.
    earned = backed_up if estimate.kind == Q else backed_up.max(axis=1, keepdims=True)
    is_stale = (context.values >= top - close) & (earned < 0.9 * top) & context.live[:, None]
    is_uniform = estimate.kind == Q and np.ptp(q[context.live]) == 0
    if tied.sum() < 2 or is_uniform or (is_stale.any() and not known):
        return None

    fields = {"count": tied.sum(), "cells": format_states([start]), "value": top}
    if known:
        text = _(
            "A discount of 1 has tied the safe moves: {count} actions in {cells} are "
            "all worth {value:.2f}, so a detour looks as good as the way to the goal",
            **fields,
        )
    else:
        text = _(
            "{count} actions in {cells} are all worth {value:.2f}, the same as what "
            "comes after them, so a detour looks as good as the way to the goal. The "
            "likely cause is a discount of 1",
            **fields,
        )
    return Finding("undiscounted", text, _("use a discount below 1, such as 0.95"), (start,))
