"""Answers "why is it not learning?". A cause is stated only where the evidence proves it."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.ceilings import best_success
from gym_frozenq.analysis.context import Case
from gym_frozenq.analysis.evaluation import prepared
from gym_frozenq.analysis.evaluation_result import LOW_CEILING, rare
from gym_frozenq.analysis.findings import Finding, Findings
from gym_frozenq.analysis.markov_chain import Chain
from gym_frozenq.analysis.table_checks import table_faults, undiscounted, unlearnt
from gym_frozenq.lake.routes import UNREACHED, fitting_limit, spread_along
from gym_frozenq.locales import check_language, in_its_language, say
from gym_frozenq.mdp.estimate import CHANCES, one_hot
from gym_frozenq.mdp.layout import key_of

_WELL_BELOW = 0.7  # of the ceiling
_POOR_SAMPLED_SUCCESS = 0.1
_LOST_TO_MERGING = 0.1  # of the optimal policy's return


@in_its_language
def diagnose(
    env: Env,
    q: Any,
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
    case = Case(*prepared(env, q, discount, live), check_language(language))
    if doubt := case.model.doubt:
        all_clear = say("finding.none_sampled", case.language, reason=doubt.text(case.language))
    else:
        all_clear = say("finding.none", case.language)
    return Findings(findings_of(case), all_clear)


def findings_of(case: Case) -> list[Finding]:
    """Does what `diagnose` does. The env's faults come first, since no training mends them."""
    if case.model.doubt:
        return [] if case.estimate.is_baseline else list(unlearnt(case)) or list(_poor_sample(case))
    findings = list(_env_faults(case))
    if case.evaluation.best_success == 0 or case.estimate.is_baseline:
        return findings
    findings += [*_rewards(case), *_merged_states(case)]
    causes = list(unlearnt(case))
    if not causes:
        ties = list(undiscounted(case))
        causes = [*table_faults(case), *ties, *_traps(case, is_tied=bool(ties))]
    return findings + (causes or list(_shortfall(case)))


def _env_faults(case: Case) -> Iterator[Finding]:
    model, capped = case.model, case.evaluation.best_success
    if capped is None:
        return
    steps, limit = model.steps_to_goal[model.start > 0], model.time_limit
    if (steps == UNREACHED).all():
        yield case.say("unreachable")
        return
    nearest = steps[steps != UNREACHED].min()
    fitting = fitting_limit(model.layout.desc) if model.layout.is_lake else 14 * int(steps.max())
    if limit and limit < nearest:
        yield case.say("out_of_reach", limit=limit, steps=nearest, fitting=fitting)
        return
    allowed = best_success(model, fitting) if limit and limit < fitting else capped
    if allowed < LOW_CEILING:
        yield case.say("low_ceiling", ceiling=rare(allowed))
    elif capped < 0.8 * allowed:
        yield case.say("time_limit", limit=limit, capped=capped, allowed=allowed, fitting=fitting)


def _rewards(case: Case) -> Iterator[Finding]:
    allowed = case.evaluation.best_success
    if allowed is not None and allowed >= LOW_CEILING and not case.evaluation.near_ceiling:
        reference = case.reference.success or 0.0
        if reference < _WELL_BELOW * allowed:
            yield case.say("rewards", discount=case.discount, reference=reference, allowed=allowed)


def _merged_states(case: Case) -> Iterator[Finding]:
    """Finds states that give one observation, if the policy does worse than one that sees them."""
    layout, evaluation = case.model.layout, case.evaluation
    if not layout.hides_states or evaluation.near_ceiling:
        return
    if evaluation.is_within(_LOST_TO_MERGING, case.reference.mean_return):
        return
    alike: dict[Hashable, list[int]] = {}
    for state in np.flatnonzero(layout.live).tolist():
        alike.setdefault(key_of(layout.observation_of(state)), []).append(state)
    groups = [states for states in alike.values() if len(states) > 1]
    q = case.optimum.q
    is_best = np.isclose(q, q.max(axis=1, keepdims=True), rtol=1e-9, atol=0)
    # A state that no optimal policy visits can take whichever action suits the others.
    is_needed = np.zeros(layout.n_states, bool)
    is_needed[Chain(case.model, is_best / is_best.sum(axis=1, keepdims=True)).states] = True
    needed = ([state for state in states if is_needed[state]] for states in groups)
    in_conflict = [states for states in needed if not is_best[states].all(axis=0).any()]
    time_spent = np.zeros(layout.n_states)
    time_spent[case.chain.states] = sum(case.chain.occupancy)
    named = max(in_conflict or groups, key=lambda states: time_spent[states].sum())
    text = "merged_states" if in_conflict else "merged_states.harmless"
    remedy = "" if in_conflict else "unfinished.remedy"
    yield case.say("merged_states", named, text=text, remedy=remedy, **_scores(case))


def _scores(case: Case) -> dict[str, str]:
    """Puts the policy's figure beside the best possible one, which the reports show too."""
    got = case.evaluation
    best = replace(got, success=got.best_success, mean_return=got.best_return or 0.0, later={})
    return {"got": case.score(got), "best": case.score(best)}


def _traps(case: Case, *, is_tied: bool) -> Iterator[Finding]:
    chain = case.chain
    if case.evaluation.timeout < 0.02:
        return
    stuck = chain.occupancy[1] * chain.trapped
    if stuck.sum() < 0.02 or not case.is_failing:
        return
    likeliest = np.arange(len(stuck)) == stuck.argmax()
    trap = spread_along(likeliest, chain.tails, chain.heads) != UNREACHED
    cells, cause = chain.states[trap], "" if is_tied else "stuck.likely"
    remedy = "stuck.tied.remedy" if is_tied else "stuck.remedy"
    if case.has_faulty_update:
        cause, remedy = "", "stuck.faulty.remedy"
    elif case.has_values and not case.held[cells].any():
        cause, remedy = "stuck.unspread", "stuck.remedy"
    kind = "wall" if len(cells) == 1 else "cycle"
    text = "stuck.many" if stuck[~trap].sum() >= 0.005 else kind  # the share is that of all traps
    loop = say("stuck.loop", case.language) if case.is_in_users_loop else ""
    yield case.say(kind, cells, text=text, cause=cause, remedy=remedy, share=stuck.sum(), loop=loop)


def _shortfall(case: Case) -> Iterator[Finding]:
    if not case.is_failing:
        return
    estimate, chain, optimum = case.estimate, case.chain, case.optimum
    if estimate.kind == CHANCES and not estimate.is_greedy:
        greedy = case.evaluation_of(one_hot(estimate.table.argmax(axis=1), estimate.table.shape[1]))
        if not case.falls_short(greedy):
            yield case.say("exploring", got=case.score(case.evaluation), greedy=case.score(greedy))
            return
    taken = (case.policy * optimum.q)[chain.states].sum(axis=1)
    loss = sum(chain.occupancy) * (optimum.v[chain.states] - taken)
    yield case.say("unfinished", [chain.states[loss.argmax()]], **_scores(case))


def _poor_sample(case: Case) -> Iterator[Finding]:
    """With no model there is no optimum to compare with, but a plain failure is still said."""
    success, doubt = case.evaluation.success, case.model.doubt
    if doubt and success is not None and success < _POOR_SAMPLED_SUCCESS:
        got = say("score.success", case.language, success)
        yield case.say("no_model", got=got, reason=doubt.text(case.language))
