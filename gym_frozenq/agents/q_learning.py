"""Q-learning (Sutton and Barto, section 6.5)."""

from gym_frozenq.agents.exploring import ActionValues, highest
from gym_frozenq.agents.tabular import TabularAgent


class QLearningAgent(TabularAgent):
    """Moves Q(s, a) toward the reward plus the value of the best next action.

        Q(s, a) ← Q(s, a) + α (r + γ max Q(s′, ·) − Q(s, a))

    Example:
        >>> import gymnasium as gym
        >>> agent = QLearningAgent(gym.make("FrozenLake-v1"), learning_rate=0.5, initial_q=0)
        >>> agent.update(14, 2, 1.0, True, 15)
        >>> agent.q[14].tolist()
        [0.0, 0.0, 0.5, 0.0]
    """

    name = "q-learning"

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Learns from one step. After an ending there is no future."""
        q, gamma = self.q, self.discount
        future = 0.0 if terminated else self.future_value(next_state, q[next_state])
        target = reward + gamma * future
        alpha = self.step_size(state, action)
        q[state, action] += alpha * (target - q[state, action])
        self.latest_terms = alpha, gamma, future  # for the overlay

    def future_value(self, next_obs: int, next_values: ActionValues) -> float:
        """Counts on the best next action, whatever the agent will really do."""
        return highest(next_values)
