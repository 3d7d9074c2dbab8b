"""Draws the cells, and keeps them: a new frame redraws only the cells that changed."""

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import NO_MOVE, action_symbol
from gym_frozenq.lake.tiles import GOAL_REWARD, TILES
from gym_frozenq.rendering import art
from gym_frozenq.rendering.cell_plan import HEADER, CellPlan
from gym_frozenq.rendering.colours import GAP, NIGHT, PLAIN_ICE, SEQUENTIAL, SNOW, UNTRIED, ink_on
from gym_frozenq.rendering.phrases import brief, figure, short_figure
from gym_frozenq.rendering.scene import Frame, Knowledge, Scene
from gym_frozenq.rendering.sprites import Sprite, blend, lettering, stamp, stamp_centred
from gym_frozenq.rendering.views import Marks, mark, view_of

# The least cell size, in pixels, at which each kind of detail is still readable
FOUR_NUMBERS, ONE_NUMBER, TRIANGLES, ARROWS, GRID_LINES = 56, 36, 20, 10, 8

_ROOMY = 100  # pixels: in smaller cells, four numbers are written short
_THINNEST_STRIPE = 10  # pixels, for a number
_BATCH_PIXELS = 1 << 20


class Board:
    """The cells of one map at one size, drawn onto `pixels`.

    Attributes:
        gap: The width of the line to the right of and below each cell.
        inner: A cell's size without that line.
    """

    def __init__(self, pixels: Frame, scene: Scene, size: int) -> None:
        rows, columns = scene.desc.shape
        self.gap = 0 if size < GRID_LINES else max(1, size // 42)
        self.size, self.inner = size, size - self.gap
        self._physics, self._letters = scene.physics, scene.desc.ravel().view(np.uint8).copy()
        self.walkable, self.plan = scene.walkable(), CellPlan(scene.actions)
        self._symbols = [action_symbol(action) for action in scene.actions]
        self._number_places = [self.plan.number_place(n) for n in range(len(scene.actions))]
        self._numbered = len(scene.scenery.numbered)
        self._is_ice = not self._numbered and scene.scenery.walker == "penguin"
        self._cells = pixels.reshape(rows, size, columns, size, 3).swapaxes(1, 2)
        self._regions = self.plan.regions(size, self.inner)
        self._drawn: tuple[object, Marks, NDArray[np.uint8]] | None = None
        self._is_bare = False

    def draw_bare(self) -> None:
        """Draws the lake with no values on it."""
        if not self._is_bare:
            codes = np.full((len(self._letters), 1), PLAIN_ICE, np.uint8)
            self._redraw(np.arange(len(codes)), codes, None)
            self._drawn, self._is_bare = None, True

    def draw_values(self, known: Knowledge, name: str) -> Marks:
        """Draws a view of the tables, in as much detail as the cells have room for."""
        view = view_of(known, name)
        numbers = self.size >= (FOUR_NUMBERS if view.per_action else ONE_NUMBER)
        room = {"triangles": self.size >= TRIANGLES, "arrows": self.size >= ARROWS}
        marks = mark(known, view, self.walkable, numbers=numbers, **room)
        if marks.scale:
            codes = marks.scale.codes(marks.values)
            codes[marks.untried] = UNTRIED
        else:
            codes = np.full(marks.values.shape, PLAIN_ICE, np.uint8)
        style = (view, marks.scale and marks.scale.diverges)
        if self._drawn is None or self._drawn[0] != style:
            changed = np.ones(len(codes), bool)
        else:
            _, old, old_codes = self._drawn
            differs = codes != old_codes
            if marks.has_numbers:
                differs |= marks.values != old.values
            changed = differs.any(axis=1)
            if self.size >= ARROWS:
                changed |= (marks.best != old.best).any(axis=1)
            changed &= self.walkable
        self._drawn, self._is_bare = None, False  # should Ctrl-C stop the drawing half-way
        self._redraw(changed.nonzero()[0], codes, marks)
        self._drawn = (style, marks, codes)
        return marks

    def _redraw(
        self, states: NDArray[np.intp], codes: NDArray[np.uint8], marks: Marks | None
    ) -> None:
        palette = marks.scale.palette if marks and marks.scale else SEQUENTIAL
        batch_size, count = max(1, _BATCH_PIXELS // self.size**2), len(self._symbols)
        for first in range(0, len(states), batch_size):
            batch = states[first : first + batch_size]
            colours = np.empty((len(batch), 2 * count + 2, 3), np.uint8)
            if codes.shape[1] == 1:
                colours[:] = palette[codes[batch]]
            else:
                colours[:, :count] = shades = palette[codes[batch]]
                colours[:, count:-2] = shades + (255 - shades) // 2
                colours[:, -1] = palette[PLAIN_ICE]
            if self._numbered:
                colours[~self.walkable[batch]] = art.SAND
                colours[batch >= self._numbered] = NIGHT
            colours[:, -2] = palette[GAP]
            cells = colours.take(self._regions, axis=1)
            faces = cells[:, : self.inner, : self.inner]
            self._add_tiles(faces, batch, bare=marks is None)
            if marks and self.size >= ARROWS:
                self._add_arrows(faces, batch, marks, colours[:, 0])
            if marks and marks.has_numbers:
                for face, state, shades in zip(faces, batch.tolist(), colours, strict=True):
                    if self.walkable[state]:
                        self._add_numbers(face, state, marks, shades)
            if self._numbered and self.size >= ONE_NUMBER:
                self._add_state_numbers(faces, batch, colours[:, -1])
            self._cells[np.divmod(batch, self._cells.shape[1])] = cells

    def _add_tiles(self, faces: Frame, states: NDArray[np.intp], *, bare: bool) -> None:
        if self.size >= TRIANGLES and bare and self._is_ice:
            _lay(faces, self.walkable[states], art.shine(self.inner))
        if self.size >= TRIANGLES and self._physics.gust is not None:
            _lay(faces, self.walkable[states], art.gusts(self.inner, self._physics.gust))
        letters, prize = self._letters[states], self._physics.reward_schedule[GOAL_REWARD]
        for code in set(letters.tobytes()):
            label = "+" * (prize > 0) + brief(prize) if prize and TILES[chr(code)].wins else ""
            if (drawing := art.tile(chr(code), self.inner, label)) is not None:
                _lay(faces, letters == code, drawing)

    def _add_arrows(
        self, faces: Frame, states: NDArray[np.intp], marks: Marks, ground: Frame
    ) -> None:
        on_disc = marks.values.shape[1] > 1
        if marks.has_numbers:
            share = 0.24 if on_disc else 0.3
        else:
            share = 0.48 if on_disc else 0.6 if self.size >= ONE_NUMBER else 0.85
        size = self.inner - 2 * round(self.inner * (1 - share) / 2)
        left = (self.inner - size) // 2
        top = left + (round(0.2 * self.inner) if marks.has_numbers and not on_disc else 0)
        if on_disc and self.plan.is_striped:
            size = round(HEADER * self.inner)
            left, top = self.inner - size, 0
        middles = faces[:, top : top + size, left : left + size]
        groups: dict[tuple[bytes, bool], list[int]] = {}
        for place in np.flatnonzero(self.walkable[states]).tolist():
            is_dark = not on_disc and ink_on(ground[place]) == SNOW
            groups.setdefault((marks.best[states[place]].tobytes(), is_dark), []).append(place)
        for (best, is_dark), places in groups.items():
            actions = [action for action, is_best in enumerate(best) if is_best]
            moves, ink = tuple(self.plan.moves[each] for each in actions), (NIGHT, SNOW)[is_dark]
            if NO_MOVE in moves:
                symbols = " ".join(self._symbols[each] for each in actions[:3])
                _lay(middles, places, art.badge(size, symbols, ink, on_disc))
            elif moves:
                _lay(middles, places, art.arrows(size, moves, ink, on_disc))

    def _add_numbers(self, face: Frame, state: int, marks: Marks, shades: Frame) -> None:
        values, untried = marks.values[state].tolist(), marks.untried[state].tolist()
        is_single, best, inner = len(values) == 1, marks.best[state].tolist(), self.inner
        usual = round(inner * 0.062) + 7 + inner // 160 * (inner // 32)
        for action, value in enumerate(values):
            text, ink = "·" if untried[action] else figure(value), ink_on(shades[action])
            size, room, (x, y) = usual, 0.355, self._number_places[action]
            box = self.plan.boxes.get(action)
            if is_single:
                size, room, (x, y) = round(inner * 0.2) + 3, 0.9, (0.5, 0.36)
            elif box and self.plan.is_striped:
                height = round((box[3] - box[1]) * inner)
                if height < _THINNEST_STRIPE:
                    return
                size, room, text = min(usual, height - 2), 0.9, f"{self._symbols[action]}: {text}"
            elif not untried[action] and (box or self.size < _ROOMY):
                text = short_figure(value)
            if box and not is_single and not self.plan.is_striped:
                size, room = usual - 3, 0.27
                name = lettering(self._symbols[action], size - 1, ink, True)
                stamp_centred(face, name, x * inner, (y - 0.115) * inner)
            bold = is_single or untried[action] or best[action]
            label = lettering(text, size, ink, bold, round(room * inner))
            stamp_centred(face, label, x * inner, y * inner)

    def _add_state_numbers(self, faces: Frame, states: NDArray[np.intp], ground: Frame) -> None:
        size = max(8, round(0.13 * self.inner))
        for face, state, shade in zip(faces, states.tolist(), ground, strict=True):
            if state < self._numbered:
                stamp(face, lettering(f"s {state}", size, ink_on(shade)), size // 3, size // 4)


def _lay(faces: Frame, which: NDArray[np.bool_] | list[int], sprite: Sprite) -> None:
    faces[which] = blend(faces[which], sprite)
