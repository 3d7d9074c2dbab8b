"""A learnt model: what each action has led to, and how often (Sutton and Barto, section 8.1)."""

import numpy as np

from gym_frozenq.agents.q_learning import QLearningAgent

TERMINAL = -1  # in place of a next state


class CountingAgent(QLearningAgent):
    """What Dyna-Q and the model-based agent share.

    Attributes:
        next_states: For each state and action, the states that it has led to, or `TERMINAL`.
        counts: How often it has led to each.
        mean_rewards: The mean reward on the way to each.
        tries: The sum of its counts.
        tried: The pairs of a state and an action that were ever taken. The first `n_tried` count.
    """

    growing = ("next_states", "counts", "mean_rewards")

    def set_up(self) -> None:
        """Starts with nothing counted."""
        shape = (*self.q.shape, 4)
        self.next_states, self.counts = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        self.mean_rewards, self.tries = np.zeros(shape), np.zeros_like(self.visits)
        self.tried, self.n_tried = np.zeros((self.q.size, 2), np.int64), 0

    def count(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Adds one step to the model."""
        if self.tries[state, action] == 0:
            self.tried[self.n_tried, 0], self.tried[self.n_tried, 1] = state, action
            self.n_tried += 1
        outcome, k = TERMINAL if terminated else next_state, 0
        while self.counts[state, action, k] and self.next_states[state, action, k] != outcome:
            k += 1
        self.next_states[state, action, k] = outcome
        self.counts[state, action, k] += 1
        self.tries[state, action] += 1
        error = reward - self.mean_rewards[state, action, k]
        self.mean_rewards[state, action, k] += error / self.counts[state, action, k]
        self.is_full = k + 1 == self.counts.shape[2]
