"""What a picture needs before any learning: the range of the values, and the tiles' rewards."""

from contextlib import suppress
from dataclasses import replace

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import modifying_wrappers
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import GOAL_REWARD, HOLE_REWARD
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
    if not is_modified and getattr(env.unwrapped, "is_as_built", False):
        return physics
    seen: dict[str, float] = {}
    if layout.n_states <= _MOST_STATES:
        with suppress(ValueError):
            seen = _rewards_by_letter(env_info.model)
    tiles = []
    for letter, tile in physics.tile_table.items():
        usual = 0.0 if is_modified or tile.blocks else tile.reward_in(physics.reward_schedule)
        pays = GOAL_REWARD if tile.wins else HOLE_REWARD  # so that a goal stays one, and no other
        tiles.append((letter, tile._replace(reward=seen.get(letter, usual), pays=pays)))
    return replace(physics, tiles=tuple(tiles))


def _rewards_by_letter(model: Model) -> dict[str, float]:
    """Returns the reward for reaching each kind of tile that can be reached, or 0 if it varies."""
    dynamics, layout = model.dynamics, model.layout
    reached, possible = layout.desc.take(dynamics.next_state), layout.live[dynamics.state]
    found = {}
    for letter, tile in layout.physics.tile_table.items():
        # Thin ice that breaks pays as a hole does, which is not the tile's own reward.
        is_fall = dynamics.done & tile.breaks
        rewards = dynamics.reward[possible & (reached == letter.encode()) & ~is_fall]
        if rewards.size and not tile.blocks:
            is_known = rewards.min() == rewards.max() and model.inexact_reason is None
            found[letter] = float(rewards[0]) if is_known else 0.0
    return found


def goal_reward_of(env_info: EnvInfo) -> float:
    """Returns what the agent gets for a lake's goal."""
    physics = physics_as_paid(env_info)
    return physics.tile_table["G"].reward_in(physics.reward_schedule)
