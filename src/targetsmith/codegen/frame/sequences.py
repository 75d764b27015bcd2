"""Copies, frame accesses and stack adjustment on physical registers, from the patterns.

A sequence may need temporaries. They are virtual registers, which the scavenger replaces.
"""

from typing import final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import NO_NODES, Node
from targetsmith.codegen.machine import instruction as machine
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, NO_IMMEDIATES, Instr
from targetsmith.codegen.machine.ties import untie
from targetsmith.codegen.select.constants import constant_leaf
from targetsmith.codegen.select.emitter import Emitter
from targetsmith.codegen.select.rules import IMPOSSIBLE, Rule, Rules, operation_key
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.types import VOID


def register_leaf(register: int, type: int) -> Node:
    node = Node(op.REGISTER, type, NO_NODES)
    node.value = register
    return node


def has_temporaries(code: list[Instr]) -> bool:
    for instr in code:
        for register in instr.defs:
            if register >= FIRST_VIRTUAL:
                return True
    return False


def _is_ready(instr: Instr) -> bool:
    """Whether this is a real instruction whose tied operands agree."""
    ties = enumerate(instr.opcode.ties)
    return bool(instr.opcode.parts) and all(
        t == NONE or instr.uses[t] == instr.defs[i] for i, t in ties
    )


@final
class Sequences:
    """Each method appends real instructions to `code`."""

    def __init__(self, function: Function, rules: Rules) -> None:
        self._function = function
        self._rules = rules
        self._registers = rules.registers
        self._emitter = Emitter(function, rules)
        self.code: list[Instr] = []

    def select(self, tree: Node, destination: int = NONE) -> None:
        self._emitter.code = []
        self._emitter.select(tree, destination)
        untied: list[Instr] = []
        for instr in self._emitter.code:
            if instr.opcode.has_ties and instr.opcode.is_commutative:
                tie = instr.opcode.ties[0]
                if instr.uses[tie] != instr.defs[0] and instr.uses[1 - tie] >= FIRST_VIRTUAL:
                    instr.uses.reverse()  # so that the temporary's register takes the result
            untie(instr, untied)
        for instr in untied:
            self.add(instr)

    def add(self, instr: Instr) -> None:
        """Any instruction but a frame access. Moves of temporaries wait for their registers."""
        opcode = instr.opcode
        if (
            opcode.parts
            or opcode.statement is not None
            or max(instr.defs + instr.uses) >= FIRST_VIRTUAL
        ):
            self.code.append(instr)
        elif opcode is machine.COPY:
            self.copy(instr.defs[0], instr.uses[0])
        elif opcode is machine.EXTRACT:
            self.copy(instr.defs[0], self._registers.halves[instr.uses[0]][instr.number(0)])
        elif opcode is machine.JOIN:
            self._join(self._registers.halves[instr.defs[0]], instr.uses[0], instr.uses[1])

    def _join(self, halves: list[int], low: int, high: int) -> None:
        if halves[0] != high:
            self.copy(halves[0], low)
            self.copy(halves[1], high)
            return
        if halves[1] == low:
            low = self._temporary(self._registers.types[low])
            self.code.append(machine.copy(low, halves[1]))
        self.copy(halves[1], high)
        self.add(machine.copy(halves[0], low))

    def copy(self, target: int, source: int) -> None:
        if target != source:
            known = self._rules.copies.get((target, source))
            if known is None:
                known = self._rules.copies[target, source] = self._find_copy(target, source)
            self.code += known

    def _find_copy(self, target: int, source: int) -> list[Instr]:
        """A pattern that is a copy, else an operation that changes nothing, else in several."""
        registers = self._registers
        type = registers.types[target]
        value, zero = register_leaf(source, registers.types[source]), constant_leaf(type or 1, 0)
        for rule in self._rules.candidates(operation_key(op.VALUE, type, VOID, 0)):
            code = self._in_one_instruction(rule, [value] * rule.slot_count, target)
            if code:
                return code
        for code_number, other in (
            (op.ADD, zero),
            (op.OR, zero),
            (op.XOR, zero),
            (op.OR, value),
            (op.AND, value),
            (op.FCOPYSIGN, value),
        ):
            tree, matcher = Node(code_number, type, [value, other]), self._emitter.matcher
            for rule in self._rules.candidates_for(tree):
                if matcher.matches(rule.root, tree):
                    code = self._in_one_instruction(rule, matcher.slots.copy(), target)
                    if code:
                        return code
        ours, theirs = registers.halves[target], registers.halves[source]
        if ours and theirs:
            order = (1, 0) if ours[0] == theirs[1] else (0, 1)
            return [instr for half in order for instr in self._find_copy(ours[half], theirs[half])]
        code = self._onto_zero(target, source, type)
        if code:
            return code
        raise Incomplete(
            f"no instruction copies {registers.names[source]} to {registers.names[target]}",
            "copies are needed to pass arguments, and wherever a value is changed but still needed",
            "add a move with `let isMoveReg = true`, or an addition of a constant",
        )

    def _onto_zero(self, target: int, source: int, type: int) -> list[Instr]:
        """Clear the target, and then add the source to it."""
        operands = [register_leaf(target, type), register_leaf(source, type)]
        for operation in (op.ADD, op.OR, op.XOR):
            if self._registers.types[source] == type and self._rules.has(operation, type, type):
                code: list[Instr] = []
                self._emitter.code = code
                self._emitter.select(constant_leaf(type, 0), target)
                self._emitter.select(Node(operation, type, operands), target)
                if not has_temporaries(code) and all(_is_ready(instr) for instr in code):
                    return code
        return []

    def _in_one_instruction(self, rule: Rule, slots: list[Node], target: int) -> list[Instr]:
        if len(rule.emissions) != 1 or rule.emissions[0].opcode.has_ties:
            return []
        if not rule.emissions[0].opcode.def_allowed[0] >> target & 1:
            return []
        code: list[Instr] = []
        self._emitter.code = code
        self._emitter.apply(rule, slots, target, 0)
        return code if len(code) == 1 and max(code[0].defs + code[0].uses) < FIRST_VIRTUAL else []

    def _sum(self, base: int, offset: int) -> Node:
        pointer = self._registers.pointer
        leaf = register_leaf(base, pointer)
        return Node(op.ADD, pointer, [leaf, self.distance(offset)]) if offset else leaf

    def distance(self, offset: int) -> Node:
        """So many bytes, as the CPU's addresses count them."""
        return constant_leaf(self._registers.pointer, offset >> self._rules.unit_shift)

    def add_offset(self, target: int, base: int, offset: int) -> None:
        """`target` may be the stack pointer, so it is never set beyond where it ends up."""
        if not offset:
            self.add(machine.copy(target, base))
        while offset:
            step, tree = self._longest_step(base, offset)
            self.select(tree, target)
            base, offset = target, offset - step

    def _longest_step(self, base: int, offset: int) -> tuple[int, Node]:
        """All of the offset, unless only immediates can be added to a pointer."""
        sign, alignment = -1 if offset < 0 else 1, self._rules.target.abi.stack_alignment
        step = offset
        for bits in range(abs(offset).bit_length() - 1, -2, -1):
            tree = self._sum(base, step)
            difference = Node(op.SUB, tree.type, [tree.args[0], self.distance(-step)])
            adding, subtracting = self._cost(tree), self._cost(difference)
            if min(adding, subtracting) < IMPOSSIBLE:
                return step, difference if subtracting < adding else tree
            step = sign * max((1 << max(bits, 0)) - alignment, alignment)
        return offset, self._sum(base, offset)  # selecting it says what is missing

    def _cost(self, tree: Node) -> int:
        """With that of making its constant, unless a pattern takes that as it is."""
        rules = self._rules
        making = 0 if rules.takes_immediate(tree) else rules.flat_cost(tree.args[1])
        return rules.flat_cost(tree) + min(making, IMPOSSIBLE // 2)

    def access(
        self, code: int, register: int, type: int, bits: int, base: int, offset: int
    ) -> None:
        """A load or a store. A register that none can take whole goes by halves."""
        rules, pointer = self._rules, self._registers.pointer
        is_near = rules.is_near_offset(offset) and rules.is_near_offset(offset + bits // 8 - 1)
        if offset and not is_near and not rules.has(op.ADD, pointer, pointer):
            address = self._temporary(pointer)
            self.add_offset(address, base, offset)
            base, offset = address, 0
        if code == op.STORE:
            tree = Node(code, VOID, [register_leaf(register, type), self._sum(base, offset)], bits)
            tree.has_effect = True
        else:
            tree = Node(code, type, [self._sum(base, offset)], bits)
        has_halves = bits == type and self._registers.has_halves(type)
        if has_halves and self._emitter.matcher.choose(tree) is None:
            self._access_halves(code, register, type // 2, base, offset)
        else:
            self.select(tree, NONE if code == op.STORE else register)

    def _access_halves(self, code: int, register: int, half: int, base: int, offset: int) -> None:
        is_virtual = register >= FIRST_VIRTUAL
        halves = [] if is_virtual else self._registers.halves[register]
        for index in range(2):
            if is_virtual:
                halves.append(self._temporary(half))
                if code == op.STORE:
                    self.code.append(Instr(machine.EXTRACT, [halves[index]], [register], [index]))
            place = 1 - index if self._rules.target.big_endian else index
            self.access(code, halves[index], half, half, base, offset + place * half // 8)
        if is_virtual and code != op.STORE:
            self.code.append(Instr(machine.JOIN, [register], halves, NO_IMMEDIATES))

    def _temporary(self, type: int) -> int:
        return self._function.new_register(type, self._registers.allowed[type])
