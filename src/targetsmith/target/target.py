"""A described CPU in one variant: what every tool is given.

The core is always at hand. The larger parts that only some tools read are *sections*, which stay
pickled until their first use. A section that could not be read keeps its error and raises it on
use, so an incomplete description is useful for what it has.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast, final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target import features
from targetsmith.target.features import Architecture, FeatureTable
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
    code_space,
    data_space,
)
from targetsmith.target.request import Request
from targetsmith.target.storage import unpickle

if TYPE_CHECKING:
    from targetsmith.target.assembly import Assembly
    from targetsmith.target.board import Board
    from targetsmith.target.constraints import Constraints
    from targetsmith.target.gcc import GCC
    from targetsmith.target.linking import Linking
    from targetsmith.target.selection import ABI, Selection
    from targetsmith.target.semantics import Semantics


class Core(NamedTuple):
    name: str
    place: Place
    big_endian: bool
    features: frozenset[str]
    feature_table: FeatureTable
    architecture: Architecture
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

    def __init__(
        self,
        key: str,
        core: Core,
        sections: dict[str, bytes],
        request: Request,
        load: Callable[[Request], Target],
    ) -> None:
        self.key = key
        """Names everything that the model was made from."""
        self.name = core.name
        self.place = core.place
        self.big_endian = core.big_endian
        self.features = core.features
        self.arch = core.architecture.text
        """The architecture's canonical string, with versions."""
        self.abi_name = core.abi_name
        self.pointer_bits = core.pointer_bits
        self.registers = core.registers
        self.classes = core.classes
        self.instructions = core.instructions
        """All of them, including those that this variant lacks."""
        self.transforms = core.transforms
        self.spaces = core.spaces
        self.code_space = code_space(core.spaces)
        self.data_space = data_space(core.spaces)
        """The same as `code_space`, unless the CPU keeps them apart."""
        self.pipeline = core.pipeline
        self.nop = core.nop
        self.host_calls = core.host_calls
        self._table = core.feature_table
        self.request = request
        self._load = load
        self._on = frozenset([name.lower() for name in core.features])
        self._named = core.architecture.names
        self._relatives: dict[frozenset[str], Target] = {self._on: self}
        self._pickled = sections
        self._sections: dict[str, object] = {}

    def __repr__(self) -> str:
        return f"<Target {self.name}>"

    def with_features(self, changes: Sequence[str]) -> Target:
        """The same CPU and ABI with other features, and the same numbers for all of its parts.

        A change is `+name`, `-name` or a whole architecture as -march takes it.
        """
        return self.for_option("-mattr", changes)

    def for_option(self, option: str, changes: Sequence[str]) -> Target:
        """Likewise for a flag or a directive, which an error names."""
        return self._relative(features.changed(self._table, self._on, changes, option))

    def for_function(self, listed: Sequence[str], triple: str = "") -> Target:
        """Likewise for a function's target-features. Unknown ones are ignored, and -mattr wins."""
        if not features.is_meant(self._table, triple):
            return self
        on = features.of_attribute(self._table, self._on, listed)
        return self._relative(features.changed(self._table, on, self.request.features, "-mattr"))

    def _relative(self, on: frozenset[str]) -> Target:
        if self._on <= on <= self._on | self._named:
            return self
        if on not in self._relatives:
            features.check_conflicts(self._table, on)
            request = self.request._replace(exact_features=tuple(sorted(on)), abi=self.abi_name)
            relative = self._relatives[on] = self._load(request)
            relative._relatives = self._relatives
        return self._relatives[on]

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
    def linking(self) -> Linking:
        return cast("Linking", self._section("linking"))

    @property
    def board(self) -> Board:
        return cast("Board", self._section("board"))

    @property
    def semantics(self) -> Semantics:
        return cast("Semantics", self._section("semantics"))

    @property
    def front_end(self) -> FrontEnd:
        return cast("FrontEnd", self._section("front_end"))

    @property
    def constraints(self) -> Constraints:
        return cast("Constraints", self._section("constraints"))

    @property
    def gcc(self) -> GCC:
        return cast("GCC", self._section("gcc"))

    def _section(self, name: str) -> object:
        section = self._sections.get(name)
        if section is None:
            section = self._sections[name] = unpickle(self._pickled[name])
        if isinstance(section, Failure):
            raise InputError(section.message, section.place, section.notes)
        return section
