"""Read the body of one function, in one pass.

A name that is used before its definition gets a placeholder, and the few instructions that hold
one are patched at the end. Of metadata, only weights and places in the source are kept.
Needs: every global's own line has been read. Gives: numbered blocks and values, not yet verified.
"""

from typing import Final, final

from targetsmith.ir import opcodes as op
from targetsmith.ir import types
from targetsmith.ir.attribute_reader import AttributeReader
from targetsmith.ir.constant_reader import (
    OPERAND_COUNTS,
    ConstantReader,
    label_of,
    read_flags,
    read_keyword,
    read_predicate,
    take_shuffle_mask,
)
from targetsmith.ir.debug import DebugReader
from targetsmith.ir.layout import DataLayout
from targetsmith.ir.lexer import Lexer, is_number
from targetsmith.ir.record_reader import RecordReader
from targetsmith.ir.type_reader import TypeReader
from targetsmith.ir.type_rules import result_type
from targetsmith.ir.types import FUNCTION, POINTER, VOID_TYPE, Type
from targetsmith.ir.values import (
    NO_ATTRIBUTES,
    Argument,
    Attributes,
    Block,
    ConstantInt,
    Function,
    InlineAsm,
    Instruction,
    Signature,
    Value,
)

_TAIL_MARKERS: Final = {"tail": op.TAIL, "musttail": op.MUSTTAIL, "notail": op.NOTAIL}
_ASM_KEYWORDS: Final = frozenset(["sideeffect", "alignstack", "inteldialect", "unwind"])
_FUNCLETS: Final = frozenset(["catchswitch", "catchret", "catchpad", "cleanupret", "cleanuppad"])
_DEBUG_INTRINSIC: Final = "dbg."
_METADATA_INTRINSICS: Final = (_DEBUG_INTRINSIC, "experimental.noalias.scope.decl")
_ALIGNMENTS: Final = {str(1 << power): 1 << power for power in range(8)}
_ONE: Final = ConstantInt(types.I32, 1)


@final
class _Placeholder(Value):
    def __init__(self, type: Type, name: str, mark: int) -> None:
        super().__init__(type)
        self.name = name
        self.mark = mark


@final
class BodyReader:
    def __init__(
        self,
        lexer: Lexer,
        type_reader: TypeReader,
        constants: ConstantReader,
        attributes: AttributeReader,
        debug: DebugReader,
        layout: DataLayout,
    ) -> None:
        self._lexer = lexer
        self._types = type_reader
        self._constants = constants
        self._attributes = attributes
        self._debug = debug
        self._records = RecordReader(lexer, type_reader, constants, debug)
        self._layout = layout
        self._values: dict[str, Value] = {}
        self._labels: dict[str, Block] = {}
        self._undefined_labels: dict[Block, int] = {}
        """With the mark of the first use."""
        self._saw_placeholder = False
        self._incomplete: list[Instruction] = []
        self._value_count = 0
        self._last_numbered = "%-1"

    def read(self, function: Function, argument_names: list[str]) -> None:
        """From the opening brace to the closing one. An empty name is a missing one."""
        lexer = self._lexer
        arguments: list[Argument] = []
        for type in function.signature.type.parameters:
            argument = Argument(type)
            argument.number = self._value_count
            self._define(argument_names[len(arguments)], argument, function.offset)
            arguments.append(argument)
            self._value_count += 1
        lexer.expect("{")
        blocks = [self._block(0)]
        while not lexer.accept("}"):
            blocks.append(self._block(len(blocks)))
        self._resolve()
        self._records.finish(self._values)
        function.arguments = arguments
        function.blocks = blocks
        function.value_count = self._value_count

    def _claim(self, name: str) -> str:
        """Follow the numbering of unnamed values and blocks; give the next number to no name."""
        if not name:
            name = f"%{int(self._last_numbered[1:]) + 1}"
        if len(name) > 1 and ord(name[1]) <= ord("9") and is_number(name[1:]):
            self._last_numbered = name
        return name

    def _define(self, name: str, value: Value, offset: int) -> None:
        name = self._claim(name)
        count = len(self._values)
        self._values[name] = value
        if len(self._values) == count:
            raise self._lexer.error_on_line(offset, f"'{name}' is defined twice")

    def _resolve(self) -> None:
        for block, mark in self._undefined_labels.items():
            raise self._lexer.error_at(mark, f"label '%{block.name}' is not defined")
        for instruction in self._incomplete:
            operands = instruction.operands
            for index, operand in enumerate(operands):
                if isinstance(operand, _Placeholder):
                    value = self._values.get(operand.name)
                    if value is None:
                        raise self._lexer.error_at(operand.mark, f"'{operand.name}' is not defined")
                    if value.type is not operand.type:
                        raise self._mismatch(operand.name, value, operand.type, operand.mark)
                    operands[index] = value

    def _mismatch(self, name: str, value: Value, type: Type, mark: int) -> Exception:
        return self._lexer.error_at(mark, f"'{name}' has type '{value.type}', not '{type}'")

    def _block_named(self, name: str) -> Block:
        block = self._labels.get(name)
        if block is None:
            block = self._labels[name] = Block(label_of(name))
            self._undefined_labels[block] = self._lexer.mark()
        return block

    def _block(self, number: int) -> Block:
        lexer, records = self._lexer, self._records
        is_labelled = lexer.token.endswith(":")
        name = self._claim(lexer.label_as_name() if is_labelled else "")
        block = self._block_named(name)
        if block.number >= 0:
            raise lexer.error(f"label '{name}' is defined twice")
        del self._undefined_labels[block]
        if is_labelled:
            lexer.advance()
        block.number = number
        while True:
            instruction = self._statement()
            if instruction is not None:
                instruction.block = block
                instruction.number = self._value_count
                self._value_count += 1
                block.instructions.append(instruction)
                if records.waiting:
                    instruction.records, records.waiting = records.waiting, []
                if instruction.opcode >= op.INVOKE:
                    return block

    def _statement(self) -> Instruction | None:
        lexer = self._lexer
        offset = lexer.line_offset()
        first = ord(lexer.token[0])
        name = ""
        if first == ord("%"):
            name = lexer.advance()
            lexer.expect("=")
        elif first == ord("#") and lexer.token.startswith("#dbg_"):
            self._records.read(lexer.advance().removeprefix("#dbg_"))
            return None
        instruction = self._instruction()
        instruction.offset = offset
        if lexer.token == ",":
            self._attachments(instruction)
        if instruction.type is not VOID_TYPE:
            self._define(name, instruction, offset)
        elif name:
            raise lexer.error_on_line(offset, f"this instruction has no result to name '{name}'")
        elif instruction.opcode == op.CALL:
            callee = instruction.operands[-1]
            if isinstance(callee, Function) and callee.intrinsic.startswith(_METADATA_INTRINSICS):
                return None
        if self._saw_placeholder:
            self._saw_placeholder = False
            self._incomplete.append(instruction)
        return instruction

    def _attachments(self, instruction: Instruction) -> None:
        lexer, metadata = self._lexer, self._constants.metadata
        while lexer.accept(","):
            if ord(lexer.token[0]) != ord("!"):
                raise lexer.expected("a metadata attachment")
            kind = lexer.advance()
            reference = lexer.metadata()
            if kind == "!dbg":
                instruction.location = self._debug.location(reference)
            elif kind == "!prof" and len(instruction.blocks) > 1:
                weights = [number & 0xFFFFFFFF for number in metadata.integers(reference)]
                is_weights = metadata.node(reference).items[:1] == ['!"branch_weights"']
                if is_weights and len(weights) == len(instruction.blocks):
                    instruction.weights = weights

    def _value(self, type: Type) -> Value:
        lexer = self._lexer
        if ord(lexer.token[0]) != ord("%"):
            return self._constants.read(type)
        value = self._values.get(lexer.token)
        if value is None:
            value = _Placeholder(type, lexer.token, lexer.mark())
            self._saw_placeholder = True
        elif value.type is not type:
            raise self._mismatch(lexer.token, value, type, lexer.mark())
        lexer.advance()
        return value

    def _typed_value(self) -> Value:
        return self._value(self._types.read())

    def _typed_values(self, count: int) -> list[Value]:
        operands = [self._typed_value()]
        while len(operands) < count:
            self._lexer.expect(",")
            operands.append(self._typed_value())
        return operands

    def _bare_label(self) -> Block:
        if ord(self._lexer.token[0]) != ord("%"):
            raise self._lexer.expected("a label")
        block = self._block_named(self._lexer.token)
        self._lexer.advance()
        return block

    def _label(self) -> Block:
        self._lexer.expect("label")
        return self._bare_label()

    def _label_list(self) -> list[Block]:
        self._lexer.expect("[")
        blocks: list[Block] = []
        while not self._lexer.accept("]"):
            if blocks:
                self._lexer.expect(",")
            blocks.append(self._label())
        return blocks

    def _instruction(self) -> Instruction:
        lexer = self._lexer
        flags = 0
        opcode = op.OPCODES.get(lexer.token)
        if opcode is None:
            flags = self._tail_marker()
            opcode = op.CALL
        lexer.advance()
        is_atomic = (opcode == op.LOAD or opcode == op.STORE) and lexer.accept("atomic")
        flags |= read_flags(lexer, opcode)
        if opcode <= op.FREM or opcode == op.ICMP or opcode == op.FCMP:
            instruction = self._binary(opcode)
        elif opcode <= op.ADDRSPACECAST or opcode == op.VA_ARG:
            operand = self._typed_value()
            lexer.expect("," if opcode == op.VA_ARG else "to")
            instruction = Instruction(opcode, self._types.read(), [operand])
        elif opcode == op.PHI:
            instruction = self._phi()
        elif opcode <= op.SHUFFLEVECTOR:
            instruction = self._computation(opcode)
        elif opcode == op.ALLOCA:
            instruction = self._alloca()
        elif opcode <= op.ATOMICRMW:
            instruction = self._memory_access(opcode, is_atomic)
        elif opcode == op.LANDINGPAD:
            instruction = self._landing_pad()
        elif opcode <= op.CALLBR:
            instruction = self._call(opcode)
        else:
            instruction = self._terminator(opcode)
        instruction.flags |= flags
        return instruction

    def _tail_marker(self) -> int:
        lexer = self._lexer
        if lexer.token in _FUNCLETS:
            raise lexer.error(f"'{lexer.token}', of Windows exception handling, is not supported")
        if lexer.token == "}" or lexer.token.endswith(":"):
            raise lexer.error("the block before this does not end in a terminator")
        flag = read_keyword(lexer, _TAIL_MARKERS, "an instruction")
        if lexer.token != "call":
            raise lexer.expected("'call'")
        return flag

    def _binary(self, opcode: int) -> Instruction:
        predicate = read_predicate(self._lexer, opcode) if opcode > op.FREM else 0
        left = self._typed_value()
        self._lexer.expect(",")
        type = left.type if opcode <= op.FREM else types.with_scalar(left.type, types.I1)
        instruction = Instruction(opcode, type, [left, self._value(left.type)])
        instruction.predicate = predicate
        return instruction

    def _phi(self) -> Instruction:
        lexer = self._lexer
        instruction = Instruction(op.PHI, self._types.read(), [])
        instruction.blocks = []
        more = lexer.token == "["
        while more:
            lexer.expect("[")
            instruction.operands.append(self._value(instruction.type))
            lexer.expect(",")
            instruction.blocks.append(self._bare_label())
            lexer.expect("]")
            more = lexer.accept_comma()
        return instruction

    def _computation(self, opcode: int) -> Instruction:
        lexer = self._lexer
        if opcode == op.GETELEMENTPTR:
            element_type = self._types.read()
            lexer.expect(",")
            instruction = Instruction(opcode, VOID_TYPE, [self._typed_value()])
            instruction.element_type = element_type
            while lexer.accept_comma():
                instruction.operands.append(self._typed_value())
        else:
            instruction = Instruction(opcode, VOID_TYPE, self._typed_values(OPERAND_COUNTS[opcode]))
        if opcode == op.EXTRACTVALUE or opcode == op.INSERTVALUE:
            lexer.expect(",")
            instruction.indices = [lexer.number()]
            while lexer.accept_comma():
                instruction.indices.append(lexer.number())
        elif opcode == op.SHUFFLEVECTOR:
            take_shuffle_mask(lexer, instruction)
        instruction.type = result_type(instruction)
        return instruction

    def _accept_option(self, word: str) -> bool:
        """Step over a comma that `word` follows."""
        return self._lexer.token == "," and self._lexer.peek() == word and self._lexer.accept(",")

    def _alignment(self, type: Type) -> int:
        lexer = self._lexer
        if not self._accept_option("align"):
            return self._layout.alignment(type)
        lexer.advance()
        alignment = _ALIGNMENTS.get(lexer.token)
        if alignment is None:
            return lexer.alignment()
        lexer.advance()
        return alignment

    def _alloca(self) -> Instruction:
        lexer = self._lexer
        type = self._types.read_sized()
        count: Value = _ONE
        if lexer.peek() not in ("align", "addrspace") and lexer.accept_comma():
            count = self._typed_value()
        alignment = self._alignment(type)
        space = self._types.address_space(0) if self._accept_option("addrspace") else 0
        instruction = Instruction(op.ALLOCA, types.pointer_type(space), [count])
        instruction.element_type = type
        instruction.alignment = alignment
        return instruction

    def _memory_access(self, opcode: int, is_atomic: bool) -> Instruction:
        lexer = self._lexer
        if opcode == op.LOAD:
            type = self._types.read_sized()
            lexer.expect(",")
            instruction = Instruction(opcode, type, [self._typed_value()])
        elif opcode == op.STORE:
            value = self._typed_value()
            type = value.type
            lexer.expect(",")
            instruction = Instruction(opcode, VOID_TYPE, [value, self._typed_value()])
        else:
            return self._atomic(opcode)
        if is_atomic:
            self._ordering(instruction)
        instruction.alignment = self._alignment(type)
        return instruction

    def _atomic(self, opcode: int) -> Instruction:
        lexer = self._lexer
        instruction = Instruction(opcode, VOID_TYPE, [])
        if opcode == op.FENCE:
            self._ordering(instruction)
            return instruction
        if opcode == op.ATOMICRMW:
            instruction.predicate = read_keyword(lexer, op.RMW_OPERATIONS, "an operation")
        instruction.operands = self._typed_values(OPERAND_COUNTS[opcode])
        type = instruction.type = instruction.operands[1].type
        self._ordering(instruction)
        if opcode == op.CMPXCHG:
            instruction.predicate = read_keyword(lexer, op.ORDERINGS, "an ordering")
            instruction.type = types.struct_type([type, types.I1])
        instruction.alignment = self._alignment(type)
        return instruction

    def _ordering(self, instruction: Instruction) -> None:
        lexer = self._lexer
        if lexer.accept("syncscope"):
            lexer.expect("(")
            if lexer.string() == "singlethread":
                instruction.flags |= op.SINGLE_THREAD
            lexer.expect(")")
        instruction.ordering = read_keyword(lexer, op.ORDERINGS, "an ordering")

    def _landing_pad(self) -> Instruction:
        lexer = self._lexer
        instruction = Instruction(op.LANDINGPAD, self._types.read(), [])
        if lexer.accept("cleanup"):
            instruction.flags = op.CLEANUP
        while lexer.accept("catch") or lexer.accept("filter"):
            instruction.operands.append(self._constants.read_typed())
        return instruction

    def _call(self, opcode: int) -> Instruction:
        lexer = self._lexer
        convention = self._attributes.convention()
        result = self._attributes.parameter()
        space = self._types.address_space(self._layout.program_address_space)
        type = self._types.read()
        if lexer.token == "(":
            type = self._types.read_parameters(type)
        callee = self._callee(space)
        operands: list[Value] = []
        parameters: list[Attributes] = []
        if isinstance(callee, Function) and callee.intrinsic.startswith(_DEBUG_INTRINSIC):
            self._records.read(callee.intrinsic.removeprefix(_DEBUG_INTRINSIC))
        else:
            self._arguments(operands, parameters)
        if type.kind != FUNCTION:
            type = _call_type(type, operands, callee)
        if isinstance(callee, Function) and callee.value_type is VOID_TYPE:
            callee.value_type = type
            plain = [NO_ATTRIBUTES] * len(type.parameters)
            callee.signature = Signature(type, convention, NO_ATTRIBUTES, plain, {})
        operands.append(callee)
        instruction = Instruction(opcode, type.result, operands)
        attributes = self._attributes.function()
        instruction.signature = Signature(type, convention, result, parameters, attributes)
        if lexer.token == "[":
            if not isinstance(callee, Function) or callee.intrinsic != "assume":
                raise lexer.error("operand bundles are supported only on 'llvm.assume'")
            lexer.skip_group()
        if opcode != op.CALL:
            lexer.expect("to")
            instruction.blocks = [self._label()]
            if opcode == op.INVOKE:
                lexer.expect("unwind")
            instruction.blocks += [self._label()] if opcode == op.INVOKE else self._label_list()
        return instruction

    def _callee(self, space: int) -> Value:
        lexer = self._lexer
        function = self._constants.read_function()
        if function is not None:
            return function
        if not lexer.accept("asm"):
            known = self._values.get(lexer.token)
            if known is not None and known.type.kind == POINTER:
                return self._value(known.type)
            return self._value(types.pointer_type(space))
        keywords: list[str] = []
        while lexer.token in _ASM_KEYWORDS:
            keywords.append(lexer.advance())
        template = lexer.string()
        lexer.expect(",")
        return InlineAsm(template, lexer.string(), keywords)

    def _arguments(self, operands: list[Value], parameters: list[Attributes]) -> None:
        lexer = self._lexer
        lexer.expect("(")
        while not lexer.accept(")"):
            if operands:
                lexer.expect(",")
            type = self._types.read()
            parameters.append(self._attributes.parameter())
            is_metadata = type is types.METADATA
            operands.append(self._constants.read_metadata() if is_metadata else self._value(type))

    def _terminator(self, opcode: int) -> Instruction:
        lexer = self._lexer
        instruction = Instruction(opcode, VOID_TYPE, [])
        if opcode == op.UNREACHABLE or (opcode == op.RET and lexer.accept("void")):
            return instruction
        if opcode == op.BR and lexer.token == "label":
            instruction.blocks = [self._label()]
            return instruction
        instruction.operands = [self._typed_value()]
        if opcode == op.RET or opcode == op.RESUME:
            return instruction
        lexer.expect(",")
        if opcode == op.INDIRECTBR:
            instruction.blocks = self._label_list()
        elif opcode == op.BR:
            if_true = self._label()
            lexer.expect(",")
            instruction.blocks = [if_true, self._label()]
        else:
            instruction.blocks = [self._label()]
            lexer.expect("[")
            while not lexer.accept("]"):
                instruction.operands.append(self._constants.read_typed())
                lexer.expect(",")
                instruction.blocks.append(self._label())
        return instruction


def _call_type(result: Type, arguments: list[Value], callee: Value) -> Type:
    """The function type of a call that names only its result. Mostly it is the callee's own."""
    if isinstance(callee, Function):
        type = callee.value_type
        members = type.members
        if len(members) == len(arguments) + 1 and members[0] is result and not type.variadic:
            matching = 0
            while matching < len(arguments) and arguments[matching].type is members[matching + 1]:
                matching += 1
            if matching == len(arguments):
                return type
    return types.function_type(result, [argument.type for argument in arguments])
