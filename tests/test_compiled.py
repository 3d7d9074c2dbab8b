import gymnasium as gym
import numpy as np
import pytest
from helpers import IDS, any_map, lake, python

import gym_frozenq as fq
from gym_frozenq.training import compiled

RATES = [
    0.3,
    fq.Linear(1, 0.1, 70),
    fq.Linear(0.1, 0.6, 50),
    fq.Exponential(0.9, 0.05, 0.97),
    fq.Logarithmic(1, 0.1),
]


def assert_same_bits(make_env, make_agent, episodes=150):
    results = []
    for use_numba in (False, True):
        env = make_env()
        agent = make_agent(env)
        history = fq.train(env, agent, episodes, seed=3, progress=False, compiled=use_numba)
        later = fq.train(env, agent, 20, progress=False, compiled=use_numba)
        arrays = (agent.q, agent.visits, history.returns, history.lengths, later.returns)
        state = (
            agent.epsilon,
            agent.last_update,
            env.unwrapped.s,
            env.np_random_seed,
            env.np_random.random(),
            agent.rng.random(),
        )
        results.append(([each.tobytes() for each in arrays], history.outcomes.tolist(), state))
    assert results[0] == results[1]


@pytest.mark.parametrize("kind", [fq.QLearningAgent, fq.SarsaAgent, fq.RandomAgent])
@pytest.mark.parametrize("env_id", [*IDS, "FrozenLake-v1"])
def test_every_lake_and_agent(env_id, kind):
    assert_same_bits(lambda: gym.make(env_id), lambda env: kind(env, seed=1))


@pytest.mark.filterwarnings("ignore:The goal is unreachable")
@pytest.mark.parametrize("seed", range(25))
def test_every_schedule_on_any_map(seed):
    rows = any_map(np.random.default_rng(seed), "FFFFHTW")
    weather = {
        "is_slippery": seed % 3 > 0,
        "wind": [None, "up"][seed % 2],
        "reward_schedule": (3, -1, -0.1),
    }
    kind = [fq.QLearningAgent, fq.SarsaAgent][seed // 2 % 2]
    assert_same_bits(
        lambda: fq.make_lake(rows, max_episode_steps=15, **weather),
        lambda env: kind(env, learning_rate=RATES[seed % 5], epsilon=RATES[seed // 5], seed=seed),
    )


def test_edited_p_and_many_calls_of_the_kernel():
    def edited():
        env = lake("FrozenLake-v1", max_episode_steps=3)
        env.unwrapped.P[0][1] = [(0.1, 15, 2.0, True), (0.0, 3, 0.0, False), (0.9, 5, -1.0, False)]
        return env

    assert_same_bits(edited, lambda env: fq.QLearningAgent(env, seed=0), episodes=40_000)


def test_nothing_that_would_miss_a_step_is_compiled():
    class Doubting(fq.QLearningAgent):
        pass

    patched = fq.QLearningAgent(lake())
    patched.update = print
    for env, agent in [
        (fq.LogRewards(lake(), "m.csv"), fq.QLearningAgent(lake())),
        (lake(render_mode="human"), fq.QLearningAgent(lake())),
        (lake(max_episode_steps=-1), fq.QLearningAgent(lake())),
        (lake(), Doubting(lake())),
        (lake(), patched),
    ]:
        with pytest.raises(ValueError, match="compiled=True is not possible"):
            fq.train(env, agent, 100, compiled=True)
    assert compiled.obstacle(lake(), fq.QLearningAgent(lake())) is None


TRAIN = """
import sys, gymnasium as gym, gym_frozenq as fq
{}
env = gym.make("FrozenQ/FrozenLake8x8-v1")
agent = fq.QLearningAgent(env, seed=0)
fq.train(env, agent, {}, seed=0)
print(sys.modules.get("numba") is not None, agent.q.sum())
"""


def test_numba_is_loaded_only_for_a_job_that_repays_it():
    assert python("-c", TRAIN.format("", 100)).stdout.startswith("False")
    large = python("-c", TRAIN.format("", 300_000))
    assert large.stdout.startswith("True")


def test_without_numba_the_result_is_the_same():
    without = python("-c", TRAIN.format("sys.modules['numba'] = None", 20_000))
    with_it = python("-c", TRAIN.format("import gym_frozenq.training.kernel", 20_000))
    assert without.stdout.split() == ["False", with_it.stdout.split()[1]]
    assert "20000/20000" in without.stderr  # the progress bar
