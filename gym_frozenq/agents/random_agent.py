"""The baseline."""

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.mdp.estimate import CHANCES, Estimate


class RandomAgent(TabularAgent):
    """Always explores and never learns."""

    name = "random"
    can_be_greedy = False

    def __init__(self, env: Env, *, seed: int | None = None) -> None:
        super().__init__(env, learning_rate=0.0, epsilon=1.0, initial_q=0.0, seed=seed)

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Learns nothing."""

    def as_estimate(self) -> Estimate:
        """Returns the policy that takes every action equally often."""
        chances = np.full(self.q.shape, 1 / self.n_actions)
        return Estimate(CHANCES, chances, visits=self.visits, is_baseline=True, map=self.map)
