"""The copy of an env, which tells the state inside its wrappers and can be put in any state."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.branching import Branches
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.memory import UntraceableError
from gym_frozenq.lake.outcomes import GOES_ON, TRUNCATED
from gym_frozenq.mdp.layout import ending_of
from gym_frozenq.mdp.model import Model


class StepResult(NamedTuple):
    """What one step of the whole stack gave. `ending` is a code from `lake.outcomes`."""

    state: int
    reward: float
    ending: int


class ControlledEnv:
    """Sits between the copy of an env and its wrappers. Only the env's own draws are followed.

    Args:
        env: The copy.
        branches: The copy's source of random numbers.
        listed: The model that the unwrapped env's `P` gives.
        read: Makes such a model again, if a wrapper changes the map.

    Attributes:
        state: What the unwrapped env last gave as its state.
        base_actions: For each action, those that it became on its way to the unwrapped env.
        observation: What the agent last saw.
    """

    def __init__(
        self, env: Env, branches: Branches, listed: Model, read: Callable[[Env], Model]
    ) -> None:
        self.env, self.branches, self.listed, self._read = env, branches, listed, read
        self.base: Any = env.unwrapped
        self.state = self._base_action = 0
        self.observation: Any = None
        self.n_actions = gym_internals.size_of(env.action_space)
        self.base_actions: list[set[int]] = [set() for _ in range(self.n_actions)]
        self._first_action, self._desc = gym_internals.first_of(env.action_space), self._map()
        self._is_known = gym_internals.family_of(env) is not None
        self._state_names: list[str] | None = ["s"] if self._is_known else None
        self._start: int | None = None
        self._is_placed = self._is_old = False
        self._real_step, self._real_reset = self.base.step, self.base.reset
        vars(self.base).update(step=self._step_base, reset=self._reset_base)
        branches.follows_draws = False

    def _map(self) -> str:
        return repr(np.asarray(getattr(self.base, "desc", None), object).tolist())

    def _note_state(self, state: Any) -> None:
        """An unknown env keeps its state in those attributes that are always equal to it."""
        self.state, held, names = int(state), vars(self.base), self._state_names
        if not self._is_known and self.env is not self.base:
            self._state_names = [
                name
                for name in (held if names is None else names)
                if isinstance(held.get(name), int | np.integer) and held[name] == state
            ]

    def _place(self, state: int) -> None:
        self.state = state
        vars(self.base).update(dict.fromkeys(self._state_names or (), state))

    def _true_state(self) -> int:
        """Returns the state, which a wrapper may have set behind the back of the env."""
        state = self.state
        for name in self._state_names or ():
            if isinstance(held := vars(self.base)[name], int | np.integer) and held != state:
                self.state = int(held)
        if not 0 <= self.state < self.listed.dynamics.n_states:
            raise IndexError(self.state)
        return self.state

    def _reset_base(self, **options: Any) -> Any:
        self.branches.follows_draws = self._start is None
        result = self._real_reset(**options)
        self._is_old = not isinstance(result, tuple)  # an env of the old gym, inside an adapter
        state, info = (result, None) if self._is_old else result
        self.branches.follows_draws = False
        self._note_state(state)
        if self._start is not None:
            state, self._start = self._start, None  # a wrapper may reset again in mid-episode
            self._place(state)
        return state if self._is_old else (state, info)

    def _step_base(self, action: Any) -> Any:
        self._base_action, self.branches.follows_draws = action, True
        if self._is_placed and not self._is_known:  # we cannot be sure to have put it there
            entries = self.base.P[self._true_state()][action]
            _, state, reward, done = self.branches.choose(
                lambda: [(x[0], x) for x in entries if x[0]]
            )
            self._place(state)
            result: Any = state, reward, done, *(() if self._is_old else (False,)), {}
        else:
            result = self._real_step(action)
        self.branches.follows_draws = False
        self._note_state(result[0])
        return result

    def reset(self, start: int | None = None) -> int:
        """Resets the whole stack, with the unwrapped env in `start` or where it likes."""
        self._start, self._is_placed = start, False
        self.observation, _ = self.env.reset()
        if self.env.unwrapped is not self.base:
            raise UntraceableError
        if start is None and (desc := self._map()) != self._desc:
            self._desc, self.listed = desc, self._read(self.base)
        return self._true_state()

    def step(self, action: int, state: int | None = None) -> StepResult:
        """Steps the whole stack, from `state` if that is given."""
        self._is_placed = state is not None
        if state is not None:
            self._place(state)
        self.observation, reward, terminated, truncated, info = self.env.step(
            self._first_action + action
        )
        self.base_actions[action].add(int(self._base_action))
        state = self._true_state()
        if terminated:
            return StepResult(state, float(reward), ending_of(self.listed.layout, state, info))
        return StepResult(state, float(reward), TRUNCATED if truncated else GOES_ON)
