"""pymdptoolbox's forest: let it grow, with a risk of fire, or cut it and sell the wood?"""

import numpy as np

import gym_frozenq as fq

FIRE = 0.1

wait = [[FIRE, 1 - FIRE, 0], [FIRE, 0, 1 - FIRE], [FIRE, 0, 1 - FIRE]]  # the states are ages
cut = [[1, 0, 0], [1, 0, 0], [1, 0, 0]]
rewards = [[0, 0], [0, 1], [4, 2]]  # states × actions
env = fq.make_mdp([wait, cut], rewards, action_names=["wait", "cut"])

solution = fq.solve(env, discount=0.9)
print(solution)

agent = fq.QLearningAgent(env, discount=0.9, seed=0)
fq.train(env, agent, 2000, seed=0)
print("Q-learning's values:", np.round(agent.q.max(axis=1), 1))
