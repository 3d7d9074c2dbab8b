"""FrozenLake for Gymnasium, with Q-values drawn on the ice and an agent that learns.

Importing the package registers the ``FrozenQ/`` ids. Everything else loads on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from gym_frozenq.envs.registry import register_lakes

if TYPE_CHECKING:
    from gym_frozenq import plot as plot
    from gym_frozenq.adapters.tables import read_q as read_q
    from gym_frozenq.agents.double_q import DoubleQAgent as DoubleQAgent
    from gym_frozenq.agents.dyna_q import DynaQAgent as DynaQAgent
    from gym_frozenq.agents.expected_sarsa import ExpectedSarsaAgent as ExpectedSarsaAgent
    from gym_frozenq.agents.model_based import ModelBasedAgent as ModelBasedAgent
    from gym_frozenq.agents.monte_carlo import MonteCarloAgent as MonteCarloAgent
    from gym_frozenq.agents.n_step_sarsa import NStepSarsaAgent as NStepSarsaAgent
    from gym_frozenq.agents.q_learning import QLearningAgent as QLearningAgent
    from gym_frozenq.agents.random_agent import RandomAgent as RandomAgent
    from gym_frozenq.agents.sarsa import SarsaAgent as SarsaAgent
    from gym_frozenq.agents.sarsa_lambda import SarsaLambdaAgent as SarsaLambdaAgent
    from gym_frozenq.agents.schedules import ByVisits as ByVisits
    from gym_frozenq.agents.schedules import Exponential as Exponential
    from gym_frozenq.agents.schedules import Linear as Linear
    from gym_frozenq.agents.schedules import Logarithmic as Logarithmic
    from gym_frozenq.agents.schedules import Schedule as Schedule
    from gym_frozenq.agents.tabular import TabularAgent as TabularAgent
    from gym_frozenq.analysis.diagnosis import diagnose as diagnose
    from gym_frozenq.analysis.evaluation import evaluate as evaluate
    from gym_frozenq.analysis.evaluation_result import Evaluation as Evaluation
    from gym_frozenq.analysis.findings import Finding as Finding
    from gym_frozenq.analysis.history import Checkpoints as Checkpoints
    from gym_frozenq.analysis.history import History as History
    from gym_frozenq.analysis.planning import Round as Round
    from gym_frozenq.analysis.planning import policy_evaluation as policy_evaluation
    from gym_frozenq.analysis.planning import policy_iteration as policy_iteration
    from gym_frozenq.analysis.planning import value_iteration as value_iteration
    from gym_frozenq.analysis.solving import Solution as Solution
    from gym_frozenq.analysis.solving import solve as solve
    from gym_frozenq.envs.making import make_lake as make_lake
    from gym_frozenq.formats.log_reader import Log as Log
    from gym_frozenq.formats.log_reader import read_log as read_log
    from gym_frozenq.formats.map_files import read_map as read_map
    from gym_frozenq.inspector.enrichment import Enrichment as Enrichment
    from gym_frozenq.inspector.enrichment import enrich as enrich
    from gym_frozenq.lab.lab import Lab as Lab
    from gym_frozenq.lab.lab import lab as lab
    from gym_frozenq.lab.learning_curve import CurvePoint as CurvePoint
    from gym_frozenq.lake.random_maps import random_map as random_map
    from gym_frozenq.locales import set_language as set_language
    from gym_frozenq.mdp.estimate import Policy as Policy
    from gym_frozenq.mdp.estimate import Values as Values
    from gym_frozenq.media.animation import animate as animate
    from gym_frozenq.training.loop import train as train
    from gym_frozenq.training.sweep.driver import sweep as sweep
    from gym_frozenq.training.sweep.results import Run as Run
    from gym_frozenq.training.sweep.results import Sweep as Sweep
    from gym_frozenq.training.sweep.study_files import read_sweep as read_sweep
    from gym_frozenq.wrappers.log_rewards import LogRewards as LogRewards
    from gym_frozenq.wrappers.overlay import QValueOverlay as QValueOverlay
    from gym_frozenq.wrappers.recording import RecordGif as RecordGif
    from gym_frozenq.wrappers.recording import RecordMp4 as RecordMp4
else:
    _EXPORTS = {
        "agents.double_q": ["DoubleQAgent"],
        "agents.dyna_q": ["DynaQAgent"],
        "agents.expected_sarsa": ["ExpectedSarsaAgent"],
        "agents.model_based": ["ModelBasedAgent"],
        "agents.monte_carlo": ["MonteCarloAgent"],
        "agents.n_step_sarsa": ["NStepSarsaAgent"],
        "agents.q_learning": ["QLearningAgent"],
        "agents.random_agent": ["RandomAgent"],
        "agents.sarsa": ["SarsaAgent"],
        "agents.sarsa_lambda": ["SarsaLambdaAgent"],
        "agents.schedules": ["ByVisits", "Exponential", "Linear", "Logarithmic", "Schedule"],
        "agents.tabular": ["TabularAgent"],
        "analysis.diagnosis": ["diagnose"],
        "analysis.evaluation": ["evaluate"],
        "analysis.evaluation_result": ["Evaluation"],
        "analysis.findings": ["Finding"],
        "analysis.planning": ["Round", "policy_evaluation", "policy_iteration", "value_iteration"],
        "analysis.solving": ["Solution", "solve"],
        "envs.making": ["make_lake"],
        "formats.log_reader": ["Log", "read_log"],
        "formats.map_files": ["read_map"],
        "lab.lab": ["Lab", "lab"],
        "lab.learning_curve": ["CurvePoint"],
        "lake.random_maps": ["random_map"],
        "locales": ["set_language"],
        "mdp.estimate": ["Policy", "Values"],
        "adapters.tables": ["read_q"],
        "inspector.enrichment": ["Enrichment", "enrich"],
        "analysis.history": ["Checkpoints", "History"],
        "training.loop": ["train"],
        "training.sweep.results": ["Run", "Sweep"],
        "training.sweep.study_files": ["read_sweep"],
        "training.sweep.driver": ["sweep"],
        "media.animation": ["animate"],
        "wrappers.log_rewards": ["LogRewards"],
        "wrappers.overlay": ["QValueOverlay"],
        "wrappers.recording": ["RecordGif", "RecordMp4"],
    }
    _HOMES = {name: module for module, names in _EXPORTS.items() for name in names}
    __all__ = ["plot", *_HOMES]

    # The first import of the folder `lab` sets this name, which has to be the function's.
    import_module(f"{__name__}.lab")
    del globals()["lab"]

    def __getattr__(name: str) -> object:
        if name == "plot":
            return import_module(f"{__name__}.plot")
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return sorted(__all__)


__version__ = "0.3.0"

register_lakes()
