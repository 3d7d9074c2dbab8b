"""Looks through a script's variables for anything shaped like something learnt."""

import re
from collections import deque
from contextlib import suppress
from itertools import islice
from types import GetSetDescriptorType, MemberDescriptorType, SimpleNamespace
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters.code import is_users
from gym_frozenq.adapters.gym_internals import MODEL_ATTRIBUTES
from gym_frozenq.checks import DISCOUNT_NAMES
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.inspector.callers import Scope
from gym_frozenq.inspector.extract import (
    NUMBER_TYPES,
    Numbers,
    is_agent,
    is_callable_module,
    is_module,
    numbers_of,
    weights_of,
)

_DEPTH, _MOST_ITEMS, _MOST_OBJECTS = 3, 32, 600
_NOTHING_INSIDE = (*NUMBER_TYPES, str, bytes, type, type(None), type(re), type(len), type(is_users))
_IPYTHONS_OWN = re.compile(r"_[_\d]*$|__|_[iod]h$|In$|Out$")


class Sighting(NamedTuple):
    """Something that was found.

    Attributes:
        thing: The script's own object.
        path: How the script would write it, such as `agent.q`.
        scope: The variables from which that path starts.
        distance: How far it is from the call of `step`.
        numbers: What it holds now; for a network, a digest of its weights.
        is_code: Whether it has to be asked, as a network or an agent has.
    """

    thing: Any
    path: str
    scope: Scope
    distance: float
    numbers: Numbers
    is_code: bool


def sighting_of(
    thing: Any, path: str, scope: Scope, distance: float, shape: Shape
) -> Sighting | None:
    """Describes `thing`, if it could be what is learnt."""
    numbers = numbers_of(thing, shape)
    is_code = type(thing) is not np.ndarray and (is_agent(thing) or is_callable_module(thing))
    if numbers is None and is_code:
        numbers = weights_of(thing)
    elif numbers is None and issubclass(type(thing), dict) and not dict.__len__(thing):
        numbers = np.zeros(shape.table) if path.lower().rpartition(".")[2][:1] == "q" else None
    return None if numbers is None else Sighting(thing, path, scope, distance, numbers, is_code)


def sightings(scopes: list[Scope], shape: Shape) -> list[Sighting]:
    """Returns each candidate once, under the nearest name that the script has for it."""
    seen: dict[int, Any] = {}
    found: dict[int, Sighting] = {}
    for scope in scopes:
        variables = scope.variables.items()
        queue = deque((name, x, 0) for name, x in variables if _may_hold_something(x))
        for _ in range(_MOST_OBJECTS):
            if not queue:
                break
            path, thing, depth = queue.popleft()
            key = id(thing)
            if depth == 0 and _IPYTHONS_OWN.match(str(path)):
                continue
            if key in found and scope.is_own and not found[key].scope.is_own:
                found[key] = found[key]._replace(path=path, scope=scope)
            if key in seen:
                continue
            seen[key] = thing
            if sighting := sighting_of(thing, path, scope, scope.distance + depth / 4, shape):
                found[key] = sighting
            elif depth < _DEPTH:
                parts = _parts_of(thing, shape, is_self=path == "self")
                queue += [(path + end, x, depth + 1) for end, x in parts if _may_hold_something(x)]
    return list(found.values())


def _may_hold_something(thing: object) -> bool:
    return not issubclass(type(thing), _NOTHING_INSIDE)


def _parts_of(thing: Any, shape: Shape, *, is_self: bool) -> list[tuple[str, Any]]:
    kind = type(thing)
    if kind is np.ndarray:  # a table for each run, or the two of Double Q-learning
        is_stack = thing.shape[1:] == shape.table and len(thing) <= _MOST_ITEMS
        return [(f"[{n}]", table) for n, table in enumerate(thing)] if is_stack else []
    if issubclass(kind, dict):
        items = islice(dict.items(thing), _MOST_ITEMS)
        is_small = dict.__len__(thing) <= _MOST_ITEMS
        # A key that is a state leads to a row or to transitions, and not to a table.
        is_by_state = dict.__len__(thing) == shape.n_states
        plain = [(f"[{key!r}]", x) for key, x in items if type(key) in (str, int, float)]
        return plain if is_small and not is_by_state else []
    if kind is list or kind is tuple:
        is_history = len(thing) > _MOST_ITEMS or (len(thing) > 2 and type(thing[0]) is tuple)
        return [] if is_history else [(f"[{n}]", x) for n, x in enumerate(thing)]
    if issubclass(kind, tuple):
        fields = zip(getattr(kind, "_fields", ()), tuple.__iter__(thing), strict=False)
        return [(f".{name}", x) for name, x in fields]
    if is_module(thing):
        return [(f".{name}", x) for name, x in attributes_of(thing).get("_modules", {}).items()]
    is_own = kind is SimpleNamespace or kind.__module__ == "__main__" or is_users(kind.__module__)
    if is_own or (is_self and not issubclass(kind, gym.Env)):
        is_env = issubclass(kind, gym.Env)
        skipped = MODEL_ATTRIBUTES if is_env else ()
        return [(f".{name}", x) for name, x in attributes_of(thing).items() if name not in skipped]
    return []


def attributes_of(thing: Any) -> dict[str, Any]:
    """Returns what an object stores. No property runs, and no `__getattr__`."""
    found: dict[str, Any] = {}
    for ancestor in type(thing).__mro__[-2::-1]:
        for name, member in vars(ancestor).items():
            if name == "__dict__" and type(member) in (GetSetDescriptorType, MemberDescriptorType):
                found.update(member.__get__(thing))
            elif type(member) is MemberDescriptorType:
                with suppress(AttributeError):  # a slot that is not assigned yet
                    found[name] = member.__get__(thing)
            elif type(member) in (np.ndarray, list, dict) and not name.startswith("__"):
                found.setdefault(name, member)
    return found


def named(path: str, scopes: list[Scope]) -> tuple[Any, Scope] | None:
    """Looks up a dotted name that the user gave, in the nearest scope that has it."""
    first, *rest = path.split(".")
    for scope in scopes:
        if first in scope.variables:
            with suppress(AttributeError):
                thing = scope.variables[first]
                for name in rest:
                    thing = getattr(thing, name)
                return thing, scope
    return None


def discount_in(scopes: list[Scope]) -> float | None:
    """Returns the script's γ, if a variable has one of its usual names."""
    for scope in scopes:
        owner = scope.variables.get("self")
        for name, value in (*scope.variables.items(), *attributes_of(owner).items()):
            is_number = issubclass(type(value), NUMBER_TYPES)
            if is_number and str(name).lower() in DISCOUNT_NAMES and 0 < value <= 1:
                return float(value)
    return None
