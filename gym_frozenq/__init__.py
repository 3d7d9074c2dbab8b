"""FrozenLake for Gymnasium, with Q-values drawn on the ice and an agent that learns.

Importing the package registers the ``FrozenQ/`` ids. Everything else loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gym_frozenq.envs.registry import register_lakes

if TYPE_CHECKING:
    from gym_frozenq import plot as plot
    from gym_frozenq.agents.agents import QLearningAgent as QLearningAgent
    from gym_frozenq.agents.agents import RandomAgent as RandomAgent
    from gym_frozenq.agents.agents import SarsaAgent as SarsaAgent
    from gym_frozenq.agents.schedules import ByVisits as ByVisits
    from gym_frozenq.agents.schedules import Exponential as Exponential
    from gym_frozenq.agents.schedules import Linear as Linear
    from gym_frozenq.agents.schedules import Logarithmic as Logarithmic
    from gym_frozenq.analysis.diagnosis import diagnose as diagnose
    from gym_frozenq.analysis.evaluation import evaluate as evaluate
    from gym_frozenq.analysis.solving import solve as solve
    from gym_frozenq.envs.making import make_lake as make_lake
    from gym_frozenq.formats.map_files import read_map as read_map
    from gym_frozenq.formats.monitor import read_log as read_log
    from gym_frozenq.lake.random_maps import random_map as random_map
    from gym_frozenq.mdp.estimate import Policy as Policy
    from gym_frozenq.mdp.estimate import Values as Values
    from gym_frozenq.mdp.from_user import read_q as read_q
    from gym_frozenq.observing.enrichment import enrich as enrich
    from gym_frozenq.training.loop import train as train
    from gym_frozenq.training.sweeps import sweep as sweep
    from gym_frozenq.wrappers.log_rewards import LogRewards as LogRewards
    from gym_frozenq.wrappers.overlay import QValueOverlay as QValueOverlay
    from gym_frozenq.wrappers.recording import RecordGif as RecordGif
    from gym_frozenq.wrappers.recording import RecordMp4 as RecordMp4
else:
    _EXPORTS = {
        "agents.agents": ["QLearningAgent", "RandomAgent", "SarsaAgent"],
        "agents.schedules": ["ByVisits", "Exponential", "Linear", "Logarithmic"],
        "analysis.diagnosis": ["diagnose"],
        "analysis.evaluation": ["evaluate"],
        "analysis.solving": ["solve"],
        "envs.making": ["make_lake"],
        "formats.map_files": ["read_map"],
        "formats.monitor": ["read_log"],
        "lake.random_maps": ["random_map"],
        "mdp.estimate": ["Policy", "Values"],
        "mdp.from_user": ["read_q"],
        "observing.enrichment": ["enrich"],
        "training.loop": ["train"],
        "training.sweeps": ["sweep"],
        "wrappers.log_rewards": ["LogRewards"],
        "wrappers.overlay": ["QValueOverlay"],
        "wrappers.recording": ["RecordGif", "RecordMp4"],
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = ["plot", *_HOMES]

    def __getattr__(name: str) -> object:
        if name == "plot":
            return import_module(f"{__name__}.plot")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(__all__)


__version__ = "0.2.0"

register_lakes()
