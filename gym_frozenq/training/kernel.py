"""The training loop in the form that Numba compiles. Importing this module loads Numba."""

import ctypes
import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zlib import crc32

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from gym_frozenq.agents import rules
from gym_frozenq.agents.rules import choose_action, step_size, updated_value

Array = NDArray[Any]
Source = tuple[int, int]
Index: Any = np.uint64  # unsigned, which spares each lookup a test for a negative index


def source_of(rng: np.random.Generator) -> Source:
    """Returns the addresses of a generator's C function and state. Keep the generator alive."""
    # Numba can take the Generator itself, but crashes if Ctrl-C lands while it unpacks one.
    interface = rng.bit_generator.ctypes
    function = ctypes.cast(interface.next_double, ctypes.c_void_p).value
    return Index(function), Index(interface.state_address)


def _call_next_double(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    function, state = (builder.extract_value(arguments[0], place) for place in range(2))
    kind = ir.FunctionType(ir.DoubleType(), [state.type])
    return builder.call(builder.inttoptr(function, kind.as_pointer()), [state])


# In compiled code, `_random(source_of(rng))` is `rng.random()`.
_random = intrinsic(lambda typing, source: (numba.float64(source), _call_next_double))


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


def _compile(rules_checksum: int) -> Callable[..., None]:
    # Numba's cache sees edits to this file alone. It also keys on what a function closes over,
    # so closing over the checksum recompiles the loop when someone edits the rules.
    def run_episodes(
        agent: tuple[Array, Array, float, float, bool],
        rates: tuple[Array, Array],
        lake: tuple[Array, Array, Array, Array, Array, Array, Any, int],
        shared_cuts: Array | None,
        agent_rng: Source,
        env_rng: Source,
        step_budget: int,
        out: tuple[Array, Array, Array],
    ) -> None:
        """Runs episodes until `out` is full or the budget is spent.

        All arrays are flat, and a state is named by the place of its first value in `q`.
        """
        _ = rules_checksum
        q, visits, damping, discount, on_policy = agent
        cuts, next_rows, rewards, endings, start_rows, start_cuts, width, limit = lake
        episode = 0
        while episode < len(out[0]) and step_budget > 0:
            learning_rate, epsilon = rates[0][episode], rates[1][episode]
            row = start_rows[np.searchsorted(start_cuts, _random(env_rng), side="right")]
            total, steps, ending, promised = 0.0, 0, 0, -1
            while steps < limit and not ending:
                slip = _random(env_rng)
                if promised < 0:
                    promised = choose_action(_row(q, row), epsilon, _random(agent_rng))
                cell, promised = row + Index(promised), -1
                if shared_cuts is None:
                    picked = cell * width + _pick(cuts, cell * width, width, slip)
                else:  # the slip is then known before the action is
                    picked = cell * width + _pick(shared_cuts, Index(0), width, slip)
                row, reward, ending = next_rows[picked], rewards[picked], endings[picked]
                if ending:
                    future = 0.0
                elif on_policy:
                    promised = choose_action(_row(q, row), epsilon, _random(agent_rng))
                    future = q[row + Index(promised)]
                else:
                    future = max(_row(q, row))
                alpha = step_size(learning_rate, damping, visits[cell])
                q[cell] = updated_value(q[cell], alpha, reward, discount, future)
                visits[cell] += 1
                total, steps = total + reward, steps + 1
            out[0][episode], out[1][episode], out[2][episode] = total, steps, ending
            episode, step_budget = episode + 1, step_budget - steps

    kernel = numba.njit(nogil=True, error_model="numpy")(run_episodes)
    with suppress(RuntimeError):  # no folder to cache in: compile in each process instead
        kernel.enable_caching()
    return kernel  # type: ignore[no-any-return]


run_episodes = _compile(crc32(inspect.getsource(rules).encode()))
