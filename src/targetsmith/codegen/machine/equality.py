"""Whether two machine instructions do the same."""

from targetsmith.codegen.machine.instruction import Instr


def fingerprint(instr: Instr) -> int:
    value = hash(instr.opcode.name) & 0xFFFFFFFF
    for register in instr.uses:
        value = (value * 1009 + register) & 0xFFFFFFFFFF
    for immediate in instr.immediates:
        part = (
            immediate if isinstance(immediate, int) else hash(immediate.symbol) + immediate.addend
        )
        value = (value * 1009 + part) & 0xFFFFFFFFFF
    return value


def is_same_operation(first: Instr, second: Instr) -> bool:
    """Wherever the results go."""
    if first.opcode is not second.opcode or first.uses != second.uses:
        return False
    for index, ours in enumerate(first.immediates):
        theirs = second.immediates[index]
        if isinstance(ours, int) or isinstance(theirs, int):
            if ours != theirs:
                return False
        elif (ours.symbol, ours.addend, ours.transform) != (
            theirs.symbol,
            theirs.addend,
            theirs.transform,
        ):
            return False
    return True
