"""Four methods of the base agent, without their checks, caches and notes, for compiled code.

No part of any algorithm is here. The kernel passes only sound states and actions, so the compiler
drops these checks unless a user's method stands in between. It draws its random numbers itself.
"""

from typing import Any

REPLACED = ("get_action", "update", "decay_epsilon", "random")
NOTES = "latest_terms"  # what an algorithm assigns to it is dropped
# The rates of the coming episodes, a row each; and which rates the agent has set by itself.
EXTRA_FIELDS = {
    "_coming_rates": ("float64", (None, None)),
    "_first_episode": ("int64", None),
    "_last_episode": ("int64", None),
    "_sets_learning_rate": ("bool", None),
    "_sets_epsilon": ("bool", None),
    "_sets_temperature": ("bool", None),
}


def get_action(self: Any, obs: int, greedy: bool = False) -> Any:
    """`TabularAgent.get_action`."""
    if obs < 0:
        raise IndexError("a state is negative")
    return self._q[obs].argmax() if greedy and self.can_be_greedy else self.act(obs)


def update(
    self: Any, obs: int, action: int, reward: float, terminated: bool, next_obs: int
) -> None:
    """`TabularAgent.update`."""
    if obs < 0 or action < 0 or next_obs < 0:
        raise IndexError("a state or an action is negative")
    self._learn_and_count(obs, action, float(reward), terminated, next_obs)


def decay_epsilon(self: Any) -> None:
    """`TabularAgent.decay_epsilon`."""
    self.leave_episode()
    self.episodes += 1
    if not self._first_episode <= self.episodes <= self._last_episode:
        raise IndexError("the agent has set its own count of episodes")
    episode = min(self.episodes - self._first_episode, self._coming_rates.shape[1] - 1)
    if not self._sets_learning_rate:
        self._learning_rate = self._coming_rates[0, episode]
    if not self._sets_epsilon:
        self._epsilon = self._coming_rates[1, episode]
    if not self._sets_temperature:
        self._temperature = self._coming_rates[2, episode]


def random(self: Any) -> Any:
    """`TabularAgent.random`."""
    return self._agent_draw
