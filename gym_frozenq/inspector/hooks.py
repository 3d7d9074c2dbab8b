"""Observes envs from inside their own classes, so that a script's wrappers stay as they are."""

import os
import sys
from collections.abc import Callable, Iterator
from functools import wraps
from types import FunctionType, MethodType
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters.gym_internals import FAMILIES, WATCHES, Env
from gym_frozenq.envs.vector import LakeVectorEnv
from gym_frozenq.inspector.task import Call

Method = Callable[..., Any]

_INHERITED = object()
_patches: dict[tuple[type, str], Any] = {}  # what each class had before
_listeners: list[Callable[[Env, Call | None], None]] = []  # for new envs. There is at most one.


def _tell(env: Any, event: str, *arguments: Any) -> None:
    """Passes an event on to an env's watch. Nothing that goes wrong there may reach the script."""
    if (watch := WATCHES.get(id(env))) is not None:
        try:
            getattr(watch, event)(*arguments)
        except Exception as error:
            watch.fail(env, error)


def _on_init(original: Method, owner: type) -> Method:
    def init(env: Any, /, *given: Any, **named: Any) -> None:
        original(env, *given, **named)
        for listener in _listeners:
            listener(env, (given, named))

    return init


def _on_step(original: Method, owner: type) -> Method:
    keeps_state = any(kind.__module__ in FAMILIES for kind in owner.__mro__)

    def step(env: Any, /, *given: Any, **named: Any) -> Any:
        watch = WATCHES.get(id(env))
        # A subclass has a hook of its own, and its call of super().step is no second step.
        if watch is None or type(env) is not owner:
            return original(env, *given, **named)
        origin = getattr(env, "s", watch.state) if keeps_state else watch.state
        if named or len(given) != 1:
            result = original(env, *given, **named)
            action = next(iter((*given, *named.values())), None)
        else:
            (action,) = given
            result = original(env, action)  # a plain call is faster
        try:  # as in `_tell`, but without its call
            watch.stepped(env, origin, action, result)
        except Exception as error:
            watch.fail(env, error)
        return result

    return step


def _on_reset(original: Method, owner: type) -> Method:
    def reset(env: Any, /, *given: Any, **named: Any) -> Any:
        result = original(env, *given, **named)
        if id(env) not in WATCHES:  # it was made before we began
            for listener in _listeners:
                listener(env, None)
        elif type(env) is not owner:
            return result
        if (watch := WATCHES.get(id(env))) is not None:
            try:  # as in `_tell`, but without its call
                watch.was_reset(env, result, named.get("seed"))
            except Exception as error:
                watch.fail(env, error)
        return result

    return reset


def _on_render(original: Method, owner: type) -> Method:
    def render(env: Any, /, *given: Any, **named: Any) -> Any:
        watch = WATCHES.get(id(env))
        is_picture = env.render_mode in ("human", "rgb_array") and not (given or named)
        if watch is not None and is_picture and getattr(env, "s", None) is not None:
            if env.render_mode == "human" and sys._getframe(1).f_code.co_name in ("step", "reset"):
                watch.owes_frame = True  # it comes once we know what the step did
                return None
            try:
                return watch.render(env)
            except Exception as error:
                watch.fail(env, error)
        return original(env, *given, **named)

    return render


def _on_close(original: Method, owner: type) -> Method:
    def close(env: Any, /, *given: Any, **named: Any) -> Any:
        if type(env) is owner:
            _tell(env, "closed", env)
        return original(env, *given, **named)

    return close


def _on_wrappers_step(original: Method, owner: type) -> Method:
    def step(wrapper: Any, /, *given: Any, **named: Any) -> Any:
        result, base = original(wrapper, *given, **named), wrapper.unwrapped
        is_changer = getattr(WATCHES.get(id(base)), "changer", None) == id(wrapper)
        if is_changer and given and type(wrapper) is owner:
            _tell(base, "met", given[0], result)
        return result

    return step


def _on_copies_step(original: Method, owner: type) -> Method:
    def step(envs: Any, /, *given: Any, **named: Any) -> Any:
        result = original(envs, *given, **named)
        _tell(envs.lake, "stepped_together", envs, result)
        return result

    return step


def _on_copies_reset(original: Method, owner: type) -> Method:
    def reset(envs: Any, /, *given: Any, **named: Any) -> Any:
        result = original(envs, *given, **named)
        _tell(envs.lake, "end_copies", result[1]["_prob"])  # the mask of those that were reset
        return result

    return reset


_HOOKS = {"step": _on_step, "reset": _on_reset, "close": _on_close}


def _patch(kind: type, name: str, make: Callable[[Method, type], Method]) -> None:
    if (kind, name) not in _patches:
        original = getattr(kind, name)
        original = getattr(original, "watched_method", original)
        hook: Any = wraps(original)(make(original, kind))
        hook.watched_method = original
        _patches[kind, name] = vars(kind).get(name, _INHERITED)
        setattr(kind, name, hook)


def _classes_below(kind: type) -> Iterator[type]:
    below: list[type] = type.__subclasses__(kind)
    for each in below:
        yield each
        yield from _classes_below(each)


def _listen_to(kind: type) -> None:
    """Makes the instances of an env's class announce themselves."""
    if issubclass(kind, gym.Wrapper):
        return
    hooks = {"__init__": _on_init, "reset": _on_reset}
    if kind.__module__ in FAMILIES:  # a subclass that draws by itself keeps its pictures
        hooks["render"] = _on_render
    for name, make in hooks.items():
        if isinstance(vars(kind).get(name), FunctionType):
            _patch(kind, name, make)


def install_hooks(listener: Callable[[Env, Call | None], None]) -> None:
    """Calls `listener` with each new env and wrapper, and with any other env that is reset."""

    def init_subclass(kind: Any, /, **named: Any) -> None:
        super(gym.Env, kind).__init_subclass__(**named)
        _listen_to(kind)

    _listeners[:] = [listener]
    _patches.setdefault((gym.Env, "__init_subclass__"), _INHERITED)
    gym.Env.__init_subclass__ = classmethod(init_subclass)  # type: ignore[assignment]
    _patch(gym.Wrapper, "__init__", _on_init)
    _patch(gym.vector.AsyncVectorEnv, "__init__", _on_init)
    _patch(LakeVectorEnv, "step", _on_copies_step)
    _patch(LakeVectorEnv, "reset", _on_copies_reset)
    for kind in _classes_below(gym.Env):
        _listen_to(kind)


def watch_class_of(base: Env) -> None:
    """Makes the steps of an env's class reach `WATCHES`."""
    for name, make in _HOOKS.items():
        _patch(type(base), name, make)


def watch_wrapper(wrapper: Env) -> bool:
    """Lets us see each step as it leaves a wrapper. That fails once `enrich` is undone."""
    if _patches:
        _patch(type(wrapper), "step", _on_wrappers_step)
    return bool(_patches)


def uninstall_hooks() -> None:
    """Puts the classes back as they were. Envs that are still observed get hooks of their own."""
    for watch in filter(None, list(WATCHES.values())):
        base, watch.changer = watch.base(), None
        for name in (*_HOOKS, "render"):
            if base is not None and hasattr(method := getattr(type(base), name), "watched_method"):
                setattr(base, name, MethodType(method, base))
    for (kind, name), before in _patches.items():
        delattr(kind, name) if before is _INHERITED else setattr(kind, name, before)
    _patches.clear()
    _listeners.clear()


if hasattr(os, "register_at_fork"):  # a child process must not write to its parent's files
    os.register_at_fork(after_in_child=WATCHES.clear)
    os.register_at_fork(after_in_child=_listeners.clear)
