"""The one renderer: a scene in, a frame out."""

import numpy as np

from gym_frozenq.formats.animations import MAX_FRAME_SIDE
from gym_frozenq.lake.tiles import cells_with
from gym_frozenq.rendering import art
from gym_frozenq.rendering.board import FOUR_NUMBERS, TRIANGLES, Board
from gym_frozenq.rendering.colours import NIGHT, ORANGE, RED
from gym_frozenq.rendering.panels import Panels
from gym_frozenq.rendering.scene import Frame, Scene
from gym_frozenq.rendering.sprites import stamp, stamp_centred
from gym_frozenq.rendering.views import VIEWS

_SMALLEST_FIGURE = 18  # pixels: on a huge lake the penguin and the flag outgrow their cells
_MOST_FLAGS = 20
_PANEL_ROOM = 700  # pixels, at the panels' largest


def cell_size_for(shape: tuple[int, ...], wanted: int | None = None) -> int:
    """Returns the size of a cell in pixels, after checking that the frame is within its limit."""
    side = max(shape)
    is_small = shape[0] * shape[1] <= 64  # then there can be room for four numbers in each cell
    size = wanted or max(1, min(128, 512 // min(shape), 1024 // side) if is_small else 768 // side)
    if size > 1024 or size * side > MAX_FRAME_SIDE - _PANEL_ROOM:
        raise ValueError(
            f"{side} cells of {size} pixels are over the limit of {MAX_FRAME_SIDE - _PANEL_ROOM} "
            "pixels a side and 1024 a cell; use a smaller cell_size or a shorter map"
        )
    return size


class Painter:
    """Keeps a canvas between frames, so that each frame costs only what changed."""

    def __init__(self) -> None:
        self._layout: object = None

    def paint(self, scene: Scene) -> Frame:
        """Returns a new array with the scene on it."""
        overlay = scene.overlay
        panels = overlay and (len(overlay.hints), overlay.episode is None)
        layout = (scene.desc.shape, scene.desc.tobytes(), scene.physics, scene.cell_size, panels)
        if layout != self._layout:
            self._lay_out(scene, panels)
            self._layout = layout
        marks = None
        if overlay and overlay.knowledge:
            marks = self._board.draw_values(overlay.knowledge, overlay.view)
        else:
            self._board.draw_bare()
        if overlay and self._panels:
            any_untried = bool(marks and marks.untried[self._board.walkable].any())
            self._panels.draw(
                self._canvas, overlay, scene.physics, marks and marks.scale, any_untried
            )
        frame = self._canvas.copy()
        self._add_figures(frame, scene, has_values=marks is not None)
        return frame

    def _lay_out(self, scene: Scene, panels: tuple[int, bool] | None) -> None:
        size = cell_size_for(scene.desc.shape, scene.cell_size)
        height, width = (size * count for count in scene.desc.shape)
        self._panels = Panels(width, height, *panels) if panels else None
        around = self._panels
        self._left, self._top = (around.left, around.top) if around else (0, 0)
        self._canvas = np.full(
            (around.height, around.width, 3) if around else (height, width, 3), NIGHT, np.uint8
        )
        pixels = self._canvas[self._top : self._top + height, self._left : self._left + width]
        self._board = Board(pixels, scene.desc, scene.physics, size)
        goals = np.flatnonzero(cells_with(scene.desc, "G")).tolist()
        self._flags = goals if size < _SMALLEST_FIGURE // 2 and len(goals) <= _MOST_FLAGS else []

    def _add_figures(self, frame: Frame, scene: Scene, *, has_values: bool) -> None:
        size, inner = self._board.size, self._board.inner

        def corner(state: int) -> tuple[int, int]:
            row, col = divmod(int(state), scene.desc.shape[1])
            return self._left + col * size, self._top + row * size

        for x, y in map(corner, self._flags):
            flag = art.tile("G", _SMALLEST_FIGURE)
            assert flag is not None
            stamp_centred(frame, flag, x + inner / 2, y + inner / 2)
        overlay = scene.overlay
        if (
            has_values
            and overlay
            and overlay.step
            and size >= TRIANGLES
            and VIEWS[overlay.view].per_action
            and self._board.walkable[overlay.step.origin]
        ):
            stamp(
                frame, art.chosen_triangle(inner, overlay.step.action), *corner(overlay.step.origin)
            )
        if scene.state is None:
            return
        x, y = corner(scene.state)
        if overlay and size >= TRIANGLES:
            cell, line = frame[y : y + inner, x : x + inner], max(2, size // 32)
            for edge in (cell[:line], cell[-line:], cell[:, :line], cell[:, -line:]):
                edge[...] = RED if scene.fell else ORANGE
        share, across, down = 0.62, 0.5, 0.5
        if scene.desc.flat[scene.state] == b"G":  # beside the flag
            share, across, down = 0.48, 0.68, 0.7
        elif has_values and size >= FOUR_NUMBERS and not scene.fell:  # between the numbers
            share, down = 0.3, 0.7 if overlay and overlay.view == "value" else 0.5
        walker = art.penguin(max(_SMALLEST_FIGURE, round(inner * share)), scene.fell)
        stamp_centred(frame, walker, x + inner * across, y + inner * down)
