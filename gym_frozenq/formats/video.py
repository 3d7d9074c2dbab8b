"""A streaming MP4 writer, through imageio and the `video` extra."""

import shutil
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from gym_frozenq.formats.animations import HOLD_SECONDS, AnimationWriter, Pixels
from gym_frozenq.locales import _


def require_ffmpeg() -> None:
    """Says what to install, if MP4 cannot be written."""
    if find_spec("imageio_ffmpeg") is None:
        raise ImportError(_("MP4 needs this package's `video` extra: pip install imageio-ffmpeg"))


class Mp4Writer(AnimationWriter):
    """Writes H.264 video, padded to even sides and never rescaled."""

    def __init__(self, path: Path, fps: float) -> None:
        require_ffmpeg()
        import imageio.v2 as imageio

        super().__init__(path, fps)
        # imageio insists on the suffix .mp4, which a draft beside the finished files must not have.
        self._scratch = TemporaryDirectory()
        self._video = Path(self._scratch.name) / "video.mp4"
        self._stream = imageio.get_writer(self._video, fps=self.fps, macro_block_size=1)

    def _write(self, pixels: Pixels) -> None:
        height, width, _ = pixels.shape
        self._last = np.pad(pixels, [(0, height % 2), (0, width % 2), (0, 0)], mode="edge")
        self._stream.append_data(self._last)

    def _write_ending(self) -> None:
        for __ in range(round(HOLD_SECONDS * self.fps)):
            self._stream.append_data(self._last)
        self._stream.close()
        if not self._video.stat().st_size:  # FFmpeg can fail without imageio raising
            raise OSError(_("FFmpeg could not encode the video"))
        shutil.copyfile(self._video, self._draft)

    def _release(self) -> None:
        with suppress(OSError):
            self._stream.close()
        self._scratch.cleanup()
