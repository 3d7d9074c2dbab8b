"""Double Q-learning (Sutton and Barto, section 6.7)."""

import numpy as np

from gym_frozenq.agents.exploring import best_action
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.agents.schedules import Exponential


class DoubleQAgent(QLearningAgent):
    """Keeps two tables. One picks the best next action, and the other says what it is worth.

        Q₁(s, a) ← Q₁(s, a) + α (r + γ Q₂(s′, argmax Q₁(s′, ·)) − Q₁(s, a))

    A coin decides which table is Q₁. A lucky value in one is unlikely to be lucky in the other,
    so the maximum is not overrated. `q` is the mean of the two.
    """

    name = "double-q"
    default_epsilon = Exponential(start=1.0, end=0.1, decay=0.99)  # it underrates, so explores more

    def set_up(self) -> None:
        """Starts both tables alike."""
        self.tables = np.stack([self.q, self.q])
        self.learner = 0

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Updates one of the tables."""
        self.follow_edits(state, action)
        self.learner = int(2 * self.random())
        q1, q2 = self.tables[self.learner], self.tables[1 - self.learner]
        future = 0.0
        if not terminated:
            for next_action in range(self.n_actions):
                self.follow_edits(next_state, next_action)
            future = q2[next_state, best_action(q1[next_state], self.random())]
        target = reward + self.discount * future
        old, alpha = q1[state, action], self.step_size(state, action)
        q1[state, action] = new = old + alpha * (target - old)
        self.q[state, action] = (new + q2[state, action]) / 2
        self.latest_terms = alpha, self.discount, future, old, new, self.learner  # for the overlay

    def follow_edits(self, state: int, action: int) -> None:
        """Gives both tables a value that you have written into `q` yourself."""
        mean = (self.tables[0, state, action] + self.tables[1, state, action]) / 2
        if self.q[state, action] != mean:
            self.tables[0, state, action] = self.tables[1, state, action] = self.q[state, action]
