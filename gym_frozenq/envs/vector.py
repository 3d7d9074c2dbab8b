"""Many copies of one lake, stepped together with NumPy."""

from typing import Any

from gym_frozenq.envs.batched import Array, BatchedEnv
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.lake.tiles import Grid, goal_cells
from gym_frozenq.mdp.model import endings_by_map, start_choices


class LakeVectorEnv(BatchedEnv[LakeEnv]):
    """Copies of a lake that share one map.

    Example:
        >>> import gymnasium as gym
        >>> envs = gym.make_vec("FrozenQ/Classroom-v0", num_envs=3)
        >>> _ = envs.reset(seed=0)
        >>> envs.step([0, 1, 2])[0].tolist()
        [0, 4, 1]
    """

    _make_lake = LakeEnv

    @property
    def desc(self) -> Grid:
        """The map. Assign another of the same size to change it for every copy."""
        return self.lake.desc

    @desc.setter
    def desc(self, rows: Any) -> None:
        self.lake.desc = rows
        self._read_lake()

    def _read_lake(self) -> None:
        dynamics = self.lake.arrays()
        self._use(dynamics)
        goals = goal_cells(self.lake.desc, self.lake.physics.tile_table)
        self._reward = dynamics.reward.ravel()
        self._ending = endings_by_map(dynamics.done, dynamics.next_state, goals).ravel()
        self._starts, self._start_cdf = start_choices(self.lake.start_probs())

    def _begin(self, chosen: Array, options: dict[str, Any], *, is_seeded: bool) -> None:
        self.lake.apply_options(options)
        if "desc" in options or "map_seed" in options:
            self._read_lake()
        self._restart(self._states, chosen)
        if "state" in options:
            self._states[chosen] = self.lake.checked_start(options["state"])

    def _starts_for(self, which: Array) -> Array | int:
        if len(self._starts) == 1:
            return int(self._starts[0])
        draws = self.np_random.random(len(which))
        return self._starts[self._start_cdf.searchsorted(draws, side="right")]

    def _land(self, picked: Array) -> tuple[Array, Array, Array]:
        return self._next_state.take(picked), self._reward.take(picked), self._ending.take(picked)
