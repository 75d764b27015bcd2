"""A finished function as bytes, to be printed by another process than the one that compiled it.

Only what the asm printer reads is kept. Lines, handlers and inline assembly refer to objects of the
process that made them, so a function with any of those is not packed.
"""

import marshal
from typing import Any

from targetsmith.codegen.backend import Backend
from targetsmith.codegen.function import Block, Function, JumpTable
from targetsmith.codegen.machine.instruction import Instr, Opcode, Part
from targetsmith.codegen.machine.remarks import NO_REMARKS, FrameChange, Remark
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.mc.instruction import Expression


def can_pack(function: Function) -> bool:
    return not function.has_lines and function.handlers is None and not function.statements


def pack(function: Function) -> bytes:
    numbers: dict[Opcode, int] = {}
    blocks = [_pack_block(block, numbers) for block in function.blocks]
    opcodes = [(each.name, [_pack_part(part) for part in each.parts]) for each in numbers]
    frame = (
        function.frame_size,
        function.saved_registers,
        function.moves_stack_pointer,
        function.keeps_frame_pointer,
        function.describes_frame,
    )
    return marshal.dumps((opcodes, blocks, frame, function.pool))


def unpack(data: bytes, function: Function, backend: Backend) -> None:
    """Into a new function of the same name."""
    packed_opcodes, packed_blocks, frame, function.pool = marshal.loads(data)
    (
        function.frame_size,
        function.saved_registers,
        function.moves_stack_pointer,
        function.keeps_frame_pointer,
        function.describes_frame,
    ) = frame
    opcodes: list[Opcode] = []
    for name, parts in packed_opcodes:
        opcodes.append(Opcode(name))
        opcodes[-1].parts = [_unpack_part(part, backend) for part in parts]
    blocks = function.blocks = [Block(number) for number in range(len(packed_blocks))]
    for block, (label, code, remarks, table) in zip(blocks, packed_blocks, strict=True):
        block.label, block.remarks = label, _unpack_remarks(remarks)
        block.code = [_unpack_instr(each, opcodes) for each in code]
        if table is not None:
            block.table = JumpTable(table[0], [blocks[number] for number in table[1]])


def _pack_block(block: Block, numbers: dict[Opcode, int]) -> object:
    code, table = [_pack_instr(instr, numbers) for instr in block.code], block.table
    entries = None if table is None else (table.label, [each.number for each in table.entries])
    return block.label, code, _pack_remarks(block.remarks), entries


def _pack_part(part: Part) -> object:
    return part.instruction.number, part.sources, part.indices, part.delay_size


def _unpack_part(packed: Any, backend: Backend) -> Part:
    part = Part(backend.target.instructions[packed[0]], packed[1], packed[2])
    part.delay_size = packed[3]
    return part


def _pack_instr(instr: Instr, numbers: dict[Opcode, int]) -> object:
    immediates = [
        each if isinstance(each, int) else (each.symbol, each.addend, each.transform, each.minus)
        for each in instr.immediates
    ]
    delayed = None if instr.delayed is None else _pack_instr(instr.delayed, numbers)
    opcode, remarks = numbers.setdefault(instr.opcode, len(numbers)), _pack_remarks(instr.remarks)
    return opcode, instr.defs, instr.uses, immediates, instr.flags, delayed, remarks


def _unpack_instr(packed: Any, opcodes: list[Opcode]) -> Instr:
    opcode, defs, uses, immediates, flags, delayed, remarks = packed
    values = [each if isinstance(each, int) else Expression(*each) for each in immediates]
    instr = Instr(opcodes[opcode], defs, uses, values)
    instr.flags, instr.remarks = flags, _unpack_remarks(remarks)
    instr.delayed = None if delayed is None else _unpack_instr(delayed, opcodes)
    return instr


def _pack_remarks(remarks: list[Remark]) -> object:
    packed: list[object] = []
    for remark in remarks:
        assert isinstance(remark, FrameChange), "variables come only with lines"
        rule = remark.rule
        fields = (rule.kind, rule.register, rule.number, rule.text, rule.data)
        packed.append((fields, remark.is_lasting))
    return packed


def _unpack_remarks(packed: Any) -> list[Remark]:
    if not packed:
        return NO_REMARKS
    return [FrameChange(FrameRule(*fields), is_lasting) for fields, is_lasting in packed]
