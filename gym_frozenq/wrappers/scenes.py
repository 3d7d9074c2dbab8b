"""Puts an estimate on an env's map, as a scene for the renderer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.adapters.env_info import EnvInfo, OutcomeNamer
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.analysis.value_range import expected_values, physics_as_paid
from gym_frozenq.lake.actions import NO_MOVE, move_between, move_of
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.lake.outcomes import HOLE
from gym_frozenq.lake.physics import Physics
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import CHANCES, Estimate
from gym_frozenq.mdp.layout import NO_CELL, Layout
from gym_frozenq.rendering.scene import CellTables, Overlay, Scene, Step

LastStep = tuple[Any, int, tuple[Any, ...]]  # the state before, the action, what `step` returned


class SceneBuilder:
    """Makes the scenes of one env. It reads the env when a scene is wanted, and not before.

    Attributes:
        last_layout: The layout as it was last read.
    """

    def __init__(self, env: Env) -> None:
        self._env, self._outcomes = env, OutcomeNamer(env)
        self._env_info: EnvInfo | None = None
        self._base, self._desc = env.unwrapped, None
        self._optimal: dict[float, Floats] = {}
        self._shown: dict[Physics, Physics] = {}
        self._expected: dict[tuple[float, object], tuple[float, float]] = {}
        self.last_layout = self.env_info.layout

    @property
    def env_info(self) -> EnvInfo:
        """What is known of the env. It is kept until the env gets a new map, or `forget`."""
        desc = getattr(self._base, "desc", None)
        if self._env_info is None or desc is not self._desc:
            self._env_info, self._desc, self._optimal = EnvInfo(self._env), desc, {}
        return self._env_info

    @property
    def layout(self) -> Layout:
        """The layout of `env_info`."""
        self.last_layout = self.env_info.layout
        return self.last_layout

    def forget(self) -> None:
        """Makes the next scene read the env again."""
        self._env_info = None

    def of(
        self,
        overlay: Overlay,
        estimate: Estimate | None,
        state: Any,
        visits: NDArray[np.int64],
        discount: float | None,
    ) -> Scene:
        """Returns the scene with no walker. On Taxi, `state` chooses passenger and destination."""
        layout = self.layout
        state = int(layout.live.argmax() if state is None or not layout.live[state] else state)
        tables = None
        if estimate is not None:
            tables = self._cell_tables(
                estimate, visits, overlay.view, estimate.discount_or(discount)
            )
            if (beside := layout.states_shown_with(state)) is not None:
                tables = CellTables._make(
                    x[beside] if isinstance(x, np.ndarray) else x for x in tables
                )
        notes = filter(None, (overlay.note, layout.note(state)))
        overlay = overlay._replace(
            tables=tables, note="    ".join(notes), states=layout.tags_shown_with(state)
        )
        return Scene(
            layout.desc,
            self._physics_shown(layout),
            cell=None,
            overlay=overlay,
            actions=layout.actions,
            scenery=layout.scenery(state),
        )

    def of_walk(
        self,
        overlay: Overlay,
        estimate: Estimate | None,
        state: Any,
        last: LastStep | None,
        visits: NDArray[np.int64],
        discount: float | None,
    ) -> Scene:
        """Returns the scene with the walker in `state`, and with the step that led there."""
        layout = self.layout
        step = None if last is None or state is None else self._step(last, state)
        # Nothing is learnt of a delivered passenger, so Taxi's last frame shows the state before.
        shown = last[0] if last and step and not layout.live[state] else state
        scene = self.of(overlay._replace(step=step), estimate, shown, visits, discount)
        fell = step is not None and step.outcome == HOLE and layout.has_cells
        cell = NO_CELL if state is None else layout.cell_of(state)
        return scene._replace(cell=None if cell == NO_CELL else cell, fell=fell)

    def _step(self, last: LastStep, state: Any) -> Step:
        layout, (origin, action, (__, reward, terminated, truncated, info)) = self.layout, last
        before, after = layout.cell_of(int(origin)), layout.cell_of(int(state))
        # Only our lakes tell the move made. Elsewhere it is read off the two cells.
        move = move_between(before, after, layout.desc.shape[1])
        move = info.get("move", move) if layout.is_lake else move
        if before == after and move == move_of(layout.actions[action]):
            move = NO_MOVE
        event = None
        if layout.was_sent_back(float(reward)):
            event = _("fell and went back to the start")
        elif layout.scenery(state).numbered or (move == NO_MOVE and before != after):
            event = _("landed in state {state}", state=layout.name_of(state))
        is_over = terminated or truncated
        outcome = self._outcomes.name_in(state, terminated, info) if is_over else None
        return Step(before, action, move, outcome, event)

    def _cell_tables(
        self, estimate: Estimate, visits: NDArray[np.int64], view: str, discount: float
    ) -> CellTables:
        # Without a discount every safe move ties, and only a solution's own policy shows the way.
        has_ties = estimate.kind == CHANCES or (estimate.discount == 1 and estimate.values is None)
        tables = CellTables(
            estimate.table,
            estimate.untried,
            visits if estimate.visits is None else estimate.visits,
            kind=estimate.kind,
            v=estimate.values,
            chosen=estimate.actions if has_ties or estimate.chances is not None else None,
            expected=self._expected_values(discount),
            action_mask=self.layout.action_mask,
            looks_ahead=estimate.values is None or estimate.actions is not None,
        )
        if view != "error":
            return tables
        if discount not in self._optimal:
            self._optimal = {discount: solve_model(self.env_info.model, discount).q}
        return tables._replace(optimal=self._optimal[discount], discount=discount)

    def _expected_values(self, discount: float) -> tuple[float, float]:
        # Kept through `forget`: solving for each episode would cost more than drawing it.
        key = (discount, self.last_layout.physics)
        if key not in self._expected:
            self._expected = {key: expected_values(self.env_info, discount)}
        return self._expected[key]

    def _physics_shown(self, layout: Layout) -> Physics:
        """Returns the lake's rules, with each tile's reward as the wrappers or `P` make it."""
        physics = layout.physics
        if layout.is_lake and physics not in self._shown:
            self._shown = {physics: physics_as_paid(self.env_info)}
        return self._shown.get(physics, physics)
