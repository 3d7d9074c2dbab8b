import ast
import errno
import json
import pickle
import re
import string
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import tqdm
from helpers import ROOT, frozenq, lake
from matplotlib.figure import Figure
from matplotlib.text import Text
from messages import catalogue, forms, in_the_code, texts

import gym_frozenq as fq
from gym_frozenq import checks
from gym_frozenq.agents.catalogue import all_settings
from gym_frozenq.cli import main
from gym_frozenq.locales import (
    LANGUAGES,
    check_language,
    gettext,
    in_its_language,
    set_language,
    speaking,
)

SOURCES = {
    path: ast.parse(path.read_text(encoding="utf-8"))
    for path in (ROOT / "gym_frozenq").rglob("*.py")
}


def words_in(text):
    text = re.sub(r"{\w+[^{}]*}", "", text)
    return set(re.findall(r"(?<![\w./'-])[^\W\d_]{2,}(?![\w=/'-]|\.\w)", text.lower()))


# Whatever the English catalogue has and the Spanish one lacks, and words that no Spanish text has.
_CODE = {"left", "right", "up", "down", "wind", "discount", "episodes", "language"}
ENGLISH_WORDS = words_in(" ".join(texts("en"))) - _CODE
ENGLISH_WORDS -= words_in(" ".join(texts("es")))
ENGLISH_WORDS |= {"the", "is", "of", "not", "and", "with", "to", "for", "must", "expecting"}


def assert_spanish(text, *, but=()):
    assert words_in(text) and words_in(text) & ENGLISH_WORDS - set(but) == set(), text


def fields(text):
    found = [each[1:] for each in string.Formatter().parse(text) if each[1] is not None]
    return {(name, form.strip(","), how) for name, form, how in found}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_message_has_a_translation_with_the_same_fields(language):
    translated = catalogue(language)
    assert (in_the_code() - translated.keys(), translated.keys() - in_the_code()) == (set(), set())
    for english, other in translated.items():
        for text in forms(other):
            assert text and fields(text) == fields(forms(english)[-1]), english


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_the_compiled_messages_are_up_to_date(language):
    """After a change to a .po file, install the package again."""
    simple = {english: x for english, x in catalogue(language).items() if isinstance(english, str)}
    with speaking(language):
        assert {english: gettext(english) for english in simple} == simple


def test_the_spanish_catalogue_is_translated():
    for text in texts("es"):
        assert not words_in(text) & {"the", "is", "of", "and", "with"}, text
    help_text = frozenq("train", "--language", "es", "--help").stdout
    assert not [name for name, (__, english) in all_settings().items() if english[:30] in help_text]


def test_every_field_has_a_name_and_gets_a_value():
    calls = [x for tree in SOURCES.values() for x in ast.walk(tree) if isinstance(x, ast.Call)]
    checked = 0
    for call in calls:
        name, given = getattr(call.func, "id", None), {each.arg for each in call.keywords}
        if name in ("_", "ngettext") and isinstance(call.args[0], ast.Constant):
            needed = {each[0] for each in fields(call.args[0].value)}
            assert None in given or needed == given | ({"n"} if name != "_" else set()), (
                ast.unparse(call)
            )
            checked += 1
    assert checked > 400
    assert all(each[0].isidentifier() for text in texts("en") for each in fields(text))


def test_no_message_is_hidden_from_the_translators():
    """Tools find a message only where it is written out, and before Python 3.12 in no f-string."""
    for path, tree in SOURCES.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) in ("_", "N_"):
                first = node.args[0]
                assert not isinstance(first, ast.JoinedStr), path
                assert not isinstance(first, ast.Constant) or first.value in in_the_code(), path


@pytest.mark.parametrize(("language", "one"), [("en", "1 episode,"), ("es", "1 episodio,")])
def test_one_of_something_is_singular(language, one):
    env = lake()
    with speaking(language):
        assert one in repr(fq.train(env, fq.QLearningAgent(env), 1, progress=False))
        assert f"2{one[1:-1]}s," in repr(fq.train(env, fq.QLearningAgent(env), 2, progress=False))
        assert re.search(r": 1 (run|ejecución),", repr(fq.sweep(env.spec.id, episodes=1, seeds=1)))


def test_spanish_is_only_in_the_catalogues():
    for path in SOURCES:
        code = re.sub(r'(?s)""".*?"""', "", path.read_text(encoding="utf-8"))
        assert not re.findall(r"\w*[áéíóúñ¿¡]\w*|\b(?:estados?|mapa|tabla|valor)\b", code), path


def test_the_check_for_english_can_fail():
    for text in ("Wrote out.png", "usage: frozenq", "Success 74%", "No such file or directory"):
        with pytest.raises(AssertionError):
            assert_spanish(text)


@pytest.fixture
def spanish_program():
    set_language("es")
    yield
    set_language("en")


def complaint():
    with pytest.raises(ValueError) as caught:
        checks.fraction("x", 2)
    return str(caught.value)


ENGLISH, SPANISH = "x must be a number from 0 to 1, not 2", "x debe ser un número entre 0 y 1, no 2"


def test_a_call_s_language_reaches_its_errors_and_ends_with_the_call():
    @in_its_language
    def public(*, language=None):
        checks.fraction("x", 2)

    with pytest.raises(ValueError, match=SPANISH):
        public(language="es")
    with pytest.raises(ValueError, match=ENGLISH):
        public()
    with pytest.raises(ValueError, match=r"language must be one of 'en', .*not 'fr'"):
        public(language="fr")


def test_an_object_keeps_its_language():
    class Keeper:
        @in_its_language
        def __init__(self, *, language=None):
            self.language = check_language(language)

        @in_its_language
        def complain(self):
            return complaint()

    spanish, english = Keeper(language="es"), Keeper()
    assert spanish.complain() == SPANISH
    with speaking("es"):
        assert english.complain() == ENGLISH


def test_the_program_s_language_reaches_every_thread_and_a_call_s_only_its_own(spanish_program):
    with speaking("en"), ThreadPoolExecutor(1) as pool:
        assert (complaint(), pool.submit(complaint).result()) == (ENGLISH, SPANISH)


@pytest.fixture
def in_spanish(capsys, caplog, monkeypatch):
    """Runs a command, and returns all that it has said. Progress bars show at once."""

    def ran(line, code=0):
        command, *rest = line.split()
        try:
            assert main([command, "--language", "es", *rest]) == code
        except SystemExit as stop:
            assert stop.code == code
        return "\n".join([*capsys.readouterr(), *caplog.messages])

    bar = tqdm.tqdm
    monkeypatch.setattr(tqdm, "tqdm", lambda *x, **y: bar(*x, **{**y, "delay": 0}))
    return ran


@pytest.mark.parametrize(
    "command", ["", "train", "show", "grade", "run", "watch", "play", "sweep", "list"]
)
def test_help_is_in_spanish(command, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "500")
    with pytest.raises(SystemExit):
        main([*command.split(), "--help", "--language=es"])
    told = re.sub(r"(?m)^ {4}\w+ ", "", capsys.readouterr().out)  # without the commands' names
    assert told.startswith("uso: frozenq")
    assert_spanish(told, but=[command, "random"])


def test_train_show_grade_and_list_are_in_spanish(in_spanish):
    told = in_spanish("train --episodes 5") + in_spanish("train --episodes 5")
    assert "La ejecución anterior" in told and "episodios/s" in told
    told += in_spanish("train --resume --episodes 5")
    told += in_spanish("show frozenq-out/agent.npz --png a.png")
    np.save("frozenq-out/taxi.npy", np.zeros((500, 6)))
    told += in_spanish("show frozenq-out/taxi.npy")
    told += in_spanish("grade frozenq-out") + Path("grades.csv").read_text(encoding="utf-8")
    assert_spanish(told + in_spanish("list"))


def test_thousands_do_not_look_like_decimals(in_spanish):
    assert "durante 1200 episodios" in in_spanish("train --episodes 1200")


@pytest.mark.filterwarnings("default")
def test_an_id_with_no_version_is_completed_in_spanish(in_spanish):
    np.save("q.npy", np.zeros((16, 4)))
    told = in_spanish("show q.npy --env FrozenLake")
    assert "frozenq: aviso: El id FrozenLake no lleva versión, así que se usa FrozenLake-v1" in told
    assert_spanish(told)


def test_json_keeps_its_keys(in_spanish):
    np.save("q.npy", np.zeros((16, 4)))
    figures = json.loads(in_spanish("show q.npy --json"))
    assert figures["success"] == 0 and figures["findings"][0].startswith("La tabla es toda ceros")


def test_a_sweep_is_in_spanish_but_for_the_header_of_its_table(in_spanish, monkeypatch):
    labels, save = [], Figure.savefig

    def note_labels(figure, *arguments, **options):
        texts = [each.get_text() for each in figure.findobj(Text)]
        labels.append(" ".join(texts))
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", note_labels)
    told = in_spanish("sweep --seeds 2 --episodes 9") + in_spanish("sweep --seeds 2 --episodes 8")
    assert "ajustes por defecto: 2 ejecuciones, éxito" in told and "estudio anterior" in told
    assert_spanish(" ".join([told, *labels]))
    assert len(labels) == 2 and "Episodio" in labels[0]
    assert Path("frozenq-out/sweep.csv").read_text().startswith("seed,episodes,steps,success")


@pytest.mark.parametrize("workers", [None, 2])
def test_a_sweep_s_workers_speak_the_caller_s_language(workers):
    with speaking("es"):
        grid = {"discount": [2]}
        result = fq.sweep("FrozenLake-v1", episodes=1, seeds=2, grid=grid, workers=workers)
    assert {run.error for run in result.runs} == {
        "ValueError: discount debe ser un número entre 0 y 1, no 2"
    }


@pytest.mark.parametrize("command", ["watch", "play"])
def test_the_windows_end_in_spanish(command, in_spanish, monkeypatch):
    from gym_frozenq.lab import window

    monkeypatch.setattr(
        getattr(window, f"{command.title()}Window"), "__init__", lambda *_, **__: None
    )
    monkeypatch.setattr(getattr(window, f"{command.title()}Window"), "run", lambda _: None)
    assert_spanish(in_spanish(command))


SCRIPT = """
import gymnasium as gym, numpy as np, gym_frozenq as fq
env, Q = gym.make("FrozenLake-v1"), np.ones((64, 4))
env.reset(seed=0), env.step(0)
print(fq.evaluate(env, np.zeros((16, 4))))
fq.make_lake(["SF"])
"""


def test_run_reports_in_spanish_and_leaves_the_script_its_own_language():
    Path("script.py").write_text(SCRIPT)
    result = frozenq("run", "--language", "es", "--q", "Q", "script.py")
    own, report = result.stderr.split("Informe de frozenq")
    assert result.stdout.startswith("Success") and "the map has no goal" in own
    assert "la tabla tiene la forma (64, 4)" in report
    assert_spanish(report)


def test_a_flag_after_the_script_is_the_script_s():
    Path("script.py").write_text("import sys; print(sys.argv[1:])")
    result = frozenq("run", "script.py", "--language", "es")
    assert result.stdout == "['--language', 'es']\n" and "frozenq report" in result.stderr


BAD_COMMANDS = """
nada
show
run
list --nada
train --episodes x
train --epsilon 0,5
train --episodes
train --rewards 1
sweep --epsilon
train --env a --map b
train --s 1
train --json=1
show a --holds x
train --episodes 0
train --epsilon 2
train --initial-q nan
train --agent nada
train --view nada
train --wind nada
train --wind-strength 0.1
train --no-slippery --success-rate 0.5
train --break-chance 0.5
train --map-seed 1
train --max-steps 0
train --n 2
train --env Nada-v0
train --env Taxi-v1
train --env nada:Nada-v0
train --env ¿?
train --env CartPole-v1
train --env FrozenLake-v1 --wind left
train --map nada.txt
train --map .
train --resume
train --out q.npy
show nada.npy
show .
show q.npy --png a.txt
show q.npy --env FrozenLake8x8-v1
show q.npy --holds policy
grade nada
grade q.npy --out a.xlsx
grade q.npy --out q.npy/a.csv
run nada.py
run --q 1+ q.npy
run a.ipynb
sweep --seeds 0
sweep --agent sarsa --planning-steps 1 2
""".strip().splitlines()


@pytest.mark.parametrize("line", BAD_COMMANDS)
def test_a_wrong_command_is_refused_in_spanish(line, in_spanish):
    np.save("q.npy", np.zeros((16, 4)))
    Path("a.ipynb").write_text("{}")
    told = in_spanish(line, code=2)
    assert_spanish(re.sub(r"`.*?`|<.*>|\(elige entre .*\)", "", told))


ROWS = b"1,2,3,4\n" * 15
BAD_FILES = {
    "--map": [
        *(b"", b"SF\nFF", b"FF\nFG", b"SX\nFG", b"SFF\nFG\nFFF", b"SG\n\nSG", b"S,,F\nF,F,G"),
        *(b"{", b'{"a": 1}', b'{"map": 1}', b"S\0G", b"SF FG\nSF FG", b",,\nS,,\n,H,G"),
    ],
    "show": [
        *(b"", b"{}", b'{"a"', b"PK", b"\x93NUMPY", b"\x80", b"\0", ROWS, b"1,2,3\n" * 16),
        *(ROWS + last for last in (b"1,,3,4", b"1,2,3,4,5", b"1,2,3,x")),
        *(head + ROWS + b"1,2,3,4" for head in (b"p,q,w,z\n", b"left,up,up,down\n")),
        *(b"0 1 " * 8, b"0 7 " * 8, b"[[1 2]\n ... \n[1 2]]", b"1,2,3,4\n" * 25, b'{"99": [1]}'),
        *(b'{"0": [1]}', b'{"0": {"x": 1}}', b'{"q": [["a", 1], [2]]}', b'{"q": [1], "gamma": 3}'),
        *(b"L " * 15 + b"z", b"1,000;2,000;3,000;4,000\n" * 16),
        *map(pickle.dumps, (Fraction(1), np.zeros((4, 15)), np.zeros((2, 16, 4)), np.array(["a"]))),
        pickle.dumps({"qtable": np.zeros((16, 4)), "env_id": "Nada-v0"}),
    ],
}


@pytest.mark.parametrize(
    ("kind", "number"), [(kind, n) for kind, files in BAD_FILES.items() for n in range(len(files))]
)
def test_a_bad_file_is_refused_in_spanish(kind, number, in_spanish):
    Path("x.txt").write_bytes(BAD_FILES[kind][number])
    assert_spanish(in_spanish("show x.txt" if kind == "show" else "train --map x.txt", code=2))


WRONG_CALLS = """
fq.make_lake(5)
fq.make_lake("nada.txt")
fq.make_lake(["SG"], reward_schedule=1)
fq.make_lake(["SHG"])
fq.make_lake(["SG"], wind_strength=0.1)
fq.random_map(1, 1)
fq.read_q("nada.npy", env)
fq.read_log("nada.csv")
fq.QLearningAgent.load("nada.npz")
lake().step(0)
env.step(7)
fq.QLearningAgent(env, alpha=0.1)
fq.QLearningAgent(env, nada=0.1)
fq.QLearningAgent(env, epsilon=print)
fq.QLearningAgent(gym.make("CartPole-v1"))
fq.Exponential(0.1, 0.5, 0.9)
fq.Linear(-1, 0, 5)
agent.gamma
setattr(agent, "alpha", 1)
agent.get_action((0, {}))
agent.get_action(99)
agent.update(0, 0, 0, 5, False)
agent.save("a.pkl")
fq.train(agent, env, 5)
fq.train(env, agent, 1.5)
fq.train(lake("Maze-v0"), agent, 5)
fq.evaluate(agent, env)
fq.evaluate(env, None)
fq.evaluate(env, "q.npy")
fq.evaluate(env, [[1, 2], [3]])
fq.evaluate(lake("FrozenLake-v1"), agent)
fq.solve(lake(reward_schedule=(0, 0, 1)), 1)
fq.sweep(env, episodes=1, seeds=1)
fq.sweep("FrozenLake-v1", episodes=1, seeds=[-1])
fq.diagnose(env, agent, language="fr")
""".strip().splitlines()


@pytest.mark.parametrize("call", WRONG_CALLS)
def test_a_wrong_call_is_refused_in_the_program_s_language(call, spanish_program):
    env = lake()
    env.reset()
    names = {"fq": fq, "gym": gym, "lake": lake, "env": env, "agent": fq.QLearningAgent(env)}
    with pytest.raises((ValueError, OSError, AttributeError, UserWarning, gym.error.Error)) as got:
        eval(call, names)
    assert_spanish(re.sub(r"<.*>", "", str(got.value)))


@pytest.mark.parametrize("line", ["show q.npy --gif a.mp4", "run a.ipynb"])
def test_a_missing_extra_is_named_in_spanish(line, in_spanish, monkeypatch):
    np.save("q.npy", np.zeros((16, 4)))
    Path("a.ipynb").write_text("{}")
    for module in ("imageio_ffmpeg", "IPython"):
        monkeypatch.setitem(sys.modules, module, None)
    told = in_spanish(line, code=2)
    assert "pip install" in told
    assert_spanish(told)


def test_a_missing_file_is_still_python_s_own_error(spanish_program):
    with pytest.raises(FileNotFoundError, match=r"No existe ese archivo.*nada\.txt") as caught:
        fq.read_map("nada.txt")
    assert caught.value.errno == errno.ENOENT


def test_results_print_in_the_program_s_language(spanish_program):
    env = lake()
    agent = fq.QLearningAgent(env, seed=0)
    history = fq.train(env, agent, 3, seed=0)
    for result in (history, fq.evaluate(env, agent), fq.diagnose(env, np.zeros((16, 4)))):
        assert_spanish(str(result))
    assert fq.evaluate(env, agent).text("en").startswith("Success")
