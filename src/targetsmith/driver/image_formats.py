"""The files from which memories are programmed, synthesised and simulated."""

from collections.abc import Callable
from itertools import groupby
from typing import Final, NamedTuple

from targetsmith.support.errors import InputError

_RECORD_BYTES: Final = 16
_WORDS_PER_LINE: Final = 8
_LEAST_REPEATS: Final = 4
_LOGISIM_BITS: Final = 64


class Contents(NamedTuple):
    runs: list[tuple[int, bytes]]
    """In order: the index of a word, and the bytes of the words from there on."""
    word_bits: int
    word_bytes: int
    big_endian: bool
    depth: int
    """The words of the memory, or else those up to the last that is given."""
    fill: int
    """The word for what no run gives."""
    entry: int | None
    """None unless the indices are the CPU's own addresses of bytes."""

    def words(self, data: bytes) -> list[int]:
        size, mask = self.word_bytes, (1 << self.word_bits) - 1
        if size == 1:
            return [byte & mask for byte in data]
        return [
            int.from_bytes(data[at : at + size], "big" if self.big_endian else "little") & mask
            for at in range(0, len(data), size)
        ]

    def digits(self, word: int) -> str:
        return f"{word:0{(self.word_bits + 3) // 4}X}"


def _binary(contents: Contents) -> bytes:
    return b"".join([data for _, data in contents.runs])


def _intel_hex(contents: Contents) -> bytes:
    """Of bytes; or as FPGA tools take it, with a word to a record and addresses of words."""
    lines, upper = [], 0
    for index, data in contents.runs:
        if index + len(data) // contents.word_bytes > 1 << 32:
            raise InputError("the addresses of Intel HEX have 32 bits; --origin= moves them")
        for address, payload in _payloads(contents, index, data):
            if address >> 16 != upper:
                upper = address >> 16
                lines.append(_record(0, 4, upper.to_bytes(2)))
            lines.append(_record(address & 0xFFFF, 0, payload))
    if contents.entry and contents.entry < 1 << 32:
        lines.append(_record(0, 5, contents.entry.to_bytes(4)))
    return _text([*lines, _record(0, 1, b"")])


def _payloads(contents: Contents, index: int, data: bytes) -> list[tuple[int, bytes]]:
    if contents.word_bytes > 1:
        size = (contents.word_bits + 7) // 8
        return [(at, word.to_bytes(size)) for at, word in enumerate(contents.words(data), index)]
    starts = [0, *range(_RECORD_BYTES - index % _RECORD_BYTES, len(data), _RECORD_BYTES)]
    ends = [*starts[1:], len(data)]
    return [(index + start, data[start:end]) for start, end in zip(starts, ends, strict=True)]


def _record(address: int, kind: int, payload: bytes) -> str:
    body = bytes([len(payload), address >> 8, address & 0xFF, kind]) + payload
    return f":{body.hex().upper()}{-sum(body) & 0xFF:02X}"


def _verilog(contents: Contents) -> bytes:
    """For $readmemh. An address always comes first, so that a short file draws no warning."""
    lines = []
    for index, data in contents.runs:
        lines += [f"@{index:08X}", *map(contents.digits, contents.words(data))]
    return _text(lines)


def _stretches(contents: Contents, depth: int) -> list[tuple[int, int, int]]:
    """All words from the first on, as an index, a count and the word that is repeated there."""
    stretches, at = [], 0
    for index, data in [*contents.runs, (depth, b"")]:
        stretches += [(at, index - at, contents.fill)] if index > at else []
        at = index
        for word, same in groupby(contents.words(data)):
            count = sum(1 for _ in same)
            if count >= _LEAST_REPEATS:
                stretches.append((at, count, word))
            else:
                stretches += [(at + each, 1, word) for each in range(count)]
            at += count
    return stretches


def _mif(contents: Contents) -> bytes:
    lines = [f"DEPTH = {contents.depth};", f"WIDTH = {contents.word_bits};"]
    lines += ["ADDRESS_RADIX = HEX;", "DATA_RADIX = HEX;", "CONTENT", "BEGIN"]
    for index, count, word in _stretches(contents, contents.depth):
        addresses = f"{index:X}" if count == 1 else f"[{index:X}..{index + count - 1:X}]"
        lines.append(f"{addresses} : {contents.digits(word)};")
    return _text([*lines, "END;"])


def _logisim(contents: Contents) -> bytes:
    if contents.word_bits > _LOGISIM_BITS:
        raise InputError(f"Logisim's words have at most {_LOGISIM_BITS} bits")
    items = [
        f"{word:x}" if count == 1 else f"{count}*{word:x}"
        for _, count, word in _stretches(contents, 0)
    ]
    starts = range(0, len(items), _WORDS_PER_LINE)
    return _text(["v2.0 raw", *[" ".join(items[at : at + _WORDS_PER_LINE]) for at in starts]])


def _text(lines: list[str]) -> bytes:
    return "".join([line + "\n" for line in lines]).encode()


WRITERS: Final[dict[str, Callable[[Contents], bytes]]] = {
    "binary": _binary,
    "ihex": _intel_hex,
    "verilog": _verilog,
    "mif": _mif,
    "logisim": _logisim,
}
