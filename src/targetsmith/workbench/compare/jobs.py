"""One job of a sweep: build a program for a target, run it, and look at what it did.

A job is plain data, and may be done by any thread or process that sees the same files. Its outcome
is cached by content, which is how a sweep resumes. C counts by its preprocessed text; a program
that may read files which that does not show counts by the executable that it is linked to.
"""

import gc
import io
import os
import re
import threading
from functools import cached_property
from typing import TYPE_CHECKING, Final, NamedTuple, final

from targetsmith.driver import clang
from targetsmith.driver.commands import compile_file, executable
from targetsmith.driver.inputs import C_FAMILY, language_of
from targetsmith.driver.settings import DEFAULT_SETTINGS, Settings
from targetsmith.mc.objects.files import ObjectFile, load_program
from targetsmith.sim.result import Fault
from targetsmith.sim.simulator import simulate
from targetsmith.support import cache
from targetsmith.support.errors import InputError, Place, diagnostic
from targetsmith.support.files import read_bytes
from targetsmith.support.source import encode
from targetsmith.target.model_cache import cached_target
from targetsmith.target.registry import make_request
from targetsmith.target.request import Request
from targetsmith.target.target import Target
from targetsmith.workbench.compare.chains import find_chains
from targetsmith.workbench.compare.code import Code
from targetsmith.workbench.compare.outcomes import Outcome, failure, freeze
from targetsmith.workbench.compare.plan import Program, Setup
from targetsmith.workbench.compare.results import Run

if TYPE_CHECKING:
    from typing_extensions import Buffer

MOST_OUTPUT: Final = 1 << 26
KEPT_OUTPUT: Final = 1 << 16
_KIND: Final = "runs"
_OUR_CODE: Final = (
    "support",
    "ir",
    "mc",
    "codegen",
    "sim",
    "driver",
    "runtime",
    "workbench/compare",
)
_READS_FILES: Final = re.compile(rb"\.(?:incbin|include)\b")
_PATH_FLAGS: Final = ("-I", "-iquote", "-isystem", "-idirafter", "-include", "-imacros", "-L", "-T")
_one_compiler: Final = threading.Lock()
"""The compiler keeps its state with the model, which the threads of a process share."""


class Job(NamedTuple):
    setup: Setup
    program: Program
    folder: str
    """What relative paths start from."""
    max_steps: int
    ignore: tuple[str, ...]
    addition: str = ""
    """TableGen that follows the target's description."""


def perform(job: Job) -> tuple[bytes, bool]:
    """The frozen outcome, and whether it was known already."""
    try:
        work = _Work(job)
        with _one_compiler:
            key = work.key()
        known = cache.load(_KIND, key)
        if known is not None:
            return known, True
        cache.store(_KIND, key, frozen := freeze(work.outcome()))
        return frozen, False
    except InputError as error:
        return freeze(failure(str(error))), False
    finally:
        if not gc.isenabled():
            gc.collect()


def target_of(setup: Setup, folder: str) -> Target:
    target = setup.target
    assert not isinstance(target, Target)
    if not isinstance(target, Request):
        target = make_request(target, "", setup.march, setup.cpu, setup.features, setup.abi,
                              setup.include_dirs, setup.defines)  # fmt: skip
    folders = tuple([_from(folder, each) for each in target.include_dirs])
    return cached_target(target._replace(path=_from(folder, target.path), include_dirs=folders))


def _from(folder: str, path: str) -> str:
    return path if folder == os.getcwd() else os.path.join(folder, path)


def _flags_from(folder: str, flags: tuple[str, ...]) -> tuple[str, ...]:
    moved = []
    for before, flag in zip(("", *flags), flags, strict=False):
        prefix = next((each for each in _PATH_FLAGS if flag.startswith(each)), "")
        if before in _PATH_FLAGS or (flag.endswith(".a") and not flag.startswith("-")):
            prefix = ""
        elif not prefix or flag == prefix or re.match("-T(text|data|bss)", flag):
            moved.append(flag)
            continue
        moved.append(prefix + _from(folder, flag.removeprefix(prefix)))
    return tuple(moved)


@final
class _Output(io.BytesIO):
    def write(self, data: "Buffer", /) -> int:
        if self.tell() > MOST_OUTPUT:
            raise Fault(f"the program wrote more than {MOST_OUTPUT >> 20} MiB")
        return super().write(data)

    def without(self, patterns: tuple[str, ...]) -> bytes:
        if not patterns:
            return self.getvalue()
        ignored = [re.compile(each) for each in patterns]
        lines = self.getvalue().splitlines(keepends=True)
        texts = [line.decode(errors="replace").rstrip("\r\n") for line in lines]
        kept = [not any(each.search(text) for each in ignored) for text in texts]
        return b"".join([line for line, is_kept in zip(lines, kept, strict=True) if is_kept])


@final
class _Work:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._files = [_from(job.folder, os.fspath(each)) for each in job.program.files]
        if not self._files:
            raise InputError("this folder has no source files", Place(job.program.name))
        given = job.setup.settings or DEFAULT_SETTINGS
        self._given = given = given._replace(flags=(*given.flags, *job.program.flags), jobs=1)
        flags = _flags_from(job.folder, given.flags) + ("-w",) * bool(job.addition)
        if job.folder != os.getcwd():
            flags += (f"-fmacro-prefix-map={os.path.join(job.folder, '')}=",)
        self._settings: Settings = given._replace(
            flags=flags,
            assembler_flags=_flags_from(job.folder, given.assembler_flags),
            link_flags=_flags_from(job.folder, given.link_flags),
            sysroot=given.sysroot and _from(job.folder, given.sysroot),
            marks_spills=True,
        )

    @cached_property
    def _base(self) -> Target:
        return target_of(self._job.setup, self._job.folder)

    @cached_property
    def _target(self) -> Target:
        if not self._job.addition:
            return self._base
        request = self._base.request
        included = os.path.abspath(request.path)
        quoted = re.sub(r'["\\]', r"\\\g<0>", included)
        folders = (*request.include_dirs, os.path.dirname(included))
        with cache.as_file(encode(f'include "{quoted}"\n{self._job.addition}'), ".td") as path:
            target = cached_target(request._replace(path=path, include_dirs=folders))
        for note in target.selection.skipped[len(self._base.selection.skipped) :]:
            raise InputError(note.message, note.place)
        return target

    @cached_property
    def _linked(self) -> tuple[str, ObjectFile]:
        return executable(self._files, self._target, self._settings)

    def key(self) -> str:
        job, program = self._job, self._job.program
        options = (self._given, list(program.arguments), job.max_steps, job.ignore)
        names = [os.fspath(path) for path in program.files]
        tools = [cache.code_key(*_OUR_CODE), clang.identity(), self._base.key, job.addition]
        return cache.key(*tools, repr((options, names)), program.stdin, *self._contents())

    def _contents(self) -> list[bytes]:
        from targetsmith.mc.objects.elf_writer import write_elf

        settings, texts = self._settings, []
        quiet = settings._replace(flags=(*settings.flags, "-w"))
        for path in self._files:
            language = language_of(path, settings)
            if language in ("c", "c++"):
                texts.append(compile_file(path, self._base, quiet, output="preprocessed"))
            elif language in (*C_FAMILY, "ir"):
                texts.append(read_bytes(path))
        links_more = settings.sysroot or set(settings.link_flags) - {"-lm", "-static"}
        if len(texts) < len(self._files) or links_more or any(map(_READS_FILES.search, texts)):
            return [write_elf(self._linked[1], self._target)]
        return texts

    def outcome(self) -> Outcome:
        job = self._job
        with _one_compiler:
            name, linked = self._linked
        target = self._target
        code = Code(linked, target)
        stdin, stdout, stderr = io.BytesIO(job.program.stdin), _Output(), _Output()
        result = simulate(
            load_program(linked),
            target,
            [name, *job.program.arguments],
            max_steps=job.max_steps,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
        )
        if result.fault:
            return failure(
                diagnostic("error", result.fault, Place(os.fspath(job.program.files[0])))
            )
        output, errors = stdout.without(job.ignore), stderr.without(job.ignore)
        functions = code.profile(result.profile)
        run = Run(
            "",
            "",
            exit_status=result.exit_status,
            output=output[:KEPT_OUTPUT].decode(errors="replace"),
            instructions=result.instructions,
            cycles=result.cycles,
            code_size=code.size,
            spills=sum([each.spills for each in functions]),
            reloads=sum([each.reloads for each in functions]),
            counts=result.counts,
            functions=functions,
        )
        offered = [
            (i.name, i.fixed_bits)
            for i in target.instructions
            if not (i.unavailable or i.is_pseudo)
        ]
        chains = {} if job.addition else find_chains(code, target, result.profile)
        return Outcome(run, cache.key(output), cache.key(errors), tuple(offered), chains)
