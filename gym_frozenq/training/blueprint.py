"""Reads off an agent what has to be compiled: its methods and helpers, arrays and numbers."""

import dis
import linecache
import numbers
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha1
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.agents.schedules import Constant
from gym_frozenq.agents.settings import RATES, Settings
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.mdp.traces import is_users, names_in
from gym_frozenq.training import stand_ins

ENTRY_POINTS = ("get_action", "update", "decay_epsilon", "is_full", "n_actions")
# Properties of every agent, which compiled code reads and writes as the attribute behind them.
ALIASES = {name: f"_{name}" for name in ("q", "visits", "discount", *RATES)}
ALIASES |= {"_counts": "_visits", "_values": "_q"}
_OURS = {name: vars(TabularAgent)[name] for name in stand_ins.REPLACED}
_MISSING = object()


class Refusal(ValueError):
    """Why an agent cannot be compiled, with the line that is the cause."""

    def __init__(self, cause: str, file: str, line: int) -> None:
        self._parts = (cause, file, line)
        text = linecache.getline(file, line).strip()
        place = f"{file}, line {line}" + f" (`{text}`)" * bool(text)
        super().__init__(f"compiled=True is not possible: at {place}, {cause}")

    def __reduce__(self) -> tuple[Any, ...]:
        return Refusal, self._parts

    @classmethod
    def at_name(cls, cause: str, code: CodeType, name: str) -> "Refusal":
        """Points to the first line of some code that uses a name, such as `x` or `np.random`."""
        return cls(cause, code.co_filename, line_of(code, name) or code.co_firstlineno)


def line_of(code: CodeType, name: str) -> int | None:
    """Returns the first line that uses a plain or a dotted name."""
    recent, parts = [], name.split(".")
    for step, line in instructions(code):
        recent.append(step.argval)
        if recent[-len(parts) :] == parts:
            return line
    return None


def instructions(code: CodeType) -> Iterator[tuple[dis.Instruction, int]]:
    """Yields each instruction with its line, those of inner functions included."""
    starts, line = dict(dis.findlinestarts(code)), code.co_firstlineno
    for step in dis.get_instructions(code):
        line = starts.get(step.offset) or line
        yield step, line
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from instructions(inner)


class Field(NamedTuple):
    """An attribute's type. In an array's shape, None is a length that may differ between runs."""

    dtype: str
    shape: tuple[int | None, ...] | None = None


class Blueprint:
    """Everything that the agent's hooks can reach, as it is right now.

    Attributes:
        methods, properties: The functions behind each name on `self`.
        fields: Its numbers and arrays.
        constants: Its texts and tuples, which compiled code can only read.
        functions: All the code that runs, helpers included.
        is_ours: Whether all of that code is this package's.
    """

    def __init__(self, agent: TabularAgent) -> None:
        self.agent = agent
        self.methods: dict[str, FunctionType] = {}
        self.properties: dict[str, FunctionType] = {}
        self.fields: dict[str, Field] = {}
        self.constants: dict[str, Any] = {}
        self.unsupported: dict[str, Any] = {}
        self.functions: list[FunctionType] = []
        self._frozen: list[Any] = []
        self._seen: set[str] = set()
        self.is_ours = True
        for name in ENTRY_POINTS:
            self._add_name(name)
        # A temperature that stays 0 is a constant, so the compiler leaves Boltzmann's rule out.
        sets_it = not self.is_ours and any(
            "temperature" in x.__code__.co_names for x in self.functions
        )
        if agent.schedules["temperature"] == Constant(0) and not sets_it:
            self.fields.pop("_temperature", None)
            self.constants["_temperature"] = 0.0

    def users_code(self) -> list[CodeType]:
        """Returns the code that is not this package's."""
        return [f.__code__ for f in self.functions if not f.__module__.startswith("gym_frozenq.")]

    def _add_name(self, name: str) -> None:
        name = ALIASES.get(name, name)
        if name in self._seen:
            return
        self._seen.add(name)
        if name in stand_ins.EXTRA_FIELDS:
            self.fields[name] = Field(*stand_ins.EXTRA_FIELDS[name])
            return
        declared = next((vars(x)[name] for x in type(self.agent).__mro__ if name in vars(x)), None)
        if isinstance(declared, property):
            if name not in vars(Settings) and isinstance(declared.fget, FunctionType):
                self.properties[name] = self.add_function(declared.fget)
            return
        value = getattr(self.agent, name, _MISSING)
        if isinstance(value, MethodType) and value.__self__ is self.agent:
            value = value.__func__
            if isinstance(value, FunctionType):
                self.methods[name] = self.add_function(value)
                return
        if value is not _MISSING:
            self._add_value(name, value)

    def _add_value(self, name: str, value: Any) -> None:
        if type(value) is np.ndarray and value.dtype.kind in "biuf" and value.flags.carray:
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
            self.unsupported[name] = value
            self.is_ours &= not callable(value)

    def add_function(self, function: FunctionType) -> FunctionType:
        """Adds a function and all that it names. Returns it, or what stands in for it."""
        if _OURS.get(function.__name__) is function:
            function = getattr(stand_ins, function.__name__)
        if function in self.functions:
            return function
        self.functions.append(function)
        self.is_ours &= function.__globals__.get("__name__", "").startswith("gym_frozenq.")
        names = sorted(names_in(function.__code__))
        for name in names:
            self._add_name(name)
        # Numba freezes globals and closures, so a change in one of them needs a new compilation.
        for value in outside_values(function).values():
            self._add_outside(value, names)
        self._frozen.append(function.__defaults__)
        if calls_a_parent(function):
            for kind in type(self.agent).__mro__:
                for inherited in (vars(kind).get(name) for name in names):
                    if isinstance(inherited, FunctionType):
                        self.add_function(inherited)
        return function

    def _add_outside(self, value: Any, names: list[str]) -> None:
        if isinstance(value, FunctionType) and is_helper(value):
            self.add_function(value)
        elif isinstance(value, np.ndarray):
            self._frozen.append((value.dtype, value.shape, sha1(value.tobytes()).hexdigest()))
        elif isinstance(value, ModuleType):
            held = [vars(value).get(name) for name in names] if is_users(value.__name__) else []
            for each in held:
                if not isinstance(each, ModuleType):
                    self._add_outside(each, names)
        elif isinstance(value, numbers.Number | str | tuple | np.generic):
            self._frozen.append(value)

    def key(self) -> tuple[Any, ...]:
        """Returns what is equal for two agents just when one compilation serves both."""
        codes = tuple(each.__code__ for each in self.functions)
        named = tuple((name, each.__code__) for name, each in self.methods.items())
        return codes, named, tuple(self.fields.items()), repr((self.constants, self._frozen))


def calls_a_parent(function: FunctionType) -> bool:
    """Whether a method may call one of a parent class, through `super()` or by the class's name."""
    return any(name == "super" or name.endswith("Agent") for name in function.__code__.co_names)


def is_helper(function: FunctionType) -> bool:
    """Whether a function is compiled with the agent. A library's is for Numba to know."""
    return is_users(function.__module__) or function.__module__.startswith("gym_frozenq.")


def outside_values(function: FunctionType) -> dict[str, Any]:
    """Returns the globals and the enclosed variables that a function names."""
    scope = function.__globals__
    found = {name: scope[name] for name in _globals_in(function.__code__) if name in scope}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # a variable that is not assigned yet
            found[name] = cell.cell_contents
    return found


@lru_cache(maxsize=1024)
def _globals_in(code: CodeType) -> list[str]:
    return sorted({step.argval for step, _ in instructions(code) if step.opname == "LOAD_GLOBAL"})
