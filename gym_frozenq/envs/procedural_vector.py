"""Many copies of the procedural lake, each on a map of its own."""

from typing import Any

import numpy as np

from gym_frozenq.envs.batched import Array, BatchedEnv
from gym_frozenq.envs.exact_info import BestChances
from gym_frozenq.envs.map_stream import MapBatch, MapStream
from gym_frozenq.envs.procedural import ProceduralEnv
from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.map_family import START_CODE
from gym_frozenq.locales import _


class ProceduralVectorEnv(BatchedEnv[ProceduralEnv]):
    """Copies that each get a new map when their episode ends.

    `reset` takes one `map_seed` for all of them, or a list with one for each.

    Example:
        >>> import gymnasium as gym
        >>> envs = gym.make_vec("FrozenQ/Procedural-v0", num_envs=3)
        >>> planes, info = envs.reset(options={"map_seed": [5, 6, 7]})
        >>> planes.shape, info["map_seed"].tolist()
        ((3, 4, 4, 4), [5, 6, 7])
    """

    _make_lake, _shares_a_map = ProceduralEnv, False

    def _read_lake(self) -> None:
        self._use(self.lake.board.aims)
        self._copies = np.arange(self.num_envs)
        self._maps = MapBatch._make(x.repeat(self.num_envs, axis=0) for x in self.lake.shown)
        self._first_cells = self._copies * self.lake.desc.size
        self._chances: dict[int, BestChances] = {}
        self._stream: MapStream
        self._asked: MapBatch | None = None

    def _begin(self, chosen: Array, options: dict[str, Any], *, is_seeded: bool) -> None:
        asked = self.lake.maps_asked_for(options)
        if asked and len(asked.seeds) not in (1, self.num_envs):
            raise ValueError(
                _("give one map_seed, or one for each of the {count} copies", count=self.num_envs)
            )
        if is_seeded or not self._has_reset:
            self._stream = self.lake.stream_of(self.np_random.random())
        self._asked = asked and asked.part(chosen % len(asked.seeds))
        self._restart(self._states, chosen)
        for copy in chosen if "state" in options else ():
            self.lake.show(self._maps.part([copy]))
            self._states[copy] = self.lake.lake.checked_start(options["state"])

    def _starts_for(self, which: Array) -> Array:
        new, self._asked = self._asked or self._stream.take(len(which)), None
        seeds, maps, backgrounds = self._maps
        seeds[which], maps[which], backgrounds[which] = new
        for copy in which.tolist() if self.lake.exact_info else ():
            desc = maps[copy].view("S1")
            self._chances[copy] = BestChances(desc, build_dynamics(desc, self.lake.physics))
        return np.flatnonzero(new.maps == START_CODE) % self.lake.desc.size

    def _land(self, picked: Array) -> tuple[Array, Array, Array]:
        board, targets = self.lake.board, self._next_state.take(picked)
        tiles = self._maps.maps.take(self._first_cells + targets).astype(np.intp)
        states = np.where(board.enters.take(tiles), targets, self._states)
        return states, board.reward.take(tiles), board.ending.take(tiles)

    def _observe(self, states: Array) -> Any:
        return self.lake.observer.many(self._maps.backgrounds, self._copies, states)

    def _final_observations(self, states: Array, which: Array) -> Array:
        seen = self.lake.observer.many(self._maps.backgrounds, which, states[which])
        return np.fromiter(seen, object, len(which))

    def _more_info(self, states: Array, actions: Array | None, stepped: Array) -> dict[str, Array]:
        info: dict[str, Array] = {"map_seed": self._maps.seeds.copy()}
        if self.lake.exact_info:
            info["regret"], info["best_success"] = regrets, best = np.zeros((2, self.num_envs))
            for copy, chances in self._chances.items():
                left = self.time_limit and int(self._deadlines[copy]) - self._clock
                if actions is not None and stepped[copy]:
                    regrets[copy] = chances.regret(self._states[copy], actions[copy], left)
                best[copy] = chances.best(states[copy], left)
        return info

    def _frame(self, copy: int) -> Any:
        self.lake.show(self._maps.part([copy]))
        return super()._frame(copy)
