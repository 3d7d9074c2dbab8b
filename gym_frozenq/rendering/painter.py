"""Turns a scene into pixels. A new frame redraws only the cells and lines that changed."""

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.transitions import Mask
from gym_frozenq.rendering.arrangement import Arrangement, marks_of
from gym_frozenq.rendering.cells import Cells, Shading, shading_of
from gym_frozenq.rendering.colours import PLAIN_ICE, SEQUENTIAL
from gym_frozenq.rendering.foreground import Foreground
from gym_frozenq.rendering.panels import PanelLine
from gym_frozenq.rendering.scales import Scales
from gym_frozenq.rendering.scene import Frame, Scene
from gym_frozenq.rendering.sprites import draw

_BATCH_PIXELS = 1 << 20


class Painter:
    """Keeps a canvas between frames, so that each frame costs only what changed.

    Attributes:
        arrangement: That of the latest frame.
    """

    def __init__(self) -> None:
        self._key: object = None

    def paint(self, scene: Scene, shading: Shading | None) -> Frame:
        """Returns a new array with the scene on it."""
        self._arrange(scene)
        return self._paint(scene, shading)

    def _arrange(self, scene: Scene) -> None:
        if (key := Arrangement.key(scene)) != self._key:
            self._key = None
            self._start(scene)
            self._key = key

    def _paint(self, scene: Scene, shading: Shading | None) -> Frame:
        self._board.draw(shading, scene.overlay.states if scene.overlay else None)
        if panels := self.arrangement.panels:
            for row in panels.rows(scene, shading):
                self._write(row)
        frame = self._canvas.copy()
        for primitive in self._foreground.primitives(scene, shading):
            draw(frame, primitive)
        return frame

    def _start(self, scene: Scene) -> None:
        self.arrangement = whole = Arrangement(scene)
        self._canvas = np.full((whole.height, whole.width, 3), whole.theme.paper, np.uint8)
        for edge in whole.border():
            draw(self._canvas, edge)
        left, top, size, rows, columns = whole.place
        pixels = self._canvas[top : top + size * rows, left : left + size * columns]
        self._board, self._foreground = Board(pixels, whole.cells), Foreground(scene, whole)
        self._rows: dict[int, PanelLine] = {}

    def _write(self, row: PanelLine) -> None:
        if self._rows.pop(row.top, None) != row:
            self._canvas[row.top : row.top + row.height] = self._canvas[0]  # which is bare paper
            for primitive in row.primitives:
                draw(self._canvas, primitive, recurs=False)
        self._rows[row.top] = row


class LivePainter(Painter):
    """Paints frames as they happen. The colour scale may widen only between episodes."""

    def __init__(self) -> None:
        super().__init__()
        self.forget_scale()

    def forget_scale(self) -> None:
        """Lets the next frame choose its colour scale afresh."""
        self._scales = Scales()
        self._widened_for: object = None

    def paint_next(self, scene: Scene) -> Frame:
        """Returns a new array with the scene on it."""
        self._arrange(scene)
        overlay, marks = scene.overlay, marks_of(scene, self.arrangement.cells)
        if overlay and marks:
            if not overlay.steps or self._widened_for != (overlay.episode, marks.measure):
                self._scales.widen(marks)
            self._widened_for = (overlay.episode, marks.measure)
        return self._paint(scene, shading_of(marks, self._scales))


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
        if drawn and drawn[0] == style and shading and drawn[1]:
            changed = self._changed(drawn[1], shading, codes != drawn[2])
        else:
            changed = np.ones(len(codes), bool)
        cells, batch_size = changed.nonzero()[0], max(1, _BATCH_PIXELS // self._cells.size**2)
        for first in range(0, len(cells), batch_size):
            self._redraw(cells[first : first + batch_size], codes, shading, states)
        self._drawn = (style, shading, codes)

    def _changed(self, old: Shading, new: Shading, recoloured: NDArray[np.bool_]) -> Mask:
        """Returns the cells that look different. Most updates are too small to be seen."""
        arrows = new.marks.best != old.marks.best
        changed = np.asarray(np.concatenate([recoloured, arrows], axis=1).any(axis=1))
        if new.marks.has_numbers:
            cells, actions = (new.marks.values != old.marks.values).nonzero()
            for cell, action in zip(cells.tolist(), actions.tolist(), strict=True):
                if not changed[cell]:
                    before = self._cells.number_text(old, cell, action)
                    changed[cell] = before != self._cells.number_text(new, cell, action)
        return changed & self._cells.walkable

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
