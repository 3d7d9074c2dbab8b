"""Dyna-Q (Sutton and Barto, section 8.2)."""

from typing import Any

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.counting import TERMINAL, CountingAgent


class DynaQAgent(CountingAgent):
    """Q-learning that follows each real step with some imagined ones, drawn from its counts.

    The book keeps only the last outcome of each action. On slippery ice that would be wrong, so
    here each outcome is imagined as often as it has been seen.

    Args:
        env: The env, as for `QLearningAgent`, whose settings it takes too.
        planning_steps: How many imagined steps follow each real one; by default 5.
    """

    name = "dyna-q"

    def __init__(self, env: Env, *, planning_steps: int = 5, **settings: Any) -> None:
        super().__init__(env, **settings)
        self.planning_steps = checks.integer("planning_steps", planning_steps, 0, 100_000)

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Learns from the real step, counts it, and plans."""
        self.q_update(state, action, reward, TERMINAL if terminated else next_state)
        self.count(state, action, reward, terminated, next_state)
        for _ in range(self.planning_steps):
            i = int(self.random() * self.n_tried)
            s, a = self.tried[i, 0], self.tried[i, 1]
            k, draw = 0, self.random() * self.tries[s, a]
            while draw >= self.counts[s, a, k]:
                draw -= self.counts[s, a, k]
                k += 1
            self.q_update(s, a, self.mean_rewards[s, a, k], self.next_states[s, a, k])
        self.latest_terms = (self.planning_steps,)  # for the overlay

    def q_update(self, state: int, action: int, reward: float, next_state: int) -> None:
        """Q-learning's update, for a real step or an imagined one."""
        future = (
            0.0 if next_state == TERMINAL else self.future_value(next_state, self.q[next_state])
        )
        target = reward + self.discount * future
        self.q[state, action] += self.step_size(state, action) * (target - self.q[state, action])
