"""The listing of an object, an executable or an archive."""

import os
from collections.abc import Sequence

from targetsmith.mc.link.archives import archive_members, is_archive
from targetsmith.mc.link.headers import merged_architecture
from targetsmith.mc.listing.code import Disassembly
from targetsmith.mc.listing.sources import SourceLines
from targetsmith.mc.listing.tables import Tables
from targetsmith.mc.objects.elf import elf_class
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import ObjectFile
from targetsmith.mc.objects.identify import target_of
from targetsmith.support.files import read_bytes
from targetsmith.target.target import Target


def objdump(
    path: str | os.PathLike[str],
    target: Target | None = None,
    *,
    disassembly: bool = True,
    relocations: bool = False,
    source: bool = False,
    line_numbers: bool = False,
    headers: bool = False,
    symbols: bool = False,
    contents: bool = False,
    sections: Sequence[str] = (),
    aliases: bool = True,
    raw_bytes: bool = True,
    cpu: str = "",
    features: Sequence[str] = (),
) -> str:
    """Without a target, the registered one that fits is loaded, with `cpu`.

    To its features come those that the file states, and then the changes in `features`.
    """
    lines: list[str] = []
    changes = [change for each in features for change in each.split(",") if change]
    for name, data in _files(os.fspath(path)):
        base = target or target_of(data, name, cpu)
        file = read_elf(data, name, base, is_static=False)
        tables = Tables(data, file, base, list(sections))
        format_name = f"elf{elf_class(base)}-{base.assembly.object_format.name}"
        lines += ["", f"{name}:\tfile format {format_name}"]
        lines += tables.headers() if headers else []
        lines += tables.symbols() if symbols else []
        lines += tables.relocations() if relocations and not disassembly else []
        lines += tables.contents() if contents else []
        if disassembly:
            stated = base.with_features([*_stated_features(file, base), *changes])
            code = Disassembly(file, stated, changes, aliases, raw_bytes)
            if source or line_numbers:
                code.sources = SourceLines(data, file, base, line_numbers, source)
            lines += code.lines(list(sections), relocations)
    return "".join([line + "\n" for line in lines])


def _stated_features(file: ObjectFile, target: Target) -> list[str]:
    architecture = merged_architecture([file], target)
    if architecture:
        return ["?" + architecture]
    flags = target.assembly.object_format.feature_flags
    return ["+" + name for flag, name in flags if file.flags & flag]


def _files(path: str) -> list[tuple[str, bytes]]:
    data = read_bytes(path)
    if not is_archive(data):
        return [(path, data)]
    return [(f"{path}({name})", member) for name, member in archive_members(data, path)]
