"""Turns the lab's frames into pictures for the page, each to be drawn over the one before."""

import base64

import numpy as np
from PIL import Image

from gym_frozenq.rendering.scene import Frame
from gym_frozenq.rendering.screens import png_bytes

_MOST_PATCHES = 60  # in a row, so that a page which has missed one soon looks right again


def encoded(frame: Frame) -> str:
    """Returns a frame as a PNG in base 64."""
    return base64.b64encode(png_bytes(frame)).decode()


class Feed:
    """While the lab plays, only the pixels that changed are sent. The kernel may be far away."""

    def __init__(self) -> None:
        self._sent = np.zeros((0, 0), np.uint32)
        self._patches = 0

    def picture(self, frame: Frame, *, is_first: bool, is_running: bool) -> str | None:
        """Returns what the page is to draw, or None if it has this frame already."""
        # One integer for each pixel, which is much faster to compare than three bytes.
        pixels = np.asarray(Image.fromarray(frame).convert("RGBA")).view(np.uint32)[..., 0]
        before, self._sent = self._sent, pixels
        if not is_first and before.shape == pixels.shape:
            has_changed = pixels != before
            if not has_changed.any() and (is_running or not self._patches):
                return None
            if is_running and self._patches < _MOST_PATCHES:
                self._patches += 1
                return encoded((pixels * has_changed)[..., None].view(np.uint8))
        self._patches = 0
        return encoded(frame)
