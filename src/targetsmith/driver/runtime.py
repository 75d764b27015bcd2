"""The parts of the runtime that a program reaches, as objects.

The runtime's C is turned into IR once for each triple and set of flags, with an index of its
symbols. Each function and variable is then compiled by itself, when an undefined symbol first
leads to it; so the calls that code generation adds are found like any other, and a program's own
definition keeps ours out. These pieces are cached for each model.
"""

import marshal
import os
import re
from collections.abc import Sequence
from typing import Final, final

from targetsmith.codegen.startup import SUPPORT_FUNCTIONS, emit_support_function
from targetsmith.driver import clang
from targetsmith.driver.modules import generate
from targetsmith.driver.settings import DEFAULT_SETTINGS
from targetsmith.ir.reader import ModuleReader
from targetsmith.mc.object_streamer import ObjectStreamer
from targetsmith.mc.objects import ObjectFile, freeze_object, thaw_object
from targetsmith.support import cache
from targetsmith.support.source import Source, decode, encode
from targetsmith.target.model import FrontEnd
from targetsmith.target.target import Target

ENTRY: Final = "_start"

_DEFINITION: Final = re.compile(
    r"^(?:define [^@\n]*@([\w.$]+)|@([\w.$]+) = (?!extern))", re.MULTILINE
)
_LOCAL: Final = re.compile(r"^(define |@[\w.$]+ = )(?:internal|private) (?=(.*))", re.MULTILINE)
_REFERENCE: Final = re.compile(r'"[^"]*"|@([\w.$]+)')


def runtime_objects(
    program: Sequence[ObjectFile], target: Target, has_floats: bool
) -> list[ObjectFile]:
    """What the runtime's weak references lead to, the text of floats, is only for `has_floats`."""
    pieces = _Pieces(target)
    seen = {name for file in program for name in file.defined_names()}
    wanted = [ENTRY, *(name for file in program for name in file.undefined_names())]
    objects: list[ObjectFile] = []
    for name in wanted:
        if name not in seen:
            seen.add(name)
            piece = pieces.get(name)
            if piece is not None:
                objects.append(piece)
                wanted += piece.undefined_names(weak=has_floats)
    pieces.save()
    return objects


@final
class _Library:
    """The runtime as IR. Nothing in it is local to a unit, so any symbol can be compiled alone."""

    def __init__(self, target: Target) -> None:
        flags = [flag for flag in target.front_end.flags if not flag.startswith(("-D", "-U"))]
        with open(os.path.join(clang.RUNTIME_FOLDER, "compile_flags.txt")) as file:
            flags += file.read().split()
        calls = target.host_calls
        numbers = (calls.read, calls.write, calls.exit) if calls else (0, 0, 0)
        for name, number in zip(("READ", "WRITE", "EXIT"), numbers, strict=True):
            flags.append(f"-D__HOST_{name}={number}")
        self._front_end = FrontEnd(target.front_end.triple, tuple(flags), "")
        code = cache.code_key("runtime", "driver")
        self.key = cache.key(code, clang.identity(), repr(self._front_end))
        self._texts: dict[str, str] = {}
        index = cache.load("runtime", self.key)
        self.units: dict[str, str] = self._build() if index is None else marshal.loads(index)
        """By symbol, the C file that defines it."""

    def source(self, unit: str) -> Source:
        if unit not in self._texts:
            data = cache.load("runtime", cache.key(self.key, unit))
            self._texts[unit] = self._compile(unit) if data is None else decode(data)
        return Source(f"<IR of the runtime's {unit}>", self._texts[unit])

    def _build(self) -> dict[str, str]:
        from concurrent.futures import ThreadPoolExecutor
        from glob import glob

        units = sorted(glob("*/*.c", root_dir=clang.RUNTIME_FOLDER))
        with ThreadPoolExecutor(os.cpu_count()) as pool:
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
        text = decode(clang.run_clang(self._front_end, flags, path))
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


@final
class _Pieces:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._library = _Library(target)
        self._key = cache.key(target.key, self._library.key, cache.code_key("ir", "codegen", "mc"))
        self._frozen = self._stored()
        self._new: dict[str, bytes] = {}
        self._readers: dict[str, ModuleReader] = {}

    def get(self, name: str) -> ObjectFile | None:
        if name not in self._frozen:
            if name not in SUPPORT_FUNCTIONS and name not in self._library.units:
                return None
            self._frozen[name] = self._new[name] = freeze_object(self._compile(name))
        return thaw_object(self._frozen[name])

    def save(self) -> None:
        """Keep what other processes have added meanwhile."""
        if self._new:
            cache.store("pieces", self._key, marshal.dumps(self._stored() | self._new))

    def _stored(self) -> dict[str, bytes]:
        data = cache.load("pieces", self._key)
        stored: dict[str, bytes] = {} if data is None else marshal.loads(data)
        return stored

    def _compile(self, name: str) -> ObjectFile:
        streamer = ObjectStreamer(self._target, f"<the runtime's {name}>")
        if name in SUPPORT_FUNCTIONS:
            emit_support_function(name, self._target, streamer)
            return streamer.finish_object()
        unit = self._library.units[name]
        if unit not in self._readers:
            self._readers[unit] = ModuleReader(self._library.source(unit))
        generate(self._readers[unit], self._target, streamer, DEFAULT_SETTINGS, [name])
        return streamer.finish_object()
