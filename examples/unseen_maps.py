"""Does PPO learn the lake, or its maps by heart? It trains on 10, 100 and endless maps.

It needs `pip install stable-baselines3`, and takes a few minutes on a CPU. To train for another
number of steps, give that number: `python unseen_maps.py 50000`.
"""

import sys

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env

import gym_frozenq as fq

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000


def lake(**settings):
    return gym.make("FrozenQ/Procedural-v0", max_episode_steps=20, **settings)


unseen = lake(split="test")
successes = {"Seen maps": [], "Unseen maps": []}
for maps in (10, 100, None):
    seen = {"split": "train", "maps": maps}
    envs = make_vec_env(lake, n_envs=16, seed=0, env_kwargs=seen)
    model = PPO("MlpPolicy", envs, 1e-3, n_steps=128, batch_size=256, gamma=0.9, seed=0)
    model.learn(STEPS)
    on_seen, on_unseen = fq.evaluate(lake(**seen), model), fq.evaluate(unseen, model, maps=1000)
    successes["Seen maps"].append(100 * on_seen.success)
    successes["Unseen maps"].append(100 * on_unseen.success)
    print(f"{maps or 'Endless'} maps: {on_seen.success:.1%} seen, {on_unseen.success:.1%} unseen")

figure, ax = plt.subplots(figsize=(6, 3.5), layout="constrained")
for shift, (label, heights) in zip((-0.2, 0.2), successes.items(), strict=True):
    ax.bar_label(ax.bar(np.arange(3) + shift, heights, 0.4, label=label), fmt="%.0f", padding=-14)
ax.axhline(100 * on_unseen.best_success, color="black", linestyle="--", label="Best possible")
ax.set_xticks(range(3), ["10", "100", "Endless"])
ax.set(xlabel="Maps in training", ylabel="Exact success (%)")
figure.legend(loc="outside upper center", ncols=3, frameon=False)
figure.savefig("unseen_maps.png", dpi=150)

fq.animate(unseen, model, "unseen_maps.gif", seed=4)
