"""How often the default agent learns: `python benchmarks/learning.py`. The seeds are untuned."""

import gymnasium as gym

import gym_frozenq as fq

CASES = [
    ("FrozenLake-v1", {}, 1000, 2000),
    ("FrozenLake8x8-v1", {}, 5000, 1000),
    ("Random16x16-v0", {}, 5000, 200),
    ("Random32x32-v0", {}, 20_000, 200),
    ("FrozenLake-v1", {"reward_schedule": (1, -1, -0.01)}, 1000, 500),
    ("FrozenLake8x8-v1", {"reward_schedule": (1, -1, -0.01)}, 5000, 500),
    ("FrozenLake-v1", {"success_rate": 0.8}, 2000, 500),
    ("Windy-v0", {}, 5000, 500),
    ("ThinIce-v0", {}, 2000, 500),
    ("Cliff-v0", {}, 2000, 500),
]

print("| Lake | Episodes | Seeds that learn |\n|---|---:|---:|")
for name, kwargs, episodes, count in CASES:
    learnt = 0
    for seed in range(10_000, 10_000 + count):
        new_map = {"map_seed": seed} if name.startswith("Random") else {}
        env = gym.make(f"FrozenQ/{name}", **kwargs, **new_map)
        agent = fq.QLearningAgent(env, seed=seed)
        fq.train(env, agent, episodes, seed=seed, progress=False, compiled=True)
        learnt += fq.evaluate(env, agent).success >= 0.95 * fq.evaluate(env, fq.solve(env)).success
    settings = "".join(f", `{key}={value}`" for key, value in kwargs.items())
    print(f"| `{name}`{settings} | {episodes:,} | {learnt:,} of {count:,} |", flush=True)
