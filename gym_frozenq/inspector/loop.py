"""One loop of the script: the episodes that are run from one place, with the same variables."""

from typing import Any

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.tables import is_getter, unwrap
from gym_frozenq.checks import DISCOUNT_NAMES
from gym_frozenq.inspector.callers import scopes_in_sight
from gym_frozenq.inspector.extract import Numbers
from gym_frozenq.inspector.options import Options
from gym_frozenq.inspector.rules.recorder import Recorder
from gym_frozenq.inspector.script_table import ScriptTable, given_table, object_key, tables_in
from gym_frozenq.inspector.search import setting_in
from gym_frozenq.inspector.task import Task

_RATE_NAMES = ("alpha", "learning_rate", "lr")
_LONGEST_GAP = 4000  # steps between two looks, unless the tables are slow to read
_ENTRIES_PER_STEP = {True: 20, False: 0.1}  # that a look may cost, in an array and in anything else
_MOST_TABLES, _FIRST_STEPS = 64, 300
_CHANGES_OF_A_RUN = 3  # by then, the two tables of Double Q-learning have both changed


class Loop:
    """Looks at the script's variables now and then, to see which of them the steps change.

    A planner's work is a loop with no steps.

    Attributes:
        env: The outermost wrapper that it stepped last.
        learner: The number of its learner, once that is known.
        tables: All that it has in sight.
        table: The one of them that it most likely learns.
        next_runs: Unused tables beside that one. A loop over `runs[name]` moves on to them unseen.
        varying: The arguments in which its envs differ from episode to episode.
        recorder: What its single steps did to that table.
        visits: How often it took each action in each state, where that is needed.
        look_due: The number of steps after which to look again.
        followed_at: The episode at which its table was last replaced by a copy.
        problem: Why the `q` that the user gave could not be read.
    """

    def __init__(self, task: Task, env: Env, options: Options) -> None:
        self.task, self.env, self._options = task, env, options
        self.steps = self.episodes = self.look_due = self.followed_at = 0
        self.learner: int | None = None
        self.tables: list[ScriptTable] = []
        self.next_runs: list[ScriptTable] = []
        self.varying: set[str] = set()
        self.table: ScriptTable | None = None
        self.recorder = Recorder(lambda: None)
        self.visits: Any = None
        self.discount: float | None = None
        self.learning_rate: float | None = None
        self.problem: str | None = None
        self._is_leaving, self._has_getter = False, is_getter(options.q)
        self._looked_at: int | None = None
        self.look()

    @property
    def has_learnt(self) -> bool:
        """Whether its table was seen to change."""
        return self.table is not None and self.table.changes > 0

    def look(self) -> bool:
        """Searches, and compares. Returns False if the script has gone on to another table."""
        scopes, old = scopes_in_sight(), self.table
        with np.errstate(all="ignore"):  # the script may have told NumPy to raise
            if self._options.q is None:
                known = {each.identity: each for each in self.tables}
                found = tables_in(scopes, self.task, known)[:_MOST_TABLES]
                self.tables = [*found, old] if old and old not in found else found
            elif old is None:
                try:
                    table = given_table(self._options.q, scopes, self.task)
                    self.tables, self.problem = [table] if table else [], None
                except Exception as error:  # in the script's own function, say
                    self.problem = str(error)
        self.discount = setting_in(scopes, DISCOUNT_NAMES) or self.discount
        self.learning_rate = setting_in(scopes, _RATE_NAMES) or self.learning_rate
        cost = sum(
            x.numbers.size / _ENTRIES_PER_STEP[type(x.thing) is np.ndarray] for x in self.tables
        )
        gap = max(min(self.steps // 3, _LONGEST_GAP), min(4 * self.steps, int(cost)))
        self.look_due = self.steps + 1 + gap
        return self._compare()

    def _compare(self) -> bool:
        episodes = None if self._looked_at is None else self.episodes - self._looked_at
        self._looked_at = self.episodes
        with np.errstate(all="ignore"):
            for each in self.tables:
                each.look(episodes)
            if any(each.changes for each in self.next_runs):
                return False
            usable = [x for x in self.tables if self._options.q is not None or x.is_plausible()]
            self.use(max(usable, key=ScriptTable.rank, default=None))
        table = self.table
        if table and table.holder and table.changes > _CHANGES_OF_A_RUN:
            self.next_runs = [x for x in usable if x.holder == table.holder and not x.changes]
        return True

    def use(self, table: ScriptTable | None) -> None:
        """Takes a table for the one that it learns."""
        if table is not self.table:
            self.table, self.recorder = table, Recorder(self._read_q)
        is_prediction = table and table.has_states and table.numbers.ndim == 1
        if self.visits is None and (is_prediction or self._options.view == "visits"):
            self.visits = np.zeros(self.task.shape.table, np.int64)

    def _read_q(self) -> Numbers | None:
        """Within an episode, whatever takes the table's place is the same table."""
        if self.table is None:
            return None
        if not self._is_leaving and (thing := self.holds()) is not None:
            self.follow(thing)
        return self.table.read_q()

    def follow(self, thing: Any) -> None:
        """Takes another object for the same table."""
        if self.table and object_key(thing) != self.table.identity:
            self.table.follow(thing)
            self.followed_at = self.episodes

    def stop_recording(self) -> None:
        """Forgets the single steps, and reads no more of them."""
        self.recorder = Recorder(lambda: None)

    def leave(self) -> None:
        """Notes what has changed by now, since what changes next may be another loop's work."""
        if not self.followed_at:  # or else the last update may have gone to a copy
            self._is_leaving = True
            self.recorder.close_step()
            self._is_leaving = False
        if self._looked_at is not None:
            self._compare()
        self._looked_at = None

    def takes_in(self, task: Task) -> bool:
        """Whether an episode on a task is its own. It is if each has had another, such as a map."""
        own = self.task
        if task is not own and task.id == own.id and (self.varying or self.episodes == 1):
            names = task.arguments.keys() | own.arguments.keys()
            self.varying |= {x for x in names if task.arguments.get(x) != own.arguments.get(x)}
            return bool(self.varying)
        return task is own

    def is_greedy_by(self, table: ScriptTable) -> bool:
        """Whether each of its first steps took one of a Q-table's best actions."""
        if not table.has_states or (q := table.read_q()) is None:
            return False
        steps = self.recorder.steps[:_FIRST_STEPS]
        return all(
            0 <= x.state < len(q) and q[x.state, x.action] == q[x.state].max() for x in steps
        )

    def is_unchanged(self) -> bool:
        """Whether the script still has the very same table in the same place."""
        return self.table is None or self.holds() is self.table.thing

    def holds(self) -> Any:
        """Returns what the script now has in the place of the table."""
        if self.table is None:
            return None
        q, place = self._options.q, self.table.place
        if q is None and place:
            return place.look_up()
        try:
            return unwrap(place.look_up()) if place else q() if self._has_getter else q
        except Exception:  # in the script's own function. The next search will say why.
            return None
