"""The base class of all agents: the table, the rates, choosing and learning, in that order."""

import warnings
from typing import TYPE_CHECKING, Any, ClassVar, SupportsFloat, TypeVar

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.adapters.env_description import EnvDescription, EnvSnapshot
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.exploring import as_list, choose_action
from gym_frozenq.agents.last_update import LearntStep, explained
from gym_frozenq.agents.misnomers import refuse_settings, refusing_misnomers
from gym_frozenq.agents.schedules import (
    ByVisits,
    Exponential,
    Logarithmic,
    Rate,
    Schedule,
    as_schedule,
)
from gym_frozenq.agents.spaces import (
    Spaces,
    best_reward_of,
    initial_table,
    warn_if_changed_in_place,
)
from gym_frozenq.envs.draws import Draws
from gym_frozenq.lake.dynamics import Floats
from gym_frozenq.locales import _
from gym_frozenq.mdp.estimate import Estimate, Q
from gym_frozenq.rendering.scene import Update

if TYPE_CHECKING:
    from gym_frozenq.formats.files import PathLike

Agent = TypeVar("Agent", bound="TabularAgent")
NO_STATE = -1


@refusing_misnomers
class TabularAgent:
    """The base class of all agents. It keeps the table and the rates, and explores.

    To make your own algorithm, write `learn` in a subclass, and perhaps `act` and `end_episode`.
    Inside those, a state is its row of the table, and actions count from 0.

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
        episodes: How many episodes have ended.
        schedules: The schedule of each rate.
        state: Where the last step led, or `NO_STATE` between episodes.
        name: What `--agent` and `sweep` call the algorithm.
        is_optimistic: Whether the class starts its table at a lake's highest reward.
        default_epsilon: The class's ε, if you give none.
        default_learning_rate: The class's α, if you give none.
        unused_settings: The settings that have no effect on the class.
        can_be_greedy: Whether `get_action(greedy=True)` follows the table.
        growing: Arrays whose last axis is doubled whenever the algorithm sets `is_full`.
        is_full: Set it when the `growing` arrays have no room for another step.
        not_saved: Attributes that `save` is to leave out.
        spaces: The env's states and actions.
        trained_on: The env behind `origin` and `map`.
        env_rng_state: Where `train` left the env's generator, so that a loaded agent goes on.
        latest_step: The last step that was learnt from, for the overlay.
        latest_terms: The numbers that our algorithms used in that update, for the overlay.
    """

    name: ClassVar[str]
    # An optimistic table does most of the exploring, so random moves can fade early.
    is_optimistic: ClassVar[bool] = True
    default_epsilon: ClassVar[Rate] = Exponential(start=1.0, end=0.01, decay=0.9)
    default_learning_rate: ClassVar[Rate] = ByVisits(start=0.4, halved_after=125)
    unused_settings: ClassVar[tuple[str, ...]] = ()
    can_be_greedy: ClassVar[bool] = True
    growing: ClassVar[tuple[str, ...]] = ()
    not_saved: ClassVar[tuple[str, ...]] = ()
    state, is_full = NO_STATE, False
    latest_step: LearntStep | None = None
    latest_terms: tuple[float, ...] | None = None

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
        refuse_settings(type(self), unknown)
        env_info = EnvInfo(env)
        self.spaces, self.best_reward = Spaces.of(env_info), best_reward_of(env_info)
        if initial_q is None:
            initial_q = self.best_reward if self.is_optimistic else 0.0
        self.initial_q = initial_table(env_info, self.spaces, initial_q)
        self.use_arrays(self.initial_q.copy(), np.zeros(self.initial_q.shape, np.int64))

        if epsilon is None:
            epsilon = 0.0 if temperature else self.default_epsilon
        self.episodes = 0
        self.schedules: dict[str, Schedule] = {}
        self.learning_rate = self.default_learning_rate if learning_rate is None else learning_rate
        self.temperature, self.epsilon, self.discount = temperature or 0.0, epsilon, discount
        if learning_rate is not None and "learning_rate" in self.unused_settings:
            warnings.warn(
                _("learning_rate has no effect on {kind}.", kind=type(self).__name__), stacklevel=2
            )

        self.reseed(seed)
        self.trained_on: EnvSnapshot | EnvDescription = EnvSnapshot.of(env)
        self.env_rng_state: dict[str, Any] | None = None
        self.set_up()

    def set_up(self) -> None:
        """Makes an algorithm's own arrays. One with settings of its own writes `__init__`."""

    # The table

    @property
    def q(self) -> Floats:
        """The table, states × actions. It is always the same array: assigning copies into it."""
        return self._q

    @q.setter
    def q(self, table: Any) -> None:
        if table is not self._q:
            self._q[...] = self.spaces.checked_table(table)

    @property
    def visits(self) -> NDArray[np.int64]:
        """How often each action was taken in each state."""
        return self._visits

    def state_of(self, obs: Any) -> int:
        """Returns an observation's row in `q` and `visits`."""
        return self.spaces.checked_state(obs)

    # The rates

    @property
    def learning_rate(self) -> float:
        """α now, before any slowing by visits. Assign a number or a schedule."""
        return self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: Rate) -> None:
        self.schedules["learning_rate"] = schedule = as_schedule("learning_rate", rate)
        self._learning_rate, self._damping = schedule(self.episodes), schedule.damping

    @property
    def epsilon(self) -> float:
        """The chance of a random action now. Assign a number or a schedule."""
        return self._epsilon

    @epsilon.setter
    def epsilon(self, rate: Rate) -> None:
        self.schedules["epsilon"] = schedule = as_schedule("epsilon", rate)
        self._epsilon = schedule(self.episodes)

    @property
    def temperature(self) -> float:
        """Boltzmann's τ now; at 0 the best action is taken. Assign a number or a schedule."""
        return self._temperature

    @temperature.setter
    def temperature(self, rate: Rate) -> None:
        self.schedules["temperature"] = schedule = as_schedule("temperature", rate)
        self._temperature = schedule(self.episodes)

    @property
    def discount(self) -> float:
        """γ, from 0 to 1."""
        return self._discount

    @discount.setter
    def discount(self, discount: float) -> None:
        self._discount = checks.fraction("discount", discount)

    def move_to_episode(self, episode: int) -> None:
        """Sets each rate to what its schedule gives for an episode."""
        schedules, self.episodes = self.schedules, episode
        self._learning_rate = schedules["learning_rate"](episode)
        self._epsilon = schedules["epsilon"](episode)
        self._temperature = schedules["temperature"](episode)

    # Choosing

    def get_action(self, obs: Any, greedy: bool = False) -> int:
        """Chooses an action or, if `greedy`, takes the first best one and draws nothing."""
        state = self.spaces.checked_state(obs)
        if greedy and self.can_be_greedy:
            self.latest_step = None
            return self.spaces.first_action + int(self._q[state].argmax())
        return self.spaces.first_action + int(self.act(state))

    def act(self, state: int) -> int:
        """Chooses the action to take. An algorithm may choose in another way."""
        return self.explore(state)

    def explore(self, state: int) -> int:
        """Chooses from `q`: ε-greedily, or by Boltzmann's rule if there is a temperature."""
        values = as_list(self._q[state])
        return choose_action(values, self._epsilon, self._temperature, self.random())

    def random(self) -> float:
        """Returns a number from 0 up to 1, from the agent's own generator."""
        draws = self.draws
        return draws.buffer.pop() if draws.buffer else draws.refill()

    # Learning

    def update(
        self, obs: Any, action: int, reward: SupportsFloat, terminated: bool, next_obs: Any
    ) -> None:
        """Learns from a step.

        Pass `terminated` alone. An episode that was only cut short still had a future.
        """
        s, a, terminated, next_s = self.spaces.checked_step(obs, action, terminated, next_obs)
        if obs is next_obs and s != self.state != NO_STATE:
            warn_if_changed_in_place(obs)
        reward, old, self.latest_terms = float(reward), self._values[s, a], None
        self._learn_and_count(s, a, reward, terminated, next_s)
        self.latest_step = s, a, reward, terminated, next_s, old, self._values[s, a]
        if self.is_full:
            self.grow()

    def _learn_and_count(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        if state != self.state:  # the env was reset in mid-episode
            self.leave_episode()
        self.learn(state, action, reward, terminated, next_state)
        self._counts[state, action] += 1
        self.state = next_state
        if terminated:
            self.leave_episode()

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Learns from one step. Each algorithm writes its own."""
        raise NotImplementedError(_("{kind} needs a learn method", kind=type(self).__name__))

    def step_size(self, state: int, action: int) -> float:
        """Returns α for one update. With `ByVisits`, well-known actions take smaller steps."""
        visits: int = self._counts[state, action]
        return self._learning_rate / (1.0 + self._damping * visits)

    def decay_epsilon(self) -> None:
        """Ends an episode, and moves ε and the other rates one step along their schedules."""
        self.leave_episode()
        self.move_to_episode(self.episodes + 1)
        if self.episodes == 1 or self.trained_on.has_old_map():  # the env may have been edited
            self.trained_on = self.trained_on.refreshed()

    def leave_episode(self) -> None:
        """Closes the episode, if one is open, so that nothing of it reaches the next one."""
        if self.state != NO_STATE:
            self.end_episode()
            self.state = NO_STATE

    def end_episode(self) -> None:
        """Runs once when an episode has ended, has been cut short, or has been abandoned."""

    # That is all of the algorithm. The rest makes, shows and saves an agent.

    @classmethod
    def classroom(cls: type[Agent], env: Env, seed: int | None = None) -> Agent:
        """Returns the classic lesson's agent: a table of zeros, logarithmic rates and γ = 0.95."""
        alpha, epsilon = Logarithmic(start=1.0, end=0.01), Logarithmic(start=1.0, end=0.1)
        return cls(
            env, learning_rate=alpha, epsilon=epsilon, discount=0.95, initial_q=0.0, seed=seed
        )

    def use_arrays(self, q: Floats, visits: NDArray[np.int64]) -> None:
        """Makes these very arrays the agent's `q` and `visits`."""
        self._q, self._visits = q, visits
        self.n_states, self.n_actions = q.shape
        # The same memory, through which one number is read twice as fast as through NumPy.
        self._values: Any = q.data
        self._counts: Any = visits.data

    def grow(self) -> None:
        """Doubles the `growing` arrays."""
        for name in self.growing:
            array = getattr(self, name)
            setattr(self, name, np.concatenate([array, np.zeros_like(array)], axis=-1))
        self.is_full = False

    def reseed(self, seed: int | None) -> None:
        """Gives the agent a new generator, whose numbers differ from an env's with that seed."""
        entropy = None if seed is None else checks.integer("seed", seed)
        rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[1]))
        self.draws = Draws(rng, is_private=True)

    @property
    def rng(self) -> np.random.Generator:
        """The agent's own generator."""
        return self.draws.share()

    @property
    def origin(self) -> EnvDescription:
        """The env that the agent was made for, or last trained on."""
        return self.trained_on.describe()

    @property
    def map(self) -> list[str] | None:
        """That env's rows, if it was a lake."""
        return self.trained_on.map

    @property
    def last_update(self) -> Update | None:
        """The latest update, in the algorithm's own terms, for the overlay."""
        return explained(self, self.latest_step, self.latest_terms)

    def untried(self) -> NDArray[np.bool_]:
        """Returns the entries that were never updated, nor written to."""
        return np.asarray((self._visits == 0) & (self._q == self.initial_q))

    def as_estimate(self) -> Estimate:
        """Returns what the agent knows, in the form that evaluation and drawing read."""
        return Estimate(
            Q,
            self._q,
            discount=self.discount,
            visits=self._visits,
            untried=self.untried(),
            initial=self.initial_q,
            epsilon=None if self._temperature and not self._epsilon else self._epsilon,
            update=self.last_update,
            map=self.map,
            is_by_parts=bool(self.spaces.states.keys),
        )

    def save(self, path: "PathLike", *, is_update: bool = False) -> None:
        """Writes the agent, its own arrays and numbers included, to an `.npz` file.

        An earlier file of that name moves to a numbered name. It is replaced only if this agent
        wrote it last, or if you say that this save `is_update` of it.
        """
        from gym_frozenq.agents import saving

        saving.save(self, path, is_update)

    @classmethod
    def load(cls: type[Agent], path: "PathLike") -> Agent:
        """Reads a saved agent. `QLearningAgent.load` returns whichever of our kinds was saved."""
        from gym_frozenq.agents import saving

        return saving.load(cls, path)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_values": None, "_counts": None}  # memoryviews do not pickle

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        q, visits = self._q, self._visits  # a pickle may hand them back read-only
        self.use_arrays(np.require(q, None, ["C", "W"]), np.require(visits, None, ["C", "W"]))

    def __repr__(self) -> str:
        return _(
            "<{name}, table: {states:,} x {actions}, episodes: {episodes:,}>",
            name=type(self).__name__,
            states=self.n_states,
            actions=self.n_actions,
            episodes=self.episodes,
        )

    def _repr_html_(self) -> str:
        from gym_frozenq.agents.picture import agent_html

        return agent_html(repr(self), self._q, self.untried(), self.trained_on)
