"""The directives for sections and symbols, as the GNU assembler has them."""

import re
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.statements import Statement
from targetsmith.mc.assembler.symbols import Symbols
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import MAX_ALIGNMENT
from targetsmith.mc.objects.sections import (
    BINDINGS,
    FLAG_LETTERS,
    SECTION_TYPES,
    SYMBOL_TYPES,
    VISIBILITIES,
    SectionHeader,
    section_named,
)
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE

_SECTION_NAME: Final = re.compile(r'[^\s,"\0]+')
_KIND: Final = re.compile(r'[@%"]?\w+"?')
_NUMBERED_KIND: Final = re.compile(r"[@%](?=[0-9])")
_COMMENT: Final = SectionHeader(".comment", elf.MERGE | elf.STRINGS, entry_size=1)
_RESERVED_TYPES: Final = (0, 2, 3, 4, 9, 11, 17, 18)
"""Those of the tables that the ELF writer makes itself."""


def check_power_of_two(alignment: int) -> None:
    if alignment & (alignment - 1):
        raise InputError("the alignment must be a power of two")


@final
class DirectiveReader:
    def __init__(self, output: Streamer, symbols: Symbols, reader: ExpressionReader) -> None:
        self._output = output
        self._symbols = symbols
        self._reader = reader
        self._has_comment = False
        self.handlers: dict[str, Callable[[Statement, str], None]] = {}
        self._handle(".text .data .bss .rodata .tdata .tbss .subsection", self._usual_section)
        self._handle(".section .pushsection", self._section)
        self._handle(".popsection .previous", self._earlier_section)
        self._handle(" ".join([*BINDINGS, *VISIBILITIES]), self._attribute)
        self._handle(".type", self._type)
        self._handle(".size", self._size)
        self._handle(".set .equ .equiv .eqv", self._set)
        self._handle(".weakref", self._weak_reference)
        self._handle(".comm .common .lcomm", self._common)
        self._handle(".ident", self._ident)

    def _handle(self, names: str, handler: Callable[[Statement, str], None]) -> None:
        for name in names.split():
            self.handlers[name] = handler

    def _usual_section(self, statement: Statement, directive: str) -> None:
        header = self._output.header if directive == ".subsection" else section_named(directive)
        self._output.section(header._replace(subsection=self._subsection(statement)))

    def _subsection(self, statement: Statement) -> int:
        if not statement.peek():
            return 0
        return self._reader.number(statement, "the subsection", 0, (1 << 31) - 1)

    def _section(self, statement: Statement, directive: str) -> None:
        header = section_named(statement.match(_SECTION_NAME) or statement.name())
        has_more, subsection = statement.accept(","), 0
        if has_more and directive == ".pushsection" and statement.peek() != '"':
            subsection, has_more = self._subsection(statement), statement.accept(",")
        if has_more:
            header = self._section_details(statement, header)
        if directive == ".pushsection":
            self._output.push_section()
        self._output.section(header._replace(subsection=subsection))

    def _section_details(self, statement: Statement, usual: SectionHeader) -> SectionHeader:
        statement.peek()
        start, flags, kind, entry_size = statement.position, usual.flags, usual.type, 0
        letters = statement.string().decode("latin-1")
        for letter in letters:
            if letter not in FLAG_LETTERS and letter not in "Go?":
                raise statement.error(f"unknown section flag '{letter}'", start)
            flags |= FLAG_LETTERS.get(letter, 0)
        if statement.accept(","):
            kind = self._section_type(statement)
        if flags & elf.MERGE:
            statement.expect(",")
            entry_size = self._reader.number(statement, "the entry size", 1, MAX_ALIGNMENT)
        linked_to, group = "", self._output.header.group if "?" in letters else ""
        if "o" in letters:
            statement.expect(",")
            linked_to = "" if statement.accept("0") else statement.name()
        if "G" in letters:
            statement.expect(",")
            group = statement.name()
        is_comdat, unique = "G" not in letters, NONE
        while statement.accept(","):
            if statement.accept("comdat"):
                is_comdat = True
            else:
                statement.expect("unique")
                statement.expect(",")
                unique = self._reader.number(statement, "the number", 0, (1 << 32) - 2)
        return SectionHeader(
            usual.name, flags, kind, entry_size, group if is_comdat else "", linked_to, unique
        )

    def _section_type(self, statement: Statement) -> int:
        if not statement.match(_NUMBERED_KIND):
            return self._kind(statement, SECTION_TYPES, "section")
        kind = self._reader.number(statement, "the type", 0, (1 << 32) - 1)
        if kind in _RESERVED_TYPES:
            raise InputError(f"only the assembler makes sections of the type {kind}")
        return kind

    def _kind(self, statement: Statement, kinds: dict[str, int], what: str) -> int:
        text = statement.match(_KIND)
        kind = kinds.get(text.strip('@%"'))
        if kind is None:
            listed = ", ".join([name for name in kinds if name.islower()])
            message = f"the type of a {what} is one of: {listed}"
            raise statement.error(message, statement.position - len(text))
        return kind

    def _earlier_section(self, statement: Statement, directive: str) -> None:
        if directive == ".previous":
            self._output.section(self._output.previous_header)
        else:
            self._output.pop_section()

    def _attribute(self, statement: Statement, directive: str) -> None:
        while True:
            name = statement.name()
            self._symbols.mentioned.add(name)
            if directive in BINDINGS:
                self._symbols.bind(name, BINDINGS[directive])
            else:
                self._output.visibility(name, VISIBILITIES[directive])
            if not statement.accept(","):
                return

    def _type(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.accept(",")
        self._output.symbol_type(name, self._kind(statement, SYMBOL_TYPES, "symbol"))

    def _size(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.expect(",")
        size, limit = self._reader.expression(statement), self._reader.address_limit
        if isinstance(size, int) and not 0 <= size <= limit:
            raise InputError(f"the size must be in the range [0, {limit}]")
        self._output.symbol_size(name, size)

    def _set(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.expect(",")
        start, value = statement.position, self._reader.expression(statement)
        if name == ".":
            self._output.advance_to(value, 0)
            return
        self._symbols.assign(name, value, directive in (".equiv", ".eqv"))
        if directive == ".eqv":
            self._symbols.formulas[name] = statement.text[start:]

    def _weak_reference(self, statement: Statement, directive: str) -> None:
        alias = statement.name()
        statement.expect(",")
        name = statement.name()
        self._symbols.assign(alias, Expression(name), only_once=True)
        self._symbols.weakly_named.append(name)

    def _common(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.expect(",")
        size = self._reader.number(statement, "the size", 0, self._reader.address_limit)
        alignment = self._reader.optional(statement, "the alignment", 1, MAX_ALIGNMENT)
        if alignment is None:
            alignment = min(size & -size, 16) or 1
        check_power_of_two(alignment)
        if directive == ".lcomm":
            self._output.binding(name, elf.LOCAL)
        self._output.common(name, size, alignment)

    def _ident(self, statement: Statement, directive: str) -> None:
        text = statement.string()
        self._output.push_section()
        self._output.section(_COMMENT)
        self._output.data((b"" if self._has_comment else b"\0") + text + b"\0")
        self._output.pop_section()
        self._has_comment = True
