"""Gather the parts into output sections, and give each its address.

From the start of the memory space come code, constants, and then all that is writable: data,
thread-locals, zeroed data and the heap. The heap ends where the stack's share of the space begins.
In a space of a megabyte or more each of the three segments starts on a page, as Linux needs.

The other stages know only the parts' addresses, `outputs`, `value_of` and `segments`.
"""

from collections.abc import Container, Iterable
from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.elf import PAGE_SIZE
from targetsmith.mc.link.frames import FRAME_SECTION, TERMINATOR
from targetsmith.mc.link.parts import Part
from targetsmith.mc.objects import Section, Segment
from targetsmith.mc.streamer import ALLOCATE, EXECUTE, NOBITS, WRITE, SectionHeader
from targetsmith.support.errors import InputError
from targetsmith.target.model import MemorySpace
from targetsmith.target.target import Target

_USUAL_OUTPUTS: Final = (
    SectionHeader(".text", ALLOCATE | EXECUTE),
    SectionHeader(".rodata", ALLOCATE),
    SectionHeader(FRAME_SECTION, ALLOCATE),
    SectionHeader(".gcc_except_table", ALLOCATE),
    SectionHeader(".init_array", ALLOCATE, streamer.INIT_ARRAY),
    SectionHeader(".fini_array", ALLOCATE, streamer.FINI_ARRAY),
    SectionHeader(".data", ALLOCATE | WRITE),
    SectionHeader(".tdata", ALLOCATE | WRITE),
    SectionHeader(".tbss", ALLOCATE | WRITE, NOBITS),
    SectionHeader(".bss", ALLOCATE | WRITE, NOBITS),
    SectionHeader(".heap", ALLOCATE | WRITE, NOBITS),
)
"""Thread-locals become ordinary data, as there is one block of them and it stays in place."""
_MERGED_NAMES: Final = ("text", "rodata", "srodata", "data", "sdata", "bss", "sbss")

_STARTS: Final = {
    ".text": "__executable_start",
    FRAME_SECTION: "__eh_frame_start",
    ".init_array": "__init_array_start __preinit_array_start __preinit_array_end",
    ".fini_array": "__fini_array_start",
    ".data": "__data_start __data_source",
    ".tdata": "__tls_start __tls_base __tdata_start __tdata_source",
    ".tbss": "__bss_start __bss_start__",
    ".heap": "__heap_start _end __end end",
}
_ENDS: Final = {
    ".text": "_etext __etext etext",
    FRAME_SECTION: "__eh_frame_end",
    ".init_array": "__init_array_end",
    ".fini_array": "__fini_array_end",
    ".tdata": "__data_end __tdata_end _edata __edata edata",
    ".tbss": "__tls_end",
    ".bss": "__bss_end __bss_end__",
    ".heap": "__stack",
}
_BOUNDARIES: Final = {
    name: (section, table is _ENDS)
    for table in (_STARTS, _ENDS)
    for section, names in table.items()
    for name in names.split()
}
_DISTANCES: Final = {
    "__data_size": ("__data_start", "__data_end"),
    "__bss_size": ("__bss_start", "__bss_end"),
    "__tls_size": ("__tls_start", "__tls_end"),
    "__tdata_size": ("__tls_start", "__tdata_end"),
    "__tbss_offset": ("__tls_start", "__bss_start"),
    "__tbss_size": ("__bss_start", "__tls_end"),
}
_HEAP_USERS: Final = ("__heap_start", "__heap_end", "__stack", "_end", "__end", "end")

_PAGED_SPACE: Final = 1 << 20
_HEAP_ALIGNMENT: Final = 16
_DEFAULT_PRIORITY: Final = 65536


def provided_names(target: Target) -> set[str]:
    """What the linker defines for a program that uses it and does not define it itself."""
    return {*_BOUNDARIES, *_DISTANCES, "__heap_end", *target.linking.symbols}


def bounded_section(name: str) -> str:
    """For `__start_x` or `__stop_x`, the name `x`; else nothing."""
    rest = name.partition("__start_" if name.startswith("__start_") else "__stop_")
    return rest[2] if not rest[0] and rest[2].isidentifier() else ""


def _usual_name(section: Section) -> str:
    """The usual output section for one of this kind."""
    has_bytes = section.type != NOBITS
    if section.type in (streamer.INIT_ARRAY, streamer.PREINIT_ARRAY):
        return ".init_array"
    if section.type == streamer.FINI_ARRAY:
        return ".fini_array"
    if section.name == FRAME_SECTION:
        return FRAME_SECTION
    if section.name.startswith(".gcc_except_table"):
        return ".gcc_except_table"
    if section.flags & EXECUTE:
        return ".text"
    if section.flags & streamer.THREAD_LOCAL:
        return ".tdata" if has_bytes else ".tbss"
    if section.flags & WRITE:
        return ".data" if has_bytes else ".bss"
    return ".rodata"


def _priority(part: Part) -> int:
    if part.section.type == streamer.PREINIT_ARRAY:
        return -1
    suffix = part.section.name.rpartition(".")[2]
    is_number = suffix.isascii() and suffix.isdigit() and len(suffix) < 10
    return int(suffix) if is_number else _DEFAULT_PRIORITY


def memory_space(target: Target) -> MemorySpace:
    for space in target.spaces:
        if space.holds_code and space.holds_data:
            return space
    if target.spaces:
        raise InputError("linking for separate code and data spaces is unsupported", target.place)
    raise InputError("cannot link: no MemorySpace record says where programs go", target.place)


@final
class Output:
    def __init__(self, header: SectionHeader, rank: int) -> None:
        self.section = Section(header)
        self.rank = rank
        """The index of the usual section that it is or follows."""
        self.parts: list[Part] = []
        self.size = 0

    def end(self) -> int:
        return self.section.address + self.size

    def place(self, address: int) -> None:
        self.section.address = address
        for part in self.parts:
            address += -address % part.alignment
            part.address = address
            address += part.size
        self.size = address - self.section.address
        if self.size and self.section.name == FRAME_SECTION:
            self.size += len(TERMINATOR)


@final
class Layout:
    def __init__(
        self, target: Target, parts: Iterable[Part], starts: dict[str, int], used: Container[str]
    ) -> None:
        """`starts` fixes the addresses of some output sections. `used` are undefined names."""
        self._target = target
        self._space = memory_space(target)
        self._starts = starts
        self._has_heap = any(name in used for name in _HEAP_USERS)
        self._stack_size = self._space.stack_size if "__stack" in used else 0
        self._named = {each.name: Output(each, n) for n, each in enumerate(_USUAL_OUTPUTS)}
        for part in parts:
            output = self._output_for(part)
            output.parts.append(part)
            output.section.alignment = max(output.section.alignment, part.alignment)
        for name in (".init_array", ".fini_array"):
            self._named[name].parts.sort(key=_priority)
        self._named[".heap"].section.alignment = _HEAP_ALIGNMENT
        threads = self._named[".tdata"].section
        threads.alignment = max(threads.alignment, self._named[".tbss"].section.alignment)
        self.outputs = sorted(self._named.values(), key=lambda output: output.rank)
        self._loaded = [each for each in self.outputs if each.section.flags & ALLOCATE]
        self._limit = 0

    def place(self) -> None:
        """Give out addresses, by the parts' present sizes."""
        space = self._space
        page_size = PAGE_SIZE if space.size >= _PAGED_SPACE else 1
        address, flags = space.start, ALLOCATE | EXECUTE
        self._limit = space.start + space.size - space.stack_size
        for output in self.outputs:
            section = output.section
            if not section.flags & ALLOCATE:
                output.place(0)
                continue
            if section.name in self._starts:
                address = self._starts[section.name]
                if not space.start <= address < space.start + space.size:
                    self._limit = address + space.size - space.stack_size
                    self._limit = min(self._limit, (1 << self._target.pointer_bits) - 1)
            else:
                is_new_segment = (section.flags ^ flags) & (WRITE | EXECUTE)
                address += -address % page_size if is_new_segment and address > space.start else 0
                address += -address % section.alignment
            output.place(address)
            address, flags = output.end(), section.flags

    def finish(self) -> None:
        """Check that the program fits, and give the heap what is left."""
        heap = self._named[".heap"]
        if heap.section.address + self._stack_size > self._limit:
            start, stack = self._loaded[0].section.address, self._space.stack_size
            sizes = ", ".join([f"{o.section.name} {o.size}" for o in self._loaded if o.size])
            raise InputError(
                f"the program needs {heap.section.address - start} bytes ({sizes}), but the memory "
                f"space has {self._limit - start} beside its stack of {stack}"
            )
        heap.size = self._limit - heap.section.address if self._has_heap else 0
        below: Output | None = None
        for output in self._by_address():
            name = output.section.name
            if below is not None and output.section.address < below.end():
                raise InputError(f"the sections {below.section.name} and {name} overlap")
            if output.end() > 1 << self._target.pointer_bits:
                raise InputError(f"the section {name} ends beyond the last address")
            below = output

    def value_of(self, name: str) -> int | None:
        """Of a symbol that the linker provides."""
        if name in _DISTANCES:
            start, end = _DISTANCES[name]
            return self._boundary(end) - self._boundary(start)
        if name == "__heap_end":
            return self._named[".heap"].end() - self._stack_size
        if name in _BOUNDARIES:
            return self._boundary(name)
        section, offset = self._target.linking.symbols.get(name, (bounded_section(name), 0))
        output = self._named.get(section)
        if not section or output is None:
            return None
        return output.end() if name.startswith("__stop_") else output.section.address + offset

    def thread_block(self) -> int:
        return self._named[".tdata"].section.address

    def segments(self) -> list[Segment]:
        """To be called once the output sections have their contents."""
        runs: list[list[Section]] = []
        for output in self._by_address():
            section = output.section
            if runs and section.name not in self._starts and _continues(runs[-1][-1], section):
                runs[-1].append(section)
            else:
                runs.append([section])
        return [_segment(run) for run in runs]

    def _by_address(self) -> list[Output]:
        return sorted([o for o in self._loaded if o.size], key=lambda o: o.section.address)

    def _boundary(self, name: str) -> int:
        section, is_end = _BOUNDARIES[name]
        return self._named[section].end() if is_end else self._named[section].section.address

    def _output_for(self, part: Part) -> Output:
        """A section with a name of its own keeps it, and follows the usual one of its kind."""
        section = part.section
        name, header, rank = section.name, SectionHeader(section.name, 0), len(_USUAL_OUTPUTS)
        if section.flags & ALLOCATE:
            usual = self._named[_usual_name(section)]
            is_merged = name.startswith(".") and name[1:].partition(".")[0] in _MERGED_NAMES
            if is_merged or usual.section.name[1:] not in _MERGED_NAMES:
                return usual
            header, rank = _USUAL_OUTPUTS[usual.rank]._replace(name=name), usual.rank
        output = self._named.setdefault(name, Output(header, rank))
        if output.rank != rank:
            _widen(output, header, part)
        return output


def _widen(output: Output, header: SectionHeader, part: Part) -> None:
    """Let a section of the user's own hold both constants and variables, or bytes and zeros."""
    flags = output.section.flags | header.flags
    is_usual = any(each.name == header.name for each in _USUAL_OUTPUTS)
    if is_usual or flags != ALLOCATE | WRITE or not output.section.flags & header.flags:
        raise part.error(0, "the flags are not those of the other sections of this name")
    output.section.flags, output.section.type = flags, streamer.PROGBITS
    output.rank = [each.name for each in _USUAL_OUTPUTS].index(".data")


def _continues(last: Section, section: Section) -> bool:
    gap = section.address - last.address - last.size()
    return last.flags == section.flags and gap <= max(section.alignment, PAGE_SIZE)


def _segment(sections: list[Section]) -> Segment:
    start, data = sections[0].address, bytearray()
    for section in sections:
        if section.data:
            data += bytes(section.address - start - len(data)) + section.data
    size, flags = sections[-1].address + sections[-1].size() - start, sections[0].flags
    return Segment(start, size, bytes(data), bool(flags & WRITE), bool(flags & EXECUTE))
