"""Ways of writing a program that are common in public, and that once misled the report."""

from importlib import import_module

import pytest

import gym_frozenq as fq
from gym_frozenq.inspector import old_gym

TWO_TABLES = """
import gymnasium as gym, numpy as np
rng = np.random.default_rng(0)
env = gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], is_slippery=False)
first, second = np.zeros((9, 4)), np.zeros((9, 4))
def train(Q, moves):
    for _ in range(60):
        s, done = env.reset()[0], False
        while not done:
            a = int(rng.choice(moves[s]))
            after, r, ended, cut, _ = env.step(a)
            Q[s, a] += 0.5 * (r + 0.9 * Q[after].max() - Q[s, a])
            s, done = after, ended or cut
train(first, [[1]] + [[1, 2]] * 8)
train(second, [[2]] + [[1, 2]] * 8)
"""
PLAY = """
arrows = {name}.argmax(axis=1)
for _ in range(7):
    s, done = env.reset()[0], False
    while not done:
        s, r, ended, cut, _ = env.step(arrows[s])
        done = ended or cut
"""
STALE_START = """
import gymnasium as gym, numpy as np
rng, env, Q = np.random.default_rng(0), gym.make("FrozenLake-v1"), np.full((16, 4), 0.1)
env.reset(seed=0)
for _ in range(100):
    s, done = env.reset()[0], False
    while not done:
        a = int(rng.integers(4))
        after, r, ended, cut, _ = env.step(a)
        Q[s, a] += 0.9 * (r + 0.9 * Q[after].max() * (not ended) - Q[s, a])
        s, done = after if rng.random() < 0.5 else s, ended or cut
"""


def entries_of(source):
    with fq.enrich() as seen:
        exec(source, {"__name__": "lesson"})
    return seen.entries


@pytest.mark.parametrize(("name", "episodes"), [("first", [67, 60]), ("second", [60, 67])])
def test_a_test_loop_belongs_to_the_table_whose_actions_it_takes(name, episodes):
    entries = entries_of(TWO_TABLES + PLAY.format(name=name))
    assert [each.episodes for each in entries] == episodes


def test_unfinished_learning_is_not_blamed_where_other_entries_change():
    (entry,) = entries_of(STALE_START)
    told = "\n".join(entry.lines())
    assert "other entries change" in told and "check your update" in told
    assert "not finished" not in told


def test_old_blackjack_has_cards_before_its_first_reset():
    old_gym.install("en", "0.21")
    try:
        env = import_module("gym.envs.toy_text.blackjack").BlackjackEnv()
        assert len(env.player) == len(env.dealer) == 2
        assert env.step(False)[2]
    finally:
        old_gym.uninstall()
