import json
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from helpers import lake, python
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS

STUDY = {
    "episodes": 120,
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
        lambda: ProcessPoolExecutor(2, get_context("spawn")),
    ],
)
def test_results_do_not_depend_on_the_workers(pool):
    with pool() as executor:
        assert fq.sweep(LAKES, **STUDY, executor=executor).rows() == fq.sweep(LAKES, **STUDY).rows()


def test_on_a_dask_cluster():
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


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize("env_id", [LAKES[0], newest("Taxi").spec.id])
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
    result = fq.sweep("FrozenQ/Classroom-v0", episodes=300, seeds=1, grid=grid)
    assert json.loads(json.dumps(result.rows())) == result.rows()
    means = pd.DataFrame(result.rows()).groupby(["agent", "boldness"]).success.mean()
    assert means["Bold", 0.0] < means["Bold", 1.0]
    assert means["sarsa", 0.0] == means["sarsa", 1.0]


def test_the_same_call_runs_only_what_is_missing_and_other_settings_start_anew():
    made = []

    def factory():
        made.append(1)
        return lake()

    first = fq.sweep(factory, episodes=20, seeds=3, checkpoints=2, out="o")
    Path("o/sweep-runs/1.npz").write_bytes(b"cut")
    again = fq.sweep(factory, episodes=20, seeds=3, checkpoints=2, out="o")
    assert (len(made), again.rows(), str(again)) == (4, first.rows(), str(first))
    assert again.runs[0].history.checkpoints.episodes.tolist() == [10, 20]
    fq.sweep(factory, episodes=21, seeds=3, checkpoints=2, out="o")
    assert [pd.read_csv(f"o{x}/sweep.csv").episodes[0] for x in ("", "/study-1")] == [21, 20]


@pytest.mark.parametrize("holder", ["list", "dict", "object"])
def test_a_changed_variable_behind_a_factory_starts_a_new_study(holder):
    class Config:
        pass

    rows, named, config = [], {}, Config()
    factory = {
        "list": lambda: fq.make_lake(rows),
        "dict": lambda: fq.make_lake(named["rows"]),
        "object": lambda: fq.make_lake(config.rows),
    }[holder]
    for rows[:] in (["SF", "FG"], ["SFF", "FFG"]):
        named["rows"] = config.rows = list(rows)
        (run,) = fq.sweep(factory, episodes=5, seeds=1, out="study").runs
        assert len(run.q) == 2 * len(rows[0])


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
