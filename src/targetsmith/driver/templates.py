"""The files with which a new description starts."""

import os
import re
from typing import Final

from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.files import make_folder, read_bytes, write_bytes

_NAME: Final = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")


def new_description(name: str | os.PathLike[str]) -> tuple[str, str]:
    """Write NAME.td and NAME.c, unless either exists, and give their paths.

    The name may come after a folder, which is made if need be.
    """
    stem = os.fspath(name).removesuffix(".td")
    folder, name = os.path.split(stem)
    if not _NAME.fullmatch(name):
        note = Note("a name is a letter, and then letters, digits, '_' and '-'")
        raise InputError(f"'{name}' cannot be the name of a CPU", None, [note])
    templates = {f"{stem}.td": "cpu.td", f"{stem}.c": "program.c"}
    for path in templates:
        if os.path.lexists(path):
            raise InputError("this file exists already, so nothing was written", Place(path))
    make_folder(folder or ".")
    for path, template in templates.items():
        text = read_bytes(os.path.join(PACKAGE_FOLDER, "templates", template))
        write_bytes(path, text.replace(b"@NAME@", name.encode()))
    return f"{stem}.td", f"{stem}.c"
