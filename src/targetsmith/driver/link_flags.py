"""The linker's own command line, as -Wl, passes it on, in GNU ld's spellings."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Final, NamedTuple

from targetsmith.mc.link.options import LinkOptions
from targetsmith.support.errors import InputError, Note

_SWITCHES: Final = {
    "gc-sections": ("collects_garbage", True),
    "no-gc-sections": ("collects_garbage", False),
    "relax": ("shortens", True),
    "no-relax": ("shortens", False),
    "S": ("keeps_debug", False),
    "strip-debug": ("keeps_debug", False),
    "allow-multiple-definition": ("allows_duplicates", True),
    "zmuldefs": ("allows_duplicates", True),
}
_WITHOUT_EFFECT: Final = re.compile(
    r"[()]|(start|end)-group|B?static|Bdynamic|dn|dy|no-pie|(no-)?(as-needed|undefined|fatal-warnings)"
    r"|(no-)?warn-[a-z-]+|nostdlib|E|export-dynamic|build-id=none|O\d|sort-common|v"
    r"|no-dynamic-linker|(no-)?check-sections|cref|[nN]|[no]magic|[Xx]|discard-(all|locals)"
    r"|m(elf\w+)?|z(max|common)-page-size=\w+|z(no)?separate-code"
    r"|z(noexecstack|relro|norelro|now|lazy|defs|text)"
)
"""What asks for the way in which we link anyway, or concerns only paging, dynamic linking, warnings
and the detail of listings."""
_LONG_NAMES: Final = {
    "entry": "e", "undefined": "u", "library": "l", "library-path": "L", "script": "T",
    "print-map": "M", "default-script": "dT",
}  # fmt: skip
_WITH_VALUE: Final = (
    "defsym", "wrap", "section-start", "Ttext", "Tdata", "Tbss", "Map", "soname", "rpath",
    "rpath-link", "dynamic-linker", "version-script", "e", "u", "l", "L", "T", "z", "m", "h",
    "dT", "oformat",
)  # fmt: skip


class LinkInput(NamedTuple):
    name: str
    """A path, or what follows -l."""
    is_searched: bool
    is_whole: bool


class LinkRequest(NamedTuple):
    options: LinkOptions
    inputs: list[LinkInput]
    folders: list[str]
    scripts: list[str]
    definitions: list[str]
    """What follows --defsym."""
    reports: dict[str, str]
    """For `Map` and `print-memory-usage`, the file to write."""
    others: dict[str, str]
    """The options that only LLD knows: by name, as they were written."""


def read_link_flags(flags: Sequence[str], options: LinkOptions) -> LinkRequest:
    """`options` are the defaults."""
    request, is_whole = LinkRequest(options, [], [], [], [], {}, {}), False
    default_script: list[str] = []
    for name, value, written in _words(flags):
        if name in ("", "l"):
            request.inputs.append(LinkInput(value, name == "l", is_whole))
        elif name == "L":
            request.folders.append(value)
        elif name in ("whole-archive", "no-whole-archive"):
            is_whole = name == "whole-archive"
        elif name in _SWITCHES:
            options = options._replace(**dict([_SWITCHES[name]]))  # type: ignore[arg-type]
        elif name in ("s", "strip-all"):
            options = options._replace(keeps_debug=False, keeps_symbols=False)
        elif name == "e":
            options = options._replace(entry=value)
        elif name == "u":
            options = options._replace(undefined=(*options.undefined, value))
        elif name == "wrap":
            options = options._replace(wrapped=(*options.wrapped, value))
        elif name == "defsym":
            request.definitions.append(value)
        elif name == "T":
            request.scripts.append(value)
        elif name == "dT":
            default_script = [value]
        elif name in ("Map", "M", "print-memory-usage"):
            request.reports["Map" if name == "M" else name] = value or "-"
        elif name in ("Ttext", "Tdata", "Tbss", "section-start"):
            start = _section_start(value if name == "section-start" else f".{name[1:]}={value}")
            options = options._replace(section_starts=(*options.section_starts, start))
        elif not _WITHOUT_EFFECT.fullmatch(name):
            request.others[name] = written
    return request._replace(options=options, scripts=request.scripts or default_script)


def refuse_others(request: LinkRequest) -> None:
    for name, written in request.others.items():
        reason, note = "it has no such option", Note("-fuse-ld=lld links with LLD, which takes it")
        if name in ("shared", "pie", "r"):
            reason = "it writes only static executables"
        elif name == "oformat":
            reason, note = "it writes only ELF", Note("give --oformat= to `cc` itself")
        raise InputError(f"{written} is not supported by our linker: {reason}", None, [note])


def find_library(name: str, folders: Sequence[str], suffixes: Sequence[str]) -> str | None:
    """For what follows -l."""
    files = [name[1:]] if name.startswith(":") else [f"lib{name}{each}" for each in suffixes]
    paths = (os.path.join(folder, file) for folder in folders for file in files)
    return next((path for path in paths if os.path.isfile(path)), None)


def _words(flags: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """The name of each option, its value, and how it was written. A file has no name."""
    rest = iter(flags)
    for flag in rest:
        if not flag.startswith("-"):
            yield "", flag, flag
            continue
        name, equals, value = flag.lstrip("-").partition("=")
        name = _LONG_NAMES.get(name, name)
        if name in _WITH_VALUE and not equals:
            value = next(rest, "")
            if not value:
                raise InputError(f"the linker's option {flag} needs a value")
            flag += " " + value
        elif name not in _WITH_VALUE and flag[1:2] in ("l", "L", "T", "u", "e", "z"):
            if not _WITHOUT_EFFECT.fullmatch(name):
                name, value = flag[1], flag[2:]
        elif name not in _WITH_VALUE:
            name += equals + value
        yield "z" + value if name == "z" else name or flag, value, flag


def _section_start(text: str) -> tuple[str, int]:
    name, _, address = text.rpartition("=")
    if not name or not re.fullmatch(r"(0[xX])?[0-9a-fA-F]{1,16}", address):
        raise InputError(f"a section's start is NAME=ADDRESS, in hexadecimal, but not '{text}'")
    return name, int(address, 16)
