"""What every layout does beside ordering sections: the heap and the stack, the table for start-up
code, the symbols that the linker defines, and the checks that all fits.

The stack ends where the memory of the variables does, and the heap lies between the two. The other
stages know only the parts' addresses, `outputs`, `value_of` and `thread_block`.
"""

from itertools import pairwise
from typing import Final, NamedTuple

from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.link.outputs import (
    UNINITIALISED,
    Output,
    bounded_section,
    made_part,
    usual_name,
)
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.script.evaluator import Evaluator, Value, aligned
from targetsmith.mc.link.script.syntax import RegionStatement
from targetsmith.mc.link.symbols import COMMON_SECTION, SymbolTable
from targetsmith.mc.objects.elf import ALLOCATE, EXECUTE, NOBITS, WRITE, elf_class
from targetsmith.mc.objects.files import Section
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.support.errors import InputError, Note
from targetsmith.target.linking import Region
from targetsmith.target.model import NONE
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

MOST_PASSES: Final = 100

STARTUP_TABLE: Final = "__startup_table"
"""Rows of a start, an end and a source. A range whose source is its start is zeroed."""
STACK_SYMBOLS: Final = ("__stack_top", "__stack_limit")
OWN_SYMBOLS: Final = (
    STARTUP_TABLE, "__startup_table_end", "__heap_start", "__heap_end", "__stack", *STACK_SYMBOLS,
)  # fmt: skip
ARRAY_BOUNDS: Final = {
    "__init_array_start": (".init_array", False),
    "__init_array_end": (".init_array", True),
    "__fini_array_start": (".fini_array", False),
    "__fini_array_end": (".fini_array", True),
    "__preinit_array_start": (".init_array", False),
    "__preinit_array_end": (".init_array", False),
}
"""The kind of the sections that each marks, and whether it is their end."""
NEEDED_UNDER_SCRIPTS: Final = (*OWN_SYMBOLS, *ARRAY_BOUNDS, "__tls_start")
"""What the runtime needs, and so the linker defines if a script does not."""
_STACK_TOPS: Final = (
    "__stack_top", "__stack", "_stack_top", "_estack", "__StackTop", "_stack_start", "_sp",
)  # fmt: skip
"""What scripts call the first address above the stack."""
PROGRAM_ENDS: Final = ("_end", "__end", "end")
_HEAP_USERS: Final = ("__heap_start", "__heap_end", *PROGRAM_ENDS)
_ZEROED: Final = (".bss", ".sbss", ".tbss", COMMON_SECTION)
_ALIGNMENT: Final = 16
"""Of the heap and the stack."""


class Extent(NamedTuple):
    """Memory that a section takes, where it is used or where it is stored."""

    start: int
    end: int
    name: str
    region: Region | None


class Layout:
    """A subclass gathers the parts into `outputs`, and has `place_outputs` and `boundary`."""

    def __init__(
        self, target: Target, table: SymbolTable, parts: list[Part], options: LinkOptions
    ) -> None:
        self.target = target
        self.table = table
        self.script = options.script
        self.section_starts = dict(options.section_starts)
        self.parts = list(parts)
        self.outputs: list[Output] = []
        self.shares_pages = False
        self.evaluator = Evaluator(self.script, table, self.section_starts, self._lookup)
        self.heap = Output(SectionHeader(".heap", ALLOCATE | WRITE, NOBITS))
        self.stack = Output(SectionHeader(".stack", ALLOCATE | WRITE, NOBITS))
        self._has_own_regions = any(isinstance(s, RegionStatement) for s in self.script.statements)
        if not self._has_own_regions:
            self.evaluator.regions = {each.name: each for each in target.linking.regions}
        self._own: dict[str, int] = {}
        self._homes: dict[Section | None, tuple[Part, Output]] = {}
        self._needed_stack: Extent | None = None
        self._startup = made_part(".rodata", b"")
        if self.table.is_left(STARTUP_TABLE):
            self._startup.alignment = self._startup.section.alignment = target.pointer_bits // 8
            self.parts.append(self._startup)

    def place_outputs(self) -> None:
        """Run the script's statements, and give each output and part its address."""
        raise NotImplementedError

    def boundary(self, name: str) -> int | None:
        """The value of a symbol that marks some sections, if this layout knows it."""
        raise NotImplementedError

    def regions(self) -> list[Region]:
        return list(self.evaluator.regions.values())

    def place(self) -> None:
        """Give out addresses, by the parts' present sizes."""
        if not self._homes:
            self._homes = {p.section: (p, output) for output in self.outputs for p in output.parts}
        earlier: list[int] = []
        for _ in range(MOST_PASSES):
            self.evaluator.begin_pass()
            self.place_outputs()
            self._place_heap_and_stack()
            self._write_startup_table()
            state = self._state()
            if state == earlier or not (self.script.statements or self._startup.size):
                return
            earlier = state
        raise InputError(f"the script's addresses still change after {MOST_PASSES} passes")

    def finish(self) -> None:
        """Check that the program fits."""
        if self.evaluator.errors:
            raise self.evaluator.errors[0]
        for region, extents in self.usage().items():
            _check_region(region, extents)
        self.outputs += [each for each in (self.heap, self.stack) if each.size]
        for output in self.outputs:
            if (output.size or output.is_kept) and not _fits_in_file(output, self.target):
                raise _beyond(output.section.name)
        extents = self._extents()
        for extent in extents:
            if extent.start < 0 or extent.end > self._address_limit(extent.start):
                raise _beyond(extent.name)
            self._check_registers(extent)
        extents.sort(key=lambda extent: extent.start)
        for below, above in pairwise(extents):
            if above.start < below.end:
                raise InputError(
                    f"the sections {_described(below)} and {_described(above)} overlap"
                )

    def usage(self) -> dict[Region, list[Extent]]:
        """What each region holds, with the stack if its size is declared."""
        usage: dict[Region, list[Extent]] = {region: [] for region in self.regions()}
        for extent in [*self._extents(), self._needed_stack]:
            if extent is not None and extent.region is not None:
                usage.setdefault(extent.region, []).append(extent)
        return usage

    def value_of(self, name: str) -> int | None:
        """Of a symbol that the linker provides."""
        if name in self._own:
            return self._own[name]
        output = self.evaluator.outputs.get(bounded_section(name))
        if output is not None:
            return output.end() if name.startswith("__stop_") else output.section.address
        return self.boundary(name)

    def thread_block(self) -> int:
        return self.boundary("__tls_start") or 0

    def first_code(self) -> int:
        loaded = [output.section for output in self.outputs if output.takes_memory()]
        code = [section for section in loaded if section.flags & EXECUTE]
        return (code or loaded)[0].address if loaded else 0

    def variables_region(self) -> Region:
        """Where the heap and the stack go."""
        loaded = [output for output in self.outputs if output.takes_memory()]
        variables = [output for output in loaded if output.section.flags & WRITE]
        usual = [output for output in variables if output.section.name in (".data", ".bss")]
        for output in reversed(usual or variables):
            region = output.region or self._region_at(output.section.address)
            return region or self.memory_around(min([o.section.address for o in loaded]), False)
        writable = [region for region in self.regions() if region.writable]
        if writable:
            free = [r for r in writable if all(output.region != r for output in loaded)]
            return (free or writable)[0]
        return self.memory_around(self.first_code(), False)

    def memory_around(self, address: int | None, is_code: bool) -> Region:
        """A space as a region; or as much memory from an address on, if that lies outside."""
        space = self.target.code_space if is_code else self.target.data_space
        start, size = space.start, space.size
        if address is not None and not start <= address < start + size:
            if space.holds_code or not self.target.code_space.holds(address):
                start, size = address, max(min(size, self._address_limit(address) - address), 0)
        return Region(space.name, start, size, True)

    def _check_registers(self, extent: Extent) -> None:
        for register in self.target.registers:
            if register.address != NONE and not register.parts:
                start, size = self.target.data_space.place_of(register)
                if extent.start < start + size and start < extent.end:
                    where = f"the register {register.name}, which lives at {start:#x}"
                    raise InputError(f"the section {_described(extent)} covers {where}")

    def _address_limit(self, address: int) -> int:
        code = self.target.code_space
        if not code.holds_data and code.holds(address):
            return code.end
        return 1 << min(self.target.pointer_bits, elf_class(self.target))

    def _region_at(self, address: int) -> Region | None:
        return next((r for r in self.regions() if r.start <= address < r.start + r.size), None)

    def _extents(self) -> list[Extent]:
        extents: list[Extent] = []
        for output in self.outputs:
            if output.takes_memory():
                name, start = output.section.name, output.section.address
                region = output.region or self._region_at(start)
                extents.append(Extent(start, output.end(), name, region))
                if output.is_copied():
                    start = output.load_address()
                    region = output.load_region or self._region_at(start)
                    extents.append(Extent(start, start + output.size, name, region))
        return extents

    def _state(self) -> list[int]:
        state = [value.address() for value in self.evaluator.values.values()]
        state += [n for o in self.outputs for n in (o.section.address, o.size, o.load_address())]
        state += [n for region in self.regions() for n in (region.start, region.size)]
        return [*state, *self._own.values(), self._startup.size, len(self.evaluator.errors)]

    def _defined(self, name: str) -> Value | None:
        """By an object."""
        symbol = self.table.of_objects(name)
        if symbol is None or symbol.section is None:
            return None if symbol is None else Value(symbol.value)
        if symbol.section not in self._homes:
            return None
        part, output = self._homes[symbol.section]
        return Value(part.address_of(symbol, 0) - output.section.address, output)

    def _lookup(self, name: str) -> Value | None:
        if name in self.table.definitions:
            return self._defined(name)
        value = self.value_of(name)
        return None if value is None else Value(value)

    def _given(self, names: tuple[str, ...]) -> int | None:
        """The first of these that the script or an object defines."""
        for name in names:
            value = self.evaluator.values.get(name) or self._defined(name)
            if value is not None:
                return value.address()
        return None

    def _place_heap_and_stack(self) -> None:
        has_heap = any(self.table.is_left(name) for name in _HEAP_USERS)
        has_stack = any(
            self.table.is_left(name) for name in ("__stack", STARTUP_TABLE, *STACK_SYMBOLS)
        )
        region, extents = self.variables_region(), self._extents()
        end = min(region.start + region.size, (1 << self.target.pointer_bits) - 1)
        used = [e.end for e in extents if region.start <= e.start < end or e.region == region]
        floor = max(used, default=region.start)
        given_top, size = self._given(_STACK_TOPS), self._given(("__stack_size",))
        top = end - end % _ALIGNMENT if given_top is None else given_top
        if size is None and self.script.sections_start is None and not self._has_own_regions:
            size = self.target.linking.stack_sizes.get(region.name)
        self._needed_stack = None
        if size and given_top is None:
            self._needed_stack = Extent(floor, floor + size, "the stack", region)
        heap_start, limit, heap_end = aligned(floor, _ALIGNMENT), floor, end
        if given_top is not None and not floor < top <= end + 1:
            limit, has_stack = self._stack_limit(top, extents), False
        elif size is not None or has_heap:
            size = region.size // 8 if size is None else size
            limit = heap_end = max((end + end % 2 if given_top is None else top) - size, floor)
        heap_start = min(heap_start, heap_end)
        if has_heap and not any(self.table.is_left(name) for name in PROGRAM_ENDS):
            heap_start = past_devices(self.target, heap_start, heap_end)
        _reserve(self.heap, region, heap_start, heap_end if has_heap else heap_start)
        _reserve(self.stack, region, limit, top if has_stack else limit)
        own_heap = self.evaluator.outputs.get(".heap")
        if own_heap is not None and own_heap.size:
            heap_start, heap_end, self.heap.size = own_heap.section.address, own_heap.end(), 0
        self._own.update({"__heap_start": heap_start, "__heap_end": heap_end})
        self._own.update({"__stack": top, "__stack_top": top, "__stack_limit": limit})

    def _stack_limit(self, top: int, extents: list[Extent]) -> int:
        """For a stack that a script has put in a section, or in a region of its own."""
        region = self._region_at(top - 1)
        bounds = [e.end if e.end < top else e.start for e in extents if e.start < top]
        return max([0 if region is None else region.start, *bounds])

    def _write_startup_table(self) -> None:
        if not self.table.is_left(STARTUP_TABLE):
            return
        words: list[int] = []
        for output in self.outputs:
            if not output.takes_memory() or output.section.name.startswith(UNINITIALISED):
                continue
            if output.is_copied():
                words += [output.section.address, output.end(), output.load_address()]
            elif output.section.type == NOBITS:
                zeroed = [part for part in output.parts if _is_zeroed(part, output)]
                if zeroed:
                    start = zeroed[0].address
                    words += [start, zeroed[-1].address + zeroed[-1].size, start]
        target, part = self.target, self._startup
        order, bits = ByteOrder(target.big_endian, target.assembly.word_order), target.pointer_bits
        part.section.data = b"".join([order.pack_data(unsigned(w, bits), bits // 8) for w in words])
        part.size = len(part.section.data)
        self._own[STARTUP_TABLE] = part.address
        self._own["__startup_table_end"] = part.address + part.size


def past_devices(target: Target, start: int, end: int) -> int:
    """Where a heap starts: after a device in its way, if that leaves the larger part."""
    for low, high in target.board.devices:
        if start < high and low - start < end - high:
            start = aligned(high, _ALIGNMENT)
    return start


def _reserve(output: Output, region: Region, start: int, end: int) -> None:
    output.region, output.section.address, output.size = region, start, max(end - start, 0)


def _is_zeroed(part: Part, output: Output) -> bool:
    name = part.section.name
    if not part.size or name.startswith(UNINITIALISED):
        return False
    is_variable = usual_name(part.section) == ".bss" and not name.startswith(".stack")
    return name.startswith(_ZEROED) or (is_variable and not output.is_reserved)


def _fits_in_file(output: Output, target: Target) -> bool:
    """Even a section that takes no memory has its address and size in a header."""
    return not (output.section.address | output.size) >> elf_class(target)


def _beyond(name: str) -> InputError:
    return InputError(f"the section {name} ends beyond the last address")


def _described(extent: Extent) -> str:
    return f"{extent.name} ({extent.start:#x} to {extent.end:#x})"


def _check_region(region: Region, extents: list[Extent]) -> None:
    for extent in extents:
        if extent.start < region.start:
            where = f"the region '{region.name}', which starts at {region.start:#x}"
            raise InputError(f"the section {_described(extent)} lies below {where}")
    needed = max([extent.end for extent in extents], default=region.start) - region.start
    if needed > region.size:
        sizes = ", ".join([f"{extent.name} {extent.end - extent.start}" for extent in extents])
        raise InputError(
            f"the region '{region.name}' overflows by {needed - region.size} bytes: "
            f"it has {region.size}, and the program needs {needed} ({sizes})",
            None,
            [Note("-Wl,-Map=FILE lists what each section holds")],
        )
