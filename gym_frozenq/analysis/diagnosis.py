"""Answers "why is it not learning?". A cause is stated only where the evidence proves it."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.ceilings import best_success
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.evaluation import read_arguments
from gym_frozenq.analysis.evaluation_result import LOW_CEILING, format_small_chance
from gym_frozenq.analysis.findings import Finding, Findings
from gym_frozenq.analysis.markov_chain import MarkovChain
from gym_frozenq.analysis.table_checks import nothing_learnt, table_faults, undiscounted_ties
from gym_frozenq.lake.routes import UNREACHED, bfs_on_edges, fitting_limit
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.mdp.estimate import CHANCES, one_hot
from gym_frozenq.mdp.layout import key_of

_WELL_BELOW = 0.7  # of the ceiling
_POOR_SAMPLED_SUCCESS = 0.1
_LOST_TO_MERGING = 0.1  # of the optimal policy's return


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
        return list(nothing_learnt(context)) or list(_poor_sample(context))
    findings = list(_env_faults(context))
    if context.evaluation.best_success == 0 or context.estimate.is_baseline:
        return findings
    findings += [*_rewards(context), *_merged_states(context)]
    causes = list(nothing_learnt(context))
    if not causes:
        ties = list(undiscounted_ties(context))
        causes = [*table_faults(context), *ties, *_traps(context, is_tied=bool(ties))]
    return findings + (causes or list(_shortfall(context)))


def _env_faults(context: DiagnosisContext) -> Iterator[Finding]:
    model, capped = context.model, context.evaluation.best_success
    if capped is None:
        return
    steps, limit = model.steps_to_goal[model.start > 0], model.time_limit
    if (steps == UNREACHED).all():
        yield context.finding(
            "unreachable",
            text=N_("No path leads from the start to the goal"),
            remedy=N_("change some holes or walls to ice (F)"),
        )
        return
    nearest = steps[steps != UNREACHED].min()
    fitting = fitting_limit(model.layout.desc) if model.layout.is_lake else 14 * int(steps.max())
    if limit and limit < nearest:
        yield context.finding(
            "out_of_reach",
            text=N_(
                "The time limit of {limit} steps puts the goal out of reach, as it is "
                "{steps} steps away"
            ),
            remedy=N_("make the env with max_episode_steps={fitting}"),
            limit=limit,
            steps=nearest,
            fitting=fitting,
        )
        return
    allowed = best_success(model, fitting) if limit and limit < fitting else capped
    if allowed < LOW_CEILING:
        yield context.finding(
            "low_ceiling",
            text=N_(
                "Even the best policy almost never reaches the goal here (in {ceiling} of "
                "episodes), so there is next to nothing to learn from"
            ),
            remedy=N_("use a map with fewer holes, or ice that slips less"),
            ceiling=format_small_chance(allowed),
        )
    elif capped < 0.8 * allowed:
        yield context.finding(
            "time_limit",
            text=N_(
                "The time limit of {limit} steps caps success at {capped:.0%}, where this "
                "lake allows {allowed:.0%} with more time"
            ),
            remedy=N_("make the env with max_episode_steps={fitting}"),
            limit=limit,
            capped=capped,
            allowed=allowed,
            fitting=fitting,
        )


def _rewards(context: DiagnosisContext) -> Iterator[Finding]:
    allowed = context.evaluation.best_success
    if allowed is not None and allowed >= LOW_CEILING and not context.evaluation.near_ceiling:
        reference = context.reference.success or 0.0
        if reference < _WELL_BELOW * allowed:
            yield context.finding(
                "rewards",
                text=N_(
                    "With these rewards and a discount of {discount:g}, even the optimal "
                    "policy reaches the goal in only {reference:.0%} of episodes, where "
                    "{allowed:.0%} is possible for a policy that aims only at the goal"
                ),
                remedy=N_(
                    "make the goal pay more, or falling in cost more than walking on, or raise "
                    "the discount"
                ),
                discount=context.discount,
                reference=reference,
                allowed=allowed,
            )


def _merged_states(context: DiagnosisContext) -> Iterator[Finding]:
    """Finds states that give one observation, if the policy does worse than one that sees them."""
    layout, evaluation = context.model.layout, context.evaluation
    if not layout.hides_states or evaluation.near_ceiling:
        return
    if evaluation.is_within(_LOST_TO_MERGING, context.reference.mean_return):
        return
    alike: dict[Hashable, list[int]] = {}
    for state in np.flatnonzero(layout.live).tolist():
        alike.setdefault(key_of(layout.observation_of(state)), []).append(state)
    groups = [states for states in alike.values() if len(states) > 1]
    q = context.optimum.q
    is_best = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    # A state that no optimal policy visits can take whichever action suits the others.
    any_optimal = MarkovChain(context.model, is_best / is_best.sum(axis=1, keepdims=True))
    is_needed = np.isin(np.arange(layout.n_states), any_optimal.states)
    needed = ([state for state in states if is_needed[state]] for states in groups)
    in_conflict = [states for states in needed if not is_best[states].all(axis=0).any()]
    time_spent = np.zeros(layout.n_states)
    time_spent[context.chain.states] = sum(context.chain.occupancy)
    named = max(in_conflict or groups, key=lambda states: time_spent[states].sum())
    text = (
        N_(
            "The agent cannot tell {cells} apart, because they give the same "
            "observation, and no one action is best in all of them. Its policy has "
            "{got}, where {best} is possible for an agent that sees the state"
        )
        if in_conflict
        else N_(
            "The policy has {got}, where {best} is possible. The agent cannot tell "
            "{cells} apart, but a table can still be optimal here"
        )
    )
    remedy = (
        N_("give each of these states an observation of its own")
        if in_conflict
        else N_("train for more episodes, with a learning rate that falls and a discount near 0.99")
    )
    yield context.finding("merged_states", named, text=text, remedy=remedy, **_scores(context))


def _scores(context: DiagnosisContext) -> dict[str, str]:
    """Puts the policy's figure beside the best possible one, which the reports show too."""
    got = context.evaluation
    best = replace(got, success=got.best_success, mean_return=got.best_return or 0.0, later={})
    return {"got": context.score(got), "best": context.score(best)}


def _traps(context: DiagnosisContext, *, is_tied: bool) -> Iterator[Finding]:
    chain = context.chain
    if context.evaluation.timeout < 0.02:
        return
    stuck = chain.occupancy[1] * chain.trapped
    if stuck.sum() < 0.02 or not context.is_failing:
        return
    likeliest = np.arange(len(stuck)) == stuck.argmax()
    trap = bfs_on_edges(likeliest, chain.tails, chain.heads) != UNREACHED
    cells, cause = (
        chain.states[trap],
        "" if is_tied else N_("The likely cause is that learning is not finished"),
    )
    remedy = (
        N_("break the ties that a discount of 1 makes{loop}")
        if is_tied
        else N_("train for more episodes{loop}")
    )
    if context.has_faulty_update:
        cause, remedy = "", N_("correct the update first, and then run the script again")
    elif context.has_values and not context.values[cells].any():
        cause, remedy = (
            N_("All the values there are still 0, because the reward has not spread that far yet"),
            N_("train for more episodes{loop}"),
        )
    kind, text = (
        (
            "wall",
            N_(
                "The policy stays for ever in {cells}, as when it pushes at a wall, in "
                "{share:.0%} of episodes"
            ),
        )
        if len(cells) == 1
        else ("cycle", N_("The policy cycles for ever through {cells}, in {share:.0%} of episodes"))
    )
    if stuck[~trap].sum() >= 0.005:  # the share is that of all traps
        text = N_(
            "The policy gets stuck for ever in {share:.0%} of episodes. That happens "
            "in several places, most often in {cells}"
        )
    loop = _(", and end your loop on truncated too") if context.is_in_users_loop else ""
    yield context.finding(
        kind, cells, text=text, cause=cause, remedy=remedy, share=stuck.sum(), loop=loop
    )


def _shortfall(context: DiagnosisContext) -> Iterator[Finding]:
    if not context.is_failing:
        return
    estimate, chain, optimum = context.estimate, context.chain, context.optimum
    if estimate.kind == CHANCES and not estimate.is_greedy:
        greedy = context.evaluation_of(
            one_hot(estimate.table.argmax(axis=1), estimate.table.shape[1])
        )
        if not context.falls_short(greedy):
            yield context.finding(
                "exploring",
                text=N_(
                    "This policy acts at random some of the time, and that holds it at {got}. "
                    "Always taking its likeliest action would give {greedy}"
                ),
                remedy=N_("to judge what was learnt, pass policy.argmax(axis=1)"),
                got=context.score(context.evaluation),
                greedy=context.score(greedy),
            )
            return
    taken = (context.policy * optimum.q)[chain.states].sum(axis=1)
    loss = sum(chain.occupancy) * (optimum.v[chain.states] - taken)
    yield context.finding(
        "unfinished",
        [chain.states[loss.argmax()]],
        text=N_(
            "The policy has {got}, where {best} is possible. Its costliest choice is "
            "in {cells}. The likely cause is that learning is not finished"
        ),
        remedy=N_(
            "train for more episodes, with a learning rate that falls and a discount near 0.99"
        ),
        **_scores(context),
    )


def _poor_sample(context: DiagnosisContext) -> Iterator[Finding]:
    """Reports a very low sampled success. With no model there is no optimum to compare with."""
    success, inexact_reason = context.evaluation.success, context.model.inexact_reason
    if inexact_reason and success is not None and success < _POOR_SAMPLED_SUCCESS:
        got = _("a success of {success:.0%}", success=success)
        yield context.finding(
            "no_model",
            text=N_(
                "The policy has {got} in sampled episodes. It cannot be compared with the "
                "optimal one, because {reason}"
            ),
            remedy=N_("for a full diagnosis, pass the env without that part"),
            got=got,
            reason=inexact_reason.text(),
        )
