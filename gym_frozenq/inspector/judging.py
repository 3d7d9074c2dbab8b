"""Judges what a script learnt, as the script follows it, beside what its episodes achieved."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import TAXI, Env, family_of, is_procedural
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.diagnosis import findings_of
from gym_frozenq.analysis.env_checks import hard_goal, misleading_rewards
from gym_frozenq.analysis.evaluation_result import Evaluation, falls_just_short
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.analysis.observed import Observed
from gym_frozenq.analysis.table_checks import undiscounted_ties
from gym_frozenq.inspector.value_check import ValueGap, planning_fault, value_gap
from gym_frozenq.lake.outcomes import LOST, WON
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _, ngettext
from gym_frozenq.mdp.estimate import VALUES, Estimate, Q, one_hot


class Judgement(NamedTuple):
    """What the report says of a learner's results. With no model, that is only its episodes.

    Attributes:
        estimate: What was learnt, with the policy that the script makes of it.
        script_lead: 1 if its last episodes clearly beat `evaluation`, -1 if they trail it, or 0.
        gap: How far planned or predicted values are from the true ones.
    """

    observed: Observed = Observed()
    estimate: Estimate | None = None
    evaluation: Evaluation | None = None
    script_lead: int = 0
    gap: ValueGap | None = None
    findings: Sequence[Finding] = ()

    @property
    def discount(self) -> float | None:
        """The script's γ, or the one for which its values are the true ones."""
        return self.gap.discount if self.gap else self.observed.discount

    def figures(self) -> dict[str, Any]:
        """Returns its part of `report.json`."""
        judged, seen = self.evaluation, self.observed
        last = {
            "count": len(seen.returns),
            "success": self._last_success(),
            "mean_return": _finite(seen.mean_return) if len(seen.returns) else None,
        }
        return {
            "success": judged and judged.success,
            "best_success": judged and judged.best_success,
            "mean_return": judged and _finite(judged.mean_return),
            "exact": judged and judged.exact,
            "last_episodes": last,
            "agrees_with_log": self.script_lead == 0 if judged and last["count"] else None,
            "values": self.gap and self.gap.figures(),
            "findings": list(map(str, self.findings)),
        }

    def lines(self) -> list[str]:
        """Returns it in words, all but the findings."""
        lines = [self._last_episodes()] if len(self.observed.returns) else []
        if self.gap and self.evaluation:  # without one, a finding explains the gap
            lines.append(self.gap.text())
            if self.gap.is_sampled and not self.gap.is_close:
                lines.append(_("Values that are learnt from episodes are only estimates."))
        if self.evaluation and self.estimate:
            lines += self._policy(self.evaluation, self.estimate)
        return lines

    def _last_success(self) -> float | None:
        endings, judged = self.observed.endings, self.evaluation
        is_told = WON in endings or LOST in endings or (judged and judged.success is not None)
        return self.observed.success if is_told and len(endings) else None

    def _last_episodes(self) -> str:
        seen, success, scores = self.observed, self._last_success(), []
        if success is not None:
            scores.append(_("a success of {success:.0%}", success=success))
        if success is None or not math.isclose(success, seen.mean_return):
            scores.append(_("a mean return of {mean:.4g}", mean=seen.mean_return))
        return ngettext(
            "The script played {n} episode, which had {scores}.",
            "The script's last {n} episodes had {scores}.",
            len(seen.returns),
            scores=_(" and ").join(scores),
        )

    def _policy(self, judged: Evaluation, estimate: Estimate) -> list[str]:
        is_solved = self.gap and self.gap.is_optimal and judged.near_ceiling
        if estimate.kind == VALUES and not is_solved:
            return [
                _(
                    "Taking the first best action by these values would give {scores}.",
                    scores=_scores(judged),
                )
            ]
        if self.script_lead > 0:
            return [
                _(
                    "By our calculation its final policy has {scores}, but the script did better. "
                    "It may explore, still be learning, or choose in a way that we did not see.",
                    scores=_scores(judged),
                )
            ]
        lines = [_verdict(judged)]
        if estimate.chances is not None and self.observed.keeps_to_mask:
            lines.append(_("That is with only the actions that action_mask allows."))
        if estimate.chances is not None and self.observed.breaks_ties_at_random:
            lines.append(_("That is with ties broken at random, as your script does."))
        if self.script_lead < 0:
            lines.append(
                _(
                    "The script did worse, as it can if it explores, is still learning, or stops "
                    "episodes early."
                )
            )
        if judged.is_lake and falls_just_short(judged):
            lines.append(
                _(
                    "Even an optimal table can get less than the best possible, which has no "
                    "discount and lets a policy count the steps left."
                )
            )
        return lines


def judge(env: Env, q: object, observed: Observed) -> Judgement:
    """Judges `q`, which may be None, on the outermost env that the script stepped."""
    if q is None or not has_model(env) or is_procedural(env):  # its last map alone would mislead
        return Judgement(observed)
    env_info = EnvInfo(env)
    estimate = _as_followed(estimate_of(q, env_info, observed.discount), env_info, observed)
    context = DiagnosisContext(env_info, estimate, observed.discount, observed=observed)
    was_stepped = observed.is_learnt or len(observed.returns)
    if estimate.kind == VALUES or (context.has_values and not was_stepped):
        return _judge_values(context, q)
    findings = findings_of(context)
    return Judgement(observed, estimate, context.evaluation, context.script_lead, None, findings)


def _judge_values(context: DiagnosisContext, q: object) -> Judgement:
    """Values may be those of any policy, and the script need not act by them as we would."""
    env_info, observed, model = context.env_info, context.observed, context.model
    gap, findings = None, []
    if not model.inexact_reason and not model.layout.hides_states:
        gap = value_gap(context)
        if fault := planning_fault(context, gap):
            return Judgement(observed, context.estimate, gap=gap, findings=[fault])
    if gap and gap.is_optimal:
        estimate = estimate_of(q, env_info, gap.discount)
        context = DiagnosisContext(env_info, estimate, gap.discount, observed=observed)
        ties = undiscounted_ties(context) if context.is_failing else None
        findings = list(filter(None, (hard_goal(context), misleading_rewards(context), ties)))
    return Judgement(
        observed, context.estimate, context.evaluation, context.script_lead, gap, findings
    )


def _action_mask(env_info: EnvInfo) -> Mask | None:
    """Returns the allowed actions of every state, if the env can tell them without a visit."""
    env, layout = env_info.env, env_info.layout
    if family_of(env) != TAXI:
        return layout.action_mask
    return np.array(list(map(env.get_wrapper_attr("action_mask"), range(layout.n_states))), bool)


def _as_followed(estimate: Estimate, env_info: EnvInfo, observed: Observed) -> Estimate:
    """Gives a Q-table the policy that the script was seen to make of it."""
    mask = _action_mask(env_info) if observed.keeps_to_mask else None
    if estimate.kind != Q or (mask is None and not observed.breaks_ties_at_random):
        return estimate
    table = np.nan_to_num(estimate.table, nan=np.inf)  # argmax takes NaN for the highest
    if mask is not None:
        table = np.where(mask, table, -np.inf)
    if observed.breaks_ties_at_random:
        is_best = table == table.max(axis=1, keepdims=True)
        return estimate._replace(chances=is_best / is_best.sum(axis=1, keepdims=True), act=None)
    actions = table.argmax(axis=1)
    return estimate._replace(actions=actions, chances=one_hot(actions, table.shape[1]), act=None)


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _scores(judged: Evaluation) -> str:
    """Names the figures that the script's own episodes can differ in."""
    scores = []
    if judged.success is not None:
        scores.append(_("a success of {success:.0%}", success=judged.success))
    if not math.isfinite(judged.mean_return):
        scores.append(_("episodes that never end"))
    elif not judged.is_lake:
        scores.append(_("a mean return of {mean:.4g}", mean=judged.mean_return))
    return _(" and ").join(scores)


def _verdict(judged: Evaluation) -> str:
    success, mean, told = judged.success, judged.mean_return, []
    if success is not None and judged.best_success is None:
        told.append(_("Its policy has a success of {success:.1%}.", success=success))
    elif success is not None:
        told.append(
            _(
                "Its policy has a success of {success:.1%}, and the best possible is {best:.1%}.",
                success=success,
                best=judged.best_success,
            )
        )
    if not math.isfinite(mean):
        told.append(_("Some of its policy's episodes would never end."))
    elif not judged.is_lake:
        best = judged.best_return
        told.append(
            _("Its mean return is {mean:.4g}.", mean=mean)
            if best is None
            else _(
                "Its mean return is {mean:.4g}, and the best possible is {best:.4g}.",
                mean=mean,
                best=best,
            )
        )
    if judged.doubt:
        told.append(
            _("This is sampled and not exact, because {reason}.", reason=judged.doubt.text())
        )
    return " ".join(told)
