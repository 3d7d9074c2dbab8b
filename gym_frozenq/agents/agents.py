"""The agents: how they act and how they learn. `tabular.py` keeps their tables and files."""

from collections.abc import Sequence
from typing import Any, SupportsFloat, TypeVar

import numpy as np

from gym_frozenq import checks
from gym_frozenq.agents.misnomers import right_form
from gym_frozenq.agents.rules import choose_action, step_size, updated_value
from gym_frozenq.agents.schedules import ByVisits, Exponential, Logarithmic, Schedule
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.mdp.estimate import CHANCES, Estimate
from gym_frozenq.mdp.stack import Env

Agent = TypeVar("Agent", bound="QLearningAgent")

# The optimistic table does most of the exploring, so random moves can fade early.
DEFAULT_EPSILON = Exponential(start=1.0, end=0.01, decay=0.9)
DEFAULT_LEARNING_RATE = ByVisits(start=0.4, halved_after=125)


class QLearningAgent(TabularAgent):
    """Tabular Q-learning, for any env with discrete states and actions.

    Args:
        env: Gives the size of the table and, on a lake, the map.
        learning_rate: α, a number or a schedule.
        epsilon: The chance of a random action, a number or a schedule.
        discount: γ, how much a reward one step later is worth.
        initial_q: A number or a table to start from. By default a lake's table starts at the
            goal's reward, so that untried actions look worth trying, and any other at 0.
        seed: Seeds the agent's own generator.

    Example:
        >>> import gymnasium as gym
        >>> agent = QLearningAgent(gym.make("FrozenLake-v1"), learning_rate=0.5, initial_q=0)
        >>> agent.update(14, 2, 1.0, True, 15)
        >>> agent.q[14].tolist()
        [0.0, 0.0, 0.5, 0.0]
    """

    def __init__(
        self,
        env: Env,
        *,
        learning_rate: float | Schedule = DEFAULT_LEARNING_RATE,
        epsilon: float | Schedule = DEFAULT_EPSILON,
        discount: float = 0.99,
        initial_q: Any = None,
        seed: int | None = None,
        **unknown: Any,
    ) -> None:
        for name in unknown:
            remedy = right_form(name) or "one of " + ", ".join(SETTINGS)
            raise checks.WrongCall(f"an agent has no setting {name}; write {remedy}")
        super().__init__(env, learning_rate, epsilon, discount, initial_q, seed)

    @classmethod
    def classroom(cls: type[Agent], env: Env, seed: int | None = None) -> Agent:
        """Returns the classic lesson's agent: a table of zeros, logarithmic rates and γ = 0.95."""
        return cls(
            env,
            learning_rate=Logarithmic(start=1.0, end=0.01),
            epsilon=Logarithmic(start=1.0, end=0.1),
            discount=0.95,
            initial_q=0.0,
            seed=seed,
        )

    def get_action(self, obs: int, greedy: bool = False) -> int:
        """Chooses ε-greedily or, if `greedy`, takes the first best action and draws nothing."""
        state, values, _ = self._row(obs)
        if greedy:
            return self._first_action + int(self.q[state].argmax())
        draw = self.draws.ahead.pop() if self.draws.ahead else self.draws.refill()
        return self._first_action + choose_action(values, self._epsilon, draw)

    def update(
        self, obs: int, action: int, reward: SupportsFloat, terminated: bool, next_obs: int
    ) -> None:
        """Moves Q(obs, action) toward the reward plus the discounted future.

        Pass `terminated` alone. An episode that was only cut short still had a future.
        """
        if type(next_obs) in (bool, np.bool_) or terminated not in (False, True):
            raise checks.WrongCall(
                "the order is agent.update(obs, action, reward, terminated, next_obs), but "
                f"terminated is {terminated!r} and next_obs is {next_obs!r}"
            )
        state, values, visits = self._row(obs)
        column, paid = self._column(action), float(reward)
        next_values = self._row(next_obs)[1]
        future = 0.0 if terminated else self.future_value(next_obs, next_values)
        old = values[column]
        alpha = step_size(self._learning_rate, self._damping, visits[column])
        values[column] = new = updated_value(old, alpha, paid, self._discount, future)
        visits[column] += 1
        self.last_update = (state, column, old, alpha, paid, self._discount, future, new)

    def future_value(self, next_obs: int, next_values: Sequence[float]) -> float:
        """Q-learning counts on the best next action, whatever it will really do."""
        return max(next_values)


class SarsaAgent(QLearningAgent):
    """SARSA: Q-learning whose target uses the action that it will really take next."""

    def future_value(self, next_obs: int, next_values: Sequence[float]) -> float:
        """Chooses the next action now, and counts on that one."""
        action = super().get_action(next_obs)
        self._promise = (int(next_obs), action)
        return next_values[self._column(action)]

    def get_action(self, obs: int, greedy: bool = False) -> int:
        """Takes the action that the last update counted on, or else chooses as Q-learning does."""
        if self._promise is None or greedy or self._promise[0] != obs:
            return super().get_action(obs, greedy)
        action, self._promise = self._promise[1], None
        return action


class RandomAgent(QLearningAgent):
    """The baseline: always explores and never learns."""

    def __init__(self, env: Env, *, seed: int | None = None) -> None:
        super().__init__(env, learning_rate=0.0, epsilon=1.0, initial_q=0.0, seed=seed)

    def get_action(self, obs: int, greedy: bool = False) -> int:
        """Chooses at random, even when asked to be greedy."""
        return super().get_action(obs)

    def as_estimate(self) -> Estimate:
        """Returns the policy that takes every action equally often."""
        chances = np.full(self.q.shape, 1 / self.q.shape[1])
        return Estimate(CHANCES, chances, visits=self.visits, is_baseline=True, map=self.map)


AGENTS: dict[str, type[QLearningAgent]] = {
    "q-learning": QLearningAgent,
    "sarsa": SarsaAgent,
    "random": RandomAgent,
}
SETTINGS = ("learning_rate", "epsilon", "discount", "initial_q")


def make_agent(
    env: Env, agent: Any = "q-learning", *, seed: int | None, **settings: Any
) -> QLearningAgent:
    """Makes an agent from its name in `AGENTS`, or from a class. A random one has no settings."""
    kind = AGENTS[checks.one_of("agent", agent, AGENTS)] if isinstance(agent, str) else agent
    return kind(env, seed=seed, **({} if kind is RandomAgent else settings))
