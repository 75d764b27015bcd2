"""Register classes."""

from __future__ import annotations

from typing import NamedTuple, final

from targetsmith.tablegen.record import Record
from targetsmith.target.registers.modes import Modes
from targetsmith.target.registers.parts import Register, mask_of


class Sizes(NamedTuple):
    """In bits."""

    register: int
    spill: int
    spill_alignment: int


@final
class RegisterClass:
    """A class that was declared, or one that was inferred from others."""

    def __init__(self, name: str, record: Record, members: list[Register]) -> None:
        self.name = name
        self.record = record
        """Its own record, or that of the declared class from which it has its properties."""
        self.is_inferred = False
        self.members = members
        """In the order of allocation."""
        self.mask = mask_of([member.number for member in members])
        """A one for the number of each member."""
        self.alternative_orders: list[list[Register]] = []
        self.types: list[list[Record]] = []
        """The `ValueType`s that it holds, by hardware mode."""
        self.sizes: list[Sizes] = []
        """By hardware mode."""
        self.sizes_vary = False
        """Whether the sizes are declared mode by mode."""

    def __repr__(self) -> str:
        return self.name

    def __contains__(self, register: Register) -> bool:
        return self.mask >> register.number & 1 == 1

    @property
    def namespace(self) -> str:
        return self.record.get_str("Namespace")

    @property
    def is_allocatable(self) -> bool:
        return self.record.get_bool("isAllocatable")

    @property
    def is_artificial(self) -> bool:
        return all(member.is_artificial for member in self.members)


def read_types(declared: RegisterClass, modes: Modes) -> None:
    """Give a declared class its types and sizes."""
    record = declared.record
    types = record.get_records("RegTypes")
    if not types:
        raise record.error(f"the register class '{record.name}' needs a type", "RegTypes")
    for mode in range(len(modes)):
        chosen = [modes.choose(type, mode) for type in types]
        if not all(type is None or type.is_a("ValueType") for type in chosen):
            raise record.error(f"a type of '{record.name}' is no 'ValueType'", "RegTypes")
        declared.types.append([type for type in chosen if type is not None])
    selector = record.optional_record("RegInfos")
    infos = {} if selector is None else modes.choices(selector)
    sizes = {mode: _read_sizes(info) for mode, info in infos.items()}
    size, alignment = record.get_int("Size"), record.get_int("Alignment")
    if 0 not in sizes and not types[0].is_a("HwModeSelect"):
        size = size or types[0].get_int("Size")
        sizes[0] = Sizes(size, size, alignment)
    if not sizes:  # only the type tells them, mode by mode
        for mode, type in modes.choices(types[0]).items():
            bits = size or type.get_int("Size")
            sizes[mode] = Sizes(bits, bits, alignment)
    if not sizes:
        raise record.error(f"the register class '{record.name}' has no size", "RegTypes")
    declared.sizes = [sizes.get(mode, sizes[min(sizes)]) for mode in range(len(modes))]
    declared.sizes_vary = list(sizes) != [0]


def _read_sizes(info: Record) -> Sizes:
    return Sizes(info.get_int("RegSize"), info.get_int("SpillSize"), info.get_int("SpillAlignment"))
