"""Gives a row to each observation in a table that is indexed by observations, or by their parts."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import ObservationMap
from gym_frozenq.mdp.state_parts import StateParts


def with_rows(table: Any, parts: StateParts | None, seen: ObservationMap | None = None) -> Any:
    """Returns a mapping with rows for keys, an array with one axis for the states, or `table`."""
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
