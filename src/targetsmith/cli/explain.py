"""`targetsmith explain`: a part of a description, or the code for a function, in words."""

import os
from typing import Final

from targetsmith.cli.gcc_flags import C_OPTIONS, c_settings, c_target
from targetsmith.cli.options import Command, Option, Parsed
from targetsmith.driver.inputs import LINKED, language_of
from targetsmith.driver.settings import DEFAULT_SETTINGS
from targetsmith.support.files import write_bytes
from targetsmith.support.source import encode
from targetsmith.target.registry import make_request
from targetsmith.workbench.reading import readable_target

COMMAND: Final = Command(
    "explain",
    "[OPTION...] [NAME... | FILE.c [FUNCTION...]]",
    "Explain instructions, registers, classes, conventions, and operations such as mul.i32.\n"
    "With a file of C or LLVM IR, show which pattern chose each instruction of its functions.",
    (
        Option("--why-not=INSTRUCTION", "with a file: say why this instruction was not chosen"),
        *C_OPTIONS,
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    names, expected = [*parsed.files, *parsed.after_dashes], parsed.items("--why-not")
    if names and _is_program(names[0], parsed):
        from targetsmith.workbench.explain.functions import explain_function

        target, settings = c_target(parsed), c_settings(parsed)
        settings = settings._replace(language=parsed.last("-x"))
        texts = [
            explain_function(names[0], name, target, settings, why_not=expected)
            for name in names[1:] or [""]
        ]
    else:
        from targetsmith.workbench.explain.lookup import explain

        if expected:
            COMMAND.fail("--why-not needs a file of C or LLVM IR")
        target = readable_target(
            make_request(
                parsed.last("--target"),
                "",
                parsed.last("-march"),
                parsed.last("-mcpu"),
                parsed.all("-mattr"),
                parsed.last("-mabi"),
                parsed.all("--target-include") + parsed.all("-I"),
                parsed.all("--target-define") + parsed.all("-D"),
            )
        )
        texts = [explain(name, target) for name in names or [""]]
    write_bytes("-", encode("\n".join(texts)))
    return 0


def _is_program(name: str, parsed: Parsed) -> bool:
    """A mnemonic may end like a file's name, so other suffixes count only if the file is there."""
    is_source = language_of(name, DEFAULT_SETTINGS) != LINKED and os.path.isfile(name)
    return is_source or parsed.has("-x") or os.sep in name or name.endswith((".c", ".ll"))
