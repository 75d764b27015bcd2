"""`invoke`, `landingpad` and `resume`.

The call of an `invoke` ends its block. An exception goes to a block of that call's own, which
reads it from the registers of the first two arguments and jumps to the pad that the IR names.
"""

from typing import final

from targetsmith.codegen.calls.convention import POINTER, Passed
from targetsmith.codegen.calls.outgoing import argument_assigner
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.exceptions import CLEANUP, Handlers
from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import call_helper
from targetsmith.codegen.translate.calls import prepare_call
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import opcodes, types
from targetsmith.ir import values as ir
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID


@final
class Unwinding:
    def __init__(self, scope: Scope, source: ir.Function) -> None:
        self._scope = scope
        self._source = source
        self._caught: dict[Block, list[Node]] = {}
        self._pads: list[tuple[Block, list[Node]]] = []

    def invoke(self, call: ir.Instruction, pad: Block) -> None:
        """Afterwards the builder is where the call returns."""
        scope, b = self._scope, self._scope.b
        self._handlers().selectors[call.block.number] = self._selectors(call.blocks[1])
        landing = b.new_block()
        prepared = prepare_call(scope, call)
        scope.define(call, prepared.emit(scope.callee(call.operands[-1]), landing))
        returned = b.block
        b.enter(landing)
        self._caught[landing] = [b.read(each, b.registers.pointer) for each in self._registers()]
        b.jump(pad)
        b.enter(returned)

    def land(self, pad: ir.Instruction) -> None:
        scope, b = self._scope, self._scope.b
        parts = [scope.type_of(scalar.type) for scalar in scope.scalars(pad.type)]
        if len(parts) > 2 or any(part < 0 for part in parts):
            raise Unsupported(f"a landingpad of the type {pad.type!r} is not supported")
        phis = [b.phi(b.block, b.registers.pointer) for _ in parts]
        self._pads.append((b.block, phis))
        scope.define(pad, [b.resize(phi, part) for phi, part in zip(phis, parts, strict=True)])

    def resume(self, exception: ir.Value) -> None:
        call_helper(self._scope.b, "_Unwind_Resume", self._scope.flat(exception)[:1], VOID)

    def type_selector(self, call: ir.Instruction) -> Node:
        """What `llvm.eh.typeid.for` gives."""
        selector = self._handlers().type_selector(self._symbol(call.operands[0]))
        return self._scope.b.constant(self._scope.type_of(call.type), selector)

    def finish(self) -> None:
        for block, phis in self._pads:
            for landing in block.predecessors:
                if landing not in self._caught:
                    raise Unsupported("a landingpad that a branch reaches is not supported")
                for phi, value in zip(phis, self._caught[landing], strict=False):
                    phi.args.append(value)

    def _handlers(self) -> Handlers:
        function, personality = self._scope.b.function, self._source.personality
        if function.handlers is None:
            if not isinstance(personality, ir.Global):
                raise Unsupported("exceptions need a function as their personality")
            if not function.describes_frame:
                raise Incomplete("exceptions need a DwarfRegNum on the stack pointer")
            function.handlers = Handlers(self._symbol(personality))
        return function.handlers

    def _registers(self) -> list[int]:
        b = self._scope.b
        assigner, pointer = argument_assigner(b), b.registers.pointer
        passed = [Passed(pointer, POINTER, pointer // 8) for _ in range(2)]
        for each in passed:
            assigner.require(each)
        registers = [location.register for each in passed for location in each.locations]
        if len(registers) != 2 or NONE in registers:
            raise Incomplete("exceptions need an ABI that passes two pointers in two registers")
        return registers

    def _selectors(self, block: ir.Block) -> tuple[int, ...]:
        pad = next(each for each in block.instructions if each.opcode != opcodes.PHI)
        if pad.opcode != opcodes.LANDINGPAD:
            raise Unsupported("an invoke must unwind to a landingpad")
        selectors = [self._selector(clause) for clause in pad.operands]
        return (*selectors, CLEANUP) if selectors and pad.flags & opcodes.CLEANUP else (*selectors,)

    def _selector(self, clause: ir.Value) -> int:
        if clause.type.kind != types.ARRAY:
            return self._handlers().type_selector(self._symbol(clause))
        if isinstance(clause, ir.ConstantAggregate):
            return self._handlers().filter_selector([self._symbol(e) for e in clause.elements])
        return self._handlers().filter_selector([""] * min(clause.type.count, 1))

    def _symbol(self, value: ir.Value) -> str:
        if isinstance(value, ir.Global):
            return self._scope.symbols.name(value)
        if not isinstance(value, ir.ConstantZero):
            raise Unsupported("the type of an exception must be a global or null")
        return ""
