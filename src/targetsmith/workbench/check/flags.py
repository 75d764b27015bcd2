"""Find the flags of an instruction that contradict what it does.

Most of LLVM's flags are only wrong where they are set, since we derive them and a description may
leave them out. Defs and Uses are also wrong where they are missing: the compiler believes them.
"""

from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE, Instruction
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.workbench.check.effects import MEMORY, OUTSIDE, PC, Footprint, footprint
from targetsmith.workbench.check.subject import Subject

_ROOTS_OF_FLAGS: Final = {
    "isCall": (op.CALL, op.TAIL_CALL),
    "isReturn": (op.RETURN, op.TAIL_CALL),
    "isBranch": (op.BR, op.BRCC, op.BRIND, op.RETURN, op.TAIL_CALL),
    "isIndirectBranch": (op.BRIND, op.RETURN, op.TAIL_CALL),
}


def check_flags(subject: Subject, target: Target, fixed: set[int]) -> None:
    """`fixed` are the registers that the compiler tracks without being told."""
    own: dict[int, list[Pattern]] = {}
    selected: set[int] = set()
    for pattern in target.selection.patterns:
        selected.update([step.instruction for step in pattern.steps])
        if len(pattern.steps) == 1:
            if target.instructions[pattern.steps[0].instruction].place == pattern.place:
                own.setdefault(pattern.steps[0].instruction, []).append(pattern)
    for instruction in target.instructions:
        if not instruction.unavailable:
            record, found = subject.record_of(instruction), footprint(target, instruction)
            patterns = (
                own.get(instruction.number, [])
                if record.is_set("Pattern") and record.get_dags("Pattern")
                else []
            )
            faults = _against_pattern(record, patterns[0]) if patterns else {}
            if found is not None:
                faults.update(_against_meaning(record, found))
                _check_registers(
                    subject, target, instruction, found, fixed, instruction.number in selected
                )
            for flag, does in faults.items():
                value = "true" if record.get_bool(flag) else "false"
                message = f"'{record.name}' has {flag} = {value}, but {does}"
                advice = f"correct {flag}, or what the instruction is said to do"
                subject.report("flags", record, message, field=flag, advice=advice)


def _against_pattern(record: Record, pattern: Pattern) -> dict[str, str]:
    root, faults = pattern.roots[0], {}
    nodes = list(pattern.roots)
    for node in nodes:
        nodes += node.children
    codes = {node.operation for node in nodes}
    name = op.NAMES.get(root.operation % op.NARROW, "")
    if record.optional_bool("mayLoad") is False and codes & {
        op.LOAD,
        op.SEXTLOAD,
        op.ZEXTLOAD,
        op.UNALIGNED_LOAD,
    }:
        faults["mayLoad"] = "its pattern loads"
    if record.optional_bool("mayStore") is False and codes & {op.STORE, op.UNALIGNED_STORE}:
        faults["mayStore"] = "its pattern stores"
    for flag, roots in _ROOTS_OF_FLAGS.items():
        if record.get_bool(flag) and root.operation not in roots:
            faults[flag] = f"its pattern is '{name}'"
    if record.get_bool("isBarrier") and root.operation in (op.BRCC, op.CALL):
        faults["isBarrier"] = "the next instruction can follow it"
    if record.get_bool("isCommutable") and not any(_commutes(node) for node in nodes):
        faults["isCommutable"] = f"the operands of '{name}' cannot change places"
    if record.get_bool("isMoveReg") and root.operation not in (op.VALUE, op.BITCONVERT):
        faults["isMoveReg"] = f"its pattern is '{name}'"
    return faults


def _commutes(match: Match) -> bool:
    if match.operation in (op.SETCC, op.SELECTCC, op.BRCC):
        return match.operation == op.SELECTCC or op.swapped(match.detail) == match.detail
    return match.operation % op.NARROW in op.COMMUTATIVE or match.operation == op.FMA


def _against_meaning(record: Record, found: Footprint) -> dict[str, str]:
    faults: dict[str, str] = {}
    jumps, is_opaque = PC in found.writes, OUTSIDE in found.writes
    for flag, verb, does in (
        ("mayLoad", "read", MEMORY in found.reads),
        ("mayStore", "write", MEMORY in found.writes),
    ):
        if record.optional_bool(flag) is False and does and not jumps:
            faults[flag] = f"it {verb}s memory"
        elif record.optional_bool(flag) and not does and not is_opaque and found.writes:
            faults[flag] = f"it does not {verb} memory"
    if record.get_bool("hasDelaySlot") and not jumps:
        faults["hasDelaySlot"] = "it never jumps"
    if not jumps and not is_opaque:
        for flag in (*_ROOTS_OF_FLAGS, "isBarrier", "isTerminator"):
            if record.get_bool(flag):
                faults[flag] = "it never jumps"
    elif jumps and PC not in found.always_writes and record.get_bool("isBarrier"):
        faults["isBarrier"] = "the next instruction can follow it"
    if record.get_bool("isMoveReg") and (jumps or MEMORY in found.reads | found.writes):
        faults["isMoveReg"] = "it does more than copy a register"
    return faults


def _check_registers(
    subject: Subject,
    target: Target,
    instruction: Instruction,
    found: Footprint,
    fixed: set[int],
    is_selected: bool,
) -> None:
    record, registers = subject.record_of(instruction), target.registers
    severity = "error" if is_selected else "warning"
    for field, verb, places, listed in (
        ("Defs", "changes", found.writes, instruction.implicit_defs),
        ("Uses", "reads", found.reads, instruction.implicit_uses),
    ):
        known = {unit for each in (*listed, *fixed) for unit in registers[each].units}
        for code, number in sorted(places):
            if code == op.REGISTER and registers[number].constant is None:
                if not known.issuperset(registers[number].units):
                    name = registers[number].name
                    message = f"'{record.name}' {verb} '{name}', which is not among its {field}"
                    advice = f"add let {field} = [{name}]"
                    subject.report("flags", record, message, advice=advice, severity=severity)
    if OUTSIDE in found.writes:
        return
    for index, operand in enumerate(instruction.operands[: instruction.output_count]):
        twins = [n for n, each in enumerate(instruction.operands) if each.tied_to == index != NONE]
        members = target.classes[operand.register_class].members
        names = {(form.OPERAND, n) for n in (index, *twins)} | {(op.REGISTER, n) for n in members}
        if names.isdisjoint(found.writes):
            message = (
                f"${operand.name} is an output of '{record.name}', whose semantics never set it"
            )
            advice = "set it, or make it an input"
            subject.report("flags", record, message, advice=advice, severity=severity)
