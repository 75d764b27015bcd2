"""What passes as pure Python and fails only once mypyc has compiled it."""

import ast
import re

from oracles import ROOT

PACKAGE = ROOT / "src" / "targetsmith"
HOT = re.search(r'HOT_PACKAGES = "(.*)"', (ROOT / "setup.py").read_text())[1].split(",")
SOURCES = {path: path.read_text() for path in sorted(PACKAGE.rglob("*.py"))}


def is_compiled(path):
    return path.relative_to(PACKAGE).parts[0] in HOT and path.name != "__init__.py"


def nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def test_exceptions_of_different_types_have_different_names():
    """The name keeps the type that it has first."""
    found = []
    for path, text in SOURCES.items():
        if not is_compiled(path) or len(re.findall(r"except .* as ", text)) < 2:
            continue
        for function in nodes(ast.parse(text), ast.FunctionDef):
            types = {}
            for handler in nodes(function, ast.ExceptHandler):
                type = handler.name and ast.unparse(handler.type)
                if types.setdefault(handler.name, type) != type:
                    found.append(f"{path.relative_to(PACKAGE)}:{handler.lineno}")
    assert found == []


def test_no_interpreted_class_inherits_from_a_compiled_one():
    found = []
    for path, text in SOURCES.items():
        bases = set(re.findall(r"\w+", " ".join(re.findall(r"class \w+\((.*)\):", text))))
        for each in (
            nodes(ast.parse(text), ast.ImportFrom) if bases and not is_compiled(path) else []
        ):
            origin = PACKAGE.parent.joinpath(*each.module.split(".")).with_suffix(".py")
            if origin in SOURCES and is_compiled(origin):
                found += [(path.name, name.name) for name in each.names if name.name in bases]
    assert found == []
