"""What `targetsmith cc` and `targetsmith run` do, as Python calls.

A file's suffix says what it is, and so at which stage it joins: C becomes IR, IR and assembly
become objects, and objects are linked with the runtime. Only LLD needs anything on the disk.
"""

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, Literal, Unpack

from targetsmith.driver.clang import TO_IR
from targetsmith.driver.inputs import (
    C_FAMILY,
    LINKED,
    PREPROCESSED,
    errors_in_c,
    language_of,
    source_of,
    through_clang,
)
from targetsmith.driver.modules import compile_ir, generate, read_for
from targetsmith.driver.settings import DEFAULT_SETTINGS, Settings
from targetsmith.mc.objects.elf import is_elf
from targetsmith.mc.objects.files import ObjectFile, load_program
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError, Place
from targetsmith.support.files import read_bytes
from targetsmith.target.registry import load_target
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.sim.result import Result
    from targetsmith.sim.simulator import Options, Simulator

FilePath = str | os.PathLike[str]
Inputs = FilePath | Sequence[FilePath | tuple[FilePath, str]]
"""A pair is a file and its language, as -x has it."""
Output = Literal["preprocessed", "ir", "assembly", "object"]

_FLOATS: Final = re.compile(r"\b(?:float|double|fp128)\b|%[-+#0-9.*lL]*[aefgAEFG]")
_PHRASES: Final = {
    "preprocessed": "preprocessed text", "ir": "IR", "assembly": "assembly", "object": "an object",
}  # fmt: skip


def compile_file(
    path: FilePath,
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    output: Output = "object",
) -> bytes:
    """What `targetsmith cc` writes for one file with -E, -S -emit-llvm, -S or -c."""
    name, target = os.fspath(path), target or load_target()
    language = language_of(name, settings)
    if output == "preprocessed" and language in PREPROCESSED:
        return through_clang(name, target, settings, ["-E"])
    if output == "ir" and language in C_FAMILY:
        return through_clang(name, target, settings, TO_IR)
    if (output == "assembly" or output == "object") and language in (*C_FAMILY, "ir"):
        with errors_in_c(name, target, settings):
            return compile_ir(source_of(name, target, settings), target, settings, output=output)
    if output == "assembly" and language == "assembler-with-cpp":
        return through_clang(name, target, settings, ["-E", "-P"])
    if output == "object" and language != LINKED:
        return _assembled(name, target, settings).finish()
    raise InputError(f"this file cannot be turned into {_PHRASES[output]}", Place(name))


def build(
    paths: Inputs, target: Target | None = None, settings: Settings = DEFAULT_SETTINGS
) -> bytes:
    """The ELF file that `targetsmith cc` links from C, IR, assembly, objects and archives."""
    from targetsmith.mc.objects.elf_writer import write_elf

    target = target or load_target()
    linked = _link(_inputs(paths, settings), target, settings)
    return linked if isinstance(linked, bytes) else write_elf(linked, target)


def run(
    paths: Inputs,
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    arguments: Sequence[str] = (),
    max_steps: int | None = None,
    **options: "Unpack[Options]",
) -> "Result":
    """Build a program, or take an executable, and simulate it, as `targetsmith run` does."""
    return simulator(paths, target, settings, arguments=arguments, **options).finish(max_steps)


def simulator(
    paths: Inputs,
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    arguments: Sequence[str] = (),
    **options: "Unpack[Options]",
) -> "Simulator":
    """The same, stopped before its first instruction."""
    from targetsmith.sim.simulator import Simulator

    target = target or load_target()
    name, program = executable(paths, target, settings)
    return Simulator(load_program(program), target, [name, *arguments], **options)


def executable(paths: Inputs, target: Target, settings: Settings) -> tuple[str, ObjectFile]:
    """What the inputs are or are linked to, after the name by which it knows itself."""
    from targetsmith.mc.objects.elf_reader import read_elf

    inputs = _inputs(paths, settings)
    name, program = inputs[0][0] if inputs else "a.out", None
    if len(inputs) == 1 and language_of(*inputs[0]) == LINKED and is_elf(data := read_bytes(name)):
        program = read_elf(data, name, target)
    if program is None or not program.is_executable:
        linked = _link(inputs, target, settings._replace(link_flags=("-S", *settings.link_flags)))
        program = read_elf(linked, name, target) if isinstance(linked, bytes) else linked
    return os.path.splitext(os.path.basename(name))[0], program


def _inputs(paths: Inputs, settings: Settings) -> list[tuple[str, Settings]]:
    inputs = [
        (os.fspath(each[0]), settings._replace(language=each[1]))
        if isinstance(each, tuple)
        else (os.fspath(each), settings)
        for each in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    if not inputs and not settings.link_flags:
        raise InputError("there is no input file")
    return inputs


def _assembled(path: str, target: Target, settings: Settings) -> ObjectStreamer:
    from targetsmith.driver.assembler_flags import assemble_with_flags

    streamer = ObjectStreamer(target, path)
    assemble_with_flags(source_of(path, target, settings), target, streamer, settings)
    return streamer


def _link(
    inputs: list[tuple[str, Settings]], target: Target, settings: Settings
) -> ObjectFile | bytes:
    """Our linker gives an executable in memory, and LLD a file's bytes."""
    from targetsmith.driver.linking import link_here, prepare_link

    objects: list[ObjectFile | str] = []
    has_floats = False
    for path, own in inputs:
        language = language_of(path, own)
        if language == LINKED:
            objects.append(path)
        elif language in (*C_FAMILY, "ir"):
            source, streamer = source_of(path, target, own), ObjectStreamer(target, path)
            with errors_in_c(path, target, own):
                generate(read_for(source, target), target, streamer, own)
                objects.append(streamer.finish_object())
            has_floats |= _FLOATS.search(source.text) is not None
        else:
            objects.append(_assembled(path, target, own).finish_object())
            has_floats = True
    job = prepare_link(objects, has_floats, target, settings)
    if not settings.linker:
        return link_here(job, target)
    from targetsmith.driver.lld import link_with_lld

    return link_with_lld(objects, job, target)
