"""Figures of what was learnt: the map, and how the policy fares."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.evaluation import evaluate_estimate, read_arguments, uniform_policy
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.media.panels import estimate_for, is_series, panels_of
from gym_frozenq.media.placement import Entry, settle
from gym_frozenq.media.plot_style import PLOT_BLUE, PLOT_ORANGE, axes_for, text_colour
from gym_frozenq.media.subplot_cells import cell_of
from gym_frozenq.rendering.colours import THEMES
from gym_frozenq.rendering.frame_sequence import SLIDE, FrameSequence, pictures_by_frame
from gym_frozenq.rendering.vector import VectorPicture
from gym_frozenq.rendering.views import MAP
from gym_frozenq.wrappers.overlay import QValueOverlay

_ENDINGS = {"success": "goal", "hole": "hole", "timeout": "timeout"}
_PLAYERS = {
    "random": N_("Random"),
    "trained": N_("Trained"),
}
_BAR_LABELS = {
    "success": N_("Success"),
    "goal": N_("Goal"),
    "hole": N_("Hole"),
    "timeout": N_("Timeout"),
    "mean_return": N_("Mean return"),
}


@in_its_language
def board(
    env: Env,
    q: Any = None,
    *,
    view: str = "q",
    theme: str = "light",
    scale: tuple[float, float] | None = None,
    mark: Iterable[Any] = (),
    state: Any = None,
    discount: float | None = None,
    language: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plots any view of the map, as shapes and text that stay sharp in an SVG or a PDF.

    Args:
        env: The env.
        q: An agent, a table, values or a policy. A dict from labels to these gives panels side by
            side, with one colour scale.
        view: "q", "value", "policy", "visits", "error", or "map", which needs no `q`.
        theme: "light" or "dark".
        scale: The lowest and the highest value on the colour scale.
        mark: States to point out, or the findings that name them.
        state: A state to show, where they do not all fit in one picture, as on Taxi.
        discount: The γ for the "error" view, and for looking ahead from V.
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    env_info, sequences = EnvInfo(env), []
    named = mark if isinstance(mark, Iterable) else [mark]
    states = [n for each in named for n in getattr(each, "cells", [each])]
    marked = [env_info.layout.checked_state("mark", each) for each in states]
    for label, contents in panels_of(q, env_info):
        if is_series(contents, env_info):
            raise ValueError(
                _(
                    "this is a series, and a plot shows one table; pass its last item, as in "
                    "list(rounds)[-1], or give each item a label in a dict, or use animate"
                )
            )
        look: dict[str, Any] = {"view": view, "theme": theme, "scale": scale, "discount": discount}
        overlay = QValueOverlay(env, lambda: None, **look)
        overlay.title, overlay.marked = label, marked
        if contents is not None or view != MAP:
            overlay.q = estimate_for(overlay, contents, env_info)
        sequences.append(FrameSequence())
        sequences[-1].add(overlay.still_scene(state=state))
    aspect = SLIDE if ax is None else np.divide(*cell_of(axes_for(ax)).size)
    drawing = VectorPicture(next(pictures_by_frame(sequences)), aspect)
    axes = drawing.draw(axes_for(ax, drawing.inches))
    if ax is None:
        axes.figure.set_facecolor(np.divide(THEMES[theme].paper, 255).tolist())
    return axes


def policy(env: Env, q: Any, **options: Any) -> Axes:
    """Plots the map with each cell's best action. The options are those of `board`."""
    return board(env, q, view="policy", **options)


def visits(env: Env, agent: Any, **options: Any) -> Axes:
    """Plots how often an agent has tried each action. The options are those of `board`."""
    return board(env, agent, view="visits", **options)


@in_its_language
def compare(env: Env, q: Any, *, language: str | None = None, ax: Axes | None = None) -> Axes:
    """Plots how episodes end for a random agent and for `q`, or else their mean returns.

    It shows the returns if the env does not say what a success is, or if both always succeed.

    Args:
        env: The env.
        q: An agent, a table, values or a policy.
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    env_info, estimate, __ = read_arguments(env, q, None)
    discount = estimate.discount_or(None)
    results = [
        evaluate_estimate(env_info, x, discount) for x in (uniform_policy(env_info), estimate)
    ]
    by_return = any(x.success is None for x in results) or all(
        (x.success or 0) > 0.999 for x in results
    )
    names = {"mean_return": "mean_return"} if by_return else _ENDINGS
    ax, places, numbers, entries = axes_for(ax), np.arange(len(names)), [], list[Entry]()
    for result, who, shift, colour in zip(
        results, ("random", "trained"), (-0.2, 0.2), (PLOT_ORANGE, PLOT_BLUE), strict=True
    ):
        heights = [getattr(result, name) for name in names]
        shown = np.nan_to_num(heights, posinf=0, neginf=0)
        bars = ax.bar(places + shift, shown, 0.38, color=colour, label=_(_PLAYERS[who]))
        labels = [f"{x:,.2f}" if by_return else f"{x:.1%}" for x in heights]
        numbers += ax.bar_label(bars, labels, padding=2, fontsize="small")
        entries.append((bars, _(_PLAYERS[who])))
    ceiling = result.best_return if by_return else result.best_success
    if ceiling is not None:
        label = _("best possible")
        line = ax.hlines(ceiling, -0.42, 0.42, text_colour(), "dashed", label=label, linewidth=1)
        entries.append((line, label))
    ax.set_xticks(places, [_(_BAR_LABELS[name]) for name in names.values()])
    if by_return:
        ax.margins(0.4, 0.15)
    else:
        ax.set_ylim(0, 1.1)
        ax.yaxis.set_major_formatter(PercentFormatter(1))
    if not result.exact:
        ax.set_title(_("Sampled, not exact"), fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
    settle(ax, entries, sorted(numbers, key=lambda number: number.xy[0]))
    return ax
