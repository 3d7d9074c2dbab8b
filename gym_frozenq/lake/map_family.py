"""Endless solvable maps, each named by a seed, and made many at a time.

The only randomness is a hash in integer arithmetic, so a seed names the same map with any NumPy and
on any machine. People publish results by these seeds: no change here may alter a map.
"""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.lake.maps import parse_map
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.locales import _

Maps = NDArray[np.uint8]  # maps × rows × columns of the letters' codes
Seeds = NDArray[np.int64]
_Words = NDArray[np.uint64]

START_CODE, ICE_CODE, HOLE_CODE, GOAL_CODE, WALL_CODE = MAP_CODES = b"SFHGW"
_LAST_SEED = 2**63 - 1
_LARGEST_SIDE = 64
_SPLITS = ("train", "test", "all")
_CELLS_AT_ONCE = 1 << 22
_CELLS_WORTH_A_ROUND = 1 << 13  # NumPy takes about as long over fewer


def hashed(keys: NDArray[np.integer[Any]] | int, counters: NDArray[np.integer[Any]]) -> _Words:
    """Returns the numbers that SplitMix64 gives at these places of each key's stream.

    >>> hex(hashed(0, np.arange(1))[0])
    '0xe220a8397b1dcdaf'
    """
    steps = (counters.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    words: _Words = np.asarray(keys, np.uint64) + steps
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words ^= words >> np.uint64(shift)
        words *= np.uint64(factor)
    words ^= words >> np.uint64(31)
    return words


def checked_seeds(name: str, given: Any) -> Seeds:
    """Returns a user's seed, or list of seeds, as an array."""
    seeds = given if np.ndim(given) == 1 and len(given) else [given]
    return np.array([checks.integer(name, seed, 0, _LAST_SEED) for seed in seeds], np.int64)


@dataclass(frozen=True)
class MapFamily:
    """All the maps for one choice of sizes, ice and split.

    Attributes:
        smallest, largest: The sides. Walls fill a smaller map up, on the right and below.
        p: The chance that a cell is frozen.
        split: "all", or one of the halves "train" and "test".

    Example:
        >>> MapFamily.of(3, 0.8, "all").maps(np.array([0])).tobytes()
        b'HFFSFFHHG'
    """

    smallest: int
    largest: int
    p: float
    split: str

    @classmethod
    def of(cls, map_size: object, p: object, split: str) -> "MapFamily":
        """Checks a user's arguments."""
        sides = map_size if isinstance(map_size, tuple | list) else (map_size, map_size)
        checked = [checks.integer("map_size", side, 2, _LARGEST_SIDE) for side in sides]
        if len(checked) != 2 or checked[0] > checked[1]:
            raise ValueError(
                _(
                    "map_size must be one side, or the smallest and the largest, not {value}",
                    value=map_size,
                )
            )
        smallest, largest = checked
        return cls(
            smallest, largest, checks.fraction("p", p), checks.one_of("split", split, _SPLITS)
        )

    def checked_map(self, desc: object) -> Maps:
        """Returns a user's own map, filled up with walls, if an observation can show it."""
        codes, side = parse_map(desc).view(np.uint8), self.largest
        is_known = np.isin(codes, list(MAP_CODES)).all() and (codes == START_CODE).sum() == 1
        if not is_known or max(codes.shape) > side:
            raise ValueError(
                _(
                    "desc must fit into {side} x {side} cells, and have one S and no other "
                    "letters than F, H, G and W",
                    side=side,
                )
            )
        return np.pad(codes, [(0, side - n) for n in codes.shape], constant_values=WALL_CODE)

    def maps(self, seeds: Seeds) -> Maps:
        """Returns the map of each seed."""
        keys, for_side = hashed(seeds, np.arange(2)[:, None])
        sides = self.smallest + _below(for_side, self.largest - self.smallest + 1)
        maps = np.full((len(seeds), self.largest, self.largest), WALL_CODE, np.uint8)
        for side in np.flatnonzero(np.bincount(sides)).tolist():
            chosen = np.flatnonzero(sides == side)
            maps[chosen, :side, :side] = self._first_good(keys[chosen], side)
        return maps

    def _first_good(self, keys: _Words, side: int) -> Maps:
        """Draws again until a map is solvable and in the split, so that all such stay as likely."""
        maps = np.empty((len(keys), side * side), np.uint8)
        waiting, tried = np.arange(len(keys)), 0
        while waiting.size:
            cells = waiting.size * side * side
            tries = max(1, min(tried, _CELLS_AT_ONCE // cells), _CELLS_WORTH_A_ROUND // cells // 8)
            drawn = hashed(keys[waiting, None], np.arange(tried, tried + tries)).ravel()
            candidates, is_good = self._candidates(drawn, side)
            is_good = is_good.reshape(-1, tries)
            first = np.arange(waiting.size) * tries + is_good.argmax(axis=1)
            maps[waiting] = candidates.take(first, axis=0)
            waiting, tried = waiting[~is_good.take(first)], tried + tries
        return maps.reshape(-1, side, side)

    def _candidates(self, keys: _Words, side: int) -> tuple[Maps, Mask]:
        size, each = side * side, np.arange(len(keys))
        for_start, for_goal = hashed(keys, np.arange(2)[:, None])
        starts = _below(for_start, size)
        goals = (starts + 1 + _below(for_goal, size - 1)) % size
        # One hash has 16 bits for each of four cells.
        words = hashed(keys[:, None], 2 + np.arange((size + 3) // 4))
        is_hole = words.astype("<u8", copy=False).view("<u2")[:, :size] >= round(self.p * 2**16)
        is_hole[each, starts] = is_hole[each, goals] = False
        is_good = np.ones(len(keys), bool)
        if self.split != "all":
            is_good = _half_of(is_hole, goals) == _SPLITS.index(self.split)
        kept = np.flatnonzero(is_good)
        is_good[kept] = _are_connected(is_hole.take(kept, axis=0), starts[kept], goals[kept], side)
        maps = is_hole.view(np.uint8) * np.uint8(HOLE_CODE - ICE_CODE) + np.uint8(ICE_CODE)
        maps[each, starts], maps[each, goals] = START_CODE, GOAL_CODE
        return maps, is_good


def _below(words: _Words, count: int) -> NDArray[np.int64]:
    return (words % np.uint64(count)).astype(np.int64)


def _half_of(is_hole: Mask, goals: NDArray[np.int64]) -> NDArray[np.int64]:
    """Returns 0 or 1 from the holes and the goal alone, so it holds for every seed, p and range.

    The start does not count. No observation shows it, so a walk from one start would otherwise meet
    the very observations of the other half.
    """
    holes = np.packbits(is_hole, axis=1)
    weights = hashed(0, np.arange(holes.shape[1]))
    return _below(hashed(np.einsum("mc,c->m", holes, weights), goals), 2)


def _are_connected(
    is_hole: Mask, starts: NDArray[np.int64], goals: NDArray[np.int64], side: int
) -> Mask:
    """Floods all the maps at once. A byte holds the same cell of eight of them."""
    each, width = np.arange(len(starts)), (len(starts) + 7) // 8
    is_start = np.zeros((side * side, len(starts)), bool)
    is_start[starts, each] = True
    # With a column of holes on the right, every move is a shift of one flat array, which is fast.
    ice, reached = boards = np.zeros((2, side, side + 1, width), np.uint8)
    for board, cells in zip(boards, (~is_hole.T.copy(), is_start), strict=True):
        board[:, :side] = np.packbits(cells, axis=1).reshape(side, side, width)
    moves = [
        (reached.ravel()[origin], reached.ravel()[target], ice.ravel()[target])
        for shift in (width, (side + 1) * width)
        for origin, target in permutations((np.s_[shift:], np.s_[:-shift]))
    ]
    before = b""
    while before != (before := reached.tobytes()):
        for origins, targets, is_ice in moves:
            np.bitwise_or(targets, origins & is_ice, out=targets)
    at_goals: NDArray[np.uint8] = reached[goals // side, goals % side, each // 8]
    return (at_goals << each % 8 & 128).astype(bool)


def stacked(maps: Maps) -> NDArray[np.bytes_]:
    """Returns one tall lake that holds all the maps, with a row of walls below each."""
    walled = np.pad(maps, ((0, 0), (0, 1), (0, 0)), constant_values=WALL_CODE)
    return walled.reshape(-1, maps.shape[2]).view("S1")
