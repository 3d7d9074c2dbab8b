"""Files that another program has open, that are somebody else's, or that are very many."""

import copy
import errno
import json
import os
import pickle
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from helpers import lake, trained, walk

import gym_frozenq as fq
from gym_frozenq.cli import charts, main
from gym_frozenq.cli import train as train_module
from gym_frozenq.formats.outputs import move_into_folder, reserve_number
from gym_frozenq.media import picture_files

RUN = {"agent.npz", "monitor.csv", "plan.json"}
RUN |= {"learning.gif", "policy.gif", "policy.png", "curves.png"}
RESUME = "--resume --episodes 3"


@pytest.fixture
def train(monkeypatch):
    """Runs `frozenq train`. Its pictures are left blank, because they take most of its time."""
    for name in ("write_still", "write_walk", "write_sequences"):
        monkeypatch.setattr(picture_files, name, lambda path, *_, **__: path.touch(0o666, False))
    monkeypatch.setattr(charts, "write_curves", lambda path, *_: path.touch(0o666, False))
    return lambda flags="--episodes 2", out="o": main(["train", "--out", out, *flags.split()])


@contextmanager
def held(path, *, is_enough=os.name == "nt"):
    """Keeps a file open. Where that hinders nothing, moves are refused as Windows would."""
    real, whole = Path.replace, Path(path).absolute()

    def replace(source, target):
        if any(whole.is_relative_to(Path(each).absolute()) for each in (source, target)):
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        return real(source, target)

    with whole.open("rb"), pytest.MonkeyPatch.context() as patch:
        if not is_enough:
            patch.setattr(Path, "replace", replace)
        yield


def contents(folder):
    """Everything in a folder and below it, but for locks."""
    paths = (path for path in Path(folder).rglob("*") if path.suffix != ".lock")
    return {x.relative_to(folder).as_posix(): x.is_file() and x.read_bytes() for x in paths}


def episodes_in(path):
    return fq.QLearningAgent.load(path).episodes


def observed(**options):
    with fq.enrich(np.zeros((16, 4)), **options) as enrichment:
        walk(gym.make("FrozenLake-v1", max_episode_steps=1), [0])
    return enrichment


@pytest.mark.parametrize("name", ["agent.npz", "monitor.csv", "plan.json"])
def test_a_run_with_an_open_file_stays_whole(name, train, capsys):
    train()
    before = contents("o")
    with held(f"o/{name}"):
        assert train() == 2
    errors = capsys.readouterr().err
    assert name in errors and "close it" in errors
    assert contents("o") == before
    assert train(RESUME) == 0 and episodes_in("o/agent.npz") == 5


def test_a_folder_with_an_open_file_inside_is_not_moved_either():
    Path("runs").mkdir()
    Path("runs/0.npz").touch()
    Path("table.csv").touch()
    reader = held("runs/0.npz", is_enough=False)  # Wine moves such a folder, and Windows does not
    with reader, pytest.raises(PermissionError, match=r"runs .* close it"):
        move_into_folder([Path("table.csv"), Path("runs")], Path("study"))
    assert set(contents(".")) == {"table.csv", "runs", "runs/0.npz"}


def test_a_reader_of_the_agent_does_not_end_training(train, monkeypatch, caplog):
    train()
    reader, save = held("o/agent.npz"), train_module._Training._save
    reader.__enter__()

    def save_after_closing(training):
        reader.__exit__(None, None, None)
        save(training)

    monkeypatch.setattr(train_module, "_SAVE_SECONDS", 0)
    monkeypatch.setattr(train_module._Training, "_save", save_after_closing)
    assert train(RESUME) == 0
    assert episodes_in("o/agent.npz") == len(fq.read_log("o/monitor.csv")) == 5
    assert caplog.text.count("close it") == 1 and not list(Path("o").glob("*.part"))


def test_an_agent_that_is_held_to_the_end_is_saved_beside(train, capsys):
    train()
    with held("o/agent.npz"):
        assert train(RESUME) == 2
    assert "agent-1.npz" in capsys.readouterr().err and not list(Path("o").glob("*.part"))
    assert train("--resume") == 0
    beside, finished = map(fq.QLearningAgent.load, ("o/agent-1.npz", "o/agent.npz"))
    assert np.array_equal(beside.q, finished.q)
    assert beside.episodes == finished.episodes == len(fq.read_log("o/monitor.csv")) == 5


def test_an_open_file_keeps_its_name_and_the_new_one_is_not_lost(caplog):
    trained(lake(), 1).save("agent.npz")
    with held("agent.npz"), pytest.raises(PermissionError, match="close it") as failure:
        trained(lake(), 2).save("agent.npz")
    assert episodes_in(str(failure.value).split("kept as ")[1]) == 2
    Path("monitor.csv").write_text("earlier")
    with held("monitor.csv"):
        trained(fq.LogRewards(lake(), "monitor.csv"), 3)
    assert len(fq.read_log("1.monitor.csv")) == 3 and "1.monitor.csv" in caplog.text


def test_an_observed_run_with_an_open_file_stays_whole(capsys):
    observed(gif_dir="o")
    before = contents("o")
    with held("o/monitor.csv"):
        observed(gif_dir="o")
    assert "close it" in capsys.readouterr().err and contents("o") == before


def test_a_folder_that_denies_writing_is_tried_once(monkeypatch):
    attempts, agent = [], fq.QLearningAgent(lake())

    def refuse(path, *_, **__):
        attempts.append(path)
        assert len(attempts) == 1
        raise PermissionError(errno.EACCES, "Permission denied", path)

    class Windows:
        name, open = "nt", staticmethod(refuse)

        def __getattr__(self, name):
            return getattr(os, name)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        patch.setattr(tempfile, "_os", Windows())
        with pytest.raises(OSError, match="choose a folder"):
            agent.save("agent.npz")


def test_train_moves_its_own_files_and_no_others(train):
    train(out=".")
    train(RESUME, out=".")
    others = {"policy-2024-report.png", "policy-2024.png", "curves-2.png", "surplus-1.csv"}
    for name in others:
        Path(name).write_text("mine")
    assert train(out=".") == 0
    renewed = {"learning-1.gif", "policy-1.gif", "policy-1.png", "curves-1.png"}
    assert set(contents("run-1")) == RUN | renewed
    assert {name for name in contents(".") if "run-1" not in name} == RUN | others


@pytest.mark.parametrize("name", ["plan.json", "policy.png", "monitor.csv", "agent.npz"])
def test_train_goes_elsewhere_if_its_names_are_taken(name, train, caplog):
    Path(name).write_text('{"episodes": ["Pilot", "Finale"]}')
    before = contents(".")
    assert train(out=".") == 0
    assert before.items() <= contents(".").items() and set(contents("run-1")) == RUN
    assert name in caplog.text and "run-1" in caplog.text


@pytest.mark.parametrize("name", ["plan.json", "monitor.csv"])
def test_resuming_changes_no_file_of_others(name, train, capsys):
    trained(lake("FrozenLake-v1"), 1).save("o/agent.npz")
    Path("o", name).write_text('#{"t_start": 1.0}\nr,l,t\n1,1,1\n1,1,2\n')
    before = contents("o")
    assert train(RESUME) == 2
    assert name in capsys.readouterr().err and contents("o") == before


def test_an_agent_and_a_log_from_python_are_an_earlier_run(train):
    env = fq.LogRewards(lake(), "o/monitor.csv")
    trained(env, 7).save("o/agent.npz")
    env.close()
    assert train() == 0
    assert (episodes_in("o/agent.npz"), episodes_in("o/run-1/agent.npz")) == (2, 7)


@pytest.mark.parametrize("name", ["report.json", "final.png", "monitor.csv", "env-311/pyvenv.cfg"])
def test_an_observed_run_goes_elsewhere_if_its_names_are_taken(name, capsys):
    Path("o", name).parent.mkdir(parents=True)
    Path("o", name).write_text("[]")
    before = contents("o")
    observed(gif_dir="o")
    assert {x: y for x, y in contents("o").items() if "run-1" not in x} == before
    assert {"report.json", "final.png", "monitor.csv"} <= set(contents("o/run-1"))
    assert "run-1" in capsys.readouterr().err


def test_what_the_script_itself_saves_is_kept():
    with fq.enrich(np.zeros((16, 4)), gif_dir="o"):
        walk(gym.make("FrozenLake-v1", max_episode_steps=1), [0])
        for name in ("final.png", "report.json"):
            Path("o", name).write_text("mine")
    found = contents("o")
    assert found["final.png"] == found["report.json"] == b"mine"
    assert (
        found["final-1.png"].startswith(b"\x89PNG") and json.loads(found["report-1.json"])["envs"]
    )


def test_a_run_that_was_killed_before_its_report_is_moved():
    env = fq.RecordGif(lake(render_mode="rgb_array"), "o/env-2")
    walk(env := fq.LogRewards(env, "o/monitor.csv"), [0])
    env.close()
    before = contents("o")
    observed(gif_dir="o")
    assert contents("o/run-1") == before


def test_a_sweep_replaces_only_its_own_chart():
    study = fq.sweep("FrozenQ/Classroom-v0", episodes=5, seeds=1, progress=False)
    Path("sweep.png").write_text("mine")
    for _ in range(2):
        charts.write_sweep(Path("sweep.png"), study)
    assert set(contents(".")) == {"sweep.png", "sweep-1.png"}
    assert Path("sweep-1.png").read_text() == "mine"


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_a_copy_of_an_agent_does_not_replace_the_original_s_file(clone):
    agent = trained(lake(), 1)
    agent.save("agent.npz")
    twin = clone(agent)
    twin.episodes = 2
    twin.save("agent.npz")
    twin.save("agent.npz")
    assert {name: episodes_in(name) for name in contents(".")} == {"agent.npz": 2, "agent-1.npz": 1}


def test_the_next_number_is_found_without_trying_them_all(monkeypatch):
    looks, lexists, touch = [], os.path.lexists, Path.touch
    monkeypatch.setattr(os.path, "lexists", lambda path: looks.append(path) or lexists(path))
    monkeypatch.setattr(Path, "touch", lambda path, **x: looks.append(path) or touch(path, **x))
    for number in range(1, 131):
        looks.clear()
        assert reserve_number(Path("a.npz")) == Path(f"a-{number}.npz")
        assert len(looks) <= 2 * number.bit_length() + 2


@pytest.mark.parametrize("seed", range(5))
def test_a_number_is_never_given_twice_whatever_was_deleted(seed):
    rng, taken = np.random.default_rng(seed), set()
    for _ in range(60):
        path = reserve_number(Path("a.npz"))
        assert path not in taken
        taken.add(path)
        if rng.random() < 0.3:
            taken.remove(gone := sorted(taken)[rng.integers(len(taken))])
            gone.unlink()


def test_a_log_is_found_again_after_it_has_moved_past_a_gap():
    for number in (1, 2, 4):
        Path(f"{number}.monitor.csv").touch()
    first = fq.LogRewards(lake(), "monitor.csv")
    trained(first, 1)
    first.close()
    fq.LogRewards(lake(), "monitor.csv").close()
    trained(first, 1)
    assert len(fq.read_log("5.monitor.csv")) == 2


def test_patterns_are_expanded_where_the_shell_does_not(capsys):
    Path("class [1]").mkdir()
    np.savetxt("class [1]/a.csv", np.ones((16, 4)))
    for name in ("b.csv", "c.txt"):
        shutil.copy("class [1]/a.csv", f"class [1]/{name}")
    assert main(["grade", "class [1]/*.csv"]) == 0
    assert "Files graded: 2." in capsys.readouterr().out
    assert main(["grade", "*.npy"]) == 2 and "*.npy" in capsys.readouterr().err
    for name in ("one.map", "two.map"):
        Path(name).write_text("SFG")
    assert main(["sweep", "--map", "*.map", "--seeds", "1", "--episodes", "2"]) == 0
    assert "two.map" in capsys.readouterr().out
