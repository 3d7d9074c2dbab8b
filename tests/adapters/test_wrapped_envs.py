"""The figures describe the env that the agent faces, and analysis leaves that env alone."""

import csv
import os
import pickle
import random
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from helpers import CLASSROOM, DOWN, LEFT, RIGHT, lake, trained, walk
from own_envs import Ladder, Room, newest, played

import gym_frozenq as fq
from gym_frozenq.envs.lake_env import LakeEnv

BOTH = pytest.mark.parametrize("env_id", ["FrozenLake-v1", "FrozenQ/FrozenLake-v1"])
BEST = fq.solve(gym.make("FrozenLake-v1"))


class Bonus(gym.RewardWrapper):
    def reward(self, reward):
        return 5 * reward - 0.01 * self.unwrapped.s


class Mirror(gym.ActionWrapper):
    def action(self, action):
        return 3 - action


class Backwards(gym.ObservationWrapper):
    def observation(self, obs):
        return 15 - obs


class Shaped(gym.Wrapper):
    def step(self, action):
        state, paid, ended, cut, info = self.env.step(action)
        return state, 10.0 if paid else -5.0 if ended else -0.1, ended, cut, info


class Potential(gym.Wrapper):
    def reset(self, **options):
        self.before, info = self.env.reset(**options)
        return self.before, info

    def step(self, action):
        state, paid, *rest = self.env.step(action)
        paid, self.before = paid + (state - self.before) / 10, state
        return state, paid, *rest


class SecondChance(gym.Wrapper):
    def step(self, action):
        state, paid, ended, cut, info = self.env.step(action)
        if ended and not paid:
            state, paid, ended = 0, -1.0, False
            self.unwrapped.s = 0
        return state, paid, ended, cut, info


class Fenced(gym.Wrapper):
    def step(self, action):
        state, paid, ended, cut, info = self.env.step(action)
        return state, paid, ended or state == 10, cut or state == 2, info


class OwnLimit(gym.Wrapper):
    def reset(self, **options):
        self.steps = 0
        return self.env.reset(**options)

    def step(self, action):
        state, paid, ended, cut, info = self.env.step(action)
        self.steps += 1
        return state, paid, ended, cut or self.steps >= 25, info


class FixedStart(gym.Wrapper):
    def reset(self, **options):
        self.env.reset(**options)
        self.unwrapped.s = 13
        return 13, {}


def closing_over(env):
    return gym.wrappers.TransformReward(env, lambda reward: reward - env.unwrapped.s % 3)


def coarse(env):
    return gym.wrappers.TransformObservation(env, lambda s: s // 2, gym.spaces.Discrete(8))


def two_moves(env):
    return gym.wrappers.TransformAction(env, lambda a: a + 1, gym.spaces.Discrete(2))


EXACT = [Bonus, Mirror, Backwards, Shaped, Potential, SecondChance, Fenced, OwnLimit, FixedStart]
EXACT += [closing_over, coarse, two_moves, lambda env: Shaped(Mirror(Backwards(env)))]


def assert_agrees_with_play(env, actions):
    result = fq.evaluate(env, fq.Policy(actions))
    assert result.exact, result
    seen = played(env, lambda obs: int(actions[obs]), 1500)
    for figure, column in zip((result.mean_return, result.mean_length), seen.T, strict=True):
        assert figure == pytest.approx(column.mean(), abs=4 * column.std() / 1500**0.5 + 1e-9)


@pytest.mark.parametrize(
    "env_id", [pytest.param("FrozenLake-v1", marks=pytest.mark.slow), "FrozenQ/FrozenLake-v1"]
)
@pytest.mark.parametrize("number", range(len(EXACT)))
def test_exact_figures_agree_with_playing_the_wrapped_env(env_id, number):
    env = EXACT[number](gym.make(env_id))
    rng = np.random.default_rng(number)
    assert_agrees_with_play(env, rng.integers(env.action_space.n, size=env.observation_space.n))
    if EXACT[number] is not coarse:
        assert_agrees_with_play(env, fq.solve(env).policy)


@BOTH
def test_worked_numbers_under_wrappers(env_id):
    firm = Shaped(gym.make(env_id, is_slippery=False))
    agent = trained(firm, 2000)
    assert (fq.evaluate(firm, agent).mean_return, fq.diagnose(firm, agent)) == (
        pytest.approx(9.5),
        [],
    )
    mirrored, backwards = Mirror(gym.make(env_id)), Backwards(gym.make(env_id))
    np.testing.assert_allclose(fq.solve(mirrored).q, BEST.q[:, ::-1], atol=1e-9)
    np.testing.assert_allclose(fq.solve(backwards).q, BEST.q[::-1], atol=1e-9)
    assert fq.evaluate(backwards, BEST.v[::-1]).success == pytest.approx(0.740165, abs=1e-6)


def test_the_overlay_draws_what_each_action_and_observation_really_is():
    plain = fq.QValueOverlay(lake("FrozenLake-v1"), BEST.q).draw_still()
    env = Mirror(Backwards(lake("FrozenLake-v1")))
    assert np.array_equal(fq.QValueOverlay(env, BEST.q[::-1, ::-1]).draw_still(), plain)


@pytest.mark.parametrize("base", [FrozenLakeEnv, LakeEnv])
def test_a_subclass_with_its_own_step(base):
    class Costly(base):
        def step(self, action):
            state, paid, *rest = super().step(action)
            return state, paid - 0.1 * (action == DOWN), *rest

    result = fq.evaluate(Costly(desc=CLASSROOM, is_slippery=False), fq.solve(lake()))
    assert (result.exact, result.success, result.mean_return) == (True, 1, pytest.approx(0.7))


def test_observations_that_are_not_integers():
    space = gym.spaces.Tuple([gym.spaces.Discrete(4)] * 2)
    env = gym.wrappers.TransformObservation(lake("FrozenLake-v1"), lambda s: divmod(s, 4), space)
    by_place = {divmod(state, 4): row for state, row in enumerate(BEST.q)}
    for q in (by_place, lambda place: by_place[place], BEST):
        assert fq.evaluate(env, q).success == pytest.approx(0.740165, abs=1e-6)


class Revisits(gym.Wrapper):
    def reset(self, **options):
        self.seen = set()
        return self.env.reset(**options)

    def step(self, action):
        state, paid, *rest = self.env.step(action)
        paid -= 0.1 * (state in self.seen)
        self.seen.add(state)
        return state, paid, *rest


class RandomStart(gym.Wrapper):
    def reset(self, **options):
        self.env.reset(**options)
        self.unwrapped.s = random.choice([0, 14])
        return self.unwrapped.s, {}


class RareGift(gym.RewardWrapper):
    def reward(self, reward):
        return reward + 1e-3 * (self.np_random.random() < 1e-7)


class Deadline(OwnLimit):
    def step(self, action):
        state, paid, *rest = self.env.step(action)
        self.steps += 1
        return state, paid * (self.steps < 85), *rest


class WarmUp(gym.RewardWrapper):
    episodes = 0

    def reset(self, **options):
        self.episodes += 1
        return self.env.reset(**options)

    def reward(self, reward):
        return reward - 0.01 * (self.episodes < 150)


class LatePenalty(gym.Wrapper):
    def step(self, action):
        state, paid, ended, cut, info = self.env.step(action)
        return state, paid - cut, ended, cut, info


@BOTH
@pytest.mark.parametrize(
    ("wrap", "name"),
    [
        (lambda env: gym.wrappers.StickyAction(env, 0.25), "StickyAction"),
        (gym.wrappers.NormalizeReward, "NormalizeReward"),
        (lambda env: Bonus(Revisits(Mirror(env))), "Revisits"),
        *[(each, each.__name__) for each in (RandomStart, RareGift, LatePenalty, Deadline, WarmUp)],
    ],
)
def test_solve_refuses_and_names_the_cause(env_id, wrap, name):
    with pytest.raises(ValueError, match=f"no exact answer.*{name}"):
        fq.solve(wrap(gym.make(env_id)))


@pytest.mark.slow
@pytest.mark.parametrize(
    "wrap", [Revisits, RandomStart, lambda e: gym.wrappers.StickyAction(e, 0.3)]
)
def test_a_sampled_evaluation_says_so_and_is_right(wrap):
    env = wrap(lake("FrozenLake-v1"))
    result, seen = fq.evaluate(env, BEST), played(env, lambda obs: BEST.policy[obs])[:, 0]
    assert (result.exact, result.best_success, result.best_value) == (False, None, None)
    assert result.mean_return == pytest.approx(seen.mean(), abs=6 * seen.std() / 3000**0.5)
    assert ("±" in str(result), "sampled" in str(result), "allows" in str(result)) == (1, 1, 0)
    assert result == fq.evaluate(env, BEST) == pickle.loads(pickle.dumps(result))


def test_the_fickle_passenger():
    env = newest("Taxi")
    if not hasattr(env.unwrapped, "fickle_passenger"):
        pytest.skip("this Gymnasium has no fickle passenger")
    fickle = newest("Taxi", fickle_passenger=True)
    with pytest.raises(ValueError, match="fickle passenger"):
        fq.solve(fickle)
    result = fq.evaluate(fickle, fq.solve(env))
    assert (result.exact, result.success) == (False, 1)


STEPS = Counter()


class Nosy(gym.Wrapper):
    made = 0

    def __init__(self, env, noisy):
        super().__init__(env)
        self.file, self.count, self.noisy = Path("open.txt").open("w"), 0, noisy  # noqa: SIM115

    def step(self, action):
        state, paid, *rest = self.env.step(action)
        self.count, Nosy.made = self.count + 1, Nosy.made + 1
        STEPS[state] += 1
        print(state, file=self.file, flush=True)
        print("stepped")
        with Path("appended.txt").open("a") as file:
            file.write("x")
        return state, paid + self.noisy * np.random.rand(), *rest  # noqa: NPY002


@BOTH
@pytest.mark.parametrize("noisy", [0, 1])
def test_analysis_changes_nothing(env_id, noisy, capsys, monkeypatch):
    monkeypatch.setattr("gym_frozenq.analysis.sampling._MOST_EPISODES", 100)

    def story(analyse):
        np.random.seed(0)  # noqa: NPY002
        STEPS.clear()
        Nosy.made = 0
        Path("appended.txt").write_text("")
        inner = gym.make(env_id, render_mode="rgb_array", max_episode_steps=6)
        inner = fq.RecordGif(fq.LogRewards(inner, f"{analyse}.csv"), f"gifs-{analyse}")
        env = gym.wrappers.RecordEpisodeStatistics(Nosy(inner, noisy))
        steps = walk(env, [LEFT, LEFT])
        if analyse:
            fq.evaluate(env, BEST), fq.diagnose(env, BEST)
        steps += [env.step(RIGHT)[:4] for _ in range(4)]
        env.env.file.close()
        files = [Path(name).read_text() for name in ("open.txt", "appended.txt")]
        counts = (env.env.count, Nosy.made, dict(STEPS), env.episode_count, inner.step_id)
        written = (len(fq.read_log(f"{analyse}.csv")), len(list(Path(f"gifs-{analyse}").iterdir())))
        return steps, files, counts, written, env.np_random.random(), capsys.readouterr()

    assert story(True) == story(False)


def test_analysis_changes_nothing_by_any_of_the_usual_routes():
    counts, calls = [[0] * 4 for _ in range(16)], []
    Path("keep.txt").write_text("mine")
    with Path("rows.csv").open("w") as file:
        writer = csv.writer(file)

        class Busy(gym.Wrapper):
            def step(self, action):
                state, paid, ended, *rest = self.env.step(action)
                counts[state][action] += 1
                writer.writerow([state]), self.say("x"), self.note(state), self.cfg.file.write("x")
                if ended:
                    np.savetxt("keep.txt", [1.0])
                    Path("draft").write_text("x")
                    os.replace("draft", "keep.txt")  # noqa: PTH105
                return (
                    state,
                    paid - 0.1 * self.cfg.punish - self.xp.abs(self.more["cost"]),
                    ended,
                    *rest,
                )

        env = Busy(gym.make("FrozenLake-v1"))
        env.say, env.note, env.xp, env.more = file.write, calls.append, np, {"cost": 0, "f": file}
        env.cfg = SimpleNamespace(punish=False, file=file)
        result = fq.evaluate(env, BEST)
    assert (result.exact, result.mean_return) == (True, pytest.approx(0.740165, abs=1e-6))
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "keep.txt": "mine",
        "rows.csv": "",
    }
    assert (np.sum(counts), calls) == (0, [])


def test_a_write_by_any_route_goes_nowhere():
    def leaky(reward):
        os.close(os.open("raw.txt", os.O_WRONLY | os.O_CREAT))
        return reward

    assert fq.evaluate(gym.wrappers.TransformReward(lake(), leaky), BEST).exact
    assert not Path("raw.txt").exists()


def test_a_goal_that_no_longer_ends_the_episode_is_not_called_unreachable():
    class Endless(gym.Wrapper):
        def step(self, action):
            state, paid, _, cut, info = self.env.step(action)
            return state, paid, False, cut, info

    env, best = Endless(lake()), fq.solve(lake())
    assert (fq.evaluate(env, best).success, fq.diagnose(env, best)) == (None, [])


def test_a_users_own_envs():
    ladder = gym.make("Ladder-v0")
    solution = fq.solve(ladder, 1)
    assert (solution.v[0], solution.q.shape) == (pytest.approx(-3 - 13 / 7), (6, 3))
    result = fq.evaluate(ladder, np.full(6, 2))
    assert (result.exact, result.success, result.hole, result.best_success) == (
        True,
        None,
        None,
        None,
    )
    assert "Success" not in str(result)
    assert_agrees_with_play(ladder, np.full(6, 2))
    assert fq.diagnose(ladder, trained(ladder, 500)) == []
    assert fq.evaluate(Ladder(tells=True), solution).success == 1
    doubled = gym.wrappers.TransformReward(Room(), lambda reward: 2 * reward)
    result = fq.evaluate(doubled, fq.solve(doubled))
    assert (result.exact, result.success, result.mean_return) == (True, 1, -6)
    assert fq.evaluate(Room(), "→ → ↓\n→ → →").mean_length == 3


def test_a_step_that_disagrees_with_p_is_judged_by_what_it_does():
    class Lazy(Room):
        def step(self, action):
            return super().step(action if self.np_random.random() < 0.8 else 0)

    env, policy = gym.wrappers.TimeLimit(Lazy(), 20), fq.solve(Room()).policy
    assert fq.evaluate(env, fq.Policy(policy)).mean_length > 3.5
    assert_agrees_with_play(env, policy)


def test_a_huge_lake_under_a_reward_transform():
    env = fq.make_lake(fq.random_map(400, seed=0), is_slippery=False)
    best = fq.evaluate(env, solution := fq.solve(env))
    cheaper = fq.evaluate(gym.wrappers.TransformReward(env, lambda reward: reward - 1), solution)
    assert (cheaper.exact, cheaper.mean_return) == (True, pytest.approx(1 - best.mean_length))
