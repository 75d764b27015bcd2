"""The linker's second step: give each live section its address.

From the start of the memory space come code, constants, and then all that is writable: data,
thread-locals, zeroed data and the heap. The heap ends where the stack's share of the space begins.
In a space of a megabyte or more each of the three segments starts on a page, as Linux needs.
"""

from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.elf import PAGE_SIZE
from targetsmith.mc.objects import Section, Segment
from targetsmith.mc.streamer import SectionHeader, section_named
from targetsmith.support.errors import InputError
from targetsmith.target.model import MemorySpace
from targetsmith.target.target import Target

SEGMENTS: Final = (
    (".text",),
    (".rodata", ".init_array", ".fini_array"),
    (".data", ".tdata", ".tbss", ".bss", ".heap"),
)
BOUNDARY_SYMBOLS: Final = {
    "__init_array_start": (".init_array", False),
    "__init_array_end": (".init_array", True),
    "__fini_array_start": (".fini_array", False),
    "__fini_array_end": (".fini_array", True),
    "__tls_start": (".tdata", False),
    "__heap_start": (".heap", False),
    "__heap_end": (".heap", True),
}
"""What the linker defines: the start, or else the end, of a section of the executable."""

_PAGED_SPACE: Final = 1 << 20
_HEAP_ALIGNMENT: Final = 16
_DEFAULT_PRIORITY: Final = 65536


def output_name(section: Section) -> str:
    """The section of the executable that this one joins."""
    has_bytes = section.type != streamer.NOBITS
    if section.type in (streamer.INIT_ARRAY, streamer.PREINIT_ARRAY):
        return ".init_array"
    if section.type == streamer.FINI_ARRAY:
        return ".fini_array"
    if section.flags & streamer.EXECUTE:
        return ".text"
    if section.flags & streamer.THREAD_LOCAL:
        return ".tdata" if has_bytes else ".tbss"
    if section.flags & streamer.WRITE:
        return ".data" if has_bytes else ".bss"
    return ".rodata"


def _priority(section: Section) -> int:
    if section.type == streamer.PREINIT_ARRAY:
        return -1
    suffix = section.name.rpartition(".")[2]
    is_number = suffix.isascii() and suffix.isdigit() and len(suffix) < 10
    return int(suffix) if is_number else _DEFAULT_PRIORITY


def _memory_space(target: Target) -> MemorySpace:
    for space in target.spaces:
        if space.holds_code and space.holds_data:
            return space
    if target.spaces:
        raise InputError("linking for separate code and data spaces is unsupported", target.place)
    raise InputError("cannot link: no MemorySpace record says where programs go", target.place)


def _output_section(name: str) -> Section:
    """Thread-locals become ordinary data, as there is one block of them and it stays in place."""
    usual = section_named(".bss" if name == ".heap" else name)
    return Section(SectionHeader(name, usual.flags & ~streamer.THREAD_LOCAL, usual.type))


@final
class Layout:
    """The input sections are not changed, so that one object can be linked many times."""

    def __init__(self, target: Target, sections: list[Section]) -> None:
        self.outputs = {name: _output_section(name) for names in SEGMENTS for name in names}
        self.members: dict[str, list[Section]] = {name: [] for name in self.outputs}
        self.addresses: dict[Section, int] = {}
        for section in sections:
            name = output_name(section)
            self.members[name].append(section)
            self.outputs[name].alignment = max(self.outputs[name].alignment, section.alignment)
        for name in (".init_array", ".fini_array"):
            self.members[name].sort(key=_priority)
            self.outputs[name].flags = streamer.ALLOCATE
        self.outputs[".heap"].alignment = _HEAP_ALIGNMENT
        self.sizes: dict[str, int] = {}
        self._place(_memory_space(target))

    def boundary(self, symbol: str) -> int:
        name, is_end = BOUNDARY_SYMBOLS[symbol]
        return self.outputs[name].address + (self.sizes[name] if is_end else 0)

    def segments(self) -> list[Segment]:
        """To be called once the output sections have their contents."""
        segments = []
        for names in SEGMENTS:
            sections = [self.outputs[name] for name in names if self.sizes[name]]
            if not sections:
                continue
            start, data = sections[0].address, b""
            for section in sections:
                if section.data:
                    data += bytes(section.address - start - len(data)) + section.data
            size = sections[-1].address + sections[-1].size() - start
            flags = sections[0].flags
            writable, executable = flags & streamer.WRITE, flags & streamer.EXECUTE
            segments.append(Segment(start, size, data, bool(writable), bool(executable)))
        return segments

    def _place(self, space: MemorySpace) -> None:
        page_size = PAGE_SIZE if space.size >= _PAGED_SPACE else 1
        address = space.start
        for names in SEGMENTS:
            address += -address % page_size if address > space.start else 0
            for name in names:
                address += -address % self.outputs[name].alignment
                self.outputs[name].address = address
                for section in self.members[name]:
                    address += -address % section.alignment
                    self.addresses[section] = address
                    address += section.size()
                self.sizes[name] = address - self.outputs[name].address
        limit = space.start + space.size - space.stack_size
        if address > limit:
            parts = ", ".join([f"{name} {size}" for name, size in self.sizes.items() if size])
            raise InputError(
                f"the program needs {address - space.start} bytes ({parts}), but the memory space "
                f"has {limit - space.start} beside its stack of {space.stack_size}"
            )
        self.sizes[".heap"] = limit - address
