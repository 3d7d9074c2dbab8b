"""Users' subclasses: compiled as written or refused by line, and saved whole."""

import functools
import inspect
import math
import random

import numpy as np
import pytest
from helpers import lake, python, trained
from test_compiled import assert_same_bits, is_compiled_by_default, slippery, slow

import gym_frozenq as fq
from gym_frozenq.training import loop

CAUTION = 0.5


def softened(values):
    return CAUTION * max(values) + (1 - CAUTION) * values.mean()


class Cautious(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return softened(next_values)


class Curious(fq.QLearningAgent):
    scale = 0.1

    def __init__(self, env, bonus=0.3, **settings):
        super().__init__(env, **settings)
        self.bonus, self.total, self.steps, self.mode = bonus, 0, 0, "root"
        self.counts = np.zeros(self.q.shape, np.int32)

    @property
    def weight(self):
        return self.bonus * self.scale

    def act(self, state: int) -> int:
        if self.rng.random() < 0.05:
            return super().act(state)
        return np.argmax(self.q[state] + self.weight / np.sqrt(1 + self.counts[state]))

    def learn(self, state, action, reward, terminated, next_state):
        self.counts[state, action] += 1
        self.steps += 1
        self.total += reward
        extra = self.weight / math.sqrt(self.steps) if self.mode == "root" else 0.0
        super().learn(state, action, reward + extra, terminated, next_state)


class OldStyle(fq.SarsaAgent):
    def update(self, obs, action, reward, terminated, next_obs):
        fq.SarsaAgent.update(self, obs, action, reward - 0.01, terminated, next_obs)

    def decay_epsilon(self):
        super().decay_epsilon()
        self.epsilon = max(0.05, self.epsilon * 0.97)


class Dense(fq.QLearningAgent):
    def set_up(self):
        self.traces = np.zeros_like(self.q)

    def learn(self, state, action, reward, terminated, next_state):
        self.traces[state, action] += 1
        self.q += (
            0.05 * (reward + 0.9 * self.q[next_state].max() - self.q[state, action]) * self.traces
        )
        self.traces *= 0.5

    def end_episode(self):
        self.traces[:] = 0


class Patient(fq.QLearningAgent):
    @property
    def discount(self):
        return super().discount * min(1.0, self.episodes / 120)

    @discount.setter
    def discount(self, discount):
        self._discount = discount


class Powers(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return max(next_values) * 0.9999 ** (self.episodes + 20) * math.pow(0.999, self.episodes)


def own_numbers(agent):
    return {
        k: np.asarray(x).tolist()
        for k, x in vars(agent).items()
        if k in ("total", "steps", "counts", "traces")
    }


@slow
@pytest.mark.parametrize("kind", [Cautious, Curious, OldStyle, Dense, Patient, Powers])
def test_a_subclass_is_compiled_as_written_and_saved_whole(kind, caplog):
    agents = []
    assert_same_bits(
        lambda: lake("FrozenLake-v1"), lambda env: agents.append(kind(env, seed=0)) or agents[-1]
    )
    assert (own_numbers(agents[0]), caplog.text) == (own_numbers(agents[1]), "")
    agents[0].save("agent.npz")
    loaded = kind.load("agent.npz")
    for agent in (agents[0], loaded):
        fq.train(lake("FrozenLake-v1"), agent, 30, seed=1, compiled=False)
    assert (own_numbers(loaded), loaded.q.tolist()) == (
        own_numbers(agents[0]),
        agents[0].q.tolist(),
    )


@slow
def test_a_global_that_has_changed_is_not_frozen(monkeypatch):
    for caution in (0.5, 0.9):
        monkeypatch.setitem(globals(), "CAUTION", caution)
        assert_same_bits(lambda: lake("FrozenLake-v1"), lambda env: Cautious(env, seed=0))


@slow
def test_a_patched_built_in_is_never_ignored(monkeypatch):
    trained(lake(), 500)  # from here on, ours are compiled without being asked
    monkeypatch.setattr(fq.QLearningAgent, "future_value", lambda self, obs, values: 0.0)
    assert trained(lake(), 500, initial_q=0).q[0].max() == 0
    assert_same_bits(lake, lambda env: fq.QLearningAgent(env, seed=0))
    monkeypatch.undo()
    agent = fq.QLearningAgent(lake(), initial_q=0, seed=0)
    agent.future_value = lambda obs, values: 0.0
    fq.train(lake(), agent, 500)
    assert agent.q[0].max() == 0


RECORD = []


class Noisy(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        best = max(next_values)
        return best + np.random.rand()  # here  # noqa: NPY002


class Dicey(fq.QLearningAgent):
    def act(self, state):
        return random.randrange(4)  # here


class Listing(fq.QLearningAgent):
    def set_up(self):
        self.seen = []

    def future_value(self, next_obs, next_values):
        best = max(next_values)
        self.seen.append(best)  # here
        return best


class Recording(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        best = max(next_values)
        RECORD.append(best)  # here
        return best


class Formatting(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        best = max(next_values)
        return float(format(best, ".2f"))  # here


class Peeking(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return 0.0 if self.latest_step is None else max(next_values)  # here


class ReadingNotes(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return 0.0 if self.latest_terms is None else max(next_values)  # here


class Lazy(fq.QLearningAgent):
    @functools.cached_property
    def first(self):
        return self.episodes

    def future_value(self, next_obs, next_values):
        return self.first if self.episodes > 200 else 0.0  # here


@pytest.mark.parametrize(
    "kind",
    [
        Noisy,
        Dicey,
        Listing,
        Peeking,
        ReadingNotes,
        Lazy,
        *(pytest.param(x, marks=slow) for x in (Recording, Formatting)),
    ],
)
def test_what_cannot_be_compiled_is_refused_by_its_line(kind):
    lines, first = inspect.getsourcelines(kind)
    line, agent = (
        first + next(n for n, x in enumerate(lines) if "# here" in x),
        kind(lake(), seed=0),
    )
    with pytest.raises(ValueError, match=rf"test_own_agents.py, line {line} "):
        fq.train(lake(), agent, 100, compiled=True)
    assert (agent.episodes, agent.visits.any()) == (0, False)


class Restarting(fq.QLearningAgent):
    def move_to_episode(self, episode):
        super().move_to_episode(episode)
        self.epsilon = 1.0 if episode > 200 else 0.1


class Watching(fq.QLearningAgent):
    def __setattr__(self, name, value):
        super().__setattr__(name, 0.5 if name == "_epsilon" else value)


class Bare(fq.QLearningAgent):
    pass


@pytest.mark.parametrize("kind", [Patient, Restarting, Watching, Bare])
def test_no_subclass_is_compiled_by_default(kind):
    assert not is_compiled_by_default(slippery(), kind(slippery()))


@pytest.mark.parametrize(
    ("kind", "name"), [(Restarting, "move_to_episode"), (Watching, "__setattr__")]
)
def test_a_method_that_the_kernel_would_skip_is_refused_by_its_name(kind, name):
    with pytest.raises(ValueError, match=f"{kind.__name__} has its own or a patched `{name}`"):
        fq.train(slippery(), kind(slippery()), 300, compiled=True)


def test_a_global_name_for_the_agent_s_own_table_is_refused():
    class Aliased(fq.QLearningAgent):
        def future_value(self, next_obs, next_values):
            return max(table[next_obs])

    agent = Aliased(slippery())
    table = agent.q
    with pytest.raises(ValueError, match="would not see table change"):
        fq.train(slippery(), agent, 300, compiled=True)


class Faulty(fq.QLearningAgent):
    """Is sound until episode 300, when one of its numbers goes wrong. One compilation serves."""

    def __init__(self, env, fault=0, wrong=1.0, **settings):
        super().__init__(env, **settings)
        self.fault, self.wrong, self.steps, self.total = fault, wrong, 0, 0.0
        self.x, self.unknown = np.ones(12), np.full(2, np.nan)

    def learn(
        self, state: int, action: int, reward: float, terminated: bool, next_state: int
    ) -> None:
        x = self.x
        if reward > 1:
            raise ValueError("a line that the trial never reaches is no reason to refuse")
        if self.episodes == 300 and terminated:
            x[self.fault] = self.wrong
        self.steps += 1
        self.total += math.exp(x[0]) + math.log(x[1]) + math.sqrt(x[2]) + 10.0 ** float(x[3])
        self.total += int(x[4]) + 1 / float(x[5]) + 2 ** int(x[6]) + self.q[int(x[7]), 0]
        self.discount = 0.9 * x[8]
        if x[10] > 0:
            bonus = max([0.01 * each for each in x[:2]])
        reward += bonus * x[11] * math.isnan(self.unknown[0])
        super().learn(state + int(x[9]) - 1, action, reward, terminated, next_state)


FAULTS = [
    (0, 1000.0, OverflowError),
    (1, 0.0, ValueError),
    (2, -1.0, ValueError),
    (3, 400.0, OverflowError),
    (4, math.inf, OverflowError),
    (5, 0.0, ZeroDivisionError),
    (7, 16.0, IndexError),
    (8, 2.0, ValueError),
    (9, 100.0, IndexError),
    (10, 0.0, UnboundLocalError),
]


def state_of(agent, env):
    numbers = (agent.episodes, agent.steps, agent.total, agent.epsilon, agent.state, agent.random())
    log = fq.read_log(env.path)
    return numbers, agent.q.tolist(), agent.visits.tolist(), log.lengths.tolist()


@pytest.mark.parametrize(("fault", "wrong", "error"), FAULTS)
def test_what_raises_in_python_raises_compiled_and_leaves_the_same_agent(fault, wrong, error):
    states = []
    for use_numba in (False, True):
        env = fq.LogRewards(slippery(), f"{use_numba}.csv")
        agent = Faulty(env, fault, wrong, seed=0)
        with pytest.raises(error):
            fq.train(env, agent, 400, seed=0, compiled=use_numba, checkpoints=[100])
        assert agent.episodes == env.episodes - 1 == 300  # the env had ended that episode
        states.append(state_of(agent, env))
    assert states[0] == states[1]


@pytest.mark.parametrize(("fault", "wrong"), [(6, -1.0), (6, 70.0), (4, 1e30), (11, math.nan)])
def test_what_only_python_can_compute_goes_on_in_python(fault, wrong, caplog):
    agents = []

    def make(env):
        agents.append(Faulty(env, seed=0))
        agents[-1].fault, agents[-1].wrong = fault, wrong
        return agents[-1]

    tables = [
        fq.train(slippery(), make(slippery()), 400, seed=0, compiled=x) for x in (False, True)
    ]
    assert tables[0].lengths.tolist() == tables[1].lengths.tolist()
    assert agents[0].total == agents[1].total
    assert caplog.text.count("goes on as plain Python") == 1


def test_a_sweep_reports_python_s_own_error_and_runs_the_rest():
    grid = {"agent": [Faulty], "wrong": [2.0, 1000.0]}
    plain, fast = (
        fq.sweep("FrozenLake-v1", episodes=320, seeds=1, grid=grid, compiled=x).runs
        for x in (False, True)
    )
    assert fast[0].q.tolist() == plain[0].q.tolist()
    assert fast[1].error == plain[1].error == "OverflowError: math range error"


@slow
def test_a_sweep_s_agents_may_differ_by_their_seed():
    class Moody(fq.QLearningAgent):
        def __init__(self, env, seed=None):
            super().__init__(env, seed=seed)
            self.weights = (0.5 + seed / 10,)

        def future_value(self, next_obs, next_values):
            return self.weights[0] * max(next_values)

    plain, fast = (
        fq.sweep("FrozenLake-v1", episodes=90, seeds=2, grid={"agent": [Moody]}, compiled=x).runs
        for x in (False, True)
    )
    assert [run.q.tolist() for run in fast] == [run.q.tolist() for run in plain]


@slow
def test_code_with_no_source_file_compiles_too():
    code = """import gymnasium as gym, gym_frozenq as fq
class Mine(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return sum(next_values) / 4
print(len({fq.sweep("FrozenLake-v1", episodes=90, seeds=1, grid={"agent": [Mine]}, compiled=x)
    .runs[0].q.sum() for x in (False, True)}))"""
    assert python("-c", code).stdout == "1\n"


def test_a_long_job_says_once_that_it_could_be_compiled(monkeypatch, caplog):
    class Slow(Cautious):
        pass

    monkeypatch.setattr(loop, "_LONG_JOB_SECONDS", 0)
    for _ in range(2):
        trained(slippery(), 800, Slow)
    assert caplog.text.count("compiled=True") == 1


def test_plain_data_is_saved_and_the_rest_is_an_error():
    agent = Listing(lake())
    agent.seen, agent.notes = [1.5, (2, "x")], {(0, 1): np.arange(3), "a": {np.float32(2)}}
    agent.save("agent.npz")
    loaded = Listing.load("agent.npz")
    assert (loaded.seen, repr(loaded.notes)) == (agent.seen, repr(agent.notes))
    agent.env = lake()
    with pytest.raises(ValueError, match=r"agent.env holds a TimeLimit.*not_saved"):
        agent.save("other.npz")


@slow
def test_a_whole_number_that_is_given_a_fraction_late_keeps_it():
    class Tally(fq.QLearningAgent):
        def set_up(self):
            self.total, self.wins, self.slot = 0, False, 0

        def learn(self, state, action, reward, terminated, next_state):
            super().learn(state, action, reward, terminated, next_state)
            self.slot = int(reward)
            if self.episodes >= 200 and reward > 0:
                self.total += reward / 4
                self.wins += 1

    env = lake()
    agent = Tally(env, seed=0)
    wins = int(fq.train(env, agent, 600, seed=0, compiled=True).returns[200:].sum())
    assert wins > 100
    assert (agent.total, agent.wins, type(agent.slot)) == (wins / 4, wins, int)


class SumsLate(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return self.q[:, 0].sum() / 64 if self.episodes > 200 else max(next_values)


class SumsZeros(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        return self.q[:, 0].sum() / 64


@slow
@pytest.mark.parametrize("kind", [SumsLate, SumsZeros])
def test_a_long_sum_is_refused_although_the_first_episodes_would_agree(kind):
    env = fq.make_lake(fq.random_map(8, seed=0))
    with pytest.raises(ValueError, match=r"return self\.q\[:, 0\]\.sum"):
        fq.train(env, kind(env, initial_q=0, seed=0), 5000, seed=0, compiled=True)
