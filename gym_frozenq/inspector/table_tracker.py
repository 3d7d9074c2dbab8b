"""The close watch on one env: where its table is, and how that changes."""

import sys
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import gymnasium as gym
import numpy as np

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.inspector import hooks
from gym_frozenq.inspector.callers import callers, scopes_of, stepped_stack
from gym_frozenq.inspector.camera import Camera
from gym_frozenq.inspector.evidence import (
    FELL,
    MOVED,
    REACHED_GOAL,
    STAYED,
    TIMED_OUT,
    Evidence,
    ObservedStep,
)
from gym_frozenq.inspector.film import Film
from gym_frozenq.inspector.finder import Finder
from gym_frozenq.lake.outcomes import GOAL, TIMEOUT

if TYPE_CHECKING:
    from gym_frozenq.inspector.watch import Watch

_SHORTEST_GAP, _LONGEST_GAP = 20, 8000  # steps between two rounds of looks
_STEPS_PER_SECOND_OF_LOOKING = 1_000_000  # so that a crowded script is searched less often
_KINDS = {GOAL: REACHED_GOAL, TIMEOUT: TIMED_OUT}
# A round of looks: at an episode's first step, at its second, and at the next episode's first.
# A table changes between all of them, a target network seldom, and traces are wiped.
_RESTING, _FIRST, _SECOND, _THIRD = range(4)


class TableTracker:
    """Looks around now and then, and reads single steps while there is something to learn.

    Attributes:
        env: The outermost wrapper that the script steps or, until it does, the last one made.
        changer: The outermost wrapper in it that may change a step's result.
    """

    def __init__(self, watch: "Watch", base: Env) -> None:
        self.watch, self.options, self.base, self.env = watch, watch.observer.options, base, base
        self.changer: Env | None = None
        self.evidence, self.film, self.camera = Evidence(), Film(self), Camera(self)
        self._finder: Finder | None = None
        self._round, self._looked_at_episode, self._seconds = _FIRST, 0, 0.0
        self._table: Any = None
        self._holders = 0
        self._start: Any = None
        self._was_paid = False
        self._kept: tuple[int, Any] | None = None

    @property
    def finder(self) -> Finder:
        """Made when first needed, since a subclass may still be laying out its map before then."""
        if self._finder is None:
            shape = EnvInfo(self.drawn_env()).layout.shape
            wanted, language = self.options.q, self.options.language
            self._finder = Finder(wanted, shape, lambda: self.film.scenes.env_info, language)
        return self._finder

    def finder_name(self) -> str | None:
        """Returns what to call the thing that was found."""
        return self._finder.name() if self._finder else None

    def drawn_env(self) -> Env:
        """Returns the bare env, which is the quickest to read, unless the agent sees another."""
        kinds = (gym.ObservationWrapper, gym.ActionWrapper)
        is_other = self.env.observation_space is not self.base.observation_space or any(
            isinstance(layer, kinds) for layer in gym_internals.layers(self.env)
        )
        return self.env if is_other else self.base

    def look(self, *, is_plan: bool = False) -> None:
        """Searches the callers' locals, and the script's globals."""
        with np.errstate(all="ignore"):  # the script may have told NumPy to raise
            self.finder.look(scopes_of(list(callers())), is_plan=is_plan)

    def is_among(self, things: Iterable[Any]) -> bool:
        """Whether some of these are the env, one of its wrappers, or its `P`."""
        own = {id(layer) for layer in gym_internals.layers(self.env)}
        if not isinstance(self.base, LakeEnv) or not self.base.is_as_built:
            own.add(id(getattr(self.base, "P", self.base)))
        return any(id(thing) in own for thing in things)

    def has_a_plan(self) -> bool:
        """Whether something was learnt on an env that was never stepped."""
        try:
            self.look(is_plan=True)
        except Exception as error:
            self.watch.fail(error)
            return False
        best = self.finder.best
        return best is not None and not best.is_blank and self.options.q is None

    def look_soon(self) -> None:
        """Begins a round of looks at the next first step."""
        self._round = _FIRST

    def reset(self) -> None:
        """Takes note of a new episode."""
        watch = self.watch
        self._start = gym_internals.state_of(self.base, watch.state)
        if self._table is not None and sys.getrefcount(self._table) < self._holders:
            self._round = _FIRST  # the script has let go of it, perhaps for a new run
        if self._round:
            watch.is_attentive = True
        if self.film.cut(watch.episodes):
            watch.is_attentive = True
        self.camera.reset()

    def step(
        self, origin: Any, action: Any, result: Any, is_cut: bool, outcome: str | None
    ) -> None:
        """Takes note of a step. `outcome` is given if it is an episode's last."""
        watch, film = self.watch, self.film
        self._was_paid = self._was_paid or bool(result[1])
        if outcome and not (
            watch.is_attentive or self.evidence.allowance[_KINDS.get(outcome, FELL)]
        ):
            return  # an episode's end, of a kind that we have seen enough of
        origin, action = int(origin), int(action)
        if self.evidence.open and (table := self.finder.table()) is not None:
            self.evidence.end(table, action)
        if self._round or watch.steps >= watch.due:
            self._go_on_with_round(origin, action)
        state = int(gym_internals.state_of(self.base, result[0]))
        reward, terminated = result[1], result[2]
        if outcome or not (terminated or is_cut):
            kind = _KINDS.get(outcome, FELL) if outcome else STAYED if state == origin else MOVED
            if self.evidence.allowance[kind] > 0:
                self._read(
                    ObservedStep(origin, action, reward, state, kind, self._start, watch.steps)
                )
        is_drawn = self.base.render_mode in ("human", "rgb_array") or film.counts_visits
        if is_drawn or film.is_rolling:
            self.camera.step(origin, action, (*result[:3], is_cut, result[4]), outcome)
        wants = self.evidence.open or self.evidence.allowance[MOVED] > 0
        watch.is_attentive = bool(wants or is_drawn or film.is_rolling or self._round == _SECOND)

    def _read(self, step: ObservedStep) -> None:
        table = self.finder.table()
        if table is None:
            self.evidence.allowance[step.kind] = 0
        elif step.number > 1 or not self.changer:  # its first step began before we had hooked it
            self.evidence.begin(step, table)

    def amend(self, action: Any, result: Any) -> None:
        """Replaces the action and the reward of the latest step with those that the script met."""
        step = self.evidence.open
        try:
            if step and step.number == self.watch.steps:
                kind = FELL if result[2] and step.kind in (MOVED, STAYED, TIMED_OUT) else step.kind
                kind = TIMED_OUT if result[3] and not result[2] else kind
                met = step._replace(action=int(action), reward=float(result[1]), kind=kind)
                self.evidence.open = met
        except (TypeError, ValueError, IndexError):  # a wrapper with ideas of its own
            self.evidence.open = None

    def _go_on_with_round(self, state: int, action: int) -> None:
        watch = self.watch
        if watch.steps >= watch.due and not self._round:
            self._round, watch.due = _FIRST, watch.steps + 10 * _SHORTEST_GAP
        # An episode may be endless, so the wait for a first step is limited.
        if not (watch.length == 1 or self._round == _SECOND or watch.steps >= watch.due):
            return
        started = time.process_time()
        if self._round == _FIRST:
            self._seconds = 0.0
            if self._was_paid:
                self._was_paid = False
                self.finder.note_reward()
            self._follow_stack()
        self.look()
        with np.errstate(all="ignore"):
            episodes = watch.episodes - self._looked_at_episode
            self.finder.weigh(episodes, self._round != _FIRST, (state, action))
        self._follow_table()
        self._looked_at_episode, self._round = watch.episodes, (self._round + 1) % (_THIRD + 1)
        self._seconds += time.process_time() - started
        gap = 10 * _SHORTEST_GAP
        if not self._round:
            self.film.add_to_time_lapse(watch.episodes - 1, self.snapshot)
            gap = min(max(watch.steps // 3, _SHORTEST_GAP), _LONGEST_GAP)
            if gap == _LONGEST_GAP:
                gap = max(gap, int(self._seconds * _STEPS_PER_SECOND_OF_LOOKING))
            self.evidence.renew()
        watch.due = watch.steps + gap

    def look_among_copies(self) -> None:
        """Looks around for a vector env. Its steps are many at once, so none is read."""
        watch = self.watch
        self.look()
        with np.errstate(all="ignore"):
            self.finder.weigh(watch.episodes - self._looked_at_episode, False, None)
        self.film.add_to_time_lapse(watch.episodes, self.snapshot)
        self._looked_at_episode = watch.episodes
        watch.due = watch.steps + min(1 + watch.steps // 3, _LONGEST_GAP)

    def _follow_stack(self) -> None:
        env = stepped_stack(self.base)
        if env is not self.env or self.watch.steps == 1:
            self.env, self.watch.timer = env, gym_internals.timer_of(env)
            modifying_wrappers = [
                each for each in gym_internals.modifying_wrappers(env) if each is not self.base
            ]
            self.changer = modifying_wrappers[-1] if modifying_wrappers else None
            if self.changer:
                hooks.watch_wrapper(self.changer)
            self.film.forget_env()
            if self._finder and self._finder.shape != EnvInfo(self.drawn_env()).layout.shape:
                self._finder = None

    def _follow_table(self) -> None:
        best = self.finder.best
        table = best.seen.thing if best and best.is_table else None
        is_same = table is self._table or (  # each look makes a new view of a stack's table
            type(table) is type(self._table) is np.ndarray and np.shares_memory(table, self._table)
        )
        was_wiped = best and best.has_changed and best.is_blank and self.evidence.changes()
        if not is_same or was_wiped:  # another run may have another rule
            self.evidence = Evidence()
        self._table = table
        del table
        holders = sys.getrefcount(self._table)
        self._holders = min(holders, self._holders) if is_same else holders

    def snapshot(self) -> Any:
        """Returns what is learnt by now, or None if there is nothing that can be drawn."""
        try:
            with np.errstate(all="ignore"):
                return self.finder.snapshot()
        except Exception as error:  # in the script's own network or function
            self.finder.problem = str(error)
            return None

    def keep_table(self) -> None:
        """Notes the table now, in case the script has done with this env and uses it again."""
        best, steps = self._finder and self._finder.best, self.watch.steps
        if best and not best.seen.is_code and (not self._kept or self._kept[0] != steps):
            self._kept = None if best.is_blank and not steps else (steps, self.snapshot())

    def learnt(self, *, is_latest: bool) -> Any:
        """Returns what to judge. `is_latest` says that no other env was made or stepped since."""
        step, table = self.evidence.open, self.finder.table()
        if is_latest and step and step.kind >= FELL and table is not None:
            self.evidence.end(table, 0)  # after an episode's last step, no next action is needed
        if not is_latest and self._kept and self._kept[0] == self.watch.steps:
            return self._kept[1]
        if is_latest or self.finder.best is None:
            self.look(is_plan=not self.watch.steps)
        return self.snapshot()

    def closed(self) -> None:
        """Looks once more, while the function that closes the env is still running."""
        self.look(is_plan=not self.watch.steps)
        self.film.close()
