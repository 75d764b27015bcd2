"""Read what a body says of source variables: `#dbg_value` and its kin, or the older intrinsics."""

from typing import Final, final

from targetsmith.ir import opcodes as op
from targetsmith.ir.constant_reader import ConstantReader
from targetsmith.ir.debug import DebugReader
from targetsmith.ir.lexer import Lexer
from targetsmith.ir.type_reader import TypeReader
from targetsmith.ir.values import Instruction, Undefined, Value, VariableRecord

_OPERAND_COUNTS: Final = {"value": 3, "declare": 3, "addr": 3, "assign": 6}
"""A value, its variable and an expression; `assign` adds a tag, an address and an expression."""
_ASSIGNED_ADDRESS: Final = 4


@final
class RecordReader:
    """For one body. A record may name a value that is defined later, so `finish` links them."""

    def __init__(
        self, lexer: Lexer, types: TypeReader, constants: ConstantReader, debug: DebugReader
    ) -> None:
        self.waiting: list[VariableRecord] = []
        """Those that the next instruction takes."""
        self._lexer = lexer
        self._types = types
        self._constants = constants
        self._debug = debug
        self._local_names: list[tuple[VariableRecord, str, str]] = []
        """For a record, its value and any address that it is also assigned to."""

    def read(self, kind: str) -> None:
        """From the opening parenthesis to the closing one."""
        lexer = self._lexer
        lexer.expect("(")
        operands = [self._operand()]
        while lexer.accept(","):
            operands.append(self._operand())
        lexer.expect(")")
        if kind not in _OPERAND_COUNTS or len(operands) < _OPERAND_COUNTS[kind]:
            return
        texts = [operand if isinstance(operand, str) else "" for operand in operands]
        variable, value = self._debug.variable(texts[1]), operands[0]
        if variable is not None:
            is_address = kind == "declare" or kind == "addr"
            record = VariableRecord(variable, self._debug.computation(texts[2]), is_address)
            record.value = None if isinstance(value, str | Undefined) else value
            address = texts[_ASSIGNED_ADDRESS] if kind == "assign" else ""
            self._local_names.append((record, texts[0], address))
            self.waiting.append(record)

    def finish(self, values: dict[str, Value]) -> None:
        for record, name, address_name in self._local_names:
            address = values.get(address_name)
            is_slot = isinstance(address, Instruction) and address.opcode == op.ALLOCA
            if is_slot and not record.computation.bits:
                record.value, record.is_address = address, True
            else:
                record.value = values.get(name, record.value)

    def _operand(self) -> Value | str:
        """A constant, the name of a local value, or a reference to metadata."""
        lexer = self._lexer
        lexer.accept("metadata")
        if lexer.token.startswith("!"):
            return lexer.metadata()
        type = self._types.read()
        return lexer.advance() if lexer.token.startswith("%") else self._constants.read(type)
