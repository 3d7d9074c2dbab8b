"""The cells as pixels. They are kept, so a new frame redraws only the cells that changed."""

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.rendering.cells import Cells, Shading
from gym_frozenq.rendering.colours import PLAIN_ICE, SEQUENTIAL
from gym_frozenq.rendering.scene import Frame
from gym_frozenq.rendering.sprites import draw

_BATCH_PIXELS = 1 << 20


class Board:
    """Draws cells onto `pixels`, which is the board's part of a canvas."""

    def __init__(self, pixels: Frame, cells: Cells) -> None:
        size, self._cells = cells.size, cells
        self._squares = pixels.reshape(len(pixels) // size, size, -1, size, 3).swapaxes(1, 2)
        self._regions = _regions(cells)
        self._drawn: tuple[object, Shading | None, NDArray[np.uint8]] | None = None

    def draw(self, shading: Shading | None, states: range | None) -> None:
        """Shows a view, or else the bare lake. With `states`, the cells are numbered."""
        walkable, scale = self._cells.walkable, shading and shading.scale
        style = (shading and shading.marks.view, scale and (scale.diverges, scale.size), states)
        drawn, self._drawn = self._drawn, None  # should Ctrl-C stop the drawing half-way
        if drawn and drawn[0] == style and shading is None:
            self._drawn = drawn
            return
        codes = shading.codes() if shading else np.full((len(walkable), 1), PLAIN_ICE, np.uint8)
        changed = np.ones(len(codes), bool)
        if drawn and drawn[0] == style and shading and drawn[1]:
            marks, old, differs = shading.marks, drawn[1].marks, codes != drawn[2]
            if marks.has_numbers:
                differs |= marks.values != old.values
            changed = differs.any(axis=1)
            if marks.best.size:
                changed |= (marks.best != old.best).any(axis=1)
            changed &= walkable
        cells, batch_size = changed.nonzero()[0], max(1, _BATCH_PIXELS // self._cells.size**2)
        for first in range(0, len(cells), batch_size):
            self._redraw(cells[first : first + batch_size], codes, shading, states)
        self._drawn = (style, shading, codes)

    def _redraw(
        self,
        batch: NDArray[np.intp],
        codes: NDArray[np.uint8],
        shading: Shading | None,
        states: range | None,
    ) -> None:
        cells, count = self._cells, len(self._cells.plan.moves)
        colours = cells.colours(batch, (shading.palette if shading else SEQUENTIAL)[codes[batch]])
        by_region = np.empty((len(batch), 2 * count + 2, 3), np.uint8)
        by_region[:] = colours[:, -1:]
        if codes.shape[1] > 1:
            by_region[:, :count] = parts = colours[:, :-1]
            by_region[:, count:-2] = parts + (255 - parts) // 2 * cells.walkable[batch, None, None]
        by_region[:, -2] = cells.theme.grid
        squares = by_region.take(self._regions, axis=1)
        faces = squares[:, : cells.inner, : cells.inner]
        for places, primitive in cells.details(batch, colours, shading, states):
            if len(places) == 1:
                draw(faces[places[0]], primitive)
            else:
                chosen = faces[places]
                draw(chosen, primitive)
                faces[places] = chosen
        self._squares[np.divmod(batch, self._squares.shape[1])] = squares


def _regions(cells: Cells) -> NDArray[np.intp]:
    """Numbers a cell's pixels.

    With n actions, a pixel is 0 to n − 1 in an action's part, n more on that part's lighter
    edge, 2n on the grid line, and 2n + 1 where no action is.
    """
    plan, inner, count = cells.plan, cells.inner, len(cells.plan.moves)
    face, (y, x) = np.full((inner, inner), 2 * count + 1), np.indices((inner, inner)) + 0.5
    for action, part in plan.parts.items():
        edges = zip(part * inner, np.roll(part * inner, -1, axis=0), strict=True)
        inside = [(x1 - x0) * (y - y0) >= (y1 - y0) * (x - x0) for (x0, y0), (x1, y1) in edges]
        face[np.all(inside, axis=0)] = action
    in_box, is_edge = np.isin(face, list(plan.boxes)), np.zeros(face.shape, bool)
    is_edge[:, 1:] = face[:, 1:] != face[:, :-1]
    is_edge[1:] |= (face[1:] != face[:-1]) & (in_box[1:] | in_box[:-1])
    regions = np.full((cells.size, cells.size), 2 * count)
    regions[:inner, :inner] = face + count * (is_edge & (face < count))
    return regions
