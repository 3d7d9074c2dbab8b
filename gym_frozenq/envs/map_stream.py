"""The maps of the coming episodes, made ahead in blocks."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.envs.observations import Backgrounds, MapObserver
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.map_family import MapFamily, Maps, Seeds, hashed

_ENDLESS = 2**31  # more than any run can use, and a seed still fits every kind of log
_BYTES_AHEAD = 1 << 21


class MapBatch(NamedTuple):
    """Some maps, with the seed and the observer's background of each."""

    seeds: Seeds
    maps: Maps
    backgrounds: Backgrounds

    @classmethod
    def of(cls, seeds: Seeds, family: MapFamily, observer: MapObserver) -> "MapBatch":
        """Makes the maps of some seeds."""
        maps = family.maps(seeds)
        return cls(seeds, maps, observer.backgrounds(maps))

    def part(self, which: slice | list[int] | Indices) -> "MapBatch":
        """Returns some of them."""
        return MapBatch(self.seeds[which], self.maps[which], self.backgrounds[which])


class MapStream:
    """Maps drawn at random. Their order depends on `draw` alone, and not on how many are taken.

    Args:
        family: What the seeds name.
        observer: Makes the backgrounds.
        pool: The maps to draw from, or how many seeds there are from 0 on, or None for no end.
        draw: A random number from 0 to 1.
    """

    def __init__(
        self, family: MapFamily, observer: MapObserver, pool: MapBatch | int | None, draw: float
    ) -> None:
        self._family, self._observer, self._pool = family, observer, pool
        self._key, self._taken = int(draw * 2**53), 0
        self._ahead: MapBatch | None = None
        self._first = self._end = 0  # the places in the stream of the maps that were made ahead

    def take(self, count: int) -> MapBatch:
        """Returns the next maps."""
        if self._ahead is None or self._taken + count > self._end:
            self._ahead = self._make_ahead(count)
        start, self._taken = self._taken - self._first, self._taken + count
        return self._ahead.part(slice(start, start + count))

    def _make_ahead(self, count: int) -> MapBatch:
        # Blocks begin small, for a program that seeds every reset.
        room = _BYTES_AHEAD // self._ahead.backgrounds[:1].nbytes if self._ahead else 0
        room = min(room, _BYTES_AHEAD // 4 // self._family.largest**2, 8 * self._taken)
        self._first, self._end = self._taken, self._taken + count + room
        words, pool = hashed(self._key, np.arange(self._first, self._end)), self._pool
        if isinstance(pool, MapBatch):
            return pool.part(words % np.uint64(len(pool.seeds)))
        seeds = (words % np.uint64(pool or _ENDLESS)).astype(np.int64)
        return MapBatch.of(seeds, self._family, self._observer)
