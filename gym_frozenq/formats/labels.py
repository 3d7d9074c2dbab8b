"""Works out from a table's labels which column is which action, and which row which state."""

import re
import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import ACTION_BY_NAME

_STATE_NAMES = {"", "state", "states", "s", "estado", "estados", "index", "obs", "unnamed: 0"}


def named_action(label: object) -> int | None:
    """Returns the action that a label such as "Left", "Q(abajo)" or "2: →" names, if it does."""
    words = re.findall(r"[a-z]+|[←↓→↑]", str(label).casefold())
    named = {ACTION_BY_NAME[word] for word in words if word in ACTION_BY_NAME}
    return named.pop() if len(named) == 1 else None


def action_columns(labels: Sequence[str], width: int, n_actions: int) -> list[int] | None:
    """Returns the column of each action, or None if the table is not of a width to tell."""
    named = [named_action(label) for label in labels]
    if found := [action for action in named if action is not None]:
        if sorted(found) != list(range(n_actions)):
            raise ValueError(
                f"the columns are {reprlib.repr(labels)}; name each of left, down, right and up "
                "once, in English or Spanish"
            )
        return [named.index(action) for action in range(n_actions)]
    if width not in (n_actions, n_actions + 1):
        return None
    columns = list(range(width - n_actions, width))
    names = labels[-n_actions:]
    numbers = [re.sub(r"\.0+$|\D", "", name) for name in names]  # "2", "2.0", "a2", "action 2"
    for first in (0, 1):
        wanted = [str(first + action) for action in range(n_actions)]
        if sorted(numbers) == sorted(wanted):
            return [columns[numbers.index(number)] for number in wanted]
    if names and all(name.isalpha() for name in names):
        raise ValueError(
            f"the columns {reprlib.repr(labels)} do not say which action each is; name them left, "
            "down, right and up, or number them from 0"
        )
    return columns


def state_column(labels: Sequence[str], values: NDArray[Any], actions: list[int]) -> int | None:
    """Returns the column that numbers the states, if there is one."""
    spare = [column for column in range(values.shape[1]) if column not in actions]
    named = [column for column in spare if labels and labels[column].casefold() in _STATE_NAMES]
    if named:
        return named[-1]
    if spare[:1] == [0]:
        return 0
    counts_up = len(values) > 4 and np.array_equal(values[:, 0], np.arange(len(values)))
    if counts_up and not any(labels[:1]):
        raise ValueError(f"column 1 numbers the states, which leaves {len(actions) - 1} actions")
    return None


def row_order(states: NDArray[Any]) -> NDArray[np.intp]:
    """Returns the row of each state, given the rows' labels."""
    if states.dtype.kind not in "iuf":  # labels such as "s3" or "Estado 3"
        found = [re.findall(r"\d+(?:\.\d+)?", str(label)) for label in states]
        if {len(numbers) for numbers in found} == {2}:  # (row, column)
            rows, columns = np.array(found, dtype=float).T
            return np.lexsort((columns, rows))
        if any(len(numbers) != 1 for numbers in found):
            return np.arange(len(states))
        states = np.array(found, dtype=float)[:, 0]
    order = np.argsort(states)
    if states.min() not in (0, 1) or not (np.diff(states[order]) == 1).all():
        raise ValueError(
            f"the rows are labelled {reprlib.repr(states.tolist())}; number the {len(states)} "
            "states once each, from 0 or from 1, or drop that extra column"
        )
    return order
