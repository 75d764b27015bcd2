"""The runtime as a library, which makes an object of each part that a program reaches.

A folder of the runtime's C is turned into IR when a name is first looked for in it, once for each
triple and set of flags, with an index of its symbols. Each function and variable is then compiled
by itself, when an undefined symbol first leads to it; so the calls that code generation adds are
found like any other, and a program's own definition keeps ours out. These pieces are cached for
each model.
"""

import marshal
import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Final, final

from targetsmith.codegen.startup import SUPPORT_FUNCTIONS, emit_support_function
from targetsmith.driver import clang
from targetsmith.driver.modules import generate
from targetsmith.driver.settings import Settings
from targetsmith.driver.sysroot import include_folder
from targetsmith.ir.reader import ModuleReader
from targetsmith.mc.link.options import ENTRY
from targetsmith.mc.objects.elf import LOCAL
from targetsmith.mc.objects.files import UNDEFINED, ObjectFile, freeze_object, thaw_object
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support import cache
from targetsmith.support.cores import core_count
from targetsmith.support.files import read_bytes
from targetsmith.support.source import Source, decode, encode
from targetsmith.target.model import FrontEnd
from targetsmith.target.target import Target

# The parts of the runtime. The starts are functions, which become `_start`; the rest are folders.
HOSTED_START: Final = "_start"
BARE_START: Final = "__bare_start"
C_LIBRARY: Final = ("libc", "libm", "extras")
HELPERS: Final = ("helpers", "builtins")
PICOLIBC_HOST: Final = "picolibc"
_SEARCH_ORDER: Final = (PICOLIBC_HOST, "libc", "helpers", "libm", "extras", "builtins")
"""The most used first, as a folder is compiled only when those before it lack a name."""

_FLOAT_TEXT: Final = ("__format_float", "__scan_float")
_NATIVE: Final = "__native_"
_BOARD: Final = "board"
"""The folder whose `__host_call` serves a description with a console or its own way to end."""
_DEFINITION: Final = re.compile(
    r"^(?:define [^@\n]*@([\w.$]+)|@([\w.$]+) = (?!extern))", re.MULTILINE
)
_LOCAL: Final = re.compile(r"^(define |@[\w.$]+ = )(?:internal|private) (?=(.*))", re.MULTILINE)
_REFERENCE: Final = re.compile(r'"[^"]*"|@([\w.$]+)')


@final
class Runtime:
    def __init__(
        self, target: Target, settings: Settings, parts: Sequence[str], has_floats: bool = True
    ) -> None:
        """The text of floats, to which the runtime refers weakly, is only for `has_floats`."""
        self.is_runtime = True
        self._target = target
        self._settings = Settings(
            code_model=settings.code_model,
            sysroot=settings.sysroot,
            marks_spills=settings.marks_spills,
        )
        self._parts = parts
        self._has_floats = has_floats
        self._folders: dict[str, Folder] = {}
        self._new: dict[str, bytes] = {}

    def object_for(self, name: str, is_weak: bool) -> ObjectFile | None:
        if not self._parts or (is_weak and name in _FLOAT_TEXT and not self._has_floats):
            return None
        if name == ENTRY and BARE_START in self._parts:
            start = self.object_for(BARE_START, is_weak)
            return None if start is None else _offering(start, BARE_START, ENTRY)
        if name == "main" or (name == ENTRY and HOSTED_START not in self._parts):
            return None
        if name not in self._frozen:
            piece = self._compile(name)
            self._frozen[name] = self._new[name] = b"" if piece is None else freeze_object(piece)
        return thaw_object(self._frozen[name]) if self._frozen[name] else None

    def save(self) -> None:
        """Keep what other processes have added meanwhile."""
        if self._new:
            cache.store("pieces", self._key, marshal.dumps(self._stored() | self._new))

    def folder(self, name: str) -> "Folder":
        if name not in self._folders:
            sysroot = self._settings.sysroot if name == PICOLIBC_HOST else ""
            self._folders[name] = Folder(name, self._target, sysroot)
        return self._folders[name]

    @cached_property
    def _searched(self) -> list["Folder"]:
        return [self.folder(name) for name in _SEARCH_ORDER if name in self._parts]

    @cached_property
    def _key(self) -> str:
        code = cache.code_key("ir", "codegen", "mc")
        folders = [folder.key for folder in self._searched]
        settings = repr((self._settings.code_model, self._settings.marks_spills))
        return cache.key(self._target.key, settings, code, *folders)

    @cached_property
    def _frozen(self) -> dict[str, bytes]:
        """By name; empty for one that the runtime lacks."""
        return self._stored()

    def _stored(self) -> dict[str, bytes]:
        data = cache.load("pieces", self._key)
        stored: dict[str, bytes] = {} if data is None else marshal.loads(data)
        return stored

    def _compile(self, name: str) -> ObjectFile | None:
        streamer = ObjectStreamer(self._target, f"<the runtime's {name}>")
        for patterns, text in self._target.linking.runtime_assembly:
            if any(fnmatchcase(name, pattern) for pattern in patterns):
                from targetsmith.mc.assembler.driver import assemble

                assemble(Source(f"<RuntimeAssembly for {name}>", text), self._target, streamer)
                return _offering(streamer.finish_object(), name, name)
        if name == "__host_call" and _board_flags(self._target):
            generate(
                self.folder(_BOARD).reader(name), self._target, streamer, self._settings, [name]
            )
            return streamer.finish_object()
        if name in SUPPORT_FUNCTIONS:
            emit_support_function(name, self._target, streamer)
            return streamer.finish_object()
        folder = next((each for each in self._searched if name in each.units), None)
        if folder is None:
            return None
        if _NATIVE + name in folder.units:
            native = self._compile(_NATIVE + name)
            if native is not None and not native.undefined_names():
                return _offering(native, _NATIVE + name, name)
        generate(folder.reader(name), self._target, streamer, self._settings, [name])
        return streamer.finish_object()


def _board_flags(target: Target) -> list[str]:
    board, space = target.board, target.data_space
    ports = {"CONSOLE": board.console, "EXIT": board.exit}
    flags = [
        f"-D__{name}_ADDRESS={space.byte_of(at)}u" for name, at in ports.items() if at is not None
    ]
    flags += [] if board.halt is None else ["-D__HAS_HALT"]
    unit = f"-D__MEMORY_UNIT=__UINT{8 * space.unit_bytes}_TYPE__"
    return flags and [*flags, unit, f"-D__HAS_HOST_CALLS={int(target.host_calls is not None)}"]


def _offering(piece: ObjectFile, own_name: str, name: str) -> ObjectFile | None:
    """The piece with one global definition, under this name; so no two pieces ever clash."""
    if own_name not in piece.defined_names():
        return None
    for symbol in piece.symbols:
        if symbol.name == own_name:
            symbol.name = name
        elif symbol.state != UNDEFINED:
            symbol.binding = LOCAL
    return piece


@final
class Folder:
    """As IR. Nothing in it is local to a unit, so any symbol can be compiled alone."""

    def __init__(self, name: str, target: Target, sysroot: str) -> None:
        flags = [flag for flag in target.front_end.flags if not flag.startswith(("-D", "-U"))]
        flags += decode(read_bytes(os.path.join(clang.RUNTIME_FOLDER, "compile_flags.txt"))).split()
        calls = target.host_calls
        numbers = (calls.read, calls.write, calls.exit, calls.clock) if calls else range(4)
        for call, number in zip(("READ", "WRITE", "EXIT", "CLOCK"), numbers, strict=True):
            flags.append(f"-D__HOST_{call}={number}")
        flags.append(f"-D__MODULE_OFFSET={target.assembly.object_format.module_offset}")
        flags += _board_flags(target) if name == _BOARD else []
        self._name = name
        self._sysroot = sysroot
        self._front_end = FrontEnd(target.front_end.triple, tuple(flags), "")
        self._texts: dict[str, str] = {}
        self._readers: dict[str, ModuleReader] = {}
        version = (
            read_bytes(os.path.join(include_folder(sysroot), "picolibc.h")) if sysroot else b""
        )
        code = cache.code_key("runtime", "driver")
        self.key = cache.key(name, code, clang.identity(), repr(self._front_end), version)

    @cached_property
    def units(self) -> dict[str, str]:
        """By symbol, the C file that defines it."""
        index = cache.load("runtime", self.key)
        units: dict[str, str] = self._build() if index is None else marshal.loads(index)
        return units

    def reader(self, symbol: str) -> ModuleReader:
        unit = self.units[symbol]
        if unit not in self._texts:
            data = cache.load("runtime", cache.key(self.key, unit))
            self._texts[unit] = self._compile(unit) if data is None else decode(data)
        if unit not in self._readers:
            source = Source(f"<IR of the runtime's {unit}>", self._texts[unit])
            self._readers[unit] = ModuleReader(source)
        return self._readers[unit]

    def _build(self) -> dict[str, str]:
        from concurrent.futures import ThreadPoolExecutor
        from glob import glob

        units = sorted(glob(f"{self._name}/*.c", root_dir=clang.RUNTIME_FOLDER))
        with ThreadPoolExecutor(core_count()) as pool:
            self._texts = dict(zip(units, pool.map(self._compile, units), strict=True))
        index = {
            function or variable: unit
            for unit, text in self._texts.items()
            for function, variable in _DEFINITION.findall(text)
        }
        cache.store("runtime", self.key, marshal.dumps(index))
        return index

    def _compile(self, unit: str) -> str:
        path = os.path.join(clang.RUNTIME_FOLDER, unit)
        flags = [*clang.TO_IR, "-w", f"-fmacro-prefix-map={clang.RUNTIME_FOLDER}/="]
        text = decode(clang.run_clang(self._front_end, flags, path, sysroot=self._sysroot))
        text = _without_locals(text.replace(f'"{path}"', f'"{unit}"'), unit)
        cache.store("runtime", cache.key(self.key, unit), encode(text))
        return text


def _without_locals(text: str, unit: str) -> str:
    """Make each local symbol a hidden one, under a name that no C program can have."""
    heads = [_DEFINITION.match(start + rest) for start, rest in _LOCAL.findall(text)]
    names = {head[1] or head[2] for head in heads if head}
    prefix = os.path.basename(unit).removesuffix(".c")
    return _REFERENCE.sub(
        lambda found: f"@{prefix}.{found[1]}" if found[1] in names else found[0],
        _LOCAL.sub(r"\1dso_local hidden ", text),
    )
