"""How often the defaults learn: `python benchmarks/learning.py`. The seeds are untuned."""

import gymnasium as gym
import numpy as np

import gym_frozenq as fq
from gym_frozenq.agents.catalogue import AGENTS
from gym_frozenq.cli.stopping import default_episodes, is_near

FIRST_SEED = 10_000


def lake(name, **kwargs):
    return lambda seed: gym.make(f"FrozenQ/{name}", **kwargs)


def random_lake(side):
    """Gymnasium's own random slippery maps, a new one for each seed."""
    from gymnasium.envs.toy_text.frozen_lake import generate_random_map

    return lambda seed: fq.make_lake(generate_random_map(side, seed=seed))


SMALL, LARGE = "FrozenLake-v1", "FrozenLake8x8-v1"
WIDE_SUITE = {
    "4x4": lake(SMALL),
    "4x4, `success_rate=0.6`": lake(SMALL, success_rate=0.6),
    "4x4, `success_rate=0.9`": lake(SMALL, success_rate=0.9),
    "4x4, rewards (100, −10, −1)": lake(SMALL, reward_schedule=(100, -10, -1)),
    "8x8": lake(LARGE),
    "8x8, `success_rate=0.8`": lake(LARGE, success_rate=0.8),
    "8x8, rewards (10, −1, −0.01)": lake(LARGE, reward_schedule=(10, -1, -0.01)),
    **{f"Random slippery {side}x{side}": random_lake(side) for side in (6, 8, 12, 16)},
}
OUR_LAKES = [
    (SMALL, 1000, 2000),
    (LARGE, 5000, 1000),
    ("Random16x16-v0", 5000, 200),
    ("Random32x32-v0", 20_000, 200),
    ("Windy-v0", 5000, 500),
    ("ThinIce-v0", 2000, 500),
    ("Cliff-v0", 2000, 500),
]


def result_of(env, kind, episodes, seed, **settings):
    agent = kind(env, seed=seed, **settings)
    fq.train(env, agent, episodes, seed=seed, progress=False, compiled=True)
    return fq.evaluate(env, agent)


def near_the_optimum(make, kind, seeds, **settings):
    count = 0
    for seed in seeds:
        env = make(seed)
        result = result_of(env, kind, default_episodes(env), seed, **settings)
        count += is_near(result.value, result.best_value)
    return count


def wide_suite(count=40):
    print(f"| Runs of {count} with 95% of the optimal value | Q-learning | Model-based |")
    print("|---|---:|---:|")
    seeds, totals = range(FIRST_SEED, FIRST_SEED + count), np.zeros(2)
    for name, make in WIDE_SUITE.items():
        row = [near_the_optimum(make, x, seeds) for x in (fq.QLearningAgent, fq.ModelBasedAgent)]
        totals += row
        print(f"| {name} | {row[0]} | {row[1]} |", flush=True)
    print("| All | {:.1%} | {:.1%} |".format(*totals / count / len(WIDE_SUITE)))


def our_lakes():
    print("\n| Lake | Episodes | Seeds with 95% of the optimal success |\n|---|---:|---:|")
    for name, episodes, count in OUR_LAKES:
        learnt = 0
        for seed in range(FIRST_SEED, FIRST_SEED + count):
            env = lake(name, **({"map_seed": seed} if name.startswith("Random") else {}))(seed)
            success = result_of(env, fq.QLearningAgent, episodes, seed).success
            learnt += success >= 0.95 * fq.evaluate(env, fq.solve(env)).success
        print(f"| `{name}` | {episodes:,} | {learnt:,} of {count:,} |", flush=True)


def every_agent(count=200):
    print(f"\n| Agent | Seeds of {count} above 0.6 | Mean success |\n|---|---:|---:|")
    for name in [each for each in AGENTS if each != "random"]:
        seeds, grid = range(FIRST_SEED, FIRST_SEED + count), {"agent": [name]}
        study = fq.sweep(SMALL, episodes=20_000, seeds=seeds, grid=grid, progress=False)
        scores = np.array([run.evaluation.success for run in study.runs])
        print(f"| `{name}` | {(scores > 0.6).sum()} | {scores.mean():.3f} |", flush=True)


if __name__ == "__main__":
    wide_suite()
    our_lakes()
    every_agent()
