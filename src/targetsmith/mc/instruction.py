"""An instruction as the assembler sees it, and the expressions among its operands."""

from typing import final

from targetsmith.target.model import NONE, Instruction


@final
class Expression:
    """`symbol - minus + addend`, passed through one of the target's transforms if it names one."""

    def __init__(
        self, symbol: str, addend: int = 0, transform: int = NONE, minus: str = ""
    ) -> None:
        self.symbol = symbol
        self.addend = addend
        self.transform = transform
        self.minus = minus


@final
class MCInstruction:
    """An instruction with a value for each of its operands, tied inputs included.

    A register is its number in the model. A relative operand is an expression for its destination,
    or a number for its distance.
    """

    def __init__(self, instruction: Instruction, operands: list[int | Expression]) -> None:
        self.instruction = instruction
        self.operands = operands
