"""Says which update a script makes, or that this cannot be told. It accuses only on proof."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.rules.example import Example, example_step
from gym_frozenq.inspector.rules.fitting import Fit, matching_rules
from gym_frozenq.inspector.rules.forms import Q_LEARNING, RULES, SARSA
from gym_frozenq.inspector.rules.rates import BY_ENTRY, BY_VISITS, CONSTANT
from gym_frozenq.inspector.rules.recorder import MOVED
from gym_frozenq.inspector.rules.steps import Steps

_FEWEST_CHANGES, _FEWEST_TO_ACCUSE, _FEWEST_WITH_REWARDS = 5, 8, 15
_SHARE_OF_BULK = 0.05  # a script may clear or scale its whole table now and then
_SHARE_OF_ODD = 0.2


class UpdateReading(NamedTuple):
    """What was read off a table's changes.

    Attributes:
        doubt: Why the rule is not known.
        is_always_greedy: Whether SARSA would have made the very same changes as Q-learning.
        example: A step that we cannot explain.
        has_other_settings: Whether the fit's α and γ are not those of the script's variables.
        odd_step: Where a few steps update another entry: the action taken, the action updated,
            and whether that is only on first steps.
    """

    fit: Fit | None = None
    fault: str | None = None
    doubt: str | None = None
    is_always_greedy: bool = False
    example: Example | None = None
    has_other_settings: bool = False
    odd_step: tuple[int, int, bool] | None = None


def unchanged_table(steps: Steps, is_integer: bool) -> UpdateReading:
    """Returns what can be said of a table that never changed."""
    is_lost = (steps.reward != 0) & (steps.here == 0).all(axis=1)
    if is_integer and is_lost.any() and not np.nan_to_num(steps.here).any():
        return UpdateReading(fault="integer_table")
    return UpdateReading(doubt="unchanged")


def read_update(
    steps: Steps, is_integer: bool, settings: tuple[float, float] | None
) -> UpdateReading:
    """Returns the rule that the steps prove. `settings` are the script's α and γ, if known."""
    singles, is_bulk = (steps.changes == 1).sum(), steps.changes > 1
    if is_bulk.sum() > _SHARE_OF_BULK * singles + 1:
        return UpdateReading(
            doubt="in_bulk" if steps.is_ordinary[is_bulk].mean() > 0.5 else "at_ends"
        )
    if singles < _FEWEST_CHANGES:
        return UpdateReading(doubt="too_little")
    is_odd = (steps.changes == 1) & ((steps.row != steps.state) | (steps.column != steps.action))
    if not is_odd.any():
        return _read_in_place(steps, is_integer, settings)
    if fault := _misplacement(steps):
        return UpdateReading(fault=fault)
    if is_odd.sum() <= _SHARE_OF_ODD * singles:
        update = _read_in_place(steps.only(~is_odd), is_integer, settings)
        if update.fit and not update.fault:
            n = np.flatnonzero(is_odd)[(steps.column != steps.action)[is_odd].argmax()]
            is_first = not steps.follows[is_odd].any()
            return update._replace(odd_step=(int(steps.action[n]), int(steps.column[n]), is_first))
    return UpdateReading(doubt="other_entries")


def _read_in_place(
    steps: Steps, is_integer: bool, settings: tuple[float, float] | None
) -> UpdateReading:
    """Reads steps that each changed their own entry, or none."""
    # Values near overflow have lost their digits, and a step that is not known has NaN.
    usable = steps.only(steps.is_learning & (steps.changes <= 1) & (steps.noise < 1e90))
    found = matching_rules(usable) if len(usable) else []
    right = [x._replace(unexplained=()) for x in found if not (_is_wrong(x) or x.has_own_rewards)]
    idle = _idle_ends(steps.only(steps.is_learning)) if right else usable.only(slice(0))
    if _has_lost_rewards(idle):
        return UpdateReading(_best_of(right).fit, "last_step_skipped")
    update = _best_of(
        [x._replace(unexplained=tuple(idle.kind)) for x in right] if len(idle) else found
    )
    if update.fault and len(np.unique(usable.change[usable.is_clear])) < 3:
        return UpdateReading(doubt="too_little")  # one change, however often, fits many rules
    if update.fit:
        return _with_example(update, update.fit, usable, settings)
    if update.doubt != "no_rule":
        return update
    if is_integer and _is_cut(usable.only(usable.changes == 1)):
        return UpdateReading(fault="integer_table")
    ordinary = usable.only(usable.is_ordinary & np.isfinite(usable.best_next + usable.old))
    if (ordinary.is_clear | (ordinary.best_next != ordinary.old)).sum() < _FEWEST_CHANGES:
        return UpdateReading(doubt="too_little")
    return update._replace(example=example_step(ordinary, settings))


def _with_example(
    update: UpdateReading, fit: Fit, steps: Steps, settings: tuple[float, float] | None
) -> UpdateReading:
    """Adds a real step where the rule leaves something open."""
    numbers = (fit.rate.lowest, fit.discount) if fit.rate.pace == CONSTANT else None
    if fit.unexplained:
        ends = steps.only(np.isin(steps.kind, fit.unexplained))
        return update._replace(example=example_step(ends, numbers))
    # A misplaced bracket can be the very same as a right rule with other numbers and rewards.
    is_in_doubt = (fit.added or fit.has_own_rewards) and not fit.fault
    if is_in_doubt and numbers and settings and not np.allclose(numbers, settings, rtol=0.01):
        return update._replace(example=example_step(steps, settings), has_other_settings=True)
    return update


def _misplacement(steps: Steps) -> str | None:
    """Names the fault of a script that always writes to the same wrong row."""
    changed = steps.only(steps.changes == 1)
    is_counting = (changed.change == 1).all()
    if is_counting or (changed.column != changed.action).any():
        return None
    if (changed.row != changed.state).sum() < _FEWEST_CHANGES:
        return None
    if (changed.row == changed.next_state).all():
        # A loop that keeps to one action has the same column however late its update comes.
        shares = [
            np.mean(steps.action[max(n - 50, 0) : n + 50] == steps.action[n])
            for n in np.flatnonzero(steps.changes == 1)
        ]
        return "next_state_updated" if np.prod(shares) < 0.01 else None
    is_first = np.diff(steps.episode, prepend=-1) != 0
    is_first[1:] &= np.diff(steps.number) == 1
    starts = dict(zip(steps.episode[is_first], steps.state[is_first], strict=True))
    at_start = [
        starts[n] == x for n, x in zip(changed.episode, changed.row, strict=True) if n in starts
    ]
    return "state_not_advanced" if len(at_start) >= _FEWEST_CHANGES and all(at_start) else None


def _idle_ends(steps: Steps) -> Steps:
    """Returns the last steps that had something to teach, if no last step changed the table."""
    is_idle = abs(steps.reward - steps.old) > 1000 * steps.noise
    if steps.changes[steps.is_ordinary].mean() > 0.9:  # then an unknown entry would change too
        is_idle |= np.isnan(steps.old) & (steps.reward != 0)
    return steps.only(is_idle & steps.is_end & (not steps.changes[steps.is_end].any()))


def _has_lost_rewards(idle: Steps) -> bool:
    """Entries that all stay at one value prove little, since that may be the script's reward.

    But no script would give 0 in place of a prize.
    """
    is_varied = len(np.unique(idle.old[np.isfinite(idle.old)])) > 1
    is_lost = is_varied | ((idle.reward > 0) & ~(abs(idle.old) > 0))
    fewest = _FEWEST_TO_ACCUSE if np.isnan(idle.old).any() else _FEWEST_CHANGES
    return bool(is_lost.sum() >= fewest)


def _is_cut(steps: Steps) -> bool:
    """Whether some usual α and γ give the changes, once they are cut to whole numbers."""
    steps = steps.only(slice(200))
    future = np.where(steps.is_end, 0.0, steps.best_next)
    rates, new = np.arange(1, 101)[:, None] / 100, steps.old + steps.change
    for discount in np.arange(50, 101) / 100:
        exact = steps.old + rates * (steps.reward + discount * future - steps.old)
        if (np.mean(np.trunc(exact) == new, axis=1) > 0.9).any():
            return len(new) >= _FEWEST_TO_ACCUSE
    return False


def _is_wrong(fit: Fit) -> bool:
    return fit.fault not in (None, "future_dropped_at_timeout")


def _rank(fit: Fit) -> tuple[int, bool, bool, int]:
    """The strictest test counts first, then the most steps explained, then the env's rewards."""
    return fit.rate.pace, bool(fit.unexplained), fit.has_own_rewards, len(fit.added)


def _strangeness(fit: Fit) -> tuple[bool, int, bool, int]:
    """Among equals, a right rule comes first, then the commonest, then the shortest numbers."""
    digits = len(repr((fit.discount, fit.added)))
    return _is_wrong(fit), RULES.index(fit.rule), fit.is_masked, digits


def _is_credible(fit: Fit) -> bool:
    """A loose test of α leaves room for one guess, or for none."""
    is_guessing = bool(fit.added or fit.unexplained)
    if fit.rate.pace == BY_ENTRY:
        return not (fit.fault or is_guessing)
    return fit.rate.pace < BY_VISITS or not (fit.fault and is_guessing)


def _best_of(found: list[Fit]) -> UpdateReading:
    found = list(filter(_is_credible, found))
    if not found:
        return UpdateReading(doubt="no_rule")
    # With free rewards a fault can mimic a right rule, and then the right rule stands.
    right = [_rank(fit)[:2] for fit in found if not _is_wrong(fit) and fit.discount > 0.5]
    free = [x for x in found if _is_wrong(x) and (x.added or x.unexplained)]
    mimics = [x for x in free if _rank(x)[:2] in right]
    found = [x for x in found if x not in mimics]
    best = min(map(_rank, found))
    equals = [fit for fit in found if _rank(fit) == best]
    fit = min(equals, key=_strangeness)
    if _is_ambiguous(fit, equals, found) or _is_thin(fit):
        return UpdateReading(doubt="too_little")
    is_always_greedy = fit.rule == Q_LEARNING and any(x.rule == SARSA for x in equals)
    return UpdateReading(fit, fit.fault, is_always_greedy=is_always_greedy)


def _is_thin(fit: Fit) -> bool:
    """Whether too few changes bear the rule out. The more it guesses, the more it needs."""
    if round(fit.discount, 4) != fit.discount:  # few people write such a γ, but a guess finds one
        return bool(fit.added or fit.has_own_rewards or fit.rate.seen < _FEWEST_WITH_REWARDS)
    fewest = _FEWEST_WITH_REWARDS if fit.added else _FEWEST_TO_ACCUSE if fit.fault else 0
    return fit.rate.seen < fewest


def _is_ambiguous(fit: Fit, equals: list[Fit], found: list[Fit]) -> bool:
    """Whether another γ, or another fault, explains the steps as well."""
    if fit.discount <= 0.5 and (fit.has_own_rewards or fit.rate.pace == BY_ENTRY):
        return True  # or Q is subtracted twice, and γ is twice this
    if fit.added:
        # Once the script is known to add rewards, a reading in which it adds more is as likely.
        equals = equals + [
            x
            for x in found
            if _rank(x)[:2] == _rank(fit)[:2] and (x.fault == fit.fault or MOVED in fit.added)
        ]
    return any(
        abs(x.discount - fit.discount) > 0.002
        or (x.fault != fit.fault and (_is_wrong(x) or _is_wrong(fit)))
        for x in equals
    )
