"""Our agents by name, and the settings that any agent class declares."""

import inspect
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.double_q import DoubleQAgent
from gym_frozenq.agents.dyna_q import DynaQAgent
from gym_frozenq.agents.expected_sarsa import ExpectedSarsaAgent
from gym_frozenq.agents.model_based import ModelBasedAgent
from gym_frozenq.agents.monte_carlo import MonteCarloAgent
from gym_frozenq.agents.n_step_sarsa import NStepSarsaAgent
from gym_frozenq.agents.q_learning import QLearningAgent
from gym_frozenq.agents.random_agent import RandomAgent
from gym_frozenq.agents.sarsa import SarsaAgent
from gym_frozenq.agents.sarsa_lambda import SarsaLambdaAgent
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.locales import _

AGENTS: dict[str, Any] = {
    kind.name: kind
    for kind in (
        QLearningAgent,
        SarsaAgent,
        ExpectedSarsaAgent,
        DoubleQAgent,
        MonteCarloAgent,
        NStepSarsaAgent,
        SarsaLambdaAgent,
        DynaQAgent,
        ModelBasedAgent,
        RandomAgent,
    )
}
DEFAULT_AGENT = QLearningAgent.name


def agent_class(agent: Any) -> Any:
    """Returns the class for a name in `AGENTS`. A class stands for itself."""
    return AGENTS[checks.one_of("agent", agent, AGENTS)] if isinstance(agent, str) else agent


@lru_cache(maxsize=64)
def settings_of(kind: Any) -> dict[str, inspect.Parameter]:
    """Returns the keyword arguments of an agent class, those that it passes on included."""
    found: dict[str, inspect.Parameter] = {}
    makers = [vars(x)["__init__"] for x in getattr(kind, "__mro__", ()) if "__init__" in vars(x)]
    for maker in makers[:-1] or [kind]:  # the last is `object`'s
        parameters = list(inspect.signature(maker).parameters.values())[1 + bool(makers) :]
        named = [x for x in parameters if x.kind in (x.KEYWORD_ONLY, x.POSITIONAL_OR_KEYWORD)]
        found = {**{each.name: each for each in named}, **found}
        if not any(each.kind == each.VAR_KEYWORD for each in parameters):
            break
    left_out = ("seed", *getattr(kind, "unused_settings", ()))
    return {name: each for name, each in found.items() if name not in left_out}


def all_settings() -> dict[str, tuple[type, str]]:
    """Returns the type and the description of each setting that one of our agents has."""
    found: dict[str, tuple[type, str]] = {}
    for kind in AGENTS.values():
        docs = "".join(each.__doc__ or "" for each in kind.__mro__)
        for name, parameter in settings_of(kind).items():
            described = re.search(rf"(?m)^ +{name}: (.*)\.$", docs)
            found[name] = (
                int if parameter.annotation is int else float,
                described[1][0].lower() + described[1][1:] if described else "",
            )
    return found


def refuse_unused(
    agents: Iterable[Any], given: Iterable[str], spell: Callable[[str], str] = str
) -> None:
    """Raises if one of the `given` settings is one that none of the agents has."""
    kinds = [agent_class(each) for each in agents]
    for name in given:
        if not any(name in settings_of(kind) for kind in kinds):
            users = [key for key, kind in AGENTS.items() if name in settings_of(kind)]
            raise ValueError(
                _(
                    "{setting} can have no effect on this agent; leave it out, or choose the "
                    "agent {agent}",
                    setting=spell(name),
                    agent=users[0],
                )
            )


def make_agent(env: Env, agent: Any, *, seed: int | None, **settings: Any) -> TabularAgent:
    """Makes an agent from a name or a class, with those of the settings that it has."""
    kind = agent_class(agent)
    own = {name: value for name, value in settings.items() if name in settings_of(kind)}
    made: TabularAgent = kind(env, seed=seed, **own)
    return made
