"""Which registers a prologue saves."""

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.function import Function
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op
from targetsmith.target.model import NONE, Step
from targetsmith.target.types import VOID, bit_width


def registers_to_save(function: Function, rules: Rules, written: int, calls: bool) -> list[int]:
    """From the top of the frame down. `written` are the units that the function itself changes."""
    registers, abi = rules.registers, rules.target.abi
    if function.abandons_frame:
        return []
    link = [] if abi.return_address == NONE else [abi.return_address]
    first = link if calls else []
    if function.has_frame_pointer() and abi.has_frame_record:
        first = [*link, abi.frame_pointer]
    is_handler = function.interrupt_return is not None
    if function.interrupt_return is not None:
        _check_working_registers(rules, function.interrupt_return)
    saved = first.copy()
    for register in _everything(rules) if is_handler else registers.callee_saved:
        is_lost = is_handler and calls and not registers.preserved >> register & 1
        if is_lost or registers.unit_sets[register] & written:
            if register not in first and not registers.reserved >> register & 1:
                saved.append(register)
    if function.has_frame_pointer() and abi.frame_pointer not in saved:
        saved.append(abi.frame_pointer)
    return saved


def _check_working_registers(rules: Rules, interrupt_return: Step) -> None:
    """No prologue can save those of an accumulator machine, since it needs them itself."""
    registers, last = rules.registers, rules.instructions[interrupt_return.instruction]
    restored = registers.overlapping(list(last.implicit_defs))
    for number in rules.routines:
        for register in rules.instructions[number].implicit_defs:
            if not restored >> register & 1:
                raise Incomplete(
                    f"a handler of interrupts cannot save {registers.names[register]}",
                    f"if {last.name} restores it, put it among its Defs",
                    "otherwise write the handler in assembly, and call C from there",
                )


def _everything(rules: Rules) -> list[int]:
    """Registers that together hold all that can be allocated: the widest that a store takes."""
    registers = rules.registers

    def rank(type: int) -> tuple[bool, int]:
        return not rules.has_pattern(op.STORE, VOID, type, bit_width(type)), -bit_width(type)

    chosen: list[int] = []
    covered = 0
    for type in sorted(registers.orders, key=rank):
        for register in registers.orders[type]:
            if not registers.unit_sets[register] & covered:
                chosen.append(register)
                covered |= registers.unit_sets[register]
    return sorted(chosen)
