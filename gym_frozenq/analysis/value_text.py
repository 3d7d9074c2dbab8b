"""Values and a policy as a few lines of text: a grid for a map, and otherwise a list."""

from typing import NamedTuple

import numpy as np

from gym_frozenq.lake.actions import Actions, action_symbol, action_words
from gym_frozenq.lake.graph import Indices
from gym_frozenq.lake.tiles import Grid
from gym_frozenq.lake.transitions import Floats, Mask
from gym_frozenq.locales import _
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.rendering.numerals import format_on_scale

NO_CHOICE = -1  # in a policy: all actions are equally good
_MOST_ROWS, _MOST_COLUMNS = 12, 12


class Labels(NamedTuple):
    """The names of a table's columns and rows, and the map if each row is one of its cells."""

    actions: Actions = ()
    desc: Grid | None = None
    live: Mask | None = None
    rows: tuple[str, ...] = ()
    is_by_parts: bool = False

    @classmethod
    def of(cls, layout: Layout) -> "Labels":
        """Keeps what the text needs of a layout."""
        is_by_cell = layout.has_cells and (
            layout.observation_map is None or layout.observation_map.rows is None
        )
        desc, live = layout.desc if is_by_cell else None, layout.live_rows
        return cls(layout.actions, desc, live, layout.row_names, layout.parts is not None)


def value_text(v: Floats, policy: Indices, labels: Labels) -> str:
    """Returns each state's value and action. Of a large env it shows the beginning."""
    v, policy, desc, live = np.ravel(v), np.ravel(policy), labels.desc, labels.live
    if live is not None and len(live) == len(v):
        policy = np.where(live, policy, NO_CHOICE)
    if desc is None or live is None or desc.size != len(v):
        states = np.arange(min(len(v), _MOST_ROWS))
        names, values = dict(enumerate(action_words(labels.actions))), _numbers(v[states])
        names[NO_CHOICE] = "·"
        rows = [[_("state"), "V", _("action")]]
        firsts = labels.rows or states
        rows += [[str(firsts[s]), values[s], names.get(policy[s], str(policy[s]))] for s in states]
    else:
        states = np.arange(len(v)).reshape(desc.shape)[:_MOST_ROWS, :_MOST_COLUMNS]
        symbols = [*(action_symbol(each, labels.actions) for each in labels.actions), "·"]
        # An ending that is no tile of a lake has ice under it.
        cells = [
            f"{value} {symbols[policy[s]]}" if live[s] else desc.flat[s].decode().replace("F", "·")
            for s, value in zip(states.ravel().tolist(), _numbers(v[states.ravel()]), strict=True)
        ]
        rows = np.reshape(cells, states.shape).tolist()
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.rjust, row, widths)) for row in rows]
    if states.size < len(v):
        lines.append(
            _(
                "… {shown} of {count} states. All are in .v, .q and .policy.",
                shown=states.size,
                count=len(v),
            )
        )
    return "\n".join(lines)


def _numbers(values: Floats) -> list[str]:
    reach = float(abs(values[np.isfinite(values)]).max(initial=0)) or 1.0
    return [format_on_scale(float(value), reach) for value in values]
