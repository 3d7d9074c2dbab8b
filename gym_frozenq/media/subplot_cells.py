"""Keeps a plot and its words within its own part of a figure, and moves no other plot."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib.axes import Axes
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

PAD = 0.04  # inches


def _is_constrained(ax: Axes) -> bool:
    return isinstance(ax.figure.figure.get_layout_engine(), ConstrainedLayoutEngine)


def cell_of(ax: Axes) -> Bbox:
    """Returns the part of the figure that an Axes and its words may fill, in pixels."""
    figure: Any = ax.figure
    slot: Any = ax.get_subplotspec()
    if slot is None or not ax.get_in_layout():  # placed by hand, with whatever room its labels need
        around = _own_box(ax).padded(0.6 * figure.dpi)
        return Bbox.intersection(around, figure.bbox) or around
    bottoms, tops, lefts, rights = slot.get_gridspec().get_grid_positions(figure)
    is_nested = slot != slot.get_topmost_subplotspec()
    if _is_constrained(ax) and not is_nested:  # the engine spreads the cells over the figure
        across = [0, *((rights - lefts).cumsum() / (rights - lefts).sum())]
        down = [1, *(1 - (tops - bottoms).cumsum() / (tops - bottoms).sum())]
    else:
        left, bottom, right, top = (lefts[0], bottoms[-1], rights[-1], tops[0])
        if not is_nested:
            left, bottom, right, top = 0, 0, 1, 1
        across = [left, *((rights[:-1] + lefts[1:]) / 2), right]
        down = [top, *((bottoms[:-1] + tops[1:]) / 2), bottom]
    rows, columns = slot.rowspan, slot.colspan
    corners = [(across[columns.start], down[rows.stop]), (across[columns.stop], down[rows.start])]
    return Bbox(figure.transSubfigure.transform(corners))


def _own_box(ax: Axes) -> Bbox:
    figure: Any = ax.figure
    return ax.get_position(original=True).transformed(figure.transSubfigure)


def _twins(ax: Axes) -> list[Axes]:
    """Returns an Axes and those that lie on it, as from `twinx`."""
    place = ax.get_position(original=True).bounds
    others = {*ax.get_shared_x_axes().get_siblings(ax), *ax.get_shared_y_axes().get_siblings(ax)}
    return [each for each in others if each.get_position(original=True).bounds == place]


class CellLocator:
    """An Axes' locator, which shrinks them on each side where a word would leave their cell.

    It is asked at each drawing, so a later title, size or `tight_layout` is no trouble. Under
    constrained layout, which makes the room by itself, it only serves to measure by.
    """

    def __init__(self, ax: Axes) -> None:
        self._ax, self._held = ax, list[Bbox]()
        # An inset has a locator already, which goes on saying where it belongs.
        earlier = ax.get_axes_locator()
        self._first: Any = earlier._first if isinstance(earlier, CellLocator) else earlier
        ax.set_axes_locator(self)

    def get_subplotspec(self) -> Any:
        """Tells `tight_layout` that it can place these Axes."""
        return self._ax.get_subplotspec()

    def __call__(self, ax: Any, renderer: object) -> Any:
        """Returns the Axes' place, in shares of the figure."""
        if self._first:
            return self._first(ax, renderer)
        if self._held:
            box = self._held[-1]
        else:
            box = _own_box(ax) if _is_constrained(ax) else self._fitted()
        return box.transformed(ax.figure.transSubfigure.inverted())

    @contextmanager
    def at_its_place(self, box: Bbox | None = None) -> Iterator[None]:
        """Holds the Axes in a box of pixels, or where they will be drawn, to measure them."""
        self._held.append(box or self._fitted())
        try:
            self._ax.apply_aspect(self(self._ax, None))
            yield
        finally:
            self._held.pop()

    def extent(self) -> Bbox:
        """Returns the box around the Axes, their twins and their words, in pixels."""
        twins = _twins(self._ax)
        for twin in twins:
            twin.set_axes_locator(self)
        # Titles and axis labels count only with their depth. They are wrapped to fit.
        return Bbox.union([x.get_tightbbox(for_layout_only=True) or x.bbox for x in twins])

    def _fitted(self) -> Bbox:
        ax, cell = self._ax, cell_of(self._ax)
        box, room = _own_box(ax), cell.padded(-PAD * ax.figure.dpi)
        if _is_constrained(ax):  # which lines a plot up with the others, whose words may be wider
            box = room = room.shrunk(0.85 if len(ax.figure.axes) > len(_twins(ax)) else 1, 1)
        for _ in range(2):  # a smaller box may have other ticks
            with self.at_its_place(box):
                used = self.extent()
            low, high = (room.p0 - used.p0).clip(0), (used.p1 - room.p1).clip(0)
            smaller = Bbox([box.p0 + low, box.p1 - high])
            is_hopeless = min(smaller.width / cell.width, smaller.height / cell.height) < 0.1
            if is_hopeless or not (low + high).any():
                break
            box = smaller
        return box
