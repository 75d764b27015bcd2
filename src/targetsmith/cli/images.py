"""The options with which `cc` writes images of the memories, and the names of those files."""

import os
from typing import Final

from targetsmith.cli.common import check_output
from targetsmith.cli.options import Option, Parsed
from targetsmith.driver.settings import Image
from targetsmith.support.errors import InputError, Note
from targetsmith.support.files import write_bytes

_FORMATS: Final = ("elf", "binary", "ihex", "verilog", "mif", "logisim")
_DETAILS: Final = (
    Option("--word-width=BITS", "of an image; by default that of the memory's addresses"),
    Option("--byte-lanes", "write a file for each byte of the words"),
    Option("--origin=ADDRESS", "of an image's first word; by default the memory's"),
    Option("--depth=WORDS", "pad an image to so many words"),
    Option("--pad", "pad an image to the end of its memory"),
    Option("--fill=BYTE", "for gaps and padding; by default 0"),
    Option("--memory=NAME", "write only the image of this region or space"),
)
IMAGE_OPTIONS: Final = (
    Option("--oformat=FORMAT", "elf, or an image: binary, ihex, verilog, mif or logisim"),
    *_DETAILS,
)


def chosen_image(parsed: Parsed) -> Image | None:
    name = parsed.choice("--oformat", _FORMATS)
    if name == "elf":
        for option in _DETAILS:
            if parsed.has(option.name):
                parsed.command.fail(f"{option.name} is for an image, which --oformat= asks for")
        return None
    return Image(
        format=name,
        word_width=parsed.number("--word-width"),
        byte_lanes=parsed.has("--byte-lanes"),
        origin=parsed.number("--origin"),
        depth=parsed.number("--depth"),
        pad=parsed.has("--pad"),
        fill=parsed.number("--fill") or 0,
        memory=parsed.last("--memory"),
    )


def write_images(parsed: Parsed, output: str, images: dict[str, bytes]) -> None:
    """Each one's tag goes before the output's suffix."""
    stem, suffix = os.path.splitext(output)
    if output == "-" and list(images) != [""]:
        note = Note("-o names the files, and --memory= chooses one memory")
        raise InputError(f"{len(images)} images cannot all go to standard output", None, [note])
    for tag in images:
        check_output(stem + tag + suffix, parsed.files)
    for tag, data in images.items():
        write_bytes(stem + tag + suffix, data)
