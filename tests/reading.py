"""Reads pictures back from their pixels, without the renderer's help."""

from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
LEFT_EDGE, TOP_EDGE = 16, 52
NUMBER_SPOTS = [(0.18, 0.5), (0.5, 0.84), (0.82, 0.5), (0.5, 0.16)]  # left, down, right, up
COLOUR_SPOTS = [(0.07, 0.3), (0.3, 0.93), (0.93, 0.3), (0.7, 0.07)]


def spot(state, across, down, size=128, columns=4):
    """The x and y of a place in a cell."""
    inner, (row, column) = size - max(1, size // 42), divmod(state, columns)
    return (
        round(LEFT_EDGE + column * size + across * inner),
        round(TOP_EDGE + row * size + down * inner),
    )


def colours_in(frame, state, **board):
    """The colour of each action's triangle."""
    places = [spot(state, *each, **board) for each in COLOUR_SPOTS]
    return [tuple(frame[y, x].tolist()) for x, y in places]


def _shape(ink):
    rows, columns = np.nonzero(ink > 0.5 * ink.max())
    box = ink[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] / ink.max()
    return np.asarray(Image.fromarray(box.astype(np.float32)).resize((64, 16))).ravel()


def read(frame, place, candidates, reach=(20, 8)):
    """Returns the candidate that looks most like the text around a place."""
    (x, y), (across, down) = place, reach
    area = frame[y - down : y + down + 1, x - across : x + across + 1].astype(float)
    seen = _shape(abs(area - np.median(area, axis=(0, 1))).sum(axis=2))

    def likeness(text, name):
        image = Image.new("L", (400, 80))
        ImageDraw.Draw(image).text((5, 5), text, 255, ImageFont.truetype(str(FONTS / name), 48))
        return np.corrcoef(seen, _shape(np.asarray(image, float)))[0, 1]

    names = ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
    return max(candidates, key=lambda text: max(likeness(text, name) for name in names))


def contrast(first, second):
    """WCAG 2's ratio, for colours from 0 to 1."""

    def luminance(colour):
        linear = [c / 12.92 if c <= 0.03928 else ((c + 0.055) / 1.055) ** 2.4 for c in colour[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    low, high = sorted(map(luminance, (first, second)))
    return high / low
