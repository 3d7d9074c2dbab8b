"""Grades each move of an agent that reads the lake as text. Put your language model in `ask`."""

import gymnasium as gym

import gym_frozenq as fq


def ask(prompt):
    """Stands for the model. It heads straight for the goal, and overlooks the holes."""
    rows = prompt.splitlines()[1:]
    (row, column), (goal_row, goal_column) = (
        divmod("".join(rows).index(x), len(rows)) for x in "PG"
    )
    if row != goal_row:
        return "1" if row < goal_row else "3"
    return "2" if column < goal_column else "0"


MAPS = 200
env = gym.make(
    "FrozenQ/Procedural-v0",
    observation="text",
    split="test",
    is_slippery=True,
    success_rate=0.8,
    max_episode_steps=10,
    exact_info=True,
)

wins, best, moves = 0, 0.0, []
for map_seed in range(MAPS):
    prompt, info = env.reset(seed=map_seed, options={"map_seed": map_seed})
    best += info["best_success"]
    done = False
    while not done:
        answer = ask(prompt)
        next_prompt, reward, terminated, truncated, info = env.step(int(answer))
        moves.append((info["regret"], prompt, answer))
        prompt, done = next_prompt, terminated or truncated
    wins += info.get("outcome") == "goal"

regret, prompt, answer = max(moves)
print(f"The worst answer was {answer}. It gave up {regret:.0%}, here:\n{prompt}\n")
print(f"Best possible: {best / MAPS:.1%}")
print(f"Episodes won: {wins / MAPS:.1%}")
print(f"Best minus regrets: {(best - sum(move[0] for move in moves)) / MAPS:.1%}")
# This asks about every cell of every map, so it is only for a model whose answers are cheap.
print(f"Exact success: {fq.evaluate(env, ask, maps=MAPS).success:.1%}")
