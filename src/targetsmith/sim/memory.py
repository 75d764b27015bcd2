"""The memory of a run: ranges that cost nothing until they are touched, and devices among them.

An access is checked against the range that served last, then against all readable or writable
ranges, and then goes to a device or faults. Instructions that were decoded from writable memory are
*watched*, byte by byte, so that a store to them can be reported.
"""

import mmap
from collections.abc import Callable, Sequence
from typing import Final, Literal, NamedTuple, final

from targetsmith.mc.objects.files import Program, Segment
from targetsmith.sim.result import Fault
from targetsmith.support.errors import InputError
from targetsmith.target.model import NONE, MemorySpace
from targetsmith.target.semantics import LOAD_FAULT, STORE_FAULT
from targetsmith.target.target import Target

Range = tuple[int, int]
"""The first address, and the one after the last."""

_GUARD_STEP: Final = 64
_NO_RESERVE: Final = getattr(mmap, "MAP_NORESERVE", 0x4000)


class Device(NamedTuple):
    """It takes the accesses that start within it. They come with their offset and size."""

    start: int
    end: int
    read: Callable[[int, int], int] | None
    write: Callable[[int, int, int], object] | None


@final
class Memory:
    def __init__(self, target: Target, program: Program, more: Sequence[Range]) -> None:
        self.order: Literal["big", "little"] = "big" if target.big_endian else "little"
        self._space = space = target.data_space
        used = [segment for segment in program.segments if segment.size]
        code = target.code_space
        apart = [] if code is space else [each for each in used if code.holds(each.address)]
        mapped, constant = _map(space, program, [each for each in used if each not in apart])
        constant += map(_range, apart)
        places = [space.place_of(each) for each in target.registers if each.address != NONE]
        mapped += [(address, address + size) for address, size in places]
        self._mapped = self.readable = _union([*mapped, *map(_range, used), *more])
        self.writable = _without(self.readable, constant)
        self.base = self.readable[0][0]
        self.data = zeros(self.readable[-1][1] - self.base)
        self.watched = zeros(len(self.data))
        for segment in used:
            self._put(segment.address, segment.data)
        self._devices: list[Device] = []
        self._read_low = self._read_high = self._write_low = self._write_high = 0
        self._watched_low, self._watched_high = self.readable[-1][1], 0
        self.revoked: set[Range] = set()
        """Where accesses that were plain no longer are, for an engine to take."""
        self.on_overwrite: Callable[[int, int], None] | None = None
        """Told the address and the size of a store to watched bytes."""
        self.on_store: Callable[[int], None] | None = None
        """Told the address of each store before it is made."""
        self._guard: tuple[int, int, Callable[[], None]] | None = None

    def guard(self, low: int, high: int, warn: Callable[[], None]) -> None:
        """Call `warn` before a store in this range. If it returns, the range shrinks past that."""
        if _around(self.writable, low, high - low):
            self._guard, self.writable = (low, high, warn), _without(self.writable, [(low, high)])
            self._write_high = 0
            self.revoked.add((low, high))

    def attach(self, device: Device) -> None:
        """It hides the memory and the devices that were there."""
        self._devices.insert(0, device)
        hole = [(device.start, device.end)]
        self.readable, self.writable = _without(self.readable, hole), _without(self.writable, hole)
        self._read_high = self._write_high = 0
        self.revoked.update(hole)

    def load(self, address: int, size: int) -> int:
        end = address + size
        if not (self._read_low <= address and end <= self._read_high):
            device = self._device_at(address)
            if device is not None and device.read is not None:
                return device.read(address - device.start, size) & ((1 << 8 * size) - 1)
            self._read_low, self._read_high = self.check(self.readable, "read", address, size)
        return int.from_bytes(self.data[address - self.base : end - self.base], self.order)

    def store(self, address: int, value: int, size: int) -> None:
        if self.on_store is not None:
            self.on_store(address)
        if not (self._write_low <= address and address + size <= self._write_high):
            device = self._device_at(address)
            if device is not None and device.write is not None:
                device.write(address - device.start, size, value)
                return
            self._write_low, self._write_high = self.check(self.writable, "write", address, size)
        self._replace(address, value.to_bytes(size, self.order))

    def read(self, address: int, size: int) -> bytes:
        self.check(self.readable, "read", address, size)
        return self.data[address - self.base : address + size - self.base]

    def write(self, address: int, data: bytes) -> None:
        self.check(self.writable, "write", address, len(data))
        self._replace(address, data)

    def patch(self, address: int, data: bytes) -> None:
        """Write as a debugger does, even to what the program can only read."""
        self.check(self.readable, "write", address, len(data))
        self._put(address, data)

    def fetch(self, address: int, size: int) -> bytes:
        """As many of these bytes as are mapped."""
        for low, high in self.readable:
            if low <= address < high:
                return self.data[address - self.base : min(address + size, high) - self.base]
        return b""

    def is_mapped(self, address: int) -> bool:
        return _around(self._mapped, address, 1) is not None

    def watch(self, address: int, size: int) -> bool:
        """Watch an instruction if it can be overwritten, and tell whether it can."""
        end = address + size
        if not any(address < high and low < end for low, high in self.writable):
            return False
        self.watched[address - self.base : end - self.base] = b"\1" * size
        self._watched_low = min(self._watched_low, address)
        self._watched_high = max(self._watched_high, end)
        self.revoked.add((address, end))
        return True

    def check(self, ranges: list[Range], verb: str, address: int, size: int) -> Range:
        found = _around(ranges, address, size)
        if found is not None:
            return found
        if self._guard is not None and ranges is self.writable:
            low, high, warn = self._guard
            if address < high and low < address + size:
                warn()
                passed = min(high, address + size + _GUARD_STEP)
                self._guard = (passed, high, warn) if passed < high else None
                holes = [(each.start, each.end) for each in self._devices]
                self.writable = _without(_union([*self.writable, (low, passed)]), holes)
                self.revoked.add((low, passed))
                return self.check(self.writable, verb, address, size)
        kind = "read-only" if _around(self.readable, address, size) else "unmapped"
        kind = kind if self._device_at(address) is None else "device"
        shown = self._space.address_of(address)
        pointer = (
            "null pointer" if not shown and kind == "unmapped" else f"{kind} address {shown:#x}"
        )
        message = f"cannot {verb} {size} byte{'s' * (size != 1)} at the {pointer}"
        raise Fault(message, LOAD_FAULT if verb == "read" else STORE_FAULT, address)

    def _device_at(self, address: int) -> Device | None:
        for device in self._devices:
            if device.start <= address < device.end:
                return device
        return None

    def _put(self, address: int, data: bytes) -> None:
        start = address - self.base
        self.data[start : start + len(data)] = data

    def _replace(self, address: int, data: bytes) -> None:
        start, size = address - self.base, len(data)
        self.data[start : start + size] = data
        is_near_code = self._watched_low < address + size and address < self._watched_high
        if (
            is_near_code
            and self.on_overwrite
            and self.watched.find(b"\1", start, start + size) >= 0
        ):
            self.watched[start : start + size] = bytes(size)
            self.on_overwrite(address, size)


def zeros(size: int) -> mmap.mmap:
    """Memory that costs nothing until it is touched."""
    try:
        return mmap.mmap(-1, max(size, 1), mmap.MAP_PRIVATE | _NO_RESERVE)
    except (OSError, OverflowError):
        raise InputError(f"cannot map {size} bytes of memory for the simulation") from None


def _map(
    space: MemorySpace, program: Program, segments: list[Segment]
) -> tuple[list[Range], list[Range]]:
    """What there is apart from the segments, and what cannot be written.

    A program that was linked for another place, and does not say for what, gets as much RAM there
    as the space has.
    """
    if program.regions:
        regions = [
            (each.writable, (each.start, each.start + each.size)) for each in program.regions
        ]
        return [span for _, span in regions], [span for writable, span in regions if not writable]
    mapped, constant = [(space.start, space.end)], []
    for segment in segments:
        if not space.start <= segment.address + segment.size - 1 < space.end:
            mapped.append((segment.address, segment.address + space.size))
        elif not segment.writable:
            constant.append(_range(segment))
    return mapped, constant


def _range(segment: Segment) -> Range:
    return segment.address, segment.address + segment.size


def _around(ranges: list[Range], address: int, size: int) -> Range | None:
    for low, high in ranges:
        if low <= address and address + size <= high:
            return low, high
    return None


def _union(ranges: list[Range]) -> list[Range]:
    merged: list[Range] = []
    for low, high in sorted(span for span in ranges if span[0] < span[1]):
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
