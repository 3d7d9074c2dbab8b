"""An agent on an env, a step at a time, with no keys and no pixels."""

import sys
from typing import Any

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env, first_of, state_of
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.agents.last_update import change_of
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.lab.relearning import adapt, has_changed
from gym_frozenq.mdp.estimate import Q
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.rendering.scene import Update
from gym_frozenq.wrappers.overlay import QValueOverlay


class Lesson:
    """Steps an agent through episodes. The window or the lab decides when to call `advance`.

    Attributes:
        observation: What the agent sees now.
        is_over: Whether the episode has ended, so that the next `advance` starts another.
        is_finished: Whether nothing is left to do. An agent can always learn more.
        next_point: The count at which the curve needs a point. For an agent, any time will do.
        change: What the latest step did to Q, for an agent that does not record its updates.
    """

    observation: Any
    is_over: bool
    change: Update | None
    is_finished, next_point = False, sys.maxsize

    def __init__(self, env: Env, agent: Any, seed: int | None = None) -> None:
        self.env, self.agent = env, agent
        self._is_tabular = isinstance(agent, TabularAgent)
        self._episodes_seen = self._changed_at = 0
        self._env_info = EnvInfo(env)
        self._layout = self._env_info.layout
        self.start_again(seed)

    @property
    def count(self) -> int:
        """How many episodes have ended."""
        return int(self.agent.episodes) if self._is_tabular else self._episodes_seen

    def advance(self, action: int | None = None, *, is_shown: bool = True) -> None:
        """Takes a step and learns from it or, after an ending, starts the next episode.

        To find the `change` we read the whole table twice, so only for a step that `is_shown`.
        """
        if self.is_over:
            self.start_again()
            return
        before, self.change = self.observation, None
        action = self.agent.get_action(before) if action is None else action
        entry = self._entry(action) if is_shown and not self._is_tabular else None
        self.observation, reward, terminated, truncated, _ = self.env.step(action)
        self.is_over = terminated or truncated
        old = entry and self._value_at(entry)
        self.agent.update(before, action, reward, terminated, self.observation)
        if entry and old is not None and (new := self._value_at(entry)) is not None:
            self.change = change_of(*entry, old, new)
        if self.is_over:
            self._episodes_seen += 1
            self.agent.decay_epsilon()
            self.follow_schedules()

    def _entry(self, action: int) -> tuple[int, int] | None:
        """Returns the place in the table of an action that is about to be taken."""
        state = self.env.current_state() if isinstance(self.env, QValueOverlay) else None
        return (
            None if state is None else (int(state), int(action) - first_of(self.env.action_space))
        )

    def _value_at(self, entry: tuple[int, int]) -> float | None:
        estimate = estimate_of(self.agent, self._env_info)
        return float(estimate.table[entry]) if estimate.kind == Q else None

    def start_again(self, seed: int | None = None) -> None:
        """Starts another episode, whether or not this one has ended."""
        if self._is_tabular:
            self.agent.leave_episode()
        self.observation, _ = self.env.reset(seed=seed)
        self.is_over, self.change = False, None

    def follow_schedules(self) -> None:
        """Sets the agent's rates as if its episodes had begun at the lake's last change."""
        if self._changed_at:
            episodes = self.agent.episodes
            self.agent.move_to_episode(max(0, episodes - self._changed_at))
            self.agent.episodes = episodes

    @property
    def has_learnt_since_edit(self) -> bool:
        """Whether the agent has learnt anything since the lake's last change."""
        return self._is_tabular and bool(self.count > self._changed_at or self.agent.latest_step)

    def knows(self, layout: Layout) -> bool:
        """Whether the agent has been adapted to this map and this ice."""
        return not has_changed(self._layout, layout)

    def follow_lake(self) -> None:
        """Makes the agent ready to learn a lake that has changed. The walk goes on if it can."""
        self._env_info, self.change = EnvInfo(self.env), None
        before, self._layout = self._layout, self._env_info.layout
        if isinstance(self.env, QValueOverlay):
            self.env.read_env_again()  # it would read the map again only at the next reset
            self.env.forget_scale()
        if self._is_tabular:
            adapt(self.agent, before, self.env)
            self._changed_at = self.agent.episodes
            self.follow_schedules()
        if self.is_over or not self._layout.live[state_of(self.env.unwrapped, None)]:
            self.start_again()
