"""Finds the model of a wrapped or subclassed env, by stepping it through each transition."""

import copy
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

import gymnasium as gym
import numpy as np

from gym_frozenq.lake.actions import NO_MOVE, numbered_actions
from gym_frozenq.lake.dynamics import PADDING, Floats, LakeArrays
from gym_frozenq.lake.outcomes import CUT, ENDED, GOES_ON, LOST, WON
from gym_frozenq.mdp.borrowing import borrowed
from gym_frozenq.mdp.layout import Layout, Sight, key_of
from gym_frozenq.mdp.model import Doubt, Model
from gym_frozenq.mdp.rigging import Result, Rig
from gym_frozenq.mdp.spot_checks import checked, is_plausible
from gym_frozenq.mdp.stack import Env, changers, first_of, follows_p

_SAMPLED_STARTS = 200


def probed(env: Env, plain: Model) -> Model:
    """Returns the model of the whole stack, given that of its `P`. It never raises.

    Where the stack has a memory or draws of its own, the model has a `doubt` that names the
    innermost layer with one.
    """
    model, suspects = _probed(env, plain), changers(env)
    if model.doubt:
        inner = (_probed(layer, plain).doubt for layer in suspects[:-1] if _is_discrete(layer))
        return replace(model, doubt=next(filter(None, inner), model.doubt))
    return model


def _is_discrete(env: Env) -> bool:
    return isinstance(env.action_space, gym.spaces.Discrete)


def _probed(env: Env, plain: Model) -> Model:
    model = _attempt(env, plain, stands_in=False)
    if model.doubt and model.doubt.kind in ("memory", "broken") and not follows_p(env.unwrapped):
        second = _attempt(env, plain, stands_in=True)
        return model if second.doubt and second.doubt.kind != "no_starts" else second
    return model


def _attempt(env: Env, plain: Model, *, stands_in: bool) -> Model:
    culprit, is_known = type(changers(env)[-1]).__name__, follows_p(env.unwrapped)
    try:
        with borrowed(env) as traces:
            survey = _Survey(env, plain, Rig(env, plain.layout, stands_in=stands_in))
            start, doubt = survey.starts()
            model = survey.model(start)
            # An unknown env may draw its own outcomes from any generator at all.
            if is_known and traces.has_drawn():
                return replace(model, doubt=Doubt(doubt or "draws", culprit))
        with borrowed(env):  # afresh, so that a memory which our steps have used up shows too
            rig = Rig(env, plain.layout, stands_in=stands_in)
            sound = checked(rig, model, survey.draws, any_start=bool(doubt))
            if sound is None or rig.is_reseeded:
                return replace(model, doubt=Doubt("memory", culprit))
            return replace(sound, doubt=Doubt(doubt, culprit) if doubt else None)
    except Exception as error:  # sampling will raise it again, if it is not of our own making
        return unprobed(env, plain, Doubt("broken", f"{culprit} ({error!r})"))


def unprobed(env: Env, plain: Model, doubt: Doubt) -> Model:
    """Returns a model with the stack's spaces and as much of `P` as fits them."""
    count, layout = int(getattr(env.action_space, "n")), plain.layout  # noqa: B009
    if count != len(layout.actions):
        layout = replace(layout, actions=numbered_actions(count))
    columns = np.arange(count) % len(plain.layout.actions)
    rows = int(getattr(env.observation_space, "n", layout.n_states))
    seen = [first_of(env.observation_space) + state % rows for state in range(layout.n_states)]
    dynamics = LakeArrays._make(x[:, columns] for x in LakeArrays.of(plain.dynamics)).transitions()
    return replace(plain, layout=_seeing(layout, env, seen), dynamics=dynamics, doubt=doubt)


class _Survey:
    """The steps that we take to build the model, and what they showed.

    Attributes:
        draws: For each state, a draw that picks each of its outcomes, whatever the action.
    """

    def __init__(self, env: Env, plain: Model, rig: Rig) -> None:
        self.env, self.plain, self.rig = env, plain, rig
        self.n_actions = int(getattr(env.action_space, "n"))  # noqa: B009
        self._prob = LakeArrays.of(plain.dynamics).prob
        self.draws: dict[int, list[float]] = {}
        self._base_actions: list[set[int]] = [set() for _ in range(self.n_actions)]
        self._observations: dict[Any, Any] = {}
        self._votes: dict[int, Counter[Any]] = defaultdict(Counter)

    def _note(self, state: int, observation: Any, weight: float) -> None:
        key = key_of(observation)
        if key not in self._observations:
            self._observations[key] = copy.deepcopy(observation)
        self._votes[state][key] += weight  # type: ignore[assignment]

    def starts(self) -> tuple[Floats, str | None]:
        """Returns the chance of each start, and the kind of doubt if that is only a sample."""
        rig, declared, size = self.rig, self.plain.start, self.plain.layout.n_states
        pairs = []
        for _ in range(_SAMPLED_STARTS):
            rig.reset()
            pairs.append((rig.drawn_start, rig.state))
        drawn, final = (np.bincount(each, minlength=size) for each in zip(*pairs, strict=True))
        is_declared = is_plausible(drawn, declared)
        if len(set(pairs)) == 1 and not is_declared:
            return final / final.sum(), None
        if is_declared and len(set(pairs)) == np.count_nonzero(drawn):
            start = np.zeros(size)
            for state in np.flatnonzero(declared).tolist():
                rig.reset(state)
                start[rig.state] += declared[state]
            return start, None
        is_own = changers(self.env) == [self.env.unwrapped] or not (
            is_declared or follows_p(self.env.unwrapped)
        )
        return final / final.sum(), "no_starts" if is_own else "starts"

    def model(self, start: Floats) -> Model:
        """Takes every transition from every state that the agent may act in."""
        plain, found = self.plain, {}
        waiting = np.flatnonzero(~plain.resting & plain.layout.live | (start > 0)).tolist()
        while waiting:
            state = waiting.pop()
            if state not in found:
                found[state] = _, results = self._transitions(state)
                waiting += [x.state for row in results for x in row if x.ending == GOES_ON]
        for state in set(np.flatnonzero(~plain.resting).tolist()) - found.keys():
            with suppress(Exception):  # an ending that does not absorb; an env may refuse to go on
                found[state] = self._transitions(state)
        size = plain.layout.n_states
        shape = (size, self.n_actions, max(map(len, self.draws.values())))
        prob, reward = np.zeros(shape), np.zeros(shape)
        next_state = np.broadcast_to(np.arange(size, dtype=np.int32)[:, None, None], shape).copy()
        endings = np.full(shape, LOST, np.uint8)
        prob[..., 0] = 1.0  # the states that are never acted in rest, as a lake's holes do
        for state, (chances, results) in found.items():
            part = (state, slice(None), slice(len(chances)))
            prob[part] = chances
            columns = np.array([[result[:3] for result in row] for row in results])
            next_state[part], reward[part], endings[part] = np.moveaxis(columns, 2, 0)
        if (endings == WON).any():  # an env may set is_success only when it is true
            endings[endings == ENDED] = LOST
        move = np.where(prob > 0, NO_MOVE, PADDING).astype(np.int8)
        dynamics = LakeArrays(prob, next_state, reward, endings != GOES_ON, move).transitions()
        return Model(self._layout(), dynamics, start, plain.time_limit, endings[prob > 0])

    def _transitions(self, state: int) -> tuple[Floats, list[list[Result]]]:
        # A wrapper may change the action, so the draws must tell apart the outcomes of them all.
        ends = np.cumsum(self._prob[state], axis=1).ravel()
        ends = np.sort(np.append(ends[ends < 1 - 1e-6], [0.0, 1.0]))
        ends = ends[np.append(True, np.diff(ends) > 1e-14)]
        self.draws[state] = ((ends[:-1] + ends[1:]) / 2).tolist()
        results = [
            [self._take(state, action, draw) for draw in self.draws[state]]
            for action in range(self.n_actions)
        ]
        return np.diff(ends), results

    def _take(self, state: int, action: int, draw: float) -> Result:
        # From a reset, so that a wrapper which keeps the last observation has the right one.
        seen = self.rig.reset(state)
        if self.rig.state == state:
            self._note(state, seen, 1e-3)
        result = self.rig.step(action, draw, state)
        self._note(result.state, result.observation, 1)
        self._base_actions[action].add(self.rig.base_action)
        is_out_of_time = result.ending == CUT and self.plain.time_limit == 1
        return result._replace(ending=GOES_ON) if is_out_of_time else result

    def _layout(self) -> Layout:
        layout, passed_on = self.plain.layout, [min(each) for each in self._base_actions]
        is_renaming = len(set(passed_on)) == sum(map(len, self._base_actions)) == self.n_actions
        names = tuple(layout.actions[each] for each in passed_on)
        if not is_renaming or names[0].isdecimal():
            names = numbered_actions(self.n_actions)
        for state in set(range(layout.n_states)) - self._votes.keys():
            self._note(state, self.rig.reset(state), 1)
        keys = [self._votes[state].most_common(1)[0][0] for state in range(layout.n_states)]
        return _seeing(
            replace(layout, actions=names), self.env, [self._observations[k] for k in keys]
        )


def _seeing(layout: Layout, env: Env, observations: list[Any]) -> Layout:
    space, size = env.observation_space, layout.n_states
    if not isinstance(space, gym.spaces.Discrete):
        return replace(layout, sight=Sight(observations, None, size))
    if not all(isinstance(each, int | np.integer) for each in observations):
        return replace(layout, sight=Sight(observations, None, size))  # its space was not updated
    rows = np.clip(np.array(observations) - space.start, 0, space.n - 1)
    if space.n == size and observations == list(range(size)):
        return layout
    return replace(layout, sight=Sight(observations, rows, int(space.n), int(space.start)))
