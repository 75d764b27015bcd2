"""Load objects, and resolve each global name to one definition.

All objects come first. Then each name that is still undefined is asked of the libraries, from first
to last, until none is left; so the order of objects and libraries is no matter, and nor are groups.
A plain definition wins over a common one, and that over a weak one. Of the section groups with one
signature, the first is kept. What a script assigns wins over all; what it provides, only over the
runtime. Linear in the symbols that are loaded.
"""

from collections.abc import Container, Sequence
from typing import Final, final

from targetsmith.mc.link.archives import Library
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.link.script.syntax import DOT, SYMBOL, Expression
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import (
    ABSOLUTE,
    COMMON,
    IN_SECTION,
    UNDEFINED,
    ObjectFile,
    Section,
    Symbol,
)
from targetsmith.mc.objects.sections import section_named
from targetsmith.support.errors import InputError, Note, Place

COMMON_SECTION: Final = "COMMON"

_WEAK: Final = 0
_COMMON: Final = 1
_PLAIN: Final = 2


def placed(symbol: Symbol, section: Section | None, value: int) -> Symbol:
    """A copy at another place."""
    copy = Symbol(symbol.name)
    copy.state = ABSOLUTE if section is None else IN_SECTION
    copy.section, copy.value, copy.size = section, value, symbol.size
    copy.binding, copy.visibility, copy.type = symbol.binding, symbol.visibility, symbol.type
    copy.flags = symbol.flags
    return copy


def _strength(symbol: Symbol) -> int:
    if symbol.state == COMMON:
        return _COMMON
    return _WEAK if symbol.binding == elf.WEAK else _PLAIN


@final
class SymbolTable:
    def __init__(
        self, libraries: Sequence[Library], options: LinkOptions, of_layout: Container[str]
    ) -> None:
        """The runtime is not asked for the names that the layout can define."""
        self.files: list[ObjectFile] = []
        self.runtime_files: set[ObjectFile] = set()
        self.definitions: dict[str, Symbol] = {}
        self.discarded: set[Section] = set()
        self.wanted: dict[str, bool] = {}
        """Each name that is referred to, with whether all references are weak."""
        self.scripted: dict[str, Symbol] = {}
        """The definitions whose values the script gives."""
        self.used_by_script: list[str] = []
        self.provided: set[str] = set()
        """The names that a PROVIDE defines, as they are needed and nothing else does."""
        self._libraries = libraries
        self._options = options
        self._of_layout = of_layout
        self._overridden: dict[str, Symbol] = {}
        self._offers: dict[str, Expression] = {}
        self._loaded: set[ObjectFile] = set()
        self._owners: dict[str, ObjectFile] = {}
        self._groups: dict[str, ObjectFile] = {}
        self._pending: list[str] = []
        self._renamed = {name: "__wrap_" + name for name in options.wrapped}
        self._renamed.update({"__real_" + name: name for name in options.wrapped})
        for assignment in options.script.assignments():
            if assignment.is_provided:
                self._offers.setdefault(assignment.name, assignment.value)
            elif assignment.name not in ("", DOT):
                self.scripted[assignment.name] = self.define(assignment.name)

    def load(self, objects: Sequence[ObjectFile], roots: Sequence[str]) -> None:
        """Add these, and whatever they and the `roots` need of the libraries."""
        for name in roots:
            self._want(name, False)
        for file in objects:
            self._add(file)
        for expression in self._options.script.expressions():
            self._want_operands(expression)
        for name in self._pending:
            if name not in self.definitions:
                self._search(name)
        self._pending = []

    def define(self, name: str) -> Symbol:
        """An absolute symbol that no object can replace, whose value the caller sets."""
        symbol = self.definitions[name] = Symbol(name)
        symbol.state, symbol.binding = ABSOLUTE, elf.GLOBAL
        return symbol

    def is_left(self, name: str) -> bool:
        """Whether the program uses a name and leaves its definition to the layout."""
        return name in self.wanted and name not in self.definitions

    def of_objects(self, name: str) -> Symbol | None:
        """The definition that there would be without the script."""
        return self._overridden.get(name) if name in self.scripted else self.definitions.get(name)

    def resolve(self, symbol: Symbol) -> Symbol:
        """What a reference means; itself if nothing defines it."""
        if symbol.binding == elf.LOCAL:
            return symbol
        return self.definitions.get(self.name_of(symbol), symbol)

    def name_of(self, symbol: Symbol) -> str:
        if self._renamed and symbol.state == UNDEFINED:
            return self._renamed.get(symbol.name, symbol.name)
        return symbol.name

    def allocate_commons(self) -> None:
        """In files of their own, each after the one that first declared them, and of its name."""
        added: dict[ObjectFile, ObjectFile] = {}
        for name, symbol in list(self.definitions.items()):
            if symbol.state == COMMON:
                is_local = symbol.type == elf.THREAD_OBJECT
                section = Section(section_named(".tbss" if is_local else ".bss"))
                section.name = section.name if is_local else COMMON_SECTION
                section.zeros, section.alignment = symbol.size, symbol.value
                self.definitions[name] = placed(symbol, section, 0)
                file = added.setdefault(self._owners[name], ObjectFile(self._owners[name].path))
                file.sections.append(section)
                file.symbols.append(self.definitions[name])
        self.files = [each for file in self.files for each in (file, added.get(file)) if each]

    def _search(self, name: str) -> None:
        for library in self._libraries:
            if not (library.is_runtime and (name in self._of_layout or name in self._offers)):
                file = library.object_for(name, self.wanted[name])
                if file is not None:
                    self._add(file)
                    if library.is_runtime:
                        self.runtime_files.add(file)
                    if name in self.definitions:
                        return
        if name in self._offers:
            self.scripted[name] = self.define(name)
            self.provided.add(name)
            self._want_operands(self._offers[name])

    def _want_operands(self, expression: Expression) -> None:
        tested = expression.names("DEFINED")
        for name in expression.names(SYMBOL):
            if name != DOT and name not in tested:
                self.used_by_script.append(name)
                self._want(name, False)

    def _want(self, name: str, is_weak: bool) -> None:
        if name not in self.wanted or (self.wanted[name] and not is_weak):
            self.wanted[name] = is_weak
            self._pending.append(name)

    def _add(self, file: ObjectFile) -> None:
        if file.is_executable:
            raise InputError("an executable cannot be linked again", Place(file.path))
        if file in self._loaded:
            return
        self._loaded.add(file)
        self.files.append(file)
        for section in file.sections:
            if section.group and self._groups.setdefault(section.group, file) is not file:
                self.discarded.add(section)
        for symbol in file.symbols:
            if symbol.binding == elf.LOCAL:
                continue
            if symbol.state == UNDEFINED or symbol.section in self.discarded:
                self._want(self.name_of(symbol), symbol.binding == elf.WEAK)
            else:
                self._offer(symbol, file)

    def _offer(self, symbol: Symbol, file: ObjectFile) -> None:
        name, strength = symbol.name, _strength(symbol)
        earlier = self.definitions.get(name)
        if name in self.provided:
            self.provided.remove(name)
            del self.scripted[name]
            earlier = None
        if name in self.scripted:
            if strength != _COMMON and (strength == _PLAIN or name not in self._overridden):
                self._overridden[name] = symbol
        elif earlier is None or strength > _strength(earlier):
            self.definitions[name], self._owners[name] = symbol, file
        elif strength == _COMMON and earlier.state == COMMON:
            merged = self.definitions[name] = placed(symbol, None, max(symbol.value, earlier.value))
            merged.state, merged.size = COMMON, max(symbol.size, earlier.size)
        elif strength == _PLAIN and name in self._owners and not self._options.allows_duplicates:
            if not (symbol.state == earlier.state == ABSOLUTE and symbol.value == earlier.value):
                note = Note("it is also defined here", Place(self._owners[name].path))
                raise InputError(f"duplicate symbol '{name}'", Place(file.path), [note])
