"""`enrich`, in this process: what it finds, what it draws, and that nobody can tell."""

import copy
import json
import pickle
import sys
import types
from collections import defaultdict
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text import FrozenLakeEnv
from helpers import CLASSROOM, TO_THE_GOAL, decode, has_values, walk

import gym_frozenq as fq
from gym_frozenq.adapters.gym_internals import is_watched

TAXI, CLIFF = (max(x for x in gym.registry if x.startswith(n)) for n in ("Taxi-", "CliffWalking-"))
START = """
import gymnasium as gym, numpy as np
from collections import defaultdict
rng = np.random.default_rng(0)
def make():
    return gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], is_slippery=False)
def steps(env, episodes=150):
    for _ in range(episodes):
        (s, _), done = env.reset(), False
        while not done:
            a = int(rng.integers(4))
            s2, r, ended, cut, _ = env.step(a)
            done = ended or cut
            yield s, a, r, s2, done
            s = s2
def learn(t, s, a, r, s2):
    t[s][a] += 0.5 * (r + 0.9 * max(t[s2]) - t[s][a])
def backups(P, x):
    return np.array([[sum(p * (r + 0.9 * x[n]) for p, n, r, _ in P[s][a]) for a in range(4)]
                     for s in range(len(x))])
def plan(env):
    x = np.zeros(env.observation_space.n)
    for _ in range(60):
        x = backups(env.unwrapped.P, x).max(axis=1)
    return x
"""


def observed(script, **options):
    """Runs a script, and returns what the report says of each env."""
    with fq.enrich(**options) as observer:
        exec(START + script, {"__name__": "lesson", "observer": observer})
        entries = observer._report().entries
    assert [each.figures()["problem"] for each in entries] == [None] * len(entries)
    return [
        (each.found, each.judgement.evaluation and round(each.figures()["success"], 3))
        for each in entries
    ]


# The names tell nothing, so that only what each array does can tell them apart.
FOUND = {
    "among counts, a target and an earlier run": (
        """
def main():
    x1, x2, x3 = np.zeros((9, 4)), np.zeros((9, 4)), np.zeros((9, 4))
    for n, (s, a, r, s2, _) in enumerate(steps(make())):
        x1[s, a] += 1
        learn(x3, s, a, r, s2)
        if n % 50 == 0: x2[:] = x3
earlier = rng.random((9, 4))
main()""",
        "x3 in main()",
    ),
    "beside traces": (
        """
x1, x2 = np.zeros((9, 4)), np.zeros((9, 4))
for s, a, r, s2, done in steps(make()):
    x1[s, a] = 1
    x2 += 0.1 * (r + 0.9 * x2[s2].max() - x2[s, a]) * x1
    x1 *= 0 if done else 0.3""",
        "x2",
    ),
    "beside Monte Carlo's sums": (
        """
x1, x2, x3, seen = np.zeros((9, 4)), np.zeros((9, 4)), np.zeros((9, 4)), []
for s, a, r, s2, done in steps(make(), 1500):
    seen.append((s, a))
    if done:
        for n, at in enumerate(seen[::-1]):
            x1[at] += r * 0.9**n; x2[at] += 1; x3[at] = x1[at] / x2[at]
        seen = []""",
        "x3",
    ),
    "two attributes deep, past properties": (
        """
class Memory:
    __slots__ = ("rows",)
    def __getattr__(self, name): raise SystemExit(name)
class Agent:
    def __init__(self):
        self.memory = Memory(); self.memory.rows = defaultdict(lambda: [0.0] * 4)
    q = table = __class__ = property(lambda self: 1 / exit("a property ran"))
    def train(self):
        for s, a, r, s2, _ in steps(make()): learn(self.memory.rows, s, a, r, s2)
Agent().train()""",
        "self.memory.rows in train()",
    ),
    "in a dict of runs": (
        """
runs = {"old": rng.random((9, 4)), "new": [[0] * 4 for _ in range(9)]}
for s, a, r, s2, _ in steps(make()): learn(runs["new"], s, a, r, s2)""",
        "runs['new']",
    ),
    "by row and column": (
        """
x = np.zeros((3, 3, 4))
for s, a, r, s2, _ in steps(make()): x[s // 3, s % 3, a] = r + 0.9 * x[s2 // 3, s2 % 3].max()""",
        "x",
    ),
    "a planner's global, not its unused table": (
        "q = np.zeros((9, 4)); env = make(); x = plan(env)",
        "x in plan()",
    ),
    "a planner whose function has returned": (
        "def main():\n    env = make(); P = env.unwrapped.P; y = np.zeros(9)\n"
        "    for _ in range(9): y = backups(P, y).max(axis=1)\nmain()",
        "y in main()",
    ),
    "a policy that is only played": (
        """
def play(env, moves):
    s, done = env.reset()[0], False
    while not done: s, _, done, _, _ = env.step(moves[s])
play(make(), {0: 2, 1: 2, 2: 1, 3: 1, 5: 1, 6: 2, 7: 2})""",
        "moves in play()",
    ),
    "one of our agents": (
        "import gym_frozenq as fq\nenv = make(); pupil = fq.QLearningAgent(env, seed=0)\n"
        "fq.train(env, pupil, 40, progress=False)",
        "pupil",
    ),
    "one of our agents, with no name": (
        "import gym_frozenq as fq\nenv = make()\n"
        "fq.train(env, fq.QLearningAgent(env, seed=0), 40, progress=False)",
        "agent in train()",
    ),
}


@pytest.mark.parametrize("name", FOUND)
def test_what_is_learnt_is_found(name):
    script, found = FOUND[name]
    assert observed(script) == [(found, 1)]


def test_counts_alone_are_not_taken_for_a_table():
    script = "x = np.zeros((9, 4))\nfor s, a, *_ in steps(make()): x[s, a] += 1"
    assert observed(script) == [(None, None)]


def test_each_env_keeps_its_own_table_even_if_the_array_is_used_again():
    script = """
x = np.zeros((9, 4))
for episodes in (150, 1):
    env = make(); x[:] = 0
    for s, a, r, s2, _ in steps(env, episodes): learn(x, s, a, r, s2)"""
    assert observed(script) == [("x", 1), ("x", 0)]


def test_each_of_several_runs_on_one_env_is_judged():
    script = """
def run(env, episodes):
    x = np.zeros((9, 4))
    for s, a, r, s2, _ in steps(env, episodes): learn(x, s, a, r, s2)
env = make()
for episodes in (5, 5, 200): run(env, episodes)"""
    assert observed(script) == [("x in run()", 0), ("x in run()", 0), ("x in run()", 1)]


def test_each_planned_env_has_its_own_values():
    script = """
one, other = (gym.make("FrozenLake-v1", is_slippery=each) for each in (True, False))
x1 = plan(one); x2 = plan(other)"""
    env = gym.make("FrozenLake-v1")
    slippery = fq.evaluate(env, fq.solve(env, discount=0.9).q).success
    found = [success for _, success in observed("gamma = 0.9" + script)]
    assert found == [round(slippery, 3), 1]


def test_the_values_of_a_poor_policy_are_not_called_a_wrong_update():
    with fq.enrich() as observer:
        env = gym.make("FrozenLake-v1", desc=CLASSROOM, is_slippery=False)
        values = fq.solve(env).v / 2
        walk(env, TO_THE_GOAL)
        assert "Found: values" in observer.report()
        assert "Bellman" not in observer.report()
    assert "bellman" in [each.kind for each in fq.diagnose(env, fq.Values(values))]


def test_q_names_a_local():
    script, _ = FOUND["among counts, a target and an earlier run"]
    assert observed(script, q="x2") == [("x2 in main()", 1)]


def test_the_network_that_learns_is_found_and_asking_it_leaves_no_trace():
    pytest.importorskip("torch")
    script = """
import torch
class Net(torch.nn.Module):
    def __init__(self):
        super().__init__(); self.layer, self.calls = torch.nn.Linear(9, 4, bias=False), []
    def forward(self, x):
        self.calls.append(1); return self.layer(x)
def main():
    torch.manual_seed(0)
    n1, n2, loss, state = Net(), Net(), torch.nn.MSELoss(), torch.get_rng_state()
    for s, a, r, s2, done in steps(make()):
        n2.layer.weight.data[a, s] = r + 0.9 * n2.layer.weight.data[:, s2].max() * (not done)
    assert not n1.calls + n2.calls and n2.training and state.equal(torch.get_rng_state())
main()"""
    assert observed(script) == [("n2 in main()", 1)]


def test_a_model_of_stable_baselines_is_found():
    baselines = pytest.importorskip("stable_baselines3")
    with fq.enrich() as observer:
        env = gym.make("FrozenLake-v1")
        model = baselines.A2C("MlpPolicy", env, seed=0).learn(60)
        (entry,) = observer._report().entries
    assert entry.judgement.evaluation.success == fq.evaluate(env, model).success


class Calls(FrozenLakeEnv):
    def step(self, action):
        return super().step(action)


class Own(FrozenLakeEnv):
    def step(self, action):
        _, self.s, reward, done = self.P[self.s][action][0]
        return self.s, reward, done, False, {}


@pytest.mark.parametrize(
    "make",
    [
        FrozenLakeEnv,
        Calls,
        Own,
        lambda: gym.make("FrozenLake-v1").unwrapped,
        lambda: gym.wrappers.Autoreset(gym.make("FrozenLake-v1", max_episode_steps=3)),
        lambda: gym.make("FrozenQ/Windy-v0"),
        lambda: fq.make_lake(CLASSROOM),
        lambda: gym.make(TAXI),
        lambda: gym.make(CLIFF),
    ],
)
def test_every_kind_of_env_is_observed_and_acts_as_before(make):
    def played():
        env = make()
        return env, [str(env), *(repr(walk(env, [0, 0], seed)) for seed in range(3))]

    with fq.enrich(log="monitor.csv"):
        env, results = played()
        assert is_watched(env)
    assert results == played()[1]
    log = fq.read_log("monitor.csv")
    assert (log.lengths.tolist(), set(log.outcomes)) == ([2, 2, 2], {"abandoned"})


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_our_vector_env_is_observed_as_one_env(mode):
    q, ends = fq.solve(gym.make("FrozenLake-v1")).q, []
    with fq.enrich(log="monitor.csv") as observer:
        envs = gym.make_vec("FrozenQ/FrozenLake-v1", 5, autoreset_mode=mode)
        states = envs.reset(seed=0)[0]
        for _ in range(300):
            states, rewards, terminated, truncated, _ = envs.step(q[states].argmax(axis=1))
            ends += rewards[terminated | truncated].tolist()
    (entry,) = observer.entries
    log = fq.read_log("monitor.csv")
    assert (entry.figures()["id"], entry.episodes) == ("FrozenQ/FrozenLake-v1", len(log))
    assert entry.judgement.evaluation.success == pytest.approx(0.740165, abs=1e-6)
    assert (log.outcomes[log.outcomes != "abandoned"] == "goal").tolist() == ends


def test_the_chain_of_wrappers_and_the_spec_are_stocks():
    stock = gym.make("FrozenLake-v1", is_slippery=False)
    with fq.enrich(q="Q", gif_dir="gifs"):
        env = gym.make("FrozenLake-v1", is_slippery=False)
        assert (env.spec.to_json(), type(env.env.env.env)) == (stock.spec.to_json(), FrozenLakeEnv)
        assert vars(env.unwrapped).keys() == vars(stock.unwrapped).keys()
        env._max_episode_steps = 2
        for each in (env, pickle.loads(pickle.dumps(env)), copy.deepcopy(env)):
            assert [step[3] for step in walk(each, [0, 0])] == [False, True]
        twin = copy.copy(env.unwrapped)
        assert (twin.step(2)[0], env.unwrapped.s) == (1, 0)
    assert fq.read_log("gifs/monitor.csv").outcomes.tolist() == ["timeout"] * 3
    assert walk(pickle.loads(pickle.dumps(env)), [2])[0][0] == 1


def test_calling_twice_is_harmless_and_the_block_undoes_it():
    def classes():
        return [dict(vars(each)) for each in (FrozenLakeEnv, gym.Wrapper)], list(sys.meta_path)

    before, tracer, q = classes(), sys.gettrace(), np.zeros((16, 4))
    with (
        fq.enrich(q=q, log="monitor.csv"),
        fq.enrich(q=q, gif_dir="gifs", log="monitor.csv") as last,
    ):
        env = gym.make(
            "FrozenLake-v1", desc=CLASSROOM, is_slippery=False, render_mode="rgb_array_list"
        )
        assert gym.make_vec("FrozenLake8x8-v1", 2).reset()[0].tolist() == [0, 0]
    assert (classes(), sys.gettrace()) == (before, tracer)
    assert not is_watched(gym.make("FrozenLake-v1"))
    q[0, 0] = 1
    walk(env, TO_THE_GOAL)  # it was made inside, so it is still observed
    assert tuple(env.render()[0][87, 24]) == (36, 54, 146)
    assert fq.read_log("monitor.csv").outcomes.tolist() == ["goal"]
    assert len(decode("gifs/frozenq-episode-0.gif")[0]) == 7
    last.conclude()  # now, and not when the tests end


def test_a_second_call_with_the_same_folder_overwrites_nothing():
    with fq.enrich(gif_dir="out"):
        walk(gym.make("FrozenLake-v1"), [0])
        fq.enrich(gif_dir="out", view="value")
        walk(gym.make("FrozenLake8x8-v1"), [0])
    reports = (Path(folder, "report.json").read_text() for folder in ("out", "out/run-1"))
    ids = [json.loads(each)["envs"][0]["id"] for each in reports]
    assert ids == ["FrozenLake8x8-v1", "FrozenLake-v1"]


def test_the_picture_names_the_table():
    def frame(**variables):
        with fq.enrich():
            env = gym.make("FrozenLake-v1", render_mode="rgb_array")
            env.reset()
            return eval("env.render()", {"__name__": "lesson", "env": env, **variables})

    one, other = frame(first=np.ones((16, 4))), frame(second=np.ones((16, 4)))
    rows = np.flatnonzero((one != other).any(axis=(1, 2)))
    assert has_values(one) and not has_values(frame())
    assert rows.size and rows.min() > len(one) - 30


def test_maps_that_only_stock_accepts_still_run():
    with fq.enrich(q=defaultdict(float)):
        env = gym.make(
            "FrozenLake-v1", desc=["SxW", "fFH"], is_slippery=False, render_mode="rgb_array"
        )
        assert walk(env, [2, 2])[-1][0] == 2
        assert env.render().shape[1] > 400


def test_our_own_analysis_leaves_no_rows_and_no_envs():
    with fq.enrich(log="monitor.csv") as observer:
        env = gym.wrappers.TransformReward(gym.make("FrozenLake-v1"), lambda r: 2 * r)
        walk(env, [0])
        fq.evaluate(env, fq.solve(env).q)
        fq.sweep("FrozenQ/Classroom-v0", episodes=3, seeds=2, progress=False)
        assert observer.report().count("Learner ") == 1
    assert len(fq.read_log("monitor.csv")) == 1


@pytest.mark.slow
def test_files_stay_bounded_and_every_episode_has_a_row():
    with fq.enrich(q=np.zeros((2, 4)), gif_dir="out"):
        for limit in range(1, 61):
            env = gym.make("FrozenLake-v1", desc=["SG"], is_slippery=False, max_episode_steps=limit)
            walk(env, [2])
            walk(env, [2])
    assert sum(len(fq.read_log(path)) for path in Path("out").rglob("*.csv")) == 120
    assert len(json.loads(Path("out/report.json").read_text())["envs"]) == 60
    assert len([each for each in Path("out").iterdir() if each.is_dir()]) == 9
    assert len(list(Path("out").rglob("*.gif"))) <= 30 + 2 * 9


def test_what_goes_wrong_in_our_work_does_not_stop_the_script(capsys):
    with fq.enrich(q=lambda: 1 / 0, gif_dir="gone"):
        Path("gone").rmdir()
        Path("gone").touch()
        env = gym.make("FrozenLake-v1", desc=CLASSROOM, is_slippery=False, render_mode="rgb_array")
        assert walk(env, TO_THE_GOAL)[-1][1] == 1
        assert not has_values(env.render())
    said = capsys.readouterr().err
    assert "division by zero" in said
    assert "Some files are missing" in said


def test_a_file_that_the_script_drops_is_closed_at_once():
    def script():
        file = Path("notes.txt").open("w")  # noqa: SIM115
        file.write("kept")
        walk(gym.make("FrozenLake-v1"), [0, 0])
        del file
        return Path("notes.txt").read_text()

    with fq.enrich():
        assert script() == "kept"


def test_the_report_keeps_a_users_text_as_text_in_html():
    with fq.enrich() as observer:
        tables = types.SimpleNamespace(by_name={"<b>": np.eye(16, 4) * 2.5})
        walk(gym.make("FrozenLake-v1"), [0])
        shown = observer._repr_html_()
    assert tables.by_name
    assert "tables.by_name[&#x27;&lt;b&gt;&#x27;]" in shown


def test_bad_arguments_are_refused_before_anything_is_patched():
    with pytest.raises(ValueError, match="a variable's name"):
        fq.enrich(q="Q[0]")
    assert not is_watched(gym.make("FrozenLake-v1"))
