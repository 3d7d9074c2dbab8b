"""The one place where whatever a user holds as a Q-table becomes an array."""

import math
import os
import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import ACTION_BY_NAME
from gym_frozenq.lake.dynamics import Floats

Shape = tuple[int, int]

_STATE_NAMES = {"", "state", "states", "s", "estado", "estados", "index", "obs", "unnamed: 0"}


class Sheet(NamedTuple):
    """Numbers with their labels, as a DataFrame or a CSV file holds them."""

    values: Any
    columns: Sequence[object] | None = None
    index: Any = None


def unwrap(q: Any) -> Any:
    """Calls `q` if it is a function, for the agent or table that it returns."""
    return q() if callable(q) and not hasattr(q, "q") else q


def as_table(q: Any, shape: Shape) -> Floats:
    """Returns an agent's, array's, DataFrame's or mapping's values as states × actions.

    A float array comes back as it is, not copied. What a mapping lacks is 0.

    >>> as_table({(1, "right"): 0.5}, (2, 4)).tolist()
    [[0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.5, 0.0]]
    """
    source = unwrap(q)
    if hasattr(source, "columns") and hasattr(source, "index") and not isinstance(source, Sheet):
        source = Sheet(source.to_numpy(), list(source.columns), np.asarray(source.index))
    if isinstance(source, Sheet):
        return _from_sheet(source, shape)
    source = getattr(source, "q", source)
    if isinstance(source, Mapping):
        return _from_mapping(source, shape)
    if isinstance(source, list) and source and isinstance(source[0], Mapping):
        return _from_records(source, shape)
    if isinstance(source, str | os.PathLike):
        raise ValueError(
            f"q is the text {reprlib.repr(source)}; to load a file, use read_q(path, env)"
        )
    return _fitted(_numbers(source), shape)


def _numbers(values: Any) -> Floats:
    try:
        # A list can hold itself, or one list many times over: look before NumPy walks all of it.
        innermost, size = values, 1
        for _ in range(4):
            if isinstance(innermost, list | tuple) and innermost:
                innermost, size = innermost[0], size * len(innermost)
        if (isinstance(innermost, list | tuple) and (innermost or size > 1)) or size > 1e8:
            raise TypeError("its lists are nested too deeply")
        array = np.asarray(values)
        if array.dtype.kind == "c" or (
            array.dtype == object and any(x is None for x in array.flat)
        ):
            raise TypeError(f"it holds {reprlib.repr(values)}")
        return array.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(
            f"a Q-table must be rows of numbers, all of one length, but this is not: {error}"
        ) from error


def _fitted(table: Floats, shape: Shape) -> Floats:
    states, actions = shape
    if table.shape == shape:
        return table
    if table.shape == shape[::-1]:
        cause = "it looks transposed, so pass its .T"
    elif table.ndim == 3 and shape in (table.shape[1:], table.shape[:2]):
        one = "q[0]" if table.shape[1:] == shape else "q[..., 0]"
        cause = f"it looks like a stack of runs, so pass one of them, such as {one}"
    elif table.size == states * actions:
        cause = f"it has the right size, so try .reshape{shape}"
    elif table.size == states:
        cause = "it has one number a state, like a policy or V, and Q has one for each action"
    elif table.ndim == 2 and table.shape[1] == actions:
        side = math.isqrt(len(table))
        size = f"{side}x{side}" if side * side == len(table) else f"{len(table)} cells"
        cause = f"it looks made for another lake ({size}); use the lake that it learnt on"
    else:
        cause = "it needs one row for each state and one column for each action"
    raise ValueError(f"the table has shape {table.shape} but this env needs {shape}: {cause}")


def named_action(label: object) -> int | None:
    """Returns the action that a label such as "Left", "Q(abajo)" or "2: →" names, if it does."""
    found = {
        ACTION_BY_NAME.get(word) for word in re.findall(r"[a-z]+|[←↓→↑]", str(label).casefold())
    }
    named = [action for action in found if action is not None]
    return named[0] if len(named) == 1 else None


def _from_sheet(sheet: Sheet, shape: Shape) -> Floats:
    values, states, n_actions = np.asarray(sheet.values), sheet.index, shape[1]
    if values.ndim != 2:
        raise ValueError("each cell of the table must be one number")
    labels = [str(label).strip().casefold() for label in sheet.columns or []]
    named = [named_action(label) for label in labels]
    if any(action is not None for action in named):
        if sorted(action for action in named if action is not None) != list(range(n_actions)):
            raise ValueError(
                f"the columns are {reprlib.repr(sheet.columns)}; name each of left, down, right "
                "and up once, in English or Spanish"
            )
        columns = [named.index(action) for action in range(n_actions)]
    elif values.shape[1] in (n_actions, n_actions + 1):
        columns = list(range(values.shape[1]))[-n_actions:]
        digits = [re.sub(r"\D", "", labels[column]) for column in columns if labels]
        for first in (0, 1):
            if sorted(digits) == sorted(wanted := [str(first + a) for a in range(n_actions)]):
                columns = [columns[digits.index(number)] for number in wanted]
                break
        else:
            if labels and all(labels[column].isalpha() for column in columns):
                raise ValueError(
                    f"the columns {reprlib.repr(sheet.columns)} do not say which action each is; "
                    "name them left, down, right and up, or number them from 0"
                )
    else:
        return _fitted(_numbers(values), shape)
    spare = [column for column in range(values.shape[1]) if column not in columns]
    keys = [column for column in spare if not labels or labels[column] in _STATE_NAMES]
    if keys or spare[:1] == [0]:
        states = values[:, keys[-1] if keys else 0]
    table = _fitted(_numbers(values[:, columns]), shape)
    return table if states is None else table[_row_order(states)]


def _row_order(states: Any) -> NDArray[np.intp]:
    if states.dtype.kind not in "iuf":  # labels such as "s3" or "Estado 3"
        found = [re.findall(r"\d+(?:\.\d+)?", str(label)) for label in states]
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


def _from_records(records: list[Any], shape: Shape) -> Floats:
    columns = list(records[0])
    if any(not isinstance(row, Mapping) or row.keys() != records[0].keys() for row in records):
        raise ValueError(f"every row of the table needs the keys {reprlib.repr(columns)}")
    values = np.stack([_numbers([row[column] for row in records]) for column in columns], axis=1)
    return _from_sheet(Sheet(values, columns), shape)


def _holds_columns(mapping: Mapping[Any, Any], shape: Shape) -> bool:
    """Tells one entry for each action, as a DataFrame's `to_dict` gives, from one for each state."""
    if len(mapping) != shape[1] or any(not isinstance(each, Mapping | list) or len(each) != shape[0] for each in mapping.values()):
        return False
    return shape[0] != shape[1] or all(isinstance(key, str) and not key.isdecimal() for key in mapping)


def _from_mapping(mapping: Mapping[Any, Any], shape: Shape) -> Floats:
    if _holds_columns(mapping, shape):
        columns = [each if isinstance(each, Mapping) else dict(enumerate(each)) for each in mapping.values()]
        values = np.stack([_numbers([each.get(state) for state in columns[0]]) for each in columns], 1)
        return _from_sheet(Sheet(values, list(mapping), np.array(list(map(str, columns[0])))), shape)
    counts_from_one = len(mapping) == shape[0] and set(map(str, mapping)) == set(map(str, range(1, shape[0] + 1)))
    table = np.zeros(shape)
    for key, entry in mapping.items():  # never mapping[key], which would grow a defaultdict
        pair = re.findall(r"\w+", key) if isinstance(key, str) else key
        if isinstance(pair, tuple | list) and len(pair) == 2:
            key, entry = pair[0], {pair[1]: entry}
        state = _position("state", int(key) - 1 if counts_from_one else key, shape[0])
        if isinstance(entry, Mapping):
            for action, value in entry.items():
                table[state, _position("action", action, shape[1])] = _entry(key, value, ())
        else:
            table[state] = _entry(key, entry, shape[1:])
    return table


def _entry(state: object, values: Any, shape: tuple[int, ...]) -> Floats:
    entry = _numbers(values)
    if entry.shape != shape:
        wanted = f"a row of {shape[0]} numbers" if shape else "one number for each action"
        raise ValueError(f"state {state} holds {reprlib.repr(values)}; it needs {wanted}")
    return entry


def _position(kind: str, key: object, count: int) -> int:
    position = int(key) if isinstance(key, str) and key.isdecimal() else key
    if kind == "action" and isinstance(position, str):
        position = named_action(position)
    if isinstance(position, int | np.integer) and 0 <= position < count:
        return int(position)
    raise ValueError(
        f"the table has the {kind} {reprlib.repr(key)}, but this env's are 0 to {count - 1}; it "
        "may be made for another lake"
    )
