"""The table of tiles: what each letter of a map does."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.locales import N_, _

Grid = NDArray[np.bytes_]  # rows × columns of single letters, like stock's `desc`

GOAL_REWARD, HOLE_REWARD, STEP_REWARD = range(3)  # places in `reward_schedule`


class Tile(NamedTuple):
    """What happens to an agent that moves onto a tile. Give a lake your own with `tiles=`.

    Attributes:
        name: What the lab calls it.
        reward: The reward for each step that ends here. By default the lake's own.
        ends: Whether the episode is over. With a `reward` above 0, that is a success.
        blocks: Whether the agent stays where it was, as at a wall.
        breaks: Whether it may break, as thin ice does.
        starts: Whether an episode may begin here.
        pays: Without a `reward`, which entry of the lake's `reward_schedule` it pays.

    Example:
        >>> Tile("exit", reward=10, ends=True).wins
        True
    """

    name: str
    reward: float | None = None
    ends: bool = False
    blocks: bool = False
    breaks: bool = False
    starts: bool = False
    pays: int = STEP_REWARD

    @property
    def wins(self) -> bool:
        """Whether ending here is a success."""
        if self.pays == STEP_REWARD:
            return self.ends and (self.reward or 0) > 0
        return self.ends and self.pays == GOAL_REWARD

    @property
    def walkable(self) -> bool:
        """Whether an agent can stand here and choose an action."""
        return not (self.ends or self.blocks)

    def reward_in(self, reward_schedule: Sequence[float]) -> float:
        """Returns what it pays on a lake with that schedule."""
        return float(reward_schedule[self.pays] if self.reward is None else self.reward)


TileTable = Mapping[str, Tile]

TILES = {
    "S": Tile(N_("start"), starts=True),
    "F": Tile(N_("frozen")),
    "H": Tile(N_("hole"), pays=HOLE_REWARD, ends=True),
    "G": Tile(N_("goal"), pays=GOAL_REWARD, ends=True),
    "T": Tile(N_("thin ice"), breaks=True),
    "W": Tile(N_("wall"), blocks=True),
}


def checked_tiles(given: Any) -> dict[str, Tile]:
    """Returns a user's `tiles=` by capital letter. A tile may be in the form that JSON gives it."""
    is_pairs = type(given) is tuple and all(type(x) is tuple and len(x) == 2 for x in given)
    if not (isinstance(given, Mapping | None) or is_pairs):  # `Physics` keeps them as pairs
        raise ValueError(
            _(
                'tiles must be a dict such as {{"A": Tile("exit", reward=10, ends=True)}}, '
                "not {value}",
                value=reprlib.repr(given),
            )
        )
    tiles: dict[str, Tile] = {}
    for key, tile in dict(given or ()).items():
        is_letter = isinstance(key, str) and len(key) == 1 and key.isascii() and key.isalpha()
        if not is_letter or key.upper() in tiles:
            raise ValueError(
                _(
                    "each key of tiles must be another letter from A to Z, and {key!r} is not; "
                    "small letters count as capitals",
                    key=key,
                )
            )
        tiles[key.upper()] = _checked_tile(f"tiles[{key!r}]", tile)
    return tiles


def _checked_tile(place: str, given: Any) -> Tile:
    try:
        tile = Tile(**given) if isinstance(given, Mapping) else Tile._make(given)
    except TypeError:
        tile = None
    if tile is None or not isinstance(tile.name, str):
        raise ValueError(
            _(
                '{place} must be a tile such as Tile("exit", reward=10, ends=True), not {value}',
                place=place,
                value=reprlib.repr(given),
            )
        )
    reward = None if tile.reward is None else checks.number(f"{place}.reward", tile.reward)
    ends, blocks, breaks, starts = (
        bool(checks.one_of(f"{place}.{flag}", getattr(tile, flag), (True, False)))
        for flag in ("ends", "blocks", "breaks", "starts")
    )
    if blocks and (reward or ends or breaks or starts):
        raise ValueError(
            _("{place} blocks, so nobody gets onto it; leave its other settings out", place=place)
        )
    if ends and (breaks or starts):
        raise ValueError(
            _("{place} ends the episode, so it cannot also break or start one", place=place)
        )
    pays = checks.integer(f"{place}.pays", tile.pays, GOAL_REWARD, STEP_REWARD)
    return Tile(tile.name, reward, ends, blocks, breaks, starts, pays)


def per_cell(desc: Grid, trait: Callable[[Tile], object], tiles: TileTable) -> NDArray[Any]:
    """Returns a trait of each cell's tile, in state order."""
    by_code = np.full(256, trait(TILES["F"]))
    by_code[[ord(letter) for letter in tiles]] = [trait(tile) for tile in tiles.values()]
    return by_code.take(desc.ravel().view(np.uint8))


def goal_cells(desc: Grid, tiles: TileTable) -> NDArray[np.bool_]:
    """Returns, in state order, the cells on which an episode ends well."""
    return per_cell(desc, lambda tile: tile.wins, tiles)


def start_cells(desc: Grid, tiles: TileTable) -> NDArray[np.bool_]:
    """Returns, in state order, the cells on which an episode may begin."""
    return per_cell(desc, lambda tile: tile.starts, tiles)


def tile_at(desc: Grid, cell: int, tiles: TileTable) -> Tile:
    """Returns one cell's tile."""
    return tiles[desc.flat[cell].decode()]
