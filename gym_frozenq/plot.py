"""Matplotlib figures. Each takes `ax=`, returns its Axes and leaves the global style alone.

A history is what `train` or `read_log` returns, or just a list of each episode's score.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.ticker import PercentFormatter
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.analysis.evaluation import at_random, evaluate_estimate, prepared
from gym_frozenq.lake.actions import action_label
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import successes
from gym_frozenq.locales import say
from gym_frozenq.mdp.estimate import VALUES, Q
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.from_user import estimate_of
from gym_frozenq.mdp.stack import Env
from gym_frozenq.rendering.colours import fit_scale, ink_on
from gym_frozenq.rendering.phrases import figure
from gym_frozenq.rendering.views import is_best
from gym_frozenq.wrappers.overlay import QValueOverlay

__all__ = ["compare", "policy", "runs", "scores", "table", "visits"]


_BLUE, _ORANGE, _GREY, _NAVY = "#1e80ba", "#d9730d", "#aab3c0", "#16233c"
_MOST_POINTS = 2000  # more than a figure has pixels across
_MOST_ANNOTATED_STATES = 100
_MEASURES = ("return", "success", "length")
_ENDINGS = {"success": "goal", "hole": "hole", "timeout": "timeout"}


def _axes(ax: Axes | None, size: tuple[float, float] = (7, 4)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def _series(history: Any, measure: str) -> Floats:
    if checks.one_of("measure", measure, _MEASURES) == "success":
        won = successes(history.outcomes) if hasattr(history, "outcomes") else None
        if won is None:
            raise ValueError(
                'these episodes do not tell which were a success; use measure="return", or have '
                'the env set info["is_success"]'
            )
        return won.astype(float)
    return np.asarray(
        history.lengths if measure == "length" else getattr(history, "returns", history), float
    )


def _rolling(values: Floats, window: int | None) -> tuple[NDArray[np.intp], Floats, int]:
    """Returns some episodes, the mean of the window that ends at each, and the window."""
    count = values.shape[-1]
    if count == 0:
        raise ValueError("there are no episodes to plot; train first")
    window = min(
        count, max(10, count // 20) if window is None else checks.integer("window", window, 1)
    )
    ends = np.linspace(1, count, min(count, _MOST_POINTS)).round().astype(np.intp)
    starts = np.maximum(ends - window, 0)
    sums = np.cumsum(np.insert(values, 0, 0.0, axis=-1), axis=-1)
    return ends - 1, (sums[..., ends] - sums[..., starts]) / (ends - starts), window


def _finish_curves(ax: Axes, measure: str, ceiling: float | None, language: str) -> Axes:
    if ceiling is not None:
        label = f"{say('plot.best', language)} ({figure(float(ceiling))})"
        ax.axhline(ceiling, color=_NAVY, linestyle="--", linewidth=1, label=label)
    ax.set(xlabel=say("plot.episode", language), ylabel=say(f"plot.{measure}", language))
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper right" if measure == "length" else "lower right", fontsize="small")
    return ax


def scores(
    history: Any,
    *,
    ceiling: float | None = None,
    window: int | None = None,
    measure: str = "return",
    language: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Plots each episode's score with a rolling mean.

    Args:
        history: One run.
        ceiling: A level to mark, such as an evaluation's `best_success`.
        window: The episodes in the rolling mean; by default a twentieth of them.
        measure: "return", "success" or "length".
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    values = _series(history, measure)
    episodes, means, window = _rolling(values, window)
    ax = _axes(ax)
    ax.plot(
        episodes,
        values[episodes],
        ".",
        color=_GREY,
        markersize=3,
        label=say("plot.each", language),
    )
    ax.plot(episodes, means, color=_BLUE, linewidth=2, label=say("plot.mean", language, window))
    return _finish_curves(ax, measure, ceiling, language)


def runs(
    histories: Any,
    *,
    ceiling: float | None = None,
    window: int | None = None,
    measure: str = "return",
    language: str = "en",
    ax: Axes | None = None,
) -> Axes:
    """Plots the mean of several runs with a 95% confidence band. The options are `scores`'.

    `histories` is a list of them, a mapping from labels to such lists, or a `sweep`'s result.
    """
    groups = histories.histories() if hasattr(histories, "histories") else histories
    ax = _axes(ax)
    for label, group in (groups if isinstance(groups, Mapping) else {"": groups}).items():
        series = [_series(history, measure) for history in group]
        shortest = min(map(len, series), default=0)
        episodes, curves, _ = _rolling(np.array([each[:shortest] for each in series]), window)
        mean = curves.mean(axis=0)
        # A label with dollar signs would be read as mathematics.
        (line,) = ax.plot(episodes, mean, linewidth=2, label=str(label).replace("$", r"\$"))
        if len(series) > 1:
            margin = _student_t(len(series) - 1) * curves.std(axis=0, ddof=1) / np.sqrt(len(series))
            ax.fill_between(
                episodes,
                mean - margin,
                mean + margin,
                color=line.get_color(),
                alpha=0.2,
                linewidth=0,
            )
    ax.set_title(say("plot.band", language), fontsize="medium")
    return _finish_curves(ax, measure, ceiling, language)


def _student_t(degrees: int) -> float:
    """Returns the 97.5% quantile of Student's t, within 0.5%."""
    return {1: 12.706, 2: 4.303, 3: 3.182}.get(degrees, 1.96 + 2.37 / degrees + 3.5 / degrees**2)


def table(env: Env, q: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots Q, V or a policy's chances as a heatmap, with numbers for up to 100 states."""
    reading = Reading(env)
    layout, estimate = reading.layout, estimate_of(q, reading)
    values = layout.by_row(estimate.table if estimate.values is None else estimate.values[:, None])
    is_annotated = len(values) <= _MOST_ANNOTATED_STATES
    ax = _axes(ax, (5, 1 + 0.26 * len(values) if is_annotated else 8))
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
    ax = _axes(ax, (6, 6 * frame.shape[0] / frame.shape[1]))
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
    ax, places = _axes(ax), np.arange(len(names))
    for result, who, shift, colour in zip(
        results, ("random", "trained"), (-0.2, 0.2), (_ORANGE, _BLUE), strict=True
    ):
        heights = [getattr(result, name) for name in names]
        shown = np.nan_to_num(heights, posinf=0, neginf=0)
        bars = ax.bar(places + shift, shown, 0.38, color=colour, label=say(f"plot.{who}", language))
        labels = [f"{x:,.2f}" if by_return else f"{x:.1%}" for x in heights]
        ax.bar_label(bars, labels, padding=2, fontsize="small")
    ceiling = result.best_return if by_return else result.best_success
    if ceiling is not None:
        label = say("plot.best", language)
        ax.hlines(ceiling, -0.42, 0.42, _NAVY, "dashed", label=label, linewidth=1)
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
