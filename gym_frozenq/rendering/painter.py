"""A scene in, pixels out."""

import numpy as np

from gym_frozenq.rendering.arrangement import Arrangement
from gym_frozenq.rendering.cell_pixels import Board
from gym_frozenq.rendering.cells import Shading
from gym_frozenq.rendering.foreground import Foreground
from gym_frozenq.rendering.panels import PanelLine
from gym_frozenq.rendering.scene import Frame, Scene
from gym_frozenq.rendering.sprites import draw


class Painter:
    """Keeps a canvas between frames, so that each frame costs only what changed.

    Attributes:
        arrangement: That of the latest frame.
    """

    def __init__(self) -> None:
        self._key: object = None

    def paint(self, scene: Scene, shading: Shading | None) -> Frame:
        """Returns a new array with the scene on it."""
        if (key := Arrangement.key(scene)) != self._key:
            self._key = None
            self._start(scene)
            self._key = key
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
            is_bare = len(row.primitives) <= 2  # the legend has text on its bar
            for primitive in row.primitives:
                draw(self._canvas, primitive, self.arrangement.theme.paper if is_bare else None)
        self._rows[row.top] = row
