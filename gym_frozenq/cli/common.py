"""What several commands do: make things from their flags, and print results."""

import json
import math
from argparse import Namespace
from collections.abc import Iterable
from typing import Any

import gym_frozenq as fq
from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.idle_settings import refuse_idle
from gym_frozenq.agents.catalogue import DEFAULT_AGENT, all_settings, make_agent, refuse_unused
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.cli.parser import LAKE_FLAGS, flag_of
from gym_frozenq.envs.making import make_quietly
from gym_frozenq.envs.registry import DEFAULT_LAKE
from gym_frozenq.rendering.views import VIEWS

SETTINGS = tuple(all_settings())


def given_flags(options: Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Returns those of these settings that the command line gives."""
    return {name: getattr(options, name) for name in names if getattr(options, name) is not None}


def picture_options(options: Namespace) -> dict[str, Any]:
    """Returns the arguments for an overlay."""
    return {
        "view": checks.one_of("--view", options.view or "q", VIEWS),
        **({"theme": options.theme} if getattr(options, "theme", None) else {}),
    }


def env_of(options: Namespace) -> Env:
    """Makes the env that the flags describe."""
    settings = given_flags(options, LAKE_FLAGS)
    env = make_quietly(options.map or options.env or DEFAULT_LAKE, settings)
    refuse_idle([env], settings, flag_of)
    return env


def env_and_agent_of(options: Namespace, seed: int | None) -> tuple[Env, TabularAgent]:
    """Makes the env and a new agent for it."""
    env, learning = env_of(options), given_flags(options, SETTINGS)
    refuse_unused([options.agent or DEFAULT_AGENT], learning, flag_of)
    if options.command == "play":
        # From zeros, a player sees the reward spread back. Nothing is left to chance.
        learning = {"initial_q": 0.0, "epsilon": 0.0, **learning}
    return env, make_agent(env, options.agent or DEFAULT_AGENT, seed=seed, **learning)


def discount_and_holds(options: Namespace) -> dict[str, Any]:
    """Returns `--discount` and `--holds`, checked and as the library takes them."""
    given = options.discount
    return {
        "discount": None if given is None else checks.fraction("--discount", given),
        "holds": {"policy": fq.Policy, "values": fq.Values}.get(options.holds),
    }


def print_json(figures: dict[str, Any]) -> None:
    """Prints figures as JSON, which has null in place of infinity."""
    endless = [name for name, x in figures.items() if isinstance(x, float) and not math.isfinite(x)]
    print(json.dumps({**figures, **dict.fromkeys(endless)}))


def print_paragraphs(*parts: object) -> None:
    """Prints the parts that are not empty, with an empty line between them."""
    print("\n\n".join(str(part) for part in parts if part))
