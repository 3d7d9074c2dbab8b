"""What the lab says of the policy: its score, the curves and the findings, as plain data."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from gym_frozenq.adapters.env_info import has_model
from gym_frozenq.analysis.evaluation_result import Evaluation
from gym_frozenq.lab.lab import Lab
from gym_frozenq.lab.learning_curve import CurvePoint
from gym_frozenq.lab.planning_lesson import PLANNERS
from gym_frozenq.locales import _
from gym_frozenq.rendering.numerals import figure

_SHORTEST_AXIS = 10


class Line(NamedTuple):
    """One algorithm's curve. It `is_old` if the lake has changed since its last point."""

    label: str
    points: list[CurvePoint]
    is_current: bool
    is_old: bool


def describe_scores(lab: Lab, optimal: Evaluation | None, discount: float) -> dict[str, Any]:
    """Describes the latest measurement. `optimal` is how the optimal policy for that γ fares."""
    curve, is_planning = lab.agent_run.curve, lab.algorithm in PLANNERS
    now = curve.evaluation
    if now is None or not curve.points:
        no_model = _(
            "This env does not list its transitions in P, so there is no curve and "
            "there are no findings."
        )
        why = "" if has_model(lab.env) else no_model
        return {"score": "", "score_words": why, "optimum": "", "chart": None, "findings": []}
    __, score, ceiling, __ = curve.points[-1]
    is_success = now.success is not None
    write: Callable[[float], str] = "{:.1%}".format if is_success else figure
    words, optimum = [_score_label(now)], ""
    if ceiling is not None:
        words.append(_("The best possible is {score}.", score=write(ceiling)))
    if ceiling is not None and optimal is not None:
        reached = optimal.success if is_success else optimal.mean_return
        if reached is not None and write(reached) != write(ceiling):
            optimum = _why_below_the_best(write(reached), discount, is_success=is_success)
    if is_success and now.exact and lab.env_info.model.success_reward is None and now.best_return:
        words.append(
            _(
                "Its mean return is {mean}, and the best is {best}.",
                mean=figure(now.mean_return),
                best=figure(now.best_return),
            )
        )
    findings = list(map(str, curve.findings))
    if curve.found_after != curve.points[-1].done and not is_planning:
        findings = [
            _("After episode {episode}: {finding}", episode=curve.found_after, finding=x)
            for x in findings
        ]
    drawn = _chart(_lines(lab), is_success=is_success)
    return {
        "score": write(score),
        "score_words": " ".join(words),
        "optimum": optimum,
        "chart": {**drawn, "x_name": _("Round") if is_planning else _("Episode")},
        "findings": findings,
    }


def _score_label(now: Evaluation) -> str:
    if now.success is None and now.exact:
        return _("is the greedy policy's exact mean return.")
    if now.success is None:
        return _("is the greedy policy's mean return, sampled and not exact.")
    if now.exact:
        return _("is the greedy policy's exact success.")
    return _("is the greedy policy's success, sampled and not exact.")


def _why_below_the_best(score: str, discount: float, *, is_success: bool) -> str:
    if is_success:
        return _(
            "The optimal policy for γ = {discount:g} gets {score}. It seeks the most discounted "
            "reward, not the most successes, and it does not know about a time limit.",
            discount=discount,
            score=score,
        )
    return _(
        "The optimal policy for γ = {discount:g} gets {score}. It gives later rewards less "
        "weight if γ is below 1, and it does not know about a time limit.",
        discount=discount,
        score=score,
    )


def _lines(lab: Lab) -> list[Line]:
    """Returns the agents' lines or the planners', since episodes and rounds do not compare."""
    labels, lines = lab.run_manager.labels(), []
    for name, agent_run in lab.run_manager.agent_runs.items():
        if agent_run.curve.points and (name in PLANNERS) == (lab.algorithm in PLANNERS):
            label = labels[name] + (
                f" (γ = {agent_run.rate('discount'):g})" if name in PLANNERS else ""
            )
            is_old = agent_run.curve.follows_edit or not agent_run.lesson.knows(lab.env_info.layout)
            lines.append(Line(label, agent_run.curve.points, agent_run is lab.agent_run, is_old))
    return lines


def _chart(lines: list[Line], *, is_success: bool) -> dict[str, Any]:
    """Returns the lines, the ceiling of the lake as it is now, and the current line's edits.

    Places are in hundredths of the chart, from its top left corner.
    The part of a line that was measured on an earlier lake is `old`. It may lie above the ceiling.
    """
    longest = max(line.points[-1].done for line in lines)
    right = _round_up(max(longest, _SHORTEST_AXIS))
    low, high = (0.0, 1.0) if is_success else _range_of(lines)

    def place(done: int, score: float) -> list[float]:
        height = (min(max(score, low), high) - low) / (high - low) if score == score else 0.0
        return [round(100 * done / right, 2), round(100 * (1 - height), 1)]

    points = next(line.points for line in lines if line.is_current)
    ceiling = points[-1].ceiling

    def drawn(line: Line) -> dict[str, Any]:
        places = [place(each.done, each.score) for each in line.points]
        first = len(places) if line.is_old else _first_on_this_lake(line.points, ceiling)
        parts = {"old": places[:first], "points": places[first:]}
        return {"label": line.label, "is_current": line.is_current, **parts}

    heights = (high, (low + high) / 2, low)
    return {
        "lines": list(map(drawn, lines)),
        "ceiling": [] if ceiling is None else [place(0, ceiling), place(right, ceiling)],
        "edits": [place(each.done, low)[0] for each in points if each.follows_edit],
        "x_ticks": ["0", str(right)],
        "y_ticks": [f"{each:.0%}" if is_success else figure(each) for each in heights],
    }


def _first_on_this_lake(points: list[CurvePoint], ceiling: float | None) -> int:
    edits = (n for n, each in enumerate(points) if each.follows_edit)
    # A cell can change the env too, as by writing into `P`, and then only the ceiling tells.
    others = (n + 1 for n, each in enumerate(points) if each.ceiling != ceiling)
    return max([0, *edits, *others])


def _round_up(count: int) -> int:
    """Returns a round end for the axis, so that it does not move in every frame.

    >>> [_round_up(each) for each in (10, 11, 250, 6001)]
    [10, 20, 300, 8000]
    """
    power = 10 ** (len(str(count)) - 1)
    return int(next(each * power for each in (1, 2, 3, 4, 6, 8, 10) if each * power >= count))


def _range_of(lines: list[Line]) -> tuple[float, float]:
    scores = (x for line in lines for each in line.points for x in each[1:3])
    finite = [each for each in scores if each is not None and math.isfinite(each)] or [0.0]
    low, high = min(finite), max(finite)
    return (low, high) if low < high else (low - 1, high)
