"""Q-learning's rules, as plain functions. The agents call them and Numba compiles them."""

from collections.abc import Sequence


def choose_action(values: Sequence[float], epsilon: float, draw: float) -> int:
    """Chooses ε-greedily among one state's values, from one uniform `draw` in [0, 1).

    Whichever side of ε the draw falls on, its place within that side is uniform again, and so
    can pick the random action or break the tie.

    >>> choose_action([0.1, 0.7, 0.7, 0.2], epsilon=0.0, draw=0.9)
    2
    """
    if draw < epsilon:
        return int(draw / epsilon * len(values))
    best, choice, ties = values[0], 0, 0
    for action in range(1, len(values)):
        if values[action] > best:
            best, choice = values[action], action
    for value in values:
        if value == best:
            ties += 1
    if ties > 1:
        # Always taking the first of equals would walk a table of zeros into the left wall.
        skip = int((draw - epsilon) / (1.0 - epsilon) * ties)
        for action in range(len(values)):
            if values[action] == best:
                if skip == 0:
                    return action
                skip -= 1
    return choice


def step_size(learning_rate: float, damping: float, visits: int) -> float:
    """Returns α for one update. With damping, well-known actions take smaller steps."""
    return learning_rate / (1.0 + damping * visits)


def updated_value(old: float, alpha: float, reward: float, gamma: float, future: float) -> float:
    """Returns Q + α (r + γ · future − Q).

    >>> updated_value(old=0.5, alpha=0.25, reward=1.0, gamma=0.5, future=1.0)
    0.75
    """
    return old + alpha * (reward + gamma * future - old)
