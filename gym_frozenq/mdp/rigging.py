"""Makes a borrowed env start where we say, and slip the way that we say."""

from typing import Any, NamedTuple

import numpy as np

from gym_frozenq.lake.dynamics import thresholds
from gym_frozenq.lake.outcomes import CUT, GOES_ON
from gym_frozenq.mdp.layout import Layout, ending_of
from gym_frozenq.mdp.stack import Env, first_of, follows_p, swap_rng

_WARM_UP_STEPS = 60


class Result(NamedTuple):
    """What one step of the whole stack gave."""

    state: int
    reward: float
    ending: int
    observation: Any
    truncated: bool


class _OneDraw(NamedTuple):
    """Stands in for a generator."""

    draw: float

    def random(self) -> float:
        return self.draw


class Rig:
    """Sits between a borrowed env and its wrappers.

    Attributes:
        state: The state that the unwrapped env is in.
        drawn_start: Where the unwrapped env last started, before any wrapper moved it.
        base_action: The action that last reached the unwrapped env.
        is_reseeded: Whether a wrapper passed a seed of its own to `reset`.
        stands_in: Whether steps that we steer follow `P` without calling the env's own `step`.
            This is for an env whose `step` does not read `P`.
    """

    def __init__(self, env: Env, layout: Layout, *, stands_in: bool) -> None:
        self._env, self._layout, self.stands_in = env, layout, stands_in
        self._base: Any = env.unwrapped
        self._real_step, self._real_reset = self._base.step, self._base.reset
        self._first_action, self._is_known = first_of(env.action_space), follows_p(self._base)
        self._rng = np.random.default_rng(0)  # so that any other generator's draw is a wrapper's
        self._start: int | None = None
        self._draw: float | None = None
        self.state = self.drawn_start = self.base_action = 0
        self.is_reseeded = False
        self._state_names = ["s"] if self._is_known else self._find_state_names()
        vars(self._base).update(step=self._step_base, reset=self._reset_base)

    def _find_state_names(self) -> list[str]:
        """Finds the attributes in which an unknown env keeps its state, by watching it move."""
        names, is_over = None, True
        for _ in range(_WARM_UP_STEPS):
            if is_over:
                state, is_over = self._real_reset()[0], False
            else:
                state, _, terminated, cut, _ = self._real_step(self._base.action_space.sample())
                is_over = terminated or cut
            held = vars(self._base).items()
            equal = {name for name, x in held if isinstance(x, int | np.integer) and x == state}
            names = equal if names is None else names & equal
        return sorted(names or ())

    def _place(self, state: int) -> None:
        self.state = state
        for name in self._state_names:
            setattr(self._base, name, state)

    def _follow(self) -> int:
        """Returns the state, which a wrapper may have set behind our back."""
        if self._state_names:
            self.state = int(getattr(self._base, self._state_names[0]))
        return self.state

    def _reset_base(self, **options: Any) -> tuple[Any, Any]:
        self.is_reseeded |= options.get("seed") is not None
        kept = swap_rng(self._base, self._rng)
        state, info = self._real_reset(**options)
        swap_rng(self._base, kept)
        self.drawn_start = int(state) if self._start is None else self._start
        self._place(self.drawn_start)
        self._start = None  # a wrapper may reset again in mid-episode
        return self.state, info

    def _step_base(self, action: Any) -> Any:
        self.base_action, draw = int(action), self._draw
        if draw is None or self._is_known:
            kept = swap_rng(self._base, self._rng if draw is None else _OneDraw(draw))
            result = self._real_step(action)
            swap_rng(self._base, kept)
        elif self.stands_in:
            _, state, reward, done = _picked(self._base.P[self._follow()][action], draw)
            self._place(state)
            result = state, reward, done, False, {}
        else:
            table, state = self._base.P, self._follow()
            entries = table[state]
            table[state] = {a: [(1.0, *_picked(entries[a], draw)[1:])] for a in range(len(entries))}
            result = self._real_step(action)
            table[state] = entries
        self.state = int(result[0])
        return result

    def reset(self, start: int | None = None) -> Any:
        """Resets the whole stack, with the unwrapped env starting at `start` or where it likes."""
        self._start = start
        observation, _ = self._env.reset()
        self._follow()
        return observation

    def step(self, action: int, draw: float | None = None, state: int | None = None) -> Result:
        """Steps the whole stack. A `draw` picks the outcome, and a `state` where it steps from."""
        if state is not None:
            self._place(state)
        self._draw = draw
        seen, reward, terminated, truncated, info = self._env.step(self._first_action + action)
        state = self._follow()
        goes_on = CUT if truncated else GOES_ON
        ending = ending_of(self._layout, state, info) if terminated else goes_on
        return Result(state, float(reward), ending, seen, bool(truncated))


def _picked(entries: Any, draw: float) -> Any:
    cuts = thresholds(np.array([entry[0] for entry in entries], float))
    return entries[int(cuts.searchsorted(draw, side="right"))]
