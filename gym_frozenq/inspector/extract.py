"""Tells whether an object has the shape of something learnt, without running any of its code."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.formats.tables.containers import contents_of
from gym_frozenq.formats.tables.shape import Shape

Numbers = NDArray[Any]  # states × actions, or one for each state

NUMBER_TYPES = (int, float, np.integer, np.floating)
_ROWS = (list, tuple, np.ndarray)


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
    """Returns a copy of a table, or of one number for each state, if `thing` holds either."""
    kind = type(thing)
    try:
        if issubclass(kind, np.ndarray):
            return _of_array(np.asarray(thing), shape)
        if issubclass(kind, dict):
            return _of_dict(thing, shape)
        if kind is list or kind is tuple:
            return _of_list(thing, shape)
        if hasattr(kind, "as_estimate"):
            return np.array(thing.as_estimate().table)
        if is_a(thing, "torch", "Tensor") and thing.numel() <= np.prod(shape.table):
            return _of_array(thing.detach().cpu().numpy(), shape)
        if is_a(thing, "pandas", "DataFrame") and thing.shape == shape.table:
            return np.array(contents_of(thing, shape).numbers)
    except (ValueError, TypeError, RuntimeError):  # rows of different lengths, or not of numbers
        pass
    return None


def _of_array(array: Numbers, shape: Shape) -> Numbers | None:
    (states, actions), given = shape.table, array.shape
    if array.dtype.kind not in "fiu":
        return None
    if given == (states, actions) or given == (states,):
        return array.copy()
    if given == (actions, states):
        return array.T.copy()
    if shape.grid and given == (*shape.grid, actions):
        return array.reshape(states, actions).copy()
    return array.flatten() if given in (shape.grid, (states, 1)) else None


def _of_list(rows: Any, shape: Shape) -> Numbers | None:
    if len(rows) not in (shape.n_states, shape.grid and shape.grid[0]):
        return None
    if type(rows[0]) is dict:
        return _of_dict(dict(enumerate(rows)), shape)
    leaf = rows
    for _ in range(3):
        leaf = leaf[0] if type(leaf) in _ROWS and len(leaf) else leaf
    return _of_array(np.array(rows), shape) if issubclass(type(leaf), NUMBER_TYPES) else None


def _of_dict(mapping: Any, shape: Shape) -> Numbers | None:
    if not 0 < dict.__len__(mapping) <= shape.n_states * len(shape.actions):
        return None
    key, entry = next(iter(dict.items(mapping)))
    is_pair, is_row = type(key) is tuple and len(key) == 2, type(entry) in _ROWS
    if not (is_pair or issubclass(type(key), int | np.integer)):
        return None
    if not (is_row or issubclass(type(entry), (*NUMBER_TYPES, dict))):
        return None
    entries = dict(dict.items(mapping))
    if is_pair and shape.grid and (is_row or type(key[0]) is tuple):  # by (row, column)
        width = shape.grid[1]
        entries = {
            at[0] * width + at[1] if is_row else (at[0][0] * width + at[0][1], at[1]): value
            for at, value in entries.items()
        }
    contents = contents_of(entries, shape)
    return np.array(contents.numbers)
