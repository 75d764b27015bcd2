"""An instruction's operands as it declares them: its two lists, and its Constraints.

This needs nothing but the record, so our own model and LLVM's tables both start from it. A declared
operand is a group, and a compound one has several parts. Parts are numbered through all groups.
"""

import re
from typing import Final, final

from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import UNSET, Dag, Value
from targetsmith.target.model import NONE
from targetsmith.target.reader.description import OperandGroup

_TIE: Final = re.compile(r"\$([\w.]+)\s*=\s*\$([\w.]+)")
_EARLY_CLOBBER: Final = re.compile(r"@earlyclobber\s+\$([\w.]+)")


@final
class Part:
    def __init__(self, name: str, record: Record) -> None:
        self.name = name
        self.record = record
        self.tied_to = NONE
        """For an input, the output that must be the same."""
        self.early_clobber = False


@final
class OperandList:
    def __init__(self, record: Record) -> None:
        self.record = record
        self.groups: list[OperandGroup] = []
        self.parts: list[Part] = []
        self.indices: dict[str, int] = {}
        """The part that each name stands for. That of a group stands for its first."""
        self.is_variadic = False
        self._read_list("OutOperandList", "outs")
        self.output_groups = len(self.groups)
        self.output_parts = len(self.parts)
        self._read_list("InOperandList", "ins")
        for constraint in record.get_str("Constraints").split(","):
            if constraint.strip():
                self._constrain(constraint.strip())

    def group(self, name: str) -> OperandGroup | None:
        for group in self.groups:
            if group.name == name:
                return group
        return None

    def _read_list(self, field: str, operator: str) -> None:
        record = self.record
        dag = record.get_dag(field)
        if dag.head.text() != operator:
            raise record.error(f"the {field} of '{record.name}' must be ({operator} ...)", field)
        for position, value in enumerate(dag.items):
            name = dag.names[position]
            spelt_out: Dag | None = None
            if isinstance(value, Dag):
                spelt_out, name = value, name or value.name
            kind: Value = value if spelt_out is None else spelt_out.head
            if not isinstance(kind, Record):
                raise record.error(f"in '{record.name}', '{kind}' is no kind of operand", field)
            if kind.name == "variable_ops":
                self.is_variadic = True
            elif name is None:
                raise record.error(f"the '{kind.name}' of '{record.name}' needs a name", field)
            else:
                self._add_group(name, kind, spelt_out)

    def _add_group(self, name: str, kind: Record, spelt_out: Dag | None) -> None:
        first = len(self.parts)
        parts = parts_of(kind)
        own_names = [] if spelt_out is None else spelt_out.names
        if spelt_out is not None and (
            len(own_names) != max(1, len(parts))
            or not all(own_names)
            or any(item is not UNSET for item in spelt_out.items)
        ):
            raise self.record.error(
                f"in '{self.record.name}', '{spelt_out}' must have one bare name for each part"
            )
        for index, part in enumerate(parts):
            qualified = f"{name}.{kind.get_dag('MIOperandInfo').names[index] or index}"
            own = own_names[index] if own_names else None
            self.indices.setdefault(qualified, len(self.parts))
            if own is not None:
                self._name(own, len(self.parts))
            self.parts.append(Part(own or qualified, part))
        if not parts:
            self.parts.append(Part(name, kind))
        self._name(name, first)
        self.groups.append(OperandGroup(name, kind, first, tuple(parts or [kind])))

    def _name(self, name: str, index: int) -> None:
        if name in self.indices:
            raise self.record.error(f"'{self.record.name}' has two operands named ${name}")
        self.indices[name] = index

    def _constrain(self, text: str) -> None:
        record = self.record
        found = _TIE.fullmatch(text) or _EARLY_CLOBBER.fullmatch(text)
        if found is None:
            message = f'the constraint "{text}" is neither "$a = $b" nor "@earlyclobber $a"'
            raise record.error(message, "Constraints")
        for name in found.groups():
            if name not in self.indices:
                raise record.error(f"'{record.name}' has no operand named ${name}", "Constraints")
        indices = sorted([self.indices[name] for name in found.groups()])
        part = self.parts[indices[-1]]
        if part.tied_to != NONE or part.early_clobber:
            raise record.error(f"${part.name} cannot have two constraints", "Constraints")
        if len(indices) == 1:
            part.early_clobber = True
            return
        is_taken = any(each.tied_to == indices[0] for each in self.parts)
        if is_taken or not indices[0] < self.output_parts <= indices[1]:
            raise record.error(f'"{text}" must tie one input to one output', "Constraints")
        part.tied_to = indices[0]


def parts_of(kind: Record) -> list[Record]:
    """What a compound operand consists of; nothing for a simple one."""
    if not kind.is_a("Operand"):
        return []
    dag = kind.get_dag("MIOperandInfo")
    parts = [item for item in dag.items if isinstance(item, Record)]
    if dag.head.text() != "ops" or len(parts) != len(dag.items):
        message = f"the MIOperandInfo of '{kind.name}' must be (ops ...), with kinds of operand"
        raise kind.error(message, "MIOperandInfo")
    return parts


def is_register(kind: Record) -> bool:
    return kind.is_a("RegisterClass") or kind.is_a("RegisterOperand")
