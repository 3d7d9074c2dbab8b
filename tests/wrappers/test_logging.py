import copy
import csv
import itertools
import json
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from helpers import DOWN, LEFT, RIGHT, ROOT, TO_THE_GOAL, decode, lake, python, walk

import gym_frozenq as fq
from gym_frozenq.formats.monitor import MonitorWriter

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
    assert table[["r", "l", "outcome", "move"]].fillna(-1).to_numpy().tolist() == [
        [1, 6, "goal", 2],
        [0, 1, "abandoned", -1],
        [0, 2, "hole", 2],
        [0, 6, "timeout", 0],
    ]
    assert table.t.is_monotonic_increasing
    assert (env.episodes, env.success_rate, env.mean_return, env.mean_length) == pytest.approx(
        (4, 1 / 4, 1 / 4, 15 / 4)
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


def test_the_name_holds_the_newest_log_and_each_writer_keeps_its_own(caplog):
    first = fq.LogRewards(lake(), "monitor.csv")
    walk(first, TO_THE_GOAL)
    second = fq.LogRewards(lake(), "monitor.csv")
    second.close()
    third, twin = fq.LogRewards(lake(), "monitor.csv"), copy.deepcopy(first)
    for env, count in ((first, 1), (second, 3), (third, 4), (twin, 5)):
        for _ in range(count):
            walk(env, [DOWN, RIGHT])
    logs = {env.path.name: len(fq.read_log(env.path)) for env in (first, second, third, twin)}
    assert logs == {"1.monitor.csv": 2, "2.monitor.csv": 3, "monitor.csv": 4, "3.monitor.csv": 5}
    assert "1.monitor.csv" in caplog.text


@pytest.mark.parametrize("ending", ["", "env.close()", "del env", "1 / 0"])
def test_every_episode_of_a_loop_with_its_own_cap_gets_a_row(ending):
    code = f"""import gymnasium as gym, gym_frozenq as fq
env = fq.LogRewards(gym.make("FrozenLake-v1", is_slippery=False), "monitor.csv")
for steps in (2, 0, 3):
    env.reset()
    for _ in range(steps):
        env.step(0)
{ending}"""
    python("-c", code)
    log = fq.read_log("monitor.csv")
    assert (log.lengths.tolist(), log.outcomes.tolist()) == ([2, 3], ["abandoned"] * 2)


def test_all_three_wrappers_follow_episodes_outside_autoreset():
    stats = gym.wrappers.RecordEpisodeStatistics(lake("FrozenLake-v1", render_mode="rgb_array"))
    overlay = fq.QValueOverlay(gym.wrappers.Autoreset(stats), {}, cell_size=20)
    env = fq.LogRewards(fq.RecordGif(overlay, "gifs"), "monitor.csv")
    walk(env, np.random.default_rng(0).integers(4, size=300))
    log = fq.read_log("monitor.csv")
    assert log.lengths.tolist() == list(stats.length_queue)
    assert overlay.episode in (len(log) - 1, len(log))
    frames = [len(decode(f"gifs/frozenq-episode-{n}.gif")[0]) for n in (0, 1, 8, 27)]
    assert frames == list(log.lengths[[0, 1, 8, 27]] + 1)


def test_a_long_log_is_read_as_pandas_and_stable_baselines_read_it():
    env = fq.LogRewards(lake("FrozenLake-v1", reward_schedule=(1, -1, -0.01)), "monitor.csv")
    history = fq.train(env, fq.QLearningAgent(env, seed=0), 60_000, progress=False, compiled=True)
    log, table = fq.read_log("monitor.csv"), pd.read_csv("monitor.csv", skiprows=1)
    assert (log.returns.tolist(), log.outcomes.tolist()) == (
        history.returns.tolist(),
        table.outcome.tolist(),
    )
    assert (np.diff(log.times) > 0).all()
    with Path("monitor.csv").open("a") as file:
        file.write("1,x,3,goal\n")
    with pytest.raises(ValueError, match="line 60003, column 2"):
        fq.read_log("monitor.csv")
    Path("monitor.csv").write_bytes(Path("monitor.csv").read_bytes()[:-11])
    monitor = pytest.importorskip("stable_baselines3.common.monitor")
    assert monitor.load_results(".").l.tolist() == history.lengths.tolist()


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


def test_a_log_that_a_spreadsheet_has_saved_is_read_but_not_added_to():
    first = '"#{""t_start"": 12.5";" ""env_id"": ""Lake-v1""";" ""frozenq_format"": 1}"'
    Path("monitor.csv").write_text(f"{first}\nr;l;t;outcome\n1;6;0,5;goal\n")
    writer = MonitorWriter("monitor.csv", "Lake-v1", resume_after=1)
    writer.close()
    log = fq.read_log(writer.moved_aside)
    assert (log.t_start, log.env_id, log.times.tolist()) == (12.5, "Lake-v1", [0.5])
    assert len(fq.read_log("monitor.csv")) == 0
