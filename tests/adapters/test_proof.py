"""Exact means proved, analysis touches nothing, and sampled figures have honest errors."""

import itertools
import json
import logging
import math
import os
import random
import sqlite3
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from gymnasium.envs.toy_text.utils import categorical_sample
from helpers import CLASSROOM, DOWN, RIGHT, lake
from own_envs import Room, played
from tqdm import tqdm

import gym_frozenq as fq
from gym_frozenq.adapters.memory import Memory
from gym_frozenq.analysis import sampling

BEST = fq.solve(gym.make("FrozenLake-v1"))
WALK = fq.solve(lake()).policy


@pytest.fixture
def few_episodes(monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_EPISODES", 300)


def wrapper(step, **first):
    """Makes a wrapper class whose `reset` sets the attributes `first`, from its own `step`."""

    class Own(gym.Wrapper):
        def reset(self, **options):
            vars(self).update({name: make() for name, make in first.items()})
            return self.env.reset(**options)

        def step(self, action):
            state, reward, ended, cut, info = self.env.step(action)
            extra, gives_up = step(self, state, ended or cut)
            return state, reward + extra, ended, cut or gives_up, info

    return Own


def coin(self, state, _):
    pays, self.taken = state == 4 and not self.taken, self.taken or state == 4
    return 0.5 * pays, False


def coin_by_identity(self, state, _):
    pays, self.seen[state] = self.seen.get(state) is None, True
    return 0.5 * pays, False


def key(self, state, _):
    self.key = state if state == 3 else self.key
    return float(state == 15 and self.key is not None), False


def gives_up(self, state, _):
    self.stays, self.last = (self.stays + 1) * (state == self.last), state
    return 0, self.stays >= 10


def hurry(self, state, _):
    self.steps += 1
    return -(state == 15) * self.steps / 400, False


def late_bonus(self, state, _):
    self.steps += 1
    return float(self.steps == 70), False


def switch(self, state, _):
    self.lit[0, 0] ^= state == 1
    return float(self.lit[0, 0]), False


def curriculum(self, _, is_over):
    self.episodes = getattr(self, "episodes", 0) + is_over
    self.is_hard = self.episodes >= 100_000
    return -1.0 * (self.is_hard is True), False


def last_move_as_text(self, state, _):
    self.older, self.last = self.last, (self.last[1], state)
    return {"0->8": 1}.get(f"{self.older[0]}->{state}", 0), False


def fills_its_keys(self, state, _):
    return len(TABLE) + TABLE[state], False


TABLE = defaultdict(float)
MEMORIES = {
    "identity further down": wrapper(
        lambda self, state, _: (
            (lambda x, _: x is None)(self.seen.get(state), self.seen.update({state: 1})),
            False,
        ),
        seen=dict,
    ),
    "text": wrapper(last_move_as_text, last=lambda: (0, 0)),
    "keys": wrapper(fills_its_keys),
    "coin": wrapper(coin, taken=bool),
    "coin by identity": wrapper(coin_by_identity, seen=dict),
    "key": wrapper(key, key=lambda: None),
    "gives up": wrapper(gives_up, stays=int, last=int),
    "hurry": wrapper(hurry, steps=int),
    "late bonus": wrapper(late_bonus, steps=int),
    "switch": wrapper(switch, lit=lambda: np.zeros((2, 2), bool)),
    "curriculum": wrapper(curriculum),
    "iterator": wrapper(lambda self, *_: (next(self.count), False), count=itertools.count),
    "seeded": wrapper(lambda self, *_: (self.rng.random(), False), rng=lambda: random.Random(0)),
}


@pytest.mark.parametrize("name", MEMORIES)
def test_a_memory_that_matters_is_found(name):
    with pytest.raises(ValueError, match=r"no exact answer.*Own"):
        fq.solve(MEMORIES[name](gym.make("FrozenLake-v1")))


@pytest.mark.parametrize("size", [2, 300])
def test_a_memory_is_found_wherever_it_is_kept(size):
    class Shared:
        coins = np.ones((size, size))
        left = {4: [1]}  # noqa: RUF012

    @dataclass(slots=True)
    class Purse:
        coins: int = 1

    purse, count = Purse(), 1

    def in_an_array(self, state, _):
        pays, Shared.coins[0, state == 4] = Shared.coins[0, 1] * (state == 4), 0
        return pays, False

    def in_a_nested_list(self, state, _):
        return Shared.left[4].pop() if Shared.left.get(state) else 0, False

    def in_a_slot(self, state, _):
        pays, purse.coins = purse.coins * (state == 4), purse.coins * (state != 4)
        return pays, False

    def in_a_closure(self, state, _):
        nonlocal count
        pays, count = count * (state == 4), count * (state != 4)
        return pays, False

    def in_p(self, state, _):
        if state == 4:
            self.unwrapped.P[0][DOWN][:] = [(1.0, 4, -1.0, False)]
        return 0, False

    for step in (in_an_array, in_a_nested_list, in_a_slot, in_a_closure, in_p):
        for env in (lake(), gym.make("FrozenLake-v1", is_slippery=False)):
            with pytest.raises(ValueError, match="no exact answer"):
                fq.solve(wrapper(step)(env))
    assert (Shared.coins.min(), Shared.left, purse.coins, count) == (1, {4: [1]}, 1, 1)


def test_worked_numbers_with_a_memory(few_episodes):
    result = fq.evaluate(MEMORIES["coin"](lake()), fq.Policy([DOWN] * 4 + [3] * 12))
    assert (result.exact, result.mean_return) == (False, 0.5)


def logs_now_and_then(self, state, is_over):
    self.rewards.append(state)
    self.total = getattr(self, "total", 0) + 1
    self.best = state if self.best is None else max(self.best, state)
    if is_over and self.total % 100 == 0 and time.time() > 0:
        print(f"{np.mean(self.rewards[-5:]):.2f} {sum(self.rewards) / len(self.rewards)}")
        print(json.dumps({"total": self.total, "time": time.time()}), self.render().copy())
    return -0.01 + TABLE[state], False


def counts_down(self, *_):
    self.left -= 1
    return -0.01, not self.left


def reads_p(self, state, _):
    return -0.01 * len(self.unwrapped.P[0][0]) / 3, False


@pytest.mark.parametrize("env_id", ["FrozenLake-v1", "FrozenQ/FrozenLake-v1"])
@pytest.mark.parametrize(
    ("wrap", "limit"),
    [
        (wrapper(logs_now_and_then, rewards=list, best=lambda: None), 100),
        (wrapper(counts_down, left=lambda: 30), 30),
        (wrapper(counts_down, left=lambda: 300), 100),
        (wrapper(reads_p), 100),
        (lambda env: wrapper(reads_p)(gym.wrappers.RecordEpisodeStatistics(env)), 100),
    ],
)
def test_a_memory_that_cannot_matter_leaves_the_figures_exact(env_id, wrap, limit):
    plain = fq.evaluate(gym.make(env_id, max_episode_steps=limit), BEST)
    result = fq.evaluate(wrap(gym.make(env_id)), BEST)
    assert result.exact
    assert (result.success, result.mean_return) == pytest.approx(
        (plain.success, plain.success - 0.01 * plain.mean_length)
    )


def test_a_reward_function_that_reads_the_state_is_not_taken_for_one_of_the_reward(monkeypatch):
    monkeypatch.setattr("gym_frozenq.adapters.probing.MOST_TRANSITIONS", 10)
    inner = lake()
    env = gym.wrappers.TransformReward(inner, lambda reward: reward + inner.unwrapped.s)
    result = fq.evaluate(env, fq.Policy(WALK))
    assert (result.exact, result.mean_return) == (False, played(env, WALK.__getitem__, 1)[0, 0])


@pytest.mark.parametrize("how", ["init", "make"])
def test_the_map_that_reset_chooses_is_the_one_that_is_judged(how, few_episodes):
    class Chooses(gym.ObservationWrapper):
        def reset(self, **options):
            if how == "init":
                self.unwrapped.__init__(desc=["SFFG", "HHHH"], is_slippery=False)
            else:
                self.env = gym.make("FrozenLake-v1", desc=["SFFG", "HHHH"], is_slippery=False)
            return super().reset(**options)

        def observation(self, obs):
            return obs

    env = Chooses(gym.make("FrozenLake-v1", desc=["SFHF", "FFFG"], is_slippery=False))
    result = fq.evaluate(env, fq.Policy([RIGHT] * 8))
    assert (result.success, result.exact) == (1, how == "init")


def by_cumulative_sums(self, ways):
    left = self.np_random.random()
    return next(way for way in ways if (left := left - way[0]) < 0)


PICKS = [
    by_cumulative_sums,
    lambda self, ways: random.choices(ways, [way[0] for way in ways])[0],
    lambda self, ways: ways[np.random.randint(len(ways))],  # noqa: NPY002
    lambda self, ways: ways[int(random.random() * len(ways))],
    lambda self, ways: ways[np.searchsorted(np.cumsum([x[0] for x in ways]), random.random())],
]


@pytest.mark.parametrize("pick", PICKS)
def test_an_own_env_is_exact_however_it_draws(pick):
    class Own(gym.Env):
        observation_space, action_space = gym.spaces.Discrete(16), gym.spaces.Discrete(4)
        P = FrozenLakeEnv().P

        def reset(self, *, seed=None, options=None):
            self.place, self.steps = [int(self.np_random.integers(2))], 0
            return self.place[0], {}

        def step(self, action):
            _, self.place[0], reward, done = pick(self, self.P[self.place[0]][action])
            self.steps += 1
            return self.place[0], reward, done, self.steps > 49, {"is_success": reward == 1}

    stock = gym.make("FrozenLake-v1", max_episode_steps=50)
    stock.unwrapped.initial_state_distrib = np.r_[0.5, 0.5, np.zeros(14)]
    result = fq.evaluate(Own(), BEST)
    assert (result.exact, result.success) == (True, pytest.approx(fq.evaluate(stock, BEST).success))


class Listed(gym.Env):
    def __init__(self, table, pick, change=lambda *step: step):
        self.P, self.pick, self.change = table, pick, change
        self.observation_space = gym.spaces.Discrete(len(table))
        self.action_space = gym.spaces.Discrete(len(table[0]))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.s = 0
        return 0, {}

    def step(self, action):
        _, state, reward, done = self.pick(self, self.P[self.s][action])
        self.s, reward, done = self.change(state, reward, done)
        return int(self.s), float(reward), done, False, {}


def by_choice(self, ways):
    return ways[self.np_random.choice(len(ways), p=[way[0] for way in ways])]


def as_stock(self, ways):
    return ways[categorical_sample([way[0] for way in ways], self.np_random)]


def chain(size):
    def forward(s):
        return [
            (0.9, min(s + 1, size - 1), float(s == size - 2), s >= size - 2),
            (0.1, s, 0, False),
        ]

    return {s: {0: [(1.0, max(s - 1, 0), 0.0, False)], 1: forward(s)} for s in range(size)}


@pytest.mark.parametrize("pick", [by_choice, as_stock, by_cumulative_sums])
def test_the_steps_needed_follow_the_kinds_of_row_and_not_the_states(pick, monkeypatch):
    runs, read, table = [], Memory.read, chain(3000)
    if pick is not by_cumulative_sums:
        table[0][0] = [(1 / 3000, state, 0.0, False) for state in range(3000)]
    monkeypatch.setattr(Memory, "read", lambda self: runs.append(1) or read(self))
    values = fq.solve(Listed(table, pick)).v
    assert (len(runs) < 100, values[-2]) == (True, pytest.approx(0.9 / (1 - 0.099)))


@pytest.mark.parametrize(
    ("pick", "change"),
    [
        (by_choice, lambda s, r, d: (s, r + (s == 5), d)),
        (by_choice, lambda s, r, d: (s, 2 * r, d)),
        (by_choice, lambda s, r, d: (s, -1, d)),
        (by_choice, lambda s, r, d: (7 if s == 2 else s, r, d)),
        (by_choice, lambda s, r, d: (s, r, d or s == 4)),
        (lambda self, ways: ways[-1] if self.s == 3 else by_choice(self, ways), None),
        (lambda self, ways: ways[self.np_random.integers(len(ways))], None),
        (lambda self, ways: ways[categorical_sample([0.5] * 2, self.np_random) % len(ways)], None),
        (
            lambda self, ways: (
                ways[self.np_random.choice(2, p=[0.5, 0.5])] if ways[1:] else ways[0]
            ),
            None,
        ),
    ],
)
def test_a_step_that_strays_from_p_anywhere_is_not_taken_at_its_word(pick, change):
    env = gym.wrappers.TimeLimit(Listed(chain(9), pick, change or (lambda *step: step)), 30)
    result, seen = fq.evaluate(env, fq.Policy([1] * 9)), played(env, lambda _: 1, 300)
    assert result.exact
    for figure, column in zip((result.mean_return, result.mean_length), seen.T, strict=True):
        assert figure == pytest.approx(column.mean(), abs=4 * column.std() / 300**0.5 + 0.01)


def test_starts_that_are_drawn_until_one_fits_are_sampled_but_can_be_solved(few_episodes):
    class Anywhere(Room):
        def reset(self, *, seed=None, options=None):
            while (state := random.randrange(6)) > 3:
                pass
            self.place = divmod(state, 3)
            return state, {}

    assert fq.solve(Anywhere()).v[:5] == pytest.approx(fq.solve(Room()).v[:5])
    result = fq.evaluate(Anywhere(), fq.solve(Room()))
    assert (result.exact, result.mean_length) == (False, pytest.approx(2, abs=0.2))


def test_a_wrapper_that_holds_the_agent_and_reports_everywhere_is_exact_and_silent(capsys, caplog):
    database = sqlite3.connect(":memory:")
    database.execute("create table steps (state)")

    class Reports(gym.Wrapper):
        def step(self, action):
            state, reward, *rest = self.env.step(action)
            database.execute("insert into steps values (?)", (state,)), time.sleep(60)
            logging.getLogger("own").warning("%s", self.agent.epsilon), self.agent.save("own.npz")
            if self.bar:
                self.bar.update(), self.bar.set_postfix(success=fq.evaluate(self, self.agent))
            return state, reward - 0.01 * (self.agent.discount > 0.5), *rest

    env = Reports(gym.make("FrozenLake-v1"))
    env.bar = tqdm(total=1, disable=True)
    env.agent = fq.QLearningAgent(env.env, initial_q=BEST.q)
    agent = fq.QLearningAgent(env, initial_q=BEST.q)
    agent.save("agent.npz"), fq.diagnose(env, agent), fq.animate(env, agent, "walk.gif")
    result = fq.evaluate(env, agent)
    assert (result.exact, round(result.mean_return, 3)) == (True, 0.295)
    assert sorted(path.name for path in Path().iterdir()) == ["agent.npz", "walk.gif"]
    assert database.execute("select count(*) from steps").fetchone() == (0,)
    assert (capsys.readouterr().out, caplog.records) == ("", [])
    database.close()


def test_another_thread_keeps_its_prints_its_files_and_its_random_numbers(capsys, few_episodes):
    drawn, is_done = [], threading.Event()

    def work():
        while not is_done.wait(0.001):
            drawn.append(random.random())
            print("line")
            Path(f"{len(drawn)}.txt").write_text("")

    random.seed(5)
    thread = threading.Thread(target=work)
    thread.start()
    noisy = gym.wrappers.TransformReward(lake("FrozenLake-v1"), lambda x: x + random.random())
    fq.evaluate(noisy, BEST), fq.evaluate(noisy, lambda obs: BEST.policy[obs])
    is_done.set(), thread.join()
    twin = random.Random(5)
    assert drawn == [twin.random() for _ in drawn] != []
    assert capsys.readouterr().out.count("line") == len(list(Path().iterdir())) == len(drawn)


def test_what_cannot_be_copied_is_named_and_can_be_played_live(few_episodes):
    Path("pay.txt").write_text("2")
    env = fq.LogRewards(lake(), "log.csv")
    env = gym.wrappers.TransformReward(env, lambda x: x * float(Path("pay.txt").read_text()))
    for analyse in (fq.evaluate, fq.diagnose):
        with pytest.raises(ValueError, match=r"pathlib.*live=True"):
            analyse(env, fq.Policy(WALK))
    with pytest.raises(ValueError, match="pathlib"):
        fq.solve(env)
    assert env.env.episodes == 0
    result = fq.evaluate(env, fq.Policy(WALK), live=True)
    assert (result.exact, result.mean_return, env.env.episodes) == (False, 2, 300)
    assert [x.kind for x in fq.diagnose(env, np.zeros((16, 4)), live=True, discount=0.5)] == [
        "zero_table"
    ]


def setting():
    return os.environ.get("NOT_SET")


def by_way_of_a_variable(self):
    found = setting()
    return found is None


def by_way_of_an_attribute(self):
    self.found = os.environ.get("NOT_SET")
    return self.found is not None


@pytest.mark.parametrize(
    "condition",
    [
        lambda self: os.environ.get("NOT_SET") is None,
        lambda self: 1 if (found := setting()) is None else len(found),
        lambda self: (time.time() > 0) is True,
        by_way_of_a_variable,
        by_way_of_an_attribute,
        lambda self: "hard" in str(Path("hard.txt")),
        lambda self: hasattr(Path(), "bonus"),
        lambda self: isinstance(time.time(), float),
        lambda self: "Left" in self.env.render(),
        lambda self: len(",".join(["", time.strftime("%H")])),
    ],
)
def test_no_way_of_looking_at_an_opaque_value_passes_unseen(condition):
    env = wrapper(lambda self, *_: (1.0 if condition(self) else 0.0, False))(
        lake(render_mode="ansi")
    )
    for analyse in (lambda: fq.evaluate(env, fq.Policy(WALK)), lambda: fq.solve(env)):
        with pytest.raises(ValueError, match="live=True"):
            analyse()


def test_observations_from_a_library_can_be_played_live(few_episodes):
    frame = pytest.importorskip("pandas").DataFrame(np.eye(16))
    space = gym.spaces.Box(0, 1, (16,), float)
    env = gym.wrappers.TransformObservation(lake(), lambda s: frame[s].to_numpy(), space)
    with pytest.raises(ValueError, match=r"pandas.*live=True"):
        fq.evaluate(env, lambda seen: WALK[seen.argmax()])
    assert fq.evaluate(env, lambda seen: WALK[seen.argmax()], live=True).success == 1


class Gusty(gym.ActionWrapper):
    def action(self, action):
        draw = random.random()  # one for each step, as the policy has, so that twins keep in step
        return int(4 * draw / self.chance) if draw < self.chance else action


def gusty(env, chance):
    env = Gusty(env)
    env.chance = chance
    return env


def test_the_wrappers_and_the_policys_draws_are_independent():
    soft = 0.8 * np.eye(4)[BEST.policy] + 0.05
    truth = fq.evaluate(gym.make("FrozenLake-v1"), 0.8 * soft + 0.05)
    result = fq.evaluate(gusty(lake("FrozenLake-v1"), 0.2), soft)
    assert result.success == pytest.approx(truth.success, abs=2 * dict(result.margins)["success"])


def test_a_sampled_value_ignores_the_time_limit_as_an_exact_one_does(few_episodes):
    short = lake(max_episode_steps=3)
    for env, q in [(gusty(short, 1e-9), fq.Policy(WALK)), (short, lambda obs: WALK[obs])]:
        for live in (False, True):
            result = fq.evaluate(env, q, live=live)
            assert (result.timeout, result.value) == (1, pytest.approx(0.99**5))
    assert fq.evaluate(short, fq.Policy(WALK)).timeout == 1  # its limit is back


@pytest.mark.slow
def test_the_stated_error_covers_the_truth_about_as_often_as_it_says(monkeypatch):
    monkeypatch.setattr(sampling, "_MOST_EPISODES", 200)
    covered = []
    for seed, chance in enumerate(np.linspace(0.2, 0.8, 150)):
        monkeypatch.setattr(sampling.Unknowns.__init__, "__defaults__", (seed,))
        truth = fq.evaluate(lake(), (1 - chance) * np.eye(4)[WALK] + chance / 4)
        result = fq.evaluate(gusty(lake(), chance), fq.Policy(WALK))
        margins = dict(result.margins)
        covered += [
            [
                abs(getattr(result, x) - getattr(truth, x)) <= margins[x]
                for x in ("success", "mean_length")
            ]
        ]
    assert ((np.mean(covered, axis=0) > 0.89) & (np.mean(covered, axis=0) < 0.995)).all()


def random_wrapper(rng):
    """Returns a wrapper class made of random parts, and whether its results have a memory."""
    bonus, cell, turn, limit = rng.normal(size=16), *rng.integers([15, 4, 8]).tolist()
    has_memory, shapes, has_limit, writes, draws = rng.random(5) < [0.3, 0.5, 0.3, 0.5, 0.15]

    class Random(gym.Wrapper):
        history = []  # noqa: RUF012

        def reset(self, **options):
            self.before, info = self.env.reset(**options)
            self.steps, self.visits = 0, {}
            return self.before, info

        def step(self, action):
            state, reward, ended, cut, info = self.env.step((action + turn) % 4)
            self.steps, self.visits[state] = self.steps + 1, self.visits.get(state, 0) + 1
            reward += shapes * (bonus[state] - bonus[self.before]) + (state == cell)
            reward += 1 / math.sqrt(self.visits[state]) if has_memory else 0
            reward += random.random() if draws else 0
            self.before = state
            if writes and ended:
                self.history.append((self.steps, len(self.visits)))
                Path("written.txt").touch()
            return state, reward, ended, cut or (has_limit and self.steps > 5 + limit), info

    return Random, has_memory or draws


@pytest.mark.parametrize("seed", range(16))
def test_random_wrappers_agree_with_rollouts(seed, few_episodes):
    rng = np.random.default_rng(seed)
    (inner, one), (outer, other) = random_wrapper(rng), random_wrapper(rng)
    name = rng.choice(["FrozenLake-v1", "FrozenQ/FrozenLake-v1"])
    env = outer(inner(gym.make(name, desc=CLASSROOM, max_episode_steps=20)))
    policy = rng.integers(4, size=16)
    result = fq.evaluate(env, fq.Policy(policy))
    assert (result.exact, inner.history, list(Path().iterdir())) == (not (one or other), [], [])
    random.seed(seed)
    for name, seen in zip(
        ("mean_return", "mean_length"), played(env, policy.item, 400).T, strict=True
    ):
        allowed = 4 * seen.std() / 20 + 2 * dict(result.margins).get(name, 0) + 0.02
        assert getattr(result, name) == pytest.approx(seen.mean(), abs=allowed)
