"""Machine instructions for single nodes and for trees of them.

An argument that stands in a block only gets its virtual register here; it is selected when its
turn comes. One that stands in no block is selected on the spot. That serves leaves, and also the
trees for copies, spills and stack adjustment that are built after allocation.
"""

from typing import final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.function import OUTGOING, Function
from targetsmith.codegen.graph.node import (
    AS_POINTER,
    FUSED,
    HIGH,
    LOW,
    OUTPUT,
    PAIR,
    Node,
    symbol_leaf,
)
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import (
    FIRST_VIRTUAL,
    NO_IMMEDIATES,
    Immediate,
    Instr,
    copy,
)
from targetsmith.codegen.select.advice import missing_pattern
from targetsmith.codegen.select.constants import MOST_COST, build_constant
from targetsmith.codegen.select.derived import HOST_CALL
from targetsmith.codegen.select.inverses import find_inverse
from targetsmith.codegen.select.matcher import Matcher
from targetsmith.codegen.select.opcodes import Emission
from targetsmith.codegen.select.rules import IMPOSSIBLE, Rule, Rules
from targetsmith.codegen.select.shapes import immediate_value
from targetsmith.mc.encoding.encoder import as_pointer
from targetsmith.mc.instruction import Expression
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_NUMBER, FROM_REGISTER, FROM_STEP, NONE
from targetsmith.target.types import VOID, bit_width


@final
class Emitter:
    def __init__(self, function: Function, rules: Rules) -> None:
        self.function = function
        self.rules = rules
        self.registers = rules.registers
        self.matcher = Matcher(rules)
        self.code: list[Instr] = []

    def new_register(self, type: int) -> int:
        return self.function.new_register(type, self.registers.allowed[type])

    def register_of(self, node: Node) -> int:
        """The register that holds a node's value."""
        if node.register != NONE:
            return node.register
        if node.op == op.REGISTER:
            return node.value
        if node.op == OUTPUT:
            return self.register_of(node.args[0]) + node.detail
        register = self.new_register(node.type)
        if node.op == FUSED:
            rule = self.rules.rule(node.value)
            emission = rule.emissions[rule.result]
            for index in emission.results[1:]:
                self.new_register(emission.opcode.def_types[index])
        if not node.is_leaf():
            node.register = register
        if node.block == NONE:
            self.select(node, register)
        return register

    def move_into(self, register: int, node: Node) -> None:
        if node.is_leaf() and node.op != op.REGISTER:
            self.select(node, register)
        else:
            self.code.append(copy(register, self.register_of(node)))

    def select(self, node: Node, destination: int) -> None:
        """Emit a node. `destination` is NONE if it has no value."""
        code = node.op
        if code == op.FRAME:
            instr = self._pseudo(machine.FRAME_ADDRESS, destination, [], [node.detail, node.value])
            if node.detail == OUTGOING and self.function.moves_stack_pointer:
                instr.flags = machine.LOADS  # it is no constant, so it must stay where it is
        elif code == op.UNDEF:
            self._pseudo(machine.UNDEFINED, destination, [], NO_IMMEDIATES)
        elif code == PAIR:
            self._pseudo(machine.JOIN, destination, node.args, NO_IMMEDIATES)
        elif code == LOW or code == HIGH:
            self._pseudo(machine.EXTRACT, destination, node.args, [code - LOW])
        elif op.LOAD <= code <= op.STORE and node.args[-1].op == op.FRAME:
            self._access_frame(node, destination)
        elif code == FUSED:
            rule = self.rules.rule(node.value)
            if rule.root.op == op.BRCC and not rule.knows_inverse:
                find_inverse(self.rules, rule)
            ends = machine.HAS_EFFECT | machine.ENDS_BLOCK if rule.root.op == op.BRCC else 0
            self.apply(rule, node.args, destination, _effects(node) | ends)
        else:
            self._select_by_rule(node, destination)

    def _pseudo(
        self, opcode: machine.Opcode, result: int, args: list[Node], immediates: list[Immediate]
    ) -> Instr:
        uses = [self.register_of(arg) for arg in args]
        instr = Instr(opcode, [] if result == NONE else [result], uses, immediates)
        self.code.append(instr)
        return instr

    def _access_frame(self, node: Node, destination: int) -> None:
        """Until the frame is laid out, nobody can tell which instructions will reach the slot."""
        address = node.args[-1]
        is_store = node.op == op.STORE
        type = node.args[0].type if is_store else node.type
        immediates: list[Immediate] = [address.detail, address.value, type, node.detail, node.op]
        if is_store:
            stored = [self._operand(node.args[0], self._storable(type))]
            instr = Instr(machine.FRAME_STORE, [], stored, immediates)
            self.code.append(instr)
        else:
            instr = self._pseudo(machine.FRAME_LOAD, destination, [], immediates)
        instr.flags = _effects(node)

    def _storable(self, type: int) -> int:
        allowed = self.registers.allowed[type]
        for register in self.registers.constants:
            if self.registers.types[register] == type:
                allowed |= 1 << register
        return allowed

    def _select_by_rule(self, node: Node, destination: int) -> None:
        physical = destination if destination < FIRST_VIRTUAL else NONE
        rule = self.matcher.choose(node, physical)
        if rule is not None:
            if node.op == op.BRCC and not rule.knows_inverse:
                find_inverse(self.rules, rule)
            self.apply(rule, self.matcher.slots[: rule.slot_count], destination, _effects(node))
        elif node.op == op.CONSTANT:
            self._build_constant(node, destination)
        else:
            raise missing_pattern(self.rules, node)

    def _build_constant(self, node: Node, destination: int) -> None:
        type, pointer = node.type, self.registers.pointer
        recipe = build_constant(self.rules, type, node.value)
        can_load = self.rules.has(op.LOAD, type, pointer, bit_width(type))
        if recipe.cost > MOST_COST and can_load and self.rules.has(op.SYMBOL, pointer, VOID):
            address = symbol_leaf(pointer, self.function.pooled_constant(type, node.value))
            start = len(self.code)
            self.select(Node(op.LOAD, type, [address], bit_width(type)), destination)
            for instr in self.code[start:]:
                instr.flags = 0  # nothing writes to the pool
        elif recipe.cost < IMPOSSIBLE:
            self.select(recipe.tree, destination)
        else:
            raise missing_pattern(self.rules, node)

    def apply(self, rule: Rule, slots: list[Node], destination: int, flags: int) -> None:
        """Emit a rule's instructions. Further results go to the registers after `destination`."""
        if not rule.emissions:
            self.move_into(destination, slots[0])
            return
        results: list[int] = []
        last = len(rule.emissions) - 1
        for index, emission in enumerate(rule.emissions):
            uses = self._uses(emission, slots, results)
            instr = Instr(emission.opcode, [], uses, self._immediates(emission, slots))
            instr.flags = emission.flags | (flags if index == last or rule.pattern.halves else 0)
            instr.pattern = rule.pattern
            self.code.append(instr)
            self._define(instr, emission, destination if index == rule.result else NONE)
            results.append(instr.defs[emission.results[0]] if emission.results else NONE)
        if rule.pattern.halves:
            halves = [results[half.value] for half in rule.pattern.halves]
            self.code.append(Instr(machine.JOIN, [destination], halves, NO_IMMEDIATES))

    def _uses(self, emission: Emission, slots: list[Node], results: list[int]) -> list[int]:
        uses: list[int] = []
        for index, argument in enumerate(emission.uses):
            allowed = emission.opcode.use_allowed[index]
            if argument.source == FROM_STEP:
                uses.append(self._constrain(results[argument.value], allowed))
            elif argument.source == FROM_REGISTER:
                uses.append(argument.value)
            else:
                uses.append(self._operand(slots[argument.value], allowed))
        return uses

    def _operand(self, node: Node, allowed: int) -> int:
        if node.op == op.CONSTANT and node.type > 0:
            for register, value in self.registers.constants.items():
                if value == node.value and allowed >> register & 1:
                    return register
        return self._constrain(self.register_of(node), allowed)

    def _constrain(self, register: int, allowed: int) -> int:
        """The register, or a copy of it, that is sure to be among those allowed."""
        if register < FIRST_VIRTUAL:
            if allowed >> register & 1:
                return register
            type = self.registers.types[register]
        else:
            if self.function.allowed[register - FIRST_VIRTUAL] & ~allowed == 0:
                return register
            type = self.function.register_types[register - FIRST_VIRTUAL]
        narrower = self._temporary(type, allowed)
        self.code.append(copy(narrower, register))
        return narrower

    def _temporary(self, type: int, allowed: int) -> int:
        return self.function.new_register(type, allowed & self.registers.allocatable)

    def _define(self, instr: Instr, emission: Emission, destination: int) -> None:
        opcode = instr.opcode
        for index, allowed in enumerate(opcode.def_allowed):
            wanted = NONE
            if destination != NONE and index in emission.results:
                wanted = destination + emission.results.index(index)
            if wanted != NONE and self._can_define(wanted, allowed, instr, index):
                instr.defs.append(wanted)
                continue
            if not allowed & self.registers.allocatable:
                raise Incomplete(f"the output of {opcode.name} has no register to allocate")
            instr.defs.append(self._temporary(opcode.def_types[index], allowed))
            if wanted != NONE:
                self.code.append(copy(wanted, instr.defs[-1]))

    def _can_define(self, register: int, allowed: int, instr: Instr, index: int) -> bool:
        if register >= FIRST_VIRTUAL:
            return self.function.allowed[register - FIRST_VIRTUAL] & ~allowed == 0
        if instr.opcode.early_defs >> index & 1 or instr.opcode.ties[index] != NONE:
            overlapping = self.registers.overlapping([register])
            for position, use in enumerate(instr.uses):
                is_tied = position == instr.opcode.ties[index]
                if not is_tied and use < FIRST_VIRTUAL and overlapping >> use & 1:
                    return False
        return allowed >> register & 1 == 1

    def _immediates(self, emission: Emission, slots: list[Node]) -> list[Immediate]:
        if not emission.immediates:
            return NO_IMMEDIATES
        values: list[Immediate] = []
        transforms = self.rules.transforms
        for index, argument in enumerate(emission.immediates):
            field = emission.immediate_operands[index].immediate
            if index == emission.opcode.destination:
                values.append(0)  # until blocks are laid out
            elif argument.source == FROM_NUMBER:
                values.append(immediate_value(argument.value, VOID, argument, field, transforms))
            else:
                node = slots[argument.value]
                if node.op == op.CONSTANT:
                    values.append(
                        immediate_value(node.value, node.type, argument, field, transforms)
                    )
                else:
                    values.append(self._address(node, argument.transforms, emission))
        return values

    def _address(self, node: Node, transforms: tuple[int, ...], emission: Emission) -> Expression:
        if not op.SYMBOL <= node.op < op.FRAME:
            name = emission.opcode.name
            raise Incomplete(f"a pattern gives '{operation_name(node)}' to an immediate of {name}")
        if len(transforms) > 1 or (transforms and not self.rules.transforms[transforms[0]].syntax):
            name = self.rules.transforms[transforms[-1]].name
            raise Incomplete(f"{name} is applied to an address", "only one AddressPart can be")
        address = Expression(node.symbol, node.value, transforms[0] if transforms else NONE)
        return as_pointer(self.rules.target, address) if node.detail == AS_POINTER else address


def _effects(node: Node) -> int:
    code = node.op
    if code == op.CALL or code == HOST_CALL:
        return machine.HAS_EFFECT | machine.CALLS | (0 if node.has_effect else machine.ENDS_BLOCK)
    if op.BR <= code <= op.TAIL_CALL:
        return (
            machine.HAS_EFFECT | machine.ENDS_BLOCK | (machine.RETURNS if code >= op.RETURN else 0)
        )
    if node.has_effect:
        return machine.HAS_EFFECT
    return machine.LOADS if op.LOAD <= code <= op.UNALIGNED_LOAD else 0
