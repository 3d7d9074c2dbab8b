"""What GIF and MP4 writers share: a name of their own, one frame size, and a clean finish."""

from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageOps

from gym_frozenq import checks
from gym_frozenq.formats.files import writing_to
from gym_frozenq.formats.outputs import draft_of, publish
from gym_frozenq.locales import _

Pixels = NDArray[np.uint8]

MAX_FRAME_SIDE = 8192
HOLD_SECONDS = 1.0  # added to the last frame, so that the ending is seen before the loop restarts


def check_fps(fps: object) -> float:
    """Returns a frame rate that every format can store."""
    return checks.number("fps", fps, 0.01, 1000)


class AnimationWriter(ABC):
    """Streams frames into a draft, which gets its real name only when it is complete.

    Attributes:
        path: The finished file: an earlier one of that name moves to a numbered name.
        n_frames: How many frames were added.
    """

    def __init__(self, path: Path, fps: float) -> None:
        self.fps = check_fps(fps)
        with writing_to(path):
            self.path, self._draft = path, draft_of(path)
            self._draft.touch()
        self.n_frames = 0
        self._size: tuple[int, int] | None = None

    def add(self, frame: ArrayLike) -> None:
        """Adds a frame. One of another size than the first is scaled to fit."""
        pixels = np.asarray(frame)
        if pixels.ndim != 3 or pixels.shape[2] not in (3, 4) or pixels.dtype != np.uint8:
            raise ValueError(
                _(
                    "a frame must be a uint8 array of height x width x 3, not {dtype} {shape}; "
                    "check what the env's render() returns",
                    dtype=pixels.dtype,
                    shape=pixels.shape,
                )
            )
        size = (pixels.shape[1], pixels.shape[0])
        if max(size) > MAX_FRAME_SIDE:
            raise ValueError(
                _(
                    "a frame of {width} x {height} is over the limit of {limit} pixels a side; "
                    "render a smaller one",
                    width=size[0],
                    height=size[1],
                    limit=MAX_FRAME_SIDE,
                )
            )
        pixels = np.array(pixels[..., :3], order="C")  # a copy: envs may draw on theirs again
        self._size = self._size or size
        if size != self._size:
            pixels = np.asarray(ImageOps.pad(Image.fromarray(pixels), self._size))
        with writing_to(self.path):
            self._write(pixels)
        self.n_frames += 1

    def finish(self) -> bool:
        """Completes the file, and returns whether there were frames to make one from."""
        try:
            if self.n_frames:
                with writing_to(self.path):
                    self._write_ending()
        except BaseException:
            self.discard()
            raise
        self._release()
        with writing_to(self.path, kept_as=self._draft):
            publish(self._draft, self.path) if self.n_frames else self._draft.unlink()
        return self.n_frames > 0

    def discard(self) -> None:
        """Removes the draft."""
        self._release()
        self._draft.unlink(missing_ok=True)

    def __enter__(self) -> "AnimationWriter":
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self.discard() if error_type else self.finish()

    @abstractmethod
    def _write(self, pixels: Pixels) -> None: ...

    @abstractmethod
    def _write_ending(self) -> None: ...

    @abstractmethod
    def _release(self) -> None: ...
