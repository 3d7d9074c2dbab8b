"""SARSA (Sutton and Barto, section 6.4)."""

from gym_frozenq.agents.exploring import ActionValues
from gym_frozenq.agents.q_learning import QLearningAgent

NO_ACTION = -1


class SarsaAgent(QLearningAgent):
    """Q-learning whose target uses the action a′ that it will really take next.

    Q(s, a) ← Q(s, a) + α (r + γ Q(s′, a′) − Q(s, a))
    """

    name = "sarsa"
    next_action = NO_ACTION

    def future_value(self, next_obs: int, next_values: ActionValues) -> float:
        """Chooses the next action now, and counts on that one."""
        self.next_action = self.explore(next_obs)
        return next_values[self.next_action]

    def act(self, state: int) -> int:
        """Takes the action that the last update counted on, if it was chosen for this state."""
        if self.next_action == NO_ACTION or state != self.state:
            return self.explore(state)
        action, self.next_action = self.next_action, NO_ACTION
        return action
