"""Answers `import gym` with modules that stand in front of Gymnasium's."""

import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import gymnasium as gym

from gym_frozenq.inspector.callers import callers, is_script
from gym_frozenq.inspector.old_gym.facades import old_attribute
from gym_frozenq.inspector.old_gym.names import look_up
from gym_frozenq.inspector.old_gym.version import API_VERSION
from gym_frozenq.locales import N_

_MOVED = {
    "gym.envs.toy_text.discrete": "gymnasium.envs.toy_text.utils",
    "gym.wrappers.time_limit": "gymnasium.wrappers.common",
}


def _successor(name: str) -> str:
    return _MOVED.get(name, "gymnasium" + name.removeprefix("gym"))


class _GymModule(ModuleType):
    """Looks each name up when it is asked for, by which time more of the program is known."""

    def __getattr__(self, name: str) -> Any:
        modern, inner = import_module(_successor(self.__name__)), f"{self.__name__}.{name}"
        if name == "__all__":
            return getattr(modern, name, [each for each in vars(modern) if each[0] != "_"])
        if not name.startswith("_") and isinstance(getattr(modern, name, modern), ModuleType):
            with suppress(ImportError):  # it may be a module that Gymnasium's has imported
                return import_module(inner)
        return look_up(self.__name__, modern, name)


class _Finder(MetaPathFinder, Loader):
    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        if name == "gym":
            is_ours = bool(API_VERSION.given) or self._is_missed()
        else:
            is_ours = name.startswith("gym.") and is_standing_in()
        if not is_ours or not (modern := find_spec(_successor(name))):
            return None
        spec = ModuleSpec(name, self, origin=modern.origin, is_package=True)
        spec.has_location = True  # a module with no file would pass for the user's own
        return spec

    def _is_missed(self) -> bool:
        # A library that only tries whether gym is there must still find that it is not.
        if not all(map(is_script, list(callers())[:1])):
            return False
        if PathFinder.find_spec("gym") is None:
            return True
        self._notify(
            N_(
                "The old gym is installed, and its envs are not observed. To run on Gymnasium "
                'in its place, add --gym-api 0.21 (or 0.26), or in enrich, gym_api="0.21".'
            )
        )
        return False

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _GymModule(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        if module.__name__ == "gym":
            gym.Wrapper.__getattr__ = _pass_on  # type: ignore[attr-defined]
            self._notify(N_("import gym gives this program the old API on top of Gymnasium."))


def _pass_on(wrapper: Any, name: str) -> Any:
    """The wrappers of gym 0.26 are Gymnasium's, but they pass on each public attribute."""
    if name.startswith("_") or name == "env":
        return object.__getattribute__(wrapper, name)
    return old_attribute(wrapper.env, name)


def is_standing_in() -> bool:
    """Whether the program has imported gym, and got ours."""
    return isinstance(sys.modules.get("gym"), _GymModule)


def _take_out_gym() -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] == "gym"]
    return {name: sys.modules.pop(name) for name in names}


def _step_down() -> None:
    if is_standing_in():
        _take_out_gym()
        del gym.Wrapper.__getattr__  # type: ignore[attr-defined]


def stand_in(notify: Callable[[str], None], undo: ExitStack) -> None:
    """Answers `import gym` if gym is not installed, or if the user has chosen an API."""
    finder = _Finder(notify)
    sys.meta_path.insert(0, finder)
    undo.callback(sys.meta_path.remove, finder)
    undo.callback(_step_down)


def replace_installed_gym(undo: ExitStack) -> None:
    """Puts ours in the place of a gym that is already imported, as it often is in a notebook."""
    if "gym" in sys.modules and not is_standing_in():
        installed, variables = _take_out_gym(), vars(sys.modules["__main__"])
        undo.callback(sys.modules.update, installed)
        undo.callback(_step_down)
        if variables.get("gym") is installed["gym"]:
            variables["gym"] = import_module("gym")
