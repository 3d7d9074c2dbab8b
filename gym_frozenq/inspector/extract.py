"""Tells whether an object has the shape of something learnt, without running any of its code."""

import math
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
    try:
        container = _plain_container(thing, shape)
        if type(container) is np.ndarray:  # the usual case, which may be read at every step
            array = shape.with_states_first(container)
            if array.shape in (shape.table, (shape.n_states,)):
                return array.copy()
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
    return thing if is_a(thing, "pandas", "DataFrame") and thing.shape == shape.table else None


def _plain_array(array: Numbers, shape: Shape) -> Numbers | None:
    states, actions = shape.table
    if array.dtype.kind not in "fiu" or array.size not in (states, states * actions):
        return None
    is_by_cell = array.ndim == 3 and array.shape == (*(shape.grid or ()), actions)
    return array.reshape(states, actions) if is_by_cell else array


def _plain_list(rows: Any, shape: Shape) -> object:
    if len(rows) not in (shape.n_states, shape.grid and shape.grid[0]):
        return None
    if type(rows[0]) is dict:
        return _plain_dict(dict(enumerate(rows)), shape)
    leaf = rows
    for _ in range(3):
        leaf = leaf[0] if type(leaf) in _ROWS and len(leaf) else leaf
    array = _plain_array(np.array(rows), shape) if issubclass(type(leaf), NUMBER_TYPES) else None
    # Lists stay lists where that matters, because only an array may be transposed.
    return array if array is None or len(array) == shape.n_states else array.tolist()


def _plain_dict(mapping: dict[Any, Any], shape: Shape) -> dict[Any, Any] | None:
    if not 0 < dict.__len__(mapping) <= math.prod(shape.table):
        return None
    key, entry = next(iter(dict.items(mapping)))
    is_key = issubclass(type(key), int | np.integer) or (type(key) is tuple and len(key) == 2)
    is_entry = type(entry) in _ROWS or issubclass(type(entry), (*NUMBER_TYPES, dict))
    return dict(dict.items(mapping)) if is_key and is_entry else None
