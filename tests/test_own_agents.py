"""Users' subclasses: compiled as written or refused by line, and saved whole."""

import inspect
import math
import random

import numpy as np
import pytest
from helpers import lake, python, trained
from test_compiled import assert_same_bits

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

    def act(self, state):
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


def own_numbers(agent):
    return {
        k: np.asarray(x).tolist()
        for k, x in vars(agent).items()
        if k in ("total", "steps", "counts", "traces")
    }


@pytest.mark.parametrize("kind", [Cautious, Curious, OldStyle, Dense])
def test_a_subclass_is_compiled_as_written_and_saved_whole(kind):
    agents = []
    assert_same_bits(
        lambda: lake("FrozenLake-v1"), lambda env: agents.append(kind(env, seed=0)) or agents[-1]
    )
    assert own_numbers(agents[0]) == own_numbers(agents[1])
    agents[0].save("agent.npz")
    loaded = kind.load("agent.npz")
    for agent in (agents[0], loaded):
        fq.train(lake("FrozenLake-v1"), agent, 30, seed=1, compiled=False)
    assert (own_numbers(loaded), loaded.q.tolist()) == (
        own_numbers(agents[0]),
        agents[0].q.tolist(),
    )


def test_a_global_that_has_changed_is_not_frozen(monkeypatch):
    for caution in (0.5, 0.9):
        monkeypatch.setitem(globals(), "CAUTION", caution)
        assert_same_bits(lambda: lake("FrozenLake-v1"), lambda env: Cautious(env, seed=0))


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


class Powers(fq.QLearningAgent):
    def future_value(self, next_obs, next_values):
        best = max(next_values)
        return best * 0.9999 ** (self.episodes + 20)  # here


@pytest.mark.parametrize("kind", [Noisy, Dicey, Listing, Recording, Formatting, Powers])
def test_what_cannot_be_compiled_is_refused_by_its_line(kind):
    lines, first = inspect.getsourcelines(kind)
    line, agent = (
        first + next(n for n, x in enumerate(lines) if "# here" in x),
        kind(lake(), seed=0),
    )
    with pytest.raises(ValueError, match=rf"test_own_agents.py, line {line} "):
        fq.train(lake(), agent, 100, compiled=True)
    assert (agent.episodes, agent.visits.any()) == (0, False)


def test_a_slip_in_an_index_raises_as_it_does_in_python():
    class Slipping(fq.QLearningAgent):
        def future_value(self, next_obs, next_values):
            return self.q[next_obs + 100 * (self.episodes > 200), 0]

    with pytest.raises(IndexError):
        fq.train(lake(), Slipping(lake(), seed=0), 300, compiled=True)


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
        trained(lake("FrozenLake-v1"), 1500, Slow)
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


@pytest.mark.parametrize("kind", [SumsLate, SumsZeros])
def test_a_long_sum_is_refused_although_the_first_episodes_would_agree(kind):
    env = fq.make_lake(fq.random_map(8, seed=0))
    with pytest.raises(ValueError, match=r"return self\.q\[:, 0\]\.sum"):
        fq.train(env, kind(env, initial_q=0, seed=0), 5000, seed=0, compiled=True)
