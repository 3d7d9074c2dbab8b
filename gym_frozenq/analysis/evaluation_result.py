"""The figures of an evaluation, and how they are put into words."""

from collections.abc import Callable
from dataclasses import InitVar, dataclass, replace
from functools import cached_property
from typing import Any

from gym_frozenq.locales import N_, _, in_its_language, ngettext
from gym_frozenq.mdp.model import InexactReason
from gym_frozenq.rendering.notebook import text_html

# The ceiling belongs to a policy that counts the steps left. The best table for γ = 0.99 gets
# 94.5% of it on the slippery 8x8 lake.
_NEAR_CEILING = 0.94
LOW_CEILING = 0.05
FIGURES = (
    *("success", "hole", "timeout", "mean_return", "mean_length", "best_success"),
    *("exact", "value", "best_value"),
)
_LATER = ("value", "best_value", "best_return")
_FIGURE_LABELS = {
    "success": N_("Success"),
    "best_success": N_("Best possible"),
    "hole": N_("Hole"),
    "timeout": N_("Timeout"),
    "mean_return": N_("Mean return"),
    "best_return": N_("Best return"),
    "mean_length": N_("Mean length"),
}


def format_small_chance(chance: float) -> str:
    """Writes a small chance so that it does not look like none.

    >>> format_small_chance(0.034), format_small_chance(0.00002)
    ('3.4%', '< 0.1%')
    """
    return f"{chance:.1%}" if chance >= 0.001 else "< 0.1%"


@dataclass(frozen=True)
class Evaluation:
    """The chances and means of one episode, under the env's time limit.

    Attributes:
        success: The chance of reaching the goal. It is None if the env does not tell success.
        hole: The chance of any other ending, such as falling in. It is None when `success` is.
        timeout: The chance that the time runs out first.
        mean_return: The expected sum of rewards, undiscounted.
        mean_length: The expected number of steps.
        best_success: The highest success that any policy can reach, if that can be known.
        discount: The γ of `value` and `best_value`.
        doubt: Why the figures are sampled, if they are.
        sampled_episodes: How many episodes were played for them.
        margins: The sampling error of each figure, at 95% confidence.
        stake: Half the expected sum of |reward|: the scale on which two returns are compared.
        is_lake: Whether the env is a frozen lake.
        maps: On `FrozenQ/Procedural-v0`, how many maps the figures are the mean of.
    """

    success: float | None
    hole: float | None
    timeout: float
    mean_return: float
    mean_length: float
    best_success: float | None
    discount: float
    later: InitVar[dict[str, Callable[[], float | None]]]
    doubt: InexactReason | None = None
    sampled_episodes: int = 0
    margins: tuple[tuple[str, float], ...] = ()
    stake: float = 0.0
    is_lake: bool = True
    maps: int | None = None

    def __post_init__(self, later: dict[str, Callable[[], float | None]]) -> None:
        # Each of these costs as much as all the rest, so it is worked out when first read.
        vars(self)["_later"] = later

    def over(self, maps: int) -> "Evaluation":
        """Returns the same figures as the mean of so many maps."""
        return replace(self, later=vars(self)["_later"], maps=maps)

    def _work_out(self, name: str) -> float | None:
        later: dict[str, Callable[[], float | None]] = vars(self)["_later"]
        return later[name]() if name in later else None

    @property
    def exact(self) -> bool:
        """Whether the figures are computed, and not sampled."""
        return self.doubt is None

    @cached_property
    def value(self) -> float:
        """The expected discounted return from the start, with no time limit."""
        value = self._work_out("value")
        assert value is not None
        return float(value)

    @cached_property
    def best_value(self) -> float | None:
        """The optimal policy's `value`, if it can be known."""
        return self._work_out("best_value")

    @cached_property
    def best_return(self) -> float | None:
        """The highest `mean_return` that any policy can reach, if it can be known."""
        return self._work_out("best_return")

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), **{name: getattr(self, name) for name in _LATER}, "_later": {}}

    def as_plain(self) -> dict[str, Any]:
        """Returns all of it as data for JSON."""
        return self.__getstate__()

    @classmethod
    def from_plain(cls, data: dict[str, Any]) -> "Evaluation":
        """Undoes `as_plain`."""
        evaluation = object.__new__(cls)
        vars(evaluation).update(data, margins=tuple(map(tuple, data["margins"])))
        vars(evaluation)["doubt"] = data["doubt"] and InexactReason(*data["doubt"])
        return evaluation

    def figures(self) -> dict[str, Any]:
        """Returns the figures as plain values, for a table or for JSON."""
        return {name: getattr(self, name) for name in FIGURES}

    def is_within(self, share: float, best_return: float) -> bool:
        """Whether the mean return falls short of another by at most a share of what is at stake."""
        shortfall = best_return - self.mean_return
        return shortfall < float("inf") and shortfall <= share * max(abs(best_return), self.stake)

    @property
    def near_ceiling(self) -> bool:
        """Whether both the success and the return are as good as the env allows."""
        if self.success is not None and self.best_success is not None:  # noqa: SIM102
            if self.best_success < LOW_CEILING or self.success < _NEAR_CEILING * self.best_success:
                return False
        return self.best_return is not None and self.is_within(1 - _NEAR_CEILING, self.best_return)

    @in_its_language
    def text(self, language: str | None = None, *, random: "Evaluation | None" = None) -> str:
        """Returns the figures and some remarks, with the figure of a `random` agent to compare."""
        formats = dict.fromkeys(("success", "best_success", "hole", "timeout"), ".1%")
        formats |= {"mean_return": ".3f", "best_return": ".3f", "mean_length": ".1f"}
        if self.success is not None and abs(self.mean_return - self.success) < 1e-9:
            del formats["best_return"]  # it would only repeat the best success
        is_telling = self.is_lake or (random and (random.success or 1) < 0.99)
        compared = "success" if is_telling else "mean_return"
        margins, lines = dict(self.margins), []
        for name, form in formats.items():
            if (figure := getattr(self, name)) is not None:
                margin = f" ± {margins[name]:{form}}" if name in margins else ""
                lines.append(f"{_(_FIGURE_LABELS[name]):<15}{figure:>8{form}}{margin}")
            if random and name == compared:
                lines.append(_("Random agent").ljust(15) + f"{getattr(random, name):>8{form}}")
        return "\n".join(lines + self._remarks())

    def _remarks(self) -> list[str]:
        remarks = []
        if self.maps:
            remarks.append(
                ngettext("This is for {n} map.", "This is the mean of {n} maps.", self.maps)
            )
        if self.doubt:
            cause, count = self.doubt.text(), self.sampled_episodes
            remarks.append(
                _(
                    "These figures are sampled from {episodes:,} episodes and are not exact, "
                    "because {cause}. Each ± is the sampling error, at 95% confidence.",
                    episodes=count,
                    cause=cause,
                )
            )
        if self.success is None:
            remarks.append(_("This env does not tell what a success is, so judge by the return."))
        if self.best_success == 0:
            remarks.append(
                _("No policy can reach the goal here, so the success says nothing about this one.")
            )
        elif self.best_success is not None and self.best_success < LOW_CEILING:
            remarks.append(
                _(
                    "Even the best policy almost never reaches the goal here (in {chance} of "
                    "episodes), so the success says little about this one.",
                    chance=format_small_chance(self.best_success),
                )
            )
        elif self.near_ceiling:
            verdict = (
                _("This policy is as good as this lake allows")
                if self.is_lake
                else _("This policy is as good as this env allows")
            )
            if self.success is not None and self.success <= 0.99:
                verdict += ": " + _("{success:.0%} is no failure", success=self.success)
            remarks.append(f"{verdict}.")
        if falls_just_short(self):
            remarks.append(
                _(
                    "Even an optimal table can get less than the best possible, which has no "
                    "discount and lets a policy count the steps left."
                )
            )
        return remarks

    def __str__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        return text_html(self.text())


def falls_just_short(evaluation: Evaluation) -> bool:
    """Whether a policy that may be optimal for its γ is visibly below the best possible."""
    if not evaluation.exact or not evaluation.near_ceiling:
        return False
    pairs = (
        (evaluation.success, evaluation.best_success),
        (evaluation.mean_return, evaluation.best_return),
    )
    return any(round(got or 0, 3) < round(best or 0, 3) for got, best in pairs)
