"""The table of tiles: what each letter of a map does."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Grid = NDArray[np.bytes_]  # rows × columns of single letters, like stock's `desc`

GOAL_REWARD, HOLE_REWARD, STEP_REWARD = range(3)  # places in `reward_schedule`


class Tile(NamedTuple):
    """What happens to a walker who moves onto a tile."""

    name: str
    pays: int = STEP_REWARD
    ends: bool = False  # the episode is over
    blocks: bool = False  # the walker stays where they were
    breaks: bool = False  # becomes a fall with the lake's `break_chance`

    @property
    def walkable(self) -> bool:
        """Whether a walker can stand here and choose an action."""
        return not (self.ends or self.blocks)


TILES = {
    "S": Tile("start"),
    "F": Tile("frozen"),
    "H": Tile("hole", pays=HOLE_REWARD, ends=True),
    "G": Tile("goal", pays=GOAL_REWARD, ends=True),
    "T": Tile("thin ice", breaks=True),
    "W": Tile("wall", blocks=True),
}


def per_cell(desc: Grid, trait: Callable[[Tile], object]) -> NDArray[Any]:
    """Returns a trait of each cell's tile, in state order."""
    by_code = np.full(256, trait(TILES["F"]))
    by_code[[ord(letter) for letter in TILES]] = [trait(tile) for tile in TILES.values()]
    return by_code[desc.ravel().view(np.uint8)]


def cells_with(desc: Grid, letter: str) -> NDArray[np.bool_]:
    """Returns, in state order, which cells hold the letter."""
    return np.equal(desc.ravel().view(np.uint8), ord(letter))
