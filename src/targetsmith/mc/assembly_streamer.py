"""The streamer that writes assembly text, as llc and llvm-mc do."""

import re
from typing import Final, final

from targetsmith.mc import streamer
from targetsmith.mc.encoder import Encoder, Fixup
from targetsmith.mc.fields import scatter
from targetsmith.mc.hooks import FunctionView
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.patching import holes_of
from targetsmith.mc.printer import Printer, quote_bytes, quote_name
from targetsmith.mc.streamer import FrameSummary, SectionHeader, Streamer, section_named
from targetsmith.mc.target_streamer import function_directives, view_function
from targetsmith.support.source import encode
from targetsmith.target.target import Target

COMMENT_COLUMN: Final = 40
_PLAIN_SECTION: Final = re.compile(r"[A-Za-z0-9_.]+\Z")


@final
class AssemblyStreamer(Streamer):
    """With `show_encoding`, a comment after each instruction gives its bytes and its fixups.

    What is not the compiler's own file gets none of the target's opening directives.
    """

    def __init__(self, target: Target, show_encoding: bool = False, is_file: bool = True) -> None:
        super().__init__()
        self._target = target
        self._syntax = target.assembly.syntax
        self._directives = target.assembly.directives
        self._printer = Printer(target)
        self._encoder = Encoder(target) if show_encoding else None
        self._lines = ["\t" + line for line in self._directives.file_start if is_file]
        self._section = ".text"
        self._type_mark = "%" if self._syntax.comment == "@" else "@"
        self._function: FunctionView | None = None
        self._function_count = 0
        self._data_directives = {1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}
        self._data_directives[self._syntax.word_size] = ".word"

    def source_file(self, name: str) -> None:
        self.directive(f".file\t{quote_bytes(encode(name))}")

    def section(self, header: SectionHeader) -> None:
        name = header.name
        if name == self._section:
            return
        self._section = name
        if name in (".text", ".data", ".bss") and header == section_named(name):
            self.directive(name)
            return
        flags = "".join([c for c, flag in streamer.FLAG_LETTERS.items() if header.flags & flag])
        kind = _name_of(streamer.SECTION_TYPES, header.type)
        size = f",{header.entry_size}" if header.flags & streamer.MERGE else ""
        text = name if _PLAIN_SECTION.match(name) else quote_name(name)
        self.directive(f'.section\t{text},"{flags}",{self._type_mark}{kind}{size}')

    def label(self, name: str) -> None:
        self._lines.append(self._printer.symbol(name) + ":")

    def binding(self, name: str, binding: int) -> None:
        self._about(_name_of(streamer.BINDINGS, binding), name)

    def visibility(self, name: str, visibility: int) -> None:
        if visibility != streamer.DEFAULT:
            self._about(_name_of(streamer.VISIBILITIES, visibility), name)

    def symbol_type(self, name: str, symbol_type: int) -> None:
        kind = _name_of(streamer.SYMBOL_TYPES, symbol_type)
        self._about(".type", name, f",{self._type_mark}{kind}")

    def symbol_size(self, name: str, size: int | Expression) -> None:
        self._about(".size", name, ", " + self._printer.value(size))

    def assign(self, name: str, value: int | Expression) -> None:
        self._about(".set", name, ", " + self._printer.value(value))

    def common(self, name: str, size: int, alignment: int) -> None:
        self._about(".comm", name, f",{size},{alignment}")

    def align(self, alignment: int) -> None:
        if alignment > 1:
            self.directive(f".p2align\t{alignment.bit_length() - 1}")

    def instruction(self, instruction: MCInstruction) -> None:
        line = "\t" + self._printer.text(instruction)
        if self._encoder is None:
            self._lines.append(line)
            return
        for comment in self._encoding(self._encoder, instruction):
            padding = " " * max(1, COMMENT_COLUMN - len(line[1:].expandtabs()))
            self._lines.append(f"{line}{padding}{self._syntax.comment} {comment}")
            line = ""

    def data(self, data: bytes) -> None:
        if data.endswith(b"\0"):
            self.directive(".asciz\t" + quote_bytes(data[:-1]))
        elif data:
            self.directive(".ascii\t" + quote_bytes(data))

    def value(self, value: int | Expression, size: int) -> None:
        self._lines.append(f"\t{self._data_directives[size]}\t{self._printer.value(value)}")

    def zeros(self, count: int) -> None:
        if count:
            self.directive(f".zero\t{count}")

    def directive(self, text: str) -> None:
        self._lines.append("\t" + text)

    def begin_function(self, name: str, frame: FrameSummary) -> None:
        self._function = view_function(self._target, self._printer, name, frame)
        self.symbol_type(name, streamer.FUNCTION)
        self._function_directives(self._directives.before_function, "")
        self.label(name)
        self._function_directives(self._directives.after_label, self._directives.after_label_hook)

    def end_function(self, name: str) -> None:
        directives = self._directives
        self._function_directives(directives.after_function, directives.after_function_hook)
        end = f"{self._syntax.private_prefix}func_end{self._function_count}"
        self._function_count += 1
        self.label(end)
        self.symbol_size(name, Expression(end, minus=name))

    def finish(self) -> bytes:
        return encode("\n".join(self._lines) + "\n") if self._lines else b""

    def _about(self, directive: str, name: str, rest: str = "") -> None:
        self._lines.append(f"\t{directive}\t{self._printer.symbol(name)}{rest}")

    def _function_directives(self, templates: tuple[str, ...], hook: str) -> None:
        if self._function is not None:
            for line in function_directives(self._target, self._function, templates, hook):
                self.directive(line)

    def _encoding(self, encoder: Encoder, instruction: MCInstruction) -> list[str]:
        """The bytes, with a letter for each bit that a fixup will fill, and then the fixups."""
        fixups: list[Fixup] = []
        data = encoder.encode_at(instruction, 0, fixups)
        bits = [list(f"{byte:08b}") for byte in data]
        notes = []
        for index, fixup in enumerate(fixups):
            letter = chr(ord("A") + index)
            for hole in holes_of(encoder.assembly, fixup):
                mask = encoder.order.pack(scatter(hole.operand.fields, -1), hole.size)
                for position in range(hole.size * 8):
                    if mask[position // 8] & (0x80 >> position % 8):
                        bits[fixup.offset + hole.offset + position // 8][position % 8] = letter
            key = (fixup.instruction.number, fixup.operand, fixup.expression.transform)
            number = encoder.assembly.operand_relocations.get(key)
            kind = "local" if number is None else encoder.assembly.relocations[number].name
            value = self._printer.value(fixup.expression)
            notes.append(f"  fixup {letter} - offset: {fixup.offset}, value: {value}, kind: {kind}")
        return [f"encoding: [{','.join([_byte_text(''.join(byte)) for byte in bits])}]", *notes]


def _byte_text(bits: str) -> str:
    if bits.isdigit():
        return f"0x{int(bits, 2):02x}"
    return bits[0] if bits == bits[0] * 8 else "0b" + bits


def _name_of(names: dict[str, int], wanted: int) -> str:
    return next(name for name, value in names.items() if value == wanted)
