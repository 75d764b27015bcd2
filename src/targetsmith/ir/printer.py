"""Write a module as text that both our reader and LLVM's accept.

Values are called `%v` and blocks `%b`, with their number. Nested structures get names, which keeps
the text linear in size. What the reader drops, such as debug information, is absent.
"""

from typing import Final, final

from targetsmith.ir import opcodes as op
from targetsmith.ir.attribute_reader import FUNCTION_KEYWORDS
from targetsmith.ir.floats import format_float
from targetsmith.ir.lexer import is_bare_name
from targetsmith.ir.types import (
    ARRAY,
    I1,
    I32,
    POINTER,
    STRUCT,
    TOKEN,
    VECTOR,
    VOID_TYPE,
    Type,
    with_scalar,
)
from targetsmith.ir.values import (
    Alias,
    Attributes,
    Block,
    BlockAddress,
    ConstantAggregate,
    ConstantBytes,
    ConstantExpression,
    ConstantFloat,
    ConstantInt,
    Function,
    Global,
    GlobalVariable,
    InlineAsm,
    Instruction,
    Metadata,
    Module,
    Undefined,
    Value,
)
from targetsmith.support.source import encode

_PREDICATES: Final = {
    number: word
    for table in (op.FLOAT_PREDICATES, op.INTEGER_PREDICATES)
    for word, number in table.items()
}
_ORDERINGS: Final = {number: word for word, number in op.ORDERINGS.items()}
_RMW_OPERATIONS: Final = list(op.RMW_OPERATIONS)
_TAIL_FLAGS: Final = op.TAIL | op.MUSTTAIL | op.NOTAIL
_ESCAPES: Final = [
    chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\' else f"\\{byte:02X}"
    for byte in range(256)
]


def print_module(module: Module) -> str:
    """All its bodies must be loaded."""
    return _Printer(module).module(module)


def _quote_bytes(data: bytes) -> str:
    return '"' + "".join([_ESCAPES[byte] for byte in data]) + '"'


def _quote(text: str) -> str:
    return _quote_bytes(encode(text))


def _name(name: str) -> str:
    return name if is_bare_name(name) and not name[0].isdigit() else _quote(name)


def _global_name(symbol: Global) -> str:
    return "@" + _name(symbol.name)


def _label(block: Block) -> str:
    return f"label %b{block.number}"


def _join(*words: str) -> str:
    return " ".join([word for word in words if word])


def _flag_words(flags: int, words: dict[str, int]) -> str:
    return " ".join([word for word, flag in words.items() if flags & flag])


def _address_space(pointer: Type, default: int = 0) -> str:
    return "" if pointer.address_space == default else f"addrspace({pointer.address_space})"


def _convention(name: str) -> str:
    return "" if name == "ccc" else name


def _function_attributes(attributes: dict[str, str]) -> str:
    words: list[str] = []
    for key, value in attributes.items():
        if key in FUNCTION_KEYWORDS:
            words.append(f"{key}({value})" if value else key)
        else:
            words.append(f"{_quote(key)}={_quote(value)}" if value else _quote(key))
    return " ".join(words)


def _linkage(symbol: Global) -> str:
    is_implied = symbol.is_definition or isinstance(symbol, Function)
    model = symbol.thread_local
    return _join(
        "" if symbol.linkage == "external" and is_implied else symbol.linkage,
        "dso_local" if symbol.dso_local else "",
        "" if symbol.visibility == "default" else symbol.visibility,
        "thread_local" if model == "generaldynamic" else model and f"thread_local({model})",
    )


def _placement(symbol: Global) -> list[str]:
    parts = [
        symbol.section and f"section {_quote(symbol.section)}",
        symbol.comdat and f"comdat(${_name(symbol.comdat)})",
        f"align {symbol.alignment}" if symbol.alignment else "",
    ]
    return [part for part in parts if part]


def _ordering(instruction: Instruction) -> str:
    scope = 'syncscope("singlethread")' if instruction.flags & op.SINGLE_THREAD else ""
    failure = _ORDERINGS[instruction.predicate] if instruction.opcode == op.CMPXCHG else ""
    return _join(scope, _ORDERINGS.get(instruction.ordering, ""), failure)


def _module_flags(flags: dict[str, int | str]) -> list[str]:
    if not flags:
        return []
    lines = ["!llvm.module.flags = !{" + ", ".join([f"!{n}" for n in range(len(flags))]) + "}"]
    for number, (key, value) in enumerate(flags.items()):
        text = f"i32 {value}" if isinstance(value, int) else "!" + _quote(value)
        lines.append(f"!{number} = !{{i32 1, !{_quote(key)}, {text}}}")
    return lines


@final
class _Printer:
    def __init__(self, module: Module) -> None:
        self._spellings: dict[Type, str] = {}
        self._type_definitions: list[str] = []
        self._metadata: list[str] = []
        self._first_node = len(module.flags)
        self._code_space = module.layout.program_address_space
        self._block_numbers = {
            (function, block.name): block.number
            for function in module.functions
            for block in function.blocks
            if block.address_taken
        }

    def module(self, module: Module) -> str:
        settings = [
            module.source_filename and f"source_filename = {_quote(module.source_filename)}",
            module.layout.text and f"target datalayout = {_quote(module.layout.text)}",
            module.triple and f"target triple = {_quote(module.triple)}",
            *[f"module asm {_quote(line)}" for line in module.assembly],
            *[f"${_name(name)} = comdat {kind}" for name, kind in module.comdats.items()],
        ]
        data = [self._variable(variable) for variable in module.variables]
        data += [self._alias(alias) for alias in module.aliases]
        functions = [[self._function(function)] for function in module.functions]
        metadata = _module_flags(module.flags) + self._metadata
        sections = [settings, self._type_definitions, data, *functions, metadata]
        texts = ["".join([line + "\n" for line in section if line]) for section in sections]
        return "\n".join([text for text in texts if text])

    def _type(self, type: Type) -> str:
        text = self._spellings.get(type)
        if text is None:
            text = type.spell([self._type(member) for member in type.members])
            is_nested = type.kind == STRUCT and any(
                m.depth > 1 or m.kind == STRUCT for m in type.members
            )
            if is_nested or text == "opaque":
                name = f"%type.{len(self._type_definitions)}"
                self._type_definitions.append(f"{name} = type {text}")
                text = name
            self._spellings[type] = text
        return text

    def _typed(self, value: Value) -> str:
        return f"{self._type(value.type)} {self._value(value)}"

    def _typed_list(self, values: list[Value]) -> str:
        return ", ".join([self._typed(value) for value in values])

    def _value(self, value: Value) -> str:
        if value.number >= 0:
            return f"%v{value.number}"
        if isinstance(value, ConstantInt):
            return str(value.value) if value.type is not I1 else "true" if value.value else "false"
        if isinstance(value, Global):
            return _global_name(value)
        if isinstance(value, ConstantFloat):
            return format_float(value.bits, value.type)
        if isinstance(value, Undefined):
            return "poison" if value.poison else "undef"
        if isinstance(value, ConstantBytes):
            return "c" + _quote_bytes(value.data)
        if isinstance(value, ConstantAggregate):
            return self._aggregate(value)
        if isinstance(value, ConstantExpression):
            return f"{self._head(value.instruction)} ({self._operands(value.instruction)})"
        if isinstance(value, BlockAddress):
            number = self._block_numbers[value.function, value.label]
            return f"blockaddress({_global_name(value.function)}, %b{number})"
        if isinstance(value, InlineAsm):
            strings = f"{_quote(value.template)}, {_quote(value.constraints)}"
            return " ".join(["asm", *value.keywords, strings])
        if isinstance(value, Metadata):
            return f"!{{!{_quote(value.text)}}}" if value.is_node else "!" + _quote(value.text)
        if value.type is TOKEN:
            return "none"
        return "null" if value.type.kind == POINTER else "zeroinitializer"

    def _aggregate(self, value: ConstantAggregate) -> str:
        type = value.type
        if type.scalable:
            return f"splat ({self._typed(value.elements[0])})"
        elements = self._typed_list(value.elements)
        if type.kind == ARRAY:
            return f"[{elements}]"
        if type.kind == VECTOR:
            return f"<{elements}>"
        return f"<{{ {elements} }}>" if type.packed else f"{{ {elements} }}"

    def _attributes(self, attributes: Attributes, type: Type) -> str:
        words = [
            f"{word}({self._type(attributes.type)})" if flag & op.TYPED_ATTRIBUTES else word
            for word, flag in op.ATTRIBUTE_FLAGS.items()
            if attributes.flags & flag
        ]
        if attributes.alignment:
            words.append(f"align {attributes.alignment}")
        if attributes.range is not None:
            words.append(f"range({type.scalar} {attributes.range[0]}, {attributes.range[1]})")
        return " ".join(words)

    def _parameter(self, type: Type, attributes: Attributes, value: str) -> str:
        return _join(self._type(type), self._attributes(attributes, type), value)

    def _variable(self, variable: GlobalVariable) -> str:
        definition = _join(
            f"{_global_name(variable)} =",
            _linkage(variable),
            variable.unnamed_addr,
            _address_space(variable.type),
            "constant" if variable.is_constant else "global",
            self._type(variable.value_type),
            "" if variable.initializer is None else self._value(variable.initializer),
        )
        return ", ".join([definition, *_placement(variable)])

    def _alias(self, alias: Alias) -> str:
        is_expression = isinstance(alias.aliasee, ConstantExpression)
        return _join(
            f"{_global_name(alias)} =",
            _linkage(alias),
            alias.unnamed_addr,
            "ifunc" if alias.is_ifunc else "alias",
            self._type(alias.value_type) + ",",
            self._value(alias.aliasee) if is_expression else self._typed(alias.aliasee),
        )

    def _function(self, function: Function) -> str:
        signature = function.signature
        parameters = [
            self._parameter(type, signature.parameters[n], f"%v{n}" * function.is_definition)
            for n, type in enumerate(signature.type.parameters)
        ]
        parameters += ["..."] * signature.type.variadic
        personality = function.personality
        header = _join(
            "define" if function.is_definition else "declare",
            _linkage(function),
            _convention(signature.convention),
            self._attributes(signature.result, signature.type.result),
            self._type(signature.type.result),
            f"{_global_name(function)}({', '.join(parameters)})",
            function.unnamed_addr,
            _address_space(function.type, self._code_space),
            _function_attributes(signature.attributes),
            *_placement(function),
            "" if personality is None else f"personality {self._typed(personality)}",
        )
        if not function.is_definition:
            return header
        lines = [header + " {"]
        for block in function.blocks:
            lines.append(f"b{block.number}:")
            lines += [self._statement(instruction) for instruction in block.instructions]
        return "\n".join([*lines, "}"])

    def _statement(self, instruction: Instruction) -> str:
        text = _join(self._head(instruction), self._body(instruction))
        if instruction.weights:
            node = f"!{self._first_node + len(self._metadata)}"
            weights = "".join([f", i32 {weight}" for weight in instruction.weights])
            self._metadata.append(f'{node} = !{{!"branch_weights"{weights}}}')
            text += f", !prof {node}"
        return (
            f"  {text}" if instruction.type is VOID_TYPE else f"  %v{instruction.number} = {text}"
        )

    def _head(self, instruction: Instruction) -> str:
        """The opcode and the keywords around it."""
        opcode, flags = instruction.opcode, instruction.flags
        is_atomic = opcode in (op.LOAD, op.STORE) and instruction.ordering != op.NOT_ATOMIC
        return _join(
            _flag_words(flags & _TAIL_FLAGS, op.FLAGS),
            op.OPCODE_NAMES[opcode],
            "atomic" if is_atomic else "",
            _flag_words(flags & ~(_TAIL_FLAGS | op.CLEANUP | op.SINGLE_THREAD), op.FLAGS),
            _PREDICATES[instruction.predicate] if opcode in (op.ICMP, op.FCMP) else "",
            _RMW_OPERATIONS[instruction.predicate] if opcode == op.ATOMICRMW else "",
        )

    def _operands(self, instruction: Instruction) -> str:
        """The operands as a constant expression has them, and most instructions."""
        opcode = instruction.opcode
        operands = self._typed_list(instruction.operands)
        if op.TRUNC <= opcode <= op.ADDRSPACECAST:
            return f"{operands} to {self._type(instruction.type)}"
        if opcode == op.GETELEMENTPTR:
            return f"{self._type(instruction.element_type)}, {operands}"
        if opcode == op.SHUFFLEVECTOR:
            lanes: list[Value] = [
                ConstantInt(I32, lane) if lane >= 0 else Undefined(I32, True)
                for lane in instruction.indices
            ]
            mask = ConstantAggregate(with_scalar(instruction.type, I32), lanes)
            return f"{operands}, {self._typed(mask)}"
        return operands + "".join([f", {index}" for index in instruction.indices])

    def _body(self, instruction: Instruction) -> str:
        opcode, operands = instruction.opcode, instruction.operands
        if opcode <= op.FREM or opcode in (op.ICMP, op.FCMP):
            return f"{self._typed(operands[0])}, {self._value(operands[1])}"
        if opcode == op.PHI:
            entries = [
                f"[ {self._value(operands[index])}, %b{block.number} ]"
                for index, block in enumerate(instruction.blocks)
            ]
            return _join(self._type(instruction.type), ", ".join(entries))
        if opcode <= op.SHUFFLEVECTOR:
            return self._operands(instruction)
        if opcode <= op.ATOMICRMW:
            return self._memory(instruction)
        if opcode == op.VA_ARG:
            return f"{self._typed(operands[0])}, {self._type(instruction.type)}"
        if opcode == op.LANDINGPAD:
            clauses = [
                f"{'filter' if clause.type.kind == ARRAY else 'catch'} {self._typed(clause)}"
                for clause in operands
            ]
            cleanup = _flag_words(instruction.flags, op.FLAGS)
            return _join(self._type(instruction.type), cleanup, *clauses)
        return self._call(instruction) if opcode <= op.CALLBR else self._terminator(instruction)

    def _memory(self, instruction: Instruction) -> str:
        opcode = instruction.opcode
        parts = [_join(self._typed_list(instruction.operands), _ordering(instruction))]
        if opcode == op.LOAD:
            parts.insert(0, self._type(instruction.type))
        if opcode != op.FENCE:
            parts.append(f"align {instruction.alignment}")
        if opcode == op.ALLOCA:
            parts = [self._type(instruction.element_type), *parts, _address_space(instruction.type)]
        return ", ".join([part for part in parts if part])

    def _call(self, call: Instruction) -> str:
        signature, callee = call.signature, call.operands[-1]
        arguments = [
            self._parameter(argument.type, signature.parameters[index], self._value(argument))
            for index, argument in enumerate(call.operands[:-1])
        ]
        text = _join(
            _convention(signature.convention),
            self._attributes(signature.result, call.type),
            _address_space(callee.type, self._code_space),
            self._type(signature.type if signature.type.variadic else call.type),
            f"{self._value(callee)}({', '.join(arguments)})",
            _function_attributes(signature.attributes),
        )
        if call.opcode == op.CALL:
            return text
        others = ", ".join([_label(block) for block in call.blocks[1:]])
        others = f"unwind {others}" if call.opcode == op.INVOKE else f"[{others}]"
        return f"{text} to {_label(call.blocks[0])} {others}"

    def _terminator(self, terminator: Instruction) -> str:
        opcode = terminator.opcode
        operands = [self._typed(operand) for operand in terminator.operands]
        labels = [_label(block) for block in terminator.blocks]
        if opcode == op.SWITCH:
            cases = [f"    {operands[n]}, {labels[n]}\n" for n in range(1, len(labels))]
            return f"{operands[0]}, {labels[0]} [\n{''.join(cases)}  ]"
        if opcode == op.INDIRECTBR:
            return f"{operands[0]}, [{', '.join(labels)}]"
        return "void" if opcode == op.RET and not operands else ", ".join(operands + labels)
