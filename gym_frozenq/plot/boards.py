"""Figures of what was learnt: the table, the map, and how the policy fares."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import PercentFormatter

from gym_frozenq.analysis.evaluation import at_random, evaluate_estimate, prepared
from gym_frozenq.lake.actions import action_label
from gym_frozenq.locales import say
from gym_frozenq.mdp.estimate import VALUES, Q
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.from_user import estimate_of
from gym_frozenq.mdp.stack import Env
from gym_frozenq.plot.style import BLUE, NAVY, ORANGE, axes_for
from gym_frozenq.rendering.colours import fit_scale, ink_on
from gym_frozenq.rendering.phrases import figure
from gym_frozenq.rendering.views import is_best
from gym_frozenq.wrappers.overlay import QValueOverlay

_MOST_ANNOTATED_STATES = 100
_ENDINGS = {"success": "goal", "hole": "hole", "timeout": "timeout"}


def table(env: Env, q: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots Q, V or a policy's chances as a heatmap, with numbers for up to 100 states."""
    reading = Reading(env)
    layout, estimate = reading.layout, estimate_of(q, reading)
    values = layout.by_row(estimate.table if estimate.values is None else estimate.values[:, None])
    is_annotated = len(values) <= _MOST_ANNOTATED_STATES
    ax = axes_for(ax, (5, 1 + 0.26 * len(values) if is_annotated else 8))
    scale = fit_scale(values)
    codes, palette = scale.codes(values), scale.palette
    ax.imshow(
        codes,
        ListedColormap(palette / 255),
        vmin=-0.5,
        vmax=len(palette) - 0.5,
        aspect="auto",
        interpolation="nearest",
    )
    ax.set_ylabel(say("plot.state", language))
    names = [action_label(action, language) for action in layout.actions]
    ax.set_xticks(range(values.shape[1]), ["V"] if estimate.kind == VALUES else names)
    ax.set_title(
        say(f"plot.{estimate.kind if estimate.kind in (Q, VALUES) else 'policy'}", language)
    )
    ax.xaxis.tick_top()
    if is_annotated:
        ax.set_yticks(range(len(values)))
        best = is_best(values)
        for (state, action), value in np.ndenumerate(values):
            ink = np.divide(ink_on(palette[codes[state, action]]), 255)
            ax.text(
                action,
                state,
                figure(float(value), 3),
                color=ink,
                ha="center",
                va="center",
                size=9,
                weight="bold" if best[state, action] and not best[state].all() else None,
            )
    return ax


def _picture(
    env: Env, q: Any, view: str, state: int | None, language: str, ax: Axes | None
) -> Axes:
    frame = QValueOverlay(env, q, view=view, language=language).draw_still(state=state)
    ax = axes_for(ax, (6, 6 * frame.shape[0] / frame.shape[1]))
    ax.imshow(frame)
    ax.set_axis_off()
    return ax


def policy(
    env: Env, q: Any, *, state: int | None = None, language: str = "en", ax: Axes | None = None
) -> Axes:
    """Plots the map with each cell's best action. On Taxi, `state` picks the errand."""
    return _picture(env, q, "policy", state, language, ax)


def visits(
    env: Env, agent: Any, *, state: int | None = None, language: str = "en", ax: Axes | None = None
) -> Axes:
    """Plots how often an agent has tried each action in each cell."""
    if estimate_of(agent, Reading(env)).visits is None:
        raise ValueError("a bare table does not know its visits; pass the agent")
    return _picture(env, agent, "visits", state, language, ax)


def compare(env: Env, q: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots how episodes end for a random agent and for `q`, or else their mean returns.

    The returns are for an env that does not tell success, or in which both always succeed.
    """
    reading, estimate, _ = prepared(env, q, None)
    discount = estimate.discount_or(None)
    results = [
        evaluate_estimate(reading, x, discount) for x in (at_random(reading.model), estimate)
    ]
    by_return = any(x.success is None for x in results) or all(
        (x.success or 0) > 0.999 for x in results
    )
    names = {"mean_return": "mean_return"} if by_return else _ENDINGS
    ax, places = axes_for(ax), np.arange(len(names))
    for result, who, shift, colour in zip(
        results, ("random", "trained"), (-0.2, 0.2), (ORANGE, BLUE), strict=True
    ):
        heights = [getattr(result, name) for name in names]
        shown = np.nan_to_num(heights, posinf=0, neginf=0)
        bars = ax.bar(places + shift, shown, 0.38, color=colour, label=say(f"plot.{who}", language))
        labels = [f"{x:,.2f}" if by_return else f"{x:.1%}" for x in heights]
        ax.bar_label(bars, labels, padding=2, fontsize="small")
    ceiling = result.best_return if by_return else result.best_success
    if ceiling is not None:
        label = say("plot.best", language)
        ax.hlines(ceiling, -0.42, 0.42, NAVY, "dashed", label=label, linewidth=1)
    ax.set_xticks(places, [say(f"plot.{name}", language) for name in names.values()])
    if by_return:
        ax.margins(0.4, 0.15)
    else:
        ax.set_ylim(0, 1.1)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    if not result.exact:
        ax.set_title(say("plot.sampled", language), fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(fontsize="small")
    return ax
