"""An agent that counts outcomes and plans on them (Sutton and Barto, sections 8.1 and 8.5)."""

import math

import numpy as np

from gym_frozenq.agents.counting import TERMINAL, CountingAgent
from gym_frozenq.agents.exploring import choose_action, highest
from gym_frozenq.lake.dynamics import Floats

IMAGINED_TRIES = 2


class ModelBasedAgent(CountingAgent):
    """Runs value iteration on the chances that it has counted, so it needs no learning rate.

        Q(s, a) ← Σ p(s′ | s, a) (r + γ max Q(s′, ·)), where p is a count over the tries

    It explores by a second table, `hope`. For that table, it imagines two more tries of each
    action, both with the luckiest outcome that it has seen in that state. It also favours the
    actions that it has tried least. `q` has none of that optimism.
    """

    name = "model-based"
    default_epsilon = 0.0
    is_optimistic = False
    unused_settings = ("learning_rate",)

    def set_up(self) -> None:
        """Hopes for the best reward everywhere."""
        super().set_up()
        self.hope = np.full(self.q.shape, self.best_reward)
        self.luckiest = np.full(self.q.shape, -np.inf)
        self.scores = np.zeros(self.n_actions)

    def act(self, state: int) -> int:
        """Adds a bonus to each hope, which shrinks as the action is tried."""
        size = 0.0
        for action in range(self.n_actions):
            size = max(size, abs(self.hope[state, action]))
        for action in range(self.n_actions):
            bonus = size / math.sqrt(self.tries[state, action] + 1)
            self.scores[action] = self.hope[state, action] + bonus
        return choose_action(self.scores, self.epsilon, self.temperature, self.random())

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Counts the step, and plans anew for its state and action."""
        self.count(state, action, reward, terminated, next_state)
        self.best_reward = max(self.best_reward, reward)
        self.plan(state, action)
        self.latest_terms = (self.tries[state, action],)  # for the overlay

    def end_episode(self) -> None:
        """One sweep over all that was tried. The newest pairs lie nearest the goal, so go first."""
        for i in range(self.n_tried - 1, -1, -1):
            self.plan(self.tried[i, 0], self.tried[i, 1])

    def plan(self, state: int, action: int) -> None:
        """Computes one entry of `q` and of `hope` anew, from the counts."""
        tries, total, hoped, luckiest = float(self.tries[state, action]), 0.0, 0.0, -math.inf
        for k in range(self.counts.shape[2]):
            count = self.counts[state, action, k]
            if count == 0:
                break
            total += count * self.worth(self.q, state, action, k)
            hope = self.worth(self.hope, state, action, k)
            hoped, luckiest = hoped + count * hope, max(luckiest, hope)
        self.q[state, action], self.luckiest[state, action] = total / tries, luckiest
        # The first tries may all be unlucky, so the best reward counts too. It must fade quickly,
        # or cells near the start would outshine a far goal for a very long time.
        weight = 1 / (tries * tries * tries * tries)
        hoped += IMAGINED_TRIES * highest(self.luckiest[state]) + weight * self.best_reward
        self.hope[state, action] = hoped / (tries + IMAGINED_TRIES + weight)

    def worth(self, table: Floats, state: int, action: int, k: int) -> float:
        """Returns r + γ max Q(s′, ·) for the kth outcome of an action."""
        next_state = self.next_states[state, action, k]
        future = 0.0 if next_state == TERMINAL else highest(table[next_state])
        return float(self.mean_rewards[state, action, k] + self.discount * future)
