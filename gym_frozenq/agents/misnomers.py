"""Names that tutorials give to an agent's settings, and ours for each."""

from typing import Any

from gym_frozenq.adapters.code import attribute_names, is_users
from gym_frozenq.adapters.tables import OTHER_TABLE_NAMES
from gym_frozenq.checks import DISCOUNT_NAMES, WrongCall
from gym_frozenq.locales import message

OUR_NAMES = {
    **dict.fromkeys(("alpha", "lr"), "learning_rate"),
    **dict.fromkeys(DISCOUNT_NAMES[1:], "discount"),
    **dict.fromkeys(("eps", "exploration_rate", "initial_epsilon"), "epsilon"),
    **dict.fromkeys(OTHER_TABLE_NAMES, "q"),
}
_SCHEDULE_PARTS = ("epsilon_decay", "min_epsilon", "final_epsilon", "epsilon_min", "max_epsilon")


def right_form(name: str) -> str | None:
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

    def __get__(self, agent: Any, kind: type | None = None) -> Any:
        if agent is None or self._name not in vars(agent):
            raise AttributeError(message("agent.no_attribute", self._name, self._ours))
        return vars(agent)[self._name]

    def __set__(self, agent: Any, value: Any) -> None:
        own = (
            x
            for kind in type(agent).__mro__
            if is_users(kind.__module__)
            for x in vars(kind).values()
        )
        codes = (getattr(getattr(each, "fget", each), "__code__", None) for each in own)
        if not any(code and self._name in attribute_names(code) for code in codes):
            raise WrongCall(
                message("agent.misnomer", self._name, self._ours)
                + " = ..." * ("=" not in self._ours)
            )
        vars(agent)[self._name] = value  # a subclass has its own use for the name


def guard_names(kind: type) -> None:
    """Puts a `Misnomer` on a class under each wrong name that it does not use itself."""
    for name in (*OUR_NAMES, *_SCHEDULE_PARTS):
        if not hasattr(kind, name):
            setattr(kind, name, Misnomer(name))
