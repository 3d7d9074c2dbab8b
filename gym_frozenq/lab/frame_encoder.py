"""Turns the lab's frames into pictures for the page, each to be drawn over the one before."""

import base64

import numpy as np
from PIL import Image

from gym_frozenq.rendering.scene import Frame
from gym_frozenq.rendering.screens import png_bytes


def encoded(frame: Frame) -> str:
    """Returns a frame as a PNG in base 64."""
    return base64.b64encode(png_bytes(frame)).decode()


class FrameEncoder:
    """Sends only the pixels that changed, since the kernel may be far away.

    Attributes:
        number: That of the latest frame. A page that shows another gets the whole picture.
    """

    def __init__(self) -> None:
        self._sent = np.zeros((0, 0), np.uint32)
        self.number = 0

    def picture(self, frame: Frame, shown: int | None) -> str | None:
        """Returns what a page that has frame `shown` is to draw, or None if that is up to date."""
        # One integer for each pixel, which is much faster to compare than three bytes.
        pixels = np.asarray(Image.fromarray(frame).convert("RGBA")).view(np.uint32)[..., 0]
        before, self._sent = self._sent, pixels
        can_patch = shown == self.number and before.shape == pixels.shape
        is_new = not np.array_equal(pixels, before)
        self.number += is_new
        if not can_patch:
            return encoded(frame)
        return encoded((pixels * (pixels != before))[..., None].view(np.uint8)) if is_new else None
