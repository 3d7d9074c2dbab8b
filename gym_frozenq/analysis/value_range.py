"""What a picture needs before any learning: the range of the values, and the goal's reward."""

from contextlib import suppress

import numpy as np

from gym_frozenq.adapters.env_info import EnvInfo, has_model
from gym_frozenq.adapters.gym_internals import modifying_wrappers
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.tiles import GOAL_REWARD

_MOST_STATES = 10_000  # a larger env would keep the first frame waiting
_ROOM = 1.5  # a learner's values lie below the best ones


def expected_values(env_info: EnvInfo, discount: float) -> tuple[float, float]:
    """Returns a lowest and a highest value, with zero between them."""
    layout = env_info.layout
    low, high = min(0.0, *layout.physics.reward_schedule), max(0.0, *layout.physics.reward_schedule)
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


def goal_reward_of(env_info: EnvInfo) -> float:
    """Returns what the agent gets for a lake's goal, wrappers included, or 0 if that varies."""
    layout = env_info.layout
    if layout.n_states > _MOST_STATES:
        return (
            0.0 if modifying_wrappers(env_info.env) else layout.physics.reward_schedule[GOAL_REWARD]
        )
    with suppress(ValueError):
        model = env_info.model
        wins = model.wins & layout.live[model.dynamics.state]
        rewards = np.unique(model.dynamics.reward[wins])
        if len(rewards) == 1 and model.inexact_reason is None:
            return float(rewards[0])
        if not len(rewards) and not modifying_wrappers(env_info.env):  # the goal cannot be reached
            return layout.physics.reward_schedule[GOAL_REWARD]
    return 0.0
