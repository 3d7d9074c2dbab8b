"""Fits a plot's words and legend into the room that it has, be that a page or a small subplot."""

import math
import textwrap
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple, cast

from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation

from gym_frozenq.media.subplot_cells import PAD, CellLocator, cell_of

SMALLEST_TYPE = 6.0  # points
_LEGEND_TYPES = (8.5, 7.5, 6.5, SMALLEST_TYPE)
_LEGEND_SHARE = 0.25  # of the room; a legend that needs more gets smaller type
_LABEL_WIDTH, _LABEL_LINES = 34, 3

Entry = tuple[Any, str]  # a curve, and its name in the legend


def settle(ax: Axes, entries: Sequence[Entry] = (), numbers: Sequence[Text] = ()) -> None:
    """Makes a finished plot fit its cell.

    Args:
        ax: The plot.
        entries: What to name in a legend, which goes outside the data.
        numbers: Texts that stand in a row over the data, and may have to be made smaller.
    """
    if ax.legend_:
        ax.legend_.remove()
    locator = CellLocator(ax)
    with locator.at_its_place():
        _fit_words(ax)
        if not entries:
            return
        place = _place_for(ax, entries)
        _hang_legend(ax, entries, place, locator)
    with locator.at_its_place():  # the legend has taken room, so the words have less of it
        _fit_words(ax)
        _hang_legend(ax, entries, place, locator)
        while _collide(numbers, 0.4) and (size := _size(numbers[0]) - 0.5) >= SMALLEST_TYPE:
            for number in numbers:
                number.set_fontsize(size)


def _fit_words(ax: Axes) -> None:
    width, height = ax.bbox.size
    _wrap(ax.title, width, 0)
    _wrap(ax.xaxis.label, width, 0)
    _wrap(ax.yaxis.label, height + 0.3 * ax.figure.dpi, 1)
    # Ticks are made anew when the figure is drawn, so it is their axis that has to be told.
    while _collide(labels := ax.get_xticklabels(), 0.8) and not labels[0].get_rotation():
        size = _size(labels[0]) - 1
        ax.tick_params(
            "x", **({"labelsize": size} if size >= SMALLEST_TYPE else {"labelrotation": 90})
        )


def _size(text: Text) -> float:
    return float(text.get_fontsize())


def _collide(texts: Sequence[Text], gap: float) -> bool:
    """Whether any of some texts, which stand in a row, is within `gap` font sizes of the next.

    Their heights do not count, or a low bar's number would run into the bar beside it.
    """
    pad = max((_size(x) * cast(Any, x.figure).dpi / 72 for x in texts), default=0) * gap / 2
    boxes = [each.get_window_extent().padded(pad) for each in texts if each.get_text()]
    return any(one.x1 > other.x0 and other.x1 > one.x0 for one, other in pairwise(boxes))


def _wrap(text: Text, room: float, axis: int) -> None:
    """Makes a text smaller, and then breaks it into lines, until it fits along an axis."""
    words = " ".join(text.get_text().split())
    for width in range(len(words), 7, -2):
        if text.get_window_extent().size[axis] <= room:
            return
        text.set_fontsize(min(_size(text), 8.5))
        text.set_text(textwrap.fill(words, width, break_long_words=False))


class _LegendPlace(NamedTuple):
    """A way to set a legend. `share` is how much of the data's width or height it takes."""

    share: float
    size: float
    columns: int
    is_beside: bool


def _place_for(ax: Axes, entries: Sequence[Entry]) -> _LegendPlace:
    """Chooses between below the data and beside it, by which leaves the data more room."""
    places, count, widest = [], len(entries), ax.bbox.x1 - cell_of(ax).x0 - PAD * ax.figure.dpi
    for size in _LEGEND_TYPES:
        column = _legend(ax, entries, _LegendPlace(0, size, 1, True)).get_window_extent()
        width, line = column.width + size * ax.figure.dpi / 72, column.height / count
        if width <= widest or size == SMALLEST_TYPE:
            lines = math.ceil(count / max(1, widest // width))
            share = lines * line / ax.bbox.height
            places.append(_LegendPlace(share, size, math.ceil(count / lines), False))
        columns = math.ceil(count / max(1, ax.bbox.height // line))
        places.append(_LegendPlace(columns * width / ax.bbox.width, size, columns, True))
        if min(places).share <= _LEGEND_SHARE:
            break
    return min(places)


def _legend(ax: Axes, entries: Sequence[Entry], place: _LegendPlace) -> Legend:
    legend = ax.legend(
        [curve for curve, __ in entries],
        [""] * len(entries),  # set below, since Matplotlib drops a label such as "_a"
        loc="upper left" if place.is_beside else "upper right",
        ncols=place.columns,
        fontsize=place.size,
        frameon=False,
        borderaxespad=0,
        borderpad=0.2,
        handlelength=2.2,
        handletextpad=0.5,
        labelspacing=0.3,
        columnspacing=1,
    )
    for text, (__, name) in zip(legend.get_texts(), entries, strict=True):
        text.set_text(textwrap.fill(name, _LABEL_WIDTH, max_lines=_LABEL_LINES, placeholder="…"))
    return legend


def _hang_legend(
    ax: Axes, entries: Sequence[Entry], place: _LegendPlace, locator: CellLocator
) -> None:
    """Puts the legend just clear of the words that the Axes have now."""
    if ax.legend_:
        ax.legend_.remove()
    used, figure, legend = locator.extent(), ax.figure, _legend(ax, entries, place)
    if place.is_beside:
        corner, offset = (1.0, 1.0), (used.x1 - ax.bbox.x1 + PAD * figure.dpi, 0.0)
    else:  # in the middle, or else reaching out under the y axis
        width = legend.get_window_extent().width
        corner, shift = ((0.5, 0.0), width / 2) if width < ax.bbox.width else ((1.0, 0.0), 0.0)
        offset = shift, used.y0 - ax.bbox.y0
    # In inches from the Axes, so that it keeps its distance wherever a layout engine puts them.
    x, y = (each / figure.dpi for each in offset)
    legend.set_bbox_to_anchor(
        corner, ax.transAxes + ScaledTranslation(x, y, figure.dpi_scale_trans)
    )
