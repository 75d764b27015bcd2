"""What passes as pure Python and fails only once mypyc has compiled it."""

import ast
import re

from oracles import ROOT

PACKAGE = ROOT / "src" / "targetsmith"
HOT = re.search(r'HOT_PACKAGES = "(.*)"', (ROOT / "setup.py").read_text())[1].split(",")
TREES = {path: ast.parse(path.read_text()) for path in sorted(PACKAGE.rglob("*.py"))}


def is_compiled(path):
    return path.relative_to(PACKAGE).parts[0] in HOT and path.name != "__init__.py"


def nodes(tree, kind):
    return [node for node in ast.walk(tree) if isinstance(node, kind)]


def test_exceptions_of_different_types_have_different_names():
    """The name keeps the type that it has first."""
    found = []
    for path in filter(is_compiled, TREES):
        for function in nodes(TREES[path], ast.FunctionDef):
            types = {}
            for handler in nodes(function, ast.ExceptHandler):
                type = handler.name and ast.unparse(handler.type)
                if types.setdefault(handler.name, type) != type:
                    found.append(f"{path.relative_to(PACKAGE)}:{handler.lineno}")
    assert found == []


def test_interpreted_classes_inherit_only_from_those_that_allow_it():
    closed = {
        (".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts), each.name)
        for path in filter(is_compiled, TREES)
        for each in nodes(TREES[path], ast.ClassDef)
        if not re.search("allow_interpreted_subclasses|native_class=False", ast.unparse(each))
    }
    found = []
    for path, tree in TREES.items():
        imports = [
            (each.module, n.name) for each in nodes(tree, ast.ImportFrom) for n in each.names
        ]
        names = {name for module, name in imports if (module, name) in closed}
        for each in [] if is_compiled(path) else nodes(tree, ast.ClassDef):
            if names.intersection(map(ast.unparse, each.bases)):
                found.append(f"{path.relative_to(PACKAGE)}:{each.lineno}")
    assert found == []
