"""What `targetsmith mc` does, as Python calls."""

import re
from typing import Final

from targetsmith.mc.assembler.driver import assemble
from targetsmith.mc.assembler.options import DEFAULT_OPTIONS, AssemblerOptions
from targetsmith.mc.assembler.statements import Text, split_statements
from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.printer import DEFAULT_STYLE, PrintStyle
from targetsmith.mc.streamers.assembly_streamer import AssemblyStreamer
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source, decode
from targetsmith.target.target import Target

_ITEM: Final = re.compile(r"[^\s,\[\]]+")
_BYTE: Final = re.compile(r"0[xX][0-9a-fA-F]{1,2}|0[bB][01]{1,8}|0|[1-9][0-9]{0,2}")


def _source(text: str | Source) -> Source:
    return Source("<text>", text) if isinstance(text, str) else text


def assemble_to_object(
    text: str | Source, target: Target, options: AssemblerOptions = DEFAULT_OPTIONS
) -> bytes:
    """An ELF object, as `mc -filetype=obj` writes."""
    source = _source(text)
    streamer = ObjectStreamer(target, source.path)
    assemble(source, target, streamer, options)
    return streamer.finish()


def assemble_to_text(
    text: str | Source,
    target: Target,
    show_encoding: bool = False,
    style: PrintStyle = DEFAULT_STYLE,
    options: AssemblerOptions = DEFAULT_OPTIONS,
) -> str:
    """The same assembly in its canonical spelling, as `mc` prints it."""
    streamer = AssemblyStreamer(target, show_encoding, is_file=False, style=style)
    assemble(_source(text), target, streamer, options)
    return decode(streamer.finish())


def disassemble(
    code: bytes | Source,
    target: Target,
    show_encoding: bool = False,
    style: PrintStyle = DEFAULT_STYLE,
) -> str:
    """The instructions in some bytes, or in a text that lists them as `0x13 0x05 ...`."""
    data, offsets = (code, []) if isinstance(code, bytes) else _read_bytes(code)
    decoder = Decoder(target)
    streamer = AssemblyStreamer(target, show_encoding, is_file=False, style=style)
    streamer.keeps_forms = True
    position = 0
    while position < len(data):
        instruction = decoder.decode(data, position)
        if instruction is None:
            place = None if isinstance(code, bytes) else code.place(offsets[position])
            shown = data[position : position + decoder.largest_size].hex(" ")
            raise InputError(f"invalid instruction encoding at byte {position}: {shown}", place)
        streamer.instruction(instruction)
        position += instruction.instruction.size * target.code_space.unit_bytes
    return decode(streamer.finish())


def _read_bytes(source: Source) -> tuple[bytes, list[int]]:
    data, offsets = bytearray(), []
    for statement in split_statements(Text(source), "#"):
        for item in _ITEM.finditer(statement.text):
            if not _BYTE.fullmatch(item[0]) or int(item[0], 0) > 255:
                raise statement.error("expected a byte, such as 0x1f", item.start())
            data.append(int(item[0], 0))
            offsets.append(statement.offset + item.start())
    return bytes(data), offsets
