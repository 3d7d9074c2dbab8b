"""Stored studies: when one is continued, how it is read, and whose files it may touch."""

import csv
import importlib
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from gymnasium.envs.registration import EnvSpec
from helpers import ROOT, lake, python
from matplotlib.figure import Figure

import gym_frozenq as fq
from gym_frozenq.lake.tiles import TILES, Tile

FIXTURES = ROOT / "tests/fixtures"
CLASSROOM = "FrozenQ/Classroom-v0"


def stored(env=CLASSROOM, **options):
    return fq.sweep(env, **{"episodes": 9, "seeds": 3, "out": "o", "compiled": False, **options})


def files(folder="o"):
    return {x: x.stat().st_mtime_ns for x in Path(folder).rglob("*.npz")}


def assert_same_runs(found, wanted):
    assert [run.row() for run in found] == [run.row() for run in wanted]
    for one, other in zip(found, wanted, strict=True):
        assert np.array_equal(one.q, other.q)
        assert one.error or one.history.lengths.tolist() == other.history.lengths.tolist()


def test_the_same_call_runs_only_what_is_missing_and_says_so(caplog):
    first = stored(lambda: gym.make(CLASSROOM), checkpoints=2)
    assert not caplog.text
    Path("o/sweep-runs/1.npz").write_bytes(b"cut")
    before = files()
    again = stored(lambda: gym.make(CLASSROOM), checkpoints=2)
    assert "Reusing 2 of 3 runs" in caplog.text
    assert [x.name for x, changed in files().items() if changed != before[x]] == ["1.npz"]
    assert_same_runs(again.runs, first.runs)
    assert again.runs[0].history.checkpoints.episodes.tolist() == [5, 9]
    assert Path("o/sweep.csv").read_bytes() == first.to_csv("whole.csv").read_bytes()


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"episodes": 8}, "the number of episodes"),
        ({"seeds": 2}, "the seeds"),
        ({"checkpoints": 1}, "the checkpoints"),
        ({"grid": {"discount": [0.5]}}, "the agent or its settings"),
        ({"grid": {"agent": ["sarsa"]}}, "the agent or its settings"),
        ({"env_kwargs": {"is_slippery": True}}, "the env or its settings"),
    ],
)
def test_another_call_starts_a_new_study_and_says_why(change, reason, caplog):
    first, second = stored(), stored(**change)
    assert f"have changed: {reason}. " in caplog.text and "Reusing" not in caplog.text
    assert_same_runs(fq.read_sweep("o/study-1").runs, first.runs)
    assert_same_runs(second.runs, stored(**change, out=None).runs)


def is_reused(caplog, *arguments, **options):
    """Also checks that the results are those of a sweep with nothing stored."""
    caplog.clear()
    study = stored(*arguments, **options)
    assert not study.failures
    assert_same_runs(study.runs, stored(*arguments, **options, out=None).runs)
    return "Reusing" in caplog.text


@pytest.mark.parametrize("package", [fq, gym, np])
def test_another_version_starts_a_new_study(package, monkeypatch, caplog):
    stored()
    monkeypatch.setattr(package, "__version__", package.__version__ + "1")
    assert not is_reused(caplog)


@pytest.mark.parametrize("holder", ["list", "dict", "object"])
def test_a_changed_variable_behind_a_factory_starts_a_new_study(holder, caplog):
    class Config:
        pass

    rows, named, config = [], {}, Config()
    factory = {
        "list": lambda: fq.make_lake(rows),
        "dict": lambda: fq.make_lake(named["rows"]),
        "object": lambda: fq.make_lake(config.rows),
    }[holder]
    for rows[:] in (["SF", "FG"], ["SFF", "FFG"]):
        named["rows"] = config.rows = list(rows)
        assert [is_reused(caplog, factory) for _ in range(2)] == [False, True]


MODULES = {
    "my_config": "SLIPPERY = False\n",
    "my_lake": """
import my_config
from gymnasium.envs.toy_text import FrozenLakeEnv

class Mine(FrozenLakeEnv):
    def __init__(self):
        super().__init__(desc=self.rows()[:2], is_slippery=my_config.SLIPPERY)

    @staticmethod
    def rows():
        return ["SFF", "FFG", "FFF"]
""",
}


@pytest.mark.parametrize(("old", "new"), [("False", "True"), ("FFG", "FGF"), ("[:2]", "[:3]")])
def test_an_edit_of_the_modules_behind_an_id_starts_a_new_study(old, new, monkeypatch, caplog):
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    spec = EnvSpec("Mine-v0", "my_lake:Mine", max_episode_steps=20)
    monkeypatch.setitem(gym.registry, spec.id, spec)

    def with_text(text):
        for name, code in MODULES.items():
            Path(f"{name}.py").write_text(code.replace(old, text))
        importlib.invalidate_caches()
        try:
            return is_reused(caplog, "my_lake:Mine-v0")
        finally:
            for name in MODULES:
                sys.modules.pop(name)

    assert [with_text(x) for x in (old, old, new)] == [False, True, False]


def test_a_map_file_and_the_tiles_count_by_their_contents(monkeypatch, caplog):
    for text, is_same in (("SF\nTG", False), ("SF\nTG", True), ("ST\nFG", False)):
        Path("map.txt").write_text(text)
        assert is_reused(caplog, "map.txt") == is_same
    monkeypatch.setitem(TILES, "T", Tile("rock", blocks=True))
    assert not is_reused(caplog, "map.txt")


def test_a_map_or_an_id_whose_name_is_worked_out_counts_by_its_contents(monkeypatch, caplog):
    for rows, is_same in (("SF\nFG", False), ("SF\nFG", True), ("SG\nFF", False)):
        Path("map-1.txt").write_text(rows)
        by_file = is_reused(caplog, lambda k: fq.make_lake(f"map-{k}.txt"), grid={"k": [1]})
        assert by_file == is_same
    for is_slippery, is_same in ((True, False), (True, True), (False, False)):
        spec = replace(gym.spec("FrozenLake-v1"), id="My-v1", kwargs={"is_slippery": is_slippery})
        monkeypatch.setitem(gym.registry, spec.id, spec)
        assert is_reused(caplog, lambda k: gym.make(f"My-v{k}"), grid={"k": [1]}) == is_same


def test_a_study_on_random_maps_can_be_continued(caplog):
    for _ in range(2):
        stored(lambda: fq.make_lake(fq.random_map(8)))
    assert "Reusing 3 of 3" in caplog.text


@pytest.mark.parametrize("form", [pd.DataFrame, lambda q: fq.SarsaAgent(lake(), initial_q=q)])
def test_initial_q_counts_as_the_table_that_it_stands_for(form, caplog):
    grids = [{"initial_q": [form(np.full((16, 4), x))]} for x in (0.5, 0.5, 0.25)]
    assert [is_reused(caplog, grid=grid) for grid in grids] == [False, True, False]


def test_a_patched_agent_of_ours_starts_a_new_study(monkeypatch, caplog):
    stored()
    monkeypatch.setattr(fq.QLearningAgent, "future_value", lambda self, obs, values: min(values))
    assert not is_reused(caplog)


@pytest.mark.parametrize(
    "factory",
    [
        lambda: fq.make_lake(Path("map.txt").read_text().split()),
        lambda: gym.make(CLASSROOM, is_slippery=time.time() < 0),
    ],
)
def test_what_cannot_be_compared_is_never_reused(factory, caplog):
    Path("map.txt").write_text("SF\nFG")
    stored(factory)
    Path("map.txt").write_text("SFF\nFFG")
    assert not is_reused(caplog, factory)
    assert "cannot be shown to be the same as before: the env" in caplog.text


SCRIPT = """
import gymnasium as gym, gym_frozenq as fq
LETTERS = {"S", "F", "G"}
class Mine(fq.QLearningAgent):
    def future_value(self, obs, values):
        return len(LETTERS) / 3 * max(values[:4])
grid = {"agent": [Mine], "epsilon": [fq.Linear(1, 0, 5)]}
fq.sweep(lambda: gym.make("FrozenLake-v1"), episodes=5, seeds=2, grid=grid, out="o")
"""


@pytest.mark.slow
def test_a_users_script_is_recognised_in_another_process():
    told = [python("-c", x).stderr for x in (SCRIPT, SCRIPT, SCRIPT.replace("[:4]", "[:3]"))]
    assert ["Reusing 2 of 2" in each for each in told] == [False, True, False]


def test_read_sweep_gives_what_the_sweep_returned():
    grid = {"epsilon": [7, 0.1, fq.Linear(1, 0, 5)], "wind": [None, "left"]}
    first, read = stored(grid=grid, seeds=[5, 2], checkpoints=2), fq.read_sweep("o")
    assert_same_runs(read.runs, first.runs)
    assert (str(read), len(read.failures), read.folder) == (str(first), 4, Path("o"))
    assert read.runs[-1].evaluation == first.runs[-1].evaluation
    assert len(fq.plot.setting(read, "epsilon", ax=Figure().subplots()).containers) == 2


def test_read_sweep_gives_the_finished_runs_of_a_stopped_study(caplog):
    first = stored()
    Path("o/sweep-runs/0.npz").unlink()
    Path("o/sweep.csv").unlink()
    assert_same_runs(fq.read_sweep("o").runs, first.runs[1:])
    assert "Only 2 of the 3 runs" in caplog.text


def test_read_sweep_says_why_it_cannot():
    with pytest.raises(ValueError, match="no study here"):
        fq.read_sweep("o")
    stored()
    shutil.rmtree("o/sweep-runs")
    with pytest.raises(ValueError, match="no run of this study has ended"):
        fq.read_sweep("o")
    Path("o/study.json").write_text('{"gym_frozenq": "9.0", "format": 3}')
    with pytest.raises(ValueError, match="upgrade the package"):
        fq.read_sweep("o")


@pytest.mark.parametrize("version", [1, 2])
def test_every_format_opens_whole(version, caplog):
    folder = FIXTURES / f"study-format-{version}"
    study = fq.read_sweep(folder)
    assert study.to_csv("again.csv").read_text() == (folder / "sweep.csv").read_text()
    run = study.runs[3]
    assert (run.settings, run.seed) == ({"is_slippery": True, "learning_rate": 0.5}, 3)
    assert run.history.lengths[:3].tolist() == [13, 3, 4]
    assert run.q.sum() == pytest.approx(37.485485)
    assert run.history.checkpoints.value == pytest.approx([0.588169, 0.669229], abs=1e-6)
    assert run.history.checkpoints.exact.tolist() == [True, True]
    assert len(fq.plot.runs(study, exact=True, ax=Figure().subplots()).get_legend().texts) == 2
    assert not caplog.text


def test_sampled_figures_of_format_1_still_say_why():
    (run,) = fq.read_sweep(FIXTURES / "study-format-1-sampled").runs
    assert "TransformReward" in str(run.evaluation)


@pytest.fixture
def old():
    shutil.copytree(FIXTURES / "study-format-1", "o")
    return fq.read_sweep("o")


@pytest.mark.parametrize("seed", range(4))
def test_format_1_opens_after_a_spreadsheet_has_sorted_and_saved_it(old, seed):
    with Path("o/sweep.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    np.random.default_rng(seed).shuffle(rows)

    def in_spanish(cell):
        is_decimal = cell.startswith("0.")
        return (
            f"{float(cell):.4f}".replace(".", ",")
            if is_decimal
            else cell.replace("True", "VERDADERO")
        )

    rows = [[*map(in_spanish, row), "¿por qué?"] for row in rows]
    with Path("o/sweep.csv").open("w", newline="", encoding="cp1252") as file:
        csv.writer(file, delimiter=";").writerows(
            [["Mine"], [*header, "notes"], *rows, [], ["sum"]]
        )
    assert_same_runs([run for run in fq.read_sweep("o").runs if not run.error], old.runs[2:])


def test_format_1_opens_after_pandas_has_saved_it(old):
    pd.read_csv("o/sweep.csv").sort_values("success").to_csv("o/sweep.csv")
    assert_same_runs([run for run in fq.read_sweep("o").runs if not run.error], old.runs[2:])


def test_format_1_opens_when_it_was_stopped(old, caplog):
    header, *rows = Path("o/sweep.csv").read_text().splitlines()
    Path("o/sweep.csv").write_text("\n".join([header, rows[4], rows[2]]))
    Path("o/sweep-runs/5.npz").unlink()  # and run 3 was stored, but had not got its row
    assert_same_runs(fq.read_sweep("o").runs, [old.runs[2], old.runs[4]])
    assert "Only 2 of the 3 runs" in caplog.text


def test_format_1_does_not_hide_what_it_cannot_tell_apart(old, caplog):
    header, *rows = Path("o/sweep.csv").read_text().splitlines()
    shutil.copy("o/sweep-runs/2.npz", "o/sweep-runs/3.npz")
    Path("o/sweep.csv").write_text("\n".join([header, rows[2].replace(",7,", ",3,"), rows[2]]))
    fq.read_sweep("o")
    assert "may be swapped" in caplog.text
    pd.read_csv(FIXTURES / "study-format-1/sweep.csv").iloc[:, 2:].to_csv(
        "o/sweep.csv", index=False
    )
    with pytest.raises(ValueError, match=r"sweep\.csv: two different runs have seed 7"):
        fq.read_sweep("o")


def test_a_study_in_format_1_moves_aside_whole(old, caplog):
    stored()
    assert "the version of" in caplog.text
    assert_same_runs(fq.read_sweep("o/study-1").runs, old.runs)


def annotate():
    table = pd.read_csv("o/sweep.csv").assign(notes="look at this one")
    table.to_csv("o/sweep.csv", index=False)
    return Path("o/sweep.csv").read_bytes()


def test_notes_in_the_table_are_never_lost(caplog):
    first, notes = stored(), annotate()
    stored()
    assert Path("o/sweep.csv").read_bytes() == notes
    Path("o/sweep-runs/1.npz").unlink()
    stored()
    assert Path("o/sweep-1.csv").read_bytes() == notes and "has been edited" in caplog.text
    assert Path("o/sweep.csv").read_bytes() == first.to_csv("whole.csv").read_bytes()
    notes = annotate()
    stored(episodes=8)
    assert Path("o/study-1/sweep.csv").read_bytes() == notes


def test_notes_that_are_written_during_a_sweep_are_kept():
    def factory():
        with Path("o/sweep.csv").open("a") as table:
            table.write("my note\n")
        return lake()

    stored(factory, seeds=1)
    assert "my note" in Path("o/sweep-1.csv").read_text()


def test_our_own_table_is_replaced_without_a_copy():
    for _ in range(3):
        stored(grid={"epsilon": [0.1, 7]})
    assert [x.name for x in Path("o").glob("*.csv")] == ["sweep.csv"]


@pytest.mark.parametrize("name", ["study.json", "sweep.csv", "sweep.png", "sweep-runs/0.npz"])
def test_files_of_others_stay_where_they_are(name, caplog):
    path = Path("o", name)
    path.parent.mkdir(parents=True)
    path.write_text('{"format": 1}')
    assert stored().folder == stored().folder == Path("o/study")
    assert path.read_text() == '{"format": 1}'
    assert "not from a sweep" in caplog.text and "Reusing 3 of 3" in caplog.text


def test_a_changed_default_or_stock_map_starts_a_new_study(monkeypatch, caplog):
    assert [is_reused(caplog, "FrozenLake-v1") for _ in range(2)] == [False, True]
    monkeypatch.setattr(fq.QLearningAgent, "default_epsilon", 0.3)
    assert not is_reused(caplog, "FrozenLake-v1")
    monkeypatch.setitem(gym.envs.toy_text.frozen_lake.MAPS, "4x4", ["SFFF"] + ["FFFG"] * 3)
    assert not is_reused(caplog, "FrozenLake-v1")


def test_a_factory_that_logs_is_continued(caplog):
    def factory():
        return fq.LogRewards(gym.make("FrozenLake-v1"), "log.csv")

    assert [is_reused(caplog, factory) for _ in range(2)] == [False, True]
