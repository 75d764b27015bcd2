"""The values that an immediate operand takes: what both its field and its tests allow."""

from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target import snippets
from targetsmith.target.model import Field, Immediate
from targetsmith.target.reader.description import Description
from targetsmith.target.snippets import NODE_SIZE, Snippet, evaluate

_SMALL_PROBES: Final = 256


def read_immediate(
    description: Description, record: Record, type_bits: int, fields: tuple[Field, ...]
) -> Immediate:
    """The fields hold one run of the operand's bits. A pseudo instruction's operand has none."""
    tests = description.tests(record, type_bits)
    pc_relative = record.is_a("PCRelative") or record.get_str("OperandType") == "OPERAND_PCREL"
    has_format = record.is_a("ImmediateFormat")
    shift = record.get_int("Shift") if has_format else 0
    bias = record.get_int("Bias") if has_format else 0
    if not 0 <= shift < 64:
        raise record.error(f"the Shift of '{record.name}' must be from 0 to 63", "Shift")
    lowest = min([field.operand_bit for field in fields], default=0)
    width = max([field.operand_bit + field.width for field in fields], default=type_bits)
    if has_format:
        is_signed = record.get_bool("IsSigned")
    else:
        is_signed = pc_relative or (bool(tests) and _accepts_negative(tests, width))
    half = 1 << (width - 1)
    minimum, maximum = (-half, half - 1) if is_signed else (0, 2 * half - 1)
    if width >= type_bits and not has_format:  # both readings are the same value of the type
        minimum, maximum = -half, 2 * half - 1
    if record.is_a("SignExtendedTo") and fields:
        if has_format or not width < record.get_int("ExtendedWidth") <= 64:
            raise record.error(f"'{record.name}' must be wider than its field, and plain otherwise")
        is_signed, minimum, maximum = True, 0, (1 << record.get_int("ExtendedWidth")) - 1
    maximum = maximum >> lowest << lowest
    minimum, maximum = (minimum << shift) + bias, (maximum << shift) + bias
    others: list[Snippet] = []
    for test in tests:
        bounds = _bounds(test)
        if bounds is None:
            others.append(test)
        else:
            minimum, maximum = max(minimum, bounds[0]), min(maximum, bounds[1])
    return Immediate(
        minimum=minimum,
        maximum=maximum,
        step=1 << (shift + lowest),
        signed=is_signed,
        shift=shift,
        bias=bias,
        wraps=has_format and record.get_bool("Wraps"),
        pc_relative=pc_relative,
        pc_offset=record.get_int("PCOffset") if record.is_a("PCRelative") else 0,
        tests=tuple(others),
    )


def _accepts_negative(tests: tuple[Snippet, ...], width: int) -> bool:
    """Of the negative numbers that fit, try the small ones and those near a power of two."""
    bounds = [_bounds(test) for test in tests]
    if any(each is not None and each[0] >= 0 for each in bounds):
        return False
    probes = list(range(-1, -_SMALL_PROBES - 1, -1))
    probes += [near - (1 << bit) for bit in range(2, width) for near in (-1, 0, 1)]
    probes = [probe for probe in probes if probe >= -(1 << (width - 1))]
    return any(all(evaluate(test, probe) for test in tests) for probe in probes)


def _bounds(test: Snippet) -> tuple[int, int] | None:
    """The least and the greatest value, if the test is for a range and nothing else."""
    nodes = test.nodes
    if len(nodes) == 2 * NODE_SIZE and nodes[0] == snippets.ARGUMENT:
        if nodes[NODE_SIZE] == snippets.IN_RANGE:
            return nodes[-2], nodes[-1]
    return None
