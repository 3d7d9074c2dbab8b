from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas as pd
import pytest
from dask.distributed import Client, LocalCluster
from helpers import lake, python

import gym_frozenq as fq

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
        result = fq.sweep(LAKES, **STUDY, executor=client.get_executor())
    assert (result.failures, len(result.runs)) == ([], 16)
    assert result.rows() == fq.sweep(LAKES, **STUDY).rows()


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
    assert second == Path("study-2.csv")
    assert table.success[:2].tolist() == pytest.approx(
        [run.evaluation.success for run in result.runs[:2]]
    )
    assert "epsilon must be" in table.error[2]


def test_a_misspelt_setting_is_refused_before_any_run():
    with pytest.raises(ValueError, match=r"'learning_rate'.*not 'alpha'"):
        fq.sweep(LAKES[0], episodes=1, seeds=1, grid={"alpha": [0.1]})
