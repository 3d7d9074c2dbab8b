"""An agent on an env, a step at a time, with no keys and no pixels."""

from typing import Any

from gym_frozenq.mdp.stack import Env


class Lesson:
    """Whoever shows a lesson decides when it advances.

    Attributes:
        observation: What the agent sees now.
        is_over: Whether the episode has ended, so that the next `advance` starts another.
    """

    def __init__(self, env: Env, agent: Any, seed: int | None = None) -> None:
        self.env, self.agent = env, agent
        self.observation, _ = env.reset(seed=seed)
        self.is_over = False

    def advance(self, action: int | None = None) -> None:
        """Takes a step and learns from it or, after an ending, starts the next episode."""
        if self.is_over:
            self.start_again()
            return
        before = self.observation
        action = self.agent.get_action(before) if action is None else action
        self.observation, reward, terminated, truncated, _ = self.env.step(action)
        self.agent.update(before, action, reward, terminated, self.observation)
        self.is_over = terminated or truncated
        if self.is_over:
            self.agent.decay_epsilon()

    def start_again(self) -> None:
        """Starts another episode, whether or not this one has ended."""
        self.agent.leave_episode()
        self.observation, _ = self.env.reset()
        self.is_over = False
