"""The effect of every instruction of the real ISAs, in each engine, against Unicorn's."""

import random
import re
from contextlib import suppress
from typing import NamedTuple

import pytest
import unicorn
from sim.harness import ENGINES, running
from unicorn import mips_const, riscv_const

from targetsmith.mc.encoding.encoder import Encoder
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.objects.files import Program, Segment
from targetsmith.sim.machine import Machine
from targetsmith.sim.result import Fault
from targetsmith.sim.routines import micro
from targetsmith.sim.routines.lowering import lower
from targetsmith.support.errors import InputError
from targetsmith.target import operations as op
from targetsmith.target.registry import load_target
from targetsmith.target.snippets import evaluate

CASES = 40
CODE, DATA, SIZE = 0x400000, 0x800000, 0x40000
SPACING = 16
TRAPPED = "trapped"
PRIVILEGED = re.compile("CSRR.*|[MSE]RET|WFI|SFENCE.*|M[FT]C0|WAIT|[DE]I")
"""Left to test_system.py."""


class ISA(NamedTuple):
    architecture: int
    mode: int
    pc: int
    registers: dict
    """Unicorn's number for each of our names."""
    slot: bytes = b""
    """What fills a delay slot."""
    alignment: int = 1
    """Of the addresses of loads and stores."""
    unaligned: tuple = ()
    """The instructions that take any address."""


RISCV_REGISTERS = {f"X{n}": riscv_const.UC_RISCV_REG_X0 + n for n in range(1, 32)}
ISAS = {
    name: ISA(unicorn.UC_ARCH_RISCV, mode, riscv_const.UC_RISCV_REG_PC, RISCV_REGISTERS)
    for name, mode in [("riscv32", unicorn.UC_MODE_RISCV32), ("riscv64", unicorn.UC_MODE_RISCV64)]
}
MIPS_REGISTERS = {
    name: getattr(mips_const, f"UC_MIPS_REG_{name}")
    for prefix, count in [("V", 2), ("A", 4), ("T", 10), ("S", 8), ("K", 2)]
    for name in ["AT", *[f"{prefix}{n}" for n in range(count)], "GP", "SP", "FP", "RA"]
} | {
    "HI0": mips_const.UC_MIPS_REG_HI,
    "LO0": mips_const.UC_MIPS_REG_LO,
    "HWR29": mips_const.UC_MIPS_REG_CP0_USERLOCAL,
}
ISAS |= {
    name: ISA(
        unicorn.UC_ARCH_MIPS,
        unicorn.UC_MODE_MIPS32 | order,
        mips_const.UC_MIPS_REG_PC,
        MIPS_REGISTERS,
        slot=bytes(4),
        alignment=4,
        unaligned=("LB", "LBu", "SB", "LWL", "LWR", "SWL", "SWR"),
    )
    for name, order in [("mips", unicorn.UC_MODE_BIG_ENDIAN), ("mipsel", 0)]
}


class Case(NamedTuple):
    form: MCInstruction
    registers: dict
    touched: int
    """An address near which memory may change."""


def interesting(generator, bits):
    edge = generator.choice([0, 1 << 5, 1 << 6, 1 << 15, 1 << 31, 1 << 32, 1 << (bits - 1)])
    near = edge + generator.choice([-1, 0, 0, 1])
    return generator.choice([near, near, -near, generator.getrandbits(bits)]) % (1 << bits)


def random_operands(generator, target, instruction):
    values = []
    for operand in instruction.operands:
        immediate = operand.immediate
        if operand.tied_to >= 0:
            values.append(values[operand.tied_to])
        elif immediate is None:
            members = target.classes[operand.register_class].members
            values.append(generator.choice(generator.choice([members, sorted(members)[:3]])))
        else:
            allowed = range(immediate.minimum, immediate.maximum + 1, immediate.step)
            choices = [allowed[0], allowed[-1], *generator.choices(allowed, k=6)]
            passing = [n for n in choices if all(evaluate(test, n) for test in immediate.tests)]
            values.append(generator.choice(passing))
    try:
        Encoder(target).encode(MCInstruction(instruction, values))
    except InputError:  # operands that do not go together
        return random_operands(generator, target, instruction)
    return values


def random_case(generator, target, isa, instruction, routine):
    """The base of an address is an instruction's last register, and its offset the last operand."""
    numbers = [register.number for register in target.registers if register.name in isa.registers]
    registers = {number: interesting(generator, target.pointer_bits) for number in numbers}
    operands = random_operands(generator, target, instruction)
    alignment = 1 if instruction.name in isa.unaligned else isa.alignment
    touched = DATA + SIZE // 2 + generator.randrange(0, 4096, alignment)
    if routine.stores or any(step.operation == op.LOAD for step in routine.steps):
        while operands[-2] not in registers:
            operands = random_operands(generator, target, instruction)
        registers[operands[-2]] = touched - operands[-1]
    elif instruction.has_delay_slot and operands[-1] in registers:
        if instruction.operands[-1].immediate is None:  # a bad destination would trap in Unicorn
            registers[operands[-1]] = touched
    return Case(MCInstruction(instruction, operands), registers, touched)


def always_stops(routine):
    stops = [step.guard for step in routine.steps if step.operation == micro.STOP]
    return micro.ALWAYS in stops + [step.guard for step in routine.requests]


def unicorn_effects(isa, target, cases, code, data):
    emulator = unicorn.Uc(isa.architecture, isa.mode)
    for address, content in [(CODE, code), (DATA, data)]:
        emulator.mem_map(address, SIZE)
        emulator.mem_write(address, content)
    traps = []
    emulator.hook_add(unicorn.UC_HOOK_INTR, lambda *_: (traps.append(True), emulator.emu_stop()))
    fresh = emulator.context_save()
    for index, case in enumerate(cases):
        emulator.context_restore(fresh)
        traps.clear()
        numbers = [isa.registers[target.registers[number].name] for number in case.registers]
        for number, value in zip(numbers, case.registers.values(), strict=True):
            emulator.reg_write(number, value)
        with suppress(unicorn.UcError):  # it may fail to fetch from where it has jumped to
            emulator.emu_start(CODE + SPACING * index, 0, count=1)
            slot = CODE + SPACING * index + case.form.instruction.size
            if case.form.instruction.has_delay_slot and emulator.reg_read(isa.pc) == slot:
                emulator.emu_start(slot, 0, count=1)  # a branch that can never be taken has no slot
        registers = [emulator.reg_read(number) for number in numbers]
        pc = TRAPPED if traps else emulator.reg_read(isa.pc)
        yield pc, registers, emulator.mem_read(case.touched - 16, 32)


@pytest.mark.parametrize("name", ISAS)
def test_every_instruction_against_unicorn(name):
    isa, target, generator = ISAS[name], load_target(name), random.Random(name)
    target = target.with_features(["?c"])
    semantics = target.semantics
    assert not semantics.missing
    cases, left_out = [], []
    kinds = {number: number for number in semantics.meanings}
    kinds |= {number: step.instruction for number, step in semantics.equivalents.items()}
    for number, kind in kinds.items():
        instruction, routine = target.instructions[number], lower(target, target.instructions[kind])
        if always_stops(routine):
            left_out.append(instruction.name)
        elif not PRIVILEGED.fullmatch(instruction.name):
            cases += [
                random_case(generator, target, isa, instruction, routine) for _ in range(CASES)
            ]
    assert len(left_out) <= 5

    encoder, data = Encoder(target), generator.randbytes(SIZE)
    words = [encoder.encode(c.form) + isa.slot * c.form.instruction.has_delay_slot for c in cases]
    code = b"".join(word.ljust(SPACING, b"\xff") for word in words)
    expected = list(unicorn_effects(isa, target, cases, code, data))
    segments = (Segment(CODE, SIZE, code, False, True), Segment(DATA, SIZE, data, True, False))
    for engine in ENGINES:
        machine = Machine(Program(segments, CODE, (), {}), target)
        with running(machine, engine) as runner:
            for index, case in enumerate(cases):
                for number, value in case.registers.items():
                    machine.write_register(number, value)
                machine.pc = CODE + SPACING * index
                pc = TRAPPED
                with suppress(Fault):
                    runner.run(machine.steps + 1 + case.form.instruction.has_delay_slot)
                    pc = machine.pc
                registers = [machine.read_register(number) for number in case.registers]
                found = (pc, registers, machine.memory.read(case.touched - 16, 32))
                assert found == expected[index], (case.form.instruction.name, case.form.operands)
