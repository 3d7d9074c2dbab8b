"""Calls a user's code and leaves no trace: whatever the call changes is put back."""

import io
import random
import sys
import sysconfig
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from gym_frozenq.envs.draws import Draws
from gym_frozenq.locales import message

_LIBRARY_FOLDERS = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
_PACKAGES_WITH_STATE = ("gymnasium.", "gym_frozenq.", "stable_baselines3.")
_MOST_OBJECTS, _MOST_ITEMS_OPENED, _LARGEST_ARRAY = 6000, 1024, 300_000
_DRAWING_WORDS = {
    *("random", "rand", "randn", "randint", "randrange", "choice", "choices", "uniform", "normal"),
    *("sample", "multinomial", "shuffle", "gauss", "bernoulli", "predict", "rvs"),
}
_PLAIN = (int, float, str, bytes, type(None), np.generic)


def is_users(module_name: str | None) -> bool:
    """Whether a module is the user's own, and not ours or an installed library."""
    file = getattr(sys.modules.get(module_name or ""), "__file__", None)
    if not file:
        return module_name not in sys.builtin_module_names
    return not (file.startswith(_LIBRARY_FOLDERS) or str(module_name).startswith("gym_frozenq."))


def names_in(code: CodeType) -> set[str]:
    """Returns the globals and attributes that some code names, its inner functions included."""
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)


class Inert:
    """Stands in for something that writes, such as an open file, and ignores every call."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> "Inert":
        """Does nothing."""
        return self

    __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass


def writes_out(thing: Any) -> bool:
    """Whether this is a file that is open for writing, a CSV writer, or a method of one."""
    owner = thing.__self__ if isinstance(thing, BuiltinMethodType | MethodType) else thing
    if isinstance(owner, io.IOBase):
        return not owner.closed and owner.writable()
    return type(owner).__module__ in ("_csv", "csv") and hasattr(owner, "writerow")


class Traces:
    """The state of everything near some objects: their attributes, closures and globals."""

    def __init__(self, roots: list[Any], undo: ExitStack) -> None:
        self._undo = undo
        self._generators: list[tuple[Callable[[], Any], Any]] = []
        self._keep_generator(np.random.get_state, np.random.set_state)
        self._keep_generator(random.getstate, random.setstate)
        self._torch: Any = sys.modules.get("torch")
        if self._torch:
            self._keep_generator(lambda: self._torch.get_rng_state().numpy(), self._set_torch_rng)
            undo.enter_context(self._torch.no_grad())
        self._n_global, self._names_global = len(self._generators), False
        seen: dict[int, Any] = {}
        queue = deque(roots)
        while queue and len(seen) < _MOST_OBJECTS:
            thing = queue.popleft()
            if not isinstance(thing, _PLAIN) and id(thing) not in seen:
                seen[id(thing)] = thing
                queue.extend(self._keep(thing))

    def _set_torch_rng(self, state: Any) -> None:
        self._torch.set_rng_state(self._torch.from_numpy(state))

    def has_drawn(self) -> bool:
        """Whether any generator nearby has moved on.

        The global ones count only if the code names them, since other threads draw from them too.
        """
        watched = self._generators[0 if self._names_global else self._n_global :]
        return any(not _same(read(), state) for read, state in watched)

    def _silenced(self, scope: dict[str, Any], names: Any) -> list[Any]:
        """Swaps out what writes to a file, and returns the rest. `scope` must be put back."""
        for name in [each for each in names if writes_out(scope[each])]:
            scope[name] = Inert()
        return [scope[name] for name in names if name != "P"]  # it is large, and only read

    def _keep_generator(self, read: Callable[[], Any], write: Callable[[Any], Any]) -> None:
        state = read()
        self._generators.append((read, state))
        self._undo.callback(write, state)

    def _keep(self, thing: Any) -> list[Any]:
        """Notes how to put one object back, and returns the objects that it leads to."""
        kind = type(thing)
        if isinstance(thing, np.random.Generator):
            bits = thing.bit_generator
            self._keep_generator(lambda: bits.state, partial(setattr, bits, "state"))
        elif isinstance(thing, np.random.RandomState):
            self._keep_generator(thing.get_state, thing.set_state)
        elif kind is random.Random:
            self._keep_generator(thing.getstate, thing.setstate)
        elif kind is np.ndarray:
            if thing.flags.writeable and thing.size <= _LARGEST_ARRAY:
                self._undo.callback(np.copyto, thing, thing.copy())
        elif isinstance(thing, dict | list | set | deque | tuple):
            items = list(thing.values() if isinstance(thing, dict) else thing)
            if not isinstance(thing, tuple):
                self._undo.callback(
                    _refill, thing, dict(thing) if isinstance(thing, dict) else items
                )
            if isinstance(thing, dict) and len(items) <= _MOST_ITEMS_OPENED:
                return self._silenced(thing, list(thing))
            return items if len(items) <= _MOST_ITEMS_OPENED else []
        elif isinstance(thing, FunctionType):
            return self._keep_function(thing)
        elif isinstance(thing, MethodType):
            return [thing.__self__, thing.__func__]
        elif isinstance(thing, BuiltinMethodType):
            return [thing.__self__]
        elif self._torch and isinstance(thing, self._torch.Generator):
            state = thing.get_state()
            self._keep_generator(
                lambda: thing.get_state().numpy(), lambda _: thing.set_state(state)
            )
        elif isinstance(thing, partial):
            return [thing.func, thing.args, thing.keywords]
        elif isinstance(thing, type):
            return self._keep_class(thing)
        elif self._torch and isinstance(thing, self._torch.nn.Module):
            return self._keep_network(thing)
        elif hasattr(thing, "__dict__") and (
            kind is SimpleNamespace
            or kind.__module__.startswith(_PACKAGES_WITH_STATE)
            or is_users(kind.__module__)
        ):
            if kind is Draws:
                self._generators.append((lambda: len(thing.ahead), len(thing.ahead)))
            self._undo.callback(_refill, vars(thing), dict(vars(thing)))
            return [*self._silenced(vars(thing), list(vars(thing))), kind]
        return []

    def _keep_network(self, network: Any) -> list[Any]:
        found: list[Any] = []
        if any(map(self._torch.nn.parameter.is_lazy, network.parameters())):
            raise ValueError(message("network.lazy"))
        for buffer in network.buffers():
            self._undo.callback(buffer.data.copy_, buffer.clone())
        for part in network.modules():
            self._undo.callback(_refill, vars(part), dict(vars(part)))
            part.training = False  # in training mode, dropout draws and batch norm learns
            if is_users(type(part).__module__):
                self._undo.callback(_refill, part._buffers, dict(part._buffers))
                found += [type(part), *(x for name, x in vars(part).items() if name[0] != "_")]
        return found

    def _keep_function(self, function: FunctionType) -> list[Any]:
        found = list(function.__defaults__ or ())
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # a variable that is not assigned yet
                found.append(cell.cell_contents)
                self._undo.callback(setattr, cell, "cell_contents", found[-1])
                if writes_out(found[-1]):
                    cell.cell_contents = Inert()
        if is_users(function.__module__):
            scope = function.__globals__
            used = {name: scope[name] for name in names_in(function.__code__) if name in scope}
            self._undo.callback(scope.update, used)
            found += self._silenced(scope, used)
            self._names_global |= not _DRAWING_WORDS.isdisjoint(names_in(function.__code__))
        return found

    def _keep_class(self, kind: type) -> list[Any]:
        found = []
        for ancestor in (each for each in kind.__mro__ if is_users(each.__module__)):
            for name, value in vars(ancestor).items():
                if not name.startswith("__") or name == "__call__":
                    found.append(value)
                    self._undo.callback(_reset_attribute, ancestor, name, value)
        return found


def _reset_attribute(kind: type, name: str, value: object) -> None:
    if vars(kind).get(name) is not value:
        setattr(kind, name, value)


def _refill(container: Any, contents: Any) -> None:
    """Puts a container's contents back, without writing to one that has not changed."""
    is_dict = isinstance(container, dict)
    now, before = (list(each.values() if is_dict else each) for each in (container, contents))
    if len(now) != len(before) or any(a is not b for a, b in zip(now, before, strict=True)):
        container.clear()
        if is_dict:
            for key, value in contents.items():  # a Counter's update would add
                container[key] = value
        else:
            (container.update if isinstance(container, set) else container.extend)(contents)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, dict):
        return all(_same(value, other[name]) for name, value in one.items())
    if isinstance(one, tuple) and len(one) < 10:
        return all(map(_same, one, other))
    return np.array_equal(one, other) if isinstance(one, np.ndarray) else bool(one == other)


@contextmanager
def leaving_no_trace(*roots: Any) -> Iterator[Traces]:
    """On leaving, puts back the counters, containers, generators and modes near the `roots`.

    >>> calls = []
    >>> with leaving_no_trace(calls):
    ...     calls.append(1)
    >>> calls
    []
    """
    with ExitStack() as undo:
        yield Traces(list(roots), undo)
