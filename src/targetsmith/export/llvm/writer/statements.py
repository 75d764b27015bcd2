"""An instruction's AsmString as the C++ statements that print it."""

import re
from typing import Final, final

from targetsmith.export.llvm.instruction_set import Instruction, operand_type
from targetsmith.export.llvm.writer.writer import Writer
from targetsmith.target.reader.asm_strings import Run, choose_variant, split_runs

_BACKSLASH: Final = re.compile(r"\\(.?)", re.DOTALL)
_MODIFIER: Final = re.compile(r"\w+", re.ASCII)
_IN_C: Final = str.maketrans({"\n": "\\n", "\t": "\\t", '"': '\\"'})
_FROM_C: Final = dict(zip("abefnrtv\"'\\", "\a\b\x1b\f\n\r\t\v\"'\\", strict=True))


@final
class Listing:
    """How one instruction is printed."""

    def __init__(self, instruction: Instruction, writer: Writer) -> None:
        self.instruction = instruction
        record = instruction.record
        text = choose_variant(record, writer.variant)
        for escaped in _BACKSLASH.findall(text):
            if not escaped or escaped not in "nt${|}\\":
                raise record.error(f"an AsmString cannot have '\\{escaped}'", "AsmString")
        runs = split_runs(text)
        self.mnemonic = _BACKSLASH.sub(_unescaped, runs[0].text.translate(_IN_C))
        """The text before the first operand."""
        self.statements: list[str] = []
        """What prints the rest."""
        for position, run in enumerate(runs):
            if position and run.text:
                literal = run.text.translate(_IN_C)
                quote = "'" if len(literal) == 1 and literal.isascii() else '"'
                self.statements.append(f"O << {quote}{literal}{quote};")
            if run.name is not None:
                self.statements.append(_call(instruction, run, writer))
        self.statements.append("return;")


def _unescaped(match: re.Match[str]) -> str:
    return _FROM_C.get(match[1], match[0])


def _call(instruction: Instruction, run: Run, writer: Writer) -> str:
    record = instruction.record
    stream = writer.subtarget_argument + "O"
    if run.modifier is not None:
        if not _MODIFIER.fullmatch(run.modifier):
            raise record.error(f"'{run.modifier}' cannot be a modifier", "AsmString")
        stream += f', "{run.modifier}"'
        if not run.name:
            return f"PrintSpecial(MI, {stream});"
    if not run.name:
        raise record.error("a '$' needs $name or ${name}; $$ prints it", "AsmString")
    group = instruction.operands.group(run.name)
    if group is None:
        raise record.error(f"'{record.name}' has no operand named ${run.name}", "AsmString")
    kind = group.record
    has_method = kind.is_a("Operand") or kind.is_a("RegisterOperand")
    method = kind.get_str("PrintMethod") if has_method else "printOperand"
    address = "Address, " if operand_type(kind) == "MCOI::OPERAND_PCREL" else ""
    return f"{method}(MI, {address}{group.first}, {stream});"
