"""No module imports itself through others. Late and `TYPE_CHECKING` imports count."""

import ast
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import clinterm


def import_graph(package):
    """For each module of the package in this folder, those of its modules that it imports."""
    files = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): path
        for path in package.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in files}
    graph = {}
    for name, path in files.items():
        imported = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                parents = name.split(".")[: -node.level] if node.level else []
                base = ".".join([*parents, *filter(None, [node.module])])
                members = {f"{base}.{alias.name}" for alias in node.names}
                imported |= {each if each in modules else base for each in members}
        graph[name.removesuffix(".__init__")] = imported & modules
    return graph


def cycle_in(package):
    try:
        TopologicalSorter(import_graph(package)).prepare()
    except CycleError as error:
        return error.args[1][::-1]
    return []


def test_there_is_no_import_cycle():
    cycle = cycle_in(Path(clinterm.__file__).parent)
    assert not cycle, " imports ".join(cycle)


def test_a_hidden_cycle_is_found(tmp_path):
    package = tmp_path / "p"
    package.mkdir()
    (package / "a.py").write_text("def late():\n    from p import b\n")
    (package / "b.py").write_text("if TYPE_CHECKING:\n    from .c import C\n")
    (package / "c.py").write_text("import os\n")
    assert cycle_in(package) == []
    (package / "c.py").write_text("import p.a\n")
    assert set(cycle_in(package)) == {"p.a", "p.b", "p.c"}
