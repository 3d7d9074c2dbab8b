"""Draws the cells, and keeps them: a new frame redraws only the cells that changed."""

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import DOWN, LEFT, RIGHT, UP
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import GOAL_REWARD, Grid, per_cell
from gym_frozenq.rendering import art
from gym_frozenq.rendering.colours import GAP, NIGHT, PLAIN_ICE, SEQUENTIAL, SNOW, UNTRIED, ink_on
from gym_frozenq.rendering.phrases import brief, figure, short_figure
from gym_frozenq.rendering.scene import Frame, Knowledge
from gym_frozenq.rendering.sprites import Sprite, blend, lettering, stamp_centred
from gym_frozenq.rendering.views import VIEWS, Marks, mark

# The least cell size, in pixels, at which each kind of detail is still readable
FOUR_NUMBERS, ONE_NUMBER, TRIANGLES, ARROWS, GRID_LINES = 56, 36, 20, 10, 8

_NUMBER_PLACES = {LEFT: (0.195, 0.5), DOWN: (0.5, 0.84), RIGHT: (0.805, 0.5), UP: (0.5, 0.16)}
_ROOMY = 100  # pixels: in smaller cells, four numbers are written short
_BATCH_PIXELS = 1 << 20


class Board:
    """The cells of one map at one size, drawn onto `pixels`.

    Attributes:
        gap: The width of the line to the right of and below each cell.
        inner: A cell's size without that line.
    """

    def __init__(self, pixels: Frame, desc: Grid, physics: Physics, size: int) -> None:
        self.gap = 0 if size < GRID_LINES else max(1, size // 42)
        self.size, self.inner = size, size - self.gap
        self._physics, self._letters = physics, desc.ravel().view(np.uint8).copy()
        self.walkable = per_cell(desc, lambda tile: tile.walkable)
        self._cells = pixels.reshape(desc.shape[0], size, desc.shape[1], size, 3).swapaxes(1, 2)
        self._regions = self._lay_out_regions()
        self._drawn: tuple[object, Marks, NDArray[np.uint8]] | None = None
        self._is_bare = False

    def _lay_out_regions(self) -> NDArray[np.intp]:
        """Numbers a cell's pixels: 0-3 an action's triangle, 4-7 its lighter edge, 8 the gap."""
        y, x = np.indices((self.size, self.size)) - (self.inner - 1) / 2
        regions = np.where(abs(x) > abs(y), np.where(x < 0, LEFT, RIGHT), np.where(y < 0, UP, DOWN))
        regions += 4 * (abs(x) == abs(y))
        regions[self.inner :], regions[:, self.inner :] = 8, 8
        return regions

    def draw_bare(self) -> None:
        """Draws the lake with no values on it."""
        if not self._is_bare:
            codes = np.full((len(self._letters), 1), PLAIN_ICE, np.uint8)
            self._redraw(np.arange(len(codes)), codes, None)
            self._drawn, self._is_bare = None, True

    def draw_values(self, known: Knowledge, view: str) -> Marks:
        """Draws a view of the tables, in as much detail as the cells have room for."""
        numbers = self.size >= (FOUR_NUMBERS if VIEWS[view].per_action else ONE_NUMBER)
        marks = mark(known, view, self.walkable, triangles=self.size >= TRIANGLES, numbers=numbers)
        codes = marks.scale.codes(marks.values)
        codes[marks.untried] = UNTRIED
        style = (view, marks.scale.diverges)
        if self._drawn is None or self._drawn[0] != style:
            changed = np.ones(len(codes), bool)
        else:
            _, old, old_codes = self._drawn
            differs = codes != old_codes
            if marks.has_numbers:
                differs |= marks.values != old.values
            changed = differs.any(axis=1)
            if self.size >= ARROWS:
                changed |= marks.best != old.best
            changed &= self.walkable
        self._drawn, self._is_bare = None, False  # should Ctrl-C stop the drawing half-way
        self._redraw(changed.nonzero()[0], codes, marks)
        self._drawn = (style, marks, codes)
        return marks

    def _redraw(
        self, states: NDArray[np.intp], codes: NDArray[np.uint8], marks: Marks | None
    ) -> None:
        palette = marks.scale.palette if marks else SEQUENTIAL
        batch_size = max(1, _BATCH_PIXELS // self.size**2)
        for first in range(0, len(states), batch_size):
            batch = states[first : first + batch_size]
            colours = np.empty((len(batch), 9, 3), np.uint8)
            colours[:, :4] = colours[:, 4:8] = palette[codes[batch]]
            colours[:, 8] = palette[GAP]
            if codes.shape[1] == 4:
                colours[:, 4:8] += (255 - colours[:, 4:8]) // 2
            cells = colours.take(self._regions, axis=1)
            faces = cells[:, : self.inner, : self.inner]
            self._add_tiles(faces, batch, bare=marks is None)
            if marks and self.size >= ARROWS:
                self._add_arrows(faces, batch, marks, colours[:, 0])
            if marks and marks.has_numbers:
                for face, state, shades in zip(faces, batch.tolist(), colours, strict=True):
                    if self.walkable[state]:
                        self._add_numbers(face, state, marks, shades)
            self._cells[np.divmod(batch, self._cells.shape[1])] = cells

    def _add_tiles(self, faces: Frame, states: NDArray[np.intp], *, bare: bool) -> None:
        if self.size >= TRIANGLES and bare:
            _lay(faces, self.walkable[states], art.shine(self.inner))
        if self.size >= TRIANGLES and self._physics.gust is not None:
            _lay(faces, self.walkable[states], art.gusts(self.inner, self._physics.gust))
        letters, prize = self._letters[states], self._physics.reward_schedule[GOAL_REWARD]
        for code in set(letters.tobytes()):
            label = "+" * (prize > 0) + brief(prize) if chr(code) == "G" and prize else ""
            if (drawing := art.tile(chr(code), self.inner, label)) is not None:
                _lay(faces, letters == code, drawing)

    def _add_arrows(
        self, faces: Frame, states: NDArray[np.intp], marks: Marks, ground: Frame
    ) -> None:
        on_disc = marks.values.shape[1] == 4
        share = (
            (0.24 if on_disc else 0.3)
            if marks.has_numbers
            else 0.48
            if on_disc
            else 0.6
            if self.size >= ONE_NUMBER
            else 0.85
        )
        size = self.inner - 2 * round(self.inner * (1 - share) / 2)
        left = (self.inner - size) // 2
        top = left + (round(0.2 * self.inner) if marks.has_numbers and not on_disc else 0)
        middles = faces[:, top : top + size, left : left + size]
        kinds = marks.best[states] * self.walkable[states]
        if not on_disc:
            kinds += np.array([16 * (ink_on(each) == SNOW) for each in ground], np.uint8)
        for kind in set(kinds.tobytes()) - {0, 16}:
            _lay(
                middles,
                kinds == kind,
                art.arrows(size, kind % 16, SNOW if kind > 16 else NIGHT, on_disc),
            )

    def _add_numbers(self, face: Frame, state: int, marks: Marks, shades: Frame) -> None:
        values, untried = marks.values[state].tolist(), marks.untried[state].tolist()
        is_single, best = len(values) == 1, int(marks.best[state])
        size = (
            round(self.inner * 0.2) + 3
            if is_single
            else round(self.inner * 0.062) + 7 + self.inner // 160 * (self.inner // 32)
        )
        room = round(self.inner * (0.9 if is_single else 0.355))
        for action, value in enumerate(values):
            text = "·" if untried[action] else figure(value)
            if self.size < _ROOMY and not is_single and not untried[action]:
                text = short_figure(value)
            bold = is_single or untried[action] or bool(best >> action & 1)
            x, y = (0.5, 0.36) if is_single else _NUMBER_PLACES[action]
            label = lettering(text, size, ink_on(shades[action]), bold, room)
            stamp_centred(face, label, x * self.inner, y * self.inner)


def _lay(faces: Frame, which: NDArray[np.bool_], sprite: Sprite) -> None:
    faces[which] = blend(faces[which], sprite)
