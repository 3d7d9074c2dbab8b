"""Calls the kernel on an env's model and an agent, and writes the results back to the agent."""

import logging
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.schedules import RATES
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.analysis.history import History
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _
from gym_frozenq.training.jit.eligibility import summary
from gym_frozenq.training.jit.inspect_agent import AgentCode, Field
from gym_frozenq.training.jit.kernel_arrays import KernelArrays
from gym_frozenq.training.jit.replacements import EXTRA_FIELDS
from gym_frozenq.training.plain import private_copy, run_plain
from gym_frozenq.training.signals import deferring_ctrl_c

EPISODES_PER_CALL = 32_768
_SECONDS_PER_CALL = 0.02  # Ctrl-C has to wait for a call to end
_FIRST_BUDGET = 20_000  # steps
_LOW_HALF = 2**64 - 1
_log = logging.getLogger("gym_frozenq")


class RolledBack(Exception):
    """A user's compiled code failed, and its changes were undone. `__cause__` is the error."""


class CompiledLoop:
    """Runs whole episodes in the kernel, on the generators that the plain loop draws from.

    Making one compiles the kernel or loads it, so Numba fails then and not in mid-training.

    Args:
        env: The env, which is never stepped.
        arrays: Its `kernel_arrays`.
        agent_code: The code and the fields of the agent.
        uses_cache: Whether our own agents' machine code may come from the disk, and go there.
    """

    def __init__(
        self, env: Env, arrays: KernelArrays, agent_code: AgentCode, *, uses_cache: bool = True
    ) -> None:
        from gym_frozenq.training.jit.compile import program_for

        program = program_for(agent_code)
        self._env, self._agent_code, self._self_type = env, agent_code, program.kind
        self._arrays, self._budget = arrays[2:], _FIRST_BUDGET
        self._last_rates: tuple[object, Floats] = (None, np.empty(0))
        block = np.zeros(self._self_type.size, np.uint64)
        no_episodes = block, self._arrays, np.zeros(3), 0, _empty_results(0)
        self._kernel = program.kernel(arrays.width, arrays.shares_cdf, uses_cache, no_episodes)

    def run(self, agent: TabularAgent, env_rng: np.random.Generator, at_most: int) -> History:
        """Runs at least one episode, in Python if need be, and stops at the end of one."""
        if self._fits(agent):
            with suppress(RolledBack):
                return self.attempt(agent, env_rng, at_most)
        return run_plain(private_copy(self._env, env_rng), agent, at_most)

    def run_or_give_up(
        self,
        agent: TabularAgent,
        env_rng: np.random.Generator,
        at_most: int,
        report: Callable[[History], None],
    ) -> History | None:
        """Does what `attempt` does. If a user's code goes wrong, says so and returns None."""
        try:
            return self.attempt(agent, env_rng, at_most, report)
        except RolledBack as failure:
            error = summary(failure.__cause__ or failure)
            _log.warning(
                _(
                    "The compiled code met a problem ({error}), so training goes on as plain "
                    "Python from episode {episode}.",
                    error=error,
                    episode=agent.episodes,
                ),
            )
            return None

    def _fits(self, agent: TabularAgent) -> bool:
        """Whether another agent of the class fits this code. A user's may differ by its seed."""
        mine = self._agent_code
        if mine.is_ours or agent is mine.agent:
            return True
        other = AgentCode(agent)
        if other.key()[::2] != mine.key()[::2] or other.fields.keys() != mine.fields.keys():
            return False
        # A number may be narrower, since the trial widens a 0 that is later given a fraction.
        return all(
            x == y or (x.shape is y.shape is None and np.can_cast(x.dtype, y.dtype))
            for x, y in zip(other.fields.values(), mine.fields.values(), strict=True)
        )

    def attempt(
        self,
        agent: TabularAgent,
        env_rng: np.random.Generator,
        at_most: int,
        report: Callable[[History], None] = lambda batch: None,
    ) -> History:
        """Runs at least one episode compiled. Ctrl-C waits until `report` has had them all.

        Raises:
            RolledBack: If Python has to run these episodes.
        """
        count = min(at_most, EPISODES_PER_CALL)
        out, unfinished, done = _empty_results(count), np.zeros(3), 0
        with deferring_ctrl_c() as let_through:
            started = time.perf_counter()
            is_ours, fields = self._agent_code.is_ours, self._self_type.fields
            saved = None if is_ours else _Backup(agent, fields, env_rng)
            seconds = _SECONDS_PER_CALL + 20 * (time.perf_counter() - started)  # to repay a copy
            try:
                done = self._call(agent, env_rng, unfinished, out)
                if done < count and not unfinished[1]:
                    pace = seconds / (time.perf_counter() - started)
                    self._budget = max(10, int(self._budget * min(pace, 10)))
                while unfinished[1] or not done:
                    let_through()  # this episode may never end
                    done += self._call(
                        agent, env_rng, unfinished, tuple(x[done : done + 1] for x in out)
                    )
                if saved:
                    saved.check()
            except Exception as error:
                if not saved:
                    raise
                done = 0
                saved.restore()
                raise RolledBack from error
            finally:
                batch = History(*(x if done == count else x[:done].copy() for x in out))
                if done:
                    report(batch)
        return batch

    def _coming_rates(self, agent: TabularAgent, count: int) -> Floats:
        """Returns a row for each rate. The last answer is kept, since a sweep's runs ask alike."""
        question = [agent.schedules[name] for name in RATES], agent.episodes, count
        asked, rates = self._last_rates
        if asked != question:
            rows = [each.values(agent.episodes, count) for each in question[0]]
            width = max(map(len, rows))
            rates = np.array([row + row[-1:] * (width - len(row)) for row in rows], float)
            self._last_rates = question, rates
        return rates

    def _call(
        self, agent: TabularAgent, env_rng: np.random.Generator, unfinished: Floats, out: Any
    ) -> int:
        kind, generators = self._self_type, (agent.draws.lend(), env_rng)
        states = [each.bit_generator.state for each in generators]
        extras: dict[str, Any] = {
            "_coming_rates": self._coming_rates(agent, len(out[0]) + 1),
            "_first_episode": agent.episodes,
            "_last_episode": agent.episodes + len(out[0]),
        }
        words = [
            half
            for state in states
            for whole in state["state"].values()
            for half in (whole & _LOW_HALF, whole >> 64)
        ]
        block = np.array(words + [0] * (kind.size - len(words)), np.uint64)
        views = {"float64": block.view(np.float64), "int64": block.view(np.int64), "bool": block}
        numbers = []
        for name, (dtype, shape) in kind.fields.items():
            value = extras.get(name, 0) if name in EXTRA_FIELDS else getattr(agent, name)
            slot = kind.slots[name]
            if shape is None:
                views[dtype][slot] = value
                numbers.append((name, dtype, slot))
            else:
                block[slot : slot + 1 + len(shape)] = (
                    value.__array_interface__["data"][0],
                    *value.shape,
                )
        before = block.copy()
        try:
            return int(self._kernel(block, self._arrays, unfinished, self._budget, out))
        finally:  # another signal's handler may raise as the kernel returns
            for number, (rng, state) in enumerate(zip(generators, states, strict=True)):
                low, high = block[4 * number : 4 * number + 2].tolist()
                state["state"]["state"] = high << 64 | low
                rng.bit_generator.state = state
            changed = (block != before).tolist()
            now = {name: views[dtype].item(slot) for name, dtype, slot in numbers if changed[slot]}
            _write_back(agent, now, kind.fields)


def _write_back(agent: TabularAgent, numbers: dict[str, Any], fields: dict[str, Field]) -> None:
    for name, value in numbers.items():
        if name not in EXTRA_FIELDS:
            setattr(agent, name, bool(value) if fields[name].dtype == "bool" else value)
    for name in RATES:
        if f"_sets_{name}" in numbers:
            setattr(agent, name, getattr(agent, name))  # from now on it is a constant
    agent.latest_step = None
    if agent.is_full:
        agent.grow()


def _empty_results(episodes: int) -> Any:
    return np.empty(episodes), np.empty(episodes, np.int32), np.empty(episodes, np.uint8)


class _Backup:
    """A copy of all that compiled code can change, from which it can be restored."""

    def __init__(
        self, agent: TabularAgent, fields: Iterable[str], env_rng: np.random.Generator
    ) -> None:
        names = {*fields, "_damping", "latest_step"} - EXTRA_FIELDS.keys()
        self._agent, self._schedules = agent, dict(agent.schedules)
        self._values = {name: getattr(agent, name) for name in names}
        self._arrays = {k: x.copy() for k, x in self._values.items() if type(x) is np.ndarray}
        generators = (agent.draws.lend().bit_generator, env_rng.bit_generator)
        self._states = [(each, each.state) for each in generators]

    def check(self) -> None:
        """Raises if an array has come to hold NaN, of which the compiled `max` is not Python's."""
        for name, before in self._arrays.items():
            if np.isnan(getattr(self._agent, name)).any() and not np.isnan(before).any():
                raise ArithmeticError(f"{name.lstrip('_')} holds NaN")

    def restore(self) -> None:
        """Undoes every change."""
        for name, copy in self._arrays.items():
            self._values[name][...] = copy
        for name, value in self._values.items():
            setattr(self._agent, name, value)
        self._agent.schedules.update(self._schedules)
        for generator, state in self._states:
            generator.state = state
