"""Which part of a cell belongs to which action."""

from operator import itemgetter

import numpy as np

from gym_frozenq.lake.actions import DOWN, LEFT, NO_MOVE, RIGHT, UP, Actions, move_of
from gym_frozenq.rendering.pen import Polygon

Box = tuple[float, float, float, float]  # left, top, right and bottom, in a cell of side 1

HEADER = 0.24  # the top of a striped cell, for the state's number and the best action
_NUMBER_PLACES = {LEFT: (0.18, 0.5), DOWN: (0.5, 0.84), RIGHT: (0.82, 0.5), UP: (0.5, 0.16)}
_CORNERS = [(0.71, 0.0, 1.0, 0.27), (0.71, 0.73, 1.0, 1.0)]
_SIDES = {
    LEFT: [(0, 1), (0, 0)],
    UP: [(0, 0), (1, 0)],
    RIGHT: [(1, 0), (1, 1)],
    DOWN: [(1, 1), (0, 1)],
}


def corners_of(box: Box) -> Polygon:
    """Returns a box as a polygon."""
    left, top, right, bottom = box
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)


class CellPlan:
    """A move gets the triangle that it points to, and up to two other actions get a corner each.

    With more other actions than that, or no moves, each action gets a stripe.

    Attributes:
        moves: Each action's move, or `NO_MOVE`.
        boxes: The part of each action that has no triangle.
        is_striped: Whether no action has one.
        parts: Each action's part, clockwise in a cell of side 1. Later ones lie over earlier ones.
    """

    def __init__(self, actions: Actions) -> None:
        self.moves = [move_of(action) for action in actions]
        others = [action for action, move in enumerate(self.moves) if move == NO_MOVE]
        self.is_striped = len(others) > len(_CORNERS) or len(others) == len(actions)
        self.boxes: dict[int, Box] = dict(zip(others, _CORNERS, strict=False))
        if self.is_striped:
            edges = np.linspace(HEADER, 1, len(actions) + 1).tolist()
            self.boxes = {n: (0.0, edges[n], 1.0, edges[n + 1]) for n in range(len(actions))}
        self.parts = {
            action: np.array([*_SIDES[move], (0.5, 0.5)])
            for action, move in sorted(enumerate(self.moves), key=itemgetter(1))
            if action not in self.boxes
        } | {action: corners_of(box) for action, box in self.boxes.items()}

    def number_place(self, action: int) -> tuple[float, float]:
        """Returns the middle of an action's number."""
        if action not in self.boxes:
            return _NUMBER_PLACES[self.moves[action]]
        left, top, right, bottom = self.boxes[action]
        return (left + right) / 2, top + (bottom - top) * (0.5 if self.is_striped else 0.7)
