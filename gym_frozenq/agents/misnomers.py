"""Catches the names that tutorials give to an agent's settings, and tells ours."""

from collections.abc import Iterable
from typing import TypeVar

from gym_frozenq.adapters.code import attribute_names, is_users
from gym_frozenq.checks import DISCOUNT_NAMES, TABLE_NAMES, WrongCall
from gym_frozenq.locales import _

_Class = TypeVar("_Class", bound=type)

OUR_NAMES = {
    **dict.fromkeys(("alpha", "lr"), "learning_rate"),
    **dict.fromkeys(DISCOUNT_NAMES[1:], "discount"),
    **dict.fromkeys(("eps", "exploration_rate", "initial_epsilon"), "epsilon"),
    **dict.fromkeys(TABLE_NAMES[1:], "q"),
}
_SCHEDULE_PARTS = ("epsilon_decay", "min_epsilon", "final_epsilon", "epsilon_min", "max_epsilon")


def refuse_settings(kind: type, unknown: Iterable[str]) -> None:
    """Raises for the first of the keywords that an agent's class does not take."""
    for name in unknown:
        remedy = _right_form(name) or _("learning_rate=, epsilon=, discount= or initial_q=")
        raise WrongCall(
            _(
                "{kind} has no setting {name}; write {remedy}",
                kind=kind.__name__,
                name=name,
                remedy=remedy,
            )
        )


def _right_form(name: str) -> str | None:
    """Says how we write a setting that a tutorial calls `name`, if we know the name."""
    if name in _SCHEDULE_PARTS:
        return "epsilon=Exponential(start, end, decay)"
    ours = OUR_NAMES.get(name)
    return ours and ("initial_q=" if ours == "q" else f"{ours}=")


class Misnomer:
    """An attribute that refuses to be set, since the agent would never read it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._ours = OUR_NAMES.get(name, "epsilon = Exponential(start, end, decay)")

    def __get__(self, agent: object, kind: type | None = None) -> object:
        if agent is None or self._name not in vars(agent):
            raise AttributeError(
                _("an agent has no {name}; write agent.{ours}", name=self._name, ours=self._ours)
            )
        return vars(agent)[self._name]

    def __set__(self, agent: object, value: object) -> None:
        own = (
            x
            for kind in type(agent).__mro__
            if is_users(kind.__module__)
            for x in vars(kind).values()
        )
        codes = (getattr(getattr(each, "fget", each), "__code__", None) for each in own)
        if not any(code and self._name in attribute_names(code) for code in codes):
            raise WrongCall(
                _(
                    "setting agent.{name} would change nothing; write agent.{ours}",
                    name=self._name,
                    ours=self._ours,
                )
                + " = ..." * ("=" not in self._ours)
            )
        vars(agent)[self._name] = value  # a subclass has its own use for the name


def refusing_misnomers(kind: _Class) -> _Class:
    """Puts a `Misnomer` on a class under each wrong name that it does not use itself."""
    for name in (*OUR_NAMES, *_SCHEDULE_PARTS):
        if not hasattr(kind, name):
            setattr(kind, name, Misnomer(name))
    return kind
