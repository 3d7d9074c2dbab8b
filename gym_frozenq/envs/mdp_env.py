"""An env with no map, made from a table of transitions."""

import reprlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gym_frozenq import checks
from gym_frozenq.envs.tabular_env import ActionOutcomes, Outcome, TabularEnv
from gym_frozenq.lake.actions import (
    LAKE_ACTIONS,
    Actions,
    actions_by_word,
    move_of,
    numbered_actions,
)
from gym_frozenq.lake.dynamics import cdf_of
from gym_frozenq.lake.transitions import Mask, Transitions
from gym_frozenq.locales import _
from gym_frozenq.mdp.mdp_tables import MdpTable, name_of_key, read_shape, read_start, transitions_of
from gym_frozenq.mdp.numbered_layout import direction_names, live_states, numbered_layout
from gym_frozenq.mdp.p_table import PTable, to_p_table
from gym_frozenq.rendering.scene import Scene


class MdpEnv(TabularEnv):
    """What `make_mdp` makes. Its arguments are plain data, so that a file can hold them.

    Args:
        transitions: What `MdpTable.checked_rows` gives.
        n_states, n_actions: How many there are.
        start, shape, action_names, render_mode, state_names: As for `make_mdp`.

    Attributes:
        action_mask: Each state's own actions, as states × actions.
        state_names: The name of each state, if they have names.
        layout: Where pictures show the states, and what they call the actions.
    """

    def __init__(
        self,
        transitions: ArrayLike,
        n_states: int,
        n_actions: int,
        start: Any = None,
        shape: Sequence[int] | None = None,
        action_names: Sequence[str] | None = None,
        render_mode: str | None = None,
        state_names: Sequence[str] | None = None,
    ) -> None:
        super().__init__(render_mode, n_states, n_actions)
        table = MdpTable(np.asarray(transitions, float), range(n_states), range(n_actions))
        rows = table.checked_rows()  # again, since it may come from a file
        self._dynamics, self.action_mask = transitions_of(rows, n_states, n_actions)
        is_over = self._dynamics.absorbing()
        probs = read_start(int(is_over.argmin()) if start is None else start, range(n_states))
        self._use_new_table(np.flatnonzero(probs).tolist(), probs[probs > 0])
        grid = None if shape is None else read_shape(shape, n_states)
        if action_names is not None:
            names = _checked_names(action_names, n_actions)
        else:
            names = (
                direction_names(self._dynamics, grid[1]) if grid else numbered_actions(n_actions)
            )
        self.state_names = (
            () if state_names is None else _checked_state_names(state_names, n_states)
        )
        self.layout = numbered_layout(
            live_states(self._dynamics, probs), names, grid, self.action_mask, self.state_names
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Starts an episode. `options` may hold a `state` to start in."""
        state, info = super().reset(seed=seed, options=options)
        return state, _with_mask(info, self.layout.action_mask, state)

    def _built_transitions(self) -> Transitions:
        return self._dynamics

    def _built_p(self) -> PTable:
        return to_p_table(self._dynamics)

    def _checked_action(self, action: object) -> int:
        return checks.integer("action", action, 0, self.n_actions - 1)

    def _choices_in(self, state: int, edited: Transitions | None) -> list[ActionOutcomes]:
        table, row = (edited, 0) if edited else (self._dynamics, state)
        entries = [table.entries_of(row, action) for action in range(self.n_actions)]
        mask = self.layout.action_mask
        return [(cdf_of(table.prob[x]).tolist(), _Outcomes(table, x.start, mask)) for x in entries]

    def _scene(self) -> Scene:
        layout = self.layout
        scenery = layout.scenery(self.s or 0)
        return Scene(layout.desc, layout.physics, self.s, actions=layout.actions, scenery=scenery)

    def _text(self, state: int) -> str:
        from gym_frozenq.rendering.text import grid_text

        return grid_text(self._scene()) + "\n"


class _Outcomes:
    """One action's outcomes. Each is made when it is drawn, since an action may have thousands."""

    def __init__(self, table: Transitions, first: int, action_mask: Mask | None) -> None:
        self._table, self._first, self._action_mask = table, first, action_mask

    def __getitem__(self, number: int) -> Outcome:
        table, entry = self._table, self._first + number
        state = table.next_state.item(entry)
        info = _with_mask({"prob": table.prob.item(entry)}, self._action_mask, state)
        return state, table.reward.item(entry), table.done.item(entry), False, info


def _with_mask(info: dict[str, Any], action_mask: Mask | None, state: int) -> dict[str, Any]:
    """Adds a state's own actions in the form that Taxi gives, and `Discrete.sample` takes."""
    if action_mask is not None:
        info["action_mask"] = action_mask[state].astype(np.int8)
    return info


def _checked_state_names(given: Any, n_states: int) -> tuple[str, ...]:
    names = tuple(map(name_of_key, given)) if np.iterable(given) else ()
    if not len(names) == len(set(names)) == n_states:
        raise ValueError(
            _(
                "state_names must be a list of {count} different names, not {names}",
                count=n_states,
                names=reprlib.repr(given),
            )
        )
    return names


def _checked_names(given: Any, n_actions: int) -> Actions:
    """A word or an arrow for a direction becomes our name for it, so that it is drawn as one."""
    moves = {word: LAKE_ACTIONS[move] for word, move in actions_by_word(LAKE_ACTIONS).items()}
    moves |= {word: word for word in moves if move_of(word) >= 0}
    names = tuple(
        moves.get(str(x).casefold(), str(x).strip()) for x in np.ravel(np.array(given, object))
    )
    if len(names) != n_actions or len(set(names)) != n_actions or not all(names):
        raise ValueError(
            _(
                "action_names must be a list of {count} different names, not {names}",
                count=n_actions,
                names=reprlib.repr(given),
            )
        )
    return names
