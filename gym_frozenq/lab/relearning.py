"""What an agent has to forget, so that it can learn a lake that has changed."""

import numpy as np

from gym_frozenq.adapters.env_description import EnvSnapshot
from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.counting import CountingAgent
from gym_frozenq.agents.model_based import ModelBasedAgent
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.lake.dynamics import build_dynamics
from gym_frozenq.lake.tiles import goal_cells, per_cell
from gym_frozenq.lake.transitions import Mask
from gym_frozenq.mdp.layout import Layout


def has_changed(before: Layout, now: Layout) -> bool:
    """Whether a lake's map or ice is no longer as it was."""
    return (now.map, now.physics) != (before.map, before.physics)


def adapt(agent: TabularAgent, before: Layout, env: Env) -> None:
    """Prepares an agent for an edited lake. It has to find a new hole by falling into it."""
    now = EnvInfo(env).layout
    old, new = (build_dynamics(each.desc, each.physics) for each in (before, now))
    agent.leave_episode()
    agent.latest_step, agent.trained_on = None, EnvSnapshot.of(env)
    # A step size that falls with visits would be too small by now. At 0, it would look untried.
    np.minimum(agent.visits, 1, out=agent.visits)

    first_value = agent.initial_q[before.live_rows].max()
    agent.initial_q[now.live_rows & ~before.live_rows] = first_value
    agent.initial_q[~now.live_rows] = 0.0
    is_changed_row = now.live_rows != before.live_rows
    agent.q[is_changed_row], agent.visits[is_changed_row] = agent.initial_q[is_changed_row], 0

    # An agent never again tries what it has learnt to be bad, so it would miss a better tile.
    tiles, schedule = now.physics.tile_table, now.physics.reward_schedule
    was_avoided = per_cell(before.desc, lambda tile: tile.breaks or not tile.walkable, tiles)
    paid, pays = (per_cell(x.desc, lambda t: t.reward_in(schedule), tiles) for x in (before, now))
    is_better = ((was_avoided | (pays > paid)) & now.live) | goal_cells(now.desc, tiles)
    is_better &= (now.desc != before.desc).ravel()
    worth_a_try = now.by_row(new.expected(is_better[new.next_state]) > 0)
    np.maximum(agent.q, agent.initial_q, out=agent.q, where=worth_a_try)

    if isinstance(agent, CountingAgent):
        _forget_outcomes(agent, now.by_row(old.differs_from(new)) | worth_a_try)


def _forget_outcomes(agent: CountingAgent, outdated: Mask) -> None:
    """Without this, the agent would go on planning for the lake as it was."""
    for array in (agent.counts, agent.tries, agent.mean_rewards):
        array[outdated] = 0
    tried = agent.tried[: agent.n_tried]
    still_true = tried[~outdated[tried[:, 0], tried[:, 1]]]
    agent.n_tried = len(still_true)
    agent.tried[: agent.n_tried] = still_true
    if isinstance(agent, ModelBasedAgent):
        agent.hope[outdated], agent.luckiest[outdated] = agent.best_reward, -np.inf
