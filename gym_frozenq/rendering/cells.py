"""Describes the cells: the colour of each part, and the drawings and numbers on top."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import NO_MOVE, action_symbol
from gym_frozenq.lake.tiles import HOLE_REWARD, Tile
from gym_frozenq.rendering import art
from gym_frozenq.rendering.cell_plan import HEADER, CellPlan
from gym_frozenq.rendering.colours import (
    BLACK,
    ICE,
    NIGHT,
    PLAIN_ICE,
    SAND,
    SEQUENTIAL,
    SNOW,
    UNTRIED,
    Colour,
    Theme,
    ink_on,
)
from gym_frozenq.rendering.numerals import format_compact, format_on_scale
from gym_frozenq.rendering.primitives import FLUSH_LEFT, Block, Label, Primitive, Sticker, fit
from gym_frozenq.rendering.scales import Scale, Scales
from gym_frozenq.rendering.scene import Frame, Scene
from gym_frozenq.rendering.views import ONE_NUMBER, SMALLEST_WITH_ARROWS, TRIANGLES, Marks

_SLATE = (60, 70, 88)
_GRID_LINES = 8  # the least cell size that has them
_ROOMY = 100  # in smaller cells, four numbers are written short
_THINNEST_STRIPE = 10  # for a number

Detail = tuple[
    Sequence[int], Primitive
]  # a piece, and the places in a batch of the cells that have it


class Shading(NamedTuple):
    """A view's numbers with their scale, which is None if the view has no colours."""

    marks: Marks
    scale: Scale | None

    @property
    def palette(self) -> NDArray[np.uint8]:
        """The colour of each code."""
        return self.scale.palette if self.scale else SEQUENTIAL

    def codes(self) -> NDArray[np.uint8]:
        """Returns each number's place in the palette."""
        if self.scale is None:
            return np.full(self.marks.values.shape, PLAIN_ICE, np.uint8)
        codes = self.scale.codes(self.marks.values)
        codes[self.marks.untried] = UNTRIED
        return codes


def shading_of(marks: Marks | None, scales: Scales) -> Shading | None:
    """Gives a view's numbers their scale."""
    if marks is None:
        return None
    return Shading(marks, scales.of(marks) if marks.view.symbol else None)


@lru_cache(maxsize=1024)
def state_tag(state: int, size: int, x: int = 0, y: int = 0) -> tuple[Block, Label]:
    """Returns a state's number on a white tag, with its top left corner at (x, y)."""
    height, margin = round(1.2 * size), max(1, size // 5)
    number = Label(str(state), x + margin, y + height / 2, size, _SLATE, False, FLUSH_LEFT, SNOW)
    return Block(SNOW, x, y, number.width + 2 * margin, height), number


class Cells:
    """The cells of one map at one size. Pieces are placed from a cell's top left corner.

    Attributes:
        size: From one cell to the next.
        inner: That, less the grid line to the right of and below each cell.
    """

    def __init__(self, scene: Scene, size: int, theme: Theme) -> None:
        self.size, self.theme = size, theme
        self.inner = size - (0 if size < _GRID_LINES else max(1, size // 42))
        self.walkable, self.plan = scene.walkable(), CellPlan(scene.actions)
        self._physics, self._letters = scene.physics, scene.desc.ravel().view(np.uint8).copy()
        self._symbols = [action_symbol(action, scene.actions) for action in scene.actions]
        self._drawings = {
            ord(letter): art.tile(letter, tile, self._reward_label(tile), from_afar=self.inner < 10)
            for letter, tile in scene.physics.tile_table.items()
        }
        self._listed = len(scene.scenery.numbered)
        self._is_ice = not self._listed and scene.scenery.walker == "penguin"
        self._number = lru_cache(maxsize=1024)(self._new_number)

    def colours(self, cells: NDArray[np.intp], shades: Frame) -> Frame:
        """Returns each cell's colour for each column of `shades`, and last that of its ground."""
        colours = np.empty((len(cells), shades.shape[1] + 1, 3), np.uint8)
        colours[:, :-1] = shades
        colours[:, -1] = shades[:, 0] if shades.shape[1] == 1 else SEQUENTIAL[PLAIN_ICE]
        colours[~self.walkable[cells]] = SAND if self._listed else ICE  # these have no values
        if self._listed:
            colours[cells >= self._listed] = self.theme.paper
        return colours

    def details(
        self,
        cells: NDArray[np.intp],
        colours: Frame,
        shading: Shading | None,
        states: range | None,
    ) -> Iterator[Detail]:
        """Yields what lies on a batch of cells. With `states`, each gets its state's number."""
        walkable = self.walkable[cells].nonzero()[0].tolist()
        yield from self._tiles(cells, walkable, is_bare=shading is None)
        if shading and self.size >= SMALLEST_WITH_ARROWS:
            yield from self._arrows(shading.marks, cells, walkable, colours[:, -1])
        if shading and shading.marks.has_numbers:
            for place in walkable:
                for label in self._numbers(shading, int(cells[place]), colours[place].tolist()):
                    yield (place,), label
        if states is not None and self.size >= ONE_NUMBER:
            for place, cell in enumerate(cells.tolist()):
                for primitive in self.tag(states[cell]) if cell < len(states) else ():
                    yield (place,), primitive

    def tag(self, state: int, x: int = 0, y: int = 0) -> tuple[Primitive, ...]:
        """Returns a state's number for the corner of its cell, if there is room."""
        size = max(8, round(0.095 * self.inner))
        return state_tag(state, size, x, y) if self.size >= ONE_NUMBER else ()

    def _tiles(
        self, cells: NDArray[np.intp], walkable: list[int], *, is_bare: bool
    ) -> Iterator[Detail]:
        if self.size >= TRIANGLES and is_bare and self._is_ice:
            yield walkable, Sticker(art.shine(), 0, 0, self.inner)
        if self.size >= TRIANGLES and self._physics.gust is not None:
            yield walkable, Sticker(art.gusts(self._physics.gust), 0, 0, self.inner)
        letters = self._letters[cells]
        for code in sorted(set(letters.tobytes())):
            if drawing := self._drawings[code]:
                yield np.flatnonzero(letters == code).tolist(), Sticker(drawing, 0, 0, self.inner)

    def _reward_label(self, tile: Tile) -> str:
        """Returns what a tile pays, and after a slash what it pays if it breaks, given room."""
        schedule = self._physics.reward_schedule
        rewards = [tile.reward_in(schedule)]
        if tile.breaks and schedule[HOLE_REWARD]:
            rewards.append(schedule[HOLE_REWARD])
        label = "/".join("+" * (each > 0) + format_compact(each) for each in rewards)
        least_size = 40 if tile.ends else max(60, 16 * len(label))
        return label if any(rewards) and not tile.blocks and self.inner >= least_size else ""

    def arrow_square(self, marks: Marks) -> tuple[int, int, int]:
        """Returns the left, the top and the side of the square that a cell's arrow is in."""
        on_disc = marks.values.shape[1] > 1
        if on_disc and self.plan.is_striped:
            size = round(HEADER * self.inner)
            return self.inner - size, 0, size
        if marks.has_numbers:
            share = 0.24 if on_disc else 0.3
        elif self.plan.is_striped:  # a letter is smaller in its square than an arrow
            share = 1.0 if self.size < _ROOMY else 0.6
        else:
            share = 0.48 if on_disc else 0.6 if self.size >= ONE_NUMBER else 0.85
        left = round(self.inner * (1 - share) / 2)
        top = left + (round(0.22 * self.inner) if marks.has_numbers and not on_disc else 0)
        return left, top, self.inner - 2 * left

    def _arrows(
        self, marks: Marks, cells: NDArray[np.intp], walkable: list[int], grounds: Frame
    ) -> Iterator[Detail]:
        on_disc, square = marks.values.shape[1] > 1, self.arrow_square(marks)
        groups: dict[tuple[bytes, bool], list[int]] = {}
        for place in walkable:
            is_dark = not on_disc and ink_on(*grounds[place].tolist()) == SNOW
            groups.setdefault((marks.best[cells[place]].tobytes(), is_dark), []).append(place)
        for (best, is_dark), places in groups.items():
            actions = [action for action, is_best in enumerate(best) if is_best]
            moves = tuple(self.plan.moves[action] for action in actions)
            if NO_MOVE in moves:
                symbols = " ".join(self._symbols[action] for action in actions[:3])
                yield places, Sticker(art.badge(symbols, (BLACK, SNOW)[is_dark], on_disc), *square)
            elif moves:
                yield places, Sticker(art.arrows(moves, (NIGHT, SNOW)[is_dark], on_disc), *square)

    def number_text(self, shading: Shading, cell: int, action: int) -> str:
        """Writes the number of one action or, in a view with one number, that of the cell."""
        marks, plan = shading.marks, self.plan
        if marks.untried.item(cell, action):
            return "·"
        is_small = action in plan.boxes or self.size < _ROOMY
        is_short = is_small and marks.values.shape[1] > 1 and not plan.is_striped
        reach = shading.scale.size if shading.scale else 1
        return format_on_scale(marks.values.item(cell, action), reach, is_short=is_short)

    def _numbers(self, shading: Shading, cell: int, shades: list[list[int]]) -> Iterator[Label]:
        untried, best = shading.marks.untried[cell].tolist(), shading.marks.best[cell].tolist()
        for action in range(len(untried)):
            text, ink = self.number_text(shading, cell, action), ink_on(*shades[action])
            place = action if len(untried) > 1 else None
            yield from self._number(place, text, ink, untried[action] or best[action])

    def _new_number(
        self, action: int | None, text: str, ink: Colour, bold: bool
    ) -> tuple[Label, ...]:
        """Places an action's number or, with no action, the cell's."""
        inner, plan = self.inner, self.plan
        box = None if action is None else plan.boxes.get(action)
        size, room = round(inner * 0.062) + 7 + inner // 160 * (inner // 32), 0.325
        x, y = (0.5, 0.38) if action is None else plan.number_place(action)
        labels = []
        if action is None:
            size, room, bold = round(inner * 0.2) + 3, 0.9, True
        elif box and plan.is_striped:
            height = round((box[3] - box[1]) * inner)
            if height < _THINNEST_STRIPE:
                return ()
            size, room, text = min(size, height - 2), 0.9, f"{self._symbols[action]}: {text}"
        elif box:
            size, room, name = size - 3, 0.27, self._symbols[action]
            labels.append(Label(name, x * inner, (y - 0.115) * inner, size - 1, ink, True))
        text, size = fit(text, size, bold, round(room * inner))
        return (*labels, Label(text, x * inner, y * inner, size, ink, bold))
