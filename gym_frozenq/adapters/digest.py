"""Tells whether some code and data are the same as before, by a digest of their copy."""

import pickle
import random
from collections.abc import Iterator
from enum import Enum
from hashlib import sha256
from inspect import getattr_static
from types import CodeType, FunctionType, ModuleType
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters.code import attribute_names, dotted_names, outside_values
from gym_frozenq.adapters.contents import SCALARS, own_attributes, parts_of
from gym_frozenq.adapters.copying import GENERATORS, GLOBAL_GENERATORS, Copier
from gym_frozenq.adapters.gym_wrappers import resolved_spec
from gym_frozenq.adapters.libraries import full_name, is_pure, version_of
from gym_frozenq.adapters.opaque import Opaque, OpaqueError, name_of

# These are opaque, but nothing comes back from them that could change a result.
_ONLY_OUTPUT = (
    *("print.", "logging.", "warnings.", "time.sleep", "gymnasium.logger."),
    *("gym_frozenq.rendering.", "gym_frozenq.wrappers.", "gym_frozenq.adapters.env_description."),
    "gymnasium.wrappers.",
)
_ONLY_OUTPUT_OF_AN_ENV = ("render", "close")
_BOOKKEEPING = ("__doc__", "__module__", "__firstlineno__", "__slotnames__", "_abc_impl")


def digest_of(value: object) -> str | None:
    """Returns a digest of data and all the code behind it, or None if some of that is opaque.

    >>> digest_of([1, lambda x: x[1:]]) == digest_of([1, lambda x: x[1:]]) != digest_of([1, 2])
    True
    >>> digest_of(lambda: open("map.txt").read())
    """
    try:
        return checked_digest_of(value)
    except OpaqueError:
        return None


def checked_digest_of(value: object) -> str:
    """Does what `digest_of` does, but raises an `OpaqueError` that names what is opaque."""
    copier = Copier()
    return digest_in(copier, copier.copy(value))


def digest_in(copier: Copier, twin: object) -> str:
    """Returns the digest of a part of a copy, as it is now."""
    try:
        return sha256(repr(_Describer(copier).describe(twin)).encode()).hexdigest()
    except RecursionError:
        raise OpaqueError(type(twin).__name__) from None


class _Describer:
    """Turns a copy into plain data that does not depend on the process or on the line numbers."""

    def __init__(self, copier: Copier) -> None:
        self._copier = copier
        self._numbers: dict[int, tuple[int, object]] = {}

    def describe(self, value: Any) -> Any:
        copier, kind = self._copier, type(value)
        if kind is str and (spec := gym.registry.get(value)) and id(spec) not in self._numbers:
            self._numbers[id(spec)] = 0, None  # an id stands for its env
            return value, self.describe(copier.copy(resolved_spec(spec)))
        if kind in SCALARS:
            return repr(value)
        if isinstance(value, Opaque):
            if f"{name_of(value)}.".startswith(_ONLY_OUTPUT) or name_of(value).endswith(".render"):
                return name_of(value)
            raise OpaqueError(name_of(value))
        if id(value) in copier.names:
            name = copier.names[id(value)]
            return name, version_of(name), self._settings_of(value, name)
        if isinstance(value, set | frozenset):
            return sorted(repr(_Describer(copier).describe(each)) for each in value)
        if kind is not tuple and kind is not CodeType:
            if id(value) in self._numbers:
                return self._numbers[id(value)][0]
            self._numbers[id(value)] = len(self._numbers), value
        return kind.__name__, [self.describe(each) for each in self._parts(value)]

    def _settings_of(self, kind: Any, name: str) -> object:
        """Describes the defaults on one of our agents' classes, which a program can assign."""
        if not (isinstance(kind, type) and name.startswith("gym_frozenq.agents.")):
            return None
        held = {x: getattr_static(kind, x) for x in dir(kind) if not x.startswith("_")}
        return repr({x: each for x, each in held.items() if not hasattr(each, "__get__")})

    def _parts(self, value: Any) -> Iterator[Any]:
        if isinstance(value, GENERATORS):
            real = self._copier.originals.get(id(value))
            if real is not None and not any(real is each for each in GLOBAL_GENERATORS):
                yield _state_of(real)  # a sweep seeds the global ones by itself
        elif isinstance(value, CodeType):
            yield from (value.co_code, value.co_consts, value.co_names, value.co_varnames)
            yield getattr(value, "co_exceptiontable", None)
        elif isinstance(value, FunctionType) and is_pure(full_name(value)):
            yield from (full_name(value), *(each.cell_contents for each in value.__closure__ or ()))
        elif isinstance(value, FunctionType):
            yield from (value.__code__, value.__defaults__, value.__kwdefaults__, vars(value))
            yield from self._values_named_by(value)
        elif isinstance(value, type) and is_pure(full_name(value)):  # with the user's patches
            yield value.__base__
            yield from (each for each in vars(value).items() if isinstance(each[1], FunctionType))
        elif isinstance(value, type | ModuleType):
            is_env = isinstance(value, type) and issubclass(value, gym.Env)
            left_out = _BOOKKEEPING + _ONLY_OUTPUT_OF_AN_ENV * is_env + ("__builtins__",)
            yield from (value.__name__, getattr(value, "__bases__", None))
            yield {name: each for name, each in vars(value).items() if name not in left_out}
        elif isinstance(value, Enum):
            yield from (type(value), value.value)
        else:
            yield from parts_of(value)
            if type(value).__module__ != "builtins" and id(type(value)) in self._copier.originals:
                plain = next((each for each in (int, float, str) if isinstance(value, each)), None)
                yield from (type(value), own_attributes(value), plain and plain.__repr__(value))

    def _values_named_by(self, function: FunctionType) -> Iterator[Any]:
        """Yields what a function takes from outside: of a module, only the parts that it names."""
        code = function.__code__
        outside = getattr(function, "__builtins__") | outside_values(function)  # noqa: B009
        for place, name, *attributes in dotted_names(code):
            value: Any = outside.get(name) if place in ("global", "enclosed") else None
            if place == "import":
                value = self._copier.import_module(name)
            while isinstance(value, ModuleType) and attributes:
                value = getattr(value, attributes.pop(0), None)
            yield value
            if isinstance(value, type) and attributes:  # such as `QLearningAgent.load`
                yield _opaque_method(value, attributes[0])
            if isinstance(value, ModuleType):  # it may be used under another name
                yield from (getattr(value, each, None) for each in sorted(attribute_names(code)))


def _opaque_method(kind: type, name: str) -> Opaque | None:
    found = getattr_static(kind, name, None)
    method = found.__func__ if isinstance(found, classmethod) else found
    return method if isinstance(method, Opaque) else None


def _state_of(generator: Any) -> bytes:
    if isinstance(generator, random.SystemRandom):
        raise OpaqueError("random.SystemRandom")
    return pickle.dumps(generator.getstate() if isinstance(generator, random.Random) else generator)
