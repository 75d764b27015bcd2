"""Keep a register out of allocation where no slot can be reached without one.

The scavenger lends a register by storing it in the frame, which such a CPU cannot do.
"""

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.frame.sequences import Sequences, has_temporaries
from targetsmith.codegen.function import Function
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op
from targetsmith.target.selection import named_registers


def scratch_registers(rules: Rules) -> int:
    """The register and those that overlap it, as a bit set; or none."""
    registers, abi, pointer = rules.registers, rules.target.abi, rules.registers.pointer
    if rules.is_near_offset(pointer // 8):
        return 0
    function = Function("", "")
    sequences = Sequences(function, rules)
    try:
        value = registers.orders[pointer][0]
        sequences.access(op.STORE, value, pointer, pointer, registers.stack_pointer, pointer // 8)
    except Incomplete:
        return 0  # the first function that needs a store will say so
    if not has_temporaries(sequences.code):
        return 0
    passing = registers.overlapping(named_registers(abi.arguments.actions + abi.results.actions))
    usable = function.allowed[-1] & ~passing & ~registers.needs_saving
    candidates = [each for each in registers.orders[pointer] if usable >> each & 1]
    return registers.overlapping(candidates[-1:])
