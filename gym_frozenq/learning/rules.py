"""Q-learning's two rules, as plain functions. The agents call them and Numba compiles them."""

from typing import Any

Table = Any  # whatever answers `q[state, action]`: an array, or a faster memoryview of one


def best_value(q: Table, state: int, n_actions: int) -> float:
    """Returns max Q(state, ·)."""
    best: float = q[state, 0]
    for action in range(1, n_actions):
        value = q[state, action]
        best = value if value > best else best
    return best


def choose_action(q: Table, state: int, n_actions: int, epsilon: float, draw: float) -> int:
    """Chooses ε-greedily, breaking ties at random, from one uniform `draw` in [0, 1).

    Whichever side of ε the draw falls on, its place within that side is uniform again.
    """
    if draw < epsilon:
        return int(draw / epsilon * n_actions)
    best = best_value(q, state, n_actions)
    choice = ties = 0
    for action in range(n_actions):
        if q[state, action] == best:
            choice = action
            ties += 1
    if ties > 1:
        # Always taking the first of equals would walk a table of zeros into the left wall.
        skip = int((draw - epsilon) / (1.0 - epsilon) * ties)
        for action in range(n_actions):
            if q[state, action] == best:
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
