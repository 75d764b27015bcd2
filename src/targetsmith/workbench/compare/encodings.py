"""Find room in the opcode space for a new instruction's operands.

Whole major opcodes are tried first, and a region is filled before the next is begun. Registers go
where the CPU's other instructions have them, if those bits are free. Bits that are left over are
fixed at zero, which leaves room for more instructions.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Final, NamedTuple, final

from targetsmith.mc.encoding.fields import encoded_width, scatter
from targetsmith.target.model import NONE, Field
from targetsmith.target.target import Target
from targetsmith.workbench.opcode_space import Claim, Region, Space, bits_of, opcode_spaces, seen_as

MOST_OPCODE_BITS: Final = 10
"""The major opcode is the bits that all instructions of a length fix, or so many of them."""

Layout = tuple[Field, ...]


class Need(NamedTuple):
    """An operand's bits. It takes the first of its usual places that is free."""

    bits: int
    usual: Sequence[Layout] = ()
    is_movable: bool = True


class Encoding(NamedTuple):
    region: Region
    """Its fixed bits."""
    layouts: list[Layout]


@final
class Encodings:
    def __init__(self, target: Target) -> None:
        self._real = [i for i in target.instructions if i.fixed_mask and not i.unavailable]
        self._high_first = target.assembly.word_order.high_word_first
        self._free = {each.whole.width: self._regions(each) for each in opcode_spaces(target)}
        self.widths = list(self._free)
        """The commonest first."""

    def _regions(self, space: Space) -> list[Region]:
        major = -1
        for instruction in self._real:
            major &= instruction.fixed_mask if instruction.width == space.whole.width else -1

        opcodes = [space]
        for bit in bits_of(major & ~space.whole.mask)[:MOST_OPCODE_BITS]:
            opcodes = [
                each.within(each.whole.narrowed(1 << bit, half << bit))
                for each in opcodes
                for half in (0, 1)
            ]
        regions = [region for each in opcodes for region in each.free_regions()]
        return sorted(regions, key=lambda each: (-each.size, each.bits.bit_count(), each.bits))

    def register(self, width: int, bits: int, is_output: bool) -> Need:
        outputs: Counter[Layout] = Counter()
        inputs: Counter[Layout] = Counter()
        for instruction in self._real:
            for index, operand in enumerate(instruction.operands):
                if instruction.width == width and operand.register_class != NONE:
                    if len(operand.fields) == 1 and encoded_width(operand.fields) == bits:
                        (outputs if index < instruction.output_count else inputs)[
                            operand.fields
                        ] += 1
        ranked = [outputs, inputs] if is_output else [inputs, outputs]
        return Need(bits, [layout for each in ranked for layout, _ in each.most_common()])

    def find(self, width: int, needs: Sequence[Need], taken: Sequence[Region]) -> Encoding | None:
        """`taken` are the encodings of other new instructions."""
        claims = [Claim(seen_as(each, width, self._high_first), None) for each in taken]
        for region in self._free[width]:
            if width - region.mask.bit_count() < sum([need.bits for need in needs]):
                break
            space = Space(region, claims).within(region)
            for part in sorted(space.free_regions(), key=lambda each: each.bits):
                found = _fitted(part, needs)
                if found is not None:
                    return found
        return None


def _fitted(region: Region, needs: Sequence[Need]) -> Encoding | None:
    whole = (1 << region.width) - 1
    free, layouts = whole & ~region.mask, {}
    for index, need in sorted(enumerate(needs), key=lambda pair: pair[1].is_movable):
        layout = next((each for each in need.usual if not scatter(each, -1) & ~free), None)
        if layout is None and need.is_movable:
            layout = _anywhere(need.bits, free)
        if layout is None:
            return None
        layouts[index] = layout
        free &= ~scatter(layout, -1)
    return Encoding(region.narrowed(free, 0), [layouts[index] for index in range(len(needs))])


def _anywhere(bits: int, free: int) -> Layout | None:
    """In one piece if it can be, and as high as it can be."""
    if free.bit_count() < bits:
        return None
    for low in reversed(bits_of(free)):
        if ~free >> low & (1 << bits) - 1 == 0:
            return (Field(0, low, bits),)
    fields: list[Field] = []
    for index, bit in enumerate(bits_of(free)[-bits:] if bits else []):
        if fields and fields[-1].instruction_bit + fields[-1].width == bit:
            fields[-1] = fields[-1]._replace(width=fields[-1].width + 1)
        else:
            fields.append(Field(index, bit, 1))
    return tuple(fields)
