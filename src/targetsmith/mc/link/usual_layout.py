"""The layout of a program whose script, if it has one, has no SECTIONS.

Code comes first, then constants, and then all that is writable: data, thread-locals and zeroed
data. Code and constants go to the first read-only region of their space, the rest to the first
writable one, and its initial values after the constants. A space without regions is one memory; in
one of a megabyte or more each of the three segments starts on a page, as Linux needs.
"""

from typing import Final, final

from targetsmith.mc.link.frames import FRAME_SECTION, TERMINATOR
from targetsmith.mc.link.layout import ARRAY_BOUNDS, OWN_SYMBOLS, PROGRAM_ENDS, Layout
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.link.outputs import Output, priority, usual_name
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.script.evaluator import aligned
from targetsmith.mc.link.script.syntax import Assignment, RegionStatement
from targetsmith.mc.link.symbols import COMMON_SECTION, SymbolTable
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import ALLOCATE, EXECUTE, NOBITS, PAGE_SIZE, WRITE
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.support.errors import InputError
from targetsmith.target.linking import Region
from targetsmith.target.target import Target

_USUAL_OUTPUTS: Final = (
    SectionHeader(".text", ALLOCATE | EXECUTE),
    SectionHeader(".rodata", ALLOCATE),
    SectionHeader(FRAME_SECTION, ALLOCATE),
    SectionHeader(".gcc_except_table", ALLOCATE),
    SectionHeader(".init_array", ALLOCATE, elf.INIT_ARRAY),
    SectionHeader(".fini_array", ALLOCATE, elf.FINI_ARRAY),
    SectionHeader(".data", ALLOCATE | WRITE),
    SectionHeader(".tdata", ALLOCATE | WRITE),
    SectionHeader(".tbss", ALLOCATE | WRITE, NOBITS),
    SectionHeader(".bss", ALLOCATE | WRITE, NOBITS),
)
"""Thread-locals become ordinary data, as there is one block of them and it stays in place."""
_RANKS: Final = {header.name: rank for rank, header in enumerate(_USUAL_OUTPUTS)}
_MERGED_NAMES: Final = ("text", "rodata", "srodata", "data", "sdata", "bss", "sbss")

_STARTS: Final = {
    ".text": "__executable_start",
    FRAME_SECTION: "__eh_frame_start",
    ".data": "__data_start",
    ".tdata": "__tls_start __tls_base __tdata_start",
    ".tbss": "__bss_start __bss_start__",
}
_ENDS: Final = {
    ".text": "_etext __etext etext",
    FRAME_SECTION: "__eh_frame_end",
    ".tdata": "__data_end __tdata_end _edata __edata edata",
    ".tbss": "__tls_end",
    ".bss": "__bss_end __bss_end__",
}
_BOUNDARIES: Final = ARRAY_BOUNDS | {
    name: (section, table is _ENDS)
    for table in (_STARTS, _ENDS)
    for section, names in table.items()
    for name in names.split()
}
_SOURCES: Final = {"__data_source": ".data", "__tdata_source": ".tdata"}
_DISTANCES: Final = {
    "__data_size": ("__data_start", "__data_end"),
    "__bss_size": ("__bss_start", "__bss_end"),
    "__tls_size": ("__tls_start", "__tls_end"),
    "__tdata_size": ("__tls_start", "__tdata_end"),
    "__tbss_offset": ("__tls_start", "__bss_start"),
    "__tbss_size": ("__bss_start", "__tls_end"),
}
_PAGED_SPACE: Final = 1 << 20


def provided_names(target: Target) -> set[str]:
    """What the linker defines for a program that uses it and does not define it itself."""
    marks = [*_BOUNDARIES, *_SOURCES, *PROGRAM_ENDS, *_DISTANCES]
    return {*marks, *OWN_SYMBOLS, *target.linking.symbols}


@final
class UsualLayout(Layout):
    def __init__(
        self, target: Target, table: SymbolTable, parts: list[Part], options: LinkOptions
    ) -> None:
        """The first of the parts starts the code."""
        super().__init__(target, table, parts, options)
        self._named = self.evaluator.outputs
        self._named.update({header.name: Output(header) for header in _USUAL_OUTPUTS})
        self._ranks = {self._named[name]: rank for name, rank in _RANKS.items()}
        """For each output, the index of the usual one that it is or follows."""
        for part in self.parts:
            output = self._output_for(part)
            output.parts.append(part)
            output.section.alignment = max(output.section.alignment, part.alignment)
            if (
                part is self.parts[0]
                and self._ranks[output] == 0
                and output.section.name != ".text"
            ):
                self._ranks[output] -= ".text" not in self.section_starts
        for name in (".init_array", ".fini_array"):
            self._named[name].parts.sort(key=lambda part: priority(part.section))
        threads = self._named[".tdata"].section
        threads.alignment = max(threads.alignment, self._named[".tbss"].section.alignment)
        self.outputs = sorted(self._named.values(), key=lambda output: self._ranks[output])

    def place_outputs(self) -> None:
        for statement in self.script.statements:
            if isinstance(statement, RegionStatement):
                self.evaluator.declare(statement)
            elif isinstance(statement, Assignment):
                self.evaluator.assign(statement)
        regions = self.regions()
        memories = [self.memory_around(None, is_code) for is_code in (False, True)]
        cursors: dict[Region, int] = {}
        flags: dict[Region, int] = {}
        for output in self.outputs:
            section = output.section
            if not section.flags & ALLOCATE:
                _place(output, 0)
                continue
            is_code, address = bool(section.flags & EXECUTE), self.section_starts.get(section.name)
            if address is not None and not _holds(memories[is_code], address):
                memories[is_code] = self.memory_around(address, is_code)
                if self.target.code_space.holds_data:
                    memories = [memories[is_code]] * 2
            region = output.region = self._region_for(output, regions) or memories[is_code]
            if address is None:
                address = cursors.get(region, region.start)
                is_new_segment = section.flags != flags.get(region, section.flags)
                if is_new_segment and not regions and region.size >= _PAGED_SPACE:
                    address = aligned(address, PAGE_SIZE)
                address = aligned(address, section.alignment)
            _place(output, address)
            cursors[region], flags[region] = output.end(), section.flags
        self._store_in_rom(regions, cursors)

    def _store_in_rom(self, regions: list[Region], cursors: dict[Region, int]) -> None:
        """A RAM's sections keep their distances, for start-up code that copies them as one."""
        offsets: dict[Region, int] = {}
        for output in self.outputs:
            section, ram = output.section, output.region
            rom = self._first(regions, bool(section.flags & EXECUTE), False)
            if rom is not None and ram is not None and ram.writable and section.type != NOBITS:
                least = aligned(cursors.get(rom, rom.start), section.alignment) - section.address
                section.load_offset = offsets[ram] = max(offsets.get(ram, least), least)
                output.load_region, cursors[rom] = rom, output.load_address() + output.size

    def boundary(self, name: str) -> int | None:
        if name in _DISTANCES:
            start, end = _DISTANCES[name]
            return (self.boundary(end) or 0) - (self.boundary(start) or 0)
        if name in _BOUNDARIES:
            output = self._named[_BOUNDARIES[name][0]]
            return output.end() if _BOUNDARIES[name][1] else output.section.address
        if name in _SOURCES:
            return self._named[_SOURCES[name]].load_address()
        if name in PROGRAM_ENDS:
            return self.heap.section.address
        section, offset = self.target.linking.symbols.get(name, ("", 0))
        return self._named[section].section.address + offset if section in self._named else None

    def variables_region(self) -> Region:
        region = self._named[".bss"].region
        assert region is not None
        return region

    def _region_for(self, output: Output, regions: list[Region]) -> Region | None:
        """None in a space that has no regions."""
        section = output.section
        start = self.section_starts.get(section.name)
        for region in regions:
            if start is not None and _holds(region, start):
                return region
        for region in regions if section.name not in _RANKS else []:
            if section.name.removeprefix(".").partition(".")[0] == region.name:
                return region
        is_code, writable = bool(section.flags & EXECUTE), bool(section.flags & WRITE)
        found = self._first(regions, is_code, writable)
        if found is None and writable and self._first(regions, is_code, False):
            raise InputError("no region of the memory map is writable", self.target.place)
        return found or self._first(regions, is_code, True)

    def _first(self, regions: list[Region], is_code: bool, writable: bool) -> Region | None:
        code = self.target.code_space
        for region in regions:
            if region.writable == writable:
                if code.holds_data or code.holds(region.start) == is_code:
                    return region
        return None

    def _output_for(self, part: Part) -> Output:
        """A section with a name of its own keeps it, and follows the usual one of its kind."""
        section = part.section
        name, header, rank = section.name, SectionHeader(section.name, 0), len(_USUAL_OUTPUTS)
        if section.flags & ALLOCATE:
            usual = usual_name(section)
            is_merged = name.startswith(".") and name[1:].partition(".")[0] in _MERGED_NAMES
            if is_merged or name == COMMON_SECTION or usual[1:] not in _MERGED_NAMES:
                return self._named[usual]
            header, rank = _USUAL_OUTPUTS[_RANKS[usual]]._replace(name=name), _RANKS[usual]
        if name not in self._named:
            self._named[name] = Output(header)
            self._ranks[self._named[name]] = rank
        output = self._named[name]
        if max(self._ranks[output], 0) != rank:
            _widen(output, header, part)
            self._ranks[output] = _RANKS[".data"]
        return output


def _holds(region: Region, address: int) -> bool:
    return region.start <= address < region.start + region.size


def _place(output: Output, address: int) -> None:
    output.section.address = address
    for part in output.parts:
        address += -address % part.alignment
        part.address = address
        address += part.size
    output.size = address - output.section.address
    if output.size and output.section.name == FRAME_SECTION:
        output.size += len(TERMINATOR)


def _widen(output: Output, header: SectionHeader, part: Part) -> None:
    """Let a section of the user's own hold both constants and variables, or bytes and zeros."""
    flags = output.section.flags | header.flags
    if (
        header.name in _RANKS
        or flags != ALLOCATE | WRITE
        or not output.section.flags & header.flags
    ):
        raise part.error(0, "the flags are not those of the other sections of this name")
    output.section.flags, output.section.type = flags, elf.PROGBITS
