"""How good the policy is now, how good it has been, and what is wrong with it."""

import time
from itertools import pairwise
from typing import NamedTuple

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.analysis.context import DiagnosisContext
from gym_frozenq.analysis.diagnosis import findings_of
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.analysis.findings import Finding
from gym_frozenq.lab.lesson import Lesson
from gym_frozenq.lab.planning_lesson import PlanningLesson

_MOST_POINTS = 400
_PAUSE_FACTOR = (
    6  # times as long as the work took, so that measuring leaves most of the time to learning
)
_QUICK_MEASUREMENT = 0.02  # seconds
_FINDINGS_STAY = 1.0  # seconds, so that they can be read


class CurvePoint(NamedTuple):
    """A point of the lab's curve.

    Attributes:
        done: After how many episodes, or rounds of planning, it was measured.
        score: The greedy policy's success or, where the env tells none, its mean return.
        ceiling: The best score that the env allowed then, if that can be known.
        follows_edit: Whether the lake had just been changed.
    """

    done: int
    score: float
    ceiling: float | None
    follows_edit: bool = False


class LearningCurve:
    """Evaluates one agent as it learns, and keeps the points and the findings.

    Attributes:
        evaluation: The latest figures.
        found_after: The episode that the findings are about. They lag behind a running lab.
        is_stale: Whether the agent or the env may have changed since then.
        follows_edit: Whether the lake has changed since then.
    """

    def __init__(self) -> None:
        self.points: list[CurvePoint] = []
        self.evaluation: Evaluation | None = None
        self.findings: list[Finding] = []
        self.found_after = 0
        self.is_stale, self.follows_edit = True, False
        self._undiagnosed: DiagnosisContext | None = None
        self._measure_at = self._diagnose_at = 0.0

    def seconds_to_wait(self) -> float | None:
        """Returns how soon `update_if_due` has something to do, or None if all is up to date."""
        if not (self.is_stale or self._undiagnosed):
            return None
        return max(
            0.0, (self._measure_at if self.is_stale else self._diagnose_at) - time.monotonic()
        )

    @property
    def can_afford_a_point(self) -> bool:
        """Whether measuring now would not hold learning up, as it may on a large lake."""
        return self._measure_at < time.monotonic() + _PAUSE_FACTOR * _QUICK_MEASUREMENT

    def update_if_due(self, env_info: EnvInfo, lesson: Lesson | PlanningLesson) -> None:
        """Measures and diagnoses, as far as either is due."""
        if self.is_stale and time.monotonic() >= self._measure_at:
            self.measure(env_info, lesson)
        if not self.is_stale and time.monotonic() >= self._diagnose_at:
            self.diagnose()

    def measure(self, env_info: EnvInfo, lesson: Lesson | PlanningLesson) -> None:
        """Evaluates the greedy policy, and adds it to the curve."""
        started, self.is_stale = time.monotonic(), False
        estimate, count = estimate_of(lesson.agent, env_info), lesson.count
        is_planning = isinstance(lesson, PlanningLesson) and not lesson.is_finished
        if is_planning or (estimate.untried is not None and estimate.untried.all()):
            estimate = estimate._replace(is_baseline=True)  # then only the env can be at fault
        self._undiagnosed = DiagnosisContext(env_info, estimate, None)
        self._undiagnosed.may_ignore_truncation = False
        self.evaluation = now = self._undiagnosed.evaluation
        if now.success is None:
            self._add(CurvePoint(count, now.mean_return, now.best_return, self.follows_edit))
        else:
            self._add(CurvePoint(count, now.success, now.best_success, self.follows_edit))
        if self.follows_edit:
            self._diagnose_at, self.follows_edit = 0.0, False
        # The first time also finds the ceiling, which is then remembered.
        rest = (
            _PAUSE_FACTOR * (time.monotonic() - started) if len(self.points) > 1 or now.doubt else 0
        )
        self._measure_at = time.monotonic() + rest

    def diagnose(self) -> None:
        """Brings the findings up to the latest measurement."""
        context, self._undiagnosed, started = self._undiagnosed, None, time.monotonic()
        if context:
            self.findings, self.found_after = findings_of(context), self.points[-1].done
            rest = max(_FINDINGS_STAY, _PAUSE_FACTOR * (time.monotonic() - started))
            self._diagnose_at = time.monotonic() + rest

    def note_edit(self) -> None:
        """Makes the next measurement due at once, and marks it on the curve."""
        self.is_stale, self.follows_edit, self._measure_at = True, True, 0.0

    def _add(self, point: CurvePoint) -> None:
        points = self.points
        while points and points[-1].done > point.done:  # a user has set `episodes` back
            points.pop()
        is_repeat = bool(points) and points[-1].done == point.done
        if is_repeat and (points[-1].follows_edit or not point.follows_edit):
            point = point._replace(follows_edit=points.pop().follows_edit)
        points.append(point)
        if len(points) > _MOST_POINTS:
            self.points = _thinned(points)


def _thinned(points: list[CurvePoint]) -> list[CurvePoint]:
    """Keeps points that are evenly spread, and those on both sides of an edit."""
    spacing = 2 * (points[-1].done - points[0].done) / _MOST_POINTS
    kept = points[:1]
    for point, following in pairwise(points[1:]):
        if point.done - kept[-1].done >= spacing or point.follows_edit or following.follows_edit:
            kept.append(point)
    return [*kept, points[-1]]
