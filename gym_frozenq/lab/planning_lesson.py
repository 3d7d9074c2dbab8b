"""Value iteration or policy iteration, a round at a time."""

from gym_frozenq.adapters.env_info import EnvInfo
from gym_frozenq.adapters.gym_internals import Env
from gym_frozenq.analysis.planning import policy_iteration, value_iteration
from gym_frozenq.lab.relearning import has_changed
from gym_frozenq.mdp.layout import Layout

PLANNERS = {"value-iteration": value_iteration, "policy-iteration": policy_iteration}


class PlanningLesson:
    """Advances as a `Lesson` does, but nobody walks.

    Attributes:
        agent: The latest round.
        is_finished: Whether that round was the last.
    """

    def __init__(self, env: Env, name: str, discount: float) -> None:
        self._rounds, self._layout = PLANNERS[name](env, discount), EnvInfo(env).layout
        self.agent, self.is_finished = next(self._rounds), False

    @property
    def count(self) -> int:
        """How many rounds are done."""
        return self.agent.number

    @property
    def next_point(self) -> int:
        """The round at which the curve needs its next point. Most changes in the first rounds."""
        return self.count + self.count // 8 + 1

    def knows(self, layout: Layout) -> bool:
        """Whether this is the map and the ice that it plans for."""
        return not has_changed(self._layout, layout)

    def advance(self, *, is_shown: bool = True) -> None:
        """Does the next round, if there is one."""
        following = next(self._rounds, None)
        self.agent, self.is_finished = following or self.agent, following is None
