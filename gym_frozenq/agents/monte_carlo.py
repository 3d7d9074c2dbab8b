"""On-policy first-visit Monte Carlo control (Sutton and Barto, section 5.4)."""

import numpy as np

from gym_frozenq.agents.schedules import ByVisits, Exponential
from gym_frozenq.agents.tabular import TabularAgent


class MonteCarloAgent(TabularAgent):
    """Waits for the end of the episode, and then learns from the returns G that really came.

        Q(s, a) ← Q(s, a) + α (G − Q(s, a))

    An episode that is cut short counts with the rewards that it had.
    """

    name = "monte-carlo"
    default_learning_rate = ByVisits(start=0.1, halved_after=500)
    default_epsilon = Exponential(start=1.0, end=0.02, decay=0.9995)
    growing = ("states", "actions", "rewards")

    def set_up(self) -> None:
        """Makes room for an episode."""
        self.states, self.actions = np.zeros(256, np.int64), np.zeros(256, np.int64)
        self.rewards, self.steps = np.zeros(256), 0
        self.times_taken = np.zeros_like(self.visits)  # in this episode

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Only writes the step down."""
        t = self.steps
        self.states[t], self.actions[t], self.rewards[t] = state, action, reward
        self.times_taken[state, action] += 1
        self.steps += 1
        self.is_full = self.steps == len(self.rewards)

    def end_episode(self) -> None:
        """Goes through the episode backward, adding up the return."""
        g = 0.0
        for t in range(self.steps - 1, -1, -1):
            state, action = self.states[t], self.actions[t]
            g = self.rewards[t] + self.discount * g
            self.times_taken[state, action] -= 1
            if self.times_taken[state, action] == 0:  # this was the first visit
                old, alpha = self.q[state, action], self.step_size(state, action)
                self.q[state, action] = new = old + alpha * (g - old)
                self.latest_terms = state, action, old, alpha, g, new  # for the overlay
        self.steps = 0
