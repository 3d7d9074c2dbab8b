"""The lab's algorithms. Each keeps its progress while another is in use."""

from typing import Any

from gym_frozenq import checks
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.catalogue import AGENTS, DEFAULT_AGENT, make_agent
from gym_frozenq.agents.schedules import Schedule
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.lab import fresh_agents
from gym_frozenq.lab.agent_run import (
    ALGORITHM_NAMES,
    SLIDER_LABELS,
    AgentRun,
    PlanningRun,
    names_of,
)
from gym_frozenq.lab.editing import EditError, refusing
from gym_frozenq.lab.lesson import Lesson
from gym_frozenq.lab.planning_lesson import PLANNERS
from gym_frozenq.lab.relearning import adapt, has_changed
from gym_frozenq.locales import _, gettext
from gym_frozenq.mdp.estimate import DEFAULT_DISCOUNT
from gym_frozenq.training.loop import check_table_fits

_CALLS = ("get_action", "update", "decay_epsilon")


class RunManager:
    """Keeps an `AgentRun` for each algorithm. Its methods return a notice for the user, or "".

    Attributes:
        name: The algorithm in use.
        agent_run: Its lesson, picture and curve.
        agent_runs: The algorithms that have been in use, by name.
        own_name: The name of the user's own class, if the agent is of one.
    """

    agent_run: AgentRun

    def __init__(self, env: Env, agent: Any, seed: int | None, earlier: list[Any]) -> None:
        self._env, self._seed, self._earlier = env, seed, earlier
        self.agent_runs: dict[str, AgentRun] = {}
        self.name = self.own_name = ""
        self._last_learner: Any = None
        self._discount = DEFAULT_DISCOUNT
        if isinstance(agent, type):
            agent = make_agent(env, agent, seed=seed)
        if agent is None or isinstance(agent, str):
            self.choose(agent or DEFAULT_AGENT)
            return
        _check_agent(agent, env)
        names = {kind: name for name, kind in AGENTS.items()}
        self.name = names.get(type(agent), type(agent).__name__)
        if type(agent) not in names:
            self.own_name = self.name
            self._as_passed = fresh_agents.try_copy(agent, env)
            self._first_lake = EnvInfo(env).layout
        self._switch_to(AgentRun(env, agent, seed))

    def labels(self) -> dict[str, str]:
        """Returns each name that `choose` takes, with its words for the menu."""
        ours = {name: gettext(ALGORITHM_NAMES.get(name, name)) for name in (*AGENTS, *PLANNERS)}
        if not self.own_name:
            return ours
        return {self.own_name: _("{own_name} (yours)", own_name=self.own_name), **ours}

    def choose(self, name: str) -> str:
        """Goes to another algorithm. A new agent takes the settings that the last one was given."""
        if checks.one_of("algorithm", name, list(self.labels())) == self.name:
            return ""
        settings = fresh_agents.chosen_settings(self._last_learner)
        if self.name and (discount := self.agent_run.rate("discount")) is not None:
            self._discount = discount
        is_known = name in self.agent_runs
        if is_known:
            agent_run = self.agent_runs[name]
        elif name in PLANNERS:
            agent_run = self._planning(name, self._discount)
        else:
            settings["discount"] = self._discount
            agent = make_agent(self._env, name, seed=self._seed, **settings)
            agent_run = AgentRun(self._env, agent, self._seed)
            agent_run.paused_schedules = fresh_agents.replaced_schedules(agent)
        left, self.name = self.name, name
        self._switch_to(agent_run)
        notice = self.resume() if is_known else ""
        has_left_agent = left and left not in PLANNERS and self.agent_runs[left].lesson.count
        if notice or not has_left_agent:
            return notice
        return _(
            "The agent of {algorithm} is kept. Choose it in the menu to go on with it.",
            algorithm=self.labels()[left],
        )

    def resume(self) -> str:
        """Takes the lesson up again, after something else has used the env."""
        lesson = self.agent_run.lesson
        if isinstance(lesson, Lesson):
            lesson.start_again()
        self.agent_run.curve.is_stale = True
        return "" if lesson.knows(EnvInfo(self._env).layout) else self.follow_lake()

    def follow_lake(self) -> str:
        """Answers an edit: an agent gets ready to relearn, and planning starts again."""
        lesson = self.agent_run.lesson
        if not isinstance(lesson, Lesson):
            self._switch_to(self._planning(self.name, lesson.agent.discount))
            return _("The lake has changed, so planning starts again from round 1.")
        agent, notice = lesson.agent, ""
        if fresh_agents.has_learnt(agent):
            notice = _(
                "The lake has changed. The agent keeps its values, but its visits and its "
                "schedules start again, so that it can relearn."
            )
            if lesson.has_learnt_since_edit and (kept := fresh_agents.try_copy(agent, self._env)):
                notice = f"{notice} {self._keep(kept)}"
        lesson.follow_lake()
        self.agent_run.curve.note_edit()
        return notice

    def start_again(self) -> str:
        """Replaces the agent in use by one that has learnt nothing, or plans from round 1."""
        old = self.agent_run
        agent, notice = old.lesson.agent, _("A new agent starts, with the same settings.")
        if self.name in PLANNERS:
            self._switch_to(self._planning(self.name, agent.discount))
            return ""
        # A copy is the surest way to a new agent of a class that we do not know.
        as_passed = self._as_passed if self.name == self.own_name else None
        is_blank = as_passed is not None and not fresh_agents.has_learnt(as_passed)
        fresh = None if is_blank else fresh_agents.with_same_settings(agent, self._env, self._seed)
        if fresh is None:
            if as_passed is None:
                raise EditError(
                    _(
                        "The lab can neither copy nor make a {name}. To start again, make a new "
                        "agent and a new lab.",
                        name=self.name,
                    )
                )
            fresh = fresh_agents.try_copy(as_passed, self._env)
            if isinstance(fresh, TabularAgent):
                fresh_agents.copy_rates(fresh, agent)
                if has_changed(self._first_lake, EnvInfo(self._env).layout):
                    adapt(fresh, self._first_lake, self._env)
            notice = _("A copy of your agent starts, as it was when you passed it.")
        self._switch_to(AgentRun(self._env, fresh, self._seed))
        self.agent_run.paused_schedules = old.paused_schedules
        return f"{notice} {self._keep(agent)}"

    def set_rate(self, name: str, value: float | Schedule) -> None:
        """Sets α, ε or γ. With another γ, planning starts again."""
        if self.agent_run.rate(name) is None:
            setting, names = _(SLIDER_LABELS[name]), ", ".join(names_of(name))
            if self.agent_run.is_foreign:
                raise EditError(
                    _(
                        "The lab cannot find the setting “{setting}” in your agent. Keep it as a "
                        "number in one of these attributes: {names}.",
                        setting=setting,
                        names=names,
                    )
                )
            raise EditError(
                _("This algorithm does not use the setting “{setting}”.", setting=setting)
            )
        if self.name in PLANNERS:
            self._switch_to(self._planning(self.name, checks.fraction(name, value)))
        else:
            self.agent_run.set_rate(name, value)

    def _planning(self, name: str, discount: float) -> AgentRun:
        with refusing():
            return PlanningRun(self._env, name, discount)

    def _switch_to(self, agent_run: AgentRun) -> None:
        self.agent_run = self.agent_runs[self.name] = agent_run
        if getattr(agent_run.lesson.agent, "can_be_greedy", False):
            self._last_learner = agent_run.lesson.agent

    def _keep(self, agent: Any) -> str:
        self._earlier.append(agent)
        return _(
            "The agent from before is in .earlier_agents[{number}].", number=len(self._earlier) - 1
        )


def _check_agent(agent: Any, env: Env) -> None:
    if not all(hasattr(agent, name) for name in _CALLS):
        raise checks.WrongCall(
            _(
                "the lab needs an agent with get_action, update and decay_epsilon, and a "
                "{kind} is none; to start from a table, pass QLearningAgent(env, "
                "initial_q=table)",
                kind=type(agent).__name__,
            )
        )
    if isinstance(agent, TabularAgent):
        check_table_fits(agent, env)
