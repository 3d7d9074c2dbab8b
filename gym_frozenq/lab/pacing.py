"""When a lesson's steps are due. The window and the lab keep time in the same way."""

import time

from gym_frozenq.lab.lesson import Lesson
from gym_frozenq.lab.planning_lesson import PlanningLesson

SPEEDS = (1, 2, 4, 8, 15, 30, 120, 500, 2000, 10_000, 100_000)  # steps a second
SKIPPED = 100  # episodes or rounds
_LONGEST_GAP = 0.25  # seconds. A longer wait, as while another cell runs, is not made up for.


class Pace:
    """Runs, pauses and skips ahead.

    Attributes:
        speed: Steps a second.
        skip_to: The episode or round up to which the lesson goes as fast as it can.
    """

    def __init__(self, speed: float, *, is_running: bool) -> None:
        self.speed, self.is_running, self.skip_to = speed, is_running, 0
        self._steps_due, self._checked_at = 0.0, time.monotonic()

    def run(self) -> None:
        """Starts, with a step at once."""
        self.is_running, self._steps_due, self._checked_at = True, 1.0, time.monotonic()

    def pause(self) -> None:
        """Stops, even in the middle of a skip."""
        self.is_running, self.skip_to = False, 0

    def change_speed(self, notches: int) -> None:
        """Goes up or down the list of speeds."""
        place = min(range(len(SPEEDS)), key=lambda each: abs(SPEEDS[each] - self.speed))
        self.speed = SPEEDS[min(max(place + notches, 0), len(SPEEDS) - 1)]

    def skip(self, lesson: Lesson | PlanningLesson) -> None:
        """Asks for `SKIPPED` more episodes or rounds."""
        self.skip_to = max(self.skip_to, lesson.count) + SKIPPED

    def is_going(self, lesson: Lesson | PlanningLesson) -> bool:
        """Whether it is running or skipping."""
        return (self.is_running or lesson.count < self.skip_to) and not lesson.is_finished

    def seconds_to_wait(self, lesson: Lesson | PlanningLesson) -> float | None:
        """Returns how soon `play` has something to do, or None if it never has."""
        if lesson.is_finished:
            return None
        if lesson.count < self.skip_to:
            return 0.0
        wait = min((1 - self._steps_due) / self.speed, _LONGEST_GAP / 2)
        return wait if self.is_running else None

    def play(self, lesson: Lesson | PlanningLesson, seconds: float) -> bool:
        """Takes the steps that are due, for at most `seconds`. Returns whether there were any."""
        now, has_moved = time.monotonic(), False
        gap, self._checked_at = min(now - self._checked_at, _LONGEST_GAP), now
        due = self._steps_due + self.speed * gap if self.is_running else 0.0
        next_point = lesson.next_point
        while (due >= 1 or lesson.count < self.skip_to) and not lesson.is_finished:
            due, has_moved = max(due - 1, 0), True
            is_late = time.monotonic() > now + seconds
            lesson.advance(is_shown=is_late or (due < 1 and lesson.count >= self.skip_to))
            if is_late or lesson.count >= next_point:
                break
        self._steps_due = due % 1  # a machine that is too slow drops the rest
        return has_moved
