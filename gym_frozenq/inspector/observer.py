"""All the envs of one observed program."""

import weakref
from types import FrameType, FunctionType
from typing import Any

import gymnasium as gym

from gym_frozenq.adapters import gym_internals
from gym_frozenq.adapters.code import is_users
from gym_frozenq.adapters.gym_internals import WATCHES, Env
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.inspector import hooks
from gym_frozenq.inspector.callers import is_our_own_work, locals_of, scopes_in_sight
from gym_frozenq.inspector.camera import Camera
from gym_frozenq.inspector.folder import RunFolder
from gym_frozenq.inspector.learners import Learners
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.notebook import join_notebook, running_shell
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.planners import ReturnTracer
from gym_frozenq.inspector.script_table import ScriptTable
from gym_frozenq.inspector.task import Call, Task, id_of
from gym_frozenq.inspector.watch import Watch
from gym_frozenq.locales import N_

_MOST_PLANNED_ON = 32
_NOT_DISCRETE = N_("{env} was not observed, because its actions are not Discrete.")
_FAILED = N_("We had to stop looking at {env}, and the script went on. The cause was {cause}")
_ELSEWHERE = N_("{env} was not observed, because it steps in other processes.")
_OLD_GYM = N_(
    "{env} was not observed, because it is from the old gym that is installed. Use --gym-api, "
    "or gym_api= in enrich."
)
_NO_ENV = N_("{env} was not observed, because its class does not inherit from gymnasium.Env.")


class Observer:
    """Gives each env a watch, and finds what was planned on those that taught nothing by steps.

    Attributes:
        made: How many envs it has seen.
        unobserved: For each other env, a message that says why, and the cause of a failure.
    """

    def __init__(self, options: Options) -> None:
        self.options, self.folder = options, RunFolder(options)
        self.learners, self._camera = Learners(options, self.folder), Camera(options)
        self.returns = ReturnTracer(self._look_for_plan, lambda: self.learners.episodes > 0)
        self.made = 0
        self.unobserved: dict[str, tuple[str, str]] = {}
        self._latest: dict[int, tuple[Env, Watch]] = {}  # with their outermost wrappers
        self._plans: dict[Task, Loop] = {}
        self._shell: Any = None

    def note(self, env: Any, call: Call | None) -> None:
        """Takes note of an env that was built or reset, or of a new wrapper around one."""
        if isinstance(env, gym.vector.AsyncVectorEnv):
            self.unobserved[type(env).__name__] = _ELSEWHERE, ""
        elif (self.learners.episodes and id(_base_of(env)) in WATCHES) or not is_our_own_work():
            self.observe(env, call)

    def observe(self, env: Any, call: Call | None = None) -> None:
        """Gives an env a watch, unless it has one."""
        base = _base_of(env)
        try:
            watch = WATCHES[id(base)] if id(base) in WATCHES else self._adopt(base)
            if watch and id(base) in self._latest:
                self._latest[id(base)] = env, watch
            if watch and call and env is base:
                watch.call = call
        except Exception as error:
            self.fail(base, error)

    def _adopt(self, base: Env) -> Watch | None:
        if (actions := getattr(base, "action_space", None)) is None:
            return None  # a subclass has yet to set it
        if not isinstance(actions, gym.spaces.Discrete):
            self.unobserved.pop(type(base).__name__, None)  # it has an id by now
            self.unobserved[id_of(base)] = _NOT_DISCRETE, ""
            return None
        if not self.learners.episodes:
            self._look_for_plan()
        WATCHES[id(base)] = watch = Watch(base, self.learners, self._camera, self.fail)
        weakref.finalize(base, _forget, id(base)).atexit = False
        hooks.watch_class_of(base)
        self.made += 1
        self._latest[id(base)] = base, watch
        while len(self._latest) > (1 if self.learners.episodes else _MOST_PLANNED_ON):
            del self._latest[next(iter(self._latest))]
        self.returns.follow()
        if self._shell is None and (shell := running_shell()):
            self._shell = shell
            join_notebook(shell, self.learners.end_cell, self.folder, self.options.language)
        return watch

    def envs(self) -> list[Env]:
        """Returns the latest envs that it observes."""
        return [env for key, (env, watch) in self._latest.items() if WATCHES.get(key) is watch]

    def fail(self, base: Env, error: Exception) -> None:
        """Stops observing an env, and keeps the cause for the report."""
        self.unobserved[id_of(base)] = _FAILED, f"{type(error).__name__}: {error}"
        if id(base) in WATCHES:
            WATCHES[id(base)] = None

    def _look_for_plan(self, frame: FrameType | None = None) -> None:
        """Looks for what was planned on the env that a returning function holds, or the latest."""
        variables = locals_of(frame) if frame else {}
        if issubclass(type(variables.get("self")), gym.Env):
            return  # it lays out its own map
        held = set(map(id, variables.values()))
        latest = list(self._latest.values())
        owners = [each for each in latest if held and held & _parts_of(each[0])]
        for env, watch in owners if len(owners) == 1 else latest[-1:]:
            try:
                self._note_plan(self.learners.look_around(env, watch.call))
            except Exception as error:
                self.fail(env.unwrapped, error)

    def _note_plan(self, loop: Loop) -> None:
        if self.options.q is None:
            plans = {x.table.identity: task for task, x in self._plans.items() if x.table}
            tables = [x for x in reversed(loop.tables) if x.has_states and _is_worked_out(x)]
            tables = [x for x in tables if plans.get(x.identity, loop.task) is loop.task]
            loop.use(max((x for x in tables if x.is_plausible()), key=_as_plan, default=None))
            earlier = self._plans[loop.task].table if loop.task in self._plans else None
            if loop.table is None:
                return
            again = [x for x in tables if earlier and x.identity == earlier.identity]
            if earlier and earlier.is_values >= loop.table.is_values + (not again):
                earlier.place = again[0].place if again else earlier.place
                return
        if loop.table or loop.problem:
            self._plans[loop.task] = loop

    def wind_up(self) -> None:
        """Brings the learners up to date. If none has learnt from steps, plans are learners too."""
        self.returns.stop()
        self.learners.leave()
        if not self.made:
            self._look_for_other_envs()
        if self.options.q is not None and self.learners.episodes:
            for learner in self.learners.kept:
                if learner.loop and not learner.loop.table:
                    learner.loop.look()  # the script may have made it since
            return
        if any(each.has_learnt for each in self.learners.kept):
            self._renew_plans()
            return
        self._look_for_plan()
        for task, plan in self._plans.items():
            base, kept = plan.env.unwrapped, reversed(self.learners.kept)
            players = (x for x in kept if x.task is task or x.task.env.unwrapped is base)
            learner = next(players, None) or self.learners.add(plan)
            is_unstepped = learner.loop is None or not learner.loop.steps
            if is_unstepped or not learner.name() or (plan.table and plan.table.is_values):
                plan.env = learner.loop.env if learner.loop else plan.env  # as it was played
                learner.loop = plan

    def _renew_plans(self) -> None:
        """Values that an earlier report told of may have been planned again since."""
        for learner in self.learners.kept:
            if learner.is_plan:
                self._look_for_plan()
                plan = self._plans.get(learner.task)
                if plan and plan.table and plan.table.is_values:
                    learner.loop = plan

    def has_plan(self) -> bool:
        """Whether something was learnt on an env that was never stepped."""
        self._look_for_plan()
        return self.options.q is None and bool(self._plans)

    def _look_for_other_envs(self) -> None:
        for scope in scopes_in_sight():
            for thing in list(scope.variables.values()):
                kind = thing if issubclass(type(thing), type) else type(thing)
                modules = [each.__module__.partition(".")[0] for each in kind.__mro__]
                if issubclass(kind, gym.Env) and thing is not kind:
                    self.observe(thing)  # it was made before we began, and is planned on
                elif "gym" in modules and hasattr(kind, "unwrapped") and thing is not kind:
                    self.unobserved[type(thing.unwrapped).__name__] = _OLD_GYM, ""
                elif not issubclass(kind, gym.Env) and _looks_like_env(kind):
                    self.unobserved[kind.__name__] = _NO_ENV, ""


def _base_of(env: Env) -> Env:
    """Not `unwrapped`, which may be the script's own code, and not ready to run."""
    return env.unwrapped if isinstance(env, gym.Wrapper) else env


def _forget(key: int) -> None:
    if watch := WATCHES.pop(key, None):
        watch.abandon()


def _is_worked_out(table: ScriptTable) -> bool:
    """Equal numbers are a start, unless a cost in each step has run them all down together."""
    return not table.is_blank or (table.is_values and bool((table.numbers < -1).any()))


def _as_plan(table: Any) -> tuple[object, ...]:
    return -table.place.distance, table.is_values, table.rank()


def _parts_of(env: Env) -> set[int]:
    """Returns the `id` of each of an env's layers, and of its `P`."""
    base, parts = env.unwrapped, {id(layer) for layer in gym_internals.layers(env)}
    if not isinstance(base, LakeEnv) or not base.is_unedited:
        parts.add(id(getattr(base, "P", base)))
    return parts


def _looks_like_env(kind: type) -> bool:
    """Whether a user's class has a `reset`, and a `step` that takes one argument."""
    step = getattr(kind, "step", None) if is_users(kind.__module__) else None
    return (
        isinstance(step, FunctionType) and step.__code__.co_argcount == 2 and hasattr(kind, "reset")
    )
