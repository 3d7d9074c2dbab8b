"""Remakes the API reference from the docstrings: `python docs/make_api.py [FILE]`.

Signatures are copied from the source, because their reprs vary with Python's and NumPy's versions.
"""

import ast
import inspect
import re
import sys
import textwrap
from functools import cache
from pathlib import Path

import gym_frozenq as fq

INTRODUCTION = """\
# API reference

This page lists every public name, as you use it after `import gym_frozenq as fq`. It is made from
the docstrings by `python docs/make_api.py`, so change those and not this page.

In the signatures, `Env` is any Gymnasium environment, `PathLike` is a string or a `Path`, `Rate` is
a number or a [schedule](agents.md#schedules), and `Floats` and `Indices` are NumPy arrays."""
# The folders of the package that each part of the page covers.
PARTS = {
    "Lakes": ("envs", "lake"),
    "Agents and schedules": ("agents",),
    "Training": ("training",),
    "Analysis and planning": ("analysis",),
    "Tables and files": ("mdp", "adapters", "formats"),
    "Wrappers and animations": ("wrappers", "rendering", "media"),
    "Notebooks and scripts": ("lab", "inspector"),
    "Plots": ("plot",),
    "Languages": ("locales",),
}
PART_OF = {folder: part for part, folders in PARTS.items() for folder in folders}
PUBLIC = {
    **{name: getattr(fq, name) for name in fq.__all__ if name != "plot"},
    **{f"plot.{name}": getattr(fq.plot, name) for name in fq.plot.__all__},
}
# The package's own parts use these on each other. They may change, so the page sets them apart.
INTERNAL = {
    *(
        "can_skip_episodes",
        "episodes_to_skip",
        "skip_episodes",
        "as_estimate",
        "grow",
        "trained_on",
    ),
    *("as_plain", "from_plain", "is_within", "stake", "scene", "still_scene", "current_state"),
    *("agent_run", "turn", "refresh", "follow_edits", "env_rng_state"),
    *("spaces", "latest_terms", "use_arrays", "reseed"),
}
HEADINGS = {"Args": "Arguments"}
WIDTH = 100


@cache
def source_of(module):
    text = Path(sys.modules[module].__file__).read_text(encoding="utf-8")
    return text, {getattr(node, "name", None): node for node in ast.parse(text).body}


class Definition:
    """A function or a class, as it is written in its file."""

    def __init__(self, thing):
        self.text, nodes = source_of(thing.__module__)
        self.node, self.constants = nodes[thing.__name__], vars(sys.modules[thing.__module__])
        self.source = ast.get_source_segment(self.text, self.node)

    def written(self, node):
        text = " ".join(ast.get_source_segment(self.text, node).split())
        is_number = type(self.constants.get(text)) in (int, float)
        return str(self.constants[text]) if is_number else text

    def declared(self, name, annotation, default):
        text = name + (f": {self.written(annotation)}" if annotation else "")
        return text + (f" = {self.written(default)}" if default else "")

    def parameters(self, function):
        given = function.args
        ordered = [*given.posonlyargs, *given.args]
        defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults
        rows = [(x.arg, x.annotation, value) for x, value in zip(ordered, defaults, strict=True)]
        if given.vararg:
            rows.append((f"*{given.vararg.arg}", given.vararg.annotation, None))
        elif given.kwonlyargs:
            rows.append(("*", None, None))
        keywords = zip(given.kwonlyargs, given.kw_defaults, strict=True)
        rows += [(x.arg, x.annotation, value) for x, value in keywords]
        if given.kwarg:
            rows.append((f"**{given.kwarg.arg}", given.kwarg.annotation, None))
        return [self.declared(*row) for row in rows if row[0] not in ("self", "cls")]

    def result(self, function):
        returns = self.written(function.returns).strip('"')
        return "" if returns == "None" else f" -> {returns}"

    def methods(self):
        """Maps each name to its first definition, which for a property is the getter."""
        found = {}
        for node in self.node.body:
            if isinstance(node, ast.FunctionDef):
                found.setdefault(node.name, node)
        return found

    def fields(self):
        """Maps each name that the class's body declares to its annotation and its value."""
        found = {}
        for node in self.node.body:
            if isinstance(node, ast.AnnAssign) and "InitVar" not in self.written(node.annotation):
                is_hidden = node.value and self.written(node.value).startswith("field(")
                found[node.target.id] = (node.annotation, None if is_hidden else node.value)
            elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                found[node.targets[0].id] = (None, node.value)
            elif isinstance(node, ast.Assign):
                for target, value in zip(node.targets[0].elts, node.value.elts, strict=True):
                    found[target.id] = (None, value)
        return found


def sections_of(node):
    """Splits a docstring in Google's style into its sections. The opening text has the key ""."""
    opening, *rest = re.split(r"(?m)^(\w+):\n(?=    )", ast.get_docstring(node) or "")
    named = zip(rest[::2], rest[1::2], strict=True)
    return {"": opening.strip(), **{name: textwrap.dedent(text).strip() for name, text in named}}


def entries_of(section):
    lines = re.sub(r"\n +", " ", section).splitlines()
    return dict(line.split(": ", 1) for line in lines)


def paragraphs_of(sections):
    for name, text in sections.items():
        if name in ("Args", "Attributes", "Raises"):
            yield f"{HEADINGS.get(name, name)}:"
            yield "\n".join(f"- `{key}`: {told}" for key, told in entries_of(text).items())
            continue
        if name:
            yield f"{name}:"
        for paragraph in filter(None, text.split("\n\n")):
            yield f"```pycon\n{paragraph}\n```" if paragraph.startswith(">>>") else paragraph


def signature(name, parameters, result=""):
    line = f"fq.{name}({', '.join(parameters)}){result}"
    if len(line) > WIDTH:
        line = f"fq.{name}(\n" + "".join(f"    {each},\n" for each in parameters) + f"){result}"
    return f"```py\n{line}\n```"


def bullet(label, paragraphs):
    told = textwrap.indent("\n\n".join(paragraphs), "  ").strip()
    return f"- `{label}`" + (f": {told}" if told else "")


def describe_function(name, function):
    found = Definition(function)
    yield signature(name, found.parameters(found.node), found.result(found.node))
    yield from paragraphs_of(sections_of(found.node))


def constructor(name, own):
    """Yields the signature of a class that has one of its own, which a user could call."""
    for found in own:
        if "__init__" in found.methods():
            yield signature(name, found.parameters(found.methods()["__init__"]))
            return
    is_record = found.node.decorator_list or "NamedTuple" in map(found.written, found.node.bases)
    # A record with hidden fields is a result, which only the package makes.
    if is_record and not re.search(r"= field\(|InitVar|\n    _\w+:", found.source):
        fields = [(key, *rest) for key, rest in found.fields().items() if rest[0]]
        yield signature(name, [found.declared(*each) for each in fields])


def members(definitions):
    """Returns the lines for the public attributes and for the public methods, by name."""
    attributes, methods = {}, {}
    for found in reversed(definitions):
        section = sections_of(found.node).get("Attributes", "")
        told = {x: text for keys, text in entries_of(section).items() for x in keys.split(", ")}
        fields = found.fields()
        for key in {**told, **fields}:
            label = found.declared(key, *fields.get(key, (None, None)))
            attributes[key] = bullet(label, [told.get(key, "")])
        for key, node in found.methods().items():
            paragraphs = list(paragraphs_of(sections_of(node)))
            decorators = " ".join(map(found.written, node.decorator_list))
            if "property" in decorators:
                label = found.declared(key, node.returns, None)
                attributes[key] = bullet(label, paragraphs or [told.get(key, "")])
            else:
                label = f"{key}({', '.join(found.parameters(node))}){found.result(node)}"
                if "classmethod" in decorators:
                    label = f"{definitions[0].node.name}.{label}"
                methods[key] = bullet(label, paragraphs)
    return attributes, methods


def describe_class(name, kind):
    ours = [each for each in kind.__mro__ if each.__module__.startswith("gym_frozenq.")]
    parent = next((each for each in ours[1:] if each in PUBLIC.values()), None)
    # A base that has no entry of its own is described as a part of this class.
    own = [Definition(each) for each in ours if not parent or each not in parent.__mro__]
    yield from constructor(name, own)
    sections = sections_of(own[0].node)
    sections.pop("Attributes", None)
    for found in own[1:]:
        if "Args" in sections_of(found.node):
            sections.setdefault("Args", sections_of(found.node)["Args"])
    yield from paragraphs_of(sections)
    if parent:
        yield f"It inherits all that is not listed here from {link(parent.__name__)}."
    for heading, lines in zip(("Attributes:", "Methods:"), members(own), strict=True):
        public = [line for key, line in lines.items() if key[0] != "_" and key not in INTERNAL]
        if public:
            yield from (heading, "\n".join(public))
    if internal := [key for lines in members(own) for key in lines if key in INTERNAL]:
        yield "These are for the package's own use, and may change:"
        yield "\n".join(f"- `{key}`" for key in internal)


def title(name):
    # An anchor has no capitals, so only the word keeps `Sweep` apart from `sweep`.
    return f"class fq.{name}" if inspect.isclass(PUBLIC[name]) else f"fq.{name}"


def link(name):
    return f"[`{name}`](#{title(name).lower().replace('.', '').replace(' ', '-')})"


def page():
    parts = {part: [] for part in PARTS}
    for name in sorted(PUBLIC, key=lambda name: (inspect.isclass(PUBLIC[name]), name)):
        folder = "plot" if name.startswith("plot.") else PUBLIC[name].__module__.split(".")[1]
        parts[PART_OF[folder]].append(name)
    rows = [f"| {part} | {', '.join(map(link, names))} |" for part, names in parts.items()]
    yield from (INTRODUCTION, "\n".join(["| Part | Names |", "|---|---|", *rows]))
    for part, names in parts.items():
        yield f"## {part}"
        for name in names:
            describe = describe_class if inspect.isclass(PUBLIC[name]) else describe_function
            yield f"### {title(name)}"
            yield from describe(name, PUBLIC[name])


if __name__ == "__main__":
    path = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).with_name("api.md")
    path.write_text("\n\n".join(page()) + "\n", encoding="utf-8")
