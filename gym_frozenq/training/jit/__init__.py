"""Trains an agent with Numba, to the same bits as the plain loop.

The rest of the package uses only the names in this file.
"""

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.agents.tabular import TabularAgent
from gym_frozenq.training.jit import eligibility, verify
from gym_frozenq.training.jit.compiled_loop import EPISODES_PER_CALL, CompiledLoop
from gym_frozenq.training.jit.eligibility import numba_fault, repays
from gym_frozenq.training.jit.errors import not_possible
from gym_frozenq.training.jit.inspect_agent import AgentCode
from gym_frozenq.training.jit.kernel_arrays import kernel_arrays

__all__ = [
    "EPISODES_PER_CALL",
    "CompiledLoop",
    "make_loop",
    "needs_asking",
    "numba_fault",
    "repays",
]


def make_loop(env: Env, agent: TabularAgent, *, insists: bool) -> CompiledLoop | None:
    """Returns the compiled loop. Unless the user `insists`, that is only for our own code.

    Raises:
        ValueError: If the user insists, and it is not possible.
    """
    if obstacle := eligibility.obstacle_in(env, agent, insists=insists):
        return _refused(obstacle, insists)
    agent_code = AgentCode(agent)
    if not (insists or agent_code.is_ours):
        return None
    if obstacle := numba_fault(insists=insists):
        return _refused(obstacle, insists)
    if not agent_code.is_ours:
        agent_code = verify.verified(env, agent_code)
    arrays = kernel_arrays(EnvInfo(env).model)
    try:
        return CompiledLoop(env, arrays, agent_code)
    except Exception as error:
        if not insists:
            eligibility.give_up_on_numba(error)
            return None
    try:
        return CompiledLoop(env, arrays, agent_code, uses_cache=False)
    except Exception as error:
        return _refused(eligibility.unusable(eligibility.summary(error)), insists)


def _refused(obstacle: str, insists: bool) -> CompiledLoop | None:
    if insists:
        raise ValueError(not_possible(obstacle))
    return None


def needs_asking(env: Env, agent: TabularAgent) -> bool:
    """Whether the agent has a user's code, which `compiled=True` would try to compile."""
    return not (eligibility.obstacle_in(env, agent, insists=True) or AgentCode(agent).is_ours)
