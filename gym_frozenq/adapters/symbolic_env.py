"""A quick proof, for an env of the user's own, that its `step` does just what its `P` says.

The copy gets a `P` in which states and rewards are symbols. Code cannot look into a symbol, so what
it does with one row it does with every row that has the same chances and endings. A long chain has
only a few kinds of row. The entry that a draw picks is a symbol too, so a long row takes one step.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from gym_frozenq.adapters.branching import Branches, DependsOnOpaqueError
from gym_frozenq.adapters.controlled_env import ControlledEnv, StepResult
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.adapters.memory import Memory
from gym_frozenq.adapters.opaque import Opaque
from gym_frozenq.adapters.proof import Proof
from gym_frozenq.lake.outcomes import ENDED, GOES_ON, LOST, TRUNCATED, WON
from gym_frozenq.lake.transitions import Transitions
from gym_frozenq.mdp.model import Model


class _Symbol(Opaque):
    """An opaque value that is itself only until something is done to it."""

    __slots__ = ()


class _Mask(Opaque):
    """What `cumulative_chances > draw` gives. Its `argmax` is the entry that was drawn."""

    __slots__ = ()

    def argmax(self) -> Any:
        return self._real

    def __array_function__(self, function: Any, *_: Any) -> Any:  # type: ignore[override]
        return self._real if function is np.argmax else self._absorb()


class _Row(list[Any]):
    """The entries of `P` for one action, with symbols for the next states and the rewards."""

    def __init__(self, branches: "_SymbolicBranches", entries: Any) -> None:
        def entry(prob: Any, done: Any) -> tuple[Any, ...]:
            return prob, _Symbol("state", branches), _Symbol("reward", branches), done

        super().__init__(entry(prob, done) for prob, _, _, done in entries)
        self._branches, self._chances = branches, np.array([each[0] for each in self], float)
        # What an entry that was drawn can be: any that ends the episode, or any that does not.
        self.shares = np.bincount([bool(each[3]) for each in self], self._chances, 2).tolist()
        self._drawn = [entry(Opaque("chance", branches), done) for done in (False, True)]
        self.chance_of = {id(x[1]): (x, x[0]) for x in self}
        self.chance_of |= {id(x[1]): (x, p) for x, p in zip(self._drawn, self.shares, strict=True)}

    def __getitem__(self, index: Any) -> Any:
        if index is not self._branches.index:
            return super().__getitem__(index)
        if not np.allclose(self._branches.chances, self._chances, rtol=0, atol=1e-12):
            raise DependsOnOpaqueError
        pairs = zip(self.shares, self._drawn, strict=True)
        return self._branches.choose(lambda: [pair for pair in pairs if pair[0]])


class _SymbolicBranches(Branches):
    """Gives a symbol for an index that is drawn with some chances."""

    index: object = None
    chances: Any = None

    def index_drawn_with(self, chances: Any) -> Any:
        self.index, self.chances = _Symbol("draw", self), np.divide(chances, np.sum(chances))
        return self.index

    def mask_drawn_with(self, cumulative: Any) -> Any:
        if abs(cumulative[-1] - 1) > 1e-9:
            return None
        return _Mask("draw", self, self.index_drawn_with(np.diff(cumulative, prepend=0)))


class _Table:
    """Stands for `P`. It has only the row that the step is meant to read."""

    state: object = None
    rows: dict[int, _Row]

    def __getitem__(self, state: Any) -> dict[int, _Row]:
        if state is not self.state and (isinstance(state, Opaque) or state != self.state):
            raise DependsOnOpaqueError
        return self.rows


class _SymbolicEnv(ControlledEnv):
    """Its actions are the kinds of row. After one step it is in the state that stands for any."""

    def __init__(self, base: Any, memory: Memory, listed: Model, read: Callable[[Env], Model]):
        branches, copier, self._table = memory.copier.unknowns, memory.copier, _Table()
        assert isinstance(branches, _SymbolicBranches)
        copier.replace(base.P, self._table)
        for kind in (int, float):
            copier.replace(kind, lambda x, to=kind: x if isinstance(x, _Symbol) else to(x))
        super().__init__(copier.copy(base), branches, listed, read)
        pairs = [divmod(each, self.n_actions) for each in _kinds_of_row(listed.dynamics)]
        self.rows = [(action, _Row(branches, base.P[state][action])) for state, action in pairs]
        self.n_actions, self.any_state = len(pairs), listed.layout.n_states
        self._here, self._holders = _Symbol("state", branches), list[str]()

    def step(self, action: int, state: int | None = None) -> StepResult:
        """Returns, in place of the reward, what tells the row's entries apart."""
        (action, row), held = self.rows[action], vars(self.base)
        self._table.rows, self._table.state = {action: row}, self.state
        if self.state == self.any_state:
            self._table.state = self._here
            held.update(dict.fromkeys(self._holders, self._here))
        self.branches.follows_draws = True
        seen, reward, terminated, truncated, info = self._real_step(self._first_action + action)
        (_, _, listed_reward, done), _ = row.chance_of[id(seen)]
        holders = [name for name, value in held.items() if value is seen]
        self._holders, self.observation = self._holders or holders, self.any_state
        if (
            reward is not listed_reward
            or bool(terminated) != bool(done)
            or holders != self._holders
        ):
            raise DependsOnOpaqueError
        held.update(dict.fromkeys(holders, self.any_state))  # so that they follow from the state
        told = (WON if info["is_success"] else LOST) if done and "is_success" in info else ENDED
        return StepResult(
            self.any_state, id(seen), told if done else TRUNCATED if truncated else GOES_ON
        )


def _kinds_of_row(dynamics: Transitions) -> list[int]:
    """Returns one pair of a state and an action for each action, chances and endings."""
    rank = np.arange(len(dynamics.pair)) - dynamics.first[dynamics.pair]
    mixed = dynamics.prob.view(np.uint64)
    for part in (rank, dynamics.done, dynamics.pair % dynamics.n_actions):
        mixed = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        mixed += part.astype(np.uint64)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x94D049BB133111EB)
    hashes = np.add.reduceat(mixed ^ (mixed >> np.uint64(31)), dynamics.first)
    return list(np.unique(hashes, return_index=True)[1].tolist())


def as_listed(base: Env, listed: Model, read: Callable[[Env], Model]) -> Model | None:
    """Returns the model that `P` lists, with the env's starts and limit, if that is proved true."""
    memory = Memory(_SymbolicBranches(most_runs=2000 + 4 * listed.layout.n_states))
    try:
        env = _SymbolicEnv(base, memory, listed, read)
        memory.watch((), ())
        proof = Proof(env, memory)
        proof.run(listed.time_limit)
    except Exception:  # whatever it is, the long way will meet it too, or do without symbols
        return None
    endings = set()
    for by_row in proof.outcomes.values():
        for (_, row), outcomes in zip(env.rows, by_row, strict=True):
            chances = dict.fromkeys((int(step.reward) for _, step in outcomes), 0.0)
            for chance, step in outcomes:
                chances[int(step.reward)] += chance
                endings.add(step.ending)
            if any(abs(row.chance_of[entry][1] - p) > 1e-12 for entry, p in chances.items()):
                return None
    endings.discard(GOES_ON)
    if (
        proof.has_sampled_starts
        or env.listed is not listed
        or TRUNCATED in endings
        or len(endings) > 1
    ):
        return None
    told = None if endings <= {ENDED} else listed.dynamics.done * np.uint8(endings.pop())
    start = np.bincount([x for _, x in proof.starts], [p for p, _ in proof.starts], env.any_state)
    limit = proof.time_limit or listed.time_limit
    return replace(listed, start=start.astype(float), time_limit=limit, seen_endings=told)
