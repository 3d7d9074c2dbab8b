"""All that a learner's steps show: its update, its faults, and how it follows its table."""

from dataclasses import dataclass, field

import numpy as np

from gym_frozenq.inspector.rules.acting import Choices, episode_faults, is_within_mask
from gym_frozenq.inspector.rules.forms import Q_LEARNING
from gym_frozenq.inspector.rules.rates import CONSTANT
from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.inspector.rules.update import UpdateReading, read_update, unchanged_table
from gym_frozenq.inspector.rules.wording import ACTING_TEXTS, ADDED_NAMES, update_lines
from gym_frozenq.locales import _


@dataclass(frozen=True)
class Verdict:
    """What the steps show. Each fact is True only if it was seen.

    Attributes:
        acting: The faults in how it chooses actions and runs episodes.
    """

    update: UpdateReading = field(default_factory=UpdateReading)
    acting: tuple[str, ...] = ()
    keeps_to_mask: bool = False
    breaks_ties_at_random: bool = False
    ignores_truncation: bool = False

    @property
    def rule(self) -> str | None:
        """The rule's name."""
        return self.update.fit.rule if self.update.fit else None

    @property
    def discount(self) -> float | None:
        """The rule's γ."""
        return self.update.fit.discount if self.update.fit else None

    @property
    def fault(self) -> str | None:
        """The fault of the update, or else the first one of acting."""
        return self.update.fault or next(iter(self.acting), None)

    @property
    def has_fault(self) -> bool:
        """Whether it has a fault that more training cannot mend."""
        return bool(self.acting) or self.fault not in (None, "future_dropped_at_timeout")

    @property
    def knows_update(self) -> bool:
        """Whether it is needless, or beside the point, to ask for a check of the formula."""
        is_another_method = self.update.doubt in ("at_ends", "in_bulk", "other_entries")
        return bool(self.rule or self.update.fault or is_another_method)

    @property
    def has_constant_rate(self) -> bool:
        """Whether α was seen to stay the same."""
        return bool(self.update.fit and self.update.fit.rate.pace == CONSTANT)

    @property
    def adds_rewards(self) -> bool:
        """Whether it learns from other rewards than the env's."""
        fit = self.update.fit
        return bool(fit and (fit.added or fit.has_own_rewards))

    def figures(self) -> dict[str, object]:
        """Returns what `report.json` says of it."""
        fit = self.update.fit
        rates = fit and [float(f"{x:.4g}") for x in (fit.rate.highest, fit.rate.lowest)]
        return {
            "rule": self.rule,
            "learning_rate": rates[0] if rates and self.has_constant_rate else None,
            "discount": self.discount,
            "fault": self.fault,
            "falling_learning_rate": None if self.has_constant_rate else rates,
            "added_rewards": fit and {ADDED_NAMES[kind]: x for kind, x in fit.added.items()},
            "own_rewards": fit and fit.has_own_rewards,
            "masked": fit and fit.is_masked,
            "acting": list(self.acting),
        }

    def lines(self) -> list[str]:
        """Returns it in words."""
        return update_lines(self.update) + [_(ACTING_TEXTS[fault]) for fault in self.acting]


@np.errstate(all="ignore")  # the table may have overflowed, and the script may have NumPy raise
def verdict_of(
    recorder: Recorder,
    *,
    has_changed: bool = False,
    has_chance: bool = False,
    learning_rate: float | None = None,
    discount: float | None = None,
) -> Verdict:
    """Judges what was recorded.

    Args:
        recorder: The learner's steps.
        has_changed: Whether the table is known to have changed, in steps that were not read.
        has_chance: Whether the env has several starts, or random outcomes.
        learning_rate: The script's own α, for the example of a step that no rule explains.
        discount: Its own γ, for the same.
    """
    acting, ignores_truncation = episode_faults(recorder, has_chance), recorder.ignores_truncation
    if not recorder.steps:
        update = UpdateReading(doubt="unseen" if has_changed else "unchanged")
        return Verdict(update, tuple(acting), ignores_truncation=ignores_truncation)
    steps = Steps(recorder.steps, recorder.actions)
    if steps.changes.any():
        settings = (learning_rate, discount) if learning_rate and discount else None
        update = read_update(steps, recorder.is_integer, settings)
    elif has_changed:
        update = UpdateReading(doubt="unseen")
    else:
        update = unchanged_table(steps, recorder.is_integer)
    keeps_to_mask = is_within_mask(steps)
    choices = Choices(steps, keeps_to_mask)
    # If the changes are not where the steps are, then the rows may not be those that it acts on.
    if update.doubt not in ("unseen", "other_entries") and not (update.fault and not update.fit):
        is_q_learning = bool(update.fit and update.fit.rule == Q_LEARNING and not update.fault)
        acting += choices.faults(is_q_learning)
    ties = choices.breaks_ties_at_random()
    return Verdict(update, tuple(acting), keeps_to_mask, ties, ignores_truncation)
