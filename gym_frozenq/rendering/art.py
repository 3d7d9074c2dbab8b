"""The drawings: tiles, the penguin and the arrows, at any size."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from PIL import Image, ImageDraw

from gym_frozenq.lake.actions import DOWN
from gym_frozenq.lake.tiles import TILES
from gym_frozenq.rendering.colours import ICE, NIGHT, ORANGE, SNOW, Colour
from gym_frozenq.rendering.sprites import Sprite, font, sprite_of

Point = tuple[float, float]
Paint = tuple[int, ...]

WATER: Colour = (9, 24, 40)
RIPPLE: Colour = (62, 112, 160)
SAND: Colour = (255, 230, 160)
STONE: Colour = (104, 110, 124)


class Pen:
    """Draws in a square whose side is 1, larger than needed so that edges come out smooth."""

    def __init__(self, size: int) -> None:
        self._size, self._side = size, size * (4 if size <= 256 else 2)
        self._image = Image.new("RGBA", (self._side, self._side))
        self._draw = ImageDraw.Draw(self._image)

    def _scaled(self, points: Sequence[Point]) -> list[Point]:
        return [(x * self._side, y * self._side) for x, y in points]

    def shape(self, paint: Paint, *points: Point) -> None:
        """Fills a polygon."""
        self._draw.polygon(self._scaled(points), paint)

    def box(
        self, paint: Paint, corner: Point = (0, 0), far: Point = (1, 1), radius: float = 0
    ) -> None:
        """Fills a rectangle, by default the whole square."""
        self._draw.rounded_rectangle(self._scaled([corner, far]), radius * self._side, paint)

    def oval(self, paint: Paint, x: float, y: float, across: float, down: float) -> None:
        """Fills an ellipse, given its middle and its two radii."""
        self._draw.ellipse(self._scaled([(x - across, y - down), (x + across, y + down)]), paint)

    def line(self, paint: Paint, width: float, *points: Point) -> None:
        """Joins points."""
        self._draw.line(self._scaled(points), paint, max(1, round(width * self._side)), "curve")

    def text(self, paint: Paint, words: str, place: Point, height: float) -> None:
        """Writes bold text around a point."""
        face = font(max(1, round(height * self._side)), True)
        self._draw.text(self._scaled([place])[0], words, paint, face, anchor="mm")

    def sprite(self, facing: int = DOWN) -> Sprite:
        """Returns the drawing, turned so that what pointed down points the given way."""
        small = self._image.resize((self._size, self._size), Image.Resampling.BOX)
        return sprite_of(small.rotate(90 * (facing - DOWN)))


def _jagged(radius: float) -> list[Point]:
    bumps = (1.0, 0.88, 1.04, 0.9, 0.98, 1.06, 0.87, 1.02, 0.93, 1.05, 0.86, 0.99, 0.92)
    turns = [(radius * bump, math.tau * n / len(bumps)) for n, bump in enumerate(bumps)]
    return [(0.5 + r * math.cos(angle), 0.5 + r * math.sin(angle)) for r, angle in turns]


def _wave(x: float, y: float, half: float, depth: float) -> list[Point]:
    return [(x + half * n / 5, y + depth * (1 - (n / 5) ** 2)) for n in range(-5, 6)]


def _hole(pen: Pen) -> None:
    pen.box(ICE)
    pen.shape(SNOW, *_jagged(0.41))
    pen.shape(WATER, *_jagged(0.355))
    pen.line(RIPPLE, 0.018, *_wave(0.47, 0.44, 0.12, 0.03))
    pen.line(RIPPLE, 0.018, *_wave(0.54, 0.57, 0.14, 0.035))


def _goal(pen: Pen) -> None:
    pen.box(SAND)
    pen.oval((240, 204, 120), 0.36, 0.77, 0.15, 0.04)
    pen.shape((218, 68, 42), (0.37, 0.2), (0.76, 0.335), (0.37, 0.47))
    pen.box((58, 44, 32), (0.335, 0.18), (0.375, 0.78), 0.02)


def _start(pen: Pen) -> None:
    pen.box(NIGHT, (0.05, 0.05), (0.23, 0.23), 0.05)
    pen.text(SNOW, "S", (0.14, 0.14), 0.13)


def _thin_ice(pen: Pen) -> None:
    # Cracks run in from the corners, where no number is written.
    for x, y in ((0, 0), (1, 0), (0, 1), (1, 1)):
        for crack in (
            [(0.4, 0.39), (0.27, 0.33), (0.26, 0.21), (0.13, 0.16), (0.1, 0.06), (0, 0)],
            [(0.26, 0.21), (0.3, 0.1), (0.25, 0)],
            [(0.27, 0.33), (0.15, 0.3), (0.06, 0.36)],
        ):
            turned = crack if x == y else [point[::-1] for point in crack]
            points = [(abs(x - across), abs(y - down)) for across, down in turned]
            pen.line((28, 62, 104), 0.034, *points)
            pen.line(SNOW, 0.016, *points)


def _wall(pen: Pen) -> None:
    pen.box((62, 67, 80))
    for row in range(4):
        for brick in range(3):
            x, y = brick / 2 - row % 2 / 4, row / 4
            pen.box(STONE, (x + 0.015, y + 0.015), (x + 0.485, y + 0.235), 0.025)


class Drawing(NamedTuple):
    """How a tile looks. What it leaves clear shows the ice, or the values on the ice."""

    draw: Callable[[Pen], None] | None = None
    from_afar: Colour | None = None  # its one colour when cells are too small for the drawing


DRAWINGS = {
    "S": Drawing(_start),
    "F": Drawing(),
    "H": Drawing(_hole, WATER),
    "G": Drawing(_goal, (255, 186, 40)),
    "T": Drawing(_thin_ice),
    "W": Drawing(_wall, STONE),
}


@lru_cache(maxsize=32)
def tile(letter: str, size: int, prize: str = "") -> Sprite | None:
    """Returns a tile's drawing, with the `prize` written on it."""
    # A new tile with no drawing of its own must still not pass for ice.
    new, pen = TILES[letter], Pen(size)
    likeness = "G" if new.wins else "H" if new.ends else "W" if new.blocks else "F"
    drawing = DRAWINGS.get(letter, DRAWINGS[likeness])
    if size < 10 and drawing.from_afar:
        pen.box(drawing.from_afar)
    elif size >= 10 and drawing.draw:
        drawing.draw(pen)
    else:
        return None
    if prize and size >= 40:
        pen.text((58, 44, 32), prize, (0.68, 0.68), min(0.17, 0.6 / len(prize)))
    return pen.sprite()


@lru_cache(maxsize=8)
def shine(size: int) -> Sprite:
    """Returns the glints on bare ice."""
    pen = Pen(size)
    for x, y, length in ((0.62, 0.3, 0.16), (0.75, 0.28, 0.07), (0.18, 0.84, 0.11)):
        pen.line((*SNOW, 190), 0.025, (x, y), (x + length, y - length))
    return pen.sprite()


@lru_cache(maxsize=8)
def gusts(size: int, direction: int) -> Sprite:
    """Returns the chevrons that show the wind."""
    pen = Pen(size)
    for x, y in ((0.87, 0.72), (0.87, 0.82)):
        chevron = [(x - 0.07, y), (x, y + 0.07), (x + 0.07, y)]
        pen.line(SNOW, 0.055, *chevron)
        pen.line((28, 62, 104), 0.028, *chevron)
    return pen.sprite(direction)


@lru_cache(maxsize=8)
def penguin(size: int, sinking: bool) -> Sprite:
    """Returns the walker, on its feet or up to its neck in water."""
    pen, drop, coat = Pen(size), 0.2 * sinking, (26, 33, 48)
    if sinking:
        pen.oval(WATER, 0.5, 0.7, 0.5, 0.28)
    for paint, rim in ((SNOW, 0.035), (coat, 0.0)):
        pen.oval(paint, 0.5, 0.49 + drop / 2, 0.33 + rim, 0.44 - drop + rim + drop / 3)
        for side in (-1, 1):
            pen.oval(paint, 0.5 + side * 0.35, 0.6 - drop, 0.08 + rim, 0.18 + rim)
    pen.oval(SNOW, 0.5, 0.64 + drop / 4, 0.24, 0.26 - drop / 2)
    for side in (-1, 1):
        pen.oval(SNOW, 0.5 + side * 0.105, 0.33 + drop, 0.125, 0.14)
        pen.oval(coat, 0.5 + side * 0.105, 0.31 + drop, 0.045, 0.05)
        if not sinking:
            pen.oval(ORANGE, 0.5 + side * 0.15, 0.92, 0.125, 0.055)
    pen.shape(ORANGE, (0.41, 0.39 + drop), (0.59, 0.39 + drop), (0.5, 0.52 + drop))
    if sinking:
        pen.shape(WATER, *_wave(0.5, 0.7, 0.47, 0.09), *_wave(0.5, 0.74, 0.47, 0.22)[::-1])
        pen.line((150, 208, 250), 0.045, *_wave(0.5, 0.7, 0.47, 0.09))
        for x, y in ((0.08, 0.12), (0.26, 0.06), (0.74, 0.06), (0.92, 0.12)):
            pen.oval((150, 208, 250), x, y, 0.035, 0.05)
    return pen.sprite()


@lru_cache(maxsize=128)
def arrows(size: int, chosen: tuple[int, ...], ink: Colour, on_disc: bool) -> Sprite:
    """Returns an arrow for each move: one bold one, or small ones for a tie."""
    pen = Pen(size)
    if on_disc:
        pen.oval(SNOW, 0.5, 0.5, 0.49, 0.49)
    for move in chosen:
        dx, dy = ((-1, 0), (0, 1), (1, 0), (0, -1))[move]
        outline = [(0.38, 0), (-0.26, 0.27), (-0.11, 0), (-0.26, -0.27)]
        if len(chosen) > 1:
            outline = [(0.45, 0), (0.2, 0.17), (0.2, 0.045), (-0.045, 0.045)]
            outline += [(ahead, -aside) for ahead, aside in outline[:0:-1]]
        pen.shape(ink, *[(0.5 + a * dx - b * dy, 0.5 + a * dy + b * dx) for a, b in outline])
    return pen.sprite()


@lru_cache(maxsize=128)
def badge(size: int, symbols: str, ink: Colour, on_disc: bool) -> Sprite:
    """Returns what takes an arrow's place for actions that point nowhere."""
    pen = Pen(size)
    if on_disc:
        pen.oval(SNOW, 0.5, 0.5, 0.49, 0.49)
    pen.text(ink, symbols, (0.5, 0.5), min(0.66, 1.25 / len(symbols)))
    return pen.sprite()


@lru_cache(maxsize=16)
def chosen_triangle(size: int, move: int) -> Sprite:
    """Returns the outline of one move's triangle."""
    pen = Pen(size)
    pen.line(ORANGE, 0.028, (0.405, 0.605), (0.035, 0.975), (0.965, 0.975), (0.595, 0.605))
    return pen.sprite(move)
