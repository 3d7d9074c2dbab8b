"""Other ways to do our work. Each returns a function that does some and says how many steps."""

from functools import partial

import gymnasium as gym
import numpy as np


def tutorial_loop():
    """The usual lesson: NumPy calls on each step of the stock lake."""
    env, rng, q = gym.make("FrozenLake8x8-v1"), np.random.default_rng(0), np.zeros((64, 4))

    def work():
        steps = 0
        for _ in range(300):
            (state, _), done = env.reset(), False
            while not done:
                best = np.flatnonzero(q[state] == q[state].max())
                action = env.action_space.sample() if rng.random() < 0.1 else rng.choice(best)
                after, reward, terminated, truncated, _ = env.step(action)
                q[state, action] += 0.1 * (reward + 0.99 * q[after].max() - q[state, action])
                state, done, steps = after, terminated or truncated, steps + 1
        return steps

    return work


def sparse_value_iteration(table, discount=0.99):
    """Returns a function that solves `P` with SciPy. Building the matrix is not timed."""
    from scipy import sparse

    size = len(table)
    rewards, entries = np.zeros(4 * size), []
    for state, by_action in table.items():
        for action, outcomes in by_action.items():
            for chance, after, reward, done in outcomes:
                rewards[action * size + state] += chance * reward
                if not done:
                    entries.append((discount * chance, action * size + state, after))
    weights, rows, columns = zip(*entries, strict=True)
    matrix = sparse.csr_matrix((weights, (rows, columns)), shape=(4 * size, size))

    def solve():
        values = np.zeros(size)
        while True:
            better = (rewards + matrix @ values).reshape(4, size).max(axis=0)
            if abs(better - values).max() < 1e-10:
                return better
            values = better

    return solve


def bettermdptools_loop():
    from bettermdptools.algorithms.rl import RL

    env = gym.wrappers.RecordEpisodeStatistics(gym.make("FrozenLake8x8-v1"), buffer_length=300)

    def work():
        RL(env).q_learning(n_episodes=300)
        return sum(env.length_queue)

    return work


def envpool_steps(copies):
    import envpool

    envs = envpool.make_gymnasium("FrozenLake8x8-v1", num_envs=copies)
    actions = np.random.default_rng(0).integers(4, size=(200, copies), dtype=np.int32)
    envs.reset()
    return lambda: sum(len(envs.step(row)[0]) for row in actions)


def gymnax_steps(copies):
    import gymnax
    import jax

    env, params = gymnax.make("FrozenLake-misc", map_name="8x8")
    keys = jax.random.split(jax.random.key(0), copies)
    _, start = jax.vmap(env.reset, (0, None))(keys, params)
    actions = np.random.default_rng(0).integers(4, size=(200, copies), dtype=np.int32)

    @jax.jit
    def step(key, state, action):
        key, *_ = keys = jax.random.split(key, 2)
        each = jax.random.split(keys[1], copies)
        return key, jax.vmap(env.step, (0, 0, 0, None))(each, state, action, params)[1]

    def work():
        key, state = jax.random.key(1), start
        for row in actions:
            key, state = step(key, state, row)
        jax.block_until_ready(state)
        return actions.size

    return work


def jax_train(runs, steps=2_000_000):
    """Q-learning as one compiled scan over lookup arrays, with its draws made in bulk."""
    import jax
    import jax.numpy as jnp

    table = gym.make("FrozenLake8x8-v1").unwrapped.P
    padded = [[(table[s][a] * 3)[:3] for a in range(4)] for s in range(64)]
    _, after, reward, done = jnp.moveaxis(jnp.array(padded, jnp.float32), -1, 0)
    after = after.astype(jnp.int32)

    # The step's update is made at the start of the next, so that XLA changes the table in place.
    def step(carry, draws):
        q, state, age, cell, value = carry
        q = q.at[cell].set(value)
        row = q[state]
        explore, slip = draws
        action = jnp.where(explore < 4, explore, row.argmax())
        at = (state, action, slip)
        target = reward[at] + 0.99 * (1 - done[at]) * q[after[at]].max()
        value = row[action] + 0.1 * (target - row[action])
        over = (done[at] > 0) | (age == 199)
        return (
            q,
            jnp.where(over, 0, after[at]),
            jnp.where(over, 0, age + 1),
            (state, action),
            value,
        ), None

    @jax.jit
    def run(bits):
        zero = jnp.int32(0)
        start = (jnp.ones((64, 4)), zero, zero, (zero, zero), jnp.float32(1))
        draws = (bits % 40, bits // 40 % 3)  # one in ten explores
        return jax.lax.scan(step, start, draws)[0][0]

    def one(seed):
        bits = np.random.default_rng(seed).integers(120, size=steps, dtype=np.int32)
        return run(bits).block_until_ready()

    def work():
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:
            list(pool.map(one, range(runs)))
        return runs * steps

    return work


PEERS = {
    "tutorial code": ("gymnasium", tutorial_loop),
    "bettermdptools": ("bettermdptools", bettermdptools_loop),
    "envpool 1,024": ("envpool", partial(envpool_steps, 1024)),
    "envpool 16,384": ("envpool", partial(envpool_steps, 16_384)),
    "gymnax 1,024": ("gymnax", partial(gymnax_steps, 1024)),
    "gymnax 16,384": ("gymnax", partial(gymnax_steps, 16_384)),
    "JAX, one run": ("jax", partial(jax_train, 1)),
    "JAX, 8 runs on threads": ("jax", partial(jax_train, 8)),
}
