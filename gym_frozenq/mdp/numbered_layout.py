"""The layout of an env that has transitions but no map."""

from dataclasses import dataclass, replace

import numpy as np

from gym_frozenq.lake.actions import LAKE_ACTIONS, Actions, numbered_actions
from gym_frozenq.lake.transitions import Floats, Mask, Transitions
from gym_frozenq.mdp.layout import ListLayout


@dataclass(frozen=True, eq=False)
class GridLayout(ListLayout):
    """Numbered states that fill a grid, row by row."""

    has_cells = True


def numbered_layout(
    live: Mask,
    actions: Actions,
    shape: tuple[int, int] | None,
    action_mask: Mask,
    state_names: tuple[str, ...],
) -> ListLayout:
    """Lays the states out in a grid of that shape or, with none, as a list."""
    layout = ListLayout.of(live, actions)
    if shape:
        layout = GridLayout(np.full(shape, b"F"), actions, is_live=live)
    mask = None if action_mask.all() else action_mask
    return replace(layout, action_mask=mask, state_names=state_names)


def live_states(dynamics: Transitions, start: Floats) -> Mask:
    """Returns the states in which an action may be chosen."""
    ends_here, goes_on_here = (np.zeros(dynamics.n_states, bool) for _ in range(2))
    ends_here[dynamics.next_state[dynamics.done]] = True
    # An ending need not absorb, so what leads on from one is no way into a state.
    onward = ~dynamics.done
    onward &= ~ends_here[dynamics.state] | (dynamics.next_state != dynamics.state)
    goes_on_here[dynamics.next_state[onward]] = True
    return ~dynamics.absorbing() & (goes_on_here | (start > 0) | ~ends_here)


def direction_names(dynamics: Transitions, n_cols: int) -> Actions:
    """Names each action by the way that it moves on average, on a grid with so many columns."""
    here = dynamics.state
    down, right = np.subtract(np.divmod(dynamics.next_state, n_cols), np.divmod(here, n_cols))
    is_step = abs(down) + abs(right) == 1
    drifts = [dynamics.expected(is_step * way).sum(axis=0) for way in (-right, down, right, -down)]
    numbers = numbered_actions(dynamics.n_actions)
    names = tuple(
        LAKE_ACTIONS[drift.argmax()] if drift.max() > 0.3 * np.max(drifts) > 0 else number
        for number, drift in zip(numbers, np.transpose(drifts), strict=True)
    )
    return names if len(set(names)) == len(names) else numbers
