"""Imports point down, with no circle between folders or files."""

import ast
import graphlib

import pytest
from helpers import ROOT, lake, python

import gym_frozenq as fq

LAYERS = [
    {"__main__"},
    {"cli"},
    {"inspector", "lab"},
    {"training", "plot"},
    {"media"},
    {"wrappers"},
    {"agents", "analysis"},
    {"adapters"},
    {"envs"},
    {"mdp"},
    {"rendering", "formats"},
    {"lake"},
    {"checks", "progress"},
    {"locales"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}
PACKAGE = ROOT / "gym_frozenq"
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in sorted(PACKAGE.rglob("*.py"))
    if path != PACKAGE / "__init__.py"
}


def imports(path):
    """Also those inside functions and under TYPE_CHECKING, which only hide a circle."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def our_imports(module):
    for top, *rest in imports(FILES[module]):
        names = (".".join(rest[:length]) for length in range(len(rest), 0, -1))
        if top == "gym_frozenq" and (found := next(filter(FILES.get, names), None)):
            yield found


@pytest.mark.parametrize("module", FILES)
def test_imports_point_down(module):
    depth = DEPTH[module.partition(".")[0]]
    for top, *rest in imports(FILES[module]):
        if top == "gym_frozenq":
            assert DEPTH.get(rest[0] if rest else None, DEPTH["cli"]) >= depth
        assert top != "gymnasium" or depth < DEPTH["mdp"]
        assert (
            top not in ("PIL", "pygame", "numba", "matplotlib", "imageio") or depth < DEPTH["lake"]
        )


@pytest.mark.parametrize("unit", ["file", "folder"])
def test_there_is_no_circle(unit):
    def name(module):
        return module.partition(".")[0] if unit == "folder" else module

    graph = graphlib.TopologicalSorter()
    for module in FILES:
        graph.add(name(module), *{name(each) for each in our_imports(module)} - {name(module)})
    assert len(list(graph.static_order())) >= len(DEPTH)


def test_no_two_public_names_at_the_top_of_a_file_are_the_same():
    homes = {}
    for module, path in FILES.items():
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            targets = getattr(node, "targets", [getattr(node, "target", node)])
            parts = [part for target in targets for part in getattr(target, "elts", [target])]
            for name in {getattr(part, "id", getattr(part, "name", "_")) for part in parts}:
                homes.setdefault(name, []).append(module)
    assert {name: x for name, x in homes.items() if len(x) > 1 and name[0] != "_"} == {}


def test_each_name_in_the_stub_loads_and_is_exported_to_type_checkers():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text(encoding="utf-8"))
    exported = [node.asname for node in ast.walk(stub) if isinstance(node, ast.alias)]
    assert sorted(exported) == dir(fq) == [name for name in fq.__all__ if getattr(fq, name)]


def test_compiling_has_one_entry_point():
    outside = [each for each in FILES if not each.startswith("training.jit")]
    used = {name for each in outside for name in our_imports(each) if "jit" in name}
    assert used == {"training.jit"}


def test_only_an_agent_s_own_methods_use_its_private_attributes():
    agent = fq.QLearningAgent(lake())
    private = {name for name in dir(agent) if name[0] == "_" and name[-1] != "_"}
    assert "_q" in private
    reached = [
        (module, ast.unparse(node))
        for module, path in FILES.items()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Attribute) and node.attr in private
        if ast.unparse(node.value) != "self"
    ]
    assert reached == []


def test_training_on_a_lake_loads_no_code_for_drawing_files_or_probing():
    code = """import sys, gymnasium as gym, gym_frozenq as fq
for env in gym.make("FrozenQ/FrozenLake-v1"), gym.make("FrozenLake-v1"), fq.make_lake(["SFG"]):
    fq.train(env, fq.QLearningAgent(env), 20)
print(*sys.modules)"""
    loaded = set(python("-c", code).stdout.split())
    assert loaded.isdisjoint({"PIL", "pygame", "matplotlib", "numba"})
    ours = {name.removeprefix("gym_frozenq.") for name in loaded if "gym_frozenq." in name}
    folders = ("rendering.", "formats.", "media.", "wrappers.", "adapters.", "analysis.")
    assert {name for name in ours if name.startswith(folders)} <= {
        # These hold plain data, or wait for the first picture.
        *("rendering.scene", "rendering.display", "formats.tables", "formats.tables.shape"),
        *("adapters.env_info", "adapters.env_description", "analysis.history"),
        "adapters.observation_spaces",
        # These look at the env, and at which of its wrappers count episodes.
        *("adapters.gym_internals", "adapters.gym_wrappers", "adapters.code", "wrappers.episodes"),
    }
    assert "agents.q_learning" in ours and "agents.saving" not in ours


def test_lab_stays_the_function_when_its_folder_is_imported():
    code = "import gym_frozenq as fq, gym_frozenq.lab.window; print(fq.lab.__name__)"
    assert python("-c", code).stdout == "lab\n"
