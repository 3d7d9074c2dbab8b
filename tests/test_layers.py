import ast

import pytest
from helpers import ROOT

import gym_frozenq as fq

LAYERS = [
    {"cli", "__main__"},
    {"workflows"},
    {"observing", "interactive", "plot"},
    {"wrappers", "training"},
    {"agents", "analysis"},
    {"envs", "mdp", "adapters"},
    {"rendering", "formats"},
    {"lake"},
    {"checks", "progress"},
    {"locales"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "gym_frozenq"
MODULES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*.py"))
    if path != PACKAGE / "__init__.py"
]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("module", MODULES, ids=str)
def test_imports_point_down(module):
    depth = DEPTH[module.parts[0].removesuffix(".py")]
    for top, *rest in imports(PACKAGE / module):
        if top == "gym_frozenq":
            assert DEPTH.get(rest[0] if rest else None, 0) >= depth
        assert top != "gymnasium" or depth < DEPTH["rendering"]
        assert (
            top not in ("PIL", "pygame", "numba", "matplotlib", "imageio") or depth < DEPTH["lake"]
        )


def test_type_checkers_and_programs_see_the_same_public_names():
    declared = {name[-1] for name in imports(PACKAGE / "__init__.py") if name[0] == "gym_frozenq"}
    assert declared - {"register_lakes"} == {name for name in fq.__all__ if getattr(fq, name)}
