"""An agent's table and rates: how they start, and what happens when you assign to them."""

import numbers
import warnings
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.adapters.env_description import EnvDescription, Witness
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import LAKE, Env, family_of, first_of, table_shape
from gym_frozenq.adapters.tables import table_of
from gym_frozenq.agents.misnomers import guard_names, right_form
from gym_frozenq.agents.schedules import ByVisits, Exponential, Schedule, as_schedule
from gym_frozenq.envs.draws import Draws
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.lake.actions import numbered_actions
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import message
from gym_frozenq.rendering.notebook import text_html

Rate = float | Schedule
RATES = ("learning_rate", "epsilon", "temperature")


class Settings:
    """What every agent has.

    Args:
        env: Gives the size of the table and, on a lake, the map.
        learning_rate: α, the step size, a number or a schedule; by default it falls with visits.
        epsilon: The chance of a random action, a number or a schedule; by default it falls.
        temperature: Explores by Boltzmann's rule, and then epsilon is 0 unless you give it.
        discount: γ, how much a reward one step later is worth; by default 0.99.
        initial_q: A number or a table to start from; by default a lake's highest reward, or 0.
        seed: Seeds the agent's own generator.

    Attributes:
        n_states: How many rows the table has.
        n_actions: How many columns it has.
        initial_q: What the table held before any update.
        best_reward: A lake's highest reward, or 0 if that is more.
        episodes: How many episodes have ended, which is where the schedules stand.
        schedules: The schedule of each rate.
        witness: Knows the env that the agent was made for, or last trained on.
        env_rng_state: Where `train` left the env's generator, so that a loaded agent goes on.
        is_optimistic: Whether the class starts its table at a lake's highest reward.
        default_epsilon: The class's ε, if you give none.
        default_learning_rate: The class's α, if you give none.
        unused_settings: The settings that have no effect on the class.
    """

    # An optimistic table does most of the exploring, so random moves can fade early.
    is_optimistic: ClassVar[bool] = True
    default_epsilon: ClassVar[Rate] = Exponential(start=1.0, end=0.01, decay=0.9)
    default_learning_rate: ClassVar[Rate] = ByVisits(start=0.4, halved_after=125)
    unused_settings: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        env: Env,
        *,
        learning_rate: Rate | None = None,
        epsilon: Rate | None = None,
        temperature: Rate | None = None,
        discount: float = 0.99,
        initial_q: Any = None,
        seed: int | None = None,
        **unknown: Any,
    ) -> None:
        for name in unknown:
            remedy = right_form(name) or message("agent.usual_settings")
            raise checks.WrongCall(message("agent.no_setting", type(self).__name__, name, remedy))
        table = self._first_table(env, initial_q)
        self._first_state = first_of(env.observation_space)
        self._first_action = first_of(env.action_space)
        self.witness, self.initial_q = Witness(env), table.copy()
        self._hold(table, np.zeros(table.shape, np.int64))
        self._seed(seed)
        self.env_rng_state: dict[str, Any] | None = None
        self.episodes = 0
        self.schedules: dict[str, Schedule] = {}
        self.learning_rate = self.default_learning_rate if learning_rate is None else learning_rate
        self.temperature = temperature or 0.0
        self.epsilon = (
            (0.0 if temperature else self.default_epsilon) if epsilon is None else epsilon
        )
        self.discount = discount
        if learning_rate is not None and "learning_rate" in self.unused_settings:
            warnings.warn(message("agent.idle_rate", type(self).__name__), stacklevel=2)
        self.set_up()

    def set_up(self) -> None:
        """Makes an algorithm's own arrays, for one that has no settings of its own."""

    def _first_table(self, env: Env, initial_q: Any) -> Floats:
        shape, env_info = table_shape(env), EnvInfo(env)
        lake = env_info.model if family_of(env) == LAKE else None
        self.best_reward = max(0.0, float(lake.dynamics.reward.max())) if lake else 0.0
        self._actions = lake.layout.actions if lake else numbered_actions(shape[1])
        if initial_q is None:
            initial_q = self.best_reward if self.is_optimistic else 0.0
        if isinstance(initial_q, numbers.Number):
            table = np.full(shape, checks.number("initial_q", initial_q))
        else:
            table = np.array(table_of(initial_q, env_info.layout.shape), order="C")
        if lake and not lake.inexact_reason:
            table[lake.layout.by_row(lake.absorbing)] = 0.0
        return table

    def _seed(self, seed: int | None) -> None:
        # A stream of its own: `reset(seed=0)` would otherwise draw the very same numbers.
        entropy = None if seed is None else checks.integer("seed", seed)
        rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[1]))
        self.draws = Draws(rng, is_private=True)

    def _hold(self, q: Floats, visits: NDArray[np.int64]) -> None:
        self._q, self._visits = q, visits
        self.n_states, self.n_actions = q.shape
        # The same memory, through which one number is read twice as fast as through NumPy.
        self._values: Any = q.data
        self._counts: Any = visits.data

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_values": None, "_counts": None}  # memoryviews do not pickle

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        q, visits = self._q, self._visits
        self._hold(
            np.require(q, requirements=["C", "W"]), np.require(visits, requirements=["C", "W"])
        )

    @property
    def origin(self) -> EnvDescription:
        """The env that the agent was made for, or last trained on."""
        return self.witness.origin()

    @property
    def map(self) -> list[str] | None:
        """That env's rows, if it was a lake."""
        return self.witness.map

    @property
    def rng(self) -> np.random.Generator:
        """The agent's own generator."""
        return self.draws.share()

    @property
    def q(self) -> Floats:
        """The table, states × actions. It is always the same array: assigning copies into it."""
        return self._q

    @q.setter
    def q(self, table: Any) -> None:
        if table is not self._q:
            self._q[...] = table_of(table, Shape(self.n_states, self._actions))

    @property
    def visits(self) -> NDArray[np.int64]:
        """How often each action was taken in each state."""
        return self._visits

    @property
    def learning_rate(self) -> float:
        """α now, before any slowing by visits. Assign a number or a schedule."""
        return self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Rate) -> None:
        self._learning_rate = self._schedule("learning_rate", rate)
        self._damping = self.schedules["learning_rate"].damping

    @property
    def epsilon(self) -> float:
        """The chance of a random action now. Assign a number or a schedule."""
        return self._epsilon

    @epsilon.setter
    def epsilon(self, rate: Rate) -> None:
        self._epsilon = self._schedule("epsilon", rate)

    @property
    def temperature(self) -> float:
        """Boltzmann's τ now; at 0 the best action is taken. Assign a number or a schedule."""
        return self._temperature

    @temperature.setter
    def temperature(self, rate: Rate) -> None:
        self._temperature = self._schedule("temperature", rate)

    def _schedule(self, name: str, rate: Rate) -> float:
        self.schedules[name] = schedule = as_schedule(name, rate)
        return schedule(self.episodes)

    @property
    def discount(self) -> float:
        """γ, from 0 to 1."""
        return self._discount

    @discount.setter
    def discount(self, discount: float) -> None:
        self._discount = checks.fraction("discount", discount)

    def move_to_episode(self, episode: int) -> None:
        """Sets the schedules to the start of an episode."""
        schedules, self.episodes = self.schedules, episode
        self._learning_rate = schedules["learning_rate"](episode)
        self._epsilon = schedules["epsilon"](episode)
        self._temperature = schedules["temperature"](episode)

    def untried(self) -> NDArray[np.bool_]:
        """Returns the entries that were never updated, nor written to."""
        return np.asarray((self._visits == 0) & (self._q == self.initial_q))

    def __repr__(self) -> str:
        shape = {"states": self.n_states, "actions": self.n_actions}
        return message("agent.summary", name=type(self).__name__, episodes=self.episodes, **shape)

    def _repr_html_(self) -> str:
        # Only a lake that can be made again is known to have a cell for each row of the table.
        origin = self.origin if self.map else EnvDescription()
        if origin.lake is None:
            return text_html(repr(self))
        from gym_frozenq.agents.picture import table_html  # training alone needs no painter

        lake = EnvInfo(origin.make()).layout
        return text_html(repr(self)) + table_html(self._q, self.untried(), lake)


guard_names(Settings)
