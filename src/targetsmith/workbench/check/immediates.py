"""Find the immediates whose tests accept numbers that their fields cannot hold.

A test is a function, so it is asked about the numbers where a range can end or a step can show:
the small ones, those near a power of two, and those next to the field's own limits.
"""

from functools import cache

from targetsmith.mc.encoding.fields import describe_range, encoded_width, fit, passes
from targetsmith.support.errors import InputError
from targetsmith.tablegen import Record
from targetsmith.target.model import Instruction, Operand
from targetsmith.target.types import signed
from targetsmith.workbench.check.subject import Subject


@cache
def telling_numbers(bits: int) -> tuple[int, ...]:
    """Signed numbers of so many bits, the smallest first."""
    near = [0, 1, 2, 3, 4, 8, 16, 32, 4096]
    numbers = {(1 << bit) + sign * by for bit in range(bits + 1) for by in near for sign in (1, -1)}
    numbers |= {(1 << high) - (1 << low) for high in range(bits) for low in range(min(high, 17))}
    numbers |= set(range(66))
    both = {signed(sign * number, bits) for number in numbers for sign in (1, -1)}
    return tuple(sorted(both, key=lambda number: (abs(number), number < 0)))


def check_immediates(subject: Subject) -> None:
    seen: set[object] = set()
    for instruction in subject.real_instructions():
        groups = subject.description.operand_groups[instruction.number]
        kinds = [(group.record, part) for group in groups for part in group.parts]
        for operand, (whole, kind) in zip(instruction.operands, kinds, strict=True):
            immediate = operand.immediate
            if immediate is None or not operand.fields or operand.type <= 0:
                continue
            if (kind, immediate) not in seen:
                seen.add((kind, immediate))
                _check_test(subject, instruction, operand, whole, kind)
    for instruction in subject.description.instructions:
        record = subject.record_of(instruction)
        declared = record.get_int("Size")
        if instruction.expansion and 0 < declared < instruction.size and not subject.relies_on_cpp:
            message = f"'{record.name}' has a Size of {declared}, but stands for {instruction.size}"
            subject.report("pseudo-size", record, message, field="Size", severity="warning")


def _check_test(
    subject: Subject, instruction: Instruction, operand: Operand, whole: Record, kind: Record
) -> None:
    try:
        tests = subject.description.tests(kind, operand.type)
    except InputError:
        return
    if not tests or kind.get_record("OperandTransform").name != "NOOP_SDNodeXForm":
        return
    immediate = operand.immediate
    assert immediate is not None
    limits = [immediate.minimum - immediate.step, immediate.maximum + immediate.step]
    numbers = [*[signed(each, operand.type) for each in limits], *telling_numbers(operand.type)]
    accepted = [value for value in numbers if passes(tests, value)]
    misfits = [value for value in accepted if fit(operand, value) is None]
    beyond = [value for value in misfits if not immediate.minimum <= value <= limits[1] - 1]
    bits, severity = _stored_bits(operand), "error" if beyond else "warning"
    if not misfits:
        return
    if subject.relies_on_cpp and whole.optional_str("EncoderMethod"):
        low, high = min(accepted), max(accepted)
        if high - low < 1 << bits or len(accepted) < len([n for n in numbers if low <= n <= high]):
            return
        problem = f"all from {low} to {high}, but it has only {bits} bits"
    else:
        problem = f"{(beyond or misfits)[0]}, but its {bits} bits hold {describe_range(operand)}"
    message = f"${operand.name} of '{instruction.name}' is a '{kind.name}', which accepts {problem}"
    record = subject.record_of(instruction)
    subject.report("immediate-range", record, message, other=kind, severity=severity)


def _stored_bits(operand: Operand) -> int:
    return encoded_width(operand.fields) - min([field.operand_bit for field in operand.fields])
