"""n-step SARSA (Sutton and Barto, section 7.2)."""

from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.sarsa import SarsaAgent


class NStepSarsaAgent(SarsaAgent):
    """SARSA that adds up n real rewards before it trusts its own table.

        G = r₁ + γ r₂ + … + γⁿ⁻¹ rₙ + γⁿ Q(sₙ, aₙ)
        Q(s, a) ← Q(s, a) + α (G − Q(s, a))

    Args:
        env: The env, as for `QLearningAgent`, whose settings it takes too.
        n: How many rewards an update waits for; by default 3.
    """

    name = "n-step-sarsa"

    def __init__(self, env: Env, *, n: int = 3, **settings: Any) -> None:
        super().__init__(env, **settings)
        n = checks.integer("n", n, 1, 100_000)
        # The steps that still wait for their update. Step t is kept at place t % n.
        self.states, self.actions = np.zeros(n, np.int64), np.zeros(n, np.int64)
        self.rewards = np.zeros(n)
        self.steps, self.updated, self.future = 0, 0, 0.0

    @property
    def n(self) -> int:
        """How many rewards an update waits for."""
        return len(self.rewards)

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Writes the step down, and updates the one that now has its n rewards."""
        place = self.steps % self.n
        self.states[place], self.actions[place], self.rewards[place] = state, action, reward
        self.steps += 1
        self.future = 0.0 if terminated else self.future_value(next_state, self.q[next_state])
        if self.steps - self.updated == self.n:
            self.update_oldest()

    def update_oldest(self) -> None:
        """Updates the step that has waited longest, with all the rewards since."""
        g = self.future
        for t in range(self.steps - 1, self.updated - 1, -1):
            g = self.rewards[t % self.n] + self.discount * g
        state, action = self.states[self.updated % self.n], self.actions[self.updated % self.n]
        old, alpha = self.q[state, action], self.step_size(state, action)
        self.q[state, action] = new = old + alpha * (g - old)
        self.latest_terms = state, action, old, alpha, g, new, self.n  # for the overlay
        self.updated += 1

    def end_episode(self) -> None:
        """The last steps make do with fewer than n rewards."""
        while self.updated < self.steps:
            self.update_oldest()
        self.steps = self.updated = 0
