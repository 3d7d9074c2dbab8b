"""The frames of the code that is calling us, and the variables in them."""

import inspect
import sys
from collections.abc import Iterator
from types import CodeType, FrameType
from typing import Any, NamedTuple

import gymnasium as gym

from gym_frozenq.adapters.code import is_users
from gym_frozenq.adapters.gym_internals import WATCHES, Env

# How many calls lie between us and the line that steps, that line, and the lines that called it
Site = tuple[int, ...]

_RUNNER = "gym_frozenq.inspector.running"
_PLUMBING = ("gymnasium.", "gym_frozenq.inspector.", "importlib.")
_PASSIVE = tuple(
    f"gym_frozenq.{name}"
    for name in ("envs.", "wrappers.", "adapters.gym_ids", "inspector.hooks", "inspector.old_gym")
)
_USERS_OF_LOCALS = {"locals", "vars", "exec", "eval"}
_MOST_FRAMES, _FRAMES_OF_A_SITE = 12, 4


class Scope(NamedTuple):
    """The locals of a function, or the globals of a module.

    Attributes:
        variables: A copy of the locals, or the globals themselves.
        code: The function's code, or None for globals.
        function: What to call the function.
        is_own: Whether the variables are the script's, and not a library's.
    """

    variables: dict[str, Any]
    code: CodeType | None = None
    function: str | None = None
    is_own: bool = True


def module_of(frame: FrameType) -> str:
    """Returns the name of the module whose code a frame runs."""
    return str(frame.f_globals.get("__name__", ""))


def is_script(frame: FrameType) -> bool:
    """Whether a frame runs the user's own code."""
    module = module_of(frame)
    return module == "__main__" or is_users(module)


def is_function(frame: FrameType) -> bool:
    """Whether a frame has locals of its own, which a module and a notebook's cell have not.

    The code's name cannot tell, since Colab's IPython gives each cell another.
    """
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


def site_of_step(last: Site) -> Site:
    """Tells one loop of the script from another. It is quick if the `last` one is still running."""
    try:
        frame: Any = sys._getframe(last[0])
    except (IndexError, ValueError):  # there was none, or the stack is not as deep as it was
        frame = None
    if frame is not None and id(frame.f_code) == last[1]:
        depth = last[0]
    else:
        frame, depth = sys._getframe(1), 1
        while frame.f_back and (
            frame.f_code.co_name == "step" or module_of(frame).startswith(_PLUMBING)
        ):
            frame, depth = frame.f_back, depth + 1
    site: Site = depth, id(frame.f_code), frame.f_lasti
    while is_function(frame) and len(site) < 2 * _FRAMES_OF_A_SITE and frame.f_back:
        frame = frame.f_back
        site += (id(frame.f_code), frame.f_lasti)
    return site


def locals_of(frame: FrameType) -> dict[str, Any]:
    """Returns a copy of a function's variables, and leaves nothing alive that was not."""
    snapshot, code = frame.f_locals, frame.f_code
    variables = dict(snapshot)
    # Before Python 3.13 the frame keeps that snapshot, so a file that the script drops would stay
    # open. We empty it, unless the script may hold it too, or the frame is traced: Python copies a
    # traced frame's snapshot back into its variables.
    if sys.version_info < (3, 13) and is_function(frame) and frame.f_trace is None:
        if _USERS_OF_LOCALS.isdisjoint(code.co_names):
            snapshot.clear()
    return variables


def local(code: CodeType, name: str) -> Any:
    """Returns what a variable holds in the innermost running call of a function, or None."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not code:
        frame = frame.f_back
    return locals_of(frame).get(name) if frame else None


def scopes_in_sight() -> list[Scope]:
    """Returns the locals of the callers, nearest first, and then the globals of the script."""
    frames = list(callers())[:_MOST_FRAMES]
    ours = [frame for frame in frames if module_of(frame).startswith("gym_frozenq.")]
    scopes = []
    for frame in filter(is_function, frames):
        # Of our own functions, the user knows only the one that the script called.
        name = (ours[-1] if frame in ours else frame).f_code.co_name
        scopes.append(Scope(locals_of(frame), frame.f_code, name, is_script(frame)))
    modules = [frame.f_globals for frame in frames if is_script(frame)]
    modules.append(getattr(sys.modules.get("__main__"), "__dict__", {}))
    return scopes + [Scope(each) for each in {id(x): x for x in modules}.values()]


def stepped_stack(base: Env) -> Env:
    """Returns the outermost wrapper whose `step` is running, or another observed env that is."""
    outermost = base
    frame: FrameType | None = sys._getframe(1)
    for _ in range(4 * _MOST_FRAMES):
        if frame is None:
            break
        code = frame.f_code
        if code.co_name == "step" and code.co_argcount:
            layer: Any = locals_of(frame).get(code.co_varnames[0])
            is_wrapper = issubclass(type(layer), gym.Wrapper) and layer.unwrapped is base
            if is_wrapper or (layer is not base and WATCHES.get(id(layer))):
                outermost = layer
        frame = frame.f_back
    return outermost


def is_our_own_work() -> bool:
    """Whether the call comes from our analysis, such as a sweep, and not from the script."""
    frame: FrameType | None = sys._getframe(2)
    # Not only up to the first frame of the script's: our analysis runs copies of its wrappers.
    while frame and (is_function(frame) or not is_script(frame)):
        if (module := module_of(frame)) == _RUNNER:
            break
        if module.startswith("gym_frozenq.") and not module.startswith(_PASSIVE):
            return True
        frame = frame.f_back
    return False
