"""Analysis of envs unlike a lake, against dense linear algebra and worked numbers."""

import itertools
import math
import subprocess
import sys
import tracemalloc

import gymnasium as gym
import numpy as np
import pytest
from helpers import lake

import gym_frozenq as fq
from gym_frozenq import progress
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.analysis.evaluation import evaluate_chain
from gym_frozenq.analysis.markov_chain import MarkovChain
from gym_frozenq.analysis.solving import solve_model
from gym_frozenq.lake.actions import numbered_actions
from gym_frozenq.lake.outcomes import GOES_ON, LOST, TRUNCATED, WON
from gym_frozenq.mdp.layout import ListLayout
from gym_frozenq.mdp.model import Model
from gym_frozenq.mdp.p_table import from_p_table
from gym_frozenq.training.jit.kernel_arrays import kernel_arrays


def model_of(table, limit=None, endings=None):
    size, count = len(table), len(table[0])
    layout = ListLayout.of(np.ones(size, bool), numbered_actions(count))
    seen = None if endings is None else np.array(endings, np.uint8)
    return Model(layout, from_p_table(table, size, count), np.eye(1, size)[0], limit, seen)


def evaluated(model, policy, discount=0.99):
    chances = policy if np.ndim(policy) == 2 else np.eye(model.dynamics.n_actions)[policy]
    return evaluate_chain(MarkovChain(model, chances), discount)


def random_table(rng, size, count, most=4):
    """Actions have few outcomes, or one for each state. The first of them may end the episode."""

    def outcomes():
        many = size if rng.random() < 2 / size else rng.integers(2, most + 1)
        columns = rng.dirichlet(np.ones(many)), rng.integers(size, size=many), rng.normal(size=many)
        return [
            (*each, n == 0 and each[0] < 0.3) for n, each in enumerate(zip(*columns, strict=True))
        ]

    def ending(listed):  # so that every policy ends
        return [(0.99 * p, *rest) for p, *rest in listed] + [(0.01, 0, 1.0, True)]

    return [[ending(outcomes()) for _ in range(count)] for _ in range(size)]


def matrices(table):
    moves = np.zeros((len(table), len(table[0]), len(table)))
    rewards = np.zeros(moves.shape[:2])
    for state, action in np.ndindex(rewards.shape):
        for chance, after, reward, done in table[state][action]:
            moves[state, action, after] += chance * (not done)
            rewards[state, action] += chance * reward
    return moves, rewards


def chain(size, slip=0.0, step=0.0, left=None):
    """Action 0 goes left and 1 right. The last state pays 1, and the left wall may pay `left`."""

    def landing(chance, state):
        if state == size - 1:
            return chance, state, 1.0, True
        return (
            (chance, 0, left, True) if state < 0 and left else (chance, max(state, 0), step, False)
        )

    rows = [
        [[landing(1 - slip, state + way), landing(slip, state - way)] for way in (-1, 1)]
        for state in range(size - 1)
    ]
    return [*rows, [[(1.0, size - 1, 0.0, True)]] * 2]


@pytest.mark.parametrize("discount", [0.9, 0.9995, 1])
@pytest.mark.parametrize(("size", "count"), [(1, 100), (2, 1), (7, 3), (40, 5), (200, 2)])
def test_random_envs_against_dense_linear_algebra(size, count, discount):
    rng = np.random.default_rng([size, int(discount * 1e4)])
    table = random_table(rng, size, count)
    (moves, rewards), limit = matrices(table), int(rng.integers(1, 40))
    solution = solve_model(model_of(table), discount)
    chosen = np.arange(size), solution.policy
    values = np.linalg.solve(np.eye(size) - discount * moves[chosen], rewards[chosen])
    np.testing.assert_allclose(solution.q, rewards + discount * moves @ values, atol=1e-7)
    np.testing.assert_allclose(solution.v, values, atol=1e-7)

    policy = rng.dirichlet(np.ones(count), size)
    step, paid = np.einsum("sa,san->sn", policy, moves), (policy * rewards).sum(axis=1)
    model = model_of(table)
    result, visits = evaluated(model, policy, discount), np.linalg.inv(np.eye(size) - step)[0]
    assert (result.mean_return, result.mean_length) == pytest.approx((visits @ paid, visits.sum()))
    assert result.value == pytest.approx(np.linalg.solve(np.eye(size) - discount * step, paid)[0])
    walk = MarkovChain(model, policy)
    np.testing.assert_allclose(walk.occupancy[0], visits[walk.states])

    here, total, best = np.eye(size)[0], 0.0, np.zeros(size)
    for _ in range(limit):
        here, total, best = here @ step, total + here @ paid, (rewards + moves @ best).max(axis=1)
    result = evaluated(model_of(table, limit), policy)
    figures = result.mean_return, result.timeout, result.best_return
    assert figures == pytest.approx((total, here.sum(), best[0]))


@pytest.mark.parametrize("seed", range(30))
def test_no_discount_against_trying_every_policy(seed):
    """Walks may idle, pay for ever or earn for ever. A discount very near 1 shows which."""
    rng = np.random.default_rng(seed)

    def outcomes():
        rewards, many = [0, 0, 0, -1, -3, *[0.7] * (seed % 2)], rng.integers(1, 3)
        return [
            (1 / many, rng.integers(5), rng.choice(rewards), rng.random() < 0.1)
            for _ in range(many)
        ]

    table = [[outcomes(), outcomes()] for _ in range(5)]
    moves, rewards = matrices(table)
    policies = np.arange(5), list(itertools.product(range(2), repeat=5))
    systems = np.eye(5) - (1 - 1e-9) * moves[policies]
    best = np.linalg.solve(systems, rewards[policies][..., None])[..., 0].max(axis=0)
    if best.max() > 1e5 or best[0] < -1e5:
        with pytest.raises(ValueError, match="earn for" if best.max() > 1e5 else "pay for"):
            solve_model(model_of(table), 1)
    else:
        expected = np.where(best < -1e5, -np.inf, best)
        np.testing.assert_allclose(solve_model(model_of(table), 1).v, expected, atol=1e-4)


def test_a_walk_that_cannot_stop_earning_is_not_said_to_pay():
    bandit = model_of([[[(1.0, 0, arm / 100, False)] for arm in range(100)]])
    assert solve_model(bandit, 0.9998).v[0] == pytest.approx(0.99 / 0.0002)
    assert evaluated(bandit, [0]).best_return == math.inf
    with pytest.raises(ValueError, match="earn for ever"):
        solve_model(bandit, 1)


@pytest.mark.parametrize("step", [0, -1])
def test_the_best_policy_crosses_a_chain_that_is_too_long_for_floats(step):
    size = 3000  # 0.7 ** 3000 is 0, to a float
    model = model_of(chain(size, step=step))
    solution = solve_model(model, 0.7)
    fading = 0.7 ** np.arange(size - 2.0, -1, -1)
    exact = fading + step * (1 - fading) / 0.3
    np.testing.assert_allclose(solution.v[:-1], exact, rtol=1e-9, atol=1e-280)
    assert evaluated(model, solution.policy).mean_length == pytest.approx(size - 1)
    assert solve_model(model, 1).v[0] == pytest.approx(1 + step * (size - 2))


def test_a_far_reward_wins_over_a_near_one_all_along_a_chain():
    solution = solve_model(model_of(chain(3000, left=0.5)), 1)
    assert solution.v[:-1] == pytest.approx(1)
    assert solution.policy[:-1].all()


def test_a_slippery_chain_satisfies_the_bellman_equation_where_values_are_tiny():
    table = chain(4000, slip=0.2, left=0.01)
    v = solve_model(model_of(table), 0.99).v
    q = [[sum(p * (r + 0.99 * v[s] * (not d)) for p, s, r, d in x) for x in row] for row in table]
    assert 0 < v[:-1].min() < 1e-12
    np.testing.assert_allclose(np.max(q, axis=1), v, rtol=1e-9)


@pytest.mark.parametrize("size", [60, 400])
def test_a_walk_that_outlasts_what_floats_can_count_is_a_timeout(size):
    result = evaluated(model_of(chain(size, slip=0.1, step=-1)), [0] * size)
    assert (result.mean_length, result.mean_return) == (math.inf, -math.inf)
    assert (result.timeout, result.value) == pytest.approx((1, -100))


def test_memory_follows_the_transitions_when_one_action_can_land_anywhere(monkeypatch):
    from scipy.sparse import linalg

    size, factors, factor = 3000, [], linalg.splu
    table = chain(size)
    table[0][0] = [(1 / (size - 1), state, 0.0, False) for state in range(size - 1)]
    monkeypatch.setattr(
        linalg, "splu", lambda *x, **y: factors.append(factor(*x, **y)) or factors[-1]
    )
    tracemalloc.start()
    try:
        model = model_of(table)
        solution = solve_model(model, 0.99)
        result = evaluated(model, solution.policy)
        assert (result.value, result.best_return) == pytest.approx((solution.v[0], 1))
        assert tracemalloc.get_traced_memory()[1] < 8e6  # one padded array would take 144e6
    finally:
        tracemalloc.stop()
    assert solution.v[0] == pytest.approx(0.99 * solution.v[:-1].mean())
    assert max(each.nnz for each in factors) < 30 * size


def test_an_env_whose_states_lead_everywhere_is_never_factored(monkeypatch):
    table = random_table(np.random.default_rng(0), 3000, 1)
    monkeypatch.setattr("scipy.sparse.linalg.splu", None)
    model, values = model_of(table), np.zeros(3000)
    for _ in range(400):
        values = model.dynamics.backup(values, 1)[:, 0]
    assert evaluated(model, [0] * 3000).mean_return == pytest.approx(values[0], abs=1e-9)


@pytest.mark.parametrize(("limit", "timeout"), [(None, 0.4), (2, 0.55)])
def test_a_wrappers_truncations_are_timeouts(limit, timeout):
    # Each step goes on, wins, loses or is truncated. After two steps, 0.25 of the walks are left.
    table = [[[(0.5, 0, 0, False), (0.2, 0, 1, True), (0.1, 0, 0, True), (0.2, 0, 0, True)]]]
    result = evaluated(model_of(table, limit, [GOES_ON, WON, LOST, TRUNCATED]), [0])
    assert result.timeout == pytest.approx(timeout)
    assert result.success + result.hole + result.timeout == pytest.approx(1)


@pytest.mark.parametrize("limit", [-1, 20])
def test_a_truncating_wrapper_against_the_lake_inside_it(limit):
    class Rescue(gym.Wrapper):
        def step(self, action):
            state, reward, terminated, truncated, info = self.env.step(action)
            is_saved = terminated and not reward
            return state, reward, terminated and not is_saved, truncated or is_saved, info

    q = fq.solve(lake("FrozenLake-v1")).q
    bare = fq.evaluate(lake("FrozenLake-v1", max_episode_steps=limit), q)
    saved = fq.evaluate(Rescue(lake("FrozenLake-v1", max_episode_steps=limit)), q)
    assert bare.hole > 0.01
    assert (saved.hole, saved.timeout) == pytest.approx((0, bare.hole + bare.timeout))


def test_slow_analysis_has_a_bar_that_is_cleared(monkeypatch, capsys):
    fq.solve(lake("FrozenLake-v1"))
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "DELAY", 0)
    assert fq.solve(lake("FrozenLake-v1")).v[0] == pytest.approx(0.542026, abs=1e-6)
    out, bar = capsys.readouterr()
    assert (out, "Solving" in bar, "\n" in bar, bar.split("\r")[-2].strip()) == (
        "",
        True,
        False,
        "",
    )
    assert list(progress.progress(range(5), "progress.solving")) == [0, 1, 2, 3, 4]


def test_small_jobs_load_neither_scipy_nor_tqdm():
    code = """
import sys, gymnasium as gym, gym_frozenq as fq, gym_frozenq.progress
gym_frozenq.progress.DELAY = 60
for name in ("FrozenLake8x8-v1", "FrozenQ/Cliff-v0"):
    env = gym.make(name)
    fq.evaluate(env, fq.solve(env, 1)).value, fq.diagnose(env, fq.solve(env))
fq.solve(fq.make_lake(fq.random_map(100, p=0.9, seed=0)))
assert not {"scipy", "tqdm"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_one_action_that_can_land_anywhere_does_not_widen_all_the_others():
    env = fq.make_lake(fq.random_map(40, p=1, seed=0), is_slippery=False, max_episode_steps=5)
    env.unwrapped.P[0][0] = [(1 / 1599, state, 0.0, False) for state in range(1599)]
    assert len(kernel_arrays(EnvInfo(env).model).rewards) == 1600 * 4 + 1598
