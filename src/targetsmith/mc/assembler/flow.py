"""Which statement comes next: macros, repetition, conditions and included files.

Statements come from a stack of frames, each a file or one pass over a body. Nothing here recurses,
and all that is made beyond the file's own text counts against two limits.
"""

import os
import re
from collections.abc import Callable, Sequence
from typing import Final, final

from targetsmith.mc.assembler import macros
from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.macros import Macro
from targetsmith.mc.assembler.statements import (
    INCLUDED,
    LABEL,
    Mark,
    Statement,
    Text,
    split_statements,
)
from targetsmith.mc.assembler.symbols import Symbols
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, decode

MAX_DEPTH: Final = 1000
MAX_DEEP_USES: Final = 1 << 14
DEEP: Final = 8
"""Only a recursion gets further down than this, and one that branches would take long to fail."""
MAX_STATEMENTS: Final = 1 << 20
MAX_CHARACTERS: Final = 1 << 26

_LARGEST: Final = (1 << 63) - 1
_HEAD: Final = re.compile(rf"(?>{LABEL})*+[ \t]*(\.\w+)")
_UP_TO_COMMA: Final = re.compile(r"""(?>"[^"]*"|'[^']*'|[^,])*+""")
_LOCAL: Final = re.compile(r"[ \t]*+local[ \t]([\w \t,]*+)\Z", re.IGNORECASE)
_REPETITIONS: Final = (".rept", ".rep", ".irp", ".irpc")
_SIGNS: Final = {
    ".if": (-1, 1), ".elseif": (-1, 1), ".ifne": (-1, 1), ".ifeq": (0,), ".ifgt": (1,),
    ".ifge": (0, 1), ".iflt": (-1,), ".ifle": (-1, 0),
}  # fmt: skip
"""The signs of a number for which each condition holds."""
_OPPOSITES: Final = {
    ".ifndef": ".ifdef", ".ifnotdef": ".ifdef", ".ifnb": ".ifb", ".ifnc": ".ifc", ".ifnes": ".ifeqs"
}  # fmt: skip


@final
class _Frame:
    def __init__(self, statements: list[Statement], caller: Mark | None, is_macro: bool) -> None:
        self.statements = statements
        self.index = 0
        self.caller = caller
        self.is_macro = is_macro
        self.repeats = 0
        """How many passes are left after this one."""
        self.passes = 1
        """How often it runs in all, with the repetitions around it."""
        self.conditions = 0
        """How many were open at its start."""


@final
class _Condition:
    def __init__(self, mark: Mark, is_done: bool) -> None:
        self.mark = mark
        self.is_done = is_done
        """No further branch of it is taken."""
        self.has_else = False
        self.is_taken = False


def find_file(name: str, statement: Statement, folders: Sequence[str]) -> str:
    """In the working folder, in the listed ones, and beside the file that names it."""
    for folder in ["", *folders, os.path.dirname(statement.place(0).path)]:
        path = os.path.join(folder, name)
        if "\0" not in path and os.path.isfile(path):
            return path if path != "-" else os.path.join(".", path)
    raise InputError(f"cannot find the file '{name}'")


@final
class Flow:
    def __init__(
        self, symbols: Symbols, reader: ExpressionReader, comment: str, folders: Sequence[str]
    ) -> None:
        self.macros: dict[str, Macro] = {}
        self.may_redefine = False
        self.is_alternate = False
        self.macro_count = 0
        self.caller: Mark | None = None
        """What led to the current statement."""
        self.is_exhausted = False
        """Whether a limit was reached, after which no pass may go on."""
        self._symbols = symbols
        self._reader = reader
        self._comment = comment
        self._folders = folders
        self._frames: list[_Frame] = []
        self._conditions: list[_Condition] = []
        self._is_skipping = False
        self._uses: dict[str, int] = {}
        self._deep_uses = 0
        self._statements = 0
        self._characters = 0
        self._files: dict[str, list[Statement]] = {}
        self.handlers: dict[str, Callable[[Statement, str], None]] = {
            ".macro": self._define,
            ".altmacro": self._syntax,
            ".noaltmacro": self._syntax,
            ".purgem": self._purge,
            ".exitm": self._exit,
            ".include": self._include,
            ".end": self._end,
            ".endif": self._end_condition,
        }
        for name in _REPETITIONS:
            self.handlers[name] = self._repeat
        for name in (".endr", ".endm", ".endmacro"):
            self.handlers[name] = self._stray_end
        for name in [*_SIGNS, *_OPPOSITES, *_OPPOSITES.values()]:
            self.handlers[name] = self._if
        self.handlers[".else"] = self.handlers[".elseif"] = self._else

    def inherit(self, other: "Flow") -> None:
        """Go on from where another stands, without changing it."""
        self.macros, self.macro_count = other.macros.copy(), other.macro_count
        self.may_redefine, self.is_alternate = other.may_redefine, other.is_alternate
        self._uses = other._uses.copy()

    def start(self, statements: list[Statement]) -> None:
        self._frames, self._conditions = [_Frame(statements, None, False)], []
        self._is_skipping = False
        self._statements = self._characters = 0

    def next_statement(self) -> Statement | None:
        """Of those that a condition rules out, only the directives of conditions."""
        while self._frames:
            frame = self._frames[-1]
            if frame.index == len(frame.statements):
                if frame.repeats:
                    frame.index, frame.repeats = 0, frame.repeats - 1
                else:
                    self._frames.pop()
                continue
            statement = frame.statements[frame.index]
            frame.index += 1
            self.caller, statement.position = frame.caller, 0
            if not self._is_skipping:
                return statement
            head = _HEAD.match(statement.lower)
            if head is not None and head[1] in self.handlers:
                if head[1].startswith((".if", ".else", ".endif")):
                    statement.position = head.start(1)
                    return statement
        return None

    def check_closed(self) -> None:
        if self._conditions:
            raise self._conditions[-1].mark.locate(InputError("this condition has no .endif"))

    def call(self, macro: Macro, statement: Statement, mark: Mark) -> None:
        """The statement has been read up to the arguments."""
        self._deep_uses = self._deep_uses + 1 if len(self._frames) > DEEP else 0
        if self._deep_uses > MAX_DEEP_USES:
            raise self._limit(f"a recursion uses macros more than {MAX_DEEP_USES} times")
        values = macros.read_arguments(statement, macro, self._evaluator())
        uses = self._uses.get(macro.name, 0)
        values.update({"()": "", "@": str(self.macro_count), "+": str(uses)})
        self.macro_count, self._uses[macro.name] = self.macro_count + 1, uses + 1
        mark.what = f"in the macro '{macro.name}', used here"
        body = self._without_locals(macro.body, values) if self.is_alternate else macro.body
        self._push(_Frame(self._substituted(body, values), mark, True))

    def _syntax(self, statement: Statement, directive: str) -> None:
        self.is_alternate = directive == ".altmacro"

    def _evaluator(self) -> macros.Evaluate:
        return self._number if self.is_alternate else None

    def _number(self, statement: Statement) -> int:
        return self._reader.number(statement, "the value", -_LARGEST - 1, _LARGEST)

    def _without_locals(self, body: list[Statement], values: dict[str, str]) -> list[Statement]:
        """Each name after `LOCAL` becomes a parameter, whose value is a new label."""
        rest = []
        for statement in body:
            found = _LOCAL.match(statement.text)
            if found is None:
                rest.append(statement)
                continue
            self._charge(1, len(statement.text))
            for name in found[1].replace(",", " ").split():
                values[name] = self._symbols.private(f"local{self.macro_count}_{name}")
        return rest

    def _push(self, frame: _Frame) -> None:
        if len(self._frames) > MAX_DEPTH:
            raise self._limit(f"macros, repetitions and files nest more than {MAX_DEPTH} deep")
        frame.conditions = len(self._conditions)
        self._frames.append(frame)

    def _limit(self, message: str) -> InputError:
        self.is_exhausted = True
        return InputError(message)

    def _charge(self, statements: int, characters: int) -> None:
        self._statements += statements
        self._characters += characters
        what = "macros, repetitions and included files make more than"
        if self._statements > MAX_STATEMENTS:
            raise self._limit(f"{what} {MAX_STATEMENTS} statements")
        if self._characters > MAX_CHARACTERS:
            raise self._limit(f"{what} {MAX_CHARACTERS} characters")

    def _charge_body(self, body: list[Statement], times: int) -> None:
        self._charge(times * len(body), times * sum([len(each.text) for each in body]))

    def _substituted(self, body: list[Statement], values: dict[str, str]) -> list[Statement]:
        self._charge(1, 0)
        self._charge_body(body, 1)
        result: list[Statement] = []
        for statement in body:
            if self.is_alternate or "\\" in statement.text:
                length = macros.grown_length(statement, values, self.is_alternate)
                self._charge(0, length - len(statement.text))
                parts = macros.substitute(statement, values, self._comment, self.is_alternate)
                self._charge(len(parts) - 1, 0)
                result += parts
            else:
                result.append(statement)
        return result

    def _body(self, openers: tuple[str, ...], closers: tuple[str, ...]) -> list[Statement]:
        """Read the statements up to the matching end, and any labels before that."""
        frame, depth = self._frames[-1], 1
        start = frame.index
        for index in range(start, len(frame.statements)):
            last = frame.statements[index]
            head = _HEAD.match(last.lower)
            if head is None:
                continue
            depth += 1 if head[1] in openers else -1 if head[1] in closers else 0
            if depth == 0:
                frame.index, labels = index + 1, last.text[: head.start(1)]
                ending = Statement(last.home, last.offset, labels, last.is_rewritten)
                return frame.statements[start:index] + ([ending] if labels.strip() else [])
        frame.index = len(frame.statements)
        raise InputError(f"this has no {closers[0]}")

    def _stray_end(self, statement: Statement, directive: str) -> None:
        raise InputError(f"there is no {'.rept' if directive == '.endr' else '.macro'} before this")

    def _define(self, statement: Statement, directive: str) -> None:
        body = self._body((".macro",), (".endm", ".endmacro"))
        name = statement.name()
        if name.lower() in self.macros and not self.may_redefine:
            raise InputError(f"the macro '{name}' is already defined")
        self.macros[name.lower()] = Macro(name, macros.read_parameters(statement), body)

    def _purge(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        if self.macros.pop(name.lower(), None) is None and not self.may_redefine:
            raise InputError(f"there is no macro '{name}'")

    def _exit(self, statement: Statement, directive: str) -> None:
        if not any(frame.is_macro for frame in reversed(self._frames)):
            raise InputError("this is not in a macro")
        while not self._frames[-1].is_macro:
            self._frames.pop()
        del self._conditions[self._frames.pop().conditions :]

    def _end(self, statement: Statement, directive: str) -> None:
        self._frames, self._conditions = [], []

    def _repeat(self, statement: Statement, directive: str) -> None:
        body = self._body(_REPETITIONS, (".endr",))
        if not directive.startswith(".irp"):
            count = self._reader.number(statement, "the count", 0, _LARGEST)
            if not any("\\+" in each.text for each in body):
                self._repeat_alike(body, count)
                return
            self._charge_body(body, count)
            rounds = [{"+": str(number)} for number in range(count)]
        else:
            name = statement.name()
            statement.accept(",")
            values = []
            while statement.peek():
                values.append(macros.read_argument(statement, self._evaluator()))
                statement.accept(",")
            values = list("".join(values)) if directive == ".irpc" else values
            rounds = [{name: each, "()": "", "+": str(n)} for n, each in enumerate(values or [""])]
        made = [
            each for values_of_round in rounds for each in self._substituted(body, values_of_round)
        ]
        self._push(_Frame(made, self.caller, False))

    def _repeat_alike(self, body: list[Statement], count: int) -> None:
        if not (count and body):
            return
        frame = _Frame(body, self.caller, False)
        frame.repeats = count - 1
        if not self._conditions:  # then the passes still to come will do the same
            frame.passes = self._frames[-1].passes * count
        if frame.passes * len(body) > MAX_STATEMENTS:
            self._charge_body(body, frame.passes)
        self._charge_body(body, count)
        self._push(frame)

    def _include(self, statement: Statement, directive: str) -> None:
        mark = Mark(statement, self.caller, INCLUDED)
        path = find_file(decode(statement.string()), statement, self._folders)
        if path not in self._files:
            self._charge(0, os.path.getsize(path))
            source = Source.read(path)
            self._files[path] = split_statements(Text(source), self._comment)
            self._symbols.survey(source.text)
        self._charge_body(self._files[path], 1)
        self._push(_Frame(self._files[path], mark, False))

    def _if(self, statement: Statement, directive: str) -> None:
        mark = Mark(statement, self.caller)
        mark.position -= len(directive)
        self._conditions.append(_Condition(mark, self._is_skipping))
        self._choose(statement, directive)

    def _else(self, statement: Statement, directive: str) -> None:
        if not self._conditions or self._conditions[-1].has_else:
            raise InputError(f"there is no open .if for this {directive}")
        self._conditions[-1].has_else = directive == ".else"
        self._choose(statement, directive)

    def _choose(self, statement: Statement, directive: str) -> None:
        condition = self._conditions[-1]
        condition.is_taken, self._is_skipping = False, True
        if condition.is_done:
            statement.rest()
        elif directive == ".else" or self._holds(statement, directive):
            condition.is_done = condition.is_taken = True
            self._is_skipping = False

    def _end_condition(self, statement: Statement, directive: str) -> None:
        if not self._conditions:
            raise InputError("there is no .if before this")
        self._conditions.pop()
        self._is_skipping = bool(self._conditions) and not self._conditions[-1].is_taken

    def _holds(self, statement: Statement, directive: str) -> bool:
        if directive in _OPPOSITES:
            return not self._holds(statement, _OPPOSITES[directive])
        if directive in _SIGNS:
            value = self._number(statement)
            return (value > 0) - (value < 0) in _SIGNS[directive]
        if directive == ".ifdef":
            return self._symbols.is_defined(statement.name())
        if directive == ".ifb":
            return not statement.rest()
        if directive == ".ifeqs":
            first = statement.string()
            statement.expect(",")
            return first == statement.string()
        text = statement.match(_UP_TO_COMMA).rstrip(" \t")
        statement.expect(",")
        return text.strip("'") == statement.rest().strip("'")
