"""Takes plain data and instances apart, without running any of their code."""

import functools
from array import array
from collections import OrderedDict, defaultdict, deque
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from types import BuiltinMethodType, MemberDescriptorType, MethodType, MethodWrapperType
from typing import Any

import numpy as np

_NUMBERS = {bool, int, float, complex, Decimal, Fraction}
_NUMPY_SCALARS = set(np.sctypeDict.values()) - {np.void, np.object_}
_SINGLETONS = {type(None), type(...), type(NotImplemented)}
SCALARS = frozenset({str, bytes, range, slice, *_NUMBERS, *_NUMPY_SCALARS, *_SINGLETONS})
CONTAINERS = (defaultdict, OrderedDict, dict, list, set, deque, bytearray, array)
_PARTS: dict[type, tuple[str, ...]] = {
    MethodType: ("__func__", "__self__"),
    BuiltinMethodType: ("__name__", "__self__"),
    MethodWrapperType: ("__name__", "__self__"),
    functools.partial: ("func", "args", "keywords"),
    functools.cached_property: ("func",),
    property: ("fget", "fset", "fdel"),
    staticmethod: ("__func__",),
    classmethod: ("__func__",),
    memoryview: ("obj",),
}


def parts_of(value: Any) -> Collection[Any]:
    """Returns what a value in a copy holds, apart from its attributes."""
    if isinstance(value, dict):
        return [*chain.from_iterable(dict.items(value)), getattr(value, "default_factory", None)]
    if isinstance(value, (*CONTAINERS, tuple, frozenset)):
        return value
    if isinstance(value, np.ndarray):
        data = value.ravel().tolist() if value.dtype.hasobject else [value.tobytes()]
        return [value.shape, str(value.dtype), *data]
    return [getattr(value, name) for name in _PARTS.get(type(value), ())]


def slots_of(instance: object) -> list[str]:
    """Returns the attributes that an instance keeps in `__slots__`."""
    kinds = [kind for kind in type(instance).__mro__ if "__slots__" in vars(kind)]
    members = chain.from_iterable(vars(kind).items() for kind in kinds)
    return [name for name, each in members if isinstance(each, MemberDescriptorType)]


def own_attributes(instance: object) -> dict[str, Any]:
    """Returns an instance's own attributes, without running any of its code."""
    found = {}
    for name in ["__dict__", *slots_of(instance)]:
        with suppress(AttributeError):
            found[name] = object.__getattribute__(instance, name)
    return {**found.pop("__dict__", {}), **found}


def set_attribute(instance: object, name: str, value: object) -> None:
    """Gives an instance an attribute, without running any of its code."""
    if isinstance(getattr(type(instance), name, None), MemberDescriptorType):
        object.__setattr__(instance, name, value)
    else:
        object.__getattribute__(instance, "__dict__")[name] = value
