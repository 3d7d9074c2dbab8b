"""Sutton and Barto's Figure 8.2: with imagined steps, Dyna-Q learns the maze in a few episodes."""

import numpy as np
from matplotlib import pyplot

import gym_frozenq as fq

PLANNING_STEPS = [0, 5, 50]

study = fq.sweep(
    "FrozenQ/Maze-v0",
    episodes=50,
    seeds=100,
    grid={
        "agent": "dyna-q",
        "planning_steps": PLANNING_STEPS,
        "learning_rate": 0.1,
        "epsilon": 0.1,
        "discount": 0.95,
        "initial_q": 0,
    },
)

figure, ax = pyplot.subplots(layout="constrained")
print("The first episode with a mean length under 25:")
for steps, runs in zip(PLANNING_STEPS, study.histories().values(), strict=True):
    lengths = np.mean([run.lengths for run in runs], axis=0)
    print(f"  {steps} planning steps: {1 + np.argmax(lengths < 25)}")
    # The first episode is a random walk for all three, so the book leaves it out.
    ax.plot(range(2, 51), lengths[1:], label=f"{steps} planning steps")

ax.set(xlabel="Episode", ylabel="Steps in the episode", ylim=(0, None))
ax.legend()
figure.savefig("dyna_maze.png")
print("The plot is in dyna_maze.png")
