"""A learner: one table on one task, with all its episodes."""

import time
from collections import deque
from typing import Any

from gym_frozenq.formats.monitor import MonitorWriter
from gym_frozenq.inspector.extract import Numbers
from gym_frozenq.inspector.film import Film, Shot
from gym_frozenq.inspector.folder import MOST_FOLDERS, RunFolder
from gym_frozenq.inspector.loop import Loop
from gym_frozenq.inspector.options import Options
from gym_frozenq.lake.outcomes import GOAL
from gym_frozenq.wrappers.episodes import EpisodeRow

EndedEpisode = tuple[EpisodeRow, list[Shot] | None]

_LAST_EPISODES, _MOST_STILLS = 100, 24
_ROWS_WAIT_SECONDS = 0.1


class Learner:
    """Keeps what the report needs of one learner, and writes its log.

    Attributes:
        number: Its place in the order of starting, from 1.
        loop: The loop that did most of the learning. Among very many learners, some let go of it.
        player: The latest other loop that only acted by its table.
        episodes, tests: How many episodes it had, and how many more that only tested it.
        last: The latest of both.
        goals: How many of both reached the goal.
        stills: The table at some of its episodes.
        is_finished: Whether later changes to the same table are another learner's.
        cell: The number of the notebook cell's run in which it learnt.
        problem: Why the table could not be read.
    """

    def __init__(self, number: int, loop: Loop, options: Options, folder: RunFolder) -> None:
        self.number, self._options, self._folder = number, options, folder
        self.loop: Loop | None = loop
        self.player: Loop | None = None
        self.task = loop.task
        self.episodes = self.tests = self.goals = 0
        self.last: deque[EpisodeRow] = deque(maxlen=_LAST_EPISODES)
        self.stills: list[tuple[int, Any]] = []
        self.is_finished = False
        self.cell: int | None = None
        self.problem: str | None = None
        self._kept: Any = None
        self._name: str | None = None
        self._offers, self._stride, self._flush_at = 0, 1, 0.0
        self._rows: dict[bool, list[EpisodeRow]] = {False: [], True: []}
        self._logs: dict[bool, MonitorWriter | None] = {}
        self._films: dict[str, list[Shot]] = {}

    @property
    def has_learnt(self) -> bool:
        """Whether its table was seen to change."""
        return self.loop is not None and self.loop.has_learnt

    @property
    def is_plan(self) -> bool:
        """Whether its table was made with no steps."""
        return self.loop is not None and not self.loop.steps

    def name(self) -> str | None:
        """Returns what to call its table."""
        return self.loop.table.name() if self.loop and self.loop.table else self._name

    def learnt(self, numbers: Numbers | None = None) -> Any:
        """Returns a copy of what it has learnt, or None if there is nothing for a board."""
        if self.is_finished or not (self.loop and self.loop.table):
            return self._kept
        try:
            return self.loop.table.snapshot(numbers)
        except Exception as error:  # in the script's own network or function
            self.problem = str(error)
            return None

    def finish(self, numbers: Numbers | None = None) -> None:
        """Keeps the table as it is, or as `numbers` say that it was."""
        self._kept, self.is_finished = self.learnt(numbers), True

    def retire(self) -> None:
        """Lets go of the table, so that a script with thousands of them needs no more memory."""
        self.flush()
        self._name, self.is_finished = self.name(), True
        self.loop, self.player, self._kept, self.stills = None, None, None, []

    def take_up(self, loop: Loop) -> None:
        """Takes note of a loop that has changed its table."""
        earlier = self.loop
        is_first = earlier and not earlier.has_learnt and loop.learner != self.number
        if earlier and is_first and (self.cell or earlier.env.unwrapped is not loop.env.unwrapped):
            self.flush()  # what came before was only a try
            if log := self._logs.pop(False, None):
                self._logs[True] = self._folder.rename_as_test_log(log, self.task.id, self.episodes)
            self.tests, self.episodes, self.cell = self.tests + self.episodes, 0, None
        if not earlier or not earlier.has_learnt or loop.steps > earlier.steps:
            self.loop = loop

    def record(self, episode: EndedEpisode, source: Loop) -> None:
        """Counts and logs an episode."""
        (row, shots), main = episode, self.loop
        is_test = False
        if main and source is not main and main.has_learnt and not source.has_learnt:
            self.player, is_test = source, source.env.unwrapped is not main.env.unwrapped
        if shots and self.number <= MOST_FOLDERS:
            kind = "test-episode" if source is self.player else "episode"
            self._films[f"frozenq-{kind}-{shots[0].episode}.gif"] = shots
        self.tests += is_test
        self.episodes += not is_test
        self.goals += row[2] == GOAL
        self.last.append(row)
        self._rows[is_test].append(row)
        if self._options.is_prompt or time.monotonic() > self._flush_at:
            self.flush()
        if shots and self._options.is_prompt:
            self.write_episodes()

    def flush(self) -> None:
        """Writes the rows that are waiting."""
        self._flush_at = time.monotonic() + _ROWS_WAIT_SECONDS
        for is_test, rows in self._rows.items():
            if rows and self._folder.has_logs:
                with self._folder.writing():
                    if is_test not in self._logs:
                        self._logs[is_test] = self._folder.log(self.number, self.task.id, is_test)
                    if log := self._logs[is_test]:
                        log.write(rows)
            rows.clear()  # only now, so that Ctrl-C loses none

    def write_episodes(self) -> None:
        """Writes a GIF of each episode that was filmed since the last call."""
        while self._films and self.loop:
            name, shots = self._films.popitem()
            with self._folder.writing():
                if path := self._folder.picture(self.number, name):
                    Film(self.loop.env, self._options).write(path, shots)
                    self._folder.last_episode = path

    def offer_still(self) -> None:
        """Adds the table to the time-lapse. When there are too many stills, every other goes."""
        self._offers += 1
        if not self._folder.has_pictures or (self._offers - 1) % self._stride or self.is_finished:
            return
        if (q := self.learnt()) is not None:
            self.stills.append((self.episodes, q))
        if len(self.stills) > _MOST_STILLS:
            self.stills, self._stride = self.stills[::2], 2 * self._stride
