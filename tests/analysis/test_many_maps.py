"""Evaluating and drawing a policy on the procedural lake."""

import random
import re
import runpy
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers
from helpers import DOWN, LEFT, RIGHT, ROOT, UP, decode, lake
from PIL import Image

import gym_frozenq as fq
from gym_frozenq.analysis import many_maps

FIGURES = ("success", "hole", "timeout", "mean_return", "mean_length", "best_success")
FIGURES += ("value", "best_value", "best_return")
SLIPPERY = {"is_slippery": True, "max_episode_steps": 12}


def make(**settings):
    return lake("Procedural-v0", **settings)


def heading(cell, goal, side):
    (row, column), (goal_row, goal_column) = divmod(cell, side), divmod(goal, side)
    if row != goal_row:
        return DOWN if row < goal_row else UP
    return RIGHT if column < goal_column else LEFT


def toward(planes):
    return heading(int(planes[0].argmax()), int(planes[2].argmax()), len(planes[0]))


def toward_in_text(text):
    rows = text.splitlines()[1:]
    action = heading("".join(rows).index("P"), "".join(rows).index("G"), len(rows))
    return ["left", "down", "right", "up"][action]


def figures(result):
    return [getattr(result, name) for name in FIGURES]


@pytest.mark.parametrize("map_size", [4, (3, 5)])
def test_the_figures_are_the_means_of_each_map_s_own(map_size):
    physics = {**SLIPPERY, "wind": "left", "reward_schedule": (2, -1, -0.1)}
    env, each = make(map_size=map_size, split="test", **physics), []
    for seed in range(8):
        env.reset(options={"map_seed": seed})
        desc = env.unwrapped.desc
        policy = [heading(s, desc.tobytes().index(b"G"), len(desc)) for s in range(desc.size)]
        each.append(figures(fq.evaluate(fq.make_lake(desc, **physics), fq.Policy(policy))))
    result = fq.evaluate(env, toward, maps=8)
    assert result.exact and figures(result) == pytest.approx(np.mean(each, axis=0))
    assert figures(fq.evaluate(env, toward, maps=[5])) == pytest.approx(each[5])
    assert "mean of 8 maps" in str(result)


def test_every_observation_gives_the_same_figures_and_so_do_maps_in_parts(monkeypatch):
    expected = pytest.approx(figures(fq.evaluate(make(**SLIPPERY), toward, maps=20)))
    text, local = (
        make(observation="text", **SLIPPERY),
        make(observation="local", view_size=7, **SLIPPERY),
    )
    assert figures(fq.evaluate(text, toward_in_text, maps=20)) == expected
    assert figures(fq.evaluate(local, toward, maps=20)) == expected
    monkeypatch.setattr(many_maps, "_NUMBERS_AT_ONCE", 7 * 16 * 64)
    assert figures(fq.evaluate(make(**SLIPPERY), toward, maps=20)) == expected


def test_an_answer_in_digits_is_an_action():
    env = make(observation="text")
    as_text, as_number = (fq.evaluate(env, x, maps=20) for x in (lambda _: "1", lambda _: 1))
    assert as_text.success == as_number.success > 0


def test_it_takes_no_more_maps_than_the_env_has_and_leaves_the_env_as_it_was():
    env, twin = make(maps=10), make(maps=10)
    env.reset(seed=0), twin.reset(seed=0)
    assert fq.evaluate(env, toward).maps == fq.evaluate(env, toward, maps=200).maps == 10
    fq.evaluate(env, lambda obs: random.randrange(4), maps=2, episodes=10)
    assert env.step(0)[1:] == twin.step(0)[1:]
    assert [env.reset()[1] for _ in range(9)] == [twin.reset()[1] for _ in range(9)]
    assert fq.evaluate(make(map_size=2), toward).maps == 200


@pytest.mark.parametrize(("success_rate", "published"), [(0.8, 0.949), (1 / 3, 0.555)])
def test_the_ceiling_is_near_that_of_512_of_ragen_s_maps(success_rate, published):
    env = make(p=0.9, is_slippery=True, success_rate=success_rate, max_episode_steps=10)
    best = fq.evaluate(env, lambda obs: 0, maps=2000).best_success
    assert best == pytest.approx(published, abs=0.008 if published > 0.9 else 0.025)


class Told(gym.ObservationWrapper):
    """Reads the state and the map off the lake."""

    def observation(self, observation):
        return self.unwrapped.s, self.unwrapped.desc.tobytes().index(b"G")


class Blinking(gym.ObservationWrapper):
    is_open = False

    def observation(self, observation):
        self.is_open = not self.is_open
        return observation * self.is_open


class Late(gym.ObservationWrapper):
    def observation(self, observation):
        return observation * (self.env._elapsed_steps < 2)


class Moved(gym.ObservationWrapper):
    def observation(self, observation):
        return observation * (self.unwrapped.lastaction is None)


class Paying(gym.Wrapper):
    def step(self, action):
        observation, reward, *rest = self.env.step(action)
        return observation, reward - 1, *rest


def test_wrappers_that_only_map_observations_or_rewards_keep_it_exact():
    plain = fq.evaluate(make(**SLIPPERY), toward, maps=10)
    flat = wrappers.FlattenObservation(wrappers.RecordEpisodeStatistics(make(**SLIPPERY)))
    flat = wrappers.TransformReward(flat, lambda reward: reward - 1)
    result = fq.evaluate(flat, lambda obs: toward(obs.reshape(4, 4, 4)), maps=10)
    assert result.exact and result.mean_return == pytest.approx(plain.success - plain.mean_length)
    result = fq.evaluate(Told(make(**SLIPPERY)), lambda obs: heading(*obs, 4), maps=10)
    assert result.exact and result.success == plain.success


def test_a_policy_is_shown_the_pixels_that_it_would_see():
    env, actions = wrappers.AddRenderObservation(make(map_size=2, render_mode="rgb_array")), {}
    for seed in range(3):
        for state in range(4):
            pixels = env.reset(options={"map_seed": seed, "state": state})[0]
            actions[pixels.tobytes()] = heading(state, env.unwrapped.desc.tobytes().index(b"G"), 2)
    result = fq.evaluate(env, lambda pixels: actions[pixels.tobytes()], maps=3)
    assert result.exact and figures(result) == figures(
        fq.evaluate(make(map_size=2), toward, maps=3)
    )
    assert len(decode(fq.animate(env, lambda pixels: LEFT, "walk.gif", cell_size=48))[0]) > 1


@pytest.mark.parametrize("wrapper", [Blinking, Late, Moved, Paying])
def test_any_other_wrapper_is_sampled_on_the_same_maps(wrapper):
    env, total = wrapper(make(max_episode_steps=8, exact_info=True)), 0
    result = fq.evaluate(env, toward, maps=[3], episodes=20)
    for _ in range(20):
        planes, *_, done = *env.reset(options={"map_seed": 3}), False
        while not done:
            planes, reward, terminated, truncated, _ = env.step(toward(planes))
            total, done = total + reward, terminated or truncated
    assert not result.exact and wrapper.__name__ in str(result)
    assert result.mean_return == pytest.approx(total / 20, abs=0.06)


def test_a_wrapper_that_is_seldom_random_is_not_exact():
    noisy = wrappers.TransformObservation(make(), lambda x: x * (random.random() > 1e-9), None)
    assert not fq.evaluate(noisy, toward, maps=2, episodes=5).exact


def test_stacked_frames_and_random_policies_are_sampled():
    exact = fq.evaluate(make(**SLIPPERY), toward, maps=3)
    stacked = wrappers.FrameStackObservation(make(**SLIPPERY), 2)
    result = fq.evaluate(stacked, lambda obs: toward(obs[-1]), maps=3, episodes=400)
    assert result.success == pytest.approx(exact.success, abs=0.08) and result.best_success is None
    with pytest.raises(ValueError, match="cannot be drawn"):
        fq.QValueOverlay(stacked, lambda obs: 0)
    uniform = fq.evaluate(make(**SLIPPERY), lambda obs: [0.25] * 4, maps=3)
    result = fq.evaluate(make(**SLIPPERY), lambda obs: random.randrange(4), maps=3, episodes=400)
    assert uniform.exact and not result.exact and result.best_success == exact.best_success
    assert result.success == pytest.approx(uniform.success, abs=0.08)


def test_live_lets_a_policy_look_at_the_env():
    env = make(observation="local", view_size=3)
    result = fq.evaluate(
        env, lambda obs: fq.solve(env).policy[env.unwrapped.s], live=True, episodes=10
    )
    assert result.success == 1
    for look in "s", "desc", "P":
        with pytest.raises(ValueError, match="pass live=True"):
            fq.evaluate(env, lambda obs: getattr(env.unwrapped, look) is None, maps=2)  # noqa: B023
    assert fq.evaluate(env, lambda obs: env.action_space.n - 1, maps=2).exact
    assert env.step(0)[4]["map_seed"] == env.unwrapped.map_seed


def test_tables_and_our_agents_are_refused_with_the_reason():
    env, agent, table = make(), fq.QLearningAgent(lake()), np.zeros((16, 4))
    for attempt in (
        lambda: fq.QLearningAgent(env),
        lambda: fq.train(env, agent, 1),
        lambda: fq.lab(env),
        lambda: fq.evaluate(env, agent),
        lambda: fq.evaluate(env, fq.solve(env)),
        lambda: fq.diagnose(env, table),
        lambda: fq.QValueOverlay(env, table),
        lambda: fq.animate(env, table, "walk.gif"),
    ):
        with pytest.raises(ValueError, match="the map changes in every episode"):
            attempt()


def test_other_mistakes_are_explained():
    for attempt, words in (
        (lambda: fq.evaluate(lake(), np.zeros((16, 4)), maps=5), "only one map"),
        (lambda: fq.evaluate(make(), toward, maps=0), "maps must be"),
        (lambda: fq.evaluate(make(), toward, maps=[]), "maps must be"),
        (lambda: fq.evaluate(make(), toward, maps=10**12), "at most"),
        (lambda: fq.evaluate(Paying(make()), lambda obs: 0.5), "pass Q-values or a policy"),
        (lambda: fq.diagnose(make(), toward), "use evaluate"),
    ):
        with pytest.raises(ValueError, match=words):
            attempt()


def values(planes):
    return (np.arange(4) == toward(planes)) * (1 + planes[0].argmax()) / 20


def table_for(desc):
    actions = [heading(s, desc.tobytes().index(b"G"), 4) for s in range(16)]
    return np.eye(4)[actions] * np.arange(1, 17)[:, None] / 20


def test_the_overlay_draws_each_new_map_as_it_draws_a_table_for_that_map():
    env = fq.QValueOverlay(make(split="test"), values, cell_size=64)
    for seed in range(3):
        env.reset(seed=seed)
        assert not env.count_visits().any()
        desc = env.unwrapped.desc
        fixed = fq.make_lake(desc, is_slippery=False)
        expected = fq.QValueOverlay(fixed, table_for(desc), cell_size=64, scale=(0, 1))
        env.scale = (0, 1)
        assert np.array_equal(env.draw_still(), expected.draw_still())
        env.step(LEFT)


@pytest.mark.parametrize("seed", [None, 5])
def test_animate_walks_on_the_current_map_or_on_that_of_its_seed(seed):
    env, twin = make(split="test", exact_info=True), make(split="test")
    env.reset(options={"map_seed": 1})
    twin.reset(**({"seed": seed} if seed else {"options": {"map_seed": 1}}))
    desc = twin.unwrapped.desc
    ours = decode(fq.animate(env, values, "ours.gif", seed=seed, cell_size=48))[0]
    fixed = fq.make_lake(desc, is_slippery=False)
    expected = decode(fq.animate(fixed, table_for(desc), "fixed.gif", cell_size=48))[0]
    assert len(ours) > 1 and np.array_equal(ours, expected) and env.unwrapped.map_seed == 1


@pytest.mark.slow
def test_a_network_is_called_in_batches():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    env, sizes = make(**SLIPPERY), []
    layers = [torch.nn.Conv2d(4, 4, 3), torch.nn.Flatten(), torch.nn.Linear(16, 4)]
    for net in torch.nn.Sequential(*layers), torch.nn.Linear(64, 4):
        shape = (1, 64) if isinstance(net, torch.nn.Linear) else (1, 4, 4, 4)
        singly = fq.evaluate(env, lambda x: net(torch.tensor(x).float().reshape(shape)), maps=100)  # noqa: B023
        net.register_forward_hook(lambda _, __, output: sizes.append(len(output)))
        result = fq.evaluate(env, net, maps=100)
        assert result.exact and figures(result) == pytest.approx(figures(singly))
    assert len(sizes) < 30 and max(sizes) > 1000
    with pytest.raises(ValueError, match="not an array of numbers"):
        fq.evaluate(make(observation="text"), net)


def run_example(name, capsys):
    runpy.run_path(str(ROOT / f"examples/{name}.py"))
    return capsys.readouterr().out


@pytest.mark.slow
def test_the_text_example_s_regrets_come_near_the_exact_success(capsys):
    lines = run_example("text_agent", capsys).splitlines()[-4:]
    best, won, by_regret, exact = (float(re.search(r"([\d.]+)%", x)[1]) for x in lines)
    assert best > exact + 10 and abs(won - exact) < 7 and abs(by_regret - exact) < 5


@pytest.mark.slow
def test_the_ppo_example_runs_on_a_tiny_budget(capsys, monkeypatch):
    pytest.importorskip("stable_baselines3")
    monkeypatch.setattr(sys, "argv", ["unseen_maps.py", "1"])
    printed = re.findall(r"(\w+) maps: .*% seen, .*% unseen", run_example("unseen_maps", capsys))
    assert printed == ["10", "100", "Endless"] and len(decode("unseen_maps.gif")[0]) > 1
    with Image.open("unseen_maps.png") as picture:
        assert picture.format == "PNG"


def test_a_policy_that_reads_the_env_through_its_wrappers_is_told_what_to_do():
    env = make()
    with pytest.raises(ValueError, match="live=True"):
        fq.evaluate(env, lambda planes: env.get_wrapper_attr("s") % 4, maps=2)
    with pytest.raises(AttributeError, match="argmux"):
        fq.evaluate(env, lambda planes: planes.argmux(), maps=2)


def test_a_policy_may_change_its_observation_in_place():
    def spoiling(planes):
        action, planes[:] = toward(planes), 0
        return action

    env = make(**SLIPPERY)
    assert figures(fq.evaluate(env, spoiling, maps=5)) == figures(fq.evaluate(env, toward, maps=5))


@pytest.mark.parametrize("maps", [1, 2, 3, 4])
def test_a_policy_that_takes_turns_between_two_actions_is_not_called_exact(maps):
    last = [DOWN]

    def zigzag(planes):
        last[0] = DOWN + RIGHT - last[0]
        return last[0]

    assert not fq.evaluate(make(max_episode_steps=4), zigzag, maps=maps, episodes=5).exact
