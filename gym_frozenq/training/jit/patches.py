"""Tells an object that is as this package or Gymnasium wrote it from one that was changed."""

from abc import ABC
from collections.abc import Mapping
from functools import cached_property, lru_cache
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType, MethodType
from typing import Generic

from gym_frozenq.adapters.gym_internals import unwatched
from gym_frozenq.agents.misnomers import Misnomer
from gym_frozenq.agents.schedules import Schedule

_KNOWN_PACKAGES = ("gym_frozenq.", "gymnasium.")
# Python calls these without their being named. It calls no other special method during an episode.
IMPLICIT = frozenset({"__getattribute__", "__getattr__", "__setattr__"})
_SPECIAL = IMPLICIT | {"__call__"}
# These only hold a value, although they can be called or have a `__get__`.
_DATA = (Schedule, Misnomer, MemberDescriptorType, GetSetDescriptorType)


def defining_module(function: FunctionType) -> str:
    """Returns where a function was written. `functools.wraps` hides that from `__module__`."""
    return str(function.__globals__.get("__name__"))


def is_ours(function: FunctionType) -> bool:
    """Whether a function was written in this package."""
    return defining_module(function).startswith("gym_frozenq.")


def is_known(kind: type) -> bool:
    """Whether a class is this package's or Gymnasium's."""
    return kind.__module__.startswith(_KNOWN_PACKAGES)


def is_code(member: object) -> bool:
    """Whether a member of a class runs something when it is read or called."""
    return (callable(member) or hasattr(member, "__get__")) and not isinstance(member, _DATA)


def is_original(member: object, qualname: str) -> bool:
    """Whether a member of a class is the known one that was written under that name."""
    if type(member) is property:
        return all(is_original(each, qualname) for each in (member.fget, member.fset) if each)
    if isinstance(member, type):
        return is_known(member)
    if isinstance(member, classmethod | staticmethod):
        member = member.__func__
    elif isinstance(member, cached_property):
        member = member.func
    member = unwatched(member)  # `enrich` only looks on
    return (
        isinstance(member, FunctionType)
        and defining_module(member).startswith(_KNOWN_PACKAGES)
        and member.__qualname__ == qualname
    )


def changed_names(thing: object) -> set[str]:
    """Returns the names that a user's class adds, and those patched on a class or the instance."""
    changed, methods = set[str](), dict[str, FunctionType]()
    for kind in reversed(type(thing).__mro__):
        if kind not in (object, ABC, Generic):
            others, own_methods = _sorted_members(kind, _Members(vars(kind)))
            changed |= others
            methods |= own_methods
    # Not through vars(thing), which would slow every later use of its attributes.
    return changed | {
        name
        for name, method in methods.items()
        if name not in changed and getattr(thing, name) != MethodType(method, thing)
    }


def is_unchanged(thing: object) -> bool:
    """Whether an object's class is a known one, and nothing of it is patched."""
    return is_known(type(thing)) and not changed_names(thing)


class _Members:
    """What a class holds now. Two are equal if they hold the very same objects."""

    def __init__(self, members: Mapping[str, object]) -> None:
        self.members = dict(members)  # kept, so that no other object gets one of their ids
        self._ids = (*members, *map(id, members.values()))

    def __hash__(self) -> int:
        return hash(self._ids)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Members) and self._ids == other._ids


@lru_cache(maxsize=128)
def _sorted_members(kind: type, held: _Members) -> tuple[set[str], dict[str, FunctionType]]:
    """Returns the names in one class that are not as written, and the methods that are."""
    changed, methods, is_users = set(), {}, not is_known(kind)
    for name, member in held.members.items():
        if name[:2] == name[-2:] == "__" and name not in _SPECIAL:
            continue
        if is_users or (is_code(member) and not is_original(member, f"{kind.__qualname__}.{name}")):
            changed.add(name)
        elif isinstance(member, FunctionType):
            methods[name] = member
    return changed, methods
