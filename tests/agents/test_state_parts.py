"""States that are made of parts, and envs that have no `P`."""

import pickle
import runpy
from collections import defaultdict
from functools import cache
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Tuple
from gymnasium.wrappers import TransformObservation
from helpers import ROOT, lake, trained

import gym_frozenq as fq
from gym_frozenq.adapters.observation_spaces import AllObservations, state_parts_of
from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.cli import main

# Each way to show the lake's state in parts, and the row that NumPy would give it
IN_PARTS = {
    "tuple": (Tuple([Discrete(4), Discrete(4, start=1)]), lambda s: (s // 4, s % 4 + 1)),
    "array": (MultiDiscrete([4, 4]), lambda s: np.array(divmod(s, 4))),
    "dict": (Dict(a=Discrete(4), b=Discrete(4)), lambda s: {"b": s % 4, "a": s // 4}),
    "nested": (
        Dict(at=Tuple([Discrete(4), MultiDiscrete([[2, 2]])])),
        lambda s: {"at": (s // 4, np.array([divmod(s % 4, 2)]))},
    ),
}
CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}


def in_parts(name, env=None):
    space, show = IN_PARTS[name]
    return TransformObservation(env or lake("FrozenLake-v1"), show, space)


class WithoutP(gym.Env):
    """Hides another env's insides."""

    def __init__(self, inner):
        self.inner = inner
        self.observation_space, self.action_space = inner.observation_space, inner.action_space

    def reset(self, *, seed=None, options=None):
        return self.inner.reset(seed=seed)

    def step(self, action):
        obs, reward, terminated, truncated, _ = self.inner.step(action)
        return obs, reward, terminated, truncated, {"is_success": reward > 0}


def blackjack_return(hits):
    """The exact mean return by the book's rules: of a policy or, for None, of the best one."""

    def add(total, ace, card):
        hard = total - 10 * ace + card
        is_usable = int((ace or card == 1) and hard <= 11)
        return hard + 10 * is_usable, is_usable

    @cache
    def dealer(total, ace):
        if total >= 17:
            return np.eye(23)[min(total, 22)]
        return sum(p * dealer(*add(total, ace, card)) for card, p in CARDS.items())

    @cache
    def value(total, ace, shown, is_natural=False):
        if total > 21:
            return -1
        ends = dealer(*add(0, 0, shown))
        stick = ends[22] + ends[:total].sum() - ends[total + 1 : 22].sum()
        stick = 1 - CARDS[11 - shown] * (shown in (1, 10)) if is_natural else stick
        hit = sum(p * value(*add(total, ace, card), shown) for card, p in CARDS.items())
        return max(stick, hit) if hits is None else hit if hits((total, shown, ace)) else stick

    hands = [(p * q, add(*add(0, 0, a), b)) for a, p in CARDS.items() for b, q in CARDS.items()]
    return sum(p * q * value(*x, card, x[0] == 21) for p, x in hands for card, q in CARDS.items())


@pytest.mark.parametrize(
    ("kind", "name"), list(zip(AGENTS.values(), [*IN_PARTS] * 3, strict=False))
)
def test_an_agent_learns_from_parts_what_it_learns_from_numbers(kind, name):
    options = {} if kind is fq.RandomAgent else {"initial_q": 0.5}
    plain = trained(WithoutP(lake("FrozenLake-v1")), 15, kind, **options)
    env = WithoutP(in_parts(name))
    agent = trained(env, 10, kind, **options)
    agent.save("agent.npz")
    agent = pickle.loads(pickle.dumps(fq.QLearningAgent.load("agent.npz")))
    fq.train(env, agent, 5, compiled=False)
    assert np.array_equal(agent.q, plain.q)
    assert agent.state_of(IN_PARTS[name][1](14)) == 14


@pytest.mark.parametrize("name", IN_PARTS)
def test_each_row_has_its_own_observation(name):
    space = IN_PARTS[name][0]
    parts = state_parts_of(space)
    seen = list(AllObservations(space, parts))
    assert all(map(space.contains, seen))
    assert list(map(parts.row_of, seen)) == list(range(16))


def test_a_wrapper_s_parts_order_the_rows_and_the_figures_stay_exact():
    space, q = Tuple([Discrete(5), Discrete(4)]), np.zeros((5, 4, 4))
    env = TransformObservation(lake("FrozenLake-v1"), lambda s: (s % 4, s // 4), space)
    q[:4] = fq.solve(lake("FrozenLake-v1")).q.reshape(4, 4, 4).swapaxes(0, 1)
    agent = fq.QLearningAgent(env, initial_q=q)
    for each in (q, agent, agent.q, fq.solve(env)):
        result = fq.evaluate(env, each)
        assert (result.exact, result.success) == (True, pytest.approx(0.740165, abs=1e-6))


def test_sampled_figures_agree_with_exact_ones():
    best = fq.solve(lake("FrozenLake-v1"))
    by_items = {(("b", s % 4), ("a", s // 4)): row for s, row in enumerate(best.q)}
    env = WithoutP(in_parts("dict"))
    result = fq.evaluate(env, by_items, episodes=200)
    assert (result.exact, result.sampled_episodes, result.best_success) == (False, 200, None)
    assert result.success == pytest.approx(0.740165, abs=2 * dict(result.margins)["success"])
    assert fq.evaluate(env, fq.Policy([0] * 16), episodes=20).success == 0
    assert "does not list its transitions" in str(result)


def test_every_form_of_a_blackjack_policy_plays_alike():
    env, q = gym.make("Blackjack-v1"), np.zeros((32, 11, 2, 2))
    q[:17, ..., 1] = 0.5
    states = [x for x in np.ndindex(32, 11, 2) if 4 <= x[0] <= 21 and x[1]]
    actions = {x: int(x[0] < 17) for x in states}
    by_state = defaultdict(lambda: np.zeros(2), {(t, d, bool(a)): q[t, d, a] for t, d, a in states})
    Path("q.pkl").write_bytes(pickle.dumps(dict(by_state)))
    forms = [
        *(q, q.tolist(), q.reshape(-1, 2), q.argmax(axis=3), by_state, actions),
        {(x, a): q[x][a] for x in states for a in (0, 1)},
        {(*x, a): q[x][a] for x in states for a in (0, 1)},
        {x: ["stick", "hit"][action] for x, action in actions.items()},
        lambda obs: actions[obs],  # which has no answer for a state that never occurs
        fq.QLearningAgent(env, initial_q=by_state),
        fq.read_q("q.pkl", env),
    ]
    env.reset(seed=0)
    before = env.np_random.bit_generator.state
    assert len({fq.evaluate(env, x, episodes=60).mean_length for x in forms} - {1}) == 1
    assert (len(by_state), env.np_random.bit_generator.state) == (len(states), before)
    with pytest.raises(ValueError, match="V choose an action only"):
        fq.evaluate(env, fq.Values(q[..., 1]))
    with pytest.raises(ValueError, match=r"\(40, 1, 0\) is not a state"):
        fq.evaluate(env, {(40, 1, 0): [0, 1]})
    with pytest.raises(ValueError, match=r"each part of the state, \(32, 11, 2\)"):
        fq.evaluate(env, q[:22])


def test_a_function_plays_where_no_table_fits():
    env = gym.make("CartPole-v1", max_episode_steps=40)
    assert fq.evaluate(env, lambda obs: int(obs[2] + obs[3] > 0), episodes=5).mean_return == 40
    assert fq.evaluate(env, lambda obs: [0.3, 0.2], episodes=5).mean_return < 12
    with pytest.raises(ValueError, match="Discrete actions"):
        fq.evaluate(gym.make("Pendulum-v1"), lambda obs: 0)


@pytest.mark.parametrize(
    "obs", [14, (14, 10), (14, 10, 0, 0), (32, 1, 0), (-1, 1, 0), (14.5, 1, 0), "141", None]
)
def test_what_is_no_state_is_refused(obs):
    agent = fq.QLearningAgent(gym.make("Blackjack-v1"))
    with pytest.raises(ValueError, match=r"0 <= obs\[0\] <= 31"):
        agent.get_action(obs)
    with pytest.raises(ValueError, match="is not a state"):
        agent.update(obs, 0, 1.0, True, obs)


def test_usual_slips_are_named():
    env = in_parts("array")
    agent, (obs, _) = fq.QLearningAgent(env), env.reset()
    with pytest.raises(ValueError, match="unpack it"):
        agent.get_action(env.reset())
    with pytest.raises(TypeError, match="the order is"):
        agent.update(obs, 0, 0.0, obs, False)
    for space in (MultiDiscrete([10] * 30), Tuple([Discrete(2), Box(0, 1)]), Tuple([])):
        with pytest.raises(ValueError, match="up to 10,000,000 states"):
            fq.QLearningAgent(TransformObservation(lake(), None, space))


def test_a_saved_agent_with_parts_always_opens():
    agent = fq.QLearningAgent.load(ROOT / "tests/fixtures/agent-format-3-parts.npz")
    assert (agent.get_action((20, 10, 0), greedy=True), agent.episodes) == (0, 2000)
    assert len(fq.train(agent.origin.make(), agent, 5, compiled=False)) == 5


@pytest.mark.slow
def test_a_sweep_and_the_commands_on_blackjack(capsys):
    (run,) = fq.sweep("Blackjack-v1", episodes=300, seeds=1, checkpoints=1).runs
    exact = blackjack_return(lambda obs: run.q.reshape(32, 11, 2, 2)[obs].argmax())
    sampled = [run.evaluation.mean_return, *run.history.checkpoints.mean_return]
    assert sampled == pytest.approx([exact] * 2, abs=0.05)
    assert main(["train", "--env", "Blackjack-v1", "--episodes", "3", "--out", "run"]) == 0
    assert main(["show", "run/agent.npz"]) == 0
    assert "No usable ace  (↓ Player's sum, → Dealer's card)" in capsys.readouterr().out


@pytest.mark.slow
def test_the_example_comes_near_the_best_return(capsys):
    agent = runpy.run_path(str(ROOT / "examples/blackjack.py"))["agent"]
    exact = blackjack_return(lambda obs: agent.get_action(obs, greedy=True))
    assert blackjack_return(None) == pytest.approx(-0.043113, abs=1e-6)
    assert exact > -0.043113 - 0.003
    sampled = capsys.readouterr().out.partition("Mean return")[2].split()[0]
    assert float(sampled) == pytest.approx(exact, abs=0.012)
