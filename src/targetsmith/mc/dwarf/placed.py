"""What the writers of tables need of an object, beyond what any streamer does."""

from abc import abstractmethod

from targetsmith.mc.instruction import Expression
from targetsmith.mc.streamer import Streamer


class PlacingStreamer(Streamer):
    """A streamer that knows where its labels lie."""

    @abstractmethod
    def distance(self, start: str, end: str) -> int:
        """From one label to a later one of its section, in the object as it is laid out so far."""

    @abstractmethod
    def may_shrink(self, start: str, end: str) -> bool:
        """Whether a linker may take bytes out between the two."""

    @abstractmethod
    def low_bits(self, high_bits: int, difference: Expression, width: int) -> bool:
        """One byte whose low bits the linker sets. False, and no byte, if no relocation does."""
