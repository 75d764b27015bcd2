"""What objects say of the CPU that they are for: their ELF flags and their build attributes.

The flags that the description names must agree with the target's. Of the attributes, architectures
are united, and for any other tag the first value that is not zero is carried.
"""

import re
from typing import Final

from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.mc.encoding.leb128 import LONGEST, decode_leb128
from targetsmith.mc.objects.attributes import attributes_section
from targetsmith.mc.objects.elf import EXECUTE
from targetsmith.mc.objects.files import ObjectFile, Section
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import decode, encode
from targetsmith.target.linking import FlagField
from targetsmith.target.target import Target

_WHOLE_FILE: Final = b"\1"
_VERSION: Final = re.compile(r"\d{1,9}p\d{1,9}$")
_LONGEST_TEXT: Final = 1 << 14


def merged_flags(files: list[ObjectFile], target: Target) -> int:
    """An object with no code, such as one made from a binary file, agrees with any."""
    flags = target.assembly.object_format.flags_of(target.abi_name)
    for file in files:
        if any(section.flags & EXECUTE and section.data for section in file.sections):
            for field in target.linking.agreed_flags:
                if (file.flags ^ flags) & field.mask:
                    message = f"the object is for {_meaning(field, file.flags)}, but the program "
                    message += f"is for {_meaning(field, flags)}"
                    note = Note(f"the program's ABI is {target.abi_name}; -mabi chooses another")
                    raise InputError(message, Place(file.path), [note])
            flags |= file.flags & target.linking.merged_flags
    return flags


def _meaning(field: FlagField, flags: int) -> str:
    value = (flags & field.mask) // (field.mask & -field.mask)
    return field.names[value] if value < len(field.names) else f"the flags {flags & field.mask:#x}"


def merged_attributes(files: list[ObjectFile], target: Target) -> dict[int, int | str]:
    """By tag."""
    declared = target.assembly.attributes
    merged: dict[int, int | str] = {}
    seen: set[bytes] = set()
    for file in files:
        for section in file.sections:
            if declared is not None and section.type == declared.type and section.data not in seen:
                seen.add(section.data)
                for tag, value in _read(section.data, declared.vendor, file, target).items():
                    earlier = merged.get(tag)
                    if earlier and tag == declared.architecture_tag:
                        order = target.linking.architecture_order
                        merged[tag] = _united(str(earlier), str(value), order)
                    elif not earlier:
                        merged[tag] = value
    return dict(sorted(merged.items()))


def merged_architecture(files: list[ObjectFile], target: Target) -> str:
    """As -march would take it; empty if no object says."""
    declared = target.assembly.attributes
    if declared is None:
        return ""
    return str(merged_attributes(files, target).get(declared.architecture_tag, ""))


def attributes_of_program(files: list[ObjectFile], target: Target) -> list[Section]:
    values = merged_attributes(files, target)
    return [attributes_section(target, values)] if values else []


def _united(first: str, second: str, order: tuple[str, ...]) -> str:
    """The first's base, and then the features of both, each in the version that came first."""
    base, *words = first.split("_")
    named: dict[str, str] = {}
    for word in words + second.split("_")[1:]:
        named.setdefault(_VERSION.sub("", word), word)
    names = [name for name in order if name in named] + sorted(named.keys() - set(order))
    return "_".join([base, *[named[name] for name in names]])[:_LONGEST_TEXT]


def _read(data: bytes, vendor: str, file: ObjectFile, target: Target) -> dict[int, int | str]:
    """Those of the vendor, for the whole file. A tag with an odd number has a text."""
    order = ByteOrder(target.big_endian, target.assembly.word_order)
    heading, offset = encode(vendor) + b"\0" + _WHOLE_FILE, 1
    damaged = InputError("the ELF file is damaged: its attributes are cut short", Place(file.path))
    values: dict[int, int | str] = {}
    while offset < len(data):
        end = offset + order.unpack_data(data[offset : offset + 4])
        if not offset + 4 <= end <= len(data):
            raise damaged
        at = offset + 4 + len(heading)
        if data[offset + 4 : at] == heading:
            stop = min(end, at - 1 + order.unpack_data(data[at : at + 4]))
            at += 4
            while at < stop:
                tag, length = decode_leb128(data[at : at + LONGEST])
                at += length
                if tag % 2:
                    size = data[at : at + _LONGEST_TEXT].find(b"\0") + 1
                    values[tag] = decode(data[at : at + size - 1])
                else:
                    values[tag], size = decode_leb128(data[at : at + LONGEST])
                if not length or not size:
                    raise damaged
                at += size
        offset = end
    return values
