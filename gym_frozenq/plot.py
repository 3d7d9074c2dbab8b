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

from gym_frozenq.envs.inspection import Env, is_lake, table_shape
from gym_frozenq.formats.tables import as_table, unwrap
from gym_frozenq.lake import checks
from gym_frozenq.lake.actions import ACTION_NAMES, LANGUAGES
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.model import GOAL
from gym_frozenq.learning.agents import RandomAgent
from gym_frozenq.learning.evaluation import evaluate
from gym_frozenq.rendering.colours import fit_scale, ink_on
from gym_frozenq.rendering.phrases import figure
from gym_frozenq.wrappers.overlay import QValueOverlay

__all__ = ["compare", "policy", "runs", "scores", "table", "visits"]


_BLUE, _ORANGE, _GREY, _NAVY = "#1e80ba", "#d9730d", "#aab3c0", "#16233c"
_MOST_POINTS = 2000  # more than a figure has pixels across
_MOST_ANNOTATED_STATES = 100
_SPANISH = {
    "Episode": "Episodio",
    "Return": "Retorno",
    "Success": "Éxito",
    "Steps": "Pasos",
    "State": "Estado",
    "each episode": "cada episodio",
    "mean of {}": "media de {}",
    "best possible": "máximo posible",
    "Random": "Aleatorio",
    "Trained": "Entrenado",
    "Goal": "Meta",
    "Hole": "Agujero",
    "Timeout": "Sin tiempo",
    "Mean over runs, with its 95% confidence band": "Media, con su banda de confianza del 95%",
}
_MEASURES = {"return": "Return", "success": "Success", "length": "Steps"}


def _say(english: str, language: str) -> str:
    return _SPANISH[english] if checks.one_of("language", language, LANGUAGES) == "es" else english


def _axes(ax: Axes | None, size: tuple[float, float] = (7, 4)) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(figsize=size, layout="constrained")[1]


def _series(history: Any, measure: str) -> Floats:
    if checks.one_of("measure", measure, _MEASURES) == "success":
        return np.asarray(history.outcomes == GOAL, float)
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
        label = f"{_say('best possible', language)} ({figure(float(ceiling))})"
        ax.axhline(ceiling, color=_NAVY, linestyle="--", linewidth=1, label=label)
    ax.set(xlabel=_say("Episode", language), ylabel=_say(_MEASURES[measure], language))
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
        label=_say("each episode", language),
    )
    ax.plot(
        episodes, means, color=_BLUE, linewidth=2, label=_say("mean of {}", language).format(window)
    )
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
    ax.set_title(_say("Mean over runs, with its 95% confidence band", language), fontsize="medium")
    return _finish_curves(ax, measure, ceiling, language)


def _student_t(degrees: int) -> float:
    """Returns the 97.5% quantile of Student's t, within 0.5%."""
    return {1: 12.706, 2: 4.303, 3: 3.182}.get(degrees, 1.96 + 2.37 / degrees + 3.5 / degrees**2)


def table(env: Env, q: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots the table as a heatmap, with numbers if it has up to 100 states."""
    values = as_table(q, table_shape(env))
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
    ax.set_ylabel(_say("State", language))
    ax.set_xticks(range(values.shape[1]), ACTION_NAMES[language] if is_lake(env) else None)
    ax.xaxis.tick_top()
    if is_annotated:
        ax.set_yticks(range(len(values)))
        for (state, action), value in np.ndenumerate(values):
            ink = np.divide(ink_on(palette[codes[state, action]]), 255)
            is_best = value == values[state].max() > values[state].min()
            ax.text(
                action,
                state,
                figure(float(value), 3),
                color=ink,
                ha="center",
                va="center",
                size=9,
                weight="bold" if is_best else None,
            )
    return ax


def _picture(env: Env, q: Any, view: str, language: str, ax: Axes | None) -> Axes:
    frame = QValueOverlay(env, q, view=view, language=language).draw_still()
    ax = _axes(ax, (6, 6 * frame.shape[0] / frame.shape[1]))
    ax.imshow(frame)
    ax.set_axis_off()
    return ax


def policy(env: Env, q: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots the lake with an arrow for each cell's best action."""
    return _picture(env, q, "policy", language, ax)


def visits(env: Env, agent: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots how often an agent has tried each action in each cell."""
    if not hasattr(unwrap(agent), "visits"):
        raise ValueError("a bare table does not know its visits; pass the agent")
    return _picture(env, agent, "visits", language, ax)


def compare(env: Env, q: Any, *, language: str = "en", ax: Axes | None = None) -> Axes:
    """Plots how episodes end for the random agent and for the greedy policy of `q`, exactly."""
    results = {"Random": evaluate(env, RandomAgent(env)), "Trained": evaluate(env, q)}
    ax = _axes(ax)
    for (name, result), shift, colour in zip(
        results.items(), (-0.2, 0.2), (_ORANGE, _BLUE), strict=True
    ):
        chances = [result.success, result.hole, result.timeout]
        bars = ax.bar(np.arange(3) + shift, chances, 0.38, color=colour, label=_say(name, language))
        ax.bar_label(bars, [f"{chance:.1%}" for chance in chances], padding=2, fontsize="small")
    ax.hlines(
        result.best_success,
        -0.42,
        0.42,
        _NAVY,
        "dashed",
        label=_say("best possible", language),
        linewidth=1,
    )
    ax.set_xticks(range(3), [_say(name, language) for name in ("Goal", "Hole", "Timeout")])
    ax.set_ylim(0, 1.1)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(fontsize="small")
    return ax
