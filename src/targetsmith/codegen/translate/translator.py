"""Build the graph of an IR function: one pass over its blocks, in reverse post-order.

Gives: scalars only, aligned accesses, calls placed by the convention, and no `switch`. Types and
operations are still those of the program.
"""

from typing import final

from targetsmith.codegen.calls import convention
from targetsmith.codegen.calls.incoming import Entry, next_variadic
from targetsmith.codegen.code_model import CodeModel
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.flow import sort_blocks
from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.memory import load_value, store_value
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.inline_asm.translate import REGISTER_INTRINSICS, InlineAssembly
from targetsmith.codegen.select.rules import IMPOSSIBLE, Rules
from targetsmith.codegen.symbols import Symbols
from targetsmith.codegen.translate import calls, composites
from targetsmith.codegen.translate.atomics import translate_atomic
from targetsmith.codegen.translate.branches import branch
from targetsmith.codegen.translate.effects import EFFECTS, IGNORED, perform_intrinsic
from targetsmith.codegen.translate.scope import Scope, is_composite
from targetsmith.codegen.translate.signatures import check_convention, passed_as
from targetsmith.codegen.translate.stack import allocate_dynamic, allocate_fixed
from targetsmith.codegen.translate.switches import switch
from targetsmith.codegen.translate.unwinding import Unwinding
from targetsmith.codegen.translate.variables import bind_variables
from targetsmith.codegen.translate.vectors import compute_call
from targetsmith.ir import opcodes
from targetsmith.ir import values as ir
from targetsmith.ir.graph import reverse_postorder
from targetsmith.target import operations as op
from targetsmith.target.types import VOID


def translate(
    function: Function,
    source: ir.Function,
    module: ir.Module,
    rules: Rules,
    symbols: Symbols,
    model: CodeModel,
) -> None:
    if function.interrupt_return is None:  # some triples give a handler a convention of its own
        check_convention(source.signature)
    scope = Scope(Builder(function, rules, Policy()), source, module.layout, symbols, model)
    _Translator(scope, source, module).run()
    sort_blocks(function)


def _calls_intrinsic(source: ir.Function, name: str) -> bool:
    for block in source.blocks:
        for instruction in block.instructions:
            if instruction.opcode == opcodes.CALL:
                callee = instruction.operands[-1]
                if isinstance(callee, ir.Function) and callee.intrinsic == name:
                    return True
    return False


@final
class _Translator:
    def __init__(self, scope: Scope, source: ir.Function, module: ir.Module) -> None:
        self._scope = scope
        self._b = scope.b
        self._source = source
        self._module = module
        function = scope.b.function
        self._blocks = [function.blocks[0], *[function.new_block() for _ in source.blocks[1:]]]
        self._phis: list[ir.Instruction] = []
        self._landings: set[int] = set()
        self._unwinding = Unwinding(scope, source)
        self._assembly = InlineAssembly(scope, source, module)
        self._entry = self._read_parameters()

    def _read_parameters(self) -> Entry:
        scope, signature = self._scope, self._source.signature
        facts = convention.VARIADIC if signature.type.variadic else 0
        groups = [
            passed_as(scope, argument.type, signature.parameters[argument.number], facts)
            for argument in self._source.arguments
        ]
        results = passed_as(scope, signature.type.result, signature.result, 0)
        reads_variadic = signature.type.variadic and _calls_intrinsic(self._source, "va_start")
        entry = Entry(
            self._b, [each for group in groups for each in group], results, reads_variadic
        )
        start = 0
        for argument, group in zip(self._source.arguments, groups, strict=True):
            scope.define(argument, entry.values[start : start + len(group)])
            start += len(group)
        return entry

    def run(self) -> None:
        blocks = self._source.blocks
        for number in reverse_postorder([[each.number for each in b.successors] for b in blocks]):
            self._blocks[number].origin = number
            self._b.enter(self._blocks[number])
            self._translate_block(blocks[number].instructions)
        self._b.line = None
        for phi in self._phis:
            self._fill_phi(phi)
        self._unwinding.finish()
        self._assembly.finish(self._blocks)
        if self._b.function.has_lines:
            bind_variables(self._scope, self._source)

    def _translate_block(self, instructions: list[ir.Instruction]) -> None:
        last, vectors = len(instructions) - 1, self._assembly.vectors
        for index, instruction in enumerate(instructions):
            self._b.line = instruction.location
            try:
                if vectors.are_possible and vectors.translate(instruction):
                    continue
                if index == last:
                    self._terminate(instruction)
                elif instruction.opcode != opcodes.CALL:
                    self._translate(instruction)
                elif self._call(instruction, instructions[index + 1]):
                    return
            except Unsupported as error:
                raise self._module.error(str(error), instruction.offset) from None

    def _translate(self, instruction: ir.Instruction) -> None:
        scope, b, code, operands = self._scope, self._b, instruction.opcode, instruction.operands
        if code == opcodes.PHI:
            parts = [scope.type_of(scalar.type) for scalar in scope.scalars(instruction.type)]
            scope.define(instruction, [b.phi(b.block, part) for part in parts])
            self._phis.append(instruction)
        elif code <= opcodes.SHUFFLEVECTOR:
            if is_composite(instruction.type) or is_composite(operands[0].type):
                scope.define(instruction, composites.compute_composite(scope, instruction))
            else:
                scope.nodes[instruction.number] = scope.compute(instruction)
        elif instruction.ordering != opcodes.NOT_ATOMIC:
            scope.define(instruction, translate_atomic(scope, instruction))
        elif code == opcodes.LOAD or code == opcodes.STORE:
            self._access(instruction)
        elif code == opcodes.ALLOCA:
            scope.nodes[instruction.number] = self._allocate(instruction)
        elif code == opcodes.LANDINGPAD:
            self._unwinding.land(instruction)
        elif code == opcodes.VA_ARG:
            passed = passed_as(scope, instruction.type, ir.NO_ATTRIBUTES, 0)
            address = scope.node(operands[0])
            scope.define(instruction, [next_variadic(b, address, each) for each in passed])
        else:
            raise Unsupported(f"the instruction {opcodes.OPCODE_NAMES[code]} is not supported")

    def _access(self, access: ir.Instruction) -> None:
        scope, b, operands = self._scope, self._b, access.operands
        volatile = access.flags & opcodes.VOLATILE != 0
        type = access.type if access.opcode == opcodes.LOAD else operands[0].type
        if access.opcode == opcodes.STORE:
            if is_composite(type):
                composites.store_composite(scope, access)
            else:
                store_value(
                    b, scope.node(operands[0]), scope.node(operands[1]), access.alignment, volatile
                )
        elif is_composite(type):
            scope.define(access, composites.load_composite(scope, access, volatile))
        else:
            address = scope.node(operands[0])
            scope.nodes[access.number] = load_value(
                b, scope.type_of(type), address, access.alignment, volatile
            )

    def _allocate(self, alloca: ir.Instruction) -> Node:
        b, count = self._b, self._scope.node(alloca.operands[0])
        count = b.resize(count, b.registers.pointer)
        size = self._scope.layout.size(alloca.element_type)
        if alloca.block.number == 0 and count.op == op.CONSTANT and count.value >= 0:
            return allocate_fixed(b, size * count.value, alloca.alignment)
        return allocate_dynamic(b, b.by(op.MUL, count, size), alloca.alignment)

    def _call(self, call: ir.Instruction, following: ir.Instruction) -> bool:
        """Whether it became a tail call, which ends the block."""
        scope, callee = self._scope, call.operands[-1]
        if isinstance(callee, ir.InlineAsm):
            self._assembly.statement(call, [])
        elif isinstance(callee, ir.Function) and callee.intrinsic:
            scope.define(call, self._call_intrinsic(call, callee.intrinsic))
        elif isinstance(callee, ir.Function) and callee.name in self._b.rules.builtins:
            scope.define(call, calls.call_builtin(scope, call, callee.name))
        else:
            prepared, address = calls.prepare_call(scope, call), scope.callee(callee)
            if not prepared.needs_frame() and self._may_be_tail_call(call, following, address):
                prepared.emit_tail(address)
                self._leave_block_early(call, following)
                return True
            if call.flags & opcodes.MUSTTAIL:
                raise Unsupported("this musttail call cannot be made a tail call")
            scope.define(call, prepared.emit(address))
        return False

    def _is_plain_call(self, callee: ir.Value) -> bool:
        if isinstance(callee, ir.Function):
            return not callee.intrinsic and callee.name not in self._b.rules.builtins
        return not isinstance(callee, ir.InlineAsm)

    def _may_be_tail_call(
        self, call: ir.Instruction, following: ir.Instruction, callee: Node
    ) -> bool:
        b = self._b
        wanted = opcodes.MUSTTAIL | (opcodes.TAIL if b.function.optimize else 0)
        if not call.flags & wanted or not calls.is_in_tail_position(call, following):
            return False
        if b.function.interrupt_return is not None:
            return False
        extensions = self._source.signature.result.flags & (opcodes.SIGNEXT | opcodes.ZEROEXT)
        if extensions & ~call.signature.result.flags or self._entry.returns_in_memory:
            return False
        if self._entry.returned_address is not None and not call.flags & opcodes.MUSTTAIL:
            return False
        return b.rules.flat_cost(Node(op.TAIL_CALL, VOID, [callee])) < IMPOSSIBLE

    def _leave_block_early(self, call: ir.Instruction, following: ir.Instruction) -> None:
        """The block that would have returned the result is still translated, and may name it."""
        if following.opcode == opcodes.BR:
            parts = [self._scope.type_of(scalar.type) for scalar in self._scope.scalars(call.type)]
            self._scope.define(call, [self._b.undefined(part) for part in parts])

    def _call_intrinsic(self, call: ir.Instruction, name: str) -> list[Node]:
        scope, b = self._scope, self._b
        if name in IGNORED:
            return [b.undefined(scope.type_of(each.type)) for each in scope.scalars(call.type)]
        if name == "eh.typeid.for":
            return [self._unwinding.type_selector(call)]
        if name in REGISTER_INTRINSICS:
            return self._assembly.access_register(call, name)
        if name in EFFECTS:
            return perform_intrinsic(scope, self._entry, name, call)
        return compute_call(scope, call, name)

    def _terminate(self, instruction: ir.Instruction) -> None:
        scope, b, code, operands = self._scope, self._b, instruction.opcode, instruction.operands
        targets = [self._blocks[block.number] for block in instruction.blocks]
        if code == opcodes.BR and operands:
            branch(scope, instruction, targets[0], targets[1])
        elif code == opcodes.BR:
            b.jump(targets[0])
        elif code == opcodes.RET:
            self._return(operands[0] if operands else None)
        elif code == opcodes.SWITCH:
            cases = [(scope.node(operands[i]).value, targets[i]) for i in range(1, len(operands))]
            is_total = instruction.blocks[0].instructions[0].opcode == opcodes.UNREACHABLE
            switch(b, scope.node(operands[0]), cases, targets[0], is_total)
        elif code == opcodes.INDIRECTBR:
            self._jump_indirectly(instruction)
        elif code == opcodes.INVOKE:
            if self._is_plain_call(operands[-1]):
                self._unwinding.invoke(instruction, targets[1])
            else:
                self._call(instruction, instruction)
            b.jump(targets[0])
        elif code == opcodes.CALLBR:
            self._assembly.statement(instruction, targets)
        elif code == opcodes.RESUME:
            self._unwinding.resume(operands[0])
        elif code != opcodes.UNREACHABLE:
            raise Unsupported(f"the instruction {opcodes.OPCODE_NAMES[code]} is not supported")

    def _return(self, value: ir.Value | None) -> None:
        if value is None or (isinstance(value, ir.Undefined) and value.poison):
            self._entry.emit_return([])
        else:
            self._entry.emit_return(self._scope.flat(value))

    def _jump_indirectly(self, instruction: ir.Instruction) -> None:
        """Each label is on a landing block with this one predecessor, where moves can be put."""
        b = self._b
        b.add(Node(op.BRIND, VOID, [self._scope.node(instruction.operands[0])]))
        source, targets = b.block, dict.fromkeys(instruction.blocks)
        for target in targets:
            if target.number in self._landings:
                raise Unsupported("a block that two indirectbr instructions reach is not supported")
            self._landings.add(target.number)
            landing: Block = b.new_block()
            landing.label = self._scope.symbols.taken_label(self._source, target.name)
            source.link(landing, 1 / len(targets))
            b.enter(landing)
            b.jump(self._blocks[target.number])

    def _fill_phi(self, phi: ir.Instruction) -> None:
        scope = self._scope
        incoming = {block.number: phi.operands[index] for index, block in enumerate(phi.blocks)}
        parts = scope.flat(phi)
        for predecessor in self._blocks[phi.block.number].predecessors:
            self._b.enter(predecessor)
            for index, node in enumerate(scope.flat(incoming[predecessor.origin])):
                parts[index].args.append(node)
