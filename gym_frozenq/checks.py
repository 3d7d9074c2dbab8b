"""Checks for arguments, with errors that name the argument and what it takes."""

import math
import numbers
import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np

from gym_frozenq.locales import _

Choice = TypeVar("Choice")

DISCOUNT_NAMES = ("discount", "gamma", "discount_factor", "discount_rate")  # what programs call γ
# What they call a Q-table, as an attribute or as a key in a file. The first has priority.
TABLE_NAMES = ("q", "qtable", "q_table", "q_values", "Q", "Q_table")


class WrongCall(ValueError, TypeError):
    """A call in the wrong form. Python's own error for most of these is a `TypeError`."""


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray | np.generic) and not value.ndim else value


def number(name: str, value: object, low: float = -math.inf, high: float = math.inf) -> float:
    """Returns `value` as a float, if it is a finite number from `low` to `high`."""
    given = _plain(value)
    if isinstance(given, numbers.Real) and math.isfinite(given) and low <= float(given) <= high:
        return float(given)
    fields = {"name": name, "low": low, "high": high, "value": reprlib.repr(value)}
    if high < math.inf:
        raise ValueError(
            _("{name} must be a number from {low:g} to {high:g}, not {value}", **fields)
        )
    raise ValueError(_("{name} must be a finite number, not {value}", **fields))


def fraction(name: str, value: object) -> float:
    """Returns `value` as a float, if it is from 0 to 1.

    >>> fraction("success_rate", 1.5)
    Traceback (most recent call last):
    ValueError: success_rate must be a number from 0 to 1, not 1.5
    """
    return number(name, value, 0, 1)


def integer(name: str, value: object, low: int = 0, high: float = math.inf) -> int:
    """Returns `value` as an int, if it is a whole number from `low` to `high`."""
    given = _plain(value)
    if isinstance(given, int) and low <= given <= high:
        return int(given)
    fields = {"name": name, "low": low, "high": high, "value": reprlib.repr(value)}
    if high < math.inf:
        raise ValueError(_("{name} must be an integer from {low} to {high}, not {value}", **fields))
    raise ValueError(_("{name} must be an integer of {low} or more, not {value}", **fields))


def one_of(name: str, value: Choice, choices: Collection[Choice]) -> Choice:
    """Returns `value`, if it is among the choices."""
    if value not in list(choices):
        fields = {"listed": ", ".join(map(repr, choices)), "value": reprlib.repr(value)}
        raise ValueError(_("{name} must be one of {listed}, not {value}", name=name, **fields))
    return value
