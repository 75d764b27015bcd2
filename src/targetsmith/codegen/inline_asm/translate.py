"""Build the nodes of inline assembly.

A statement is one ASM node, whose arguments are what its input registers hold, and a RESULT node
for each output register. One with labels ends its block. Each label is then on a landing block of
its own, where moves can be put. If it has outputs too, the landings read them from pinned registers
and meet again, so that one definition serves every successor.
"""

from typing import Final, final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.function import Block
from targetsmith.codegen.graph.node import ASM, PAIR, READ, RESULT, Node
from targetsmith.codegen.inline_asm.assignment import Assignment
from targetsmith.codegen.inline_asm.choice import Plan, choose
from targetsmith.codegen.inline_asm.constraints import Constraint, read_constraints
from targetsmith.codegen.inline_asm.letters import letters_for
from targetsmith.codegen.inline_asm.options import Given, operands_of
from targetsmith.codegen.inline_asm.statement import (
    IMMEDIATE,
    MEMORY,
    REGISTER,
    Need,
    Operand,
    Statement,
)
from targetsmith.codegen.inline_asm.vectors import Members, Vectors
from targetsmith.codegen.translate.scope import Scope, is_composite
from targetsmith.codegen.translate.stack import allocate_fixed, require_frame_pointer
from targetsmith.codegen.translate.switches import switch
from targetsmith.ir import opcodes, types
from targetsmith.ir import values as ir
from targetsmith.support.errors import InputError
from targetsmith.support.warnings import warn
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID, is_scalable, is_vector

LABEL_CHANCE: Final = 0.1
"""That a statement jumps to any of its labels."""
MOST_NAMED: Final = 6
"""Operands in one message."""
REGISTER_INTRINSICS: Final = ("read_register", "read_volatile_register", "write_register")


@final
class InlineAssembly:
    """Of one function."""

    def __init__(self, scope: Scope, source: ir.Function, module: ir.Module) -> None:
        self._scope = scope
        self._b = scope.b
        self._source = source
        self._module = module
        self._letters = letters_for(scope.b.rules)
        self.vectors = Vectors(scope, source, self._letters)
        self._values = self.vectors.values
        self._reads: list[tuple[Node, Need, int]] = []

    def statement(self, call: ir.Instruction, targets: list[Block]) -> None:
        """`targets` are the successors of a `callbr`."""
        scope, b, asm = self._scope, self._b, call.operands[-1]
        assert isinstance(asm, ir.InlineAsm)
        if call.opcode == opcodes.INVOKE and "unwind" in asm.keywords:
            raise Unsupported("catching what inline assembly throws is not supported")
        constraints = read_constraints(asm.constraints)
        if not targets and _can_drop(scope, call, asm, constraints):
            return
        statement = Statement(asm.template, self._module.source.place(call.offset))
        self._read_clobbers(statement, constraints)
        unusable = self._unusable(statement, True)
        plan = choose(scope, self._letters, operands_of(call, constraints), unusable)
        statement.operands, statement.needs = plan.operands.copy(), plan.needs
        places = self._prepare_memory(plan, statement)
        node = Node(ASM, VOID, self._inputs(plan, places))
        node.value, node.has_effect = len(b.function.statements), len(targets) <= 1
        b.function.statements.append(statement)
        outputs = [need for need in plan.needs if need.is_output]
        for index, need in enumerate(outputs):
            need.first_def = sum([each.count for each in outputs[:index]])
        if len(targets) > 1:
            self._jump(call, node, plan, places, targets)
            return
        b.place(node)
        held = [need.type for need in outputs for _ in range(need.count)]
        results = [b.place(Node(RESULT, type, [node], index)) for index, type in enumerate(held)]
        self._deliver(call, plan, places, results)
        if targets:
            b.jump(targets[0])

    def _read_clobbers(self, statement: Statement, constraints: list[Constraint]) -> None:
        """Names that are no registers, such as `memory`, ask for what is done anyway."""
        registers = self._b.registers
        for constraint in constraints:
            name = constraint.codes(0)[0].strip("{}")
            for register in self._letters.named(name)[:1] if constraint.is_clobber else []:
                if not registers.reserved >> register & 1:
                    statement.clobbers.append(register)
                elif register not in registers.constants:
                    warn(
                        statement.error(
                            f"'{name}' is reserved, so it is not saved around this statement"
                        )
                    )

    def _unusable(self, statement: Statement, has_frame_pointer: bool) -> int:
        registers = self._b.registers
        kept = [registers.frame_pointer] * (has_frame_pointer and registers.frame_pointer != NONE)
        return registers.overlapping(statement.clobbers + kept) | registers.scratch

    # Before the statement

    def _prepare_memory(self, plan: Plan, statement: Statement) -> dict[Operand, Node]:
        """The address of each operand in memory. Those that are values get a temporary."""
        scope = self._scope
        places: dict[Operand, Node] = {}
        for given, operand in zip(plan.given, plan.operands, strict=True):
            if operand.kind != MEMORY:
                continue
            is_tied, type = operand in places, given.type
            if not is_tied and given.constraint.is_indirect:
                places[operand] = self._address(given)
            elif not is_tied:
                alignment = min(scope.layout.alignment(type), self._b.rules.access_alignment)
                places[operand] = allocate_fixed(self._b, scope.layout.size(type), alignment)
                operand.slot = places[operand].detail if operand.need is None else NONE
            if not is_tied and operand.need is None:
                statement.in_slots.append(operand)
            if not given.constraint.is_output and (is_tied or not given.constraint.is_indirect):
                value = self._value(given, VOID)
                self._values.store(value, self._type(given), places[operand], self._aligned(given))
        return places

    def _address(self, given: Given) -> Node:
        assert given.value is not None
        return self._scope.node(given.value)

    def _type(self, given: Given) -> types.Type:
        """An aggregate that is read from memory or written to it goes as an integer."""
        if given.constraint.is_indirect and given.type.kind > types.VECTOR:
            return types.integer_type(self._scope.layout.bits(given.type))
        return given.type

    def _aligned(self, given: Given) -> int:
        return self._scope.layout.alignment(given.type)

    def _value(self, given: Given, holder: int) -> list[Node]:
        assert given.value is not None
        if given.constraint.is_indirect:
            holder = holder if is_vector(holder) else VOID
            address = self._address(given)
            return self._values.load(self._type(given), holder, address, self._aligned(given))
        return [node for member in self.vectors.members(given.value) for node in member]

    def _inputs(self, plan: Plan, places: dict[Operand, Node]) -> list[Node]:
        args: list[Node] = []
        bases = {each.need: address for each, address in places.items() if each.need is not None}
        for need in plan.needs:
            if is_vector(need.type):
                self._values.require_transfers(need.type)
            need.first_use = len(args) if need.is_input else NONE
            if need in plan.values:
                given = plan.values[need]
                value, type = self._value(given, need.type), self._type(given)
                args += self._values.to_registers(value, type, need.type, need.count)
                need.hint = self._arrival(value[0])
            elif need.is_input:
                args.append(plan.bases.get(need) or bases[need])
        return args

    def _arrival(self, value: Node) -> int:
        while value.op == PAIR or value.op == op.BITCONVERT:
            value = value.args[-1 if self._scope.layout.big_endian else 0]
        return value.value if value.op == READ else NONE

    # After it

    def _deliver(
        self, call: ir.Instruction, plan: Plan, places: dict[Operand, Node], results: list[Node]
    ) -> None:
        members: Members = []
        for given, operand in zip(plan.given, plan.operands, strict=True):
            need, type, alignment = operand.need, self._type(given), self._aligned(given)
            if not given.constraint.is_output:
                continue
            if operand.kind == REGISTER and need is not None:
                parts = results[need.first_def : need.first_def + need.count]
                value = self._values.from_registers(parts, type)
                if given.constraint.is_indirect:
                    self._values.store(value, type, self._address(given), alignment)
                else:
                    members.append(value)
            elif not given.constraint.is_indirect:
                members.append(self._values.load(type, VOID, places[operand], alignment))
        self.vectors.define(call, members)

    def _jump(
        self,
        call: ir.Instruction,
        node: Node,
        plan: Plan,
        places: dict[Operand, Node],
        targets: list[Block],
    ) -> None:
        b, source = self._b, self._b.block
        statement = b.function.statements[node.value]
        statement.has_labels, node.line, source.exit = True, b.line, node
        landings = [b.new_block() for _ in targets]
        for landing in landings[1:]:
            landing.label = f"{b.function.label_prefix}goto{landing.number}"
            statement.operands.append(Operand(IMMEDIATE))
            statement.operands[-1].symbol = landing.label
            source.link(landing, LABEL_CHANCE / (len(targets) - 1))
        source.link(landings[0], 1 - LABEL_CHANCE)
        has_results = any(
            given.constraint.is_output and (operand.kind == REGISTER or given.value is None)
            for given, operand in zip(plan.given, plan.operands, strict=True)
        )
        if not has_results:
            for landing, target in zip(landings, targets, strict=True):
                b.enter(landing)
                b.jump(target)
            return
        parts = [(need, n) for need in plan.needs if need.is_output for n in range(need.count)]
        meeting = b.new_block()
        way = b.phi(meeting, b.registers.integer_types[0])
        results = [b.phi(meeting, need.type) for need, _ in parts]
        for number, landing in enumerate(landings):
            b.enter(landing)
            way.args.append(b.constant(way.type, number))
            for result, (need, index) in zip(results, parts, strict=True):
                result.args.append(b.read(NONE, need.type))
                self._reads.append((result.args[-1], need, index))
            b.jump(meeting)
        b.enter(meeting)
        self._deliver(call, plan, places, results)
        switch(b, way, list(enumerate(targets))[1:], targets[0], False)

    # Named registers

    def access_register(self, call: ir.Instruction, name: str) -> list[Node]:
        """One of `REGISTER_INTRINSICS`, which a global register variable becomes."""
        b, named = self._b, call.operands[0]
        registers = b.registers
        if not isinstance(named, ir.Metadata):
            raise Unsupported(f"llvm.{name} needs the name of a register")
        register = self._letters.require_named(named.text)[-1]
        if register == registers.frame_pointer:
            b.function.keeps_frame_pointer = True
        elif not registers.reserved >> register & 1:
            raise Unsupported(
                f"'{named.text}' is allocated, so it cannot be a global register variable: "
                f"reserve it with def : AlsoReserved<(add {registers.names[register]})>;"
            )
        held = registers.types[register]
        type = call.operands[1].type if name == "write_register" else call.type
        if is_composite(type) or not registers.holds(held):
            raise Unsupported(f"'{named.text}' cannot hold a variable of the type {type!r}")
        if name != "write_register":
            return self._values.from_registers([b.read(register, held)], type)
        value = [self._scope.node(call.operands[1])]
        b.write(register, self._values.to_registers(value, type, held, 1)[0])
        return []

    # Once it is known whether the function has a frame pointer

    def finish(self, blocks: list[Block]) -> None:
        self.vectors.fill_phis(blocks)
        function, registers = self._b.function, self._b.registers
        if self.vectors.are_possible and self._may_store_scalable():
            function.may_drop_frame_pointer = not function.moves_stack_pointer
            require_frame_pointer(self._b)
        for statement in function.statements:
            frame = registers.overlapping([registers.frame_pointer] * function.moves_stack_pointer)
            written = [n.choices[0][0] for n in statement.needs if n.is_pinned and n.is_output]
            if any(frame >> each & 1 for each in statement.clobbers + written):
                raise statement.error(
                    f"this statement changes {self._letters.spelling(registers.frame_pointer)}, "
                    "which this function needs as its frame pointer"
                )
            unusable = self._unusable(statement, function.has_frame_pointer())
            assignment = Assignment(registers, statement.needs, unusable)
            if assignment.rivals:
                raise self._shortage(statement, assignment.rivals, unusable)
            for need in statement.needs:
                need.is_pinned = need.is_pinned or (statement.has_labels and need.is_output)
            assignment.pin()
        for node, need, index in self._reads:
            node.value = need.registers[index]

    def _may_store_scalable(self) -> bool:
        """Whether a scalable register may be spilled or saved, which only allocation will tell."""
        function, registers = self._b.function, self._b.registers
        held = [need.type for each in function.statements for need in each.needs]
        clobbered = [register for each in function.statements for register in each.clobbers]
        held += [registers.types[each] for each in clobbered if registers.needs_saving >> each & 1]
        if function.interrupt_return is not None:
            held += registers.orders
        has_slots = any(slot.is_scalable for slot in function.slots)
        return has_slots or any(map(is_scalable, held)) or self.vectors.has_scalable_values()

    def _shortage(self, statement: Statement, rivals: list[Need], unusable: int) -> InputError:
        names = [need.name for need in rivals]
        more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
        wanted = dict.fromkeys([r for need in rivals for choice in need.choices for r in choice])
        left = [self._letters.spelling(each) for each in wanted if not unusable >> each & 1]
        lost = [self._letters.spelling(each) for each in wanted if unusable >> each & 1]
        notes = [f"they can have: {', '.join(dict.fromkeys(left))}"] if left else []
        if lost:
            notes.append(f"clobbered, or kept for the frame: {', '.join(dict.fromkeys(lost))}")
        if any(need.is_early for need in rivals):
            notes.append("an output with '&' shares its register with no input")
        what = "no register is left for" if len(names) == 1 else "there are too few registers for"
        return statement.error(f"{what} {', '.join(names[:MOST_NAMED])}{more}", *notes)


def _can_drop(
    scope: Scope, call: ir.Instruction, asm: ir.InlineAsm, constraints: list[Constraint]
) -> bool:
    if "sideeffect" in asm.keywords or scope.use_counts[call.number] or not call.type.sized:
        return False
    return not any(each.is_indirect or each.codes(0) == ["{memory}"] for each in constraints)
