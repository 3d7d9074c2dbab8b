"""Puts an estimate on an env's map, as a scene for the renderer."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.mdp.estimate import CHANCES, Estimate
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.layout import Layout
from gym_frozenq.mdp.stack import Env
from gym_frozenq.rendering.scene import Knowledge, Overlay, Scene


class Scenes:
    """Makes the scenes of one env. It reads the env when a scene is wanted, and not before.

    Attributes:
        last_layout: The layout as it was last read.
    """

    def __init__(self, env: Env) -> None:
        self._env = env
        self._reading: Reading | None = None
        self._optimal: dict[float, Floats] = {}
        self.last_layout = self.reading.layout

    @property
    def reading(self) -> Reading:
        """The env, as it was when first needed since `forget`."""
        if self._reading is None:
            self._reading, self._optimal = Reading(self._env), {}
        return self._reading

    @property
    def layout(self) -> Layout:
        """The layout of that reading."""
        self.last_layout = self.reading.layout
        return self.last_layout

    def forget(self) -> None:
        """Makes the next scene read the env again."""
        self._reading = None

    def of(
        self,
        overlay: Overlay,
        estimate: Estimate | None,
        state: Any,
        visits: NDArray[np.int64],
        discount: float | None,
    ) -> Scene:
        """Returns the scene around a state, or else around the first in which the agent acts."""
        layout = self.layout
        state = int(layout.live.argmax() if state is None or not layout.live[state] else state)
        known = None
        if estimate is not None:
            known = self._knowledge(estimate, visits, overlay.view, estimate.discount_or(discount))
            if (beside := layout.states_beside(state)) is not None:
                known = Knowledge._make(
                    x[beside] if isinstance(x, np.ndarray) else x for x in known
                )
        overlay = overlay._replace(knowledge=known, note=layout.note(state, overlay.language))
        return Scene(
            layout.desc,
            layout.physics,
            None,
            False,
            overlay,
            None,
            layout.actions,
            layout.scenery(state),
        )

    def _knowledge(
        self, estimate: Estimate, visits: NDArray[np.int64], view: str, discount: float
    ) -> Knowledge:
        # Without a discount every safe move ties, and only a solution's own policy shows the way.
        is_level = estimate.kind == CHANCES or (estimate.discount == 1 and estimate.values is None)
        known = Knowledge(
            estimate.table,
            estimate.untried,
            visits if estimate.visits is None else estimate.visits,
            kind=estimate.kind,
            v=estimate.values,
            chosen=estimate.actions if is_level else None,
        )
        if view != "error":
            return known
        if discount not in self._optimal:
            self._optimal = {discount: solve_model(self.reading.model, discount).q}
        return known._replace(optimal=self._optimal[discount], discount=discount)
