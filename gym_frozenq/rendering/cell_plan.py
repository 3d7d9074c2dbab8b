"""Which part of a cell belongs to which action."""

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import DOWN, LEFT, NO_MOVE, RIGHT, UP, Actions, move_of

Box = tuple[float, float, float, float]  # left, top, right and bottom, in a cell of side 1

HEADER = 0.24  # the top of a striped cell, for the state's number and the best action
_NUMBER_PLACES = {LEFT: (0.195, 0.5), DOWN: (0.5, 0.84), RIGHT: (0.805, 0.5), UP: (0.5, 0.16)}
_CORNERS = [(0.71, 0.0, 1.0, 0.27), (0.71, 0.73, 1.0, 1.0)]


class CellPlan:
    """A move gets the triangle that it points to, and up to two other actions get a corner each.

    With more other actions than that, or no moves, each action gets a stripe.

    Attributes:
        moves: Each action's move, or `NO_MOVE`.
        boxes: The part of each action that has no triangle.
        is_striped: Whether no action has one.
    """

    def __init__(self, actions: Actions) -> None:
        self.moves = [move_of(action) for action in actions]
        others = [action for action, move in enumerate(self.moves) if move == NO_MOVE]
        self.is_striped = len(others) > len(_CORNERS) or len(others) == len(actions)
        self.boxes: dict[int, Box] = dict(zip(others, _CORNERS, strict=False))
        if self.is_striped:
            edges = np.linspace(HEADER, 1, len(actions) + 1).tolist()
            self.boxes = {n: (0.0, edges[n], 1.0, edges[n + 1]) for n in range(len(actions))}

    def number_place(self, action: int) -> tuple[float, float]:
        """Returns the middle of an action's number."""
        if action not in self.boxes:
            return _NUMBER_PLACES[self.moves[action]]
        left, top, right, bottom = self.boxes[action]
        return (left + right) / 2, top + (bottom - top) * (0.5 if self.is_striped else 0.7)

    def regions(self, size: int, inner: int) -> NDArray[np.intp]:
        """Numbers a cell's pixels.

        With n actions, a pixel is 0 to n − 1 in an action's part, n more on that part's lighter
        edge, 2n in the gap between cells, and 2n + 1 where no action is.
        """
        count = len(self.moves)
        regions = np.full((size, size), 2 * count + 1)
        y, x = np.indices((size, size)) - (inner - 1) / 2
        sides = np.where(abs(x) > abs(y), np.where(x < 0, LEFT, RIGHT), np.where(y < 0, UP, DOWN))
        for action, move in enumerate(self.moves):
            if action not in self.boxes:
                regions = np.where(sides == move, action + count * (abs(x) == abs(y)), regions)
        for action, box in self.boxes.items():
            left, top, right, bottom = (round(edge * inner) for edge in box)
            regions[top:bottom, left:right] = action + count
            regions[top + (top > 0) : bottom - (0 in box[1:]), left + (left > 0) : right] = action
        regions[inner:], regions[:, inner:] = 2 * count, 2 * count
        return regions
