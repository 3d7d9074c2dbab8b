"""Finds every update rule that gives the steps seen, to the last digits.

Once γ and the rewards are guessed, each change tells its own α. A guess is kept only if those are
all one number, or never rise.
"""

from collections.abc import Iterator
from copy import copy
from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.rules import forms
from gym_frozenq.inspector.rules.forms import EXPECTED_SARSA, SARSA, Candidate, Form, as_written
from gym_frozenq.inspector.rules.rates import BY_VISITS, CONSTANT, FittedRate, fitted_rate
from gym_frozenq.inspector.rules.recorder import (
    FELL,
    MOVED,
    OTHER_END,
    REACHED_GOAL,
    STAYED,
    TIMED_OUT,
)
from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.lake.transitions import Floats, Mask

_FEWEST_REPEATS, _FEWEST_GUESSED = 30, 8


class Fit(NamedTuple):
    """A rule with its numbers.

    Attributes:
        added: What the script adds to the env's reward, by kind of step.
        has_own_rewards: Whether each transition has a reward of the script's own.
        unexplained: The kinds of last step that the rule does not explain.
    """

    rule: str
    fault: str | None
    discount: float
    rate: FittedRate
    added: dict[int, float]
    is_masked: bool = False
    has_own_rewards: bool = False
    unexplained: tuple[int, ...] = ()


def matching_rules(steps: Steps) -> list[Fit]:
    """Returns each rule that explains all the ordinary steps."""
    found = [x for form in forms.known_forms(steps) for x in _fits_of(steps, form)]
    found += _tried(steps, forms.expected_candidates(steps))
    if np.count_nonzero(steps.old) >= 5:  # from zero, `=` and `+=` are the same
        as_if_added = copy(steps)
        as_if_added.change = steps.change + steps.old
        as_if_added.is_clear = abs(as_if_added.change) > 100 * steps.noise
        for form in forms.right_forms(steps):
            fits = _fits_of(as_if_added, form)
            found += [x._replace(fault="assigned") for x in fits if not x.fault]
    # These two are free to choose much, so they come only after the others have failed.
    if not any(fit.rate.pace == CONSTANT for fit in found):
        found += _tried(steps, forms.chosen_candidates(steps))
    if not any(fit.rate.pace == CONSTANT and not fit.unexplained for fit in found):
        found += filter(None, (_with_own_rewards(steps, x) for x in forms.right_forms(steps)))
    return found


def _fits_of(steps: Steps, form: Form) -> list[Fit]:
    return _tried(steps, forms.candidates(steps, form))


def _tried(steps: Steps, candidates: Iterator[Candidate]) -> list[Fit]:
    return [fit for each in candidates for fit in _Trial(steps, *each).fits()]


class _Trial:
    """One form with one γ and one step cost, tried on plain steps first and then on the rest."""

    def __init__(self, steps: Steps, form: Form, discount: float, cost: float) -> None:
        self.steps, self.form, self.discount, self.cost = steps, form, discount, cost
        self.moved = steps.kind == MOVED
        self.plain = self._errors(form.future, cost)

    def _errors(self, future: Floats, added: float = 0.0) -> Floats:
        return self.form._replace(future=future).errors(self.steps, self.discount, added)

    def fits(self) -> Iterator[Fit]:
        steps, form = self.steps, self.form
        rate = fitted_rate(steps, self.moved, self.plain)
        if rate is None:
            return
        yield from self._with_rewards(form.fault, np.where(steps.is_end, 0.0, form.future), rate)
        counted = np.where(steps.is_end, self._future_at_ends(), form.future)
        is_counted = steps.is_end & (abs(counted) > 100 * steps.noise)
        ends = set(steps.kind[is_counted].tolist())
        if is_counted.sum() >= (1 if steps.is_told.all() else _FEWEST_GUESSED):
            for fit in self._with_rewards(form.fault or "future_after_end", counted, rate):
                # With a free choice of all their rewards, any future at all could be made to fit.
                has_plain_end = any(fit.added.get(kind, 0) in (0, self.cost) for kind in ends)
                if has_plain_end and not fit.unexplained:
                    yield fit

    def _near_rates(self) -> Floats:
        """Returns, for each step, the α of the plain steps around it."""
        steps = self.steps
        known = self.moved & (abs(self.plain) > 100 * steps.noise)
        rates = steps.change[known] / self.plain[known]
        return np.asarray(np.interp(steps.number, steps.number[known], rates))

    def _future_at_ends(self) -> Floats:
        """Where no step shows the last state, or SARSA's action in it, the nearest value counts."""
        steps, future = self.steps, self.form.future.copy()
        without, with_1 = (self._errors(np.full(len(steps), x)) for x in (0.0, 1.0))
        wanted = (steps.change / self._near_rates() - without) / (with_1 - without)
        for n in np.flatnonzero(steps.is_end & np.isnan(future)):
            values = steps.ahead[n] if self.form.rule == SARSA else steps.values[n]
            if values is not None:
                future[n] = values[np.nan_to_num(abs(values - wanted[n]), nan=np.inf).argmin()]
        return future

    def _with_rewards(self, fault: str | None, future: Floats, rate: FittedRate) -> Iterator[Fit]:
        steps, errors, covered = self.steps, self.plain, self.moved
        added, unexplained = {MOVED: self.cost}, []
        for kind in (STAYED, REACHED_GOAL, FELL, OTHER_END):
            these = steps.kind == kind
            if not these.any():
                continue
            for extra in self._extras(kind, future):
                tried = np.where(these, self._errors(future, extra), errors)
                joint = fitted_rate(steps, covered | these, tried)
                if joint and joint.pace <= rate.pace:
                    errors, covered, rate, added[kind] = tried, covered | these, joint, extra
                    break
            else:
                unexplained.append(kind)
        if STAYED in unexplained:
            return
        if not fault and self._drops_future_at_timeouts(errors, covered, rate, added):
            fault = "future_dropped_at_timeout"
        if added.get(STAYED) == self.cost:
            del added[STAYED]
        added = {kind: extra for kind, extra in added.items() if extra}
        rule, is_masked = self.form.rule, self.form.is_masked
        yield Fit(rule, fault, self.discount, rate, added, is_masked, False, tuple(unexplained))

    def _extras(self, kind: int, future: Floats) -> Iterator[float]:
        """Yields what the script may add to the reward of one kind of step."""
        yield from [self.cost] if kind == STAYED else dict.fromkeys([0.0, self.cost])
        steps, without = self.steps, self._errors(future)
        these = (steps.kind == kind) & steps.is_clear & np.isfinite(without)
        if these.any():
            slope = self._errors(future, 1.0) - without
            extras = (steps.change / self._near_rates() - without) / slope
            # An α that falls with visits is usually 1 at first.
            for extra in np.median(extras[these]), (steps.change - without)[these][0]:
                yield from dict.fromkeys(float(x[0]) for x in as_written(np.array([extra])))

    def _drops_future_at_timeouts(
        self, errors: Floats, covered: Mask, rate: FittedRate, added: dict[int, float]
    ) -> bool:
        steps, future = self.steps, self.form.future
        at_least = abs(future)
        if self.form.rule == SARSA:
            at_least, future = abs(steps.ahead).min(axis=1), steps.best_next
        elif self.form.rule == EXPECTED_SARSA:
            at_least = np.minimum(abs(steps.best_next), abs(steps.ahead.mean(axis=1)))
        these = (steps.kind == TIMED_OUT) & (at_least > 1000 * steps.noise) & steps.is_clear
        if rate.pace >= BY_VISITS or these.sum() < (1 if rate.pace == CONSTANT else 3):
            return False

        def explains(future: Floats) -> bool:
            for extra in {0.0, *added.values()}:
                tried = np.where(these, self._errors(future, extra), errors)
                joint = fitted_rate(steps, covered | these, tried)
                if joint and joint.pace == rate.pace:
                    return True
            return False

        return explains(np.zeros(len(steps))) and not explains(future)


def _with_own_rewards(steps: Steps, form: Form) -> Fit | None:
    """Fits a right rule to rewards that depend only on the transition, such as `R[s, a]`.

    Two changes after the same transition had the same reward, so their difference is free of it.
    """
    future = np.where(steps.is_end, 0.0, form.future)
    (usable,) = np.nonzero((steps.is_ordinary | steps.is_end) & np.isfinite(future))
    keys = np.stack([steps.reward, steps.kind, steps.next_state, steps.entry])[:, usable]
    order = np.lexsort(keys)
    is_repeat = (np.diff(keys[:, order]) == 0).all(axis=0)
    earlier, later = usable[order[:-1][is_repeat]], usable[order[1:][is_repeat]]
    differences = steps.only(later)
    differences.reward = np.zeros(len(later))
    differences.noise = steps.noise[later] + steps.noise[earlier]
    differences.old = steps.old[later] - steps.old[earlier]
    differences.change = steps.change[later] - steps.change[earlier]
    differences.is_clear = abs(differences.change) > 100 * differences.noise
    form = form._replace(future=future[later] - future[earlier])
    if (abs(form.future) > 1000 * differences.noise).sum() < _FEWEST_REPEATS:
        return None
    for _, discount, _ in forms.guesses(differences, form):
        rate = fitted_rate(
            differences, np.full(len(later), True), form.errors(differences, discount)
        )
        if rate and rate.pace == CONSTANT:
            return Fit(form.rule, None, discount, rate, {}, form.is_masked, has_own_rewards=True)
    return None
