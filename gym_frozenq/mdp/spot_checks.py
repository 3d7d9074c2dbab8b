"""Checks a probed model against whole episodes, in which a memory would show."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.outcomes import CUT, ENDED, GOES_ON, LOST, WON
from gym_frozenq.lake.routes import UNREACHED
from gym_frozenq.mdp.layout import key_of
from gym_frozenq.mdp.model import Model
from gym_frozenq.mdp.rigging import Result, Rig

_STEERED_STEPS, _FREE_STEPS, _FREE_STEPS_ALONE = 1200, 600, 4000
_LONGEST_EPISODE = 2000
_FEWEST_EPISODES = 12


class _MismatchError(Exception):
    """The env did something that the model rules out."""


class _OwnLimitError(Exception):
    """The env was truncated before the time limit that we knew of."""


def is_plausible(counts: NDArray[Any], chances: NDArray[Any]) -> bool:
    """Whether a sample could well have been drawn with these chances."""
    expected = counts.sum() * chances
    allowed = np.where(chances > 0, 5 * np.sqrt(expected * (1 - chances).clip(0)) + 3, 0)
    return bool((abs(counts - expected) <= allowed).all())


def checked(
    rig: Rig, model: Model, draws: dict[int, list[float]], *, any_start: bool
) -> Model | None:
    """Returns the model, with any time limit that the env keeps itself, or None if it is wrong."""
    for _ in range(2):
        try:
            return _Walks(rig, model, draws, any_start).run()
        except _OwnLimitError as limit:
            model = replace(model, time_limit=limit.args[0])
        except _MismatchError:
            break
    return None


class _Walks:
    """Episodes that wander for a while, some up to the time limit, and then head for an ending."""

    def __init__(
        self, rig: Rig, model: Model, draws: dict[int, list[float]], any_start: bool
    ) -> None:
        self.rig, self.model, self.draws, self.any_start = rig, model, draws, any_start
        self.rng = random.Random(0)
        is_ending = model.dynamics.done & ~model.resting[model.dynamics.state]
        self.targets = [each for each in (model.wins, is_ending & ~model.wins) if each.any()]
        self.distances = [model.steps_to(each) for each in self.targets]
        self.counts: dict[tuple[int, int], Counter[int]] = defaultdict(Counter)
        self.told: dict[int, int] = {}
        self._outcomes: dict[int, list[Any]] = {}

    def run(self) -> Model:
        limit = min(self.model.time_limit or _LONGEST_EPISODE // 2, _LONGEST_EPISODE)
        free = _FREE_STEPS_ALONE if self.rig.stands_in else _FREE_STEPS
        for is_steered, budget in ((True, _STEERED_STEPS), (False, free)):
            episode = 0
            while budget > 0 or episode < _FEWEST_EPISODES:
                # One runs out of time, and then one reaches each kind of ending at the last moment.
                lengths = [0, 2, 8, 20, self.rng.randrange(min(limit, 100) + 1)]
                is_late = is_steered and episode <= len(self.targets)
                wandering = limit if is_late or not episode else self.rng.choice(lengths)
                budget -= self._episode(episode, wandering, is_steered)
                episode += 1
        self._check_frequencies()
        return self._with_told_endings()

    def outcomes(self, state: int) -> list[Any]:
        """Lists a state's (action, outcome, next state, reward, ending)."""
        if state not in self.draws:
            raise _MismatchError
        if state not in self._outcomes:
            dynamics = self.model.dynamics
            here = dynamics.state == state
            columns = (dynamics.next_state, dynamics.reward, self.model.endings)
            rows = zip(
                *(column[here].reshape(dynamics.n_actions, -1).tolist() for column in columns),
                strict=True,
            )
            self._outcomes[state] = [
                (action, number, *outcome)
                for action, row in enumerate(rows)
                for number, outcome in enumerate(zip(*row, strict=True))
            ]
        return self._outcomes[state]

    def _episode(self, episode: int, wandering: int, is_steered: bool) -> int:
        model, rig = self.model, self.rig
        self._check_sight(rig.reset(), rig.state)
        if not (self.any_start or model.start[rig.state]):
            raise _MismatchError
        for step in range(1, wandering + _LONGEST_EPISODE // 4):
            state = rig.state
            options = self.outcomes(state)
            away = (
                self.distances[episode % len(self.targets)][state]
                if episode and self.targets
                else 0
            )
            if step + (away + 1) * bool(away) <= wandering or not self.targets:
                wanted = [each for each in options if each[4] == GOES_ON]
            else:
                wanted = self._nearer(state, options, episode % len(self.targets))
            action, number, *_ = picked = self.rng.choice(wanted or options)
            result = rig.step(action, self.draws[state][number] if is_steered else None)
            allowed = [picked] if is_steered else [each for each in options if each[0] == action]
            number = self._match(result, allowed, step)
            if not is_steered:
                self.counts[state, action][number] += 1
            if result.ending != GOES_ON:
                break
        return step

    def _nearer(self, state: int, options: list[Any], target: int) -> list[Any]:
        distance, arrives = self.distances[target], self.targets[target]
        if distance[state] in (1, UNREACHED):
            return [
                each
                for each in options
                if arrives[self.model.dynamics.entries_of(state, each[0])][each[1]]
            ]
        return [x for x in options if x[4] == GOES_ON and distance[x[2]] == distance[state] - 1]

    def _match(self, result: Result, allowed: list[Any], step: int) -> int:
        """Returns the number of the first allowed outcome that the result is."""
        is_last = step == self.model.time_limit
        for _, number, state, reward, ending in allowed:
            if state != result.state or not math.isclose(reward, result.reward, abs_tol=1e-12):
                continue
            if ending == GOES_ON and result.ending == CUT and not is_last:
                raise _OwnLimitError(step)
            if ending == ENDED and result.ending in (WON, LOST):
                ending = self.told.setdefault(state, result.ending)
            expected = CUT if ending == GOES_ON and is_last else ending
            if expected == result.ending or (expected, result.ending) == (LOST, ENDED):
                if result.ending == GOES_ON:
                    self._check_sight(result.observation, state)
                return int(number)
        raise _MismatchError

    def _check_sight(self, observation: Any, state: int) -> None:
        if key_of(observation) != key_of(self.model.layout.observation_of(state)):
            raise _MismatchError

    def _check_frequencies(self) -> None:
        for (state, action), counted in self.counts.items():
            options = [each for each in self.outcomes(state) if each[0] == action]
            results = [each[2:] for each in options]
            first_alike = [results.index(each) for each in results]
            prob = self.model.dynamics.prob[self.model.dynamics.entries_of(state, action)]
            counts = np.array([counted[number] for number in range(len(options))])
            if not is_plausible(counts, np.bincount(first_alike, prob, len(options))):
                raise _MismatchError

    def _with_told_endings(self) -> Model:
        """Adds the successes that only the env's own `step` told, if it told of every ending."""
        model = self.model
        untold = model.endings == ENDED
        states = model.dynamics.next_state[untold].tolist()
        if not self.told or set(states) - self.told.keys():
            return model
        endings = model.endings.copy()
        endings[untold] = [self.told[state] for state in states]
        return replace(model, seen_endings=endings)
