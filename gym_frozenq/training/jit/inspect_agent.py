"""Reads off an agent what has to be compiled: its methods and helpers, arrays and numbers."""

import builtins
import numbers
from hashlib import sha1
from types import BuiltinFunctionType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.code import attribute_names, dotted_names, is_users, outside_values
from gym_frozenq.agents.schedules import RATES, Constant
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.training.jit import patches, replacements

ENTRY_POINTS = ("get_action", "update", "decay_epsilon", "is_full", "n_actions")
# The base agent's properties, which compiled code reads and writes as the attribute behind them.
_PROPERTIES = ("q", "visits", "discount", "rng", *RATES)
_MEMORYVIEWS = {"_counts": "_visits", "_values": "_q"}
_MISSING = object()


class Field(NamedTuple):
    """An attribute's type. In an array's shape, None is a length that may differ between runs."""

    dtype: str
    shape: tuple[int | None, ...] | None = None


class AgentCode:
    """Everything that the agent's hooks can reach, as it is right now.

    Attributes:
        methods, properties: The functions behind each name on `self`.
        aliases: The attribute that each of the base agent's own properties stands for.
        fields: Its numbers and arrays.
        constants: Its texts and tuples, which compiled code can only read.
        unsupported: Whatever else it holds under a name that its code uses.
        functions: All the code that runs, helpers included.
        replaced: The base agent's methods for which something else runs, with their stand-ins.
        changed: The names that are not as this package wrote them.
        is_ours: Whether the class and all of that code are this package's, and unpatched.
    """

    def __init__(self, agent: TabularAgent) -> None:
        self.agent, self.changed = agent, patches.changed_names(agent)
        self.methods: dict[str, FunctionType] = {}
        self.properties: dict[str, FunctionType] = {}
        self.fields: dict[str, Field] = {}
        self.constants: dict[str, Any] = {}
        self.unsupported: dict[str, Any] = {}
        self.functions: list[FunctionType] = []
        self.replaced: dict[FunctionType, FunctionType] = {}
        self._frozen: list[Any] = []
        self._seen = {replacements.NOTES}
        self.changed |= {x for x in _PROPERTIES if type(self._declared(x)) is not property}
        self.is_ours = patches.is_known(type(agent)) and not self.changed
        self.aliases = _MEMORYVIEWS | {x: f"_{x}" for x in _PROPERTIES if x not in self.changed}
        if "random" in self.changed:  # `self.rng.random()` is compiled as `self.random()`
            self.aliases.pop("rng", None)
        for name in ENTRY_POINTS:
            self._add_name(name)
        # A temperature that stays 0 is a constant, so the compiler leaves Boltzmann's rule out.
        named = set[str]().union(*(attribute_names(x.__code__) for x in self.users_functions()))
        names = {"temperature", "_temperature"}
        if agent.schedules["temperature"] == Constant(0) and names.isdisjoint(named):
            self.fields.pop("_temperature", None)
            self.constants["_temperature"] = 0.0

    def users_functions(self) -> list[FunctionType]:
        """Returns the functions that are not this package's."""
        return [each for each in self.functions if not patches.is_ours(each)]

    def _declared(self, name: str) -> Any:
        return next((vars(x)[name] for x in type(self.agent).__mro__ if name in vars(x)), None)

    def _add_name(self, name: str) -> None:
        name = self.aliases.get(name, name)
        if name in self._seen:
            return
        self._seen.add(name)
        declared = self._declared(name)
        if name in replacements.EXTRA_FIELDS:
            self.fields[name] = Field(*replacements.EXTRA_FIELDS[name])
        elif type(declared) is property and isinstance(declared.fget, FunctionType):
            self.properties[name] = self.add_function(declared.fget)
        elif patches.is_code(declared) and not isinstance(declared, FunctionType):
            self.unsupported[name] = declared  # reading it would run code that we cannot see
        elif (value := getattr(self.agent, name, _MISSING)) is not _MISSING:
            self._add_value(name, value)

    def _add_value(self, name: str, value: Any) -> None:
        is_method = isinstance(value, MethodType) and value.__self__ is self.agent
        if is_method and isinstance(value.__func__, FunctionType):
            self.methods[name] = self.add_function(value.__func__)
        elif type(value) is np.ndarray and value.dtype.kind in "biuf" and value.flags.carray:
            count = self.agent.n_actions  # known to the compiler, which then unrolls its loops
            shape = tuple(n if n == count and axis else None for axis, n in enumerate(value.shape))
            if name in self.agent.growing:  # its last axis may be that long by chance, for now
                shape = (*shape[:-1], None)
            self.fields[name] = Field(value.dtype.name, shape)
        elif name == "n_actions" or isinstance(value, str | tuple | None):
            self.constants[name] = value
        elif isinstance(value, bool | np.bool_):
            self.fields[name] = Field("bool")
        elif isinstance(value, numbers.Integral | float):
            self.fields[name] = Field("float64" if isinstance(value, float) else "int64")
        else:
            self.unsupported[name], self.is_ours = value, False

    def add_function(self, function: FunctionType) -> FunctionType:
        """Adds a function and all that it names. Returns it, or what stands in for it."""
        name = function.__name__
        if name in replacements.REPLACED and patches.is_original(function, f"TabularAgent.{name}"):
            function = self.replaced.setdefault(function, getattr(replacements, name))
        if function in self.functions:
            return function
        self.functions.append(function)
        self.is_ours &= patches.is_ours(function)
        names = sorted(attribute_names(function.__code__))
        for name in names:
            self._add_name(name)
        # Numba freezes globals and closures, so a change in one of them needs a new compilation.
        self._frozen.append(_described(function.__defaults__))
        for name, value in uses(function).items():
            self._frozen.append((name, _described(value)))
            if callable(value):  # in our code, each function goes by its own name
                is_plain = isinstance(value, BuiltinFunctionType | FunctionType | type)
                self.is_ours &= is_plain and value.__name__ == name.rpartition(".")[2]
            if isinstance(value, FunctionType) and is_helper(value):
                self.add_function(value)
            for kind in type(self.agent).__mro__ if value is super else ():
                for inherited in (vars(kind).get(name) for name in names):
                    if isinstance(code := getattr(inherited, "fget", inherited), FunctionType):
                        self.add_function(code)
        return function

    def key(self) -> tuple[Any, ...]:
        """Returns what is equal for two agents just when one compilation serves both.

        It holds their code, their fields, and a text that describes all the rest.
        """
        named = [(n, self.functions.index(f)) for n, f in (self.methods | self.properties).items()]
        constants = _described(tuple(self.constants.items()))
        rest = repr((self.is_ours, named, self.aliases, constants, self._frozen))
        return tuple(x.__code__ for x in self.functions), tuple(self.fields.items()), rest


def _described(value: Any) -> Any:
    if isinstance(value, np.ndarray):  # whose repr leaves digits and entries out
        return value.dtype, value.shape, sha1(value.tobytes(), usedforsecurity=False).hexdigest()
    if isinstance(value, tuple):
        return type(value), [_described(each) for each in value]
    if isinstance(value, FunctionType):  # whose repr differs from one process to the next
        return patches.defining_module(value), value.__qualname__
    return repr(value)


def is_helper(function: FunctionType) -> bool:
    """Whether a function is compiled with the agent. A library's is for Numba to know."""
    return is_users(patches.defining_module(function)) or patches.is_ours(function)


def uses(function: FunctionType) -> dict[str, Any]:
    """Returns what a function takes from outside, under names such as `LIMIT` or `np.argmax`."""
    outside, found = vars(builtins) | outside_values(function), {}
    for place, name, *attributes in dotted_names(function.__code__):
        value = outside.get(name, _MISSING) if place in ("global", "enclosed") else _MISSING
        while attributes and isinstance(value, ModuleType | type):
            name, value = f"{name}.{attributes[0]}", getattr(value, attributes.pop(0), _MISSING)
        if value is not _MISSING:
            found[name] = value
    return found
