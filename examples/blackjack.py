"""Sutton and Barto's Figure 5.2: when to hit in Blackjack, here by Q-learning.

The best possible mean return is -0.043: even a perfect player loses a little.
"""

import gymnasium as gym

import gym_frozenq as fq

env = gym.make("Blackjack-v1")  # a state is (the player's sum, the dealer's card, a usable ace)

# The cards are noisy. So the agent never stops exploring, and averages over many hands.
agent = fq.QLearningAgent(env, epsilon=0.5, learning_rate=fq.ByVisits(1, 2), discount=1, seed=0)
fq.train(env, agent, 200_000, seed=0)

print(fq.evaluate(env, agent, episodes=100_000))
fq.plot.policy(env, agent).figure.savefig("blackjack.png")
print("The chart is in blackjack.png")
