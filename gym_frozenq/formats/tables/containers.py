"""Reads the numbers out of whatever holds them: an array, lists, a mapping or a DataFrame."""

import math
import numbers
import os
import re
import reprlib
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.files import reason_of
from gym_frozenq.formats.tables.labels import (
    action_columns,
    kind_named,
    named_action,
    row_order,
    state_column,
)
from gym_frozenq.formats.tables.numbers_in_text import (
    parse_sheet,
    without_array_syntax,
    without_remarks,
)
from gym_frozenq.formats.tables.per_state import from_entries, per_state_in_text
from gym_frozenq.formats.tables.shape import Contents, Shape, Sheet, Text
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _, ngettext

_SPARE_DIGITS, _DIGITS_PER_ENTRY = 500_000, 100


def contents_of(source: Any, shape: Shape) -> Contents:
    """Returns states × actions numbers, or one for each state.

    A float array comes back as it is, not copied. What a mapping of Q-values lacks is 0.

    An array or a tensor of actions × states is read as its transpose, and a square one as it is.
    Lists, text and DataFrames need a row for each state: four rows of 16 numbers could as well be
    four rounds of V, or the four rows of a map.

    >>> contents_of({(1, "right"): 0.5}, Shape(2, ("left", "right"))).numbers.tolist()
    [[0.0, 0.0], [0.0, 0.5]]
    """
    if type(source) is np.ndarray:
        return _from_array(source, shape)
    if isinstance(source, Text):
        most = _SPARE_DIGITS + _DIGITS_PER_ENTRY * math.prod(shape.table)
        if len(source.text) > most and sum(map(source.text.count, "0123456789")) > most:
            raise ValueError(
                _(
                    "it holds far more numbers than a table for {states} states and {actions} "
                    "actions; check that it is the right file, and for this env",
                    states=shape.n_states,
                    actions=len(shape.actions),
                )
            )
        text = without_array_syntax(without_remarks(source.text, shape))
        return per_state_in_text(text, shape) or _from_sheet(parse_sheet(text, shape), shape)
    if isinstance(source, Sheet):
        return _from_sheet(source, shape)
    if hasattr(source, "to_numpy") and hasattr(source, "index"):  # a DataFrame or a Series
        columns = list(source.columns if source.ndim == 2 else [source.name])
        values = source.to_numpy().reshape(len(source), -1)
        return _from_sheet(Sheet(values, columns, np.asarray(source.index)), shape)
    if isinstance(source, Mapping):
        return _from_mapping(source, shape)
    if isinstance(source, list) and source and isinstance(source[0], Mapping):
        return _from_records(source, shape)
    if isinstance(source, str | os.PathLike):
        return _from_words(source, shape)
    if isinstance(source, list | tuple) and source and all(isinstance(x, str) for x in source):
        is_by_row = len(source) != shape.n_states
        return _from_words("\n".join(source), shape) if is_by_row else from_entries(source, shape)
    return _from_array(source, shape)


def _from_words(words: str | os.PathLike[str], shape: Shape) -> Contents:
    found = per_state_in_text(words, shape) if isinstance(words, str) else None
    if found is None:
        raise ValueError(
            _(
                "q is the text {text}, which is not one action for each of {count} states; "
                "to load a file, use read_q(path, env)",
                text=reprlib.repr(words),
                count=shape.n_states,
            )
        )
    return found


def _array(values: Any) -> NDArray[Any]:
    if type(values) is np.ndarray:
        return values
    # A list can hold itself, or one list many times over: look before NumPy walks all of it.
    innermost, size = values, 1
    for __ in range(4):
        if isinstance(innermost, list | tuple) and innermost:
            innermost, size = innermost[0], size * len(innermost)
    try:
        if (isinstance(innermost, list | tuple) and (innermost or size > 1)) or size > 1e8:
            raise TypeError(_("its lists are nested too deeply"))
        return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)
    except (TypeError, ValueError, OverflowError) as error:
        raise _not_numbers(error) from error


def _numbers(values: Any) -> Floats:
    array = _array(values)
    try:
        if array.dtype.kind == "c" or (
            array.dtype == object and any(x is None for x in array.flat)
        ):
            raise TypeError(_("it holds {values}", values=reprlib.repr(values)))
        return np.asarray(array, float)
    except (TypeError, ValueError, OverflowError) as error:
        raise _not_numbers(error) from error


def _not_numbers(error: Exception) -> ValueError:
    return ValueError(
        _(
            "a Q-table must be rows of numbers, all of one length, but this is not: {reason}",
            reason=reason_of(error),
        )
    )


def _from_array(values: Any, shape: Shape) -> Contents:
    array = _array(values)
    if not shape.holds_one_each(array.shape):
        if isinstance(values, list | tuple):  # its integers become floats when they are updated
            return Contents(check_shape(_numbers(array), shape))
        table = _numbers(shape.with_states_first(array))
        return Contents(check_shape(table, shape), array.dtype)
    if array.dtype.kind in "USO":
        return from_entries(array.ravel().tolist(), shape)
    return Contents(_numbers(array).ravel(), array.dtype)


def check_shape(table: Floats, shape: Shape) -> Floats:
    """Returns a table of states × actions. For another shape, the error names the likely cause."""
    states, actions = wanted = shape.table
    if table.shape == wanted:
        return table
    if table.shape == wanted[::-1]:
        cause = _("it looks transposed, so pass its .T")
    elif table.ndim == 3 and wanted in (table.shape[1:], table.shape[:2]):
        one = "q[0]" if table.shape[1:] == wanted else "q[..., 0]"
        cause = _("it looks like a stack of runs, so pass one of them, such as {one}", one=one)
    elif table.size == states * actions and table.shape != (math.isqrt(table.size),) * 2:
        cause = _("it has the right size, so try .reshape{wanted}", wanted=wanted)
    elif table.ndim == 2 and table.shape[1] == actions and abs(len(table) - states) == 1:
        cause = _("a row is missing or extra; check that the first and the last hold only numbers")
    elif table.ndim == 2 and table.shape[1] == actions:
        side = math.isqrt(len(table))
        cells = ngettext("{n} cell", "{n} cells", len(table))
        size = f"{side}x{side}" if side * side == len(table) else cells
        cause = _(
            "it looks made for another lake ({size}); use the lake that it learnt on", size=size
        )
    else:
        cause = _(
            "Q needs one row for each state and one column for each action, and a "
            "policy or V needs one entry for each state"
        )
    raise ValueError(
        _(
            "the table has shape {shape} but this env needs {wanted}: {cause}",
            shape=table.shape,
            wanted=wanted,
            cause=cause,
        )
    )


def _from_sheet(sheet: Sheet, shape: Shape) -> Contents:
    values = np.asarray(sheet.values)
    if values.ndim != 2:
        raise ValueError(_("each cell of the table must be one number"))
    labels = [str(label).strip() for label in sheet.columns or []]
    names_actions = sum(named_action(label, shape.actions) is not None for label in labels) > 1
    if shape.holds_one_each(values.shape) and not names_actions:
        if sheet.row_labels is not None and values.shape[1] == 1:
            values = values[row_order(sheet.row_labels)]
        read = _from_array(values, shape)
        return read._replace(holds=read.holds or kind_named("".join(labels)))
    actions = action_columns(labels, values.shape[1], shape.actions)
    if actions is None:
        return Contents(check_shape(_numbers(values), shape))
    numbering = state_column(labels, values, actions)
    states = sheet.row_labels if numbering is None else values[:, numbering]
    table = check_shape(_numbers(values[:, actions]), shape)
    return Contents(table if states is None else table[row_order(states)], values.dtype)


def _from_records(records: list[Any], shape: Shape) -> Contents:
    columns = list(records[0])
    if any(not isinstance(row, Mapping) or row.keys() != records[0].keys() for row in records):
        raise ValueError(
            _("every row of the table needs the keys {columns}", columns=reprlib.repr(columns))
        )
    values = np.stack([_numbers([row[column] for row in records]) for column in columns], axis=1)
    return _from_sheet(Sheet(values, columns), shape)


def _holds_columns(mapping: Mapping[Any, Any], shape: Shape) -> bool:
    """Tells an entry for each action, as in a DataFrame's `to_dict`, from one for each state."""
    states, actions = shape.table
    if len(mapping) != actions or any(
        not isinstance(each, Mapping | list) or len(each) != states for each in mapping.values()
    ):
        return False
    return states != actions or all(isinstance(key, str) and not key.isdecimal() for key in mapping)


def _is_cell(key: object, grid: tuple[int, ...]) -> bool:
    """Whether a key could be the (row, column) of a cell."""
    if not isinstance(key, tuple) or len(key) != 2:
        return False
    return key[0] in range(grid[0]) and key[1] in range(grid[1])


def _is_by_cell(mapping: Mapping[Any, Any], grid: tuple[int, ...]) -> bool:
    """Tells keys (row, column) from keys (state, action), which soon go beyond the first rows."""
    if not mapping or not all(_is_cell(key, grid) for key in mapping):
        return False
    has_rows = not isinstance(next(iter(mapping.values())), numbers.Number)
    return has_rows or (2 * len(mapping) > math.prod(grid) and any(mapping.values()))


def _from_mapping(mapping: Mapping[Any, Any], shape: Shape) -> Contents:
    if _holds_columns(mapping, shape):
        columns = [
            each if isinstance(each, Mapping) else dict(enumerate(each))
            for each in mapping.values()
        ]
        states = list(columns[0])
        values = np.stack([_numbers([each.get(state) for state in states]) for each in columns], 1)
        return _from_sheet(Sheet(values, list(mapping), np.array(list(map(str, states)))), shape)
    if shape.grid and _is_by_cell(mapping, shape.grid):
        by_state = {row * shape.grid[1] + col: entry for (row, col), entry in mapping.items()}
        return _from_mapping(by_state, shape)
    from_one = map(str, range(1, shape.n_states + 1))
    counts_from_one = len(mapping) == shape.n_states and set(map(str, mapping)) == set(from_one)
    table, singles = np.zeros(shape.table), {}
    for key, entry in mapping.items():  # never mapping[key], which would grow a defaultdict
        pair = re.findall(r"\w+", key) if isinstance(key, str) else key
        if isinstance(pair, tuple | list) and len(pair) == 2:
            key, entry = pair[0], {pair[1]: entry}
        if shape.grid and _is_cell(key, shape.grid):
            key = key[0] * shape.grid[1] + key[1]
        state = _position("state", int(key) - 1 if counts_from_one else key, shape)
        if isinstance(entry, Mapping):
            for action, value in entry.items():
                table[state, _position("action", action, shape)] = _entry(key, value, ())
        elif np.isscalar(entry) or entry is None:
            singles[state] = entry
        else:
            table[state] = _entry(key, entry, shape.table[1:])
    if singles and len(singles) < len(mapping):
        state = next(iter(singles))
        _entry(state, singles[state], shape.table[1:])
    if singles:
        read = from_entries([singles.get(state) for state in range(shape.n_states)], shape)
        return read._replace(dtype=np.array(list(singles.values())).dtype, is_sparse=True)
    return Contents(table)


def _entry(state: object, values: Any, shape: tuple[int, ...]) -> Floats:
    entry = _numbers(values)
    if entry.shape != shape:
        wanted = (
            ngettext("a row of {n} number", "a row of {n} numbers", shape[0])
            if shape
            else _("one number for each action")
        )
        raise ValueError(
            _(
                "state {state} holds {values}; it needs {wanted}",
                state=state,
                values=reprlib.repr(values),
                wanted=wanted,
            )
        )
    return entry


def _position(kind: str, key: object, shape: Shape) -> int:
    position = int(key) if isinstance(key, str) and key.isdecimal() else key
    if kind == "action" and isinstance(position, str):
        position = named_action(position, shape.actions)
    count = shape.table[kind == "action"]
    if isinstance(position, int | np.integer) and 0 <= position < count:
        return int(position)
    raise ValueError(
        _(
            "the table has {kind} {key}, but this env's are 0 to {last}; it may be "
            "made for another lake",
            kind=_("the action") if kind == "action" else _("the state"),
            key=reprlib.repr(key),
            last=count - 1,
        )
    )
