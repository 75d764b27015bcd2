"""Make machine code for hot blocks by copying stencils and filling their holes.

This is "copy and patch": it costs microseconds for an instruction, where a C compiler takes a
thousand times as long. A block's stencils stand in a row. Its exits first lead to stubs that follow
the block's links, and are patched into direct jumps once their destinations are stitched. Code that
may change is only ever reached through its header.

Large loops are bound by the size of their code. So a cell's displacement takes one byte where it
can, and a stencil does not load the cell that the one before has just stored.
"""

import mmap
from collections.abc import Callable
from typing import Final, final

from targetsmith.sim.machine import Decoded
from targetsmith.sim.native import c_source, stencils
from targetsmith.sim.native.blocks import Block, Blocks
from targetsmith.sim.native.state import host_address
from targetsmith.sim.native.stencils import DISPLACEMENT, DISTANCE, FIRST_CELL, Stencil, Stencils
from targetsmith.sim.routines.python_source import python_function

_AREA_SIZE: Final = 64 << 20
"""Of that for blocks, and of that for stubs. Once either is full, blocks keep their handlers."""

# A load of %eax or %rax from a near cell, the store that makes it needless, and what then stands
# for it: the first must still clear the upper half.
_RELOADS: Final = (
    (b"\x8b\x47", b"\x89\x47", b"\x89\xc0"),
    (b"\x48\x8b\x47", b"\x48\x89\x47", b""),
)

_Sites = list[tuple[int, int]]
"""Jumps that are still to be aimed: the position of each one's distance, and its hole."""


@final
class Stitcher:
    def __init__(self, table: Stencils, blocks: Blocks) -> None:
        """Raises OSError if the host does not let us make code."""
        self._table = table
        self._blocks = blocks
        rights = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
        self._code = mmap.mmap(-1, 2 * _AREA_SIZE, mmap.MAP_PRIVATE, rights)
        self._base = host_address(self._code)
        self._end = 0
        self._stubs_end = _AREA_SIZE
        self._arrivals: dict[int, int] = {}
        """By the address of a stitched block, where to jump to it."""
        self._waiting: dict[int, list[int]] = {}
        """By the address of a block that is not stitched yet, the holes that should lead to it."""
        self._destinations: dict[int, Callable[..., int]] = {}
        self.count = 0

    def stitch(self, blocks: list[Block]) -> None:
        """A block that follows its predecessor in the list is entered without a jump."""
        blocks = self._those_that_fit(blocks)
        self.count += len(blocks)
        for block, following in zip(blocks, [*blocks[1:], None], strict=False):
            runs_on = (
                following is not None
                and following.address == block.instructions[-1].end
                and not following.may_change
            )
            self._stitch(block, runs_on)

    def _those_that_fit(self, blocks: list[Block]) -> list[Block]:
        room = min(_AREA_SIZE - self._end, 2 * _AREA_SIZE - self._stubs_end)
        glue = max(self._glue(kind).size for kind in c_source.STENCIL_GLUE)
        for index, block in enumerate(blocks):
            room -= 2 * glue
            for part in block.parts:
                stencil = self._table.get(part.kind)
                room -= glue if stencil is None else stencil.size + glue * len(stencil.holes)
            if room < 0:
                return blocks[:index]
        return blocks

    def _glue(self, kind: int) -> Stencil:
        stencil = self._table.get(kind)
        assert stencil is not None
        return stencil

    def _stitch(self, block: Block, runs_on: bool) -> None:
        if not block.may_change:
            self._arrive(block)
        self._blocks.start_with(block, self._base + self._end)
        stored = b""
        for index, part in enumerate(block.parts):
            values = {stencils.WORDS: block.word_address(index)}
            stencil = self._table.get(part.kind)
            if stencil is None:
                self._append(*_filled(self._glue(c_source.RESUME), [], values, False))
                return
            is_last = index == len(block.parts) - 1
            code, sites = _filled(stencil, part.fields, values, runs_on or not is_last)
            shorter = _without_reload(code, stored) if stencil.is_straight else code
            stored = _last_store(stencil, code, sites)
            rare = 0
            for site, hole in self._append(shorter, sites, len(code) - len(shorter)):
                if hole == stencils.RARE:
                    rare = rare or self._stub(c_source.RESUME, values)
                    self._aim(site, rare)
                elif is_last:
                    self._exit(block, site, hole == stencils.TAKEN)
                else:
                    self._aim(site, self._end)

    def _arrive(self, block: Block) -> None:
        self._arrivals[block.address] = self._end
        for site in self._waiting.pop(block.address, []):
            self._aim(site, self._end)
        values = {
            stencils.LENGTH: len(block.instructions),
            stencils.BLOCK: 8 * block.header,
            stencils.WORDS: block.word_address(0),
            stencils.ADDRESS: block.address,
        }
        for site, hole in self._append(*_filled(self._glue(c_source.ARRIVE), [], values, True)):
            is_rare = hole == stencils.RARE
            self._aim(site, self._stub(c_source.GIVE_UP, values) if is_rare else self._end)

    def _exit(self, block: Block, site: int, is_taken: bool) -> None:
        last = block.instructions[-1]
        jump = block.instructions[-2] if block.parts[-1].kind == c_source.END_FIXED_SLOT else last
        address = self._destination(jump) if is_taken and jump.routine.taken else last.end
        if address in self._arrivals:
            self._aim(site, self._arrivals[address])
            return
        values = {
            stencils.WORDS: block.word_address(-1),
            stencils.LINK: block.link_address(is_taken),
            stencils.ADDRESS: address,
        }
        self._aim(site, self._stub(c_source.FOLLOW, values))
        self._waiting.setdefault(address, []).append(site)

    def _destination(self, jump: Decoded) -> int:
        if jump.function not in self._destinations:
            self._destinations[jump.function] = python_function(jump.routine.destination_only(), {})
        return self._destinations[jump.function](*jump.fields)

    def _append(self, code: bytes, sites: _Sites, skipped: int = 0) -> _Sites:
        start = self._end
        self._end += len(code)
        self._code[start : self._end] = code
        return [(start + offset - skipped, hole) for offset, hole in sites]

    def _stub(self, kind: int, values: dict[int, int]) -> int:
        start, (code, _) = self._stubs_end, _filled(self._glue(kind), [], values, False)
        self._stubs_end += len(code)
        self._code[start : self._stubs_end] = code
        return start

    def _aim(self, site: int, position: int) -> None:
        self._code[site : site + 4] = (position - site - 4).to_bytes(4, "little", signed=True)


def _filled(
    stencil: Stencil, fields: list[int], values: dict[int, int], runs_on: bool
) -> tuple[bytes, _Sites]:
    code = bytearray()
    sites: _Sites = []
    for before, form, filler, value in stencil.holes:
        code += before
        if form == DISTANCE:
            sites.append((len(code), filler))
            code += b"\0\0\0\0"
            continue
        if filler >= FIRST_CELL:
            value += 8 * fields[filler - FIRST_CELL]
        else:
            value += fields[filler] if filler >= 0 else values[filler]
        if form == DISPLACEMENT and -128 <= value < 128:
            code[-1] ^= 0xC0  # ModRM now asks for one byte
            code.append(value & 0xFF)
        else:
            code += value.to_bytes(9, "little", signed=True)[: max(form, 4)]
    if runs_on and stencil.can_fall_through:
        return bytes(code[:-5]), sites[:-1]
    return bytes(code + stencil.rest), sites


def _last_store(stencil: Stencil, code: bytes, sites: _Sites) -> bytes:
    """The last four bytes of a filled stencil, if they end with a cell's short displacement."""
    holes = stencil.holes
    if not stencil.can_fall_through or len(holes) < 2 or len(holes[-1].before) > 1:
        return b""
    if holes[-2].form != DISPLACEMENT or any(hole == stencils.NEXT for _, hole in sites):
        return b""
    return holes[-2].before[-3:-1] + code[-2:] if code[-2] == 0x47 else b""


def _without_reload(code: bytes, stored: bytes) -> bytes:
    for load, store, replacement in _RELOADS:
        if code.startswith(load) and stored.endswith(store + code[len(load) : len(load) + 1]):
            has_prefix = len(stored) > len(store) + 1 and (stored[0] >> 4 == 4 or stored[0] == 0x66)
            return code if has_prefix else replacement + code[len(load) + 1 :]
    return code
