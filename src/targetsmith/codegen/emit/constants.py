"""The bytes of an initialiser, and the addresses among them."""

from typing import Final, final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.symbols import Symbols
from targetsmith.ir import opcodes, types
from targetsmith.ir import values as ir
from targetsmith.ir.layout import DataLayout
from targetsmith.mc.encoding.encoder import as_pointer
from targetsmith.mc.instruction import Expression
from targetsmith.mc.streamer import Streamer
from targetsmith.target.assembly import ADDRESS
from targetsmith.target.model import NONE
from targetsmith.target.types import signed, unsigned

LONG_RUN_OF_ZEROS: Final = 16
_CASTS: Final = (
    opcodes.TRUNC, opcodes.PTRTOINT, opcodes.PTRTOADDR, opcodes.INTTOPTR, opcodes.BITCAST,
    opcodes.ADDRSPACECAST,
)  # fmt: skip

# When the last address in a constant becomes known
NO_TIME: Final = 0
LINK_TIME: Final = 1
LOAD_TIME: Final = 2


def relocation_time(value: ir.Value) -> int:
    """In position-independent code. A distance within the module needs only the linker."""
    if isinstance(value, ir.Global | ir.BlockAddress):
        return LOAD_TIME
    parts: list[ir.Value] = []
    if isinstance(value, ir.ConstantAggregate):
        parts = value.elements
    elif isinstance(value, ir.ConstantExpression):
        parts = value.instruction.operands
        if value.instruction.opcode == opcodes.SUB and relocation_time(parts[1]) != NO_TIME:
            return LINK_TIME
    return max([relocation_time(part) for part in parts], default=NO_TIME)


def is_zero(value: ir.Value) -> bool:
    if isinstance(value, ir.ConstantInt):
        return value.value == 0
    if isinstance(value, ir.ConstantFloat):
        return value.bits == 0
    if isinstance(value, ir.ConstantAggregate):
        return all(is_zero(element) for element in value.elements)
    if isinstance(value, ir.ConstantBytes):
        return not any(value.data)
    return isinstance(value, ir.ConstantZero | ir.Undefined)


@final
class ConstantWriter:
    def __init__(
        self, layout: DataLayout, symbols: Symbols, streamer: Streamer, position_independent: bool
    ) -> None:
        self._layout = layout
        self._symbols = symbols
        self._streamer = streamer
        self._position_independent = position_independent
        self._replaceable: set[str] = set()
        """The functions met so far that another module may define."""
        self._owner = ""

    def write(self, value: ir.Value, owner: str = "") -> None:
        """All of its type's size, padding included. `owner` is a label at its start."""
        self._owner = owner
        self._pad(self._layout.size(value.type) - self._write_content(value, 0))

    def _pad(self, count: int) -> None:
        if count > 0:
            self._streamer.zeros(count)

    def _write_content(self, value: ir.Value, start: int) -> int:
        """How many bytes were written."""
        layout, type = self._layout, value.type
        if isinstance(value, ir.ConstantZero | ir.Undefined):
            return 0
        if isinstance(value, ir.ConstantBytes):
            data = value.data.rstrip(b"\0")
            data = data if len(value.data) - len(data) >= LONG_RUN_OF_ZEROS else value.data
            self._streamer.data(data)
            return len(data)
        if not isinstance(value, ir.ConstantAggregate):
            scalar, bits = self.evaluate(value), layout.bits(type)
            if scalar.minus and scalar.minus == self._owner and scalar.symbol in self._replaceable:
                scalar = self._through_stub(scalar, start, bits // 8)
            return self._write_scalar(scalar, bits)
        if type.kind == types.VECTOR and layout.bits(type.element) != 8 * layout.size(type.element):
            return self._write_scalar(self._packed(value), layout.bits(type))
        end = 0
        offsets = layout.field_offsets(type) if type.kind == types.STRUCT else []
        stride = 0 if offsets or not value.elements else layout.size(type.element)
        for index, element in enumerate(value.elements):
            offset = offsets[index] if offsets else index * stride
            self._pad(offset - end)
            end = offset + self._write_content(element, start + offset)
        return end

    def _through_stub(self, distance: Expression, start: int, size: int) -> Expression:
        """The distance to the linker's stub for a function, if an operator of data gives that."""
        assembly = self._streamer.target.assembly
        for (width, _, operator), number in assembly.data_relocations.items():
            kind = assembly.relocations[number]
            if width == size and operator != NONE and kind.pc_relative and kind.value == ADDRESS:
                return Expression(distance.symbol, distance.addend + start, operator)
        return distance

    def _write_scalar(self, value: Expression, bits: int) -> int:
        size, pointer_size = (bits + 7) // 8, self._layout.pointer_bits() // 8
        if value.symbol and not value.minus:
            value = as_pointer(self._streamer.target, value)
        if value.symbol and not value.minus and size > pointer_size:
            self._pad(size - pointer_size if self._layout.big_endian else 0)
            self._streamer.value(value, pointer_size)
            return size if self._layout.big_endian else pointer_size
        if size not in (1, 2, 4, 8):
            if value.symbol:
                raise Unsupported(f"an address of {bits} bits is not supported")
            number = unsigned(value.addend, bits)
            self._streamer.data(
                number.to_bytes(size, "big" if self._layout.big_endian else "little")
            )
        else:
            self._streamer.value(value if value.symbol else unsigned(value.addend, bits), size)
        return size

    def _packed(self, vector: ir.ConstantAggregate) -> Expression:
        bits, whole = self._layout.bits(vector.type.element), 0
        for element in vector.elements if self._layout.big_endian else vector.elements[::-1]:
            whole = whole << bits | unsigned(self._number(element), bits)
        return Expression("", whole)

    def _number(self, value: ir.Value) -> int:
        result = self.evaluate(value)
        if result.symbol:
            raise Unsupported("this computation on an address is beyond what a linker can do")
        return result.addend

    def evaluate(self, value: ir.Value) -> Expression:
        """A scalar. A number is an expression without a symbol."""
        if isinstance(value, ir.ConstantInt):
            return Expression("", value.value)
        if isinstance(value, ir.ConstantFloat):
            return Expression("", value.bits)
        if isinstance(value, ir.Global):
            name = self._symbols.name(value)
            if (
                self._position_independent
                and isinstance(value, ir.Function)
                and not value.dso_local
            ):
                self._replaceable.add(name)
            return Expression(name)
        if isinstance(value, ir.BlockAddress):
            return Expression(self._symbols.taken_label(value.function, value.label))
        if isinstance(value, ir.ConstantExpression):
            return self._compute(value.instruction)
        if isinstance(value, ir.ConstantZero | ir.Undefined):
            return Expression("")
        raise Unsupported(f"a constant expression on {value.type!r} is not supported")

    def _compute(self, instruction: ir.Instruction) -> Expression:
        code, operands = instruction.opcode, instruction.operands
        first = self.evaluate(operands[0])
        if code in _CASTS:
            return (
                first
                if first.symbol
                else Expression("", unsigned(first.addend, self._layout.bits(operands[0].type)))
            )
        if code == opcodes.GETELEMENTPTR:
            return Expression(
                first.symbol, first.addend + self._offset(instruction), minus=first.minus
            )
        if code == opcodes.ADD or code == opcodes.SUB:
            second = self.evaluate(operands[1])
            if not second.symbol:
                addend = first.addend + (second.addend if code == opcodes.ADD else -second.addend)
                return Expression(first.symbol, addend, minus=first.minus)
            if code == opcodes.ADD and not first.symbol:
                return Expression(second.symbol, second.addend + first.addend, minus=second.minus)
            if code == opcodes.SUB and first.symbol and not first.minus and not second.minus:
                return Expression(first.symbol, first.addend - second.addend, minus=second.symbol)
        raise Unsupported(
            f"the constant expression {opcodes.OPCODE_NAMES[code]} is not supported here"
        )

    def _offset(self, address: ir.Instruction) -> int:
        type = address.element_type
        offset = (
            self._number(address.operands[1]) * self._layout.size(type)
            if len(address.operands) > 1
            else 0
        )
        for operand in address.operands[2:]:
            index = self._number(operand)
            if type.kind == types.STRUCT:
                offset += self._layout.field_offsets(type)[index]
                type = type.members[index]
            else:
                type = type.element
                offset += index * self._layout.size(type)
        return signed(offset, self._layout.pointer_bits())
