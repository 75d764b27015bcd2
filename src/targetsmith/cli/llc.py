"""`targetsmith llc`: compile LLVM IR to assembly or an object, with llc's flags."""

from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, check_output, chosen_target
from targetsmith.cli.compiling import PASS_OPTIONS, STATIC_ONLY, pass_settings
from targetsmith.cli.options import Command, Option, Parsed, unsupported
from targetsmith.driver.modules import compile_ir, module_settings
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source

COMMAND: Final = Command(
    "llc",
    "[OPTION...] [FILE]",
    "Compile a module of LLVM IR, or standard input, for a described CPU.\n"
    "What no option says, the module's triple, features and ABI decide.",
    (
        Option("-o FILE", "the output; - is standard output"),
        Option("-filetype=TYPE", "asm (the default), obj or null"),
        Option("-O LEVEL", "optimise: -O0, -O1, -O2 (the default) or -O3"),
        Option("-mtriple=TRIPLE", "choose the target by its triple"),
        Option("-march=TARGET", "choose the target by its name"),
        *TARGET_OPTIONS,
        Option("-target-abi=ABI", "the calling convention"),
        Option("-relocation-model=static", "the one model that there is"),
        Option("-code-model=small", "the one model that there is"),
        *PASS_OPTIONS,
        Option("-verify-machineinstrs"),
    ),
)


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    path, *others = parsed.files + parsed.after_dashes or ["-"]
    if others:
        COMMAND.fail("there can be only one input file")
    filetype = parsed.choice("-filetype", ("asm", "obj", "null"))
    settings = pass_settings(parsed, parsed.last("-O", "2"))
    relocation_model = parsed.last("-relocation-model", "static")
    if relocation_model != "static":
        raise unsupported(f"-relocation-model={relocation_model}", STATIC_ONLY)
    code_model = parsed.last("-code-model", "small")
    if code_model != "small":
        raise unsupported(f"-code-model={code_model}", "the patterns say how to build an address")
    stem = path.removesuffix(".ll")
    output = parsed.last(
        "-o", path if path == "-" else stem + (".s" if filetype == "asm" else ".o")
    )
    check_output(output, [path])
    source = Source.read(path)
    triple = parsed.last("-march") or parsed.last("-mtriple")
    target = chosen_target(parsed, triple=triple, module=module_settings(source))
    data = compile_ir(
        source, target, settings, output="assembly" if filetype == "asm" else "object"
    )
    if filetype != "null":
        write_bytes(output, data)
    return 0
