"""Tells curves apart: by short names, by colour and dash, and in a legend beside the axes."""

import math
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes

RunSettings = Mapping[str, Any]

_SYMBOLS = {"learning_rate": "α", "epsilon": "ε", "discount": "γ", "trace_decay": "λ"}
_SYMBOLS |= {"temperature": "τ", "initial_q": "Q₀", "planning_steps": "planning"}
_SYMBOLS |= {"is_slippery": "slippery", "reward_schedule": "rewards", "max_episode_steps": "limit"}
_COLOURS = [0, 1, 2, 3, 4, 5, 6, 9, 8, 7]  # places in Matplotlib's usual ten, with grey last
_DASHES = ["-", (0, (3.5, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2))]
_MARKERS = ["", "o", "^", "s", "x"]
_LABEL_WIDTH, _LABEL_LINES = 34, 3


def as_text(label: object) -> str:
    """Keeps a user's label from being read as mathematics."""
    return str(label).replace("$", r"\$")


def _differing(settings: Sequence[RunSettings]) -> dict[str, list[Any]]:
    values = {name: list(dict.fromkeys(each[name] for each in settings)) for name in settings[0]}
    return {name: tried for name, tried in values.items() if len(tried) > 1}


def _named(name: str, value: Any, tried: list[Any]) -> str:
    if name == "agent":
        return str(value)
    if name in ("env", "map") or all(isinstance(each, str) and "/" in each for each in tried):
        are_distinct = len({PurePath(str(each)).name for each in tried}) == len(tried)
        return PurePath(str(value)).name if are_distinct else str(value)
    if isinstance(value, float) and len({f"{x:.3g}" for x in tried if isinstance(x, float)}) == sum(
        isinstance(x, float) for x in tried
    ):
        value = f"{value:.3g}"
    return f"{_SYMBOLS.get(name, name)}={value}"


def short_names(settings: Sequence[RunSettings]) -> list[str]:
    """Names each curve by the settings in which the curves differ.

    >>> short_names([{"agent": "sarsa", "learning_rate": rate} for rate in (0.1, 1 / 3)])
    ['α=0.1', 'α=0.333']
    """
    differing = _differing(settings)
    return [
        ", ".join(_named(name, each[name], tried) for name, tried in differing.items())
        for each in settings
    ]


def line_styles(settings: Sequence[RunSettings]) -> list[dict[str, Any]]:
    """Gives each curve a look of its own. In a grid, colour is one setting and dash the others."""
    differing, count = _differing(settings), len(settings)
    main = max(differing, key=lambda name: len(differing[name]), default="")
    colours: list[Any]
    tried, usual = differing.get(main, []), matplotlib.color_sequences["tab10"]
    if len(differing) <= 1 and count <= len(usual):
        return [{} for _ in settings]  # the Axes' own colours, which go on from earlier curves
    if len(tried) <= len(usual):
        rests = [tuple(value for name, value in x.items() if name != main) for x in settings]
        kinds = list(dict.fromkeys(rests))
        colours = [usual[_COLOURS[tried.index(each[main])]] for each in settings]
        styles = [kinds.index(rest) for rest in rests]
    elif main and len(differing) == 1 and all(isinstance(x, int | float) for x in tried):
        ramp, order = matplotlib.colormaps["turbo"], sorted(tried)  # many values read as a ramp
        ranks = [order.index(each[main]) for each in settings]
        colours = [ramp(0.04 + 0.92 * rank / (len(order) - 1)) for rank in ranks]
        styles = [rank % 2 for rank in ranks]
    else:
        colours = [usual[_COLOURS[number % len(usual)]] for number in range(count)]
        styles = [number // len(usual) for number in range(count)]
    return [
        {
            "color": colour,
            "linestyle": _DASHES[kind % len(_DASHES)],
            "marker": _MARKERS[kind // len(_DASHES) % len(_MARKERS)],
            "markevery": 0.15,
            "markersize": 5,
        }
        for colour, kind in zip(colours, styles, strict=True)
    ]


def legend_beside(ax: Axes, *, may_grow: bool) -> None:
    """Puts a legend to the right of the axes, on the figure. `may_grow` lets the figure widen."""
    curves: list[Any] = [*ax.lines, *ax.containers]
    # Matplotlib gives such labels to what the user has not labelled.
    entries = [x for x in curves if not re.match(r"$|_child|_nolegend|_container", x.get_label())]
    if not entries:
        return
    figure: Any = ax.get_figure()
    figure = figure.figure  # in a subfigure, the whole one
    labels = [
        textwrap.fill(str(each.get_label()), _LABEL_WIDTH, max_lines=_LABEL_LINES, placeholder="…")
        for each in entries
    ]
    slot = ax.get_subplotspec()
    room = slot.get_position(figure) if slot else ax.get_position()
    height, width = room.height * figure.bbox.height, room.width * figure.bbox.width
    for size in (8.5, 7.5, 6.5, 5.5):
        columns = 1
        for _ in range(2):  # once to measure, and once with enough columns
            legend = ax.legend(
                entries,
                [""] * len(entries),  # set below, since Matplotlib drops a label such as "_a"
                loc="upper left",
                bbox_to_anchor=(1.01, 1),
                ncols=columns,
                fontsize=size,
                frameon=False,
                borderaxespad=0,
                handlelength=2.6,
                labelspacing=0.3,
            )
            for text, label in zip(legend.get_texts(), labels, strict=True):
                text.set_text(label)
            extent = legend.get_window_extent()
            columns = max(columns, math.ceil(1.05 * columns * extent.height / height))
        if may_grow or extent.width < 0.55 * width:
            break
    if may_grow:
        figure.set_figwidth(figure.get_figwidth() + 0.8 * extent.width / figure.dpi)
    elif figure.get_layout_engine() is None:  # or else the engine makes the room
        share = np.clip(1 - 1.05 * extent.width / width, 0.2, 1)
        ax.set_position((room.x0, room.y0, room.width * share, room.height))
        ax.set_in_layout(True)  # so that a later tight_layout still counts it
