import csv
import itertools
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from helpers import DOWN, LEFT, RIGHT, ROOT, TO_THE_GOAL, lake, walk

import gym_frozenq as fq

FIXTURE = ROOT / "tests/fixtures/format-1.monitor.csv"


class Telling(gym.Wrapper):
    note = None

    def step(self, action):
        *result, info = self.env.step(action)
        return *result, {**info, "note": self.note}


def test_rows_are_flushed_in_monitor_format():
    env = fq.LogRewards(
        lake(max_episode_steps=6), "run/monitor.csv", info_keywords=["move", "absent"]
    )
    for actions in (TO_THE_GOAL, [DOWN], [DOWN, RIGHT, LEFT], [LEFT] * 9):
        walk(env, actions)
    first, header, *_ = Path("run/monitor.csv").read_text().splitlines()
    assert (first[0], json.loads(first[1:])["env_id"]) == ("#", "FrozenQ/Classroom-v0")
    assert header == "r,l,t,outcome,move,absent"
    table = pd.read_csv("run/monitor.csv", skiprows=1)
    assert table[["r", "l", "outcome", "move"]].to_numpy().tolist() == [
        [1, 6, "goal", 2],
        [0, 2, "hole", 2],
        [0, 6, "timeout", 0],
    ]
    assert table.t.is_monotonic_increasing
    assert (env.episodes, env.success_rate, env.mean_return, env.mean_length) == pytest.approx(
        (3, 1 / 3, 1 / 3, 14 / 3)
    )


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_wrappers_stack_in_any_order(order):
    wrappers = [
        lambda env: fq.LogRewards(env, "monitor.csv"),
        lambda env: fq.RecordGif(env, "gifs", episode_trigger=lambda n: n == 1),
        lambda env: fq.QValueOverlay(env, {}, cell_size=20),
        gym.wrappers.RecordEpisodeStatistics,
    ]
    env = lake("FrozenLake-v1", render_mode="rgb_array", reward_schedule=(1, -1, -0.01))
    for each in order:
        env = wrappers[each](env)
    history = fq.train(env, fq.RandomAgent(env, seed=0), 8, seed=sum(order[:2]), progress=False)
    log = fq.read_log("monitor.csv")
    assert (
        log.returns.tolist()
        == history.returns.tolist()
        == list(env.get_wrapper_attr("return_queue"))
    )
    assert (log.lengths.tolist(), log.outcomes.tolist()) == (
        history.lengths.tolist(),
        history.outcomes.tolist(),
    )
    assert len(list(Path("gifs").iterdir())) == 1


def test_any_env():
    walk(fq.LogRewards(gym.make("CartPole-v1"), "monitor.csv"), [0] * 11)
    assert fq.read_log("monitor.csv").outcomes.tolist() == ["terminated"]


def test_an_earlier_log_is_never_touched(caplog):
    walk(fq.LogRewards(lake(), "monitor.csv"), TO_THE_GOAL)
    before = Path("monitor.csv").read_bytes()
    env = fq.LogRewards(lake(), "monitor.csv")
    env.close()
    walk(env, [DOWN, RIGHT])
    assert Path("monitor.csv").read_bytes() == before
    assert fq.read_log(env.path).outcomes.tolist() == ["hole"]
    assert env.path.name == "2.monitor.csv"
    assert "2.monitor.csv" in caplog.text


NOTES = ["=1+1", "+x", "-x", "@x", "\t=x", " =x", "'quoted", 'a,"b"\nc', "x;=1", "ñ", "}", "plain"]


def test_text_stays_text_and_reads_back():
    inner = Telling(lake())
    env = fq.LogRewards(inner, "monitor.csv", info_keywords=["note"])
    for inner.note in [*NOTES, -1.5]:
        walk(env, [DOWN, RIGHT])
    with Path("monitor.csv").open(newline="", encoding="utf-8") as file:
        *texts, number = (row[4] for row in list(csv.reader(file))[2:])
    assert not any(text.strip()[0] in "=+-@" for text in texts)
    assert number == "-1.5"
    assert fq.read_log("monitor.csv").info["note"] == [*NOTES, "-1.5"]


def test_a_log_cut_anywhere_reads_up_to_the_cut():
    inner = Telling(lake())
    env = fq.LogRewards(inner, "monitor.csv", info_keywords=["note"])
    ends = [env.path.stat().st_size]
    for inner.note in NOTES:
        walk(env, [DOWN, RIGHT])
        ends.append(env.path.stat().st_size)
    for size in range(ends[0], ends[-1]):
        Path("cut.csv").write_bytes(env.path.read_bytes()[:size])
        assert (
            fq.read_log("cut.csv").info["note"] == NOTES[: np.searchsorted(ends, size, "right") - 1]
        )


@pytest.mark.parametrize(
    "save",
    [
        str,
        str.rstrip,
        lambda t: "".join(",".join(line.split(",")[::-1]) + "\n" for line in t.splitlines()[1:]),
        str.upper,
        lambda t: t.replace("\n", "\r\n\r\n"),
        lambda t: "\ufeffMy run\n" + t,
        lambda t: t.replace(",", ";").replace(".", ","),
        lambda t: t.replace(",", "\t"),
    ],
)
def test_a_format_1_log_always_opens_however_it_was_saved(save):
    Path("log.csv").write_bytes(save(FIXTURE.read_text()).encode())
    log = fq.read_log("log.csv")
    assert log.returns.tolist() == [0.5, -1.1, -0.6]
    assert (log.lengths.tolist(), log.outcomes.tolist()) == ([6, 2, 6], ["goal", "hole", "timeout"])


def test_stable_baselines_logs_open_and_other_files_are_named():
    Path("sb3.csv").write_text('#{"t_start": 12.5, "env_id": "X-v0"}\nr,l,t\n1.0,6,0.25\n')
    log = fq.read_log("sb3.csv")
    assert (log.t_start, log.env_id, log.times.tolist()) == (12.5, "X-v0", [0.25])
    Path("other.csv").write_text("a,b\n1,2\n")
    with pytest.raises(ValueError, match=r"other.csv.*header"):
        fq.read_log("other.csv")
    Path("newer.csv").write_text(FIXTURE.read_text().replace('format": 1', 'format": 2'))
    with pytest.raises(ValueError, match="newer gym-frozenq"):
        fq.read_log("newer.csv")
