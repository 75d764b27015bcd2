"""`targetsmith llc`: compile LLVM IR to assembly or an object, with llc's flags."""

from typing import Final

from targetsmith.cli.common import TARGET_OPTIONS, check_output, chosen_target
from targetsmith.cli.compiling import PASS_OPTIONS, code_model, pass_settings
from targetsmith.cli.options import Command, Option, Parsed, unsupported
from targetsmith.driver.modules import compile_ir, module_settings
from targetsmith.driver.settings import Settings
from targetsmith.ir.bitcode import read_ir
from targetsmith.support.files import write_bytes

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
        Option("-relocation-model=MODEL", "static or pic"),
        Option("-code-model=MODEL", "small or medium"),
        Option("-function-sections", "give each function a section of its own", is_switch=True),
        Option("-data-sections", "give each variable a section of its own", is_switch=True),
        Option("-frame-pointer=WHERE", "keep one in all, non-leaf or none of the functions"),
        *PASS_OPTIONS,
        Option("-verify-machineinstrs"),
    ),
)
_RELOCATION_MODELS: Final = {"": None, "static": False, "pic": True}


def main(arguments: list[str]) -> int:
    parsed = Parsed(COMMAND, arguments)
    path, *others = parsed.files + parsed.after_dashes or ["-"]
    if others:
        COMMAND.fail("there can be only one input file")
    filetype = parsed.choice("-filetype", ("asm", "obj", "null"))
    settings = _settings(parsed)
    stem = path.removesuffix(".ll").removesuffix(".bc")
    output = parsed.last(
        "-o", path if path == "-" else stem + (".s" if filetype == "asm" else ".o")
    )
    check_output(output, [path])
    source = read_ir(path)
    triple = parsed.last("-march") or parsed.last("-mtriple")
    target = chosen_target(parsed, triple=triple, module=module_settings(source))
    data = compile_ir(
        source, target, settings, output="assembly" if filetype == "asm" else "object"
    )
    if filetype != "null":
        write_bytes(output, data)
    return 0


def _settings(parsed: Parsed) -> Settings:
    model = parsed.last("-relocation-model")
    if model not in _RELOCATION_MODELS:
        raise unsupported(f"-relocation-model={model}", "the models are static and pic")
    frame_pointer = ""
    if parsed.has("-frame-pointer"):
        frame_pointer = parsed.choice("-frame-pointer", ("all", "non-leaf", "none"))
    return pass_settings(parsed, parsed.last("-O", "2"))._replace(
        position_independent=_RELOCATION_MODELS[model],
        code_model=code_model(parsed, "-code-model"),
        function_sections=parsed.is_on("-function-sections"),
        data_sections=parsed.is_on("-data-sections"),
        frame_pointer=frame_pointer,
    )
