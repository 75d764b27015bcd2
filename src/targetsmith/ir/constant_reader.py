"""Read constants, and the references to globals and metadata among them."""

import re
from typing import Final, final

from targetsmith.ir import opcodes as op
from targetsmith.ir import types
from targetsmith.ir.floats import parse_float
from targetsmith.ir.intrinsics import intrinsic_name
from targetsmith.ir.lexer import END, Lexer, is_bare_name, name_of, unescape
from targetsmith.ir.metadata import MetadataTable, string_of
from targetsmith.ir.type_reader import TypeReader
from targetsmith.ir.type_rules import result_type, type_fault
from targetsmith.ir.types import ARRAY, FLOAT, INTEGER, POINTER, STRUCT, VECTOR, VOID_TYPE, Type
from targetsmith.ir.values import (
    BlockAddress,
    ConstantAggregate,
    ConstantBytes,
    ConstantExpression,
    ConstantFloat,
    ConstantInt,
    ConstantZero,
    Function,
    Global,
    Instruction,
    Metadata,
    Module,
    Undefined,
    Value,
)

_INTEGER: Final = re.compile(r"-?[0-9]{1,4000}")
_FLAGS: Final = {**op.FLAGS, "fast": op.FAST_MATH}
_WRAP_FLAGS: Final = op.NUW | op.NSW
_ALLOWED_FLAGS: Final = {
    **dict.fromkeys([op.ADD, op.SUB, op.MUL, op.SHL, op.TRUNC], _WRAP_FLAGS),
    **dict.fromkeys([op.UDIV, op.SDIV, op.LSHR, op.ASHR], op.EXACT),
    **dict.fromkeys([op.FADD, op.FSUB, op.FMUL, op.FDIV, op.FREM, op.FNEG], op.FAST_MATH),
    **dict.fromkeys([op.FPTRUNC, op.FPEXT, op.FCMP, op.SELECT, op.PHI, op.CALL], op.FAST_MATH),
    **dict.fromkeys([op.ZEXT, op.UITOFP], op.NNEG),
    **dict.fromkeys([op.LOAD, op.STORE, op.ATOMICRMW], op.VOLATILE),
    op.OR: op.DISJOINT,
    op.ICMP: op.SAMESIGN,
    op.GETELEMENTPTR: op.INBOUNDS | op.NUSW | op.NUW,
    op.CMPXCHG: op.WEAK | op.VOLATILE,
}
OPERAND_COUNTS: Final = {
    **dict.fromkeys([op.FNEG, op.FREEZE, op.EXTRACTVALUE], 1),
    **dict.fromkeys([op.INSERTVALUE, op.EXTRACTELEMENT, op.ATOMICRMW], 2),
    **dict.fromkeys([op.SELECT, op.INSERTELEMENT, op.SHUFFLEVECTOR, op.CMPXCHG], 3),
}
_NOT_IN_EXPRESSIONS: Final = frozenset([op.FREEZE, op.PHI, op.EXTRACTVALUE, op.INSERTVALUE])


def read_flags(lexer: Lexer, opcode: int) -> int:
    flags = 0
    while True:
        flag = _FLAGS.get(lexer.token)
        if flag is None:
            return flags
        if not flag & _ALLOWED_FLAGS.get(opcode, 0):
            raise lexer.error(f"'{op.OPCODE_NAMES[opcode]}' cannot be '{lexer.token}'")
        flags |= flag
        lexer.advance()


def read_keyword(lexer: Lexer, keywords: dict[str, int], what: str) -> int:
    number = keywords.get(lexer.token)
    if number is None:
        raise lexer.expected(what)
    lexer.advance()
    return number


def read_predicate(lexer: Lexer, opcode: int) -> int:
    predicates = op.INTEGER_PREDICATES if opcode == op.ICMP else op.FLOAT_PREDICATES
    return read_keyword(lexer, predicates, "a predicate")


def label_of(token: str) -> str:
    """The `Block.name` for `%token`. Quotes stay where they tell a name from a number."""
    name = name_of(token)
    return token[1:] if name.isdigit() else name


def take_shuffle_mask(lexer: Lexer, instruction: Instruction) -> None:
    """Turn the last operand of a `shufflevector` into its indices."""
    mask = instruction.operands.pop()
    lanes: list[Value] = [mask] * mask.type.count
    if isinstance(mask, ConstantAggregate):
        lanes = mask.elements
    indices: list[int] = []
    for lane in lanes:
        if isinstance(lane, ConstantInt) and lane.value >= 0:
            indices.append(lane.value)
        elif isinstance(lane, ConstantZero | Undefined):
            indices.append(-1 if isinstance(lane, Undefined) else 0)
    if mask.type.kind != VECTOR or mask.type.element is not types.I32 or len(indices) < len(lanes):
        message = "the mask must be a constant vector of 'i32' lane numbers"
        raise lexer.error_at(lexer.mark() - min(lexer.index, 1), message)
    instruction.indices = indices
    scalar = instruction.operands[0].type.scalar
    instruction.type = types.with_scalar(mask.type, scalar)


@final
class ConstantReader:
    def __init__(self, lexer: Lexer, type_reader: TypeReader, module: Module) -> None:
        self._lexer = lexer
        self._types = type_reader
        self._module = module
        self._simple: dict[Type, dict[str, Value]] = {}
        """The constants of one token that were read so far, by type and token."""
        self.early_uses: list[tuple[Global, Type, int]] = []
        """The uses of globals whose own line is yet to be read: with what type, at what mark."""
        self.metadata = MetadataTable()

    def read_typed(self) -> Value:
        return self.read(self._types.read())

    def read(self, type: Type) -> Value:
        lexer = self._lexer
        known = self._simple.get(type)
        if known is None:
            known = self._simple[type] = {}
        value = known.get(lexer.token)
        if value is None:
            value = self._read_simple(type)
            if value is None:
                return self._read_compound(type)
            known[lexer.token] = value
        lexer.advance()
        return value

    def _read_simple(self, type: Type) -> Value | None:
        lexer = self._lexer
        token = lexer.token
        first = ord(token[0])
        if first == ord("@"):
            return self._global(type)
        if ord("0") <= first <= ord("9") or first == ord("-") or first == ord("+"):
            return self._number(type)
        if type is types.I1 and token in ("true", "false"):
            return ConstantInt(type, -1 if token == "true" else 0)
        if type.sized and token in ("undef", "poison"):
            return Undefined(type, token == "poison")
        if token == "zeroinitializer" and type.sized:
            if type.kind == INTEGER:
                return ConstantInt(type, 0)
            return ConstantFloat(type, 0) if type.kind == FLOAT else ConstantZero(type)
        if (token == "null" and type.kind == POINTER) or (token == "none" and type is types.TOKEN):
            return ConstantZero(type)
        return None

    def _number(self, type: Type) -> Value:
        token = self._lexer.token
        if type.kind == FLOAT:
            bits = parse_float(token, type)
            if bits is not None:
                return ConstantFloat(type, bits)
        elif type.kind == INTEGER and _INTEGER.fullmatch(token):
            value = int(token)
            width = (value if value >= 0 else ~value).bit_length()
            if width < type.bits:
                return ConstantInt(type, value)
            if width == type.bits and value > 0:
                return ConstantInt(type, value - (1 << type.bits))
        raise self._lexer.expected(f"a value of type '{type}'")

    def _symbol(self) -> Global:
        lexer = self._lexer
        if not lexer.token.startswith("@"):
            raise lexer.expected("a global")
        symbol = self._module.symbols.get(name_of(lexer.token))
        if symbol is None:
            raise lexer.error(f"'{lexer.token}' is not defined")
        return symbol

    def _global(self, type: Type) -> Global:
        symbol = self._symbol()
        if symbol.value_type is VOID_TYPE and type.kind == POINTER:
            symbol.type = type
            self.early_uses.append((symbol, type, self._lexer.mark()))
        if symbol.type is not type:
            raise self._lexer.error(f"'@{symbol.name}' has type '{symbol.type}', not '{type}'")
        if isinstance(symbol, Function) and symbol.intrinsic:
            raise self._lexer.error(f"intrinsic '@{symbol.name}' has no address")
        return symbol

    def read_function(self) -> Function | None:
        """Step over the name of a function, intrinsics included, if that is what comes."""
        if ord(self._lexer.token[0]) == ord("@"):
            if self._lexer.token.startswith("@llvm."):
                self._declare_intrinsic(name_of(self._lexer.token))
            symbol = self._symbol()
            if isinstance(symbol, Function):
                self._lexer.advance()
                return symbol
        return None

    def _declare_intrinsic(self, name: str) -> None:
        """An intrinsic need not be declared. It then gets the type of its first call."""
        if name not in self._module.symbols:
            function = self._module.symbols[name] = Function(name, 0)
            function.intrinsic = intrinsic_name(name)
            self._module.functions.append(function)

    def _read_compound(self, type: Type) -> Value:
        lexer = self._lexer
        token = lexer.token
        mark = lexer.mark()
        lexer.descend()
        value: Value
        if token.startswith('c"'):
            data = unescape(lexer.advance())
            value = ConstantBytes(types.array_type(types.I8, len(data)), data)
        elif token == "[" and type.kind == ARRAY:
            value = self._aggregate(type, "]")
        elif token == "{" and type.kind == STRUCT and not type.packed:
            value = self._aggregate(type, "}")
        elif token == "<" and type.kind == VECTOR and not type.scalable:
            value = self._aggregate(type, ">")
        elif token == "<" and type.packed and lexer.peek() == "{":
            lexer.advance()
            value = self._aggregate(type, "}")
            lexer.expect(">")
        elif type.kind == VECTOR and lexer.accept("splat"):
            lexer.expect("(")
            value = ConstantAggregate(type, [self._element(type.element)] * type.count)
            lexer.expect(")")
        elif lexer.accept("blockaddress"):
            value = self._block_address(type)
        elif lexer.accept("dso_local_equivalent") or lexer.accept("no_cfi"):
            value = self.read(type)
        elif token in op.OPCODES:
            value = self.read_expression()
        else:
            raise lexer.expected(f"a value of type '{type}'")
        if value.type is not type:
            raise lexer.error_at(mark, f"this constant has type '{value.type}', not '{type}'")
        lexer.depth -= 1
        return value

    def _element(self, type: Type) -> Value:
        mark = self._lexer.mark()
        written = self._types.read()
        if written is not type:
            raise self._lexer.error_at(mark, f"expected type '{type}', found '{written}'")
        return self.read(type)

    def _aggregate(self, type: Type, closer: str) -> Value:
        lexer = self._lexer
        lexer.advance()
        is_struct = type.kind == STRUCT
        count = len(type.members) if is_struct else type.count
        elements: list[Value] = []
        while len(elements) < count and lexer.token != closer:
            if elements:
                lexer.expect(",")
            elements.append(self._element(type.members[len(elements) if is_struct else 0]))
        if len(elements) < count or lexer.token == ",":
            raise lexer.error(f"type '{type}' needs {count} elements")
        lexer.expect(closer)
        return ConstantAggregate(type, elements)

    def _block_address(self, type: Type) -> Value:
        lexer = self._lexer
        lexer.expect("(")
        function = self._symbol()
        if not isinstance(function, Function) or not function.is_definition:
            raise lexer.error(f"'@{function.name}' is no function with a body")
        self.read(type)
        lexer.expect(",")
        is_name = lexer.token.startswith('%"') or is_bare_name(lexer.token[1:])
        if not lexer.token.startswith("%") or not is_name or lexer.index < 4:
            raise lexer.expected("a label, on the same line")
        address = BlockAddress(function, label_of(lexer.advance()))
        lexer.expect(")")
        return address

    def read_expression(self) -> Value:
        lexer = self._lexer
        mark = lexer.mark()
        opcode = op.OPCODES.get(lexer.token)
        if opcode is None or opcode >= op.ALLOCA or opcode in _NOT_IN_EXPRESSIONS:
            raise lexer.expected("a constant expression")
        instruction = Instruction(opcode, VOID_TYPE, [])
        instruction.offset = lexer.line_offset()
        lexer.advance()
        instruction.flags = read_flags(lexer, opcode)
        if opcode in (op.ICMP, op.FCMP):
            instruction.predicate = read_predicate(lexer, opcode)
        if lexer.accept("inrange"):
            lexer.skip_group()
        lexer.expect("(")
        self._expression_operands(instruction)
        lexer.expect(")")
        fault = type_fault(instruction)
        if fault:
            raise lexer.error_at(mark, fault)
        return ConstantExpression(instruction)

    def _expression_operands(self, instruction: Instruction) -> None:
        lexer = self._lexer
        opcode, operands = instruction.opcode, instruction.operands
        if opcode == op.GETELEMENTPTR:
            instruction.element_type = self._types.read()
            while not operands or lexer.token != ")":
                lexer.expect(",")
                lexer.accept("inrange")
                operands.append(self.read_typed())
        elif op.TRUNC <= opcode <= op.ADDRSPACECAST:
            operands.append(self.read_typed())
            lexer.expect("to")
            instruction.type = self._types.read()
            source = operands[0].type
            if opcode == op.BITCAST and source.kind == POINTER and source is not instruction.type:
                instruction.opcode = op.ADDRSPACECAST  # clang misspells this cast of a label
        else:
            for _ in range(OPERAND_COUNTS.get(opcode, 2)):
                if operands:
                    lexer.expect(",")
                operands.append(self.read_typed())
        if opcode == op.SHUFFLEVECTOR:
            take_shuffle_mask(lexer, instruction)
        instruction.type = result_type(instruction)

    def read_metadata(self) -> Metadata:
        """Step over an argument of type `metadata`, whatever it holds."""
        lexer = self._lexer
        tokens: list[str] = []
        while lexer.token not in (",", ")", END):
            tokens += lexer.skip_group() if lexer.token in ("(", "{", "[") else [lexer.advance()]
        if not tokens:
            raise lexer.expected("metadata")
        is_node = not tokens[0].startswith('!"')
        items = self.metadata.node(tokens[0]).items or tokens[-1:]
        return Metadata(string_of(items[0]) or "", is_node)
