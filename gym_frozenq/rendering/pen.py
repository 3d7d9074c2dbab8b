"""The pen that all art is made with. It notes polygons and words, and draws nothing itself."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

Point = tuple[float, float]
Paint = tuple[int, ...]  # red, green, blue and perhaps opacity
Polygon = NDArray[np.float64]  # corners × (x, y)

_TURN = np.linspace(0, 2 * np.pi, 48, endpoint=False)
_CIRCLE = np.c_[np.cos(_TURN), np.sin(_TURN)]


@dataclass(eq=False)
class Pen:
    """A drawing in a square whose side is 1, with y downwards. It can be shown at any size.

    Attributes:
        polygons: Each with its paint, the lowest first.
        words: Each with its paint, its middle and its height. They lie over the polygons.
    """

    polygons: list[tuple[Paint, Polygon]] = field(default_factory=list)
    words: list[tuple[Paint, str, Point, float]] = field(default_factory=list)

    def shape(self, paint: Paint, *points: ArrayLike) -> None:
        """Fills a polygon. Corners outside the square move to its edge."""
        self.polygons.append((paint, np.array(points, float).clip(0, 1)))

    def box(
        self, paint: Paint, corner: Point = (0, 0), far: Point = (1, 1), radius: float = 0
    ) -> None:
        """Fills a rectangle, by default the whole square."""
        (left, top), (right, bottom) = np.add(corner, radius), np.subtract(far, radius)
        corners = np.array([(right, bottom), (left, bottom), (left, top), (right, top)])
        rounded = corners.repeat(len(_CIRCLE) // 4, axis=0) + radius * _CIRCLE
        self.shape(paint, *(rounded if radius else corners))

    def oval(self, paint: Paint, x: float, y: float, across: float, down: float) -> None:
        """Fills an ellipse, given its middle and its two radii."""
        self.shape(paint, *(_CIRCLE * (across, down) + (x, y)))

    def line(self, paint: Paint, width: float, *points: Point) -> None:
        """Joins points."""
        ahead = np.diff(points, axis=0)
        sideways = ahead[:, ::-1] * (1, -1) / np.hypot(*ahead.T)[:, None]
        before, after = np.r_[sideways[:1], sideways], np.r_[sideways, sideways[-1:]]
        # At a bend the two edges meet further out, but never so far as to make a spike.
        bend = np.maximum(1 + (before * after).sum(axis=1, keepdims=True), 0.25)
        reach = (before + after) / bend * width / 2
        self.shape(paint, *(points + reach), *(points - reach)[::-1])

    def text(self, paint: Paint, words: str, place: Point, height: float) -> None:
        """Writes bold text around a point."""
        self.words.append((paint, words, place, height))
