"""The rules of `dynamics.py`, in a form that serves every map of one size.

Building a map's own arrays takes longer than a short episode. But a step has two parts, and neither
depends on the map: the move aims at a cell, and that cell's tile says what happens.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.actions import RIGHT
from gym_frozenq.lake.dynamics import LakeArrays, build_arrays
from gym_frozenq.lake.map_family import GOAL_CODE, MAP_CODES
from gym_frozenq.lake.outcomes import LOST, WON
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.transitions import Floats, Mask


class OpenBoard(NamedTuple):
    """The two parts of a step. The last three are indexed by the code of the tile aimed at.

    Attributes:
        aims: The transitions of a board that is all ice.
        enters: Whether the walker moves onto the tile, and does not stay.
        reward: The reward.
        ending: A code from `lake.outcomes`.
    """

    aims: LakeArrays
    enters: Mask
    reward: Floats
    ending: NDArray[np.uint8]

    @classmethod
    def of(cls, side: int, physics: Physics) -> "OpenBoard":
        """Reads the second part off lakes of two cells, with one step onto each tile."""
        aims = build_arrays(np.full((side, side), b"F"), physics)
        board = cls(aims, np.zeros(256, bool), np.zeros(256), np.zeros(256, np.uint8))
        calm, step = replace(physics, is_slippery=False, wind=None), (0, RIGHT, 0)
        for code in MAP_CODES:
            pair = build_arrays(np.array([[b"F", bytes([code])]]), calm)
            board.enters[code], board.reward[code] = pair.next_state[step] == 1, pair.reward[step]
            board.ending[code] = pair.done[step] * (WON if code == GOAL_CODE else LOST)
        return board
