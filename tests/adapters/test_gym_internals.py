"""Only `adapters/gym_*.py` name Gymnasium's private attributes."""

import ast
from pathlib import Path

import gymnasium as gym
from helpers import ROOT

PACKAGE, GYMNASIUM = ROOT / "gym_frozenq", Path(gym.__file__).parent
SOURCES = "core.py spaces/space.py vector/vector_env.py wrappers/common.py wrappers/rendering.py"


def nodes_of(text):
    return list(ast.walk(ast.parse(text)))


def is_on_self(node):
    return isinstance(node.value, ast.Name) and node.value.id == "self"


PRIVATE = {"_saved_kwargs"} | {
    node.attr
    for source in SOURCES.split()
    for node in nodes_of((GYMNASIUM / source).read_text(encoding="utf-8"))
    if isinstance(node, ast.Attribute) and is_on_self(node)
    if node.attr.startswith("_") and not node.attr.endswith("__")
}


def private_names_in(text):
    """An object's own attributes are left out: our classes may use the same names."""
    nodes = nodes_of(text)
    named = {x.attr for x in nodes if isinstance(x, ast.Attribute) and not is_on_self(x)}
    strings = {x.value for x in nodes if isinstance(x, ast.Constant)}  # as for getattr
    return (named | strings) & PRIVATE


def test_the_search_finds_them():
    code = "env._max_episode_steps, getattr(self.env, '_np_random'), self._has_reset, env._ours"
    assert private_names_in(code) == {"_max_episode_steps", "_np_random"}
    internals = (PACKAGE / "adapters/gym_internals.py").read_text(encoding="utf-8")
    assert private_names_in(internals) >= {"_max_episode_steps", "_cached_spec"}


def test_no_other_file_names_them():
    others = set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("adapters/gym_*.py"))
    others.remove(PACKAGE / "envs/gym_time_limit.py")
    found = {path: private_names_in(path.read_text(encoding="utf-8")) for path in others}
    assert {path: names for path, names in found.items() if names} == {}
