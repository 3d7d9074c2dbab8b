"""What is printed gets through any pipe, and a pipe that is closed stops nothing."""

import errno
import io
import os
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, lake, start, trained, walk
from messages import texts

import gym_frozenq as fq
from gym_frozenq.cli import main
from gym_frozenq.formats.streams import printable
from gym_frozenq.locales import LANGUAGES, speaking


def pipe_in(encoding):
    return io.TextIOWrapper(io.BytesIO(), encoding)


def received(pipe):
    pipe.flush()
    return pipe.buffer.getvalue().decode(pipe.encoding)


def test_only_what_an_encoding_lacks_is_spelt_out():
    text = "γ = 0.9 → éxito ± 1"
    assert printable(text, pipe_in("utf-8")) == printable(text, None) == text
    assert printable(text, pipe_in("cp1252")) == "gamma = 0.9 > éxito ± 1"
    assert printable(text, pipe_in("ascii")) == "gamma = 0.9 > ?xito ? 1"


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_message_loses_a_symbol_in_a_pipe_of_windows(language):
    # A web page or a picture can show any symbol.
    printed = set(texts(language)) - set(texts(language, "lab"))
    pipe = pipe_in("cp1252")
    assert [x for x in printed if printable(x, pipe).count("?") != x.count("?")] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_texts_of_findings_and_figures_need_no_spelling_out(language):
    """Users print those themselves, so `printable` never sees them."""
    printed = texts(language, "analysis") + [x for x in texts(language, "mdp") if "{culprit}" in x]
    assert len(printed) > 50
    # A solution and a round spell their own γ out.
    spelt = [x for x in printed if printable(x, pipe_in("cp1252")) != x]
    assert [x for x in spelt if "γ = {discount:g}" not in x] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_user_can_print_results_into_a_pipe_of_windows(language, monkeypatch):
    env, pipe, rng = lake(), pipe_in("cp1252"), np.random.default_rng(0)
    agent, best = trained(env, 150, discount=1), fq.solve(env)
    tables = [agent, best.q / 2, 5 + best.q, np.ones((16, 4)), rng.random((16, 4))]
    monkeypatch.setattr(sys, "stdout", pipe)
    with speaking(language):
        findings = [each for q in tables for each in fq.diagnose(env, q)]
        print(*findings, *(fq.evaluate(env, q) for q in tables), agent, best)
        print(next(iter(fq.value_iteration(env))))
    assert len({each.kind for each in findings}) >= 4 and "gamma" in received(pipe)


def test_a_command_prints_into_a_pipe_of_windows(monkeypatch):
    np.save("q.npy", fq.solve(lake("FrozenLake-v1")).q)
    monkeypatch.setattr(sys, "stdout", output := pipe_in("cp1252"))
    monkeypatch.setattr(sys, "stderr", errors := pipe_in("cp1252"))
    assert (main(["show", "q.npy"]), main(["show", "γ.npy"])) == (0, 2)
    assert "<^^^" in received(output).replace(" ", "") and "gamma = 0.99" in received(output)
    assert "gamma.npy" in received(errors)
    assert (sys.stdout, sys.stderr) == (output, errors)


def test_the_overlay_s_text_can_be_printed_into_a_pipe_of_windows(monkeypatch):
    env = lake(render_mode="ansi")
    env = fq.QValueOverlay(env, fq.QLearningAgent(env, initial_q=fq.solve(env).q))
    walk(env, [1])
    assert "↓" in env.render()
    monkeypatch.setattr(sys, "stdout", output := pipe_in("cp1252"))
    print(env.render())
    assert "v 0.9" in received(output) and "?" not in received(output)


def test_the_report_is_readable_in_a_pipe_of_windows(monkeypatch):
    monkeypatch.setattr(sys, "stderr", errors := pipe_in("cp1252"))
    errors.reconfigure(errors="backslashreplace")  # as Python does
    with fq.enrich():
        runpy.run_path(str(ROOT / "examples/buggy_script.py"))
    assert "Right: Q[s, a] += alpha * (r + gamma * max" in received(errors)


class ClosedPipe(io.FileIO):
    """Refuses as Windows does, until its descriptor is pointed elsewhere."""

    def write(self, data):
        if os.path.sameopenfile(self.fileno(), self.original.fileno()):
            raise OSError(errno.EINVAL, "Invalid argument")
        return super().write(data)


@pytest.mark.skipif(os.name == "nt", reason="there, the next test has the real thing")
def test_a_pipe_that_windows_has_closed_ends_quietly(monkeypatch, capsys):
    with ClosedPipe("pipe", "w") as raw, Path("pipe").open() as raw.original:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw))
        assert main(["list"]) == 0
    assert capsys.readouterr().err == ""


@pytest.mark.slow
@pytest.mark.parametrize("line", ["--help", "show q.npy --json"])
def test_a_closed_pipe_ends_quietly(line):
    np.save("q.npy", np.zeros((16, 4)))
    with start("-m", "gym_frozenq", *line.split()) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 0)


@pytest.mark.slow
def test_training_goes_on_when_nobody_reads_its_notices():
    Path("plan.json").write_text("mine")  # so that there is a notice before the training
    with start("-m", "gym_frozenq", "train", "--episodes", 20, "--out", ".") as process:
        process.stdout.close()
        process.stderr.close()
        assert process.wait() == 0
    assert fq.QLearningAgent.load("run-1/agent.npz").episodes == 20
