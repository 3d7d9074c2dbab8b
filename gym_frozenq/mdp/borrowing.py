"""Steps a user's env for analysis, and hands it back as it was, with its files untouched."""

import builtins
import copy
import io
import logging
import os
import random
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.mdp.stack import Env, layers, only_reports, swap_rng
from gym_frozenq.mdp.traces import Traces, leaving_no_trace

_ONE_AT_A_TIME = threading.RLock()  # what is swapped below belongs to the whole process
BORROWERS: list[int] = []  # the threads that are inside `borrowed`


def is_borrowed() -> bool:
    """Whether the steps being taken now are ours, and so are not to be logged or recorded."""
    return bool(BORROWERS) and threading.get_ident() in BORROWERS


class _Inert:
    """Stands in for what cannot be copied, such as an open file, and ignores every call."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *_: object, **__: object) -> "_Inert":
        return self

    __enter__ = __call__

    def __exit__(self, *_: object) -> None:
        pass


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
        undo.enter_context(_muted())
        yield undo.enter_context(leaving_no_trace(*active))


def _passing_through(wrapper: Any) -> dict[str, Any]:
    return {
        "step": lambda action: wrapper.env.step(action),
        "reset": lambda **options: wrapper.env.reset(**options),
    }


def _copy(value: Any, copies: dict[int, Any]) -> Any:
    whole = len(copies)
    try:
        return copy.deepcopy(value, copies)
    except Exception:
        for half_made in list(copies)[whole:]:
            del copies[half_made]
        return _Inert()


@contextmanager
def _muted() -> Iterator[None]:
    """Sends what a wrapper prints, logs or writes to a file nowhere."""
    real_open = io.open

    def quiet_open(file: Any, mode: str = "r", *more: Any, **options: Any) -> Any:
        if is_borrowed() and set(mode) & set("wax+") and not isinstance(file, int):
            file, mode = os.devnull, mode.replace("x", "w")
        return real_open(file, mode, *more, **options)

    with ExitStack() as undo, open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: PTH123
        BORROWERS.append(threading.get_ident())
        undo.callback(BORROWERS.pop)
        for home in (builtins, io, Path):
            undo.callback(setattr, home, "open", vars(home)["open"])
            setattr(home, "open", quiet_open)  # noqa: B010
        undo.callback(logging.disable, logging.root.manager.disable)
        logging.disable()
        with redirect_stdout(nowhere):
            yield
