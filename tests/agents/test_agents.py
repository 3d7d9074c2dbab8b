import json
import pickle
from collections import Counter
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import CLASSROOM, ROOT, lake, trained
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS


@pytest.mark.parametrize(
    ("terminated", "expected"), [(False, 0.2 + 0.5 * (1 + 0.9 * 0.8 - 0.2)), (True, 0.6)]
)
def test_the_textbook_update(terminated, expected):
    agent = fq.QLearningAgent(lake(), learning_rate=0.5, discount=0.9, initial_q=0.2)
    agent.q[4] = [0.1, 0.8, 0.3, 0.0]
    agent.update(np.int64(0), np.array(1), 1, terminated, 4)
    assert agent.q[0].tolist() == pytest.approx([0.2, expected, 0.2, 0.2])
    assert agent.visits.sum() == agent.visits[0, 1] == 1


def test_training_bootstraps_through_truncation():
    env = fq.make_lake(["SFG"], is_slippery=False, max_episode_steps=1)
    assert trained(env, 1, learning_rate=1, discount=0.5, initial_q=1).q[0].min() == 0.5


def test_sarsa_learns_from_the_action_that_it_then_takes():
    agent, taken = fq.SarsaAgent(lake(), learning_rate=1, epsilon=1, discount=1, seed=0), set()
    agent.q[4] = [10, 11, 12, 13]
    for _ in range(30):
        agent.update(0, 1, 0, False, 4)
        taken.add(action := agent.get_action(4))
        assert agent.q[0, 1] == 10 + action
    assert len(taken) == 4


def test_exploration_and_ties_are_uniform_and_greedy_takes_the_first():
    agent = fq.QLearningAgent(lake(), epsilon=0.2, seed=0)
    agent.q[0] = [0, 5, 1, 5]
    counts = Counter(agent.get_action(0) for _ in range(20_000))
    assert [counts[a] / 20_000 for a in range(4)] == pytest.approx(
        [0.05, 0.45, 0.05, 0.45], abs=0.012
    )
    assert {agent.get_action(0, greedy=True) for _ in range(20)} == {1}


def test_the_agent_and_the_env_draw_different_numbers_from_one_seed():
    env = lake()
    env.reset(seed=0)
    assert not set(fq.QLearningAgent(env, seed=0).rng.random(9)) & set(env.np_random.random(9))


def test_q_is_one_live_array():
    env = lake()
    agent = fq.QLearningAgent(env, epsilon=0)
    table = agent.q
    fq.train(env, agent, 100, progress=False, compiled=True)
    agent.q = np.tile([0, 0, 0, 1], (16, 1))
    assert agent.q is table
    assert agent.get_action(0) == 3
    assert not trained(env, 100).q[[5, 11, 15]].any()  # terminal rows


def test_schedules_by_worked_numbers():
    assert [fq.Linear(1, 0.2, 4)(n) for n in (0, 1, 4, 9)] == pytest.approx([1, 0.8, 0.2, 0.2])
    assert [fq.Exponential(1, 0.2, 0.5)(n) for n in range(4)] == [1, 0.5, 0.25, 0.2]
    agent = fq.QLearningAgent.classroom(lake())
    assert not agent.q.any()
    for n in range(1, 400):
        rate = 1 - np.log10((n + 1) / 25)
        assert (agent.learning_rate, agent.epsilon) == pytest.approx(
            (np.clip(rate, 0.01, 1), np.clip(rate, 0.1, 1))
        )
        agent.decay_epsilon()


def test_classroom_finds_the_six_step_path():
    env, found = lake(), 0
    for seed in range(40):
        agent = fq.QLearningAgent.classroom(env, seed=seed)
        fq.train(env, agent, 500, seed=seed, progress=False)
        result = fq.evaluate(env, agent)
        found += (result.success, result.mean_length) == (1, 6)
    assert found >= 39


@pytest.mark.parametrize(
    ("name", "kwargs", "episodes", "seeds"),
    [
        ("FrozenLake-v1", {}, 1000, 200),
        ("FrozenLake8x8-v1", {}, 5000, 100),
        ("Random16x16-v0", {}, 5000, 20),
        ("Random32x32-v0", {}, 20_000, 20),
        ("FrozenLake-v1", {"reward_schedule": (1, -1, 0)}, 1000, 60),
        ("FrozenLake-v1", {"reward_schedule": (100, -100, -1)}, 1000, 60),
        ("FrozenLake8x8-v1", {"reward_schedule": (1, -1, -0.01)}, 5000, 60),
    ],
)
@pytest.mark.slow
def test_the_defaults_learn(name, kwargs, episodes, seeds):
    learnt = 0
    for seed in range(seeds):
        env = lake(name, **kwargs, **({"map_seed": seed} if "Random" in name else {}))
        agent = fq.QLearningAgent(env, seed=seed)
        fq.train(env, agent, episodes, seed=seed, progress=False, compiled=True)
        learnt += fq.evaluate(env, agent).success >= 0.95 * fq.evaluate(env, fq.solve(env)).success
    assert learnt >= 0.95 * seeds


@pytest.mark.parametrize(
    ("name", "episodes", "least"), [("Taxi", 4000, 7), ("CliffWalking", 500, -13)]
)
@pytest.mark.slow
def test_other_discrete_envs(name, episodes, least):
    env = gym.wrappers.TimeLimit(newest(name), 500)
    agent = trained(env, episodes)
    agent.epsilon = agent.learning_rate = 0
    history = fq.train(env, agent, 200, progress=False)
    assert history.returns.mean() >= least
    assert set(history.outcomes) == {"goal"}


def test_spaces_that_do_not_start_at_zero():
    env = gym.wrappers.TransformObservation(
        lake(), lambda s: s + 5, gym.spaces.Discrete(16, start=5)
    )
    env = gym.wrappers.TransformAction(env, lambda a: a + 2, gym.spaces.Discrete(4, start=-2))
    assert fq.evaluate(lake(), trained(env, 500).q).mean_length == 6


@pytest.mark.parametrize("kind", AGENTS.values())
@pytest.mark.parametrize("env_id", ["FrozenQ/FrozenLake-v1", "FrozenLake-v1"])
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_resumed_training_equals_unbroken_training(kind, env_id, compiled):
    whole = trained(gym.make(env_id), 70, kind, compiled=compiled)
    trained(gym.make(env_id), 30, kind).save("agent.npz")
    resumed = fq.QLearningAgent.load("agent.npz")
    fq.train(gym.make(env_id), resumed, 40, progress=False, compiled=compiled)
    assert type(resumed) is kind
    assert np.array_equal(resumed.q, whole.q)
    assert np.array_equal(resumed.visits, whole.visits)
    assert (resumed.epsilon, resumed.episodes) == (whole.epsilon, 70)


def test_the_file_holds_no_pickle_and_has_the_map():
    agent = trained(lake(), 10)
    agent.save("deep/er/agent.npz")
    with np.load("deep/er/agent.npz", allow_pickle=False) as file:
        assert (file["format_version"], file["map"].tolist()) == (3, CLASSROOM)
        assert json.loads(file["settings"].item())["lake"]["is_slippery"] is False
    assert np.array_equal(pickle.loads(pickle.dumps(agent)).q, agent.q)


def test_a_format_1_file_always_opens():
    agent = fq.QLearningAgent.load(ROOT / "tests/fixtures/agent-format-1.npz")
    assert (agent.map, agent.episodes, agent.discount) == (CLASSROOM, 500, 0.95)
    assert agent.schedules["epsilon"] == fq.Logarithmic(1.0, 0.1)
    assert agent.q[14, 2] == pytest.approx(1)
    assert fq.train(lake(), agent, 50, progress=False).returns.mean() > 0.7


def test_a_format_2_file_always_opens():
    agent = fq.QLearningAgent.load(ROOT / "tests/fixtures/agent-format-2.npz")
    assert (type(agent), agent.planning_steps, agent.temperature) == (fq.DynaQAgent, 3, 0.05)
    assert agent.counts.sum() == agent.visits.sum() > 0
    history = fq.train(agent.origin.make(), agent, 50, progress=False, compiled=False)
    assert history.returns.mean() > 0.7


@pytest.mark.parametrize("kind", [fq.MonteCarloAgent, fq.RandomAgent])
def test_an_agent_that_is_no_kind_of_q_learning_loads_through_it(kind):
    trained(lake(), 3, kind).save("agent.npz")
    for loader in (kind, fq.QLearningAgent, fq.TabularAgent):
        agent = loader.load("agent.npz")
        assert type(agent) is kind and not isinstance(agent, fq.QLearningAgent)
    with pytest.raises(ValueError, match=kind.__name__):
        fq.SarsaAgent.load("agent.npz")


def test_damaged_and_newer_files_say_so():
    trained(lake(), 1).save("agent.npz")
    with np.load("agent.npz") as file:
        np.savez("newer.npz", **{**file, "format_version": 4})
    Path("cut.npz").write_bytes(Path("agent.npz").read_bytes()[:900])
    with pytest.raises(ValueError, match=r"newer.npz.*format 4.*upgrade"):
        fq.QLearningAgent.load("newer.npz")
    with pytest.raises(ValueError, match=r"cut.npz.*damaged"):
        fq.QLearningAgent.load("cut.npz")


@pytest.mark.parametrize(
    ("slip", "remedy"),
    [
        (
            lambda: fq.QLearningAgent(lake()).get_action(lake().reset()),
            r"obs, info = env.reset\(\)",
        ),
        (lambda: fq.QLearningAgent(lake()).update(0, 0, 0, False, (0, {})), "unpack"),
        (lambda: fq.QLearningAgent(lake()).update(0, -1, 0, False, 0), "action"),
        (lambda: fq.QLearningAgent(lake()).update(0, 0, 0, True, 16), "another lake"),
        (lambda: fq.QLearningAgent(lake()).get_action(-1), "another lake"),
        (lambda: fq.train(lake("Cliff-v0"), fq.QLearningAgent(lake()), 1), "another lake"),
        (lambda: fq.QLearningAgent(gym.make("CartPole-v1")), "Discrete"),
        (
            lambda: fq.QLearningAgent(lake(), learning_rate=10),
            "learning_rate must be a number from 0 to 1",
        ),
        (lambda: fq.QLearningAgent(lake(), epsilon=-0.1), "epsilon"),
        (lambda: fq.QLearningAgent(lake(), epsilon=lambda n: 1), "set agent.epsilon"),
        (lambda: fq.QLearningAgent(lake(), discount=99), "discount"),
        (lambda: setattr(fq.QLearningAgent(lake()), "gamma", 0.9), "write agent.discount"),
        (lambda: fq.QLearningAgent(lake(), alpha=0.1), "write learning_rate="),
        (lambda: fq.QLearningAgent(lake()).update(0, 1, 0, 4, False), "terminated, next_obs"),
        (lambda: fq.QLearningAgent(lake()).update(1, 0, 0, 0, np.False_), "the order"),
        (lambda: fq.train(fq.RandomAgent(lake()), lake(), 5), r"train\(env, agent"),
        (lambda: fq.evaluate(fq.RandomAgent(lake()), lake()), "env comes first"),
        (lambda: fq.Exponential(1, 0.1, 1.5), "decay"),
        (lambda: fq.train(lake(), fq.RandomAgent(lake()), -5), "episodes"),
    ],
)
def test_beginners_slips_get_the_remedy(slip, remedy):
    with pytest.raises(ValueError, match=remedy):
        slip()


def test_an_agent_for_another_map_of_the_same_size_is_pointed_out():
    with pytest.warns(UserWarning, match="another lake"):
        fq.evaluate(lake("FrozenLake-v1"), fq.QLearningAgent(lake()))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda env: fq.train(env, fq.QLearningAgent, 10), "train needs an agent"),
        (lambda env: fq.train(env, np.zeros((16, 4)), 10), "initial_q="),
        (lambda env: fq.evaluate(env, fq.SarsaAgent), r"make one with SarsaAgent\(env\)"),
        (lambda env: fq.make_lake(["SG"], slippery=True), "slippery"),
        (lambda env: fq.plot.scores(fq.QLearningAgent(env)), "what train or read_log returns"),
    ],
)
def test_a_beginners_wrong_call_names_the_remedy(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake(lake())
