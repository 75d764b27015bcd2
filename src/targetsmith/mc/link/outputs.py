"""Output sections, the kinds of input that they hold, and the segments that they make."""

from typing import Final, final

from targetsmith.mc.link.frames import FRAME_SECTION
from targetsmith.mc.link.parts import Part
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import ALLOCATE, EXECUTE, NOBITS, PAGE_SIZE, WRITE
from targetsmith.mc.objects.files import ObjectFile, Section, Segment
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.target.linking import Region

UNINITIALISED: Final = ".noinit"
"""Start-up code leaves the sections alone whose names start so."""
_DEFAULT_PRIORITY: Final = 65536


@final
class Output:
    def __init__(self, header: SectionHeader) -> None:
        self.section = Section(header)
        self.parts: list[Part] = []
        self.size = 0
        self.region: Region | None = None
        self.load_region: Region | None = None
        self.is_kept = False
        """Whether it is written although it is empty."""
        self.is_reserved = False
        """Whether a script has called it NOLOAD."""
        self.is_template = False
        """Whether it takes no room: thread-local zeros that start-up code puts elsewhere."""

    def end(self) -> int:
        return self.section.address + self.size

    def load_address(self) -> int:
        return self.section.address + self.section.load_offset

    def takes_memory(self) -> bool:
        return bool(self.size and self.section.flags & ALLOCATE) and not self.is_template

    def is_copied(self) -> bool:
        """Whether its contents are stored at one address and used at another."""
        return self.section.load_offset != 0 and self.section.type != NOBITS


def made_part(name: str, data: bytes) -> Part:
    """Constants of the linker's own."""
    section = Section(SectionHeader(name, ALLOCATE))
    section.data = data
    return Part(ObjectFile(""), section)


def usual_name(section: Section) -> str:
    """The usual output section for one of this kind."""
    has_bytes = section.type != NOBITS and not section.name.startswith(UNINITIALISED)
    if section.type in (elf.INIT_ARRAY, elf.PREINIT_ARRAY):
        return ".init_array"
    if section.type == elf.FINI_ARRAY:
        return ".fini_array"
    if section.name == FRAME_SECTION:
        return FRAME_SECTION
    if section.name.startswith(".gcc_except_table"):
        return ".gcc_except_table"
    if section.flags & EXECUTE:
        return ".text"
    if section.flags & elf.THREAD_LOCAL:
        return ".tdata" if has_bytes else ".tbss"
    if section.flags & WRITE:
        return ".data" if has_bytes else ".bss"
    return ".rodata"


def priority(section: Section) -> int:
    """Of constructors or destructors. Those of `.ctors` and `.dtors` run from last to first."""
    if section.type == elf.PREINIT_ARRAY:
        return -1
    stem, _, suffix = section.name.rpartition(".")
    if not (suffix.isascii() and suffix.isdigit() and len(suffix) < 10):
        return _DEFAULT_PRIORITY
    return _DEFAULT_PRIORITY - 1 - int(suffix) if stem in (".ctors", ".dtors") else int(suffix)


def bounded_section(name: str) -> str:
    """For `__start_x` or `__stop_x`, the name `x`; else nothing."""
    rest = name.partition("__start_" if name.startswith("__start_") else "__stop_")
    return rest[2] if not rest[0] and rest[2].isidentifier() else ""


def segments(outputs: list[Output], shares_pages: bool) -> list[Segment]:
    """Of outputs that have their contents. With `shares_pages`, sections on one page are one
    segment whatever their flags, as a page has only one protection."""
    runs: list[list[Output]] = []
    loaded = [output for output in outputs if output.takes_memory()]
    for output in sorted(loaded, key=lambda each: each.section.address):
        if runs and _continues(runs[-1], output, shares_pages):
            runs[-1].append(output)
        else:
            runs.append([output])
    return [_segment([output.section for output in run]) for run in runs]


def _continues(run: list[Output], output: Output, shares_pages: bool) -> bool:
    last, section = run[-1], output.section
    gap = section.address - last.end()
    if output.region and last.region and output.region != last.region:
        return False
    if not 0 <= gap <= max(section.alignment, PAGE_SIZE):
        return False
    if section.type != NOBITS:
        is_after_zeros = last.section.type == NOBITS and (last.is_reserved or section.load_offset)
        if is_after_zeros or section.load_offset != run[0].section.load_offset:
            return False
    if shares_pages and (last.end() - 1) // PAGE_SIZE == section.address // PAGE_SIZE:
        return True
    return not (last.section.flags ^ section.flags) & (WRITE | EXECUTE)


def _segment(sections: list[Section]) -> Segment:
    start, data, flags = sections[0].address, bytearray(), 0
    for section in sections:
        flags |= section.flags
        if section.data:
            data += bytes(section.address - start - len(data)) + section.data
    size = sections[-1].address + sections[-1].size() - start
    writable, executable = bool(flags & WRITE), bool(flags & EXECUTE)
    return Segment(start, size, bytes(data), writable, executable, sections[0].load_offset)
