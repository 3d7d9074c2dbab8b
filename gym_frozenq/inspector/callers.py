"""The frames of the code that is calling us, and the variables in them."""

import inspect
import sys
from collections.abc import Iterator
from types import FrameType
from typing import Any, NamedTuple

import gymnasium as gym

from gym_frozenq.adapters.code import is_users
from gym_frozenq.adapters.gym_internals import Env

_RUNNER = "gym_frozenq.inspector.running"
_PLUMBING = ("gymnasium.", "gym_frozenq.inspector.", "importlib.")
_MOST_FRAMES = 12


class Scope(NamedTuple):
    """Some variables.

    Attributes:
        variables: A copy of them.
        function: The function whose locals they are, or None for globals.
        distance: How many calls lie between them and the env.
        is_own: Whether they are the script's, and not a library's.
    """

    variables: dict[str, Any]
    function: str | None
    distance: float
    is_own: bool = True


def module_of(frame: FrameType) -> str:
    """Returns the name of the module whose code a frame runs."""
    return str(frame.f_globals.get("__name__", ""))


def is_script(frame: FrameType) -> bool:
    """Whether a frame runs the user's own code."""
    module = module_of(frame)
    return module == "__main__" or is_users(module)


def is_function(frame: FrameType) -> bool:
    """Whether a frame has locals of its own, which a module and a notebook's cell have not."""
    return bool(frame.f_code.co_flags & inspect.CO_OPTIMIZED)


def callers() -> Iterator[FrameType]:
    """Yields frames from the inside out: a library's on the way to the script, then its own."""
    frame: FrameType | None = sys._getframe(1)
    has_met_script = False
    while frame and (module := module_of(frame)) != _RUNNER:
        if is_script(frame):
            has_met_script = True
            yield frame
        elif not has_met_script and not module.startswith(_PLUMBING):
            yield frame
        frame = frame.f_back


def locals_of(frame: FrameType) -> dict[str, Any]:
    """Returns a copy of a function's variables, and leaves nothing alive that was not."""
    snapshot, code = frame.f_locals, frame.f_code
    variables = dict(snapshot)
    # Before Python 3.13 the frame keeps that snapshot, so a file that the script drops would stay
    # open. We empty it, unless the script holds it too, from a call of `locals()`, or the frame is
    # traced: Python copies a traced frame's snapshot back into its variables.
    is_private = frame.f_trace is None and sys.getrefcount(snapshot) <= 3
    if sys.version_info < (3, 13) and is_function(frame) and is_private:
        for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
            snapshot.pop(name, None)
    return variables


def scopes_of(frames: list[FrameType]) -> list[Scope]:
    """Returns the locals of some frames, nearest first, and then the globals of the script."""
    scopes: list[Scope] = []
    modules: dict[int, Scope] = {}
    ours = [frame for frame in frames if module_of(frame).startswith("gym_frozenq.")]
    for distance, frame in enumerate(frames[:_MOST_FRAMES]):
        if is_function(frame):
            # Of our own functions, the user knows only the one that the script called.
            name = (ours[-1] if frame in ours else frame).f_code.co_name
            scopes.append(Scope(locals_of(frame), name, distance, is_script(frame)))
        if is_script(frame):
            beyond = distance + 1.5 * is_function(frame)
            modules.setdefault(id(frame.f_globals), Scope(dict(frame.f_globals), None, beyond))
    main = getattr(sys.modules.get("__main__"), "__dict__", {})
    modules.setdefault(id(main), Scope(dict(main), None, len(frames) + 1))
    return sorted([*scopes, *modules.values()], key=lambda scope: scope.distance)


def stepped_stack(base: Env) -> Env:
    """Returns the outermost wrapper whose `step` is running, or else the env itself."""
    outermost = base
    frame: FrameType | None = sys._getframe(1)
    for _ in range(4 * _MOST_FRAMES):
        if frame is None:
            break
        code = frame.f_code
        if code.co_name == "step" and code.co_argcount:
            layer: Any = locals_of(frame).get(code.co_varnames[0])
            if issubclass(type(layer), gym.Wrapper) and layer.unwrapped is base:
                outermost = layer
        frame = frame.f_back
    return outermost


def place_of_reset(frame: Any) -> tuple[int, int, int]:
    """Returns a key for the line that resets, and for the line that called its function."""
    while frame.f_back and frame.f_code.co_name == "reset":
        frame = frame.f_back
    caller = frame.f_back
    return id(frame.f_code), frame.f_lasti, caller.f_lasti if caller else 0


def is_our_own_work() -> bool:
    """Whether the call comes from our analysis, such as a sweep, and not from the script."""
    for frame in callers():
        module = module_of(frame)
        if is_script(frame):
            break
        if module.startswith("gym_frozenq.") and not module.startswith("gym_frozenq.envs."):
            return True
    return False
