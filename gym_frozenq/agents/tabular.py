"""What every agent keeps: its tables, rates and generator, in memory and in a file."""

import numbers
import reprlib
from dataclasses import asdict
from operator import index
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gym_frozenq import checks
from gym_frozenq.agents.misnomers import guard_names
from gym_frozenq.agents.schedules import SCHEDULES, Schedule, as_schedule
from gym_frozenq.envs.draws import Draws
from gym_frozenq.formats.agent_files import AgentFile, read_agent_file, write_agent_file
from gym_frozenq.formats.files import PathLike, naming
from gym_frozenq.formats.tables.shape import Shape
from gym_frozenq.lake.actions import LAKE_ACTIONS, numbered_actions
from gym_frozenq.mdp.estimate import Estimate, Q
from gym_frozenq.mdp.from_env import Reading
from gym_frozenq.mdp.from_user import table_of
from gym_frozenq.mdp.origin import Origin, Witness
from gym_frozenq.mdp.stack import LAKE, Env, family_of, first_of, table_shape
from gym_frozenq.rendering.scene import Update

_MAX_CACHED_ROWS = 50_000

Agent = TypeVar("Agent", bound="TabularAgent")


class TabularAgent:
    """The bookkeeping under `QLearningAgent`.

    Attributes:
        visits: How often each state and action was updated.
        initial_q: What the table held before any update.
        episodes: How many episodes have ended, which is where the schedules stand.
        schedules: The schedule of `learning_rate` and of `epsilon`.
        last_update: The numbers of the latest update, for the overlay.
        witness: Knows the env that the agent was made for, or last trained on.
        env_rng_state: Where `train` left the env's generator, so that a loaded agent goes on.
    """

    def __init__(
        self,
        env: Env,
        learning_rate: float | Schedule,
        epsilon: float | Schedule,
        discount: float,
        initial_q: Any,
        seed: int | None,
    ) -> None:
        shape = table_shape(env)
        self._first_state = first_of(env.observation_space)
        self._first_action = first_of(env.action_space)
        self.witness, reading = Witness(env), Reading(env)
        lake = reading.model if family_of(env) == LAKE else None
        if initial_q is None:
            initial_q = max(0.0, lake.dynamics.reward.max()) if lake else 0.0
        if isinstance(initial_q, numbers.Number):
            table = np.full(shape, checks.number("initial_q", initial_q))
        else:
            table = table_of(initial_q, reading.layout.shape).copy()
        if lake and not lake.doubt:
            table[lake.layout.by_row(lake.resting)] = 0.0
        self._actions = lake.layout.actions if lake else numbered_actions(shape[1])
        self.initial_q = table.copy()
        self._hold(table, np.zeros(shape, dtype=np.int64))
        # A stream of its own: `reset(seed=0)` would otherwise draw the very same numbers.
        entropy = None if seed is None else checks.integer("seed", seed)
        rng = np.random.default_rng(np.random.SeedSequence(entropy, spawn_key=[1]))
        self.draws = Draws(rng, is_private=True)
        self.env_rng_state: dict[str, Any] | None = None
        self.last_update: Update | None = None
        self._promise: tuple[int, int] | None = None  # SARSA's next observation and action
        self.episodes = 0
        self.schedules: dict[str, Schedule] = {}
        self.learning_rate, self.epsilon, self.discount = learning_rate, epsilon, discount

    def _hold(self, q: NDArray[np.float64], visits: NDArray[np.int64]) -> None:
        self._q, self._visits = q, visits
        self._n_states, self._n_actions = q.shape
        self._rows: dict[int, tuple[int, Any, Any]] = {}

    @property
    def origin(self) -> Origin:
        """The env that the agent was made for, or last trained on."""
        return self.witness.origin()

    @property
    def map(self) -> list[str] | None:
        """That env's rows, if it was a lake."""
        return self.witness.map

    def as_estimate(self) -> Estimate:
        """Returns what the agent knows, in the form that evaluation and drawing read."""
        return Estimate(
            Q,
            self._q,
            discount=self._discount,
            visits=self._visits,
            untried=self.untried(),
            initial=self.initial_q,
            epsilon=self._epsilon,
            update=self.last_update,
            map=self.map,
        )

    @property
    def rng(self) -> np.random.Generator:
        """The agent's own generator."""
        return self.draws.share()

    @property
    def q(self) -> NDArray[np.float64]:
        """The table, states × actions. It is always the same array: assigning copies into it."""
        return self._q

    @q.setter
    def q(self, table: Any) -> None:
        self._q[...] = table_of(table, Shape(self._n_states, self._actions))

    @property
    def visits(self) -> NDArray[np.int64]:
        """How often each state and action was updated."""
        return self._visits

    @property
    def epsilon(self) -> float:
        """The chance of a random action now. Assign a number or a schedule."""
        return self._epsilon

    @epsilon.setter
    def epsilon(self, rate: float | Schedule) -> None:
        self.schedules["epsilon"] = schedule = as_schedule("epsilon", rate)
        self._epsilon = schedule(self.episodes)

    @property
    def learning_rate(self) -> float:
        """α now, before any slowing by visits. Assign a number or a schedule."""
        return self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: float | Schedule) -> None:
        self.schedules["learning_rate"] = schedule = as_schedule("learning_rate", rate)
        self._learning_rate, self._damping = schedule(self.episodes), schedule.damping

    @property
    def discount(self) -> float:
        """γ, from 0 to 1."""
        return self._discount

    @discount.setter
    def discount(self, discount: float) -> None:
        self._discount = checks.fraction("discount", discount)

    def decay_epsilon(self) -> None:
        """Ends an episode: moves ε and the learning rate one step along their schedules."""
        self.move_to_episode(self.episodes + 1)
        if self.episodes == 1:  # the env may have been edited since the agent was made
            self.witness.look_again()

    def move_to_episode(self, episode: int) -> None:
        """Sets the schedules to the start of an episode."""
        self.episodes, self._promise = episode, None
        self._epsilon = self.schedules["epsilon"](episode)
        self._learning_rate = self.schedules["learning_rate"](episode)

    def untried(self) -> NDArray[np.bool_]:
        """Returns the entries that were never updated, nor written to."""
        return np.asarray((self._visits == 0) & (self._q == self.initial_q))

    def _row(self, obs: int) -> tuple[int, Any, Any]:
        """Returns the state, and live views of its values and visits: faster than NumPy's."""
        try:
            return self._rows[obs]
        except (KeyError, TypeError):
            state = self._checked_state(obs)
        if len(self._rows) >= _MAX_CACHED_ROWS:
            self._rows.clear()
        self._rows[index(obs)] = row = (state, self._q[state].data, self._visits[state].data)
        return row

    def _checked_state(self, obs: int) -> int:
        try:
            state = index(obs) - self._first_state
        except TypeError:
            raise ValueError(
                f"the observation must be one integer, not {reprlib.repr(obs)}; reset() returns a "
                "pair, so unpack it: obs, info = env.reset()"
            ) from None
        if 0 <= state < self._n_states:
            return state
        raise ValueError(
            f"state {obs} is outside this agent's table of {self._n_states} states; the agent was "
            "made for another lake, so make one from this env: QLearningAgent(env)"
        )

    def _column(self, action: int) -> int:
        first = self._first_action
        if type(action) is not int or not first <= action < first + self._n_actions:
            action = checks.integer("action", action, first, first + self._n_actions - 1)
        return action - first

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_rows": {}}  # memoryviews do not pickle

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._hold(
            np.require(self._q, requirements=["C", "W"]),
            np.require(self._visits, requirements=["C", "W"]),
        )

    def save(self, path: PathLike) -> None:
        """Writes the agent to an `.npz` file. An earlier file stays whole until this one is."""
        origin = self.origin
        settings = {
            "kind": next(kind.__name__ for kind in type(self).__mro__ if _is_built_in(kind)),
            "discount": self.discount,
            "episodes": self.episodes,
            "schedules": {
                name: {"kind": type(schedule).__name__, **asdict(schedule)}  # type: ignore[call-overload]
                for name, schedule in self.schedules.items()
            },
            "first_state": self._first_state,
            "first_action": self._first_action,
            "promise": self._promise,
            "rng": self.draws.lend().bit_generator.state,
            "env_rng": self.env_rng_state,
            "lake": origin.lake,
            "env": origin.env,
            "starts": origin.starts,
            "actions": self._actions,
        }
        for name, schedule in self.schedules.items():
            checks.one_of(f"to be saved, {name}'s schedule", type(schedule).__name__, SCHEDULES)
        write_agent_file(path, AgentFile(self.q, self.visits, self.initial_q, self.map, settings))

    @classmethod
    def load(cls: type[Agent], path: PathLike) -> Agent:
        """Reads a saved agent. `QLearningAgent.load` returns whichever kind was saved."""
        stored = read_agent_file(path)
        settings = stored.settings
        with naming(Path(path), "the agent's settings are damaged"):
            kinds = {kind.__name__: kind for kind in cls.__subclasses__()}
            agent = object.__new__(kinds.get(settings["kind"], cls))
            if settings["kind"] not in [kind.__name__ for kind in type(agent).__mro__]:
                raise ValueError(f"it holds a {settings['kind']}; use QLearningAgent.load")
            agent._hold(stored.q, stored.visits)
            agent.initial_q = stored.initial_q
            told = (settings["lake"], settings.get("env"), settings.get("starts"))
            agent.witness = Witness.of(Origin(stored.map, *told))
            usual = LAKE_ACTIONS if stored.map else numbered_actions(stored.q.shape[1])
            agent._actions = tuple(settings.get("actions", usual))
            agent._first_state = index(settings["first_state"])
            agent._first_action = index(settings["first_action"])
            agent._promise = settings["promise"] and tuple(settings["promise"])
            agent.draws = Draws(np.random.default_rng(), is_private=True)
            agent.draws.lend().bit_generator.state = settings["rng"]
            agent.env_rng_state, agent.last_update = settings["env_rng"], None
            agent.episodes = checks.integer("episodes", settings["episodes"])
            agent.discount, agent.schedules = settings["discount"], {}
            for name in ("learning_rate", "epsilon"):
                fields = dict(settings["schedules"][name])
                setattr(agent, name, SCHEDULES[fields.pop("kind")](**fields))
        return agent


guard_names(TabularAgent)


def _is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("gym_frozenq.")
