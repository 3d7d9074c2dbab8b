"""All the envs of one observed program."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import Any, NamedTuple

import gymnasium as gym

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.code import is_users
from gym_frozenq.formats.files import reason_of
from gym_frozenq.inspector import hooks
from gym_frozenq.inspector.callers import is_our_own_work, locals_of
from gym_frozenq.inspector.folder import MOST_FOLDERS, RunFolder
from gym_frozenq.inspector.planners import ReturnTracer
from gym_frozenq.inspector.watch import Watch
from gym_frozenq.locales import speaking

_MOST_STUDIES = 32
_MOST_REELS, _MOST_FILMED_ENVS = 30, 4


class Options(NamedTuple):
    """What the user asked for. `is_prompt` writes each row and GIF as soon as its episode ends."""

    q: Any
    out: Path | None
    pictures: Path | None
    log: Path | None
    view: str
    language: str
    is_prompt: bool
    gym_api: str | None = None


class Observer:
    """Gives each new env a watch, and keeps the files and the memory within bounds.

    Attributes:
        watches: Those of the envs that may be in the report, in the order made.
        latest: The watch whose env was last made, or first stepped.
        made: How many envs the program has made.
        write_error: Why a file could not be written, if one could not.
    """

    def __init__(self, options: Options) -> None:
        self.options, self.process = options, os.getpid()
        self.folder = RunFolder(options.out, options.pictures, options.log)
        self.watches: list[Watch] = []
        self.latest: Watch | None = None
        self.made = self.stepped = self._sequences = 0
        self.write_error: str | None = None
        self.returns = ReturnTracer(self._look_at_plan)
        self._tracked: list[Watch] = []

    def note_made(self, env: Any) -> None:
        """Takes note of a new env, or of a new wrapper around one."""
        if os.getpid() != self.process:
            return
        base = env.unwrapped
        watch = gym_internals.WATCHES.get(id(base))
        if watch is None and _can_be_watched(base) and not is_our_own_work():
            watch = self._adopt(base)
        if watch and watch.tracker and not watch.steps and not is_our_own_work():
            watch.tracker.env = env

    def _adopt(self, base: gym_internals.Env) -> Watch:
        self._look_at_plan()
        for earlier in self._tracked:
            if earlier.tracker:
                earlier.tracker.keep_table()
        gym_internals.WATCHES[id(base)] = self.latest = watch = Watch(self, base)
        weakref.finalize(base, gym_internals.WATCHES.pop, id(base), None).atexit = False
        hooks.watch_class_of(base)
        self.made += 1
        self.watches.append(watch)
        self._tracked.append(watch)
        if len(self._tracked) > _MOST_STUDIES:
            # The first envs have folders, and the latest usually hold the result.
            self._tracked.pop(MOST_FOLDERS).retire()
        self.returns.follow()
        return watch

    def note_first_step(self, watch: Watch, base: Any) -> None:
        """Numbers an env. The program is no mere planner, so its functions need no following."""
        self.returns.stop()
        self.stepped += 1
        self.latest, watch.number = watch, self.stepped
        watch.env_id = base.spec.id if base.spec else watch.env_id

    def _look_at_plan(self, frame: FrameType | None = None) -> None:
        """Looks for what was planned on the env that a returning function holds, or the latest."""
        watch = self.latest
        try:
            held = list(locals_of(frame).values()) if frame else []
            owners = [x for x in self._tracked if x.tracker and x.tracker.is_among(held)]
            watch = owners[0] if len(owners) == 1 else watch
            if watch and watch.tracker and not watch.steps:
                watch.tracker.look(is_plan=True)
                if len(owners) == 1:
                    watch.tracker.finder.credit_plan()
        except Exception as error:
            if watch:
                watch.fail(error)

    def has_room_for_reel(self, watch: Watch) -> bool:
        """Whether an episode of this env may still be filmed."""
        number = watch.number or self.stepped + 1
        is_wanted = self.options.pictures is not None
        return is_wanted and number <= _MOST_FILMED_ENVS and self._sequences < _MOST_REELS

    def takes_reel(self) -> bool:
        """Counts a filmed episode, and returns whether it is within the limit."""
        self._sequences += 1
        return self._sequences <= _MOST_REELS

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Keeps a full disk from stopping the script, and keeps the cause for the report."""
        with speaking(self.options.language):
            try:
                yield
            except OSError as error:
                self.write_error = self.write_error or reason_of(error)

    def progress(self) -> tuple[int, int]:
        """Returns what changes whenever there is something new to report."""
        return self.made, sum(watch.steps for watch in self.watches)


def _can_be_watched(base: Any) -> bool:
    """Whether an env is one that we know, or the user's own with states that a table can hold."""
    if gym_internals.family_of(base):
        return True
    spaces = (getattr(base, name, None) for name in ("observation_space", "action_space"))
    is_own = isinstance(base, gym.Env) and is_users(type(base).__module__)
    return is_own and all(isinstance(x, gym.spaces.Discrete) and x.start == 0 for x in spaces)
