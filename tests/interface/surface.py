"""All that users' scripts, makefiles and descriptions may rely on, as plain data.

An entry is a signature, as a list such as `["path", "level='2'", "*", "lazy=False"]`, or else a
dictionary of names, each with what must stay true of it. Python's signatures are read from the
source, since the compiled build does not keep their defaults.
"""

import ast
import re
from argparse import ArgumentParser
from contextlib import suppress
from functools import cache
from importlib import import_module
from unittest import mock

from interface import manual
from oracles import ROOT

from targetsmith import tablegen
from targetsmith.cli.main import COMMANDS
from targetsmith.cli.options import Command

SOURCE = ROOT / "src"
INCLUDE = SOURCE / "targetsmith" / "include"


@cache
def commands():
    """The flags of each command."""
    found = {}
    for name in COMMANDS:
        module = import_module(f"targetsmith.cli.{name}")
        tables = [each for each in vars(module).values() if isinstance(each, Command)]
        for table in tables:
            found[table.name] = {option.name: _form(option) for option in table.options}
        if not tables:
            found[name] = _argparse_flags(module)
    return found


def _form(option):
    if option.takes_value:
        return "value"
    return "prefix" if option.is_family else "switch" if option.is_switch else ""


def _argparse_flags(module):
    stop = mock.patch.object(ArgumentParser, "parse_args", autospec=True, side_effect=SystemExit)
    with stop as parse, suppress(SystemExit):
        module.main([])
    actions = parse.call_args.args[0]._actions
    return {flag: "value" * (each.nargs != 0) for each in actions for flag in each.option_strings}


@cache
def packages():
    """The public names of each package that has any."""
    found = {}
    for path in sorted(SOURCE.glob("targetsmith/**/__init__.py")):
        if "__all__" in path.read_text():
            name = ".".join(path.parent.relative_to(SOURCE).parts)
            found[name] = import_module(name).__all__
    return found


@cache
def python():
    found = {}
    for package, names in packages().items():
        found[package] = dict.fromkeys(names, "")
        for name in names:
            getattr(import_module(package), name)
            module, node = _definition(package, name)
            if isinstance(node, ast.FunctionDef):
                found[f"{package}.{name}()"] = _signature(module, node)
            elif isinstance(node, ast.ClassDef):
                found |= _class(f"{package}.{name}", module, node)
    return found


@cache
def _syntax(module):
    path = SOURCE.joinpath(*module.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return ast.parse(path.read_text())


def _definition(module, name):
    """The module that defines a name, and its `def` or `class` there, if it has one."""
    for node in _syntax(module).body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name == name:
            return module, node
    for node in ast.walk(_syntax(module)):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("targetsmith"):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    return _definition(node.module, alias.name)
    return module, None


def _parameter(module, name, default):
    if default is None:
        return name
    value = eval(ast.unparse(default), vars(import_module(module)))
    is_plain = value is None or type(value) in (bool, int, float, str, bytes, tuple)
    return f"{name}={value!r}" if is_plain else f"{name}={type(value).__name__}()"


def _signature(module, function):
    arguments = function.args
    names = [each.arg for each in arguments.posonlyargs + arguments.args]
    defaults = [None] * (len(names) - len(arguments.defaults)) + arguments.defaults
    pairs = [
        *zip(names, defaults, strict=True),
        (f"*{arguments.vararg.arg}" if arguments.vararg else "*", None),
        *zip([each.arg for each in arguments.kwonlyargs], arguments.kw_defaults, strict=True),
    ]
    found = [_parameter(module, name, default) for name, default in pairs if name != "self"]
    if arguments.kwarg:
        typed = re.search(r"Unpack\[(\w+)\]", ast.unparse(arguments.kwarg.annotation))
        keys = _fields(_definition(module, typed[1])[1]) if typed else []
        found += [f"{key.target.id}=..." for key in keys] or [f"**{arguments.kwarg.arg}"]
    return found[:-1] if found[-1] == "*" else found


def _fields(node):
    return [each for each in node.body if isinstance(each, ast.AnnAssign)]


def _class(title, module, node):
    """A record's fields are public, and so are the other members that the docs name with it."""
    text = manual.passages_with(node.name)
    described = {re.match(r"\w*", each)[0] for each in re.findall(r"`([^`]+)`", text)}
    is_made_by_users = f"`{node.name}(" in text
    found, members = {}, {}
    if "NamedTuple" in map(ast.unparse, node.bases):
        found[f"{title}()"] = [_parameter(module, f.target.id, f.value) for f in _fields(node)]
    else:
        members = {field.target.id: "" for field in _fields(node)}
    for method in [each for each in node.body if isinstance(each, ast.FunctionDef)]:
        if method.name == "__init__":
            members |= dict.fromkeys(re.findall(r"self\.(\w+)(?::.*)? = ", ast.unparse(method)), "")
            if is_made_by_users:
                found[f"{title}()"] = _signature(module, method)
        elif method.decorator_list:
            members[method.name] = ""
        elif method.name in described:
            found[f"{title}.{method.name}()"] = _signature(module, method)
    if members := {name: "" for name in members if name in described}:
        found[title] = members
    return found


@cache
def prelude():
    path = ROOT / "tests" / "interface" / "prelude.td"
    return tablegen.load(path, [INCLUDE])


def own_fields(described):
    """Those that a class declares, and does not inherit."""
    inherited = {field for base in described.classes for field in prelude().classes[base].fields}
    return [field for field in described.fields if field not in inherited and ":" not in field]


@cache
def descriptions():
    records = prelude()
    found = {"def": {record.name: "" for record in records if not record.is_anonymous}}
    for name, described in records.classes.items():
        found[f"class {name}<>"] = [_template_argument(each) for each in described.parameters]
        if fields := own_fields(described):
            found[f"class {name}"] = {field: described.field_type(field) for field in fields}
    return found


def _template_argument(parameter):
    name = str(parameter.variable).rpartition(":")[2]
    return name if str(parameter.default) == "?" else f"{name}={parameter.default}"


def everything():
    flags = {f"targetsmith {name}": flags for name, flags in commands().items()}
    return flags | python() | descriptions()
