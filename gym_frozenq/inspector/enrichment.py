"""Gives unchanged Gymnasium code the overlay, GIFs, a log and a closing report."""

import atexit
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import WATCHES, Env
from gym_frozenq.formats.files import PathLike, as_path, check_suffix
from gym_frozenq.formats.monitor import CSV_SUFFIXES
from gym_frozenq.formats.streams import SafeStream
from gym_frozenq.inspector import hooks, inline, old_gym
from gym_frozenq.inspector.folder import LOG_NAME
from gym_frozenq.inspector.observer import Observer, Options
from gym_frozenq.locales import _, check_language, in_its_language
from gym_frozenq.rendering.views import VIEWS

if TYPE_CHECKING:
    from gym_frozenq.inspector.report import Report

_in_force: list["Enrichment"] = []  # the last of them gets the new envs


class Enrichment:
    """What `enrich` returns. As the value of a notebook's cell, it shows the report so far.

    Leaving its `with` block, or calling `undo`, prints the report and takes the call back.
    """

    def __init__(self, options: Options) -> None:
        old_gym.install(options.language, options.gym_api)
        self._observer, self.language = Observer(options), options.language
        self._told_at: tuple[int, int] | None = None
        self._is_replaced = False
        for earlier in _in_force[-1:]:
            earlier._is_replaced = True
            earlier._wind_up()
        _in_force.append(self)
        hooks.install_hooks(_note_made)
        inline.show_envs_as_their_gifs()
        atexit.register(self._at_exit)

    def _report(self) -> "Report":
        self._observer.returns.stop()
        from gym_frozenq.inspector.report import Report  # slow to import, and seldom needed early

        return Report(self._observer)

    @in_its_language
    def report(self) -> str:
        """Writes the files for the run so far, and returns the report in words."""
        return self._report().text()

    def conclude(self) -> None:
        """Prints the report to standard error, unless it has nothing new to say."""
        observer = self._observer
        is_idle = self._is_replaced and not observer.made
        if is_idle or self._told_at == observer.progress() or os.getpid() != observer.process:
            return
        self._told_at = observer.progress()
        for watch in observer.watches:
            watch.abandon()
            if watch.tracker:
                watch.tracker.film.cut(None)
        with suppress(ValueError, OSError, AttributeError):  # the script may have closed it
            sys.stdout.flush()
        text = self.report()
        with suppress(ValueError, OSError):
            print(f"\n{text}", file=SafeStream(sys.stderr))

    @in_its_language
    def _at_exit(self) -> None:
        if self._observer.options.is_prompt and _in_force[-1:] == [self]:
            old_gym.print_advice(getattr(sys, "last_value", None))
        self.conclude()

    def undo(self) -> None:
        """Stops observing new envs. Those already made are observed until the program ends."""
        if self not in _in_force:
            return
        undone = _in_force[_in_force.index(self) :]
        del _in_force[-len(undone) :]
        if not _in_force:
            hooks.uninstall_hooks(
                [watch.tracker.base for watch in WATCHES.values() if watch.tracker]
            )
            old_gym.uninstall()
        for each in undone:
            each._wind_up()

    def _wind_up(self) -> None:
        self._observer.returns.stop()
        studies = (watch.tracker for watch in self._observer.watches if watch.tracker)
        # An env that was only made so far is to be used later, so there is nothing to say yet.
        if self._observer.stepped or any(tracker.has_a_plan() for tracker in studies):
            self.conclude()
        else:
            self._told_at = self._observer.progress()

    def __enter__(self) -> "Enrichment":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    @in_its_language
    def __repr__(self) -> str:
        return (
            "<"
            + _("frozenq is observing new envs; it has seen {count}", count=self._observer.made)
            + ">"
        )

    @in_its_language
    def _repr_html_(self) -> str | None:
        return self._report().html() if self._observer.made else None


def _note_made(env: Env) -> None:
    if _in_force:
        _in_force[-1]._observer.note_made(env)


def _absolute(path: PathLike | None) -> Path | None:
    return None if path is None else as_path(path).absolute()  # the script may change its folder


def options_of(
    q: Any,
    out: PathLike | None,
    pictures: PathLike | None,
    log: PathLike | None,
    view: str,
    language: str | None,
    *,
    is_prompt: bool,
    gym_api: str | None = None,
) -> Options:
    """Checks what the user asked for, before their program starts."""
    log_path = _absolute(log)
    if log_path and (log_path.is_dir() or str(log).endswith(("/", "\\"))):
        log_path /= LOG_NAME
    if log_path:
        check_suffix(log_path, *CSV_SUFFIXES)
    if isinstance(q, str) and not all(map(str.isidentifier, q.split("."))):
        raise ValueError(
            _("q must be a variable's name, such as Q or agent.table, not {value!r}", value=q)
        )
    look = checks.one_of("view", view, VIEWS), check_language(language)
    return Options(q, _absolute(out), _absolute(pictures), log_path, *look, is_prompt, gym_api)


@in_its_language
def enrich(
    q: Any = None,
    *,
    gif_dir: PathLike | None = None,
    log: PathLike | None = None,
    view: str = "q",
    language: str | None = None,
    gym_api: str | None = None,
) -> Enrichment:
    """Observes each FrozenLake, Taxi and CliffWalking that is made from now on.

    Their frames get the overlay, and a report is printed at the end. Results, wrappers and `ansi`
    text stay as they were. A second call replaces the first.

    Args:
        q: What the overlay takes, or the (dotted) name of a variable of the running program. By
            default, we look for what is being learnt.
        gif_dir: A folder for the pictures, the logs and `report.json`.
        log: Another name for the monitor file. Each further env writes a numbered one beside it.
        view: The overlay's view.
        language: The language of the overlay and the report, "en" or "es". By default, the one
            that `set_language` chose, or English.
        gym_api: "0.21" or "0.26": the API that `import gym` gives, also where the old gym is
            installed. By default it is told from your code.

    Example:
        >>> import gymnasium as gym
        >>> with enrich():
        ...     print(gym.make("FrozenLake-v1"))
        <TimeLimit<OrderEnforcing<PassiveEnvChecker<FrozenLakeEnv<FrozenLake-v1>>>>>
    """
    asked = options_of(q, gif_dir, gif_dir, log, view, language, is_prompt=True, gym_api=gym_api)
    return Enrichment(asked)
