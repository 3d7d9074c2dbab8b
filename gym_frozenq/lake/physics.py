"""A lake's settings: slipping, wind, thin ice, rewards and its own tiles."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.lake.actions import LAKE_ACTIONS, MOVES, action_words, actions_by_word, move_of
from gym_frozenq.lake.tiles import TILES, Grid, Tile, TileTable, checked_tiles, per_cell
from gym_frozenq.locales import _


class IdleSettingWarning(UserWarning):
    """A lake was given a setting that has no effect on it."""


@dataclass(frozen=True)
class Physics:
    """Every argument of a lake but its map.

    Attributes:
        is_slippery: Whether a move may turn out to either side of the one chosen.
        success_rate: On slippery ice, the chance of the chosen move.
        reward_schedule: The rewards for reaching the goal, a hole and any other tile.
        wind: Where the wind blows to: "left", "down", "right" or "up".
        wind_strength: The chance that a gust takes the place of the move.
        break_chance: The chance that a `T` tile breaks under an agent that lands on it.
        tiles: The lake's own letters, each with its tile. They are given as a dict.
    """

    is_slippery: bool = True
    success_rate: float = 1.0 / 3.0
    reward_schedule: tuple[float, ...] = (1.0, 0.0, 0.0)
    wind: str | None = None
    wind_strength: float = 0.3
    break_chance: float = 0.2
    tiles: tuple[tuple[str, Tile], ...] = ()

    def __post_init__(self) -> None:
        rewards = self.reward_schedule
        if not isinstance(rewards, tuple | list | np.ndarray) or len(rewards) != 3:
            raise ValueError(
                _(
                    "reward_schedule must be three numbers (goal, hole, frozen), not {rewards!r}",
                    rewards=rewards,
                )
            )
        checked = {
            "is_slippery": bool(checks.one_of("is_slippery", self.is_slippery, (True, False))),
            "success_rate": checks.fraction("success_rate", self.success_rate),
            "reward_schedule": tuple(checks.number("reward_schedule", each) for each in rewards),
            "wind": None if self.wind is None else _direction(self.wind),
            "wind_strength": checks.fraction("wind_strength", self.wind_strength),
            "break_chance": checks.fraction("break_chance", self.break_chance),
            "tiles": tuple(sorted(checked_tiles(self.tiles).items())),
        }
        vars(self).update(checked)

    @property
    def tile_table(self) -> TileTable:
        """Every tile that the lake's map may have, by its letter."""
        return TILES | dict(self.tiles) if self.tiles else TILES

    @property
    def reward_range(self) -> tuple[float, float]:
        """The lowest and the highest reward of any tile."""
        rewards = [tile.reward_in(self.reward_schedule) for tile in self.tile_table.values()]
        return min(rewards), max(rewards)

    def arguments(self) -> dict[str, Any]:
        """Returns the arguments that make a lake with these settings, as plain data."""
        tiles = {letter: tile._asdict() for letter, tile in self.tiles}
        plain = {name: value for name, value in vars(self).items() if name != "tiles"}
        return plain | {"tiles": tiles} if tiles else plain

    @property
    def gust(self) -> int | None:
        """The move that the wind makes, if it blows at all."""
        return move_of(self.wind) if self.wind and self.wind_strength else None

    def idle_settings(self, desc: Grid) -> dict[str, str]:
        """Returns the settings that can have no effect on a map, each with what it would need."""
        can_break = per_cell(desc, lambda tile: tile.breaks, self.tile_table).any()
        needs = {
            "success_rate": (self.is_slippery, _("slippery ice")),
            "wind_strength": (self.wind, _("a wind")),
            "break_chance": (can_break, _("a T on the map")),
        }
        return {name: need for name, (is_met, need) in needs.items() if not is_met}

    def moves(self) -> tuple[NDArray[np.int8], NDArray[np.float64]]:
        """Returns the moves that each action may turn into (actions × moves), and their chances."""
        slip = (1.0 - self.success_rate) / 2.0
        turns = [-1, 0, 1] if self.is_slippery else [0]  # stock's order, so that seeds agree
        chances = [slip, self.success_rate, slip] if self.is_slippery else [1.0]
        moves = [[(action + turn) % 4 for turn in turns] for action in MOVES]
        if self.gust is not None:
            moves = [[*row, self.gust] for row in moves]
            chances = [chance * (1.0 - self.wind_strength) for chance in chances]
            chances.append(self.wind_strength)
        return np.array(moves, dtype=np.int8), np.array(chances)


def _direction(wind: object) -> str:
    if isinstance(wind, int | np.integer) and not isinstance(wind, bool):
        return LAKE_ACTIONS[checks.integer("wind", wind, 0, 3)]
    move = actions_by_word(LAKE_ACTIONS).get(str(wind).casefold())
    if move is None:
        return checks.one_of("wind", str(wind), action_words(LAKE_ACTIONS))  # for its error
    return LAKE_ACTIONS[move]
