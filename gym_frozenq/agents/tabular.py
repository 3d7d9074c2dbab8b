"""The base of every agent: the calls of your loop, and the hooks that an algorithm fills in."""

import reprlib
from operator import index
from typing import Any, ClassVar, SupportsFloat, TypeVar

import numpy as np

from gym_frozenq import checks
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents import saving
from gym_frozenq.agents.exploring import ActionValues, choose_action
from gym_frozenq.agents.last_update import explained
from gym_frozenq.agents.schedules import Logarithmic
from gym_frozenq.agents.settings import Settings
from gym_frozenq.formats.files import PathLike
from gym_frozenq.locales import message
from gym_frozenq.mdp.estimate import Estimate, Q
from gym_frozenq.rendering.scene import Update

Agent = TypeVar("Agent", bound="TabularAgent")
NO_STATE = -1


class TabularAgent(Settings):
    """The base class of all agents. It keeps the table, explores, and saves the agent.

    To make your own algorithm, write `learn` in a subclass, and perhaps `act` and `end_episode`.

    Attributes:
        name: What `--agent` and `sweep` call the algorithm.
        state: Where the last step led, or `NO_STATE` between episodes.
        growing: Arrays whose last axis is doubled whenever the algorithm sets `is_full`.
        is_full: Set it when the `growing` arrays have no room for another step.
        can_be_greedy: Whether `get_action(greedy=True)` follows the table.
        not_saved: Attributes that `save` is to leave out.
        latest_step: The last step that was learnt from.
    """

    name: ClassVar[str]
    can_be_greedy: ClassVar[bool] = True
    growing: ClassVar[tuple[str, ...]] = ()
    not_saved: ClassVar[tuple[str, ...]] = ()
    state, is_full = NO_STATE, False
    latest_step: tuple[int, int, float, bool, int, float, float] | None = None
    # Recorded while an update is made, so that `last_update` can write it out.
    _noted: tuple[int, int, float, float, float] | None = None
    _future = _return = _old = _new = 0.0

    # The hooks. States and actions count from 0.

    def act(self, state: int) -> int:
        """Chooses the action to take."""
        return self.explore(state)

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        """Learns from one step."""
        raise NotImplementedError(message("agent.no_learn", type(self).__name__))

    def end_episode(self) -> None:
        """Runs once when an episode has ended, has been cut short, or has been abandoned."""

    # What the hooks can call.

    def explore(self, state: int) -> int:
        """Chooses from `q`: ε-greedily, or by Boltzmann's rule if there is a temperature."""
        return choose_action(self._row(state), self._epsilon, self._temperature, self.random())

    def step_size(self, state: int, action: int) -> float:
        """Returns α for one update. With `ByVisits`, well-known actions take smaller steps."""
        alpha: float = self._learning_rate / (1.0 + self._damping * self._counts[state, action])
        self._note(state, action, alpha)
        return alpha

    def random(self) -> float:
        """Returns a number from 0 up to 1, from the agent's own generator."""
        draws = self.draws
        return draws.ahead.pop() if draws.ahead else draws.refill()

    # The calls of your loop.

    def get_action(self, obs: int, greedy: bool = False) -> int:
        """Chooses an action or, if `greedy`, takes the first best one and draws nothing."""
        state = obs - self._first_state if type(obs) is int else NO_STATE
        if not 0 <= state < self.n_states:
            state = self._checked_state(obs)
        if greedy and self.can_be_greedy:
            self.latest_step = None
            return self._first_action + int(self._q[state].argmax())
        return self._first_action + int(self.act(state))

    def update(
        self, obs: int, action: int, reward: SupportsFloat, terminated: bool, next_obs: int
    ) -> None:
        """Learns from a step.

        Pass `terminated` alone. An episode that was only cut short still had a future.
        """
        size = self.n_states
        if not (
            type(obs) is type(action) is type(next_obs) is int
            and type(terminated) is bool
            and self._first_state == self._first_action == 0
            and 0 <= obs < size
            and 0 <= next_obs < size
            and 0 <= action < self.n_actions
        ):
            obs, action, terminated, next_obs = self._checked(obs, action, terminated, next_obs)
        paid, values = float(reward), self._values
        old, self._noted = values[obs, action], None
        self._take_in(obs, action, paid, terminated, next_obs)
        self.latest_step = (obs, action, paid, terminated, next_obs, old, values[obs, action])
        if self.is_full:
            self.grow()

    def decay_epsilon(self) -> None:
        """Ends an episode, and moves ε and the other rates one step along their schedules."""
        self.leave_episode()
        self.move_to_episode(self.episodes + 1)
        if self.episodes == 1:  # the env may have been edited since the agent was made
            self.witness.look_again()

    def leave_episode(self) -> None:
        """Closes the episode, if one is open, so that nothing of it reaches the next one."""
        if self.state != NO_STATE:
            self.end_episode()
            self.state = NO_STATE

    def _take_in(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        if state != self.state:  # the env was reset in mid-episode
            self.leave_episode()
        self.learn(state, action, reward, terminated, next_state)
        self._counts[state, action] += 1
        self.state = next_state
        if terminated:
            self.leave_episode()

    def grow(self) -> None:
        """Doubles the `growing` arrays."""
        for name in self.growing:
            array = getattr(self, name)
            setattr(self, name, np.concatenate([array, np.zeros_like(array)], axis=-1))
        self.is_full = False

    def _row(self, state: int) -> ActionValues:
        row: ActionValues = self._q[state].tolist()  # Python reads a list faster than an array
        return row

    def _note(self, state: int, action: int, alpha: float) -> None:
        self._noted = (state, action, alpha, self.discount, self._values[state, action])

    def _checked_state(self, obs: Any) -> int:
        try:
            state = index(obs) - self._first_state
        except TypeError:
            raise ValueError(message("agent.pair", reprlib.repr(obs))) from None
        if 0 <= state < self.n_states:
            return state
        raise ValueError(message("agent.outside", obs, self.n_states))

    def _checked(
        self, obs: Any, action: Any, terminated: Any, next_obs: Any
    ) -> tuple[int, int, bool, int]:
        if type(next_obs) in (bool, np.bool_) or terminated not in (False, True):
            raise checks.WrongCall(message("agent.order", terminated, next_obs))
        first = self._first_action
        if (
            not isinstance(action, np.integer | int)
            or not 0 <= int(action) - first < self.n_actions
        ):
            action = checks.integer("action", action, first, first + self.n_actions - 1)
        state, next_state = self._checked_state(obs), self._checked_state(next_obs)
        return state, int(action) - first, bool(terminated), next_state

    @property
    def last_update(self) -> Update | None:
        """The latest update, in the algorithm's own terms, for the overlay."""
        return explained(self)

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
        )

    @classmethod
    def classroom(cls: type[Agent], env: Env, seed: int | None = None) -> Agent:
        """Returns the classic lesson's agent: a table of zeros, logarithmic rates and γ = 0.95."""
        return cls(
            env,
            learning_rate=Logarithmic(start=1.0, end=0.01),
            epsilon=Logarithmic(start=1.0, end=0.1),
            discount=0.95,
            initial_q=0.0,
            seed=seed,
        )

    def save(self, path: PathLike, *, is_update: bool = False) -> None:
        """Writes the agent, its own arrays and numbers included, to an `.npz` file.

        An earlier file of that name moves to a numbered name. It is replaced only if this agent
        wrote it last, or if you say that this save `is_update` of it.
        """
        saving.save(self, path, is_update)

    @classmethod
    def load(cls: type[Agent], path: PathLike) -> Agent:
        """Reads a saved agent. `QLearningAgent.load` returns whichever of our kinds was saved."""
        from gym_frozenq.agents.catalogue import AGENTS

        agent: Agent = saving.load(cls, path, AGENTS.values())
        return agent
