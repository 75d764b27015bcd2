"""From an executable to an image of each memory: its bytes, cut into words and lanes.

A memory is a region that the program was linked for; what lies in none belongs to its space. Each
section counts where it is stored, so the initial values of variables are in the ROM's image.
"""

import os
import re
from typing import Final, NamedTuple

from targetsmith.driver.commands import Inputs, build
from targetsmith.driver.image_formats import WRITERS, Contents
from targetsmith.driver.settings import DEFAULT_IMAGE, DEFAULT_SETTINGS, Image, Settings
from targetsmith.mc.objects.elf import ALLOCATE, is_elf
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import ObjectFile, regions_of
from targetsmith.support.errors import InputError, Note
from targetsmith.support.files import read_bytes
from targetsmith.target.model import MemorySpace
from targetsmith.target.registry import load_target
from targetsmith.target.target import Target

MOST_BYTES: Final = 1 << 26
MOST_WORD_BITS: Final = 1024
_LONGEST_FILLED_GAP: Final = 4096

Chunk = tuple[int, bytes]
"""A file address, and what is stored from there on."""


class _Memory(NamedTuple):
    name: str
    start: int
    end: int
    space: MemorySpace
    is_region: bool


def build_images(
    paths: Inputs,
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    image: Image = DEFAULT_IMAGE,
) -> dict[str, bytes]:
    """What `targetsmith cc --oformat=` writes, by the tag in each file's name. That of the entry
    point's memory is empty, that of any other is a dot and its name, and a lane adds its number."""
    target = target or load_target()
    executable = _given_executable(paths, target)
    if executable is None:
        linked = build(paths, target, settings._replace(bare_metal=True))
        executable = read_elf(linked, "a.out", target)
    return images_of(executable, target, image)


def _given_executable(paths: Inputs, target: Target) -> ObjectFile | None:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    if len(listed) != 1:
        return None
    path = os.fspath(listed[0][0] if isinstance(listed[0], tuple) else listed[0])
    if not os.path.isfile(path) or not is_elf(data := read_bytes(path)):
        return None
    file = read_elf(data, path, target)
    return file if file.is_executable else None


def images_of(executable: ObjectFile, target: Target, image: Image) -> dict[str, bytes]:
    if image.format not in WRITERS:
        raise InputError(f"there is no format '{image.format}': there are {', '.join(WRITERS)}")
    if not 0 <= image.fill <= 0xFF:
        raise InputError(f"the fill is a byte, from 0 to 0xff, but not {image.fill:#x}")
    stored = _stored(executable, target)
    chosen = [m for m in stored if (m.name == image.memory if image.memory else stored[m])]
    if not chosen and image.memory:
        note = Note(f"the memories are: {', '.join([memory.name for memory in stored])}")
        raise InputError(f"there is no memory '{image.memory}'", None, [note])
    if not chosen:
        raise InputError("the program has nothing to store in a memory")
    first = next((m for m in chosen if m.start <= executable.entry < m.end), chosen[0])
    images: dict[str, bytes] = {}
    for memory in chosen:
        tag = "" if memory is first else "." + re.sub(r"[^\w.-]", "_", memory.name)
        entry = executable.entry if memory is first and not memory.space.base else None
        contents = _contents(memory, stored[memory], image, target.big_endian, entry)
        for lane, each in _lanes(contents).items() if image.byte_lanes else [("", contents)]:
            images[tag + lane] = WRITERS[image.format](each)
    return images


def _stored(executable: ObjectFile, target: Target) -> dict[_Memory, list[Chunk]]:
    code, data = target.code_space, target.data_space

    def space_at(address: int) -> MemorySpace:
        return code if code.holds(address) else data

    memories = [
        _Memory(region.name, region.start, region.start + region.size, space_at(region.start), True)
        for region in regions_of(executable) or target.linking.regions
    ]
    wholes = {each: _Memory(each.name, each.base, each.end, each, False) for each in (code, data)}
    stored: dict[_Memory, list[Chunk]] = {each: [] for each in [*memories, *wholes.values()]}
    for section in executable.sections:
        if section.flags & ALLOCATE and section.data:
            address = section.address + section.load_offset
            fitting = (m for m in memories if m.start <= address <= m.end - len(section.data))
            stored[next(fitting, wholes[space_at(address)])].append((address, section.data))
    return {memory: sorted(chunks) for memory, chunks in stored.items()}


def _word_size(memory: _Memory, image: Image) -> tuple[int, int]:
    """In bits and in bytes."""
    space, bits = memory.space, image.word_width
    if bits is None or bits == space.unit_bits:
        return space.unit_bits, space.unit_bytes
    if space.unit_bits != 8 * space.unit_bytes:
        note = Note("--memory= writes one memory at a time")
        message = f"the words of '{memory.name}' have {space.unit_bits} bits, and not {bits}"
        raise InputError(message, None, [note])
    if bits % 8 or not 0 < bits <= MOST_WORD_BITS:
        raise InputError(f"a word has whole bytes and up to {MOST_WORD_BITS} bits, but not {bits}")
    return bits, bits // 8


def _contents(
    memory: _Memory, chunks: list[Chunk], image: Image, big_endian: bool, entry: int | None
) -> Contents:
    bits, size = _word_size(memory, image)
    is_padded = image.pad or image.depth is not None
    is_plain_hex = image.format == "ihex" and image.word_width is None and not image.byte_lanes
    origin = memory.start if image.origin is None else memory.space.byte_of(image.origin)
    if image.format == "binary" and image.origin is None and not is_padded and chunks:
        origin = chunks[0][0] - (chunks[0][0] - origin) % size
    if chunks and chunks[0][0] < origin:
        first = memory.space.address_of(chunks[0][0])
        raise InputError(f"the contents of '{memory.name}' start at {first:#x}, before the origin")
    needed = max([-((origin - at - len(data)) // size) for at, data in chunks], default=0)
    depth = image.depth
    if depth is None:
        depth = max(
            -((origin - memory.end) // size) if memory.is_region or image.pad else 0, needed
        )
    if needed > depth:
        raise InputError(f"the image of '{memory.name}' needs {needed} words, but has {depth}")
    spans = _spans(chunks, origin, size, 0 if image.format == "ihex" else _LONGEST_FILLED_GAP)
    if is_padded or image.format == "binary":
        spans = [(0, depth if is_padded else needed)]
    runs = _runs(spans, chunks, origin, size, image.fill, memory.name)
    fill = int.from_bytes(bytes([image.fill]) * size) & (1 << bits) - 1
    if is_plain_hex:
        start = origin - memory.space.base if image.origin is None else 0
        runs = [(start + index * size, data) for index, data in runs if data]
        return Contents(
            runs, 8, 1, big_endian, depth, fill, entry if image.origin is None else None
        )
    return Contents([run for run in runs if run[1]], bits, size, big_endian, depth, fill, None)


def _spans(chunks: list[Chunk], origin: int, size: int, gap: int) -> list[tuple[int, int]]:
    """The ranges of the words that hold anything, joined across gaps of up to so many bytes."""
    spans: list[tuple[int, int]] = []
    for address, data in chunks:
        start, end = (address - origin) // size, -((origin - address - len(data)) // size)
        if spans and (start - spans[-1][1]) * size <= gap:
            start, earlier_end = spans.pop()
            end = max(end, earlier_end)
        spans.append((start, end))
    return spans


def _runs(
    spans: list[tuple[int, int]], chunks: list[Chunk], origin: int, size: int, fill: int, name: str
) -> list[tuple[int, bytes]]:
    total = sum([end - start for start, end in spans]) * size
    if total > MOST_BYTES:
        note = Note("a memory map, --origin= or --depth= can make it smaller")
        message = f"the image of '{name}' would hold {total} bytes, and the limit is {MOST_BYTES}"
        raise InputError(message, None, [note])
    runs, pending = [], chunks[::-1]
    for start, end in spans:
        buffer = bytearray([fill]) * ((end - start) * size)
        while pending and pending[-1][0] < origin + end * size:
            address, data = pending.pop()
            offset = address - origin - start * size
            buffer[offset : offset + len(data)] = data
        runs.append((start, bytes(buffer)))
    return runs


def _lanes(contents: Contents) -> dict[str, Contents]:
    """Lane 0 holds the lowest eight bits of each word."""
    size, lanes = contents.word_bytes, {}
    if size == 1:
        raise InputError("byte lanes need words of several bytes, which --word-width= asks for")
    for lane in range((contents.word_bits + 7) // 8):
        offset = size - 1 - lane if contents.big_endian else lane
        lanes[f".{lane}"] = contents._replace(
            runs=[(index, data[offset::size]) for index, data in contents.runs],
            word_bits=8,
            word_bytes=1,
            fill=contents.fill & 0xFF,
        )
    return lanes
