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
    pays: int = STEP_REWARD  # which entry of the lake's `reward_schedule` is its reward
    ends: bool = False  # the episode is over
    blocks: bool = False  # the walker stays where they were
    breaks: bool = False  # becomes a fall with the lake's `break_chance`
    starts: bool = False  # an episode may begin here

    @property
    def wins(self) -> bool:
        """Whether ending here is a success: the tile ends the episode with the goal's reward."""
        return self.ends and self.pays == GOAL_REWARD

    @property
    def walkable(self) -> bool:
        """Whether a walker can stand here and choose an action."""
        return not (self.ends or self.blocks)


TILES = {
    "S": Tile("start", starts=True),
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
    return by_code.take(desc.ravel().view(np.uint8))


def goal_cells(desc: Grid) -> NDArray[np.bool_]:
    """Returns, in state order, the cells on which an episode ends well."""
    return per_cell(desc, lambda tile: tile.wins)


def start_cells(desc: Grid) -> NDArray[np.bool_]:
    """Returns, in state order, the cells on which an episode may begin."""
    return per_cell(desc, lambda tile: tile.starts)


def tile_at(desc: Grid, cell: int) -> Tile:
    """Returns one cell's tile."""
    return TILES[desc.flat[cell].decode()]
