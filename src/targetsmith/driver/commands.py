"""What `targetsmith cc` and `targetsmith run` do, as Python calls.

A file's suffix says what it is, and so at which stage it joins: C becomes IR, IR and assembly
become objects, and objects are linked with the runtime. Nothing in between touches the disk.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, BinaryIO, Final, Literal, TextIO

from targetsmith.codegen.startup import jump_buffer_size
from targetsmith.driver.clang import TO_IR, run_clang
from targetsmith.driver.modules import compile_ir, generate, read_for
from targetsmith.driver.runtime import ENTRY, runtime_objects
from targetsmith.driver.settings import DEFAULT_SETTINGS, Settings
from targetsmith.mc.elf import is_elf
from targetsmith.mc.linker import link
from targetsmith.mc.object_streamer import ObjectStreamer
from targetsmith.mc.objects import ObjectFile, load_program
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.files import read_bytes
from targetsmith.support.source import Source, decode
from targetsmith.target.registry import load_target
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.sim.result import Result

FilePath = str | os.PathLike[str]
Output = Literal["preprocessed", "ir", "assembly", "object"]

_LANGUAGES: Final = {
    ".c": "c", ".i": "c", ".h": "c", ".ll": "ir", ".s": "assembler",
    ".S": "assembler-with-cpp", ".sx": "assembler-with-cpp",
}  # fmt: skip
_FLOATS: Final = re.compile(r"\b(?:float|double|fp128)\b|%[-+#0-9.*lL]*[aefgAEFG]")


def language_of(path: str, settings: Settings) -> str:
    """Clang's name for it, or `elf`. Standard input is C, unless the settings say otherwise."""
    if settings.language and not path.endswith(".o"):
        if settings.language not in _LANGUAGES.values():
            note = Note(f"the languages are: {', '.join(sorted(set(_LANGUAGES.values())))}")
            raise InputError(f"the language '{settings.language}' is not supported", None, [note])
        return settings.language
    language = "c" if path == "-" else _LANGUAGES.get(os.path.splitext(path)[1])
    if language is None and not is_elf(read_bytes(path)):
        note = Note("an input is C (.c), LLVM IR (.ll), assembly (.s, .S) or an ELF file")
        raise InputError("this kind of file is not supported", Place(path), [note])
    return language or "elf"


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
    if output == "preprocessed" and language in ("c", "assembler-with-cpp"):
        return _clang(name, target, settings, ["-E"])
    if output == "ir" and language == "c":
        return _clang(name, target, settings, TO_IR)
    if (output == "assembly" or output == "object") and language in ("c", "ir"):
        with _errors_in_c(name, target, settings):
            return compile_ir(_source(name, target, settings), target, settings, output=output)
    if output == "assembly" and language == "assembler-with-cpp":
        return _clang(name, target, settings, ["-E", "-P"])
    if output == "object" and language != "elf":
        return _assembled(_source(name, target, settings), target).finish()
    raise InputError(f"this file cannot be turned into {_PHRASES[output]}", Place(name))


_PHRASES: Final = {
    "preprocessed": "preprocessed text", "ir": "IR", "assembly": "assembly", "object": "an object",
}  # fmt: skip


def build(
    paths: FilePath | Sequence[FilePath],
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
) -> bytes:
    """The ELF executable that `targetsmith cc` links from C, IR, assembly and objects."""
    from targetsmith.mc.elf_writer import write_elf

    target = target or load_target()
    return write_elf(_link(_objects(_names(paths), target, settings), target, settings), target)


def run(
    paths: FilePath | Sequence[FilePath],
    target: Target | None = None,
    settings: Settings = DEFAULT_SETTINGS,
    *,
    arguments: Sequence[str] = (),
    stdin: BinaryIO | None = None,
    stdout: BinaryIO | None = None,
    stderr: BinaryIO | None = None,
    max_steps: int | None = None,
    trace: TextIO | None = None,
) -> "Result":
    """Build a program, or take an executable, and simulate it, as `targetsmith run` does."""
    from targetsmith.sim.simulator import simulate

    names, target = _names(paths), target or load_target()
    objects = _objects(names, target, settings)
    executable = objects[0][0]
    if len(objects) > 1 or not executable.is_executable:
        executable = _link(objects, target, settings)
    return simulate(
        load_program(executable),
        target,
        [os.path.splitext(os.path.basename(names[0]))[0], *arguments],
        stdin=stdin,
        stdout=stdout,
        stderr=stderr,
        max_steps=max_steps,
        trace=trace,
    )


def _names(paths: FilePath | Sequence[FilePath]) -> list[str]:
    names = [
        os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)
    ]
    if not names:
        raise InputError("there is no input file")
    return names


def _clang(path: str, target: Target, settings: Settings, stage: Sequence[str]) -> bytes:
    text = read_bytes(path)  # also gives our own error for a file that cannot be read
    is_stream = path == "-" or not os.path.isfile(path)
    language, front_end = language_of(path, settings), target.front_end
    if language != "c":
        front_end = front_end._replace(header="")
    flags = [f"-O{settings.level}", f"-D__JMP_BUF_SIZE={jump_buffer_size(target)}"]
    flags += [*settings.flags, *stage, "-x", language]
    return (
        run_clang(front_end, flags, "-", text) if is_stream else run_clang(front_end, flags, path)
    )


def _source(path: str, target: Target, settings: Settings) -> Source:
    """The IR or the assembly that a file is, or that clang makes of it."""
    language = language_of(path, settings)
    if language == "c":
        return Source(_ir_name(path), decode(_clang(path, target, settings, TO_IR)))
    if language == "assembler-with-cpp":
        text = decode(_clang(path, target, settings, ["-E"]))
        return Source(path, _in_own_lines(text))
    return Source.read(path)


def _ir_name(path: str) -> str:
    return f"<IR of {path}>"


@contextmanager
def _errors_in_c(path: str, target: Target, settings: Settings) -> Iterator[None]:
    """An error in the IR of a C file is found again with line tables, to say where in the C."""
    try:
        yield
    except InputError as error:
        places = [error.place, *(note.place for note in error.notes)]
        if os.path.isfile(path) and any(each and each.path == _ir_name(path) for each in places):
            from targetsmith.driver.c_places import in_c

            flags = (*settings.flags, "-w", "-gline-tables-only", "-fdebug-compilation-dir=.")
            again = settings._replace(flags=flags, print_after=())
            source = _source(path, target, again)
            try:
                compile_ir(source, target, again)
            except InputError as found:
                raise in_c(found, source) from None
        raise


_LINE_MARKER: Final = re.compile(r'# (\d+) (".*")[ \d]*')


def _in_own_lines(text: str) -> str:
    """Preprocessed text without its line markers. Lines keep their numbers wherever they can."""
    lines: list[str] = []
    main_file = ""
    for line in text.split("\n"):
        marker = _LINE_MARKER.fullmatch(line)
        if marker is None:
            lines.append(line)
            continue
        main_file = main_file or marker[2]
        if marker[2] == main_file:
            while lines and not lines[-1].strip():
                lines.pop()
            lines += [""] * min(int(marker[1]) - 1 - len(lines), len(text) + (1 << 20))
    return "\n".join(lines)


def _assembled(source: Source, target: Target) -> ObjectStreamer:
    from targetsmith.mc.assembler import assemble

    streamer = ObjectStreamer(target, source.path)
    assemble(source, target, streamer)
    return streamer


def _objects(paths: list[str], target: Target, settings: Settings) -> list[tuple[ObjectFile, bool]]:
    """Each with whether it may have floats to print or to scan."""
    objects: list[tuple[ObjectFile, bool]] = []
    for path in paths:
        language = language_of(path, settings)
        if language == "elf":
            from targetsmith.mc.elf_reader import read_elf

            objects.append((read_elf(read_bytes(path), path, target), True))
            continue
        source = _source(path, target, settings)
        if language in ("c", "ir"):
            streamer = ObjectStreamer(target, path)
            with _errors_in_c(path, target, settings):
                generate(read_for(source, target), target, streamer, settings)
            objects.append((streamer.finish_object(), _FLOATS.search(source.text) is not None))
        else:
            objects.append((_assembled(source, target).finish_object(), True))
    return objects


def _link(objects: list[tuple[ObjectFile, bool]], target: Target, settings: Settings) -> ObjectFile:
    files = [file for file, _ in objects]
    is_whole = any(ENTRY in file.defined_names() for file in files) and not (
        {name for file in files for name in file.undefined_names()}
        - {name for file in files for name in file.defined_names()}
    )
    if settings.library and not is_whole:  # a whole program needs no C compiler for its CPU
        files += runtime_objects(files, target, any(has_floats for _, has_floats in objects))
    return link(files, target, ENTRY)
