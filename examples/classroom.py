"""A whole first lesson: walk at random, learn, look at the table, walk greedily, two exercises."""

import gymnasium as gym
from matplotlib import pyplot

import gym_frozenq as fq

LAKE = "FrozenQ/Classroom-v0"

# 1. Ten random episodes, in a window.
env = gym.make(LAKE, render_mode="human")
env.metadata["render_fps"] = 15
print(env.get_wrapper_attr("desc"))
history = fq.train(env, fq.RandomAgent(env, seed=0), 10, progress=False)
print("At random:", *history.outcomes)
env.close()

# 2. Five hundred episodes of Q-learning, from a table of zeros.
env = gym.make(LAKE, render_mode="ansi")
agent = fq.QLearningAgent.classroom(env, seed=0)
scores = []
for _ in range(500):
    obs, info = env.reset()
    score, done = 0.0, False
    while not done:
        action = agent.get_action(obs)
        next_obs, reward, terminated, truncated, info = env.step(action)
        agent.update(obs, action, reward, terminated, next_obs)
        # Without `truncated`, a policy that walks in circles would never end its episode.
        obs, score, done = next_obs, score + reward, terminated or truncated
    agent.decay_epsilon()
    scores.append(score)

# 3. The score of each episode, and the table.
figure, (left, middle, right) = pyplot.subplots(1, 3, figsize=(15, 5), layout="constrained")
fq.plot.scores(scores, ceiling=1, ax=left)
fq.plot.table(env, agent, ax=middle)

# 4. Five greedy episodes, with the values on the ice.
shown = fq.QValueOverlay(gym.make(LAKE, render_mode="human"), agent.q)
for _ in range(5):
    obs, info = shown.reset()
    steps, done = 0, False
    while not done:
        obs, reward, terminated, truncated, info = shown.step(agent.get_action(obs, greedy=True))
        steps, done = steps + 1, terminated or truncated
    print(f"Greedy: {info.get('outcome', 'timeout')} in {steps} steps")
shown.close()

# Exercise 1. What happens after only 20 episodes?
beginner = fq.QLearningAgent.classroom(env, seed=3)
fq.train(env, beginner, 20)
print("\nAfter 20 episodes:", fq.evaluate(env, beginner), *fq.diagnose(env, beginner), sep="\n")

# Exercise 2. How does the random agent compare with the trained one?
print("\nAt random:", fq.evaluate(env, fq.RandomAgent(env)), sep="\n")
print("\nTrained:", fq.evaluate(env, agent), sep="\n")
fq.plot.compare(env, agent, ax=right)
figure.savefig("classroom.png")
print("\nThe plots are in classroom.png")
