"""The best chance of success at each step of an episode, and what each action gives up of it."""

import sys
from dataclasses import replace
from types import FrameType
from typing import Any

import gymnasium as gym

from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.physics import Physics
from gym_frozenq.lake.tiles import Grid, goal_cells
from gym_frozenq.locales import _

_STEPS_WITH_NO_LIMIT = 10_000
_NEGLIGIBLE = 1e-14


class BestChances:
    """Follows one episode on one map, and counts the steps that are left."""

    def __init__(self, desc: Grid, physics: Physics, time_limit: int | None) -> None:
        dynamics, goals = build_dynamics(desc, physics), goal_cells(desc, physics.tile_table)
        self._left = time_limit or _STEPS_WITH_NO_LIMIT
        # With a reward of 1 for a success and no discount, a value is a chance.
        self._dynamics = replace(dynamics, reward=goals.take(dynamics.next_state).astype(float))
        self._best = [goals.astype(float)]  # by steps left, until more steps add nothing
        for __ in range(self._left):
            self._best.append(best := self._dynamics.backup(self._best[-1], 1.0).max(axis=1))
            if (best - self._best[-2] <= _NEGLIGIBLE * best).all():
                break

    def at(self, state: int) -> float:
        """Returns the best chance from a state, with the steps that are left."""
        return min(1.0, float(self._best[min(self._left, len(self._best) - 1)][state]))

    def spend(self, state: int, action: int) -> float:
        """Uses up a step. Returns how much lower the best chance is with this action."""
        if not self._left:
            return 0.0
        self._left -= 1
        chances = self._dynamics.backup(self._best[min(self._left, len(self._best) - 2)], 1.0)
        return float(chances[state].max() - chances[state, action])


def limit_of_this_reset(env: gym.Env[Any, Any]) -> int | None:
    """Returns the tightest time limit among the wrappers that are now resetting an env.

    Gymnasium tells an env nothing of its `TimeLimit`, not even in its own spec. But that wrapper's
    `reset` is among our callers.
    """
    frame: FrameType | None = sys._getframe(1)
    limits = []
    while frame:
        caller = frame.f_locals.get("self") if frame.f_code.co_name == "reset" else None
        if isinstance(caller, gym.wrappers.TimeLimit) and caller.unwrapped is env:
            if not (caller.spec and caller.spec.max_episode_steps):
                raise ValueError(_("exact_info reads the time limit from the spec; use gym.make"))
            limits.append(caller.spec.max_episode_steps)
        frame = frame.f_back
    return min(limits, default=None)
