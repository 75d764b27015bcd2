"""A piece of a DWARF section, gathered first because its length is written before it."""

from typing import Literal, final

from targetsmith.mc.encoding.leb128 import encode_leb128
from targetsmith.mc.instruction import Expression
from targetsmith.mc.streamer import Streamer
from targetsmith.support.source import encode
from targetsmith.target.target import Target


@final
class Record:
    def __init__(self, target: Target) -> None:
        self.buffer = bytearray()
        self._order: Literal["big", "little"] = "big" if target.big_endian else "little"
        self._holes: list[tuple[int, int, Expression]] = []

    def byte(self, value: int) -> None:
        self.buffer.append(value)

    def integer(self, value: int, size: int) -> None:
        self.buffer += value.to_bytes(size, self._order)

    def unsigned(self, value: int) -> None:
        self.buffer += encode_leb128(value)

    def signed(self, value: int) -> None:
        self.buffer += encode_leb128(value, True)

    def string(self, text: str) -> None:
        self.buffer += encode(text).partition(b"\0")[0] + b"\0"

    def value(self, value: Expression, size: int) -> None:
        self._holes.append((len(self.buffer), size, value))
        self.buffer += bytes(size)

    def reserve_length(self) -> int:
        """Leave four bytes for `fill_length`, which takes the result."""
        self.integer(0, 4)
        return len(self.buffer)

    def fill_length(self, start: int) -> None:
        self.buffer[start - 4 : start] = (len(self.buffer) - start).to_bytes(4, self._order)

    def write(self, streamer: Streamer) -> None:
        """Send what has been gathered, and start anew."""
        end = 0
        for offset, size, value in self._holes:
            streamer.data(bytes(self.buffer[end:offset]))
            streamer.value(value, size)
            end = offset + size
        streamer.data(bytes(self.buffer[end:]))
        self.buffer, self._holes = bytearray(), []
