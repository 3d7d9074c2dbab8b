"""A table as a grid of colours."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.tables import estimate_of
from gym_frozenq.analysis.value_range import expected_values
from gym_frozenq.lake.actions import action_label
from gym_frozenq.locales import N_, _, in_its_language
from gym_frozenq.mdp.estimate import VALUES, Q
from gym_frozenq.media.legends import as_text
from gym_frozenq.media.placement import SMALLEST_TYPE, settle
from gym_frozenq.media.plot_style import axes_for
from gym_frozenq.media.subplot_cells import cell_of
from gym_frozenq.rendering.colours import LEVELS, NEUTRAL, ink_on
from gym_frozenq.rendering.numerals import format_compact, format_on_scale
from gym_frozenq.rendering.scales import Scale, Scales
from gym_frozenq.rendering.views import VIEWS, Marks, is_best

_MOST_ANNOTATED_STATES = 100
_TITLES = {
    "q": N_("Q-values"),
    "values": N_("Values V"),
    "policy": N_("A policy: the chance of each action"),
}


@in_its_language
def table(env: Env, q: Any, *, language: str | None = None, ax: Axes | None = None) -> Axes:
    """Plots Q, V or a policy's chances as a heatmap, with numbers where they have room.

    Args:
        env: The env.
        q: An agent, a table, values or a policy.
        language: "en" or "es".
        ax: Where to draw; by default in a new figure.
    """
    env_info = EnvInfo(env)
    layout, estimate = env_info.layout, estimate_of(q, env_info)
    values = layout.by_row(estimate.table if estimate.values is None else estimate.values[:, None])
    is_short = len(values) <= _MOST_ANNOTATED_STATES
    ax = axes_for(ax, (5, 1 + 0.26 * len(values) if is_short else 8))
    has_values, none = estimate.kind in (Q, VALUES), np.zeros(0, bool)
    expected = expected_values(env_info, estimate.discount_or(None)) if has_values else (0, 1)
    scale = Scales().of(Marks(VIEWS["q"], values, none, none, expected=expected))
    codes, palette = scale.codes(values), scale.palette
    ax.imshow(
        codes,
        ListedColormap(palette / 255),
        vmin=-0.5,
        vmax=len(palette) - 0.5,
        aspect="auto",
        interpolation="nearest",
    )
    ax.set_ylabel(_("State"))
    names = [action_label(action) for action in layout.actions]
    ax.set_xticks(range(values.shape[1]), ["V"] if estimate.kind == VALUES else names)
    ax.set_title(_(_TITLES[estimate.kind if has_values else "policy"]))
    ax.xaxis.tick_top()
    ax.grid(False)
    ax.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 4, 5], integer=True))
    texts = [format_on_scale(x, scale.size, 3) for x in values.ravel().tolist()] if is_short else []
    digits = max(map(len, texts), default=1)
    # About an inch goes to the words around the table.
    width, height = (np.array(cell_of(ax).size) / ax.figure.dpi - 0.8) * 72 / values.shape[::-1]
    if not is_short or _type_for(width, height, digits) < SMALLEST_TYPE:
        _colour_key(ax, scale)
    else:
        if height > 14:
            ax.set_yticks(range(len(values)), [as_text(x) for x in layout.row_names] or None)
        best = is_best(values)
        for (state, action), text in zip(np.ndindex(values.shape), texts, strict=True):
            number = _Number(action, state, text, ha="center", va="center", in_layout=False)
            number.set_color(
                np.divide(ink_on(*palette[codes[state, action]].tolist()), 255).tolist()
            )
            number.set_fontweight("bold" if best[state, action] > best[state].all() else "normal")
            number.digits = digits
            ax.add_artist(number)
    settle(ax)
    return ax


def _type_for(width: float, height: float, digits: int) -> float:
    """Returns the size of type for a table's cell. All sizes are in points."""
    return min(9.0, 0.85 * height, width / (0.72 * digits))


class _Number(Text):
    """A number that fits its cell, whatever size a layout engine gives the table."""

    digits = 1

    def draw(self, renderer: Any) -> None:
        near, far = self.get_transform().transform([(0, 0), (1, 1)])
        width, height = abs(far - near) / renderer.points_to_pixels(1)
        self.get_fontproperties().set_size(max(1.0, _type_for(width, height, self.digits)))
        super().draw(renderer)


def _colour_key(ax: Axes, scale: Scale) -> None:
    shades = ScalarMappable(
        Normalize(-0.5, LEVELS - 0.5), ListedColormap(scale.palette[:LEVELS] / 255)
    )
    ends = [
        "≤ " * scale.clips_low + format_compact(scale.low),
        "≥ " * scale.clips_high + format_compact(scale.high),
    ]
    ticks = {0: ends[0], LEVELS - 1: ends[1]} | ({NEUTRAL: "0"} if scale.diverges else {})
    bar = ax.inset_axes((1.03, 0, 0.04, 1))
    ax.figure.colorbar(shades, cax=bar).set_ticks([*ticks], labels=[*ticks.values()])
