import base64
import io
import json
import os
import re
from pathlib import Path

import pandas as pd
import psutil
import pytest
from helpers import start, wait_for
from PIL import Image

from gym_frozenq.cli import main
from gym_frozenq.cli.grade import processes, workspace

SETUP = """import gymnasium as gym, numpy as np
env, rng = gym.make("FrozenLake-v1", is_slippery=False), np.random.default_rng(0)
"""
TRAIN = """Q = np.zeros((16, 4))
for episode in range(3000):
    s, done = env.reset(seed=episode)[0], False
    while not done:
        a = rng.integers(4)
        after, r, done, cut, _ = env.step(a)
        Q[s, a] += 0.5 * (r + 0.9 * Q[after].max() - Q[s, a])
        s = after
"""
WRONG = TRAIN.replace("Q[after].max()", "Q[after].argmax()")
# It leaves a process running, and says which.
SPAWN = """import os, pathlib, subprocess, sys
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(100)"])
pathlib.Path(os.environ["NOTE"], f"{os.getpid()} {child.pid}").touch()
"""


def hand_in(name, *cells):
    path = Path("class", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    path.write_text(json.dumps(notebook) if name.endswith("ipynb") else "".join(cells))
    return path


def graded(*flags):
    assert main(["grade", "class", *flags]) == 0
    return pd.read_csv("grades.csv", index_col="file").astype(object).fillna("")


def page(name):
    return Path("grades-feedback", f"{name}.html").read_text(encoding="utf-8")


@pytest.fixture
def started(monkeypatch):
    """Returns the ids of the processes that `SPAWN` has noted."""
    notes = Path("notes").absolute()
    notes.mkdir()
    monkeypatch.setenv("NOTE", str(notes))
    return lambda: [int(pid) for note in notes.iterdir() for pid in note.name.split()]


def have_ended(pids):
    alive = (x for x in psutil.process_iter(["status"]) if x.info["status"] != psutil.STATUS_ZOMBIE)
    return {each.pid for each in alive}.isdisjoint(pids)


def test_nothing_is_run_without_the_flag(started, capsys):
    hand_in("ana/main.py", SPAWN)
    assert "rule" not in graded().columns and "add --run" in capsys.readouterr().out
    assert started() == [] and not Path("grades-feedback").exists()
    for flags in (["--timeout", "5"], ["--run", "--timeout", "0"], ["--run", "--timeout", "nan"]):
        assert main(["grade", "class", *flags]) == 2
        assert "--timeout" in capsys.readouterr().err
    with pytest.raises(SystemExit):
        main(["grade", "--help"])
    assert "no sandbox" in " ".join(capsys.readouterr().out.split())


def test_a_program_gets_its_student_s_folder_or_the_neighbours_that_it_names(monkeypatch):
    names = "ana/src/main.py ana/map.txt bo/main.py cy.py agent.py lake.txt random.py lib/a.py"
    texts = {"cy.py": "import agent, lib.a", "agent.py": "open('lake.txt')"}
    for name in names.split():
        hand_in(name, texts.get(name, "pass"))
    if os.name == "posix":
        Path("class/ana/link.txt").symlink_to(Path("class/lake.txt").absolute())

    def copied(name, target):
        copy = workspace.copy_program(Path("class", name), [Path("class")], Path(target))
        assert copy.read_text() == Path("class", name).read_text()
        return {x.relative_to(target).as_posix() for x in Path(target).rglob("*.*")}

    assert copied("ana/src/main.py", "first") == {"src/main.py", "map.txt"}
    assert copied("cy.py", "second") == {"cy.py", "agent.py", "lake.txt", "lib/a.py"}
    monkeypatch.setattr(workspace, "_MOST_BYTES", 5)
    assert main(["grade", "class/cy.py", "--run"]) == 0
    assert "was not run" in pd.read_csv("grades.csv").error[0]


@pytest.mark.slow
def test_each_program_gets_a_row_and_a_page():
    hand_in("ana/main.py", "!pip install gym\n", SETUP, TRAIN, "open('mine.txt', 'w')")
    hand_in("bo/main.py", SETUP, WRONG, "raise ValueError('<script>alert(1)</script>')")
    hand_in("cy/main.ipynb", "!exit 1\n%pip install gym\n" + SETUP, "input()", TRAIN)
    hand_in("di/main.py", "import gym_frozenq as fq; fq.enrich()\n", SETUP, TRAIN, "\n", WRONG)
    hand_in("ed/main.py", "import os; os._exit(3)")
    hand_in("fe/main.py", "def (")
    before = sorted(Path("class").rglob("*"))
    rows = graded("--run", "--no-slippery", "--discount", "0.9")
    assert sorted(Path("class").rglob("*")) == before
    assert list(rows.fault) == ["", "argmax", "", "argmax", "", ""]
    ana, bo, cy, di, ed, fe = (row for _, row in rows.iterrows())
    assert (ana.success, ana.share_of_optimum, ana.notes, ana.error) == (1, 1, "", "")
    assert ana.value == pytest.approx(0.9**5) and ana.rule == cy.rule != ""
    assert "main.py, line 11: ValueError" in bo.notes and "number 2 is graded" in di.notes
    assert cy.success == 1 and re.match("Code cell 2: EOFError.*line. .* keyboard", cy.notes)
    assert "exit code 3" in ed.error and "SyntaxError" in fe.error and fe.success == fe.notes == ""
    assert "<script>" not in page("bo/main.py") and "&lt;script&gt;" in page("bo/main.py")
    (picture,) = re.findall('base64,([^"]*)', page("ana/main.py"))
    assert min(Image.open(io.BytesIO(base64.b64decode(picture))).size) > 200
    assert "Q-learning" in page("ana/main.py") and "100.0%" in page("ana/main.py")


@pytest.mark.slow
def test_the_teacher_s_env_decides_the_grade(capsys):
    hand_in("firm.py", SETUP, TRAIN)
    hand_in("large.py", SETUP.replace("Lake-", "Lake8x8-"), TRAIN.replace("16", "64"))
    hand_in("cy/main.py", "from util import *\n", TRAIN)
    hand_in("cy/util.py", SETUP)
    rows = graded("--run")
    assert "graded: 2. Could not be graded: 1. Code, documents and other files: 1" in (
        capsys.readouterr().out
    )
    assert [x.name for x in Path("grades-feedback/cy").iterdir()] == ["main.py.html"]
    assert 0 < rows.success["firm.py"] < 0.1 and "is_slippery=False" in rows.notes["firm.py"]
    assert rows.success["large.py"] == "" and "does not fit" in rows.error["large.py"]


@pytest.mark.slow
def test_at_the_time_limit_it_reports_and_leaves_no_process(started):
    stubborn = "while True:\n    try:\n        while True: pass\n    except BaseException: pass"
    hand_in("loops.py", SPAWN, SETUP, TRAIN, stubborn)
    hand_in("waits.py", SPAWN, SETUP, TRAIN, "child.wait()")
    rows = graded("--run", "--no-slippery", "--timeout", "6")
    assert list(rows.success) == [1, 1] and all("time limit of 6 s" in x for x in rows.notes)
    assert len(started()) == 4 and wait_for(lambda: have_ended(started()), 10)


@pytest.mark.slow
def test_a_program_that_cannot_be_interrupted_is_ended(monkeypatch):
    monkeypatch.setattr(processes, "_SECONDS_TO_REPORT", 2)
    hand_in("stuck.py", "import itertools; sum(itertools.repeat(1))")
    assert "did not answer" in graded("--run", "--timeout", "1").error["stuck.py"]


@pytest.mark.slow
def test_programs_end_when_the_teacher_s_process_is_killed(started, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(Path.cwd()))
    hand_in("waits.py", SPAWN, "child.wait()")
    with start("-m", "gym_frozenq", "grade", "class", "--run") as teacher:
        pids = wait_for(started)
        teacher.kill()
    assert wait_for(lambda: have_ended(pids), 10)
