"""The lake that has a new map in each episode, and shows it in the observation."""

import warnings
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from operator import index
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq import checks
from gym_frozenq.envs.exact_info import BestChances
from gym_frozenq.envs.gym_time_limit import steps_left_after_this_call
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.map_stream import MapBatch, MapStream
from gym_frozenq.envs.observations import make_observer
from gym_frozenq.envs.tabular_env import warn_of_unknown_options
from gym_frozenq.lake.dynamics import build_dynamics, cdf_of
from gym_frozenq.lake.map_family import ICE_CODE, START_CODE, MapFamily, Seeds, checked_seeds
from gym_frozenq.lake.open_board import OpenBoard
from gym_frozenq.lake.outcomes import HOLE, OUTCOMES
from gym_frozenq.lake.physics import IdleSettingWarning, Physics
from gym_frozenq.lake.tiles import Grid
from gym_frozenq.lake.transitions import Floats
from gym_frozenq.locales import _
from gym_frozenq.mdp.p_table import PTable
from gym_frozenq.rendering.display import Display

_WALKABLE = (ICE_CODE, START_CODE)


class ProceduralEnv(gym.Env[Any, Any]):
    """A frozen lake on which each `reset` gives a new solvable map.

    Args:
        render_mode: "human", "ansi" or "rgb_array".
        map_size: A map's side, or the smallest and the largest side.
        p: The chance that a cell is frozen.
        observation: "planes", "local" or "text".
        view_size: The side of the "local" view; by default 5.
        split: "all", or one of the halves "train" and "test".
        maps: How many maps there are, with the seeds from 0 on. With None there is no end.
        exact_info: Whether `info` has `best_success` and `regret`.
        is_slippery: Whether a move may turn out to either side of the one chosen.
        success_rate, reward_schedule, wind, wind_strength: As on any lake.

    Attributes:
        map_seed: The seed of the current map, or -1 for a map that was given as `desc`.
        shown: The current map, as a batch of one.
        only: If set, the maps that a new `stream` draws from, in place of the split's.
        stream: The maps of the episodes to come. The next reset makes one, if there is none.

    Example:
        >>> env = ProceduralEnv(map_size=3)
        >>> planes, info = env.reset(options={"map_seed": 0})
        >>> planes[1].tolist()  # the holes
        [[1, 0, 0], [0, 0, 0], [1, 1, 0]]
    """

    metadata, reset_options = LakeEnv.metadata, LakeEnv.reset_options

    def __init__(
        self,
        render_mode: str | None = None,
        *,
        map_size: int | tuple[int, int] = 4,
        p: float = 0.8,
        observation: str = "planes",
        view_size: int | None = None,
        split: str = "all",
        maps: int | None = None,
        exact_info: bool = False,
        is_slippery: bool = False,
        success_rate: float | None = None,
        reward_schedule: tuple[float, ...] | None = None,
        wind: str | None = None,
        wind_strength: float | None = None,
    ) -> None:
        self.metadata = dict(self.metadata)
        modes = [None, *self.metadata["render_modes"]]
        self.render_mode = checks.one_of("render_mode", render_mode, modes)
        self.family = MapFamily.of(map_size, p, split)
        self.maps = None if maps is None else checks.integer("maps", maps, 1, 2**63)
        self.exact_info = checks.one_of("exact_info", exact_info, (True, False))
        self.nrow = self.ncol = self.family.largest
        given: dict[str, Any] = {
            "is_slippery": is_slippery,
            "success_rate": success_rate,
            "reward_schedule": reward_schedule,
            "wind": wind,
            "wind_strength": wind_strength,
        }
        given = {name: value for name, value in given.items() if value is not None}
        self.physics = Physics(**given)
        self.observer = make_observer(observation, self.ncol, view_size, self.physics)
        self.observation_space, self.action_space = self.observer.space, gym.spaces.Discrete(4)
        self.s: int | None = None
        self.lastaction: int | None = None
        self.fell = False
        self.show(self.maps_of(np.zeros(1, np.int64)))

        idle = {x: need for x, need in self.physics.idle_settings(self.desc).items() if x in given}
        if view_size is not None and observation != "local":
            idle["view_size"] = 'observation="local"'
        for name, need in idle.items():
            message = _("{name} has no effect without {need}.", name=name, need=need)
            warnings.warn(message, IdleSettingWarning, stacklevel=3)
        self._lake_arguments = {name: x for name, x in given.items() if name not in idle}

        # As plain Python, which is faster to index than NumPy.
        self.board = aims, enters, reward, ending = OpenBoard.of(self.ncol, self.physics)
        columns = (cdf_of(aims.prob), aims.next_state, aims.prob, aims.move)
        self._aims = {
            state: tuple(zip(*by_action, strict=True))
            for state, by_action in enumerate(zip(*(x.tolist() for x in columns), strict=True))
        }
        outcomes = np.where(ending, OUTCOMES[ending], "")
        self._tiles = tuple(zip(enters.tolist(), reward.tolist(), outcomes.tolist(), strict=True))
        self.only: MapBatch | None = None
        self.stream: MapStream | None = None
        self._display = Display()

    def maps_of(self, seeds: Seeds) -> MapBatch:
        """Returns the maps that some seeds name."""
        return MapBatch.of(seeds, self.family, self.observer)

    def stream_of(self, draw: float) -> MapStream:
        """Returns the maps of the episodes to come, for a random number from 0 to 1."""
        return MapStream(self.family, self.observer, self.only or self.maps, draw)

    def maps_asked_for(self, options: dict[str, Any]) -> MapBatch | None:
        """Returns the maps that `reset`'s options choose, if they do."""
        warn_of_unknown_options(options, self.reset_options)
        if "desc" in options and "map_seed" in options:
            raise ValueError(_("give either desc or map_seed, not both"))
        if "desc" in options:
            maps = self.family.checked_map(options["desc"])[None]
            return MapBatch(np.full(1, -1), maps, self.observer.backgrounds(maps))
        if "map_seed" in options:
            return self.maps_of(checked_seeds("map_seed", options["map_seed"]))
        return None

    def show(self, batch: MapBatch) -> None:
        """Makes a batch of one map the current one. The walker stays where it is."""
        self.shown, self.map_seed = batch, int(batch.seeds.item())
        self._cells, self._background = batch.maps.tobytes(), batch.backgrounds[0]
        self._desc: Grid | None = None
        self._lake: LakeEnv | None = None
        self._chances: BestChances | None = None

    @contextmanager
    def state_hidden(self) -> Iterator[None]:
        """Makes reading the current map or state raise an `AttributeError`."""
        hidden = {x: vars(self).pop(x) for x in ("s", "lastaction", "map_seed", "_desc", "_lake")}
        try:
            yield
        finally:
            vars(self).update(hidden)

    @property
    def desc(self) -> Grid:
        """The current map. It is another object for each map, and cannot be written to."""
        if self._desc is None:
            self._desc = np.frombuffer(self._cells, "S1").reshape(self.nrow, self.ncol)
        return self._desc

    @desc.setter
    def desc(self, rows: object) -> None:
        raise AttributeError(
            _('the next reset would replace this map; use env.reset(options={{"desc": rows}})')
        )

    @property
    def lake(self) -> LakeEnv:
        """The current map as an ordinary lake. Making it takes longer than a short episode."""
        if self._lake is None:
            self._lake = LakeEnv(desc=self.desc, **self._lake_arguments)
        lake = self._lake
        lake.s, lake.lastaction, lake.fell = self.s, self.lastaction, self.fell
        return lake

    @property
    def P(self) -> PTable:
        """The transitions of the current map. The env follows edits to it until the next reset."""
        return self.lake.P

    @property
    def initial_state_distrib(self) -> Floats:
        """The chance of starting in each state of the current map."""
        return self.lake.start_probs()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts on a new map. `options` may hold its `map_seed` or `desc`, and a `state`."""
        super().reset(seed=seed)
        draw = self.np_random.random()  # one for each reset, as on Gymnasium's own lake
        if seed is not None or self.stream is None:
            self.stream = self.stream_of(draw)
        asked = self.maps_asked_for(options) if options else None
        if asked and len(asked.seeds) > 1:
            raise ValueError(_("one env takes one map_seed; several are for gym.make_vec"))
        self.show(asked or self.stream.take(1))
        self.s, self.lastaction, self.fell = self._cells.index(START_CODE), None, False
        if options and "state" in options:
            self.s = self.lake.checked_start(options["state"])
        info: dict[str, Any] = {"prob": 1.0, "map_seed": self.map_seed}
        if self.exact_info:
            best = self._best_chances().best(self.s, steps_left_after_this_call(self))
            info.update(best_success=best, regret=0.0)
        if self.render_mode == "human":
            self.render()
        return self.observer.one(self._background, self.s), info

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """Moves. `info` has what a lake's has, and the `map_seed`."""
        origin: Any = self.s
        try:
            move = index(action)
            cdf, targets, probs, moves = self._aims[origin][move]
            is_usual = move >= 0 and self._cells[origin] in _WALKABLE
        except (LookupError, TypeError):
            is_usual = False
        if is_usual and (self._lake is None or self._lake.is_unedited):
            picked = bisect_right(cdf, self.np_random.random())
            enters, reward, outcome = self._tiles[self._cells[targets[picked]]]
            state = targets[picked] if enters else origin
            info = {"prob": probs[picked], "move": moves[picked], "map_seed": self.map_seed}
            if outcome:
                info["outcome"] = outcome
        else:  # a mistake, a step after the end, or a `P` that may be edited
            self.lake.np_random = self.np_random
            state, reward, __, __, info = self.lake.step(action)
            info["map_seed"], outcome = self.map_seed, info.get("outcome")
        self.s, self.lastaction, self.fell = state, move, outcome == HOLE
        if self.exact_info:
            chances, left = self._best_chances(), steps_left_after_this_call(self)
            info["regret"] = chances.regret(origin, move, left)
            info["best_success"] = chances.best(state, left)
        if self.render_mode == "human":
            self.render()
        return self.observer.one(self._background, state), reward, bool(outcome), False, info

    def _best_chances(self) -> BestChances:
        edited = None if self._lake is None or self._lake.is_unedited else self._lake.dynamics()
        if self._chances is None or (edited and not self._chances.are_for(edited)):
            self._chances = BestChances(
                self.desc, edited or build_dynamics(self.desc, self.physics)
            )
        return self._chances

    def render(self) -> Any:
        """Returns text or pixels, or shows the lake, as the render mode says."""
        lake = self.lake
        if self.render_mode == "human" and self.s is not None:  # one window for all the maps
            return self._display.show(lake.draw_frame, self.metadata["render_fps"])
        lake.render_mode = self.render_mode
        try:
            return lake.render()
        finally:
            lake.render_mode = None

    def close(self) -> None:
        """Closes the window, if there is one. The next frame opens it again."""
        self._display.close()
