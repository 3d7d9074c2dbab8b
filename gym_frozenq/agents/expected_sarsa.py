"""Expected SARSA (Sutton and Barto, section 6.6)."""

from gym_frozenq.agents.exploring import ActionValues, boltzmann_mean, highest
from gym_frozenq.agents.q_learning import QLearningAgent


class ExpectedSarsaAgent(QLearningAgent):
    """SARSA that averages over the next actions, each by its chance π.

    Q(s, a) ← Q(s, a) + α (r + γ Σ π(a′ | s′) Q(s′, a′) − Q(s, a))
    """

    name = "expected-sarsa"

    def future_value(self, next_obs: int, next_values: ActionValues) -> float:
        """With the chance ε the next action is a random one, and otherwise a chosen one."""
        at_random = sum(next_values) / len(next_values)
        chosen = highest(next_values)
        if self.temperature > 0:
            chosen = boltzmann_mean(next_values, self.temperature)
        return self.epsilon * at_random + (1 - self.epsilon) * chosen
