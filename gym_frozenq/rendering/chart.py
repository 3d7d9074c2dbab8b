"""Describes the titles and the axes of a chart. They lie over the cells between its panels."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

from gym_frozenq.rendering.colours import PINK, Theme
from gym_frozenq.rendering.primitives import (
    CENTRED,
    FLUSH_LEFT,
    FLUSH_RIGHT,
    Block,
    Label,
    Primitive,
    fit,
    outline,
    width_of,
)
from gym_frozenq.rendering.scene import Chart

_TYPE = 0.56  # of a line's height
_LARGEST_TYPE = 26


@lru_cache(maxsize=8)
def chart_primitives(
    chart: Chart, place: tuple[int, ...], inner: int, theme: Theme, marked: tuple[int, ...]
) -> tuple[Primitive, ...]:
    """Returns what goes on top of the cells. `place` is a `BoardPlace`, `inner` a cell's face."""
    left, top, size, __, columns = place
    pieces: list[Primitive] = [*_paper(chart, place, inner, theme)]
    for title, row, column in chart.panels:
        pieces += _axes(chart, title, left + column * size, top + row * size, size, theme)
    line = max(2, size // 16)
    for state in set(marked) & set(chart.states):
        row, column = divmod(chart.states.index(state), columns)
        pieces += outline(PINK, left + column * size, top + row * size, inner, inner, line)
    return tuple(pieces)


def _paper(chart: Chart, place: tuple[int, ...], inner: int, theme: Theme) -> Iterator[Block]:
    """Covers the cells that have no state, and draws a line around each panel."""
    left, top, size, rows, columns = place
    high, wide, line = len(chart.row_labels), len(chart.column_labels), max(1, size - inner)
    for row in range(rows):
        x, y = left, top + row * size
        for is_blank, run in groupby(
            n < 0 for n in chart.states[row * columns : (row + 1) * columns]
        ):
            width = size * len([*run])
            if is_blank:
                yield Block(theme.paper, x, y, width, size)
            x += width
    for __, row, column in chart.panels:
        x, y = left + column * size - line, top + row * size - line
        width, height = ((count - 1) * size + inner + 2 * line for count in (wide, high))
        yield from outline(theme.grid, x, y, width, height, line)


def _axes(
    chart: Chart, title: str, left: int, top: int, cell: int, theme: Theme
) -> Iterator[Label]:
    """Yields the words around a panel whose first cell has its corner at (left, top)."""
    line = chart.gap * cell
    size, space = min(_LARGEST_TYPE, round(_TYPE * line)), max(3, line // 8)
    width, height = len(chart.column_labels) * cell, len(chart.row_labels) * cell

    def words(text: str, x: float, y: float, room: int, align: float, bold: bool = False) -> Label:
        text, fitted = fit(text, size, bold, room)
        return Label(text, x, y, fitted, theme.text, bold, align)

    yield words(title, left + width / 2, top - space - 2.1 * size, width, CENTRED, bold=True)
    start = left - min(line, 2 * size) + space
    yield words(chart.row_name, start, top - space - 0.6 * size, left + width - start, FLUSH_LEFT)
    below = top + height + space
    yield words(chart.column_name, left + width / 2, below + 1.9 * size, width, CENTRED)
    for n in range(0, len(chart.row_labels), math.ceil(1.3 * size / cell)):
        y = top + (n + 0.5) * cell
        yield words(chart.row_labels[n], left - space, y, line - space, FLUSH_RIGHT)
    widest = max(width_of(label, size, False) for label in chart.column_labels)
    for n in range(0, len(chart.column_labels), math.ceil((widest + space) / cell)):
        x = left + (n + 0.5) * cell
        yield words(chart.column_labels[n], x, below + 0.6 * size, width, CENTRED)
