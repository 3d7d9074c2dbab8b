"""What our envs share: they step through a table of transitions, which a program may edit."""

import warnings
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from operator import index
from typing import Any, ClassVar, Protocol

import gymnasium as gym
import numpy as np

from gym_frozenq import checks
from gym_frozenq.envs.draws import Draws
from gym_frozenq.lake.dynamics import cdf_of
from gym_frozenq.lake.transitions import Floats, Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.p_table import PTable, Transition, from_p_table
from gym_frozenq.rendering.display import Display
from gym_frozenq.rendering.scene import Frame, Scene

Outcome = tuple[int, float, bool, bool, dict[str, Any]]  # state, reward, terminated, fell, info


class Outcomes(Protocol):
    """What one action can lead to."""

    def __getitem__(self, number: int, /) -> Outcome: ...


# One action's CDF and outcomes as plain Python, which is faster to index than NumPy.
ActionOutcomes = tuple[list[float], Outcomes]
_MAX_CACHED_STATES = 50_000


class TabularEnv(gym.Env[Any, Any], ABC):
    """An env with `P`, `s` and `initial_state_distrib`, as Gymnasium's toy-text envs have.

    Attributes:
        reset_options: The keys of `options` that `reset` knows. A subclass may add its own.
        fell: Whether the last step ended in the water.
    """

    metadata = {"render_modes": ["human", "ansi", "rgb_array"], "render_fps": 4}  # noqa: RUF012
    reset_options: ClassVar[tuple[str, ...]] = ("state",)

    def __init__(self, render_mode: str | None, n_states: int, n_actions: int) -> None:
        self.draws: Draws | None = None
        self.metadata = dict(self.metadata)
        modes = [None, *self.metadata["render_modes"]]
        self.render_mode = checks.one_of("render_mode", render_mode, modes)
        self.n_states, self.n_actions = n_states, n_actions
        self.observation_space = gym.spaces.Discrete(n_states)
        self.action_space = gym.spaces.Discrete(n_actions)
        self.s: int | None = None
        self.lastaction: int | None = None
        self.fell = False
        self._display = Display()

    def _use_new_table(self, starts: list[int], probs: Floats) -> None:
        """Forgets all that was worked out from the last table, and any edits to it."""
        self._starts, self._start_probs = starts, probs
        self._start_cdf: list[float] = cdf_of(probs).tolist()
        self._choices: dict[Any, list[ActionOutcomes]] = {}
        # Once handed out, these two can be edited at any time, so from then on they rule.
        self._p: PTable | None = None
        self._p_as_cached: dict[Any, list[list[Transition]]] = {}
        self._start_distrib: Floats | None = None

    @abstractmethod
    def _built_transitions(self) -> Transitions:
        """Lists the transitions as they were before any edit of `P`."""

    @abstractmethod
    def _built_p(self) -> PTable:
        """Lists them as `P[state][action]`."""

    @abstractmethod
    def _choices_in(self, state: int, edited: Transitions | None) -> list[ActionOutcomes]:
        """Returns each action's outcomes. `edited` has the state's row of `P`, if that rules."""

    @abstractmethod
    def _checked_action(self, action: object) -> int:
        """Returns an action as an int, or raises an error that names the actions."""

    @abstractmethod
    def _scene(self) -> Scene:
        """Describes the picture of the env as it is now."""

    @abstractmethod
    def _text(self, state: int) -> str:
        """Returns what `ansi` mode shows."""

    @property
    def _np_random(self) -> np.random.Generator | None:
        """Where Gymnasium keeps the generator. Whoever asks finds it where stock's would be."""
        return self.draws.share() if self.draws else None

    @_np_random.setter
    def _np_random(self, rng: np.random.Generator | None) -> None:
        self.draws = Draws(rng, is_private=False) if rng else None

    @property
    def P(self) -> PTable:
        """The table of transitions, built on first use. The env follows edits to it."""
        if self._p is None:
            self._p = self._built_p()
        return self._p

    @P.setter
    def P(self, table: PTable) -> None:
        self._p = table

    @property
    def initial_state_distrib(self) -> Floats:
        """The chance of starting in each state. `reset` follows edits to it."""
        self._start_distrib = self.start_probs()
        return self._start_distrib

    @initial_state_distrib.setter
    def initial_state_distrib(self, chances: Sequence[float]) -> None:
        self._start_distrib = np.asarray(chances, dtype=float)

    def start_probs(self) -> Floats:
        """Returns the start distribution for reading, which keeps `reset` on its fast path."""
        chances = self._start_distrib
        if chances is None:
            return np.asarray(np.bincount(self._starts, self._start_probs, self.n_states), float)
        if chances.shape != (self.n_states,) or not abs(chances.sum() - 1) < 1e-6:
            raise ValueError(
                _("initial_state_distrib must be {count} chances summing to 1", count=self.n_states)
            )
        return chances

    @property
    def is_unedited(self) -> bool:
        """Whether `P` was never handed out, so that nobody can have edited it."""
        return self._p is None

    def dynamics(self) -> Transitions:
        """Lists the transitions, with any edits made to `P`."""
        if self.is_unedited:
            return self._built_transitions()
        return from_p_table(self._p, self.n_states, self.n_actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Starts an episode. `options` may hold any of `reset_options`."""
        if seed is not None or self.draws is None:
            super().reset(seed=seed)
            self.draws = Draws(self.np_random, is_private=True)
        if options:
            self.apply_options(options)
        draw = self.draws.buffer.pop() if self.draws.buffer else self.draws.refill()
        if options and "state" in options:
            self.s = self.checked_start(options["state"])
        elif self._start_distrib is None:
            self.s = self._starts[bisect_right(self._start_cdf, draw)]
        else:
            self.s = int(cdf_of(self.start_probs()).searchsorted(draw, side="right"))
        self.lastaction, self.fell = None, False
        if self.render_mode == "human":
            self.render()
        return self.s, {"prob": 1.0}

    def apply_options(self, options: Mapping[str, Any]) -> None:
        """Does what `reset`'s options ask for before the start is chosen."""
        warn_of_unknown_options(options, self.reset_options)

    def checked_start(self, state: object) -> int:
        """Returns `state` as an int, if an episode can start there."""
        return checks.integer("options['state']", state, 0, self.n_states - 1)

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Takes an action. `info["prob"]` is the chance of what happened."""
        try:
            number = index(action)
            if number < 0 or (self._p is not None and self._was_edited(number)):
                raise IndexError
            cdf, outcomes = self._choices[self.s][number]
        except (LookupError, TypeError):
            number = self._checked_action(action)
            cdf, outcomes = self._cache_choices()[number]
        draws = self.draws or Draws(self.np_random, is_private=False)
        draw = draws.buffer.pop() if draws.buffer else draws.refill()
        state, reward, done, self.fell, info = outcomes[bisect_right(cdf, draw)]
        self.s, self.lastaction = state, number
        if self.render_mode == "human":
            self.render()
        return state, reward, done, False, info.copy()

    def _was_edited(self, action: int) -> bool:
        return self.P[self.s or 0][action] != self._p_as_cached[self.s][action]

    def _cache_choices(self) -> list[ActionOutcomes]:
        if self.s is None:
            raise gym.error.ResetNeeded(_("Cannot call env.step() before calling env.reset()"))
        state = checks.integer("env.unwrapped.s", self.s, 0, self.n_states - 1)
        if len(self._choices) >= _MAX_CACHED_STATES:
            self._choices, self._p_as_cached = {}, {}
        edited = None
        if self._p is not None:
            edited = from_p_table(self._p, self.n_states, self.n_actions, [state])
            self._p_as_cached[state] = [list(self._p[state][a]) for a in range(self.n_actions)]
        self.s, self._choices[state] = state, self._choices_in(state, edited)
        return self._choices[state]

    def draw_frame(self) -> Frame:
        """Returns the env as pixels, whatever the render mode."""
        return self._display.paint(self._scene())

    def render(self) -> Any:
        """Returns text or pixels, or shows the env, as the render mode says."""
        if self.render_mode is None:
            gym.logger.warn(
                _('render() needs a render mode: gym.make(..., render_mode="rgb_array")')
            )
            return None
        if self.s is None:
            raise gym.error.ResetNeeded(_("Cannot call env.render() before calling env.reset()"))
        if self.render_mode == "ansi":
            return self._text(self.s)
        if self.render_mode == "human":
            return self._display.show(self.draw_frame, self.metadata["render_fps"])
        return self.draw_frame()

    def close(self) -> None:
        """Closes the window, if there is one. The next frame opens it again."""
        self._display.close()


def warn_of_unknown_options(options: Mapping[str, Any], known: Collection[str]) -> None:
    """Warns of each of `reset`'s options that is not among the known ones."""
    for name in options:
        if name not in known:
            warnings.warn(
                _(
                    "reset ignores the option {name!r}. This env knows {known}.",
                    name=name,
                    known=", ".join(map(repr, known)),
                ),
                stacklevel=4,
            )
