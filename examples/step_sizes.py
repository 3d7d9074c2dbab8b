"""Sutton and Barto's Figure 6.3: the first 100 episodes on the cliff, for each step size α.

Expected SARSA averages over the next action, so its target has no noise and even α = 1 is safe.
The book's other three curves, for 100,000 episodes, are left out.
"""

import gymnasium as gym
import numpy as np
from matplotlib import pyplot

import gym_frozenq as fq

CLIFF = max(name for name in gym.registry if name.startswith("CliffWalking-v"))  # v0 or v1
ALPHAS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]

figure, ax = pyplot.subplots(layout="constrained")
print("The mean return of the first 100 episodes, for alpha =", *ALPHAS)
for agent in ("q-learning", "sarsa", "expected-sarsa"):
    study = fq.sweep(
        CLIFF,
        episodes=100,
        seeds=50,
        grid={"agent": agent, "learning_rate": ALPHAS, "epsilon": 0.1, "discount": 1},
    )
    means = [np.mean([run.returns for run in runs]) for runs in study.histories().values()]
    print(f"  {agent}:", *(f"{mean:.1f}" for mean in means))
    ax.plot(ALPHAS, means, "o-", label=agent)

ax.set(xlabel="α", ylabel="Mean return of the first 100 episodes", ylim=(-160, 0))
ax.legend()
figure.savefig("step_sizes.png")
print("The plot is in step_sizes.png")
