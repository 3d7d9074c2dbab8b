"""Says how far a planner's or a predictor's values are from the true ones.

Values need not be meant as the optimal ones, so a gap is stated as a fact. There is a finding only
where no policy at all has these values.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.analysis.policy_iteration import policy_values
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import one_hot

OPTIMAL, RANDOM, FOLLOWED, OTHER = "optimal", "random", "followed", "other"
_TARGETS = {
    OPTIMAL: N_("the optimal values"),
    RANDOM: N_("the true values of the random policy"),
    FOLLOWED: N_("the true values of the policy that its steps show"),
    OTHER: N_("the true values of a policy that is not optimal"),
}
_EQUAL, _CLOSE = 1e-4, 0.02  # of the largest true value
_SETTLED = 0.002  # of the largest reward
_RUN_AWAY = 10  # times the largest optimal value


class ValueGap(NamedTuple):
    """The state in which the script's values are furthest from some true ones.

    Attributes:
        target: Whose values the true ones are, as a key of `_TARGETS`.
        share: The gap, as a share of the largest true value.
        mean_gap: That over all states.
        is_sampled: Whether the script learnt its values from episodes.
    """

    target: str
    discount: float
    state: int
    value: float
    true_value: float
    share: float
    mean_gap: float
    is_sampled: bool

    @property
    def is_close(self) -> bool:
        """Whether the script's values are the true ones, or nearly."""
        return self.share <= _CLOSE

    @property
    def is_optimal(self) -> bool:
        """Whether the script's values are the optimal ones, or nearly."""
        return self.target == OPTIMAL and self.is_close

    def figures(self) -> dict[str, Any]:
        """Returns what `report.json` says of it."""
        value = self.value if np.isfinite(self.value) else None
        names = ("target", "discount", "state", "true_value")
        return {**{name: getattr(self, name) for name in names}, "value": value}

    def text(self) -> str:
        """Returns it in words."""
        fields = {**self._asdict(), "target": _(_TARGETS[self.target])}
        if self.share <= _EQUAL:
            return _("These are {target}, for γ = {discount:g}.", **fields)
        if self.is_close or self.is_sampled:
            return _(
                "Compared with {target}, for γ = {discount:g}, the largest gap is in state "
                "{state}: {value:.4g}, where the true value is {true_value:.4g}.",
                **fields,
            )
        return _(
            "These are not the optimal values for γ = {discount:g}: V({state}) is {value:#.4g}, "
            "and the optimum is {true_value:#.4g}. Check the formula and the number of rounds, "
            "unless they are meant for another policy or other rewards.",
            **fields,
        )


def value_gap(context: DiagnosisContext) -> ValueGap | None:
    """Compares values with the nearest true ones, and a plan that fits none with the optimum."""
    n_actions, counts = context.policy.shape[1], context.observed.action_counts
    is_sampled = context.observed.is_learnt
    gaps = [_gap(context, OPTIMAL, context.policy)]
    if counts is not None and is_sampled:
        counts = context.model.layout.by_state(counts) + 1e-9  # a state never seen has no habit
        gaps.append(_gap(context, FOLLOWED, counts / counts.sum(axis=1, keepdims=True)))
    else:
        gaps.append(_gap(context, RANDOM, np.full(context.policy.shape, 1 / n_actions)))
    if not is_sampled:
        backed_up = context.rewards + context.discount * context.next_values
        nearest = abs(backed_up - context.values.max(axis=1, keepdims=True)).argmin(axis=1)
        gaps.append(_gap(context, OTHER, one_hot(nearest, n_actions)))
    close = (each for each in gaps if each and each.is_close)
    if context.known_discount is None:  # a γ that was only fitted proves no gap
        return next(close, None)
    nearest_gap = min(filter(None, gaps), key=lambda each: each.mean_gap, default=None)
    return next(close, nearest_gap if is_sampled else gaps[0])


def _gap(context: DiagnosisContext, target: str, policy: Floats) -> ValueGap | None:
    """Returns None if the true values are endless."""
    values, discount = context.values.max(axis=1), _discount_for(context, policy)
    if target != OPTIMAL:
        true = policy_values(context.model.dynamics, policy, discount)
    else:
        try:
            true = solve_model(context.model, discount).v
        except ValueError:
            return None
    states = np.flatnonzero(context.live)
    if not len(states) or not np.isfinite(true[states]).all():
        return None
    gaps = abs(values - true)[states]
    state, share = int(states[gaps.argmax()]), gaps.max() / max(abs(true[states]).max(), 1e-12)
    pair = float(values[state]), float(true[state])
    return ValueGap(target, discount, state, *pair, share, gaps.mean(), context.observed.is_learnt)


def _discount_for(context: DiagnosisContext, policy: Floats) -> float:
    """Returns the script's γ, or else the one that best fits V = r + γ V′ under a policy."""
    if context.known_discount is not None:
        return context.known_discount
    later = (context.values.max(axis=1) - (policy * context.rewards).sum(axis=1))[context.live]
    next_values = (policy * context.next_values).sum(axis=1)[context.live]
    fitted = np.nan_to_num(later @ next_values / (next_values @ next_values))
    return float(np.clip(fitted, 0, 1).round(3))


def planning_fault(context: DiagnosisContext, gap: ValueGap | None) -> Finding | None:
    """Finds planned values that count a future after the end, or that run away."""
    discount, dynamics = context.known_discount, context.model.dynamics
    if discount is None or context.observed.is_learnt or (gap and gap.is_close):
        return None
    values, live = context.values.max(axis=1), context.live
    tolerance = _SETTLED * abs(dynamics.reward).max()
    backed_up = dynamics.backup(values, discount)
    # Any policy's value lies between those of the worst action and the best.
    excess = np.maximum(backed_up.min(axis=1) - values, values - backed_up.max(axis=1))
    if (excess[live] <= tolerance).all():
        return None
    state = int(np.where(live, abs(values), 0).argmax())
    if discount == 1 and not abs(values[state]) < _RUN_AWAY * abs(context.optimum.v[live]).max():
        text = _(
            "With γ = 1 the values run away: V({state}) is {value:.4g}, and it has not settled",
            state=state,
            value=values[state],
        )
        remedy = _("add no future value after terminated, or use a discount below 1")
        return Finding("runaway", text, remedy, (state,))
    never_ending = replace(dynamics, done=np.zeros_like(dynamics.done))
    if abs(never_ending.backup(values, discount).max(axis=1) - values).max() <= tolerance:
        text = _("These values count a future after the episode has terminated")
        return Finding("future_after_end", text, _("add no future value after terminated"))
    return None
