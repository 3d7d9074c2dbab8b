"""The update rules that we know, right and wrong, and guesses at their numbers.

Each has the form `change = α × error(reward, future, old value, γ)`.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.rules.rates import fitted_rate
from gym_frozenq.inspector.rules.recorder import MOVED
from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.transitions import Floats, Mask

Q_LEARNING, SARSA, EXPECTED_SARSA = RULES = "q-learning", "sarsa", "expected-sarsa"
Error = Callable[[Floats, Floats, Floats, Floats | float], Floats]

# By the fault that each is.
_ERRORS: dict[str | None, Error] = {
    None: lambda r, future, q, discount: r + discount * future - q,
    "subtracted_twice": lambda r, future, q, discount: r + discount * future - 2 * q,
    "discount_bracket": lambda r, future, q, discount: r + discount * (future - q),
    "discounted_reward": lambda r, future, q, discount: discount * (r + future) - q,
    "not_subtracted": lambda r, future, q, discount: r + discount * future,
}
_USUAL_DISCOUNTS = [n / 100 for n in (10, 20, 30, 40, *range(50, 101))] + [0.995, 0.999, 0.9999]
_MOST_RUNS, _MOST_GUESSES = 200, 3


class Form(NamedTuple):
    """A rule without its numbers. `is_masked` says that its maximum is over allowed actions."""

    rule: str
    future: Floats
    fault: str | None = None
    is_masked: bool = False

    def errors(self, steps: Steps, discount: Floats | float, added: Floats | float = 0.0) -> Floats:
        """Returns what α multiplies, if the script adds `added` to the rewards."""
        error = _ERRORS.get(self.fault, _ERRORS[None])
        return error(steps.reward + added, self.future, steps.old, discount)


Candidate = tuple[Form, float, float]  # with its γ, and what it adds to the reward of a plain step


def right_forms(steps: Steps) -> list[Form]:
    """Returns the right rules whose future can be read off the table."""
    forms = [Form(Q_LEARNING, steps.best_next), Form(SARSA, steps.taken_next)]
    if not steps.next_allowed.all():
        best = np.where(steps.next_allowed, steps.ahead, -np.inf).max(axis=1)
        forms.append(Form(Q_LEARNING, best, is_masked=True))
    return forms


def known_forms(steps: Steps) -> list[Form]:
    """Returns those, and each mistake that we have a name for."""
    index = np.arange(len(steps))
    wrong_futures = {
        "whole_table_max": steps.best_anywhere,
        "current_row_max": steps.here.max(axis=1),
        "argmax": steps.ahead.argmax(axis=1) + 0 * steps.best_next,
        "same_action": steps.ahead[index, steps.action],
    }
    return [form._replace(fault=fault) for fault in _ERRORS for form in right_forms(steps)] + [
        Form(Q_LEARNING, future, fault) for fault, future in wrong_futures.items()
    ]


def candidates(steps: Steps, form: Form) -> Iterator[Candidate]:
    """Yields each γ and step cost with which every plain change has an α between 0 and 1."""
    if form.fault == "discounted_reward" and steps.reward.all() and not np.ptp(steps.reward):
        return  # it would be the very same as the right rule with a step cost
    guessed = [(discount, cost) for _, discount, cost in guesses(steps, form)]
    numbers = list(dict.fromkeys([*guessed, *((x, 0.0) for x in _USUAL_DISCOUNTS)]))
    if form.fault in ("discount_bracket", "discounted_reward"):
        # At γ = 1 these are the right rule. At a low or odd γ they only scale the rewards.
        numbers = [x for x in numbers if 0.5 < x[0] < 1 and x[0] in _USUAL_DISCOUNTS]
    (clear,) = np.nonzero((steps.kind == MOVED) & steps.is_clear & np.isfinite(form.future))
    clear = clear[:: len(clear) // 200 + 1]
    discounts, costs = np.array(numbers).T[:, :, None]
    sample = form._replace(future=form.future[clear])
    rates = steps.change[clear] / sample.errors(steps.only(clear), discounts, costs)
    for n in np.flatnonzero(((rates > 0) & (rates < 1.05)).all(axis=1)):
        yield form, *numbers[n]


def guesses(steps: Steps, form: Form) -> list[tuple[float, ...]]:
    """Returns the α, γ and step cost that fit the most runs of a few changes."""
    at_0, at_1 = form.errors(steps, 0.0), form.errors(steps, 1.0)
    rate, ahead, constant = _solutions(steps, [at_0, at_1 - at_0]).T
    found = _commonest(np.stack([rate, ahead / rate, constant / rate], axis=1))
    return [each for each in found if 0 < each[1] <= 1]


def expected_candidates(steps: Steps) -> Iterator[Candidate]:
    """Yields Expected SARSA's, whose future lies between the row's maximum and its mean."""
    best = steps.best_next
    spread = best - steps.ahead.mean(axis=1)
    rate, ahead, aside, constant = _solutions(steps, [steps.reward - steps.old, best, -spread]).T
    numbers = np.stack([rate, ahead / rate, constant / rate, aside / ahead], axis=1)
    numbers = numbers[(ahead > 0) & (aside > 1e-4 * ahead) & (ahead < 1.001 * rate)]
    for _, discount, cost, epsilon in _commonest(numbers):
        yield Form(EXPECTED_SARSA, best - epsilon * spread), discount, cost
    # With an ε that falls, each change tells its own ε, as it otherwise tells its α.
    for rate, discount, cost in _commonest(numbers[:, :3]):
        future = _implied_future(steps, rate, discount, cost)
        short, most = (rate * discount * x for x in (best - future, 1.5 * spread))
        if fitted_rate(steps, steps.kind == MOVED, most, short):
            future = np.where(steps.is_ordinary, future.clip(best - 1.5 * spread, best), best)
            yield Form(EXPECTED_SARSA, future), discount, cost


def chosen_candidates(steps: Steps) -> Iterator[Candidate]:
    """Yields rules whose future is the value of some action, where the steps do not show which."""
    for rate, discount, cost in {x for form in right_forms(steps) for x in guesses(steps, form)}:
        misses = abs(steps.ahead - _implied_future(steps, rate, discount, cost)[:, None])
        future = steps.ahead[np.arange(len(steps)), misses.argmin(axis=1)]
        form = Form(SARSA, future)
        if not fitted_rate(steps, steps.kind == MOVED, form.errors(steps, discount, cost)):
            continue
        margin = 100 * steps.noise / (rate * discount)
        is_sure = (steps.kind == MOVED) & ((misses < margin[:, None]).sum(axis=1) == 1)
        if not _passes_over(steps, future + margin, steps.state, steps.action).any():
            yield Form(Q_LEARNING, future, is_masked=True), discount, cost  # by its own mask
            continue
        # A fixed set of actions for each state would never pass over one of its own.
        chosen = steps.next_state[is_sure], misses.argmin(axis=1)[is_sure]
        was_best = is_sure & (future == steps.best_next)
        was_worse = _passes_over(steps, future + margin, *chosen) & (steps.kind == MOVED)
        if min(was_worse.sum(), was_best.sum()) >= 8:
            yield form._replace(fault="next_action_not_taken"), discount, cost


def _passes_over(steps: Steps, future: Floats, states: Indices, actions: Indices) -> Mask:
    """Returns the ordinary steps where one of these states' actions is worth more than `future`."""
    count = steps.ahead.shape[1]
    entries = steps.next_state[:, None] * count + np.arange(count)
    is_better = np.isin(entries, states * count + actions) & (steps.ahead > future[:, None])
    return np.asarray(is_better.any(axis=1) & steps.is_ordinary)


def _implied_future(steps: Steps, rate: float, discount: float, cost: float) -> Floats:
    return np.asarray((steps.change / rate + steps.old - steps.reward - cost) / discount)


def _solutions(steps: Steps, columns: list[Floats]) -> Floats:
    """Returns the weights of the columns and of a constant, for each run of changes that they fit.

    An α that falls is about level within a short run, and a rare kind of step spoils few runs.
    """
    matrix = np.stack([*columns, np.ones(len(steps)), steps.change], axis=1) / steps.noise[:, None]
    matrix = matrix[(steps.kind == MOVED) & steps.is_clear & np.isfinite(matrix).all(axis=1)]
    found = [np.empty((0, len(columns) + 1))]
    for width in (len(columns), len(columns) + 1):
        for length in {width + 2, max(len(matrix), width + 2)}:
            firsts = np.arange(0, len(matrix) - length + 1, len(matrix) // _MOST_RUNS + 1)
            runs = matrix[firsts[:, None] + np.arange(length)]
            scale = np.linalg.norm(runs, axis=1, keepdims=True).clip(1e-300)
            known, wanted = (runs / scale)[..., :width], (runs / scale)[..., -1:]
            gram = known.swapaxes(1, 2) @ known
            ok = np.linalg.det(gram) > 1e-12
            weights = np.linalg.solve(gram[ok], known[ok].swapaxes(1, 2) @ wanted[ok])
            misfit = ((known[ok] @ weights - wanted[ok]) ** 2).sum(axis=(1, 2))
            weights = weights[..., 0] * scale[ok, 0, -1:] / scale[ok, 0, :width]
            weights = weights[(misfit < 1e-4) & (weights[:, 0] > 0)]
            found.append(np.pad(weights, ((0, 0), (0, len(columns) + 1 - width))))
    return np.concatenate(found)


def as_written(numbers: Floats) -> list[Floats]:
    """Returns the numbers as a person may have written them, the shortest way first."""
    numbers = numbers.round(8)
    size = 10.0 ** np.floor(np.log10(abs(numbers) + (numbers == 0)))
    return [((numbers / size).round(digits) * size).round(12) + 0.0 for digits in (1, 2, 6)]


def _commonest(numbers: Floats) -> list[tuple[float, ...]]:
    """Returns the commonest rows. A first column, α, that differs does not make rows differ."""
    found: list[tuple[float, ...]] = []
    for rounded in as_written(numbers):
        rows = [tuple(row) for row in rounded.tolist()]
        for rest, _ in Counter(row[1:] for row in rows).most_common(_MOST_GUESSES):
            found.append(Counter(row for row in rows if row[1:] == rest).most_common(1)[0][0])
    return list(dict.fromkeys(found))
