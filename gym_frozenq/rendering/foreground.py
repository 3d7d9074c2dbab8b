"""Describes what lies over the cells: signs, the chosen action, marked states and the walker."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from gym_frozenq.lake.tiles import goal_cells, tile_at
from gym_frozenq.rendering import art
from gym_frozenq.rendering.arrangement import Arrangement
from gym_frozenq.rendering.cell_plan import HEADER
from gym_frozenq.rendering.cells import Shading, state_tag
from gym_frozenq.rendering.chart import chart_primitives
from gym_frozenq.rendering.colours import NIGHT, ORANGE, PINK, RED, SNOW, Colour
from gym_frozenq.rendering.primitives import Block, Primitive, Sticker, outline
from gym_frozenq.rendering.scene import Overlay, Scene, Step
from gym_frozenq.rendering.views import ONE_NUMBER, Marks

# In pixels. On a large lake the penguin and the flag outgrow their cells.
_SMALLEST_FIGURE, _SMALLEST_SPOTLIGHT = 18, 36
_GOLD, _VIOLET = (255, 176, 32), (150, 40, 230)
_MOST_FLAGS = 20


class Foreground:
    """The foregrounds of the pictures that share an arrangement."""

    def __init__(self, scene: Scene, arrangement: Arrangement) -> None:
        self._cells, self._corner = arrangement.cells, arrangement.place.corner
        self._size, self._inner = self._cells.size, self._cells.inner
        self._width, self._place = arrangement.width, arrangement.place
        self._large_flags = [*self._flags(scene)]
        self._columns = scene.desc.shape[1]
        self._frame = lru_cache(maxsize=256)(self._new_frame)

    def _flags(self, scene: Scene) -> Iterator[Sticker]:
        tiles = scene.physics.tile_table
        goals = np.flatnonzero(goal_cells(scene.desc, tiles)).tolist()
        if self._size < _SMALLEST_FIGURE // 2 and len(goals) <= _MOST_FLAGS:
            for cell in goals:
                letter = scene.desc.flat[cell].decode()
                if flag := art.tile(letter, tiles[letter]):
                    yield Sticker(flag, *self._square(cell, _SMALLEST_FIGURE))

    def _square(
        self, cell: int, side: int, across: float = 0.5, down: float = 0.5
    ) -> tuple[int, int, int]:
        """Returns the left, top and side of a square with its middle at a place in a cell."""
        x, y = self._corner(cell)
        left, top = x + self._inner * across - side / 2, y + self._inner * down - side / 2
        return round(left), round(top), side

    def primitives(self, scene: Scene, shading: Shading | None) -> Iterator[Primitive]:
        """Yields the pieces, the lowest first."""
        size, inner, overlay = self._size, self._inner, scene.overlay
        marks = shading.marks if shading else None
        # On the diverging ramp, an orange line would be lost among the negative values.
        line = _VIOLET if shading and shading.scale and shading.scale.diverges else ORANGE
        if overlay and (chart := scene.scenery.chart):
            yield from chart_primitives(
                chart, self._place, inner, self._cells.theme, overlay.marked
            )
        yield from self._large_flags
        for x, y in map(self._corner, scene.scenery.fences):
            reach = max(1, size // 64)
            yield Block(art.FENCE, x + inner - reach, y, size - inner + 2 * reach, size)
        for cell, name in scene.scenery.signs:
            yield Sticker(art.sign(name), *self._corner(cell), inner)
        if overlay and overlay.marked:
            yield from self._marked(overlay)
        if overlay and overlay.step and marks and marks.values.shape[1] > 1:
            yield from self._chosen_action(overlay.step, line)
            yield from self._tags_again(overlay.states, overlay.step.origin)
        if scene.cell is not None:
            yield from self._walker(scene, scene.cell, marks, line)

    def _tags_again(self, states: range, *cells: int) -> Iterator[Primitive]:
        """Puts the states' numbers back on top of an outline."""
        for cell in cells:
            if cell < len(states):
                yield from self._cells.tag(states[cell], *self._corner(cell))

    def _marked(self, overlay: Overlay) -> Iterator[Primitive]:
        """Outlines the marked states, and numbers them where their cells have no room to."""
        cells = [overlay.states.index(state) for state in overlay.marked if state in overlay.states]
        line = max(2, self._size // 24)
        for cell in cells:
            yield from outline(
                PINK, *self._square(cell, self._inner + 2 * line), self._inner + 2 * line, line
            )
        for cell in cells if self._size < ONE_NUMBER else ():
            (x, y), tag = self._corner(cell), state_tag(overlay.states[cell], 11)[0]
            left = min(x - line, self._width - tag.width)
            yield from state_tag(overlay.states[cell], 11, left, y - line - tag.height)

    def _chosen_action(self, step: Step, colour: Colour) -> Iterator[Primitive]:
        plan, (x, y) = self._cells.plan, self._corner(step.origin)
        if not self._cells.walkable[step.origin]:
            return
        if box := plan.boxes.get(step.action):
            left, top, right, bottom = (round(edge * self._inner) for edge in box)
            yield from outline(colour, x + left, y + top, right - left, bottom - top, 2)
        else:
            drawing = art.chosen_triangle(plan.moves[step.action], colour, bool(plan.boxes))
            yield Sticker(drawing, x, y, self._inner)

    def _new_frame(self, cell: int, colour: Colour, states: range) -> tuple[Primitive, ...]:
        """Frames the walker's cell, mostly on the grid lines, so that no number is covered."""
        side = 2 * self._size - self._inner + 2
        return (
            *outline(NIGHT, *self._square(cell, side + 2), side + 2, 1),
            *outline(colour, *self._square(cell, side), side, self._size - self._inner + 3),
            *self._tags_again(states, cell, cell + 1, cell + self._columns),
        )

    def _walker(
        self, scene: Scene, cell: int, marks: Marks | None, ring: Colour
    ) -> Iterator[Primitive]:
        size, inner, colour = self._size, self._inner, RED if scene.fell else ring
        if scene.overlay and size >= ONE_NUMBER:
            yield from self._frame(cell, colour, scene.overlay.states)
        share, across, down = 0.8 if scene.overlay else 0.62, 0.5, 0.5
        if tile_at(scene.desc, cell, scene.physics.tile_table).wins:  # beside the flag
            share, across, down = 0.52, 0.7, 0.7
        elif marks and self._cells.plan.is_striped and marks.values.shape[1] > 1:
            share, across, down = HEADER, 0.6, HEADER / 2
        elif marks and marks.has_numbers and not scene.fell:  # in the arrow's place
            _, top, side = self._cells.arrow_square(marks)
            share, down = 0.32 if marks.values.shape[1] > 1 else 0.42, (top + side / 2) / inner
        elif scene.fell:
            share = 0.62
        side, is_penguin = round(inner * share), scene.scenery.walker == "penguin"
        if size < ONE_NUMBER:
            side = max(side, _SMALLEST_SPOTLIGHT if scene.overlay else _SMALLEST_FIGURE)
        if scene.overlay and (size < ONE_NUMBER or not scene.fell):  # it also hides the arrow
            disc = art.spotlight(RED if scene.fell else _GOLD if is_penguin else SNOW)
            yield Sticker(disc, *self._square(cell, side, across, down))
            side = round(0.8 * side)
        is_full = scene.scenery.walker == "full taxi"
        figure = art.penguin(scene.fell) if is_penguin else art.taxi(is_full)
        yield Sticker(figure, *self._square(cell, side, across, down))
