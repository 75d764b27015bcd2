"""The instructions that copy, load and store each class, found among the description's patterns.

Only a pattern of one instruction counts. Its template has the destination as %0 and the source as
%1, and an address as its base %2 and its offset %3, so that it needs no syntax from the port.
"""

from typing import Final, NamedTuple

from targetsmith.export.gcc.layout import HardClass, Layout, bytes_of
from targetsmith.target import operations as op
from targetsmith.target.constraints import Span
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_REGISTER,
    FROM_VARIABLE,
    NONE,
    Instruction,
    Operand,
)
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.types import bit_width

_LOADS: Final = (op.LOAD, op.ZEXTLOAD, op.SEXTLOAD)
_PREFERENCE: Final = (
    op.VALUE, op.BITCONVERT, op.ADD, op.OR, op.XOR, op.AND, op.FCOPYSIGN, op.CONSTANT, *_LOADS,
    op.STORE,
)  # fmt: skip


class Move(NamedTuple):
    """A side without a class is memory, or else a number."""

    destination: HardClass | None
    source: HardClass | None
    size: int
    """In bytes."""
    offsets: Span | None
    numbers: Span | None
    template: str
    spellings: tuple[tuple[int, tuple[str, ...]], ...]
    """For an operand that is not written as GCC names it, its text by its first hard register."""


def find_moves(layout: Layout) -> list[Move]:
    """The best come first."""
    patterns = [
        each
        for each in layout.target.selection.patterns
        if len(each.roots) == len(each.steps) == 1 and each.roots[0].operation in _PREFERENCE
    ]
    patterns.sort(key=_rank)
    moves = [_move(layout, pattern) for pattern in patterns]
    return [move for move in moves if move is not None]


def _rank(pattern: Pattern) -> tuple[int, int]:
    """An address with an offset is better than one without."""
    return _PREFERENCE.index(pattern.roots[0].operation), -pattern.slot_count


def _move(layout: Layout, pattern: Pattern) -> Move | None:
    root, step = pattern.roots[0], pattern.steps[0]
    instruction = layout.target.instructions[step.instruction]
    roles = _roles(root)
    is_plain = all(each.tied_to == NONE for each in instruction.operands)
    if roles is None or not is_plain or instruction.output_count != int(root.operation != op.STORE):
        return None
    written: list[str | int] = ["%0"] * instruction.output_count
    for source, value, transforms in step.arguments:
        if source == FROM_REGISTER and layout.hard((value,)):
            written.append(layout.registers[layout.hard((value,))[0]].names[0].replace("%", "%%"))
        elif source == FROM_NUMBER:
            written.append(value)
        elif source == FROM_VARIABLE and value in roles and not transforms:
            written.append(roles[value])
        else:
            return None
    operands = dict(zip(written, instruction.operands, strict=True))
    template = _template(layout, instruction, written)
    if not template or any(role not in operands for role in roles.values()):
        return None
    if 0 in operands and _span(operands[0]) is None and 0 in roles.values():
        return None
    is_access = root.operation == op.STORE or root.operation in _LOADS
    offsets = (_span(operands["%3"]) if "%3" in operands else Span(0, 0, 1)) if is_access else None
    numbers = _span(operands["%1"]) if root.operation == op.CONSTANT else None
    destination, source_class = (
        _class(layout, operands.get("%0")),
        _class(layout, operands.get("%1")),
    )
    if [destination, source_class, offsets, numbers].count(None) != 2:
        return None
    held = root.children[0].type if root.operation == op.STORE else root.type
    bits = bit_width(layout.fixed_type(held))
    size = bytes_of(root.detail if is_access and root.detail < bit_width(held) else bits)
    spellings = [(index, _spellings(layout, operands.get(f"%{index}"))) for index in range(3)]
    spelled = tuple([(index, names) for index, names in spellings if names])
    return Move(destination, source_class, size, offsets, numbers, template, spelled)


def _roles(root: Match) -> dict[int, str | int] | None:
    """By slot, what stands for it in the template. None if the pattern moves nothing."""
    operation, children = root.operation, root.children
    if operation == op.VALUE or (operation == op.CONSTANT and root.value is None):
        return {root.slot: "%1"}
    if operation in _LOADS:
        return _address(children[0])
    if not children or children[0].operation != op.VALUE:
        return None
    first, last = children[0], children[-1]
    roles: dict[int, str | int] = {first.slot: "%1"}
    if operation == op.STORE:
        address = _address(last)
        return None if address is None else roles | address
    if last.operation == op.VALUE and operation not in (op.ADD, op.XOR):
        return roles | {last.slot: "%1"}
    if (
        last.operation == op.CONSTANT
        and last.value is None
        and operation in (op.ADD, op.OR, op.XOR)
    ):
        return roles | {last.slot: 0}
    return None


def _address(address: Match) -> dict[int, str | int] | None:
    if address.operation == op.VALUE:
        return {address.slot: "%2"}
    if address.operation == op.ADD:
        base, offset = address.children
        if base.operation == op.VALUE and offset.operation == op.CONSTANT and offset.value is None:
            return {base.slot: "%2", offset.slot: "%3"}
    return None


def _span(operand: Operand) -> Span | None:
    """What an immediate takes, if that is a plain range around 0."""
    values = operand.immediate
    if values is None or values.bias or not values.minimum <= 0 <= values.maximum:
        return None
    return Span(values.minimum, values.maximum, values.step)


def _class(layout: Layout, operand: Operand | None) -> HardClass | None:
    """The largest that has only registers which the operand takes."""
    if operand is None or operand.register_class == NONE:
        return None
    allowed = frozenset(layout.hard(layout.target.classes[operand.register_class].members))
    fitting = [each for each in layout.classes if layout.allocatable(each.members) <= allowed]
    fitting = [each for each in fitting if layout.allocatable(each.members)]
    return max(fitting, key=lambda each: len(each.members)) if fitting else None


def _spellings(layout: Layout, operand: Operand | None) -> tuple[str, ...]:
    """Empty if GCC's names will do. They will not for a pair or a part with a name of its own."""
    if operand is None or operand.register_class == NONE:
        return ()
    target = layout.target
    usual = [each.names[0] for each in layout.registers]
    names = list(usual)
    for member in target.classes[operand.register_class].members:
        run = layout.hard((member,))
        if run:
            spelling = target.registers[member].spellings[0]
            names[min(run)] = target.assembly.syntax.register_prefix + spelling
    return () if names == usual else tuple(names)


def _template(layout: Layout, instruction: Instruction, written: list[str | int]) -> str:
    forms = layout.target.assembly.printed_forms.get(instruction.number)
    text = ""
    for piece in forms[-1].pieces if forms else ():
        text += piece.text.replace("%", "%%")
        if piece.operand != NONE:
            value = written[piece.operand]
            is_named = isinstance(value, int) and 0 <= value < len(piece.names)
            text += piece.names[int(value)].replace("%", "%%") if is_named else str(value)
    return text.strip()
