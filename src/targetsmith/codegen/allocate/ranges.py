"""Live ranges: what the allocator gives registers to."""

from typing import Final, final

from targetsmith.codegen.allocate.points import Points
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.target.model import NONE

# How a hint's register relates to the range's
SAME: Final = 0
ITS_HALF: Final = 1  # plus 0 or 1: the range is best the low or high half of it
MY_HALF: Final = 3  # plus 0 or 1: it is best the low or high half of the range

# How a range will be split if it gets no register
BY_LOOPS: Final = 0
AROUND_CALLS: Final = 1
BY_BLOCKS: Final = 2


@final
class Hint:
    """A move at `point` that is saved if the range gets the right register."""

    def __init__(self, point: int, register: int, relation: int, gain: float) -> None:
        self.point = point
        self.register = register
        self.relation = relation
        self.gain = gain


@final
class Range:
    """First one virtual register; after coalescing several; after splitting a piece of them."""

    def __init__(self, type: int, allowed: int) -> None:
        self.type = type
        self.allowed = allowed
        self.points = Points()
        self.sites: list[int] = []
        """The points at which an instruction needs it in a register."""
        self.defs: list[int] = []
        """Those of the sites that write it."""
        self.hints: list[Hint] = []
        self.recipe: list[Instr] = []
        """For a constant, the instructions that make it."""
        self.merged_into: Range | None = None

        self.register = NONE
        self.stage = BY_LOOPS
        self.use_cost = 0.0
        """What its sites would cost if each went through memory."""
        self.weight = 0.0
        """`use_cost` for each point that it takes up."""
        self.origin: Range | None = None
        """What it is a piece of."""
        self.pieces: list[Range] = []
        """Of a whole: all that were ever made of it. Those that count have a register."""
        self.is_split = False
        self.is_dirty = False
        """The stack may hold an older value than this piece."""

    def whole(self) -> "Range":
        return self if self.origin is None else self.origin

    def leader(self) -> "Range":
        leader = self
        while leader.merged_into is not None:
            leader = leader.merged_into
        if leader is not self:
            self.merged_into = leader
        return leader
