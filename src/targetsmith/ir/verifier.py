"""Check what the grammar cannot: types, calls, phis, and that definitions dominate their uses.

One pass over each function, and a dominator tree: cheap enough to run always. As in LLVM, the
order of definitions and uses within unreachable blocks is free.
"""

from typing import final

from targetsmith.ir import opcodes as op
from targetsmith.ir.graph import DominatorTree
from targetsmith.ir.intrinsics import constant_parameters
from targetsmith.ir.type_rules import type_fault
from targetsmith.ir.types import ARRAY, INTEGER, METADATA, POINTER, STRUCT, TOKEN, VOID_TYPE, Type
from targetsmith.ir.values import (
    Alias,
    Attributes,
    Block,
    ConstantExpression,
    ConstantFloat,
    ConstantInt,
    Function,
    Global,
    GlobalVariable,
    InlineAsm,
    Instruction,
    Module,
    Value,
)


def verify_symbols(module: Module) -> None:
    """Check all of a module but the bodies of its functions."""
    for function in module.functions:
        fault = _function_fault(function)
        if fault:
            raise module.error(fault, function.offset)
    for variable in module.variables:
        fault = _variable_fault(variable)
        if fault:
            raise module.error(fault, variable.offset)
    sound: set[Value] = set()
    for alias in module.aliases:
        fault = _alias_fault(alias, sound)
        if fault:
            raise module.error(fault, alias.offset)


def verify_function(module: Module, function: Function) -> None:
    _FunctionVerifier(module, function).run()


def _variable_fault(variable: GlobalVariable) -> str:
    type = variable.value_type
    if type is VOID_TYPE or type.scalable:
        return f"a variable cannot have type '{type}'"
    if variable.name in ("llvm.global_ctors", "llvm.global_dtors"):
        fields = type.element.members if type.kind == ARRAY else ()
        if [field.kind for field in fields] != [INTEGER, POINTER, POINTER]:
            return f"'@{variable.name}' must be an array of '{{ i32, ptr, ptr }}'"
    return ""


def _alias_fault(alias: Alias, sound: set[Value]) -> str:
    """Follow the chain to its end, or to a link that is known to be `sound`."""
    chain: set[Value] = set()
    value: Value = alias
    while value not in sound:
        if value in chain:
            return f"alias '@{alias.name}' leads back to itself"
        chain.add(value)
        if isinstance(value, Alias):
            value = value.aliasee
        elif isinstance(value, ConstantExpression):
            value = value.instruction.operands[0]
        elif isinstance(value, Global) and value.is_definition:
            break
        else:
            return f"alias '@{alias.name}' does not lead to a definition"
    sound.update(chain)
    return ""


def _function_fault(function: Function) -> str:
    signature = function.signature
    if function.intrinsic:
        if function.is_definition:
            return "an intrinsic cannot have a body"
        if constant_parameters(function.intrinsic, signature.type) is None:
            return f"'llvm.{function.intrinsic}' cannot have type '{signature.type}'"
        return ""
    if function.thread_local:
        return "a function cannot be thread-local"
    if not function.is_definition and function.linkage not in ("external", "extern_weak"):
        return f"a declaration cannot be '{function.linkage}'"
    if function.is_definition and function.linkage in ("extern_weak", "common", "appending"):
        return f"a function with a body cannot be '{function.linkage}'"
    fault = _passing_fault(signature.type.result, signature.result)
    for index, type in enumerate(signature.type.parameters):
        fault = fault or _passing_fault(type, signature.parameters[index])
    return fault


def _passing_fault(type: Type, attributes: Attributes) -> str:
    """What is wrong with an argument or a result."""
    if not type.sized and type is not VOID_TYPE:
        return f"a value of type '{type}' cannot be passed or returned"
    flags = attributes.flags
    if flags & op.TYPED_ATTRIBUTES and type.kind != POINTER:
        return f"an attribute with a type needs a pointer, not '{type}'"
    if flags & op.SIGNEXT and flags & op.ZEROEXT:
        return "'signext' and 'zeroext' exclude each other"
    if flags & (op.SIGNEXT | op.ZEROEXT) and type.scalar.kind != INTEGER:
        return f"'signext' and 'zeroext' need an integer, not '{type}'"
    bounds = attributes.range
    if bounds is not None:
        width = max([(bound if bound >= 0 else ~bound).bit_length() for bound in bounds])
        if type.scalar.kind != INTEGER or width >= type.scalar.bits:
            return f"the range does not fit '{type}'"
    return ""


def _call_fault(call: Instruction) -> str:
    operands, signature = call.operands, call.signature
    members = signature.type.members
    count, fixed = len(operands) - 1, len(members) - 1
    if count < fixed or (count > fixed and not signature.type.variadic):
        return f"'{signature.type}' takes {fixed} arguments, not {count}"
    callee = operands[count]
    is_intrinsic = isinstance(callee, Function) and callee.intrinsic != ""
    for index in range(count):
        type = operands[index].type
        if index < fixed and type is not members[index + 1]:
            return f"argument {index + 1} has type '{type}', not '{members[index + 1]}'"
        if not is_intrinsic or (type is not METADATA and type is not TOKEN):
            fault = _passing_fault(type, signature.parameters[index])
            if fault:
                return fault
    if isinstance(callee, InlineAsm):
        return _assembly_fault(call, callee) or _passing_fault(call.type, signature.result)
    if call.opcode == op.CALLBR:
        return "'callbr' can only call inline assembly"
    if is_intrinsic and isinstance(callee, Function):
        return _intrinsic_fault(call, callee)
    return _passing_fault(call.type, signature.result)


def _assembly_fault(call: Instruction, assembly: InlineAsm) -> str:
    """The constraints must account for each result, argument and label."""
    outputs = inputs = labels = 0
    for constraint in assembly.constraints.split(",") if assembly.constraints else []:
        if constraint.startswith("!"):
            labels += 1
        elif constraint.startswith("=") and not constraint.startswith("=*"):
            outputs += 1
        elif not constraint.startswith("~"):
            inputs += 1
    results = len(call.type.members) if call.type.kind == STRUCT else int(call.type.sized)
    targets = len(call.blocks) - 1 if call.opcode == op.CALLBR else 0
    if (outputs, inputs, labels) != (results, len(call.operands) - 1, targets):
        return f"the constraints need {outputs} results, {inputs} arguments and {labels} labels"
    return ""


def _intrinsic_fault(call: Instruction, callee: Function) -> str:
    if call.signature.type is not callee.value_type:
        return f"'@{callee.name}' has type '{callee.value_type}', not '{call.signature.type}'"
    constants = constant_parameters(callee.intrinsic, callee.value_type)
    if constants is None:  # It is not declared, and took its type from a call.
        return _function_fault(callee)
    for index in constants:
        if not isinstance(call.operands[index], ConstantInt):
            return f"argument {index + 1} of '@{callee.name}' must be a constant"
    return ""


def _surely_differ(first: Value, second: Value) -> bool:
    if first is second:
        return False
    if isinstance(first, ConstantInt) and isinstance(second, ConstantInt):
        return first.value != second.value
    if isinstance(first, ConstantFloat) and isinstance(second, ConstantFloat):
        return first.bits != second.bits
    return first.number >= 0 or second.number >= 0 or isinstance(first, Global)


@final
class _FunctionVerifier:
    def __init__(self, module: Module, function: Function) -> None:
        self._module = module
        self._function = function
        blocks = function.blocks
        self._tree = DominatorTree([[target.number for target in b.successors] for b in blocks])
        self._edges = [0] * len(blocks)
        """Scratch for one phi: how many edges from each block still lack an entry."""
        self._entry = [0] * len(blocks)
        """Scratch for one phi: the index of the last entry for each block."""

    def run(self) -> None:
        for block in self._function.blocks:
            self._block(block)

    def _block(self, block: Block) -> None:
        is_reachable = self._tree.is_reachable(block.number)
        after_phis = False
        for instruction in block.instructions:
            opcode = instruction.opcode
            if opcode == op.PHI:
                fault = "phis must come first in a block" if after_phis else self._phi(instruction)
            else:
                is_call = op.CALL <= opcode <= op.CALLBR
                fault = _call_fault(instruction) if is_call else type_fault(instruction)
                if opcode == op.LANDINGPAD:
                    fault = fault or self._landing_pad(instruction, after_phis)
                elif opcode >= op.INVOKE:
                    fault = fault or self._terminator(instruction)
                if is_reachable and not fault:
                    fault = self._uses(instruction)
                after_phis = True
            if fault:
                raise self._module.error(fault, instruction.offset)

    def _uses(self, user: Instruction) -> str:
        for operand in user.operands:
            if isinstance(operand, Instruction):
                if operand.block is user.block:
                    is_defined = operand.number < user.number
                else:
                    is_defined = self._reaches(operand, user.block)
                if not is_defined:
                    return self._undominated(operand)
        return ""

    def _undominated(self, definition: Instruction) -> str:
        line = self._module.source.place(definition.offset).line
        return f"the definition on line {line} does not dominate this use"

    def _reaches(self, definition: Instruction, block: Block) -> bool:
        """Whether every path to the end of `block` has the definition's value."""
        tree = self._tree
        if definition.opcode != op.INVOKE:
            return tree.dominates(definition.block.number, block.number)
        normal = definition.blocks[0].number
        entries = [node for node in tree.predecessors[normal] if tree.is_reachable(node)]
        from_outside = [node for node in entries if not tree.dominates(normal, node)]
        return from_outside == [definition.block.number] and tree.dominates(normal, block.number)

    def _phi(self, phi: Instruction) -> str:
        predecessors = self._tree.predecessors[phi.block.number]
        edges, entry = self._edges, self._entry
        for predecessor in predecessors:
            edges[predecessor] += 1
            entry[predecessor] = -1
        for index, source in enumerate(phi.blocks):
            number = source.number
            if edges[number] == 0:
                return f"the phi has more entries for '%{source.name}' than edges come from there"
            edges[number] -= 1
            value = phi.operands[index]
            if entry[number] >= 0 and _surely_differ(phi.operands[entry[number]], value):
                return f"the phi has different values for '%{source.name}'"
            entry[number] = index
            if isinstance(value, Instruction) and self._tree.is_reachable(number):
                is_on_edge = value.opcode == op.INVOKE and value.block is source
                if not (
                    value.blocks[0] is phi.block if is_on_edge else self._reaches(value, source)
                ):
                    return self._undominated(value)
        for predecessor in predecessors:
            if edges[predecessor]:
                return f"the phi lacks an entry for '%{self._function.blocks[predecessor].name}'"
        return "the entry block cannot have a phi" if phi.block.number == 0 else type_fault(phi)

    def _landing_pad(self, pad: Instruction, after_phis: bool) -> str:
        if self._function.personality is None:
            return "a function with a 'landingpad' needs a personality"
        if after_phis or pad.block.number == 0:
            return "a 'landingpad' must be the first instruction after the phis of an unwind block"
        return ""

    def _terminator(self, terminator: Instruction) -> str:
        if terminator.opcode == op.RET:
            type = terminator.operands[0].type if terminator.operands else VOID_TYPE
            result = self._function.value_type.result
            return "" if type is result else f"the function returns '{result}', not '{type}'"
        for index, target in enumerate(terminator.blocks):
            if target.number == 0:
                return "nothing may branch to the entry block"
            if self._is_landing_pad(target) != (terminator.opcode == op.INVOKE and index == 1):
                return "the unwind block of an 'invoke', and no other, starts with a 'landingpad'"
        return ""

    def _is_landing_pad(self, block: Block) -> bool:
        if self._function.personality is not None:
            for instruction in block.instructions:
                if instruction.opcode != op.PHI:
                    return instruction.opcode == op.LANDINGPAD
        return False
