"""The one place where whatever a user holds as a Q-table becomes an array."""

import math
import os
import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.formats.labels import action_columns, named_action, row_order, state_column
from gym_frozenq.lake.dynamics import Floats

Shape = tuple[int, int]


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
    elif table.ndim == 2 and table.shape[1] == actions and abs(len(table) - states) == 1:
        cause = "a row is missing or extra; check that the first and the last hold only numbers"
    elif table.ndim == 2 and table.shape[1] == actions:
        side = math.isqrt(len(table))
        size = f"{side}x{side}" if side * side == len(table) else f"{len(table)} cells"
        cause = f"it looks made for another lake ({size}); use the lake that it learnt on"
    else:
        cause = "it needs one row for each state and one column for each action"
    raise ValueError(f"the table has shape {table.shape} but this env needs {shape}: {cause}")


def _from_sheet(sheet: Sheet, shape: Shape) -> Floats:
    values = np.asarray(sheet.values)
    if values.ndim != 2:
        raise ValueError("each cell of the table must be one number")
    labels = [str(label).strip() for label in sheet.columns or []]
    actions = action_columns(labels, values.shape[1], shape[1])
    if actions is None:
        return _fitted(_numbers(values), shape)
    numbering = state_column(labels, values, actions)
    states = sheet.index if numbering is None else values[:, numbering]
    table = _fitted(_numbers(values[:, actions]), shape)
    return table if states is None else table[row_order(states)]


def _from_records(records: list[Any], shape: Shape) -> Floats:
    columns = list(records[0])
    if any(not isinstance(row, Mapping) or row.keys() != records[0].keys() for row in records):
        raise ValueError(f"every row of the table needs the keys {reprlib.repr(columns)}")
    values = np.stack([_numbers([row[column] for row in records]) for column in columns], axis=1)
    return _from_sheet(Sheet(values, columns), shape)


def _holds_columns(mapping: Mapping[Any, Any], shape: Shape) -> bool:
    """Tells an entry for each action, as in a DataFrame's `to_dict`, from one for each state."""
    if len(mapping) != shape[1] or any(
        not isinstance(each, Mapping | list) or len(each) != shape[0] for each in mapping.values()
    ):
        return False
    return shape[0] != shape[1] or all(
        isinstance(key, str) and not key.isdecimal() for key in mapping
    )


def _from_mapping(mapping: Mapping[Any, Any], shape: Shape) -> Floats:
    if _holds_columns(mapping, shape):
        columns = [
            each if isinstance(each, Mapping) else dict(enumerate(each))
            for each in mapping.values()
        ]
        values = np.stack(
            [_numbers([each.get(state) for state in columns[0]]) for each in columns], 1
        )
        return _from_sheet(
            Sheet(values, list(mapping), np.array(list(map(str, columns[0])))), shape
        )
    counts_from_one = len(mapping) == shape[0] and set(map(str, mapping)) == set(
        map(str, range(1, shape[0] + 1))
    )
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
