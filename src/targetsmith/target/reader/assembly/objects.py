"""What an object file says of its target: machine, flags, attributes and mapping symbols."""

from typing import Final
from zlib import crc32

from targetsmith.support.source import encode
from targetsmith.target.assembly import Attributes, ObjectFormat
from targetsmith.target.model import NONE
from targetsmith.target.reader.description import Description

_FIRST_OWN_MACHINE: Final = 0xC000
_OWN_MACHINES: Final = 0x3000


def read_object_format(description: Description, shapes: list[object]) -> ObjectFormat:
    """`shapes` are those of the fields that have relocations."""
    record = description.last("ObjectFormat")
    name = f"{'big' if description.big_endian else 'little'}-{description.name}"
    if record is None:
        # Objects that another version of the description would misread get another number.
        checksum = crc32(encode(repr((name, shapes))))
        return ObjectFormat(_FIRST_OWN_MACHINE + checksum % _OWN_MACHINES, 0, True, name, False)
    machine, flags = record.get_int("ElfMachine"), record.get_int("ElfFlags")
    if machine >> 16 or flags >> 32:
        raise record.error("an ELF machine has 16 bits, and its flags have 32")
    abi_flags: list[tuple[str, int]] = []
    for flag in description.active("ElfFlag"):
        value, abis = flag.get_int("Value"), flag.get_strs("ABIs")
        if value >> 32:
            raise flag.error("ELF flags have 32 bits")
        abi_flags += [(abi, value) for abi in abis]
        flags |= 0 if abis else value
    return ObjectFormat(
        machine,
        flags,
        record.get_bool("HasAddends"),
        record.get_str("FormatName") or name,
        record.get_bool("DumpsWords"),
        record.get_int("ThreadPointerOffset"),
        record.get_int("ModuleOffset"),
        tuple(abi_flags),
        tuple(
            [
                (flag.get_int("Value"), feature.get_str("Name"))
                for flag in description.records.derived_in_order("ElfFlag")
                for feature in flag.get_records("Implies")
            ]
        ),
    )


def read_attributes(description: Description) -> Attributes | None:
    section = description.last("AttributeSection")
    if section is None:
        return None
    if section.get_int("Type") >> 32:
        raise section.error("the type of a section has 32 bits")
    tags: dict[str, int] = {}
    defaults: dict[int, int] = {}
    architecture_tag = NONE
    for record in description.active("ObjectAttribute"):
        tag = tags[record.get_str("Name")] = record.get_int("Tag")
        if tag < 0:
            raise record.error("an attribute's tag cannot be negative")
        if record.get_bool("IsArchitecture"):
            architecture_tag = tag
        elif record.get_int("Value") >= 0:
            defaults[tag] = record.get_int("Value")
    return Attributes(
        section.get_str("Name"),
        section.get_int("Type"),
        section.get_str("Vendor"),
        section.get_str("Directive"),
        tags,
        defaults,
        architecture_tag,
    )


def read_mapping_symbols(description: Description) -> tuple[str, ...]:
    record = description.last("MappingSymbols")
    return () if record is None else (record.get_str("Code"), record.get_str("Data"))
