"""A target's instructions in the order of their opcodes, which both instruction back ends need."""

import re
from typing import Final, final

from targetsmith.export.llvm.generic_opcodes import GENERIC_OPCODES
from targetsmith.export.llvm.names import check_name, only_target, qualified_name
from targetsmith.export.llvm.releases import DEFAULT_RELEASE
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.target.reader.operand_list import OperandList, is_register

_GENERIC: Final = "TargetOpcode"
_SPACING: Final = re.compile(r"|@earlyclobber[ \t]+(\S+)|[ \t]*(\S+)[ \t]+=[ \t]+(\S+)")
_WHICH_PRELUDE: Final = Note(
    f"this back end needs the Target.td of LLVM {DEFAULT_RELEASE}: name its include folder with -I"
)


@final
class Instruction:
    def __init__(self, opcode: int, record: Record) -> None:
        self.opcode = opcode
        self.record = record
        self.name = record.name
        self.qualified_name = qualified_name(record)
        self.operands = OperandList(record)


@final
class InstructionSet:
    """The generic opcodes come first, then the pseudos by name, then the others by name."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.target = only_target(records)
        declared = records.derived_in_order("Instruction")
        own = [each for each in declared if each.get_str("Namespace") != _GENERIC]
        own.sort(key=_rank)
        ordered = [_generic(records, name) for name in GENERIC_OPCODES] + own
        self.all = [Instruction(opcode, record) for opcode, record in enumerate(ordered)]
        self.own = self.all[len(GENERIC_OPCODES) :]
        self.by_record = {each.record: each for each in self.all}
        self.namespace = own[0].get_str("Namespace") if own else ""
        for record in declared:
            if record not in self.by_record:
                message = f"'{record.name}' is no generic opcode that LLVM knows"
                raise record.error(message, "Namespace", [_WHICH_PRELUDE])
            check_name(record)
            _check_operands(self.by_record[record].operands)


def operand_type(kind: Record) -> str:
    """The enumerator that tells what sort of operand it is."""
    if kind.is_a("Operand") or kind.is_a("RegisterOperand"):
        return f"{kind.get_str('OperandNamespace')}::{kind.get_str('OperandType')}"
    return "MCOI::OPERAND_REGISTER" if kind.is_a("RegisterClass") else "MCOI::OPERAND_UNKNOWN"


def class_of(kind: Record) -> Record:
    """The class that a `RegisterOperand` wraps. Anything else is itself."""
    return kind.get_record("RegClass") if kind.is_a("RegisterOperand") else kind


def _rank(record: Record) -> tuple[bool, str]:
    return not record.get_bool("isPseudo"), record.name


def _generic(records: Records, name: str) -> Record:
    record = records.get(name)
    if record is None or record.optional_str("Namespace") != _GENERIC:
        message = f"there is no generic instruction '{name}'"
        raise InputError(message, Place(records.path), [_WHICH_PRELUDE])
    return record


def _check_operands(operands: OperandList) -> None:
    """What LLVM asks beyond our own reader."""
    record = operands.record
    for group in operands.groups:
        kind = group.record
        is_vague = kind.is_a("PointerLikeRegClass") or kind.is_a("unknown_class")
        if not (is_register(kind) or kind.is_a("Operand") or is_vague):
            raise record.error(f"in '{record.name}', '{kind.name}' is no kind of operand")
    names = record.get_str("DisableEncoding").replace(",", " ").split()
    for constraint in record.get_str("Constraints").split(","):
        found = _SPACING.fullmatch(constraint)
        if found is None:
            message = f'LLVM wants "{constraint}" spaced as in "$a = $b,@earlyclobber $a"'
            raise record.error(message, "Constraints")
        names += [name for name in found.groups() if name]
    for name in names:
        if not name.startswith("$") or name[1:] not in operands.indices:
            raise record.error(f"'{record.name}' has no operand named {name}")
        whole = operands.group(name[1:])
        if whole is not None and len(whole.parts) > 1:
            raise record.error(f"{name} of '{record.name}' has several parts: name one of them")
