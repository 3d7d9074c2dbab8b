"""What there is to draw. The env and the overlay describe it; the painter does the rest."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import Grid

Frame = NDArray[np.uint8]  # height × width × RGB

# state, action, old value, α, reward, γ, future value, new value. A plain tuple, because an
# agent makes one in every step.
Update = tuple[int, int, float, float, float, float, float, float]


class Knowledge(NamedTuple):
    """The tables that the views draw from, each states × actions."""

    q: NDArray[np.float64]
    untried: NDArray[np.bool_] | None = None
    visits: NDArray[np.int64] | None = None
    optimal: NDArray[np.float64] | None = None


class Step(NamedTuple):
    """The latest step: where from, the move chosen and the one made, and any outcome."""

    origin: int
    action: int
    move: int
    outcome: str | None


class Overlay(NamedTuple):
    """Everything that the overlay adds to the plain lake."""

    knowledge: Knowledge | None
    view: str = "q"
    language: str = "en"
    title: str | None = None
    episode: int | None = None
    steps: int = 0
    total_reward: float = 0.0
    epsilon: float | None = None
    step: Step | None = None
    update: Update | None = None
    hints: tuple[str, ...] = ()


class Scene(NamedTuple):
    """A lake, with its walker if `state` is not None."""

    desc: Grid
    physics: Physics
    state: int | None
    fell: bool = False
    overlay: Overlay | None = None
    cell_size: int | None = None
