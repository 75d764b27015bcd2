"""A link's scripts: those after -T, those among the inputs, and the inputs that they add."""

import os
from collections.abc import Sequence
from typing import Final

from targetsmith.driver.link_flags import LinkInput, LinkRequest
from targetsmith.mc.link.script.syntax import Expression, Script
from targetsmith.mc.objects.files import ObjectFile
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import Source

_SUFFIXES: Final = (".ld", ".lds", ".x")


def is_script(path: str) -> bool:
    return path.endswith(_SUFFIXES)


def with_scripts(
    request: LinkRequest, scripts: list[str], given: Sequence[ObjectFile | str]
) -> tuple[LinkRequest, list[str]]:
    """The request with its scripts read, and what STARTUP puts before the `given` files."""
    inputs = [each for each in request.inputs if each.is_searched or not is_script(each.name)]
    paths = scripts + [each.name for each in request.inputs if each not in inputs] + request.scripts
    if not paths and not request.definitions:
        return request, []
    from targetsmith.mc.link.script.reader import read_definition, read_script

    script = Script()
    for text in request.definitions:
        read_definition(text, script)
    for name in paths:
        path = _find(name, request.folders + script.folders)
        if path is None:
            raise InputError("cannot find this script", Place(name), [Note("-L adds a folder")])
        read_script(Source.read(path), script, request.folders)
    folders = request.folders + script.folders
    known = {os.path.realpath(each) for each in given if isinstance(each, str)}
    for file in script.files:
        if file.name.startswith("-l"):
            inputs.append(LinkInput(file.name[2:], True, False))
        elif file.name.startswith("lib") and file.name.endswith(".a") and not _path(file, folders):
            inputs.append(LinkInput(file.name[3:-2], True, False))  # the runtime may stand for it
        elif os.path.realpath(path := _existing(file, folders)) not in known:
            inputs.append(LinkInput(path, False, False))
    options = request.options._replace(script=script)
    first = [_existing(file, folders) for file in script.first_files]
    return request._replace(options=options, inputs=inputs, folders=folders), first


def _find(name: str, folders: list[str]) -> str | None:
    paths = (os.path.join(folder, name) for folder in ["", *folders])
    return next((path for path in paths if os.path.exists(path)), None)


def _path(file: Expression, folders: list[str]) -> str | None:
    return _find(file.name, [os.path.dirname(file.where.source.path), *folders])


def _existing(file: Expression, folders: list[str]) -> str:
    path = _path(file, folders)
    if path is None:
        raise file.where.error(f"cannot find the file '{file.name}'", [Note("-L adds a folder")])
    return path
