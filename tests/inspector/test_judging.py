"""The judgement is checked against episodes that are played on stock Gymnasium."""

import json

import gymnasium as gym
import numpy as np
import pytest

import gym_frozenq as fq
from gym_frozenq.analysis.observed import Observed
from gym_frozenq.inspector.judging import judge
from gym_frozenq.lake.outcomes import ENDED, GOES_ON, LOST, WON

TAXI = next(name for name in gym.registry if name.startswith("Taxi-"))


def firm():
    return gym.make("FrozenLake-v1", is_slippery=False)


def played(env, choose, episodes=100, **facts):
    returns, endings = [], []
    for seed in range(episodes):
        (state, info), total, terminated, truncated = env.reset(seed=seed), 0.0, False, False
        while not (terminated or truncated):
            state, reward, terminated, truncated, info = env.step(int(choose(state, info)))
            total += reward
        returns.append(total)
        endings.append(GOES_ON if not terminated else WON if reward > 0 else LOST)
    return Observed(returns, endings, endings.count(WON), is_learnt=True, **facts)


def logged(wins, of=100, **facts):
    endings = [WON] * wins + [LOST] * (of - wins)
    return Observed([float(x == WON) for x in endings], endings, wins, is_learnt=True, **facts)


def told(judgement):
    return " ".join(map(str, [*judgement.lines(), *judgement.findings]))


def kinds(judgement):
    return [each.kind for each in judgement.findings]


def pushing_at_a_wall():
    q = fq.solve(firm()).q
    q[0, 3] = 0.96
    return q


def test_a_masked_policy_is_judged_within_the_mask():
    env = gym.make(TAXI)
    masks = np.array([env.unwrapped.action_mask(state) for state in range(500)])
    q = np.where(masks, fq.solve(env).q - 20, 0)  # what is never tried stays the highest

    def choose(state, info):
        return np.where(info["action_mask"], q[state], -np.inf).argmax()

    seen = played(env, choose, 40, keeps_to_mask=True)
    judgement = judge(env, q, seen)
    assert judgement.evaluation.success == pytest.approx(seen.success) == 1
    assert judgement.evaluation.mean_return == pytest.approx(7.93)
    assert (judgement.findings, judgement.figures()["agrees_with_log"]) == ([], True)
    assert "action_mask" in told(judgement)

    unseen = judge(env, q, seen._replace(keeps_to_mask=False))
    assert (unseen.findings, unseen.figures()["agrees_with_log"]) == ([], False)
    assert "but the script did better" in told(unseen)
    assert "Its policy has" not in told(unseen)


@pytest.mark.parametrize("seed", range(3))
def test_random_ties_give_the_success_that_playing_gives(seed):
    rng, env = np.random.default_rng(seed), firm()
    q = fq.solve(env).q * (rng.random((16, 1)) < 0.5)
    q[0] = 0

    def choose(state, _):
        return rng.choice(np.flatnonzero(q[state] == q[state].max()))

    seen = played(env, choose, 400, breaks_ties_at_random=True)
    judgement = judge(env, q, seen)
    assert judgement.evaluation.success == pytest.approx(seen.success, abs=0.07)
    assert (judgement.evaluation.exact, "for ever" in told(judgement)) == (True, False)
    assert judge(env, q, seen._replace(breaks_ties_at_random=False)).evaluation.success == 0


def test_luck_is_no_disagreement_but_exploring_is_pointed_out():
    env = gym.make("FrozenLake-v1")
    q = fq.solve(env).q
    leads = [judge(env, q, logged(*each)).script_lead for each in [(80,), (1, 1), (0, 2), (24,)]]
    assert leads == [0, 0, 0, -1]
    assert "The script did worse" in told(judge(env, q, logged(24)))
    assert "last 100 episodes had a success of 24%." in told(judge(env, q, logged(24)))


def test_returns_are_compared_too_unless_a_wrapper_changes_them():
    env = gym.make(next(name for name in gym.registry if name.startswith("CliffWalking-")))
    q, seen = fq.solve(env).q, Observed([-13.0, -120.0] * 20, [WON] * 40, 40, is_learnt=True)
    assert judge(env, q, seen).script_lead == -1
    scaled = gym.wrappers.TransformReward(env, lambda reward: reward / 100)
    assert judge(scaled, q, seen._replace(returns=[-13.0] * 40)).script_lead == 0
    assert "episodes that never end" in told(judge(env, np.zeros((48, 4)), seen))
    assert "would never end" in told(judge(env, np.zeros((48, 4)), Observed(is_learnt=True)))


def test_a_trap_is_reported_unless_the_scripts_episodes_are_good():
    assert kinds(judge(firm(), pushing_at_a_wall(), logged(40))) == ["wall"]
    assert kinds(judge(firm(), pushing_at_a_wall(), logged(99))) == []


def test_only_a_loop_that_ignored_truncated_is_told_to_end_on_it():
    for ignores in (False, True):
        judgement = judge(firm(), pushing_at_a_wall(), logged(0, ignores_truncation=ignores))
        assert ("truncated" in told(judgement)) == ignores


def test_the_formula_is_not_guessed_at_when_the_steps_were_seen():
    halved = fq.solve(firm()).q / 2
    assert [each.kind for each in fq.diagnose(firm(), halved)] == ["bellman"]
    assert kinds(judge(firm(), halved, logged(100))) == []


def test_a_script_that_reached_the_goal_is_not_told_otherwise():
    q = -np.eye(16, 4)
    assert "never reached" in told(judge(firm(), q, logged(0)))
    assert "never reached" not in told(judge(firm(), q, logged(1)))
    assert "although the script reached" in told(judge(firm(), np.zeros((16, 4)), logged(1)))


def test_advice_leaves_out_what_the_script_does_already():
    env = gym.make("FrozenLake-v1")
    q = fq.solve(env).q
    q[4, 2] = 0.6

    def remedies(**facts):
        return [each.remedy for each in judge(env, q, logged(20, **facts)).findings]

    assert "a learning rate that falls" in remedies(discount=0.99, has_constant_rate=True)[0]
    assert remedies(discount=0.99) == ["train for more episodes"]
    assert remedies(discount=0.99, has_fault=True) == []


def test_firm_ice_needs_no_falling_rate_and_no_higher_discount():
    q = fq.solve(firm(), 0.9).q
    q[[1, 4], [1, 2]] = 0.7
    (finding,) = judge(firm(), q, logged(0, discount=0.9, has_constant_rate=True)).findings
    assert (finding.kind, finding.remedy) == ("unfinished", "train for more episodes")


def test_an_env_with_no_model_gets_its_returns():
    seen = Observed([20.0, 500.0], [ENDED, GOES_ON])
    judgement = judge(gym.make("CartPole-v1"), np.zeros((9, 2)), seen)
    assert judgement.lines() == ["The script's last 2 episodes had a mean return of 260."]
    figures = json.loads(json.dumps(judgement.figures()))
    assert figures["last_episodes"] == {"count": 2, "success": None, "mean_return": 260}


def test_an_mdp_whose_states_have_different_actions():
    table = {
        0: {0: [(1.0, 1, -5.0, True)], 1: [(1.0, 1, -1.0, True)]},
        1: {action: [(1.0, 1, 0.0, True)] for action in range(3)},
    }
    q, seen = np.array([[-5.0, -1, 0], [0, 0, 0]]), Observed(is_learnt=True, keeps_to_mask=True)
    assert judge(fq.make_mdp(table), q, seen).evaluation.mean_return == -1


def test_a_table_that_was_only_tested_gets_no_advice_on_training():
    tested = logged(0, 3)._replace(is_learnt=False)
    assert kinds(judge(gym.make("FrozenLake-v1"), fq.solve(firm()).q, tested)) == []
    (wall,) = judge(firm(), pushing_at_a_wall(), tested).findings
    assert ("not trained in these" in wall.remedy, "not finished" in wall.evidence) == (True, False)


def test_no_cause_is_guessed_for_odd_values_of_an_update_that_was_not_named():
    in_a_hole = np.zeros((16, 4))
    in_a_hole[5] = -1
    assert kinds(judge(firm(), in_a_hole, logged(0))) == ["no_reward"]
    assert kinds(judge(firm(), 100 * fq.solve(firm()).q, logged(90))) == []
