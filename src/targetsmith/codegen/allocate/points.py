"""Sets of points in a function, as sparse bit sets.

Each instruction has two points: an early one where it reads, and a late one where it writes. The
start of each block counts as an instruction, which defines the phis. Points come in chunks small
enough for a machine word, so a test for overlap allocates nothing, and memory is linear.
"""

from typing import Final, final

CHUNK: Final = 60
FULL: Final = (1 << CHUNK) - 1


@final
class Points:
    def __init__(self) -> None:
        self.chunks: list[int] = []
        """In rising order."""
        self.masks: list[int] = []

    def _find(self, chunk: int) -> int:
        """The index at which a chunk is, or would be."""
        chunks = self.chunks
        low, high = 0, len(chunks)
        if high == 0 or chunks[high - 1] < chunk:
            return high
        while low < high:
            middle = (low + high) >> 1
            if chunks[middle] < chunk:
                low = middle + 1
            else:
                high = middle
        return low

    def mask_of(self, chunk: int) -> int:
        index = self._find(chunk)
        return self.masks[index] if index < len(self.chunks) and self.chunks[index] == chunk else 0

    def add_mask(self, chunk: int, mask: int) -> None:
        index = self._find(chunk)
        if index == len(self.chunks):
            self.chunks.append(chunk)
            self.masks.append(mask)
        elif self.chunks[index] == chunk:
            self.masks[index] |= mask
        else:
            self.chunks.insert(index, chunk)
            self.masks.insert(index, mask)

    def add(self, first: int, last: int) -> None:
        """All the points from `first` to `last`."""
        for chunk in range(first // CHUNK, last // CHUNK + 1):
            self.add_mask(chunk, span_mask(chunk, first, last))

    def add_shared(self, other: "Points", first: int, last: int) -> None:
        """Those of another set that lie from `first` to `last`."""
        index = other._find(first // CHUNK)
        while index < len(other.chunks) and other.chunks[index] <= last // CHUNK:
            mask = other.masks[index] & span_mask(other.chunks[index], first, last)
            if mask:
                self.add_mask(other.chunks[index], mask)
            index += 1

    def shared_with(self, other: "Points") -> "Points":
        if len(other.chunks) < len(self.chunks):
            return other.shared_with(self)
        shared = Points()
        for index, chunk in enumerate(self.chunks):
            mask = self.masks[index] & other.mask_of(chunk)
            if mask:
                shared.chunks.append(chunk)
                shared.masks.append(mask)
        return shared

    def update(self, other: "Points") -> None:
        for index, chunk in enumerate(other.chunks):
            self.add_mask(chunk, other.masks[index])

    def contains(self, point: int) -> bool:
        return self.mask_of(point // CHUNK) >> point % CHUNK & 1 == 1

    def overlaps(self, other: "Points") -> bool:
        if len(other.chunks) < len(self.chunks):
            return other.overlaps(self)
        for index, chunk in enumerate(self.chunks):
            if other.mask_of(chunk) & self.masks[index]:
                return True
        return False

    def meets(self, dense: list[int]) -> bool:
        """Whether any of these points is in a set that is given as a mask for every chunk."""
        masks = self.masks
        for index, chunk in enumerate(self.chunks):
            if dense[chunk] & masks[index]:
                return True
        return False

    def toggle(self, dense: list[int]) -> None:
        for index, chunk in enumerate(self.chunks):
            dense[chunk] ^= self.masks[index]

    def among(self, dense: list[int]) -> list[int]:
        """Those of these points that are in a dense set, in order."""
        found: list[int] = []
        for index, chunk in enumerate(self.chunks):
            mask = self.masks[index] & dense[chunk]
            while mask:
                lowest = mask & -mask
                found.append(chunk * CHUNK + lowest.bit_length() - 1)
                mask ^= lowest
        return found

    def runs(self) -> list[int]:
        """The first and the last point of each stretch, one after the other."""
        bounds: list[int] = []
        for index, chunk in enumerate(self.chunks):
            mask, base = self.masks[index], chunk * CHUNK
            while mask:
                lowest = mask & -mask
                above = mask + lowest
                first = base + lowest.bit_length() - 1
                if bounds and bounds[-1] == first - 1:
                    bounds.pop()
                else:
                    bounds.append(first)
                bounds.append(base + (above & -above).bit_length() - 2)
                mask &= above
        return bounds

    def count(self) -> int:
        total = 0
        for mask in self.masks:
            total += CHUNK if mask == FULL else mask.bit_count()
        return total

    def first(self) -> int:
        mask = self.masks[0]
        return self.chunks[0] * CHUNK + (mask & -mask).bit_length() - 1

    def last(self) -> int:
        return self.chunks[-1] * CHUNK + self.masks[-1].bit_length() - 1


def span_mask(chunk: int, first: int, last: int) -> int:
    """The points of a chunk that lie from `first` to `last`."""
    base = chunk * CHUNK
    mask = FULL if last - base >= CHUNK else (2 << last - base) - 1
    return mask if first <= base else mask >> first - base << first - base


def mark(dense: list[int], first: int, last: int) -> None:
    for chunk in range(first // CHUNK, last // CHUNK + 1):
        dense[chunk] |= span_mask(chunk, first, last)


def is_marked(dense: list[int], point: int) -> bool:
    return dense[point // CHUNK] >> point % CHUNK & 1 == 1
