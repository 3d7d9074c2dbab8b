"""SARSA(λ) with replacing traces (Sutton and Barto, section 12.7)."""

from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.sarsa import SarsaAgent


class SarsaLambdaAgent(SarsaAgent):
    """SARSA that shares each TD error δ with the earlier steps, by their fading traces z.

        δ = r + γ Q(s′, a′) − Q(s, a), and z(s, a) ← 1
        For every pair: Q ← Q + α δ z, and z ← γ λ z

    Args:
        env: The env, as for `QLearningAgent`, whose settings it takes too.
        trace_decay: λ, how slowly a trace fades; by default 0.5.
    """

    name = "sarsa-lambda"

    def __init__(self, env: Env, *, trace_decay: float = 0.5, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.trace_decay = checks.fraction("trace_decay", trace_decay)
        self.traces = np.zeros_like(self.q)
        # Only the pairs taken in this episode have a trace, so only they need a look.
        self.taken, self.n_taken = np.zeros((self.q.size, 2), np.int64), 0
        self.is_taken = np.zeros(self.q.shape, bool)

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Updates every pair that has a trace."""
        future = 0.0 if terminated else self.future_value(next_state, self.q[next_state])
        delta = reward + self.discount * future - self.q[state, action]
        if not self.is_taken[state, action]:
            self.is_taken[state, action] = True
            self.taken[self.n_taken, 0], self.taken[self.n_taken, 1] = state, action
            self.n_taken += 1
        self.traces[state, action] = 1.0
        for i in range(self.n_taken):
            s, a = self.taken[i, 0], self.taken[i, 1]
            self.q[s, a] += self.step_size(s, a) * delta * self.traces[s, a]
            self.traces[s, a] *= self.discount * self.trace_decay
        self.latest_terms = self.discount, future, self.trace_decay  # for the overlay

    def end_episode(self) -> None:
        """Wipes the traces, so that the next episode's rewards do not reach this one."""
        for i in range(self.n_taken):
            s, a = self.taken[i, 0], self.taken[i, 1]
            self.traces[s, a], self.is_taken[s, a] = 0.0, False
        self.n_taken = 0
