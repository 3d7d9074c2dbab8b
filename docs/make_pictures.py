"""Remakes every picture in the manual: `python docs/make_pictures.py [FOLDER]`."""

import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
from algorithm_figures import figures, trained
from matplotlib import pyplot
from PIL import Image

import gym_frozenq as fq
from gym_frozenq.envs.registry import LAKES
from gym_frozenq.formats.gif import GifWriter

LEFT, PINK = 0, "#d6146e"

pyplot.switch_backend("agg")
folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "pictures"
folder.mkdir(exist_ok=True)
for old in [*folder.glob("*.png"), *folder.glob("*.gif")]:
    old.unlink()


def save(name, pixels):
    """Writes a PNG with a palette, which takes a third of the bytes."""
    picture = Image.fromarray(pixels).convert("RGB").quantize()
    picture.save(folder / f"{name}.png", optimize=True)


def save_figure(name, ax):
    width, height = ax.figure.get_size_inches()
    ax.figure.set_dpi(min(100, 900 / width, 660 / height))  # so that it fits on a screen
    ax.figure.canvas.draw()
    save(name, np.asarray(ax.figure.canvas.buffer_rgba()))
    pyplot.close(ax.figure)


def learning_gif():
    """The README's GIF: one episode from each of three stages of learning. Returns the agent."""
    env = gym.make("FrozenQ/FrozenLake-v1", success_rate=0.6)
    agent = fq.QLearningAgent(env, seed=0)
    overlay = fq.QValueOverlay(env, agent)
    env.reset(seed=3)
    with GifWriter(folder / "learning.gif", fps=2.5) as gif:
        for stage in (25, 80, 1500):
            fq.train(env, agent, stage - agent.episodes, progress=False, compiled=False)
            (obs, _), done = overlay.reset(), False
            while not done:
                action = agent.get_action(obs)
                next_obs, reward, terminated, truncated, _ = overlay.step(action)
                agent.update(obs, action, reward, terminated, next_obs)
                obs, done = next_obs, terminated or truncated
                for _ in range(3 if done else 1):
                    gif.add(overlay.draw_frame())
            agent.decay_epsilon()
    return env, agent


def views(env, agent):
    names = ("value", "policy", "visits", "error")
    frames = [fq.QValueOverlay(env, agent, view=view).draw_still() for view in names]
    return np.vstack([np.hstack(frames[:2]), np.hstack(frames[2:])])


def annotated_overlay():
    """One frame, with the numbers of the list in glossary.md."""
    env = gym.make("FrozenQ/FrozenLake-v1", success_rate=0.6)
    agent = trained(env, fq.QLearningAgent, 25)
    overlay = fq.QValueOverlay(env, agent)
    overlay.reset(seed=1, options={"state": 9})
    next_obs, reward, terminated, _, _ = overlay.step(LEFT)
    assert next_obs == 13, "the call-outs expect a slip"
    agent.update(9, LEFT, reward, terminated, next_obs)
    frame, place = overlay.draw_frame(), overlay.board_place
    height, width, _ = frame.shape

    def in_cell(cell, across, down):
        return np.add(place.corner(cell), (across * place.size, down * place.size))

    margin, bottom = 56, place.top + place.rows * place.size
    left, right = -margin / 2, width + margin / 2
    # Each has its side, the point that it shows, and how far above that point its number stands.
    callouts = [
        (left, (place.left - 4, place.top / 2), 0),
        (left, in_cell(0, 0, 0.06), -8),
        (left, in_cell(0, 0.02, 0.86), 0),
        (right, in_cell(3, 0.92, 0.68), 0),
        (left, in_cell(4, 0.4, 0.42), 40),
        (left, in_cell(9, 0.08, 0.32), 0),
        (left, in_cell(13, 0.33, 0.4), 24),
        (right, in_cell(11, 0.88, 0.5), 0),
        (right, in_cell(14, 0.68, 0.9), 0),
        (left, (place.left - 4, bottom + 32), 0),
        (left, (place.left - 4, bottom + 73), 0),
    ]
    ax = pyplot.figure(figsize=((width + 2 * margin) / 100, height / 100)).add_axes((0, 0, 1, 1))
    ax.imshow(frame, interpolation="nearest")
    ax.set(xlim=(-margin - 0.5, width + margin - 0.5))
    ax.set_axis_off()
    disc = {"boxstyle": "circle", "color": PINK}
    line = {"arrowstyle": "-|>", "color": PINK, "linewidth": 2, "shrinkB": 0}
    look = {"color": "white", "weight": "bold", "ha": "center", "va": "center", "size": 11}
    for number, (side, (x, y), rise) in enumerate(callouts, 1):
        ax.annotate(str(number), (x, y), (side, y - rise), bbox=disc, arrowprops=line, **look)
    return ax


def handout():
    """The example at the top of pictures.md."""
    cliff = gym.make("FrozenQ/Cliff-v0")
    kinds = {"SARSA": fq.SarsaAgent, "Q-learning": fq.QLearningAgent}
    agents = {label: trained(cliff, kind, 1000, epsilon=0.1) for label, kind in kinds.items()}
    return fq.plot.board(cliff, agents, view="value")


def sweep():
    """The example under "Plots" in pictures.md."""
    grid = {"learning_rate": [0.02, 0.2, 0.9]}
    study = fq.sweep("FrozenQ/FrozenLake-v1", episodes=1000, seeds=5, grid=grid, progress=False)
    return fq.plot.runs(study, measure="success")


def blackjack():
    """The chart of examples/blackjack.py."""
    env = gym.make("Blackjack-v1")
    settings = {"epsilon": 0.5, "learning_rate": fq.ByVisits(1, 2), "discount": 1}
    agent = trained(env, fq.QLearningAgent, 200_000, **settings)
    return fq.plot.policy(env, agent, ax=pyplot.figure(figsize=(5, 5.5)).add_axes((0, 0, 1, 1)))


save("views", views(*learning_gif()))
for env_id in LAKES:
    env = gym.make(env_id)
    view = "policy" if "Random" in env_id else "q"
    save(env.spec.name, fq.QValueOverlay(env, fq.solve(env), view=view).draw_still())
save_figure("overlay", annotated_overlay())
for draw in (handout, sweep, blackjack):
    save_figure(draw.__name__, draw())
for name, ax in figures():
    save_figure(name, ax)
