"""Gives unchanged Gymnasium code the overlay, GIFs, a log and a closing report."""

import atexit
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from gym_frozenq.adapters.gym_internals import WATCHES
from gym_frozenq.formats.files import PathLike
from gym_frozenq.formats.streams import SafeStream
from gym_frozenq.inspector import hooks, old_gym
from gym_frozenq.inspector.notebook import running_shell
from gym_frozenq.inspector.observer import Observer
from gym_frozenq.inspector.options import Options, options_of
from gym_frozenq.locales import _, in_its_language

if TYPE_CHECKING:
    from gym_frozenq.inspector.report import Report
    from gym_frozenq.inspector.report_entry import ReportEntry

_in_force: list["Enrichment"] = []  # the last of them gets the envs


class Enrichment:
    """What `enrich` returns. As the value of a notebook's cell, it shows the report so far.

    Leaving its `with` block, or calling `undo`, prints the report and takes the call back.
    """

    def __init__(self, options: Options) -> None:
        old_gym.install(options.language, options.gym_api)
        self._observer, self.language = Observer(options), options.language
        self._process = os.getpid()
        self._told_at: tuple[int, int] | None = None
        self._successor: Enrichment | None = None
        self.entries: list[ReportEntry] = []
        envs = _in_force[-1]._observer.envs() if _in_force else []
        for earlier in _in_force[-1:]:
            earlier._successor = self
            earlier._wind_up()
        WATCHES.clear()  # each env is ours from its next reset
        _in_force.append(self)
        hooks.install_hooks(self._observer.note)
        for env in envs:
            self._observer.observe(env)
        atexit.register(self._at_exit)

    def _report(self) -> "Report":
        self._observer.returns.stop()
        from gym_frozenq.inspector.report import Report  # slow to import, and seldom needed early

        report = Report(self._observer)
        # The script that `frozenq run` observes may itself call `enrich`.
        is_outer = self._successor and not self._observer.options.is_prompt
        later = self._successor._report().entries if self._successor and is_outer else []
        self.entries = report.entries + later
        return report

    @in_its_language
    def report(self) -> str:
        """Writes the files for the run so far, and returns the report in words."""
        return self._report().text()

    def _progress(self) -> tuple[int, int]:
        return self._observer.made, self._observer.learners.episodes

    def conclude(self) -> None:
        """Prints the report to standard error, unless it has nothing new to say."""
        is_idle = self._successor and not self._observer.made
        if is_idle or self._told_at == self._progress() or os.getpid() != self._process:
            return
        for watch in filter(None, list(WATCHES.values())):
            watch.abandon()
        with suppress(ValueError, OSError, AttributeError):  # the script may have closed it
            sys.stdout.flush()
        self._told_at = self._progress()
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
        try:
            for each in undone:
                each._wind_up()
        finally:
            if _in_force:
                hooks.install_hooks(_in_force[-1]._observer.note)
            else:
                hooks.uninstall_hooks()
                old_gym.uninstall()

    def _wind_up(self) -> None:
        observer = self._observer
        observer.returns.stop()
        # An env that was only made so far is to be used later, so there is nothing to say yet.
        if observer.learners.episodes or observer.unobserved or observer.has_plan():
            self.conclude()
        else:
            self._told_at = self._progress()

    def __enter__(self) -> "Enrichment":
        return self

    def __exit__(self, *_: object) -> None:
        self.undo()

    @in_its_language
    def __repr__(self) -> str:
        said = _("frozenq is observing new envs; it has seen {count}", count=self._observer.made)
        return f"<{said}>"

    @in_its_language
    def _repr_html_(self) -> str | None:
        observer = self._observer
        report = self._report() if observer.made or observer.unobserved else None
        return report.html() if report and (report.entries or observer.unobserved) else None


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
    """Observes each env with discrete actions that is made or reset from now on.

    Frames get the overlay, and a report is printed at the end. Results, wrappers and `ansi` text
    stay as they were. A second call changes nothing, unless its arguments differ. In a notebook,
    one with no arguments only shows the report.

    Args:
        q: What the overlay takes, or the (dotted) name of a variable of the running program. By
            default, we look for what is being learnt.
        gif_dir: A folder for the pictures, the logs and `report.json`.
        log: Another name for the monitor file. Further learners write numbered ones beside it.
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
    shell = running_shell()
    script = None if shell else getattr(sys.modules.get("__main__"), "__file__", None)
    asked = options_of(
        q, gif_dir, gif_dir, log, view, language, is_prompt=True, gym_api=gym_api, script=script
    )
    for latest in _in_force[-1:]:
        before = latest._observer.options
        is_same_q = q is before.q or (isinstance(q, str) and q == before.q)
        # In a notebook, that is how to see the report, however the first call was made.
        is_bare = view == "q" and all(x is None for x in (q, gif_dir, log, language, gym_api))
        if (is_same_q and asked[1:] == before[1:]) or (is_bare and before.is_prompt and shell):
            return latest
    return Enrichment(asked)
