"""Remakes every picture in the manual: `python docs/make_pictures.py [FOLDER]`."""

import sys
from pathlib import Path

import gymnasium as gym
from PIL import Image

import gym_frozenq as fq
from gym_frozenq.envs.registry import LAKES
from gym_frozenq.formats.gif import GifWriter
from gym_frozenq.rendering.views import VIEWS
from gym_frozenq.workflows.charts import write_sweep
from gym_frozenq.wrappers.policy_pictures import write_still

folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "pictures"
folder.mkdir(exist_ok=True)
for old in [*folder.glob("*.png"), *folder.glob("*.gif")]:
    old.unlink()

# The README's GIF: one episode from each of three stages of learning.
env = gym.make("FrozenQ/FrozenLake-v1", success_rate=0.6)
agent = fq.QLearningAgent(env, seed=0)
overlay = fq.QValueOverlay(env, agent)
env.reset(seed=3)
with GifWriter(folder / "learning.gif", fps=2.5) as gif:
    for stage in (25, 80, 1500):
        fq.train(env, agent, stage - agent.episodes, progress=False)
        (obs, _), done = overlay.reset(), False
        while not done:
            action = agent.get_action(obs)
            next_obs, reward, terminated, truncated, _ = overlay.step(action)
            agent.update(obs, action, reward, terminated, next_obs)
            obs, done = next_obs, terminated or truncated
            for _ in range(3 if done else 1):
                gif.add(overlay.draw_frame())
        agent.decay_epsilon()

frames = [fq.QValueOverlay(env, agent, view=view).draw_still() for view in VIEWS if view != "q"]
height, width, _ = frames[0].shape
sheet = Image.new("RGB", (2 * width, 2 * height))
for number, frame in enumerate(frames):
    sheet.paste(Image.fromarray(frame), (number % 2 * width, number // 2 * height))
sheet.save(folder / "views.png")

for env_id in LAKES:
    env = gym.make(env_id)
    view = "policy" if "Random" in env_id else "q"
    write_still(folder / f"{env.spec.name}.png", env, fq.solve(env), view=view)

grid = {"learning_rate": [0.02, 0.2, 0.9]}
write_sweep(
    folder / "sweep.png",
    fq.sweep("FrozenQ/FrozenLake-v1", episodes=2000, seeds=20, grid=grid, progress=False),
)
