"""Tells whether an object has the shape of something learnt, without running any of its code."""

import math
import sys
from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.formats.tables.shape import Shape

Numbers = NDArray[Any]  # states × actions, or one for each state

NUMBER_TYPES = (int, float, np.integer, np.floating)
_ROWS = (list, tuple, np.ndarray)
_MOST_AXES = 8


def is_a(thing: object, module: str, name: str) -> bool:
    """Does what `isinstance` does for a library's class, with no import and no `__class__`."""
    return module in sys.modules and issubclass(type(thing), getattr(sys.modules[module], name, ()))


def is_agent(thing: object) -> bool:
    """Whether this is one of our agents, or a model of Stable-Baselines3."""
    return hasattr(type(thing), "as_estimate") or is_a(
        thing, "stable_baselines3.common.base_class", "BaseAlgorithm"
    )


def is_module(thing: object) -> bool:
    """Whether this is a PyTorch module."""
    return is_a(thing, "torch.nn", "Module")


def is_callable_module(thing: Any) -> bool:
    """Whether this is a module that can be called, and not just a holder of other modules."""
    return is_module(thing) and type(thing).forward is not sys.modules["torch.nn"].Module.forward


def weights_of(model: Any) -> Numbers:
    """Returns a few numbers that change whenever a network learns."""
    network = model if is_module(model) else getattr(model, "policy", None)
    weights = network.parameters() if network is not None and is_module(network) else ()
    return np.array([float(each.detach().abs().sum()) for each in weights])


def numbers_of(thing: Any, shape: Shape) -> Numbers | None:
    """Returns a table that fits the env's states, or one number for each state, or else None."""
    try:
        container = _plain_container(thing, shape)
        if type(container) is np.ndarray:  # the usual case, which may be read at every step
            array = shape.with_states_first(container)
            if array.shape in (shape.table, (shape.n_states,)):
                return array
        if container is None:
            is_ours = hasattr(type(thing), "as_estimate")
            return np.array(thing.as_estimate().table) if is_ours else None
        contents = contents_of(container, shape)
    except (ValueError, TypeError, RuntimeError):  # it does not fit, or is not of numbers
        return None
    keeps_type = (
        not contents.is_sparse and contents.dtype is not None and contents.dtype.kind != "O"
    )
    return np.array(contents.numbers, contents.dtype if keeps_type else float, order="C")


def rows_of(thing: Any, n_actions: int) -> Numbers | None:
    """Returns a table whose states are the script's own, such as bins, as rows × actions.

    An array is not copied. A dict's rows are in the order of its keys, and what it lacks is NaN.

    >>> rows_of({("low", 1): 0.5, ("high", 0): 2}, 2).tolist()
    [[nan, 0.5], [2.0, nan]]
    """
    try:
        if issubclass(type(thing), dict):
            return _rows_of_dict(thing, n_actions)
        if is_a(thing, "pandas", "DataFrame") and thing.shape[1] == n_actions:
            thing = thing.to_numpy(float)
        elif type(thing) is list and _is_nested_numbers(thing) and type(thing[0]) is list:
            thing = np.array(thing, float)
    except (ValueError, TypeError):  # its rows are not alike
        return None
    is_table = type(thing) is np.ndarray and thing.ndim > 1 and thing.shape[-1] == n_actions
    return thing.reshape(-1, n_actions) if is_table and thing.dtype.kind in "fiu" else None


def _rows_of_dict(mapping: dict[Any, Any], n_actions: int) -> Numbers | None:
    if not dict.__len__(mapping):
        return np.zeros((0, n_actions))
    key, entry = next(iter(dict.items(mapping)))
    actions, rows = range(n_actions), dict.values(mapping)
    if type(entry) in _ROWS and len(entry) == n_actions and _is_number(entry[0]):
        return np.array(list(rows)).astype(float, copy=False).reshape(len(rows), n_actions)
    if issubclass(type(entry), dict) and all(map(_is_number, dict.values(entry))):
        if type(entry) is Counter or not set().union(*map(dict.keys, rows)) <= set(actions):
            return None  # it counts next states, say
        return np.array([[dict.get(row, a, np.nan) for a in actions] for row in rows], float)
    if not _is_number(entry):
        return None
    if type(key) is not tuple or len(key) != 2 or not _is_number(key[1]):
        return np.array(list(rows), float)  # one number for each state
    by_state: dict[Any, list[float]] = {}
    for (state, action), value in dict.items(mapping):
        if action not in actions:
            return None
        by_state.setdefault(state, [np.nan] * n_actions)[int(action)] = value
    return np.array(list(by_state.values()), float)


def _is_number(thing: object) -> bool:
    return issubclass(type(thing), NUMBER_TYPES)


def _is_nested_numbers(rows: Any) -> bool:
    for _ in range(_MOST_AXES):
        rows = rows[0] if type(rows) in _ROWS and len(rows) else rows
    return _is_number(rows)


def _plain_container(thing: Any, shape: Shape) -> object:
    """Returns `thing` as a container that has none of the script's methods, or else None.

    It also gives None for what has plainly the wrong size or contents, so that a search is quick.
    """
    kind = type(thing)
    if issubclass(kind, np.ndarray):
        return _plain_array(np.asarray(thing), shape)
    if issubclass(kind, dict):
        return _plain_dict(thing, shape)
    if kind is list or kind is tuple:
        return _plain_list(thing, shape)
    if is_a(thing, "torch", "Tensor") and thing.numel() <= math.prod(shape.table):
        return _plain_array(thing.detach().cpu().numpy(), shape)
    if not is_a(thing, "pandas", "DataFrame"):
        return None
    if list(thing.columns) == list(range(len(shape.actions))):  # it may grow, as a dict does
        return _plain_dict(dict(zip(thing.index, thing.to_numpy(float), strict=True)), shape)
    return thing if thing.shape == shape.table else None


def _plain_array(array: Numbers, shape: Shape) -> Numbers | None:
    states, actions = shape.table
    if array.dtype.kind not in "fiu" or array.size not in (states, states * actions):
        return None
    is_by_cell = array.ndim == 3 and array.shape == (*(shape.grid or ()), actions)
    return array.reshape(states, actions) if is_by_cell else array


def _plain_list(rows: Any, shape: Shape) -> object:
    if not rows or len(rows) not in (shape.n_states, shape.grid and shape.grid[0]):
        return None
    if type(rows[0]) is dict:
        return _plain_dict(dict(enumerate(rows)), shape)
    array = _plain_array(np.array(rows), shape) if _is_nested_numbers(rows) else None
    # Lists stay lists where that matters, because only an array may be transposed.
    return array if array is None or len(array) == shape.n_states else array.tolist()


def _plain_dict(mapping: dict[Any, Any], shape: Shape) -> dict[Any, Any] | None:
    if not 0 < dict.__len__(mapping) <= math.prod(shape.table):
        return None
    key, entry = next(iter(dict.items(mapping)))
    is_key = issubclass(type(key), int | np.integer) or (type(key) is tuple and len(key) == 2)
    is_key = is_key or (type(key) is str and key.isdecimal())
    is_entry = type(entry) in _ROWS or issubclass(type(entry), (*NUMBER_TYPES, dict))
    is_entry = is_entry and type(entry) is not Counter
    return dict(dict.items(mapping)) if is_key and is_entry else None
