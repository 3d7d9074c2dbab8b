"""What the lab says of the policy: its score, the curves and the findings, as plain data."""

from collections.abc import Callable
from typing import Any

from gym_frozenq.adapters.env_info import has_model
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.lab.chart import Line, chart
from gym_frozenq.lab.lab import Lab
from gym_frozenq.lab.planning_lesson import PLANNERS
from gym_frozenq.locales import message
from gym_frozenq.rendering.numerals import figure


def describe_scores(lab: Lab, optimal: Evaluation | None, discount: float) -> dict[str, Any]:
    """Describes the latest measurement. `optimal` is how the optimal policy for that γ fares."""
    progress, is_planning = lab.agent_run.progress, lab.algorithm in PLANNERS
    now = progress.evaluation
    if now is None or not progress.points:
        why = "" if has_model(lab.env) else message("lab.no_model")
        return {"score": "", "score_words": why, "optimum": "", "chart": None, "findings": []}
    _, score, ceiling, _ = progress.points[-1]
    is_success = now.success is not None
    write: Callable[[float], str] = "{:.1%}".format if is_success else figure
    kind = "success" if is_success else "return"
    words, optimum = [message(f"lab.{kind}" + ("" if now.exact else "_sampled"))], ""
    if ceiling is not None:
        words.append(message("lab.ceiling", write(ceiling)))
        reached = (
            None if optimal is None else optimal.success if is_success else optimal.mean_return
        )
        if reached is not None and write(reached) != write(ceiling):
            optimum = message(f"lab.optimal_{kind}", discount=discount, score=write(reached))
    if is_success and now.exact and lab.env_info.model.success_reward is None and now.best_return:
        words.append(message("lab.returns", figure(now.mean_return), figure(now.best_return)))
    findings = list(map(str, progress.findings))
    if progress.found_after != progress.points[-1].done and not is_planning:
        findings = [message("lab.found_after", progress.found_after, x) for x in findings]
    drawn = chart(_lines(lab), is_success=is_success)
    return {
        "score": write(score),
        "score_words": " ".join(words),
        "optimum": optimum,
        "chart": {**drawn, "x_name": message("plot.round" if is_planning else "plot.episode")},
        "findings": findings,
    }


def _lines(lab: Lab) -> list[Line]:
    """Returns the agents' lines or the planners', since episodes and rounds do not compare."""
    labels, lines = lab.run_manager.labels(), []
    for name, agent_run in lab.run_manager.agent_runs.items():
        if agent_run.progress.points and (name in PLANNERS) == (lab.algorithm in PLANNERS):
            label = labels[name] + (
                f" (γ = {agent_run.rate('discount'):g})" if name in PLANNERS else ""
            )
            is_old = agent_run.progress.follows_edit or not agent_run.lesson.knows(
                lab.env_info.layout
            )
            lines.append(Line(label, agent_run.progress.points, agent_run is lab.agent_run, is_old))
    return lines
