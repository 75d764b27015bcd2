"""The memory of a run: the described space and the program's segments, mapped lazily.

Most accesses fall in one large range and cost one comparison. The rest are checked against the
lists of readable and writable ranges, and two more things:

- The *guard* is the part of the heap just below the stack. A store there while the stack pointer is
  there too is a stack overflow. Any other is the heap growing, and the guard gives way.
- Instructions that were decoded from writable memory are *watched*, byte by byte, so that a store
  to them can be reported. They are kept out of the large range.
"""

import mmap
from collections.abc import Callable
from typing import Final, Literal, final

from targetsmith.mc.objects import Segment
from targetsmith.sim.result import Fault
from targetsmith.support.errors import InputError
from targetsmith.target.model import MemorySpace

Range = tuple[int, int]
"""The first address, and the one after the last."""

_PUSH_REACH: Final = 64
"""How far from the stack pointer an instruction may store before it moves it."""
_NO_RESERVE: Final = getattr(mmap, "MAP_NORESERVE", 0x4000)


@final
class Memory:
    def __init__(self, space: MemorySpace, segments: tuple[Segment, ...], big_endian: bool) -> None:
        self.order: Literal["big", "little"] = "big" if big_endian else "little"
        self.top = space.start + space.size
        used = [segment for segment in segments if segment.size]
        self.readable = _union([(space.start, self.top), *map(_range, used)])
        self.writable = _without(self.readable, [_range(s) for s in used if not s.writable])
        self.base = self.readable[0][0]
        self.data = zeros(self.readable[-1][1] - self.base)
        self.watched = zeros(len(self.data))
        for segment in used:
            self._put(segment.address, segment.data)
        self.read_low, self.read_high = _largest(self.readable)
        self.write_low, self.write_high = _largest(self.writable)

        within = [segment for segment in used if space.start <= segment.address < self.top]
        self.stack_limit = max([self.top - space.stack_size] + [_range(s)[1] for s in within])
        filled = max([space.start] + [s.address + len(s.data) for s in within])
        self.guard_low = max(self.stack_limit - space.stack_size, filled)
        self.guard_high = self.stack_limit
        self.stack_pointer: Callable[[], int] | None = None
        self.on_overwrite: Callable[[int, int], None] | None = None
        """Told the address and the size of a store to watched bytes."""

    def load(self, address: int, size: int) -> int:
        return int.from_bytes(self.read(address, size), self.order)

    def store(self, address: int, value: int, size: int) -> None:
        self.write(address, value.to_bytes(size, self.order))

    def read(self, address: int, size: int) -> bytes:
        end = address + size
        if not (self.read_low <= address and end <= self.read_high):
            self.check(self.readable, "read", address, size)
        return self.data[address - self.base : end - self.base]

    def write(self, address: int, data: bytes) -> None:
        if self.guard_low <= address < self.guard_high:
            self._enter_guard(address)
        if not (self.write_low <= address and address + len(data) <= self.write_high):
            self.check(self.writable, "write", address, len(data))
            self._unwatch(address, len(data))
        self._put(address, data)

    def fetch(self, address: int, size: int) -> bytes:
        """As many of these bytes as are mapped."""
        for low, high in self.readable:
            if low <= address < high:
                return self.data[address - self.base : min(address + size, high) - self.base]
        return b""

    def watch(self, address: int, size: int) -> bool:
        """Watch an instruction if it can be overwritten, and tell whether it can."""
        end = address + size
        if not any(address < high and low < end for low, high in self.writable):
            return False
        self.watched[address - self.base : end - self.base] = b"\1" * size
        rest = _without([(self.write_low, self.write_high)], [(address, end)])
        self.write_low, self.write_high = _largest(rest)
        return True

    def check(self, ranges: list[Range], verb: str, address: int, size: int) -> None:
        if _within(ranges, address, size):
            return
        kind = "read-only" if _within(self.readable, address, size) else "unmapped"
        pointer = f"{kind} address {address:#x}" if address else "null pointer"
        message = f"cannot {verb} {size} byte{'s' * (size != 1)} at the {pointer}"
        if self._stack_is_near(address) and address < self.stack_limit:
            message = f"stack overflow: {message}"
        raise Fault(message)

    def _put(self, address: int, data: bytes) -> None:
        start = address - self.base
        self.data[start : start + len(data)] = data

    def _stack_is_near(self, address: int) -> bool:
        return self.stack_pointer is not None and abs(self.stack_pointer() - address) <= _PUSH_REACH

    def _enter_guard(self, address: int) -> None:
        pointer = self.top if self.stack_pointer is None else self.stack_pointer()
        if self.guard_low <= pointer <= address + _PUSH_REACH:
            size = self.top - self.stack_limit
            raise Fault(f"stack overflow: the stack has {size} bytes (MemorySpace.StackSize)")
        middle = (self.guard_low + self.guard_high) // 2
        if address < middle:
            self.guard_low = middle
        else:
            self.guard_high = middle

    def _unwatch(self, address: int, size: int) -> None:
        start = address - self.base
        if self.watched.find(b"\1", start, start + size) >= 0 and self.on_overwrite is not None:
            self.watched[start : start + size] = bytes(size)
            self.on_overwrite(address, size)


def zeros(size: int) -> mmap.mmap:
    """Memory that costs nothing until it is touched."""
    try:
        return mmap.mmap(-1, max(size, 1), mmap.MAP_PRIVATE | _NO_RESERVE)
    except (OSError, OverflowError):
        raise InputError(f"cannot map {size} bytes of memory for the simulation") from None


def _range(segment: Segment) -> Range:
    return segment.address, segment.address + segment.size


def _within(ranges: list[Range], address: int, size: int) -> bool:
    return any(low <= address and address + size <= high for low, high in ranges)


def _largest(ranges: list[Range]) -> Range:
    return max(ranges, key=lambda found: found[1] - found[0], default=(0, 0))


def _union(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for low, high in sorted(ranges):
        if merged and low <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return merged


def _without(ranges: list[Range], holes: list[Range]) -> list[Range]:
    for start, end in holes:
        sides = [[(low, min(high, start)), (max(low, end), high)] for low, high in ranges]
        ranges = [side for pair in sides for side in pair if side[0] < side[1]]
    return ranges
