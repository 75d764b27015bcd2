"""`-gen-instr-info`: its sections, in order."""

from collections.abc import Callable
from typing import Final

from targetsmith.export.llvm.formats import banner, in_namespace, section
from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.export.llvm.instructions.descriptors import Descriptors
from targetsmith.export.llvm.instructions.features import feature_verifier
from targetsmith.export.llvm.instructions.flags import InferredFlags
from targetsmith.export.llvm.instructions.mappings import mappings
from targetsmith.export.llvm.instructions.operand_tables import (
    logical_operands,
    named_operands,
    operand_types,
)
from targetsmith.export.llvm.instructions.predicates import mc_helpers, target_helpers
from targetsmith.export.llvm.instructions.scheduling import Schedule
from targetsmith.export.llvm.instructions.scheduling_checks import check_schedule
from targetsmith.support.garbage import no_collection
from targetsmith.tablegen.limits import deep_recursion
from targetsmith.tablegen.records import Records

INSTR_INFO_CLASSES: Final = (
    *("Target", "Instruction", "Pattern", "Predicate", "InstrMapping", "TIIPredicate"),
    *("Operand", "RegisterOperand", "RegisterClass"),
    *("Processor", "SchedReadWrite", "InstRW", "ItinRW", "SchedAlias", "WriteRes", "ReadAdvance"),
    *("ProcResourceUnits", "ProcResGroup", "RegisterFile", "RetireControlUnit", "MemoryQueue"),
    *("STIPredicate", "STIPredicateDecl", "InstructionEquivalenceClass"),
)
"""The classes whose records `instr_info` reads."""


def instr_info(
    records: Records,
    *,
    expand_operands: bool = True,
    long_strings: bool = True,
    report: Callable[[str], None] | None = None,
) -> str:
    """The text of the file. `report` gets warnings.

    `expand_operands` says whether a table of operand types lists the parts of compound operands.
    Without `long_strings`, tables of strings are lists of characters.
    """
    with deep_recursion(), no_collection():
        instructions = InstructionSet(records)
        target = instructions.target
        if not instructions.namespace:
            raise target.error(f"'{target.name}' needs instructions, with a Namespace")
        flags = InferredFlags(instructions, report)
        schedule = Schedule(instructions)
        check_schedule(schedule)
        descriptors = Descriptors(instructions, flags, schedule)
        sections = [
            banner("Target Instruction Enum Values and Descriptors"),
            _enumerations(instructions, schedule),
            descriptors.tables(long_strings),
            descriptors.header(),
            target_helpers(records, target.name),
            descriptors.constructor(),
            named_operands(instructions),
            operand_types(instructions, expand_operands),
            logical_operands(instructions),
            mc_helpers(records, target.name),
            feature_verifier(instructions),
            mappings(instructions),
        ]
    return "".join(sections)


def _enumerations(instructions: InstructionSet, schedule: Schedule) -> str:
    namespace = f"llvm::{instructions.namespace}"
    opcodes = _enumeration([each.name for each in instructions.all], "INSTRUCTION") + "\n"
    classes = "\n" + _enumeration([each.name for each in schedule.classes], "SCHED")
    return section("GET_INSTRINFO_ENUM", in_namespace(namespace, opcodes)) + section(
        "GET_INSTRINFO_SCHED_ENUM", in_namespace(f"{namespace}::Sched", classes)
    )


def _enumeration(names: list[str], kind: str) -> str:
    rows = [f"    {name}\t= {number},\n" for number, name in enumerate(names)]
    return f"  enum {{\n{''.join(rows)}    {kind}_LIST_END = {len(names)}\n  }};\n"
