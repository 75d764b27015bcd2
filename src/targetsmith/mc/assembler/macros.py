"""Macros as text: their parameters, the arguments of a use, and the body with those put in.

After `.altmacro`, an argument may also be `%expression` or `<text>`, and a parameter needs no
backslash. The readers of arguments are then given a way to evaluate.
"""

import re
from collections.abc import Callable
from typing import Final, NamedTuple

from targetsmith.mc.assembler.statements import STRING, Statement, rewritten
from targetsmith.support.errors import InputError

_KEYWORD: Final = re.compile(r"[\w.$]+(?=[ \t]*=(?!=))")
_TOKEN: Final = re.compile(rf"{STRING}|'(?:\\.|[^\\])'|[ \t]+|[\w.$]+|.")
_STRING: Final = re.compile(STRING)
_REFERENCE: Final = re.compile(r"\\(\(\)|[@+]|(\w+)[\w.$]*+)")
_BARE_REFERENCE: Final = re.compile(r"(?:\\|(?<![\w.$]))(\\?\(\)|(?<=\\)[@+]|(\w+)[\w.$]*+)&?")
_BRACKETED: Final = re.compile(r"<(?>!.|[^!>])*+>")
_OPERATORS: Final = "+-*/<>|&^=!~"

Evaluate = Callable[[Statement], int] | None


class Parameter(NamedTuple):
    name: str
    default: str
    is_required: bool
    takes_rest: bool


class Macro(NamedTuple):
    name: str
    parameters: tuple[Parameter, ...]
    body: list[Statement]


def read_argument(statement: Statement, evaluate: Evaluate = None) -> str:
    """Up to a comma, or to spaces that no operator is beside. Quotes around it are dropped."""
    if evaluate is not None:
        if statement.accept("%"):
            return str(evaluate(statement))
        bracketed = statement.match(_BRACKETED)
        if bracketed:
            return re.sub("!(.)", r"\1", bracketed[1:-1])
    statement.peek()
    text, start, depth = statement.text, statement.position, 0
    end = len(text)
    for token in _TOKEN.finditer(text, start):
        first = token[0][0]
        if first in "([":
            depth += 1
        elif first in ")]":
            depth = max(0, depth - 1)
        elif depth == 0 and first in ", \t":
            neighbours = text[token.start() - 1] + text[token.end() : token.end() + 1]
            if first == "," or not any(each in _OPERATORS for each in neighbours):
                end = token.start()
                break
    statement.position = end
    argument = text[start:end].rstrip(" \t")
    return argument[1:-1] if _STRING.fullmatch(argument) else argument


def read_parameters(statement: Statement) -> tuple[Parameter, ...]:
    parameters: dict[str, Parameter] = {}
    takes_rest = False
    statement.accept(",")
    while statement.peek():
        start, name = statement.position, statement.name()
        if takes_rest:
            raise statement.error("a parameter with :vararg must be the last", start)
        if name in parameters:
            raise statement.error(f"the macro already has a parameter '{name}'", start)
        qualifier = statement.name() if statement.accept(":") else ""
        if qualifier not in ("", "req", "vararg"):
            raise statement.error("the qualifier of a parameter is 'req' or 'vararg'", start)
        default, takes_rest = (
            read_argument(statement) if statement.accept("=") else "",
            qualifier == "vararg",
        )
        parameters[name] = Parameter(name, default, qualifier == "req", takes_rest)
        statement.accept(",")
    return tuple(parameters.values())


def read_arguments(statement: Statement, macro: Macro, evaluate: Evaluate) -> dict[str, str]:
    """The value of each parameter."""
    by_name = {parameter.name: parameter for parameter in macro.parameters}
    given: dict[str, str] = {}
    count = 0
    while statement.peek():
        start, keyword = statement.position, statement.match(_KEYWORD)
        if keyword in by_name:
            statement.expect("=")
            parameter = by_name[keyword]
        elif count < len(macro.parameters):
            statement.position, parameter = start, macro.parameters[count]
            count += 1
        else:
            raise statement.error(f"the macro '{macro.name}' takes no more arguments", start)
        given[parameter.name] = (
            statement.rest() if parameter.takes_rest else read_argument(statement, evaluate)
        )
        statement.accept(",")
    for parameter in macro.parameters:
        if not given.get(parameter.name):
            if parameter.is_required:
                raise InputError(f"the macro '{macro.name}' needs a value for '{parameter.name}'")
            given[parameter.name] = parameter.default
    return given


def grown_length(statement: Statement, values: dict[str, str], is_alternate: bool) -> int:
    """The most that `substitute` can make of it."""
    references = (_BARE_REFERENCE if is_alternate else _REFERENCE).findall(statement.text)
    lengths = [len(values.get(whole) or values.get(word, "")) for whole, word in references]
    return len(statement.text) + sum(lengths)


def substitute(
    statement: Statement, values: dict[str, str], comment: str, is_alternate: bool
) -> list[Statement]:
    """A backslash before anything but a key of `values` stays, for strings and inner macros."""

    def replace(match: re.Match[str]) -> str:
        if match[1] in values:
            return values[match[1]]
        if match[2] in values:
            return values[match[2]] + match[1][len(match[2]) :]
        return match[0]

    text = (_BARE_REFERENCE if is_alternate else _REFERENCE).sub(replace, statement.text)
    return [statement] if text == statement.text else rewritten(statement, text, comment)
