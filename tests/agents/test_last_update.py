"""The update that is written under the lake holds the numbers of its own step."""

import re

import numpy as np
import pytest
from helpers import DOWN, RIGHT, lake

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS

SUM = re.compile(r"← (\S+) \+ (\S+) × \((.+?)\) = ([^\s;]+)")


def line_of(env):
    return next(
        each for each in env.render().splitlines() if re.search(r"Q.?\(\d+,|No update", each)
    )


def after_one_update(agent, *step):
    env = fq.QValueOverlay(lake(render_mode="ansi"), agent)
    env.reset()
    env.step(DOWN)
    agent.update(*step)
    return line_of(env)


@pytest.mark.parametrize("name", [each for each in AGENTS if each != "random"])
def test_no_later_change_reaches_the_line_and_its_sum_is_right(name):
    env = lake("FrozenLake-v1", render_mode="ansi", max_episode_steps=6)
    agent = AGENTS[name](env, seed=0, initial_q=np.random.default_rng(0).random((16, 4)))
    env = fq.QValueOverlay(env, agent)
    state, _ = env.reset(seed=0)
    sums = 0
    for _ in range(40):
        action = agent.get_action(state)
        before, (state, reward, terminated, truncated, _) = state, env.step(action)
        agent.update(before, action, reward, terminated, state)
        if terminated or truncated:
            agent.decay_epsilon()
        line, update = line_of(env), agent.last_update
        if "new" in update.numbers and name not in ("double-q", "model-based"):
            assert update.numbers["new"] == agent.q[update.state, update.action]
        agent.discount, agent.learning_rate = 1.5 - agent.discount, 0.9 - agent.learning_rate
        agent.q += 0.01
        for setting in {"trace_decay", "planning_steps"} & vars(agent).keys():
            setattr(agent, setting, type(getattr(agent, setting))(not getattr(agent, setting)))
        assert line_of(env) == line
        if found := SUM.search(line.replace("−", "-")):
            old, alpha, error, new = (eval(x.replace("×", "*")) for x in found.groups())
            assert old + alpha * error == pytest.approx(new, abs=0.02)
            sums += 1
        if terminated or truncated:
            state, _ = env.reset()
    assert sums >= 5 or name in ("sarsa-lambda", "dyna-q", "model-based")


@pytest.mark.parametrize(
    ("settings", "line"),
    [
        ({"discount": 0}, "0.50 + 0.50 × (0 + 0 × 0.80 − 0.50) = 0.25"),
        ({"learning_rate": 0}, "0.50 + 0 × (0 + 1 × 0.80 − 0.50) = 0.50"),
        ({"learning_rate": 0.001}, "0.5000 + 0.001 × (0 + 1 × 0.8000 − 0.5000) = 0.5003"),
        ({"learning_rate": 1e-15}, "0.500 + 10⁻¹⁵ × (0 + 1 × 0.800 − 0.500) = 0.500 (+3.3×10⁻¹⁶)"),
    ],
)
def test_the_future_is_the_real_one_and_the_change_can_be_seen(settings, line):
    agent = fq.QLearningAgent(
        lake(), **{"learning_rate": 0.5, "discount": 1, "initial_q": 0.5} | settings
    )
    agent.q[4, RIGHT] = 0.8
    assert after_one_update(agent, 0, DOWN, 0, False, 4).strip() == f"Q(0, ↓) ← {line}"


@pytest.mark.parametrize("kind", [fq.QLearningAgent, fq.MonteCarloAgent])
@pytest.mark.parametrize("asks_the_parent", [False, True])
def test_with_a_step_size_of_ones_own_only_the_change_is_told(kind, asks_the_parent):
    class Bold(kind):
        def step_size(self, state, action):
            return 2 * super().step_size(state, action) if asks_the_parent else 0.5

    agent = Bold(lake(), learning_rate=0.25, initial_q=0)
    assert after_one_update(agent, 0, DOWN, 1, True, 4).strip() == "Q(0, ↓): 0.00 → 0.50"
