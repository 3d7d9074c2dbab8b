"""Runs programs that were written for the old `gym`, or for ids that are now retired."""

import sys
from contextlib import ExitStack
from typing import Any

from gym_frozenq import checks
from gym_frozenq.adapters.gym_ids import accept_retired_ids
from gym_frozenq.formats.streams import SafeStream
from gym_frozenq.inspector.old_gym.classes import as_gymnasium, five_values
from gym_frozenq.inspector.old_gym.hints import hint_for
from gym_frozenq.inspector.old_gym.importing import replace_installed_gym, stand_in
from gym_frozenq.inspector.old_gym.version import API_VERSION, GYM_APIS
from gym_frozenq.locales import N_, _, speaking

__all__ = ["as_gymnasium", "five_values", "install", "print_advice", "uninstall"]


class _Installation:
    """What has been changed in the process, and the notices that have been given."""

    def __init__(self) -> None:
        self.undo, self.language = ExitStack(), "en"
        self._said: set[str] = set()
        accept_retired_ids(self._on_replaced, self.undo)
        stand_in(self._notify, self.undo)
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            shell.events.register("post_run_cell", self._after_cell)
            self.undo.callback(shell.events.unregister, "post_run_cell", self._after_cell)

    def _notify(self, message: str, **fields: str) -> None:
        with speaking(self.language):
            text = _(message, **fields)
        if text not in self._said:
            self._said.add(text)
            _print(text)

    def _on_replaced(self, old: str, new: str) -> None:
        self._notify(N_("{old} is retired, so {new} runs in its place."), old=old, new=new)

    def _after_cell(self, result: Any) -> None:
        with speaking(self.language):
            print_advice(result and result.error_in_exec)


_in_force: list[_Installation] = []  # one at most


def install(language: str, gym_api: str | None = None) -> None:
    """Lets `import gym` and retired ids work. `gym_api` overrides the source and an installed gym.

    A second call keeps what the first has set up, because the program may hold its modules.
    """
    if gym_api is not None:
        checks.one_of("gym_api", gym_api, GYM_APIS)
    if not _in_force:
        API_VERSION.forget()
        _in_force.append(_Installation())
    _in_force[0].language = language
    if gym_api:
        API_VERSION.given = gym_api
        replace_installed_gym(_in_force[0].undo)


def uninstall() -> None:
    """Takes `install` back."""
    if _in_force:
        _in_force.pop().undo.close()


def print_advice(error: BaseException | None) -> None:
    """Prints a hint, if the error is one that code for the old gym gives."""
    if hint := hint_for(error):
        _print(hint)


def _print(text: str) -> None:
    print(f"frozenq: {text}", file=SafeStream(sys.stderr))
