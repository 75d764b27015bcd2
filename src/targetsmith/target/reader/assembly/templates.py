"""An AsmString to pieces: literal text, and the operands between."""

from typing import NamedTuple

from targetsmith.tablegen import Record
from targetsmith.target.assembly import Piece
from targetsmith.target.model import NONE, Instruction
from targetsmith.target.reader.asm_strings import split_runs
from targetsmith.target.reader.description import Description, OperandGroup


class Template(NamedTuple):
    pieces: list[Piece]
    printed: list[Piece]


def read_operand_names(description: Description, to_print: bool) -> dict[str, dict[str, int]]:
    """By the name of an operand's type, the names that may stand for its numbers."""
    tables: dict[str, dict[str, int]] = {}
    for record in description.active("OperandNames"):
        if to_print and not record.get_bool("ArePrinted"):
            continue
        table = tables.setdefault(record.get_record("Kind").name, {})
        dag = record.get_dag("Names")
        for value, name in zip(dag.arguments, dag.names, strict=True):
            if isinstance(value, Record) and value.is_a("RegisterClass"):
                for member in description.classes[description.class_number(value)].members:
                    register = description.registers[member]
                    table.update({each.lower(): register.encoding for each in register.spellings})
            elif isinstance(value, int) and name is not None:
                table.setdefault(name.lower(), value)
            else:
                raise record.error("each item is 'number:$name' or a register class", "Names")
    return tables


def read_template(
    text: str, owner: Record, instruction: Instruction, groups: dict[str, OperandGroup]
) -> Template:
    """`groups` gives each name that the text may use its operands."""
    pieces: list[Piece] = []
    printed: list[Piece] = []
    for literal, name, _ in split_runs(text):
        pieces.append(Piece(literal))
        printed.append(Piece(literal))
        if name is None:
            continue
        if name not in groups:
            message = f"'{text}' names ${name}, which is no operand of '{instruction.name}'"
            raise owner.error(message, "AsmString")
        group = groups[name]
        written = _group_pieces(group, instruction)
        hook = group.record.optional_str("PrintHook")
        pieces += written
        if hook:
            written = [Piece("", group.first, hook=hook, part_count=len(group.parts))]
        printed += written
    return Template(_joined(pieces), _joined(printed))


def _joined(pieces: list[Piece]) -> list[Piece]:
    """The same, with literal text moved into the operand's piece that follows it."""
    joined: list[Piece] = []
    text = ""
    for piece in pieces:
        text += piece.text
        if piece.operand != NONE:
            joined.append(piece._replace(text=text))
            text = ""
    return [*joined, Piece(text)] if text else joined


def _group_pieces(group: OperandGroup, instruction: Instruction) -> list[Piece]:
    record, count = group.record, len(group.parts)
    if count == 1 and group.parts[0] is record:
        return _part_pieces(record, group.first)
    names = record.get_dag("MIOperandInfo").names
    parts = {name: index for index, name in enumerate(names) if name and len(names) == count}
    parts.update({str(index): index for index in range(count)})
    pieces: list[Piece] = []
    for literal, name, _ in split_runs(_compound_syntax(group, instruction)):
        pieces.append(Piece(literal))
        if name is not None:
            if name not in parts:
                raise record.error(f"'{record.name}' has no part named ${name}", "Syntax")
            pieces += _part_pieces(group.parts[parts[name]], group.first + parts[name])
    return pieces


def _compound_syntax(group: OperandGroup, instruction: Instruction) -> str:
    if group.record.is_a("OperandSyntax"):
        return group.record.get_str("Syntax")
    operands = instruction.operands[group.first : group.first + len(group.parts)]
    is_register = [operand.register_class != NONE for operand in operands]
    if group.record.optional_str("PrintMethod") == "printMemOperand":
        if is_register == [True, False]:
            return "$1($0)"
        if is_register == [False, True]:
            return "$0($1)"
    return ", ".join([f"${index}" for index in range(len(operands))])


def _part_pieces(record: Record, index: int) -> list[Piece]:
    """In the syntax of a single operand, any name stands for it."""
    names = tuple(record.get_strs("ValueNames")) if record.is_a("NamedValues") else ()
    syntax = record.get_str("Syntax") if record.is_a("OperandSyntax") else "$"
    return [
        Piece(literal) if name is None else Piece(literal, index, names)
        for literal, name, _ in split_runs(syntax)
    ]
