"""Decides which loop of the script an episode is from, and which learner that loop belongs to."""

from weakref import WeakValueDictionary

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.inspector.callers import Site
from gym_frozenq.inspector.extract import Numbers
from gym_frozenq.inspector.folder import MOST_FOLDERS, RunFolder
from gym_frozenq.inspector.learner import EndedEpisode, Learner
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.script_table import ScriptTable, object_key
from gym_frozenq.inspector.task import Call, Task, recipe_key

_MOST_KEPT, _MOST_LOOPS = 32, 64


class Learners:
    """All the learners of a program.

    A loop that changes a table belongs to that table's learner. One that changes nothing tests an
    earlier learner. Until we know which it is, its episodes wait.

    Attributes:
        all: In the order of starting.
        kept: Those that still have their tables: the first few, and the latest.
        episodes: How many have begun, in all loops.
    """

    def __init__(self, options: Options, folder: RunFolder) -> None:
        self._options, self._folder = options, folder
        self.all: list[Learner] = []
        self.kept: list[Learner] = []
        self.episodes = 0
        self._running: Loop | None = None
        self._site: Site = ()
        self._loops: dict[tuple[Site, Task], list[Loop]] = {}
        self._tasks: WeakValueDictionary[object, Task] = WeakValueDictionary()
        self._waiting: dict[Loop, list[EndedEpisode]] = {}

    def task_of(self, env: Env, call: Call) -> Task:
        """Returns the same task for all envs that were made alike."""
        if (known := self._tasks.get(recipe := recipe_key(env, call))) is None:
            task = Task(env, call)
            known = self._tasks[recipe] = self._tasks.setdefault(task.key, task)
        return known

    def look_around(self, env: Env, call: Call) -> Loop:
        """Returns what is in sight of the caller, as a loop that takes no steps."""
        return Loop(self.task_of(env, call), env, self._options)

    def loop_at(self, site: Site, task: Task, env: Env) -> Loop:
        """Returns the loop of an episode that is taking its first step."""
        self.episodes += 1
        running = self._running
        if running and running.table and (numbers := running.table.before_wipe()) is not None:
            if running.episodes > 1:
                self._end_run(running, numbers)
            else:  # no table is wiped after a single episode, but traces are
                running.table.is_trace, running.look_due = True, 0
        loop = self._running
        if not (loop and site == self._site and loop.is_unchanged() and loop.takes_in(task)):
            loop = self._known_loop(site, task) or self._new_loop(site, task, env)
            if loop is not self._running:
                self.leave()
            self._running, self._site = loop, site
        is_due = loop.steps >= loop.look_due
        if loop.next_runs and not is_due:
            is_due = any(each.has_left_blank() for each in loop.next_runs)
        if is_due and not self.look(loop):
            self._end_run(loop)
            loop = self._running = self._new_loop(site, task, env)
        loop.env = env
        loop.episodes += 1
        return loop

    def _known_loop(self, site: Site, task: Task) -> Loop | None:
        loops = self._loops.get((site[1:], task))
        if not loops:
            return None
        held = object_key(loops[-1].holds())
        for loop in reversed(loops):
            if loop.table is None or loop.table.identity == held:
                return loop
        return None

    def _new_loop(self, site: Site, task: Task, env: Env) -> Loop:
        loop, loops = Loop(task, env, self._options), self._loops.setdefault((site[1:], task), [])
        if loops and _goes_on_in(loops[-1], loop):
            return loops[-1]
        self.leave()
        loops.append(loop)
        del loops[:-_MOST_KEPT]
        if len(self._loops) > _MOST_LOOPS:
            del self._loops[next(iter(self._loops))]
        if not self.on(task):
            self._settle(loop)
        return loop

    def look(self, loop: Loop) -> bool:
        """Has a loop look around. Returns False if the script has gone on to another table."""
        is_same = loop.look()
        if loop.has_learnt:
            self._settle(loop)
        if (learner := self._owner(loop)) and learner.loop is loop:
            learner.offer_still()
        return is_same

    def leave(self) -> None:
        """Settles the loop that ran last."""
        if loop := self._running:
            self._running = None
            loop.leave()
            self._settle(loop)

    def _end_run(self, loop: Loop, numbers: Numbers | None = None) -> None:
        if numbers is None:
            self.leave()
        self._running = None
        self._settle(loop).finish(numbers)
        self._loops.clear()

    def end_cell(self, number: int | None) -> None:
        """Finishes the learners of a notebook's cell. Another run is to be judged by itself."""
        self.leave()
        self._loops.clear()
        for learner in self.kept:
            learner.flush()
            # A plan is read when the report is made, so its cell is not known.
            if learner.cell is None and learner.name() and not learner.is_plan:
                learner.cell = number
                if learner.has_learnt:
                    learner.finish()

    def record(self, loop: Loop, episode: EndedEpisode) -> None:
        """Passes an episode on to its learner, or keeps it until there is one."""
        if loop.learner:
            self.all[loop.learner - 1].record(episode, loop)
        elif loop is self._running:
            self._waiting.setdefault(loop, []).append(episode)
        else:
            self._settle(loop).record(episode, loop)

    def trainer_of(self, learner: Learner) -> Learner | None:
        """Returns the learner on another task whose table this one only played, if any."""
        table = learner.loop.table if learner.loop and not learner.has_learnt else None
        earlier = (x for x in reversed(self.kept) if x.number < learner.number)
        return next((x for x in earlier if x.has_learnt and _holds(x, table)), None)

    def predecessor_of(self, learner: Learner) -> Learner | None:
        """Returns the earlier learner whose table this one went on training, if any."""
        table = learner.loop.table if learner.loop and learner.has_learnt else None
        for other in reversed(self.kept):
            if table and other.number < learner.number and other.has_learnt and _has(other, table):
                assert other.loop and other.loop.table
                return other if table.began_as(other.loop.table) else None
        return None

    def on(self, task: Task) -> list[Learner]:
        """Returns the learners on a task, the latest first."""
        return [each for each in reversed(self.kept) if each.task is task]

    def table_used_by(self, loop: Loop) -> ScriptTable | None:
        """Returns the table that a loop learns or, if it has changed none, acts by."""
        table = loop.table
        if loop.has_learnt or table is None or table.place is None:
            return table
        learnt = [x.loop.table for x in reversed(self.kept) if x.loop and x.has_learnt]
        in_sight = {each.identity: each for each in loop.tables}
        known = [in_sight[x.identity] for x in learnt if x and x.identity in in_sight]
        if len(known) > 1:  # of tables that are equally near, it may act by any
            known.sort(key=loop.is_greedy_by, reverse=True)
        nearest = min(known, key=lambda x: x.place.distance if x.place else 0, default=table)
        is_new = table.is_blank and nearest.place and table.place.distance < nearest.place.distance
        return table if is_new else nearest

    def _owner(self, loop: Loop) -> Learner | None:
        return self.all[loop.learner - 1] if loop.learner else None

    def _settle(self, loop: Loop) -> Learner:
        learner = self._trained_by(loop) if loop.has_learnt else self._owner(loop)
        learner = learner or self._tested_by(loop) or self.add(loop)
        loop.learner = learner.number
        for episode in self._waiting.pop(loop, ()):
            learner.record(episode, loop)
        return learner

    def _trained_by(self, loop: Loop) -> Learner:
        for other in self.kept:
            if other.task is not loop.task and _has(other, loop.table) and not other.is_finished:
                assert other.loop and other.loop.table
                other.finish(other.loop.table.numbers)  # as it was when that loop was left
        if (owner := self._owner(loop)) and owner.loop is loop:
            owner.is_finished &= owner.cell is not None  # it may take turns with another task
            return owner
        unfinished = [each for each in self.on(loop.task) if not each.is_finished]
        same = [x for x in unfinished if _has(x, loop.table)]
        learner = next(iter(same + [x for x in unfinished if not x.name()]), None) or self.add(loop)
        learner.take_up(loop)
        return learner

    def _tested_by(self, loop: Loop) -> Learner | None:
        table, learners = self.table_used_by(loop), self.on(loop.task)
        owners = [x for x in learners if _has(x, table)]
        is_untrained = table is not None and table.is_blank
        # With nothing learnt, there is nothing to test: another cell's run is another try.
        if owners and not (is_untrained and (owners[0].is_finished or owners[0].cell)):
            return owners[0]
        if is_untrained or not learners or (table and not any(x.has_learnt for x in learners)):
            if table in loop.tables and table is not loop.table:
                loop.use(table)
            if table and learners and not learners[0].name():
                learners[0].loop = loop
                return learners[0]
            return None
        return next((each for each in learners if each.has_learnt), learners[0])

    def add(self, loop: Loop) -> Learner:
        """Begins a learner."""
        learner = Learner(len(self.all) + 1, loop, self._options, self._folder)
        self.all.append(learner)
        self.kept.append(learner)
        if len(self.kept) > _MOST_KEPT:  # the first have folders, and the latest hold the result
            self.kept.pop(MOST_FOLDERS).retire()
        return learner


def _has(learner: Learner, table: ScriptTable | None) -> bool:
    own = learner.loop.table if learner.loop else None
    return own is not None and table is not None and own.identity == table.identity


def _holds(learner: Learner, table: ScriptTable | None) -> bool:
    """Whether a learner has a table, or the same numbers, as when it was saved and loaded."""
    own = learner.loop.table if learner.loop else None
    if own is None or table is None or table.is_blank:
        return False
    return _has(learner, table) or np.array_equal(own.read(), table.read(), equal_nan=True)


def _goes_on_in(loop: Loop, fresh: Loop) -> bool:
    """Has a loop follow its table if that was only replaced by a copy, as `Q = Q + change` does."""
    old, held = loop.table, object_key(loop.holds())
    new = next((x for x in fresh.tables if x.identity == held or x.place is None), None)
    if old is None or new is None or any(x.identity == old.identity for x in fresh.tables):
        return False
    if loop.episodes - loop.followed_at > 1 and not old.is_copied_in(new):
        return False
    loop.follow(new.thing)
    return True
