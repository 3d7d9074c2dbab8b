import functools
import operator
import signal
import time
from pathlib import Path

import gymnasium as gym
import numba
import numpy as np
import pytest
from gymnasium.envs.toy_text import frozen_lake
from helpers import IDS, any_map, lake, python
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.agents import q_learning
from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.envs.lake_env import LakeEnv
from gym_frozenq.training import jit, loop
from gym_frozenq.training.jit import compile, compiled_loop, eligibility, intrinsics, verify
from gym_frozenq.training.jit.inspect_agent import AgentCode

slow = pytest.mark.slow  # here, whatever needs a further agent or kind of lake to be compiled
RATES = [
    0.3,
    fq.Linear(1, 0.1, 70),
    fq.Linear(0.1, 0.6, 50),
    fq.Exponential(0.9, 0.05, 0.97),
    fq.Logarithmic(1, 0.1),
]


def slippery(**settings):
    return lake("FrozenLake-v1", **settings)


def assert_same_bits(make_env, make_agent, episodes=150, asked=True):
    results = []
    for use_numba in (False, asked):
        env = make_env()
        agent = make_agent(env)
        history = fq.train(env, agent, episodes, seed=3, progress=False, compiled=use_numba)
        later = fq.train(env, agent, 20, progress=False, compiled=use_numba)
        arrays = (agent.q, agent.visits, history.returns, history.lengths, later.returns)
        state = (
            agent.epsilon,
            agent.last_update,
            env.unwrapped.s,
            env.np_random_seed,
            env.np_random.random(),
            agent.random(),
        )
        results.append(([each.tobytes() for each in arrays], history.outcomes.tolist(), state))
    assert results[0] == results[1]


@pytest.mark.parametrize("env_id", ["FrozenQ/FrozenLake8x8-v1", "FrozenLake-v1"])
def test_the_usual_lakes(env_id, caplog):
    assert_same_bits(lambda: gym.make(env_id), lambda env: fq.QLearningAgent(env, seed=1))
    assert not caplog.text


@slow
@pytest.mark.parametrize("kind", [fq.QLearningAgent, fq.SarsaAgent])
@pytest.mark.parametrize("env_id", IDS)
def test_every_lake(env_id, kind):
    assert_same_bits(lambda: gym.make(env_id), lambda env: kind(env, seed=1))


@slow
@pytest.mark.parametrize("kind", AGENTS.values())
@pytest.mark.parametrize("name", ["FrozenLake", "Taxi"])
def test_every_agent_with_four_actions_and_with_six(name, kind):
    assert_same_bits(lambda: newest(name), lambda env: kind(env, seed=1), episodes=25)


@slow
@pytest.mark.parametrize("kind", AGENTS.values())
def test_every_agent_passes_the_trial_of_users_code(kind, monkeypatch, caplog):
    """With each of its functions held for a user's, and its numbers as they are."""
    monkeypatch.setattr(AgentCode, "users_functions", lambda self: self.functions)
    env = slippery(reward_schedule=(1, -1, -0.01))
    agent = type("Same", (kind,), {})(env, seed=0)
    before = AgentCode(agent)
    assert verify.verified(env, before).fields == before.fields
    assert_same_bits(slippery, lambda env: type(agent)(env, seed=0))
    assert not caplog.text


@slow
@pytest.mark.parametrize("kind", [fq.ExpectedSarsaAgent, fq.MonteCarloAgent])
def test_boltzmann_and_episodes_with_no_time_limit(kind):
    settings = {"temperature": fq.Linear(50, 5, 20), "epsilon": 0.1, "seed": 0}
    assert_same_bits(lambda: newest("CliffWalking"), lambda env: kind(env, **settings), episodes=5)


@slow
def test_a_model_that_outgrows_its_arrays():
    def scattering():
        env = lake(max_episode_steps=30)
        env.unwrapped.P[0] = {a: [(0.1, s, s / 7, False) for s in range(10)] for a in range(4)}
        return env

    assert_same_bits(scattering, lambda env: fq.DynaQAgent(env, seed=0), episodes=80)


@pytest.mark.parametrize("trigger", [pytest.param(None, marks=slow), lambda n: n % 170 == 3])
def test_our_wrappers_come_out_as_in_the_plain_loop(trigger):
    results = []
    for folder, use_numba in (("plain", False), ("compiled", True)):
        env = lake(
            "FrozenLake-v1",
            render_mode="rgb_array",
            max_episode_steps=12,
            reward_schedule=(1, -1, -0.01),
        )
        agent = fq.QLearningAgent(env, seed=0)
        overlay = fq.QValueOverlay(env, agent, cell_size=60)
        recorder = fq.RecordGif(overlay, folder, episode_trigger=trigger)
        env = fq.LogRewards(recorder, f"{folder}.csv")
        fq.train(env, agent, 400, seed=0, progress=False, compiled=use_numba)
        rows = [line.split(",") for line in env.path.read_text().splitlines()[1:]]
        counters = (env.outcome_counts, env.recent, recorder.episode_id, recorder.step_id)
        gifs = {path.name: path.read_bytes() for path in Path(folder).iterdir()}
        seen = (overlay.episode, overlay._visits, overlay.render().tobytes())
        results.append(([row[:2] + row[3:] for row in rows], counters, gifs, seen))
    assert results[0] == results[1]


@slow
@pytest.mark.filterwarnings("ignore:The goal is unreachable")
@pytest.mark.parametrize("seed", range(25))
def test_every_schedule_on_any_map(seed):
    rows = any_map(np.random.default_rng(seed), "FFFFHTW")
    weather = {
        "is_slippery": seed % 3 > 0,
        "wind": [None, "up"][seed % 2],
        "reward_schedule": (3, -1, -0.1),
    }
    kind = [fq.QLearningAgent, fq.SarsaAgent][seed // 2 % 2]
    assert_same_bits(
        lambda: fq.make_lake(rows, max_episode_steps=15, **weather),
        lambda env: kind(env, learning_rate=RATES[seed % 5], epsilon=RATES[seed // 5], seed=seed),
    )


@slow
def test_edited_p_and_many_calls_of_the_kernel():
    def edited():
        env = lake("FrozenLake-v1", max_episode_steps=3)
        env.unwrapped.P[0][1] = [(0.1, 15, 2.0, True), (0.0, 3, 0.0, False), (0.9, 5, -1.0, False)]
        return env

    assert_same_bits(edited, lambda env: fq.QLearningAgent(env, seed=0), episodes=40_000)


def test_nothing_that_would_miss_a_step_is_compiled():
    asked = []
    for env in [
        fq.LogRewards(lake(), "m.csv", info_keywords=["prob"]),
        fq.RecordGif(lake(render_mode="rgb_array"), "g", episode_trigger=lambda n: asked.append(n)),
        gym.wrappers.RecordEpisodeStatistics(lake()),
        gym.wrappers.TransformReward(lake(), abs),
        lake(render_mode="human"),
    ]:
        with pytest.raises(ValueError, match="compiled=True is not possible"):
            fq.train(env, fq.QLearningAgent(lake()), 100, compiled=True)


def is_compiled_by_default(env, agent):
    return jit.make_loop(env, agent, insists=False) is not None


@pytest.mark.parametrize("kind", AGENTS.values())
def test_every_agent_is_known_to_be_ours(kind):
    assert AgentCode(kind(slippery())).is_ours


@pytest.mark.parametrize("name", ["FrozenLake", "Taxi", "CliffWalking"])
def test_gymnasium_s_envs_are_known(name):
    assert eligibility.env_obstacle(newest(name), insists=False) is None


def passing_on(function):
    return functools.wraps(function)(lambda *given, **named: function(*given, **named))


@pytest.mark.parametrize("part", ["agent", "schedule", "env", "time limit", "log"])
def test_no_patch_of_any_method_on_any_class_or_instance_is_compiled_by_default(part, monkeypatch):
    env = fq.LogRewards(slippery(), "m.csv")
    agent = fq.QLearningAgent(env)
    thing = {
        "agent": agent,
        "schedule": agent.schedules["epsilon"],
        "env": env.unwrapped,
        "time limit": env.env,
        "log": env,
    }[part]
    members = [
        (kind, name, member)
        for kind in type(thing).__mro__
        for name, member in vars(kind).items()
        if isinstance(member, property | type(passing_on))
        and (name == "__call__" or not name.startswith("__"))
        and name not in ("render", "close")
    ]
    assert len(members) > 2
    for kind, name, member in members:
        is_property = isinstance(member, property)
        with monkeypatch.context() as patch:
            other = member.getter(passing_on(member.fget)) if is_property else passing_on(member)
            patch.setattr(kind, name, other)
            assert not is_compiled_by_default(env, agent), (kind, name)
        if not is_property and part != "schedule":
            setattr(thing, name, passing_on(getattr(thing, name)))
            assert not is_compiled_by_default(env, agent), name
            delattr(thing, name)
    assert is_compiled_by_default(env, agent)


@pytest.mark.parametrize(
    ("place", "name", "value"),
    [
        (q_learning, "highest", min),
        (fq.QLearningAgent, "discount", 0.5),
        (fq.TabularAgent, "update", lambda *step: None),
        (fq.Exponential, "__call__", lambda self, episode: [0.01, 0.5][episode % 2]),
        (frozen_lake, "categorical_sample", lambda chances, rng: 0),
        (gym.wrappers.TimeLimit, "step", gym.Wrapper.step),
    ],
)
def test_a_patch_takes_effect(place, name, value, monkeypatch):
    monkeypatch.setattr(place, name, value, raising=False)
    env = gym.make("FrozenLake-v1")
    assert not is_compiled_by_default(env, fq.QLearningAgent(env))


class Renamed(LakeEnv):
    def hello(self):
        return "hello"


class Stuck(LakeEnv):
    s = property(lambda self: 0, lambda self, state: None)


class Cached(LakeEnv):
    def _cache_choices(self):
        return super()._cache_choices()[::-1]


def test_an_env_s_own_class_is_compiled_only_when_asked_and_only_if_it_changes_no_step():
    def limited(kind):
        return gym.wrappers.TimeLimit(kind(), 100)

    assert not is_compiled_by_default(limited(Renamed), fq.QLearningAgent(lake()))
    assert_same_bits(lambda: limited(Renamed), lambda env: fq.QLearningAgent(env, seed=0))
    for kind, name in ((Stuck, "s"), (Cached, "_cache_choices")):
        with pytest.raises(ValueError, match=f"{kind.__name__} has its own or a patched `{name}`"):
            fq.train(limited(kind), fq.QLearningAgent(slippery()), 100, compiled=True)


@slow
def test_library_functions_keep_their_meaning():
    faster = intrinsics.faster_functions(4)
    index_of, count_of, largest = (faster[x] for x in (operator.indexOf, operator.countOf, max))
    ask = numba.njit(lambda row, x: (index_of(row, x), count_of(row, x), largest(row)))
    rng = np.random.default_rng(0)
    for _ in range(500):
        row = rng.choice([-2, -0.0, 0.0, 1, 3], rng.choice([3, 4, 4, 9]))
        row = row.astype(rng.choice([float, int]))
        wanted = rng.choice(row)
        expected = (operator.indexOf(row, wanted), operator.countOf(row, wanted), max(row))
        assert ask(row, wanted) == expected
    with pytest.raises(ValueError, match="not in sequence"):
        ask(np.zeros(4), 1.0)


@pytest.mark.parametrize("moment", ["kernel", "log"])
def test_after_ctrl_c_the_log_has_every_episode_that_was_learnt(moment, monkeypatch):
    owner, name = (compiled_loop, "_write_back") if moment == "kernel" else (np, "bincount")
    env, handler = fq.LogRewards(slippery(), "m.csv"), signal.getsignal(signal.SIGINT)
    agent, original = fq.QLearningAgent(env, seed=0), getattr(owner, name)

    def interrupted(*given, **named):
        if agent.visits.any():
            signal.raise_signal(signal.SIGINT)
        return original(*given, **named)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(owner, name, interrupted)
        fq.train(env, agent, 10**6, seed=0, progress=False, compiled=True)
    log = fq.read_log("m.csv")
    assert agent.episodes == env.episodes == len(log.lengths) > 100
    assert (log.lengths.sum(), signal.getsignal(signal.SIGINT)) == (agent.visits.sum(), handler)
    unbroken = fq.QLearningAgent(env, seed=0)
    fq.train(slippery(), unbroken, agent.episodes + 50, seed=0, progress=False)
    fq.train(slippery(), agent, 50, progress=False)
    assert agent.q.tolist() == unbroken.q.tolist()


def test_ctrl_c_ends_an_episode_that_has_no_end(monkeypatch):
    env = LakeEnv()
    env.P[0] = {action: [(1 / 3, 0, 0.0, False)] * 3 for action in range(4)}
    monkeypatch.setattr(compiled_loop, "_write_back", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        fq.train(env, fq.QLearningAgent(env), 10, progress=False, compiled=True)


@pytest.fixture
def fresh_numba(monkeypatch):
    """As in a new process, in which no kernel is loaded and nothing has failed."""
    monkeypatch.setattr(eligibility, "_failure", None)
    monkeypatch.setattr(compile, "_programs", {})


def assert_plain_with_one_notice(caplog, cause):
    assert_same_bits(slippery, lambda env: fq.QLearningAgent(env, seed=0), asked=None)
    runs = [fq.sweep("FrozenLake-v1", episodes=60, seeds=3, compiled=x).runs for x in (None, False)]
    assert [x.q.tolist() for x in runs[0]] == [x.q.tolist() for x in runs[1]]
    assert (len(caplog.messages), cause in caplog.text) == (1, True)


@pytest.mark.usefixtures("fresh_numba")
def test_a_changed_signature_inside_numba_means_the_plain_loop(monkeypatch, caplog):
    monkeypatch.setattr(numba.core.registry.CPUDispatcher, "compile", lambda self: None)
    assert_plain_with_one_notice(caplog, "TypeError")
    with pytest.raises(ValueError, match=r"compiled=True is not possible: Numba .*TypeError"):
        fq.train(slippery(), fq.QLearningAgent(slippery()), 100, compiled=True)


@pytest.mark.usefixtures("fresh_numba")
def test_a_sweep_is_the_first_to_meet_a_failure(monkeypatch, caplog):
    monkeypatch.setattr(numba.core.registry.CPUDispatcher, "compile", lambda self: None)
    assert not fq.sweep("FrozenLake-v1", episodes=60, seeds=3).failures
    assert len(caplog.messages) == 1


@slow
@pytest.mark.usefixtures("fresh_numba")
def test_a_full_disk_means_the_plain_loop(monkeypatch, caplog, tmp_path):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(numba.core.caching.IndexDataCacheFile, "_open_for_write", full)
    assert_plain_with_one_notice(caplog, "No space left")


@slow
@pytest.mark.usefixtures("fresh_numba")
def test_an_empty_cache_file_costs_one_process_its_speed(monkeypatch, caplog, tmp_path):
    def start_again(*, damaged):
        compile._programs.clear()
        monkeypatch.setattr(eligibility, "_failure", None)
        for path in tmp_path.rglob(damaged):
            path.write_bytes(b"")

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert is_compiled_by_default(slippery(), fq.QLearningAgent(slippery()))
    start_again(damaged="*.nbi")
    assert_plain_with_one_notice(caplog, "EOFError")
    start_again(damaged="nothing")
    assert is_compiled_by_default(slippery(), fq.QLearningAgent(slippery()))
    start_again(damaged="*.nbc")
    assert_same_bits(slippery, lambda env: fq.QLearningAgent(env, seed=0))
    assert len(caplog.messages) == 1


TRAIN = """
import sys, gymnasium as gym, gym_frozenq as fq
from gym_frozenq.training.jit import eligibility
{}
env = gym.make("FrozenQ/FrozenLake8x8-v1")
agent = fq.QLearningAgent(env, seed=0)
fq.train(env, agent, {}, seed=0)
print(sys.modules.get("numba") is not None, agent.q.sum())
"""
HURRIED = "eligibility._START_UP_SECONDS = 0"


@slow
def test_numba_is_loaded_only_for_a_job_that_repays_it():
    assert python("-c", TRAIN.format("", 100)).stdout.startswith("False")
    assert python("-c", TRAIN.format("", 300_000)).stdout.startswith("True")


@slow
@pytest.mark.parametrize("fault", ["missing", "disabled", "broken"])
def test_a_numba_that_cannot_be_used_means_the_plain_loop(fault, monkeypatch):
    env = lake("FrozenLake8x8-v1")
    agent = fq.QLearningAgent(env, seed=0)
    fq.train(env, agent, 1000, seed=0, compiled=True)
    if fault == "disabled":
        monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    if fault == "broken":
        Path("numba.py").write_text("raise ImportError('Numba needs NumPy 1.0 or less')")
    setup = HURRIED + "; sys.modules['numba'] = None" * (fault == "missing")
    result = python("-c", TRAIN.format(setup, 1000))
    assert float(result.stdout.split()[1]) == agent.q.sum()
    assert result.stderr.count("Numba failed") == (fault == "broken")


def test_a_job_of_half_a_second_has_a_bar(capsys):
    def batches():
        for _ in range(2):
            time.sleep(0.3)
            yield batch

    batch = fq.train(lake(), fq.QLearningAgent(lake()), 10, progress=False)
    list(loop.with_progress(batches(), 20))
    assert "20/20" in capsys.readouterr().err
