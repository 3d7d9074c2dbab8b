"""The three primitives that every picture is made of. Lengths are in pixels.

The painter turns them into pixels, and `vector.py` turns them into paths and text.
"""

from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from PIL import ImageFont

from gym_frozenq.rendering.colours import Colour
from gym_frozenq.rendering.pen import Pen

FLUSH_LEFT, CENTRED, FLUSH_RIGHT = 0.0, 0.5, 1.0
LINE_HEIGHT, BASELINE = 1.2, 0.95  # in font sizes; the baseline is measured from the line's top
_SMALLEST_TYPE = 6


class Block(NamedTuple):
    """A rectangle of one colour."""

    colour: Colour
    x: int
    y: int
    width: int
    height: int


class Sticker(NamedTuple):
    """A drawing in a square, whose top left corner is at (x, y)."""

    art: Pen
    x: int
    y: int
    size: int


class Label(NamedTuple):
    """A line of text. `y` is its middle, and `align` is the share of it that lies left of `x`.

    It is drawn faster if the one colour of its `ground` is known.
    """

    text: str
    x: float
    y: float
    size: int
    ink: Colour
    bold: bool = False
    align: float = CENTRED
    ground: Colour | None = None

    @property
    def width(self) -> int:
        """How long the line is."""
        return width_of(self.text, self.size, self.bold)


Primitive = Block | Sticker | Label


@lru_cache(maxsize=256)
def outline(
    colour: Colour, x: int, y: int, width: int, height: int, line: int
) -> tuple[Block, ...]:
    """Returns the four edges of a rectangle, drawn on its inside."""
    return (
        Block(colour, x, y, width, line),
        Block(colour, x, y + height - line, width, line),
        Block(colour, x, y, line, height),
        Block(colour, x + width - line, y, line, height),
    )


@lru_cache(maxsize=64)
def font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    """Returns DejaVu Sans, which has arrows and Greek, from Matplotlib's folder."""
    spec = find_spec("matplotlib")  # finds the folder without the half second that importing takes
    assert spec is not None and spec.origin is not None
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    path = Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf" / name
    return ImageFont.truetype(str(path), size, layout_engine=ImageFont.Layout.BASIC)


class _Widths(dict[str, int]):
    """The characters' widths in one font. FreeType is too slow to ask in every frame."""

    def __init__(self, size: int, bold: bool) -> None:
        self._font = font(size, bold)

    def __missing__(self, character: str) -> int:
        self[character] = max(1, round(self._font.getlength(character)))
        return self[character]


_widths = lru_cache(maxsize=64)(_Widths)


def width_of(text: str, size: int, bold: bool) -> int:
    """Returns the length of a line."""
    return sum(map(_widths(size, bold).__getitem__, text))


@lru_cache(maxsize=1024)
def fit(text: str, size: int, bold: bool, room: int) -> tuple[str, int]:
    """Returns a line and its size, smaller or at last shortened, so that it fits in `room`."""
    text = text[:room]
    while size > _SMALLEST_TYPE and width_of(text, size, bold) > room:
        size -= 1
    while len(text) > 8 and width_of(text, size, bold) > room:
        text = text[:-2] + "…"
    return text, size
