"""Tells one table from a series of them, and from several with labels."""

import math
from collections import deque
from collections.abc import Iterator, Mapping, ValuesView
from typing import Any

import numpy as np

from gym_frozenq.adapters.env_description import warn_of_another_lake
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate
from gym_frozenq.wrappers.overlay import QValueOverlay

MOST_PANELS = 16


def _is_estimate(thing: Any, env_info: EnvInfo) -> bool:
    try:
        estimate_of(thing, env_info)
    except ValueError:
        return False
    return True


def is_series(thing: Any, env_info: EnvInfo) -> bool:
    """Whether this is one estimate after another, and not the rows of one table."""
    if isinstance(thing, np.ndarray):
        # With just as many numbers as a table has, it is a table in the wrong shape.
        is_a_table = thing.ndim < 2 or thing.size == math.prod(env_info.layout.shape.table)
        return not (is_a_table or _is_estimate(thing, env_info)) and is_series([*thing], env_info)
    if isinstance(thing, list | tuple):
        if not thing or _is_estimate(thing[0], env_info):
            return True
        # Tables of the wrong size are a series too, so that the error is about one of them.
        return hasattr(thing[0], "q") or getattr(thing[0], "ndim", 0) > 1
    return isinstance(thing, Iterator | deque | ValuesView)


def panels_of(given: Any, env_info: EnvInfo) -> list[tuple[str | None, Any]]:
    """Returns each panel's label and contents. Anything but a mapping from labels is one panel."""
    if not isinstance(given, Mapping) or _is_estimate(given, env_info):
        return [(None, given)]
    first = next(iter(given.values()))
    has_names = all(isinstance(key, str) and not key.isdecimal() for key in given)
    if not (has_names or _is_estimate(first, env_info) or is_series(first, env_info)):
        return [(None, given)]
    if len(given) > MOST_PANELS:
        raise ValueError(
            _(
                "{count} panels are over the limit of {limit}; draw them in several pictures",
                count=len(given),
                limit=MOST_PANELS,
            )
        )
    return [(str(label), contents) for label, contents in given.items()]


def estimate_for(overlay: QValueOverlay, contents: Any, env_info: EnvInfo) -> Estimate:
    """Reads a panel's contents. An error names the panel, by the overlay's title."""
    try:
        estimate = estimate_of(contents, env_info, overlay.discount)
        if overlay.view == "visits" and estimate.visits is None:
            raise ValueError(_("a bare table does not know its visits; pass the agent"))
    except ValueError as error:
        if overlay.title is None:
            raise
        raise ValueError(f"{overlay.title}: {error}") from error
    warn_of_another_lake(estimate.map, env_info.layout.map)
    return estimate
