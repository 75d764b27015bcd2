"""Runs an executable without native code, whose build takes longer than a short program does."""

import io

from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import load_program
from targetsmith.sim.simulator import simulate


def interpret(executable, target):
    """Its output, and the result."""
    output, program = io.BytesIO(), load_program(read_elf(executable, "program", target))
    result = simulate(
        program, target, ["program"], stdout=output, max_steps=10**7, engine="interpreter"
    )
    return output.getvalue(), result
