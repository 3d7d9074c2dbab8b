"""The drawings: tiles, the penguin, the arrows, and Taxi's car and signs."""

import math
from collections.abc import Callable
from functools import cache, lru_cache
from typing import NamedTuple

from gym_frozenq.lake.tiles import TILES, Tile
from gym_frozenq.rendering.colours import ICE, NIGHT, ORANGE, SAND, SNOW, Colour
from gym_frozenq.rendering.pen import Pen, Point

WATER: Colour = (9, 24, 40)
RIPPLE: Colour = (62, 112, 160)
STONE: Colour = (104, 110, 124)
FENCE: Colour = (150, 20, 70)
_YELLOW: Colour = (255, 202, 40)
_GLASS: Colour = (150, 208, 250)
_COAT: Colour = (142, 68, 173)
_STANDS = {"R": (200, 48, 40), "G": (24, 128, 64), "Y": (150, 110, 0), "B": (30, 90, 200)}


def _towards(move: int, middle: Point, *points: Point) -> list[Point]:
    """Turns points, given as how far ahead of the middle and how far aside, to face a move."""
    (x, y), (dx, dy) = middle, ((-1, 0), (0, 1), (1, 0), (0, -1))[move]
    return [(x + ahead * dx - aside * dy, y + ahead * dy + aside * dx) for ahead, aside in points]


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
    pen.box(NIGHT, (0.03, 0.78), (0.22, 0.97), 0.05)
    pen.text(SNOW, "S", (0.125, 0.875), 0.14)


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


@lru_cache(maxsize=64)
def tile(letter: str, kind: Tile, reward: str = "", *, from_afar: bool = False) -> Pen | None:
    """Returns a tile's drawing, with the `reward` written on it."""
    drawing, pen = _drawing_of(letter, kind), Pen()
    if from_afar and drawing.from_afar:
        pen.box(drawing.from_afar)
    elif not from_afar and drawing.draw:
        drawing.draw(pen)
    elif not reward:
        return None
    if reward:
        _write_reward(pen, kind, reward)
    return pen


def _drawing_of(letter: str, kind: Tile) -> Drawing:
    """Returns the letter's own drawing or else that of the built-in tile which acts like it."""
    if letter in DRAWINGS and _likeness(TILES.get(letter, kind)) == _likeness(kind):
        return DRAWINGS[letter]
    return DRAWINGS[_likeness(kind)]


def _likeness(kind: Tile) -> str:
    traits = {"G": kind.wins, "H": kind.ends, "W": kind.blocks, "T": kind.breaks, "S": kind.starts}
    return next((letter for letter, has_it in traits.items() if has_it), "F")


def _write_reward(pen: Pen, kind: Tile, reward: str) -> None:
    if kind.wins:
        pen.text((58, 44, 32), reward, (0.68, 0.68), min(0.17, 0.6 / len(reward)))
    elif kind.ends:
        pen.oval(WATER, 0.5, 0.51, 0.26, 0.16)  # over the ripples
        pen.text(SNOW, reward, (0.5, 0.5), min(0.21, 0.8 / len(reward)))
    else:  # in the one corner that no value, number or sign uses
        height = min(0.125, 0.42 / len(reward))
        left = 0.95 - 0.66 * height * len(reward)
        pen.box(NIGHT, (left, 0.02), (0.98, 0.05 + height), 0.03)
        pen.text(SNOW, reward, ((left + 0.98) / 2, 0.035 + height / 2), height)


@cache
def shine() -> Pen:
    """Returns the glints on bare ice."""
    pen = Pen()
    for x, y, length in ((0.62, 0.3, 0.16), (0.75, 0.28, 0.07), (0.3, 0.8, 0.11)):
        pen.line((*SNOW, 190), 0.025, (x, y), (x + length, y - length))
    return pen


@cache
def gusts(direction: int) -> Pen:
    """Returns the chevrons that show the wind."""
    pen = Pen()
    for ahead in (-0.085, 0.015):
        points = (ahead, -0.07), (ahead + 0.07, 0), (ahead, 0.07)
        chevron = _towards(direction, (0.86, 0.86), *points)
        pen.line(SNOW, 0.055, *chevron)
        pen.line((28, 62, 104), 0.028, *chevron)
    return pen


@cache
def spotlight(colour: Colour) -> Pen:
    """Returns the disc on which the walker stands out from any colour."""
    pen = Pen()
    pen.oval(NIGHT, 0.5, 0.5, 0.5, 0.5)
    pen.oval(colour, 0.5, 0.5, 0.465, 0.465)
    return pen


@cache
def penguin(sinking: bool) -> Pen:
    """Returns the walker, on its feet or up to its neck in water."""
    pen, drop, coat = Pen(), 0.2 * sinking, (26, 33, 48)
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
    return pen


@cache
def arrows(chosen: tuple[int, ...], ink: Colour, on_disc: bool) -> Pen:
    """Returns an arrow for each move: one bold one, or small ones for a tie."""
    pen = Pen()
    if on_disc:
        pen.oval(SNOW, 0.5, 0.5, 0.49, 0.49)
    for move in chosen:
        outline = [(0.38, 0), (-0.26, 0.27), (-0.11, 0), (-0.26, -0.27)]
        if len(chosen) > 1:
            outline = [(0.45, 0), (0.2, 0.17), (0.2, 0.045), (-0.045, 0.045)]
            outline += [(ahead, -aside) for ahead, aside in outline[:0:-1]]
        pen.shape(ink, *_towards(move, (0.5, 0.5), *outline))
    return pen


@lru_cache(maxsize=128)
def badge(symbols: str, ink: Colour, on_disc: bool) -> Pen:
    """Returns what takes an arrow's place for actions that point nowhere."""
    pen = Pen()
    if on_disc:
        pen.oval(SNOW, 0.5, 0.5, 0.49, 0.49)
    pen.text(ink, symbols, (0.5, 0.5), min(0.66, 1.1 / len(symbols)))
    return pen


@cache
def chosen_triangle(move: int, colour: Colour, spares_corners: bool) -> Pen:
    """Returns the outline of one move's triangle. Other actions may have the cell's corners."""
    pen, half = Pen(), [(0.2, 0.19), (0.48, 0.19)] if spares_corners else [(0.48, 0.465)]
    half.insert(0, (0.105, 0.095))
    points = half + [(ahead, -aside) for ahead, aside in half[::-1]]
    pen.line(colour, 0.028, *_towards(move, (0.5, 0.5), *points))
    return pen


@cache
def taxi(is_full: bool) -> Pen:
    """Returns the car, with or without a head in its window."""
    pen = Pen()
    for paint, rim in ((NIGHT, 0.04), (_YELLOW, 0.0)):
        pen.box(paint, (0.22 - rim, 0.18 - rim), (0.78 + rim, 0.6), 0.12)
        pen.box(paint, (0.05 - rim, 0.46 - rim), (0.95 + rim, 0.76 + rim), 0.1)
    pen.box(_GLASS, (0.29, 0.25), (0.71, 0.47), 0.05)
    if is_full:
        pen.oval(_COAT, 0.5, 0.37, 0.11, 0.11)
    for x in (0.27, 0.73):
        pen.oval(NIGHT, x, 0.78, 0.13, 0.13)
        pen.oval(SNOW, x, 0.78, 0.05, 0.05)
    return pen


@cache
def sign(name: str) -> Pen:
    """Returns a whole cell with one sign at its lower left, where no number is written."""
    pen = Pen()
    if name.startswith("stand"):
        pen.box(_STANDS[name[-1]], (0.02, 0.81), (0.19, 0.98), 0.04)
        pen.text(SNOW, name[-1], (0.105, 0.895), 0.13)
        return pen
    pen.oval(NIGHT, 0.13, 0.69, 0.118, 0.118)
    pen.oval(SNOW, 0.13, 0.69, 0.105, 0.105)
    if name == "passenger":
        pen.oval(_COAT, 0.13, 0.64, 0.033, 0.033)
        pen.box(_COAT, (0.08, 0.68), (0.18, 0.762), 0.03)
    else:
        pen.shape((218, 68, 42), (0.105, 0.615), (0.21, 0.655), (0.105, 0.695))
        pen.box(NIGHT, (0.09, 0.615), (0.11, 0.765))
    return pen
