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

from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.learning import rules
from gym_frozenq.learning.rules import best_value, choose_action, step_size, updated_value

Integers = NDArray[Any]
_OPTIONS = {"error_model": "numpy", "_nrt": False}  # no zero checks, no reference counts

for _rule in (best_value, choose_action, step_size, updated_value):
    register_jitable(forceinline=True, **_OPTIONS)(_rule)


def _compile(rules_checksum: int) -> Callable[..., int]:
    # Numba's cache sees edits to this file alone. It also keys on what a function closes over,
    # so closing over the checksum recompiles the loop when someone edits the rules.
    def run_episodes(
        q: Floats,
        visits: Integers,
        learning_rates: Floats,
        damping: float,
        epsilons: Floats,
        discount: float,
        on_policy: bool,
        cuts: Floats,
        next_states: Integers,
        rewards: Floats,
        endings: Integers,
        starts: Integers,
        start_cuts: Floats,
        limit: int,
        agent_draws: Floats,
        env_draws: Floats,
        out_returns: Floats,
        out_lengths: Integers,
        out_endings: Integers,
        out_draws_used: Integers,
    ) -> int:
        """Runs episodes while the draws last, and returns how many it ran."""
        _ = rules_checksum
        episode = agent_at = env_at = 0
        while episode < len(out_returns) and env_at + limit < len(env_draws):
            learning_rate, epsilon = learning_rates[episode], epsilons[episode]
            state = starts[np.searchsorted(start_cuts, env_draws[env_at], side="right")]
            env_at += 1
            total, steps, ending, promised = 0.0, 0, 0, -1
            while steps < limit and not ending:
                if promised < 0:
                    promised = choose_action(q, state, 4, epsilon, agent_draws[agent_at])
                    agent_at += 1
                action, promised = np.uint32(promised), -1
                outcome = np.uint64(0)
                for cut in range(cuts.shape[2] - 1):
                    outcome += np.uint64(cuts[state, action, cut] <= env_draws[env_at])
                env_at += 1
                next_state = next_states[state, action, outcome]
                reward, ending = rewards[state, action, outcome], endings[state, action, outcome]
                if ending:
                    future = 0.0
                elif on_policy:
                    promised = choose_action(q, next_state, 4, epsilon, agent_draws[agent_at])
                    agent_at += 1
                    future = q[next_state, promised]
                else:
                    future = best_value(q, next_state, 4)
                alpha = step_size(learning_rate, damping, visits[state, action])
                q[state, action] = updated_value(q[state, action], alpha, reward, discount, future)
                visits[state, action] += 1
                state, total, steps = next_state, total + reward, steps + 1
            out_returns[episode], out_lengths[episode], out_endings[episode] = total, steps, ending
            episode += 1
        out_draws_used[0], out_draws_used[1] = agent_at, env_at
        return episode

    kernel = numba.njit(nogil=True, **_OPTIONS)(run_episodes)
    with suppress(RuntimeError):  # no folder to cache in: compile in each process instead
        kernel.enable_caching()
    return kernel  # type: ignore[no-any-return]


run_episodes = _compile(crc32(inspect.getsource(rules).encode()))
