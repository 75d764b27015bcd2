"""Find the pairs of instructions that no decoder can tell apart.

Instructions are first parted by the bits that all of a group fix. For two whose fixed bits agree,
a backtracking search looks for one word in which every field of both holds a value that its operand
takes. That word is the finding's evidence. A short instruction is laid over the first units of a
long one.

The decoder prefers the instruction that fixes more bits. So a special case of another is no
mistake if it only takes the words with which that one would do nothing.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import Final, NamedTuple

from targetsmith.mc.encoding.fields import read_immediate, scatter
from targetsmith.tablegen import Dag, Record
from targetsmith.target.model import NONE, Instruction, Operand, takes
from targetsmith.target.registers.parts import set_bits
from targetsmith.target.target import Target
from targetsmith.workbench.check.effects import does_nothing
from targetsmith.workbench.check.subject import Subject, is_twin

_MOST_STEPS: Final = 4000
_EXHAUSTIVE_BITS: Final = 6


class _Code(NamedTuple):
    """An instruction, `shift` bits up in the longest one."""

    instruction: Instruction
    shift: int
    mask: int
    bits: int


def check_decoding(subject: Subject, target: Target | None, high_first: bool | None) -> None:
    """Without the order of an instruction's words, only those of one size are compared."""
    groups: dict[object, list[_Code]] = {}
    real = [each for each in subject.real_instructions() if not is_twin(subject.record_of(each))]
    longest = max([each.width for each in real], default=0)
    for each in real:
        shift = longest - each.width if high_first else 0
        space = subject.record_of(each).get_str("DecoderNamespace") if subject.relies_on_cpp else ""
        code = _Code(each, shift, each.fixed_mask << shift, each.fixed_bits << shift)
        groups.setdefault((space, each.width if high_first is None else 0), []).append(code)
    reported: set[int] = set()
    for group in groups.values():
        for first, second in _agreeing(group):
            if second.instruction.number not in reported:
                if _report_clash(subject, target, first, second):
                    reported.add(second.instruction.number)


def _agreeing(codes: list[_Code]) -> Iterator[tuple[_Code, _Code]]:
    pending = [codes]
    while pending:
        group, common = pending.pop(), -1
        for code in group:
            common &= code.mask
        parts: dict[int, list[_Code]] = {}
        for code in group:
            parts.setdefault(code.bits & common, []).append(code)
        if len(parts) > 1:
            pending += parts.values()
            continue
        for first, second in combinations(group, 2):
            if not (first.bits ^ second.bits) & first.mask & second.mask:
                yield first, second


def _report_clash(subject: Subject, target: Target | None, first: _Code, second: _Code) -> bool:
    one, other = subject.record_of(first.instruction), subject.record_of(second.instruction)
    general, special = sorted((first, second), key=lambda code: code.mask.bit_count())
    is_special_case = (
        general.mask != special.mask
        and not general.mask & ~special.mask
        and general.instruction.width == special.instruction.width
    )
    if subject.relies_on_cpp:
        is_open = _decoded_by_cpp(subject, first) or _decoded_by_cpp(subject, second)
        if first.mask != second.mask and (is_special_case or is_open):
            return False
        if _exclude_each_other(one, other):
            return False
    word = _Search(subject, [first, second]).run(first.mask | second.mask, first.bits | second.bits)
    if word is None:
        return False
    if is_special_case and target is not None:
        if does_nothing(target, general.instruction, _fixed_operands(subject, general, special)):
            return False
    longer = max(first, second, key=lambda code: code.instruction.width)
    digits = f"{word >> longer.shift:#0{(longer.instruction.width + 3) // 4 + 2}x}"
    if first.instruction.width == second.instruction.width:
        message = f"'{other.name}' cannot be told from '{one.name}': {digits} is both"
    else:
        shorter = (first if longer is second else second).instruction.name
        message = (
            f"'{other.name}' cannot be told from '{one.name}': "
            f"{digits} is '{longer.instruction.name}', and starts with '{shorter}'"
        )
    subject.report("ambiguous-encoding", other, message, other=one)
    return True


def _fixed_operands(subject: Subject, general: _Code, special: _Code) -> dict[int, int]:
    """By index, the operands of an instruction that its special case leaves no choice of."""
    fixed: dict[int, int] = {}
    for index, operand in enumerate(general.instruction.operands):
        mask, word = scatter(operand.fields, -1), special.bits >> special.shift
        if mask and not mask & ~(special.mask >> special.shift):
            if operand.immediate is not None:
                fixed[index] = read_immediate(operand, word, operand.immediate.signed)
            else:
                fixed[index] = _registers(subject, operand)[word & mask]
    return fixed


def _registers(subject: Subject, operand: Operand) -> dict[int, int]:
    """By their bits in the instruction, the registers that an operand takes."""
    description = subject.description
    members = description.classes[operand.register_class].members
    return {scatter(operand.fields, description.registers[n].encoding): n for n in members}


class _Search:
    def __init__(self, subject: Subject, codes: list[_Code]) -> None:
        self._subject = subject
        self._operands = [
            (operand, code.shift)
            for code in codes
            for operand in code.instruction.operands
            if operand.fields
        ]
        self._steps = 0

    def run(self, known: int, word: int) -> int | None:
        for operand, shift in self._operands:
            if next(self._choices(operand, known >> shift, word >> shift), None) is None:
                return None
        return self._extend(0, known, word)

    def _extend(self, index: int, known: int, word: int) -> int | None:
        if index == len(self._operands):
            return word
        operand, shift = self._operands[index]
        mask = scatter(operand.fields, -1) << shift
        for bits in self._choices(operand, known >> shift, word >> shift):
            self._steps += 1
            found = self._extend(index + 1, known | mask, word | bits << shift)
            if found is not None or self._steps > _MOST_STEPS:
                return found
        return None

    def _choices(self, operand: Operand, known: int, word: int) -> Iterator[int]:
        mask = scatter(operand.fields, -1)
        if operand.register_class != NONE:
            choices = _registers(self._subject, operand)
            yield from [bits for bits in choices if not (bits ^ word) & known & mask]
            return
        immediate = operand.immediate
        assert immediate is not None
        for filling in _fillings(mask & ~known):
            bits = word & mask | filling
            if takes(immediate, read_immediate(operand, bits, immediate.signed)):
                yield bits


def _fillings(free: int) -> list[int]:
    """Every value of a few free bits. Of many, those of the lowest, and runs from either end."""
    positions = set_bits(free)
    fillings = [0]
    for position in positions[:_EXHAUSTIVE_BITS]:
        fillings += [each | 1 << position for each in fillings]
    for position in positions[_EXHAUSTIVE_BITS:]:
        fillings += [1 << position, free >> position << position, free & (2 << position) - 1]
    return fillings


def _decoded_by_cpp(subject: Subject, code: _Code) -> bool:
    """Then it may refuse words that its records allow."""
    record = subject.record_of(code.instruction)
    groups = subject.description.operand_groups[code.instruction.number]
    return not code.instruction.operands or any(
        each.optional_str("DecoderMethod") or each.optional_str("EncoderMethod")
        for each in [record, *[group.record for group in groups]]
    )


def _exclude_each_other(first: Record, second: Record) -> bool:
    """Whether one needs a feature that the other cannot have."""
    demands = _demands(first) | _demands(second)
    return any((feature, not is_on) in demands for feature, is_on in demands)


def _demands(instruction: Record) -> set[tuple[Record, bool]]:
    demands: set[tuple[Record, bool]] = set()
    pending: list[tuple[object, bool]] = [
        (each.optional_dag("AssemblerCondDag"), True)
        for each in instruction.get_records("Predicates")
    ]
    for condition, is_on in pending:
        if isinstance(condition, Record):
            demands.add((condition, is_on))
        elif isinstance(condition, Dag):
            operator = condition.head.text()
            if len(condition.arguments) == 1 or (operator == "all_of") == is_on:
                pending += [(each, is_on != (operator == "not")) for each in condition.arguments]
    return demands
