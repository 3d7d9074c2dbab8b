"""Finds every update rule that gives the changes seen, to the last digits.

Each rule has the form `change = α × error`. Once γ and the rewards are guessed, each change tells
its own α. A guess is kept only if those are all one number, or never rise.
"""

from collections.abc import Callable, Iterator
from copy import copy
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.inspector.evidence import FELL, MOVED, REACHED_GOAL, STAYED, TIMED_OUT
from gym_frozenq.inspector.rates import BY_VISITS, CONSTANT, Changes, FittedRate
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.transitions import Mask

Q_LEARNING, SARSA, EXPECTED_SARSA = "q-learning", "sarsa", "expected-sarsa"
Error = Callable[[Any, Any, Any, float], Any]  # of the reward, the future, the old value and γ

# By the fault that each is.
_ERRORS: dict[str | None, Error] = {
    None: lambda r, future, q, discount: r + discount * future - q,
    "subtracted_twice": lambda r, future, q, discount: r + discount * future - 2 * q,
    "discount_bracket": lambda r, future, q, discount: r + discount * (future - q),
    "discounted_reward": lambda r, future, q, discount: discount * (r + future) - q,
    "not_subtracted": lambda r, future, q, discount: r + discount * future,
}
_USUAL_DISCOUNTS = [n / 100 for n in (10, 20, 30, 40, *range(50, 101))] + [0.995, 0.999, 0.9999]
_SHORT_RUN, _MOST_RUNS = 5, 10


class Form(NamedTuple):
    """A rule without its numbers."""

    rule: str
    fault: str | None
    error: Error
    future: Floats


class Fit(NamedTuple):
    """A rule with its numbers. `added` is what the script adds to the reward, by kind of step."""

    rule: str
    fault: str | None
    discount: float
    rate: FittedRate
    added: dict[int, float]


def matching_rules(changes: Changes) -> Iterator[Fit]:
    """Yields each rule that explains all the changes."""
    for form in _forms(changes):
        guesses = _guesses(changes, form)
        for discount, cost in dict.fromkeys([*guesses, *((x, 0.0) for x in _USUAL_DISCOUNTS)]):
            # With a γ so low, a wrong bracket is another way to write a larger reward.
            if discount > 0.5 or not form.fault:
                yield from _Trial(changes, form, discount, cost).matching_rules()
    for form, discount, cost in _expected_forms(changes):
        yield from _Trial(changes, form, discount, cost).matching_rules()


def assigned_fits(changes: Changes) -> Iterator[Fit]:
    """Yields each right rule that would fit if the script had `+=` where it has `=`."""
    if np.count_nonzero(changes.old) >= _SHORT_RUN:  # from zero, the two are the same
        as_if_added = copy(changes)
        as_if_added.change = changes.change + changes.old
        for fit in matching_rules(as_if_added):
            if not fit.fault and fit.rate.pace != BY_VISITS:
                yield fit._replace(fault="assigned")


def _forms(changes: Changes) -> Iterator[Form]:
    for fault, error in _ERRORS.items():
        yield Form(Q_LEARNING, fault, error, changes.best_next)
        yield Form(SARSA, fault, error, changes.taken_next)
    yield Form(Q_LEARNING, "whole_table_max", _ERRORS[None], changes.best_anywhere)
    yield Form(Q_LEARNING, "current_row_max", _ERRORS[None], changes.best_here)
    yield Form(Q_LEARNING, "argmax", _ERRORS[None], changes.next_rows.argmax(axis=1) * 1.0)
    same_action = changes.next_rows[np.arange(len(changes.action)), changes.column]
    yield Form(Q_LEARNING, "same_action", _ERRORS[None], same_action)


def _solutions(changes: Changes, columns: list[Floats]) -> Iterator[tuple[Floats, float]]:
    """Yields least-squares weights of the columns, each with the weight of a constant."""
    moved = np.flatnonzero((changes.kind == MOVED) & changes.is_clear)
    own = np.flatnonzero(np.isin(changes.kind, (MOVED, REACHED_GOAL)) & changes.is_clear)
    # An α that falls is about level within a short run of steps.
    firsts = np.argsort(changes.number[moved[_SHORT_RUN:]] - changes.number[moved[:-_SHORT_RUN]])
    runs = [moved[n : n + _SHORT_RUN + 1] for n in firsts[: 4 * _MOST_RUNS : 4]]
    matrix = np.stack([*columns, np.ones(len(changes.kind))], axis=1) / changes.noise[:, None]
    for rows, width in product([own, moved, *runs], (len(columns), len(columns) + 1)):
        wanted, part = changes.change[rows] / changes.noise[rows], matrix[rows, :width]
        if len(rows) > width:
            scale = abs(part).max(axis=0).clip(1e-300)
            weights, misfit, rank, _ = np.linalg.lstsq(part / scale, wanted, rcond=1e-9)
            weights = weights / scale
            is_near = rank == width and misfit[0] <= 1e-3 * (wanted @ wanted)
            if is_near and weights[0] > 0:
                yield weights[: len(columns)], float(weights[len(columns) :].sum())


def _roundings(*numbers: float) -> Iterator[tuple[float, ...]]:
    """Yields the numbers as a person may have written them."""
    for digits in (2, 3, 7):
        yield tuple(float(f"{round(each, 8):.{digits}g}") + 0.0 for each in numbers)


def _guesses(changes: Changes, form: Form) -> Iterator[tuple[float, ...]]:
    future = form.future * (changes.kind != REACHED_GOAL)
    at_0, at_1 = (form.error(changes.reward, future, changes.old, x) for x in (0, 1))
    for (rate, discounted), constant in _solutions(changes, [at_0, at_1 - at_0]):
        for discount, cost in _roundings(discounted / rate, constant / rate):
            if 0 < discount <= 1:
                yield discount, cost


def _expected_forms(changes: Changes) -> Iterator[tuple[Form, float, float]]:
    """Yields Expected SARSA's forms, whose future lies between the row's maximum and its mean."""
    goes_on, best = changes.kind != REACHED_GOAL, changes.best_next
    spread = best - changes.next_rows.mean(axis=1)
    columns = [changes.reward - changes.old, best * goes_on, -spread * goes_on]
    guesses = {
        rounded
        for (rate, ahead, aside), constant in _solutions(changes, columns)
        if ahead > 0 and aside > 1e-4 * ahead
        for rounded in _roundings(rate, ahead / rate, aside / ahead, constant / rate)
    }
    for discount, epsilon, cost in {x[1:] for x in guesses if x[1] <= 1 and x[2] < 1.5}:
        yield Form(EXPECTED_SARSA, None, _ERRORS[None], best - epsilon * spread), discount, cost
    # With an ε that falls, each change tells its own ε, as it otherwise tells its α.
    for rate, discount, cost in {(x[0], x[1], x[3]) for x in guesses if x[1] <= 1}:
        future = (changes.change / rate + changes.old - changes.reward - cost) / discount
        short, most = (rate * discount * x for x in (best - future, 1.5 * spread))
        if changes.rate(changes.kind == MOVED, most, short):
            future = np.where(changes.kind <= STAYED, future.clip(best - 1.5 * spread, best), best)
            yield Form(EXPECTED_SARSA, None, _ERRORS[None], future), discount, cost


class _Trial:
    """One form with one γ and one step cost, tried on plain steps first and then on the rest."""

    def __init__(self, changes: Changes, form: Form, discount: float, cost: float) -> None:
        self.changes, self.form, self.discount, self.cost = changes, form, discount, cost
        self.moved = changes.kind == MOVED
        self.plain = self._errors(cost, form.future)

    def _errors(self, added: Any, future: Any) -> Floats:
        changes = self.changes
        errors: Floats = self.form.error(changes.reward + added, future, changes.old, self.discount)
        return errors

    def matching_rules(self) -> Iterator[Fit]:
        changes, form = self.changes, self.form
        rate = changes.rate(self.moved, self.plain)
        if rate is None:
            return
        is_end = np.isin(changes.kind, (FELL, REACHED_GOAL))
        readings = [(form.fault, np.where(is_end, 0.0, form.future))]
        if form.future[is_end].any() and (form.fault or rate.pace != BY_VISITS):
            counted = np.where(is_end, self._future_at_ends(), form.future)
            readings.append((form.fault or "future_after_end", counted))
        for fault, future in readings:
            fit = self._with_rewards(fault, future, rate)
            # With a free choice of both rewards, any future at all could be made to fit.
            ends = set(changes.kind[is_end & (future != 0)].tolist())
            if fit and (not ends or any(fit.added.get(x, 0) in (0, self.cost) for x in ends)):
                yield fit

    def _near_rates(self) -> Floats:
        """Returns, for each change, the α of the plain steps around it."""
        changes = self.changes
        known = self.moved & (abs(self.plain) > 100 * changes.noise)
        rates = changes.change[known] / self.plain[known]
        return np.asarray(np.interp(changes.number, changes.number[known], rates))

    def _future_at_ends(self) -> Floats:
        changes, rows = self.changes, self.changes.next_rows
        if self.form.rule != SARSA:
            return self.form.future
        # No step shows the action that SARSA chose after the end, so the nearest one counts.
        wanted = changes.change / self._near_rates()
        misses = [abs(self._errors(0.0, column) - wanted) for column in rows.T]
        return np.asarray(rows[np.arange(len(rows)), np.argmin(misses, axis=0)])

    def _with_rewards(self, fault: str | None, future: Floats, rate: FittedRate) -> Fit | None:
        changes, errors, covered = self.changes, self.plain, self.moved
        added = {MOVED: self.cost}
        for kind in (STAYED, REACHED_GOAL, FELL):
            these = changes.kind == kind
            if not these.any():
                continue
            usual = [self.cost] if kind == STAYED else [0.0, self.cost]
            for extra in (*usual, *self._extras(these, future)):
                tried = np.where(these, self._errors(extra, future), errors)
                joint = changes.rate(covered | these, tried)
                if joint and joint.pace == rate.pace:
                    errors, covered, rate, added[kind] = tried, covered | these, joint, extra
                    break
            else:
                return None
        if not fault and self._drops_future_at_timeouts(errors, covered, rate, added):
            fault = "future_dropped_at_timeout"
        if added.get(STAYED) == self.cost:
            del added[STAYED]
        added = {kind: extra for kind, extra in added.items() if extra}
        return Fit(self.form.rule, fault, self.discount, rate, added)

    def _extras(self, these: Mask, future: Floats) -> Iterator[float]:
        """Yields what the script may add to the reward of some steps."""
        without = self._errors(0.0, future)[these]
        slope = self._errors(1.0, future)[these] - without
        change, clear = self.changes.change[these], self.changes.is_clear[these]
        extras = (change / self._near_rates()[these] - without) / slope
        # An α that falls with visits is usually 1 at first.
        for extra in (np.median(extras[clear] if clear.any() else extras), change[0] - without[0]):
            yield from (rounded for (rounded,) in _roundings(float(extra)))

    def _drops_future_at_timeouts(
        self, errors: Floats, covered: Mask, rate: FittedRate, added: dict[int, float]
    ) -> bool:
        changes = self.changes
        is_max = self.form.rule == Q_LEARNING
        at_least = abs(changes.best_next) if is_max else abs(changes.next_rows).min(axis=1)
        if self.form.rule == EXPECTED_SARSA:
            at_least = np.minimum(abs(changes.best_next), abs(changes.next_rows.mean(axis=1)))
        these = (changes.kind == TIMED_OUT) & (at_least > 1000 * changes.noise)
        if rate.pace == BY_VISITS or these.sum() < (1 if rate.pace == CONSTANT else 3):
            return False

        def explains(future: Any) -> bool:
            for extra in {0.0, *added.values()}:
                tried = np.where(these, self._errors(extra, future), errors)
                joint = changes.rate(covered | these, tried)
                if joint and joint.pace == rate.pace:
                    return True
            return False

        return explains(0.0) and not explains(changes.best_next)
