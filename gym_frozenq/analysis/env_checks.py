"""The checks of `diagnose` that find a fault in the env, which no training mends."""

from collections.abc import Hashable

import numpy as np

from gym_frozenq.analysis.ceilings import best_success
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.evaluation_result import LOW_CEILING, format_small_chance
from gym_frozenq.analysis.findings import Finding, format_states
from gym_frozenq.analysis.markov_chain import MarkovChain
from gym_frozenq.lake.graph import UNREACHED, default_time_limit
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import key_of

_WELL_BELOW = 0.7  # of the ceiling
_LOST_TO_MERGING = 0.1  # of the optimal policy's return


def hard_goal(context: DiagnosisContext) -> Finding | None:
    """Finds a goal that the map or the time limit keeps even the best policy from."""
    model, capped = context.model, context.evaluation.best_success
    if capped is None:
        return None
    steps = model.steps_to_goal[model.start > 0]
    if (steps == UNREACHED).all():
        text = _("No path leads from the start to the goal")
        return Finding("unreachable", text, _("change some holes or walls to ice (F)"))

    limit, nearest = model.time_limit, steps[steps != UNREACHED].min()
    layout, fitting = model.layout, 14 * int(steps.max())
    if layout.is_lake:
        fitting = default_time_limit(layout.desc, layout.physics.tile_table)
    more_time = _("make the env with max_episode_steps={fitting}", fitting=fitting)
    if limit and limit < nearest:
        text = _(
            "The time limit of {limit} steps puts the goal out of reach, as it is "
            "{steps} steps away",
            limit=limit,
            steps=nearest,
        )
        return Finding("out_of_reach", text, more_time)

    allowed = best_success(model, fitting) if limit and limit < fitting else capped
    if allowed < LOW_CEILING:
        text = _(
            "Even the best policy almost never reaches the goal here (in {ceiling} of "
            "episodes), so there is next to nothing to learn from",
            ceiling=format_small_chance(allowed),
        )
        remedy = _("use a map with fewer holes, or ice that slips less")
        return Finding("low_ceiling", text, remedy)
    if capped >= 0.8 * allowed:
        return None
    text = _(
        "The time limit of {limit} steps caps success at {capped:.0%}, where this "
        "lake allows {allowed:.0%} with more time",
        limit=limit,
        capped=capped,
        allowed=allowed,
    )
    return Finding("time_limit", text, more_time)


def misleading_rewards(context: DiagnosisContext) -> Finding | None:
    """Finds rewards and a γ for which the optimal policy often misses the goal."""
    allowed = context.evaluation.best_success or 0.0
    if allowed < LOW_CEILING or context.evaluation.near_ceiling or context.observed.adds_rewards:
        return None
    reference = context.reference.success or 0.0
    if reference >= _WELL_BELOW * allowed:
        return None
    text = _(
        "With these rewards and a discount of {discount:g}, even the optimal "
        "policy reaches the goal in only {reference:.0%} of episodes, where "
        "{allowed:.0%} is possible for a policy that aims only at the goal",
        discount=context.discount,
        reference=reference,
        allowed=allowed,
    )
    remedy = _(
        "make the goal pay more, or falling in cost more than walking on, or raise the discount"
    )
    return Finding("rewards", text, remedy)


def merged_states(context: DiagnosisContext) -> Finding | None:
    """Finds states that give one observation, if the policy does worse than one that sees them."""
    layout, evaluation = context.model.layout, context.evaluation
    if not layout.hides_states or evaluation.near_ceiling:
        return None
    if evaluation.is_within(_LOST_TO_MERGING, context.reference.mean_return):
        return None
    alike: dict[Hashable, list[int]] = {}
    for state in np.flatnonzero(layout.live).tolist():
        alike.setdefault(key_of(layout.observation_of(state)), []).append(state)
    groups = [states for states in alike.values() if len(states) > 1]
    in_conflict = _without_a_common_best_action(context, groups)
    time_spent = np.zeros(layout.n_states)
    time_spent[context.chain.states] = sum(context.chain.occupancy)
    cells = tuple(max(in_conflict or groups, key=lambda states: time_spent[states].sum()))

    got, best = context.scores()
    fields = {"cells": format_states(cells), "got": got, "best": best}
    if in_conflict:
        text = _(
            "The agent cannot tell {cells} apart, because they give the same "
            "observation, and no one action is best in all of them. Its policy has "
            "{got}, where {best} is possible for an agent that sees the state",
            **fields,
        )
        remedy = _("give each of these states an observation of its own")
        return Finding("merged_states", text, remedy, cells)
    text = _(
        "The policy has {got}, where {best} is possible. The agent cannot tell "
        "{cells} apart, but a table can still be optimal here",
        **fields,
    )
    return Finding("merged_states", text, context.train_on(), cells)


def _without_a_common_best_action(
    context: DiagnosisContext, groups: list[list[int]]
) -> list[list[int]]:
    q = context.optimum.q
    is_best = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    # A state that no optimal policy visits can take whichever action suits the others.
    any_optimal = MarkovChain(context.model, is_best / is_best.sum(axis=1, keepdims=True))
    is_needed = np.isin(np.arange(len(q)), any_optimal.states)
    needed = ([state for state in states if is_needed[state]] for states in groups)
    return [states for states in needed if not is_best[states].all(axis=0).any()]
