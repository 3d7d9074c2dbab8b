"""The examples, and all code in the README and the manual, run as written."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from helpers import ROOT, frozenq, python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# .ci/run runs the set-up commands, and the window has tests of its own.
RUN_ELSEWHERE = re.compile(r"venv|frozenq (watch|play)|benchmarks/")


def blocks(page):
    return re.findall(r"```(python|sh)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.skipif(not shutil.which("sh"), reason="the pages' commands need a shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name
)
def test_the_code_on_each_page_runs(page, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shutil.copytree(ROOT / "examples", "examples")
    script = ["import subprocess"]
    for language, code in blocks(page):
        commands = "\n".join(line for line in code.splitlines() if not RUN_ELSEWHERE.search(line))
        script.append(
            code
            if language == "python"
            else f"subprocess.run(['sh', '-ec', {commands!r}], check=True)"
        )
    Path("page.py").write_text("\n".join(script), encoding="utf-8")
    result = python("page.py")
    assert result.returncode == 0, result.stderr


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_classroom_example():
    output = python(ROOT / "examples/classroom.py").stdout
    assert output.count("Greedy: goal in 6 steps") == 5
    assert re.findall(r"Success +(\S+)", output) == ["0.0%", "4.6%", "100.0%"]
    assert Path("classroom.png").exists()


def test_the_plain_gymnasium_example():
    assert (
        frozenq("run", ROOT / "examples/plain_gymnasium.py").stdout == "The start is worth 0.59\n"
    )
    assert Path("frozenq-out/plain_gymnasium/frozenq-episode-1000.gif").exists()


def test_one_script_remakes_every_picture():
    assert python(ROOT / "docs/make_pictures.py", "made").returncode == 0
    assert sorted(os.listdir("made")) == sorted(os.listdir(ROOT / "docs/pictures"))  # noqa: PTH208
