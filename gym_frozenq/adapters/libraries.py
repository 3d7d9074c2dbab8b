"""The libraries that a copy of users' code shares with the program, because they only compute."""

import sys
from functools import cache

_PURE = """
    abc argparse.Namespace array bisect builtins cmath collections contextlib copy dataclasses
    decimal enum fractions functools heapq itertools json math numbers operator re reprlib
    statistics string types typing typing_extensions
    numpy scipy.linalg scipy.sparse scipy.spatial scipy.special
    gymnasium.core gymnasium.envs.classic_control gymnasium.envs.registration
    gymnasium.envs.toy_text gymnasium.spaces gymnasium.utils.ezpickle
    gymnasium.utils.record_constructor gymnasium.utils.seeding gymnasium.wrappers
    gym_frozenq.agents gym_frozenq.analysis.planning gym_frozenq.analysis.solving gym_frozenq.envs
    gym_frozenq.adapters.env_info gym_frozenq.adapters.gym_internals gym_frozenq.adapters.tables
    gym_frozenq.inspector.old_gym.classes gym_frozenq.inspector.old_gym.facades
    gym_frozenq.lake gym_frozenq.mdp gym_frozenq.wrappers.triggers
"""
# The parts of those that touch files, the screen or the whole process, or that draw unseen.
_IMPURE = {
    "builtins": "breakpoint compile eval exec globals input open print",
    "contextlib": "chdir redirect_stderr redirect_stdout",
    "numpy": """
        DataSource ctypeslib fromfile fromregex genfromtxt info load loadtxt memmap open_memmap
        random save savetxt savez savez_compressed set_printoptions setbufsize seterr seterrcall
    """,
    "scipy": "load_npz rand random random_array save_npz",
    "statistics": "NormalDist",
    "gymnasium": "make_vec namespace pprint_registry register rendering",
    "gym_frozenq": "load read_q save saving",
}


@cache
def is_pure(name: str) -> bool:
    """Whether a function or a class, given by its full name, is on the list.

    >>> is_pure("numpy.linalg.norm"), is_pure("numpy.save"), is_pure("sqlite3.connect")
    (True, False, False)
    """
    package, *parts = name.lstrip("_").split(".")  # as `_operator` stands behind `operator`
    is_listed = f"{name.lstrip('_')}.".startswith(tuple(f"{each}." for each in _PURE.split()))
    return is_listed and set(parts).isdisjoint(_IMPURE.get(package, "").split())


def full_name(thing: object) -> str:
    """Returns the module and the name of a function or a class."""
    scope = getattr(thing, "__globals__", None)  # `wraps` gives a function another's `__module__`
    module = scope.get("__name__") if scope else getattr(thing, "__module__", None)
    return f"{module}.{getattr(thing, '__qualname__', getattr(thing, '__name__', ''))}"


def version_of(name: str) -> str:
    """Returns the version of the library to which a full name belongs, if it has one."""
    return str(getattr(sys.modules.get(name.partition(".")[0]), "__version__", ""))
