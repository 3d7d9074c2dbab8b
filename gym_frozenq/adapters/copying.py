"""Copies users' code and data by value, so that running the copy changes nothing outside it.

Functions get their own globals, closures and builtins. Classes, instances and modules are rebuilt,
and plain data is copied. Pure libraries are shared, random generators are replaced by private ones,
and all the rest is opaque. This guards against accidents, and not against code that means harm.
"""

import builtins
import functools
import json
import random
import sys
from array import array
from collections import OrderedDict, defaultdict, deque
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import Enum
from importlib import import_module
from itertools import chain
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
    new_class,
)
from typing import Any, TypeVar

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_copies
from gym_frozenq.adapters.code import attribute_names, dotted_names, global_names, is_users
from gym_frozenq.adapters.contents import (
    CONTAINERS,
    SCALARS,
    own_attributes,
    set_attribute,
    slots_of,
)
from gym_frozenq.adapters.gym_internals import unwatched
from gym_frozenq.adapters.libraries import full_name, is_pure
from gym_frozenq.adapters.opaque import Opaque, Unknowns, accepting_opaque, name_of, writing_opaque

_Value = TypeVar("_Value")

GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
GLOBAL_GENERATORS = (np.random.rand.__self__, random.random.__self__)  # type: ignore[attr-defined]
_NEW_GENERATOR: dict[Any, type] = {
    np.random.default_rng: np.random.Generator,
    np.random.RandomState: np.random.RandomState,
    random.Random: random.Random,
}
# What stands for the library functions that would otherwise look into an opaque value
_STAND_INS: dict[object, Callable[..., Any]] = {
    **{x: accepting_opaque(x, None) for x in (all, any, len, max, min, sorted, sum)},
    **{x: accepting_opaque(x, 1) for x in (callable, hasattr, isinstance)},
    **{x: writing_opaque(x) for x in (json.dump, json.dumps)},
}
# Objects that never change, by the module of their type: type hints, patterns, `itemgetter(0)`.
_FIXED = ("typing", "typing_extensions", "types", "dataclasses", "re", "operator", "enum")
_DESCRIPTORS = ("method_descriptor", "wrapper_descriptor", "_tuplegetter", "code", "object")
_BOUND_METHODS = (MethodType, BuiltinMethodType, MethodWrapperType)
_AT_CREATION = ("__module__", "__qualname__", "__slots__", "__orig_bases__")
_LEFT_OUT = (*_AT_CREATION, "_abc_impl", "__del__", "__annotate_func__", "__annotations__")
# The names before a `.dump` that is not an array's
_DUMPERS = [(name,) for name in ("self", "json", "pickle", "cloudpickle", "joblib", "yaml")]
_MISSING: Any = object()


class Copier:
    """Makes one copy. An object that is met twice is copied once.

    Args:
        unknowns: What gives the copy its random numbers, and hears what it cannot answer.
        container_class: Chooses the class of each list, dict or set that is made.

    Attributes:
        originals: Each object that was met, by the `id` of what stands for it in the copy.
        holders: The instances, modules, classes, functions and closure cells that were made.
        names: The full name of each library function or class that the copy uses, by its `id`.
    """

    def __init__(
        self,
        unknowns: Unknowns | None = None,
        container_class: Callable[[type], type] = lambda kind: kind,
    ) -> None:
        self.unknowns, self._container_class = unknowns or Unknowns(), container_class
        self.originals: dict[int, Any] = {}
        self.holders: list[Any] = []
        self.names: dict[int, str] = {}
        self._copies: dict[int, Any] = {}
        self._kept: list[Any] = []
        self._packages: set[str] = set()  # installed ones that are copied, since they hold an env
        self._builtins = {"__import__": self._import, "__build_class__": builtins.__build_class__}

    def copy(self, value: _Value) -> _Value:
        """Returns what stands for a value in the copy."""
        if type(value) in SCALARS:
            return value
        twin: _Value = self._copies.get(id(value), _MISSING)
        return self._keep(value, self._make(value)) if twin is _MISSING else twin

    def replace(self, value: object, stand_in: object) -> None:
        """Says what is to stand for an object that has not been met yet."""
        self._keep(value, stand_in)

    def made(self) -> Collection[Any]:
        """Returns everything in the copy but its numbers and strings."""
        return self._copies.values()

    def _keep(self, value: Any, twin: _Value, *, is_holder: bool = False) -> _Value:
        self._copies[id(value)] = twin
        self._kept.append(value)  # or its `id` might be given to another object
        self.originals[id(twin)] = value
        if is_holder:
            self.holders.append(twin)
        return twin

    def _all(self, values: Collection[Any]) -> Collection[Any]:
        kinds = set(map(type, values))
        if kinds == {tuple}:  # as in the rows of `P`, where most of the time goes
            kinds = set(map(type, chain.from_iterable(values)))
        return values if kinds <= SCALARS else [self.copy(each) for each in values]

    def _opaque(self, value: Any, name: str | None = None) -> Any:
        return Opaque(
            name or full_name(type(value)).removeprefix("builtins."), self.unknowns, value
        )

    def _library(self, value: Any, twin: Any = None) -> Any:
        """Shares a library's function or class, or else gives a stand-in under its name."""
        name = full_name(value)
        if twin is None:
            twin = value if is_pure(name) else self._opaque(value, name.removeprefix("builtins."))
        self.names[id(twin)] = name
        return twin

    def is_copied(self, module: str) -> bool:
        """Whether the code of a module is copied, as the user's own is."""
        is_listed = module.partition(".")[0] in self._packages and not is_pure(module)
        return is_listed or is_users(module)

    def _make(self, value: Any) -> Any:
        kind = type(value)
        if kind is dict or kind is list:
            return self._container(value, kind)
        if kind is tuple or kind is frozenset:
            return kind(self._all(value))
        if issubclass(kind, Opaque):
            return Opaque(name_of(value), self.unknowns)
        if issubclass(kind, ModuleType):
            return self._module(value)
        if any(value is each for each in _NEW_GENERATOR):
            return self._library(value, lambda seed=None: self._new_generator(value, seed))
        if kind in (FunctionType, BuiltinMethodType) and value in _STAND_INS:
            return self._library(value, _STAND_INS[value])
        if issubclass(kind, type):
            return self._class(value)
        if generator := next((each for each in GENERATORS if isinstance(value, each)), None):
            return self.unknowns.generator(generator)
        if issubclass(kind, np.ndarray) and kind is not np.ma.MaskedArray:
            return self._array(value)
        if kind is FunctionType:
            return self._function(value)
        if kind is CellType:
            cell = self._keep(value, CellType(), is_holder=True)
            with suppress(ValueError):  # a variable that is not assigned yet
                cell.cell_contents = self.copy(value.cell_contents)
            return cell
        return self._built_in(value) if callable(value) else self._other(value)

    def _built_in(self, value: Any) -> Any:
        """Copies what can be called, and is neither a Python function nor a class."""
        kind = type(value)
        owner = value.__self__ if kind in _BOUND_METHODS else None
        if kind is MethodType and not isinstance(owner, GENERATORS):
            owner = self.copy(owner)
            if isinstance(owner, Opaque):
                return getattr(owner, value.__name__)
            return MethodType(self.copy(value.__func__), owner)
        if not isinstance(owner, ModuleType | None):
            return getattr(self.copy(owner), value.__name__)
        if kind is functools.partial:
            return kind(self.copy(value.func), *self.copy(value.args), **self.copy(value.keywords))
        if kind is functools._lru_cache_wrapper:  # its cache is a memory that we could not watch
            return self.copy(value.__wrapped__)
        if isinstance(value, np.ufunc):
            return self._library(value, value) if value.types != ["O->O"] else self._opaque(value)
        if is_users(kind.__module__) or not hasattr(value, "__qualname__") or kind is staticmethod:
            return self._other(value)
        if full_name(value).startswith("numpy.random."):  # such as `np.random.seed`
            return getattr(self.copy(GLOBAL_GENERATORS[0]), value.__name__, self._opaque(value))
        if full_name(value).startswith("_heapq."):  # it writes to a list behind the list's back
            return self._library(value, lambda heap, *more: value(heap.__iadd__(()), *more))
        return self._library(value, value if _never_changes(kind) else None)

    def _other(self, value: Any) -> Any:
        kind = type(value)
        if kind is staticmethod or kind is classmethod:
            return kind(self.copy(value.__func__))
        if kind is property:
            return property(*self._all([value.fget, value.fset, value.fdel]))
        if kind is functools.cached_property:
            twin: Any = functools.cached_property(self.copy(value.func))
            twin.attrname = value.attrname
            return twin
        if kind is MappingProxyType:
            return self._container(dict(value), dict)
        if kind is memoryview and isinstance(value.obj, np.ndarray):
            return self.copy(value.obj).data
        if isinstance(value, Enum):
            owner = self.copy(kind)
            return owner if isinstance(owner, Opaque) else owner(self.copy(value.value))
        if (_never_changes(kind) and kind is not SimpleNamespace) or isinstance(value, np.dtype):
            self.names[id(value)] = "" if kind.__module__ == "dataclasses" else repr(value)
            return value
        return self._instance(value)

    def _instance(self, value: Any) -> Any:
        kind: Any = self.copy(type(value))
        if isinstance(kind, Opaque):
            return self._opaque(value)
        if isinstance(value, CONTAINERS):
            twin = self._container(value, kind)
        else:
            plain = (tuple, frozenset, int, float, str, SimpleNamespace, object)
            base: Any = next(each for each in plain if isinstance(value, each))
            items = [self._all(value)] if base in plain[:2] else [value] * (base in plain[2:5])
            try:
                twin = base.__new__(kind, *items)
            except TypeError:  # it keeps its state in C, as an iterator or a lock does
                return self._opaque(value)
        if hasattr(value, "__dict__") or slots_of(value):
            self._keep(value, twin, is_holder=True)
            hidden = gym_copies.reporters_attributes(type(value))
            attributes = own_attributes(value)
            gym_copies.isolate(twin, attributes, self.unknowns)
            for name, each in attributes.items():
                label = f"{full_name(type(value))}.{name}"
                part = Opaque(label, self.unknowns) if name in hidden else self.copy(each)
                set_attribute(twin, name, part)
        return twin

    def _container(self, value: Any, kind: type) -> Any:
        """Copies through the built-in base class, so that none of the user's methods run."""
        base: Any = (
            kind if kind in CONTAINERS else next(x for x in CONTAINERS if isinstance(value, x))
        )
        made = self._container_class(kind)
        twin = self._keep(value, base.__new__(made, *([value.typecode] if base is array else ())))
        if isinstance(value, dict):
            pairs = zip(self._all(base.keys(value)), self._all(base.values(value)), strict=True)
            if base is OrderedDict:
                for key, entry in pairs:
                    base.__setitem__(twin, key, entry)
            else:
                dict.update(twin, pairs)
            if base is defaultdict:
                twin.default_factory = self.copy(value.default_factory)  # type: ignore[attr-defined]
        elif base is array:
            base.extend(twin, value)
        else:
            base.__init__(twin, self._all(value), *([value.maxlen] if base is deque else ()))
        return twin

    def _array(self, value: Any) -> Any:
        whole = value.base
        if value.dtype.hasobject:
            twin = self._keep(value, np.empty(value.shape, object))
            for place, each in np.ndenumerate(value):
                twin[place] = self.copy(each)
            return twin
        if type(whole) is np.ndarray and whole.flags.c_contiguous and value.size:
            # A view stays a view, so that writing to one of the two still changes the other.
            offset = value.ctypes.data - whole.ctypes.data
            return np.ndarray(value.shape, value.dtype, self.copy(whole), offset, value.strides)
        return np.array(value, order="K")

    def _new_generator(self, make: Any, seed: Any) -> Any:
        if isinstance(seed, GENERATORS):
            return seed
        return self.unknowns.generator(_NEW_GENERATOR[make]) if seed is None else make(seed)

    def _scope(self, real: dict[str, Any]) -> ModuleType:
        """Returns the module that holds our copies of a module's globals. It begins empty."""
        if id(real) not in self._copies:
            module = self._keep(real, ModuleType(real.get("__name__", "")), is_holder=True)
            vars(module)["__builtins__"] = self._builtins
        return self._copies[id(real)]  # type: ignore[no-any-return]

    def _module(self, real: ModuleType) -> ModuleType:
        if self.is_copied(real.__name__):
            module = self._keep(real, self._scope(vars(real)))
            for name, value in list(vars(real).items()):
                if not name.startswith("__"):
                    setattr(module, name, self.copy(value))
            return module

        def attribute(name: str) -> Any:
            setattr(module, name, self.copy(getattr(real, name)))
            return getattr(module, name)

        module = ModuleType(real.__name__)
        module.__getattr__ = attribute  # type: ignore[method-assign]
        self.names[id(module)] = real.__name__
        return module

    def import_module(self, name: str) -> Any:
        """Returns the copy of a module. One that is not loaded is opaque, as loading runs code."""
        is_safe = name in sys.modules or is_pure(name)
        return self.copy(import_module(name)) if is_safe else Opaque(name, self.unknowns)

    def _import(
        self, name: str, scope: Any = None, _: Any = None, parts: Any = (), up: int = 0
    ) -> Any:
        name = ".".join(filter(None, [*scope["__name__"].split(".")[:-up], name])) if up else name
        module = self.import_module(name)
        return module if parts else self.import_module(name.partition(".")[0])

    def _function(self, real: FunctionType) -> Any:
        if (original := unwatched(real)) is not real:
            return self.copy(original)
        if real is gym.make:
            return self._library(real, lambda *x, **y: gym_copies.make_isolated(self.copy, *x, **y))
        code, scope = real.__code__, real.__globals__
        is_copied = self.is_copied(scope.get("__name__", ""))
        # A library's decorator can hold the user's function in its closure.
        encloses = is_pure(full_name(real)) and set(code.co_freevars) - {"__class__"}
        if not (is_copied or encloses):
            return self._library(real)
        if is_copied and _saves_an_array(code):
            return self._opaque(real, f"{real.__qualname__} (tofile, dump)")
        cells = [self._copies.get(id(each)) for each in real.__closure__ or ()]
        fresh = [x for x, cell in zip(real.__closure__ or (), cells, strict=True) if cell is None]
        for each in fresh:  # empty at first, since a closure may hold its own function
            self._keep(each, CellType(), is_holder=True)
        closure = tuple(self._copies[id(each)] for each in real.__closure__ or ())
        own = vars(self._scope(scope)) if is_copied else scope
        twin = self._keep(real, FunctionType(code, own, None, None, closure), is_holder=True)
        for each in fresh:
            with suppress(ValueError):  # a variable that is not assigned yet
                self._copies[id(each)].cell_contents = self.copy(each.cell_contents)
        for name in global_names(code) if is_copied else ():
            if name in scope:
                own[name] = self.copy(scope[name])
            elif hasattr(builtins, name):
                self._builtins.setdefault(name, self.copy(getattr(builtins, name)))
        for place, name, *_ in dotted_names(code) if is_copied else ():
            if place == "import" and name in sys.modules:  # now, so that its data is watched
                self.copy(sys.modules[name])
        twin.__defaults__, twin.__kwdefaults__ = self._all([real.__defaults__, real.__kwdefaults__])
        vars(twin).update(zip(vars(real), self._all(vars(real).values()), strict=True))
        return twin

    def _class(self, real: Any) -> Any:
        if gym_copies.is_reporter(real):
            return self._library(real, gym_copies.passing_through(real, self._opaque))
        if issubclass(real, gym.Env) and not is_pure(full_name(real)):
            self._packages.add(real.__module__.partition(".")[0])
        if not self.is_copied(real.__module__):
            return self._library_class(real)
        bases, meta = self._all(real.__bases__), self.copy(type(real))
        if id(real) in self._copies:  # a method of a base class has named it
            return self._copies[id(real)]
        if meta is not type(real) or any(isinstance(each, Opaque) for each in bases):
            return self._opaque(real, full_name(real))
        first = {name: vars(real)[name] for name in _AT_CREATION if name in vars(real)}
        members = real.__members__ if issubclass(real, Enum) else {}
        first |= {name: self.copy(member.value) for name, member in members.items()}

        def fill(namespace: dict[str, Any]) -> None:
            for name, value in first.items():  # one by one, as an enum wants them
                namespace[name] = value

        twin = new_class(real.__name__, tuple(bases), {"metaclass": meta}, fill)
        self._keep(real, twin, is_holder=True)
        made = set(vars(twin)) if members else ()
        for name, value in vars(real).items():
            is_slot = isinstance(value, MemberDescriptorType | GetSetDescriptorType)
            if not (is_slot or name in _LEFT_OUT or name in made or name in members):
                setattr(twin, name, self.copy(value))
        for name, member in members.items():
            for extra in (each for each in vars(member) if not each.startswith("_")):
                setattr(getattr(twin, name), extra, self.copy(vars(member)[extra]))
        return twin

    def _library_class(self, real: Any) -> Any:
        """Shares a class. A subclass hides any method that is not pure, or that was patched."""
        if real is np.random.Generator or issubclass(real, BaseException):
            return self._library(real, real)
        if not is_pure(full_name(real)):
            return self._library(real)
        methods = {name: x for kind in reversed(real.__mro__) for name, x in vars(kind).items()}
        impure = {
            name: method
            for name, method in methods.items()
            if type(code := getattr(method, "__func__", method)) is FunctionType
            if not (name.startswith("__") or is_pure(full_name(unwatched(code))))
        }
        self._library(real, real)
        if not impure:
            return real
        twin = self._keep(real, type(real)(real.__name__, (real,), {"__module__": real.__module__}))
        for name, method in impure.items():
            setattr(twin, name, self.copy(method))
        return twin


def _never_changes(kind: type) -> bool:
    return kind.__module__ in _FIXED or kind.__name__ in _DESCRIPTORS


def _saves_an_array(code: CodeType) -> bool:
    """Whether code may call an array's methods that write files, which we cannot hide."""
    return bool({"tofile", "dump"} & attribute_names(code)) and any(
        path[-1] == "tofile" or (path[-1] == "dump" and path[1:-1] not in _DUMPERS)
        for path in dotted_names(code)
    )
