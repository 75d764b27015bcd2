"""From objects and the linker's flags to a program: the libraries, and the choice of a linker.

The libraries come in the order of the command line, then the sysroot's, and last the runtime.
Beside a sysroot, the runtime gives only what libgcc would, and what picolibc leaves to a board.
"""

import os
from collections.abc import Sequence
from typing import Final, NamedTuple

from targetsmith.driver import sysroot
from targetsmith.driver.link_flags import LinkRequest, find_library, read_link_flags, refuse_others
from targetsmith.driver.link_scripts import is_script, with_scripts
from targetsmith.driver.runtime import (
    BARE_START,
    C_LIBRARY,
    HELPERS,
    HOSTED_START,
    PICOLIBC_HOST,
    Runtime,
)
from targetsmith.driver.settings import Settings
from targetsmith.mc.link.archives import Archive, Library, is_archive
from targetsmith.mc.link.layout import Layout
from targetsmith.mc.link.linker import link
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.objects.elf import is_elf
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import ObjectFile
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.files import read_bytes, write_bytes
from targetsmith.support.source import encode
from targetsmith.target.target import Target

_PARTS_OF_THE_C_LIBRARY: Final = ("c", "m", "g", "rt", "dl", "pthread", "nosys", "c_nano")
_PARTS_OF_THE_HELPERS: Final = ("gcc", "atomic", "ssp")


class Link(NamedTuple):
    """What a linker is given."""

    request: LinkRequest
    objects: list[ObjectFile]
    archives: list[Library]
    runtime: Runtime
    flags: list[str]
    """All of the above but the runtime and the inputs, for another linker."""


def link_here(job: Link, target: Target) -> ObjectFile:
    """With our own linker."""

    def report(layout: Layout) -> None:
        from targetsmith.mc.link.reports import link_map, memory_usage

        for name, path in job.request.reports.items():
            write_bytes(path, encode(link_map(layout) if name == "Map" else memory_usage(layout)))

    libraries, asked = [*job.archives, job.runtime], report if job.request.reports else None
    try:
        return link(job.objects, target, job.request.options, libraries, asked)
    finally:
        job.runtime.save()


def prepare_link(
    inputs: Sequence[ObjectFile | str], has_floats: bool, target: Target, settings: Settings
) -> Link:
    """An input is an object or a path. `has_floats` is whether the objects may print any."""
    if settings.linker not in ("", "lld"):
        raise InputError(f"the linker '{settings.linker}' is not supported: there are ours and lld")
    is_ours = not settings.linker
    flags, parts = _with_defaults(settings, target)
    request = read_link_flags(flags, LinkOptions())
    if is_ours:
        refuse_others(request)
        scripts = [each for each in inputs if isinstance(each, str) and is_script(each)]
        request, first = with_scripts(request, scripts, inputs)
        inputs = [*first, *[each for each in inputs if each not in scripts]]
    files = [(each, "", False) for each in inputs]
    for name, is_searched, is_whole in request.inputs:
        suffixes = [".a"] if is_ours else [".so", ".a"]
        path = find_library(name, request.folders, suffixes) if is_searched else name
        if path is None:
            parts += _parts_for(name, request, settings)
            flags = [flag for flag in flags if flag != f"-l{name}"]
        else:
            files.append((path, f"-l{name}" if is_searched else name, is_whole))
    objects: list[ObjectFile] = []
    archives: list[Library] = []
    for file, written, is_whole in files:
        loaded = _load(file, target, is_ours) if isinstance(file, str) else file
        has_floats |= isinstance(file, str)
        if isinstance(loaded, Archive) and is_whole:
            objects += loaded.objects()
        elif isinstance(loaded, Archive) and loaded.defines_nothing():
            # The empty libm.a of picolibc may be for another CPU, which LLD would refuse.
            flags = [flag for flag in flags if flag != written]
        elif isinstance(loaded, Archive):
            archives.append(loaded)
        elif loaded is not None:
            objects.append(loaded)
    return Link(request, objects, archives, Runtime(target, settings, parts, has_floats), flags)


def _load(path: str, target: Target, is_ours: bool) -> ObjectFile | Archive | None:
    """None for a shared library or a script, which are left to another linker."""
    data = read_bytes(path)
    if is_archive(data):
        return Archive(data, path, target)
    if is_elf(data):
        file = read_elf(data, path, target, is_static=is_ours)
        return file if is_ours or not file.is_executable else None
    if is_ours:
        note = Note("an input is C, C++, LLVM IR, assembly, an ELF object, an archive or a script")
        raise InputError("this kind of file is not supported", Place(path), [note])
    return None


def is_final(request: LinkRequest) -> bool:
    """Whether the result is a program, and not something that a later link completes."""
    return not request.others.keys() & {"shared", "Bshareable", "r", "relocatable"}


def _with_defaults(settings: Settings, target: Target) -> tuple[list[str], list[str]]:
    """The flags with a sysroot's additions, and the parts of the runtime that are linked."""
    flags, root = list(settings.link_flags), settings.sysroot
    request = read_link_flags(flags, LinkOptions())
    starts, has_library = settings.start_files, settings.library
    if root:
        folder = sysroot.library_folder(root, target)
        flags += ["-L", folder, "-L", sysroot.library_root(root)]
    if not is_final(request):
        return flags, []
    has_map = bool(target.linking.regions or (request.scripts and not settings.linker))
    start = BARE_START if settings.bare_metal or has_map else HOSTED_START
    if not root:
        return flags, [start] * starts + [*C_LIBRARY, *HELPERS] * has_library
    parts = [*HELPERS] * has_library
    if sysroot.is_picolibc(root):
        flags.insert(0, "--gc-sections")
        parts += [PICOLIBC_HOST] * has_library
    if starts and PICOLIBC_HOST in parts and not request.scripts:
        parts.append(start)
    elif starts:
        flags.append(os.path.join(folder, "crt0.o"))
    return flags + ["-lc"] * has_library, parts


def _parts_for(name: str, request: LinkRequest, settings: Settings) -> list[str]:
    """What stands for a library that is no file."""
    if name in _PARTS_OF_THE_HELPERS:
        return [*HELPERS]
    if name in _PARTS_OF_THE_C_LIBRARY and not (settings.sysroot and name == "c"):
        return [] if settings.sysroot or not is_final(request) else [*C_LIBRARY, *HELPERS]
    searched = ", ".join(request.folders) or "no folder"
    note = Note(f"looked in {searched}; -L adds a folder")
    raise InputError(f"cannot find the library -l{name}", None, [note])
