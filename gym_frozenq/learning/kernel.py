"""The training loop in the form that Numba compiles. Importing this module loads Numba."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zlib import crc32

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from gym_frozenq.learning import rules
from gym_frozenq.learning.rules import choose_action, step_size, updated_value

Array = NDArray[Any]
Index: Any = np.uint64  # unsigned, which spares each lookup a test for a negative index


def _row(q: Array, first: Any) -> tuple[float, ...]:
    """Returns one state's values as a tuple, which stays in registers."""
    return q[first], q[first + Index(1)], q[first + Index(2)], q[first + Index(3)]


def _pick(cuts: Array, first: Any, width: Any, draw: float) -> Any:
    """Returns the outcome that a draw picks, by counting: a branch here would be a coin toss."""
    outcome = Index(cuts[first] <= draw) + Index(cuts[first + Index(1)] <= draw)
    for later in range(first + Index(2), first + width - Index(1)):
        outcome += Index(cuts[later] <= draw)
    return outcome


for _function in (choose_action, step_size, updated_value, _row, _pick):
    register_jitable(forceinline=True, error_model="numpy")(_function)


def _compile(rules_checksum: int) -> Callable[..., int]:
    # Numba's cache sees edits to this file alone. It also keys on what a function closes over,
    # so closing over the checksum recompiles the loop when someone edits the rules.
    def run_episodes(
        agent: tuple[Array, Array, float, float, bool],
        rates: tuple[Array, Array],
        lake: tuple[Array, Array, Array, Array, Array, Array, Any, int],
        shared_cuts: Array | None,
        agent_rng: np.random.Generator,
        env_rng: np.random.Generator,
        step_budget: int,
        out: tuple[Array, Array, Array],
    ) -> int:
        """Runs episodes until `out` is full or the budget is spent, and returns how many.

        All arrays are flat, and a state is named by the place of its first value in `q`.
        """
        _ = rules_checksum
        q, visits, damping, discount, on_policy = agent
        cuts, next_rows, rewards, endings, start_rows, start_cuts, width, limit = lake
        episode = 0
        while episode < len(out[0]) and step_budget > 0:
            learning_rate, epsilon = rates[0][episode], rates[1][episode]
            row = start_rows[np.searchsorted(start_cuts, env_rng.random(), side="right")]
            total, steps, ending, promised = 0.0, 0, 0, -1
            while steps < limit and not ending:
                slip = env_rng.random()
                if promised < 0:
                    promised = choose_action(_row(q, row), epsilon, agent_rng.random())
                cell, promised = row + Index(promised), -1
                if shared_cuts is None:
                    picked = cell * width + _pick(cuts, cell * width, width, slip)
                else:  # the slip is then known before the action is
                    picked = cell * width + _pick(shared_cuts, Index(0), width, slip)
                row, reward, ending = next_rows[picked], rewards[picked], endings[picked]
                if ending:
                    future = 0.0
                elif on_policy:
                    promised = choose_action(_row(q, row), epsilon, agent_rng.random())
                    future = q[row + Index(promised)]
                else:
                    future = max(_row(q, row))
                alpha = step_size(learning_rate, damping, visits[cell])
                q[cell] = updated_value(q[cell], alpha, reward, discount, future)
                visits[cell] += 1
                total, steps = total + reward, steps + 1
            out[0][episode], out[1][episode], out[2][episode] = total, steps, ending
            episode, step_budget = episode + 1, step_budget - steps
        return episode

    kernel = numba.njit(nogil=True, error_model="numpy")(run_episodes)
    with suppress(RuntimeError):  # no folder to cache in: compile in each process instead
        kernel.enable_caching()
    return kernel  # type: ignore[no-any-return]


run_episodes = _compile(crc32(inspect.getsource(rules).encode()))
