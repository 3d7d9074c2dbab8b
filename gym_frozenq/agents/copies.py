"""The one way in which the package copies an agent that is to go on learning."""

import copy
from collections.abc import Iterable
from typing import TypeVar

_Agent = TypeVar("_Agent")


def copy_agent(agent: _Agent, shared: Iterable[object]) -> _Agent:
    """Returns a deep copy, in which the `shared` objects, such as an env, are not copied."""
    return copy.deepcopy(agent, {id(each): each for each in shared})
