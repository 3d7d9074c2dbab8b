"""Worlds in the styles in which courses write them: named states, changing maps, (x, y) states."""

import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from matplotlib.figure import Figure

import gym_frozenq as fq

CAR = {
    "cool": {"slow": [(1, "cool", 1)], "fast": [(0.5, "cool", 2), (0.5, "warm", 2)]},
    "warm": {"slow": [(0.5, "cool", 1), (0.5, "warm", 1)], "fast": [(1, "overheated", -10)]},
    "overheated": {},
}
LEFT, RIGHT = ["SFFF", "HHHF", "FFFF", "GFFF"], ["SFFF", "FHHH", "FFFF", "FFFG"]


def corridor(**kwargs):
    """Goes round a wall at (0, 1). The keys are in no order, and the ending is added last."""
    path = [(0, 0), (1, 0), (1, 1), (1, 2), (0, 2)]
    P = {path[n]: {"on": [(1, path[n + 1], 1)], "quit": [(1, path[-1], 0)]} for n in (2, 0, 3, 1)}
    return fq.make_mdp(P | {path[-1]: {}}, start=(0, 0), **kwargs)


def test_states_that_are_cells_stand_in_their_cells():
    assert fq.solve(corridor(shape=(2, 3)), 1).v.tolist() == pytest.approx([4, 0, 0, 3, 2, 1])


def test_a_printed_solution_gives_a_terminal_state_no_action_and_no_letter():
    assert str(fq.solve(fq.make_mdp(CAR))).splitlines()[-1].split()[-1] == "·"
    assert str(fq.solve(corridor(shape=(2, 3)))).splitlines()[1].split()[2:] == ["·", "·"]


def test_named_states_are_shown_by_name():
    env = fq.make_mdp(CAR)
    assert env.unwrapped.state_names == tuple(CAR)
    assert [line.split()[0] for line in str(fq.solve(env)).splitlines()[-3:]] == list(CAR)
    labels = fq.plot.table(env, fq.solve(env), ax=Figure().subplots()).get_yticklabels()
    assert [each.get_text() for each in labels] == list(CAR)


@pytest.mark.parametrize(
    "q",
    [
        {"warm": "slow", "cool": "fast"},
        {"cool": {"slow": 0, "fast": 7.5}, "warm": {"slow": 7.5, "fast": 0}},
        {("cool", "fast"): 7.5, ("warm", "slow"): 7.5},
        {0: "fast", 1: "slow"},
    ],
)
def test_a_dict_may_use_the_names_of_states(q):
    assert fq.evaluate(fq.make_mdp(CAR), q, discount=0.5).value == pytest.approx(3.5)


def test_a_file_and_a_first_table_may_use_them_too(tmp_path):
    env, path = fq.make_mdp(CAR), tmp_path / "policy.json"
    path.write_text('{"warm": "slow", "cool": "fast"}')
    assert fq.evaluate(env, fq.read_q(path, env), discount=0.5).value == pytest.approx(3.5)
    assert fq.QLearningAgent(env, initial_q={"warm": [1, 2]}).q[1].tolist() == [1, 2]


@pytest.mark.parametrize("shape", [None, (2, 3)])
def test_a_pair_is_a_state_s_name_or_else_a_state_and_an_action(shape):
    env = corridor(shape=shape)
    policy = {(0, 0): "on", (np.int64(1), 0): "on", (1, 1): "quit", (1, 2): "on"}
    assert fq.evaluate(env, policy).mean_return == pytest.approx(2)
    by_number = {pair: 2.5 - pair[1] for pair in np.ndindex(env.observation_space.n, 2)}
    assert fq.evaluate(env, by_number).mean_return == pytest.approx(4)


@pytest.mark.parametrize(
    "make",
    [
        lambda: fq.make_mdp(CAR, start=np.array([0.5, 0.5, 0]), shape=np.array([1, 3])),
        lambda: fq.make_lake(["SFA"], tiles={"A": fq.Tile("exit", np.int64(3), np.True_)}),
    ],
)
def test_a_spec_goes_through_json(make):
    env = make()
    again = gym.make(EnvSpec.from_json(env.spec.to_json()))
    assert again.unwrapped.P == env.unwrapped.P
    assert repr(fq.solve(again)) == repr(fq.solve(env))
    assert (again.unwrapped.initial_state_distrib == env.unwrapped.initial_state_distrib).all()


@pytest.mark.slow
def test_a_study_with_no_success_is_plotted_by_its_return():
    grid, spec = {"discount": [0.5, 0.9]}, fq.make_mdp(CAR).spec
    study = fq.sweep(spec, episodes=2, seeds=1, grid=grid, workers=1, compiled=False)
    assert fq.plot.setting(study, "discount", ax=Figure().subplots()).get_ylabel() == "Return"


def test_in_a_narrow_plot_a_low_bar_s_number_keeps_off_the_bar_beside_it():
    env, ax = gym.make("FrozenLake-v1"), Figure((3, 2.5), dpi=150).subplots()
    fq.plot.compare(env, fq.solve(env), ax=ax).figure.draw_without_rendering()
    for number in ax.texts:
        assert not any(
            number.get_window_extent().overlaps(x.get_window_extent()) for x in ax.patches
        )


def test_assigning_a_map_changes_every_copy():
    envs = gym.make_vec("FrozenQ/Classroom-v0", 2)
    envs.reset(seed=0)
    envs.unwrapped.desc = LEFT
    assert envs.step([1, 2])[2].tolist() == [True, False]
    assert envs.unwrapped.desc[1, 0] == b"H"


class Switching(gym.Wrapper):
    resets = 0

    def reset(self, **kwargs):
        self.resets += 1
        if self.resets == 5:
            self.unwrapped.desc = RIGHT
        return self.env.reset(**kwargs)


def test_a_lake_whose_wrapper_will_change_the_map_still_has_a_success():
    env = Switching(fq.make_lake(LEFT, is_slippery=False))
    result = fq.evaluate(env, fq.Policy([2, 1, 1, 1] * 4), episodes=20)
    assert (result.success, result.hole, result.exact) == (0, 1, False)


def test_an_agent_that_trained_through_a_wrapper_s_change_belongs_to_the_new_map():
    env = Switching(fq.make_lake(LEFT, is_slippery=False))
    agent = fq.QLearningAgent(env, seed=0)
    fq.train(env, agent, 6)
    assert agent.map == RIGHT


class AsXY(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.observation_space = gym.spaces.MultiDiscrete([4, 4])

    def observation(self, state):
        return np.array([state % 4, state // 4])


@pytest.mark.parametrize("sticky", [False, True])
def test_under_x_and_y_a_table_that_tells_its_order_is_read_in_that_order(sticky):
    lake = fq.make_lake(RIGHT, is_slippery=False)
    env, best = AsXY(gym.wrappers.StickyAction(lake, 1e-9) if sticky else lake), fq.solve(lake)
    tables = [
        best,
        list(fq.value_iteration(lake))[-1],
        fq.QLearningAgent(lake, initial_q=best.q),
        ["↓←←←", "↓HHH", "→→→↓", "→→→G"],
        fq.solve(AsXY(lake)),
        list(fq.value_iteration(AsXY(lake)))[-1],
        fq.QLearningAgent(AsXY(lake), initial_q=fq.solve(AsXY(lake)).q),
        best.q.reshape(4, 4, 4).swapaxes(0, 1),
        {(state % 4, state // 4): row for state, row in enumerate(best.q)},
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert [fq.evaluate(env, q, episodes=3).success for q in tables] == [1] * len(tables)


def test_under_x_and_y_a_table_that_fits_both_orders_gets_a_warning():
    env = AsXY(fq.make_lake(RIGHT, is_slippery=False))
    best = fq.solve(env)
    for q in (best.q, best.v.reshape(4, 4), dict(enumerate(best.q))):
        with pytest.warns(UserWarning, match="not the order of the states inside the wrapper"):
            assert fq.evaluate(env, q).success == 1


class OneArray(gym.Env):
    observation_space, action_space = gym.spaces.MultiDiscrete([4, 4]), gym.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        self.position = np.zeros(2, int)
        return self.position, {}

    def step(self, action):
        self.position[action] += 1
        return self.position, 0, self.position.max() == 3, False, {}


def test_an_observation_that_is_changed_in_place_gets_a_warning():
    with pytest.warns(UserWarning, match="return a copy"):
        fq.train(OneArray(), fq.QLearningAgent(OneArray(), seed=0), 1)
