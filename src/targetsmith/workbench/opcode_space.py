"""Which encodings are taken, and which are free for new instructions.

An instruction claims every word that agrees with its fixed bits, whatever its operands allow.
Instructions of different lengths meet in the bits that are fetched first. Those of features that
are off keep their claims; disabled ones give them up. The free part of a region is found by halving
it on the bit that most claims fix, until each half is wholly taken or wholly free.
"""

from collections import Counter
from typing import NamedTuple

from targetsmith.target.model import DISABLED, Instruction
from targetsmith.target.target import Target
from targetsmith.workbench.reading import assembly_of


class Region(NamedTuple):
    """The words of `width` bits that have `bits` under `mask`."""

    width: int
    mask: int
    bits: int

    @property
    def size(self) -> int:
        return 1 << self.width - self.mask.bit_count()

    def meets(self, other: "Region") -> bool:
        return (self.bits ^ other.bits) & self.mask & other.mask == 0

    def narrowed(self, mask: int, bits: int) -> "Region":
        return Region(self.width, self.mask | mask, self.bits | bits)

    def __str__(self) -> str:
        return "".join(
            str(self.bits >> bit & 1) if self.mask >> bit & 1 else "-"
            for bit in reversed(range(self.width))
        )


class Claim(NamedTuple):
    region: Region
    instruction: Instruction | None
    """None for the bits that mark all instructions of another length."""


class Space(NamedTuple):
    """Of the instructions of one length."""

    whole: Region
    claims: list[Claim]

    def within(self, region: Region) -> "Space":
        return Space(region, [claim for claim in self.claims if claim.region.meets(region)])

    def free_regions(self) -> list[Region]:
        """No two meet, and the largest come first."""
        free, pending = [], [self]
        while pending:
            space = pending.pop()
            masks = [claim.region.mask & ~space.whole.mask for claim in space.claims]
            if not masks:
                free.append(space.whole)
            elif all(masks):
                votes = Counter([bit for mask in masks for bit in bits_of(mask)])
                bit = 1 << max(votes, key=lambda each: (votes[each], each))
                pending += [space.within(space.whole.narrowed(bit, half)) for half in (0, bit)]
        return sorted(free, key=lambda region: (-region.size, region.bits))


def has_opcode(instruction: Instruction) -> bool:
    """One that fixes no bit is only a way to write any bits."""
    return instruction.fixed_mask != 0 and not instruction.is_pseudo


def bits_of(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


def opcode_spaces(target: Target) -> list[Space]:
    """One for each length that this variant has, the commonest first."""
    encoded = [i for i in target.instructions if has_opcode(i) and i.unavailable != DISABLED]
    counts = Counter([each.width for each in encoded if not each.unavailable])
    widths = [width for width, _ in counts.most_common()]
    assembly = assembly_of(target)
    high_first = assembly.word_order.high_word_first if assembly else target.big_endian
    spaces: list[Space] = []
    for width in widths:
        claims = [
            Claim(seen_as(Region(i.width, i.fixed_mask, i.fixed_bits), width, high_first), i)
            for i in encoded
        ]
        if not spaces:
            spaces.append(Space(Region(width, 0, 0), claims).within(_length_mark(width, claims)))
            continue
        mark = seen_as(spaces[0].whole, width, high_first)
        if mark.mask:
            claims = [Claim(mark, None), *[each for each in claims if not each.region.meets(mark)]]
        spaces.append(Space(Region(width, 0, 0), claims))
    return spaces


def seen_as(region: Region, width: int, high_first: bool) -> Region:
    """The words of another length that start alike."""
    mask, bits = region.mask, region.bits
    if high_first:
        mask, bits = mask << width >> region.width, bits << width >> region.width
    return Region(width, mask & (1 << width) - 1, bits & (1 << width) - 1)


def _length_mark(width: int, claims: list[Claim]) -> Region:
    """The bits that all instructions of a length share, if they tell it from every other length."""
    own = [region for region, each in claims if each and each.width == width]
    mask = -1
    for region in own:
        mask &= region.mask & ~(region.bits ^ own[0].bits)
    mark = Region(width, mask, own[0].bits & mask)
    others = [region for region, each in claims if each and each.width != width]
    return mark if others and not any(map(mark.meets, others)) else Region(width, 0, 0)
