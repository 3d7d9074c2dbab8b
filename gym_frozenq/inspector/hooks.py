"""Observes envs from inside their own classes, so that a script's wrappers stay as they are."""

import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from types import MethodType
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters.gym_internals import FAMILIES, WATCHES, Env, state_of
from gym_frozenq.envs.vector import LakeVectorEnv

Method = Callable[..., Any]

_INHERITED = object()
_patches: dict[tuple[type, str], Any] = {}  # what each class had before


def _on_step(original: Method, owner: type) -> Method:
    def step(env: Any, /, *given: Any, **named: Any) -> Any:
        watch = WATCHES.get(id(env))
        # A subclass has a hook of its own, and its call of super().step is no second step.
        if watch is None or type(env) is not owner:
            return original(env, *given, **named)
        origin = state_of(env, watch.state)
        if named or len(given) != 1:
            result, action = (
                original(env, *given, **named),
                next(iter((*given, *named.values())), None),
            )
        else:
            (action,) = given
            result = original(env, action)  # a plain call is faster
        watch.stepped(env, origin, action, result)
        return result

    return step


def _on_reset(original: Method, owner: type) -> Method:
    def reset(env: Any, /, *given: Any, **named: Any) -> Any:
        result, watch = original(env, *given, **named), WATCHES.get(id(env))
        if watch is not None and type(env) is owner:
            watch.was_reset(env, result)
        return result

    return reset


def _on_render(original: Method, owner: type) -> Method:
    def render(env: Any, /, *given: Any, **named: Any) -> Any:
        tracker = getattr(WATCHES.get(id(env)), "tracker", None)
        is_picture = env.render_mode in ("human", "rgb_array") and not (given or named)
        if tracker is not None and is_picture:
            if env.render_mode == "human" and sys._getframe(1).f_code.co_name in ("step", "reset"):
                return tracker.camera.show_later()  # once we know what the step did
            is_drawn, frame = tracker.camera.render()
            if is_drawn:
                return frame
        return original(env, *given, **named)

    return render


def _on_close(original: Method, owner: type) -> Method:
    def close(env: Any, /, *given: Any, **named: Any) -> Any:
        watch = WATCHES.get(id(env))
        if watch is not None and type(env) is owner:
            watch.closed()
        return original(env, *given, **named)

    return close


def _on_wrappers_step(original: Method, owner: type) -> Method:
    def step(wrapper: Any, /, *given: Any, **named: Any) -> Any:
        result = original(wrapper, *given, **named)
        tracker = getattr(WATCHES.get(id(wrapper.unwrapped)), "tracker", None)
        if tracker is not None and tracker.changer is wrapper and given:
            tracker.amend(given[0], result)
        return result

    return step


def _on_copies_step(original: Method, owner: type) -> Method:
    def step(envs: Any, /, *given: Any, **named: Any) -> Any:
        result, watch = original(envs, *given, **named), WATCHES.get(id(envs.lake))
        if watch is not None:
            watch.stepped_together(envs, result)
        return result

    return step


def _on_copies_reset(original: Method, owner: type) -> Method:
    def reset(envs: Any, /, *given: Any, **named: Any) -> Any:
        result = original(envs, *given, **named)
        if copies := getattr(WATCHES.get(id(envs.lake)), "copies", None):
            copies.abandon(result[1]["_prob"])  # which is the mask of those that were reset
        return result

    return reset


_HOOKS = {"step": _on_step, "reset": _on_reset, "close": _on_close}


def _hook(kind: type, name: str, make: Callable[[Method, type], Method]) -> Method:
    original = getattr(kind, name)
    original = getattr(original, "watched_method", original)
    hook: Any = wraps(original)(make(original, kind))
    hook.watched_method = original
    return hook  # type: ignore[no-any-return]


def _patch(kind: type, name: str, make: Callable[[Method, type], Method]) -> None:
    if (kind, name) not in _patches:
        _patches[kind, name] = vars(kind).get(name, _INHERITED)
        setattr(kind, name, _hook(kind, name, make))


def _stock_classes() -> list[type]:
    return [
        kind
        for module in FAMILIES
        for kind in vars(import_module(module)).values()
        if isinstance(kind, type) and issubclass(kind, gym.Env) and kind.__module__ == module
    ]


def install_hooks(on_made: Callable[[Env], None]) -> None:
    """Calls `on_made` with each new lake, Taxi and CliffWalking, and with each new wrapper."""

    def on_init(original: Method, owner: type) -> Method:
        def init(env: Any, /, *given: Any, **named: Any) -> None:
            original(env, *given, **named)
            on_made(env)

        return init

    _patch(gym.Wrapper, "__init__", on_init)
    _patch(LakeVectorEnv, "step", _on_copies_step)
    _patch(LakeVectorEnv, "reset", _on_copies_reset)
    for kind in _stock_classes():
        _patch(kind, "__init__", on_init)
        _patch(kind, "render", _on_render)  # a subclass that draws by itself keeps its pictures


def watch_class_of(base: Env) -> None:
    """Makes the steps of an env's class reach `WATCHES`."""
    for name, make in _HOOKS.items():
        _patch(type(base), name, make)


def watch_wrapper(wrapper: Env) -> None:
    """Lets us see each step as it leaves a wrapper that may change it."""
    if _patches:  # nothing is patched once `enrich` is undone
        _patch(type(wrapper), "step", _on_wrappers_step)


def uninstall_hooks(survivors: list[Env]) -> None:
    """Puts the classes back as they were. Envs that are still observed get hooks of their own."""
    for base in survivors:
        for name in (*_HOOKS, "render"):
            if hasattr(method := getattr(type(base), name), "watched_method"):
                setattr(base, name, MethodType(method, base))
    for (kind, name), before in _patches.items():
        delattr(kind, name) if before is _INHERITED else setattr(kind, name, before)
    _patches.clear()


if hasattr(os, "register_at_fork"):  # a child process must not write to its parent's files
    os.register_at_fork(after_in_child=WATCHES.clear)
