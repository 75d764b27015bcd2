"""Linking with the LLD in the ziglang package.

Our linker's first stage finds the pieces of the runtime that the program needs, and LLD gets them
as one more library. Unless the user gives a script, one of ours defines what those pieces refer to.
"""

import os
from collections.abc import Sequence
from tempfile import TemporaryDirectory

from targetsmith.driver.clang import RUNTIME_FOLDER, run_tool
from targetsmith.driver.linking import Link, is_final
from targetsmith.mc.link.layout import STARTUP_TABLE, past_devices
from targetsmith.mc.link.linker import load_objects
from targetsmith.mc.objects.elf import THREAD_LOCAL
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.elf_writer import write_elf
from targetsmith.mc.objects.files import ObjectFile
from targetsmith.support.errors import InputError, Note
from targetsmith.support.files import read_bytes, write_bytes
from targetsmith.support.zig import zig_path
from targetsmith.target.target import Target


def link_with_lld(inputs: Sequence[ObjectFile | str], job: Link, target: Target) -> bytes:
    """`inputs` are those that `job` was prepared from."""
    options = job.request.options._replace(allows_duplicates=True)
    table = load_objects(job.objects, target, options, [*job.archives, job.runtime])
    job.runtime.save()
    if STARTUP_TABLE in table.wanted:
        raise _needs_own_start("starts a program on bare metal")
    with TemporaryDirectory(prefix="targetsmith-") as folder:

        def saved(name: str, data: bytes) -> str:
            write_bytes(os.path.join(folder, name), data)
            return os.path.join(folder, name)

        def paths(files: Sequence[ObjectFile | str], prefix: str) -> list[str]:
            return [
                os.path.join(".", file)
                if isinstance(file, str)
                else saved(f"{prefix}{n}-{os.path.basename(file.path)}.o", write_elf(file, target))
                for n, file in enumerate(files)
            ]

        flags = ["-z", "nostart-stop-gc", "--discard-locals"]
        for file in table.files:
            for name in file.defined_names() if file in table.runtime_files else []:
                flags += ["-u", name] * table.wanted.get(name, False)  # weak, as the text of floats
        if job.request.scripts:
            sections = [section for file in table.files for section in file.sections]
            if not any(section.flags & THREAD_LOCAL for section in sections):
                flags.append(saved("defaults.ld", b"PROVIDE(__tls_start = 0);\n"))
        elif is_final(job.request):
            flags += ["-e", options.entry_symbol()]
            if table.wanted.keys() & {"__tls_start", "__heap_start"}:
                space = target.data_space
                flags += [f"--defsym=__space_start={space.start}", "-z", "norelro"]
                end = space.start + space.size - space.stack_size
                flags += [f"--defsym=__past_devices={past_devices(target, space.start, end)}"]
                flags += [f"--defsym=__stack_limit={end}"]
                flags += ["-T", os.path.join(RUNTIME_FOLDER, "lld.ld")]
        pieces = paths([file for file in table.files if file in table.runtime_files], "runtime")
        output = os.path.join(folder, "a.out")
        flags += [*paths(inputs, ""), *job.flags, "--no-whole-archive"]
        flags += ["--start-lib", *pieces, "--end-lib", "-o", output]
        print(run_tool([zig_path(), "ld.lld", *flags]).decode(errors="replace"), end="")
        linked = read_bytes(output)
    if job.request.scripts and any("__start" in f.defined_names() for f in table.runtime_files):
        segments = read_elf(linked, "a.out", target, is_static=False).segments
        if any(segment.load_offset and segment.data for segment in segments):
            raise _needs_own_start("copies data from ROM")
    return linked


def _needs_own_start(job: str) -> InputError:
    note = Note("leave out -fuse-ld=lld, or bring start-up code and give -nostartfiles")
    return InputError(f"our start-up code {job} only with our linker", None, [note])
