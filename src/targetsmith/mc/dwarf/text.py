"""Debug entries as directives, in llvm-mc's formats."""

from typing import final

from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import Entry, FrameRule, SourceFile, SourceLine
from targetsmith.mc.printer import Printer, quote_bytes
from targetsmith.support.source import encode
from targetsmith.target.target import Target


@final
class DebugText:
    """One for each file, as a `.loc` inherits `is_stmt` from the one before."""

    def __init__(self, target: Target, printer: Printer) -> None:
        self._target = target
        self._printer = printer
        self._register_names: dict[int, str] = {}
        self._is_statement = True

    def directive(self, entry: Entry) -> str:
        if isinstance(entry, FrameRule):
            return self._rule(entry)
        if isinstance(entry, SourceLine):
            return self._line(entry)
        assert isinstance(entry, SourceFile)
        return _file(entry)

    def _register(self, number: int) -> str:
        if not self._register_names:
            for register in reversed(self._target.registers):
                if register.spellings:
                    name = self._printer.registers[register.number]
                    self._register_names[register.dwarf_number] = name
        return self._register_names.get(number) or str(number)

    def _rule(self, rule: FrameRule) -> str:
        operands = [self._operand(rule, letter) for letter in entries.OPERANDS[rule.kind]]
        return f".cfi_{rule.kind} {', '.join([text for text in operands if text])}".rstrip()

    def _operand(self, rule: FrameRule, letter: str) -> str:
        if letter == "r" or letter == "o":
            return self._register(rule.register if letter == "r" else rule.number)
        if letter == "n" or letter == "e":
            return str(rule.number)
        if letter == "d":
            return ", ".join([f"0x{byte:02x}" for byte in rule.data])
        return self._printer.symbol(rule.text) if letter == "s" and rule.text else rule.text

    def _line(self, line: SourceLine) -> str:
        text = f".loc\t{line.file} {line.line} {line.column}"
        for name, flag in entries.LINE_FLAGS.items():
            if line.flags & flag:
                text += " " + name
        if bool(line.flags & entries.IS_STATEMENT) != self._is_statement:
            self._is_statement = not self._is_statement
            text += f" is_stmt {int(self._is_statement)}"
        if line.isa:
            text += f" isa {line.isa}"
        if line.discriminator:
            text += f" discriminator {line.discriminator}"
        if line.view:
            text += f" view {line.view if line.view == '-0' else self._printer.symbol(line.view)}"
        return text


def _file(file: SourceFile) -> str:
    text = f".file\t{file.number} "
    if file.directory:
        text += quote_bytes(encode(file.directory)) + " "
    text += quote_bytes(encode(file.name))
    if file.md5 is not None:
        text += f" md5 0x{file.md5:032x}"
    return text if file.text is None else f"{text} source {quote_bytes(file.text)}"
