"""A seeded family of correct training loops.

`python tests/inspector/rules/random_loops.py 0 500` counts what is said of the first 500.
"""

import random
import sys
from collections import Counter

from loops import (
    BLACKJACK,
    CART_POLE,
    CLIFF,
    EXPECTED,
    FIRST_OF_EQUALS,
    LINE,
    MASKED,
    SARSA,
    SMALL,
    TAXI,
    read,
)

ENVS = [
    {"made": SMALL},
    {"made": {**SMALL, "is_slippery": False}},
    {"made": {**SMALL, "max_episode_steps": 8}},
    {"made": {}, "episodes": 500},
    {"made": {"is_slippery": False}, "episodes": 600},
    {"made": {"is_slippery": False}, "episodes": 600, "reseed": "42"},
    {"env_id": TAXI, "made": {}, "episodes": 30},
    {"env_id": CLIFF, "made": {}, "episodes": 60, "cap": 200},
    {**CART_POLE, "episodes": 80},
    BLACKJACK,
]
MONTE_CARLO = """G = 0
    for s, a, r in reversed(path):
        G = r + g * G
        Q[s][a] += rate * (G - Q[s][a])"""
BACKWARDS = """later = None
    for s, a, r in reversed(path):
        Q[s][a] += rate * (r + (0 if later is None else g * max(Q[later])) - Q[s][a])
        later = s"""
N_STEP = (
    "if t >= 2: x, y, _ = path[-3]; Q[x][y] += rate * "
    "(sum(g**i * z[2] for i, z in enumerate(path[-3:])) + g**3 * future - Q[x][y])"
)
DOUBLE = (
    "A, B = (Q, other) if rng.random() < 0.5 else (other, Q); "
    "A[s][a] += rate * (r + g * (not terminated) * B[s2][np.argmax(A[s2])] - A[s][a])"
)
DYNA = (
    f"{LINE}; model.append((s, a, r, s2, terminated)); "
    "x, y, z, w, d = model[rng.integers(len(model))]; "
    "Q[x][y] += rate * (z + g * (not d) * max(Q[w]) - Q[x][y])"
)
TRACES = "E[s, a] += 1; Q += rate * (r + g * future - Q[s][a]) * E; E *= g * 0.7 * (not terminated)"
METHODS = {
    "q-learning": {},
    "sarsa": SARSA,
    "expected-sarsa": EXPECTED,
    "masked": {**MASKED, "episodes": 60},
    "softmax target": {"future": "softmax(np.array(Q[s2])) @ Q[s2]"},
    "a policy's values": {**SARSA, "choice": "rng.integers(k) if rng.random() < 0.1 else s % k"},
    "monte carlo": {"line": "pass", "after": MONTE_CARLO},
    "backwards": {"line": "pass", "after": BACKWARDS},
    "n-step": {**SARSA, "line": N_STEP},
    "double": {"setup": "other = np.zeros((n, k))", "line": DOUBLE},
    "dyna": {"setup": "model = []", "line": DYNA},
    "traces": {**SARSA, "setup": "E = np.zeros((n, k))", "line": TRACES},
}
CHOICES = [
    *[{}, FIRST_OF_EQUALS] * 3,
    {"choice": "rng.integers(k)"},
    {"choice": "rng.choice(k, p=softmax(np.arange(k) / 3))"},
    {"choice": "rng.choice(k, p=softmax(np.array(Q[s], float) / eps))"},
    {"choice": "rng.choice(k, p=softmax(np.array(Q[s], float) * 10))"},
    {"choice": "np.argmax(Q[s] + rng.normal(size=k) / (episode + 1))"},
    {"choice": "np.argmax(Q[s] + np.sqrt(np.log(seen[s].sum() + 2) / (seen[s] + 1e-9)))"},
    {"choice": "np.argmax(Q[s] + 5 / np.sqrt(seen[s] + 1))"},
    {"choice": "np.argmax(Q[s])", "table": "np.full((n, k), 200.0)"},
]
TABLES = [
    *["np.zeros((n, k))"] * 5,
    "np.zeros((n, k), np.float32)",
    "np.ones((n, k))",
    "rng.random((n, k))",
    "rng.normal(size=(n, k)) * 0.01",
    "defaultdict(lambda: np.zeros(k))",
]
RATES = [
    *["0.05", "0.1", "0.25", "0.5", "0.5", "0.8", "1"],
    *["0.8 * 0.99**episode", "max(0.1, 0.9 - episode / 100)", "1 / (1 + env.number / 1000)"],
    *["1 / seen[s, a]", "seen[s, a] ** -0.6", "10 / (10 + seen[s, a])", "seen[s].sum() ** -0.5"],
]
SHAPES = [
    *[""] * 8,
    "r -= 0.01",
    "r *= 10",
    "r = -1 if terminated and r <= 0 else r",
    "r = 0 if terminated and r < 0 else r",
    "r = 10 if r > 0 else -5 if terminated else -0.02",
    "r -= 0.1 * (s2 == s)",
    "r = (s * 7 + a * 3) % 5 - 2",
    "r += g * (s2 % 4) * (not terminated) - s % 4",
    "r += 0.1 / np.sqrt(1 + seen[s, a])",
]
TESTS = [*["False"] * 4, "episode % 5 == 4", "episode % 50 > 25", "episode < 20", "episode > 100"]


def correct_loop(seed):
    """Returns the name of a method, and a loop of it."""
    pick = random.Random(seed).choice
    method = pick([*METHODS, *["q-learning"] * 8, *["sarsa"] * 3])
    style = {
        "g": pick([0.4, 0.5, 0.8, 0.9, 0.9, 0.95, 0.99, 0.99, 1]),
        "table": pick(TABLES),
        "rate": pick(RATES),
        "shape": pick(SHAPES),
        "is_test": pick(TESTS),
        "epsilon": pick(["0.1", "0.3", "0.7", "1", "0.99**episode", "1 / (1 + episode / 20)"]),
        "tells_states": pick([True, True, True, False]),
        **pick(ENVS),
        **pick(CHOICES),
    }
    if method == "masked":
        style.pop("reseed", None)
    if "200" in style["table"]:  # at γ = 1 an optimistic value never falls
        style["g"] = min(style["g"], 0.99)
    if method == "traces" and "dict" in style["table"]:
        del style["table"]
    style |= METHODS[method]
    if pick(range(6)) == 0:  # thin evidence
        style["episodes"] = pick([2, 5, 10, 30])
    return method, style


def outcome(seed):
    """Returns a loop's method, and whether it was "accused", "misnamed", "named" or "unnamed"."""
    method, style = correct_loop(seed)
    verdict = read(seed, **style)
    if verdict.fault:
        return method, "accused"
    if not verdict.rule:
        return method, "unnamed"
    rule = {"masked": "q-learning", "a policy's values": "sarsa"}.get(method, method)
    is_rule = verdict.rule == rule or (rule == "sarsa" and verdict.update.is_always_greedy)
    return method, "named" if is_rule and abs(verdict.discount - style["g"]) < 0.003 else "misnamed"


if __name__ == "__main__":
    outcomes = {seed: outcome(seed) for seed in range(*map(int, sys.argv[1:]))}
    print(*sorted(Counter(outcomes.values()).items()), sep="\n")
    print({seed: x for seed, x in outcomes.items() if x[1] in ("accused", "misnamed")})
