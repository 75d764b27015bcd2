"""Libraries: whatever gives the linker an object when it wants a name. Archives are the usual kind.

An archive may be GNU's, BSD's or thin. A member is read as ELF only when it is wanted, unless
the archive has no index.
"""

import os
from typing import Final, NamedTuple, Protocol, final

from targetsmith.mc.objects.elf import is_elf
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import ObjectFile
from targetsmith.support.errors import InputError, Place
from targetsmith.support.files import read_bytes
from targetsmith.target.target import Target

_MAGIC: Final = b"!<arch>\n"
_THIN_MAGIC: Final = b"!<thin>\n"
_HEADER_SIZE: Final = 60
_LONGEST_NAME: Final = 4096
_INDEX_WORDS: Final = {b"/": 4, b"/SYM64/": 8}


class Library(Protocol):
    is_runtime: bool
    """Whether what the program does not reach of its objects is always left out."""

    def object_for(self, name: str, is_weak: bool) -> ObjectFile | None:
        """An object that defines a name, to which there may be only weak references."""


class _Member(NamedTuple):
    name: str
    start: int
    size: int


def is_archive(data: bytes) -> bool:
    return data.startswith((_MAGIC, _THIN_MAGIC))


def archive_members(data: bytes, path: str) -> list[tuple[str, bytes]]:
    """The name and the contents of each."""
    table = _Table(data, path)
    return [(member.name, table.contents(member)) for member in table.members.values()]


@final
class Archive:
    def __init__(self, data: bytes, path: str, target: Target) -> None:
        self.is_runtime = False
        self._table = _Table(data, path)
        self._target = target
        self._objects: dict[int, ObjectFile] = {}
        self._index = self._table.index
        if not self._table.has_index:
            for offset, member in self._table.members.items():
                if is_elf(self._table.contents(member)):
                    for name in self._object(offset).defined_names():
                        self._index.setdefault(name, offset)

    def object_for(self, name: str, is_weak: bool) -> ObjectFile | None:
        return self._object(self._index[name]) if name in self._index and not is_weak else None

    def defines_nothing(self) -> bool:
        return not self._index

    def opened(self) -> list[ObjectFile]:
        """The members that have been read, in the archive's order."""
        return [self._objects[offset] for offset in sorted(self._objects)]

    def objects(self) -> list[ObjectFile]:
        return [self._object(offset) for offset in self._table.members]

    def _object(self, offset: int) -> ObjectFile:
        if offset not in self._objects:
            member = self._table.members.get(offset)
            if member is None:
                raise self._table.damaged("its index names a member that it lacks")
            path = f"{self._table.path}({member.name})"
            self._objects[offset] = read_elf(self._table.contents(member), path, self._target)
        return self._objects[offset]


@final
class _Table:
    """Members are known by the offsets of their headers."""

    def __init__(self, data: bytes, path: str) -> None:
        self.path = path
        self.members: dict[int, _Member] = {}
        self.index: dict[str, int] = {}
        self.has_index = False
        self._data = data
        self._is_thin = data.startswith(_THIN_MAGIC)
        self._long_names = b""
        offset = len(_MAGIC)
        while offset < len(data):
            offset = self._read_member(offset)
            offset += offset % 2

    def contents(self, member: _Member) -> bytes:
        if not self._is_thin:
            return self._data[member.start : member.start + member.size]
        path = os.path.join(os.path.dirname(self.path), member.name)
        if not os.path.isfile(path):
            raise InputError(f"the archive's member '{member.name}' is no file", Place(self.path))
        return read_bytes(path)

    def damaged(self, reason: str) -> InputError:
        return InputError(f"the archive is damaged: {reason}", Place(self.path))

    def _read_member(self, offset: int) -> int:
        """Gives the offset after it."""
        start = offset + _HEADER_SIZE
        header = self._data[offset:start]
        if header[_HEADER_SIZE - 2 :] != b"`\n":
            raise self.damaged(f"there is no member's header at byte {offset}")
        name, size = header[:16].rstrip(), self._number(header[48:58])
        is_table = name in _INDEX_WORDS or name == b"//"
        end = start if self._is_thin and not is_table else start + size
        if end > len(self._data):
            raise self.damaged("it ends within a member")
        if name == b"//":
            self._long_names = self._data[start:end]
        elif is_table:
            self._read_index(self._data[start:end], _INDEX_WORDS[name])
        else:
            if name.startswith(b"#1/"):
                length = min(self._number(name[3:]), end - start)
                name, start = self._data[start : start + length].rstrip(b"\0"), start + length
            elif name.startswith(b"/"):
                at = self._number(name[1:].rstrip(b"/"))
                name = self._long_names[at : at + _LONGEST_NAME].partition(b"\n")[0]
            if not name.startswith(b"__.SYMDEF"):
                self.members[offset] = _Member(_text(name.rstrip(b"/")), start, end - start)
        return end

    def _number(self, field: bytes) -> int:
        if not field.strip().isdigit():
            raise self.damaged(f"'{field.decode('latin-1').strip()}' is no number")
        return int(field.decode())

    def _read_index(self, data: bytes, word: int) -> None:
        self.has_index = True
        count = int.from_bytes(data[:word], "big")
        names = data[word * (count + 1) :].split(b"\0") if count < len(data) else []
        if len(names) < count:
            raise self.damaged("its index is cut short")
        for number in range(count):
            offset = int.from_bytes(data[word * (number + 1) : word * (number + 2)], "big")
            self.index.setdefault(_text(names[number]), offset)


def _text(name: bytes) -> str:
    return name.decode("utf-8", "surrogateescape")
