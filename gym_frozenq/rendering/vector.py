"""A scene in, Matplotlib's paths and text out. They stay sharp in an SVG or a PDF."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.text import Text

from gym_frozenq.rendering.arrangement import Arrangement
from gym_frozenq.rendering.cell_plan import corners_of
from gym_frozenq.rendering.cells import Shading
from gym_frozenq.rendering.colours import PLAIN_ICE, SEQUENTIAL, SNOW
from gym_frozenq.rendering.foreground import Foreground
from gym_frozenq.rendering.frame_sequence import SLIDE, Picture, in_grid
from gym_frozenq.rendering.pen import Paint, Polygon
from gym_frozenq.rendering.primitives import (
    BASELINE,
    CENTRED,
    FLUSH_LEFT,
    FLUSH_RIGHT,
    LINE_HEIGHT,
    Block,
    Label,
    Primitive,
    Sticker,
)
from gym_frozenq.rendering.scene import Scene

_PIXELS_AN_INCH, _WIDEST_INCHES = 100, 12
_READABLE_POINTS, _MOST_GROWTH = 7.5, 1.8
_THICKEST_LINE = 3
_ALIGNMENTS = {FLUSH_LEFT: "left", CENTRED: "center", FLUSH_RIGHT: "right"}


class VectorPicture:
    """One picture, or several in a grid that suits a page whose width is `aspect` × its height.

    Attributes:
        inches: A good size for a figure that holds only this.
    """

    def __init__(self, pictures: Sequence[Picture], aspect: float = SLIDE) -> None:
        self._pictures = pictures
        self._wholes = [Arrangement(scene) for scene, _ in pictures]
        first = self._wholes[0]
        self._corners, self._size = in_grid(len(pictures), first.width, first.height, aspect)
        per_inch = max(_PIXELS_AN_INCH, self._size[0] / _WIDEST_INCHES)
        self.inches = (self._size[0] / per_inch, self._size[1] / per_inch)

    def draw(self, ax: Axes) -> Axes:
        """Fills the Axes. Their unit is a pixel of the overlay's frame, with y downwards."""
        width, height = self._size
        ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
        ax.set_axis_off()
        _piece(ax, Block(self._wholes[0].theme.paper, 0, 0, width, height), np.zeros((1, 2)))
        for picture, whole, corner in zip(self._pictures, self._wholes, self._corners, strict=True):
            _scene(ax, *picture, whole, np.array([corner], float))
        return ax


def _scene(
    ax: Axes, scene: Scene, shading: Shading | None, whole: Arrangement, corner: Polygon
) -> None:
    assert scene.overlay and whole.panels
    cells, (left, top, size, rows, columns) = whole.cells, whole.place
    _piece(ax, Block(whole.theme.grid, left, top, size * columns, size * rows), corner)
    every = np.arange(rows * columns)
    corners = corner + (left, top) + size * np.c_[every % columns, every // columns]
    codes = shading.codes() if shading else np.full((len(every), 1), PLAIN_ICE)
    colours = cells.colours(every, (shading.palette if shading else SEQUENTIAL)[codes])
    shown = cells.walkable if scene.scenery.chart else every  # paper will cover a chart's others
    _by_colour(ax, corners_of((0, 0, 1, 1)) * cells.inner, colours[shown, -1], corners[shown])
    if codes.shape[1] > 1:
        live = cells.walkable
        for action, part in cells.plan.parts.items():
            _by_colour(ax, part * cells.inner, colours[live, action], corners[live])
            seam = _path(part * cells.inner, corners[live])
            _add(ax, PathPatch(seam, fill=False, color=(*_shade(SNOW), 0.4), linewidth=0.3))
    for places, primitive in cells.details(every, colours, shading, scene.overlay.states):
        _piece(ax, primitive, corners[list(places)])
    lines = [primitive for row in whole.panels.rows(scene, shading) for primitive in row.primitives]
    heading = [x for x in lines if isinstance(x, Label) and x.text and x.y < top]
    if len(heading) == 1:  # a title with the line to itself has room to stay readable
        lines.remove(title := heading[0])
        growth = min(_MOST_GROWTH, (whole.width - 2 * title.x) / title.width)
        _add(ax, _Text(title._replace(x=title.x + corner[0, 0], y=title.y + corner[0, 1]), growth))
    for primitive in (
        *whole.border(),
        *lines,
        *Foreground(scene, whole).primitives(scene, shading),
    ):
        _piece(ax, primitive, corner)


def _by_colour(ax: Axes, polygon: Polygon, colours: Any, offsets: Polygon) -> None:
    """Fills a polygon in many places, with one path for each colour: a large lake needs that."""
    packed = colours.astype(np.int32) @ (1 << 16, 1 << 8, 1)
    for code in np.unique(packed).tolist():
        _fill(ax, tuple(code.to_bytes(3, "big")), polygon, offsets[packed == code])


def _piece(ax: Axes, primitive: Primitive, offsets: Polygon) -> None:
    """Draws a piece once from each of the offsets."""
    if isinstance(primitive, Block):
        box = (
            primitive.x,
            primitive.y,
            primitive.x + primitive.width,
            primitive.y + primitive.height,
        )
        is_line = min(primitive.width, primitive.height) <= _THICKEST_LINE
        _fill(ax, primitive.colour, corners_of(box), offsets, snap=not is_line)
    elif isinstance(primitive, Sticker):
        offsets = offsets + np.array([primitive.x, primitive.y])
        for paint, polygon in primitive.art.polygons:
            _fill(ax, paint, polygon * primitive.size, offsets)
        for paint, words, (x, y), height in primitive.art.words:
            size, ink = round(height * primitive.size), (paint[0], paint[1], paint[2])
            label = Label(words, x * primitive.size, y * primitive.size, size, ink, True)
            _piece(ax, label, offsets)
    elif primitive.text:
        for x, y in offsets.tolist():
            _add(ax, _Text(primitive._replace(x=primitive.x + x, y=primitive.y + y)))


def _fill(ax: Axes, paint: Paint, polygon: Polygon, offsets: Polygon, snap: bool = False) -> None:
    # Snapped to the pixels of a small picture, some thin lines and gaps would be lost.
    if len(offsets):
        _add(
            ax, PathPatch(_path(polygon, offsets), facecolor=_shade(paint), linewidth=0, snap=snap)
        )


def _path(polygon: Polygon, offsets: Polygon) -> Path:
    closed = np.r_[polygon, polygon[:1]]
    steps = [Path.MOVETO, *[Path.LINETO] * (len(polygon) - 1), Path.CLOSEPOLY]
    return Path((offsets[:, None] + closed).reshape(-1, 2), np.tile(steps, len(offsets)))


def _shade(paint: Paint) -> Any:
    return tuple(channel / 255 for channel in paint)


def _add(ax: Axes, artist: PathPatch | Text) -> None:
    artist.set(zorder=1, in_layout=False)  # with one zorder, later pieces lie on top
    ax.add_artist(artist)


class _Text(Text):
    """Real text, which can be searched, but whose size follows the Axes as the shapes do.

    In a small picture it is made larger than that, up to `growth` times.
    """

    def __init__(self, label: Label, growth: float = 1.0) -> None:
        baseline = label.y + (BASELINE - LINE_HEIGHT / 2) * label.size
        style: dict[str, Any] = {
            "color": _shade(label.ink),
            "horizontalalignment": _ALIGNMENTS[label.align],
            "family": "DejaVu Sans",
            "weight": "bold" if label.bold else "normal",
        }
        super().__init__(label.x, baseline, label.text, parse_math=False, usetex=False, **style)
        self._pixels, self._growth = label.size, growth

    def draw(self, renderer: Any) -> None:
        (start, _), (end, _) = self.get_transform().transform([(0, 0), (self._pixels, 0)])
        points = abs(end - start) / renderer.points_to_pixels(1)
        # Not set_fontsize, which would mark the figure as changed and have it drawn again.
        self.get_fontproperties().set_size(
            max(1.0, points, min(_READABLE_POINTS, points * self._growth))
        )
        super().draw(renderer)
