"""Tells curves apart: by short names, and by colour and dash."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import Any

import matplotlib
from matplotlib.axes import Axes

from gym_frozenq.media.placement import Entry

RunSettings = Mapping[str, Any]

_SYMBOLS = {"learning_rate": "α", "epsilon": "ε", "discount": "γ", "trace_decay": "λ"}
_SYMBOLS |= {"temperature": "τ", "initial_q": "Q₀", "planning_steps": "planning"}
_SYMBOLS |= {"is_slippery": "slippery", "reward_schedule": "rewards", "max_episode_steps": "limit"}
_COLOURS = [0, 1, 2, 3, 4, 5, 6, 9, 8, 7]  # places in Matplotlib's usual ten, with grey last
_DASHES = ["-", (0, (3.5, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2))]
_MARKERS = ["", "o", "^", "s", "x"]
_SCHEDULES = {"Linear": "lin", "Exponential": "exp", "Logarithmic": "log", "ByVisits": "visits"}
_SCHEDULE = re.compile(rf"\b({'|'.join(_SCHEDULES)})\((start=[^()]*)\)")


def as_text(label: object) -> str:
    """Keeps a user's label from being read as mathematics, and writes its schedules short.

    >>> as_text("ε=Exponential(start=1.0, end=0.01, decay=0.9995)")
    'ε=exp(1→0.01, 0.9995)'
    """
    return _SCHEDULE.sub(_short_schedule, str(label)).replace("$", r"\$")


def _short_schedule(found: re.Match[str]) -> str:
    numbers = re.sub(r"\w+=|\.0\b", "", found[2].replace(", end=", "→"))
    return f"{_SCHEDULES[found[1]]}({numbers})"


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


def labelled(ax: Axes) -> list[Entry]:
    """Returns the curves that belong in a legend, those of earlier plots included."""
    curves: list[Any] = [*ax.lines, *ax.containers]
    # Matplotlib gives such labels to what the user has not labelled.
    unnamed = re.compile(r"$|_child|_nolegend|_container")
    return [(x, str(x.get_label())) for x in curves if not unnamed.match(x.get_label())]
