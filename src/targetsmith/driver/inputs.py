"""An input file: its language, and the IR or the assembly that clang makes of it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Final

from targetsmith.driver.clang import TO_IR, run_clang
from targetsmith.driver.constraints import make_ir
from targetsmith.driver.modules import compile_ir, ir_name
from targetsmith.driver.settings import Settings
from targetsmith.ir.bitcode import read_ir
from targetsmith.support.errors import InputError, Note
from targetsmith.support.files import read_bytes
from targetsmith.support.source import Source, decode
from targetsmith.support.warnings import holding_warnings, warn
from targetsmith.target.target import Target

LINKED: Final = "linker input"
_SUFFIXES: Final = {
    "c": ".c .h", "cpp-output": ".i", "c++": ".cc .cpp .cxx .c++ .C .hpp", "c++-cpp-output": ".ii",
    "ir": ".ll .bc", "assembler": ".s", "assembler-with-cpp": ".S .sx",
}  # fmt: skip
_LANGUAGES: Final = {suffix: name for name, text in _SUFFIXES.items() for suffix in text.split()}
C_FAMILY: Final = ("c", "cpp-output", "c++", "c++-cpp-output")
PREPROCESSED: Final = ("c", "c++", "assembler-with-cpp")


def language_of(path: str, settings: Settings) -> str:
    """Clang's name for it, or LINKED. Standard input is C, unless the settings say otherwise."""
    if settings.language and not path.endswith((".o", ".a")):
        if settings.language not in _SUFFIXES:
            note = Note(f"the languages are: {', '.join(sorted(_SUFFIXES))}")
            raise InputError(f"the language '{settings.language}' is not supported", None, [note])
        return settings.language
    return "c" if path == "-" else _LANGUAGES.get(os.path.splitext(path)[1], LINKED)


def through_clang(path: str, target: Target, settings: Settings, stage: Sequence[str]) -> bytes:
    from targetsmith.codegen.startup import jump_buffer_size

    text = read_bytes(path)  # also gives our own error for a file that cannot be read
    language, front_end = language_of(path, settings), target.front_end
    if language != "c":
        front_end = front_end._replace(header="")
    flags = [f"-O{settings.level}", f"-D__JMP_BUF_SIZE={jump_buffer_size(target)}"]
    flags += [] if settings.level == "0" else ["-fomit-frame-pointer"]  # some triples keep it
    flags += [*settings.flags, *stage, "-x", language]
    path, text = ("-", text) if path == "-" or not os.path.isfile(path) else (path, b"")
    if stage == TO_IR:
        return make_ir(target, front_end, flags, path, text, settings.sysroot)
    return run_clang(front_end, flags, path, text, settings.sysroot)


def source_of(path: str, target: Target, settings: Settings) -> Source:
    """The IR or the assembly that a file is, or that clang makes of it."""
    language = language_of(path, settings)
    if language in C_FAMILY:
        return Source(ir_name(path), decode(through_clang(path, target, settings, TO_IR)))
    if language == "assembler-with-cpp":
        return Source(path, _preprocessed(path, target, settings))
    return read_ir(path) if language == "ir" else Source.read(path)


def _preprocessed(path: str, target: Target, settings: Settings) -> str:
    return decode(through_clang(path, target, settings, ["-E"]))


@contextmanager
def errors_in_c(path: str, target: Target, settings: Settings) -> Iterator[None]:
    """What is wrong in the IR of a C file is found again with line tables, for its place."""
    failure: InputError | None = None
    with holding_warnings() as warnings:
        try:
            yield
        except InputError as error:
            failure = error
    problems = warnings if failure is None else [*warnings, failure]
    places = [p for each in problems for p in (each.place, *(note.place for note in each.notes))]
    if os.path.isfile(path) and any(each and each.path == ir_name(path) for each in places):
        warnings, failure = _found_again(path, target, settings, failure)
    for each in warnings:
        warn(each)
    if failure is not None:
        raise failure


def _found_again(
    path: str, target: Target, settings: Settings, failure: InputError | None
) -> tuple[list[InputError], InputError | None]:
    from targetsmith.driver.c_places import in_c
    from targetsmith.driver.preprocessed import Preprocessed

    flags = (*settings.flags, "-w", "-gline-tables-only", "-fdebug-compilation-dir=.")
    again = settings._replace(flags=flags, print_after=())
    source = source_of(path, target, again)

    def moved(error: InputError) -> InputError:
        if error.place is None or not error.place.excerpt.startswith("module asm"):
            return in_c(error, source)
        line = next((note.place.excerpt for note in error.notes if note.place), "")
        place = Preprocessed(path, _preprocessed(path, target, again)).file_scope_place(line)
        return InputError(error.message, place or error.place, error.notes)

    with holding_warnings() as found:
        try:
            compile_ir(source, target, again, output="object" if failure else "assembly")
        except InputError as error:
            failure = failure and moved(error)
    return [moved(each) for each in found], failure
