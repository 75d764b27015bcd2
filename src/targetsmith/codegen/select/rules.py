"""The description's patterns, indexed by the operation at their root, and what they make native.

An operation is *native* where a pattern covers it with all arguments in registers. Costs are in
sixteenths of a cycle. A pattern is prepared for matching only when its operation first turns up.
"""

from typing import Final, final

from targetsmith.codegen.accumulator.patterns import Deriver
from targetsmith.codegen.accumulator.pseudos import Pseudos
from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.machine.instruction import HAS_EFFECT, LOADS, MAY_TRAP, Instr
from targetsmith.codegen.registers import RegisterFile
from targetsmith.codegen.select.addressing import addressed
from targetsmith.codegen.select.derived import derived_patterns
from targetsmith.codegen.select.opcodes import Emission, OpcodeMaker
from targetsmith.codegen.select.shapes import Shape
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_STEP, FROM_VARIABLE, NONE, Argument
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.target.types import VOID

CYCLE: Final = 16
IMPOSSIBLE: Final = 1 << 40


def operation_key(code: int, type: int, source: int, detail: int) -> int:
    return (((detail << 13) + source << 13) + type << 8) + code


def node_key(node: Node) -> int:
    if not node.args:
        return operation_key(node.op, node.type, VOID, 0)
    return operation_key(node.op, node.type, node.args[0].type, node.detail)


def _match_key(match: Match) -> int:
    source = match.children[0].type if match.children else VOID
    return operation_key(match.operation, match.type, source, match.detail)


@final
class Rule:
    def __init__(self, pattern: Pattern, roots: list[Shape], emissions: list[Emission]) -> None:
        self.pattern = pattern
        self.roots = roots
        self.root = roots[0]
        self.emissions = emissions
        self.slot_count = pattern.slot_count
        self.cost = 0
        self.cost_in_loop = 0
        """Without the steps that depend on constants alone, and so can leave a loop."""
        self.is_flat = all(not child.children for child in self.root.children)
        self.result = NONE
        """The emission whose outputs are the values of the roots."""
        self.needs_destination = False
        """Its result cannot go to an allocated register."""
        self.knows_inverse = False


@final
class Rules:
    def __init__(self, target: Target, is_relative: bool = False) -> None:
        self.target = target
        self.registers = RegisterFile(target)
        self.transforms = list(target.transforms)
        self.unit_shift = _unit_shift(target)
        """How far a pointer is shifted right to give the CPU's address of data."""
        patterns = [*target.selection.patterns, *derived_patterns(target)]
        if self.unit_shift:
            unit = target.data_space.unit_bits
            patterns = [p for p in patterns if all(_takes_whole(root, unit) for root in p.roots)]
        pseudos = Pseudos(target)
        patterns = Deriver(target, self.registers, pseudos).patterns(patterns)
        self.instructions = pseudos.instructions
        """Those that the steps of `patterns` name: the target's, and then any derived pseudos."""
        self.routines = pseudos.routines
        self.patterns = addressed(patterns, is_relative)
        self.native: dict[int, int] = {}
        """By key, the cost of each native operation."""
        self.narrow_widths: set[int] = set()
        builtins = target.selection.builtins
        first = len(self.patterns) - len(builtins)
        self.builtins = {builtin.name: first + index for index, builtin in enumerate(builtins)}
        """By name, the number of each builtin's rule."""
        self.access_alignment = min(self.registers.word // 8, target.abi.stack_alignment)
        """What the widest access needs: its size, unless not even the stack is aligned so."""
        self.copies: dict[tuple[int, int], list[Instr]] = {}
        """By target and source, the copies between physical registers that were found so far."""
        self.parts: dict[int, tuple[int, Match]] = {}
        """By key, a rule that computes the operation among other things, and the tree for it."""
        self.gates: dict[int, tuple[int, int]] = {}
        """By type, a rule that inverts an AND or an OR of its two slots, and which of these."""
        self.maker = OpcodeMaker(target, self.instructions, self.registers)
        self._by_key: dict[int, list[int]] = {}
        self._rules: dict[int, Rule] = {}
        self._candidates: dict[int, list[Rule]] = {}
        self._added: dict[Pattern, int] = {}
        self._pure: set[int] = set()
        for number, pattern in enumerate(self.patterns):
            if not any(_effects(root) for root in pattern.roots):
                self._pure.update([step.instruction for step in pattern.steps])
            for part in _parts(pattern):
                self.parts.setdefault(_match_key(part), (number, part))
            if len(pattern.roots) == 1:
                self._index(number, pattern)
        results = [
            each.roots[0].type for each in self.patterns if each.roots[0].operation == op.SETCC
        ]
        self.boolean = min(results) if results else self.registers.integer_types[0]

    def _index(self, number: int, pattern: Pattern) -> None:
        root = pattern.roots[0]
        keys = [_match_key(root)]
        if root.operation == op.SEXTLOAD or root.operation == op.ZEXTLOAD:
            keys.append(keys[0] - root.operation + op.LOAD)
        if _is_gate(root) and pattern.slot_count == 2:
            self.gates.setdefault(root.type, (number, root.children[0].operation))
        is_general = self._is_general(pattern)
        for key in keys:
            self._by_key.setdefault(key, []).append(number)
            if is_general:
                self.native[key] = min(self.native.get(key, IMPOSSIBLE), self._cost(pattern))
        if root.operation == op.NARROW + op.ADD:
            self.narrow_widths.add(root.detail)

    def _is_general(self, pattern: Pattern) -> bool:
        root = pattern.roots[0]
        slots = [child.slot for child in root.children if child.slot != NONE]
        if op.SHL <= root.operation <= op.ROTR and root.children[1].type != root.type:
            return False
        return len(set(slots)) == len(slots) and all(
            child.operation == op.VALUE and not self._closed_class(child) for child in root.children
        )

    def _closed_class(self, leaf: Match) -> int:
        """The members of a leaf's class, if none of them can be allocated."""
        members = 0 if leaf.value is None else self.registers.class_members[leaf.value]
        return 0 if members & self.registers.allocatable else members

    def _cost(self, pattern: Pattern) -> int:
        instructions = self.instructions
        return CYCLE * sum([instructions[step.instruction].cycles for step in pattern.steps])

    def has(self, code: int, type: int, source: int, detail: int = 0) -> bool:
        return operation_key(code, type, source, detail) in self.native

    def has_narrow(self, code: int, type: int, bits: int) -> bool:
        return self.has(op.NARROW + code, type, type, bits)

    def is_part(self, code: int, type: int) -> bool:
        return operation_key(code, type, type, 0) in self.parts

    def has_pattern(self, code: int, type: int, source: int, detail: int = 0) -> bool:
        """Whether any pattern has this root, whatever it asks of the arguments."""
        return operation_key(code, type, source, detail) in self._by_key

    def is_near_offset(self, offset: int) -> bool:
        """Whether a load adds so many bytes to its base register for nothing."""
        pointer = self.registers.pointer
        type = pointer if self.has(op.LOAD, pointer, pointer, pointer) else pointer // 2
        for rule in self.candidates(operation_key(op.LOAD, type, pointer, type)):
            address = rule.root.children[0]
            if address.op == op.ADD and len(rule.emissions) == 1:
                base, distance = address.children[0], address.children[1]
                if base.op == op.VALUE and distance.op == op.CONSTANT and not base.only_registers:
                    if distance.accepts(offset - offset % (type // 8) >> self.unit_shift):
                        return True
        return False

    def takes_immediate(self, node: Node, most_cost: int = IMPOSSIBLE) -> bool:
        """Whether a pattern for just this node takes its last argument, a constant, as it is."""
        for rule in self.candidates_for(node):
            operand = rule.root.children[-1]
            if rule.is_flat and rule.cost <= most_cost and operand.op == op.CONSTANT:
                if operand.accepts(node.args[-1].value):
                    return True
        return False

    def flat_cost(self, node: Node) -> int:
        """The cost of the cheapest pattern for just this node, given its constant arguments."""
        best = IMPOSSIBLE
        for rule in self.candidates_for(node):
            if rule.is_flat and rule.cost < best and fits_flat(rule, node):
                best = rule.cost
        return best

    def candidates_for(self, node: Node) -> list[Rule]:
        return self.candidates(node_key(node))

    def candidates(self, key: int) -> list[Rule]:
        """The rules for a root, those that save most first."""
        found = self._candidates.get(key)
        if found is None:
            rules = [self.rule(number) for number in self._by_key.get(key, [])]
            found = self._candidates[key] = sorted(rules, key=self._rank)
        return found

    def _rank(self, rule: Rule) -> tuple[int, int, int, bool]:
        shapes = rule.root.walk()
        saving = sum([self.cost_apart(shape) for shape in shapes[1:]]) - rule.cost
        size = sum([emission.opcode.size for emission in rule.emissions])
        return -rule.pattern.added_complexity, -saving, size, rule.root.op == op.SEXTLOAD

    def cost_apart(self, shape: Shape) -> int:
        """About what a part of a pattern would cost if the pattern did not cover it."""
        if shape.op == op.VALUE:
            return 1 if shape.only_registers else 0
        if shape.op == op.CONSTANT:
            return CYCLE + 1
        return self.native.get(_match_key(shape.match), CYCLE)

    def rule(self, number: int) -> Rule:
        rule = self._rules.get(number)
        if rule is None:
            rule = self._rules[number] = self._prepare(self.patterns[number])
        return rule

    def number_of(self, pattern: Pattern) -> int:
        """Of the rule for a pattern that is never matched, and applied only by this number."""
        number = self._added.setdefault(pattern, len(self.patterns))
        if number == len(self.patterns):
            self.patterns.append(pattern)
        return number

    def _prepare(self, pattern: Pattern) -> Rule:
        roots = [Shape(root, self.transforms) for root in pattern.roots]
        carries = op.ADDC <= roots[0].op <= op.SRLE
        is_joined = carries or pattern.destination_slot != NONE
        rule = Rule(pattern, roots, self.maker.emissions(pattern.steps, is_joined))
        if pattern.halves and len(rule.emissions) != len(pattern.steps):
            raise Incomplete(f"the REG_SEQUENCE at {pattern.place} joins steps that share flags")
        by_slot: dict[int, Shape] = {}
        for root in roots:
            for shape in root.walk():
                if shape.op == op.VALUE:
                    shape.only_registers = self._closed_class(shape.match)
                if shape.slot != NONE:
                    shape.is_repeat = by_slot.setdefault(shape.slot, shape) is not shape
        if carries:
            rule.emissions[0].results = list(range(len(roots)))
        for emission in rule.emissions:
            del emission.results[len(roots) :]  # further outputs are only scratch registers
        self._assign_effects(rule)
        varies: list[bool] = []
        for index, emission in enumerate(rule.emissions):
            self._bind_immediates(emission, by_slot, pattern.destination_slot)
            cost = CYCLE * sum([part.instruction.cycles for part in emission.opcode.parts])
            is_last = index == len(rule.emissions) - 1
            varies.append(is_last or any(_varies(use, varies) for use in emission.uses))
            rule.cost += cost
            rule.cost_in_loop += cost if varies[-1] else 0
            if emission.results and not pattern.halves:
                rule.result = index
                allowed = emission.opcode.def_allowed[emission.results[0]]
                rule.needs_destination = not allowed & self.registers.allocatable
        if (
            len(rule.emissions) == len(roots) == 1
            and rule.is_flat
            and rule.root.op in op.COMMUTATIVE
        ):
            opcode = rule.emissions[0].opcode
            allowed_uses = opcode.use_allowed
            opcode.is_commutative = len(allowed_uses) == 2 and allowed_uses[0] == allowed_uses[1]
        return rule

    def _assign_effects(self, rule: Rule) -> None:
        """Any step may load or trap, unless it also serves a pattern that does neither."""
        flags = 0
        for root in rule.pattern.roots:
            flags |= _effects(root)
        for emission in rule.emissions:
            if any(part.instruction.number not in self._pure for part in emission.opcode.parts):
                emission.flags = flags
            if not emission.results:
                emission.flags |= HAS_EFFECT

    def _bind_immediates(self, emission: Emission, by_slot: dict[int, Shape], label: int) -> None:
        for index, argument in enumerate(emission.immediates):
            field = emission.immediate_operands[index].immediate
            if argument.source == FROM_VARIABLE and argument.value == label:
                emission.opcode.destination = index
            elif argument.source == FROM_VARIABLE and field is not None:
                by_slot[argument.value].fields.append((argument, field))


def _unit_shift(target: Target) -> int:
    space, abi = target.data_space, target.abi
    if space.unit_bits != 8 * space.unit_bytes:
        raise Incomplete(
            f"C needs data in units of 8, 16, 32 or 64 bits, not of {space.unit_bits}",
            "instructions may have such a width in a CodeSpace of their own",
        )
    if abi.stack_alignment < space.unit_bytes:
        raise Incomplete(f"the StackAlignment must be at least a word, of {space.unit_bytes} bytes")
    return space.unit_bytes.bit_length() - 1


def _takes_whole(match: Match, unit_bits: int) -> bool:
    """An access of less than a word takes a fixed part of it, and so is of no use for bytes."""
    if op.LOAD <= match.operation <= op.UNALIGNED_STORE and match.detail < unit_bits:
        return False
    return all(_takes_whole(child, unit_bits) for child in match.children)


def _parts(pattern: Pattern) -> list[Match]:
    """The operations on registers that a pattern gives, with zero for any other operand."""
    roots = pattern.roots
    if len(roots) > 1:
        slots = {child.slot for root in roots for child in root.children}
        is_pure = all(_is_on_registers(root) and root.operation < op.LOAD for root in roots)
        return [root for root in roots if is_pure and len(root.children) == len(slots)]
    if roots[0].operation not in (op.ADD, op.OR, op.XOR):
        return []
    addend, part = roots[0].children
    is_apart = addend.slot not in [child.slot for child in part.children]
    return [part] if addend.operation == op.VALUE and is_apart and _is_on_registers(part) else []


def _is_gate(match: Match) -> bool:
    if match.operation != op.XOR or match.children[1].value != -1:
        return False
    inner = match.children[0]
    return (inner.operation == op.AND or inner.operation == op.OR) and _is_on_registers(inner)


def _is_on_registers(match: Match) -> bool:
    slots = {child.slot for child in match.children if child.operation == op.VALUE}
    return NONE not in slots and len(slots) == len(match.children) > 0


def _effects(match: Match) -> int:
    code = match.operation
    flags = MAY_TRAP if op.SDIV <= code % op.NARROW <= op.UREM else 0
    if op.LOAD <= code <= op.UNALIGNED_STORE:
        flags = HAS_EFFECT if match.type == VOID else LOADS
    elif code == op.ATOMIC or code == op.READ_STATE:
        flags = HAS_EFFECT
    for child in match.children:
        flags |= _effects(child)
    return flags


def _varies(use: Argument, earlier: list[bool]) -> bool:
    return earlier[use.value] if use.source == FROM_STEP else use.source == FROM_VARIABLE


def fits_flat(rule: Rule, node: Node) -> bool:
    if rule.needs_destination or (node.is_leaf() and not rule.root.matches_leaf(node)):
        return False
    slots = [node] * rule.slot_count
    for index, child in enumerate(rule.root.children):
        if not child.matches_leaf(node.args[index]) or not child.bind(node.args[index], slots):
            return False
    return True
