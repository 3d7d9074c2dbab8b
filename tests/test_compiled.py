from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import IDS, any_map, lake, python
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS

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
def test_every_lake(env_id, kind):
    assert_same_bits(lambda: gym.make(env_id), lambda env: kind(env, seed=1))


@pytest.mark.parametrize("kind", AGENTS.values())
@pytest.mark.parametrize("name", ["FrozenLake", "Taxi"])
def test_every_agent_with_four_actions_and_with_six(name, kind):
    assert_same_bits(lambda: newest(name), lambda env: kind(env, seed=1), episodes=25)


@pytest.mark.parametrize("kind", [fq.ExpectedSarsaAgent, fq.MonteCarloAgent])
def test_boltzmann_and_episodes_with_no_time_limit(kind):
    settings = {"temperature": fq.Linear(50, 5, 20), "epsilon": 0.1, "seed": 0}
    assert_same_bits(lambda: newest("CliffWalking"), lambda env: kind(env, **settings), episodes=5)


def test_a_model_that_outgrows_its_arrays():
    def scattering():
        env = lake(max_episode_steps=30)
        env.unwrapped.P[0] = {a: [(0.1, s, s / 7, False) for s in range(10)] for a in range(4)}
        return env

    assert_same_bits(scattering, lambda env: fq.DynaQAgent(env, seed=0), episodes=80)


@pytest.mark.parametrize("trigger", [None, lambda n: n % 170 == 3])
def test_our_wrappers_come_out_as_in_the_plain_loop(trigger):
    results = []
    for folder, use_numba in (("plain", False), ("compiled", True)):
        env = lake(
            "FrozenLake-v1",
            render_mode="rgb_array",
            max_episode_steps=12,
            reward_schedule=(1, -1, -0.01),
        )
        agent = fq.QLearningAgent(env, seed=0)
        overlay = fq.QValueOverlay(env, agent, cell_size=60)
        recorder = fq.RecordGif(overlay, folder, episode_trigger=trigger)
        env = fq.LogRewards(recorder, f"{folder}.csv")
        fq.train(env, agent, 400, seed=0, progress=False, compiled=use_numba)
        rows = [line.split(",") for line in env.path.read_text().splitlines()[1:]]
        counters = (env.outcome_counts, env.recent, recorder.episode_id, recorder.step_id)
        gifs = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        seen = (overlay.episode, overlay._visits, overlay.render().tobytes())
        results.append(([row[:2] + row[3:] for row in rows], counters, gifs, seen))
    assert results[0] == results[1]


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
    asked = []
    for env in [
        fq.LogRewards(lake(), "m.csv", info_keywords=["prob"]),
        fq.RecordGif(lake(render_mode="rgb_array"), "g", episode_trigger=lambda n: asked.append(n)),
        gym.wrappers.RecordEpisodeStatistics(lake()),
        gym.wrappers.TransformReward(lake(), abs),
        lake(render_mode="human"),
    ]:
        with pytest.raises(ValueError, match="compiled=True is not possible"):
            fq.train(env, fq.QLearningAgent(lake()), 100, compiled=True)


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
    with_it = python("-c", TRAIN.format("import gym_frozenq.training.translation", 20_000))
    assert without.stdout.split() == ["False", with_it.stdout.split()[1]]
    assert "20000/20000" in without.stderr  # the progress bar


def test_a_numba_that_cannot_be_used_means_the_plain_loop(monkeypatch):
    expected = python("-c", TRAIN.format("sys.modules['numba'] = None", 8000)).stdout.split()[1]
    with monkeypatch.context() as patch:
        patch.setenv("NUMBA_DISABLE_JIT", "1")
        assert (
            python(
                "-c", TRAIN.format("import gym_frozenq.training.translation", 8000)
            ).stdout.split()[1]
            == expected
        )
    Path("numba.py").write_text("raise ImportError('Numba needs NumPy 1.0 or less')")
    hurried = "from gym_frozenq.training import obstacles; obstacles._START_UP_SECONDS = 0"
    assert python("-c", TRAIN.format(hurried, 8000)).stdout.split()[1] == expected
