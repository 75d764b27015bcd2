"""Cut registers into cells, so that every access reads or writes whole cells.

A register is cut wherever one of its sub-registers begins or ends, and at least every 64 bits. Cuts
spread between a register and its parts, and among the members of an operand's class, until nothing
changes. Pieces that are the same bits of the machine are then joined into one cell.
"""

from itertools import pairwise

from targetsmith.target.model import Register
from targetsmith.target.semantics import CELL_BITS, Piece, State, Storage, cells_per_element

_Overlap = tuple[int, int, int, int]
"""A register, one that lies within it, and the offset and width of that."""


def lay_out_storage(
    registers: tuple[Register, ...],
    groups: list[tuple[int, ...]],
    states: list[State],
    boxes: dict[int, int],
) -> Storage:
    """`groups` are the classes that operands have; `states` still lack their cells.

    A register in `boxes` is only ever read and written with its box, so it is given that width.
    """
    if boxes:
        registers = tuple([_with_box(register, boxes) for register in registers])
    overlaps = _overlaps(registers)
    cuts = _cuts(registers, overlaps, groups)
    pieces, register_cells = _pieces(cuts, overlaps)
    constants = {
        piece.cell: register.constant >> piece.offset & ((1 << piece.bits) - 1)
        for register in registers
        if register.constant is not None
        for piece in pieces[register.number]
    }
    placed: list[State] = []
    cell_count = register_cells
    for state in states:
        placed.append(state._replace(first_cell=cell_count))
        cell_count += state.length * cells_per_element(state.bits)
    return Storage(pieces, constants, register_cells, tuple(placed), cell_count)


def _with_box(register: Register, boxes: dict[int, int]) -> Register:
    parts = [part._replace(bits=boxes.get(part.register, part.bits)) for part in register.parts]
    return register._replace(bits=boxes.get(register.number, register.bits), parts=tuple(parts))


def _overlaps(registers: tuple[Register, ...]) -> list[_Overlap]:
    """Sub-registers, and aliases without parts, which share their low bits."""
    overlaps: list[_Overlap] = []
    owners: dict[int, Register] = {}
    for register in registers:
        for part in register.parts:
            if part.offset >= 0 and part.bits > 0:
                overlaps.append((register.number, part.register, part.offset, part.bits))
        for unit in () if register.parts else register.units:
            owner = owners.setdefault(unit, register)
            if owner is not register:
                overlaps.append((owner.number, register.number, 0, min(owner.bits, register.bits)))
    return overlaps


def _cuts(
    registers: tuple[Register, ...], overlaps: list[_Overlap], groups: list[tuple[int, ...]]
) -> list[list[int]]:
    """For each register, the positions of its cuts, with both of its ends."""
    cuts = [{0, register.bits} for register in registers]
    for whole, part, offset, bits in overlaps:
        cuts[whole].update((offset, offset + bits))
        cuts[part].add(bits)
    for positions in cuts:
        for low, high in pairwise(sorted(positions)):
            positions.update(range(low, high, CELL_BITS))
    total = 0
    while total != sum(map(len, cuts)):
        total = sum(map(len, cuts))
        for whole, part, offset, bits in overlaps:
            cuts[whole].update([offset + cut for cut in cuts[part] if cut < bits])
            cuts[part].update([cut - offset for cut in cuts[whole] if 0 < cut - offset < bits])
        for group in groups:
            shared = {cut for member in group for cut in cuts[member]}
            for member in group:
                cuts[member].update(shared)
    return [sorted(positions) for positions in cuts]


def _pieces(
    cuts: list[list[int]], overlaps: list[_Overlap]
) -> tuple[tuple[tuple[Piece, ...], ...], int]:
    """Each register's pieces, and the number of cells."""
    joined: dict[tuple[int, int], tuple[int, int]] = {}

    def find(register: int, offset: int) -> tuple[int, int]:
        piece = (register, offset)
        while piece in joined:
            piece = joined[piece]
        return piece

    for whole, part, offset, bits in overlaps:
        for cut in cuts[part]:
            if cut < bits and find(whole, offset + cut) != find(part, cut):
                joined[find(whole, offset + cut)] = find(part, cut)
    cells: dict[tuple[int, int], int] = {}
    pieces: list[tuple[Piece, ...]] = []
    for register, positions in enumerate(cuts):
        row = [
            Piece(cells.setdefault(find(register, low), len(cells)), low, high - low)
            for low, high in pairwise(positions)
        ]
        pieces.append(tuple(row))
    return tuple(pieces), len(cells)
