"""The directives for call frames and source lines, and the lines of an assembly file itself."""

import os
import re
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.statements import Statement
from targetsmith.mc.dwarf import entries, units
from targetsmith.mc.dwarf.entries import FrameRule, SourceFile, SourceLine
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import Source
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

_LARGEST: Final = (1 << 32) - 1
_LARGEST_OFFSET: Final = (1 << 63) - 1
_NUMBERED_FILE: Final = re.compile(r"(?:^|[;:])[ \t]*+\.file[ \t]+[0-9]", re.MULTILINE)
_MD5: Final = re.compile(r"0[xX][0-9a-fA-F]{1,32}\b")
_ZERO_VIEW: Final = re.compile(r"-?0\b")
_DIGITS: Final = "0123456789"
_ASSEMBLY_LANGUAGE: Final = 0x8001


@final
class DebugDirectives:
    def __init__(self, target: Target, output: Streamer, reader: ExpressionReader) -> None:
        self._target = target
        self._output = output
        self._reader = reader
        self._is_statement = True
        self.handlers: dict[str, Callable[[Statement, str], None]] = {
            ".file": self._file,
            ".loc": self._line,
        }
        for kind in entries.OPERANDS:
            self.handlers[".cfi_" + kind] = self._rule

    def _rule(self, statement: Statement, directive: str) -> None:
        rule = FrameRule(directive.removeprefix(".cfi_"))
        operands = entries.OPERANDS[rule.kind]
        for index, letter in enumerate(operands):
            if rule.number == entries.OMITTED and operands[0] == "e":
                break
            if index:
                statement.expect(",")
            self._operand(statement, rule, letter)
        self._output.debug(rule)
        if rule.kind in (entries.RESTORE, entries.UNDEFINED):
            while statement.accept(","):
                self._output.debug(FrameRule(rule.kind, self._register(statement)))

    def _operand(self, statement: Statement, rule: FrameRule, letter: str) -> None:
        reader = self._reader
        if letter == "r":
            rule.register = self._register(statement)
        elif letter == "o":
            rule.number = self._register(statement)
        elif letter == "n":
            rule.number = reader.number(statement, "the offset", -_LARGEST_OFFSET, _LARGEST_OFFSET)
        elif letter == "e":
            rule.number = self._encoding(statement)
        elif letter == "s":
            rule.text = statement.name() if rule.kind == entries.LABEL else self._symbol(statement)
        elif letter == "d":
            data = [reader.number(statement, "a byte", -128, 255)]
            while statement.accept(","):
                data.append(reader.number(statement, "a byte", -128, 255))
            rule.data = bytes([byte & 0xFF for byte in data])
        elif rule.kind == entries.SECTIONS:
            rule.text = _sections(statement)
        elif statement.accept(entries.SIMPLE):
            rule.text = entries.SIMPLE

    def _register(self, statement: Statement) -> int:
        statement.peek()
        start, number = statement.position, self._reader.register(statement)
        if number == NONE:
            return self._reader.number(statement, "a register's number", 0, _LARGEST)
        if self._target.registers[number].dwarf_number == NONE:
            raise statement.error("the description gives this register no DWARF number", start)
        return self._target.registers[number].dwarf_number

    def _encoding(self, statement: Statement) -> int:
        statement.peek()
        start, encoding = statement.position, self._reader.number(statement, "the encoding", 0, 255)
        form = encoding & ~(entries.PC_RELATIVE | entries.INDIRECT)
        if form not in entries.POINTER_SIZES and encoding != entries.OMITTED:
            raise statement.error(f"the pointer encoding {encoding:#x} is not supported", start)
        return encoding

    def _symbol(self, statement: Statement) -> str:
        statement.peek()
        start, value = statement.position, self._reader.expression(statement)
        if isinstance(value, Expression) and not value.addend and not value.minus:
            if value.transform == NONE:
                return value.symbol
        raise statement.error("expected a symbol", start)

    def _file(self, statement: Statement, directive: str) -> None:
        if statement.peek() == '"':
            self._output.source_file(_path(statement))
            return
        number = self._reader.number(statement, "the file's number", 0, _LARGEST)
        file = SourceFile(number, "", _path(statement))
        if statement.peek() == '"':
            file.directory, file.name = file.name, _path(statement)
        while statement.peek():
            if statement.accept("source"):
                file.text = statement.string()
                continue
            digits = statement.match(_MD5) if statement.accept("md5") else ""
            if not digits:
                raise statement.error("expected 'md5' and 128 bits in hexadecimal, or 'source'")
            file.md5 = int(digits, 16)
        self._output.debug(file)

    def _line(self, statement: Statement, directive: str) -> None:
        line = SourceLine(self._count(statement), 0, 0, 0)
        if statement.peek() and statement.peek() in _DIGITS:
            line.line = self._count(statement)
        if statement.peek() and statement.peek() in _DIGITS:
            line.column = self._count(statement)
        while statement.peek():
            self._line_option(statement, line)
        line.flags |= entries.IS_STATEMENT if self._is_statement else 0
        self._output.debug(line)

    def _line_option(self, statement: Statement, line: SourceLine) -> None:
        start, word = statement.position, statement.name()
        if word in entries.LINE_FLAGS:
            line.flags |= entries.LINE_FLAGS[word]
        elif word == "is_stmt":
            self._is_statement = self._reader.number(statement, word, 0, 1) == 1
        elif word == "isa":
            line.isa = self._count(statement)
        elif word == "discriminator":
            line.discriminator = self._count(statement)
        elif word == "view":
            zero = statement.match(_ZERO_VIEW)
            line.view = statement.name() if not zero else "" if zero == "0" else zero
        else:
            raise statement.error(f".loc has no option '{word}'", start)

    def _count(self, statement: Statement) -> int:
        return self._reader.number(statement, "the number", 0, _LARGEST)


def _path(statement: Statement) -> str:
    return statement.string().partition(b"\0")[0].decode("utf-8", "surrogateescape")


def _sections(statement: Statement) -> str:
    names: list[str] = []
    while statement.peek() and (not names or statement.accept(",")):
        names.append(statement.name())
        if names[-1] not in (entries.EH_FRAME, entries.DEBUG_FRAME):
            raise InputError(f"call frames in '{names[-1]}' are not supported")
    return ", ".join(names)


def has_own_lines(source: Source) -> bool:
    """Whether a compiler has put lines in it, which then count instead of its own."""
    return _NUMBERED_FILE.search(source.text) is not None


@final
class OwnLines:
    """The debug information that `-g` gives a file of assembly."""

    def __init__(self, target: Target, output: Streamer) -> None:
        self._target = target
        self._output = output
        self._files: dict[str, int] = {}
        self._starts: dict[SectionHeader, str] = {}

    def describe(self, place: Place) -> None:
        """Before each statement that is an instruction."""
        output = self._output
        if place.path not in self._files:
            self._files[place.path] = len(self._files) + 1
            output.debug(SourceFile(len(self._files), "", place.path))
        if output.header not in self._starts:
            self._starts[output.header] = output.here()
        output.debug(SourceLine(self._files[place.path], place.line))

    def finish(self) -> None:
        if not self._files:
            return
        unit = units.Item(units.COMPILE_UNIT)
        unit.string(units.PRODUCER, "targetsmith")
        unit.number(units.LANGUAGE, _ASSEMBLY_LANGUAGE)
        unit.string(units.NAME, next(iter(self._files)))
        unit.string(units.COMPILATION_DIRECTORY, os.getcwd())
        for header, start in self._starts.items():
            self._output.section(header)
            unit.ranges.append((start, self._output.here()))
        units.write_unit(unit, 4, self._target, self._output)
