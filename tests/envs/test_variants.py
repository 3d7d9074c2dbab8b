import gymnasium as gym
import numpy as np
import pytest
from helpers import DOWN, IDS, RIGHT, UP, lake, trained

import gym_frozenq as fq
from gym_frozenq.lake.tiles import TILES
from gym_frozenq.rendering.art import DRAWINGS


@pytest.mark.parametrize("env_id", IDS)
def test_each_lake_can_be_won_and_is_learnt_by_default(env_id):
    env = gym.make(env_id)
    best = fq.evaluate(env, fq.solve(env))
    assert best.best_success >= 0.7
    assert best.mean_return >= env.spec.reward_threshold
    agent = trained(env, max(5000, 20 * env.observation_space.n))
    assert fq.evaluate(env, agent).success >= 0.95 * best.success


@pytest.mark.parametrize("env_id", [each for each in IDS if "Random" not in each])
def test_sampled_episodes_agree_with_evaluate(env_id):
    env, count = gym.make(env_id, max_episode_steps=30), 2000
    for agent in (fq.RandomAgent(env, seed=0), fq.QLearningAgent(env, learning_rate=0, epsilon=0)):
        agent.q = fq.solve(env, 0.8).q - 1e-9 * np.arange(4)  # no ties left to break
        exact = fq.evaluate(env, agent)
        seen = fq.train(env, agent, count, seed=1, progress=False, compiled=False)
        samples = [seen.outcomes == name for name in ("goal", "hole", "timeout")] + [
            seen.returns,
            seen.lengths,
        ]
        figures = [exact.success, exact.hole, exact.timeout, exact.mean_return, exact.mean_length]
        for sample, figure in zip(samples, figures, strict=True):
            assert sample.mean() == pytest.approx(figure, abs=4 * sample.std() / count**0.5 + 0.003)


def test_random_lakes_need_exploration():
    env = lake("Random16x16-v0")
    from_zeros = trained(env, 3000, initial_q=0, epsilon=0.1)
    assert fq.evaluate(env, from_zeros).success == 0
    assert fq.evaluate(env, trained(env, 3000)).success == 1


def test_map_seed_fixes_the_map_and_the_overlay_follows_a_new_one():
    env, other = (lake("Random8x8-v0", render_mode="rgb_array", **k) for k in ({}, {"map_seed": 5}))
    assert np.array_equal(env.unwrapped.desc, lake("Random8x8-v0").unwrapped.desc)
    assert env.unwrapped.P != other.unwrapped.P
    env, other = (fq.QValueOverlay(each, np.zeros((64, 4)), view="error") for each in (env, other))
    for each in (env, other):
        each.reset()
        each.render()
    env.reset(options={"map_seed": 5})
    other.reset()
    assert env.unwrapped.P == other.unwrapped.P
    assert np.array_equal(env.render(), other.render())


def test_wind_makes_the_obvious_move_wrong():
    windy, calm = lake("Windy-v0"), lake("Windy-v0", wind_strength=0)
    start, _ = windy.reset()
    assert (fq.solve(calm).policy[start], fq.solve(windy).policy[start]) == (RIGHT, UP)
    assert (
        fq.evaluate(windy, fq.solve(calm)).success
        < 0.5
        < 0.85
        < fq.evaluate(windy, fq.solve(windy)).success
    )


def test_the_discount_decides_on_thin_ice():
    env = lake("ThinIce-v0")
    hasty, patient = fq.solve(env, 0.9), fq.solve(env, 0.99)
    assert (hasty.policy[0], patient.policy[0]) == (RIGHT, DOWN)
    assert hasty.v[0] == pytest.approx(0.75 * 0.9**3)
    assert patient.v[0] == pytest.approx(0.99**9)


@pytest.mark.parametrize("settings", [{}, {"epsilon": 0.1}])
def test_q_learning_hugs_the_cliff_and_sarsa_keeps_away(settings):
    env = lake("Cliff-v0")
    for seed in range(5):
        bold, wary = (
            fq.evaluate(env, trained(env, 3000, kind, seed, **settings))
            for kind in (fq.QLearningAgent, fq.SarsaAgent)
        )
        assert bold.success == wary.success == 1
        assert bold.mean_length == env.unwrapped.ncol + 1 < wary.mean_length


def test_every_tile_has_a_drawing_of_its_own():
    assert DRAWINGS.keys() == TILES.keys()
    frames = {fq.make_lake([f"SG{letter}"]).unwrapped.draw_frame().tobytes() for letter in TILES}
    frames |= {
        fq.make_lake(["SGF"], wind=wind).unwrapped.draw_frame().tobytes() for wind in range(4)
    }
    assert len(frames) == len(TILES) + 4
