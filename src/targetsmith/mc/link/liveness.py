"""Which sections the program reaches, and which names it reaches in vain.

The roots are the entry point, what the options name or a script keeps, retained sections, and the
init and fini arrays unless the script has charge of them; without garbage collection, also every
section that is not the runtime's. A live section keeps those that it refers to, the others of its
group, and its call frame records. `__start_x` and `__stop_x` keep the sections named `x`. Linear in
the relocations.
"""

from collections.abc import Container
from typing import Final, final

from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.mc.link.frames import FRAME_SECTION, FrameRecord, cut_dead_records, read_records
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.link.outputs import bounded_section
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.symbols import SymbolTable
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import UNDEFINED, Relocation, Section
from targetsmith.support.errors import InputError, Note

_ARRAYS: Final = (elf.INIT_ARRAY, elf.FINI_ARRAY, elf.PREINIT_ARRAY)
_KEPT_NAMES: Final = (".init", ".fini")
_EXCLUDED: Final = 0x80000000
_MAX_REPORTED: Final = 20
_LONGEST_SUGGESTED: Final = 100


def live_parts(
    table: SymbolTable,
    roots: list[Section | None],
    provided: Container[str],
    options: LinkOptions,
    order: ByteOrder,
) -> dict[Section, Part]:
    """In the order of the input, those that are not loaded included."""
    search = _Search(table, provided, order)
    keeps_arrays = options.script.sections_start is None or table.is_left("__init_array_start")
    for section, part in search.parts.items():
        is_collected = options.collects_garbage or part.file in table.runtime_files
        is_array = section.type in _ARRAYS or section.name in _KEPT_NAMES
        is_retained = section.type == elf.NOTE or section.flags & elf.RETAIN
        if not is_collected or is_retained or (is_array and keeps_arrays):
            search.keep(section)
    for root in roots:
        search.keep(root)
    search.finish()
    return {
        section: part
        for section, part in search.parts.items()
        if section in search.live or _is_carried(section, options)
    }


def _is_carried(section: Section, options: LinkOptions) -> bool:
    """Whether it is one of those that are not loaded, but stay in the file."""
    if section.flags & (elf.ALLOCATE | _EXCLUDED) or section.type != elf.PROGBITS:
        return False
    return options.keeps_debug if section.name.startswith(".debug") else section.name != ".comment"


@final
class _Search:
    def __init__(self, table: SymbolTable, provided: Container[str], order: ByteOrder) -> None:
        self.parts: dict[Section, Part] = {}
        self.live: set[Section] = set()
        self._table = table
        self._provided = provided
        self._order = order
        self._pending: list[Part] = []
        self._named: dict[str, list[Section]] = {}
        self._groups: dict[str, list[Section]] = {}
        self._records: dict[Part, list[FrameRecord]] = {}
        self._frames: dict[Section | None, list[FrameRecord]] = {}
        self._missing: dict[str, tuple[Part, int]] = {}
        for file in table.files:
            for section in file.sections:
                if section not in table.discarded:
                    self._add(Part(file, section))

    def keep(self, section: Section | None) -> None:
        if section is not None and section not in self.live and section in self.parts:
            if section.flags & elf.ALLOCATE:
                self.live.add(section)
                self._pending.append(self.parts[section])

    def finish(self) -> None:
        for part in self._pending:
            self._follow(part, part.relocations)
            for section in self._groups.pop(part.section.group, []):
                self.keep(section)
            for record in self._frames.get(part.section, []):
                for each in (record, record.common):
                    if each is not None and not each.is_live:
                        each.is_live = True
                        self._follow(each.part, each.relocations)
        if self._missing:
            raise self._undefined()
        for part, records in self._records.items():
            cut_dead_records(part, records, self._order)

    def _add(self, part: Part) -> None:
        section = part.section
        self.parts[section] = part
        if section.name == FRAME_SECTION and section.flags & elf.ALLOCATE:
            self.live.add(section)
            self._records[part] = read_records(part, self._order)
            for record in self._records[part]:
                self._frames.setdefault(record.function, []).append(record)
        elif section.flags & elf.ALLOCATE:
            self._named.setdefault(section.name, []).append(section)
            if section.group:
                self._groups.setdefault(section.group, []).append(section)

    def _follow(self, part: Part, relocations: list[Relocation]) -> None:
        for relocation in relocations:
            symbol = self._table.resolve(relocation.symbol)
            if symbol.state == UNDEFINED:
                name = self._table.name_of(symbol)
                bounded = bounded_section(name)
                if bounded in self._named:
                    for section in self._named[bounded]:
                        self.keep(section)
                    self._named[bounded] = []
                elif symbol.binding != elf.WEAK and name not in self._provided:
                    self._missing.setdefault(name, (part, relocation.offset))
            elif symbol.section in self._table.discarded:
                if not part.section.name.startswith(".gcc_except_table"):
                    name = symbol.name or (symbol.section.name if symbol.section else "")
                    message = f"'{name}' lies in a discarded section, but is used"
                    raise part.error(relocation.offset, message)
            else:
                self.keep(symbol.section)

    def _undefined(self) -> InputError:
        from difflib import get_close_matches

        names = list(self._missing)
        notes = [
            self._missing[name][0].note(self._missing[name][1], f"undefined symbol '{name}', used")
            for name in names[:_MAX_REPORTED]
        ]
        if len(names) > _MAX_REPORTED:
            notes.append(Note(f"{len(names) - _MAX_REPORTED} more symbols are undefined"))
        known = [name for name in self._table.definitions if len(name) < _LONGEST_SUGGESTED]
        for close in get_close_matches(names[0][:_LONGEST_SUGGESTED], known, 1, 0.8):
            notes.insert(1, Note(f"did you mean '{close}'?"))
        return InputError(notes[0].message, notes[0].place, notes[1:])
