"""The part of the model that the linker and the driver read."""

from typing import NamedTuple

from targetsmith.target.model import Step


class FlagField(NamedTuple):
    """Bits of the ELF flags in which objects must agree, with a name for each value."""

    mask: int
    names: tuple[str, ...]


class Shortening(NamedTuple):
    """The variables of `short` are those that `long` binds."""

    long: tuple[Step, ...]
    short: Step
    relocation: int
    flags: int


class RuntimeAssembly(NamedTuple):
    names: tuple[str, ...]
    text: str


class LibraryFolders(NamedTuple):
    template: str
    """With the ABI and the architecture's prefix filled in, and `*` for the names of features."""
    features: tuple[str, ...]
    """Those that are on."""
    pattern: str
    """Matches the folders for any ABI and features."""


class Region(NamedTuple):
    """One ROM or RAM, in file addresses and bytes."""

    name: str
    start: int
    size: int
    writable: bool


class Linking(NamedTuple):
    abis: tuple[str, ...]
    """Those that this variant can have."""
    architecture_order: tuple[str, ...]
    """The features that come first in an architecture's string. The rest follow by name."""
    agreed_flags: tuple[FlagField, ...]
    merged_flags: int
    symbols: dict[str, tuple[str, int]]
    """By name: an output section, and an offset from its start."""
    shortenings: dict[int, tuple[Shortening, ...]]
    """By the relocation that they replace, the shortest first."""
    runtime_assembly: tuple[RuntimeAssembly, ...]
    library_folders: LibraryFolders | None
    regions: tuple[Region, ...]
    stack_sizes: dict[str, int]
    """By the name of a region or a space: its share for the stack, if the variables go there."""
