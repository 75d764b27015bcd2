"""A described CPU in one variant: what every tool is given.

The core is always at hand. The larger parts that only some tools read are *sections*, which stay
pickled until their first use. A section that could not be read keeps its error and raises it on
use, so an incomplete description is useful for what it has.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, cast, final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.model import (
    FrontEnd,
    HostCalls,
    Instruction,
    MemorySpace,
    Pipeline,
    Register,
    RegisterClass,
    Step,
    Transform,
)
from targetsmith.target.storage import unpickle

if TYPE_CHECKING:
    from targetsmith.target.assembly import Assembly
    from targetsmith.target.selection import ABI, Selection
    from targetsmith.target.semantics import Semantics


class Core(NamedTuple):
    name: str
    place: Place
    big_endian: bool
    features: frozenset[str]
    abi_name: str
    pointer_bits: int
    registers: tuple[Register, ...]
    classes: tuple[RegisterClass, ...]
    instructions: tuple[Instruction, ...]
    transforms: tuple[Transform, ...]
    spaces: tuple[MemorySpace, ...]
    pipeline: Pipeline
    nop: Step | None
    host_calls: HostCalls | None


class Failure(NamedTuple):
    """In place of a section: why it could not be read."""

    message: str
    place: Place | None
    notes: tuple[Note, ...]


@final
class Target:
    """Immutable. `targetsmith.load_target` makes one."""

    def __init__(self, key: str, core: Core, sections: dict[str, bytes]) -> None:
        self.key = key
        """Names everything that the model was made from."""
        self.name = core.name
        self.place = core.place
        self.big_endian = core.big_endian
        self.features = core.features
        self.abi_name = core.abi_name
        self.pointer_bits = core.pointer_bits
        self.registers = core.registers
        self.classes = core.classes
        self.instructions = core.instructions
        """All of them, including those that this variant lacks."""
        self.transforms = core.transforms
        self.spaces = core.spaces
        self.pipeline = core.pipeline
        self.nop = core.nop
        self.host_calls = core.host_calls
        self._pickled = sections
        self._sections: dict[str, object] = {}

    def __repr__(self) -> str:
        return f"<Target {self.name}>"

    @property
    def selection(self) -> Selection:
        return cast("Selection", self._section("selection"))

    @property
    def abi(self) -> ABI:
        return cast("ABI", self._section("abi"))

    @property
    def assembly(self) -> Assembly:
        return cast("Assembly", self._section("assembly"))

    @property
    def semantics(self) -> Semantics:
        return cast("Semantics", self._section("semantics"))

    @property
    def front_end(self) -> FrontEnd:
        return cast("FrontEnd", self._section("front_end"))

    def _section(self, name: str) -> object:
        section = self._sections.get(name)
        if section is None:
            section = self._sections[name] = unpickle(self._pickled[name])
        if isinstance(section, Failure):
            raise InputError(section.message, section.place, section.notes)
        return section
