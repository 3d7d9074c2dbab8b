"""Prints the procedural lake's speed beside its peers: `python benchmarks/procedural.py`."""

import time
from importlib.util import find_spec

import gymnasium as gym
import numpy as np
from run import in_stock_steps, ratio, stepping

import gym_frozenq as fq
from gym_frozenq.analysis import ceilings

ID, COPIES = "FrozenQ/Procedural-v0", 1024


def one_env(**settings):
    return stepping(gym.make(ID, map_size=8, **settings), 60_000)


def copies(**settings):
    envs = gym.make_vec(ID, COPIES, map_size=8, **settings)
    actions = np.random.default_rng(0).integers(4, size=(1000, COPIES))
    envs.reset(seed=0)
    return lambda: sum(len(envs.step(row)[1]) for row in actions)


def evaluating(count=1000, **settings):
    """Both ways find the success and the ceiling of always going down."""
    env = gym.make(ID, **settings)
    maps = [env.reset(options={"map_seed": k}) and env.unwrapped.desc for k in range(count)]
    physics, found = {"is_slippery": False, **settings}, {}

    def together():
        found["together"] = fq.evaluate(env, lambda obs: 1, maps=count).success
        ceilings._cache.clear()
        return count

    def one_by_one():
        lakes = (fq.make_lake(desc, max_episode_steps=100, **physics) for desc in maps)
        found["one by one"] = np.mean([fq.evaluate(lake, lambda obs: 1).success for lake in lakes])
        return count

    speed = ratio(together, one_by_one)
    assert np.isclose(found["together"], found["one by one"])
    started = time.perf_counter()
    together()
    return f"{speed:.1f} times as fast as a lake at a time; {time.perf_counter() - started:.2f} s"


def minigrid_steps():
    """Its task with a new 9x9 map of lava in each episode. Three of its actions move."""
    env = gym.make("minigrid:MiniGrid-LavaCrossingS9N1-v0")
    actions = np.random.default_rng(0).integers(3, size=3000).tolist()
    env.reset(seed=0)

    def work():
        for action in actions:
            if any(env.step(action)[2:4]):
                env.reset()
        return len(actions)

    return work


def xland_steps():
    """One compiled scan over all the steps, on a task with a new 8x8 map in each episode."""
    import jax
    import xminigrid
    from xminigrid.wrappers import GymAutoResetWrapper

    env, params = xminigrid.make("MiniGrid-DoorKey-8x8")
    env = GymAutoResetWrapper(env)
    start = jax.vmap(env.reset, (None, 0))(params, jax.random.split(jax.random.key(0), COPIES))
    actions = np.random.default_rng(0).integers(env.num_actions(params), size=(100, COPIES))

    def step(timesteps, row):
        timesteps = jax.vmap(env.step, (None, 0, 0))(params, timesteps, row)
        return timesteps, timesteps.observation

    scan = jax.jit(lambda: jax.lax.scan(step, start, actions)[1])
    return lambda: jax.block_until_ready(scan()).shape[0] * COPIES


def peer(module, prepare):
    return in_stock_steps(prepare()) if find_spec(module) else "not installed"


ROWS = {
    **{
        f"one env, {kind}": lambda kind=kind: in_stock_steps(one_env(observation=kind))
        for kind in ("planes", "local", "text")
    },
    "one env, planes, slippery": lambda: in_stock_steps(one_env(is_slippery=True)),
    "Minigrid": lambda: peer("minigrid", minigrid_steps),
    "1,024 copies, planes": lambda: in_stock_steps(copies()),
    "1,024 copies, planes, slippery": lambda: in_stock_steps(copies(is_slippery=True)),
    "1,024 copies, planes, train split": lambda: in_stock_steps(copies(split="train")),
    "XLand-MiniGrid, 1,024 copies": lambda: peer("xminigrid", xland_steps),
    "evaluate on 1,000 maps": evaluating,
    "evaluate on 1,000 slippery maps": lambda: evaluating(is_slippery=True),
}

if __name__ == "__main__":
    print("| Work | Measured |\n|---|---|")
    for name, measure in ROWS.items():
        print(f"| {name} | {measure()} |", flush=True)
