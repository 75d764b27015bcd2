"""What the code generator needs to know of the registers, with sets of them as bit sets."""

from typing import final

from targetsmith.codegen.errors import Incomplete
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.target import Target
from targetsmith.target.types import bit_width, type_name


def bit_set(numbers: tuple[int, ...] | list[int]) -> int:
    bits = 0
    for number in numbers:
        bits |= 1 << number
    return bits


@final
class RegisterFile:
    def __init__(self, target: Target) -> None:
        abi = target.abi
        self.names = [register.name for register in target.registers]
        self.units = [list(register.units) for register in target.registers]
        self.unit_sets = [bit_set(units) for units in self.units]
        self.unit_count = max(self.unit_sets).bit_length()
        self._owners = [0] * self.unit_count
        """For each unit, the registers that it is a part of."""
        for number, units in enumerate(self.units):
            for unit in units:
                self._owners[unit] |= 1 << number
        self.class_members = [bit_set(each.members) for each in target.classes]
        self.constants = {r.number: r.constant for r in target.registers if r.constant is not None}

        self.stack_pointer = abi.stack_pointer
        self.frame_pointer = abi.frame_pointer
        self.return_address = abi.return_address
        fixed = [*abi.reserved, abi.stack_pointer, abi.thread_pointer, *self.constants]
        self.reserved = self.overlapping([register for register in fixed if register != NONE])
        link = [] if abi.return_address == NONE else [abi.return_address]
        self.preserved = abi.preserved & ~self.overlapping(link)
        """What a call leaves whole."""
        self.callee_saved = link + [each for each in abi.callee_saved if each not in link]
        self.needs_saving = self.overlapping(self.callee_saved)
        self.reserved_units = self._units_in(self.reserved)
        self.saved_units = self._units_in(bit_set(self.callee_saved))
        self.call_clobbered_units = self._units_in(-1) & ~self._units_in(
            self.preserved | self.reserved
        )

        self.orders: dict[int, list[int]] = {}
        """By type, the registers to allocate, best first."""
        self.allowed: dict[int, int] = {}
        """By type, the registers of its largest class."""
        self.types = [0] * len(self.names)
        """For each register, the widest type that it holds."""
        self._alignments: dict[int, int] = {}
        self.allocatable = 0
        roots = [pattern.roots[0] for pattern in target.selection.patterns]
        self._read_classes(target, {root.type for root in roots})
        self.scratch = 0
        """What is left to the scavenger, for addresses in the frame."""

        self.halves = [_halves(target, number) for number in range(len(self.names))]
        self.integer_types = sorted([type for type in self.orders if type > 1])
        self.pointer = target.pointer_bits
        if self.pointer not in self.orders:
            raise Incomplete(
                f"no register class holds a pointer ({type_name(self.pointer)})",
                "give an allocatable RegisterClass that type, with members that are not reserved",
            )
        self.word = self.integer_types[-1]
        is_pushed = self.return_address == NONE and not abi.has_return_stack
        self.pushed_bytes = self.pointer // 8 if is_pushed else 0
        """What a call itself puts on the stack."""
        self._logic_types = {root.type for root in roots if op.AND <= root.operation <= op.XOR}

    def _read_classes(self, target: Target, computed: set[int]) -> None:
        """Where an extension is off, no pattern gives its floats or uses its registers."""
        used = 0
        for number in {
            step.instruction for each in target.selection.patterns for step in each.steps
        }:
            for operand in target.instructions[number].operands:
                if operand.register_class != NONE:
                    used |= self.class_members[operand.register_class]
        for each in sorted(target.classes, key=lambda each: -len(each.members)):
            free = [member for member in each.members if not self.reserved >> member & 1]
            for type in each.types:
                for member in each.members:
                    if bit_width(type) > bit_width(self.types[member]):
                        self.types[member] = type
                is_on = type > 0 or (
                    type in computed and self.class_members[each.number] & used != 0
                )
                if is_on and each.allocatable and free:
                    order = self.orders.setdefault(type, [])
                    order += [member for member in free if member not in order]
                    self.allowed.setdefault(type, bit_set(free))
                    self._alignments.setdefault(type, max(1, each.spill_alignment))
                    self.allocatable |= bit_set(free)

    def _units_in(self, registers: int) -> int:
        units = 0
        for number, own in enumerate(self.unit_sets):
            units |= own if registers >> number & 1 else 0
        return units

    def frame_base(self, moves_stack_pointer: bool) -> int:
        """The register from which a function reaches its slots."""
        return self.frame_pointer if moves_stack_pointer else self.stack_pointer

    def overlapping(self, registers: list[int]) -> int:
        found = 0
        for register in registers:
            for unit in self.units[register]:
                found |= self._owners[unit]
        return found

    def holds(self, type: int) -> bool:
        return type in self.orders

    def spill_alignment(self, type: int) -> int:
        return min(self._alignments.get(type, 1 << 8), bit_width(type) // 8)

    def has_halves(self, type: int) -> bool:
        """Whether values of this type can be taken apart into two registers."""
        if type not in self.orders or type // 2 not in self.orders:
            return False
        return all(bool(self.halves[register]) for register in self.orders[type])

    def part_type(self, type: int) -> int:
        """That of the parts of an integer too wide for a register.

        Pairs that have no logic operations are for addresses. Numbers are better off in halves.
        """
        while not self.holds(type) or (self.has_halves(type) and type not in self._logic_types):
            type //= 2
        return type

    def container(self, type: int) -> int:
        """The type that holds this one: itself, if registers hold it or it can be halved."""
        if type in self.orders:
            return type
        if type < 0:
            return -type
        for held in self.integer_types:
            if held > type:
                return held
        return 1 << (type - 1).bit_length()


def _halves(target: Target, number: int) -> list[int]:
    """The low and the high half of a register, or nothing."""
    whole = target.registers[number]
    half = whole.bits // 2
    by_offset = {part.offset: part.register for part in whole.parts if part.bits == half}
    return [by_offset[0], by_offset[half]] if half and 0 in by_offset and half in by_offset else []
