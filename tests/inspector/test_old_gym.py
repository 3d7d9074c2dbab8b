"""The expected results are those of gym 0.21.0 and 0.26.2 themselves, or of stock Gymnasium."""

import copy
import json
import pickle
import sys
from importlib import import_module
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from helpers import frozenq, python

import gym_frozenq as fq
from gym_frozenq.inspector import old_gym
from gym_frozenq.inspector.old_gym.classes import as_gymnasium
from gym_frozenq.inspector.old_gym.hints import hint_for
from gym_frozenq.inspector.old_gym.version import api_of

TAXI = next(each for each in gymnasium.registry if each.startswith("Taxi-"))


@pytest.fixture
def import_gym():
    ids = set(gymnasium.registry)

    def import_gym(api="0.21"):
        old_gym.install("en", api)
        return import_module("gym")

    yield import_gym
    old_gym.uninstall()
    for name in set(gymnasium.registry) - ids:
        del gymnasium.registry[name]


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", TAXI, "Blackjack-v1", "MountainCar-v0"])
def test_four_values_are_gymnasiums_five(import_gym, env_id):
    old, new = (each.make(env_id, max_episode_steps=7) for each in (import_gym(), gymnasium))
    rng = np.random.default_rng(0)
    for seed in range(20):
        assert old.seed(seed) == [seed]
        assert np.array_equal(old.reset(), new.reset(seed=seed)[0])
        done = False
        while not done:
            action = int(rng.integers(new.action_space.n))
            state, reward, done, info = old.step(action)
            expected, paid, terminated, truncated, _ = new.step(action)
            assert np.array_equal(state, expected)
            assert (reward, done) == (paid, terminated or truncated)
            assert info.get("TimeLimit.truncated") == (not terminated if truncated else None)


@pytest.mark.parametrize("api", ["0.21", "0.26"])
def test_wrappers_pass_on_public_attributes(import_gym, api):
    env = import_gym(api).make("FrozenLake8x8-v0")
    assert (env.nS, env.env.nA, env.ncol, len(env.P), env.isd[0]) == (64, 4, 8, 64, 1)
    assert (env.spec.id, env._max_episode_steps) == ("FrozenLake8x8-v1", 200)
    assert not hasattr(env, "nothing") and not hasattr(env, "_render_text")
    old_gym.uninstall()
    assert "gym" not in sys.modules and not hasattr(gymnasium.make("FrozenLake-v1"), "P")


def test_env_takes_off_the_limit_and_its_state_can_be_set(import_gym):
    gym = import_gym()
    env = gym.make("Taxi-v2")
    taxi = env.env
    assert taxi is env.unwrapped and isinstance(taxi, gym.envs.toy_text.TaxiEnv)
    assert isinstance(env, gym.Wrapper) and isinstance(taxi, gym.Env)
    taxi.s = taxi.encode(3, 1, 2, 0)
    for twin in (copy.deepcopy(taxi), pickle.loads(pickle.dumps(taxi))):
        assert twin.step(1)[:3] == (228, -1, False)
    assert env.s == 328
    env._max_episode_steps = 1
    env.reset()
    assert env.step(0)[2] is True


def test_render_prints_even_before_a_reset(import_gym, capsys):
    env = import_gym().make("FrozenLake-v0")
    assert env.render() is None
    assert capsys.readouterr().out == "\n\x1b[41mS\x1b[0mFFF\nFHFH\nFFFH\nHFFG\n"
    assert env.render(mode="ansi").endswith("HFFG\n") and env.render("rgb_array").ndim == 3


def test_the_keywords_of_the_versions_in_between(import_gym):
    env = import_gym().make("FrozenLake-v1", new_step_api=True, render_mode="ansi")
    assert (env.reset(seed=1), env.reset(return_info=True)[0], len(env.step(0))) == (0, 0, 5)
    assert "HFFG" in env.render()


def corridor(gym):
    class Corridor(gym.envs.toy_text.discrete.DiscreteEnv):
        def __init__(self):
            self.shape = (1, 3)
            moves = {s: [min(2, s + a) for a in (0, 1)] for s in range(3)}
            P = {s: {a: [(1, to, -1, to == 2)] for a, to in enumerate(moves[s])} for s in moves}
            super().__init__(3, 2, P, [1, 0, 0])

        def render(self, mode="human"):
            return f"at {self.s}"

    return Corridor


def test_a_program_can_register_and_subclass(import_gym):
    gym = import_gym()

    class Counter(gym.Env):
        action_space = observation_space = gym.spaces.Discrete(9)

        def reset(self):
            self.count = 0
            return 0

        def step(self, action):
            self.count += action
            return self.count, 1, self.count > 5, {}

    register = import_module("gym.envs.registration").register
    register("Firm-v0", entry_point="gym.envs.toy_text:FrozenLakeEnv", kwargs={"is_slippery": 0})
    register("Corridor-v0", entry_point=corridor(gym), max_episode_steps=2)
    register("Counter-v0", entry_point=Counter, max_episode_steps=2)
    assert "Firm-v0" in gym.envs.registry.env_specs
    results = {}
    for name in ("Firm-v0", "Corridor-v0", "Counter-v0"):
        env = gym.make(name)
        results[env.spec.id] = [env.reset(), env.step(1)[:3], env.step(1)[:3]]
    assert results == {
        "Firm-v0": [0, (4, 0, False), (8, 0, False)],
        "Corridor-v0": [0, (1, -1, False), (2, -1, True)],
        "Counter-v0": [0, (1, 1, False), (2, 1, True)],
    }
    assert (env.count, gym.make("Corridor-v0").render()) == (2, "at 0")


def test_a_discrete_env_has_exact_figures(import_gym):
    env = as_gymnasium(corridor(import_gym())())
    judged = fq.evaluate(env, fq.solve(env))
    assert (judged.mean_return, judged.exact, env.spec.id) == (-2, True, "Corridor")


def test_a_program_s_own_old_classes_are_judged_with_their_own_code(import_gym):
    gym = import_gym()

    class Mirror(gym.ObservationWrapper):
        def observation(self, state):
            return 15 - state

    class Costly(gym.envs.toy_text.FrozenLakeEnv):
        def step(self, action):
            state, reward, done, info = super().step(action)
            return state, reward - 0.1, done, info

    class Line(gym.Env):
        action_space, observation_space = gym.spaces.Discrete(2), gym.spaces.Discrete(3)

        def __init__(self):
            self.P, self.isd = corridor(gym)().P, np.array([1, 0, 0])

        def reset(self):
            self.s = 0
            return 0

        def step(self, action):
            _, self.s, reward, done = self.P[self.s][action][0]
            return self.s, reward, done, {}

    best = fq.solve(gymnasium.make("FrozenLake-v1", is_slippery=False)).q
    cases = [
        (Mirror(gym.make("FrozenLake-v0", is_slippery=False)), best[::-1], 1),
        (Costly(is_slippery=False), best, 0.4),
        (Line(), np.array([[0, 1.5]] * 3), -2),
    ]
    for env, q, mean_return in cases:
        judged = fq.evaluate(as_gymnasium(env), q)
        assert (judged.mean_return, judged.exact) == (pytest.approx(mean_return), True)
        assert (env.reset() in (0, 15), len(env.step(1))) == (True, 4)


def test_old_wrappers_stack_with_gymnasiums(import_gym):
    gym = import_gym()

    class Costly(gym.RewardWrapper):
        def reward(self, reward):
            return reward - 1

    class Tens(gym.ObservationWrapper):
        def observation(self, state):
            return 10 * state + 1

    class Mirrored(gym.ActionWrapper):
        def action(self, action):
            return 2 - action

    lake = gym.wrappers.Monitor(gym.make("FrozenLake-v0", is_slippery=False), "out", force=True)
    env = gym.wrappers.TimeLimit(Tens(Costly(Mirrored(lake))), max_episode_steps=2)
    env.seed(0)
    assert [env.reset(), env.step(0)[:3], env.step(0)[:3]] == [1, (11, -1, False), (21, -1, True)]
    assert (env.nS, env.unwrapped.s) == (16, 2)


@pytest.mark.parametrize(
    ("modules", "cells", "api"),
    [
        (["print(env.P)"], [], "0.21"),
        (["s, r, a, b, _ = env.step(0)"], [], "0.26"),
        (["# s, r, a, b, _ = env.step(0)\n(s, r,\n d, i) = self.env.step(0)"], [], "0.21"),
        (["s = env.reset()[0]\ns, r, d, _ = env.step(0)[:4]"], [], "0.26"),
        (["s, r, d, *_ = env.step(0)\ns, _ = env.reset()"], [], "0.26"),
        (["x, v = env.reset()\ns, r, d, _ = env.step(0)"], [], "0.21"),
        (["make(x, render_mode='ansi')"], [], "0.26"),
        (["make(x, render_mode='ansi')", "s, r, d, _ = env.step(0)"], [], "0.21"),
        (["make(x, new_step_api=True)\ns, r, a, b, _ = env.step(0)"], [], "0.21"),
        (["s, r, a, b, _ = env.step(0)", "s, r, d, _ = mine.step(0)"], [], "0.26"),
        (["def step(self, a):\n return 0, 0, True, False, {}"], [], "0.26"),
        ([], ["%%time\nif 1:\n  !ls\ns, r, a, b, _ = env.step(0)"], "0.26"),
        ([], ["s, r, a, b, _ = env.step(0)", "s, r, d, _ = env.step(0)", "not python!"], "0.21"),
    ],
)
def test_the_source_tells_the_api(modules, cells, api):
    assert api_of(modules, cells) == api


def test_each_notice_is_given_once_and_only_retired_ids_are_replaced(import_gym, capsys):
    for _ in range(2):
        assert import_gym().make("Taxi-v1").spec.id == gymnasium.make("Taxi-v1").spec.id == TAXI
    assert capsys.readouterr().err.splitlines() == [
        "frozenq: import gym gives this program the old API on top of Gymnasium.",
        f"frozenq: Taxi-v1 is retired, so {TAXI} runs in its place.",
    ]
    gymnasium.register("Mine-v1", "mine:Mine")
    for name in ("Taxi-v99", "Mine-v0"):
        with pytest.raises(gymnasium.error.Error):
            gymnasium.make(name)
    with pytest.raises(ValueError, match="gym_api must be one of"):
        fq.enrich(gym_api=0.21)


def test_an_installed_gym_stays_unless_an_api_is_chosen(import_gym, monkeypatch, capsys):
    Path("gym.py").write_text("is_installed = True")
    monkeypatch.syspath_prepend(Path.cwd())
    old_gym.install("en")
    import gym

    assert gym.is_installed and "--gym-api" in capsys.readouterr().err
    monkeypatch.setattr(sys.modules["__main__"], "gym", gym, raising=False)
    assert import_gym("0.26").make("FrozenLake-v0").reset()[0] == 0
    assert sys.modules["__main__"].gym is sys.modules["gym"]
    old_gym.uninstall()
    assert sys.modules.pop("gym") is gym


@pytest.mark.parametrize(
    ("code", "hint"),
    [
        ("env.reset(); s, r, d, i = env.step(0)", "step returns five values"),
        ("s = env.reset(); np.zeros((16, 4))[s]", "reset returns two values"),
        ("s = env.reset(); {}[s]", "reset returns two values"),
        ("env.seed(0)", "reset(seed=0)"),
        ("env.env.nS", "observation_space.n"),
        ("env.P", "env.unwrapped.P"),
        ("env.render(mode='ansi')", "render_mode="),
        ("env.render('ansi')", "render_mode="),
        ("raise AttributeError(\"module 'numpy' has no attribute 'bool8'\")", "NumPy 2"),
        ("env.typo", None),
        ("[].seed", None),
        ("s, _ = env.reset(); np.zeros((16, 4))[99]", None),
        ("a, b, c, d = 1, 2, 3", None),
    ],
)
def test_each_kind_of_error_has_its_hint(code, hint):
    with pytest.raises(Exception) as caught:
        exec(code, {"__name__": "__main__", "env": gymnasium.make("FrozenLake-v1"), "np": np})
    told = hint_for(caught.value)
    assert hint in told if hint else told is None


LEARNER = """import numpy as np
def learn(env, first):
    rng, Q = np.random.default_rng(0), np.zeros((env.nS, env.nA))
    for _ in range(400):
        s, done = first(env.reset()), False
        while not done:
            a = rng.integers(4)
            after, r, {ends}, info = env.step(a)
            Q[s, a] += 0.5 * (r + 0.9 * Q[after].max() - Q[s, a])
            s = after
    return Q
"""


@pytest.mark.slow
@pytest.mark.parametrize(("ends", "first"), [("done", "s"), ("done, cut", "s[0]")])
def test_an_old_script_gets_a_report_and_its_module_tells_the_api(ends, first):
    Path("learner.py").write_text(LEARNER.format(ends=ends))
    Path("main.py").write_text(
        "import gym, learner\n"
        "env = gym.make('FrozenLake-v0', desc=['SF', 'HG'], is_slippery=False)\n"
        f"Q = learner.learn(env, lambda s: {first})"
    )
    result = frozenq("run", "main.py")
    assert result.returncode == 0 and result.stderr.count("old API") == 1
    (entry,) = json.loads(Path("frozenq-out/main/report.json").read_text())["envs"]
    assert (entry["episodes"], entry["success"], entry["exact"]) == (400, 1, True)
    assert entry["update"]["discount"] == pytest.approx(0.9)


@pytest.mark.slow
def test_a_later_cell_of_a_live_notebook_tells_the_api():
    cells = [
        "import gym_frozenq as fq; fq.enrich(); import gym; env = gym.make('FrozenLake-v0')",
        "s = env.reset(); s, r, d, i = env.step(0); print('four')",
        "s, i = env.reset(); s, r, a, b, i = env.step(0); print('five')",
        "import gymnasium; gymnasium.make('FrozenLake-v1').seed(0)",
    ]
    shell = "from IPython.core.interactiveshell import InteractiveShell as S; shell = S.instance()"
    result = python("-c", f"{shell}\nfor x in {cells}: shell.run_cell(x, store_history=True)")
    assert result.stdout.startswith("four\nfive\n") and "reset(seed=0)" in result.stderr


@pytest.mark.slow
def test_a_notebook_runs_without_installing_anything():
    cells = [
        "!pip install nothing\n%pip install nothing\n!sudo apt-get update\nimport gym, sys",
        "!{sys.executable} -m pip install nothing\nfound = !conda list",
        "%%bash\napt install nothing",
        "def say(word):\n    !echo {word}\nsay('pipe')",
        "print(gym.make('Taxi-v2').reset() < 500)",
    ]
    notebook = {"cells": [{"cell_type": "code", "source": cell} for cell in cells]}
    Path("old.ipynb").write_text(json.dumps(notebook))
    result = frozenq("run", "old.ipynb")
    assert (result.returncode, result.stdout.split()) == (0, ["pipe", "True"])
    assert result.stderr.count("Skipped") == 6
