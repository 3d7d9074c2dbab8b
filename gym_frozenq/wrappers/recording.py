"""Wrappers that record episodes to GIF and MP4 files."""

import logging
import re
import weakref
from pathlib import Path
from typing import Any, ClassVar, SupportsFloat

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.gym_wrappers import collected_frames
from gym_frozenq.analysis.history import History
from gym_frozenq.formats.animations import AnimationWriter, check_fps
from gym_frozenq.formats.files import PathLike, as_path, make_folder
from gym_frozenq.formats.gif import GifWriter
from gym_frozenq.formats.video import Mp4Writer, require_ffmpeg
from gym_frozenq.locales import _
from gym_frozenq.rendering.notebook import file_html
from gym_frozenq.wrappers.episodes import EpisodeWrapper
from gym_frozenq.wrappers.triggers import Trigger, cubes_then_thousands, first_wanted

_log = logging.getLogger("gym_frozenq")


class RecordGif(EpisodeWrapper, gym.utils.RecordConstructorArgs):
    """Records episodes as looping GIFs. Each file is complete as soon as its episode ends.

    The triggers are those of Gymnasium's `RecordVideo`. With neither, episodes 0, 1, 8, 27 and
    so on up to 1,000 are recorded, and then every thousandth.

    Args:
        env: Any env in `rgb_array` mode, or one of our lakes or an overlay in `human` mode.
        folder: Where the files go. An earlier file of the same name moves to a numbered name.
        episode_trigger: Given an episode's number, from 0, says whether to record it.
        step_trigger: Given a step's number, from 0, says whether to record from there to the end
            of the episode.
        fps: Frames a second. By default the env's `render_fps`.
        name_prefix: The start of each file's name.
        max_frames: A file is ended, with a notice, when it has this many frames.

    Attributes:
        last_path: The file that was finished last. A notebook shows it as the wrapper's value.
    """

    _writer_class: ClassVar[type[AnimationWriter]] = GifWriter
    _suffix = ".gif"
    _painted_modes: ClassVar[tuple[str | None, ...]] = ("human",)

    def __init__(
        self,
        env: Env,
        folder: PathLike,
        *,
        episode_trigger: Trigger | None = None,
        step_trigger: Trigger | None = None,
        fps: float | None = None,
        name_prefix: str = "frozenq",
        max_frames: int = 10_000,
    ) -> None:
        gym.utils.RecordConstructorArgs.__init__(
            self,
            folder=str(folder),
            episode_trigger=episode_trigger,
            step_trigger=step_trigger,
            fps=fps,
            name_prefix=name_prefix,
            max_frames=max_frames,
        )
        EpisodeWrapper.__init__(self, env)
        self._check_render_mode()
        for name, trigger in (("episode_trigger", episode_trigger), ("step_trigger", step_trigger)):
            if trigger is not None and not callable(trigger):
                raise ValueError(
                    _("{name} must be a function, such as lambda n: n % 100 == 0", name=name)
                )
        if re.search(r'[<>:"/\\|?*\0-\x1f]', name_prefix):
            raise ValueError(
                _(
                    'name_prefix must be a plain name, without <>:"/\\|?*, not {name_prefix}; '
                    "choose the place with folder",
                    name_prefix=repr(name_prefix),
                )
            )
        if episode_trigger is None and step_trigger is None:
            episode_trigger = cubes_then_thousands
        self.episode_trigger, self.step_trigger = episode_trigger, step_trigger
        self.fps = check_fps(env.metadata.get("render_fps", 30) if fps is None else fps)
        self.name_prefix = name_prefix
        self.max_frames = checks.integer("max_frames", max_frames, 1)
        self.folder = as_path(folder).absolute()
        make_folder(self.folder)
        self.episode_id = self.step_id = -1
        self.last_path: Path | None = None
        self._writer: AnimationWriter | None = None
        # The trigger that was asked ahead, and the first episode that it may want
        self._asked_ahead: tuple[Trigger | None, int] = (None, 0)

    def _check_render_mode(self) -> None:
        paints = self.env.has_wrapper_attr("draw_frame")
        modes = ["rgb_array", "rgb_array_list", *(self._painted_modes if paints else ())]
        if self.render_mode not in modes:
            raise ValueError(
                _(
                    "{kind} needs frames, and render_mode={render_mode} gives none here; make "
                    'the env with gym.make(..., render_mode="rgb_array")',
                    kind=type(self).__name__,
                    render_mode=repr(self.render_mode),
                )
            )
        offered = self.metadata.get("render_modes", [])
        if not set(offered) <= set(modes):  # Gymnasium's checker remakes us in each mode offered
            self.metadata = {**self.metadata, "render_modes": [m for m in offered if m in modes]}

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Finishes any open file, and starts one if the episode trigger says so."""
        self._finish()
        result = self.env.reset(seed=seed, options=options)
        self._begin_episode()
        return result

    def _begin_episode(self) -> None:
        self.episode_id += 1
        if self.episode_trigger and self.episode_trigger(self.episode_id):
            self._start(f"episode-{self.episode_id}")
        if self._writer is not None:
            self._capture()

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and records the frame if a file is open."""
        is_reset = self._step_will_reset and self._step_will_reset()
        result = self.env.step(action)
        if is_reset:
            self._begin_episode()
            return result
        self.step_id += 1
        if self.step_trigger and self.step_trigger(self.step_id):
            self._start(f"step-{self.step_id}")
        if self._writer is not None:
            self._capture()
            if result[2] or result[3]:
                self._finish()
        return result

    def can_skip_episodes(self) -> bool:
        """Whether compiled training may run the episodes that are not recorded without it."""
        trigger, self._asked_ahead = self.episode_trigger, (None, 0)
        coming = range(self.episode_id + 1, self.episode_id + 100)
        is_by_episode = self.step_trigger is None and trigger is not None
        return is_by_episode and first_wanted(trigger, coming) is not None

    def episodes_to_skip(self, at_most: int) -> int:
        """Returns how many of the coming episodes it does not need to see."""
        trigger, first = self.episode_trigger, self.episode_id + 1
        asked_trigger, first_unasked = self._asked_ahead
        asked = max(first, first_unasked) if asked_trigger is trigger else first
        wanted = first_wanted(trigger, range(asked, max(asked, first + at_most)))
        if wanted is None:
            return 0
        self._asked_ahead = (trigger, wanted)
        return min(wanted - first, at_most)

    def skip_episodes(self, batch: History, visits: NDArray[np.int64]) -> None:
        """Counts episodes that were run without it."""
        self._finish()
        self.episode_id += len(batch)
        self.step_id += int(batch.lengths.sum(dtype=int))

    def _frame(self) -> Any:
        if self.render_mode == "rgb_array":
            return self.env.render()
        if self.render_mode != "rgb_array_list":
            return self.env.get_wrapper_attr("draw_frame")()
        return collected_frames(self.env)[-1]

    def _start(self, name: str) -> None:
        self._finish()
        path = self.folder / f"{self.name_prefix}-{name}{self._suffix}"
        self._writer = self._writer_class(path, self.fps)
        # Also runs if the env is dropped, or the program ends, in mid-episode.
        self._finalizer = weakref.finalize(self, self._writer.finish)

    def _capture(self) -> None:
        writer = self._writer
        assert writer is not None
        if writer.n_frames == self.max_frames:
            self._finish()
            _log.warning(
                _(
                    "{path} ends at the cap of {limit} frames; pass a larger max_frames to "
                    "record more",
                    path=writer.path,
                    limit=self.max_frames,
                ),
            )
            return
        frame = self._frame()
        try:
            writer.add(frame)
        except BaseException:  # a half-written frame must never get the final name
            self._finalizer.detach()
            self._writer = None
            writer.discard()
            raise

    def _finish(self) -> None:
        if self._writer is not None:
            writer, self._writer = self._writer, None
            if self._finalizer():
                self.last_path = writer.path

    def close(self) -> None:
        """Finishes any open file, and closes the env."""
        try:
            self._finish()
        finally:
            super().close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_writer": None, "_finalizer": None}  # an open file stays with us

    def _repr_html_(self) -> str | None:
        return (self.last_path and file_html(self.last_path, _("A recorded episode"))) or None


class RecordMp4(RecordGif):
    """`RecordGif` for MP4 files. It needs the `video` extra."""

    _writer_class = Mp4Writer
    _suffix = ".mp4"

    def __init__(self, env: Env, folder: PathLike, **options: Any) -> None:
        require_ffmpeg()
        super().__init__(env, folder, **options)
