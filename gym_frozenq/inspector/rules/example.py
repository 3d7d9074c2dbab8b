"""One real step beside what Q-learning would have done, for an update that we cannot name."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.inspector.rules.forms import Q_LEARNING, Form
from gym_frozenq.inspector.rules.steps import Steps
from gym_frozenq.locales import _


class Example(NamedTuple):
    """A step's numbers. `future` is None on a last step, and `settings` are α and γ."""

    state: str
    action: int
    reward: float
    next_state: str
    future: float | None
    old: float
    new: float
    settings: tuple[float, float] | None

    def lines(self) -> list[str]:
        """Returns it in words."""
        reward, old, new = map(_number, (self.reward, self.old, self.new))
        if self.future is None:
            step = _(
                "  One step: action {action} gave a reward of {reward}, and ended the episode.",
                action=self.action,
                reward=reward,
            )
        else:
            step = _(
                "  One step: action {action} gave a reward of {reward}, and max Q[{next_state}] "
                "was {future}.",
                action=self.action,
                reward=reward,
                next_state=self.next_state,
                future=_number(self.future),
            )
        entry = f"Q[{self.state}, {self.action}]"
        if self.new == self.old:
            yours = _("  Your table: {entry} stayed at {old}.", entry=entry, old=old)
        else:
            yours = _(
                "  Your table: {entry} went from {old} to {new}.", entry=entry, old=old, new=new
            )
        lines = [step, yours, self._q_learning()]
        if self.settings and self.new != self.old:
            rate, discount = self.settings
            own = (self.new - self.old) / rate + self.old - discount * (self.future or 0)
            lines.append(
                _(
                    "  If your code computes its own reward, {reward} would fit.",
                    reward=_number(own),
                )
            )
        return lines

    def _q_learning(self) -> str:
        rate, discount = map(_term, self.settings) if self.settings else ("α", "γ")
        future = "" if self.future is None else f" + {discount} × {_term(self.future)}"
        formula = (
            f"{_number(self.old)} + {rate} × ({_number(self.reward)}{future} − {_term(self.old)})"
        )
        if self.settings:
            target = self.reward + self.settings[1] * (self.future or 0)
            result = _number(self.old + self.settings[0] * (target - self.old))
            return _("  Q-learning: {formula} = {result}", formula=formula, result=result)
        extremes = self.old, self.reward, self.reward + (self.future or 0)
        return _(
            "  Q-learning: {formula}, which is between {lowest} and {highest}",
            formula=formula,
            lowest=_number(min(extremes)),
            highest=_number(max(extremes)),
        )


def example_step(steps: Steps, settings: tuple[float, float] | None) -> Example | None:
    """Returns a step that is plainly not Q-learning's, and has as few zeros as may be."""
    steps = steps.only(np.isfinite(steps.old + np.where(steps.is_end, 0.0, steps.best_next)))
    if not len(steps):
        return None
    form = Form(Q_LEARNING, np.where(steps.is_end, 0.0, steps.best_next))
    if settings:
        misses = abs(steps.change - settings[0] * form.errors(steps, settings[1]))
    else:  # how far it is from all that any α and γ could give
        extremes = np.array([0 * steps.old, form.errors(steps, 0.0), form.errors(steps, 1.0)])
        misses = abs(steps.change - steps.change.clip(extremes.min(axis=0), extremes.max(axis=0)))
    size = abs(steps.old) + abs(steps.change)
    is_plain = misses > 0.01 * size
    score = 4 * is_plain + 2 * (size > 0.01) + (steps.old != 0) + (form.future != 0)
    n = int(score.argmax())
    return Example(
        # A row that only a change told is our own number, which the script does not know.
        str(steps.state[n]) if steps.is_told[n] else "s",
        int(steps.action[n]),
        float(steps.reward[n]),
        str(steps.next_state[n]) if steps.is_told[n] else "s'",
        None if steps.is_end[n] else float(form.future[n]),
        float(steps.old[n]),
        float(steps.old[n] + steps.change[n]),
        settings,
    )


def _number(value: float) -> str:
    return f"{value + 0.0:.5g}".replace("-", "−")


def _term(value: float) -> str:
    return f"({_number(value)})" if value < 0 else _number(value)
