"""Sutton and Barto's Example 6.6: on the cliff, SARSA earns more while it learns.

Q-learning finds the shortest way, along the edge, where a random move is often a fall. SARSA
reckons with its own random moves, and keeps away from the edge.
"""

import gymnasium as gym
import numpy as np

import gym_frozenq as fq

CLIFF = max(name for name in gym.registry if name.startswith("CliffWalking-v"))  # v0 or v1

study = fq.sweep(
    CLIFF,
    episodes=500,
    seeds=100,
    grid={
        "agent": ["q-learning", "sarsa", "expected-sarsa"],
        "learning_rate": 0.5,
        "epsilon": 0.1,
        "discount": 1,
    },
)
histories = {}
for run in study.runs:
    histories.setdefault(run.params["agent"], []).append(run.history)

print("The mean return of episodes 200 to 500:")
for agent, runs in histories.items():
    print(f"  {agent}: {np.mean([history.returns[200:] for history in runs]):.1f}")

ax = fq.plot.runs(histories, window=10)
ax.set(ylim=(-100, 0))
ax.figure.savefig("cliff_walking.png")
print("The plot is in cliff_walking.png")
