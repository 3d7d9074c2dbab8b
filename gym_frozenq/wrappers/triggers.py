"""The functions that choose which episodes to record."""

import math
from collections.abc import Callable
from types import BuiltinMethodType, FunctionType

import numpy as np

from gym_frozenq.mdp.traces import names_in
from gym_frozenq.training.blueprint import instructions, outside_values

Trigger = Callable[[int], bool]

_CUBES = frozenset(n**3 for n in range(10))
_PLAIN_NAMES = {
    *dir(math),
    "int",
    "bool",
    "float",
    "round",
    "abs",
    "min",
    "max",
    "range",
    "len",
    "pow",
}
_PLAIN_VALUES = (int, float, range, tuple, list, set, frozenset, np.number, np.ndarray)
_CHANGES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR", "DELETE")


def cubes_then_thousands(episode: int) -> bool:
    """`RecordVideo`'s default trigger. Gymnasium's own cannot be imported without MoviePy."""
    return episode % 1000 == 0 or episode in _CUBES


def can_be_asked_ahead(trigger: Trigger) -> bool:
    """Whether a trigger reads only its argument and fixed numbers, and changes nothing.

    >>> can_be_asked_ahead(lambda n: n % 500 == 0), can_be_asked_ahead(lambda n: input() == "y")
    (True, False)
    """
    if isinstance(trigger, BuiltinMethodType):
        return trigger.__name__ == "__contains__"
    if not isinstance(trigger, FunctionType):
        return False
    outside, code = outside_values(trigger), trigger.__code__
    values = [*outside.values(), *(trigger.__defaults__ or ())]
    return (
        names_in(code) <= outside.keys() | _PLAIN_NAMES
        and all(each is math or isinstance(each, _PLAIN_VALUES) for each in values)
        and not any(step.opname.startswith(_CHANGES) for step, _ in instructions(code))
    )
