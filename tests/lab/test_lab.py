"""The lab's methods, and what they do to a user's agent and env."""

import sys
import threading
from collections import defaultdict

import gymnasium as gym
import numpy as np
import pytest
from helpers import CLASSROOM, DOWN, RIGHT, TO_THE_GOAL, lake, trained

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS


class Cautious(fq.QLearningAgent):
    def __init__(self, env, *, caution=0.1, **settings):
        super().__init__(env, **settings)
        self.caution = caution

    def future_value(self, next_obs, next_values):
        return (1 - self.caution) * max(next_values) + self.caution * min(next_values)


class Secretive(fq.QLearningAgent):
    def __init__(self, env, bonus):
        super().__init__(env, seed=0)
        self._bonus = bonus


class FromScratch:
    def __init__(self):
        self.q, self.epsilon = np.zeros((16, 4)), 0.5

    def get_action(self, obs):
        return DOWN if obs < 12 else RIGHT

    def update(self, obs, action, reward, terminated, next_obs):
        self.q[obs, action] = reward + 0.5 * self.q[next_obs].max()

    def decay_epsilon(self):
        pass


def test_the_agent_that_is_passed_learns_what_train_would_teach_it():
    env = gym.make("FrozenLake-v1")
    agent = Cautious(env, seed=3)
    lab = fq.lab(env, agent, seed=3)
    lab.skip(120)
    assert lab.agent is agent
    assert np.array_equal(agent.q, trained(env, 120, Cautious, seed=3).q)


def test_edits_keep_the_wrappers_and_the_limit_and_leave_the_users_env_alone():
    env = gym.make("FrozenLake-v1", is_slippery=False, max_episode_steps=7)
    env = gym.wrappers.TransformReward(env, lambda reward: 10 * reward - 1)
    lab = fq.lab(env)
    lab.set_tile(2, "G")
    lab.set_tile(4, "W")
    assert lab.map == ["SFGF", "WHFH", "FFFH", "HFFG"]
    assert fq.evaluate(lab.env, fq.solve(lab.env)).mean_return == 8
    assert fq.evaluate(lab.env, np.zeros((16, 4))).mean_length == 7
    assert fq.evaluate(env, fq.solve(env)).mean_return == 4
    lab.restore_lake()
    assert np.array_equal(fq.solve(lab.env).q, fq.solve(env).q)


def test_the_edited_lake_is_in_the_spec_and_in_the_agents_file():
    lab = fq.lab(gym.make("FrozenLake-v1"), seed=0)
    assert lab.env.spec.max_episode_steps == 100
    lab.set_tile(1, "T")
    lab.set_slip(0.2)
    lab.skip(20)
    lab.agent.save("agent.npz")
    for again in (gym.make(lab.env.spec), fq.QLearningAgent.load("agent.npz").origin.make()):
        assert again.unwrapped.P[0][RIGHT] == lab.env.unwrapped.P[0][RIGHT]
        assert again.unwrapped.P[4][DOWN][1][:2] == (0.8, 8)
        assert again.spec.max_episode_steps == 100


def test_two_labs_on_one_env_do_not_disturb_each_other():
    env = gym.make("FrozenLake-v1")
    alone, first, second = (fq.lab(env, seed=0) for _ in range(3))
    second.set_tile(1, "H")
    for _ in range(300):
        first.step()
        second.step()
        env.reset()
    for _ in range(300):
        alone.step()
    assert np.array_equal(alone.agent.q, first.agent.q)
    assert (first.map[0], second.map[0]) == ("SFFF", "SHFF")


def test_after_other_code_has_stepped_its_env_the_lab_learns_no_false_step():
    lab = fq.lab(lake())
    lab.walk("down")
    lab.env.step(DOWN)
    lab.walk("right")
    assert lab.agent.latest_step[:5] == (0, RIGHT, 0, False, 1)


def test_start_again_keeps_the_settings_and_the_old_agent():
    env = lake()
    agent = trained(env, 50, Cautious, caution=0.3, discount=0.9, initial_q=0.5)
    table, lab = agent.q.copy(), fq.lab(env, agent)
    lab.set_rate("epsilon", 0.25)
    lab.start_again()
    new = lab.agent
    assert (type(new), new.caution, new.discount, new.epsilon) == (Cautious, 0.3, 0.9, 0.25)
    assert (new.episodes, new.q[0].tolist()) == (0, [0.5] * 4)
    assert lab.earlier_agents == [agent]
    assert np.array_equal(agent.q, table)
    assert "earlier_agents[0]" in lab.notice


@pytest.mark.parametrize("episodes", [0, 5])
def test_an_agent_whose_settings_are_hidden_starts_again_as_it_was_passed(episodes):
    env = lake()
    agent = Secretive(env, 7)
    fq.train(env, agent, episodes)
    lab = fq.lab(env, agent)
    lab.skip(10)
    lab.set_tile(1, "H")
    lab.start_again()
    assert (lab.agent._bonus, lab.agent.episodes, lab.agent.map) == (7, episodes, lab.map)
    assert "as it was when you passed it" in lab.notice


def test_an_edit_keeps_a_copy_of_the_trained_agent():
    env = lake()
    agent = trained(env, 200)
    table, visits, lab = agent.q.copy(), agent.visits.copy(), fq.lab(env, agent)
    lab.set_tile(0, "S")  # which is no change
    assert lab.earlier_agents == []
    lab.set_tile(5, "F")
    lab.set_tile(6, "H")
    (kept,) = lab.earlier_agents
    assert np.array_equal(kept.q, table)
    assert np.array_equal(kept.visits, visits)
    assert (kept.map, lab.agent) == (CLASSROOM, agent)


def test_each_algorithm_keeps_its_agent_and_hears_of_edits_when_it_returns():
    env = lake()
    agent = Cautious(env, learning_rate=0.5, discount=0.9, seed=0)
    lab = fq.lab(env, agent, seed=0)
    lab.skip(50)
    for name, kind in AGENTS.items():
        lab.set_algorithm(name)
        lab.skip(2)
        assert (type(lab.agent), lab.agent.episodes) == (kind, 2)
    lab.set_algorithm("monte-carlo")
    assert (lab.agent.learning_rate, lab.agent.discount) == (0.5, 0.9)
    assert lab.agent.schedules["epsilon"] == fq.MonteCarloAgent.default_epsilon
    lab.set_tile(1, "H")
    assert agent.q[1].any()
    lab.set_algorithm("Cautious")
    assert (lab.agent, agent.episodes, agent.q[1].any()) == (agent, 50, False)


def test_value_iteration_goes_a_round_at_a_time_and_starts_again_after_a_change():
    lab = fq.lab(lake(), "value-iteration")
    lab.set_rate("discount", 0.5)
    assert lab.agent.v[12:].tolist() == [0, 0, 1, 0]
    assert lab.findings == []  # "train for longer" would be no advice
    lab.step()
    assert lab.agent.v[12:].tolist() == [0, 0.5, 1, 0]
    lab.skip(1000)
    assert (lab.agent.number, lab.agent.v[0]) == (7, 0.5**5)
    lab.set_tile(1, "G")
    assert (lab.agent.number, lab.agent.v[0]) == (1, 1)
    with pytest.raises(ValueError, match="Nobody walks"):
        lab.walk(0)


def test_each_planner_keeps_its_progress_until_the_lake_changes():
    lab = fq.lab(gym.make("FrozenLake-v1"), "value-iteration")
    lab.skip(19)
    lab.set_algorithm("policy-iteration")
    lab.step()
    lab.set_algorithm("sarsa")
    lab.set_algorithm("value-iteration")
    assert (lab.agent.number, lab.curve[0].done, lab.curve[-1].done) == (20, 1, 20)
    lab.set_algorithm("policy-iteration")
    assert lab.agent.number == 2
    lab.set_tile(1, "G")
    lab.set_algorithm("value-iteration")
    assert (lab.agent.number, lab.agent.v[0]) == (1, pytest.approx(1 / 3))


def test_the_lab_is_a_widget_and_tells_a_waiting_page_of_each_change():
    widgets = pytest.importorskip("ipywidgets")
    lab, sent = fq.lab(lake()), []
    assert widgets.Tab([widgets.HBox([lab])]).children[0].children == (lab,)
    assert isinstance(lab, fq.Lab)
    lab.send = sent.append
    for change in (lab.step, lab.run, lambda: lab.set_view("value"), lambda: lab.set_slip(0.1)):
        lab._handle_custom_msg({"from": "a page"}, [])
        change()
        change()
        assert (sent[0]["to"], sent[1:]) == ("a page", [{"is_stale": True}])
        sent.clear()


def test_policy_iteration_reaches_the_known_optimum():
    lab = fq.lab(gym.make("FrozenLake-v1"))
    lab.set_algorithm("policy-iteration")
    lab.skip()
    assert lab.agent.v[0] == pytest.approx(0.542026, abs=1e-6)
    assert lab.curve[-1][1:3] == pytest.approx((0.740165, 0.744190), abs=1e-6)


def test_the_curve_and_the_findings_follow_the_agent_and_the_edits():
    lab = fq.lab(lake(), seed=0)
    assert lab.findings == []
    lab.skip(200)
    lab.set_tile(14, "H")
    assert [tuple(each) for each in lab.curve[-2:]] == [(200, 1, 1, False), (200, 0, 0, True)]
    assert [each.kind for each in lab.findings] == ["unreachable"]
    lab.restore_lake()
    lab.agent.q[...] = 0
    assert lab.findings == fq.diagnose(lab.env, lab.agent) != []


def test_a_long_curve_is_thinned_but_keeps_its_ends_and_its_edits():
    lab = fq.lab(fq.make_lake(["SFG"], is_slippery=False), seed=0)
    for turn in range(10):
        lab.set_tile(1, "T" if turn == 4 else "F")
        lab.skip(50)
    curve = lab.curve
    assert (curve[0].done, curve[-1].done, len(curve) <= 400) == (0, 500, True)
    assert [each.done for each in curve if each.follows_edit] == [200, 250]


def test_an_agent_written_from_scratch_works():
    agent = FromScratch()
    lab = fq.lab(lake(), agent)
    lab.skip(6)
    assert fq.QLearningAgent(lake(), initial_q=lab.agent).q[14, 2] == 1
    lab.set_rate("epsilon", 0.2)
    assert (agent.q[0, DOWN], agent.epsilon, lab.curve[-1][:2]) == (0.5**5, 0.2, (6, 1))
    with pytest.raises(ValueError, match="attributes: discount, gamma"):
        lab.set_rate("discount", 0.5)
    lab.set_tile(1, "H")
    lab.start_again()
    assert not lab.agent.q.any()


def test_a_log_is_written_and_the_env_that_writes_it_is_not_edited():
    env = fq.LogRewards(lake(), "monitor.csv")
    lab = fq.lab(env)
    for action in TO_THE_GOAL:
        lab.walk(action)
    with pytest.raises(ValueError, match="without LogRewards"):
        lab.set_tile(1, "H")
    env.close()
    assert fq.read_log("monitor.csv").returns.tolist() == [1]


def test_a_wrapper_that_reads_the_env_by_name_still_pays_rightly():
    inner = lake()
    lab = fq.lab(gym.wrappers.TransformReward(inner, lambda reward: inner.unwrapped.s))
    lab.walk("down")
    assert lab.agent.latest_step[2] == 4
    with pytest.raises(ValueError, match="a copy would behave differently"):
        lab.set_slip(0.5)


def with_a_lock():
    env = gym.Wrapper(lake())
    env.lock = threading.Lock()
    return env


def with_own_p():
    env = gym.make("FrozenLake-v1")
    env.unwrapped.P[0][0] = [(1.0, 14, 0, False)]
    return env


def with_own_starts():
    env = lake()
    env.unwrapped.initial_state_distrib = np.eye(16)[2]
    return env


class OwnLake(type(gym.make("FrozenLake-v1").unwrapped)):
    pass


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (with_a_lock, "cannot be copied"),
        (with_own_p, "changes to P"),
        (with_own_starts, "initial_state_distrib"),
        (OwnLake, "OwnLake has code of its own"),
    ],
)
def test_an_edit_that_would_lose_something_is_refused(make, reason):
    lab = fq.lab(make(), seed=0)
    lab.skip(3)
    with pytest.raises(ValueError, match=reason):
        lab.set_tile(1, "H")
    assert lab.map[0] == "SFFF"


@pytest.mark.parametrize("name", ["FrozenLake-v1", "FrozenQ/FrozenLake-v1"])
def test_an_env_in_human_mode_shows_nothing_of_its_own(name, monkeypatch):
    env = gym.make(name, render_mode="human")
    env.reset()
    lab = fq.lab(fq.QValueOverlay(env, np.zeros((16, 4))))
    for kind in (type(env.unwrapped), type(lab.env.unwrapped)):
        monkeypatch.setattr(kind, "render", lambda _: pytest.fail("it was drawn"))
    lab.set_tile(1, "W")
    lab.skip(3)
    assert lab.env.render_mode == "human"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: fq.lab(lake(), np.zeros((16, 4))), "initial_q=table"),
        (lambda: fq.lab(lake(), fq.QLearningAgent(lake("Maze-v0"))), "another lake"),
        (lambda: fq.lab(gym.make("CartPole-v1")), "Discrete"),
        (lambda: fq.lab(lake(), "qlearning"), "'q-learning'"),
        (lambda: fq.lab(lake(), theme="blue"), "'light'"),
        (lambda: fq.lab(lake()).set_tile(16, "H"), "from 0 to 15"),
        (lambda: fq.lab(lake()).set_tile(1, "X"), "'W'"),
        (lambda: fq.lab(lake()).set_rate("alpha", 1), "'learning_rate'"),
        (lambda: fq.lab(lake(), language="es").set_tile(0, "H"), "única salida"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_without_anywidget_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    with pytest.raises(ImportError, match=r"\.\[notebook\]"):
        fq.lab(lake())


def test_an_arrow_after_an_ending_is_the_next_episodes_first_step():
    lab = fq.lab(lake(), seed=0)
    for action in TO_THE_GOAL * 2:
        lab.walk(action)
    assert (lab.agent.episodes, lab.agent.visits.sum(), lab.agent.visits[14, 2]) == (2, 12, 2)


def test_an_agent_in_the_style_of_gymnasiums_tutorial():
    class Tutorial:
        def __init__(self):
            self.q_values = defaultdict(lambda: np.zeros(4))

        def get_action(self, obs):
            return 1 if obs < 12 else 2

        def update(self, obs, action, reward, terminated, next_obs):
            self.q_values[obs][action] = reward + 0.9 * self.q_values[next_obs].max()

        def decay_epsilon(self):
            pass

    lab = fq.lab(lake(), Tutorial())
    lab.skip(6)
    assert fq.QLearningAgent(lake(), initial_q=lab.agent).q[14, 2] == 1
    assert lab.curve[-1].score == 1
    del lab.agent.q_values
    with pytest.raises(ValueError, match="attribute q"):
        fq.evaluate(lake(), lab.agent)


def test_the_labs_advice_is_not_about_a_loop():
    lab = fq.lab(lake(), fq.QLearningAgent(lake(), initial_q=fq.solve(lake()).q))
    lab.agent.q[0, 0] = 0.99
    (finding,) = lab.findings
    assert (finding.kind, finding.remedy) == ("wall", "train for more episodes")
