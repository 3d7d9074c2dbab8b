"""Finds every variable of a copy that changes while it runs, and reads and restores those."""

import copy
from collections import ChainMap, defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress
from operator import is_not
from types import CellType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.contents import CONTAINERS, SCALARS, own_attributes, parts_of, slots_of
from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.opaque import OPAQUE_TEXT, Opaque, Unknowns

UNSET = ...  # the value of a variable that does not exist
_WRITING_METHODS = """
    __setitem__ __delitem__ __iadd__ __imul__ __ior__ __iand__ __isub__ __ixor__ add append
    appendleft clear difference_update discard extend extendleft insert intersection_update
    move_to_end pop popitem popleft remove reverse rotate setdefault sort
    symmetric_difference_update update
""".split()  # noqa: SIM905
_KEY_READERS = "__contains__ __iter__ __len__ copy get items keys values".split()  # noqa: SIM905
_MUTABLE = (*CONTAINERS, np.ndarray)
_LARGE_ARRAY = 32_768  # bytes


class UntraceableError(Exception):
    """Some data has changed, or has a form, that cannot be read and restored as a variable."""


class _Attributes:
    """Gives the attributes of a class, a closure cell or `__slots__` the methods of a dict."""

    def __init__(self, owner: Any, names: Collection[str]) -> None:
        self._owner, self._names = owner, names
        self._kind: Any = type if isinstance(owner, type) else object

    def keys(self) -> Collection[str]:
        return self._names

    def values(self) -> Any:
        return vars(self._owner).values() if self._kind is type else self

    def __iter__(self) -> Iterator[Any]:
        return (self.get(name, UNSET) for name in self._names)

    def get(self, name: str, default: Any) -> Any:
        if self._kind is type:
            return vars(self._owner).get(name, default)
        try:
            return object.__getattribute__(self._owner, name)
        except (AttributeError, ValueError):
            return default

    def __setitem__(self, name: str, value: Any) -> None:
        self._kind.__setattr__(self._owner, name, value)

    def pop(self, name: str, _: object) -> None:
        with suppress(AttributeError):
            self._kind.__delattr__(self._owner, name)


class Variable(NamedTuple):
    """An attribute, a global or an enclosed variable, with the value that it had at first."""

    scope: Any
    name: str
    first_value: Any


class Memory:
    """Watches a copy that its `copier` makes. Call `watch` once that is complete.

    Variables are compared after each run. Lists, dicts and sets tell us before they are written to,
    so that a large `P` costs nothing. Small arrays are compared, and large ones are read-only.

    Attributes:
        variables: Those that have changed so far.
        discoveries: Goes up whenever more is found to change, which makes earlier reads incomplete.
    """

    def __init__(self, unknowns: Unknowns) -> None:
        self.copier = Copier(unknowns, self._watched_class)
        self.variables: list[Variable] = []
        self.discoveries = 0
        self._classes: dict[type, type] = {}
        self._scopes: list[Any] = []
        self._n_holders = 0
        self._arrays: list[tuple[Any, bytes]] = []
        self._locked: list[tuple[Any, bytes]] = []
        self._left_out: set[tuple[int, str]] = set()  # by the `id` of the scope, and the name
        self._unchanged: dict[int, Any] = {}  # all that is in the copy and was never written to
        self._lacking_keys: set[int] = set()
        self._is_untraceable = False
        self._index()

    def _watched_class(self, kind: type) -> type:
        def watched(method: Any, among: set[int] | None = None) -> Any:
            def write(container: Any, /, *arguments: Any, **keywords: Any) -> Any:
                if id(container) in self._unchanged and (among is None or id(container) in among):
                    self._note_owners(container)
                return method(container, *arguments, **keywords)

            return write

        def missing(table: Any, key: object) -> Any:
            """A number that is only read is not stored, so the keys may not be looked at."""
            if id(table) in self._unchanged and table.default_factory in (int, float):
                self.discoveries += id(table) not in self._lacking_keys
                self._lacking_keys.add(id(table))
                return table.default_factory()
            return defaultdict.__missing__(table, key)

        if kind not in self._classes:
            methods = {x: watched(getattr(kind, x)) for x in _WRITING_METHODS if hasattr(kind, x)}
            if kind is defaultdict:
                methods |= {x: watched(getattr(kind, x), self._lacking_keys) for x in _KEY_READERS}
                methods["__missing__"] = missing
            self._classes[kind] = type(kind)(kind.__name__, (kind,), {**methods, "__slots__": ()})
        return self._classes[kind]

    def watch(self, caches: Sequence[tuple[object, str]], constants: Collection[Any]) -> None:
        """Begins, leaving out attributes that are known to be caches, and arrays that are fixed."""
        self._left_out |= {(id(vars(owner)), name) for owner, name in caches}
        self._unchanged, fixed = {id(x): x for x in self.copier.made()}, set(map(id, constants))
        for each in self.copier.made():
            if type(each) is np.ndarray and id(each) not in fixed:
                (self._locked if each.nbytes > _LARGE_ARRAY else self._arrays).append(
                    (each, each.tobytes())
                )
        for each, _ in self._locked:
            each.flags.writeable = False
        self._index()

    def unlock_arrays(self) -> bool:
        """Compares the large arrays too from now on. Returns whether there were any."""
        locked, self._locked = self._locked, []
        for each, _ in locked:
            each.flags.writeable = True
        self._arrays += locked
        return bool(locked)

    def _index(self) -> None:
        """Lists every variable, so that one pass at the speed of C can compare them all."""
        for holder in self.copier.holders[self._n_holders :]:
            self._unchanged[id(holder)], self._n_holders = holder, self._n_holders + 1
            if isinstance(holder, type | CellType):
                names = vars(holder).keys() if isinstance(holder, type) else ["cell_contents"]
                self._scopes.append(_Attributes(holder, names))
            else:
                self._scopes += [_Attributes(holder, x)] if (x := slots_of(holder)) else []
                self._scopes += [vars(holder)] if hasattr(holder, "__dict__") else []
        self._views = [scope.values() for scope in self._scopes]
        self._places = [(scope, name) for scope in self._scopes for name in scope.keys()]  # noqa: SIM118
        self._before = list(chain.from_iterable(self._views))
        self._is_watched = [(id(x), name) not in self._left_out for x, name in self._places]

    def _note(self, scope: Any, name: str, first_value: Any) -> None:
        is_pythons_own = name.startswith("__")  # such as `__slotnames__`
        if (id(scope), name) not in self._left_out and not is_pythons_own:
            self._left_out.add((id(scope), name))
            self.variables.append(Variable(scope, name, first_value))
            self.discoveries += 1

    def _note_owners(self, data: Any) -> None:
        """Notes the variables that share a container or an array, which is about to change."""
        first = {(id(scope), name): value for scope, name, value in self.variables}
        held = [
            (scope, name, value, {id(x) for x in self._within(value) if isinstance(x, _MUTABLE)})
            for (scope, name), before in zip(self._places, self._before, strict=True)
            for value in [first.get((id(scope), name), before)]
        ]
        changing, has_owner = {id(data)}, False
        while owners := [each for each in held if not changing.isdisjoint(each[3])]:
            held, has_owner = [each for each in held if changing.isdisjoint(each[3])], True
            for scope, name, value, parts in owners:
                changing |= parts
                self._note(scope, name, value)
                for part in self._within(value):
                    if isinstance(part, (*_MUTABLE, tuple)):
                        self._unchanged.pop(id(part), None)
        self._is_untraceable |= not has_owner
        values = self.first_values()
        self.variables = [
            x._replace(first_value=y) for x, y in zip(self.variables, values, strict=True)
        ]
        self.discoveries += 1
        self._is_watched = [(id(x), name) not in self._left_out for x, name in self._places]

    def _within(self, value: Any) -> Iterator[Any]:
        """Yields a value and all the data in it, but does not enter instances or functions."""
        seen, waiting = set(), [value]
        while waiting:
            value = waiting.pop()
            if id(value) not in seen:
                seen.add(id(value))
                yield value
                if not isinstance(value, np.ndarray) or value.dtype.hasobject:
                    waiting += [each for each in parts_of(value) if type(each) not in SCALARS]

    def read(self) -> list[Any]:
        """Returns the value of each variable that has ever changed, and notes any new ones."""
        for each, data in self._arrays:
            if each.tobytes() != data:
                self._note_array(each, data)
        now = list(chain.from_iterable(self._views))
        is_alike = len(now) == len(self._before) and len(self.copier.holders) == self._n_holders
        if not is_alike or any(compress(map(is_not, now, self._before), self._is_watched)):
            places = zip(self._places, self._before, strict=False)
            before = {(id(scope), name): old for (scope, name), old in places}
            for scope, name in self._places + [(x, y) for x in self._scopes for y in x.keys()]:  # noqa: SIM118
                if scope.get(name, UNSET) is not (old := before.get((id(scope), name), UNSET)):
                    self._note(scope, name, old)
            self._index()
        if self._is_untraceable:
            raise UntraceableError
        return [scope.get(name, UNSET) for scope, name, _ in self.variables]

    def _note_array(self, changed: Any, data: bytes) -> None:
        others = self._arrays = [pair for pair in self._arrays if pair[0] is not changed]
        self._is_untraceable |= any(np.shares_memory(changed, each) for each, _ in others)
        if id(changed) in self._unchanged and not changed.dtype.hasobject:
            now = changed.copy()
            changed[...] = np.frombuffer(data, changed.dtype).reshape(changed.shape)
            self._note_owners(changed)
            changed[...] = now
        self._is_untraceable |= id(changed) in self._unchanged

    def check_locked(self) -> None:
        """Refuses a change to a read-only array, which a few of NumPy's functions can make."""
        if any(each.tobytes() != data for each, data in self._locked):
            raise UntraceableError

    def write(self, values: Sequence[Any]) -> None:
        """Gives the variables these values."""
        for (scope, name, _), value in zip(self.variables, values, strict=False):
            if value is UNSET:
                scope.pop(name, None)
            else:
                scope[name] = value

    def rewind(self) -> None:
        """Gives the variables the values that they had at first."""
        self.read()
        self.write(self.first_values())

    def first_values(self) -> list[Any]:
        """Returns copies of the values that the variables had at first."""
        return self.duplicate([each.first_value for each in self.variables])

    def duplicate(self, values: list[Any]) -> list[Any]:
        """Copies values together, as they may share parts. What we still watch stays itself."""
        return copy.deepcopy(values, ChainMap({}, self._unchanged))  # type: ignore[arg-type]

    def summary(self, value: Any) -> Any:
        """Returns something that is equal for equal data."""
        kind = type(value)
        if kind in SCALARS and not (kind is str and OPAQUE_TEXT.search(value)):
            return value
        if kind is str or isinstance(value, Opaque):
            raise UntraceableError
        if value.__class__ is not kind:  # what stands for a generator
            return kind
        if not isinstance(value, (*_MUTABLE, tuple, frozenset, SimpleNamespace)):
            if id(value) in self._unchanged or isinstance(value, type | ModuleType):
                return id(value)
            try:
                object.__new__(kind)
            except TypeError:  # it keeps its state in C, as an iterator or a generator does
                raise UntraceableError from None
        parts = [*parts_of(value), *chain.from_iterable(own_attributes(value).items())]
        return kind.__name__, [self.summary(each) for each in parts]
