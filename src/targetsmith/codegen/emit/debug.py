"""Source lines, and the compile unit that names each function and each call inlined in it.

All functions of a module share one unit, as an object has one line table. Code without a line of
its own counts as part of the line before it.
"""

from typing import Final, final

from targetsmith.ir.debug import CompileUnit, File, Location, Subprogram
from targetsmith.ir.values import Module
from targetsmith.mc.dwarf import entries, units
from targetsmith.mc.dwarf.entries import SourceFile, SourceLine
from targetsmith.mc.dwarf.units import Item
from targetsmith.mc.streamer import Streamer
from targetsmith.target.target import Target

_LANGUAGES: Final = {
    "C89": 0x01, "C": 0x02, "C_plus_plus": 0x04, "C99": 0x0C, "C_plus_plus_03": 0x19,
    "C_plus_plus_11": 0x1A, "Rust": 0x1C, "C11": 0x1D, "C_plus_plus_14": 0x21, "Zig": 0x27,
    "C_plus_plus_17": 0x2A, "C_plus_plus_20": 0x2B, "C17": 0x2C,
}  # fmt: skip


@final
class _Scope:
    """A function, or a call that was inlined in another scope."""

    def __init__(self, item: Item, parent: "_Scope | None") -> None:
        self.item = item
        self.parent = parent
        self.depth: int = 0 if parent is None else parent.depth + 1
        self.start = ""
        """Of the piece of its code that is being emitted."""


@final
class DebugWriter:
    """It emits nothing for functions without debug information."""

    def __init__(self, module: Module, target: Target, streamer: Streamer) -> None:
        self._target = target
        self._streamer = streamer
        self._version = 5 if module.flags.get("Dwarf Version") == 5 else 4
        self._unit: CompileUnit | None = None
        self._files: dict[str, int] = {}
        self._functions: list[Item] = []
        self._origins: dict[Subprogram, Item] = {}
        """What all inlined copies of a function share."""
        self._function: _Scope | None = None
        self._scope: _Scope | None = None
        self._calls: dict[Location, _Scope] = {}
        self._location: Location | None = None
        self._line = SourceLine(0, 0)

    def begin_function(self, subprogram: Subprogram | None) -> None:
        """Just after the function's label."""
        if subprogram is None:
            return
        if self._unit is None:
            self._unit = subprogram.unit
            self._file(subprogram.unit.file)
        self._function = self._scope = _Scope(self._describe(subprogram), None)
        self._function.start = self._streamer.here()
        self._calls, self._location = {}, None
        self._line = SourceLine(self._file(subprogram.file), subprogram.body_line)
        self._streamer.debug(self._line)

    def line(self, location: Location | None) -> None:
        """Before an instruction. The first that has a line ends the prologue."""
        function, last = self._function, self._line
        if function is None or location is None or location is self._location or not location.line:
            return
        self._enter(self._scope_of(location, function))
        line = SourceLine(self._file(location.file), location.line, location.column)
        if self._location is None:
            line.flags |= entries.PROLOGUE_END
        elif line.file == last.file and line.line == last.line:
            line.flags = 0
        if line.flags or line.column != last.column:
            self._streamer.debug(line)
        self._location, self._line = location, line

    def end_function(self) -> None:
        """Just after its last instruction."""
        if self._function is not None:
            self._enter(None)
            self._functions.append(self._function.item)
            self._function = None

    def finish(self) -> None:
        if self._unit is None:
            return
        unit = Item(units.COMPILE_UNIT)
        unit.string(units.PRODUCER, self._unit.producer)
        language = _LANGUAGES.get(self._unit.language.removeprefix("DW_LANG_"))
        if language is not None:
            unit.number(units.LANGUAGE, language)
        unit.string(units.NAME, self._unit.file.name)
        unit.string(units.COMPILATION_DIRECTORY, self._unit.file.directory)
        unit.children = [*self._origins.values(), *self._functions]
        unit.ranges = [function.ranges[0] for function in self._functions]
        units.write_unit(unit, self._version, self._target, self._streamer)

    def _file(self, file: File) -> int:
        number = self._files.get(file.path)
        if number is None:
            is_new = self._version == 5
            number = self._files[file.path] = len(self._files) + (not is_new)
            directory = "" if number and file.name.startswith("/") else file.directory
            md5 = file.md5 if is_new else None
            self._streamer.debug(SourceFile(number, directory, file.name, md5))
        return number

    def _describe(self, subprogram: Subprogram) -> Item:
        item = Item(units.SUBPROGRAM)
        item.string(units.NAME, subprogram.name)
        item.string(units.LINKAGE_NAME, subprogram.linkage_name)
        item.number(units.DECLARATION_FILE, self._file(subprogram.file))
        item.number(units.DECLARATION_LINE, subprogram.line)
        if subprogram.is_external:
            item.flag(units.EXTERNAL)
        return item

    def _scope_of(self, location: Location, function: _Scope) -> _Scope:
        new_calls: list[tuple[Subprogram, Location]] = []
        call = location.inlined_at
        while call is not None and call not in self._calls:
            new_calls.append((location.subprogram, call))
            location, call = call, call.inlined_at
        scope = function if call is None else self._calls[call]
        for callee, site in reversed(new_calls):
            item = self._inlined(callee, site)
            scope.item.children.append(item)
            scope = self._calls[site] = _Scope(item, scope)
        return scope

    def _inlined(self, callee: Subprogram, call: Location) -> Item:
        origin = self._origins.get(callee)
        if origin is None:
            origin = self._origins[callee] = self._describe(callee)
            origin.number(units.INLINE, 1)
        item = Item(units.INLINED_SUBROUTINE)
        item.refer(units.ABSTRACT_ORIGIN, origin)
        item.number(units.CALL_FILE, self._file(call.file))
        item.number(units.CALL_LINE, call.line)
        item.number(units.CALL_COLUMN, call.column)
        return item

    def _enter(self, scope: _Scope | None) -> None:
        """End the pieces of the scopes that the code leaves, and start those that it enters."""
        left, self._scope = self._scope, scope
        label = "" if left is scope else self._streamer.here()
        while left is not scope:
            if left is not None and (scope is None or left.depth >= scope.depth):
                left.item.ranges.append((left.start, label))
                left = left.parent
            elif scope is not None:
                scope.start = label
                scope = scope.parent
