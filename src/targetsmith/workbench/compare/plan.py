"""What is compared: setups and programs, from the several ways in which a caller may give them."""

import os
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple, TypeVar

from targetsmith.driver.inputs import C_FAMILY, LINKED, language_of
from targetsmith.driver.settings import DEFAULT_SETTINGS, Settings
from targetsmith.support.errors import InputError, Place
from targetsmith.target.request import Request
from targetsmith.target.target import Target

FilePath = str | os.PathLike[str]
_HEADERS: Final = (".h", ".hpp")


class Setup(NamedTuple):
    """A column of the comparison. From `march` on, the fields are as `load_target` has them."""

    name: str
    target: FilePath | Target | Request
    settings: Settings | None = None
    """If None, those of the comparison."""
    march: str = ""
    cpu: str = ""
    features: Sequence[str] = ()
    abi: str = ""
    include_dirs: Sequence[FilePath] = ()
    defines: Sequence[str] = ()


class Program(NamedTuple):
    name: str
    files: Sequence[FilePath]
    arguments: Sequence[str] = ()
    stdin: bytes = b""
    flags: Sequence[str] = ()
    """For the C front end, after those of the settings."""

    def is_compiled(self) -> bool:
        """Whether any of its code is the compiler's to choose."""
        return any(_language(each) in (*C_FAMILY, "ir") for each in self.files)


_Named = TypeVar("_Named", Setup, Program)


def setups_of(targets: Iterable[FilePath | Target | Setup], settings: Settings) -> list[Setup]:
    """Plain data, which can be sent to another process."""
    setups = []
    for each in targets:
        if not isinstance(each, Setup):
            each = Setup(_name_of(each), each)
        target = each.target.request if isinstance(each.target, Target) else each.target
        setups.append(each._replace(target=target, settings=each.settings or settings))
    return _named_apart(setups, "target")


def _name_of(target: FilePath | Target) -> str:
    if not isinstance(target, Target):
        return os.fspath(target)
    request = target.request
    name = request.variant or os.path.basename(request.path)
    return " ".join(
        filter(None, [name, request.march, request.cpu, *request.features, request.abi])
    )


def programs_of(
    programs: Iterable[FilePath | Program], arguments: Sequence[str], stdin: bytes
) -> list[Program]:
    found = [
        each
        if isinstance(each, Program)
        else Program(os.fspath(each), _files(os.fspath(each)), tuple(arguments), stdin)
        for each in programs
    ]
    return _named_apart(found, "program")


def _files(text: str) -> list[str]:
    """A file, a folder of sources, or several of these with commas between."""
    files: list[str] = []
    for path in [text] if os.path.exists(text) else text.split(","):
        if path == "-":
            raise InputError("a program to compare cannot be read from standard input")
        if not os.path.isdir(path):
            files.append(path)
            continue
        try:
            names = sorted(os.listdir(path))
        except OSError as error:
            raise InputError(f"cannot read the folder: {error.strerror}", Place(path)) from None
        sources = [n for n in names if _language(n) != LINKED and not n.endswith(_HEADERS)]
        files += [os.path.join(path, name) for name in sources if not name.startswith(".")]
    return files


def _language(path: FilePath) -> str:
    return language_of(os.fspath(path), DEFAULT_SETTINGS)


def _named_apart(items: list[_Named], kind: str) -> list[_Named]:
    if not items:
        raise InputError(f"there is no {kind} to compare")
    named: dict[str, _Named] = {}
    for item in items:
        name, number = item.name, 1
        while name in named:
            number += 1
            name = f"{item.name} #{number}"
        named[name] = item._replace(name=name)
    return list(named.values())
