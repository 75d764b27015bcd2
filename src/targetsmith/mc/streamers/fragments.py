"""A section while it is written, and the choice of sizes for what may grow.

Most bytes have a size that is known at once, and go into a buffer. Branches, padding and LEB128
distances are *fragments*, which stand between those bytes. A *spot* counts the fixed bytes and the
fragments before it, so its offset follows from the running sum of their sizes.

Every fragment starts at its smallest. A round lengthens those that are too short, and sums anew.
Real code settles in a few rounds. After `EXACT_ROUNDS`, a margin that doubles with each round also
lengthens those that nearly fall short, so the time is linear in the number of fragments.
"""

from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.encoding import leb128
from targetsmith.mc.encoding.coding import Coding
from targetsmith.mc.encoding.encoder import Encoder, Fixup
from targetsmith.mc.encoding.fields import immediate_of
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import Section
from targetsmith.mc.objects.sections import SectionHeader, space_of
from targetsmith.mc.streamer import Origin
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

EXACT_ROUNDS: Final = 24


@final
class Spot:
    """A position in an open section."""

    def __init__(self, part: "OpenSection", fixed: int, fragments: int, run: int) -> None:
        self.part = part
        self.fixed = fixed
        self.fragments = fragments
        self.run = run
        """How many things before it a linker may shorten."""

    def offset(self) -> int:
        return self.fixed + self.part.sums[self.fragments]

    def address(self) -> int:
        """As the CPU counts it, from the start of the section."""
        return self.offset() // self.part.unit_bytes

    def moved(self, distance: int) -> "Spot":
        """By so many addresses."""
        fixed = self.fixed + distance * self.part.unit_bytes
        return Spot(self.part, fixed, self.fragments, self.run)

    def stays_with(self, other: "Spot") -> bool:
        """Whether no linker changes their distance."""
        return self.part is other.part and (self.run == other.run or self.part.is_rigid)


class Item:
    """What waits for the addresses of symbols."""

    def __init__(self, spot: Spot, origin: Origin | None) -> None:
        self.spot = spot
        self.origin = origin


@final
class Operand(Item):
    def __init__(self, spot: Spot, origin: Origin | None, fixup: Fixup, coding: Coding) -> None:
        super().__init__(spot, origin)
        self.fixup = fixup
        self.coding = coding


@final
class Datum(Item):
    def __init__(self, spot: Spot, origin: Origin | None, value: Expression, size: int) -> None:
        super().__init__(spot, origin)
        self.value = value
        self.size = size


@final
class Request(Item):
    """A relocation that the source asks for by name."""

    def __init__(
        self,
        spot: Spot,
        origin: Origin | None,
        at: int | Expression,
        number: int,
        value: int | Expression,
    ) -> None:
        super().__init__(spot, origin)
        self.at = at
        self.number = number
        self.value = value


class Fragment(Item):
    def __init__(self, spot: Spot, origin: Origin | None, size: int) -> None:
        super().__init__(spot, origin)
        self.size = size
        self.goal: Spot | None = None
        """The label that its size depends on, once symbols are bound, plus `addend`."""
        self.addend = 0

    def place(self, offset: int) -> None:
        """Take the size that this offset calls for."""

    def falls_short(self, margin: int) -> bool:
        return False

    def grow(self) -> None:
        """Only after `falls_short`."""

    def largest(self) -> int:
        """Wherever it stands. It may grow to that."""
        return self.size


@final
class Padding(Fragment):
    def __init__(
        self,
        spot: Spot,
        origin: Origin | None,
        alignment: int,
        fill: bytes,
        limit: int,
        encoder: Encoder,
    ) -> None:
        super().__init__(spot, origin, 0)
        self.alignment = alignment
        self.fill = fill
        """Empty for nops."""
        self.limit = limit
        self.encoder = encoder
        self.reserve = 0
        """If the linker is to delete what is too much, the most that can be needed."""

    def is_for_linker(self) -> bool:
        return self.reserve > 0 and not self.spot.part.is_rigid

    def place(self, offset: int) -> None:
        size = -offset % self.alignment
        self.size = self.reserve if self.is_for_linker() else 0 if size > self.limit > 0 else size

    def largest(self) -> int:
        return self.alignment - 1

    def contents(self) -> bytes:
        if not self.fill:
            return self.encoder.padding(self.size)
        return bytes(self.size % len(self.fill)) + self.fill * (self.size // len(self.fill))


@final
class Gap(Fragment):
    """Up to an offset that `.org` gives."""

    def __init__(self, spot: Spot, origin: Origin | None, end: int | Expression, fill: int) -> None:
        super().__init__(spot, origin, 0)
        self.end = end
        self.fill = fill

    def end_offset(self) -> int:
        start = 0 if self.goal is None else self.goal.offset()
        return start + self.addend * self.spot.part.unit_bytes

    def place(self, offset: int) -> None:
        self.size = max(0, self.end_offset() - offset)


@final
class Distance(Fragment):
    """A LEB128 number."""

    def __init__(
        self, spot: Spot, origin: Origin | None, value: Expression, is_signed: bool
    ) -> None:
        super().__init__(spot, origin, 1)
        self.value = value
        self.is_signed = is_signed
        self.start: Spot | None = None

    def number(self) -> int:
        if self.goal is None or self.start is None:
            return self.addend
        return self.goal.address() - self.start.address() + self.addend

    def falls_short(self, margin: int) -> bool:
        if margin:
            return self.size < leb128.LONGEST
        return self.size < leb128.LONGEST and self.size < self._needed()

    def grow(self) -> None:
        self.size = min(leb128.LONGEST, max(self.size + 1, self._needed()))

    def largest(self) -> int:
        return leb128.LONGEST

    def _needed(self) -> int:
        return len(leb128.encode_leb128(self.number(), self.is_signed))


@final
class Branch(Fragment):
    """Without a goal, its destination is up to the linker, and it takes its longest form."""

    def __init__(
        self,
        spot: Spot,
        origin: Origin | None,
        instruction: MCInstruction,
        index: int,
        coding: Coding,
    ) -> None:
        super().__init__(spot, origin, coding.encoder.size_of(instruction.instruction))
        self.instructions = [instruction]
        self.index = index
        """Of the relative operand; NONE once it can grow no more."""
        self.coding = coding

    def destination(self) -> Expression:
        value = self.instructions[0].operands[self.index]
        assert isinstance(value, Expression)
        return value

    def distance(self) -> int:
        assert self.goal is not None
        immediate = immediate_of(self.instructions[0].instruction.operands[self.index])
        return self.goal.address() + self.addend - self.spot.address() - immediate.pc_offset

    def falls_short(self, margin: int) -> bool:
        if self.index == NONE or self.goal is None:
            return self.index != NONE
        immediate = immediate_of(self.instructions[0].instruction.operands[self.index])
        return not immediate.minimum + margin <= self.distance() <= immediate.maximum - margin

    def grow(self) -> None:
        sizer, short = self.coding.sizer, self.instructions[0]
        full = sizer.uncompressed(short)
        if full is short:
            self.instructions, self.index = sizer.long_branch(short) or [short], NONE
        else:
            self.instructions = [full]
            self.index = self.coding.branch_operands.get(full.instruction.number, NONE)
        self.size = sum([self.coding.encoder.size_of(n.instruction) for n in self.instructions])

    def largest(self) -> int:
        while self.index != NONE:
            self.grow()
        return self.size


@final
class OpenSection:
    def __init__(self, header: SectionHeader, target: Target) -> None:
        self.header = header
        self.section = Section(header)
        space = space_of(header.flags, target)
        self.unit_bytes = self.section.alignment = 1 if space is None else space.unit_bytes
        self.has_bytes = header.type != elf.NOBITS
        self.is_code = bool(header.flags & elf.EXECUTE)
        self.buffer = bytearray()
        self.items: list[Item] = []
        self.fragments: list[Fragment] = []
        self.sums = [0]
        """The size of the first so many fragments."""
        self.run = 0
        self.is_rigid = False
        """No linker may shorten it, as it holds a distance that no relocation can express."""
        self.mapping = NONE
        """Which mapping symbol came last."""

    def fixed_size(self) -> int:
        return len(self.buffer) if self.has_bytes else self.section.zeros

    def spot(self) -> Spot:
        return Spot(self, self.fixed_size(), len(self.fragments), self.run)

    def add_fragment(self, fragment: Fragment) -> None:
        self.fragments.append(fragment)
        self.items.append(fragment)
        self.sums.append(self.sums[-1] + fragment.size)

    def append(self, other: "OpenSection", labels: list[Spot]) -> None:
        """Take over all that another holds, with the spots of its labels."""
        for spot in {*labels, *[item.spot for item in other.items]}:
            spot.part = self
            spot.fixed += self.fixed_size()
            spot.fragments += len(self.fragments)
            spot.run += self.run
        self.buffer += other.buffer
        self.items += other.items
        self.fragments += other.fragments
        self.sums += [self.sums[-1] + total for total in other.sums[1:]]
        self.run += other.run
        self.is_rigid = self.is_rigid or other.is_rigid
        self.section.zeros += other.section.zeros
        self.section.alignment = max(self.section.alignment, other.section.alignment)

    def place(self) -> None:
        total = 0
        for index, fragment in enumerate(self.fragments):
            fragment.place(fragment.spot.fixed + total)
            total += fragment.size
            self.sums[index + 1] = total

    def joined(self, contents: Callable[[Fragment], bytes]) -> bytearray:
        """The fixed bytes with those of the fragments between them."""
        if not self.fragments:
            return self.buffer
        result, end = bytearray(), 0
        for fragment in self.fragments:
            result += self.buffer[end : fragment.spot.fixed]
            result += contents(fragment)
            end = fragment.spot.fixed
        result += self.buffer[end:]
        return result


def lay_out(parts: list[OpenSection]) -> None:
    """Give every fragment its size. Their goals are bound."""
    parts = [part for part in parts if part.fragments]
    rounds, changed = 0, parts
    while changed:
        for part in changed:
            part.place()
        rounds += 1
        margin = 0 if rounds <= EXACT_ROUNDS else 1 << (rounds - EXACT_ROUNDS)
        changed = [part for part in parts if _grow(part, margin)]


def _grow(part: OpenSection, margin: int) -> bool:
    short = [fragment for fragment in part.fragments if fragment.falls_short(0)]
    if short and margin:
        short = [fragment for fragment in part.fragments if fragment.falls_short(margin)]
    for fragment in short:
        fragment.grow()
    return bool(short)
