"""Policies, values, functions and networks, wherever a table is taken."""

import json
import random
from collections import defaultdict
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from helpers import lake, python
from own_envs import newest

import gym_frozenq as fq
from gym_frozenq.rendering import colours

ENV = gym.make("FrozenLake-v1", render_mode="ansi")
BEST = fq.solve(ENV)
POLICY, V = BEST.policy, BEST.v
NAMES = np.array(["Left", "Down", "Right", "Up"])[POLICY]
ARROWS = np.where(V > 0, np.array(list("←↓→↑"))[POLICY], ENV.unwrapped.desc.ravel().astype(str))
SOFT = 0.8 * np.eye(4)[POLICY] + 0.05
OPTIMAL = pytest.approx(0.740165, abs=1e-6)


def grid(entries, separator):
    return "\n".join(separator.join(map(str, row)) for row in np.reshape(entries, (4, 4)))


@pytest.mark.parametrize(
    "q",
    [
        *[POLICY, POLICY.tolist(), POLICY.reshape(4, 4), POLICY.astype(float), POLICY[:, None]],
        *[
            NAMES,
            list(NAMES),
            ARROWS.reshape(4, 4),
            "".join(x[0] for x in NAMES),
            grid(ARROWS, " "),
        ],
        grid(ARROWS, "").splitlines(),
        np.where(V > 0, POLICY, -1),
        dict(enumerate(NAMES)),
        *[{divmod(s, 4): x[s] for s in range(16)} for x in (POLICY, V, BEST.q)],
        lambda obs: dict(enumerate(BEST.q[obs])),
        {state: int(POLICY[state]) for state in np.flatnonzero(V)},
        *[np.eye(4)[POLICY], np.eye(4, dtype=int)[POLICY] * (V > 0)[:, None]],
        *[pd.Series(POLICY)[::-1], pd.DataFrame(V.reshape(4, 4)), pd.DataFrame({"action": NAMES})],
        *[
            V,
            V.reshape(4, 4),
            {s: v for s, v in enumerate(V) if v},
            fq.Values(V),
            fq.Policy(POLICY),
        ],
        *[lambda: V, lambda obs: POLICY[obs], lambda obs: BEST.q[obs], lambda obs: NAMES[obs]],
        *[lambda obs: V[obs], lambda obs: (POLICY[obs], None), POLICY.tolist().__getitem__],
    ],
)
def test_every_form_of_the_optimal_policy(q):
    assert (fq.evaluate(ENV, q).success, fq.diagnose(ENV, q)) == (OPTIMAL, [])


@pytest.mark.parametrize(
    "text",
    [
        *[grid(ARROWS, each) for each in (" ", "", ",", "\t")],
        "My policy\n\n" + grid([x[0].lower() for x in NAMES], ";"),
        *[str(POLICY), repr(POLICY), repr(POLICY.reshape(4, 4) * 1.0), str(POLICY.tolist())],
        *[str(V), repr(V), "V = " + repr(V.reshape(4, 4)), "\n".join(map(str, V))],
        grid(V.round(6), ";").replace(".", ","),
        pd.DataFrame(POLICY.reshape(4, 4)).to_csv(),
        pd.DataFrame({"action": NAMES})[::-1].to_csv(index_label="state"),
        pd.Series(V).to_csv(),
        *[repr(dict(enumerate(BEST.q))), repr(dict(enumerate(POLICY)))],
        json.dumps({"q": BEST.q[:, ::-1].tolist(), "actions": ["up", "right", "down", "left"]}),
        "# 3 2 1 0\n" + "\n".join(" ".join(map(str, row[::-1])) for row in BEST.q),
        json.dumps(dict(enumerate(NAMES.tolist()))),
        json.dumps({"policy": POLICY.tolist(), "V": V.tolist()}),
        *[repr(BEST.q), "Q = np." + repr(BEST.q.astype("f4")), str(BEST.q.tolist())],
        pd.DataFrame(BEST.q[:, ::-1], columns=list("URDL")).to_csv(),
        *[pd.DataFrame(BEST.q).to_csv(), pd.DataFrame(BEST.q).to_csv(index=False, header=False)],
    ],
)
def test_files(text):
    Path("learnt.txt").write_text(text, encoding="utf-8")
    assert fq.evaluate(ENV, fq.read_q("learnt.txt", ENV)).success == OPTIMAL


def test_rows_that_sum_to_one_are_chances():
    result = fq.evaluate(ENV, SOFT)
    assert (result.success, "allows" in str(result)) == (pytest.approx(0.239365, abs=1e-6), False)
    assert [each.kind for each in fq.diagnose(ENV, SOFT)] == ["exploring"]
    assert fq.evaluate(ENV, lambda obs: SOFT[obs]).success == result.success
    assert fq.evaluate(ENV, fq.Values(SOFT)).success == OPTIMAL


@pytest.mark.parametrize("dtype", [int, float])
def test_what_could_be_either_is_refused(dtype):
    either = (V > 0).astype(dtype)
    with pytest.raises(ValueError, match=r"Policy.*Values"):
        fq.evaluate(ENV, either)
    np.savetxt("either.txt", either)
    with pytest.raises(ValueError, match=r"either.txt.*policy or values"):
        fq.read_q("either.txt", ENV)
    assert isinstance(fq.read_q("either.txt", ENV, holds=fq.Values), fq.Values)
    assert fq.evaluate(ENV, fq.Policy(either)) != fq.evaluate(ENV, fq.Values(either))


@pytest.mark.parametrize(
    ("q", "message"),
    [
        (POLICY + 1, "state 1 holds 4.*0 to 3"),
        ({0: 1, 4: 2}, "reaches state 1 but has no action"),
        (["left"] * 15 + ["sideways"], "state 15 holds 'sideways'"),
        (fq.Policy(BEST.q), "sum to 1"),
        (lambda obs: [1, 2], "one action, or a row"),
    ],
)
def test_faulty_policies_are_named(q, message):
    with pytest.raises(ValueError, match=message):
        fq.evaluate(ENV, q)


def test_directions_follow_the_envs_own_order():
    env = newest("CliffWalking")
    q = fq.solve(env).q
    frame = pd.DataFrame(q[:, ::-1], columns=["left", "down", "right", "up"])
    frame.to_csv("q.csv")
    np.testing.assert_allclose(fq.read_q("q.csv", env), q)
    arrows = ["↓" * 12, "↓" * 12, "→" * 11 + "↓", "↑" + "H" * 10 + "G"]
    assert fq.evaluate(env, arrows).mean_return == fq.evaluate(env, frame).mean_return == -13


@pytest.mark.parametrize(
    "labels", [["Q_a", "Q_b", "Q_c", "Q_d"], [10, 20, 30, 40], list("上下左右")]
)
def test_labels_that_are_not_understood_are_never_read_by_position(labels):
    frame = pd.DataFrame(BEST.q, columns=labels)
    frame.to_csv("q.csv")
    np.savetxt("q.txt", BEST.q, header=" ".join(map(str, labels)), encoding="utf-8")
    files = [lambda name=name: fq.read_q(name, ENV) for name in ("q.csv", "q.txt")]
    for attempt in (lambda: fq.evaluate(ENV, frame), *files):
        with pytest.raises(ValueError, match="which action"):
            attempt()


def shown(q, **options):
    overlay = fq.QValueOverlay(ENV, q, **options)
    overlay.reset(seed=0)
    return overlay.render()


def test_each_is_drawn_and_labelled_as_what_it_is():
    assert "A policy: the action in each cell" in shown(POLICY)
    assert ("A policy: the chance" in shown(SOFT), "↑  0.85" in shown(SOFT)) == (True, True)
    assert ("Values V" in shown(V), "↓  0.86" in shown(V)) == (True, True)
    spots = [(52 + 35, 16 + 8), (52 + 117, 16 + 35)]  # the start's left and lower triangles
    for q, codes in ((SOFT, (54, 3)), (V, (34, 34)), (POLICY, [colours.PLAIN_ICE] * 2)):
        frame = fq.QValueOverlay(ENV, q).draw_still()
        assert [tuple(frame[x]) for x in spots] == [tuple(colours.SEQUENTIAL[x]) for x in codes]


def test_a_solution_brings_its_policy_and_discount():
    assert fq.evaluate(lake(), fq.solve(lake(), 1)).mean_length == 6
    assert fq.diagnose(lake(), fq.solve(lake(), 1)) == []
    result = fq.evaluate(lake(), fq.solve(lake(), 0.5))
    assert (result.value, result.best_value) == pytest.approx([0.5**5] * 2)
    assert fq.evaluate(lake(), fq.solve(lake(), 0.5), discount=0.9).value == pytest.approx(0.9**5)
    text = shown(fq.solve(ENV, 0.9), view="error")
    assert ("γ = 0.9)" in text, text.count(" 0.00")) == (True, 11 + 1)


def test_values_that_differ_only_by_rounding_tie():
    assert "←→  0.36" in shown(BEST)
    assert "←→  0.30" in shown({6: [0.1 + 0.2, 0, 0.3, 0]})


def test_a_function_that_chooses_at_random_is_sampled(monkeypatch):
    monkeypatch.setattr("gym_frozenq.analysis.sampling._MOST_EPISODES", 1000)
    rng, q, state = np.random.default_rng(0), defaultdict(lambda: np.zeros(4)), random.getstate()
    result = fq.evaluate(
        ENV, lambda obs: random.randrange(4) if rng.random() < 0.2 else POLICY[obs]
    )
    assert (result.exact, result.success) == (False, pytest.approx(0.239365, abs=0.03))
    assert state == random.getstate()
    assert fq.evaluate(ENV, lambda obs: q[obs]).exact


@pytest.mark.parametrize(("epsilon", "is_exact"), [(0, True), (1e-9, False)])
def test_a_draw_counts_however_rarely_it_changes_the_action(epsilon, is_exact):
    rng, policy = np.random.default_rng(0), fq.solve(lake()).policy
    result = fq.evaluate(lake(), lambda obs: 0 if rng.random() < epsilon else policy[obs])
    assert (result.exact, result.success) == (is_exact, 1)


def test_an_agents_discount_is_found_under_each_of_its_names():
    for name in ("discount", "gamma", "discount_factor", "discount_rate"):
        assert fq.evaluate(ENV, SimpleNamespace(q=BEST.q, **{name: 0.5})).discount == 0.5


def test_a_name_error_is_swallowed_only_for_a_table_not_made_yet():
    def with_a_typo():
        return nupmy.zeros((16, 4))  # noqa: F821

    assert "No Q-table yet" in shown(lambda: not_made_yet)  # noqa: F821
    for faulty in (with_a_typo, lambda: with_a_typo(), lambda obs: missing[obs]):  # noqa: F821
        with pytest.raises(NameError):
            shown(faulty)
    code = """import gymnasium as gym, numpy as np, gym_frozenq as fq
fq.QValueOverlay(gym.make("FrozenLake-v1"), lambda: np.array(Q)).draw_still()
Q = 1"""
    assert python("-c", code).returncode == 0


def test_pytorch_modules():
    torch = pytest.importorskip("torch")
    table = torch.tensor(BEST.q, dtype=torch.float32)
    linear = torch.nn.Linear(16, 4, bias=False)
    linear.weight.data = table.T.clone()
    noisy = torch.nn.Sequential(torch.nn.Dropout(), linear, torch.nn.BatchNorm1d(4))
    embedding = torch.nn.Embedding.from_pretrained(table)
    one_hot = gym.wrappers.FlattenObservation(ENV)
    before = (repr(noisy.state_dict()), torch.get_rng_state().tolist())
    for env, q in [
        *[(ENV, each) for each in (linear, noisy, embedding, table.requires_grad_())],
        (ENV, lambda obs: noisy(torch.eye(16)[[obs]]).argmax()),
        (one_hot, noisy),
    ]:
        result = fq.evaluate(env, q)
        assert (result.exact, result.success, fq.diagnose(env, q)) == (True, OPTIMAL, [])
    assert noisy[0].training
    assert before == (repr(noisy.state_dict()), torch.get_rng_state().tolist())
    soft = torch.nn.Sequential(
        torch.nn.Embedding.from_pretrained(torch.tensor(SOFT).log()), torch.nn.Softmax(-1)
    )
    assert fq.evaluate(ENV, soft).success == pytest.approx(0.239365, abs=1e-6)

    class ForOne(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.saved = []
            self.register_buffer("calls", torch.zeros(1))

        def forward(self, one_hot):
            self.saved.append(self.calls.add_(1))
            return torch.softmax(one_hot @ torch.tensor(SOFT).log().float(), dim=0)

    single = ForOne()
    assert fq.evaluate(ENV, single).success == pytest.approx(0.239365, abs=1e-5)
    assert (single.saved, single.calls.item()) == ([], 0)
    with pytest.raises(ValueError, match="pass a function"):
        fq.evaluate(ENV, torch.nn.Linear(7, 4))


@pytest.mark.parametrize("name", ["DQN", "PPO"])
def test_stable_baselines_models(name):
    torch, baselines = pytest.importorskip("torch"), pytest.importorskip("stable_baselines3")
    model = getattr(baselines, name)("MlpPolicy", gym.make("FrozenLake-v1"), seed=0, gamma=0.9)
    actions = model.predict(np.arange(16), deterministic=True)[0]
    model.policy.set_training_mode(True)
    state = torch.get_rng_state()
    result = fq.evaluate(model.get_env().envs[0], model)
    assert result == fq.evaluate(ENV, fq.Policy(actions), discount=0.9)
    assert ("A policy" in shown(model)) == (name == "PPO")
    assert (model.policy.training, torch.equal(state, torch.get_rng_state())) == (True, True)
    with pytest.raises(ValueError, match="another env"):
        fq.evaluate(gym.make("FrozenLake8x8-v1"), model)
    assert name == "PPO" or fq.evaluate(ENV, model.q_net).success == result.success
    model.save("model.zip")
    with pytest.raises(ValueError, match="holds a network"):
        fq.read_q("model.zip", ENV)
