"""What there is to draw. The env and the overlay describe it; the painter does the rest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import LAKE_ACTIONS, Actions
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import Grid, per_cell

Frame = NDArray[np.uint8]  # height × width × RGB

Q, VALUES, ACTIONS, CHANCES = "q", "values", "actions", "chances"  # what can have been learnt


class Update(NamedTuple):
    """An agent's update, as a format string and the numbers for its fields.

    Attributes:
        form: `{pair}` is the state and the action, and `{next_pair}` the next ones.
        state, action: What was updated.
        numbers: For the other fields.
        next_pair: The state and the action that the target counted on.
    """

    form: str
    state: int
    action: int
    numbers: dict[str, float]
    next_pair: tuple[int, int] | None = None


class CellTables(NamedTuple):
    """The tables that the views draw from, with a row for each cell.

    Attributes:
        q: Each action's value or, for a policy, its chance.
        untried: The actions that were never tried.
        visits: How often each action was tried.
        optimal: The exact Q-values, for the error view.
        kind: `Q`, `VALUES`, `ACTIONS` or `CHANCES`.
        v: Each cell's value, for `VALUES`.
        chosen: Each cell's action, where ties in `q` do not show it.
        discount: The γ of `optimal`.
        expected: The lowest and the highest value that the env makes likely.
        action_mask: Each cell's own actions, where states have different ones.
        looks_ahead: Whether `VALUES` come with a `q`. That takes the env's `P`.
    """

    q: NDArray[np.float64]
    untried: NDArray[np.bool_] | None = None
    visits: NDArray[np.int64] | None = None
    optimal: NDArray[np.float64] | None = None
    kind: str = Q
    v: NDArray[np.float64] | None = None
    chosen: Indices | None = None
    discount: float | None = None
    expected: tuple[float, float] = (0.0, 0.0)
    action_mask: NDArray[np.bool_] | None = None
    looks_ahead: bool = True


class Step(NamedTuple):
    """The latest step.

    Attributes:
        origin: The cell that it began in.
        action: The action chosen.
        move: The move made, or `NO_MOVE`.
        outcome: How the episode ended, if it did.
        event: The words for a step that no move describes.
    """

    origin: int
    action: int
    move: int
    outcome: str | None
    event: str | None = None


class Overlay(NamedTuple):
    """Everything that the overlay adds to the plain lake.

    Attributes:
        episode: None in a still, which has no lines about a step.
        note: Words for the heading, beside the figures.
        scale: The user's own ends for the colour scale.
        states: Each cell's state.
        marked: The states to point out.
    """

    tables: CellTables | None
    view: str = "q"
    title: str | None = None
    episode: int | None = None
    steps: int = 0
    total_reward: float = 0.0
    epsilon: float | None = None
    step: Step | None = None
    update: Update | None = None
    hints: tuple[str, ...] = ()
    note: str = ""
    theme: str = "dark"
    scale: tuple[float, float] | None = None
    states: range = range(0)
    marked: tuple[int, ...] = ()


class Chart(NamedTuple):
    """The axes of a board whose rows and columns are two parts of the state.

    Attributes:
        row_labels, column_labels: The values along one panel.
        panels: Each panel's title, and the row and the column of its first cell.
        gap: How many cells a line of text takes.
        states: Each cell's state, or -1 where there is none.
    """

    row_name: str
    row_labels: tuple[str, ...]
    column_name: str
    column_labels: tuple[str, ...]
    panels: tuple[tuple[str, int, int], ...]
    gap: int
    states: tuple[int, ...]


class Scenery(NamedTuple):
    """What an env that is no lake shows besides its tiles.

    Attributes:
        walker: Which figure stands for the agent.
        fences: The cells with a wall on their right.
        signs: Pairs of a cell and the name of a sign in it.
        numbered: For an env with no map, a byte for each state: whether the agent acts in it.
        chart: Its axes, if the states are made of parts.
    """

    walker: str = "penguin"
    fences: tuple[int, ...] = ()
    signs: tuple[tuple[int, str], ...] = ()
    numbered: bytes = b""
    chart: Chart | None = None


class Scene(NamedTuple):
    """A map, with the walker in `cell` if that is not None."""

    desc: Grid
    physics: Physics
    cell: int | None
    fell: bool = False
    overlay: Overlay | None = None
    cell_size: int | None = None
    actions: Actions = LAKE_ACTIONS
    scenery: Scenery = Scenery()

    def walkable(self) -> NDArray[np.bool_]:
        """Returns the cells in which an action is chosen."""
        if self.scenery.numbered:
            return np.frombuffer(self.scenery.numbered.ljust(self.desc.size, b"\0"), bool)
        return per_cell(self.desc, lambda tile: tile.walkable, self.physics.tile_table)
