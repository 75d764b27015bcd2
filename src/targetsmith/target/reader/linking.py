"""Read the section of the model that the linker and the driver work from."""

import re
from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target.linking import (
    FlagField,
    LibraryFolders,
    Linking,
    Region,
    RuntimeAssembly,
    Shortening,
)
from targetsmith.target.model import NONE, MemorySpace, code_space, data_space
from targetsmith.target.reader.description import Description

_MOST_FOLDER_FEATURES: Final = 12
_FOLDER: Final = re.compile(r"(\w[\w.+-]*(/|$))+", re.ASCII)


def read_linking(description: Description, abi: str) -> Linking:
    merged_flags = 0
    for record in description.active("MergedElfFlags"):
        merged_flags |= _mask(record)
    shortenings: dict[int, tuple[Shortening, ...]] = {}
    read = [(each, _shortening(description, each)) for each in description.active("Shortening")]
    read.sort(key=lambda pair: description.instructions[pair[1].short.instruction].size)
    for record, shortening in read:
        for relocation in record.get_records("From"):
            number = relocation.get_int("Number")
            shortenings[number] = (*shortenings.get(number, ()), shortening)
    folders = description.last("LibraryFolders")
    order = [] if description.variant is None else description.variant.get_records("ArchOrder")
    regions, stack_sizes = _memory_map(description)
    return Linking(
        abis=tuple([each.get_str("Name") for each in description.active("ABI")]),
        architecture_order=tuple([each.get_str("Name") for each in order]),
        agreed_flags=tuple(
            [
                FlagField(_mask(record), tuple(record.get_strs("Names")))
                for record in description.active("AgreedElfFlags")
            ]
        ),
        merged_flags=merged_flags,
        symbols={
            record.get_str("Name"): (record.get_str("Section"), record.get_int("Offset"))
            for record in description.active("LinkerSymbol")
        },
        shortenings=shortenings,
        runtime_assembly=tuple(
            [
                RuntimeAssembly(tuple(record.get_strs("Names")), record.get_str("Text"))
                for record in reversed(description.active("RuntimeAssembly"))
            ]
        ),
        library_folders=None if folders is None else _library_folders(description, folders, abi),
        regions=tuple(regions),
        stack_sizes=stack_sizes,
    )


def _memory_map(description: Description) -> tuple[list[Region], dict[str, int]]:
    code, data = code_space(description.spaces), data_space(description.spaces)
    regions: list[Region] = []
    stack_sizes = {data.name: data.stack_size}
    for record in description.active("MemoryRegion"):
        space = code if record.get_bool("InCodeSpace") else data
        region = _region(record, space)
        for other in regions:
            if -region.size < region.start - other.start < other.size:
                raise record.error(f"this region overlaps '{other.name}'")
        if space is data:
            region = _above_registers(description, record, region)
        regions.append(region)
        stack_sizes[region.name] = record.get_int("StackSize") * space.unit_bytes
    return regions, stack_sizes


def _region(record: Record, space: MemorySpace) -> Region:
    start, size = record.get_int("Start"), record.get_int("Size")
    if record.is_anonymous:
        raise record.error("a region needs a name, as in 'def ram : MemoryRegion<...>'")
    if start < 0 or size <= 0 or start + size > 1 << space.address_bits:
        bits = space.address_bits
        raise record.error(f"this region does not lie within the addresses of {bits} bits")
    if not 0 <= record.get_int("StackSize") <= size:
        raise record.error("the stack does not fit in this region", "StackSize")
    writable = record.get_bool("Writable")
    return Region(record.name, space.byte_of(start), size * space.unit_bytes, writable)


def _above_registers(description: Description, record: Record, region: Region) -> Region:
    """What is left of a region above the registers that lie in it."""
    space, start, end = data_space(description.spaces), region.start, region.start + region.size
    for register in description.registers:
        address, size = space.place_of(register)
        if register.address != NONE and region.start < address + size and address < end:
            start = max(start, address + size)
    if start >= end:
        raise record.error("this region has no room above the registers that lie in it")
    return region._replace(start=start, size=end - start)


def _mask(record: Record) -> int:
    mask = record.get_int("Mask")
    if not 0 < mask < 1 << 32:
        raise record.error("a mask has some of the 32 bits of the ELF flags", "Mask")
    return mask


def _shortening(description: Description, record: Record) -> Shortening:
    dags = record.get_dags("Long")
    names = sorted({name for dag in dags for name in dag.names if name is not None})
    variables = {name: [index] for index, name in enumerate(names)}
    long = tuple([description.step(dag, record, variables) for dag in dags])
    short = description.step(record.get_dag("Short"), record, variables)
    instruction, relocation = description.instructions[short.instruction], record.get_record("To")
    if instruction.size >= sum([description.instructions[each.instruction].size for each in long]):
        raise record.error(f"'{instruction.name}' is no shorter than what it replaces")
    if not description.holds(relocation):
        raise record.error(f"this variant has no relocation '{relocation.name}'", "To")
    return Shortening(long, short, relocation.get_int("Number"), record.get_int("ElfFlags"))


def _library_folders(description: Description, record: Record, abi: str) -> LibraryFolders:
    names = [feature.get_str("Name") for feature in record.get_records("Features")]
    if len(names) > _MOST_FOLDER_FEATURES:
        raise record.error(f"at most {_MOST_FOLDER_FEATURES} features can name a folder")
    prefix = "" if description.variant is None else description.variant.get_str("ArchPrefix")
    template = record.get_str("Template").replace("${arch}", prefix + "*")
    filled = template.replace("${abi}", abi)
    if not _FOLDER.fullmatch(filled.replace("*", "".join(names))):
        raise record.error(f"'{filled}' is not the name of a folder below lib/", "Template")
    on = tuple([name for name in names if name in description.features])
    return LibraryFolders(filled, on, template.replace("${abi}", "*"))
