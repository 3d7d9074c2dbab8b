"""The value that gets no marks: that of the better way to fail."""

from dataclasses import replace

import numpy as np

from gym_frozenq.analysis import ceilings
from gym_frozenq.lake.outcomes import LOST
from gym_frozenq.mdp.model import Model


def floor_of(model: Model, discount: float, best: float, random: float) -> float | None:
    """Returns the value that gets a share of 0, or None if no policy is better than that."""
    endless = _value_of_never_ending(model, discount)
    failing = max(endless, _value_of_giving_up(model, discount))
    # A random walker pays so many penalties that standing still would get most of the marks.
    for floor in (failing, endless, random):
        if 1e-9 * abs(floor) < best - floor < np.inf:
            return floor
    return None


def _value_of_never_ending(model: Model, discount: float) -> float:
    """Returns the value of taking ordinary steps for ever, and never getting anywhere."""
    dynamics = model.dynamics
    goes_on = ~dynamics.done & model.layout.live[dynamics.state]
    rewards, counts = np.unique(dynamics.reward[goes_on], return_counts=True)
    usual = float(rewards[counts.argmax()]) if rewards.size else 0.0
    steps = 1 / (1 - discount) if discount < 1 else model.time_limit or np.inf
    return usual * steps if usual else 0.0


def _value_of_giving_up(model: Model, discount: float) -> float:
    """Returns the best value if a success paid no more than a failure does."""
    dynamics = model.dynamics
    loses = (model.endings == LOST) & model.layout.live[dynamics.state]
    if not loses.any():
        return -np.inf
    rewards = np.where(
        model.wins & ~model.absorbing[dynamics.state], dynamics.reward[loses].min(), dynamics.reward
    )
    return ceilings.best_value(replace(model, dynamics=replace(dynamics, reward=rewards)), discount)
