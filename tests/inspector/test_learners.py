"""One entry for each table on each task, whatever envs, loops and cells the script has."""

import gc
import json
import weakref
from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
import pytest
from helpers import frozenq

import gym_frozenq as fq

START = """
import gymnasium as gym, numpy as np
from collections import defaultdict
rng = np.random.default_rng(0)
def make(**more):
    return gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], is_slippery=False, **more)
def episode(env, x, rate=0.5, future=max, key=lambda seen: seen):
    s, done = key(env.reset(seed=int(rng.integers(1 << 30)))[0]), False
    while not done:
        a = int(rng.integers(env.action_space.n))
        seen, r, ended, cut, _ = env.step(a)
        x[s][a] += rate * (r + 0.9 * future(x[key(seen)]) * (not ended) - x[s][a])
        s, done = key(seen), ended or cut
def play(env, x):
    s, done = env.reset()[0], False
    while not done:
        s, _, ended, cut, _ = env.step(int(np.argmax(x[s])))
        done = ended or cut
"""


def entries(script, **options):
    with fq.enrich(**options) as observer:
        exec(START + script, {"__name__": "lesson"})
    found = [each.figures() for each in observer.entries]
    assert [each["problem"] for each in found] == [None] * len(found)
    return found


def summary(entry):
    update = entry["update"]
    return entry["episodes"], update["fault"] or (update["rule"], update["learning_rate"])


HALF, THIRD = (100, ("q-learning", 0.5)), (100, ("q-learning", 0.3))
RUNS = {
    "an env for each episode": (
        "x = np.zeros((9, 4))\nfor _ in range(100): episode(make(), x)",
        [HALF],
    ),
    "two tables on one env": (
        """
env, x, y = make(), np.zeros((9, 4)), np.zeros((9, 4))
for _ in range(100): episode(env, x, future=np.argmax)
for _ in range(100): episode(env, y)""",
        [(100, "argmax"), HALF],
    ),
    "two tables in turns": (
        """
env, runs = make(), [(np.zeros((9, 4)), rate) for rate in (0.5, 0.3)]
for _ in range(100):
    for x, rate in runs: episode(env, x, rate)""",
        [HALF, THIRD],
    ),
    "one array, wiped": (
        """
env, x = make(), np.zeros((9, 4))
for rate in (0.5, 0.3):
    x[:] = 0
    for _ in range(100): episode(env, x, rate)""",
        [HALF, THIRD],
    ),
    "a table that is copied in each episode": (
        "env, x = make(), np.zeros((9, 4))\nfor _ in range(100): x = x.copy(); episode(env, x)",
        [HALF],
    ),
    "a row of a stack for each run": (
        """
env, x = make(), np.zeros((2, 9, 4))
for n, rate in enumerate((0.5, 0.3)):
    for _ in range(100): episode(env, x[n], rate)""",
        [HALF, THIRD],
    ),
}


@pytest.mark.parametrize("name", RUNS)
def test_each_table_is_one_entry_with_its_own_episodes_and_rule(name):
    script, expected = RUNS[name]
    assert list(map(summary, entries(script))) == expected


def test_a_loop_over_listed_tables_in_one_function_gives_an_entry_for_each():
    script = """
env, x = make(), {0.5: np.zeros((9, 4)), 0.3: np.zeros((9, 4))}
for rate in x:
    for _ in range(200):
        s, done = env.reset()[0], False
        while not done:
            a = int(rng.integers(4))
            after, r, done, _, _ = env.step(a)
            x[rate][s, a] += rate * (r + 0.9 * x[rate][after].max() - x[rate][s, a])
            s = after"""
    first, second = entries(script)
    assert [each["update"]["learning_rate"] for each in (first, second)] == [0.5, 0.3]
    assert 200 <= first["episodes"] == 400 - second["episodes"] < 240


def test_a_table_that_takes_turns_on_two_tasks_is_judged_as_it_ends():
    script = """
x, envs = np.zeros((9, 4)), [make(), make(max_episode_steps=50)]
for _ in range(30):
    for env in envs:
        for _ in range(10): episode(env, x)"""
    assert [(each["episodes"], each["success"]) for each in entries(script)] == [(300, 1)] * 2


def test_a_new_map_for_each_episode_is_one_entry_with_no_exact_figures():
    script = """
x = np.zeros((4, 4))
for n in range(100): episode(gym.make("FrozenLake-v1", desc=["SF", "FHG"[n % 2] + "G"]), x)"""
    (entry,) = entries(script)
    assert (summary(entry), entry["success"]) == (HALF, None)
    assert entry["arguments"] == {"desc": "<various>"}


def test_a_table_that_is_replaced_in_each_step_is_followed():
    script = """
env, x = make(), np.zeros((9, 4))
for _ in range(50):
    s, done = env.reset()[0], False
    while not done:
        after, r, done, _, _ = env.step(a := int(rng.integers(4)))
        x = x.copy(); x[s, a] = r + 0.9 * x[after].max(); s = after"""
    assert list(map(summary, entries(script))) == [(50, ("q-learning", 1))]


def test_test_envs_add_no_entry_and_have_a_log_of_their_own():
    script = """
x, env = np.zeros((9, 4)), make()
for n in range(100):
    episode(env, x)
    if n % 20 == 19: play(make(render_mode="ansi"), x)
play(make(), x.copy())"""
    (entry,) = entries(script, log="monitor.csv")
    assert (summary(entry), entry["test_episodes"]) == (HALF, 6)
    assert not entry["update"]["added_rewards"]
    assert [len(fq.read_log(x)) for x in ("monitor.csv", "test.monitor.csv")] == [100, 6]


def test_another_task_is_another_entry_and_names_what_differs(capsys):
    script = """
x, env = np.zeros((16, 4)), gym.make("FrozenLake-v1", is_slippery=False, map_name="4x4")
for _ in range(400): episode(env, x)
play(gym.make("FrozenLake-v1", max_episode_steps=7), x)"""
    firm, slippery = entries(script)
    assert (firm["arguments"], firm["success"]) == ({"is_slippery": False}, 1)
    assert slippery["arguments"] == {"max_episode_steps": 7}
    assert 0 < slippery["success"] < 0.1 and slippery["episodes"] == 1
    assert slippery["findings"] == []
    assert "Learner 1 trained it, and here it only played." in capsys.readouterr().err


def test_a_model_of_the_env_is_no_table_and_each_run_of_its_planner_is_one_learner():
    script = """
from collections import Counter
def explore(env, seen, episodes):
    for _ in range(episodes):
        s, done = env.reset()[0], False
        while not done:
            after, _, done, _, _ = env.step(a := int(rng.integers(4)))
            seen[s, a][after] += 1; s = after
def run():
    env, seen, V = make(), defaultdict(Counter), np.zeros(9)
    explore(env, seen, 40)
    for _ in range(6):
        explore(env, seen, 10)
        for (s, a), ways in seen.items():
            V[s] = max(V[s], *((after == 8) + 0.9 * V[after] for after in ways))
for _ in range(2): run()"""
    assert [(x["found"], x["episodes"]) for x in entries(script)] == [("V in run()", 100)] * 2


@pytest.mark.parametrize(
    ("made", "table", "key"),
    [
        ("Blackjack-v1", "defaultdict(lambda: np.zeros(2))", "lambda seen: seen"),
        ("Blackjack-v1", "defaultdict(lambda: [0.0, 0.0])", "str"),
        ("CartPole-v1", "np.zeros((2, 2, 2))", "lambda seen: tuple((seen[2:] > 0) * 1)"),
    ],
)
def test_the_rule_is_named_whatever_the_observation(made, table, key):
    script = f"env, x = gym.make('{made}'), {table}\n"
    (entry,) = entries(script + f"for _ in range(400): episode(env, x, key={key})")
    assert (entry["id"], summary(entry)) == (made, (400, ("q-learning", 0.5)))
    assert entry["last_episodes"]["count"] == 100 and entry["success"] is None


CORRIDOR = """
class Corridor(gym.Env):
    def __init__(self, length=4, prize=1):
        self.observation_space, self.length = gym.spaces.Discrete(length), length
        self.action_space = gym.spaces.Discrete(2)
    def reset(self, seed=None, options=None):
        self.s = "hidden"; self.at = 0
        return 0, {}
    def step(self, action):
        self.at = max(0, self.at + 2 * action - 1)
        return self.at, float(self.at == self.length - 1), self.at == self.length - 1, False, {}
"""


def test_a_class_that_is_built_directly_is_observed():
    script = "env, x = Corridor(5, prize=1), np.zeros((5, 2))\nfor _ in range(100): episode(env, x)"
    (entry,) = entries(CORRIDOR + script)
    assert (entry["id"], entry["arguments"], summary(entry)) == ("Corridor", {"length": 5}, HALF)


def test_an_env_inside_the_scripts_own_env_is_no_second_learner():
    script = """
class Mirror(gym.Env):
    observation_space, action_space = gym.spaces.Discrete(9), gym.spaces.Discrete(4)
    def __init__(self): self.inner = make()
    def reset(self, seed=None): return 8 - self.inner.reset()[0], {}
    def step(self, action):
        seen, *rest = self.inner.step(action)
        return 8 - seen, *rest
env, x = Mirror(), np.zeros((9, 4))
for _ in range(100): episode(env, x)"""
    assert [(each["id"], summary(each)) for each in entries(script)] == [("Mirror", HALF)]


def test_a_large_argument_is_named_by_its_size():
    script = CORRIDOR + "episode(Corridor(prize=np.eye(6).tolist()), np.zeros((4, 2)))"
    assert entries(script)[0]["arguments"]["prize"].startswith("<array (6, 6) ")


def test_a_dataclass_env_keeps_its_own_init():
    with fq.enrich():

        @dataclass
        class Plain(gym.Env):
            size: int

        assert Plain(3).size == 3


def test_what_is_not_observed_is_named_with_the_reason():
    class Maze:
        def reset(self): ...
        def step(self, action): ...

    with fq.enrich() as observer:
        gym.make("Pendulum-v1").reset()
        maze = Maze()
        said = observer.report()
    assert "Pendulum-v1 was not observed, because its actions are not Discrete" in said
    assert f"{type(maze).__name__} was not observed, because its class does not inherit" in said
    assert "PendulumEnv" not in said


def test_an_env_from_before_the_call_and_a_second_call_lose_nothing():
    variables = {"__name__": "lesson"}
    exec(START + "env, x = make(), np.zeros((9, 4))", variables)
    with fq.enrich() as first:
        exec("for _ in range(100): episode(env, x)", variables)
        assert fq.enrich() is first
        second = fq.enrich(view="value")
        exec("for _ in range(7): play(env, x)", variables)
    assert [summary(each.figures()) for each in first.entries] == [HALF]
    assert [(each.episodes, each.figures()["success"]) for each in second.entries] == [(7, 1)]


def test_the_envs_of_earlier_episodes_are_not_kept_alive():
    made = []
    with fq.enrich():
        for _ in range(10):
            env = gym.make("FrozenLake-v1")
            env.reset()
            env.step(0)
            made.append(weakref.ref(env.unwrapped))
        gc.collect()
        assert sum(each() is not None for each in made) <= 3


def test_envs_that_take_turns_are_not_accused():
    script = """
envs, x = gym.make_vec("FrozenLake-v1", 3, desc=["SFF", "FHF", "FFG"]), np.zeros((9, 4))
s = envs.reset(seed=0)[0]
for _ in range(300):
    a = rng.integers(4, size=3)
    after, r, *_ = envs.step(a)
    x[s, a] += 0.5 * (r + 0.9 * x[after].max(axis=1) - x[s, a])
    s = after"""
    (entry,) = entries(script)
    assert (entry["found"], entry["update"]["fault"], entry["update"]["rule"]) == ("x", None, None)


@pytest.mark.slow
@pytest.mark.parametrize("again", ["", "x = np.zeros((9, 4))\n"])
def test_each_run_of_a_cell_is_judged_by_itself_and_the_latest_comes_first(again):
    nbformat, nbclient = map(pytest.importorskip, ("nbformat", "nbclient"))
    train = "for _ in range(150): episode(env, x, future={})"
    sources = [
        START + "env, x = make(), np.zeros((9, 4))",
        "import gym_frozenq as fq\nobserver = fq.enrich()",
        "play(env, x)",
        train.format("np.argmax"),
        again + train.format("max"),
        "play(env, x)",
        "fq.enrich()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    (output,) = nbclient.NotebookClient(notebook, timeout=120).execute().cells[-1].outputs
    shown = output["data"]["text/html"]
    latest, earlier = shown.split("Learner ")[1:]
    assert latest.startswith("2 (cell [5])") and "Episodes: 151." in latest
    assert "Your update is Q-learning with α = 0.5" in latest and "argmax" not in latest
    assert earlier.startswith("1 (cell [4])") and "The future is argmax" in earlier
    assert "Episodes: 150. Test episodes: 1." in earlier
    assert shown.count("data:image/png") == 2 and "report.json" not in shown
    assert list(Path().iterdir()) == []


@pytest.mark.slow
def test_single_episodes_are_written_only_when_asked_for():
    Path("main.py").write_text(START + RUNS["an env for each episode"][0])
    frozenq("run", "--out", "plain", "main.py")
    frozenq("run", "--gif", "rich", "main.py")
    plain, rich = ({path.name for path in Path(x).iterdir()} for x in ("plain", "rich"))
    assert plain == {"final.png", "final.gif", "learning.gif", "monitor.csv", "report.json"}
    assert rich - plain == {f"frozenq-episode-{n}.gif" for n in (0, 1, 8, 27, 64)}
    assert json.loads(Path("plain/report.json").read_text())["envs"][0]["script"] == "main.py"
