"""The result of a selection pattern: the instructions in it, which must get all their operands."""

from typing import Final, final

from targetsmith.export.llvm.instruction_set import Instruction, InstructionSet
from targetsmith.export.llvm.instructions.shapes import (
    check_count,
    is_cast,
    is_placeholder,
    operator_of,
)
from targetsmith.support.errors import InputError
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import Dag, Value
from targetsmith.target.reader.description import MAX_NESTING
from targetsmith.target.reader.operand_list import parts_of
from targetsmith.target.reader.trees import MAX_NODES

_OPERAND_NODES: Final = {
    *("imm", "timm", "fpimm", "tglobaladdr", "tglobaltlsaddr", "tconstpool", "tjumptable"),
    *("tframeindex", "texternalsym", "tblockaddress", "bb", "vt", "mcsym"),
}


@final
class _Node:
    def __init__(self, instructions: list[Record], width: int) -> None:
        self.instructions = instructions
        self.width = width
        """How many parts of a compound operand it fills."""


_SIMPLE: Final = _Node([], 1)


@final
class Results:
    """Errors have no place; the caller knows the pattern."""

    def __init__(self, instructions: InstructionSet) -> None:
        self._instructions = instructions.by_record
        self._nodes = 0
        self.output_counts: dict[Record, int] = {}
        """For an instruction with a pattern of its own, how many operands that sets."""

    def instructions(self, result: Dag) -> list[Record]:
        self._nodes = 0
        return self._read(result, {}, 0).instructions

    def _read(self, value: Value, bound: dict[str, _Node], depth: int) -> _Node:
        if depth > MAX_NESTING:
            raise InputError(f"this pattern is nested more than {MAX_NESTING} deep")
        if isinstance(value, Record):
            if value.is_a("PatFrags") or value.is_a("SDNode"):
                return self._apply(value, [], depth) if value.is_a("OutPatFrag") else _SIMPLE
            if value.is_a("ComplexPattern"):
                return _Node([], value.get_int("NumOperands"))
            return _Node([], max(1, len(parts_of(value)))) if value.is_a("Operand") else _SIMPLE
        if not isinstance(value, Dag):
            return _SIMPLE
        operands: list[_Node] = []
        for position, item in enumerate(value.items):
            name = value.names[position]
            if name is not None and name in bound and is_placeholder(item):
                operands.append(bound[name])
            else:
                operands.append(self._read(item, bound, depth + 1))
            self._nodes += 1 + len(operands[-1].instructions)
        if self._nodes > MAX_NODES:
            raise InputError(f"this pattern expands to more than {MAX_NODES:,} nodes")
        if not is_cast(value):
            return self._apply(operator_of(value), operands, depth)
        if len(operands) != 1:
            raise InputError(f"the cast '{value}' takes one operand")
        return operands[0]

    def _apply(self, operator: Record, operands: list[_Node], depth: int) -> _Node:
        if operator.is_a("PatFrags"):
            names, bodies = operator.get_dag("Operands").names, operator.get_dags("Fragments")
            check_count(operator, len(names), len(operands))
            if len(bodies) != 1:
                raise InputError(f"'{operator.name}' has alternatives, so it cannot be a result")
            bound = {name or "": operands[position] for position, name in enumerate(names)}
            return self._read(bodies[0], bound, depth + 1)
        inner = [each for operand in operands for each in operand.instructions]
        if operator in self._instructions:
            self._check_operands(self._instructions[operator], operands)
            return _Node([operator, *inner], 1)
        if operator.is_a("ComplexPattern"):
            return _Node(inner, operator.get_int("NumOperands"))
        if operator.is_a("SDNodeXForm"):
            check_count(operator, 1, len(operands))
        elif operator.name not in _OPERAND_NODES:
            raise InputError(f"'{operator.name}' cannot be an operation in a pattern's result")
        return _Node(inner, 1)

    def _check_operands(self, instruction: Instruction, given: list[_Node]) -> None:
        """An operand with a default is left out; only those at the end may be given."""
        operands = instruction.operands
        groups = operands.groups[
            self.output_counts.get(instruction.record, operands.output_groups) :
        ]
        required = len(groups)
        while required and groups[required - 1].record.is_a("OperandWithDefaultOps"):
            required -= 1
        taken = 0
        for position, group in enumerate(groups):
            is_left = taken < len(given)
            if not group.record.is_a("OperandWithDefaultOps") or (position >= required and is_left):
                taken += (
                    1 if is_left and given[taken].width >= len(group.parts) else len(group.parts)
                )
        if taken > len(given) or not operands.is_variadic:
            check_count(instruction.record, taken, len(given))
