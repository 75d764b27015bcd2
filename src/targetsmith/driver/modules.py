"""A module of LLVM IR: what it says of its target, and its compilation."""

import os
import re
import sys
from collections.abc import Collection
from typing import TYPE_CHECKING, Final, Literal

from targetsmith.driver.settings import DEFAULT_SETTINGS, LEVELS, Settings
from targetsmith.ir.reader import ModuleReader
from targetsmith.mc.streamer import Streamer
from targetsmith.support import cache
from targetsmith.support.errors import InputError, Note, Place, diagnostic
from targetsmith.support.source import Source, decode
from targetsmith.target.registry import load_for_module
from targetsmith.target.request import ModuleSettings
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.codegen.pipeline import Observer

_TRIPLE: Final = re.compile(r'\n[ \t]*target[ \t]+triple[ \t]*=[ \t]*"([^"\n]*)"')
_LAYOUT: Final = re.compile(r'\n[ \t]*target[ \t]+datalayout[ \t]*=[ \t]*"[^"\n]+"')
_FEATURES: Final = re.compile(r'"target-features"="([^"\n]*)"')
_ABI: Final = re.compile(r'!"target-abi", *!"([^"\n]*)"')
_MADE_IR: Final = "<IR of "
MOST_WARNINGS: Final = 5
_warned: Final[set[str]] = set()


def compile_ir(
    module: str | os.PathLike[str] | Source,
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    output: Literal["assembly", "object"] = "assembly",
) -> bytes:
    """What `targetsmith llc` writes for a file of IR. Without a target, the module decides."""
    source = module if isinstance(module, Source) else Source.read(os.fspath(module))
    target = target or load_for_module(module_settings(source))
    streamer: Streamer
    if output == "object":
        from targetsmith.mc.streamers.object_streamer import ObjectStreamer

        streamer = ObjectStreamer(target, source.path)
    else:
        from targetsmith.mc.streamers.assembly_streamer import AssemblyStreamer

        streamer = AssemblyStreamer(target)
    generate(read_for(source, target), target, streamer, settings)
    return streamer.finish()


def ir_name(path: str) -> str:
    """That of the IR which clang has made of a file."""
    return f"{_MADE_IR}{path}>"


def module_settings(source: Source) -> ModuleSettings:
    """Found in the text, since reading a module may already need its target's data layout.

    A feature counts as on only if all functions that list any have it.
    """
    triple, abi = _TRIPLE.search("\n" + source.text), _ABI.search(source.text)
    lists = [set(text.split(",")) for text in set(_FEATURES.findall(source.text))]
    features = {
        change
        for change in set().union(*lists)
        if change.startswith("-") or (change.startswith("+") and all(change in s for s in lists))
    }
    return ModuleSettings(
        triple[1] if triple else "", tuple(sorted(features)), abi[1] if abi else ""
    )


def read_for(source: Source, target: Target) -> ModuleReader:
    """A module without a data layout gets the target's, and one with another is refused."""
    stated = _LAYOUT.search("\n" + source.text)
    if stated is None:
        source = Source(source.path, source.text + _layout_line(target))
    reader = ModuleReader(source)
    layout = reader.module.layout
    found = _describe(layout.pointer_bits(), layout.big_endian)
    wanted = _describe(target.pointer_bits, target.big_endian)
    if found != wanted:
        place = Place(source.path) if stated is None else source.place(stated.start())
        note = Note("the target is described here", target.place)
        message = f"the module's data layout has {found}, but '{target.name}' has {wanted}"
        raise InputError(message, place, [note])
    return reader


def _describe(pointer_bits: int, big_endian: bool) -> str:
    return f"{pointer_bits}-bit pointers and is {'big' if big_endian else 'little'}-endian"


def _layout_line(target: Target) -> str:
    from targetsmith.driver import clang

    front_end = target.front_end._replace(header="")
    name = cache.key(clang.identity(), repr(front_end))
    text = cache.load("layouts", name)
    if text is None:
        text = clang.run_clang(front_end, [*clang.TO_IR, "-x", "c"], "-")
        cache.store("layouts", name, text)
    line = _LAYOUT.search(decode(text))
    assert line is not None
    return line[0] + "\n"


def generate(
    reader: ModuleReader,
    target: Target,
    streamer: Streamer,
    settings: Settings,
    only: Collection[str] | None = None,
    observer: "Observer | None" = None,
) -> None:
    from targetsmith.codegen.compiler import compile_module
    from targetsmith.codegen.pipeline import Options

    if settings.level not in LEVELS:
        raise InputError(f"there is no optimisation level '{settings.level}'")
    options = Options(
        level=LEVELS[settings.level],
        optimize_size=not settings.level.isdigit(),
        verify=settings.verify,
        print_after=settings.print_after,
        disabled=settings.disabled_passes,
        time_passes=settings.time_passes,
        position_independent=settings.position_independent,
        code_model=settings.code_model,
        frame_pointer=settings.frame_pointer,
        function_sections=settings.function_sections,
        data_sections=settings.data_sections,
        marks_spills=settings.marks_spills,
        jobs=settings.jobs,
        observer=observer,
    )
    _warn_of_skipped_patterns(target)
    is_from_c = reader.module.source.path.startswith(_MADE_IR)
    compile_module(reader, target, streamer, options, only, is_from_c)


def _warn_of_skipped_patterns(target: Target) -> None:
    """Once for each target, on standard error, where clang's warnings also go."""
    skipped = () if target.key in _warned else target.selection.skipped
    _warned.add(target.key)
    for note in skipped[:MOST_WARNINGS]:
        message = f"this pattern is never selected: {note.message}"
        print(diagnostic("warning", message, note.place), file=sys.stderr)
    if len(skipped) > MOST_WARNINGS:
        message = f"{len(skipped) - MOST_WARNINGS} more patterns are never selected"
        print(diagnostic("warning", message, None), file=sys.stderr)
