"""Boards of states that are made of parts, and the map alone."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Dict, Discrete, MultiDiscrete
from helpers import decode, lake
from matplotlib.figure import Figure

import gym_frozenq as fq


class Still(gym.Env):
    action_space = Discrete(3)

    def __init__(self, space):
        self.observation_space = space


def texts_of(ax, *wanted):
    return [each.get_position() for each in ax.texts if each.get_text() in wanted]


def test_a_blackjack_state_is_drawn_at_its_labels():
    env, q = gym.make("Blackjack-v1"), np.zeros((32, 11, 2, 2))
    q[..., 0], q[18, 1, 1, 1] = 0.5, 2  # stick, but hit a soft 18 against an ace
    ax = fq.plot.policy(env, q, ax=Figure().subplots())
    ((x, y),), (_, (title, _)) = texts_of(ax, "H"), texts_of(ax, "No usable ace", "Usable ace")
    assert len(texts_of(ax, "S")) == 18 * 10 + 10 * 10 - 1
    assert (x, y) == pytest.approx((texts_of(ax, "A")[1][0], texts_of(ax, "18")[1][1]), abs=4)
    assert texts_of(ax, "A")[1][0] < title < texts_of(ax, "10")[-1][0]
    assert len(texts_of(ax, "Dealer's card", "Player's sum", "H: Hit")) == 5

    overlay = fq.QValueOverlay(env, q, view="policy")
    frame, size = overlay.draw_still(), overlay.board_place.size
    hit, right, below = (
        tuple(frame[int(y) + down * size - size // 2, int(x) + across * size - size // 3])
        for across, down in ((0, 0), (1, 0), (0, 1))
    )
    assert hit != right == below


def test_the_largest_parts_make_the_board():
    space = Dict(key=Discrete(2), row=Discrete(3, start=5), column=Discrete(4))
    v = np.arange(24.0).reshape(2, 3, 4) + 100.25
    state = {"key": 1, "row": 6, "column": 2}
    ax = fq.plot.board(Still(space), v, mark=[state], ax=Figure().subplots())
    ((x, y),) = texts_of(ax, "118.2", "118")
    assert (x, y) == pytest.approx((texts_of(ax, "2")[1][0], texts_of(ax, "6")[1][1]), abs=15)
    assert len(texts_of(ax, "key = 0", "key = 1", "row", "column")) == 6
    plain = fq.plot.board(Still(space), v, ax=Figure().subplots())
    assert len(ax.patches) == len(plain.patches) + 4  # the mark's edges


def test_of_too_many_panels_one_is_chosen():
    env = Still(MultiDiscrete([5, 6, 5, 6]))
    ax = fq.plot.policy(env, np.zeros((900, 3)), state=(3, 0, 4, 0), ax=Figure().subplots())
    assert {x.get_text() for x in ax.texts if "," in x.get_text()} == {
        "panels: obs[0], obs[2]",
        "3, 4",
    }


def test_the_overlay_follows_a_hand_until_it_is_bust():
    env = fq.QValueOverlay(gym.make("Blackjack-v1"), {}, view="policy", cell_size=12)
    (total, card, ace), _ = env.reset(seed=0)
    assert divmod(env.scene().cell, 22) == (2 + 21 - total, card + 11 * ace)
    while not (result := env.step(1))[2]:
        pass
    assert (env.scene().cell, env.draw_frame().ndim) == (None, 3)
    assert f"({result[0][0]}, " in env.scene().overlay.step.event


def test_the_map_needs_no_table_and_gives_none_away():
    env, best = lake(render_mode="ansi"), fq.solve(lake())
    alone = fq.QValueOverlay(env, view="map")
    assert np.array_equal(alone.draw_still(), fq.QValueOverlay(env, best, view="map").draw_still())
    assert alone.draw_still().shape == (544, 544, 3)
    ax = fq.plot.board(env, view="map", ax=Figure().subplots())
    assert {each.get_text() for each in ax.texts} == {*map(str, range(16)), "S", "+1"}
    told = fq.QValueOverlay(env, best, view="map")
    told.reset()
    assert "F H F F" in told.render() and "↓" not in told.render()
    assert len(decode(fq.animate(env, best, "walk.gif", view="map", cell_size=20))[0]) == 7
    with pytest.raises(ValueError, match="q is None"):
        fq.plot.board(env)
