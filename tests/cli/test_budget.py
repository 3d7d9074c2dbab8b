"""How long `frozenq train` goes on when it is not told."""

import json
from pathlib import Path

import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import gym_frozenq as fq
from gym_frozenq.cli import main, stopping


def train_on(rows, *more):
    Path("map.txt").write_text("\n".join(rows))
    assert main(["train", "--map", "map.txt", "--out", "run", *more]) == 0
    return fq.QLearningAgent.load("run/agent.npz")


@pytest.mark.slow
def test_it_goes_on_until_the_value_is_near_the_optimum(capsys):
    rows = generate_random_map(10, seed=5)
    env, agent = fq.make_lake(rows), train_on(rows, "--json")
    assert json.loads(capsys.readouterr().out)["stopped"] == "near"
    assert agent.episodes > 7000
    assert len(fq.read_log("run/monitor.csv")) == agent.episodes
    assert fq.evaluate(env, agent).value >= 0.95 * fq.solve(env).v[0]
    assert fq.evaluate(env, train_on(rows, "--episodes", "7000")).value < 0.95 * fq.solve(env).v[0]


@pytest.mark.slow
def test_it_stops_at_the_cap_and_names_the_agent_that_does_better(capsys, monkeypatch):
    monkeypatch.setattr(stopping, "MOST_BUDGETS", 2)
    assert train_on(generate_random_map(16, seed=1)).episodes == 2 * (5000 + 20 * 256)
    assert "--agent model-based" in capsys.readouterr().out


@pytest.mark.parametrize(
    "agent", ["q-learning", pytest.param("model-based", marks=pytest.mark.slow)]
)
def test_a_lake_that_is_learnt_takes_one_budget(agent):
    assert train_on(["SF", "HG"], "--agent", agent).episodes == 2000


def test_it_stops_when_nothing_improves(capsys):
    too_short = ("--max-steps", "3", "--initial-q", "0")  # so no reward is ever seen
    agent = train_on(["SFFF", "FHFH", "FFFH", "HFFG"], "--json", *too_short)
    assert json.loads(capsys.readouterr().out)["stopped"] == "flat"
    assert agent.episodes == 9 * 2000
