"""The claim of a pattern: wherever its tree is defined, its instructions do what the tree does.

The tree gives values, memory and a jump; the instructions must give the same, and must not trap.
Where a pseudo's output may get the register of one of its inputs, that is a claim of its own. A
link of a carry chain is proved between general links, so that the flag may be kept in any way.
"""

from collections.abc import Iterator, Sequence
from typing import Final

import z3

from targetsmith.target import operations as op
from targetsmith.target.assembly import GOT_ENTRY, THREAD_INDEX_ENTRY, THREAD_OFFSET_ENTRY
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_STEP,
    FROM_VARIABLE,
    NONE,
    Argument,
    Instruction,
    Operand,
    data_space,
)
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.target.types import bit_width
from targetsmith.workbench.prove.bits import Term, joined, number, resized
from targetsmith.workbench.prove.machine import Machine, Number, Physical, Virtual
from targetsmith.workbench.prove.meanings import Evaluation
from targetsmith.workbench.prove.numbers import alike, fits, integer, passes
from targetsmith.workbench.prove.sequences import Passed, Run, Symbol
from targetsmith.workbench.prove.solver import Claim, Difference, Fixed

Sharing = tuple[int, int, int]
"""A step, and an output and an input of it that get one register."""

_NEXT_LINKS: Final = {op.ADDC: op.ADDE, op.SUBC: op.SUBE, op.SRLC: op.SRLE, op.SRAC: op.SRLE}
_INDIRECT: Final = (op.CALL, op.TAIL_CALL, op.BRIND)
_SLOTS_PER_LINK: Final = 1000


def nodes_of(roots: Sequence[Match]) -> list[Match]:
    nodes = list(roots)
    for node in nodes:
        nodes += node.children
    return nodes


def is_about_integers(pattern: Pattern) -> bool:
    """The IR does not say what reading the CPU's counters and modes gives."""
    return all(n.type >= 0 and n.operation != op.READ_STATE for n in nodes_of(pattern.roots))


def chain_around(target: Target, pattern: Pattern) -> list[Pattern]:
    """The pattern, and for a link of a carry chain the general links before and after it."""
    root = pattern.roots[0]

    def general(codes: Sequence[int]) -> list[Pattern]:
        for each in target.selection.patterns:
            head = each.roots[0]
            nodes = nodes_of(head.children)
            slots = [node.slot for node in nodes if node.slot != NONE]
            is_free = all(child.operation != op.CONSTANT for child in head.children)
            if (
                head.operation in codes
                and head.type == root.type
                and is_free
                and len(set(slots)) == len(slots)
            ):
                return [each]
        return []

    if root.operation in _NEXT_LINKS:
        return [pattern, *general([_NEXT_LINKS[root.operation]])]
    firsts = [first for first, later in _NEXT_LINKS.items() if later == root.operation]
    return [*general(firsts), pattern, *general([root.operation])] if firsts else [pattern]


def sharings(target: Target, pattern: Pattern) -> Iterator[Sharing]:
    for position, step in enumerate(pattern.steps):
        instruction = target.instructions[step.instruction]
        operands, count = instruction.operands, instruction.output_count
        if len(instruction.expansion) > 1:
            tied = {each.tied_to for each in operands}
            for output in [
                n for n in range(count) if not operands[n].early_clobber and n not in tied
            ]:
                for index in range(count, len(operands)):
                    if (
                        operands[index].register_class != NONE
                        and operands[index].type == operands[output].type
                    ):
                        yield position, output, index


def pattern_claim(
    target: Target, chain: list[Pattern], sharing: Sharing | None, fixed: Fixed
) -> Claim:
    statement = _Statement(target, sharing, fixed)
    for position, pattern in enumerate(chain):
        statement.add(_all_named(pattern), position)
    claim = statement.claim()
    if sharing is None:
        return claim
    operands = target.instructions[chain[0].steps[sharing[0]].instruction].operands
    shared = " and ".join([f"${operands[index].name}" for index in sharing[1:]])
    note = f" (where {shared} get one register, for want of @earlyclobber)"
    return claim._replace(differences=[d._replace(what=d.what + note) for d in claim.differences])


class _Statement:
    def __init__(self, target: Target, sharing: Sharing | None, fixed: Fixed) -> None:
        self.target = target
        self.sharing = sharing
        self.fixed = fixed
        self.before, self.after, self.actual = Machine(target), Machine(target), Machine(target)
        self.evaluation = Evaluation(self.before, self.after)
        self.run = Run(self.actual)
        self.assumptions = self.run.assumptions
        self.constants: dict[int, Term] = {}
        self.differences: list[Difference] = []
        self.condition: Term = z3.BoolVal(False)
        """Of the jump that is expected."""
        self.destination: Term = None

    def add(self, pattern: Pattern, position: int) -> None:
        values: dict[int, Term] = {}
        variables: list[Passed] = [Virtual("")] * pattern.slot_count
        names = [f"${name}" + "'" * position for name in pattern.names]
        for leaf in nodes_of(pattern.roots):
            if leaf.slot != NONE and leaf.slot not in values and not leaf.children:
                key = position * _SLOTS_PER_LINK + leaf.slot
                values[leaf.slot], variables[leaf.slot] = self.leaf(leaf, names[leaf.slot], key)
        for node in nodes_of(pattern.roots):
            if node.slot != NONE and node.children:
                variables[node.slot] = self.in_register(
                    names[node.slot], self.evaluation.of_match(node, values)
                )
            elif node.slot != NONE and node.operation == op.CONSTANT:
                self.assumptions.append(passes(node.tests, values[node.slot]))
        if pattern.destination_slot != NONE:
            label = Symbol("", z3.BitVec(names[pattern.destination_slot], self.actual.code_bits))
            variables[pattern.destination_slot], self.destination = label, label.address
        results = self.emit(pattern, variables, position)
        for root in pattern.roots:
            if op.CALL <= root.operation <= op.TAIL_CALL and root.operation != op.ATOMIC:
                self.expect_control(root, values)
            elif (value := self.evaluation.of_match(root, values)) is not None:
                self.expect_value(value, results.pop(0))

    def leaf(self, leaf: Match, name: str, key: int) -> tuple[Term, Passed]:
        """Its value in the tree, and what the steps get for it."""
        code, value = leaf.operation, z3.BitVec(name, leaf.type)
        if code == op.CONSTANT:
            known = self.fixed.get(key, leaf.value)
            value = value if known is None else number(known, leaf.type)
            self.constants.update({key: value} if known is None else {})
            return value, Number(value)
        if op.SYMBOL <= code < op.FRAME:
            return self.symbol(code, name, value)
        if code == op.REGISTER and leaf.value is not None:
            return self.before.read(Physical(leaf.value), leaf.type), Physical(leaf.value)
        return value, self.in_register(name, value)

    def in_register(self, name: str, value: Term) -> Virtual:
        self.actual.virtuals[Virtual(name)] = value
        return Virtual(name)

    def symbol(self, code: int, name: str, address: Term) -> tuple[Term, Passed]:
        symbol, placed = Symbol(name, address), address
        if (
            code in (op.THREAD_SYMBOL, op.GOT_THREAD_SYMBOL)
            and self.target.abi.thread_pointer != NONE
        ):
            base = self.before.read(Physical(self.target.abi.thread_pointer), address.size())
            symbol = Symbol(name, base + address, (), address)
        if code in (op.GOT_SYMBOL, op.GOT_THREAD_SYMBOL):
            placed = symbol.entry(GOT_ENTRY if code == op.GOT_SYMBOL else THREAD_OFFSET_ENTRY)
            self.assumptions.append(self.before.load(placed, address.size()) == address)
        elif code == op.THREAD_INDEX:
            placed = symbol.entry(THREAD_INDEX_ENTRY)
        space = data_space(self.target.spaces)
        self.assumptions.append(
            z3.ULT(z3.ZeroExt(1, placed), min(space.start + space.size, 1 << placed.size()))
        )
        return placed if code == op.THREAD_INDEX else symbol.address, symbol

    def emit(self, pattern: Pattern, variables: list[Passed], position: int) -> list[Term]:
        """Run the steps, and give the values of the roots that have one."""
        firsts: list[Passed] = []
        results: list[Passed] = variables[:1]
        for index, step in enumerate(pattern.steps):
            instruction = self.target.instructions[step.instruction]
            operands = instruction.operands[instruction.output_count :]
            inputs = [
                firsts[each.value]
                if each.source == FROM_STEP
                else self.input(each, operand, variables)
                for each, operand in zip(step.arguments, operands, strict=True)
            ]
            given = self.with_outputs(instruction, inputs, f"{position}.{index}", index)
            self.run.add(instruction, given)
            outputs: list[Passed] = [
                self.in_register(
                    f"result {position}.{index}.{n}", self.result(given[n], self.bits_of(each))
                )
                for n, each in enumerate(instruction.operands[: instruction.output_count])
            ]
            firsts.append(outputs[0] if outputs else Virtual(""))
            results = outputs or results
        wanted = [root.type for root in pattern.roots if root.type]
        if pattern.halves:
            return [
                joined([self.result(firsts[each.value], wanted[0] // 2) for each in pattern.halves])
            ]
        return [self.result(each, bits) for each, bits in zip(results, wanted, strict=False)]

    def bits_of(self, operand: Operand) -> int:
        return bit_width(operand.type) or self.target.classes[operand.register_class].bits

    def result(self, given: Passed, bits: int) -> Term:
        if isinstance(given, Virtual | Physical):
            return self.actual.read(given, bits)
        return given.address if isinstance(given, Symbol) else resized(given.value, bits, True)

    def input(self, argument: Argument, operand: Operand, variables: list[Passed]) -> Passed:
        """A constant is matched only if it fits, as a signed or else as an unsigned number."""
        given, immediate = self.run.passed(argument, variables), operand.immediate
        if immediate is None and isinstance(given, Number | Symbol):
            return self.in_register(
                f"input {len(self.actual.virtuals)}", self.result(given, operand.type)
            )
        if immediate is not None and isinstance(given, Number) and argument.source != FROM_NUMBER:
            source = variables[argument.value]
            assert argument.source == FROM_VARIABLE and isinstance(source, Number)
            value, least = alike(given.value, integer(immediate.minimum))
            as_unsigned = z3.ZeroExt(1, resized(value, source.value.size(), True))
            given = Number(z3.simplify(z3.If(value < least, *alike(as_unsigned, value))))
            self.assumptions.append(fits(immediate, given.value))
        return given

    def with_outputs(
        self, instruction: Instruction, inputs: list[Passed], name: str, position: int
    ) -> list[Passed]:
        """An input that has a fixed register, or that of an output, is first copied there."""
        count = instruction.output_count
        given: list[Passed] = [Virtual(f"the old output {name}.{n}") for n in range(count)]
        given += inputs
        for index, operand in enumerate(instruction.operands):
            is_register = operand.register_class != NONE
            members = self.target.classes[operand.register_class].members if is_register else ()
            home = Physical(members[0]) if len(members) == 1 else None
            if index < count:
                given[index] = home or given[index]
                continue
            output = operand.tied_to
            if self.sharing is not None and (position, index) == (self.sharing[0], self.sharing[2]):
                output = self.sharing[1]
            place = home if output == NONE else given[output]
            if isinstance(place, Virtual | Physical):
                self.actual.write(
                    place, self.result(given[index], self.bits_of(operand)), z3.BoolVal(True)
                )
                given[index] = place
        return given

    def expect_value(self, expected: Term, actual: Term) -> None:
        """Open bits at the top are simply not compared."""
        opened = self.evaluation.open
        if opened and z3.is_app_of(expected, z3.Z3_OP_CONCAT) and expected.arg(0).eq(opened[-1]):
            opened.pop()
            expected = expected.arg(1)
        self.differences.append(
            Difference("the result", expected, resized(actual, expected.size()))
        )

    def expect_control(self, root: Match, values: dict[int, Term]) -> None:
        code, abi, bits = root.operation, self.target.abi, self.actual.code_bits
        if code == op.TRAP:
            self.after.stopped = z3.BoolVal(True)
        if code in (op.TRAP, op.FENCE):
            return
        self.condition = (
            self.evaluation.of_match(root, values) if code == op.BRCC else z3.BoolVal(True)
        )
        if code in _INDIRECT:
            self.destination = resized(self.evaluation.of_match(root.children[0], values), bits)
        if code in (op.CALL, op.RETURN):
            end, link = self.run.end(), Physical(abi.return_address)
            if abi.return_address == NONE:
                self.expect_stack(code == op.CALL)
            elif code == op.CALL:
                self.differences.append(
                    Difference("the return address", end, self.actual.read(link, bits))
                )
            else:
                self.destination = self.before.read(link, bits)
        elif code == op.TAIL_CALL:
            kept = Physical(abi.stack_pointer if abi.return_address == NONE else abi.return_address)
            values_of = self.before.read(kept), self.actual.read(kept)
            self.differences.append(Difference("the return address", *values_of))
        self.assumptions.append(self.run.is_code(self.destination))

    def expect_stack(self, is_call: bool) -> None:
        pointer, bits = Physical(self.target.abi.stack_pointer), self.actual.code_bits
        old, units = self.before.read(pointer), -(-bits // self.before.memory.bits)
        new = old - units if is_call else old + units
        self.differences.append(Difference("the stack pointer", new, self.actual.read(pointer)))
        if is_call:
            self.after.store(new, self.run.end(), z3.BoolVal(True))
        else:
            self.destination = self.before.load(old, bits)

    def claim(self) -> Claim:
        run, actual, after = self.run, self.actual, self.after
        run.finish()
        anywhere = z3.BitVec("address", actual.memory.index_bits)
        differences = [
            Difference("whether it traps", after.stopped, actual.stopped),
            Difference("whether it calls the host", after.left, actual.left),
            Difference("whether it jumps", self.condition, run.jumps),
            *self.differences,
            Difference(
                "memory[address]", after.memory.read(anywhere), actual.memory.read(anywhere)
            ),
        ]
        if self.destination is not None:
            differences.append(
                Difference("the destination", self.destination, run.destination, self.condition)
            )
        assumptions = self.assumptions + self.evaluation.defined
        return Claim(assumptions, differences, self.constants, self.evaluation.open, run.loops)


def _all_named(pattern: Pattern) -> Pattern:
    """The pattern with a slot for each leaf that can have several values."""
    names = list(pattern.names)

    def named(match: Match) -> Match:
        if match.slot == NONE and match.operation <= op.FRAME:
            if match.operation != op.CONSTANT or match.value is None:
                names.append(str(len(names)))
                return match._replace(slot=len(names) - 1)
        return match._replace(children=tuple([named(child) for child in match.children]))

    roots = tuple([named(root) for root in pattern.roots])
    return pattern._replace(roots=roots, names=tuple(names), slot_count=len(names))
