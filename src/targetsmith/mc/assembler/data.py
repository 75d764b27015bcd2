"""The directives for data, padding and relocations, as the GNU assembler has them."""

import math
import os
import re
import struct
from collections.abc import Callable, Sequence
from typing import Final, final

from targetsmith.mc.assembler.directives import check_power_of_two
from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.flow import find_file
from targetsmith.mc.assembler.statements import Mark, Statement
from targetsmith.mc.assembler.symbols import Symbols
from targetsmith.mc.encoding.patching import Patcher, check_datum
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects.files import MAX_ALIGNMENT, MAX_DATA_BYTES
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError
from targetsmith.support.files import read_bytes
from targetsmith.support.source import decode
from targetsmith.target.model import NONE
from targetsmith.target.types import unsigned

_SIZES: Final = {
    ".byte": 1, ".2byte": 2, ".short": 2, ".half": 2, ".hword": 2, ".4byte": 4, ".long": 4,
    ".int": 4, ".8byte": 8, ".quad": 8, ".dc.b": 1, ".dc.w": 2, ".dc.l": 4, ".value": 2,
}  # fmt: skip
_FLOAT_SIZES: Final = {".float": 4, ".single": 4, ".double": 8, ".dc.s": 4, ".dc.d": 8}
_FLOAT: Final = re.compile(
    r"[-+]?(?:inf(?:inity)?|nan|0x[0-9a-f.]+(?:p[-+]?[0-9]+)?"
    r"|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?)",
    re.IGNORECASE,
)
_LARGEST: Final = (1 << 63) - 1


@final
class DataReader:
    def __init__(
        self, output: Streamer, symbols: Symbols, reader: ExpressionReader, folders: Sequence[str]
    ) -> None:
        target = output.target
        self._assembly = target.assembly
        self._output = output
        self._symbols = symbols
        self._reader = reader
        self._folders = folders
        self._patcher = Patcher(target)
        self._filled = 0
        word_size = target.assembly.syntax.word_size
        self._sizes = {**_SIZES, ".word": word_size, ".dword": min(8, 2 * word_size)}
        self._sizes[".dc.a"] = 1 << ((target.pointer_bits - 1) // 8).bit_length()
        self._parts: dict[str, int] = {}
        """The operator that each of the target's own directives stands for."""
        for (size, _, part), number in target.assembly.data_relocations.items():
            directive = target.assembly.relocations[number].directive
            if directive:
                self._sizes[directive], self._parts[directive] = size, part
        self.handlers: dict[str, Callable[[Statement, str], None]] = {
            ".octa": self._list,
            ".fill": self._fill,
            ".org": self._origin,
            ".incbin": self._binary_file,
            ".reloc": self._relocation,
        }
        for name in [
            *self._sizes,
            *_FLOAT_SIZES,
            ".ascii",
            ".asciz",
            ".string",
            ".uleb128",
            ".sleb128",
        ]:
            self.handlers[name] = self._list
        for name in (".zero", ".space", ".skip"):
            self.handlers[name] = self._space
        for name in (".align", ".p2align", ".balign"):
            self.handlers[name] = self._align

    def _list(self, statement: Statement, directive: str) -> None:
        output = self._output
        caller = output.origin.caller if isinstance(output.origin, Mark) else None
        while statement.peek():
            self._symbols.advance()
            output.origin = Mark(statement, caller)
            if directive in self._sizes:
                self._integer(statement, self._sizes[directive], self._parts.get(directive, NONE))
            elif directive in _FLOAT_SIZES:
                self._float(statement, _FLOAT_SIZES[directive])
            elif directive == ".octa":
                number = unsigned(self._reader.wide_number(statement, 128), 128)
                halves = [unsigned(number, 64), number >> 64]
                for half in reversed(halves) if output.target.big_endian else halves:
                    output.value(half, 8)
            elif directive.endswith("leb128"):
                output.leb128(self._reader.expression(statement), directive == ".sleb128")
            else:
                data = statement.string()
                while directive == ".ascii" and statement.peek() == '"':
                    data += statement.string()
                output.data(data if directive == ".ascii" else data + b"\0")
            if not statement.accept(","):
                return

    def _integer(self, statement: Statement, size: int, part: int) -> None:
        value = self._reader.expression(statement)
        if isinstance(value, int):
            try:
                check_datum(value, size)
            except InputError as error:
                raise InputError(f"the value {error.message}") from None
        elif part != NONE and value.transform == NONE:
            value = Expression(value.symbol, value.addend, part, value.minus)
        self._output.value(value, size)

    def _float(self, statement: Statement, size: int) -> None:
        text = statement.match(_FLOAT).lower()
        try:
            value = float.fromhex(text) if "x" in text else float(text)
            if size == 4 and value and math.isfinite(value) and "x" not in text:
                value = _rounded_to_odd(text, value)
            data = struct.pack("<f" if size == 4 else "<d", value)
        except (ValueError, OverflowError):
            raise InputError("expected a floating-point number in range") from None
        self._output.value(int.from_bytes(data, "little", signed=True), size)

    def _make_room(self, count: int) -> None:
        self._filled += count
        if self._filled > MAX_DATA_BYTES:
            raise InputError(f"the object's data would exceed {MAX_DATA_BYTES} bytes")

    def _repeat(self, pattern: bytes, count: int) -> None:
        if pattern.count(0) == len(pattern):
            self._output.zeros(len(pattern) * count)
        else:
            self._make_room(len(pattern) * count)
            self._output.data(pattern * count)

    def _filler(self, statement: Statement, default: int = 0) -> int:
        byte = self._reader.optional(statement, "the filler", -128, 255)
        return default if byte is None else byte & 0xFF

    def _space(self, statement: Statement, directive: str) -> None:
        count = self._reader.number(statement, "the size", 0, self._reader.address_limit)
        self._repeat(bytes([self._filler(statement)]), count)

    def _fill(self, statement: Statement, directive: str) -> None:
        count = self._reader.number(statement, "the count", 0, self._reader.address_limit)
        size = self._reader.optional(statement, "the size", 0, 8)
        value = self._reader.optional(statement, "the value", -_LARGEST - 1, _LARGEST) or 0
        if size != 0:
            size = size or 1
            self._repeat(self._patcher.datum(unsigned(value, min(size, 4) * 8), size), count)

    def _align(self, statement: Statement, directive: str) -> None:
        if directive == ".balign":
            alignment = self._reader.number(statement, "the alignment", 0, MAX_ALIGNMENT) or 1
            check_power_of_two(alignment)
        else:
            highest = MAX_ALIGNMENT.bit_length() - 1
            alignment = 1 << self._reader.number(statement, "the power of two", 0, highest)
        filler = self._filler(statement, NONE)
        limit = self._reader.optional(statement, "the most to skip", 0, _LARGEST)
        self._output.align(alignment, filler, limit or 0)

    def _origin(self, statement: Statement, directive: str) -> None:
        goal = self._symbols.settle(self._reader.expression(statement))
        self._output.advance_to(goal, self._filler(statement))

    def _binary_file(self, statement: Statement, directive: str) -> None:
        path = find_file(decode(statement.string()), statement, self._folders)
        size = os.path.getsize(path)
        skip = self._reader.optional(statement, "the bytes to skip", 0, size) or 0
        count = self._reader.optional(statement, "the count", 0, _LARGEST)
        self._make_room(size)
        self._output.data(read_bytes(path)[skip : size if count is None else skip + count])

    def _relocation(self, statement: Statement, directive: str) -> None:
        at = self._reader.expression(statement)
        statement.expect(",")
        statement.peek()
        start, name = statement.position, statement.name()
        numbers = {kind.name: kind.number for kind in self._assembly.relocations.values()}
        numbers["BFD_RELOC_NONE"] = 0
        for (size, is_relative, part), number in self._assembly.data_relocations.items():
            if not is_relative and part == NONE:
                numbers[f"BFD_RELOC_{size * 8}"] = number
        if name not in numbers:
            raise statement.error(f"the target has no relocation '{name}'", start)
        value = self._reader.expression(statement) if statement.accept(",") else 0
        self._output.relocation(at, numbers[name], value)


def _rounded_to_odd(text: str, nearest: float) -> float:
    """The double that rounds to the same single as the decimal number does."""
    from decimal import Decimal

    exact = Decimal(text)
    if exact == Decimal(nearest) or struct.pack("<d", nearest)[0] & 1:
        return nearest
    return math.nextafter(nearest, math.inf if exact > Decimal(nearest) else -math.inf)
