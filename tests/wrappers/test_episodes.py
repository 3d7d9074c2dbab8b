"""Our wrappers count episodes as Gymnasium's own statistics do."""

import gymnasium as gym
import numpy as np
import pytest

import gym_frozenq as fq
from gym_frozenq.wrappers.episodes import EpisodeCounter


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("resets_itself", [False, True])
def test_the_log_the_overlay_and_the_recorder_agree_with_gymnasium(seed, resets_itself):
    lake = gym.make(
        "FrozenQ/FrozenLake-v1",
        reward_schedule=(5, -3, -1),
        max_episode_steps=6,
        render_mode="rgb_array",
    )
    stock = gym.wrappers.RecordEpisodeStatistics(lake, buffer_length=1000)
    overlay = fq.QValueOverlay(
        gym.wrappers.Autoreset(stock) if resets_itself else stock, np.zeros((16, 4))
    )
    recorder = fq.RecordGif(overlay, "gifs", episode_trigger=lambda number: False)
    env, rng = fq.LogRewards(recorder, "monitor.csv"), np.random.default_rng(seed)
    env.reset(seed=seed)
    while stock.episode_count < 20:
        *_, terminated, truncated, _ = env.step(int(rng.integers(4)))
        shown = overlay.scene().overlay
        assert (shown.steps, shown.total_reward) == (stock.episode_lengths, stock.episode_returns)
        if (terminated or truncated) and not resets_itself:
            env.reset()
    env.close()
    log = fq.read_log("monitor.csv")
    assert log.returns.tolist() == list(stock.return_queue)
    assert log.lengths.tolist() == list(stock.length_queue)
    assert recorder.step_id + 1 == sum(stock.length_queue)
    assert recorder.episode_id == overlay.episode == 20 - resets_itself


def test_an_episode_is_reported_once_and_only_if_it_had_a_step():
    counter, rows = EpisodeCounter(), []
    counter.record = lambda row, info: rows.append(row)
    counter.start()
    counter.start()
    counter.total, counter.length = 1, 3
    counter.end("goal", {})
    counter.end("timeout", {})
    counter.start()
    counter.length = 2
    counter.start()
    counter.abandon()
    assert rows == [(1.0, 3, "goal"), (0.0, 2, "abandoned")]
