"""Sutton and Barto's Example 8.2: the short way closes, a longer one opens, and Dyna-Q adapts."""

import numpy as np
from matplotlib import pyplot

import gym_frozenq as fq

BEFORE = ["FFFFFFFFG", "FFFFFFFFF", "FFFFFFFFF", "WWWWWWWWF", "FFFFFFFFF", "FFFSFFFFF"]
AFTER = [*BEFORE[:3], "FWWWWWWWW", *BEFORE[4:]]
CHANGE, STEPS, RUNS = 1000, 6000, 10


def rewards_of_a_run(seed):
    env = fq.make_lake(BEFORE, is_slippery=False, max_episode_steps=STEPS)
    settings = {"learning_rate": 1, "epsilon": 0.1, "discount": 0.95, "initial_q": 0}
    agent = fq.DynaQAgent(env, planning_steps=10, seed=seed, **settings)
    rewards = []
    while len(rewards) < STEPS:
        if len(rewards) >= CHANGE:
            env.unwrapped.desc = AFTER  # or env.reset(options={"desc": AFTER})
        episode = fq.train(env, agent, 1, progress=False, compiled=False)
        rewards += [0] * (episode.lengths[0] - 1) + [episode.returns[0]]
    return rewards[:STEPS]


total = np.mean([np.cumsum(rewards_of_a_run(seed)) for seed in range(RUNS)], axis=0)
print("Goals reached in each 1000 steps:")
for step in range(0, STEPS, 1000):
    print(f"  from {step}: {total[step + 999] - total[step]:.1f}")

figure, ax = pyplot.subplots(layout="constrained")
ax.plot(total, label="Dyna-Q")
ax.axvline(CHANGE, color="black", linestyle="--", linewidth=1, label="The wall moves")
ax.set(xlabel="Steps", ylabel="Cumulative reward")
ax.legend()
figure.savefig("blocking_maze.png")
print("The plot is in blocking_maze.png")
