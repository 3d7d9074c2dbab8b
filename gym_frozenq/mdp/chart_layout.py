"""Lays out states that are made of parts: two make a board, and the others make panels."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gym_frozenq.lake.actions import Actions
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import NO_CELL, Layout, ObservationMap
from gym_frozenq.mdp.state_parts import StateParts
from gym_frozenq.rendering.scene import Chart, Scenery

_MOST_PANELS = 16
_WIDE = 4 / 3  # the shape of picture that the panels aim for
_CELLS_A_LINE = 28  # with more across, a line of text takes more than one cell


class _Grid:
    """Where the panels and their states lie among the cells of one picture.

    Attributes:
        axes: The two parts that make a board: its rows and its columns.
        others: The other parts.
        pages: The states of each picture, as pictures × panels × rows × columns.
        gap: How many cells a line of text takes.
        corners: The row and the column of each panel's first cell.
        shape: The rows and columns of cells.
    """

    def __init__(self, sizes: tuple[int, ...], shown: list[range]) -> None:
        by_size = sorted(range(len(sizes)), key=lambda part: -sizes[part])
        self.axes, self.others = sorted(by_size[:2]), sorted(by_size[2:])
        states = np.arange(math.prod(sizes)).reshape(sizes)[np.ix_(*shown)]
        rows, columns = (len(shown[part]) for part in self.axes)
        count = states.size // (rows * columns)
        count = count if count <= _MOST_PANELS else 1
        self.pages = states.transpose(self.others + self.axes).reshape(-1, count, rows, columns)

        across = min(
            range(1, count + 1),
            key=lambda n: max(n * (columns + 2) / _WIDE, math.ceil(count / n) * (rows + 4)),
        )
        down = math.ceil(count / across)
        self.gap = gap = math.ceil(max(across * columns, down * rows) / _CELLS_A_LINE)
        # Two lines of text go above a panel, two below it, and one to its left.
        height, width = rows + 4 * gap, columns + gap
        self.corners = [
            (n // across * height + 2 * gap, n % across * width + gap) for n in range(count)
        ]
        self.shape = down * height, across * width

    def cells(self, page: int) -> Indices:
        """Returns each cell's state in one picture, or `NO_CELL` between the panels."""
        cells, (rows, columns) = np.full(self.shape, NO_CELL), self.pages.shape[2:]
        for (top, left), states in zip(self.corners, self.pages[page], strict=True):
            cells[top : top + rows, left : left + columns] = states
        return cells.ravel()


@dataclass(frozen=True, eq=False)
class ChartLayout(Layout):
    """The two largest parts make the board. With too many panels, a picture has only one."""

    grid: _Grid = field(kw_only=True)
    state_parts: StateParts = field(kw_only=True)
    has_cells = False

    @classmethod
    def of(cls, seen: ObservationMap, parts: StateParts, actions: Actions) -> "ChartLayout":
        """Lays out all the observations that have these parts."""
        grid = _Grid(parts.sizes, cls.shown(parts))
        desc = np.full(grid.shape, b"F")
        return cls(desc, actions, observation_map=seen, grid=grid, state_parts=parts)

    @staticmethod
    def shown(parts: StateParts) -> list[range]:
        """Returns the values of each part that are drawn, counted from its first."""
        return [range(size) for size in parts.sizes]

    def part_name(self, part: int) -> str:
        """Returns the name of an axis."""
        return self.state_parts.parts[part].name

    def label(self, part: int, place: int) -> str:
        """Returns the name of one of a part's values."""
        return str(self.state_parts.parts[part].first + place)

    def title(self, places: dict[int, int]) -> str:
        """Returns a panel's title, from the value of each part that is no axis."""
        values = ", ".join(self.label(part, place) for part, place in places.items())
        return f"{self.part_name(*places)} = {values}" if len(places) == 1 else values

    def note(self, state: int) -> str:  # noqa: D102
        names = list(map(self.part_name, self.grid.others))  # too long for each panel's title
        return _("panels: {parts}", parts=", ".join(names)) if len(names) > 1 else ""

    @property
    def n_states(self) -> int:  # noqa: D102
        return self.state_parts.n_states

    @cached_property
    def live(self) -> Mask:  # noqa: D102
        return np.ones(self.n_states, bool)

    @cached_property
    def goals(self) -> None:  # noqa: D102
        return None

    @cached_property
    def _places(self) -> Indices:
        """Each state's place in `grid.pages`, or `NO_CELL` if it is not drawn."""
        places = np.full(self.n_states, NO_CELL)
        places[self.grid.pages.ravel()] = np.arange(self.grid.pages.size)
        return places

    def _page_of(self, state: int) -> int:
        return max(0, int(self._places[state]) // self.grid.pages[0].size)

    def cell_of(self, state: int) -> int:  # noqa: D102
        if self._places[state] == NO_CELL:
            return NO_CELL
        __, panel, row, column = np.unravel_index(self._places[state], self.grid.pages.shape)
        top, left = self.grid.corners[panel]
        return int((top + row) * self.grid.shape[1] + left + column)

    def states_shown_with(self, state: int) -> Indices:  # noqa: D102
        cells = self.grid.cells(self._page_of(state))
        return np.where(cells == NO_CELL, state, cells)

    def tags_shown_with(self, state: int) -> range:  # noqa: D102
        return range(0)  # the axes say more than a row's number would

    def name_of(self, state: int) -> str:  # noqa: D102
        places = np.unravel_index(state, self.state_parts.sizes)
        return f"({', '.join(self.label(part, int(n)) for part, n in enumerate(places))})"

    def scenery(self, state: int) -> Scenery:  # noqa: D102
        grid, shown, page = self.grid, self.shown(self.state_parts), self._page_of(state)
        cells, axes = grid.cells(page), list[Any]()
        for part in grid.axes:
            axes += self.part_name(part), tuple(self.label(part, n) for n in shown[part])
        places = np.unravel_index(grid.pages[page, :, 0, 0], self.state_parts.sizes)
        panels = tuple(
            (self.title({part: int(places[part][n]) for part in grid.others}), *corner)
            for n, corner in enumerate(grid.corners)
        )
        cells[~self.live[cells]] = NO_CELL
        chart = Chart._make([*axes, panels, grid.gap, tuple(cells.tolist())])
        return Scenery(numbered=(cells != NO_CELL).tobytes(), chart=chart)


class BlackjackLayout(ChartLayout):
    """Gymnasium's Blackjack. A state is the player's sum, the dealer's card and a usable ace."""

    ACTIONS = ("stick", "hit")

    @staticmethod
    def shown(parts: StateParts) -> list[range]:  # noqa: D102
        return [range(21, 3, -1), range(1, 11), range(2)]

    @cached_property
    def live(self) -> Mask:  # noqa: D102
        total, card, ace = np.indices(self.state_parts.sizes).reshape(3, -1)
        return np.asarray((total >= np.where(ace, 12, 4)) & (total <= 21) & (card >= 1))

    def part_name(self, part: int) -> str:  # noqa: D102
        return _("Dealer's card") if part else _("Player's sum")

    def label(self, part: int, place: int) -> str:  # noqa: D102
        return "A" if part == place == 1 else str(place)

    def title(self, places: dict[int, int]) -> str:  # noqa: D102
        return _("Usable ace") if places[2] else _("No usable ace")
