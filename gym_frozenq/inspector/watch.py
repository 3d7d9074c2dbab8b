"""Follows the episodes of one env. This runs in every step, so it does little."""

import sys
import weakref
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.gym_internals import WATCHES, Env, state_of
from gym_frozenq.adapters.gym_wrappers import with_time_limit
from gym_frozenq.envs.gym_time_limit import steps_left
from gym_frozenq.inspector import hooks, old_gym
from gym_frozenq.inspector.callers import Site, site_of_step, stepped_stack
from gym_frozenq.inspector.camera import Camera
from gym_frozenq.inspector.film import Shot
from gym_frozenq.inspector.learners import Learners
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.task import Call, Task, drawn_env
from gym_frozenq.lake.outcomes import ABANDONED, GOAL, HOLE, TIMEOUT
from gym_frozenq.wrappers.episodes import EpisodeCounter, EpisodeRow

_IS_GOAL: dict[str | None, bool] = {GOAL: True, HOLE: False}
_LONG_EPISODE = 500  # steps for which a look waits for the next episode


class Watch(EpisodeCounter):
    """Counts an env's episodes, and shows their steps to the loop that takes them.

    It does not keep its env alive, since a script may make one for each episode.

    Attributes:
        fail: Stops observing an env, when something has gone wrong in our own code.
        call: The arguments with which the env was built.
        state: Its latest observation, before any wrapper.
        changer: The `id` of the outermost wrapper that may change a step's result.
        owes_frame: Whether the env has asked to be drawn from inside its `step` or `reset`.
    """

    def __init__(
        self, base: Env, learners: Learners, camera: Camera, fail: Callable[[Env, Exception], None]
    ) -> None:
        super().__init__()
        self._learners, self._camera, self.fail = learners, camera, fail
        self.base = weakref.ref(base)
        self.call: Call = ((), {})
        self.state: Any = None
        self.changer: int | None = None
        self.owes_frame = False
        self._loop: Loop | None = None
        self._site: Site = ()
        self._task: Task
        self._env: Callable[[], Any] = lambda: None
        self._timer: Any = None
        self._due = self._near_limit = self._shots_wanted = self._episode = 0
        self._first_action = 0
        self._seed: Any = None
        self._last: Any = None
        self._outcome: str | None = None
        self._shots: list[Shot] = []
        self._has_rows = self._sees_all = False
        self._copies: tuple[Any, Any] | None = None

    def was_reset(self, base: Any, result: Any, seed: Any) -> None:
        """Takes note of a new episode."""
        self.start()
        has_info = type(result) is tuple and len(result) == 2 and type(result[1]) is dict
        self.state, self._seed, self._last = result[0] if has_info else result, seed, None
        if self.owes_frame:
            self.render(base)

    def stepped(self, base: Any, origin: Any, action: Any, result: Any) -> None:
        """Takes note of a step of the unwrapped env."""
        if len(result) == 4:
            result = old_gym.five_values(result)
        self.state, reward, terminated, truncated, info = result
        loop = self._loop if self.length and self._loop else self._begin(base)
        if loop is None:
            return
        self._last = origin, action, result
        self.length += 1
        self.total += reward
        loop.steps += 1
        if not (terminated or truncated or loop.steps >= self._due):
            return
        if loop.steps >= self._near_limit and not truncated:
            truncated = steps_left(self._timer) <= 1
            self._last = origin, action, (self.state, reward, terminated, truncated, info)
        self._outcome = outcome = TIMEOUT if truncated else None
        if terminated:
            self._outcome = outcome = self._task.outcome(base, self.state, info)
        if self._sees_all:
            self._count_and_film(base, loop)
        if self.changer is None:
            self.met(action, result)
        if outcome:
            self.end(outcome, info)
            if loop.table:
                loop.table.note_end()
        elif loop.steps >= loop.look_due + _LONG_EPISODE:
            self._learners.look(loop)
        if self.owes_frame:
            self.render(base)
        if outcome:
            self._due = 0  # any further step of this episode is worth seeing
        else:
            self._set_due(loop)

    def _set_due(self, loop: Loop) -> None:
        due = 0 if self._sees_all or self.changer else loop.recorder.due
        self._due = due if due < self._near_limit else self._near_limit  # `min` is slow

    def met(self, action: Any, result: Any) -> None:
        """Shows the recorder a step as the script meets it, which a wrapper may have changed."""
        loop = self._loop
        if loop is None or self._last is None:
            return
        origin, state, outcome = self._last[0], self.state, self._outcome
        if len(result) == 4:
            result = old_gym.five_values(result)
        seen, reward, terminated, truncated, info = result
        if seen is not state and self._has_rows:
            self._has_rows = bool(np.array_equal(seen, state))  # a wrapper may renumber them
        truncated = truncated or outcome == TIMEOUT
        if loop.env is not self._env():
            loop.stop_recording()  # several envs take turns, so no change belongs to one step
        elif terminated or truncated or loop.steps >= loop.recorder.due:
            if not (self._has_rows and loop.table and loop.table.has_states):
                origin = state = None
            mask = info.get("action_mask") if type(info) is dict else None
            column, is_goal = action - self._first_action, _IS_GOAL.get(outcome)
            loop.recorder.step(
                loop.steps, origin, column, reward, state, terminated, truncated, mask, is_goal
            )

    def _begin(self, base: Any) -> Loop | None:
        if (site := site_of_step(self._site)) != self._site or self._env() is None:
            self._site = site
            if (env := stepped_stack(base)).unwrapped is not base:
                WATCHES[id(base)] = None  # it is only a part of the env that the script meets
                return None
            if env is not self._env():
                self._follow(env)
        loop = self._loop = self._learners.loop_at(self._site, self._task, self._env())
        loop.recorder.reset(self._seed)
        # Only near its limit is the timer asked. A script may change that between episodes.
        left = sys.maxsize if self._timer is None else steps_left(self._timer)
        self._near_limit = loop.steps + left
        self._episode = loop.episodes - 1
        if self._camera.episodes_left or self._shots_wanted:
            self._shots_wanted = self._camera.shots_wanted(loop, self._episode)
        is_drawn = base.render_mode == "human"
        self._sees_all = is_drawn or self._shots_wanted > 0 or loop.visits is not None
        self._set_due(loop)
        return loop

    def _follow(self, env: Env) -> None:
        base, timer = env.unwrapped, gym_internals.timer_of(env)
        self._env, self._timer = weakref.ref(env), timer and weakref.proxy(timer)
        self._task = self._learners.task_of(env, self.call)
        self._first_action = gym_internals.first_of(env.action_space)
        self._has_rows = self._task.has_board and drawn_env(env) is base
        layers = gym_internals.modifying_wrappers(env) if self._task.is_changed_by_wrappers else []
        wrappers = [each for each in layers if each is not base]
        self.changer = id(wrappers[-1]) if wrappers and hooks.watch_wrapper(wrappers[-1]) else None

    def _count_and_film(self, base: Any, loop: Loop) -> None:
        origin, action = self._last[:2]
        if loop.visits is not None and self._has_rows:
            loop.visits[origin, int(action) - self._first_action] += 1
        if len(self._shots) < self._shots_wanted and not self.is_over:
            shot = self._shot(base, loop)
            if not self._shots:
                self._shots.append(shot._replace(state=origin, last=None, steps=0, total=0.0))
            self._shots.append(shot)

    def _shot(self, base: Any, loop: Loop) -> Shot:
        shot = self._camera.shot_of(loop, self._learners.table_used_by(loop), self._episode)
        last = self._last and (self._last[0], int(self._last[1]), self._last[2])
        state, total = state_of(base, self.state), float(self.total)
        return shot._replace(state=state, last=last, steps=self.length, total=total)

    def render(self, base: Any) -> Any:
        """Does what the env's `render` does, with what the caller has learnt drawn on it."""
        self.owes_frame, env, loop = False, self._env() or base, self._loop
        if not (loop and loop.has_learnt and loop.is_unchanged()):
            loop = self._learners.look_around(env, self.call)
            loop.visits = self._loop and self._loop.visits
        is_next = self._loop is not None and not self.length
        shot = self._shot(base, loop)._replace(episode=self._episode + is_next)
        return self._camera.render(env, shot)

    def stepped_together(self, envs: Any, result: Any) -> None:
        """Takes note of a step of one of our vector envs, whose copies all share this lake."""
        __, rewards, terminated, truncated, info = result
        if self._copies is None:
            self._copies = np.zeros(envs.num_envs), np.zeros(envs.num_envs, int)
            self._task = self._learners.task_of(
                with_time_limit(envs.lake, envs.time_limit), self.call
            )
            self._task.id = envs.spec.id if envs.spec else self._task.id
        self._loop = self._learners.loop_at(site_of_step(()), self._task, self._task.env)
        self._loop.steps += 1
        (totals, lengths), ended = self._copies, terminated | truncated
        lengths += info["_move"] | ended  # the others have only started again
        totals += rewards
        if ended.any():
            is_success = info.get("final_info", info)["is_success"]
            self.end_copies(ended, np.where(is_success, GOAL, np.where(terminated, HOLE, TIMEOUT)))

    def end_copies(self, which: Any = True, outcomes: Any = ABANDONED) -> None:
        """Ends the episodes of some copies of a vector env."""
        if self._copies:
            totals, lengths = self._copies
            which, outcomes = which & (lengths > 0), np.broadcast_to(outcomes, lengths.shape)
            for row in zip(*(x[which].tolist() for x in (totals, lengths, outcomes)), strict=True):
                self.record(row, {})
            totals[which] = lengths[which] = 0

    def is_mid_episode_of(self, loop: Loop | None) -> bool:
        """Whether a loop has an episode on this env that is not in its log yet."""
        return self._loop is loop and self.length > 0 and not self.is_over

    def abandon(self) -> None:
        """Gives a row to an episode that the script has cut short."""
        super().abandon()
        self.end_copies()

    def record(self, row: EpisodeRow, info: Mapping[str, Any]) -> None:
        """Passes an episode on."""
        shots, self._shots = self._shots, []
        if self._loop:
            self._learners.record(self._loop, (row, shots))

    def closed(self, base: Any) -> None:
        """Takes note that the script has closed the env, which it may still use again."""
        self.abandon()
        self._camera.close(base)
