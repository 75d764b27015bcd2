"""Machine instructions as text, for dumps and messages."""

from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL, Immediate, Instr
from targetsmith.target.model import NONE


def register_text(register: int, names: list[str]) -> str:
    if register == NONE:
        return "undef"
    return f"%{register - FIRST_VIRTUAL}" if register >= FIRST_VIRTUAL else f"${names[register]}"


def immediate_text(value: Immediate) -> str:
    if isinstance(value, int):
        return str(value)
    text = f"@{value.symbol}{value.addend:+}" if value.addend else f"@{value.symbol}"
    return text if value.transform == NONE else f"part{value.transform}({text})"


def instruction_text(instr: Instr, names: list[str]) -> str:
    defs = ", ".join([register_text(register, names) for register in instr.defs])
    operands = [register_text(register, names) for register in instr.uses]
    operands += [immediate_text(value) for value in instr.immediates]
    text = f"{defs}{' = ' if defs else ''}{instr.opcode.name} {', '.join(operands)}".rstrip()
    return (
        text if instr.delayed is None else f"{text} {{ {instruction_text(instr.delayed, names)} }}"
    )
