"""One algorithm's place in the lab: its lesson, its picture, its curve and its rates."""

import numbers
from typing import Any

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.misnomers import OUR_NAMES
from gym_frozenq.agents.schedules import ByVisits, Constant, Schedule
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.lab.learning_curve import LearningCurve
from gym_frozenq.lab.lesson import Lesson
from gym_frozenq.lab.planning_lesson import PlanningLesson
from gym_frozenq.locales import N_, _
from gym_frozenq.mdp.estimate import Estimate, Q
from gym_frozenq.rendering.scene import Frame
from gym_frozenq.wrappers.overlay import QValueOverlay

SLIDER_LABELS = {
    "speed": N_("Speed"),
    "learning_rate": N_("α learning rate"),
    "epsilon": N_("ε exploration"),
    "discount": N_("γ discount"),
    "slip": N_("Slip"),
}
ALGORITHM_NAMES = {
    "q-learning": N_("Q-learning"),
    "sarsa": N_("SARSA"),
    "expected-sarsa": N_("Expected SARSA"),
    "double-q": N_("Double Q-learning"),
    "monte-carlo": N_("Monte Carlo"),
    "n-step-sarsa": N_("n-step SARSA"),
    "sarsa-lambda": N_("SARSA(λ)"),
    "dyna-q": N_("Dyna-Q"),
    "model-based": N_("Model-based"),
    "random": N_("Random"),
    "value-iteration": N_("Value iteration"),
    "policy-iteration": N_("Policy iteration"),
}


def names_of(rate: str) -> list[str]:
    """Returns our name for α, ε or γ, and then those that tutorials give it."""
    theirs = (name for name, ours in OUR_NAMES.items() if ours == rate)
    return [rate, *(name for name in theirs if name != "initial_epsilon")]  # which is read once


class AgentRun:
    """The lesson, the overlay and the curve of an agent that learns by walking.

    Attributes:
        paused_schedules: The schedules that a slider has taken over from.
    """

    lesson: Lesson | PlanningLesson

    def __init__(self, env: Env, agent: Any, seed: int | None) -> None:
        self.overlay = QValueOverlay(env, agent)
        self.lesson = Lesson(self.overlay, agent, seed)
        self.curve = LearningCurve()
        self.paused_schedules: dict[str, Schedule] = {}

    def draw(self) -> Frame:
        """Returns the picture, with the walker."""
        lesson = self.lesson
        assert isinstance(lesson, Lesson)
        self.overlay.episode = lesson.count - lesson.is_over  # another cell may have trained it
        self.overlay.given_update = lesson.change
        return self.overlay.draw_frame()

    def state_in(self, cell: int) -> int:
        """Returns the state that a cell of the picture stands for, as on Taxi."""
        is_walk = isinstance(self.lesson, Lesson)
        shown = (self.overlay.scene() if is_walk else self.overlay.still_scene()).overlay
        assert shown is not None
        return shown.states[min(cell, len(shown.states) - 1)]  # a list may not fill its last row

    @property
    def is_foreign(self) -> bool:
        """Whether the agent is no subclass of ours, so that we cannot tell which rates it uses."""
        return isinstance(self.lesson, Lesson) and not isinstance(self.lesson.agent, TabularAgent)

    def attribute_of(self, rate: str) -> str:
        """Returns the name under which the agent keeps α, ε or γ."""
        agent, names = self.lesson.agent, names_of(rate) if self.is_foreign else []
        return next((x for x in names if isinstance(getattr(agent, x, None), numbers.Real)), rate)

    def rate(self, name: str) -> float | None:
        """Returns α, ε or γ as it is now, or None if it is not used or cannot be found.

        Where each action has an α of its own, this is their mean, weighted by the visits.
        """
        agent: Any = self.lesson.agent
        value = getattr(agent, self.attribute_of(name), None)
        if isinstance(schedule := self.schedule(name), ByVisits) and agent.visits.any():
            rates = schedule.start / (1 + schedule.damping * agent.visits)
            value = np.average(rates, weights=agent.visits)
        is_used = name not in getattr(agent, "unused_settings", ())
        is_used = is_used and getattr(agent, "can_be_greedy", True)
        return float(value) if is_used and isinstance(value, numbers.Real) else None

    def schedule(self, name: str) -> Schedule | None:
        """Returns the schedule that moves a rate, if one does."""
        agent = self.lesson.agent
        found = agent.schedules.get(name) if isinstance(agent, TabularAgent) else None
        return None if isinstance(found, Constant) else found

    def set_rate(self, name: str, rate: float | Schedule) -> None:
        """Sets α, ε or γ. A schedule that gives way to a number is kept in `paused_schedules`."""
        lesson, schedule = self.lesson, self.schedule(name)
        assert isinstance(lesson, Lesson)
        if self.is_foreign:  # it would take anything, and fail at its next step
            rate = checks.fraction(name, rate)
        setattr(lesson.agent, self.attribute_of(name), rate)
        lesson.follow_schedules()
        if name == "discount":
            self.overlay.forget_scale()
        if self.schedule(name):
            self.paused_schedules.pop(name, None)
        elif schedule:
            self.paused_schedules[name] = schedule


class PlanningRun(AgentRun):
    """Value iteration or policy iteration."""

    def __init__(self, env: Env, name: str, discount: float) -> None:
        self.lesson = PlanningLesson(env, name, discount)
        self.overlay = QValueOverlay(env, lambda: self._estimate())
        self.curve, self.paused_schedules, self._name = LearningCurve(), {}, name

    def _estimate(self) -> Estimate:
        """A round of policy iteration is drawn as V by default, but it has a Q too."""
        estimate: Estimate = self.lesson.agent.as_estimate()
        return estimate._replace(kind=Q, values=None) if self.overlay.view == "q" else estimate

    def draw(self) -> Frame:
        """Returns the picture of the latest round."""
        name = _(ALGORITHM_NAMES[self._name])
        self.overlay.title = _("{name}, round {number}", name=name, number=self.lesson.count)
        return self.overlay.draw_still()
