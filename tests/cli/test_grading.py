import csv
import io
import json
import os
import pickle
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from helpers import lake, trained

import gym_frozenq as fq
from gym_frozenq.analysis import context
from gym_frozenq.cli import main, saved_files
from gym_frozenq.envs.making import newest_id

BEST = fq.solve(gym.make("FrozenLake-v1"))
TAXI, CLIFF = newest_id("Taxi"), newest_id("CliffWalking")
on_posix = pytest.mark.skipif(os.name != "posix", reason="it needs links, pipes or any name")


def hand_in(name, contents=BEST.q):
    path = Path("class", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(contents, np.ndarray):
        with path.open("wb") as file:
            np.save(file, contents)
    elif isinstance(contents, dict):
        path.write_bytes(pickle.dumps(contents))
    elif isinstance(contents, bytes):
        path.write_bytes(contents)
    else:
        contents.save(path)
    return path


def graded(*flags):
    assert main(["grade", "class", *flags]) == 0
    return pd.read_csv("grades.csv", index_col="file")


def test_each_kind_of_file_gets_the_reference_figures(capsys):
    hand_in("student-01/q.npy")
    hand_in("student-02/q.npy", np.zeros((16, 4)))
    hand_in("student-03/deep/policy.txt", " ".join(map(str, BEST.policy)).encode())
    hand_in("student-04/v.npy", BEST.v)
    hand_in("student-05/agent.npz", fq.QLearningAgent(lake("FrozenLake-v1"), initial_q=BEST.q))
    hand_in("student-06/random.npy", np.full((16, 4), 0.25))
    rows = graded()
    assert list(rows.index[:2]) == ["student-01/q.npy", "student-02/q.npy"]
    kinds = ["Q-table", "Q-table", "policy", "values V", "agent", "stochastic policy"]
    assert list(rows.holds) == kinds
    assert list(rows.success) == [0.740165, 0, 0.740165, 0.740165, 0.740165, 0.013940]
    assert list(rows.share_of_optimum[:5]) == [1, 0, 1, 1, 1]
    assert set(rows.best_value) == {0.542026} and set(rows.best_success) == {0.744190}
    assert "all zeros" in rows.findings.iloc[1] and pd.isna(rows.findings.iloc[0])
    assert rows.notes.isna().all() and rows.error.isna().all()
    printed = capsys.readouterr().out
    assert "4x4, slippery, 100 steps (the default" in printed and "Files graded: 6." in printed


@pytest.mark.parametrize("seed", range(3))
def test_success_and_share_agree_with_rollouts_on_gymnasium_s_lake(seed):
    rng, env = np.random.default_rng(seed), gym.make("FrozenLake-v1")
    q = BEST.q + rng.normal(0, 0.05, (16, 4))
    hand_in("q.npy", q)
    row = graded("--env", "FrozenLake-v1", "--discount", "0.9").iloc[0]
    wins, values, policy = [], [], q.argmax(axis=1)
    env.reset(seed=seed)
    for _ in range(2000):
        (state, _), steps, is_over = env.reset(), 0, False
        while not is_over:
            state, reward, *ends, _ = env.step(policy[state])
            steps, is_over = steps + 1, any(ends)
        wins.append(reward)
        values.append(reward * 0.9 ** (steps - 1))
    assert row.success == pytest.approx(np.mean(wins), abs=0.04)
    assert row.share_of_optimum == pytest.approx(np.mean(values) / 0.068891, abs=0.12)


def test_on_the_cliff_a_detour_costs_a_little_and_getting_nowhere_costs_all():
    up, right, down = 0, 1, 2
    safe = np.full((4, 12), right)
    safe[1:, 0], safe[:, -1] = up, down
    hand_in("edge.npy", fq.solve(gym.make(CLIFF)).q)
    hand_in("falls.npy", np.eye(4)[np.full(48, right)])
    hand_in("safe.npy", np.eye(4)[safe.ravel()])
    hand_in("stuck.npy", np.zeros((48, 4)))
    rows = graded("--env", CLIFF)
    assert list(rows.share_of_optimum) == pytest.approx([1, 0, 0.99**4, 0], abs=1e-6)
    assert list(rows.mean_return.fillna(0)) == [-13, 0, -17, 0]
    assert "inf" not in Path("grades.csv").read_text(encoding="utf-8")


def test_on_taxi_standing_still_gets_nothing_and_the_env_is_solved_once(monkeypatch):
    best = fq.solve(gym.make(TAXI)).q
    hand_in("best.npy", best)
    for number in range(3):
        hand_in(f"idle-{number}.npy", np.eye(6)[np.full(500, number)])
    solves, solve = [], context.solve_model
    monkeypatch.setattr(context, "solve_model", lambda *x, **y: solves.append(1) or solve(*x, **y))
    rows = graded("--env", TAXI)
    assert list(rows.share_of_optimum) == [1, 0, 0, 0]
    assert list(rows.mean_return) == [7.93, -200, -200, -200]
    assert rows.value.iloc[0] == 6.327464 and len(solves) == 1


def test_a_lake_that_cannot_be_won_has_no_share(capsys):
    hand_in("q.npy")
    assert graded("--rewards", "0", "0", "0").share_of_optimum.isna().all()
    assert "No share of the optimum" in capsys.readouterr().out


def test_no_file_chooses_its_env_its_time_limit_or_its_discount(capsys):
    firm = lake("FrozenLake-v1", is_slippery=False, max_episode_steps=1000)
    agent, course = trained(firm, 500, discount=0.5), {"env_id": "FrozenLake-v1"}
    hand_in("a-agent.npz", agent)
    hand_in("b-bundle.pkl", {**course, "qtable": agent.q, "slippery": False, "gamma": 0.1})
    hand_in("c-bare.npy", agent.q)
    hand_in("d-long.pkl", {**course, "qtable": BEST.q, "max_steps": 10**6})
    hand_in("e-honest.pkl", {**course, "qtable": BEST.q, "map_name": "4x4", "max_steps": 100})
    hand_in("f-values.pkl", {"v": BEST.v, "gamma": 0.0})
    hand_in("g-map.npz", fq.QLearningAgent(lake("Classroom-v0", is_slippery=True)))
    hand_in("h-taxi.npy", np.zeros((500, 6)))
    rows = graded()
    assert rows.success.iloc[0] < 0.1
    assert len(rows.iloc[:3][["success", "share_of_optimum", "value"]].drop_duplicates()) == 1
    assert list(rows.success[3:6]) == [0.740165] * 3
    notes = list(rows.notes.fillna(""))
    assert "is_slippery=False, max_episode_steps=1000" in notes[0] and "γ = 0.5" in notes[0]
    assert "is_slippery=False" in notes[1] and "firm ice" in notes[2]
    assert "max_episode_steps=1000000" in notes[3] and notes[4] == ""
    assert "map=['SFFF', 'FHFF'" in notes[6] and TAXI in notes[7]
    assert "add --no-slippery" in capsys.readouterr().out
    rows = graded("--no-slippery", "--max-steps", "1000", "--discount", "0.5")
    assert rows.success.iloc[0] == 1 and pd.isna(rows.notes.iloc[0])


def test_an_agent_of_another_taxi_gets_a_note():
    hand_in("dry.npz", fq.QLearningAgent(gym.make(TAXI)))
    hand_in("hurried.npz", fq.QLearningAgent(gym.make(TAXI, max_episode_steps=50)))
    notes = graded("--env", TAXI).notes
    assert pd.isna(notes["dry.npz"]) and "max_episode_steps=50" in notes["hurried.npz"]


def test_holds_settles_only_the_files_that_are_in_doubt():
    hand_in("a.txt", b"1 1 1 1 1 1 1 1 0 0 0 0 1 1 0 0")
    hand_in("b.npy")
    hand_in("c.npy", BEST.policy)
    assert "a policy or values" in graded().error["a.txt"]
    assert list(graded("--holds", "policy").holds) == ["policy", "Q-table", "policy"]
    assert list(graded("--holds", "values").holds) == ["values V", "Q-table", "policy"]


class Toucher:
    def __reduce__(self):
        return Path.touch, (Path("ran"),)


def test_a_bad_file_gets_its_reason_and_nothing_is_run(monkeypatch):
    monkeypatch.syspath_prepend(".")
    Path("own.py").write_text("open('ran', 'w')")
    reasons = {
        "cut.npy": (hand_in("whole.npy").read_bytes()[:200], "cut short"),
        "empty.csv": (b"", "no rows of numbers"),
        "object.pkl": ({"q": Toucher()}, "pickle is refused"),
        "nested.json": (b"[" * 100_000, "not valid JSON"),
        "script.py": (b"open('ran', 'w')", "not opened"),
        "report.PDF": (b"%PDF", "not opened"),
        "all.zip": (b"PK", "unpack it"),
        "huge.txt": (b"0 " * 17_000_000, "over the limit"),
    }
    for name, (contents, _) in reasons.items():
        hand_in(name, contents)
    hand_in("names-a-module.pkl", {"qtable": BEST.q, "env_id": "own:Env-v0"})
    rows = graded()
    assert [name for name, (_, told) in reasons.items() if told not in rows.error[name]] == []
    assert dict(rows.success.dropna()) == {"names-a-module.pkl": 0.740165, "whole.npy": 0.740165}
    assert not Path("ran").exists()


def test_any_error_stops_only_its_own_file(monkeypatch):
    def read(path, read_saved=saved_files.read_saved):
        if path.name == "a.npy":
            raise MemoryError
        return read_saved(path)

    monkeypatch.setattr(saved_files, "read_saved", read)
    hand_in("a.npy"), hand_in("b.npy")
    rows = graded()
    assert "MemoryError" in rows.error["a.npy"] and rows.success["b.npy"] == 0.740165


def test_damaged_files_never_stop_the_class():
    rng, agent = np.random.default_rng(0), fq.SarsaAgent(lake("FrozenLake-v1"))
    bundle = {"qtable": BEST.q, "env_id": "FrozenLake-v1", "gamma": 0.9}
    wholes = [hand_in("a.npy"), hand_in("b.npz", agent), hand_in("c.pkl", bundle)]
    wholes.append(hand_in("d.json", json.dumps(BEST.q.tolist()).encode()))
    for number in range(120):
        data = bytearray(wholes[number % 4].read_bytes())
        for place in rng.integers(len(data), size=3):
            data[place] = rng.integers(256)
        hand_in(f"{number}{wholes[number % 4].suffix}", bytes(data))
    rows = graded()
    assert len(rows) == 124 and (rows.error.isna() == rows.share_of_optimum.between(0, 1)).all()


@on_posix
def test_what_a_platform_s_export_holds_besides():
    for junk in (".DS_Store", "__MACOSX/s/._q.npy", "s/.ipynb_checkpoints/q.npy", "s/Thumbs.db"):
        hand_in(junk, b"\0")
    hand_in("s/q.npy")
    np.save("solution.npy", BEST.q)
    Path("class/s/copy.npy").symlink_to(Path("solution.npy").absolute())
    Path("class/s/loop").symlink_to("..")
    os.mkfifo("class/s/pipe.txt")
    rows = graded()
    assert list(rows.index) == ["s/copy.npy", "./s/loop", "s/pipe.txt", "s/q.npy"]
    assert list(rows.success.notna()) == [False, False, False, True]
    assert graded("class/s/copy.npy", "class/s/q.npy").success.count() == 2


def test_rows_are_in_the_order_of_a_class_list():
    names = ["Abad.npy", "Álvarez.npy", "azul.npy", "group 2.npy", "group 10.npy"]
    for name in names:
        hand_in(name)
    assert list(graded().index) == names


@pytest.mark.parametrize("text", [json.dumps(BEST.q.tolist()), pd.DataFrame(BEST.q).to_csv()])
def test_a_table_that_was_copied_from_markdown(text):
    hand_in("q.txt", f"```text\n{text}\n```\n".encode())
    assert graded().success["q.txt"] == 0.740165


def test_an_agent_that_was_given_its_table_is_not_told_that_it_never_saw_the_goal():
    q = BEST.q.copy()
    q[4] = [0.3, 0.5, 0.3, 0.3]
    hand_in("agent.npz", fq.QLearningAgent(lake("FrozenLake-v1"), initial_q=q))
    row = graded().iloc[0]
    assert 0 < row.success < 0.6 and "costliest choice" in row.findings


def test_earlier_grades_are_kept_and_are_not_graded(capsys):
    hand_in("q.npy")
    for language in ("es", "en", "en"):
        assert main(["grade", "class", "--out", "class/grades.csv", "--language", language]) == 0
    assert list(pd.read_csv("class/grades.csv").file) == ["q.npy"]
    assert Path("class/grades-1.csv").read_text(encoding="utf-8-sig").startswith("archivo;")
    assert "grades-2.csv" in capsys.readouterr().out


@on_posix
@pytest.mark.parametrize("decimal", ["point", "comma"])
def test_names_stay_text_whichever_separator_the_spreadsheet_expects(decimal):
    names = ["=1+1", "+1", "-1", "@SUM(1)", "\t=1", "\r=1", " =1", "a;=1", "a,=1", "a\n=1", '"=1']
    for name in [*(f"{each}.npy" for each in names), "007", "Núñez.npy"]:
        hand_in(name)
    hand_in("quoted.csv", b"a;=1,b,c,d\n" + b"1,2,3,4\n" * 16)
    assert main(["grade", "class", "--decimal", decimal]) == 0
    data = Path("grades.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and "Núñez.npy".encode() in data and b"./007" in data
    for separator in ",;":
        rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig")), delimiter=separator))
        assert len(rows) == len(names) + 4
        assert [x for row in rows for x in row if x.lstrip().startswith(tuple("=+-@"))] == []


def test_a_spanish_spreadsheet_gets_numbers_that_it_can_read():
    hand_in("q.npy", fq.solve(gym.make(CLIFF)).q)
    assert main(["grade", "class", "--language", "es", "--env", CLIFF]) == 0
    row = pd.read_csv("grades.csv", sep=";", decimal=",").iloc[0]
    assert (row["contenido"], row["fracción_del_óptimo"], row["valor"]) == (
        "tabla Q",
        1,
        -12.247898,
    )
    assert main(["grade", "class", "--language", "es", "--env", CLIFF, "--decimal", "point"]) == 0
    assert pd.read_csv("grades.csv").valor[0] == -12.247898


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ("nowhere", "no files to grade"),
        ("class --out grades.xlsx", "end the name in .csv"),
        ("class --discount 2", "from 0 to 1"),
        ("class --wind-strength 0.1", "no effect"),
        ("class --env CartPole-v1", "needs Discrete actions, and states"),
    ],
)
def test_a_wrong_command_writes_nothing(line, told, capsys):
    hand_in("q.npy")
    assert main(["grade", *line.split()]) == 2
    assert told in capsys.readouterr().err and not list(Path().glob("grades*"))


def test_where_steps_cost_giving_up_earns_nothing():
    firm = gym.make("FrozenLake-v1", is_slippery=False)
    hand_in("best.npy", fq.solve(firm).q)
    hand_in("hole.txt", b"down left left left right" + b" left" * 11)
    detour = fq.solve(firm).policy.copy()
    detour[[0, 1, 2, 6, 10, 9]] = [2, 2, 1, 1, 0, 1]
    hand_in("detour.npy", detour)
    shares = graded("--no-slippery", "--rewards", "1", "-1", "-0.1").share_of_optimum

    def worth(steps, last):
        return -0.1 * (1 - 0.99 ** (steps - 1)) / 0.01 + last * 0.99 ** (steps - 1)

    middle = (worth(8, 1) - worth(2, -1)) / (worth(6, 1) - worth(2, -1))
    assert list(shares) == pytest.approx([1, middle, 0], abs=1e-6)


def test_another_map_an_empty_folder_and_a_garbled_discount(capsys):
    hand_in("a/q.npy", fq.solve(fq.make_lake(["SFHF", "FFFF", "HFFH", "FHFG"])).q)
    Path("class/b").mkdir()
    hand_in("c/q.pkl", {"qtable": BEST.q, "gamma": 95})
    rows = graded()
    assert "another map" in rows.notes["a/q.npy"]
    assert "seem to be for another map: 1" in capsys.readouterr().out
    assert "folder is empty" in rows.error["./b"]
    assert rows.success["c/q.pkl"] == 0.740165


def test_tables_under_other_names_and_among_remarks():
    hand_in("a.pkl", {"tabla": BEST.q[:, ::-1], "columns": ["up", "right", "down", "left"]})
    hand_in("b.txt", f"Student 7, 2027\n{BEST.q}\nSuccess: 0.74".encode())
    hand_in("c.txt", f"up right down left\n{BEST.q[:, ::-1]}".encode())
    hand_in("d.pkl", {"Q_first": 0 * BEST.q, "Q_last": BEST.q})
    hand_in("e.csv", b"0.1,0.2,0.3,0.4\n" * 100_000)
    rows = graded()
    assert list(rows.success[:3]) == [0.740165] * 3
    assert "['Q_first', 'Q_last']" in rows.error["d.pkl"]
    assert "far more numbers" in rows.error["e.csv"]


def test_a_perfect_table_is_not_accused_of_ties_at_another_discount():
    hand_in("q.npy", fq.solve(gym.make("FrozenLake-v1", is_slippery=False)).q)
    assert graded("--no-slippery", "--discount", "1").findings.isna().all()
