"""Feeds the kernel: an env's model and an agent's numbers go in, and the numbers come back."""

import time
from typing import Any

import numpy as np

from gym_frozenq.agents.settings import RATES
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.training.blueprint import Blueprint
from gym_frozenq.training.history import History
from gym_frozenq.training.stand_ins import EXTRA_FIELDS

EPISODES_PER_CALL = 32_768
_SECONDS_PER_CALL = 0.02  # Ctrl-C has to wait for a call to end
_FIRST_BUDGET = 20_000  # steps
_LOW_HALF = 2**64 - 1


class CompiledLoop:
    """Runs whole episodes in the kernel, on the generators that the plain loop draws from."""

    def __init__(self, arrays: tuple[Any, ...], blueprint: Blueprint) -> None:
        from gym_frozenq.training.translation import program_for

        program = program_for(blueprint)
        self._kind, self._kernel, self._arrays = (
            program.kind,
            program.kernel(*arrays[:2]),
            arrays[2:],
        )
        self._budget = _FIRST_BUDGET
        self._last_rates: tuple[Any, Any] = (None, None)

    def run(self, agent: TabularAgent, env_rng: np.random.Generator, at_most: int) -> History:
        """Runs at least one episode, and stops at the end of one."""
        count = min(at_most, EPISODES_PER_CALL)
        out: Any = (np.empty(count), np.empty(count, np.int32), np.empty(count, np.uint8))
        walk, started = np.zeros(3), time.perf_counter()
        done = self._call(agent, env_rng, walk, out)
        if done < count and not walk[1]:
            pace = _SECONDS_PER_CALL / (time.perf_counter() - started)
            self._budget = max(10, int(self._budget * min(pace, 10)))
        while walk[1] or not done:
            done += self._call(agent, env_rng, walk, tuple(each[done : done + 1] for each in out))
        return History(*(each if done == count else each[:done].copy() for each in out))

    def _coming_rates(self, agent: Any, count: int) -> Any:
        """Returns a row for each rate. The last answer is kept, since a sweep's runs ask alike."""
        question = [agent.schedules[name] for name in RATES], agent.episodes, count
        asked, rates = self._last_rates
        if asked != question:
            rows = [each.values(agent.episodes, count) for each in question[0]]
            width = max(map(len, rows))
            rates = np.array([row + row[-1:] * (width - len(row)) for row in rows], float)
            self._last_rates = question, rates
        return rates

    def _call(self, agent: Any, env_rng: np.random.Generator, walk: Any, out: Any) -> int:
        kind, generators = self._kind, (agent.draws.lend(), env_rng)
        states = [each.bit_generator.state for each in generators]
        extras = {
            "_coming_rates": self._coming_rates(agent, len(out[0]) + 1),
            "_first_episode": agent.episodes,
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
            return int(self._kernel(block, self._arrays, walk, self._budget, out))
        finally:  # Ctrl-C lands just as the kernel returns, and its episodes still count
            for number, (rng, state) in enumerate(zip(generators, states, strict=True)):
                low, high = block[4 * number : 4 * number + 2].tolist()
                state["state"]["state"] = high << 64 | low
                rng.bit_generator.state = state
            changed = (block != before).tolist()
            now = {name: views[dtype].item(slot) for name, dtype, slot in numbers if changed[slot]}
            _hand_back(agent, now, kind.fields)


def _hand_back(agent: Any, numbers: dict[str, Any], fields: Any) -> None:
    for name, value in numbers.items():
        if name not in EXTRA_FIELDS:
            setattr(agent, name, bool(value) if fields[name].dtype == "bool" else value)
    for name in RATES:
        if f"_sets_{name}" in numbers:
            setattr(agent, name, getattr(agent, name))  # from now on it is a constant
    agent.latest_step = None
    if agent.is_full:
        agent.grow()
