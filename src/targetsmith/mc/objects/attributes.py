"""Build attributes, in the layout that ELF's processor supplements share."""

from typing import Final

from targetsmith.mc.encoding.leb128 import encode_leb128
from targetsmith.mc.objects.files import Section
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.support.source import encode
from targetsmith.target.target import Target

_VERSION: Final = b"A"
_WHOLE_FILE: Final = b"\1"


def attributes_section(target: Target, values: dict[int, int | str]) -> Section:
    """`values` are by tag."""
    declared = target.assembly.attributes
    assert declared is not None
    body = b""
    for tag, value in values.items():
        body += encode_leb128(tag)
        body += encode_leb128(value) if isinstance(value, int) else encode(value) + b"\0"
    body = _WHOLE_FILE + _length(target, len(body) + 5) + body
    body = encode(declared.vendor) + b"\0" + body
    section = Section(SectionHeader(declared.section, 0, declared.type))
    section.data = _VERSION + _length(target, len(body) + 4) + body
    return section


def _length(target: Target, length: int) -> bytes:
    return length.to_bytes(4, "big") if target.big_endian else length.to_bytes(4, "little")
