"""How an agent picks an action from one state's values, with one uniform draw in [0, 1)."""

import math
from collections.abc import Sequence
from operator import countOf, indexOf

from numpy import ndarray

from gym_frozenq.lake.dynamics import Floats

ActionValues = Sequence[float] | Floats  # one state's value for each action


def choose_action(values: ActionValues, epsilon: float, temperature: float, draw: float) -> int:
    """With the chance ε takes a random action, and otherwise the best or a Boltzmann one.

    Whichever side of ε the draw falls on, its place within that side is uniform again, and so
    can make the next choice too.

    >>> choose_action([0.1, 0.7, 0.7, 0.2], epsilon=0.0, temperature=0.0, draw=0.9)
    2
    """
    if draw < epsilon:
        return int(draw / epsilon * len(values))
    draw = (draw - epsilon) / (1.0 - epsilon)
    if temperature > 0:
        return boltzmann_action(values, temperature, draw)
    return best_action(values, draw)


def best_action(values: ActionValues, draw: float) -> int:
    """Takes the highest value, and breaks a tie by the draw."""
    best = max(values)
    ties = countOf(values, best)
    if ties == 1:
        return indexOf(values, best)
    # Always taking the first of equals would walk a table of zeros into the left wall.
    skip = int(draw * ties)
    for action in range(len(values)):
        if values[action] == best:
            if skip == 0:
                return action
            skip -= 1
    return 0  # only NaN equals nothing


def as_list(row: Floats) -> ActionValues:
    """Returns a row of a table as a list, which Python reads faster than an array."""
    values: list[float] = row.tolist()
    return values


def highest(values: ActionValues) -> float:
    """Returns `max(values)`, which Python finds three times as fast in a list as in an array."""
    best: float = max(values.tolist() if isinstance(values, ndarray) else values)
    return best


def boltzmann_action(values: ActionValues, temperature: float, draw: float) -> int:
    """Takes each action with a chance in proportion to exp(value / temperature)."""
    best, total = max(values), 0.0  # taking the best off every value keeps exp from overflowing
    for value in values:
        total += math.exp((value - best) / temperature)
    left = draw * total
    for action in range(len(values) - 1):
        left -= math.exp((values[action] - best) / temperature)
        if left < 0:
            return action
    return len(values) - 1


def boltzmann_mean(values: ActionValues, temperature: float) -> float:
    """Returns the mean value of the action that `boltzmann_action` takes."""
    best, total, weighted = max(values), 0.0, 0.0
    for value in values:
        weight = math.exp((value - best) / temperature)
        total, weighted = total + weight, weighted + weight * value
    return weighted / total
