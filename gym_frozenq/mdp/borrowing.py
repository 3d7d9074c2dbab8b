"""Steps a user's env for analysis, and hands it back as it was, with its files untouched."""

import builtins
import copy
import io
import logging
import os
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.locales import message
from gym_frozenq.mdp.stack import Env, changers, layers, only_reports, swap_rng
from gym_frozenq.mdp.traces import Inert, Traces, is_users, leaving_no_trace, writes_out

_ONE_AT_A_TIME = threading.RLock()  # what is swapped below belongs to the whole process
BORROWERS: list[int] = []  # the threads that are inside `borrowed`
_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.truncate"}


def is_borrowed() -> bool:
    """Whether the steps being taken now are ours, and so are not to be logged or recorded."""
    return bool(BORROWERS) and threading.get_ident() in BORROWERS


@contextmanager
def borrowed(env: Env) -> Iterator[Traces]:
    """Inside, each layer of `env` works on a seeded copy of its attributes.

    The layers themselves are not copied, because a wrapper's function often reads the env by
    name, as in `lambda reward: reward - env.unwrapped.s`, and must see the steps that we take.
    """
    stack = list(layers(env))
    copies: dict[int, Any] = {id(layer): layer for layer in stack}
    with _ONE_AT_A_TIME, ExitStack() as undo:
        for layer in stack:
            undo.callback(setattr, layer, "__dict__", vars(layer))
            if isinstance(layer, gym.Wrapper) and only_reports(layer):
                layer.__dict__ = {**vars(layer), **_passing_through(layer)}
            else:
                layer.__dict__ = {name: _copy(each, copies) for name, each in vars(layer).items()}
        undo.enter_context(leaving_no_trace())  # the global generators, before we seed them
        np.random.seed(0)  # noqa: NPY002
        random.seed(0)
        stack[-1].render_mode = None
        swap_rng(stack[-1], np.random.default_rng(0))
        active = [each for each in stack if each is stack[-1] or not only_reports(each)]
        for layer in active:
            layer.action_space.seed(0)
            layer.observation_space.seed(0)
        if changers(env):
            _guard_files()
        undo.enter_context(_muted())
        yield undo.enter_context(leaving_no_trace(*active))


def _passing_through(wrapper: Any) -> dict[str, Any]:
    return {
        "step": lambda action: wrapper.env.step(action),
        "reset": lambda **options: wrapper.env.reset(**options),
    }


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    """Copies as deeply as can be. What cannot be copied is shared if it is harmless, or inert."""
    whole = len(copies)
    if not writes_out(value):
        try:
            return copy.deepcopy(value, copies)
        except Exception:
            for half_made in list(copies)[whole:]:
                del copies[half_made]
    if type(value) in (list, tuple):
        return type(value)(_copy(each, copies) for each in value)
    is_record = isinstance(value, SimpleNamespace) or is_users(type(value).__module__)
    if isinstance(value, dict) or (is_record and hasattr(value, "__dict__")):
        twin = copies[id(value)] = copy.copy(value)
        parts = twin if isinstance(twin, dict) else vars(twin)
        parts.update({name: _copy(each, copies) for name, each in parts.items()})
        return twin
    return value if isinstance(value, ModuleType | random.Random) else Inert()


@cache
def _guard_files() -> None:
    """Refuses the ways of writing that `_muted` cannot send nowhere. Python keeps this for good."""

    def refuse(event: str, arguments: tuple[Any, ...]) -> None:
        if BORROWERS and event in _FILE_EVENTS and is_borrowed():
            path = arguments[0]
            is_reading = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if not (is_reading or isinstance(path, int) or path == os.devnull):
                raise PermissionError(message("env.writes", path))

    sys.addaudithook(refuse)


@contextmanager
def _muted() -> Iterator[None]:
    """Sends what a wrapper prints, logs or writes to a file nowhere."""
    real_open = io.open

    def quiet_open(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        if is_borrowed() and set(mode) & set("wax+") and not isinstance(file, int):
            file, mode = os.devnull, mode.replace("x", "w")
        return real_open(file, mode, *more, **options)

    def skipped(real: Any) -> Any:
        return lambda *given, **options: None if is_borrowed() else real(*given, **options)

    swaps: list[tuple[Any, str, Any]] = [
        (home, "open", quiet_open) for home in (builtins, io, Path)
    ]
    swaps += [
        (os, name, skipped(getattr(os, name)))
        for name in ("replace", "rename", "remove", "unlink", "mkdir")
    ]
    swaps += [
        (np, name, skipped(getattr(np, name))) for name in ("savetxt", "savez", "savez_compressed")
    ]
    with ExitStack() as undo, open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: PTH123
        BORROWERS.append(threading.get_ident())
        undo.callback(BORROWERS.pop)
        for home, name, stand_in in swaps:
            undo.callback(setattr, home, name, vars(home)[name])
            setattr(home, name, stand_in)
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        with redirect_stdout(nowhere):
            yield
