"""Free encodings, against the decoder."""

import random

import pytest
from oracles import ROOT

from targetsmith import load_target
from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.workbench.opcode_space import Region, opcode_spaces

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize(
    "cpu", ["riscv32", "mips", "tiny16", "harvard/word16.td", "accumulator/acc8.td"]
)
def test_a_word_is_claimed_or_in_one_free_region(cpu):
    target = load_target(EXAMPLES / cpu if "/" in cpu else cpu)
    decoder, chance = Decoder(target), random.Random(1)
    order, unit = ByteOrder(target.big_endian, target.assembly.word_order), target.code_space
    for space in opcode_spaces(target):
        free, (width, mask, bits) = space.free_regions(), space.whole
        for _ in range(300):
            word = Region(width, (1 << width) - 1, chance.getrandbits(width) & ~mask | bits)
            count = sum(word.meets(region) for region in free)
            assert count == (not space.within(word).claims)
            data = order.pack(word.bits, width // unit.unit_bits * unit.unit_bytes)
            assert not count or decoder.decode(data + bytes(8), 0) is None


def test_a_new_instruction_takes_room_and_a_disabled_one_gives_it_up(tmp_path):
    def free(cpu):
        return sum(region.size for region in opcode_spaces(load_target(cpu))[0].free_regions())

    path = tmp_path / "less.td"
    path.write_text('include "targetsmith/riscv32.td"\ndef : Disable<[MUL]>;\n')
    assert free(EXAMPLES / "extensions" / "mac.td") == free("riscv32") - 2**15
    assert free(path) == free("riscv32") + 2**15
