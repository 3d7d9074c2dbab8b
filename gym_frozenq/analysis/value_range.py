"""What a picture needs before any learning: the range of the values, and the tiles' rewards."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import modifying_wrappers
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import GOAL_REWARD, HOLE_REWARD, per_cell
from gym_frozenq.mdp.model import Model

_MOST_STATES = 10_000  # a larger env would keep the first frame waiting
_ROOM = 1.5  # a learner's values lie below the best ones


def expected_values(env_info: EnvInfo, discount: float) -> tuple[float, float]:
    """Returns a lowest and a highest value, with zero between them."""
    layout = env_info.layout
    low, high = layout.physics.reward_range
    low, high = min(0.0, low), max(0.0, high)
    reach = high or -low
    if layout.n_states <= _MOST_STATES and has_model(env_info.env):
        with suppress(ValueError):  # with no exact answer, the rewards are the best guess
            dynamics = env_info.model.dynamics
            possible = layout.live[dynamics.state]
            rewards = dynamics.reward[possible]
            low, high = float(rewards.min(initial=0)), float(rewards.max(initial=0))
            reach = high or -low
            if low < 0 or dynamics.reward[possible & ~dynamics.done].any():
                best = solve_model(env_info.model, discount).v[layout.live]
                low, high = min(low, _ROOM * float(best.min())), float(best.max(initial=0))
                reach = float(abs(best).max()) or reach
    return max(low, -_ROOM * reach), high  # a cliff's −100 is to stay off the scale


def physics_as_paid(env_info: EnvInfo) -> Physics:
    """Returns a lake's settings with each tile's reward as the wrappers or an edited `P` make it.

    A tile whose reward varies, or cannot be known, gets 0, so that no picture shows one.
    """
    layout, env = env_info.layout, env_info.env
    physics, is_modified = layout.physics, bool(modifying_wrappers(env))
    if not is_modified and getattr(env.unwrapped, "is_unedited", False):
        return physics
    model = None
    if layout.n_states <= _MOST_STATES:
        with suppress(ValueError):
            model = env_info.model

    def as_paid(usual: float, letters: list[str], *, is_fall: bool) -> float:
        seen = _reward_for_reaching(model, letters, is_fall=is_fall) if model else None
        return usual * (not is_modified) if seen is None else seen

    table, (goal, fall, step), tiles = physics.tile_table, physics.reward_schedule, {}
    for letter, tile in table.items():
        reward = as_paid(tile.reward_in(physics.reward_schedule), [letter], is_fall=False)
        pays = GOAL_REWARD if tile.wins else HOLE_REWARD  # so that a goal stays one, and no other
        tiles[letter] = tile if tile.blocks else tile._replace(reward=reward, pays=pays)
    fall = as_paid(fall, list(table), is_fall=True)
    return replace(physics, reward_schedule=(goal, fall, step), tiles=tuple(tiles.items()))


def _reward_for_reaching(model: Model, letters: list[str], *, is_fall: bool) -> float | None:
    """Returns 0 if it varies, and None if it never happens. A fall is one through thin ice."""
    dynamics, desc, tiles = model.dynamics, model.layout.desc, model.layout.physics.tile_table
    is_among = np.isin(desc.ravel(), [each.encode() for each in letters])[dynamics.next_state]
    falls = dynamics.done & per_cell(desc, lambda tile: tile.breaks, tiles)[dynamics.next_state]
    rewards = dynamics.reward[model.layout.live[dynamics.state] & is_among & (falls == is_fall)]
    if not rewards.size:
        return None
    is_known = rewards.min() == rewards.max() and model.inexact_reason is None
    return float(rewards[0]) if is_known else 0.0
