"""The pictures of one observed env. While the script runs, most are only noted, not drawn."""

import logging
from collections.abc import Callable, Iterable
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.locales import _, in_its_language
from gym_frozenq.rendering.display import Display
from gym_frozenq.rendering.scene import Frame, Overlay, Scene

if TYPE_CHECKING:
    from gym_frozenq.inspector.table_tracker import TableTracker
    from gym_frozenq.wrappers.scenes import LastStep, SceneBuilder

_FILMED = {n**3 for n in range(11)} | {10**n for n in range(4, 8)}
_MOST_SHOTS, _MOST_NUMBERS = 101, 500_000  # in one episode
_MOST_STILLS = 24
_EPISODE_FPS, _TIME_LAPSE_FPS = 4, 4
_log = logging.getLogger("gym_frozenq")


class Shot(NamedTuple):
    """All that one frame shows."""

    q: Any
    name: str | None
    state: Any
    last: "LastStep | None"
    episode: int
    steps: int
    total: float


class Film:
    """Keeps the shots of some episodes and the stills of a time-lapse.

    Attributes:
        is_rolling: Whether the present episode is being filmed.
        last_path: The GIF of an episode that was written last.
    """

    def __init__(self, tracker: "TableTracker") -> None:
        self._tracker, self._options = tracker, tracker.options
        self.language = self._options.language
        self.is_rolling, self.counts_visits = False, self._options.view == "visits"
        self._shots: list[Shot] = []
        self._sequences: list[list[Shot]] = []
        self._stills: list[tuple[int, Any]] = []
        self._offers, self._stride = 0, 1
        self._display = Display()
        self._has_warned = False
        self.last_path: Path | None = None

    @cached_property
    def scenes(self) -> "SceneBuilder":
        """The maker of scenes. It is imported late, as the analysis is slow to import."""
        from gym_frozenq.wrappers.scenes import SceneBuilder

        return SceneBuilder(self._tracker.drawn_env())

    @cached_property
    def _visits(self) -> Any:
        return np.zeros(self._tracker.finder.shape.table, np.int64)

    def forget_env(self) -> None:
        """Makes the next picture read the env afresh."""
        vars(self).pop("scenes", None)

    @property
    def has_shots(self) -> bool:
        """Whether the present episode has any shots yet."""
        return bool(self._shots)

    def count_visit(self, state: int, action: int) -> None:
        """Counts a step, for the view of visits."""
        if self.counts_visits:
            self._visits[state, action] += 1

    def cut(self, next_episode: int | None) -> bool:
        """Ends the present episode, and returns whether the next is to be filmed."""
        if self.is_rolling:
            shots, self._shots, self.is_rolling = self._shots, [], False
            if shots:
                self.keep(shots)
        if next_episode in _FILMED:
            self.is_rolling = self._tracker.watch.observer.has_room_for_reel(self._tracker.watch)
        if next_episode is not None and self._tracker.base.render_mode and "scenes" in vars(self):
            self.scenes.forget()  # a new episode may have a new map
        return self.is_rolling

    def keep(self, shots: list[Shot]) -> None:
        """Keeps an episode for a GIF, if there are not too many."""
        if self._tracker.watch.observer.takes_reel():
            self._sequences.append(shots)
            if self._options.is_prompt and self._tracker.watch.number:
                self.write_episodes(self._tracker.watch.number)

    def add(self, shot: Shot) -> None:
        """Adds a frame to the present episode, which ends early if it is very long."""
        if not self.is_rolling:
            return
        self._shots.append(shot)
        if len(self._shots) >= min(_MOST_SHOTS, max(10, _MOST_NUMBERS // self._visits.size)):
            self.cut(None)

    def add_to_time_lapse(self, episode: int, snapshot: Callable[[], Any]) -> None:
        """Offers a still. When there are too many, every other one goes."""
        self._offers += 1
        if self._options.pictures is None or (self._offers - 1) % self._stride:
            return
        if (q := snapshot()) is not None:
            self._stills.append((episode, q))
        if len(self._stills) > _MOST_STILLS:
            self._stills, self._stride = self._stills[::2], 2 * self._stride

    def hints(self, name: str | None) -> tuple[str]:
        """Returns the line that names the table. It is always there, so frames keep one size."""
        return (_("Showing {name}", name=name) if name else "",)

    @in_its_language
    def _paint(self, shot: Shot) -> Frame:
        with np.errstate(all="ignore"):
            return self._display.paint(self._scene(shot))

    def _scene(self, shot: Shot) -> Scene:
        options, finder = self._options, self._tracker.finder
        estimate = None
        try:
            if shot.q is not None:
                estimate = estimate_of(shot.q, self.scenes.env_info, finder.discount)
        except ValueError as error:
            finder.problem = str(error)
        if estimate is None and finder.problem and not self._has_warned and options.is_prompt:
            self._has_warned = True
            _log.warning(
                "%s",
                _("What was learnt could not be used in full: {problem}", problem=finder.problem),
            )
        overlay = Overlay(None, options.view, hints=self.hints(shot.name))
        if shot.state is None:
            overlay = overlay._replace(title=_("Episode {number}", number=shot.episode))
            return self.scenes.of(overlay, estimate, None, self._visits, finder.discount)
        overlay = overlay._replace(episode=shot.episode, steps=shot.steps, total_reward=shot.total)
        return self.scenes.of_walk(
            overlay, estimate, shot.state, shot.last, self._visits, finder.discount
        )

    def render(self, shot: Shot) -> Frame | None:
        """Does what the env's `render` does, with the overlay."""
        base = self._tracker.base
        if not isinstance(base, LakeEnv):
            import_module("pygame")  # as stock does here. It greets, which is the script's output.
        if base.render_mode != "human":
            return self._paint(shot)
        self._display.show(lambda: self._paint(shot), base.metadata.get("render_fps", 4))
        return None

    def close(self) -> None:
        """Ends the present episode, and closes the window."""
        self.cut(None)
        self._display.close()

    def write_episodes(self, number: int) -> None:
        """Writes a GIF of each episode that was filmed since the last call."""
        watch = self._tracker.watch
        while self._sequences:
            shots = self._sequences.pop(0)
            with watch.observer.writing():
                name = f"frozenq-episode-{shots[0].episode}.gif"
                if path := watch.observer.folder.picture(number, name):
                    self._write(path, shots, _EPISODE_FPS)
                    self.last_path = path

    def write_time_lapse(self, path: Path, q: Any, name: str | None) -> None:
        """Writes the stills, and then what was learnt in the end."""
        stills = [*self._stills, (self._tracker.watch.episodes, q)]
        shots = (Shot(each, name, None, None, episode, 0, 0.0) for episode, each in stills)
        self._write(path, shots, _TIME_LAPSE_FPS)

    @in_its_language
    def _write(self, path: Path, shots: Iterable[Shot], fps: float) -> None:
        from gym_frozenq.media.picture_files import write_sequences
        from gym_frozenq.rendering.frame_sequence import FrameSequence

        sequence = FrameSequence()
        with np.errstate(all="ignore"):
            for shot in shots:
                sequence.add(self._scene(shot))
            write_sequences(path, [sequence], fps)
