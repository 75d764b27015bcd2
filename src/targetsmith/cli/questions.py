"""What build systems ask `targetsmith cc` about itself."""

import os
from typing import Final

from targetsmith import __version__
from targetsmith.cli.options import Option, Parsed
from targetsmith.driver import sysroot
from targetsmith.driver.clang import own_headers
from targetsmith.driver.settings import Settings
from targetsmith.target.target import Target

QUESTIONS: Final = (
    Option("-dumpmachine", "print the target's triple; also -dumpversion and --version"),
    Option("-print-file-name=NAME", "print a library's path; also gcc's other -print- options"),
    Option("-print-prog-name=NAME"),
    *(Option(name) for name in ("--version", "-dumpversion", "-dumpfullversion")),
    *(Option(f"-print-{name}") for name in ("sysroot", "search-dirs", "libgcc-file-name")),
    *(Option(f"-print-{name}") for name in ("multi-directory", "multi-os-directory", "multi-lib")),
    *(Option(f"-print-{name}") for name in ("multiarch", "target-triple", "resource-dir")),
)


def answers(parsed: Parsed, target: Target, settings: Settings) -> list[str]:
    root, variant = settings.sysroot, "."
    folders = [*parsed.all("-L")]
    if root:
        folders += [sysroot.library_folder(root, target), sysroot.library_root(root)]
        variant = os.path.relpath(folders[-2], folders[-1])
    resources = os.path.dirname(own_headers())
    fixed = {
        "--version": f"targetsmith {__version__}",
        "-dumpversion": __version__,
        "-dumpfullversion": __version__,
        "-dumpmachine": target.front_end.triple,
        "-print-target-triple": target.front_end.triple,
        "-print-sysroot": root,
        "-print-search-dirs": f"programs: =\nlibraries: ={os.pathsep.join(folders)}",
        "-print-libgcc-file-name": "-lgcc",  # no file, but it serves where the path would
        "-print-multi-directory": variant,
        "-print-multi-os-directory": variant,
        "-print-multi-lib": ".;",
        "-print-multiarch": "",
        "-print-resource-dir": resources,
    }
    lines = []
    for name, value in parsed.options:
        if name == "-print-file-name":
            paths = [os.path.join(folder, value) for folder in [*folders, resources]]
            lines.append(next((path for path in paths if os.path.exists(path)), value))
        elif name in fixed or name == "-print-prog-name":
            lines.append(fixed.get(name, value))
    return lines
