"""A statement of inline assembly, once its constraints are chosen.

It is one node, and then one machine instruction with an opcode of its own.
"""

from typing import Final, final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.constraints import Span
from targetsmith.target.model import NONE

Registers = tuple[int, ...]


@final
class Need:
    """A value in a register, or in several consecutive ones."""

    def __init__(self, name: str, type: int, choices: list[Registers]) -> None:
        self.name = name
        """For messages."""
        self.type = type
        """Of what each register holds."""
        self.choices = choices
        """The best first."""
        self.count = len(choices[0])
        self.is_input = False
        self.is_output = False
        self.is_early = False
        """An output that is written before all inputs are read."""
        self.is_pinned = False
        """Its registers are not left to the allocator."""
        self.hint = NONE
        """The register in which its value arrives."""
        self.registers: Registers = ()
        """A choice that leaves one for every other need."""
        self.first_use = NONE
        self.first_def = NONE
        """Its place among the operands of the instruction."""


@final
class Address:
    """A way to write an operand in memory."""

    def __init__(self, syntax: str, bases: list[int], offsets: Span, members: int) -> None:
        self.syntax = syntax
        self.bases = bases
        """The registers to allocate, best first."""
        self.offsets = offsets
        self.members = members
        """All that can be the base, as a bit set."""

    def text(self, base: str, offset: int) -> str:
        return self.syntax.replace("{offset}", str(offset)).replace("{base}", base)


# What an operand has become
IMMEDIATE: Final = 0  # `symbol`, if any, plus `number`
REGISTER: Final = 1  # `need`
MEMORY: Final = 2  # `number` bytes from the address in `need`, or else in `slot`


@final
class Operand:
    def __init__(self, kind: int) -> None:
        self.kind = kind
        self.symbol = ""
        self.number = 0
        self.need: Need | None = None
        self.slot = NONE
        self.address: Address | None = None


@final
class Statement:
    def __init__(self, template: str, place: Place) -> None:
        self.template = template
        self.place = place
        self.operands: list[Operand] = []
        """As the template numbers them."""
        self.needs: list[Need] = []
        self.clobbers: list[int] = []
        self.in_slots: list[Operand] = []
        """Once the frame is laid out, each of these adds a use and an immediate."""
        self.has_labels = False
        """Then it ends its block, and falls through to the last successor."""
        self.results: dict[int, int] = {}
        """During selection, the virtual registers of those outputs that are used."""

    def address_uses(self) -> list[int]:
        """The uses that are the bases of operands in memory."""
        needs = [operand.need for operand in self.operands if operand.kind == MEMORY]
        return [need.first_use for need in needs if need is not None]

    def error(self, message: str, *notes: str) -> InputError:
        return InputError(message, self.place, [Note(note) for note in notes])
