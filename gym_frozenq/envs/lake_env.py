"""The single lake: a twin of Gymnasium's FrozenLake, with wind, walls and thin ice."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from gym_frozenq import checks
from gym_frozenq.envs.registry import DefaultSetting
from gym_frozenq.envs.tabular_env import ActionOutcomes, Outcome, TabularEnv
from gym_frozenq.lake.actions import MOVES, NO_MOVE, move_between
from gym_frozenq.lake.dynamics import LakeArrays, build_arrays, cdf_of
from gym_frozenq.lake.graph import shortest_path_length
from gym_frozenq.lake.maps import STOCK_MAPS, parse_map
from gym_frozenq.lake.outcomes import GOAL, HOLE
from gym_frozenq.lake.physics import IdleSettingWarning, Physics
from gym_frozenq.lake.random_maps import random_map
from gym_frozenq.lake.tiles import Grid, start_cells, tile_at
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.p_table import PTable, to_p_table
from gym_frozenq.rendering.scene import Scene


class LakeEnv(TabularEnv):
    """A frozen lake. For one seed and the same actions, it does what Gymnasium's own does.

    Args:
        render_mode: "human", "ansi" or "rgb_array".
        desc: The map, as rows of letters in any usual form.
        map_name: "4x4" or "8x8" when there is no `desc`; None draws a random 8x8 map.
        is_slippery: See `Physics`, as for the next two and `**settings`.
        success_rate: On slippery ice, the chance of the chosen move.
        reward_schedule: The rewards for the goal, a hole and any other tile.
        map_size: Draws a random square map with this side.
        map_seed: Fixes the random map.
        **settings: `wind`, `wind_strength`, `break_chance` and `tiles`.

    Example:
        >>> env = LakeEnv(desc=["SG"], is_slippery=False)
        >>> env.reset(seed=0)
        (0, {'prob': 1.0})
        >>> env.step(2)
        (1, 1.0, True, False, {'prob': 1.0, 'move': 2, 'outcome': 'goal'})
    """

    reset_options: ClassVar[tuple[str, ...]] = ("state", "desc", "map_seed")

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
        **settings: Any,
    ) -> None:
        self.physics = physics = Physics(is_slippery, success_rate, reward_schedule, **settings)
        self.reward_range = physics.reward_range
        self._map_size = None
        if desc is None and map_size is None and map_name is not None:
            desc = STOCK_MAPS[checks.one_of("map_name", map_name, STOCK_MAPS)]
        elif desc is None:
            self._map_size = 8 if map_size is None else checks.integer("map_size", map_size, 2)
        is_random = desc is None or (map_seed is not None and map_size is None)
        grid = parse_map(self._random_map(map_seed) if is_random else desc, physics.tile_table)
        super().__init__(render_mode, grid.size, len(MOVES))
        self.nrow, self.ncol = grid.shape
        self._build(grid)
        self._warn_of_idle_settings(settings, desc is not None and map_size is not None)

    def _warn_of_idle_settings(self, settings: dict[str, Any], has_two_maps: bool) -> None:
        # Only of our own arguments: stock accepts an idle success_rate or map_name in silence.
        idle = {
            name: need
            for name, need in self.physics.idle_settings(self.desc).items()
            if name in settings and not isinstance(settings[name], DefaultSetting)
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

    def _random_map(self, seed: object) -> list[str]:
        if self._map_size is None:
            raise ValueError(_("map_seed needs a random lake, such as FrozenQ/Random8x8-v0"))
        seed = None if seed is None else checks.integer("map_seed", seed)
        return random_map(self._map_size, seed=seed)

    @property
    def desc(self) -> Grid:
        """The map. Assign another of the same size to rebuild the lake, `P` and the starts."""
        return self._desc

    @desc.setter
    def desc(self, rows: Any) -> None:
        grid = parse_map(rows, self.physics.tile_table)
        if grid.shape != self._desc.shape:
            raise ValueError(
                _(
                    "the new map is {new} and this lake is {old}, so its states would change; "
                    "give a map of the same size, or make a new lake",
                    new="{}x{}".format(*grid.shape),
                    old="{}x{}".format(*self._desc.shape),
                )
            )
        self._build(grid)

    def _build(self, desc: Grid) -> None:
        tiles = self.physics.tile_table
        if shortest_path_length(desc, tiles) is None:
            warnings.warn(
                _(
                    "The goal is unreachable: holes or walls cut it off from every start, so "
                    "no agent can win. Change some of them to F."
                ),
                stacklevel=3,
            )
        self._desc, self._letters_as_built = desc, desc.tobytes()
        self._dynamics = build_arrays(desc, self.physics)
        starts = np.flatnonzero(start_cells(desc, tiles)).tolist()
        self._use_new_table(starts, np.ones(len(starts)) / len(starts))

    def apply_options(self, options: Mapping[str, Any]) -> None:
        """Changes to the map that `desc` gives, or to the random one that `map_seed` names."""
        super().apply_options(options)
        if "desc" in options and "map_seed" in options:
            raise ValueError(_("the options desc and map_seed both give a map; leave one out"))
        if "desc" in options:
            self.desc = options["desc"]
        elif "map_seed" in options:
            self.desc = self._random_map(options["map_seed"])

    def checked_start(self, state: object) -> int:
        """Returns `state` as an int, if it is a cell that is not a wall."""
        cell = super().checked_start(state)
        if tile_at(self.desc, cell, self.physics.tile_table).blocks:
            raise ValueError(
                _("options['state'] is {cell}, a wall; choose another cell", cell=cell)
            )
        return cell

    def arrays(self) -> LakeArrays:
        """Returns what `dynamics` lists, as rectangular arrays."""
        return self._dynamics if self.is_unedited else LakeArrays.of(self.dynamics())

    def _built_transitions(self) -> Transitions:
        if self._desc.tobytes() != self._letters_as_built:
            warnings.warn(
                _(
                    "desc was edited in place, which does not change how the lake behaves. "
                    "Assign the new map: env.unwrapped.desc = rows"
                ),
                stacklevel=1,
            )
        return self._dynamics.transitions()

    def _built_p(self) -> PTable:
        return to_p_table(self._dynamics)

    def _checked_action(self, action: object) -> int:
        return checks.integer(_("action (0 left, 1 down, 2 right, 3 up)"), action, 0, 3)

    def _choices_in(self, state: int, edited: Transitions | None) -> list[ActionOutcomes]:
        built = LakeArrays._make(column[state : state + 1] for column in self._dynamics)
        choices = self._as_choices(state, built)
        if edited is None:
            return choices
        # `P` does not tell the moves, so entries that are as we built them keep ours.
        entries, unedited = self._p_as_cached[state], to_p_table(built)[0]
        from_p = self._as_choices(state, LakeArrays.of(edited))
        return [choices[a] if entries[a] == unedited[a] else from_p[a] for a in MOVES]

    def _as_choices(self, state: int, row: LakeArrays) -> list[ActionOutcomes]:
        def outcome(prob: float, target: int, reward: float, done: bool, move: int) -> Outcome:
            made = move_between(state, target, self.ncol) if move == NO_MOVE else move
            info: dict[str, Any] = {"prob": prob, "move": made}
            fell = done and not tile_at(self.desc, target, self.physics.tile_table).wins
            if done:
                info["outcome"] = HOLE if fell else GOAL
            return target, reward, done, fell, info

        by_action = zip(*(column[0].tolist() for column in (cdf_of(row.prob), *row)), strict=True)
        return [(cdf, list(map(outcome, *columns))) for cdf, *columns in by_action]

    def _scene(self) -> Scene:
        return Scene(self.desc, self.physics, self.s, self.fell)

    def _text(self, state: int) -> str:
        from gym_frozenq.rendering.text import lake_text

        return lake_text(self.desc, state, self.lastaction)
