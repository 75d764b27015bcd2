"""The `targetsmith` program: finds the command, imports only that one, and reports errors.

A command is a module of this package with `main(arguments: list[str]) -> int`.
"""

import gc
import os
import sys
from importlib import import_module
from typing import Final

from targetsmith import __version__
from targetsmith.support.errors import InputError, Place

COMMANDS: Final = {
    "run": "build C, IR or assembly for a described CPU, and simulate it",
    "cc": "compile and link, with gcc's flags",
    "llc": "compile LLVM IR to assembly or an object, with llc's flags",
    "mc": "assemble and disassemble, with llvm-mc's flags",
    "objdump": "disassemble an ELF file",
    "tblgen": "evaluate TableGen, with llvm-tblgen's flags",
    "gcc": "export GCC's register tables; explain and check those of a port",
    "check": "find the mistakes in a description, and prove its patterns",
    "explain": "explain an instruction, a register, a convention, an operation or a function",
    "compare": "run programs on several targets, and find candidates for new instructions",
    "report": "write a CPU's manual, with profiles of programs, as one page of HTML",
    "new": "start a description of your own CPU, with a C program beside it",
    "targets": "list the registered targets",
}


def usage() -> str:
    rows = "".join(f"  {name:9}{summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: targetsmith COMMAND [ARGUMENT...]\n\n"
        "Describe a CPU in TableGen, and C runs on it.\n\n"
        f"commands:\n{rows}\n"
        "`targetsmith COMMAND --help` explains a command; `--version` prints the version.\n"
    )


def _abandon_output() -> None:
    """Or else the interpreter fails to write it once more, as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def main(arguments: list[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or [""]
    if name in ("-h", "--help", "help"):
        print(usage(), end="")
        return 0
    if name == "--version" or (name in COMMANDS and rest in (["--version"], ["-version"])):
        print(f"targetsmith {__version__}")
        return 0
    if name.startswith("-") and "-c" in rest:
        name, rest = "cc", [name, *rest]  # for assembly, CMake drops the second word of CC
    if name not in COMMANDS:
        complaint = f"targetsmith: error: there is no command '{name}'\n" if name else ""
        print(complaint + usage(), end="", file=sys.stderr)
        return 2
    if arguments is None:
        gc.disable()  # the process is short-lived, and collection would take a fifth of it
    sys.stdout = sys.stdout or open(os.devnull, "w")  # it is None if it was closed
    try:
        status: int = import_module(f"targetsmith.cli.{name}").main(rest)
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return 1
    except BrokenPipeError:
        _abandon_output()
        return 141
    except OSError as error:
        place = Place(str(error.filename)) if error.filename else None
        print(InputError(error.strerror or str(error), place), file=sys.stderr)
        _abandon_output()
        return 1
    except KeyboardInterrupt:
        return 130
    if arguments is None:
        gc.freeze()  # or else the interpreter collects everything once, just before it exits
    return status
