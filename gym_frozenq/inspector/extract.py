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
    if type(thing) is np.ndarray and thing.shape == shape.table and thing.dtype.kind == "f":
        return thing.copy()  # the usual case, which is read at every step of a script
    try:
        if hasattr(type(thing), "as_estimate"):
            return np.array(thing.as_estimate().table)
        container = _plain_container(thing, shape)
        if container is None:
            return None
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
    kind, sizes = type(thing), (shape.n_states, math.prod(shape.table))
    if issubclass(kind, dict):
        return _plain_dict(thing, shape)
    if is_a(thing, "pandas", "DataFrame"):
        return thing if thing.shape == shape.table else None
    if kind is list or kind is tuple:
        if len(thing) not in (shape.n_states, shape.grid and shape.grid[0]):
            return None
        if type(thing[0]) is dict:
            return _plain_dict(dict(enumerate(thing)), shape)
        first = thing
        for _ in range(3):
            first = first[0] if type(first) in _ROWS and len(first) else first
        if not issubclass(type(first), NUMBER_TYPES):
            return None
    elif is_a(thing, "torch", "Tensor") and thing.numel() in sizes:
        thing = thing.detach().cpu().numpy()
    elif not issubclass(kind, np.ndarray):
        return None
    array = np.asarray(thing)
    if array.dtype.kind not in "fiu" or array.size not in sizes:
        return None
    if shape.grid and array.shape == (*shape.grid, len(shape.actions)):  # Q[row, column, action]
        return array.reshape(shape.table)
    # Lists stay lists where that matters, because only an array may be transposed.
    return array.tolist() if kind in (list, tuple) and len(array) != shape.n_states else array


def _plain_dict(mapping: dict[Any, Any], shape: Shape) -> dict[Any, Any] | None:
    if not 0 < dict.__len__(mapping) <= math.prod(shape.table):
        return None
    key, entry = next(iter(dict.items(mapping)))
    is_key = issubclass(type(key), int | np.integer) or (type(key) is tuple and len(key) == 2)
    is_entry = type(entry) in _ROWS or issubclass(type(entry), (*NUMBER_TYPES, dict))
    return dict(dict.items(mapping)) if is_key and is_entry else None
