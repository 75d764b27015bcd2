"""Accesses of any size and alignment, as pieces of a power of two bytes.

The pieces are aligned, except for whole words where the CPU can reach those at any address.
"""

from typing import Final

from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.loop import CountedLoop
from targetsmith.codegen.graph.node import Node
from targetsmith.target import operations as op
from targetsmith.target.types import FLOATS, VOID, bit_width

MOST_INLINE_ACCESSES: Final = 16
"""A copy or a fill that needs more stores than this is a loop or a call."""


def _is_whole(b: Builder, size: int, alignment: int) -> bool:
    return size & (size - 1) == 0 and alignment >= min(size, b.rules.access_alignment)


def _is_one_access(b: Builder, type: int, size: int, alignment: int) -> bool:
    """A float register may be wider than any that holds an integer."""
    if type in FLOATS and b.registers.holds(type):
        return alignment >= min(size, b.rules.target.abi.stack_alignment)
    return _is_whole(b, size, alignment)


def _pieces(b: Builder, size: int, alignment: int) -> list[tuple[int, int]]:
    """The offset and the size of each access."""
    pieces: list[tuple[int, int]] = []
    word = b.registers.word // 8
    offset, piece = 0, word if alignment >= b.rules.access_alignment else alignment
    if piece < word and _reaches_any_word(b):
        offset = size - size % word
        pieces = [(start, word) for start in range(0, offset, word)]
    while offset < size:
        while piece > size - offset:
            piece //= 2
        pieces.append((offset, piece))
        offset += piece
    return pieces


def _reaches_any_word(b: Builder) -> bool:
    word, pointer = b.registers.word, b.registers.pointer
    can_load = b.rules.has(op.UNALIGNED_LOAD, word, pointer)
    return can_load and b.rules.has(op.UNALIGNED_STORE, VOID, word)


def _load_piece(
    b: Builder, size: int, address: Node, alignment: int, volatile: bool = False
) -> Node:
    if _is_whole(b, size, alignment):
        return b.load(op.LOAD, 8 * size, 8 * size, address, volatile)
    node = Node(op.UNALIGNED_LOAD, 8 * size, [address])
    node.has_effect = volatile
    return b.add(node)


def _store_piece(b: Builder, value: Node, address: Node, alignment: int) -> None:
    if _is_whole(b, value.type // 8, alignment):
        b.store(value, value.type, address)
    else:
        b.effect(op.UNALIGNED_STORE, [value, address])


def _shift(b: Builder, size: int, offset: int, piece: int) -> int:
    return 8 * (size - offset - piece if b.rules.target.big_endian else offset)


def load_value(
    b: Builder, type: int, address: Node, alignment: int, volatile: bool = False
) -> Node:
    size = (bit_width(type) + 7) // 8
    if _is_one_access(b, type, size, alignment):
        if type < 0 or type == 8 * size:
            return b.load(op.LOAD, type, 8 * size, address, volatile)
        return b.resize(b.load(op.LOAD, 8 * size, 8 * size, address, volatile), type)
    whole = b.registers.container(8 * size)
    value = b.constant(whole, 0)
    for offset, piece in _pieces(b, size, alignment):
        part = _load_piece(b, piece, b.by(op.ADD, address, offset), alignment, volatile)
        shifted = b.by(op.SHL, b.resize(part, whole), _shift(b, size, offset, piece))
        value = b.binary(op.OR, shifted, value)
    return b.convert(op.BITCONVERT, b.resize(value, bit_width(type)), type)


def store_value(
    b: Builder, value: Node, address: Node, alignment: int, volatile: bool = False
) -> None:
    size = (bit_width(value.type) + 7) // 8
    if value.op == op.UNDEF and not volatile:
        return
    if _is_one_access(b, value.type, size, alignment):
        b.store(value if value.type < 0 else b.resize(value, 8 * size), 8 * size, address)
        return
    value = b.resize(b.convert(op.BITCONVERT, value, bit_width(value.type)), 8 * size)
    value = b.resize(value, b.registers.container(8 * size), op.ANYEXT)
    for offset, piece in _pieces(b, size, alignment):
        part = _field(b, value, _shift(b, size, offset, piece), 8 * piece)
        _store_piece(b, part, b.by(op.ADD, address, offset), alignment)


def _field(b: Builder, value: Node, shift: int, bits: int) -> Node:
    """Of a value that was itself put together from pieces, the piece that has these bits."""
    window = low_mask(bits) << shift
    while value.op == op.OR and not (value.args[0].ones & window and value.args[1].ones & window):
        value = value.args[0 if value.args[0].ones & window else 1]
    if value.op == op.SHL and value.args[1].is_constant(shift):
        return b.resize(value.args[0], bits)
    return b.resize(b.by(op.SRL, value, shift), bits)


def is_short(b: Builder, size: int, alignment: int) -> bool:
    most = MOST_INLINE_ACCESSES // (4 if b.function.optimize_size else 1)
    return size <= most * b.registers.word // 8 and len(_pieces(b, size, alignment)) <= most


def copy_inline(
    b: Builder, target: Node, source: Node, size: int, alignment: int, may_overlap: bool = False
) -> None:
    """Copy without a call. Only a short copy may overlap."""
    if not is_short(b, size, alignment):
        step = _pieces(b, b.registers.word // 8, alignment)[0][1]
        loop = CountedLoop(b, b.constant(target.type, size // step), [target, source])
        target, source = loop.values[0], loop.values[1]
        _store_piece(b, _load_piece(b, step, source, alignment), target, alignment)
        loop.close([b.by(op.ADD, target, step), b.by(op.ADD, source, step)])
        size %= step
    pending: list[tuple[int, Node]] = []
    for offset, piece in _pieces(b, size, alignment):
        value = _load_piece(b, piece, b.by(op.ADD, source, offset), alignment)
        if may_overlap:
            pending.append((offset, value))
        else:
            _store_piece(b, value, b.by(op.ADD, target, offset), alignment)
    for offset, value in pending:
        _store_piece(b, value, b.by(op.ADD, target, offset), alignment)


def fill_inline(b: Builder, target: Node, byte: int, size: int, alignment: int) -> None:
    word = b.registers.word
    pattern = b.constant(word, (byte & 0xFF) * ((1 << word) // 0xFF))
    for offset, piece in _pieces(b, size, alignment):
        _store_piece(b, b.resize(pattern, 8 * piece), b.by(op.ADD, target, offset), alignment)
