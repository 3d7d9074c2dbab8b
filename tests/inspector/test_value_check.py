"""The values here come from plain loops over Gymnasium's `P`."""

import json

import gymnasium as gym
import numpy as np
import pytest

import gym_frozenq as fq
from gym_frozenq.analysis.observed import Observed
from gym_frozenq.inspector.judging import judge

TAXI = next(name for name in gym.registry if name.startswith("Taxi-"))
CLIFF = next(name for name in gym.registry if name.startswith("CliffWalking-"))


def planned(env, discount, policy=None, *, sweeps=600, reads_done=True):
    table = env.unwrapped.P
    size, count = len(table), len(table[0])
    rows = [(s * count + a, *way) for s in table for a in table[s] for way in table[s][a]]
    pair, chance, after, reward, done = map(np.array, zip(*rows, strict=True))
    v = np.zeros(size)
    for _ in range(sweeps):
        future = discount * v[after] * ~(done & reads_done)
        q = np.bincount(pair, chance * (reward + future)).reshape(size, count)
        v = q.max(axis=1) if policy is None else (policy * q).sum(axis=1)
    return v


def judged(env, v, discount, **facts):
    judgement = judge(env, fq.Values(v), Observed(discount=discount, **facts))
    json.dumps(judgement.figures(), allow_nan=False)
    return judgement


def kinds(judgement):
    return [each.kind for each in judgement.findings]


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("discount", [0.9, 0.99, 1.0])
def test_optimal_values_are_known_with_or_without_their_discount(discount, is_named):
    env = gym.make("FrozenLake-v1")
    judgement = judged(env, planned(env, discount), discount if is_named else None)
    assert judgement.lines()[0] == f"These are the optimal values, for γ = {discount:g}."
    assert judgement.discount == discount


def test_a_discounted_reward_shows_as_a_gap():
    env = gym.make("FrozenLake-v1")
    judgement = judged(env, 0.9 * planned(env, 0.9), 0.9)
    assert "V(14) is 0.5751, and the optimum is 0.6390" in judgement.lines()[0]
    assert judgement.figures()["values"]["state"] == 14


def test_a_gap_is_not_claimed_for_a_discount_that_was_not_found():
    env = gym.make("FrozenLake-v1")
    assert judged(env, 0.9 * planned(env, 0.9), None).gap is None


@pytest.mark.parametrize("name", ["FrozenLake-v1", CLIFF])
@pytest.mark.parametrize("seed", range(4))
def test_the_true_values_of_any_policy_are_never_accused(name, seed):
    env, rng = gym.make(name), np.random.default_rng(seed)
    size = env.observation_space.n
    policies = {
        "random": np.full((size, 4), 0.25),
        "other": np.eye(4)[rng.integers(4, size=size)],
        None: rng.dirichlet(np.ones(4), size),
    }
    for target, policy in policies.items():
        judgement = judged(env, planned(env, 0.9, policy, sweeps=150), 0.9)
        assert judgement.findings == []
        assert judgement.gap.target == target or not target
        assert "Its policy has" not in str(judgement.lines())


def test_predicted_values_are_compared_with_the_policy_that_was_followed():
    env = gym.make("FrozenLake-v1")
    counts = np.tile([10, 30, 50, 10], (16, 1))
    true = planned(env, 0.9, counts / 100)
    noisy = true + 0.6 * (np.arange(16) == 14)  # above the optimum, as a large α can leave it
    judgement = judged(env, noisy, 0.9, is_learnt=True, action_counts=counts)
    assert judgement.gap[:3] == ("followed", 0.9, 14)
    assert (judgement.gap.true_value, judgement.findings) == (pytest.approx(true[14]), [])


@pytest.mark.parametrize("name", [TAXI, CLIFF])
def test_a_future_after_the_end(name):
    env = gym.make(name)
    assert kinds(judged(env, planned(env, 1, reads_done=False), 1.0)) == ["runaway"]
    # On the cliff that gives −10 everywhere, which is also what pushing at a wall is worth.
    discounted = judged(env, planned(env, 0.9, reads_done=False), 0.9)
    assert kinds(discounted) == ["future_after_end"] * (name == TAXI)
    assert kinds(judged(env, planned(env, 1), 1.0)) == []


def test_large_true_values_do_not_run_away():
    env = gym.make(CLIFF)
    policy = np.tile([0.3, 0.35, 0.25, 0.1], (48, 1))
    values = planned(env, 1, policy, sweeps=8000)
    assert (values.min() < -1000, kinds(judged(env, values, 1.0))) == (True, [])
    sampled = values * np.random.default_rng(0).uniform(0.5, 1.5, 48)
    assert kinds(judged(env, sampled, 1.0, is_learnt=True)) == []


def test_values_that_overflowed():
    env = gym.make("FrozenLake-v1")
    with np.errstate(all="ignore"):
        assert kinds(judged(env, np.full(16, np.inf), 1.0)) == ["runaway"]


def test_a_discount_of_1_is_a_finding_only_where_it_harms_the_policy():
    for is_slippery, expected in ((True, []), (False, ["undiscounted"])):
        env = gym.make("FrozenLake-v1", is_slippery=is_slippery)
        assert kinds(judged(env, planned(env, 1), 1.0)) == expected


def test_values_planned_on_a_model_from_random_steps_are_compared_with_the_optimum():
    env = gym.make("FrozenLake-v1")
    rough = planned(env, 0.99) * np.random.default_rng(0).uniform(0.9, 1.1, 16)
    judgement = judged(env, rough, 0.99, is_learnt=True, action_counts=np.ones((16, 4), int))
    assert judgement.lines()[0].startswith("Compared with the optimal values")
