"""Gives a row to each observation in a table that is indexed by observations, or by their parts."""

import numbers
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.mdp.layout import Layout, ObservationMap
from gym_frozenq.mdp.mdp_tables import name_of_key
from gym_frozenq.mdp.state_parts import StateParts


def fitted(table: Any, layout: Layout) -> Layout:
    """Returns the layout by which to read a table, where a wrapper shows the state in parts.

    Its rows may be the observations, or the states inside the wrapper. Our own agents and solutions
    know which, and lines of arrows are a picture of the map. Other tables are by observation, with
    a warning if they would fit the states as well.
    """
    seen = layout.observation_map
    if seen is None or seen.rows is None or seen.parts is None:
        return layout
    if isinstance(table, Estimate):
        is_by_state = not table.is_by_parts and len(table.table) == layout.n_states
    else:
        is_by_state = isinstance(table, list | tuple) and _is_picture(table, layout)
        is_reordered = seen.n_rows == layout.n_states and (np.diff(seen.rows) != 1).any()
        if is_reordered and not is_by_state and not _names_parts(table, seen.parts):
            warnings.warn(
                _(
                    "This table is read by the parts of the observation, as an array of the "
                    "shape {sizes}, which is not the order of the states inside the wrapper. If "
                    "it is in that other order, use the env without the wrapper.",
                    sizes=seen.parts.sizes,
                ),
                stacklevel=1,  # so only once
            )
    if not is_by_state:
        return layout
    return replace(layout, observation_map=ObservationMap(seen.observations, None, layout.n_states))


def _is_picture(lines: Sequence[object], layout: Layout) -> bool:
    return len(lines) == len(layout.desc) and all(isinstance(each, str) for each in lines)


def _names_parts(table: Any, parts: StateParts) -> bool:
    """Whether a table's keys are observations, or it has axes for the parts and the actions."""
    if isinstance(table, Mapping):
        return not any(isinstance(key, numbers.Integral) for key in table)
    return len(getattr(table, "shape", ())) > len(parts.sizes)


def with_rows(
    table: Any,
    parts: StateParts | None,
    seen: ObservationMap | None = None,
    names: Sequence[str] = (),
) -> Any:
    """Returns a mapping with rows for keys, an array with one axis for the states, or `table`."""
    if isinstance(table, Mapping) and names:
        return _by_number(table, {name: row for row, name in enumerate(names)})
    if isinstance(table, Mapping) and (parts or seen):
        return {_row_key(key, parts, seen): entry for key, entry in table.items()}
    if parts is None or len(parts.sizes) < 2:
        return table
    if isinstance(table, list):
        with suppress(ValueError):  # ragged lists get the usual error later
            table = np.array(table) if np.shape(table[:1])[1:2] == parts.sizes[1:2] else table
    sizes, shape = parts.sizes, tuple(getattr(table, "shape", ()))
    if shape[: len(sizes)] == sizes and len(shape) <= len(sizes) + 1:
        return table.reshape(-1, *shape[len(sizes) :])
    if len(shape) > 2:
        raise ValueError(
            _(
                "the table has shape {shape}, but it needs an axis for each part of the state, "
                "{sizes}, and then one for the actions",
                shape=shape,
                sizes=sizes,
            )
        )
    return table


def _by_number(table: Mapping[Any, Any], rows: Mapping[str, int]) -> Mapping[Any, Any]:
    """Puts a row in place of each state's name, also in keys of (state, action)."""

    def row_of(key: Any) -> Any:
        return key if isinstance(key, numbers.Real) else rows.get(name_of_key(key), key)

    # A pair may be one state's name. If any is not, they are all a state and an action.
    if any(isinstance(key, tuple) and len(key) == 2 and row_of(key) is key for key in table):
        return {
            (row_of(key[0]), *key[1:]) if isinstance(key, tuple) else key: entry
            for key, entry in table.items()
        }
    return {row_of(key): entry for key, entry in table.items()}


def _row_key(key: Any, parts: StateParts | None, seen: ObservationMap | None) -> Any:
    """Returns the row for an observation, or the row and the action for a key that has both."""

    def row_of(observation: Any) -> int | None:
        if parts is None:
            return seen.state_of(observation) if seen else None
        with suppress(TypeError, ValueError):  # a dict cannot be a key, but its items can
            observation = dict(observation) if parts.keys and parts.keys[0] != 0 else observation
        return parts.find(observation)

    if (row := row_of(key)) is not None:
        return row
    if not isinstance(key, tuple | frozenset):
        return key
    *rest, action = key or [None]
    for observation in (tuple(rest), *rest[: len(rest) == 1]):
        if (row := row_of(observation)) is not None:
            return row, action
    return parts.row_of(key) if parts and parts.keys else key  # which says what is wrong with it
