"""Plays episodes, for an env or a policy that no model describes exactly."""

import math
import random
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.adapters.copying import Copier
from gym_frozenq.adapters.env_info import EnvInfo, OutcomeNamer, has_model
from gym_frozenq.adapters.gym_copies import caches_of
from gym_frozenq.adapters.gym_internals import Env, first_of, time_limit_of, without_time_limits
from gym_frozenq.adapters.memory import Memory, UntraceableError
from gym_frozenq.adapters.opaque import Unknowns
from gym_frozenq.lake.dynamics import Floats, cdf_of
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import VALUES, Estimate
from gym_frozenq.mdp.layout import key_of
from gym_frozenq.progress import progress

_MOST_EPISODES, _FEWEST_EPISODES, _STEP_BUDGET = 5000, 50, 150_000
_MOST_REMEMBERED = 100_000
_LEAST_STEPS = 2000  # before we give up on an episode
_NEGLIGIBLE_WEIGHT = 1e-5  # of a reward in a discounted return


class Episode(NamedTuple):
    """How one episode went. `total` is the sum of its rewards, and `value` the discounted sum."""

    outcome: str
    total: float
    value: float
    length: int


class Sample(NamedTuple):
    """The same for many episodes, with one entry for each."""

    outcomes: NDArray[np.str_]
    returns: Floats
    values: Floats
    lengths: Floats


def longest_episode(env_info: EnvInfo, *, is_limited: bool = True) -> int:
    """Returns the step at which we give up on an episode."""
    if not has_model(env_info.env):
        return max(_LEAST_STEPS, time_limit_of(env_info.env) or 0)
    model = env_info.model
    # A wrapper that the model does not describe may take the limit away.
    if is_limited and model.time_limit and not model.inexact_reason:
        return model.time_limit
    return max(_LEAST_STEPS, 10 * model.layout.n_states, model.time_limit or 0)


def _actor(env_info: EnvInfo, estimate: Estimate, seed: int) -> Callable[[Any], int]:
    """Returns a function that picks the estimate's action for an observation."""
    if estimate.kind == VALUES and not has_model(env_info.env):
        raise ValueError(
            _("values V choose an action only with the env's P; pass Q-values or a policy")
        )
    # Seeded by a text, so that a wrapper's own `Random(0)` draws other numbers.
    rng = random.Random(f"policy {seed}")
    policy, first = estimate.policy().copy(), first_of(env_info.env.action_space)
    remembered: dict[Any, list[float]] = {}

    def chances(observation: Any) -> Floats:
        if estimate.act and estimate.inexact_reason:
            return estimate.act(observation)
        layout = env_info.model.layout if has_model(env_info.env) else env_info.layout
        if estimate.act and layout.observation_map:
            return estimate.act(observation)
        state = layout.state_of(observation)
        if state is None and layout.parts:
            state = layout.parts.row_of(observation)  # which says what is wrong with it
        if state is None:
            raise ValueError(
                _(
                    "this env's observations do not tell the state, so a table by state cannot "
                    "act; pass a function of the observation"
                )
            )
        return np.asarray(policy[state])

    def act(observation: Any) -> int:
        key = key_of(observation)
        if estimate.inexact_reason or key not in remembered:
            row = chances(observation)
            if row[best := int(row.argmax())] == 1 and estimate.inexact_reason:
                return first + best
            if not row[best]:
                raise ValueError(
                    _(
                        "the policy has no action for {observation!r}; give one",
                        observation=observation,
                    )
                )
            if len(remembered) >= _MOST_REMEMBERED:
                remembered.clear()
            remembered[key] = cdf_of(row).tolist()
        return first + bisect_right(remembered[key], rng.random())

    return act


class Player:
    """Lets a policy act in the env of `env_info`, or in a copy. `seed` is for its own choices."""

    def __init__(self, env: Env, env_info: EnvInfo, estimate: Estimate, seed: int = 0) -> None:
        self._env, self._act = env, _actor(env_info, estimate, seed)
        self._base, self._outcomes = env.unwrapped, OutcomeNamer(env)

    def rollout(
        self,
        max_steps: int,
        *,
        seed: int | None = None,
        discount: float = 1.0,
        ignored_limit: float = math.inf,
        before_step: Callable[[int], None] | None = None,
    ) -> Episode:
        """Plays one episode. Call it inside the estimate's `calling()`.

        Args:
            max_steps: The step at which to give up.
            seed: For the env's `reset`.
            discount: The γ of the episode's value.
            ignored_limit: From this step on, `truncated` does not end the episode.
            before_step: Is called with the number of steps so far.
        """
        env, act = self._env, self._act
        observation, info = env.reset() if seed is None else env.reset(seed=seed)
        total, value, steps, terminated, truncated = 0.0, 0.0, 0, False, False
        while not (terminated or (truncated and steps < ignored_limit) or steps == max_steps):
            if before_step:
                before_step(steps)
            observation, reward, terminated, truncated, info = env.step(act(observation))
            if reward := float(reward):
                total, value = total + reward, value + discount**steps * reward
            steps += 1
        if env.unwrapped is not self._base:  # a wrapper makes a new env for each episode
            self._base, self._outcomes = env.unwrapped, OutcomeNamer(env)
        return Episode(self._outcomes.name(observation, terminated, info), total, value, steps)


class Sampler:
    """Plays many episodes on a copy of an env, or on the env itself if `env_info.is_live`.

    Args:
        env_info: The env.
        estimate: The policy.
        rewinds: Whether each episode begins with the env's variables as they are now. Otherwise
            the episodes follow each other, as in a user's own loop.
        episodes: How many to play. By default, as many as fit a budget of steps.
    """

    def __init__(
        self,
        env_info: EnvInfo,
        estimate: Estimate,
        *,
        rewinds: bool = False,
        episodes: int | None = None,
    ) -> None:
        self._estimate, self._unknowns = estimate, Unknowns()
        self._fewest, self._most = episodes or _FEWEST_EPISODES, episodes or _MOST_EPISODES
        self._longest = longest_episode(env_info)
        self._longest_unlimited = longest_episode(env_info, is_limited=False)
        self._own_limit = None if env_info.inexact_reason else env_info.model.time_limit
        self._memory = Memory(self._unknowns) if rewinds else None
        copier = self._memory.copier if self._memory else Copier(self._unknowns)
        self._env = env_info.env if env_info.is_live else copier.copy(env_info.env)
        self._player = Player(self._env, env_info, estimate)
        if self._memory:
            self._memory.watch(*caches_of(self._env.unwrapped))
            self._memory.unlock_arrays()

    def sample(self, discount: float) -> Sample:
        """Plays the episodes."""
        return self._play(discount, self._longest, math.inf)

    def value(self, discount: float) -> float:
        """Returns the mean discounted return of episodes that no time limit cuts short."""
        longest, own_limit = self._longest_unlimited, self._own_limit or math.inf
        if 0 < discount < 1:
            longest = math.ceil(math.log(_NEGLIGIBLE_WEIGHT, discount))
        with without_time_limits(self._env):
            return float(self._play(discount, longest, own_limit).values.mean())

    def _play(self, discount: float, longest: int, ignored_limit: float) -> Sample:
        rollout, episodes, budget = self._player.rollout, list[Episode](), _STEP_BUDGET
        with self._estimate.calling(), self._unknowns.running():
            for number in progress(range(self._most), N_("Evaluating")):
                if budget <= 0 and number >= self._fewest:
                    break
                episodes.append(rollout(longest, discount=discount, ignored_limit=ignored_limit))
                budget -= episodes[-1].length
                self._unknowns.check()
                if self._memory:
                    with suppress(UntraceableError):  # then that variable keeps its new value
                        self._memory.rewind()
        return Sample._make(map(np.array, zip(*episodes, strict=True)))
