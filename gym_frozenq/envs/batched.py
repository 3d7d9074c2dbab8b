"""What our vector envs share: autoreset, the time limit, the draw of a move, and frames."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.envs.procedural import ProceduralEnv
from gym_frozenq.lake.actions import NO_MOVE
from gym_frozenq.lake.dynamics import LakeArrays, cdf_of
from gym_frozenq.lake.outcomes import LOST, WON
from gym_frozenq.locales import _

Array = NDArray[Any]
_Lake = TypeVar("_Lake", LakeEnv, ProceduralEnv)
_NEVER = 2**62


class BatchedEnv(VectorEnv[Any, Array, Array], ABC, Generic[_Lake]):
    """What `gym.make_vec` returns for our ids. It acts as `SyncVectorEnv` does.

    All copies draw from one generator, so a seed gives other episodes than `SyncVectorEnv`'s.

    Args:
        num_envs: How many copies.
        max_episode_steps: The time limit, if any.
        autoreset_mode: An `AutoresetMode`, or its value.
        render_mode: One of the lake's, or one with `_list`, which collects each copy's frames.
        copy: Taken as `SyncVectorEnv` takes it. What is returned is always a copy.
        observation_mode: "same" or "different", which are alike here.
        disable_env_checker: Taken as `gym.make` takes it. The lake makes its own checks.
        **kwargs: The arguments of one lake.
    """

    _make_lake: Callable[..., _Lake]
    _shares_a_map = True

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        *,
        render_mode: str | None = None,
        copy: bool = True,
        observation_mode: str = "same",
        disable_env_checker: bool | None = None,
        **kwargs: Any,
    ) -> None:
        checks.one_of("observation_mode", observation_mode, ("same", "different"))
        self.num_envs = checks.integer("num_envs", num_envs, 1)
        unlimited = max_episode_steps in (None, -1)
        self.time_limit = (
            None if unlimited else checks.integer("max_episode_steps", max_episode_steps, 1)
        )
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        # It gives the rules, and draws the frames.
        self.lake: _Lake = self._make_lake(
            render_mode and render_mode.removesuffix("_list"), **kwargs
        )
        self.render_mode = render_mode
        collects = render_mode != self.lake.render_mode
        self._collected: list[list[Any]] = [[] for _ in range(self.num_envs * collects)]
        self.metadata = {**self.lake.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self.lake.observation_space
        self.single_action_space = self.lake.action_space
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._has_reset, self._clock = False, 0
        self._states = np.zeros(self.num_envs, np.int64)
        self._deadlines = np.zeros(self.num_envs, np.int64)  # saves counting every copy's steps
        self._ended: Array = np.empty(0, np.intp)
        self._everyone = np.ones(self.num_envs, bool)
        self._actions: Array = np.full(self.num_envs, NO_MOVE)  # these two are only for rendering
        self._fell: Array = ~self._everyone
        self._read_lake()

    @abstractmethod
    def _read_lake(self) -> None:
        """Prepares for steps on `lake`, and calls `_use`."""

    @abstractmethod
    def _begin(self, chosen: Array, options: dict[str, Any], *, is_seeded: bool) -> None:
        """Does the part of `reset` that heeds the options, and calls `_restart`."""

    @abstractmethod
    def _starts_for(self, which: Array) -> Array | int:
        """Prepares a new episode for some copies, and returns their first states."""

    @abstractmethod
    def _land(self, picked: Array) -> tuple[Array, Array, Array]:
        """Returns each copy's state, reward and ending, given its place in the arrays of `_use`."""

    def _observe(self, states: Array) -> Any:
        """Returns the batch of observations."""
        return states.copy()

    def _final_observations(self, states: Array, which: Array) -> Array:
        """Returns an array with one entry for the observation of each of these copies."""
        return states.take(which)

    def _more_info(self, states: Array, actions: Array | None, stepped: Array) -> dict[str, Array]:
        """Returns further entries of `info`. Each has a value for every copy."""
        return {}

    def _use(self, dynamics: LakeArrays) -> None:
        """Flattens the dynamics, so that a step is a handful of lookups."""
        cdf = cdf_of(dynamics.prob)
        self._width = cdf.shape[2]
        self._cdf = [cdf[..., k].ravel() for k in range(self._width - 1)]
        self._next_state = dynamics.next_state.astype(np.int64).ravel()
        self._prob, self._move = dynamics.prob.ravel(), dynamics.move.astype(np.int64).ravel()

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """Resets all copies, or those in `options["reset_mask"]`. It takes one lake's options."""
        options = options or {}
        mask = options.get("reset_mask", self._everyone)
        if not isinstance(mask, np.ndarray) or mask.dtype != bool or mask.shape != (self.num_envs,):
            raise ValueError(
                _("options['reset_mask'] must be an array of {count} booleans", count=self.num_envs)
            )
        has_new_map = self._shares_a_map and ("desc" in options or "map_seed" in options)
        if not mask.all() and (has_new_map or not self._has_reset):
            raise ValueError(
                _("the first reset, and any reset with a new map, must reset every copy")
            )
        if isinstance(seed, list | tuple | np.ndarray):
            given = [int(each) for each in seed if each is not None]
            seed = np.random.SeedSequence(given).generate_state(1)[0] if given else None
        super().reset(seed=None if seed is None else checks.integer("seed", seed))
        chosen, options = (
            np.flatnonzero(mask),
            {x: options[x] for x in options if x != "reset_mask"},
        )
        self._begin(chosen, options, is_seeded=seed is not None)
        self._ended, self._has_reset = np.setdiff1d(self._ended, chosen), True
        self._actions = np.where(mask, NO_MOVE, self._actions)
        self._fell = ~mask & self._fell
        if self._collected:
            self._collect(chosen, restarted=mask)
        return self._observe(self._states), self._first_info(self._states, mask)

    def _first_info(self, states: Array, mask: Array) -> dict[str, Array]:
        info = {"prob": mask.astype(float), "_prob": mask.copy()}
        for key, values in self._more_info(states, None, mask).items():
            info[key], info[f"_{key}"] = values * mask, mask.copy()
        return info

    def _restart(self, states: Array, which: Array) -> None:
        states[which] = self._starts_for(which)
        self._deadlines[which] = self._clock + (self.time_limit or _NEVER)

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Steps every copy."""
        actions = self._checked(actions)
        pair = self._states * 4
        pair += actions
        picked = pair * self._width
        if self._cdf:
            draws = self.np_random.random(self.num_envs)
            for cdf in self._cdf:
                picked += cdf.take(pair) <= draws
        self._clock += 1
        (states, rewards, endings), truncated = self._land(picked), self._deadlines <= self._clock
        prob, move, stepped = (
            self._prob.take(picked),
            self._move.take(picked),
            self._everyone.copy(),
        )

        fresh = self._ended  # under NEXT_STEP, these ignore their action and start again
        if fresh.size:
            self._restart(states, fresh)
            rewards[fresh], endings[fresh], truncated[fresh] = 0.0, 0, False
            prob[fresh], move[fresh], stepped[fresh] = 1.0, 0, False
        terminated = endings.astype(bool)
        info = {
            "prob": prob,
            "_prob": self._everyone.copy(),
            "move": move,
            "_move": stepped,
            "is_success": endings == WON,
            "_is_success": terminated.copy(),
        }
        for key, values in self._more_info(states, actions, stepped).items():
            info[key], info[f"_{key}"] = values, self._everyone.copy()
        ended = terminated | truncated
        self._ended = ended.nonzero()[0]
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._ended.size:
            info = self._restart_at_once(states, ended, info)
        if self.render_mode:
            self._actions = np.where(info["_move"], actions, NO_MOVE)
            self._fell = info["_move"] & (endings == LOST)
        self._states = states
        if self._collected:
            self._collect(range(self.num_envs), restarted=~info["_move"])
        if self.render_mode == "human":
            self.render()
        return self._observe(states), rewards, terminated, truncated, info

    def _restart_at_once(
        self, states: Array, ended: Array, info: dict[str, Array]
    ) -> dict[str, Any]:
        final_obs = np.full(self.num_envs, None)
        final_obs[ended] = self._final_observations(states, self._ended)
        self._restart(states, self._ended)
        self._ended = self._ended[:0]
        blank = {key: np.zeros((), values.dtype) for key, values in info.items()}
        final = {key: np.where(ended, values, blank[key]) for key, values in info.items()}
        rest = {key: np.where(ended, blank[key], values) for key, values in info.items()}
        for key, values in self._first_info(states, ended).items():
            rest[key][ended] = values[ended]
        return {
            **rest,
            "final_obs": final_obs,
            "_final_obs": ended,
            "final_info": final,
            "_final_info": ended.copy(),
        }

    def _checked(self, actions: Any) -> Array:
        if not self._has_reset:
            raise gym.error.ResetNeeded(_("Cannot call envs.step() before calling envs.reset()"))
        if self._ended.size and self.autoreset_mode is AutoresetMode.DISABLED:
            raise gym.error.ResetNeeded(
                _(
                    "copy {number} has ended and autoreset is disabled; call "
                    'envs.reset(options={{"reset_mask": terminated | truncated}})',
                    number=self._ended[0],
                )
            )
        given = np.asarray(actions)
        if given.shape == self._states.shape and given.dtype.kind in "iu":
            whole = given.astype(np.int64, copy=False)
            if np.bitwise_or.reduce(whole) >> 2 == 0:  # all from 0 to 3, in one pass
                return whole
        raise ValueError(
            _(
                "actions must be {count} integers from 0 to 3, not {given!r}",
                count=self.num_envs,
                given=given,
            )
        )

    def render(self) -> tuple[Any, ...]:
        """Returns a frame or a text for each copy. In `human` mode the window shows the first."""
        if not self._has_reset:
            raise gym.error.ResetNeeded(_("Cannot call envs.render() before calling envs.reset()"))
        if self._collected:
            frames, self._collected = self._collected, [[] for __ in self._collected]
            return tuple(frames)
        return tuple(map(self._frame, range(1 if self.render_mode == "human" else self.num_envs)))

    def _frame(self, copy: int) -> Any:
        lake, action = self.lake, int(self._actions[copy])
        lake.s, lake.fell = int(self._states[copy]), bool(self._fell[copy])
        lake.lastaction = None if action == NO_MOVE else action
        return lake.render()

    def _collect(self, copies: Iterable[int], restarted: Array) -> None:
        """Keeps frames as `RenderCollection` does: a new episode drops those of the last."""
        for copy in copies:
            if restarted[copy]:
                self._collected[copy].clear()
            self._collected[copy].append(self._frame(copy))

    def close_extras(self, **kwargs: Any) -> None:
        """Closes the window, if there is one."""
        self.lake.close()
