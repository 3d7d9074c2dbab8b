"""`make_mdp`: an env from `P` or from arrays."""

import copy
import json
import pickle

import cloudpickle
import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from helpers import ROOT, frozenq, python, trained
from scipy import sparse

import gym_frozenq as fq

FOREST_T = np.array([[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3])
FOREST_R = np.array([[0, 0], [0, 1], [4, 2]])
FOREST_V = [26.244, 29.484, 33.484]
# In state 0 only actions 1 and 2 exist, and 1 is the better. In state 1 only action 2 does.
UNEVEN = {0: {1: [(1, 1, 1)], 2: [(1, 2, 0)]}, 1: {2: [(0.5, 2, 4), (0.5, 0, 0)]}, 2: {}}


def forest(**kwargs):
    return fq.make_mdp(FOREST_T, FOREST_R, **kwargs)


def gambler(goal=100):
    stakes = {s: range(1, min(s, goal - s) + 1) for s in range(goal + 1)}
    P = {s: {a: [(0.4, s + a, s + a == goal), (0.6, s - a, 0)] for a in stakes[s]} for s in stakes}
    return fq.make_mdp(P, start=goal // 2)


def gridworld(**kwargs):
    T, R = np.zeros((4, 25, 25)), np.zeros((25, 4))
    for state in range(25):
        for action, (down, right) in enumerate([(-1, 0), (1, 0), (0, 1), (0, -1)]):
            row, column = state // 5 + down, state % 5 + right
            usual = (5 * row + column, 0) if 0 <= row < 5 and 0 <= column < 5 else (state, -1)
            target, R[state, action] = {1: (21, 10), 3: (13, 5)}.get(state, usual)
            T[action, state, target] = 1
    return fq.make_mdp(T, R, shape=(5, 5), **kwargs)


def any_arrays(rng):
    """Returns T with some rows of zeros, R for each transition, and each state's own actions."""
    actions, states = rng.integers(1, 5), rng.integers(2, 8)
    T = rng.random((actions, states, states)) * (rng.random((actions, states, states)) < 0.5)
    T[rng.integers(actions, size=states), range(states), rng.integers(states, size=states)] += 0.1
    own = T.any(axis=2)
    T[own] /= T[own].sum(axis=1, keepdims=True)
    return T, rng.normal(size=T.shape), own.T


@pytest.mark.parametrize(
    ("T", "R"),
    [
        (FOREST_T, FOREST_R),
        (FOREST_T.tolist(), FOREST_R.tolist()),
        ([sparse.csr_matrix(x) for x in FOREST_T], FOREST_R),
        ([sparse.coo_array(x) for x in FOREST_T], sparse.csr_array(FOREST_R)),
        (np.fromiter(FOREST_T, object), FOREST_R),
        (FOREST_T, np.repeat(FOREST_R.T[:, :, None], 3, axis=2)),
    ],
)
def test_the_forest_has_pymdptoolbox_s_values(T, R):
    solution = fq.solve(fq.make_mdp(T, R), 0.9)
    assert solution.v == pytest.approx(FOREST_V)
    assert solution.policy.tolist() == [0, 0, 0]


def test_the_gambler_has_the_book_s_values_and_stakes_only_what_is_allowed():
    env = gambler()
    solution = fq.solve(env, 1)
    assert solution.v[[25, 50, 75]] == pytest.approx([0.16, 0.4, 0.64])
    assert fq.evaluate(env, solution).mean_return == pytest.approx(0.4)
    assert all(1 <= solution.policy[s] <= min(s, 100 - s) for s in range(1, 100))


@pytest.mark.parametrize("planner", [fq.value_iteration, fq.policy_iteration])
def test_every_round_of_planning_chooses_among_a_state_s_own_actions(planner):
    rounds = list(planner(gambler(8), 1))
    assert rounds[-1].v[[2, 4, 6]] == pytest.approx([0.16, 0.4, 0.64])
    assert all(1 <= each.policy[s] <= min(s, 8 - s) for each in rounds for s in range(1, 8))


def test_example_3_5_has_the_book_s_values_and_prints_as_a_grid_of_arrows():
    solution = fq.solve(gridworld(), 0.9)
    assert solution.v[:5] == pytest.approx([21.977, 24.419, 21.977, 19.419, 17.477], abs=1e-3)
    assert repr(solution).splitlines()[1].split()[:2] == ["22.0", "→"]


@pytest.mark.parametrize("seed", range(15))
def test_any_arrays_have_the_values_of_a_plain_value_iteration(seed):
    T, R, own = any_arrays(np.random.default_rng(seed))
    v = np.zeros(len(own))
    for _ in range(150):
        v = np.where(own, (T * (R + 0.8 * v)).sum(axis=2).T, -np.inf).max(axis=1)
    solution = fq.solve(fq.make_mdp(T, np.where(own, (T * R).sum(axis=2).T, -np.inf)), 0.8)
    assert solution.v == pytest.approx(v)
    assert own[range(len(v)), solution.policy].all()


def test_stock_s_p_walks_as_stock_does():
    stock = gym.make("FrozenLake-v1")
    ours = fq.make_mdp(stock.unwrapped.P, shape=(4, 4), max_episode_steps=100)
    assert ours.reset(seed=3)[0] == stock.reset(seed=3)[0]
    for action in np.random.default_rng(0).integers(4, size=300):
        step = ours.step(action)
        assert step == stock.step(action)
        if step[2]:
            assert ours.reset()[0] == stock.reset()[0]
    assert fq.evaluate(ours, fq.solve(ours)).mean_return == pytest.approx(0.740165)


def test_an_action_that_a_state_lacks_does_what_its_first_one_does():
    env = fq.make_mdp(UNEVEN)
    assert env.reset(seed=0)[1]["action_mask"].tolist() == [0, 1, 1]
    state, reward, terminated, _, info = env.step(0)
    assert (state, reward, terminated, info["action_mask"].tolist()) == (1, 1, False, [0, 0, 1])
    assert env.action_space.sample(info["action_mask"]) == 2
    assert env.unwrapped.P[1][0] == [(0.5, 2, 4, True), (0.5, 0, 0, False)]
    assert "action_mask" not in forest().reset()[1]


def test_pictures_point_only_to_a_state_s_own_actions():
    env = fq.make_mdp(UNEVEN, render_mode="ansi", action_names=["x", "y", "z"])
    shown = fq.QValueOverlay(env, fq.solve(env))
    shown.reset()
    assert "s0: Y " in shown.render() and "s1: Z " in shown.render()


def test_own_actions_are_kept_through_a_wrapper_that_leaves_the_actions_alone():
    class Tired(gym.Wrapper):
        def step(self, action):
            state, reward, *rest = self.env.step(action)
            return state, reward - 0.25 * (state == 1), *rest

    solution = fq.solve(Tired(fq.make_mdp(UNEVEN)), 1)
    assert (solution.v[0], solution.policy[:2].tolist()) == (pytest.approx(5.5), [1, 2])


def test_states_and_actions_may_have_names():
    P = {
        "cool": {"slow": [(1, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
        "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1, "overheated", -10)]},
        "overheated": {},
    }
    env = fq.make_mdp(P, start="warm")
    solution = fq.solve(env, 0.5)
    assert (env.reset()[0], solution.v.tolist()) == (1, pytest.approx([3.5, 2.5, 0]))
    assert [line.split()[-1] for line in repr(solution).splitlines()[2:4]] == ["fast", "slow"]


def test_in_arrays_a_state_that_only_rests_is_terminal():
    env = fq.make_mdp([[[0.5, 0.5], [0, 1]]], [1, 0])
    assert env.unwrapped.P[0][0] == [(0.5, 0, 1, False), (0.5, 1, 1, True)]
    assert fq.evaluate(env, [0, 0]).mean_length == pytest.approx(2)


@pytest.mark.parametrize("start", [{0: 0.25, 2: 0.75}, [0.25, 0, 0.75], np.array([0.25, 0, 0.75])])
def test_the_start_may_be_chances(start):
    env = forest(start=start)
    env.reset(seed=0)
    starts = np.bincount([env.reset()[0] for _ in range(2000)]) / 2000
    assert starts == pytest.approx([0.25, 0, 0.75], abs=0.03)
    value = fq.evaluate(env, fq.solve(env, 0.9)).value
    assert value == pytest.approx(0.25 * FOREST_V[0] + 0.75 * FOREST_V[2])


def test_it_follows_edits_to_p():
    env = forest()
    env.reset(seed=0)
    env.step(1)
    env.unwrapped.P[0][1] = [(1.0, 2, 50.0, True)]
    assert env.step(1)[:3] == (2, 50, True)
    assert fq.solve(env, 0.5).v[0] == 50


def with_row(row):
    T = FOREST_T.copy()
    T[1, 2] = row
    return T


@pytest.mark.parametrize(
    ("arguments", "named", "message"),
    [
        ((with_row([0.5, 0.4, 0]), FOREST_R), {}, r"T\[1\]\[2\] add up to 0.9;"),
        ((with_row([1.5, -0.5, 0]), FOREST_R), {}, r"each chance in T\[1\]\[2\].* not -0.5"),
        ((with_row([np.nan, 1, 0]), FOREST_R), {}, r"each chance in T\[1\]\[2\].* not nan"),
        ((FOREST_T.transpose(1, 0, 2), FOREST_R), {}, r"\(3, 2, 3\).*transpose\(T, \(1, 0, 2"),
        ((FOREST_T.transpose(1, 2, 0), FOREST_R), {}, r"\(3, 3, 2\).*transpose\(T, \(2, 0, 1"),
        ((FOREST_T[0], FOREST_R), {}, "must be actions × states × states$"),
        ((FOREST_T, FOREST_R.T), {}, r"R has the shape \(2, 3\).*transpose\(R\)"),
        ((FOREST_T, [[0, 0], [0, np.inf], [4, 2]]), {}, r"reward of T\[1\]\[1\].* not inf"),
        ((FOREST_T, [[0, 0], [0], [4, 2]]), {}, "R must be an array"),
        (([[[0, 1], [0, 0]]], [0, 5]), {}, r"T\[0\]\[1\] are all 0.*T\[0\]\[1\]\[1\] = 1"),
        ((with_row([0, 0, 0]), FOREST_R), {}, r"T\[1\]\[2\] are all 0.*R\[2\]\[1\] = -np.inf"),
        (({(1, 1): {}, (1, 2): {}},), {"shape": (1, 2)}, r"\(1, 1\) is outside.*counted from 0"),
        (({(0, 0): {0: [(1, (0, 1), 1)]}, (0, 1): {}},), {"start": (1, 0)}, "is not a state"),
        ((UNEVEN,), {"start": {0, 1}}, "start must be one state"),
        ((UNEVEN,), {"shape": 3}, "shape must be .rows, columns., not 3"),
        ((UNEVEN,), {"state_names": ["a", "a", "b"]}, "state_names must be a list of 3"),
        ((FOREST_T,), {}, r"P\[0\]\[0\] holds.*make_mdp\(T, R\)"),
        ((UNEVEN, FOREST_R), {}, "T must be an array"),
        (({"a": {"go": [(0.7, "a", 0)]}},), {}, r"P\['a'\]\['go'\] add up to 0.7;"),
        (({0: {0: [(1, 7, 0)]}},), {}, r"P\[0\]\[0\] leads to 7.*P\[7\] = \{\}"),
        (({0: {0: (1, 0, 0, False)}},), {}, r"P\[0\]\[0\] holds 1, but"),
        (({0: {0: [(1, 0, False, 5)]}},), {}, r"P\[0\]\[0\] holds \(1, 0, False, 5\)"),
        (({},), {}, "no transitions"),
        (("P",), {}, "P is 'P', but"),
        (({10**9: {}},), {}, "over the limit"),
        ((UNEVEN,), {"start": 3}, "start has 3, which is not a state"),
        ((UNEVEN,), {"start": [0, 1]}, "one for each of the 3 states"),
        ((UNEVEN,), {"start": {0: 0.5}}, "add up to 1"),
        ((UNEVEN,), {"shape": (2, 2)}, "a cell for each of the 3 states"),
        ((UNEVEN,), {"action_names": ["a", "a", "b"]}, "3 different names"),
        ((UNEVEN,), {"action_names": "abc"}, "3 different names"),
        ((UNEVEN,), {"is_slippery": True}, "does not take is_slippery"),
    ],
)
def test_a_wrong_table_gets_an_error_that_names_the_place(arguments, named, message):
    with pytest.raises(ValueError, match=message):
        fq.make_mdp(*arguments, **named)


@pytest.mark.parametrize("action", [-1, 2, 1.0, None])
def test_a_wrong_action_is_refused(action):
    env = forest()
    env.reset()
    with pytest.raises(ValueError, match="action must be an integer from 0 to 1"):
        env.step(action)


@pytest.mark.parametrize("make", [forest, lambda: fq.make_mdp(UNEVEN)])
def test_gymnasium_s_checker_passes_and_every_copy_is_the_same_env(make):
    env = make()
    check_env(env.unwrapped, skip_render_check=True)
    for twin in gym.make(env.spec), copy.deepcopy(env), pickle.loads(pickle.dumps(env)):
        assert np.array_equal(fq.solve(twin).q, fq.solve(env).q)
        assert twin.spec.max_episode_steps == 100


def test_a_function_that_names_the_package_can_go_to_another_process():
    make = cloudpickle.loads(cloudpickle.dumps(lambda: fq.make_mdp(UNEVEN)))
    assert make().observation_space.n == 3


def test_actions_that_begin_with_the_same_letter_go_by_their_numbers():
    env = forest(shape=(1, 3), action_names=["stay", "sell"])
    assert repr(fq.solve(env, 0.9)).split()[-2:] == ["33.5", "0"]


def test_a_later_change_to_the_user_s_table_does_not_reach_the_env():
    R = FOREST_R.astype(float)
    env = fq.make_mdp(FOREST_T, R)
    R[:] = 0
    assert fq.solve(gym.make(env.spec), 0.9).v == pytest.approx(FOREST_V)


def test_the_frame_shows_where_the_agent_is():
    env = gridworld(render_mode="rgb_array")
    frames = [env.reset(options={"state": state}) and env.render() for state in (0, 13)]
    rows, columns = np.nonzero((frames[0] != frames[1]).any(axis=2))
    assert set((rows * 5 // len(frames[0]) * 5 + columns * 5 // len(frames[0])).tolist()) == {0, 13}


def test_a_saved_agent_brings_its_mdp_and_trains_on():
    env = fq.make_mdp(UNEVEN, start=1, action_names=["x", "y", "z"])
    trained(env, 20).save("agent.npz")
    loaded, unbroken = fq.QLearningAgent.load("agent.npz"), trained(env, 40)
    again = loaded.origin.make()
    assert (again.unwrapped.P, again.reset()[0]) == (env.unwrapped.P, 1)
    fq.train(loaded.origin.make(), loaded, 20, compiled=False)
    assert np.array_equal(loaded.q, unbroken.q)


def test_an_agent_file_of_format_3_opens_with_its_mdp():
    agent = fq.QLearningAgent.load(ROOT / "tests/fixtures/agent-format-3-mdp.npz")
    env = agent.origin.make()
    assert fq.solve(env, 0.9).v == pytest.approx(FOREST_V)
    assert len(fq.train(env, agent, 2, compiled=False)) == 2


def test_the_lab_learns_and_plans_on_it():
    lab = fq.lab(gridworld(max_episode_steps=20))
    lab.skip(5)
    assert lab.agent.visits.sum() == 100
    lab.draw_frame()


def crowded():
    """Has 19 actions with up to 30 outcomes each, some of them most unlikely."""
    rng = np.random.default_rng(0)
    T = rng.random((19, 30, 30)) ** 8 * (rng.random((19, 30, 30)) < rng.random((19, 30, 1)))
    T[:, :, 7] += 1e-3
    return fq.make_mdp(T / T.sum(axis=2, keepdims=True), rng.integers(-1, 2, T.shape))


@pytest.mark.slow
@pytest.mark.parametrize("make", [forest, crowded])
def test_compiled_training_gives_the_bits_of_the_plain_loop(make):
    pytest.importorskip("numba")
    fast, plain = (trained(make(), 60, compiled=each) for each in (True, False))
    assert np.array_equal(fast.q, plain.q) and fast.q.any()


@pytest.mark.slow
@pytest.mark.parametrize("source", [forest, forest().spec], ids=["function", "spec"])
def test_a_sweep_on_several_workers_is_stored_and_equals_train(source):
    options = {"episodes": 10, "seeds": 3, "grid": {"discount": [0.9]}, "out": "study"}
    for _ in range(2):
        study = fq.sweep(source, workers=2, compiled=False, **options)
        for run in study.runs:
            assert np.array_equal(run.q, trained(forest(), 10, seed=run.seed, discount=0.9).q)
            assert run.evaluation.exact


@pytest.mark.slow
def test_another_process_shows_a_saved_agent():
    trained(forest(), 100, discount=0.9).save("agent.npz")
    result = frozenq("show", "agent.npz")
    assert result.returncode == 0, result.stderr
    assert "FrozenQ/MDP-v0" in result.stdout and "transitions=" not in result.stdout
    figures = json.loads(frozenq("show", "agent.npz", "--json").stdout)
    agent = fq.QLearningAgent.load("agent.npz")
    assert figures["mean_return"] == pytest.approx(fq.evaluate(forest(), agent).mean_return)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "printed"),
    [("forest", "33.5"), ("gambler", "with 75: 0.64"), ("gridworld", "22.0 →  24.4")],
)
def test_the_examples_print_the_known_values(name, printed):
    result = python(ROOT / f"examples/{name}.py")
    assert printed in result.stdout, result.stderr
