"""Rates that change as training goes on. Episodes count from 0."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

from gym_frozenq import checks
from gym_frozenq.locales import _

RATES = ("learning_rate", "epsilon", "temperature")
MAX_TEMPERATURE = 1e9  # the other rates end at 1


class Schedule(ABC):
    """A rate that moves from `start` to `end` and stays there.

    Attributes:
        start: The rate in the first episode.
        end: The rate at which it stays in the end.
        damping: How much each visit of an action lowers its rate. Only `ByVisits` has any.
    """

    start: float
    end: float
    damping = 0.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            label = _("{schedule}'s {name}", name=name, schedule=type(self).__name__)
            bounds = {"start": (0, MAX_TEMPERATURE), "end": (0, MAX_TEMPERATURE), "decay": (0, 1)}
            vars(self)[name] = checks.number(label, value, *bounds.get(name, (1, 1e15)))

    @abstractmethod
    def __call__(self, episode: int) -> float:
        """Returns the rate in an episode."""

    def values(self, first: int, count: int) -> list[float]:
        """Returns the rates of `count` episodes in a row, or fewer if the last one then stays."""
        rates = []
        for episode in range(first, first + count):
            rates.append(self(episode))
            if rates[-1] == self.end:
                break
        return rates


@dataclass(frozen=True)
class Constant(Schedule):
    """A rate that never changes. A plain number becomes one of these."""

    end: float

    def __call__(self, episode: int) -> float:  # noqa: D102
        return self.end


@dataclass(frozen=True)
class Linear(Schedule):
    """Goes from `start` to `end` in a straight line over `episodes` episodes.

    Attributes:
        start: The rate in the first episode.
        end: The rate at which it stays in the end.
        episodes: How many episodes the change takes.

    Example:
        >>> Linear(1.0, 0.5, episodes=100)(50)
        0.75
    """

    start: float
    end: float
    episodes: float

    def __call__(self, episode: int) -> float:  # noqa: D102
        if episode >= self.episodes:
            return self.end
        return self.start + (self.end - self.start) * episode / self.episodes


@dataclass(frozen=True)
class Exponential(Schedule):
    """Starts at `start` and is multiplied by `decay` after each episode, down to `end`.

    Attributes:
        start: The rate in the first episode.
        end: The rate at which it stays in the end.
        decay: The factor for each episode, such as 0.99.
    """

    start: float
    end: float
    decay: float

    def __post_init__(self) -> None:
        super().__post_init__()
        checks.number(
            _("Exponential's end, which cannot be above its start,"), self.end, 0, self.start
        )

    def __call__(self, episode: int) -> float:  # noqa: D102
        return max(self.end, self.start * self.decay**episode)


@dataclass(frozen=True)
class Logarithmic(Schedule):
    """In the nth episode (from 1), 1 − log10((n + 1) / `scale`), kept between `end` and `start`.

    Attributes:
        start: The highest rate.
        end: The lowest rate.
        scale: The rate reaches 0 after about ten times this many episodes.
    """

    start: float
    end: float
    scale: float = 25

    def __call__(self, episode: int) -> float:  # noqa: D102
        return max(self.end, min(self.start, 1.0 - math.log10((episode + 2) / self.scale)))


@dataclass(frozen=True)
class ByVisits(Schedule):
    """A learning rate for each state and action: `start` / (1 + visits / `halved_after`).

    It needs no episode budget, and rarely seen states still learn fast late in training.

    Attributes:
        start: The rate of an action's first update.
        halved_after: After this many visits, the rate is half of `start`.
    """

    start: float
    halved_after: float

    @property
    def end(self) -> float:  # type: ignore[override]
        """Episodes do not move this rate; visits do, through `damping`."""
        return self.start

    @property
    def damping(self) -> float:  # type: ignore[override]
        """How much each visit slows learning."""
        return 1.0 / self.halved_after

    def __call__(self, episode: int) -> float:  # noqa: D102
        return self.start


Rate = float | Schedule
SCHEDULES = {kind.__name__: kind for kind in (Constant, Linear, Exponential, Logarithmic, ByVisits)}


def as_schedule(name: str, rate: Rate) -> Schedule:
    """Checks the rate called `name`, which is a number or a schedule."""
    highest = MAX_TEMPERATURE if name == "temperature" else 1
    if isinstance(rate, ByVisits) and name != "learning_rate":
        raise ValueError(
            _("ByVisits is for learning_rate; give {name} a number or another schedule", name=name)
        )
    if isinstance(rate, Schedule):
        checks.number(name, max(rate(0), rate.end), 0, highest)
        return rate
    if callable(rate):
        raise ValueError(
            _(
                "{name} must be a number or a schedule ({schedules}), so that it can be "
                "saved; for a rule of your own, set agent.{name} in your loop",
                name=name,
                schedules=", ".join(list(SCHEDULES)[1:]),
            )
        )
    return Constant(checks.number(name, rate, 0, highest))
