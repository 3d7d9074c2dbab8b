import time

import gymnasium as gym
import pytest
from helpers import ROOT, lake

import gym_frozenq as fq
from gym_frozenq.training.checkpoints import CheckpointEvaluator


def test_training_is_timed_without_its_checkpoints(monkeypatch):
    now, row = [0], CheckpointEvaluator.row

    def spend(seconds):
        now[0] += seconds
        return 0

    env = gym.wrappers.TransformReward(lake(), lambda reward: spend(1))
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    monkeypatch.setattr(CheckpointEvaluator, "row", lambda *given: spend(1000) or row(*given))
    history = fq.train(env, fq.RandomAgent(env, seed=0), 4, seed=0, checkpoints=2, compiled=False)
    assert history.seconds == history.lengths.sum()


def test_a_study_stores_its_seconds():
    study = fq.sweep("FrozenQ/Classroom-v0", episodes=5, seeds=2, out="study", compiled=False)
    seconds = [run.seconds for run in study.runs]
    assert min(seconds) > 0
    assert [run.seconds for run in fq.read_sweep("study").runs] == seconds


@pytest.mark.parametrize("name", ["study-format-1", "study-format-2"])
def test_older_studies_have_no_seconds(name):
    assert {run.seconds for run in fq.read_sweep(ROOT / "tests/fixtures" / name).runs} == {None}
