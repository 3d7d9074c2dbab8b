"""The single lake: a twin of Gymnasium's FrozenLake, with wind, walls and thin ice."""

import warnings
from bisect import bisect_right
from collections.abc import Sequence
from operator import index
from typing import Any

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.envs.draws import Draws
from gym_frozenq.envs.registry import Preset
from gym_frozenq.lake.actions import MOVES, NO_MOVE, move_between
from gym_frozenq.lake.dynamics import LakeArrays, build_arrays, cdf_of
from gym_frozenq.lake.maps import STOCK_MAPS, parse_map
from gym_frozenq.lake.outcomes import GOAL, HOLE
from gym_frozenq.lake.physics import IdleSettingWarning, Physics
from gym_frozenq.lake.random_maps import random_map
from gym_frozenq.lake.routes import shortest_walk
from gym_frozenq.lake.tiles import Grid, start_cells, tile_at
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.p_table import PTable, Transition, from_p_table, to_p_table
from gym_frozenq.rendering.display import Display
from gym_frozenq.rendering.scene import Frame, Scene

# One action's cut points and outcomes as plain Python, which is faster to index than NumPy.
_Outcome = tuple[int, float, bool, dict[str, Any]]
_Choices = tuple[list[float], list[_Outcome]]
_MAX_CACHED_STATES = 50_000


class LakeEnv(gym.Env[Any, Any]):
    """A frozen lake. For one seed and the same actions, it does what Gymnasium's own does.

    Args:
        render_mode: "human", "ansi" or "rgb_array".
        desc: The map, as rows of letters in any usual form.
        map_name: "4x4" or "8x8" when there is no `desc`; None draws a random 8x8 map.
        is_slippery: See `Physics`, as for the next two and `**weather`.
        success_rate: On slippery ice, the chance of the chosen move.
        reward_schedule: The rewards for the goal, a hole and any other tile.
        map_size: Draws a random square map with this side.
        map_seed: Fixes the random map.
        **weather: `wind`, `wind_strength` and `break_chance`.

    Example:
        >>> env = LakeEnv(desc=["SG"], is_slippery=False)
        >>> env.reset(seed=0)
        (0, {'prob': 1.0})
        >>> env.step(2)
        (1, 1.0, True, False, {'prob': 1.0, 'move': 2, 'outcome': 'goal'})
    """

    metadata = {"render_modes": ["human", "ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012

    def __init__(
        self,
        render_mode: str | None = None,
        desc: Any = None,
        map_name: str | None = "4x4",
        is_slippery: bool = True,
        success_rate: float = 1.0 / 3.0,
        reward_schedule: tuple[float, ...] = (1, 0, 0),
        *,
        map_size: int | None = None,
        map_seed: int | None = None,
        **weather: Any,
    ) -> None:
        self.draws: Draws | None = None
        self.metadata = dict(self.metadata)
        modes = [None, *self.metadata["render_modes"]]
        self.render_mode = checks.one_of("render_mode", render_mode, modes)
        self.physics = Physics(is_slippery, success_rate, reward_schedule, **weather)
        self.reward_range = (min(self.physics.reward_schedule), max(self.physics.reward_schedule))
        self._map_size = None
        if desc is None and map_size is None and map_name is not None:
            desc = STOCK_MAPS[checks.one_of("map_name", map_name, STOCK_MAPS)]
        elif desc is None:
            self._map_size = 8 if map_size is None else checks.integer("map_size", map_size, 2)
        is_random = desc is None or (map_seed is not None and map_size is None)
        self.lay_out(self._draw_map(map_seed) if is_random else desc)
        self._warn_of_idle_settings(weather, desc is not None and map_size is not None)
        self.observation_space = gym.spaces.Discrete(self.desc.size)
        self.action_space = gym.spaces.Discrete(4)
        self.s: int | None = None
        self.lastaction: int | None = None
        self.fell = False
        self._display = Display()

    def _warn_of_idle_settings(self, weather: dict[str, Any], has_two_maps: bool) -> None:
        # Only of our own arguments: stock accepts an idle success_rate or map_name in silence.
        idle = {
            name: need
            for name, need in self.physics.idle_settings(self.desc).items()
            if name in weather and not isinstance(weather[name], Preset)
        }
        for name, need in idle.items():
            warnings.warn(
                _("{name} has no effect without {need}.", name=name, need=need),
                IdleSettingWarning,
                stacklevel=3,
            )
        if has_two_maps:
            warnings.warn(
                _("map_size has no effect, because desc gives the map."),
                IdleSettingWarning,
                stacklevel=3,
            )

    def _draw_map(self, seed: object) -> list[str]:
        if self._map_size is None:
            raise ValueError(_("map_seed needs a random lake, such as FrozenQ/Random8x8-v0"))
        seed = None if seed is None else checks.integer("map_seed", seed)
        return random_map(self._map_size, seed=seed)

    def change_map(self, map_seed: int) -> None:
        """Draws another random map of the same size."""
        self.lay_out(self._draw_map(map_seed))

    def lay_out(self, desc: Any) -> None:
        """Builds the lake anew from a map of the same size, which undoes any edit of `P`."""
        self.desc: Grid = parse_map(desc)
        self.nrow, self.ncol = self.desc.shape
        if shortest_walk(self.desc) is None:
            warnings.warn(
                _(
                    "The goal is unreachable: holes or walls cut it off from every start, so "
                    "no agent can win. Change some of them to F."
                ),
                stacklevel=2,
            )
        self._dynamics = build_arrays(self.desc, self.physics)
        self._choices: dict[Any, list[_Choices]] = {}
        self._starts: list[int] = np.flatnonzero(start_cells(self.desc)).tolist()
        self._start_cdf = cdf_of(np.ones(len(self._starts)) / len(self._starts)).tolist()
        # Once handed out, these two can be edited at any time, so from then on they rule.
        self._p: PTable | None = None
        self._p_as_cached: dict[Any, list[list[Transition]]] = {}
        self._start_distrib: NDArray[np.float64] | None = None

    @property
    def _np_random(self) -> np.random.Generator | None:
        """Where Gymnasium keeps the generator. Whoever asks finds it where stock's would be."""
        return self.draws.share() if self.draws else None

    @_np_random.setter
    def _np_random(self, rng: np.random.Generator | None) -> None:
        self.draws = Draws(rng, is_private=False) if rng else None

    @property
    def P(self) -> PTable:
        """The table of transitions, built on first use. The lake follows edits to it."""
        if self._p is None:
            self._p = to_p_table(self._dynamics)
        return self._p

    @P.setter
    def P(self, table: PTable) -> None:
        self._p = table

    @property
    def initial_state_distrib(self) -> NDArray[np.float64]:
        """The chance of starting in each state. `reset` follows edits to it."""
        self._start_distrib = self.start_chances()
        return self._start_distrib

    @initial_state_distrib.setter
    def initial_state_distrib(self, chances: Sequence[float]) -> None:
        self._start_distrib = np.asarray(chances, dtype=float)

    def start_chances(self) -> NDArray[np.float64]:
        """Returns the start distribution for reading, which keeps `reset` on its fast path."""
        chances = self._start_distrib
        if chances is None:
            return np.bincount(self._starts, minlength=self.desc.size) / len(self._starts)
        if chances.shape != (self.desc.size,) or not abs(chances.sum() - 1) < 1e-6:
            raise ValueError(
                _(
                    "initial_state_distrib must be {count} chances summing to 1",
                    count=self.desc.size,
                )
            )
        return chances

    @property
    def is_as_built(self) -> bool:
        """Whether `P` was never handed out, so that nobody can have edited it."""
        return self._p is None

    def dynamics(self) -> Transitions:
        """Lists the transitions, with any edits made to `P`."""
        if self.is_as_built:
            return self._dynamics.transitions()
        return from_p_table(self._p, self.desc.size, 4)

    def arrays(self) -> LakeArrays:
        """Returns the same transitions as rectangular arrays."""
        return self._dynamics if self.is_as_built else LakeArrays.of(self.dynamics())

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Starts an episode. `options` may hold a `state` to start in, or a new `map_seed`."""
        if seed is not None or self.draws is None:
            super().reset(seed=seed)
            self.draws = Draws(self.np_random, is_private=True)
        if options and "map_seed" in options:
            self.change_map(options["map_seed"])
        draw = self.draws.ahead.pop() if self.draws.ahead else self.draws.refill()
        if options and "state" in options:
            self.s = self.checked_start(options["state"])
        elif self._start_distrib is None:
            self.s = self._starts[bisect_right(self._start_cdf, draw)]
        else:
            self.s = int(cdf_of(self.start_chances()).searchsorted(draw, side="right"))
        self.lastaction, self.fell = None, False
        if self.render_mode == "human":
            self.render()
        return self.s, {"prob": 1.0}

    def checked_start(self, state: object) -> int:
        """Returns `state` as an int, if a walker can be put there."""
        cell = checks.integer("options['state']", state, 0, self.desc.size - 1)
        if tile_at(self.desc, cell).blocks:
            raise ValueError(
                _("options['state'] is {cell}, a wall; choose another cell", cell=cell)
            )
        return cell

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Moves. `info` has `prob`, the `move` really made and, at the end, the `outcome`."""
        try:
            move = index(action)
            if move < 0 or (self._p is not None and self._was_edited(move)):
                raise IndexError
            cdf, outcomes = self._choices[self.s][move]
        except (LookupError, TypeError):
            move = checks.integer(_("action (0 left, 1 down, 2 right, 3 up)"), action, 0, 3)
            cdf, outcomes = self._cache_choices()[move]
        draws = self.draws or Draws(self.np_random, is_private=False)
        draw = draws.ahead.pop() if draws.ahead else draws.refill()
        state, reward, done, info = outcomes[bisect_right(cdf, draw)]
        self.s, self.lastaction, self.fell = state, move, done and info["outcome"] == HOLE
        if self.render_mode == "human":
            self.render()
        return state, reward, done, False, info.copy()

    def _was_edited(self, action: int) -> bool:
        return self.P[self.s or 0][action] != self._p_as_cached[self.s][action]

    def _cache_choices(self) -> list[_Choices]:
        if self.s is None:
            raise gym.error.ResetNeeded(_("Cannot call env.step() before calling env.reset()"))
        state = checks.integer("env.unwrapped.s", self.s, 0, self.desc.size - 1)
        if len(self._choices) >= _MAX_CACHED_STATES:
            self._choices, self._p_as_cached = {}, {}
        built = LakeArrays._make(column[state : state + 1] for column in self._dynamics)
        choices = self._as_choices(state, built)
        if self._p is not None:
            # `P` does not tell the moves, so entries that are as we built them keep ours.
            listed = from_p_table(self._p, self.desc.size, 4, [state])
            edited = self._as_choices(state, LakeArrays.of(listed))
            self._p_as_cached[state] = entries = [list(self._p[state][a]) for a in MOVES]
            unedited = to_p_table(built)[0]
            choices = [choices[a] if entries[a] == unedited[a] else edited[a] for a in MOVES]
        self.s, self._choices[state] = state, choices
        return choices

    def _as_choices(self, state: int, row: LakeArrays) -> list[_Choices]:
        def outcome(prob: float, target: int, reward: float, done: bool, move: int) -> _Outcome:
            made = move_between(state, target, self.ncol) if move == NO_MOVE else move
            info: dict[str, Any] = {"prob": prob, "move": made}
            if done:
                info["outcome"] = GOAL if tile_at(self.desc, target).wins else HOLE
            return target, reward, done, info

        by_action = zip(*(column[0].tolist() for column in (cdf_of(row.prob), *row)), strict=True)
        return [(cdf, list(map(outcome, *columns))) for cdf, *columns in by_action]

    def draw_frame(self) -> Frame:
        """Returns the lake as pixels, whatever the render mode."""
        return self._display.paint(Scene(self.desc, self.physics, self.s, self.fell))

    def render(self) -> Any:
        """Returns text or pixels, or shows the lake, as the render mode says."""
        if self.render_mode is None:
            gym.logger.warn(
                _('render() needs a render mode: gym.make(..., render_mode="rgb_array")')
            )
            return None
        if self.s is None:
            raise gym.error.ResetNeeded(_("Cannot call env.render() before calling env.reset()"))
        if self.render_mode == "ansi":
            from gym_frozenq.rendering.text import lake_text

            return lake_text(self.desc, self.s, self.lastaction)
        if self.render_mode == "human":
            return self._display.show(self.draw_frame, self.metadata["render_fps"])
        return self.draw_frame()

    def close(self) -> None:
        """Closes the window, if there is one. The next frame opens it again."""
        self._display.close()
