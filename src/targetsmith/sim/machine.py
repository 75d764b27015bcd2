"""The state of one run, which both engines work on: cells, memory, counters and decoded code."""

import os
from array import array
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Final, cast, final

from targetsmith.mc.decoder import Decoder
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.objects import Program
from targetsmith.sim import lowering
from targetsmith.sim.lowering import Routine, lower
from targetsmith.sim.memory import Memory
from targetsmith.sim.micro import Atom
from targetsmith.sim.result import Fault, Result
from targetsmith.support.errors import InputError, Note
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction, MemorySpace
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

# What the next instruction is, unless it is in the delay slot of a jump to some address
NO_SLOT: Final = -2
IDLE_SLOT: Final = -1  # in the delay slot of a branch that is not taken

_LINUX_STACK_ALIGNMENT: Final = 16


@final
class Decoded:
    """An instruction at its address."""

    def __init__(self, form: MCInstruction, address: int, kind: int, routine: Routine) -> None:
        self.form = form
        self.number = form.instruction.number
        self.kind = kind
        """The instruction whose routine it runs: itself, or its equivalent."""
        self.has_delay_slot = form.instruction.has_delay_slot
        self.address = address
        self.end = address + form.instruction.size
        self.routine = routine
        self.fields: list[int] = []
        self.is_writable = False
        self.uses = 0
        """The cells that it reads as a bit set, if the pipeline has a load-use stall."""
        self.loads = 0
        """Likewise, those that it fills from memory."""
        self.run: Callable[[], int] | None = None
        """Left to the interpreter."""


@final
class Machine:
    def __init__(self, program: Program, target: Target, arguments: Sequence[str]) -> None:
        self.program = program
        self.target = target
        self.storage = target.semantics.storage
        self.cells = array("Q", [0]) * (self.storage.cell_count + 1)
        """The last one takes what is written to hard-wired cells."""
        for cell, value in self.storage.constants.items():
            self.cells[cell] = value
        self.memory = Memory(_only_space(target), program.segments, target.big_endian)
        self.memory.on_overwrite = self._forget
        self.pc = program.entry
        self.previous = program.entry
        """The address of the last instruction that was completed."""
        self.slot = NO_SLOT
        self.loaded = 0
        """The `loads` of the last instruction."""

        self.steps = 0
        self.counts = [0] * len(target.instructions)
        self.taken_branches = 0
        self.stalls = 0
        self.costs = _costs(target)
        """The cycles of the instructions that do not take one."""
        self.unsettled_cycles: Callable[[], int] | None = None
        """Asks an engine what it has yet to add to `counts`, `taken_branches` and `stalls`."""

        self.decoded: dict[int, Decoded] = {}
        self.overwritten: set[int] = set()
        """The addresses of instructions that were forgotten, for an engine to take."""
        self._decoder = Decoder(target)
        self._routines: dict[int, Routine] = {}
        self._start_stack(arguments)

    def read_register(self, register: int) -> int:
        return sum(self.cells[p.cell] << p.offset for p in self.storage.pieces[register])

    def write_register(self, register: int, value: int) -> None:
        for cell, offset, bits in self.storage.pieces[register]:
            if cell not in self.storage.constants:
                self.cells[cell] = unsigned(value >> offset, bits)

    def routine(self, instruction: Instruction) -> Routine:
        routine = self._routines.get(instruction.number)
        if routine is None:
            routine = self._routines[instruction.number] = lower(self.target, instruction)
        return routine

    def decode(self, address: int) -> Decoded | None:
        """The instruction at an address, if there is one that has a meaning."""
        decoded = self.decoded.get(address)
        if decoded is not None:
            return decoded
        form = self._decoder.decode(self.memory.fetch(address, self._decoder.largest_size), 0)
        if form is None or form.instruction.number in self.target.semantics.missing:
            return None
        kind, operands = self._work(form, address)
        routine = self.routine(kind)
        decoded = self.decoded[address] = Decoded(form, address, kind.number, routine)
        decoded.fields = [self._field(decoded, operands, field) for field in routine.fields]
        decoded.is_writable = self.memory.watch(address, form.instruction.size)
        if self.target.pipeline.load_use:
            decoded.uses = _cell_set(routine.read_cells, decoded.fields)
            decoded.loads = _cell_set(routine.loaded_cells, decoded.fields)
        return decoded

    def refusal(self, address: int) -> Exception:
        """Why `decode` gave nothing."""
        data = self.memory.fetch(address, self._decoder.largest_size)
        if not data:
            self.pc = self.previous
            where = f"unmapped address {address:#x}" if address else "null pointer"
            return Fault(f"cannot execute at the {where}")
        form = self._decoder.decode(data, 0)
        if form is None:
            return Fault(
                f"cannot decode {word_text(data[: self._decoder.smallest_size], self.memory)}"
            )
        reason = self.target.semantics.missing[form.instruction.number]
        return InputError(
            f"cannot execute {form.instruction.name}, at {self.locate(address)}: {reason.message}",
            reason.place,
            [Note("say what it does with Semantics<[...]>")],
        )

    def locate(self, address: int) -> str:
        """An address, with its function if that is known."""
        functions = self.program.functions
        index = bisect_right([function.address for function in functions], address) - 1
        if index < 0 or 0 < functions[index].size <= address - functions[index].address:
            return f"{address:#x}"
        return f"{address:#x} in {functions[index].name}"

    def cycles(self) -> int:
        pipeline = self.target.pipeline
        cycles = self.steps + sum(self.counts[n] * (cost - 1) for n, cost in self.costs.items())
        cycles += self.taken_branches * pipeline.taken_branch + self.stalls * pipeline.load_use
        return cycles if self.unsettled_cycles is None else cycles + self.unsettled_cycles()

    def result(self, exit_status: int, fault: str) -> Result:
        used = [
            (i, self.counts[i.number]) for i in self.target.instructions if self.counts[i.number]
        ]
        used.sort(key=lambda pair: (-pair[1], pair[0].name))
        counts = {instruction.name: count for instruction, count in used}
        return Result(exit_status, fault, self.steps, self.cycles(), counts)

    def _work(self, form: MCInstruction, address: int) -> tuple[Instruction, list[int]]:
        """The instruction whose meaning applies, and its operands, the relative ones resolved."""
        values = cast("list[int]", form.operands).copy()
        for index, operand in enumerate(form.instruction.operands):
            if operand.immediate is not None and operand.immediate.pc_relative:
                values[index] += address + operand.immediate.pc_offset
        step = self.target.semantics.equivalents.get(form.instruction.number)
        if step is None:
            return form.instruction, values
        operands: list[int] = []
        for source, value, transforms in step.arguments:
            operands.append(values[value] if source == FROM_VARIABLE else value)
            for transform in transforms:
                operands[-1] = evaluate(self.target.transforms[transform].function, operands[-1])
        return self.target.instructions[step.instruction], operands

    def _field(self, decoded: Decoded, operands: list[int], field: lowering.Field) -> int:
        kind, operand, detail = field
        if kind in (lowering.ADDRESS, lowering.NEXT_ADDRESS):
            return unsigned(decoded.address if kind == lowering.ADDRESS else decoded.end, detail)
        value = operands[operand]
        if kind == lowering.IMMEDIATE:
            return unsigned(value, detail)
        cell = self.storage.pieces[value][detail].cell
        is_ignored = kind == lowering.RESULT_CELL and cell in self.storage.constants
        return self.storage.cell_count if is_ignored else cell

    def _forget(self, start: int, size: int) -> None:
        for address in range(start - self._decoder.largest_size + 1, start + size):
            decoded = self.decoded.get(address)
            if decoded is not None and decoded.end > start:
                del self.decoded[address]
                self.overwritten.add(address)

    def _start_stack(self, arguments: Sequence[str]) -> None:
        """As Linux does: argc, argv, and empty lists of environment and auxiliary values."""
        register, alignment = _stack_convention(self.target)
        if register == NONE:
            return
        memory, word = self.memory, (self.target.pointer_bits + 7) // 8
        texts = [os.fsencode(argument) + b"\0" for argument in arguments]
        start = address = memory.top - sum(map(len, texts))
        words = [len(texts)]
        for text in texts:
            words.append(address)
            address += len(text)
        words += [0, 0, 0, 0]
        pointer = (start - word * len(words)) // alignment * alignment
        if pointer < memory.stack_limit:
            raise InputError("the stack has no room for the program's arguments")
        memory.write(start, b"".join(texts))
        for index, value in enumerate(words):
            memory.store(pointer + index * word, value, word)
        self.write_register(register, pointer)
        memory.stack_pointer = lambda: self.read_register(register)


def word_text(data: bytes, memory: Memory) -> str:
    return "0x" + (data if memory.order == "big" else data[::-1]).hex()


def _costs(target: Target) -> dict[int, int]:
    """An instruction with no cost of its own has that of its equivalent."""
    costs = {each.number: each.cycles for each in target.instructions if each.cycles != 1}
    for number, step in target.semantics.equivalents.items():
        if step.instruction in costs:
            costs.setdefault(number, costs[step.instruction])
    return costs


def _cell_set(cells: list[Atom], fields: list[int]) -> int:
    found = 0
    for atom in cells:
        found |= 1 << (fields[int(atom.text[1:])] if atom.text[0] == "f" else int(atom.text))
    return found


def _stack_convention(target: Target) -> tuple[int, int]:
    """The stack pointer and its alignment. Assembly can run before there is an ABI."""
    try:
        return target.abi.stack_pointer, max(target.abi.stack_alignment, _LINUX_STACK_ALIGNMENT)
    except InputError:
        return NONE, 1


def _only_space(target: Target) -> MemorySpace:
    if len(target.spaces) > 1 or target.spaces[0].unit_bits != 8:
        message = "the simulator supports only one MemorySpace, with 8-bit units"
        raise InputError(message, target.place)
    return target.spaces[0]
