"""`targetsmith cc`: compile and link, with gcc's flags."""

import os
import re
from typing import Final

from targetsmith.cli.common import check_output
from targetsmith.cli.compiling import C_OPTIONS, c_settings, c_target
from targetsmith.cli.options import Command, Option, Parsed, unsupported
from targetsmith.driver.clang import HEADER_PATH
from targetsmith.driver.commands import Output, build, compile_file, language_of
from targetsmith.driver.settings import Settings
from targetsmith.support.files import write_bytes
from targetsmith.target.target import Target

COMMAND: Final = Command(
    "cc",
    "[OPTION...] FILE...",
    "Compile C (.c), LLVM IR (.ll) and assembly (.s, .S) for a described CPU,\n"
    "and link them with objects (.o) and the runtime into a static ELF executable.",
    (
        Option("-o FILE", "the output; - is standard output"),
        Option("-c", "stop at objects"),
        Option("-S", "stop at assembly, or with -emit-llvm at IR"),
        Option("-E", "stop after preprocessing; also -P and -dM"),
        *C_OPTIONS,
        Option("-MD", "write a rule for make; also -M, -MM, -MMD, -MF, -MT, -MQ and -MP"),
        *(Option(name) for name in ("-emit-llvm", "-P", "-dM", "-M", "-MM", "-MMD", "-MP")),
        *(Option(form) for form in ("-MF FILE", "-MT TARGET", "-MQ TARGET")),
    ),
)
_SUFFIXES: Final = {"ir": ".ll", "assembly": ".s", "object": ".o"}
_HEADER_IN_RULE: Final = re.compile(rf"(?: \\\n )? {HEADER_PATH}\b|\n{HEADER_PATH}:".encode())


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    parsed.files += parsed.after_dashes
    settings, stage = c_settings(parsed), _stage(parsed)
    if stage and len(parsed.files) > 1 and parsed.last("-o", "-") != "-":
        COMMAND.fail("with -c, -S or -E and several inputs, -o cannot name one file")
    target = c_target(parsed, settings)
    if stage is None:
        output = parsed.last("-o", "a.out")
        check_output(output, parsed.files)
        write_bytes(output, build(parsed.files, target, settings), executable=True)
        _write_rules(parsed, parsed.files, output, target, settings)
        return 0
    for path in parsed.files:
        stem = os.path.splitext(os.path.basename(path))[0]
        named = stem + _SUFFIXES.get(stage, "")
        if parsed.has("-M", "-MM"):
            rule = _rule(parsed, path, stem + ".o", target, settings)
            write_bytes(parsed.last("-MF", parsed.last("-o", "-")), rule)
            continue
        output = parsed.last("-o", "-" if stage == "preprocessed" or path == "-" else named)
        check_output(output, parsed.files)
        flags = [name for name in ("-P", "-dM") if parsed.has(name) and stage == "preprocessed"]
        chosen = settings._replace(flags=(*settings.flags, *flags))
        write_bytes(output, compile_file(path, target, chosen, output=stage))
        _write_rules(parsed, [path], stem + ".o" if output == "-" else output, target, settings)
    return 0


def _stage(parsed: Parsed) -> Output | None:
    """Where to stop, if before linking."""
    if parsed.has("-E", "-M", "-MM"):
        return "preprocessed"
    if parsed.has("-S"):
        return "ir" if parsed.has("-emit-llvm") else "assembly"
    if parsed.has("-emit-llvm"):
        raise unsupported("-emit-llvm without -S", "IR is written only as text")
    return "object" if parsed.has("-c") else None


def _write_rules(
    parsed: Parsed, paths: list[str], output: str, target: Target, settings: Settings
) -> None:
    if parsed.has("-MD", "-MMD"):
        preprocessed = [
            p for p in paths if p != "-" and language_of(p, settings) in ("c", "assembler-with-cpp")
        ]
        rules = [_rule(parsed, path, output, target, settings) for path in preprocessed]
        if rules:
            write_bytes(parsed.last("-MF", os.path.splitext(output)[0] + ".d"), b"".join(rules))


def _rule(parsed: Parsed, path: str, made: str, target: Target, settings: Settings) -> bytes:
    """The rule that says on which headers a file depends."""
    flags = ["-w", "-MM" if parsed.has("-MM", "-MMD") else "-M"]
    flags += [part for option in parsed.options if option[0] in ("-MT", "-MQ") for part in option]
    flags += [] if parsed.has("-MT", "-MQ") else ["-MQ", made]
    flags += ["-MP"] if parsed.has("-MP") else []
    chosen = settings._replace(flags=(*settings.flags, *flags))
    return _HEADER_IN_RULE.sub(b"", compile_file(path, target, chosen, output="preprocessed"))
