"""The examples, and all code in the README and the manual, run as written."""

import ast
import os
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, frozenq, python

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.agents.misnomers import Misnomer

README, TUTORIAL = ROOT / "README.md", ROOT / "docs/tutorial.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
# .ci/run runs the set-up commands, and the window has tests of its own.
RUN_ELSEWHERE = re.compile(r"venv|frozenq (watch|play)|benchmarks/")


def blocks(page, languages="python|sh"):
    return re.findall(rf"```({languages})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)$", prose(page))
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


@pytest.mark.skipif(not shutil.which("sh"), reason="the pages' commands need a shell")
@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page) and page != TUTORIAL], ids=lambda x: x.name
)
@pytest.mark.slow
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


def check_report(command, shown):
    result = frozenq(*command.splitlines()[-1].split()[1:])
    assert result.returncode == 0, result.stderr
    assert f"\n{shown}" in result.stderr


@pytest.mark.parametrize("page", [README, ROOT / "docs/checking-scripts.md"], ids=lambda x: x.name)
@pytest.mark.slow
def test_the_report_on_a_page_is_the_one_that_is_printed(page):
    shutil.copytree(ROOT / "examples", "examples")
    codes = [code for _, code in blocks(page, "sh|text")]
    place = next(n for n, code in enumerate(codes) if "frozenq run" in code)
    check_report(*codes[place : place + 2])


@pytest.mark.slow
def test_the_tutorial_gives_the_reports_that_it_shows():
    """Follows it as a student would: each later piece of code replaces the one of that name."""
    script, reports = "", 0
    for language, code in blocks(TUTORIAL, "python|sh|text"):
        if language == "python" and not script:
            script = code
        elif language == "python":
            statements = [ast.get_source_segment(script, x) for x in ast.parse(script).body]
            (old,) = [each for each in statements if each.split()[0] == code.split()[0]]
            script = script.replace(old, code.strip())
        elif language == "sh":
            command = code
        elif script:
            Path("my_agent.py").write_text(script, encoding="utf-8")
            check_report(command, code)
            reports += 1
    assert reports == 5
    assert Path("frozenq-out/my_agent/final.png").exists()


def test_links_lead_somewhere():
    links = [
        (page, (page.parent / name).resolve() if name else page, anchor)
        for page in PAGES
        for name, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", prose(page))
    ]
    assert [link for link in links if not link[1].exists()] == []
    assert [link for link in links if link[2] and anchors(link[1]).count(link[2]) != 1] == []
    assert {target for page, target, _ in links if page == README} >= set(PAGES) - {README}


def test_the_api_reference_is_up_to_date():
    result = python(ROOT / "docs/make_api.py", "api.md")
    assert result.returncode == 0, result.stderr
    made, kept = (x.read_text(encoding="utf-8") for x in (Path("api.md"), ROOT / "docs/api.md"))
    assert made == kept, "run: python docs/make_api.py"


def test_the_api_reference_names_all_that_is_public():
    _, *parts = re.split(r"(?m)^### (?:class )?fq\.(\S+)$", prose(ROOT / "docs/api.md"))
    entries = dict(zip(parts[::2], parts[1::2], strict=True))
    assert {*entries, "plot"} == {*fq.__all__, *(f"plot.{name}" for name in fq.plot.__all__)}
    missing = [
        f"{name}.{member}"
        for name, entry in entries.items()
        if isinstance(kind := getattr(fq, name, None), type)
        for member, value in vars(kind).items()
        if not isinstance(value, Misnomer)  # a tutorial's name, which only refuses to be set
        if not member.startswith("_") and not re.search(rf"- `({name}\.)?{member}\b", entry)
    ]
    assert missing == []


def test_each_agent_has_its_equation_its_file_and_a_figure():
    sections = (ROOT / "docs/algorithms.md").read_text(encoding="utf-8").split("\n## ")
    for name, kind in AGENTS.items():
        (section,) = [x for x in sections if f"(../{kind.__module__.replace('.', '/')}.py)" in x]
        assert "```math" in section
        assert f"(pictures/{name}.png)" in section


def test_the_sample_submissions_get_a_good_a_poor_and_a_zero_grade():
    assert frozenq("grade", ROOT / "examples/submissions").returncode == 0
    assert pd.read_csv("grades.csv").success.round(2).tolist() == [0.74, 0.04, 0]


def test_the_classroom_example():
    output = python(ROOT / "examples/classroom.py").stdout
    assert output.count("Greedy: goal in 6 steps") == 5
    assert re.findall(r"Success +(\S+)", output) == ["0.0%", "4.6%", "100.0%"]
    assert Path("classroom.png").exists()


@pytest.mark.slow
def test_the_plain_gymnasium_example():
    assert (
        frozenq("run", ROOT / "examples/plain_gymnasium.py").stdout == "The start is worth 0.59\n"
    )
    assert Path("frozenq-out/plain_gymnasium/learning.gif").exists()


@pytest.mark.slow
def test_one_script_remakes_every_picture():
    assert python(ROOT / "docs/make_pictures.py", "made").returncode == 0
    assert sorted(os.listdir("made")) == sorted(os.listdir(ROOT / "docs/pictures"))  # noqa: PTH208
