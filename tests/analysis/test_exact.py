import math

import gymnasium as gym
import numpy as np
import pytest
from helpers import CLASSROOM, any_map, lake

import gym_frozenq as fq

REFERENCE = [
    ({"desc": CLASSROOM, "is_slippery": False}, 0.950990, 1, 1, 0.046381),
    ({}, 0.542026, 0.740165, 0.744190, 0.013940),
    ({"map_name": "8x8", "max_episode_steps": 200}, 0.414640, 0.862955, 0.913220, 0.001901),
]


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "FrozenQ/FrozenLake-v1"])
@pytest.mark.parametrize("row", REFERENCE)
def test_reference_values_through_wrappers(env_id, row):
    env = fq.LogRewards(gym.wrappers.RecordEpisodeStatistics(gym.make(env_id, **row[0])), "m.csv")
    solution = fq.solve(env)
    best, random = fq.evaluate(env, solution.q), fq.evaluate(env, fq.RandomAgent(env))
    assert (solution.v[0], best.success, best.best_success, random.success) == pytest.approx(
        row[1:], abs=1e-6
    )


def backup(table, worth):
    """One step of the Bellman equation, straight from P."""
    return np.array(
        [[sum(p * worth(*rest) for p, *rest in table[s][a]) for a in range(4)] for s in table]
    )


@pytest.mark.filterwarnings("ignore:The goal is unreachable")
@pytest.mark.parametrize("seed", range(16))
def test_against_plain_recursion_on_any_lake(seed):
    rng = np.random.default_rng(seed)
    rows = any_map(rng, "FFFFHTW") if seed else fq.random_map(15, p=0.95, seed=0)
    rewards, limit = tuple(rng.normal(size=3)), int(rng.integers(1, 30))
    env = fq.make_lake(
        rows,
        is_slippery=seed % 3 != 1,
        wind=[None, 1][seed % 2],
        reward_schedule=rewards,
        max_episode_steps=limit,
    )
    solution, q = fq.solve(env, 0.9), rng.random((env.observation_space.n, 4))
    result = fq.evaluate(env, q)
    table, tiles, start = env.unwrapped.P, "".join(rows), env.unwrapped.initial_state_distrib
    np.testing.assert_allclose(
        backup(table, lambda s, r, d: r + 0.9 * solution.v[s] * (not d)), solution.q, atol=1e-8
    )

    def over_time(gain, greedy=True):
        v = np.zeros(len(q))
        for _ in range(limit):
            values = backup(table, lambda s, r, d, v=v: gain(s, r, d) + v[s] * (not d))
            v = values[range(len(q)), q.argmax(axis=1)] if greedy else values.max(axis=1)
        return pytest.approx(start @ v, abs=1e-9)

    assert result.success == over_time(lambda s, r, d: tiles[s] == "G")
    assert result.best_success == over_time(lambda s, r, d: tiles[s] == "G", greedy=False)
    assert result.hole == over_time(lambda s, r, d: d and tiles[s] != "G")
    assert result.mean_return == over_time(lambda s, r, d: r)
    assert result.mean_length == over_time(lambda s, r, d: 1)
    assert result.success + result.hole + result.timeout == pytest.approx(1)


def test_tiny_values_far_from_the_goal_are_still_right():
    env = fq.make_lake("S" + "F" * 2999 + "G", is_slippery=False)
    assert fq.solve(env).v[0] == pytest.approx(0.99**2999, rel=1e-9, abs=0)
    assert fq.evaluate(env, fq.solve(env)).mean_length == 3000


def test_no_discount_and_no_time_limit():
    env = lake("FrozenLake-v1", max_episode_steps=-1)
    solution = fq.solve(env, 1)
    result = fq.evaluate(env, np.eye(4)[solution.policy])
    assert (solution.v[0], result.success, result.best_success) == pytest.approx([14 / 17] * 3)
    assert fq.evaluate(lake(), np.eye(4)[fq.solve(lake(), 1).policy]).mean_length == 6
    stuck = fq.evaluate(lake("Cliff-v0", max_episode_steps=-1), np.zeros((48, 4)))
    assert (stuck.timeout, stuck.mean_length, stuck.mean_return) == (1, math.inf, -math.inf)
    with pytest.raises(ValueError, match="do not settle"):
        fq.solve(lake(reward_schedule=(1, 0, 1)), 1)


def test_a_reward_transform_counts_but_success_is_still_the_goal():
    env = gym.wrappers.TransformReward(lake(), lambda reward: reward - 0.1)
    result = fq.evaluate(env, fq.solve(lake()))
    assert (result.success, result.mean_return) == pytest.approx((1, 0.4))


def test_other_envs_are_refused():
    with pytest.raises(ValueError, match="lists its transitions in P"):
        fq.solve(gym.make("CartPole-v1"))


def by_linear_programming(table, worth):
    """The least V ≥ 0 that is at least its own backup: the optimum, where no reward is < 0."""
    from scipy.optimize import linprog

    rows, bounds = [], []
    for state, by_action in table.items():
        for outcomes in by_action.values():
            rows.append(-np.eye(len(table))[state])
            for chance, after, _, done in outcomes:
                rows[-1][after] += chance * (not done)
            bounds.append(-sum(chance * worth(reward) for chance, _, reward, _ in outcomes))
    return linprog(np.ones(len(table)), rows, bounds, bounds=(0, None)).x


@pytest.mark.parametrize(
    ("side", "rate"), [(6, 1 / 3), (8, 0.6), (12, 1 / 3), (12, 0.8), (20, 0.8)]
)
@pytest.mark.parametrize("seed", range(3))
def test_no_time_limit_against_linear_programming(side, rate, seed):
    env = fq.make_lake(fq.random_map(side, seed=seed), success_rate=rate, max_episode_steps=-1)
    solution = fq.solve(env, 1)
    result = fq.evaluate(env, solution)
    figures = (solution.v[0], result.success, result.best_success, result.value, result.best_value)
    assert figures == pytest.approx([figures[0]] * 5, abs=1e-8)
    # The program's own tolerance lets it miss gains that take millions of steps to collect.
    assert -1e-6 < solution.v[0] - by_linear_programming(env.unwrapped.P, float)[0] < 1e-3
    assert result.success + result.hole + result.timeout == pytest.approx(1)


def test_no_discount_where_never_ending_is_best_or_unavoidable():
    idle = fq.solve(lake(reward_schedule=(-1, -1, 0)), 1)
    assert (idle.v[0], fq.evaluate(lake(), idle).timeout) == (0, 1)
    pocket = fq.make_lake(["SGWF"], reward_schedule=(1, 0, -1), is_slippery=False)
    assert fq.solve(pocket, 1).v.tolist() == [1, 0, 0, -math.inf]
    assert fq.solve(lake(), 0.99999).v[0] == pytest.approx(0.99999**5, rel=1e-12)
