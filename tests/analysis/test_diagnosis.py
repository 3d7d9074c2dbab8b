import re

import gymnasium as gym
import numpy as np
import pytest
from helpers import DOWN, IDS, LEFT, RIGHT, UP, lake, trained

import gym_frozenq as fq


def kinds(env, q):
    return [finding.kind for finding in fq.diagnose(env, q)]


def lesson(seed, episodes=500, discount=1.0, subtract_twice=False, env=None):
    """The classic lesson's loop, with its traps."""
    env, rng, q = env or lake(), np.random.default_rng(seed), np.zeros((16, 4))
    env.reset(seed=seed)
    for n in range(1, episodes + 1):
        rate = 1 - np.log10((n + 1) / 25)
        alpha, epsilon = np.clip(rate, 0.01, 1), np.clip(rate, 0.1, 1)
        (state, _), done = env.reset(), False
        while not done:
            action = rng.integers(4) if rng.random() < epsilon else q[state].argmax()
            after, reward, done, _, _ = env.step(action)
            target = reward + discount * q[after].max() - subtract_twice * q[state, action]
            q[state, action] = (1 - alpha) * q[state, action] + alpha * target
            state = after
    return q


def test_the_zero_table():
    (finding,) = fq.diagnose(lake(), np.zeros((16, 4)))
    assert "No reward was ever seen" in str(finding)
    assert "left forever" in str(finding)


def test_no_reward_under_penalties_or_optimism():
    env = lake("Random16x16-v0", reward_schedule=(1, -1, 0))
    assert (
        kinds(env, trained(env, 30, initial_q=0).q) == kinds(env, trained(env, 30)) == ["no_reward"]
    )


@pytest.mark.parametrize(
    ("edits", "kind", "cells"),
    [({(0, UP): 0.96}, "wall", (0,)), ({(0, RIGHT): 0.96, (1, LEFT): 0.97}, "cycle", (0, 1))],
)
def test_walls_and_cycles_are_named(edits, kind, cells):
    q = fq.solve(lake()).q
    for cell, value in edits.items():
        q[cell] = value
    (finding,) = fq.diagnose(lake(), q)
    assert (finding.kind, finding.cells) == (kind, cells)
    assert re.search(rf"states? {', '.join(map(str, cells))},", str(finding))


@pytest.mark.parametrize("seed", range(6))
def test_the_lessons_three_traps(seed):
    assert "undiscounted" in kinds(lake(), lesson(seed, 150))
    (finding,) = fq.diagnose(lake(), lesson(seed, subtract_twice=True))
    assert "worth 0.50, where the equation gives 1.00" in str(finding)
    assert {"zero_table", "no_reward", "wall", "cycle"} & set(
        kinds(lake(), lesson(seed, 20, subtract_twice=True))
    )


def test_our_own_agent_without_a_discount():
    assert "undiscounted" in kinds(lake(), trained(lake(), 500, discount=1))


@pytest.mark.parametrize("value", [7.0, np.nan, np.inf])
def test_impossible_values(value):
    q = fq.solve(lake()).q
    q[0, 1] = value
    assert kinds(lake(), q) == ["impossible_value"]


def test_time_limits():
    short, usual_slip = lake(max_episode_steps=5), gym.make("FrozenLake-v1", map_name="8x8")
    assert kinds(short, fq.solve(short)) == ["out_of_reach"]
    (finding,) = fq.diagnose(usual_slip, fq.solve(usual_slip))
    assert "caps success at 64%, where this lake allows 91%" in str(finding)


def test_rewards_that_make_falling_in_best():
    env = lake(reward_schedule=(1, 0, -1))
    assert kinds(env, trained(env, 500)) == ["rewards"]


def test_a_poor_policy_is_never_passed_as_well():
    env = lake("FrozenLake-v1")
    q = fq.solve(env).q
    q[4, RIGHT] = 0.6
    (finding,) = fq.diagnose(env, q)
    assert (finding.kind, finding.cells) == ("unfinished", (4,))


def test_74_percent_is_no_failure():
    env = lake("FrozenLake-v1")
    assert "as good as this lake allows: 74%" in str(fq.evaluate(env, fq.solve(env)))
    assert "allows" not in str(fq.evaluate(env, fq.RandomAgent(env)))


@pytest.mark.slow
@pytest.mark.parametrize("case", [*IDS, *range(12)])
def test_no_false_alarms(case):
    env = (
        gym.make(case)
        if case in IDS
        else fq.make_lake(
            fq.random_map(4 + case % 3, 5, p=0.85, seed=case), reward_schedule=(1, -(case % 2), 0)
        )
    )
    for discount in (0.9, 0.95, 0.99):
        assert kinds(env, fq.solve(env, discount).q) == []
    for seed in range(4):
        agent = fq.QLearningAgent(env, seed=seed)
        fq.train(env, agent, 20_000, seed=seed, progress=False, compiled=True)
        assert kinds(env, agent) == kinds(env, agent.q) == []


def test_every_language_has_every_text_with_the_same_blanks():

    assert "izquierda" in str(fq.diagnose(lake(), np.zeros((16, 4)), language="es")[0])


def test_a_snake_is_not_as_good_as_the_lake_allows():
    env = lake("Cliff-v0")
    snake = ["→" * 11 + "↓", "↑" + "←" * 10 + "↓", "→" * 10 + "↑↓", "↑" + "H" * 10 + "G"]
    result = fq.evaluate(env, snake)
    assert (result.success, result.mean_length, "allows" in str(result)) == (1, 37, False)
    (finding,) = fq.diagnose(env, snake)
    assert "mean return of -36, where a mean return of -12 is possible" in str(finding)


def test_rewards_are_found_first_whatever_the_table():
    env = lake("FrozenLake8x8-v1", reward_schedule=(1, 0, -0.01))
    (finding,) = fq.diagnose(env, fq.solve(env))
    assert "only 29% of episodes, where 91% is possible" in str(finding)
    early = kinds(env, trained(env, 30))
    assert (early[0], len(early) > 1) == ("rewards", True)


def test_a_ceiling_near_0_is_said_in_words():
    env = fq.make_lake(["HHHHHHH", "SFFFFFG", "HHHHHHH"])
    result = fq.evaluate(env, fq.solve(env))
    assert ("almost never" in str(result), "no failure" in str(result)) == (True, False)
    assert kinds(env, fq.solve(env)) == ["low_ceiling"]


@pytest.mark.parametrize("name", ["Classroom-v0", "FrozenLake-v1", "Random16x16-v0", "Windy-v0"])
def test_no_agent_with_a_discount_is_told_that_it_has_none(name):
    env = lake(name)
    for seed, episodes in np.ndindex(5, 4):
        agent = trained(env, 1 + episodes**3, seed=seed, discount=0.95)
        assert "discount of 1" not in str([fq.diagnose(env, each) for each in (agent, agent.q)])


def test_a_cause_is_stated_only_where_it_is_proved():
    q = np.zeros((16, 4))
    q[15, 2] = 3.25
    (finding,) = fq.diagnose(lake(), q)
    assert ("3.25" in str(finding), "all zeros" in str(finding)) == (True, False)
    assert kinds(lake(), np.zeros((16, 4), int)) == ["integer_table"]
    assert "The likely cause is a discount of 1" in str(fq.diagnose(lake(), lesson(0, 150)))
    assert "A discount of 1 has tied" in str(fq.diagnose(lake(), lesson(0, 150), discount=1))


def test_the_twenty_episode_exercise_is_told_to_train_on():
    told = ""
    for seed in range(30):
        agent = fq.QLearningAgent.classroom(lake(), seed=seed)
        fq.train(lake(), agent, 20, seed=seed)
        told += str(fq.diagnose(lake(), agent))
    assert ("has not spread" in told, "discount below" in told) == (True, False)


@pytest.mark.parametrize("discount", [0.5, 0.8, 0.95, 0.99])
def test_exact_values_are_never_accused(discount):
    assert kinds(lake(), fq.solve(lake(), discount).v) == []
    assert set(kinds(lake("FrozenLake-v1"), fq.solve(lake("FrozenLake-v1"), discount).q)) <= {
        "rewards"
    }


def test_the_share_of_several_traps_is_not_given_to_one():
    env = fq.make_lake(["SFS", "FFF", "FGF"], is_slippery=False)
    q = fq.solve(env).q
    q[0, 0] = q[2, 2] = 0.995  # each start pushes at its own wall
    (finding,) = [each for each in fq.diagnose(env, q) if each.kind == "wall"]
    assert "in 100% of episodes. That happens in several places" in finding.evidence


def seen_as(env, observations):
    space = gym.spaces.Discrete(max(observations) + 1)
    return gym.wrappers.TransformObservation(env, tuple(observations).__getitem__, space)


def corner():
    """Right from state 0 and down from state 1 is the only way to the goal."""
    return fq.make_lake(["SF", "HG"], is_slippery=False)


@pytest.mark.parametrize("action", [DOWN, RIGHT])
def test_states_that_look_alike_are_named(action):
    env = seen_as(corner(), [0, 0, 1, 2])
    finding = fq.diagnose(env, fq.Policy([action] * 3))[0]
    assert (finding.kind, finding.cells) == ("merged_states", (0, 1))
    assert "cannot tell states 0, 1 apart" in finding.evidence
    assert "a success of 0%, where a success of 100% is possible" in finding.evidence
    assert "an observation of its own" in finding.remedy


def test_merging_is_not_blamed_where_one_action_serves():
    env = seen_as(fq.make_lake(["SFG", "HHH"], is_slippery=False), [0, 0, 1, 2, 2, 2])
    assert fq.diagnose(env, fq.Policy([RIGHT] * 3)) == []
    (finding,) = fq.diagnose(env, fq.Policy([DOWN] * 3))
    assert ("can still be optimal" in finding.evidence, "train" in finding.remedy) == (True, True)


def test_merging_is_not_blamed_for_a_state_off_the_best_way():
    env = seen_as(fq.make_lake(["SG", "FH"], is_slippery=False), [0, 1, 0, 1])
    assert fq.evaluate(env, fq.Policy([RIGHT] * 2)).success == 1
    (finding,) = fq.diagnose(env, fq.Policy([DOWN] * 2))
    assert (finding.cells, "can still be optimal" in finding.evidence) == ((0, 2), True)


def test_no_failure_under_merged_states_goes_unexplained():
    rng, failures = np.random.default_rng(0), 0
    for _ in range(8):
        observations = rng.integers(6, size=16).tolist()
        env = seen_as(lake(), observations)
        policy = fq.Policy(rng.integers(4, size=env.observation_space.n))
        if fq.evaluate(env, policy).success == 0:
            (cells,) = (x.cells for x in fq.diagnose(env, policy) if x.kind == "merged_states")
            assert len(cells) > 1 == len({observations[state] for state in cells})
            failures += 1
    assert failures > 4


def test_a_report_shows_one_optimum_or_says_why_there_are_two():
    env = lake("FrozenLake8x8-v1")
    q = fq.solve(env).q
    optimal = str(fq.evaluate(env, q))
    assert all(each in optimal for each in ("86.3%", "91.3%", "count the steps left"))
    assert "steps left" not in str(fq.evaluate(lake(), fq.solve(lake())))
    q[0, DOWN] = q[8, DOWN] = q[16, DOWN] = q[17, RIGHT] = q[18, RIGHT] = 0.5
    (finding,) = fq.diagnose(env, q)
    assert re.findall(r"\d+%", str(finding))[1:] == ["91%"]


def test_a_task_that_never_ends_has_no_traps():
    grow, cut = [[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3
    forest = fq.make_mdp([grow, cut], [[0, 0], [0, 1], [4, 2]])
    assert kinds(forest, fq.Policy([1, 1, 1])) == ["unfinished"]
