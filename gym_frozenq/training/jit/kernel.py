"""The training loop in the form that Numba compiles, for any agent and any number of actions."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np

from gym_frozenq.formats.files import make_folder
from gym_frozenq.lake.outcomes import GOES_ON
from gym_frozenq.training.jit.kernel_arrays import RAGGED
from gym_frozenq.training.jit.numba_self import close_self, open_self

Index: Any = np.uint64  # unsigned, which spares each lookup a test for a negative index


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _pick(cdf: Any, first: Any, width: Any, draw: float) -> Any:
    """Returns the outcome that a draw picks, by counting: a branch here would be a coin toss."""
    outcome = Index(0)
    for later in range(width - 1):
        outcome += Index(cdf[first + Index(later)] <= draw)
    return outcome


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _search(cdf: Any, guide: Any, first: Any, end: Any, draw: float) -> Any:
    """Returns the entry that a draw picks among many. The guide leaves about one step to take."""
    entry = Index(guide[first + Index(draw * (end - first))])
    entry += Index(cdf[entry] <= draw)  # the usual step, with no branch
    while cdf[entry] <= draw:
        entry += Index(1)
    return entry


def kernel_for(kind: str, width: int, shares_cdf: bool, *, is_cached: bool) -> Any:
    """Returns a loop, which is compiled when it is first called.

    Args:
        kind: The name of the agent's `SelfType`.
        width: How many entries every action has, or `RAGGED`.
        shares_cdf: Whether every action has the same chances for them.
        is_cached: Whether to keep the machine code on disk.
    """

    def run_episodes(block: Any, model: Any, unfinished: Any, step_budget: int, out: Any) -> int:
        """Runs until `out` is full, the budget is spent, or the agent's arrays have to grow.

        `unfinished` holds the state, steps and return of an episode that a call leaves unfinished.
        """
        agent = open_self(block, kind)
        cdf, bounds, guide, next_states, rewards, endings, starts, start_cdf, limit = model
        returns, lengths, outcomes = out
        state, steps, total = np.uint32(unfinished[0]), int(unfinished[1]), unfinished[2]
        episode, steps_left = 0, step_budget
        while episode < len(returns) and steps_left > 0 and not agent.is_full:
            if steps == 0:
                state = starts[np.searchsorted(start_cdf, agent._env_draw, side="right")]
            before, ending, last = steps, GOES_ON, min(limit, steps + step_budget)
            while steps < last and ending == GOES_ON and not agent.is_full:
                slip = agent._env_draw
                action = agent.get_action(np.int64(state))
                if not 0 <= action < agent.n_actions:
                    raise ValueError("the agent chose an action that this env does not have")
                n_actions = Index(agent.n_actions)
                pair = Index(state) * n_actions + Index(action)
                if width == RAGGED:
                    picked = _search(cdf, guide, bounds[pair], bounds[pair + Index(1)], slip)
                else:
                    # With a shared CDF, the slip is known before the action is.
                    first = Index(0) if shares_cdf else pair * Index(width)
                    row = Index(state) * Index(width) + _pick(cdf, first, width, slip)
                    picked = row * n_actions + Index(action)
                next_state, reward, ending = next_states[picked], rewards[picked], endings[picked]
                agent.update(
                    np.int64(state), action, reward, ending != GOES_ON, np.int64(next_state)
                )
                state, steps, total = next_state, steps + 1, total + reward
            steps_left -= steps - before
            if ending != GOES_ON or steps == limit:
                agent.decay_epsilon()
                returns[episode], lengths[episode], outcomes[episode] = total, steps, ending
                episode, steps, total = episode + 1, 0, 0.0
        unfinished[0], unfinished[1], unfinished[2] = state, steps, total
        close_self(agent, block)
        return episode

    # A cache file of its own, since two processes that add to one file can mix their entries up.
    run_episodes.__qualname__ = f"{kind}_{width}_{shares_cdf}"
    kernel = numba.njit(nogil=True, error_model="numpy")(run_episodes)
    if is_cached:
        with suppress(RuntimeError, OSError):  # no folder to cache in: compile in each process
            if os.name == "nt":  # there, Numba's own test of a read-only folder goes on for hours
                make_folder(Path(__file__).parent / "__pycache__")
            kernel.enable_caching()
    return kernel
