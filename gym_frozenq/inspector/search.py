"""Walks through a script's variables, and what they hold. It runs none of the script's code."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from types import GetSetDescriptorType, MemberDescriptorType, SimpleNamespace
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters.code import is_users
from gym_frozenq.adapters.gym_internals import MODEL_ATTRIBUTES
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.inspector.callers import Scope, local
from gym_frozenq.inspector.extract import NUMBER_TYPES, is_module

Getter = Callable[[Any, Any], Any]
Link = tuple[Getter, Any]  # how to get from an object to one of its parts

_DEPTH, _MOST_ITEMS, _MOST_OBJECTS = 3, 32, 600
_NOTHING_INSIDE = (*NUMBER_TYPES, str, bytes, type, type(None), type(re), type(len), type(is_users))
_IPYTHONS_OWN = re.compile(r"_[_\d]*$|__|_[iod]h$|In$|Out$")


class Place(NamedTuple):
    """Where the script keeps something.

    Attributes:
        path: How the script would write it, such as `agent.q`.
        distance: The number of its scope, counted from the env outward.
        links: The way to it from the variable `name` in `scope`.
    """

    path: str
    distance: int
    scope: Scope
    name: str
    links: tuple[Link, ...] = ()

    def look_up(self) -> Any:
        """Returns what is there now, or None."""
        scope = self.scope
        thing = (
            scope.variables.get(self.name) if scope.code is None else local(scope.code, self.name)
        )
        try:
            for get, key in self.links:
                thing = get(thing, key)
        except (AttributeError, LookupError, TypeError):
            return None
        return thing


def walk_variables(
    scopes: list[Scope], shape: Shape, is_found: Callable[[Any, Place], bool]
) -> None:
    """Offers each thing to `is_found`, nearest first, and looks inside those that it declines."""
    seen: dict[int, Any] = {}
    for distance, scope in enumerate(scopes):
        home = _without_locals(scope)
        queue = deque(
            (thing, Place(name, distance, home, name))
            for name, thing in list(scope.variables.items())
            if _may_hold_something(thing) and not _IPYTHONS_OWN.match(str(name))
        )
        for _ in range(_MOST_OBJECTS):
            if not queue:
                break
            thing, place = queue.popleft()
            if id(thing) in seen:
                continue
            seen[id(thing)] = thing
            if not is_found(thing, place) and len(place.links) < _DEPTH:
                queue += [
                    (part, place._replace(path=place.path + end, links=(*place.links, link)))
                    for end, link, part in _parts_of(thing, shape, is_self=place.path == "self")
                    if _may_hold_something(part)
                ]
        if not scope.is_own:
            seen.clear()  # the script's own name for a thing is the better one


def _without_locals(scope: Scope) -> Scope:
    """Locals must not be kept, as they would outlive their function."""
    return scope._replace(variables={}) if scope.code else scope


def _may_hold_something(thing: object) -> bool:
    return not issubclass(type(thing), _NOTHING_INSIDE)


def is_stack(thing: Any, shape: Shape) -> bool:
    """Whether an array has a table for each run, or the two of Double Q-learning."""
    return type(thing) is np.ndarray and thing.shape[1:] == shape.table


def _parts_of(thing: Any, shape: Shape, *, is_self: bool) -> Iterator[tuple[str, Link, Any]]:
    kind = type(thing)
    if issubclass(kind, dict):
        # A key that is a state leads to a row or to transitions, and not to a table.
        if _MOST_ITEMS >= dict.__len__(thing) != shape.n_states:
            for key, part in list(dict.items(thing)):
                if type(key) in (str, int, float):
                    yield f"[{key!r}]", (dict.get, key), part
    elif kind is list or kind is tuple or is_stack(thing, shape):
        is_history = len(thing) > _MOST_ITEMS or (len(thing) > 2 and type(thing[0]) is tuple)
        for n, part in enumerate(() if is_history else thing):
            yield f"[{n}]", (kind.__getitem__, n), part
    elif issubclass(kind, tuple):
        for n, name in enumerate(islice(getattr(kind, "_fields", ()), _MOST_ITEMS)):
            yield f".{name}", (tuple.__getitem__, n), tuple.__getitem__(thing, n)
    elif is_module(thing):
        for name, part in attributes_of(thing).get("_modules", {}).items():
            yield f".{name}", (getattr, name), part
    elif kind is SimpleNamespace or is_users(kind.__module__) or is_self:
        skipped = MODEL_ATTRIBUTES if issubclass(kind, gym.Env) else ()
        for name, part in attributes_of(thing).items():
            if name not in skipped:
                yield f".{name}", (object.__getattribute__, name), part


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


def place_named(path: str, scopes: list[Scope]) -> Place | None:
    """Finds a dotted name that the user gave, in the nearest scope that has it."""
    name, *rest = path.split(".")
    links = tuple((getattr, each) for each in rest)
    places = (Place(path, 0, _without_locals(scope), name, links) for scope in scopes)
    return next((place for place in places if place.look_up() is not None), None)


def setting_in(scopes: list[Scope], names: tuple[str, ...]) -> float | None:
    """Returns the script's α or γ, if a variable has one of its usual names."""
    for scope in scopes:
        owner = scope.variables.get("self")
        for name, value in (*scope.variables.items(), *attributes_of(owner).items()):
            is_number = issubclass(type(value), NUMBER_TYPES)
            if is_number and str(name).lower() in names and 0 < value <= 1:
                return float(value)
    return None
