import json
import random
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.envs.toy_text import FrozenLakeEnv
from helpers import lake, python
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS

STUDY = {
    "episodes": 40,
    "seeds": [3, 4],
    "grid": {"learning_rate": [0.2, fq.Linear(1, 0.1, 50)], "agent": ["q-learning", "sarsa"]},
}
LAKES = ["FrozenQ/FrozenLake-v1", "FrozenQ/Windy-v0"]


def test_each_run_is_plain_training():
    result = fq.sweep(
        LAKES[0],
        episodes=200,
        seeds=2,
        grid={"discount": [0.9], "success_rate": [0.5, 0.8]},
        env_kwargs={"map_name": "8x8"},
        compiled=False,
    )
    assert [(run.params["success_rate"], run.seed) for run in result.runs] == [
        (0.5, 0),
        (0.5, 1),
        (0.8, 0),
        (0.8, 1),
    ]
    env = lake("FrozenLake-v1", map_name="8x8", success_rate=0.8)
    agent = fq.QLearningAgent(env, discount=0.9, seed=1)
    history = fq.train(env, agent, 200, seed=1, progress=False, compiled=False)
    assert result.runs[3].history.lengths.tolist() == history.lengths.tolist()
    assert result.runs[3].evaluation == fq.evaluate(env, agent)


@pytest.mark.parametrize(
    "pool",
    [
        lambda: ThreadPoolExecutor(1),
        lambda: ThreadPoolExecutor(5),
        pytest.param(lambda: ProcessPoolExecutor(2, get_context("spawn")), marks=pytest.mark.slow),
    ],
)
def test_results_do_not_depend_on_the_workers(pool):
    with pool() as executor:
        theirs = fq.sweep(LAKES, **STUDY, executor=executor, compiled=False)
    assert theirs.rows() == fq.sweep(LAKES, **STUDY, compiled=False).rows()


@pytest.mark.slow
def test_on_a_dask_cluster():
    from dask.distributed import Client, LocalCluster

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        envs = [LAKES[0], lambda: gym.wrappers.TransformReward(lake(), lambda reward: 2 * reward)]
        result = fq.sweep(envs, **STUDY, checkpoints=3, out="o", executor=client.get_executor())
    here = fq.sweep(envs, **STUDY, checkpoints=3)
    assert (result.failures, len(result.runs), len(pd.read_csv("o/sweep.csv"))) == ([], 16, 16)
    assert result.rows() == here.rows()
    for theirs, ours in zip(result.runs, here.runs, strict=True):
        assert np.array_equal(theirs.q, ours.q)
        assert np.array_equal(theirs.history.checkpoints.value, ours.history.checkpoints.value)


@pytest.mark.slow
def test_without_numba():
    call = "import gym_frozenq as fq; "
    call += "print(fq.sweep('FrozenLake-v1', episodes=40, seeds=400).rows()[-1])"
    without = python("-c", f"import sys; sys.modules['numba'] = None; {call}")
    assert "'error': None" in without.stdout
    assert without.stdout == python("-c", call).stdout


def test_a_failed_run_is_reported_and_loses_no_other(caplog):
    result = fq.sweep(LAKES[0], episodes=50, seeds=2, grid={"epsilon": [0.1, 7]})
    assert [run.evaluation is None for run in result.runs] == [False, False, True, True]
    assert "2 of 4 runs failed" in caplog.text
    first, second = result.to_csv("study.csv"), result.to_csv("study.csv")
    table = pd.read_csv(first)
    assert second.read_bytes() == Path("study-1.csv").read_bytes()
    assert table.success[:2].tolist() == pytest.approx(
        [run.evaluation.success for run in result.runs[:2]]
    )
    assert "epsilon must be" in table.error[2]


def test_a_misspelt_setting_is_refused_before_any_run():
    with pytest.raises(ValueError, match=r"'learning_rate'.*not 'alpha'"):
        fq.sweep(LAKES[0], episodes=1, seeds=1, grid={"alpha": [0.1]})


@pytest.mark.parametrize(
    ("name", "env_id"),
    [
        # Each pair is compiled anew, which takes seconds.
        pytest.param(*pair, marks=() if pair == ("q-learning", LAKES[0]) else pytest.mark.slow)
        for pair in product(AGENTS, [LAKES[0], newest("Taxi").spec.id])
    ],
)
def test_compiled_runs_and_their_checkpoints_equal_plain_training(name, env_id):
    options = {
        "episodes": 12,
        "seeds": [5, 6],
        "checkpoints": [0, 5, 12],
        "grid": {"agent": [name]},
    }
    run, env = fq.sweep(env_id, **options, compiled=True).runs[1], gym.make(env_id)
    agent, figures = AGENTS[name](env, seed=6), []
    for count in (0, 5, 7):
        fq.train(env, agent, count, seed=6 if count == 5 else None, compiled=False)
        figures.append(fq.evaluate(env, agent))
    marks = run.history.checkpoints
    assert (np.array_equal(run.q, agent.q), run.evaluation) == (True, figures[-1])
    assert (marks.success.tolist(), marks.value.tolist()) == tuple(
        [getattr(each, figure) for each in figures] for figure in ("success", "value")
    )


def test_the_distance_of_a_checkpoint():
    env = lake()
    agent = fq.QLearningAgent(env, initial_q=fq.solve(env).q + 0.25, seed=0)
    assert fq.train(env, agent, 0, checkpoints=[0]).checkpoints.distance == pytest.approx([0.25])


class Bold(fq.QLearningAgent):
    def __init__(self, env, boldness=1.0, **settings):
        super().__init__(env, **settings)
        self.boldness = boldness

    def future_value(self, next_obs, next_values):
        return self.boldness * max(next_values)


def test_rows_are_plain_and_a_subclasss_settings_are_axes():
    rates = [0.5, fq.Linear(1, 0.1, 9)]
    grid = {"agent": [Bold, fq.SarsaAgent], "boldness": [0.0, 1.0], "learning_rate": rates}
    result = fq.sweep("FrozenQ/Classroom-v0", episodes=300, seeds=1, grid=grid, compiled=False)
    assert json.loads(json.dumps(result.rows())) == result.rows()
    means = pd.DataFrame(result.rows()).groupby(["agent", "boldness"]).success.mean()
    assert means["Bold", 0.0] < means["Bold", 1.0]
    assert means["sarsa", 0.0] == means["sarsa", 1.0]


class Sleeper(gym.Wrapper):
    """Pays from every global generator, and lets other threads run in between."""

    def step(self, action):
        obs, _, *rest = self.env.step(action)
        time.sleep(0)
        return obs, random.random() + np.random.random(), *rest  # noqa: NPY002


class Wanderer:
    def __init__(self, env, seed):
        self.actions, self.shift = env.action_space, np.random.randint(4)  # noqa: NPY002

    def get_action(self, obs):
        return (self.actions.sample() + self.shift + random.randrange(2)) % 4

    def update(self, *step):
        pass

    def decay_epsilon(self):
        pass


def wander(**options):
    grid = {"agent": [Wanderer]}
    study = fq.sweep(lambda: Sleeper(lake()), episodes=8, seeds=4, grid=grid, **options)
    return [tuple(run.history.returns) for run in study.runs]


@pytest.mark.parametrize("workers", [1, pytest.param(4, marks=pytest.mark.slow)])
def test_global_generators_give_each_seed_its_own_run_on_any_workers(workers):
    with ThreadPoolExecutor(workers) as threads:
        results = [wander(), wander(executor=threads), wander(workers=workers)]
    assert len(set(results[0])) == 4
    assert results[0] == results[1] == results[2]


def test_the_callers_generators_are_left_as_they_were():
    def draws_after(work):
        random.seed(1)
        np.random.seed(1)  # noqa: NPY002
        np.random.normal()  # noqa: NPY002 - leaves a second number in store
        work()
        return random.random(), np.random.normal(), np.random.normal()  # noqa: NPY002

    assert draws_after(wander) == draws_after(lambda: None)


def test_no_two_generators_of_a_run_or_of_two_runs_share_a_stream():
    draws = []

    class Drawer(fq.QLearningAgent):
        def __init__(self, env, seed):
            super().__init__(env, seed=seed)
            env.reset(seed=seed)
            draws.extend([np.random.default_rng(seed).random(), self.random(), random.random()])
            draws.extend([np.random.random(), env.action_space.np_random.random()])  # noqa: NPY002
            draws.append(np.random.RandomState(seed).random())

    fq.sweep(LAKES[0], episodes=1, seeds=4, grid={"agent": [Drawer]})
    assert len(set(draws)) == len(draws) >= 24


@pytest.mark.slow
def test_torch_is_seeded_and_put_back():
    torch = pytest.importorskip("torch")

    def tables():
        grid = {"initial_q": [lambda: torch.rand(16, 4).numpy()]}
        return [x.q.tobytes() for x in fq.sweep(LAKES[0], episodes=1, seeds=3, grid=grid).runs]

    before, first = torch.get_rng_state(), tables()
    assert torch.equal(before, torch.get_rng_state())
    torch.rand(1)
    assert tables() == first
    assert len(set(first)) == 3


class DrawnLake(FrozenLakeEnv):
    def __init__(self):
        super().__init__(desc=fq.random_map(4, seed=random.randrange(10**6)), is_slippery=False)


@pytest.mark.slow
def test_an_env_that_draws_its_map_gets_one_for_each_run_when_compiled_too(monkeypatch):
    monkeypatch.setitem(
        gym.registry, "Drawn-v0", EnvSpec("Drawn-v0", DrawnLake, max_episode_steps=9)
    )
    plain, compiled = (fq.sweep("Drawn-v0", episodes=9, seeds=4, compiled=x) for x in (False, True))
    assert (plain.rows(), plain.failures) == (compiled.rows(), [])


def test_a_run_can_make_a_sweep_of_its_own():
    def pretrained():
        return fq.sweep(LAKES[0], episodes=2, seeds=1, compiled=False).runs[0].q

    assert not fq.sweep(LAKES[0], episodes=2, seeds=2, grid={"initial_q": [pretrained]}).failures


class Curriculum(gym.Wrapper):
    """The ice is firm in the first three episodes, and slippery from then on."""

    def __init__(self):
        super().__init__(gym.make("FrozenLake-v1", is_slippery=False))
        self.episodes, self.slippery = 0, gym.make("FrozenLake-v1").unwrapped.P

    def reset(self, **options):
        self.episodes += 1
        if self.episodes > 3:
            self.unwrapped.P = self.slippery
        return self.env.reset(**options)


def test_checkpoints_judge_a_curriculum_as_it_is_then():
    best, env = fq.solve(gym.make("FrozenLake-v1")).q, Curriculum()
    agent = fq.QLearningAgent(env, initial_q=best, learning_rate=0, seed=0)
    marks = fq.train(env, agent, 5, seed=0, checkpoints=[5]).checkpoints
    assert marks.success[0] == pytest.approx(0.740165, abs=1e-6 if marks.exact[0] else 0.03)


def test_checkpoints_follow_an_env_that_the_agent_changes():
    env = gym.make("FrozenLake-v1", is_slippery=False)
    slippery = gym.make("FrozenLake-v1")

    class Thawer(fq.QLearningAgent):
        def decay_epsilon(self):
            env.unwrapped.P = slippery.unwrapped.P

    agent = Thawer(env, initial_q=fq.solve(slippery).q, learning_rate=0, seed=0)
    marks = fq.train(env, agent, 1, seed=0, checkpoints=[0, 1]).checkpoints
    assert marks.success == pytest.approx([0, 0.740165], abs=1e-6)
    assert marks.distance[0] > 0.4 and marks.distance[1] < 1e-6
    assert marks.exact.all()


def test_checkpoints_are_sampled_where_they_cannot_be_exact():
    env = gym.wrappers.TransformReward(lake(), lambda reward: reward * 2 * random.random())
    agent = fq.QLearningAgent(env, initial_q=fq.solve(lake()).q, seed=0)
    marks = fq.train(env, agent, 0, checkpoints=[0]).checkpoints
    assert (marks.exact.tolist(), marks.success.tolist()) == ([False], [1])
    assert marks.mean_return[0] == pytest.approx(1, abs=0.05)
    assert np.isnan(marks.distance[0])


def test_a_subclass_that_is_loaded_as_its_parent_says_so():
    class Timid(fq.QLearningAgent):
        pass

    Timid(lake()).save("timid.npz")
    with pytest.warns(UserWarning, match="use Timid.load"):
        fq.QLearningAgent.load("timid.npz")


def test_a_measure_given_as_exact_is_not_taken_for_true():
    study = fq.sweep(LAKES[0], episodes=5, seeds=1, checkpoints=2)
    with pytest.raises(TypeError, match='measure="success", exact=True'):
        fq.plot.runs(study, exact="success")


def test_an_env_that_cannot_be_copied_loses_only_the_figures():
    def factory():
        return gym.wrappers.TransformReward(lake(), lambda _: float(Path("pay").read_text()))

    Path("pay").write_text("2")
    with pytest.warns(UserWarning, match="live=True"):
        (run,) = fq.sweep(factory, episodes=3, seeds=1, checkpoints=1, out="o").runs
    assert run.history.returns.tolist() == (2 * run.history.lengths).tolist()
    assert (run.error, run.evaluation) == (None, None)
    assert np.isnan(fq.read_sweep("o").runs[0].history.checkpoints.value).all()


class Raise(gym.RewardWrapper):
    """The goal pays 1 for ten episodes, and 2 from then on."""

    episodes = 0

    def reset(self, **options):
        self.episodes += 1
        return self.env.reset(**options)

    def reward(self, reward):
        return reward * (1 + (self.episodes > 10))


def test_a_checkpoint_does_not_run_ahead_of_a_wrappers_counter():
    env = Raise(lake())
    agent = fq.QLearningAgent(env, initial_q=fq.solve(lake()).q, learning_rate=0, seed=0)
    marks = fq.train(env, agent, 12, seed=0, checkpoints=[2, 12]).checkpoints
    assert (marks.mean_return.tolist(), env.episodes) == ([1, 2], 12)
    assert np.isnan(marks.distance).all() and not marks.exact.any()
