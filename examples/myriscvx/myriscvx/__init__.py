"""The MYRISCVX targets, and the Python hooks that their description names."""

from pathlib import Path

from targetsmith import TargetEntry
from targetsmith.mc import FunctionView, OperandView

__all__ = ["MYRISCVX32", "MYRISCVX64"]


def print_memory_operand(operand: OperandView) -> str:
    base, offset = operand.texts
    return f"{offset}({base})"


def print_saved_registers(function: FunctionView) -> str:
    """A bit for each saved register, and how far from the frame's top the highest one lies."""
    mask = sum(1 << register.encoding for register in function.saved)
    offset = max((register.offset for register in function.saved), default=0)
    return f".mask \t0x{mask:08x},{offset}"


_DESCRIPTION = Path(__file__).with_name("MYRISCVX.td")
_HOOKS = {"printMemOperand": print_memory_operand, "printSavedRegsBitmask": print_saved_registers}

MYRISCVX32 = TargetEntry(
    "myriscvx32", "MYRISCVX (32-bit)", _DESCRIPTION, variant="myriscvx32", hooks=_HOOKS
)
MYRISCVX64 = TargetEntry(
    "myriscvx64", "MYRISCVX (64-bit)", _DESCRIPTION, variant="myriscvx64", hooks=_HOOKS
)
