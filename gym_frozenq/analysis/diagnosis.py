"""Answers "why is it not learning?". A cause is stated only where the evidence proves it."""

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.env_checks import hard_goal, merged_states, misleading_rewards
from gym_frozenq.analysis.evaluation import read_arguments
from gym_frozenq.analysis.findings import Finding, Findings, format_states
from gym_frozenq.analysis.table_checks import (
    bellman_gap,
    impossible_value,
    nothing_learnt,
    one_row,
    undiscounted_ties,
)
from gym_frozenq.lake.graph import UNREACHED, bfs_on_edges
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.mdp.estimate import one_hot

_POOR_SAMPLED_SUCCESS = 0.1
_OFTEN_STUCK = 0.02  # of the episodes
_CHECK_FIRST = N_("check your update and, if it is as you meant it, train for more episodes")


@in_its_language
def diagnose(
    env: Env,
    q: object,
    *,
    language: str | None = None,
    discount: float | None = None,
    live: bool = False,
) -> list[Finding]:
    """Returns what is wrong with what was learnt or with its env; nothing, if all is well.

    Args:
        env: Any env with a `P`. Unless `live` is true, it is left as it was.
        q: Anything that `evaluate` takes.
        language: "en" or "es". By default, the language that `set_language` chose, or English.
        discount: The γ that `q` was learnt with, if it does not know that itself.
        live: As for `evaluate`.

    Example:
        >>> import gymnasium as gym
        >>> [each.kind for each in diagnose(gym.make("FrozenLake-v1"), np.zeros((16, 4)))]
        ['zero_table']
    """
    context = DiagnosisContext(*read_arguments(env, q, discount, live))
    if inexact_reason := context.model.inexact_reason:
        all_clear = _(
            "No problem was found, but only a few checks could run, because {reason}.",
            reason=inexact_reason.text(),
        )
    else:
        all_clear = _("No problem was found.")
    return Findings(findings_of(context), all_clear)


def findings_of(context: DiagnosisContext) -> list[Finding]:
    """Does what `diagnose` does. The env's faults come first, since no training mends them."""
    if context.model.inexact_reason:
        if context.estimate.is_baseline:
            return []
        return _found(nothing_learnt(context) or _poor_sample(context))
    of_env = _found(hard_goal(context))
    if context.evaluation.best_success == 0 or context.estimate.is_baseline:
        return of_env
    of_env += _found(misleading_rewards(context), merged_states(context))
    if blank := one_row(context) or nothing_learnt(context):
        return [*of_env, blank]
    wrong_value = impossible_value(context) or bellman_gap(context)
    ties = undiscounted_ties(context)
    causes = _found(wrong_value, ties, _trap(context, is_tied=ties is not None))
    return of_env + (causes or _found(_only_explores(context) or _unfinished(context)))


def _found(*findings: Finding | None) -> list[Finding]:
    return [each for each in findings if each]


def _trap(context: DiagnosisContext, *, is_tied: bool) -> Finding | None:
    """Finds states that the policy never leaves."""
    if context.evaluation.timeout < _OFTEN_STUCK:
        return None
    chain = context.chain
    stuck = chain.occupancy[1] * chain.trapped
    if stuck.sum() < _OFTEN_STUCK or not context.is_failing:
        return None
    if context.evaluation.success is None and context.reference.timeout > 1 - _OFTEN_STUCK:
        return None  # the task is not meant to end
    likeliest = np.arange(len(stuck)) == stuck.argmax()
    trap = bfs_on_edges(likeliest, chain.tails, chain.heads) != UNREACHED
    cells = tuple(chain.states[trap].tolist())
    where = {"cells": format_states(cells), "share": stuck.sum()}
    if stuck[~trap].sum() >= 0.005:
        text = _(
            "The policy gets stuck for ever in {share:.0%} of episodes. That happens "
            "in several places, most often in {cells}",
            **where,
        )
    elif len(cells) == 1:
        text = _(
            "The policy stays for ever in {cells}, as when it pushes at a wall, in "
            "{share:.0%} of episodes",
            **where,
        )
    else:
        text = _("The policy cycles for ever through {cells}, in {share:.0%} of episodes", **where)

    remedy = _("train for more episodes")
    if context.observed.has_fault:
        remedy = _("correct the fault in your loop first, and then run the script again")
    elif context.is_from_elsewhere:
        remedy = _("it was not trained in these episodes, so check where and how it was made")
    elif context.observed.fits_no_rule and not is_tied:
        remedy = _(_CHECK_FIRST)
    elif context.has_values and not context.values[list(cells)].any():
        text += ". " + _(
            "All the values there are still 0, because the reward has not spread that far yet"
        )
    elif is_tied:
        remedy = _("break the ties that a discount of 1 makes")
    else:
        text += ". " + _("The likely cause is that learning is not finished")
    if context.may_ignore_truncation and context.model.time_limit:
        remedy += _(", and end your loop on truncated too")
    return Finding("wall" if len(cells) == 1 else "cycle", text, remedy, cells)


def _only_explores(context: DiagnosisContext) -> Finding | None:
    """Finds a policy of chances that would do well if it always took its likeliest action."""
    chances = context.estimate.table
    if context.estimate.is_greedy or not context.is_failing:
        return None
    greedy = context.evaluation_of(one_hot(chances.argmax(axis=1), chances.shape[1]))
    if context.falls_short(greedy):
        return None
    text = _(
        "This policy acts at random some of the time, and that holds it at {got}. "
        "Always taking its likeliest action would give {greedy}",
        got=context.score(context.evaluation),
        greedy=context.score(greedy),
    )
    return Finding("exploring", text, _("to judge what was learnt, pass policy.argmax(axis=1)"))


def _unfinished(context: DiagnosisContext) -> Finding | None:
    """Reports a poor policy that nothing else explains, and where it loses most."""
    if context.observed.has_fault or context.is_from_elsewhere or not context.is_failing:
        return None
    chain, optimum = context.chain, context.optimum
    taken = (context.policy * optimum.q)[chain.states].sum(axis=1)
    loss = sum(chain.occupancy) * (optimum.v[chain.states] - taken)
    cells, (got, best) = (int(chain.states[loss.argmax()]),), context.scores()
    text = _(
        "The policy has {got}, where {best} is possible. Its costliest choice is in {cells}",
        got=got,
        best=best,
        cells=format_states(cells),
    )
    if context.observed.fits_no_rule:
        return Finding("unfinished", text, _(_CHECK_FIRST), cells)
    text += ". " + _("The likely cause is that learning is not finished")
    return Finding("unfinished", text, context.train_on(), cells)


def _poor_sample(context: DiagnosisContext) -> Finding | None:
    """Reports a very low sampled success. With no model there is no optimum to compare with."""
    success, reason = context.evaluation.success, context.model.inexact_reason
    if not reason or success is None or success >= _POOR_SAMPLED_SUCCESS or context.script_lead > 0:
        return None
    text = _(
        "The policy has {got} in sampled episodes. It cannot be compared with the "
        "optimal one, because {reason}",
        got=_("a success of {success:.0%}", success=success),
        reason=reason.text(),
    )
    return Finding("no_model", text, _("for a full diagnosis, pass the env without that part"))
