"""Makes the agents that "start again" and the algorithm menu need, with the settings in use."""

from typing import Any

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.catalogue import AGENTS, make_agent, settings_of
from gym_frozenq.agents.copies import copy_agent
from gym_frozenq.agents.schedules import Constant, Schedule, as_schedule
from gym_frozenq.agents.tabular import TabularAgent


def has_learnt(agent: object) -> bool:
    """Whether an agent is known to have taken a step."""
    return isinstance(agent, TabularAgent) and bool(agent.episodes or agent.visits.any())


def chosen_settings(agent: object) -> dict[str, Any]:
    """Returns γ, and the settings that are not the class's defaults. Other algorithms take them."""
    if not isinstance(agent, TabularAgent):
        return {}
    usual = _usual_schedules(agent)
    chosen: dict[str, Any] = {k: v for k, v in agent.schedules.items() if v != usual[k]}
    if agent.initial_q.max() != (agent.best_reward if agent.is_optimistic else 0.0):
        chosen["initial_q"] = agent.initial_q
    return {**chosen, "discount": agent.discount}


def _usual_schedules(agent: TabularAgent) -> dict[str, Schedule]:
    return {
        "learning_rate": as_schedule("learning_rate", agent.default_learning_rate),
        "epsilon": as_schedule("epsilon", agent.default_epsilon),
        "temperature": Constant(0.0),
    }


def replaced_schedules(agent: TabularAgent) -> dict[str, Schedule]:
    """Returns the class's own schedule for each rate that the agent has as a fixed number."""
    return {
        name: usual
        for name, usual in _usual_schedules(agent).items()
        if isinstance(agent.schedules[name], Constant) and not isinstance(usual, Constant)
    }


def with_same_settings(agent: object, env: Env, seed: int | None) -> TabularAgent | None:
    """Returns a new agent of the same class and settings, or None if they cannot be read."""
    if not isinstance(agent, TabularAgent):
        return None
    kind: Any = type(agent)
    known = {name: getattr(agent, name, None) for name in settings_of(kind)}
    known |= {name: each for name, each in agent.schedules.items() if name in known}
    if any(value is None for value in known.values()):
        return None
    try:
        fresh = make_agent(env, kind, seed=seed, **known)
    except TypeError:  # its `__init__` does not take what ours do
        return None
    if kind not in AGENTS.values():
        copy_rates(fresh, agent)
    return fresh


def try_copy(agent: Any, env: Env) -> Any:
    """Returns a copy of an agent that still refers to the same env, or None if it refuses."""
    try:
        return copy_agent(agent, shared=[env])
    except Exception:  # a user's object can refuse to be copied with any error at all
        return None


def copy_rates(fresh: TabularAgent, earlier: Any) -> None:
    """Gives an agent another's α, ε, τ and γ."""
    for name, rate in {**earlier.schedules, "discount": earlier.discount}.items():
        setattr(fresh, name, rate)
