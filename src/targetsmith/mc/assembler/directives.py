"""The directives for sections, symbols, data and alignment, as the GNU assembler has them."""

import re
import struct
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.statements import Mark, Statement
from targetsmith.mc.assembler.symbols import Symbols
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects import MAX_ALIGNMENT, MAX_DATA_BYTES
from targetsmith.mc.patching import Patcher, check_datum
from targetsmith.mc.streamer import SectionHeader, Streamer, section_named
from targetsmith.support.errors import InputError
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

_DATA_SIZES: Final = {
    ".byte": 1, ".2byte": 2, ".short": 2, ".half": 2, ".hword": 2, ".4byte": 4, ".long": 4,
    ".int": 4, ".8byte": 8, ".quad": 8,
}  # fmt: skip
_FLOAT_FORMATS: Final = {".float": "f", ".single": "f", ".double": "d"}
_SECTION_NAME: Final = re.compile(r'[^\s,"\0]+')
_KIND: Final = re.compile(r'[@%"]?\w+"?')
_FLOAT: Final = re.compile(r"[-+]?(?:inf|nan|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")
_IGNORED_FLAGS: Final = "Goe?"
_LARGEST: Final = (1 << 63) - 1


@final
class DirectiveReader:
    def __init__(
        self, target: Target, output: Streamer, symbols: Symbols, reader: ExpressionReader
    ) -> None:
        self._target = target
        self._output = output
        self._symbols = symbols
        self._reader = reader
        self._patcher = Patcher(target)
        self._address_limit = min((1 << target.pointer_bits) - 1, _LARGEST)
        word_size = target.assembly.syntax.word_size
        self._sizes = {**_DATA_SIZES, ".word": word_size, ".dword": min(8, 2 * word_size)}
        self._current = self._previous = section_named(".text")
        self._filled = 0
        self._headers: dict[str, SectionHeader] = {}
        self._stack: list[tuple[SectionHeader, SectionHeader]] = []
        self.handlers: dict[str, Callable[[Statement, str], None]] = {}
        self._handle(".text .data .bss .rodata", self._usual_section)
        self._handle(".section .pushsection", self._section)
        self._handle(".popsection .previous", self._earlier_section)
        self._handle(" ".join([*streamer.BINDINGS, *streamer.VISIBILITIES]), self._attribute)
        self._handle(".type", self._type)
        self._handle(".size", self._size)
        self._handle(".set .equ .equiv", self._set)
        self._handle(".comm .lcomm", self._common)
        self._handle(" ".join([*self._sizes, *_FLOAT_FORMATS]), self._list)
        self._handle(".ascii .asciz .string .uleb128 .sleb128", self._list)
        self._handle(".zero .space .skip", self._space)
        self._handle(".fill", self._fill)
        self._handle(".align .p2align .balign", self._align)
        self._handle(".org", self._origin)
        self._handle(".file", self._file)
        self._handle(".error", self._error)

    def _handle(self, names: str, handler: Callable[[Statement, str], None]) -> None:
        for name in names.split():
            self.handlers[name] = handler

    def _optional(self, statement: Statement, what: str, low: int, high: int) -> int | None:
        """A number after a comma, which may be left out."""
        if not statement.accept(",") or statement.peek() in ("", ","):
            return None
        return self._reader.number(statement, what, low, high)

    def _switch(self, header: SectionHeader) -> None:
        self._previous = self._current
        self._current = self._headers.setdefault(header.name, header)
        self._output.section(self._current)

    def _usual_section(self, statement: Statement, directive: str) -> None:
        self._switch(section_named(directive))

    def _section(self, statement: Statement, directive: str) -> None:
        header = section_named(statement.match(_SECTION_NAME) or statement.name())
        if statement.accept(","):
            header = self._section_details(statement, header)
        if directive == ".pushsection":
            self._stack.append((self._current, self._previous))
        self._switch(header)

    def _section_details(self, statement: Statement, usual: SectionHeader) -> SectionHeader:
        statement.peek()
        start, flags, kind, entry_size = statement.position, usual.flags, usual.type, 0
        for letter in statement.string().decode("latin-1"):
            if letter not in streamer.FLAG_LETTERS and letter not in _IGNORED_FLAGS:
                raise statement.error(f"unknown section flag '{letter}'", start)
            flags |= streamer.FLAG_LETTERS.get(letter, 0)
        if statement.accept(","):
            kind = self._kind(statement, streamer.SECTION_TYPES, "section")
        if flags & streamer.MERGE:
            statement.expect(",")
            entry_size = self._reader.number(statement, "the entry size", 1, MAX_ALIGNMENT)
        statement.position = len(statement.text)  # a group, which weak symbols make up for
        return SectionHeader(usual.name, flags, kind, entry_size)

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
            self._switch(self._previous)
        elif not self._stack:
            raise InputError("there is no .pushsection before this")
        else:
            current, previous = self._stack.pop()
            self._switch(current)
            self._previous = previous

    def _attribute(self, statement: Statement, directive: str) -> None:
        while True:
            if directive in streamer.BINDINGS:
                self._output.binding(statement.name(), streamer.BINDINGS[directive])
            else:
                self._output.visibility(statement.name(), streamer.VISIBILITIES[directive])
            if not statement.accept(","):
                return

    def _type(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.accept(",")
        self._output.symbol_type(name, self._kind(statement, streamer.SYMBOL_TYPES, "symbol"))

    def _size(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.expect(",")
        size = self._reader.expression(statement)
        if isinstance(size, int) and not 0 <= size <= self._address_limit:
            raise InputError(f"the size must be in the range [0, {self._address_limit}]")
        self._output.symbol_size(name, size)

    def _set(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.expect(",")
        self._symbols.assign(name, self._reader.expression(statement), directive == ".equiv")

    def _common(self, statement: Statement, directive: str) -> None:
        name = statement.name()
        statement.expect(",")
        size = self._reader.number(statement, "the size", 0, self._address_limit)
        alignment = self._optional(statement, "the alignment", 1, MAX_ALIGNMENT)
        if alignment is None:
            alignment = min(size & -size, 16) or 1
        _check_power_of_two(alignment)
        if directive == ".lcomm":
            self._output.binding(name, streamer.LOCAL)
        self._output.common(name, size, alignment)

    def _list(self, statement: Statement, directive: str) -> None:
        while statement.peek():
            self._symbols.advance()
            self._output.origin = Mark(statement)
            if directive in self._sizes:
                self._integer(statement, self._sizes[directive])
            elif directive in _FLOAT_FORMATS:
                self._float(statement, _FLOAT_FORMATS[directive])
            elif directive.endswith("leb128"):
                value = self._reader.number(statement, "the value", -_LARGEST - 1, _LARGEST)
                self._output.data(_leb128(value, directive == ".sleb128"))
            else:
                self._output.data(statement.string() + (b"" if directive == ".ascii" else b"\0"))
            if not statement.accept(","):
                return

    def _integer(self, statement: Statement, size: int) -> None:
        start = statement.position
        value = self._reader.expression(statement)
        if isinstance(value, int):
            try:
                check_datum(value, size)
            except InputError as error:
                raise statement.error(f"the value {error.message}", start) from None
        self._output.value(value, size)

    def _float(self, statement: Statement, layout: str) -> None:
        start, text = statement.position, statement.match(_FLOAT)
        try:
            data = struct.pack("<" + layout, float(text))
        except (ValueError, OverflowError):
            raise statement.error("expected a floating-point number in range", start) from None
        self._output.value(int.from_bytes(data, "little", signed=True), len(data))

    def _repeat(self, pattern: bytes, count: int) -> None:
        if pattern.count(0) == len(pattern):
            self._output.zeros(len(pattern) * count)
            return
        self._filled += len(pattern) * count
        if self._filled > MAX_DATA_BYTES:
            raise InputError(f"the object's data would exceed {MAX_DATA_BYTES} bytes")
        self._output.data(pattern * count)

    def _fill_byte(self, statement: Statement) -> bytes:
        return bytes([(self._optional(statement, "the filler", -128, 255) or 0) & 0xFF])

    def _space(self, statement: Statement, directive: str) -> None:
        count = self._reader.number(statement, "the size", 0, self._address_limit)
        self._repeat(self._fill_byte(statement), count)

    def _fill(self, statement: Statement, directive: str) -> None:
        count = self._reader.number(statement, "the count", 0, self._address_limit)
        size = self._optional(statement, "the size", 1, 8) or 1
        value = self._optional(statement, "the value", -_LARGEST - 1, _LARGEST) or 0
        self._repeat(self._patcher.datum(unsigned(value, min(size, 4) * 8), size), count)

    def _offset(self) -> int:
        position = self._symbols.position(self._symbols.here())
        return 0 if position is None else position[1]

    def _align(self, statement: Statement, directive: str) -> None:
        if directive == ".balign":
            alignment = self._reader.number(statement, "the alignment", 0, MAX_ALIGNMENT) or 1
            _check_power_of_two(alignment)
        else:
            highest = MAX_ALIGNMENT.bit_length() - 1
            alignment = 1 << self._reader.number(statement, "the power of two", 0, highest)
        filler = self._fill_byte(statement)
        most = self._optional(statement, "the most to skip", 0, _LARGEST)
        if most and -self._offset() % alignment > most:
            return
        if filler != b"\0":
            self._repeat(filler, -self._offset() % alignment)
        self._output.align(alignment)

    def _origin(self, statement: Statement, directive: str) -> None:
        goal = self._symbols.settle(self._reader.expression(statement))
        if isinstance(goal, Expression):
            position = self._symbols.position(goal.symbol)
            if position is None or position[0] != self._current.name or goal.minus:
                raise InputError(f"'{goal.symbol}' is not in this section")
            goal = position[1] + goal.addend
        offset = self._offset()
        if goal < offset:
            raise InputError(f".org cannot move back from {offset} to {goal}")
        self._repeat(self._fill_byte(statement), goal - offset)

    def _file(self, statement: Statement, directive: str) -> None:
        if statement.peek() == '"':
            name = statement.string().partition(b"\0")[0]
            self._output.source_file(name.decode("utf-8", "surrogateescape"))
        statement.position = len(statement.text)

    def _error(self, statement: Statement, directive: str) -> None:
        raise InputError(statement.string().decode("utf-8", "replace"))


def _check_power_of_two(alignment: int) -> None:
    if alignment & (alignment - 1):
        raise InputError("the alignment must be a power of two")


def _leb128(value: int, is_signed: bool) -> bytes:
    value = value if is_signed else unsigned(value, 64)
    data = bytearray()
    while not (-64 <= value < 64 if is_signed else value < 128):
        data.append(value & 0x7F | 0x80)
        value >>= 7
    data.append(value & 0x7F)
    return bytes(data)
