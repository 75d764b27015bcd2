"""`targetsmith cc`: compile and link, with gcc's flags."""

import os
import re
import sys
from typing import Final

from targetsmith import __version__
from targetsmith.cli.common import check_output
from targetsmith.cli.gcc_flags import C_OPTIONS, c_inputs, c_settings, c_target
from targetsmith.cli.images import IMAGE_OPTIONS, chosen_image, write_images
from targetsmith.cli.options import Command, Option, Parsed, unsupported
from targetsmith.cli.questions import QUESTIONS, answers
from targetsmith.driver.clang import HEADER_PATH
from targetsmith.driver.commands import Output, build, compile_file
from targetsmith.driver.inputs import LINKED, PREPROCESSED, language_of
from targetsmith.driver.settings import Settings
from targetsmith.support.errors import Place, diagnostic
from targetsmith.support.files import write_bytes
from targetsmith.target.target import Target

_PREPROCESSING: Final = ("-P", "-C", "-CC", "-dM", "-dD")
COMMAND: Final = Command(
    "cc",
    "[OPTION...] FILE...",
    "Compile C, C++, LLVM IR and assembly for a described CPU,\n"
    "and link them with objects, archives and the runtime into a static ELF executable,\n"
    "or into images of the memories.",
    (
        Option("-o FILE", "the output; - is standard output"),
        Option("-c", "stop at objects"),
        Option("-S", "stop at assembly, or with -emit-llvm at IR"),
        Option("-E", "stop after preprocessing; also -P, -C and -dM"),
        *C_OPTIONS,
        Option("-MD", "write a rule for make; also -M, -MM, -MMD, -MF, -MT, -MQ, -MG and -MP"),
        *IMAGE_OPTIONS,
        *QUESTIONS,
        *(Option(name) for name in ("-emit-llvm", "-M", "-MM", "-MMD", "-MP", "-MG")),
        *(Option(form) for form in (*_PREPROCESSING, "-MF FILE", "-MT TARGET", "-MQ TARGET")),
    ),
)
_SUFFIXES: Final = {"ir": ".ll", "assembly": ".s", "object": ".o"}
_HEADER_IN_RULE: Final = re.compile(rf"(?: \\\n )? {HEADER_PATH}\b|\n{HEADER_PATH}:".encode())


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    parsed.files += parsed.after_dashes
    parsed.in_order += [("", path) for path in parsed.after_dashes]
    for value in parsed.all("-W"):
        if found := re.fullmatch(r"p,(-MM?D),(.+)", value):
            parsed.options += [(found[1], ""), ("-MF", found[2])]
        elif value.startswith("p,-M"):
            parsed.options += Parsed(COMMAND, value.split(",")[1:]).options
    settings, stage, inputs = c_settings(parsed), _stage(parsed), c_inputs(parsed)
    is_asked = parsed.has(*(option.name for option in QUESTIONS))
    if not (parsed.files or is_asked or parsed.has("-v", "-l")):
        COMMAND.fail("there is no input file")
    if stage and len(inputs) > 1 and parsed.last("-o", "-") != "-":
        COMMAND.fail("with -c, -S or -E and several inputs, -o cannot name one file")
    image, target = chosen_image(parsed), c_target(parsed)
    if parsed.has("-v"):
        print(f"targetsmith version {__version__}", file=sys.stderr)
        print(f"Target: {target.front_end.triple}", file=sys.stderr)
    if is_asked:
        print(*answers(parsed, target, settings), sep="\n")
    elif stage is not None:
        for path, language in inputs:
            _compile(parsed, path, stage, target, settings._replace(language=language))
    elif parsed.files or parsed.has("-l"):
        output = parsed.last("-o", "a.out")
        check_output(output, parsed.files)
        if image is None:
            write_bytes(output, build(inputs, target, settings), executable=not parsed.has("-r"))
        else:
            from targetsmith.driver.images import build_images

            write_images(parsed, output, build_images(inputs, target, settings, image))
        _write_rules(parsed, inputs, output, target, settings)
    return 0


def _compile(parsed: Parsed, path: str, stage: Output, target: Target, settings: Settings) -> None:
    stem = os.path.splitext(os.path.basename(path))[0]
    if language_of(path, settings) == LINKED and len(parsed.files) > 1:
        print(diagnostic("warning", "not used, as nothing is linked", Place(path)), file=sys.stderr)
    elif parsed.has("-M", "-MM"):
        rule = _rule(parsed, path, stem + ".o", target, settings)
        write_bytes(parsed.last("-MF", parsed.last("-o", "-")), rule)
    elif parsed.last_of("-fsyntax-only"):
        compile_file(path, target, settings, output=stage)
    else:
        is_printed = stage == "preprocessed" or path == "-"
        output = parsed.last("-o", "-" if is_printed else stem + _SUFFIXES[stage])
        check_output(output, parsed.files)
        flags = [name for name in _PREPROCESSING if parsed.has(name) and stage == "preprocessed"]
        chosen = settings._replace(flags=(*settings.flags, *flags))
        write_bytes(output, compile_file(path, target, chosen, output=stage))
        made = stem + ".o" if output == "-" else output
        _write_rules(parsed, [(path, settings.language)], made, target, settings)


def _stage(parsed: Parsed) -> Output | None:
    """Where to stop, if before linking."""
    if parsed.has("-E", "-M", "-MM"):
        return "preprocessed"
    if parsed.last_of("-fsyntax-only"):
        return "ir"
    if parsed.has("-S"):
        return "ir" if parsed.has("-emit-llvm") else "assembly"
    if parsed.has("-emit-llvm"):
        raise unsupported("-emit-llvm without -S", "IR is written only as text")
    return "object" if parsed.has("-c") else None


def _write_rules(
    parsed: Parsed, inputs: list[tuple[str, str]], output: str, target: Target, settings: Settings
) -> None:
    rules = b""
    for path, language in inputs if parsed.has("-MD", "-MMD") else []:
        own = settings._replace(language=language)
        if path != "-" and language_of(path, own) in PREPROCESSED:
            rules += _rule(parsed, path, output, target, own)
    if rules:
        write_bytes(parsed.last("-MF", os.path.splitext(output)[0] + ".d"), rules)


def _rule(parsed: Parsed, path: str, made: str, target: Target, settings: Settings) -> bytes:
    """The rule that says on which headers a file depends."""
    flags = ["-w", "-MM" if parsed.has("-MM", "-MMD") else "-M"]
    flags += [part for option in parsed.options if option[0] in ("-MT", "-MQ") for part in option]
    flags += [] if parsed.has("-MT", "-MQ") else ["-MQ", made]
    flags += [name for name in ("-MP", "-MG") if parsed.has(name)]
    chosen = settings._replace(flags=(*settings.flags, *flags))
    return _HEADER_IN_RULE.sub(b"", compile_file(path, target, chosen, output="preprocessed"))
