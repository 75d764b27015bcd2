"""Machine instructions.

Registers are numbers: those of the model are physical, and all from `FIRST_VIRTUAL` on are virtual.
An opcode may stand for several instructions of the CPU. Whatever they pass to each other in flags
or other implicit registers stays inside it, so nothing inserted elsewhere can destroy that.
"""

from typing import Final, final

from targetsmith.codegen.inline_asm.statement import Statement
from targetsmith.codegen.machine.remarks import NO_REMARKS
from targetsmith.ir.debug import Location
from targetsmith.mc.instruction import Expression
from targetsmith.target.model import NONE, Instruction
from targetsmith.target.selection import Pattern

FIRST_VIRTUAL: Final = 1 << 16

Immediate = int | Expression
NO_NOPS: Final[list[int]] = []

# What an instruction does besides computing its outputs
LOADS: Final = 1
MAY_TRAP: Final = 2
HAS_EFFECT: Final = 4
CALLS: Final = 8
ENDS_BLOCK: Final = 16
RETURNS: Final = 32
# The register allocator's own accesses. Past the frame's layout, only if they are to be marked.
SPILLS: Final = 64
RELOADS: Final = 128
SPILL_CODE: Final = SPILLS | RELOADS

# Where an operand of a part comes from
DEF: Final = 0
USE: Final = 1
IMMEDIATE: Final = 2
FIXED: Final = 3


@final
class Part:
    """One instruction of the CPU. An operand is a source and an index, or FIXED and a register."""

    def __init__(self, instruction: Instruction, sources: list[int], indices: list[int]) -> None:
        self.instruction = instruction
        self.sources = sources
        self.indices = indices
        self.delay_size = 0
        """Of its delay slot, if it has one."""
        self.size = instruction.size


@final
class Opcode:
    """Allowed registers are bit sets. Uses beyond `use_allowed` are implicit physical registers."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.parts: list[Part] = []
        self.def_allowed: list[int] = []
        self.def_types: list[int] = []
        self.use_allowed: list[int] = []
        self.ties: list[int] = []
        """For each output, the use that shares its register, or NONE."""
        self.has_ties = False
        self.early_defs = 0
        """The outputs that are written while inputs are still needed, as a bit set."""
        self.is_commutative = False
        self.clobbers: list[int] = []
        self.reads: list[int] = []
        """Registers that it reads though they are no operands."""
        self.size = 0
        self.destination = NONE
        """The immediate that holds a branch's label."""
        self.inverse: Opcode | None = None
        """The branch on the opposite condition."""
        self.inverse_uses: list[int] = []
        """For each use of `inverse`, which of ours it is."""
        self.statement: Statement | None = None
        """For inline assembly, which has no parts."""


@final
class Instr:
    def __init__(
        self, opcode: Opcode, defs: list[int], uses: list[int], immediates: list[Immediate]
    ) -> None:
        self.opcode = opcode
        self.defs = defs
        self.uses = uses
        self.immediates = immediates
        """Shared between instructions: replace the list rather than change it."""
        self.flags = 0
        self.delayed: Instr | None = None
        """What is bundled with it, to stand in its delay slot."""
        self.nops = NO_NOPS
        """If it needs any, how many go before each real instruction that it runs."""
        self.nops_size = 0
        self.line: Location | None = None
        self.remarks = NO_REMARKS
        """Shared like `immediates`."""
        self.pattern: Pattern | None = None
        """That which it was selected by."""
        self.note = ""
        """Left by an observer of the pipeline, and printed as a comment before it."""

    def number(self, index: int) -> int:
        """An immediate that is known to be a number."""
        value = self.immediates[index]
        assert isinstance(value, int)
        return value

    def clone(self) -> "Instr":
        other = Instr(self.opcode, self.defs.copy(), self.uses.copy(), self.immediates)
        other.flags, other.line, other.remarks = self.flags, self.line, self.remarks
        other.pattern, other.note = self.pattern, self.note
        return other


NO_IMMEDIATES: Final[list[Immediate]] = []

# Opcodes of the code generator's own, all gone once the frame is laid out
PHI: Final = Opcode("PHI")  # one use for each predecessor; NONE where any value will do
COPY: Final = Opcode("COPY")
UNDEFINED: Final = Opcode("UNDEFINED")
JOIN: Final = Opcode("JOIN")  # a register from its low and high halves
EXTRACT: Final = Opcode("EXTRACT")  # a half of a register: 0 for the low one, 1 for the high one
FRAME_ADDRESS: Final = Opcode("FRAME_ADDRESS")  # slot, offset
FRAME_LOAD: Final = Opcode("FRAME_LOAD")  # slot, offset, type, width in memory, operation
FRAME_STORE: Final = Opcode("FRAME_STORE")  # the same


def copy(destination: int, source: int) -> Instr:
    return Instr(COPY, [destination], [source], NO_IMMEDIATES)
