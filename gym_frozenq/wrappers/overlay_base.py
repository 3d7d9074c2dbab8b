"""Follows the episodes of an env, and notes what a frame will have to show of them."""

from abc import ABC, abstractmethod
from array import array
from contextlib import AbstractContextManager, nullcontext
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.adapters.gym_internals import (
    Env,
    family_of,
    first_of,
    in_render_mode,
    is_procedural,
)
from gym_frozenq.adapters.gym_wrappers import frame_collector, has_human_rendering
from gym_frozenq.analysis.history import History
from gym_frozenq.locales import _
from gym_frozenq.wrappers.episodes import EpisodeCounter, EpisodeWrapper
from gym_frozenq.wrappers.scenes import LastStep, SceneBuilder


class OverlayBase(EpisodeWrapper, ABC):
    """The part of `QValueOverlay` that runs at every step. It draws nothing itself."""

    def __init__(self, env: Env, q: Any) -> None:
        self._scenes = SceneBuilder(env)
        EpisodeWrapper.__init__(self, env)
        self.q, self.episode = q, -1
        self._base: Any = env.unwrapped
        if has_human_rendering(env):
            raise ValueError(
                _(
                    "the overlay opens its own window; remove HumanRendering, and make the "
                    'lake with render_mode="human"'
                )
            )
        self._collector, self._counter = frame_collector(env), EpisodeCounter()
        self._draws_each_step = self._base.render_mode == "human" or self._collector is not None
        self._has_state_attribute = family_of(env) is not None
        self._has_new_maps = is_procedural(env)
        self._first_action = first_of(env.action_space)
        self._n_actions = len(self._scenes.layout.actions)
        self._forget_visits()
        self._observation: Any = None
        self._agent = self.q if hasattr(self.q, "latest_step") else None
        self._start_episode()

    def _forget_visits(self) -> None:
        # A plain array, in which counting is three times as fast as in NumPy's.
        self._visits = array("q", bytes(8 * self._scenes.last_layout.n_states * self._n_actions))

    def _start_episode(self) -> None:
        self._counter.start()
        self._last: LastStep | None = None
        # The agent's last update as it was at this step, and at the step before
        self._latest_update = self._previous_update = getattr(self._agent, "latest_step", None)

    def current_state(self) -> Any:
        """Returns the state of the unwrapped env, or None before the first reset."""
        if self._has_state_attribute:
            return getattr(self._base, "s", None)
        seen = self._observation
        return None if seen is None else self._scenes.last_layout.state_of(seen)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Starts an episode."""
        if self._draws_each_step:
            with self._inner_drawing_off():
                result = self.env.reset(seed=seed, options=options)
        else:
            result = self.env.reset(seed=seed, options=options)
        if self._has_new_maps or (options and "map_seed" in options):
            self._forget_visits()
        self._begin_episode(result[0])
        return result

    def _begin_episode(self, observation: Any) -> None:
        self._observation = observation
        trained_for = getattr(self.q, "episodes", 0) if hasattr(self.q, "as_estimate") else 0
        self.episode = max(self.episode + 1, trained_for)
        self._start_episode()
        self._scenes.forget()  # a new episode may have a new map or P
        if self._draws_each_step:
            self._draw_automatically()

    def step(self, action: Any) -> tuple[Any, SupportsFloat, bool, bool, dict[str, Any]]:
        """Steps, and notes what happened for the next frame."""
        origin, is_reset = self.current_state(), self._step_will_reset and self._step_will_reset()
        if self._draws_each_step:
            with self._inner_drawing_off():
                result = self.env.step(action)
        else:
            result = self.env.step(action)
        if is_reset:
            self._begin_episode(result[0])
            return result
        if self._agent:
            self._previous_update = self._latest_update
            self._latest_update = self._agent.latest_step
        self._observation, counter = result[0], self._counter
        counter.length += 1
        counter.total += float(result[1])
        column = int(action) - self._first_action
        if origin is not None:
            self._last = (origin, column, result)
            self._visits[int(origin) * self._n_actions + column] += 1
        if self._draws_each_step:
            self._draw_automatically()
        return result

    def can_skip_episodes(self) -> bool:
        """Whether compiled training may run episodes without this wrapper, and report them."""
        return not self._draws_each_step

    def skip_episodes(self, batch: History, visits: NDArray[np.int64]) -> None:
        """Counts episodes that were run without it."""
        np.frombuffer(self._visits, np.int64)[:] += visits.ravel()
        self.episode += len(batch)

    def read_env_again(self) -> None:
        """Makes the next frame show a map or rules that were changed in mid-episode."""
        self._scenes.forget()

    def count_visits(self) -> NDArray[np.int64]:
        """Returns how often it has seen each action taken in each state."""
        return np.frombuffer(self._visits, np.int64).reshape(-1, self._n_actions)

    def _inner_drawing_off(self) -> AbstractContextManager[None]:
        # A wrapper between us and the collector may want the plain frames.
        is_unwanted = self._collector in (None, self.env)
        return in_render_mode(self.env, "ansi") if is_unwanted else nullcontext()

    @abstractmethod
    def _draw_automatically(self) -> None:
        """Draws the frame that the render mode wants after each `step` and `reset`."""
