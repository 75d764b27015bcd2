"""Make machine code for hot blocks by copying stencils and filling their holes.

This is "copy and patch": it costs microseconds for an instruction, where a C compiler
takes milliseconds. A block's stencils stand in a row. Its exits first lead to stubs that
follow the block's links, and are patched into direct jumps once their destinations are stitched.
Code that the program can overwrite is only ever reached through its header.
"""

import mmap
from collections.abc import Callable
from typing import Final, final

from targetsmith.sim import c_source, stencils
from targetsmith.sim.blocks import Block, address_of, host_address
from targetsmith.sim.machine import Decoded
from targetsmith.sim.python_source import python_function
from targetsmith.sim.stencils import Stencil
from targetsmith.target.model import NONE

_AREA_SIZE: Final = 64 << 20
"""Of that for blocks, and of that for stubs. Once either is full, blocks keep their handlers."""


@final
class _Area:
    def __init__(self, start: int) -> None:
        self.position = start
        self.end = start + _AREA_SIZE


@final
class Stitcher:
    def __init__(self, table: dict[str, Stencil], indices: dict[int, int]) -> None:
        """`indices` has the number of each instruction's stencil. Raises OSError if the host does
        not let us make code."""
        self._table = table
        self._by_instruction = {number: table.get(f"h{index}") for number, index in indices.items()}
        rights = mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC
        self._code = mmap.mmap(-1, 2 * _AREA_SIZE, mmap.MAP_PRIVATE, rights)
        self._base = host_address(self._code)
        self._blocks, self._stubs = _Area(0), _Area(_AREA_SIZE)
        self._arrivals: dict[int, int] = {}
        """By the address of a stitched block, where to jump to it."""
        self._waiting: dict[int, list[int]] = {}
        """By the address of a block that is not stitched yet, the holes that should lead to it."""
        self._destinations: dict[int, Callable[..., int]] = {}

    def stitch(self, blocks: list[Block]) -> None:
        """A block that follows its predecessor in the list is entered without a jump."""
        blocks = self._those_that_fit(blocks)
        for index, block in enumerate(blocks):
            following = blocks[index + 1] if index + 1 < len(blocks) else None
            runs_on = (
                following is not None
                and following.instructions[0].address == block.instructions[-1].end
                and _is_constant(following)
            )
            self._stitch(block, runs_on)

    def _those_that_fit(self, blocks: list[Block]) -> list[Block]:
        room = min(area.end - area.position for area in (self._blocks, self._stubs))
        stub = max(len(self._table[name].code) for name in stencils.GLUE)
        for index, block in enumerate(blocks):
            room -= 2 * stub
            for stencil, _ in self._parts(block):
                room -= stub if stencil is None else len(stencil.code) + stub * len(stencil.jumps)
            if room < 0:
                return blocks[:index]
        return blocks

    def _parts(self, block: Block) -> list[tuple[Stencil | None, list[int]]]:
        """The stencil and the fields for each of a block's handlers."""
        parts = [(self._by_instruction[each.kind], each.fields) for each in block.instructions]
        if block.ending != NONE:
            parts.append((self._table.get(f"h{block.ending}"), []))
        return parts

    def _stitch(self, block: Block, runs_on: bool) -> None:
        if _is_constant(block):
            self._arrive(block)
        block.start_with(self._base + self._blocks.position)
        parts = self._parts(block)
        for index, (stencil, fields) in enumerate(parts):
            values = {stencils.WORDS: block.handler_words[index]}
            if stencil is None:
                self._copy(self._blocks, self._table["resume"], [], values, False)
                return
            is_last = index == len(parts) - 1
            rare = NONE
            for site, hole in self._copy(
                self._blocks, stencil, fields, values, runs_on or not is_last
            ):
                if hole == stencils.RARE:
                    rare = self._stub("resume", values) if rare == NONE else rare
                    self._aim(site, rare)
                elif is_last:
                    self._exit(block, site, hole == stencils.TAKEN)
                else:
                    self._aim(site, self._blocks.position)

    def _arrive(self, block: Block) -> None:
        address = block.instructions[0].address
        self._arrivals[address] = self._blocks.position
        for site in self._waiting.pop(address, []):
            self._aim(site, self._blocks.position)
        values = {
            stencils.LENGTH: len(block.instructions),
            stencils.BLOCK: address_of(block.header),
            stencils.WORDS: block.handler_words[0],
            stencils.ADDRESS: address,
        }
        for site, hole in self._copy(self._blocks, self._table["arrive"], [], values, True):
            is_rare = hole == stencils.RARE
            self._aim(site, self._stub("give_up", values) if is_rare else self._blocks.position)

    def _exit(self, block: Block, site: int, is_taken: bool) -> None:
        last = block.instructions[-1]
        jump = block.instructions[-2] if block.ending == c_source.END_FIXED_SLOT else last
        address = self._destination(jump) if is_taken and jump.routine.taken else last.end
        if address in self._arrivals:
            self._aim(site, self._arrivals[address])
            return
        values = {
            stencils.WORDS: block.handler_words[-1],
            stencils.LINK: block.link_address(is_taken),
            stencils.ADDRESS: address,
        }
        self._aim(site, self._stub("follow", values))
        self._waiting.setdefault(address, []).append(site)

    def _destination(self, jump: Decoded) -> int:
        if jump.kind not in self._destinations:
            self._destinations[jump.kind] = python_function(jump.routine.destination_only(), {})
        return self._destinations[jump.kind](*jump.fields)

    def _stub(self, name: str, values: dict[int, int]) -> int:
        start = self._stubs.position
        self._copy(self._stubs, self._table[name], [], values, False)
        return start

    def _copy(
        self,
        area: _Area,
        stencil: Stencil,
        fields: list[int],
        values: dict[int, int],
        runs_on: bool,
    ) -> list[tuple[int, int]]:
        """Append a stencil with its numbers, and return the jumps that are still to be aimed."""
        code, jumps = bytearray(stencil.code), stencil.jumps
        for offset, size, hole, addend in stencil.numbers:
            if hole >= stencils.FIRST_CELL:
                value = 8 * fields[hole - stencils.FIRST_CELL]
            else:
                value = fields[hole] if hole >= 0 else values[hole]
            code[offset : offset + size] = (value + addend).to_bytes(9, "little", signed=True)[
                :size
            ]
        if runs_on and stencil.can_fall_through:
            code, jumps = code[: -stencils.JUMP_SIZE], jumps[:-1]
        start = area.position
        area.position += len(code)
        self._code[start : area.position] = code
        return [(start + offset, hole) for offset, hole in jumps]

    def _aim(self, site: int, position: int) -> None:
        self._code[site : site + 4] = (position - site - 4).to_bytes(4, "little", signed=True)


def _is_constant(block: Block) -> bool:
    return not any(decoded.is_writable for decoded in block.instructions)
