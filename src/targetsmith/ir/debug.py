"""Debug information: where code comes from, and the names of its variables.

Each node of metadata becomes one object, on first use, so these objects compare with `is`.
"""

import os
import re
from typing import Final, final

from targetsmith.ir.metadata import MetadataTable, Node, integer_of

_MD5: Final = re.compile(r"[0-9a-fA-F]{32}")
_BLOCKS: Final = ("DILexicalBlock", "DILexicalBlockFile")
_FRAGMENT: Final = "DW_OP_LLVM_fragment"


@final
class File:
    def __init__(self, node: Node) -> None:
        self.directory = node.string("directory")
        self.name = node.string("filename") or "<unknown>"
        self.path = os.path.join(self.directory, self.name)
        checksum = node.string("checksum")
        is_md5 = node.field("checksumkind") == "CSK_MD5" and _MD5.fullmatch(checksum) is not None
        self.md5 = int(checksum, 16) if is_md5 else None


@final
class CompileUnit:
    def __init__(self, node: Node, file: File) -> None:
        self.file = file
        self.producer = node.string("producer")
        self.language = node.field("language")
        """As in `DW_LANG_C11`."""


@final
class Subprogram:
    """A function of the source."""

    def __init__(self, node: Node, file: File, unit: CompileUnit) -> None:
        self.name = node.string("name")
        self.linkage_name = node.string("linkageName")
        self.file = file
        self.line = node.number("line")
        self.body_line = node.number("scopeLine") or self.line
        self.is_external = "DISPFlagLocalToUnit" not in node.field("spFlags")
        self.unit = unit


@final
class Location:
    """Line 0 stands for code that belongs to no one line."""

    def __init__(self, subprogram: Subprogram, file: File, line: int, column: int) -> None:
        self.subprogram = subprogram
        self.file = file
        self.line = line
        self.column = column
        self.inlined_at: Location | None = None
        """The call that `subprogram` took the place of."""


@final
class Variable:
    def __init__(self, name: str, subprogram: Subprogram) -> None:
        self.name = name
        self.subprogram = subprogram


@final
class Computation:
    """How a variable follows from a value."""

    def __init__(self, items: list[str]) -> None:
        is_part = len(items) >= 3 and items[-3] == _FRAGMENT
        self.operations = items[:-3] if is_part else items
        """DWARF's operations and their operands; none if the variable is just the value."""
        self.first_bit = (integer_of(items[-2]) or 0) if is_part else 0
        self.bits = (integer_of(items[-1]) or 0) if is_part else 0
        """Of the part of the variable that is meant, or 0 for all of it."""


@final
class DebugReader:
    """Each method takes a reference to metadata, and gives None for one of the wrong kind."""

    def __init__(self, table: MetadataTable) -> None:
        self._table = table
        self._files: dict[Node, File] = {}
        self._units: dict[Node, CompileUnit] = {}
        self._subprograms: dict[Node, Subprogram | None] = {}
        self._locations: dict[str, Location | None] = {}
        self._variables: dict[Node, Variable] = {}

    def subprogram(self, reference: str) -> Subprogram | None:
        """The one that a scope is, or lies in."""
        node = self._table.node(reference)
        blocks: list[Node] = []
        while node not in self._subprograms and node.kind in _BLOCKS:
            self._subprograms[node] = None
            blocks.append(node)
            node = self._table.node(node.field("scope"))
        if node not in self._subprograms:
            unit = self._unit(node.field("unit")) if node.kind == "DISubprogram" else None
            self._subprograms[node] = unit and Subprogram(node, self._file(node, unit.file), unit)
        for block in blocks:
            self._subprograms[block] = self._subprograms[node]
        return self._subprograms[node]

    def location(self, reference: str) -> Location | None:
        locations = self._locations
        unread: list[str] = []
        while reference not in locations:
            locations[reference] = None
            unread.append(reference)
            reference = self._table.node(reference).field("inlinedAt")
        location = locations[reference]
        for reference in reversed(unread):
            location = locations[reference] = self._location(self._table.node(reference), location)
        return location

    def variable(self, reference: str) -> Variable | None:
        node = self._table.node(reference)
        if node not in self._variables and node.kind == "DILocalVariable":
            subprogram = self.subprogram(node.field("scope"))
            if subprogram is not None and node.string("name"):
                self._variables[node] = Variable(node.string("name"), subprogram)
        return self._variables.get(node)

    def computation(self, reference: str) -> Computation:
        return Computation(self._table.node(reference).items)

    def _location(self, node: Node, inlined_at: Location | None) -> Location | None:
        subprogram = self.subprogram(node.field("scope")) if node.kind == "DILocation" else None
        if subprogram is None:
            return None
        file = self._file(self._table.node(node.field("scope")), subprogram.file)
        location = Location(subprogram, file, node.number("line"), node.number("column") & 0xFFFF)
        location.inlined_at = inlined_at
        return location

    def _file(self, owner: Node, otherwise: File) -> File:
        node = self._table.node(owner.field("file"))
        if node.kind == "DIFile" and node not in self._files:
            self._files[node] = File(node)
        return self._files.get(node, otherwise)

    def _unit(self, reference: str) -> CompileUnit | None:
        node = self._table.node(reference)
        is_wanted = node.kind == "DICompileUnit" and node.field("emissionKind") != "NoDebug"
        if is_wanted and node not in self._units:
            self._units[node] = CompileUnit(node, self._file(node, File(node)))
        return self._units.get(node)
