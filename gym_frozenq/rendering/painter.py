"""The one renderer: a scene in, a frame out."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.formats.animations import MAX_FRAME_SIDE
from gym_frozenq.lake.actions import LAKE_ACTIONS, Actions
from gym_frozenq.lake.tiles import goal_cells, tile_at
from gym_frozenq.rendering import art, taxi_art
from gym_frozenq.rendering.board import FOUR_NUMBERS, TRIANGLES, Board
from gym_frozenq.rendering.cell_plan import HEADER
from gym_frozenq.rendering.colours import NIGHT, ORANGE, RED, Colour
from gym_frozenq.rendering.panels import Panels
from gym_frozenq.rendering.scene import Frame, Scene, Step
from gym_frozenq.rendering.sprites import stamp, stamp_centred
from gym_frozenq.rendering.views import Marks

_SMALLEST_FIGURE = 18  # pixels: on a huge lake the penguin and the flag outgrow their cells
_MOST_FLAGS = 20
_PANEL_ROOM = 700  # pixels, at the panels' largest


def cell_size_for(
    shape: tuple[int, ...], wanted: int | None = None, actions: Actions = LAKE_ACTIONS
) -> int:
    """Returns the size of a cell in pixels, after checking that the frame is within its limit."""
    side = max(shape)
    is_small = shape[0] * shape[1] <= 64  # then there can be room for four numbers in each cell
    across = 512 if len(actions) <= 4 else 640
    size = wanted or max(
        1, min(128, across // min(shape), 1024 // side) if is_small else 768 // side
    )
    if size > 1024 or size * side > MAX_FRAME_SIDE - _PANEL_ROOM:
        raise ValueError(
            f"{side} cells of {size} pixels are over the limit of {MAX_FRAME_SIDE - _PANEL_ROOM} "
            "pixels a side and 1024 a cell; use a smaller cell_size or a shorter map"
        )
    return size


class BoardPlace(NamedTuple):
    """Where the board is in a frame. `left`, `top` and a cell's `size` are in pixels."""

    left: int
    top: int
    size: int
    rows: int
    columns: int

    def corner(self, cell: int) -> tuple[int, int]:
        """Returns a cell's top left pixel, as x and y."""
        row, column = divmod(int(cell), self.columns)
        return self.left + column * self.size, self.top + row * self.size

    def cell_at(self, x: float, y: float) -> int | None:
        """Returns the cell under a pixel, or None beside the board."""
        row, column = int((y - self.top) // self.size), int((x - self.left) // self.size)
        is_inside = 0 <= row < self.rows and 0 <= column < self.columns
        return row * self.columns + column if is_inside else None


class Painter:
    """Keeps a canvas between frames, so that each frame costs only what changed.

    Attributes:
        place: Where the board is in the latest frame.
    """

    def __init__(self) -> None:
        self._layout: object = None

    def paint(self, scene: Scene) -> Frame:
        """Returns a new array with the scene on it."""
        overlay = scene.overlay
        panels = overlay and (len(overlay.hints), overlay.episode is None)
        ground = (scene.desc.tobytes(), scene.physics, scene.actions, scene.scenery.numbered)
        layout = (scene.desc.shape, ground, scene.cell_size, panels)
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
            self._panels.draw(self._canvas, scene, marks and marks.scale, any_untried)
        frame = self._canvas.copy()
        self._add_scenery(frame, scene)
        if overlay and overlay.step and marks and marks.values.shape[1] > 1:
            self._outline_action(frame, overlay.step)
        if scene.cell is not None:
            self._add_walker(frame, scene, scene.cell, marks)
        return frame

    def _lay_out(self, scene: Scene, panels: tuple[int, bool] | None) -> None:
        size = cell_size_for(scene.desc.shape, scene.cell_size, scene.actions)
        height, width = (size * count for count in scene.desc.shape)
        self._panels = Panels(width, height, *panels) if panels else None
        around = self._panels
        left, top = (around.left, around.top) if around else (0, 0)
        self._canvas = np.full(
            (around.height, around.width, 3) if around else (height, width, 3), NIGHT, np.uint8
        )
        pixels = self._canvas[top : top + height, left : left + width]
        self._board = Board(pixels, scene, size)
        self.place = BoardPlace(left, top, size, *scene.desc.shape)
        goals = np.flatnonzero(goal_cells(scene.desc)).tolist()
        self._flags = goals if size < _SMALLEST_FIGURE // 2 and len(goals) <= _MOST_FLAGS else []

    def _add_scenery(self, frame: Frame, scene: Scene) -> None:
        size, inner = self._board.size, self._board.inner
        for cell in self._flags:
            flag = art.tile(scene.desc.flat[cell].decode(), _SMALLEST_FIGURE)
            if flag is not None:
                stamp_centred(frame, flag, *np.add(self.place.corner(cell), inner / 2))
        for x, y in map(self.place.corner, scene.scenery.fences):
            reach = max(1, size // 64)
            frame[y : y + size, x + inner - reach : x + size + reach] = taxi_art.FENCE
        for cell, name in scene.scenery.signs:
            stamp(frame, taxi_art.sign(name, inner), *self.place.corner(cell))

    def _outline_action(self, frame: Frame, step: Step) -> None:
        board, (x, y) = self._board, self.place.corner(step.origin)
        if not board.walkable[step.origin]:
            return
        if box := board.plan.boxes.get(step.action):
            left, top, right, bottom = (round(edge * board.inner) for edge in box)
            _outline(frame[y + top : y + bottom, x + left : x + right], 2, ORANGE)
        else:
            stamp(frame, art.chosen_triangle(board.inner, board.plan.moves[step.action]), x, y)

    def _add_walker(self, frame: Frame, scene: Scene, cell: int, marks: Marks | None) -> None:
        size, inner, (x, y) = self._board.size, self._board.inner, self.place.corner(cell)
        if scene.overlay and size >= TRIANGLES:
            colour = RED if scene.fell else ORANGE
            _outline(frame[y : y + inner, x : x + inner], max(2, size // 32), colour)
        share, across, down = 0.62, 0.5, 0.5
        if tile_at(scene.desc, cell).wins:  # beside the flag
            share, across, down = 0.48, 0.68, 0.7
        elif marks and self._board.plan.is_striped and size >= FOUR_NUMBERS:
            share, across, down = HEADER, 0.6, HEADER / 2
        elif marks and size >= FOUR_NUMBERS and not scene.fell:  # between the numbers
            share, down = 0.3, 0.7 if marks.has_numbers and marks.values.shape[1] == 1 else 0.5
        height, kind = max(_SMALLEST_FIGURE, round(inner * share)), scene.scenery.walker
        if kind == "penguin":
            walker = art.penguin(height, scene.fell)
        else:
            walker = taxi_art.taxi(height, kind == "full taxi")
        stamp_centred(frame, walker, x + inner * across, y + inner * down)


def _outline(area: Frame, line: int, colour: Colour) -> None:
    for edge in (area[:line], area[-line:], area[:, :line], area[:, -line:]):
        edge[...] = colour
