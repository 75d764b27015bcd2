"""Constraints and registers that clang does not know, from C.

Clang refuses them, and under a stand-in triple it would give registers' names another meaning. So
where a file turns out to have any, it is preprocessed, and each becomes something that every triple
takes: a constraint `r`, `m` or `i` by its kind, a clobber `cc`, a register variable a number. A tag
in the template leads back from the IR to what was written, through inlining and macros alike.
"""

import re
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.driver.c_places import with_written_lines
from targetsmith.driver.clang import ToolError, run_clang
from targetsmith.driver.preprocessed import ASM, Item, Preprocessed
from targetsmith.support.errors import InputError
from targetsmith.support.files import read_bytes
from targetsmith.support.source import decode, encode
from targetsmith.target.constraints import GENERIC
from targetsmith.target.model import FrontEnd
from targetsmith.target.target import Target

_REFUSAL: Final = re.compile(r"error: .*(constraint|register name|register '|inline asm)")
_NOT_GENERIC: Final = re.compile(
    rb'_register\.i|\basm [a-z ]*"[^"]*", "(?>[-=+&%*!|,0-9rminsX]|~\{memory\}|~\{cc\})*+[^"]'
)
_PREPROCESSED: Final = {"c": "cpp-output", "c++": "c++-cpp-output"}
_REWRITTEN_FLAGS: Final = (
    "-fno-color-diagnostics", "-Wno-gnu-line-marker", "-Wno-parentheses-equality",
    "-Wno-self-assign", "-Wno-tautological-compare", "-Wno-unused-value",
    "-Wno-constant-logical-operand",
)  # fmt: skip
"""Clang would not give these warnings for what a macro made, and can no longer tell."""
_NO_REGISTERS: Final = ("memory", "cc", "unwind")
_TAG: Final = "targetsmith-statement-"
_TAGGED: Final = re.compile(rf'"{_TAG}(\d+)-([^"]*)", "([^"]*)"')
_NAMED_REGISTER: Final = re.compile(r'^(!\d+ = !\{!")(\d+)("\})$', re.MULTILINE)
_CHECKSUM: Final = re.compile(r', checksumkind: CSK_\w+, checksum: "\w+"')
_PIECE: Final = re.compile(r"\[\w*\]|\{[^}]*\}|\d+|\*.?|#[^,]*|.", re.DOTALL)
_STAND_IN_REGISTERS: Final = 16
"""Clang takes a number for a register, and every triple has so many."""


def make_ir(
    target: Target, front_end: FrontEnd, flags: Sequence[str], path: str, text: bytes, sysroot: str
) -> bytes:
    """As `run_clang`, for flags that ask for IR and end with the language.

    Only a file that needs stand-ins runs clang again.
    """
    language = flags[-1]
    try:
        made = run_clang(front_end, flags, path, text, sysroot)
        if b"asm " not in made and b"_register" not in made:
            return made
        if target.constraints.front_end_is_own or not _NOT_GENERIC.search(made):
            return made
        flags = [*flags, "-w"]
    except ToolError as error:
        if not _REFUSAL.search(re.sub(r"\x1b\[[\d;]*m", "", error.message)):
            raise
    if language in _PREPROCESSED:
        text = run_clang(front_end, [*flags, "-E"], path, text, sysroot)
    elif path != "-":
        text = read_bytes(path)
    rewriter = _Rewriter(Preprocessed(path, decode(text)), target)
    flags = [*flags, *_REWRITTEN_FLAGS, "-x", _PREPROCESSED.get(language, language)]
    flags += ["-Xclang", "-main-file-name", "-Xclang", path]
    front_end, text = front_end._replace(header=""), encode(rewriter.text())
    made = run_clang(front_end, flags, "-", text, sysroot, with_written_lines)
    return encode(rewriter.restored(decode(made)))


class _Operand(NamedTuple):
    alternatives: list[list[str]]
    """The names of the constraints in each, without ties."""
    is_updated: bool
    register: str
    """That of the register variable which the operand may be."""


class _Statement(NamedTuple):
    operands: list[_Operand]
    clobbers: list[str]


class _Variable(NamedTuple):
    names: set[str]
    """The words of its declarator."""
    register: str
    depth: int


class _Rewriter:
    def __init__(self, source: Preprocessed, target: Target) -> None:
        self._source = source
        self._words = source.words
        self._target = target
        self._changes: dict[int, str] = {}
        """By the number of a token, what takes its place."""
        self._statements: list[_Statement] = []
        self._variables: list[_Variable] = []
        """Those in scope. In the end, the global ones."""
        declared = target.constraints
        self._is_own_triple = declared.front_end_is_own
        self._kinds = dict.fromkeys((*declared.registers, *declared.unavailable), "r")
        self._kinds |= dict.fromkeys(declared.immediates, "i") | dict.fromkeys(declared.memory, "m")
        self._registers = {name.lower() for each in target.registers for name in each.spellings}
        self._scan()

    # From C to stand-ins

    def _scan(self) -> None:
        depth, declarator = 0, None
        for index, word in enumerate(self._words):
            if word in ("{", "}", ";"):
                depth += (word == "{") - (word == "}")
                declarator = None
                while self._variables and self._variables[-1].depth > depth:
                    self._variables.pop()
            elif word == "register":
                declarator = index
            elif word in ASM:
                sections = self._source.sections(index)
                if len(sections) > 1:
                    self._statement(sections)
                elif sections and declarator is not None:
                    names = set(self._words[declarator:index])
                    self._variable(sections[0], names, depth)
                    declarator = index

    def _replace(self, run: Item, text: str) -> None:
        self._changes |= dict.fromkeys(run[1:], '""') | dict.fromkeys(run[:1], f'"{text}"')

    def _register(self, name: str) -> str:
        """Its name in the description, or nothing."""
        bare = name.lower().lstrip("%#").removeprefix(self._target.assembly.syntax.register_prefix)
        return bare if bare in self._registers else ""

    def _variable(self, label: list[Item], names: set[str], depth: int) -> None:
        run, name = self._source.string(label[0])
        if self._register(name) or not self._is_own_triple:
            self._replace(run, str(len(self._variables) % _STAND_IN_REGISTERS))
            self._variables.append(_Variable(names, self._register(name) or name, depth))

    def _statement(self, sections: list[list[Item]]) -> None:
        statement = _Statement([], [])
        for item in [item for section in sections[1:3] for item in section if item]:
            statement.operands.append(self._operand(item))
        for item in sections[3] if len(sections) > 3 else []:
            run, name = self._source.string(item)
            if self._register(name):
                statement.clobbers.append(self._register(name))
                self._replace(run, "cc")
            elif (
                run and name not in _NO_REGISTERS and not self._target.constraints.front_end_is_own
            ):
                message = f"'{self._target.name}' has no register '{name}'"
                raise InputError(message, self._source.place(run[0]))
        first = sections[0][0][0]
        self._changes[first] = f'"{_TAG}{len(self._statements)}-"{self._words[first]}'
        self._statements.append(statement)

    def _operand(self, item: Item) -> _Operand:
        run, text = self._source.string(item)
        alternatives: list[list[str]] = [[]]
        stand_in, position = "", 0
        while position < len(text):
            name = self._constraint_at(text, position)
            piece = _PIECE.match(text, position)
            assert piece is not None
            if name:
                alternatives[-1].append(name)
                stand_in += self._stand_in(name)
            else:
                alternatives += [[]] if piece[0] == "," else []
                stand_in += piece[0]
            position += len(name or piece[0])
        self._replace(run, stand_in)
        words = [self._words[index] for index in item]
        variable = next((each for each in reversed(words) if each.isidentifier()), "")
        pinned = [each.register for each in self._variables if variable in each.names]
        return _Operand(alternatives, text.startswith("+"), pinned[-1] if pinned else "")

    def _constraint_at(self, text: str, position: int) -> str:
        """The longest name that the description has, or else a letter."""
        names = [*self._kinds, *self._target.constraints.aliases]
        letter = text[position] if text[position].isalpha() and text[position].isascii() else ""
        return max([letter, *[name for name in names if text.startswith(name, position)]], key=len)

    def _stand_in(self, name: str) -> str:
        """An unknown one passes for a register, and the code generator then says what is wrong."""
        choices = self._target.constraints.aliases.get(name, (name,))
        return "".join([self._kinds.get(c) or (c if c in list(GENERIC) else "r") for c in choices])

    def text(self) -> str:
        return self._source.edited(self._changes)

    # From the IR back to what was written

    def restored(self, ir: str) -> str:
        def register(found: re.Match[str]) -> str:
            named = self._variables[int(found[2]) : int(found[2]) + 1]
            return f"{found[1]}{named[0].register}{found[3]}" if named else found[0]

        ir = _CHECKSUM.sub("", ir)  # which is that of the edited text
        return _NAMED_REGISTER.sub(register, _TAGGED.sub(self._restored_statement, ir))

    def _restored_statement(self, found: re.Match[str]) -> str:
        """Clang lists the operands, then an input for each `+`, then labels and clobbers."""
        statement, listed = self._statements[int(found[1])], found[3].split(",")
        operands = statement.operands + [each for each in statement.operands if each.is_updated]
        restored = [_restored(*pair) for pair in zip(listed, operands, strict=False)]
        restored += listed[len(operands) :] + [f"~{{{name}}}" for name in statement.clobbers]
        return f'"{found[2]}", "{",".join(filter(None, restored))}"'


def _restored(made: str, operand: _Operand) -> str:
    """Clang's own signs and ties stay, around the operand's names."""
    prefix = made[: len(made) - len(made.lstrip("=*&%"))]
    if "{" in made:
        return f"{prefix}{{{operand.register}}}" if operand.register else made
    if made.isdigit():
        return made
    alternatives: list[str] = []
    for theirs, names in zip(made.split("|"), operand.alternatives, strict=False):
        spelled = [name if len(name) == 1 else f"@{len(name)}{name}" for name in names]
        alternatives.append("".join(re.findall(r"\d+", theirs) + spelled))
    return prefix + "|".join(alternatives)
