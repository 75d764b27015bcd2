"""The state of one run, which both engines work on: cells, memory, counters and decoded code."""

from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Final, cast, final

from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.objects.files import Program
from targetsmith.sim.memory import Memory, Range
from targetsmith.sim.result import Fault, Result, Work
from targetsmith.sim.routines import lowering
from targetsmith.sim.routines.lowering import Polled, Routine, lower
from targetsmith.sim.routines.micro import Atom
from targetsmith.support.errors import InputError, Note
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction
from targetsmith.target.semantics import (
    CELL_BITS,
    FETCH_FAULT,
    ILLEGAL_INSTRUCTION,
    cells_per_element,
)
from targetsmith.target.snippets import evaluate
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

# What the next instruction is, unless it is in the delay slot of a jump to some address
NO_SLOT: Final = -2
IDLE_SLOT: Final = -1  # in the delay slot of a branch that is not taken

NEVER: Final = (1 << 62) - 1
"""A count of steps that no run reaches."""


@final
class Decoded:
    """An instruction at its address."""

    def __init__(
        self, form: MCInstruction, address: int, kind: int, function: int, routine: Routine
    ) -> None:
        self.form = form
        self.number = form.instruction.number
        self.kind = kind
        """The instruction whose routine it runs: itself, or its equivalent."""
        self.has_delay_slot = form.instruction.has_delay_slot
        self.address = address
        self.end = address + form.instruction.size
        self.function = function
        """The routine's index among the machine's."""
        self.routine = routine
        self.fields: list[int] = []
        self.is_writable = False
        self.moves_stack = False
        self.extra_cycles = 0
        """Its own, beyond one."""
        self.count = 0
        """How often it was completed, apart from what an engine has yet to settle."""
        self.uses = 0
        """The cells that it reads as a bit set, if the pipeline has a load-use stall."""
        self.loads = 0
        """Likewise, those that it fills from memory."""
        self.run: Callable[[], int] | None = None
        """Left to the interpreter."""


@final
class Machine:
    def __init__(self, program: Program, target: Target, more_memory: Sequence[Range] = ()) -> None:
        if target.data_space.unit_bits > CELL_BITS:
            message = f"the simulator needs data in units of at most {CELL_BITS} bits"
            raise InputError(message, target.place)
        self.program = program
        self.target = target
        self.storage = target.semantics.storage
        copies = 2 if target.semantics.system.watched else 1
        self.cells = array("Q", [0]) * (lowering.armed_cells(self.storage) * copies)
        """The storage's, one for what is written to hard-wired cells, and the armed bits."""
        for cell, value in self.storage.constants.items():
            self.cells[cell] = value
        for state in self.storage.states:
            for n in range(cells_per_element(state.bits)):
                self.cells[state.first_cell + n] = unsigned(
                    state.initial >> n * CELL_BITS, CELL_BITS
                )
        self.space = target.data_space
        self.code_space = target.code_space
        self.memory = Memory(target, program, more_memory)
        """Both spaces, by file address."""
        self.memory.on_overwrite = self._overwrite
        self.stack_pointer = _stack_pointer(target)
        in_cells = (
            self.stack_pointer != NONE and target.registers[self.stack_pointer].address == NONE
        )
        pieces = self.storage.pieces[self.stack_pointer] if in_cells else ()
        self.stack_cells = sum(1 << piece.cell for piece in pieces)
        self.pc = self.code_space.address_of(program.entry)
        self.previous = self.pc
        """The address of the last instruction that was completed."""
        self.slot = NO_SLOT
        self.loaded = 0
        """The `loads` of the last instruction."""

        self.steps = 0
        self.extra_cycles = 0
        """All the cycles so far, less one for each step."""
        self.lost: Counter[int] = Counter()
        """By address, the cycles that were no instruction's own: stalls, jumps, traps, sleep."""
        self.costs = _costs(target)
        """The cycles of the instructions that do not take one."""
        self.horizon = 0
        """The step before which interrupts and appointments are looked at next."""
        self.appointments: list[tuple[int, Callable[[], None]]] = []
        """What devices want done before a step."""
        self.breakpoints: set[int] = set()

        self.decoded: dict[int, Decoded] = {}
        self.polled: dict[int, Polled | None] = {}
        self.rewrites_code = False
        self.overwritten: set[int] = set()
        """The addresses of instructions that were forgotten, for an engine to take."""
        self._forgotten: Counter[tuple[int, int]] = Counter()
        """By address and instruction, the counts of those."""
        self._decoder = Decoder(target)
        self.routines: list[Routine] = []
        self._functions: dict[tuple[int, tuple[int, ...], Polled | None], int] = {}

    def read_register(self, register: int) -> int:
        described = self.target.registers[register]
        if described.address != NONE:
            return self.memory.load(*self.space.place_of(described))
        return sum(self.cells[p.cell] << p.offset for p in self.storage.pieces[register])

    def write_register(self, register: int, value: int) -> None:
        described = self.target.registers[register]
        if described.address != NONE:
            address, size = self.space.place_of(described)
            self.memory.store(address, unsigned(value, described.bits), size)
        for cell, offset, bits in self.storage.pieces[register]:
            if cell not in self.storage.constants:
                self.cells[cell] = unsigned(value >> offset, bits)
        self.horizon = 0

    def function(
        self, instruction: int, selected: tuple[int, ...] = (), polled: Polled | None = None
    ) -> int:
        """The index of the routine that `lower` makes of these."""
        key = (instruction, selected, polled)
        if key not in self._functions:
            self._functions[key] = len(self.routines)
            self.routines.append(
                lower(self.target, self.target.instructions[instruction], selected, polled)
            )
        return self._functions[key]

    def set_polled(self, address: int, polled: Polled | None) -> None:
        """Let the instruction at an address read a mapped register by itself, or no longer."""
        self.polled[address] = polled
        self.forget(self.code_space.byte_of(address), 1)

    def decode(self, address: int) -> Decoded | None:
        """The instruction at an address, if there is one that has a meaning."""
        decoded = self.decoded.get(address)
        if decoded is not None:
            return decoded
        form = self._decoder.decode(self.fetch(address), 0)
        if form is None or form.instruction.number in self.target.semantics.missing:
            return None
        kind, operands = self._work(form, address)
        selectors = self.target.semantics.meanings[kind.number].selectors
        selected = tuple([operands[index] for index in selectors])
        function = self.function(kind.number, selected, self.polled.get(address))
        routine = self.routines[function]
        decoded = self.decoded[address] = Decoded(form, address, kind.number, function, routine)
        decoded.extra_cycles = self.costs.get(decoded.number, 1) - 1
        decoded.fields = [self._field(decoded, operands, field) for field in routine.fields]
        size = form.instruction.size * self.code_space.unit_bytes
        decoded.is_writable = self.memory.watch(self.code_space.byte_of(address), size)
        decoded.moves_stack = bool(self.cell_set(decoded, routine.written_cells) & self.stack_cells)
        if self.target.pipeline.load_use:
            decoded.uses = self.cell_set(decoded, routine.read_cells)
            decoded.loads = self.cell_set(decoded, routine.loaded_cells)
        return decoded

    def fetch(self, address: int) -> bytes:
        """The bytes that an instruction at this address may have."""
        return self.memory.fetch(self.code_space.byte_of(address), self._decoder.largest_size)

    def word(self, address: int) -> tuple[int, int]:
        """The instruction at an address as one number, and its width."""
        decoded, data = self.decoded.get(address), self.fetch(address)
        unit = self.code_space.unit_bytes
        return self._number(data if decoded is None else data[: (decoded.end - address) * unit])

    def _number(self, data: bytes) -> tuple[int, int]:
        space = self.code_space
        count = len(data) // space.unit_bytes
        whole = int.from_bytes(data, self.memory.order)
        units = [unsigned(whole >> n * 8 * space.unit_bytes, space.unit_bits) for n in range(count)]
        return sum(
            unit << n * space.unit_bits for n, unit in enumerate(units)
        ), count * space.unit_bits

    def decoded_before(self, decoded: Decoded) -> Decoded | None:
        for size in range(1, self._decoder.largest_size + 1):
            found = self.decoded.get(decoded.address - size)
            if found is not None and found.end == decoded.address:
                return found
        return None

    def cell_set(self, decoded: Decoded, cells: list[Atom]) -> int:
        """Some cells of its routine, as a bit set."""
        found = 0
        for atom in cells:
            text = atom.text
            found |= 1 << (decoded.fields[int(text[1:])] if text[0] == "f" else int(text))
        return found

    def forget(self, start: int, size: int) -> None:
        """The instructions that have any of these bytes."""
        space = self.code_space
        first, last = space.address_of(start), space.address_of(start + size - 1)
        for address in range(first - self._decoder.largest_size + 1, last + 1):
            decoded = self.decoded.get(address)
            if decoded is not None and decoded.end > first:
                del self.decoded[address]
                self.overwritten.add(address)
                self.credit(decoded, decoded.count)

    def credit(self, decoded: Decoded, times: int) -> None:
        """Count runs of an instruction, which may have been forgotten since."""
        if self.decoded.get(decoded.address) is decoded:
            decoded.count += times
        else:
            self._forgotten[decoded.address, decoded.number] += times

    def lose(self, address: int, cycles: int) -> None:
        self.lost[address] += cycles
        self.extra_cycles += cycles

    def refusal(self, address: int) -> Exception:
        """Why `decode` gave nothing."""
        data = self.fetch(address)
        if not data:
            where = f"unmapped address {address:#x}" if address else "null pointer"
            return Fault(f"cannot execute at the {where}", FETCH_FAULT, address)
        form = self._decoder.decode(data, 0)
        if form is None:
            text = hex_text(*self._number(data[: self._decoder.smallest_size]))
            return Fault(f"cannot decode {text}", ILLEGAL_INSTRUCTION)
        reason = self.target.semantics.missing[form.instruction.number]
        return InputError(
            f"cannot execute {form.instruction.name}, at {self.locate(address)}: {reason.message}",
            reason.place,
            [Note("say what it does with Semantics<[...]>")],
        )

    def function_at(self, address: int) -> str:
        """Its name, if that is known."""
        functions, address = self.program.functions, self.code_space.byte_of(address)
        index = bisect_right(functions, address, key=lambda function: function.address) - 1
        if index < 0 or 0 < functions[index].size <= address - functions[index].address:
            return ""
        return functions[index].name

    def locate(self, address: int) -> str:
        name = self.function_at(address)
        return f"{address:#x} in {name}" if name else f"{address:#x}"

    def cycles(self) -> int:
        return self.steps + self.extra_cycles

    def result(self, exit_status: int, fault: str) -> Result:
        runs = self._forgotten.copy()
        runs.update({(each.address, each.number): each.count for each in self.decoded.values()})
        counts: Counter[str] = Counter()
        profile = {address: Work(0, cycles) for address, cycles in self.lost.items() if cycles}
        for (address, number), count in (+runs).items():
            counts[self.target.instructions[number].name] += count
            done, cycles = profile.get(address, (0, 0))
            profile[address] = Work(done + count, cycles + count * self.costs.get(number, 1))
        ranked = dict(sorted(counts.items(), key=lambda pair: (-pair[1], pair[0])))
        by_address = dict(sorted(profile.items()))
        return Result(exit_status, fault, self.steps, self.cycles(), ranked, by_address)

    def _overwrite(self, start: int, size: int) -> None:
        self.rewrites_code = True
        self.forget(start, size)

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
        if kind == lowering.EXTRA_CYCLES:
            return unsigned(decoded.extra_cycles, detail)
        value = operands[operand]
        if kind == lowering.IMMEDIATE:
            return unsigned(value, detail)
        if kind == lowering.REGISTER_ADDRESS:
            return self.target.registers[value].address
        cell = self.storage.pieces[value][detail].cell
        is_ignored = kind == lowering.RESULT_CELL and cell in self.storage.constants
        return self.storage.cell_count if is_ignored else cell


def hex_text(value: int, bits: int) -> str:
    return f"0x{value:0{(bits + 3) // 4}x}"


def _costs(target: Target) -> dict[int, int]:
    """An instruction with no cost of its own has that of its equivalent."""
    costs = {each.number: each.cycles for each in target.instructions if each.cycles != 1}
    for number, step in target.semantics.equivalents.items():
        if step.instruction in costs:
            costs.setdefault(number, costs[step.instruction])
    return costs


def _stack_pointer(target: Target) -> int:
    """Assembly can run before there is an ABI."""
    try:
        return target.abi.stack_pointer
    except InputError:
        return NONE
