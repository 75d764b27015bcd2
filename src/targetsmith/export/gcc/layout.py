"""A CPU's registers as GCC wants them: numbered, apart from each other, and in ordered classes.

GCC has no sub-registers. Its hard registers are our registers that have no parts, each as wide as
the widest register that consists of it alone; a larger one is a run of them. A *bank* is the hard
registers of one width that classes tie together. Banks come in the order of their definitions, the
registers of a bank by their encodings, and GCC's two fake pointers last.
"""

from typing import Final, NamedTuple, final

from targetsmith.export.gcc.text import identifier
from targetsmith.support.errors import InputError, Note
from targetsmith.target.gcc import GCCClass
from targetsmith.target.model import NONE, Register, RegisterClass
from targetsmith.target.target import Target
from targetsmith.target.types import bit_width, is_scalable, is_vector, vector_type

FAKE_NAMES: Final = ("arg", "frame")

_OWN_NAMES: Final = ("NO_REGS", "FRAME_REGS", "ALL_REGS", "LIM_REG_CLASSES", "ELIMINABLE_REGS")


class HardRegister(NamedTuple):
    number: int
    names: tuple[str, ...]
    is_fixed: bool
    is_saved: bool
    dwarf_number: int


class Group(NamedTuple):
    """One of the description's registers, as a run of hard registers."""

    first: int
    length: int
    size: int
    """In bytes."""
    names: tuple[str, ...]


class HardClass(NamedTuple):
    name: str
    members: frozenset[int]
    order: tuple[int, ...]
    declaration: GCCClass | None


class Bank(NamedTuple):
    name: str
    """Its macros start with this and `_REG`."""
    members: frozenset[int]
    first: int
    last: int
    size: int
    """Of a register, in bytes."""
    types: frozenset[int]
    """What its allocatable classes hold, with a scalable vector at its least size."""
    is_general: bool
    is_in_port: bool
    units: str
    saved_units: str


def bytes_of(bits: int) -> int:
    return (bits + 7) // 8


@final
class Layout:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.abi = target.abi if target.abi_name else None
        self._leaves = [_leaves(target, register) for register in target.registers]
        scale = target.constraints.scale
        self._least_scale = 1 if scale is None else scale.least
        self._sizes = self._register_sizes()
        self._numbers: dict[int, int] = {}
        """Of the hard registers, by the model's numbers."""
        runs = self._number_registers()
        self.count = len(self._numbers) + len(FAKE_NAMES)
        self.groups = self._groups()
        self.registers = self._hard_registers()
        """Without the fake ones."""
        self.classes = self._classes(runs)
        """Without NO_REGS, FRAME_REGS and ALL_REGS."""
        self.general = self._general()
        self.banks: list[Bank] = []
        for run in runs:
            self.banks.append(self._bank(run))

    def hard(self, registers: tuple[int, ...]) -> tuple[int, ...]:
        """The hard registers that some of the description's consist of."""
        leaves = [leaf for register in registers for leaf in self._leaves[register]]
        return tuple(dict.fromkeys([self._numbers[at] for at in leaves if at in self._numbers]))

    def fixed_type(self, value_type: int) -> int:
        if is_scalable(value_type):
            return vector_type(bit_width(value_type) * self._least_scale, False)
        return value_type

    def banks_of(self, members: frozenset[int]) -> list[Bank]:
        return [bank for bank in self.banks if bank.members & members]

    def allocatable(self, members: frozenset[int]) -> frozenset[int]:
        return frozenset([number for number in members if not self.registers[number].is_fixed])

    def allocation_order(self, bank: Bank) -> list[int]:
        """What a call clobbers comes first, since a function may use it for nothing."""
        largest = sorted(self.classes, key=lambda each: -len(each.members & bank.members))
        order = [number for each in largest for number in each.order] + sorted(bank.members)
        registers = [self.registers[each] for each in dict.fromkeys(order) if each in bank.members]
        registers.sort(key=lambda each: (each.is_fixed, each.is_saved))
        return [each.number for each in registers]

    def _register_sizes(self) -> list[int]:
        bits = [register.bits for register in self.target.registers]
        for each in self.target.classes:
            if any(is_scalable(held) for held in each.types):
                for member in each.members:
                    bits[member] = max(bits[member], each.bits * self._least_scale)
        for number, leaves in enumerate(self._leaves):
            if len(leaves) == 1:
                bits[leaves[0]] = max(bits[leaves[0]], bits[number])
        return [bytes_of(each) for each in bits]

    def _number_registers(self) -> list[range]:
        """Gives the numbers of each bank."""
        target = self.target
        defined = [each for each in target.gcc.registers if self._leaves[each] == (each,)]
        ties = {leaf: {leaf} for leaf in defined}
        classes = [each.members for each in target.classes]
        for members in classes + [each.members for each in target.gcc.classes]:
            tied: set[int] = set()
            for leaf in [leaf for each in members for leaf in self._leaves[each] if leaf in ties]:
                if leaf not in tied:
                    tied |= ties[leaf]
            ties.update(dict.fromkeys(tied, tied))
        banks: dict[tuple[int, int], list[int]] = {}
        for leaf in defined:
            banks.setdefault((id(ties[leaf]), self._sizes[leaf]), []).append(leaf)
        runs = []
        for bank in banks.values():
            by_encoding = {target.registers[leaf].encoding: leaf for leaf in bank}
            if len(by_encoding) == len(bank):
                bank = [by_encoding[encoding] for encoding in sorted(by_encoding)]
            runs.append(range(len(self._numbers), len(self._numbers) + len(bank)))
            self._numbers.update(zip(bank, runs[-1], strict=True))
        return runs

    def _groups(self) -> list[Group]:
        """The smallest come first. One whose parts are not in a row is left out."""
        prefix, groups = self.target.assembly.syntax.register_prefix, []
        for number in self.target.gcc.registers:
            register, run = self.target.registers[number], sorted(self.hard((number,)))
            if len(run) == len(self._leaves[number]) and run[-1] - run[0] + 1 == len(run):
                names = tuple([prefix + name for name in register.spellings])
                size = bytes_of(register.bits) if len(run) == 1 else self._sizes[number]
                groups.append(Group(run[0], len(run), size, names))
        return sorted(groups, key=lambda each: (each.first, each.length, each.size))

    def _hard_registers(self) -> list[HardRegister]:
        target, abi = self.target, self.abi
        special = [each.number for each in target.registers if each.constant is not None]
        saved = list(target.gcc.callee_saved)
        if abi is not None:
            special += [*abi.reserved, abi.stack_pointer, abi.thread_pointer]
            saved += abi.callee_saved
        usable = [member for each in target.classes if each.allocatable for member in each.members]
        free = set(self.hard(tuple(usable)))
        free -= set(self.hard(tuple([each for each in special if each != NONE])))
        kept = free & set(self.hard(tuple(saved)))
        names: dict[int, list[str]] = {}
        for group in self.groups:
            names.setdefault(group.first, []).extend(group.names if group.length == 1 else ())
        dwarf: dict[int, int] = {}
        for register in target.registers:
            run = self.hard((register.number,))
            if len(run) == 1 and register.dwarf_number != NONE:
                dwarf.setdefault(run[0], register.dwarf_number)
        return [
            HardRegister(
                number=number,
                names=tuple(dict.fromkeys(names[number])),
                is_fixed=number not in free,
                is_saved=number in kept,
                dwarf_number=dwarf.get(number, NONE) if dwarf else number,
            )
            for number in range(len(self._numbers))
        ]

    def _classes(self, runs: list[range]) -> list[HardClass]:
        """By bank, and a class before those that contain it."""
        target = self.target
        found: dict[frozenset[int], HardClass] = {}
        for declared in target.gcc.classes:
            order = self.hard(declared.members)
            if declared.name in _OWN_NAMES or not order or frozenset(order) in found:
                reason = "has no registers, or those of another, or a name that GCC needs"
                raise InputError(f"the class {declared.name} {reason}", declared.place)
            found[frozenset(order)] = HardClass(declared.name, frozenset(order), order, declared)
        covered = {number for members in found for number in members}
        named = {
            each.classes[0]
            for each in target.constraints.registers.values()
            if each.classes and each.registers == 1
            if each.name not in target.gcc.omitted_constraints
        }
        for each in sorted(target.classes, key=_plainest):
            order = self.hard(each.members)
            members = frozenset(order)
            if order and members not in found and (each.number in named or not members <= covered):
                taken = [*_OWN_NAMES, "GENERAL_REGS", *[other.name for other in found.values()]]
                stem = identifier(each.name).upper().removesuffix("REGS").rstrip("_") or "R"
                found[members] = HardClass(_unused(stem, "_REGS", taken), members, order, None)
        bank_of = [index for index, run in enumerate(runs) for _ in run]
        return sorted(found.values(), key=lambda it: (bank_of[max(it.members)], len(it.members)))

    def _general(self) -> HardClass:
        target = self.target
        usable = [each for each in target.classes if each.allocatable and self.hard(each.members)]
        holders = [each for each in usable if target.pointer_bits in each.types]
        holders = holders or [each for each in usable if any(held > 1 for held in each.types)]
        if not holders:
            note = Note("give an allocatable RegisterClass an integer type")
            raise InputError("GCC needs a class of general registers", target.place, [note])
        members = set(self.hard(max(holders, key=lambda each: len(each.members)).members))
        around = [each for each in self.classes if members <= each.members]
        return around[0] if around else max(self.classes, key=lambda it: len(members & it.members))

    def _bank(self, run: range) -> Bank:
        members = frozenset(run)
        within = [each for each in self.classes if each.members <= members]
        largest = max(within, key=lambda each: len(each.members)) if within else None
        leaf = [leaf for leaf, number in self._numbers.items() if number == run[0]][0]  # noqa: RUF015
        stem = identifier(self.target.registers[leaf].name if largest is None else largest.name)
        taken = ["FRAME", *[bank.name for bank in self.banks]]
        declared = None if largest is None else largest.declaration
        classes = [each for each in self.target.classes if each.allocatable]
        classes = [each for each in classes if members & set(self.hard(each.members))]
        return Bank(
            name=_unused(stem.upper().removesuffix("_REGS"), "", taken),
            members=members,
            first=run[0],
            last=run[-1],
            size=self._sizes[leaf],
            types=frozenset([self.fixed_type(held) for each in classes for held in each.types]),
            is_general=bool(members & self.general.members),
            is_in_port=declared is not None and declared.is_in_port,
            units="" if declared is None else declared.units,
            saved_units="" if declared is None else declared.saved_units,
        )


def vector_sizes(bank: Bank) -> list[int]:
    return sorted([bit_width(held) // 8 for held in bank.types if is_vector(held)])


def _leaves(target: Target, register: Register) -> tuple[int, ...]:
    parts = sorted(register.parts, key=lambda part: part.offset)
    leaves = [part.register for part in parts if not target.registers[part.register].parts]
    return tuple(dict.fromkeys(leaves)) or (register.number,)


def _plainest(register_class: RegisterClass) -> tuple[int, int]:
    """Of classes with the same hard registers, the one that gives the name."""
    return -len(register_class.members), len(register_class.name)


def _unused(stem: str, suffix: str, taken: list[str]) -> str:
    name, count = stem + suffix, 1
    while name in taken:
        count += 1
        name = f"{stem}_{count}{suffix}"
    return name
