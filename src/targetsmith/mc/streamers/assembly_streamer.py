"""The streamer that writes assembly text, as llc and llvm-mc do."""

import re
from typing import TYPE_CHECKING, Final, final

from targetsmith.mc.dwarf.entries import Entry
from targetsmith.mc.encoding.encoder import Encoder, Fixup
from targetsmith.mc.encoding.fields import scatter
from targetsmith.mc.encoding.patching import holes_of
from targetsmith.mc.hooks import FunctionView
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.sections import (
    BINDINGS,
    FLAG_LETTERS,
    SECTION_TYPES,
    SYMBOL_TYPES,
    VISIBILITIES,
    SectionHeader,
    section_named,
)
from targetsmith.mc.printer import DEFAULT_STYLE, PrintStyle, quote_bytes, quote_name
from targetsmith.mc.streamer import FrameSummary, Streamer
from targetsmith.mc.streamers.target_streamer import (
    feature_directives,
    function_directives,
    view_function,
)
from targetsmith.support.source import encode
from targetsmith.target.model import NONE
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.mc.dwarf.text import DebugText

COMMENT_COLUMN: Final = 40
_PLAIN_SECTION: Final = re.compile(r"[A-Za-z0-9_.]+\Z")


@final
class AssemblyStreamer(Streamer):
    """With `show_encoding`, a comment after each instruction gives its bytes and its fixups.

    What is not the compiler's own file gets none of the target's opening directives.
    """

    def __init__(
        self,
        target: Target,
        show_encoding: bool = False,
        is_file: bool = True,
        style: PrintStyle = DEFAULT_STYLE,
    ) -> None:
        super().__init__(target)
        self._syntax = target.assembly.syntax
        self._directives = target.assembly.directives
        self._style = style
        self._printer = style.printer(target)
        self._printers = {target: self._printer}
        self._debug: DebugText | None = None
        self._shows_encoding = show_encoding
        self.keeps_forms = is_file and not show_encoding
        """Whether instructions are left uncompressed, for the reader of the text to choose."""
        self._has_saved_mode = False
        self._lines = ["\t" + line for line in self._directives.file_start if is_file]
        self._type_mark = "%" if self._syntax.comment == "@" else "@"
        self._function: FunctionView | None = None
        self._data_directives = {1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}
        self._data_directives[self._syntax.word_size] = ".word"

    def source_file(self, name: str) -> None:
        self.directive(f".file\t{quote_bytes(encode(name))}")

    def attribute(self, tag: int, value: int | str) -> None:
        declared = self.coding.assembly.attributes
        assert declared is not None
        text = str(value) if isinstance(value, int) else quote_bytes(encode(value))
        self.directive(f"{declared.directive}\t{tag}, {text}")

    def _enter_target(self, target: Target, is_silent: bool) -> None:
        if target not in self._printers:
            self._printers[target] = self._style.printer(target)
        self._printer = self._printers[target]
        if not is_silent:
            lines = feature_directives(self.first_target, target, self._has_saved_mode)
            self._lines += ["\t" + line for line in lines]
            self._has_saved_mode = target is not self.first_target

    def _enter_section(self, header: SectionHeader) -> None:
        self._name_section(header._replace(subsection=0))
        if header.subsection:
            self.directive(f".subsection\t{header.subsection}")

    def _name_section(self, header: SectionHeader) -> None:
        name, symbol = header.name, self._printer.symbol
        if name in (".text", ".data", ".bss") and header == section_named(name):
            self.directive(name)
            return
        flags = "".join([c for c, flag in FLAG_LETTERS.items() if header.flags & flag])
        flags += ("o" if header.linked_to else "") + ("G" if header.group else "")
        kinds = [kind for kind, value in SECTION_TYPES.items() if value == header.type]
        fields = [name if _PLAIN_SECTION.match(name) else quote_name(name), f'"{flags}"']
        fields.append(self._type_mark + (kinds[0] if kinds else hex(header.type)))
        fields += [str(header.entry_size)] if header.flags & elf.MERGE else []
        fields += [symbol(header.linked_to)] if header.linked_to else []
        fields += [symbol(header.group), "comdat"] if header.group else []
        fields += [] if header.unique == NONE else ["unique", str(header.unique)]
        self.directive(".section\t" + ",".join(fields))

    def label(self, name: str) -> None:
        self._lines.append(self._printer.symbol(name) + ":")

    def binding(self, name: str, binding: int) -> None:
        self._about(_name_of(BINDINGS, binding), name)

    def visibility(self, name: str, visibility: int) -> None:
        if visibility != elf.DEFAULT:
            self._about(_name_of(VISIBILITIES, visibility), name)

    def symbol_flag(self, name: str, flag: int) -> None:
        self._about(_name_of(dict(self._directives.symbol_flags), flag), name)

    def symbol_type(self, name: str, symbol_type: int) -> None:
        kind = _name_of(SYMBOL_TYPES, symbol_type)
        self._about(".type", name, f",{self._type_mark}{kind}")

    def symbol_size(self, name: str, size: int | Expression) -> None:
        self._about(".size", name, ", " + self._printer.value(size))

    def assign(self, name: str, value: int | Expression) -> None:
        self._about(".set", name, ", " + self._printer.value(value))

    def common(self, name: str, size: int, alignment: int) -> None:
        self._about(".comm", name, f",{size},{alignment}")

    def align(self, alignment: int, fill: int = NONE, limit: int = 0) -> None:
        if alignment > 1:
            filler = "" if fill == NONE else f"0x{fill:x}"
            rest = f", {filler}, {limit}" if limit else f", {filler}" if filler else ""
            self.directive(f".p2align\t{alignment.bit_length() - 1}{rest}")

    def advance_to(self, offset: int | Expression, fill: int) -> None:
        self.directive(f".org\t{self._printer.value(offset)}, {fill}")

    def _emit(self, instruction: MCInstruction) -> None:
        if not (self.is_exact or self.keeps_forms):
            instruction = self.coding.sizer.compressed(instruction)
        line = "\t" + self._printer.text(instruction, self.is_exact)
        if not self._shows_encoding:
            self._lines.append(line)
            return
        for comment in self._encoding(self.coding.encoder, instruction):
            padding = " " * max(1, COMMENT_COLUMN - _column(line))
            self._lines.append(f"{line}{padding}{self._syntax.comment} {comment}")
            line = ""

    def data(self, data: bytes) -> None:
        if data.endswith(b"\0"):
            self.directive(".asciz\t" + quote_bytes(data[:-1]))
        elif data:
            self.directive(".ascii\t" + quote_bytes(data))

    def value(self, value: int | Expression, size: int) -> None:
        directive, assembly = self._data_directives[size], self.coding.assembly
        if isinstance(value, Expression) and value.transform != NONE:
            number = assembly.data_relocations.get((size, False, value.transform))
            if number is not None and assembly.relocations[number].directive:
                directive = assembly.relocations[number].directive
                value = Expression(value.symbol, value.addend, NONE, value.minus)
        self._lines.append(f"\t{directive}\t{self._printer.value(value)}")

    def leb128(self, value: int | Expression, signed: bool) -> None:
        self.directive(f".{'s' if signed else 'u'}leb128 {self._printer.value(value)}")

    def relocation(self, at: int | Expression, number: int, value: int | Expression) -> None:
        kind, text = self.coding.assembly.relocations.get(number), self._printer.value
        name = "BFD_RELOC_NONE" if kind is None else kind.name
        self.directive(f".reloc {text(at)}, {name}, {text(value)}")

    def debug(self, entry: Entry) -> None:
        if self._debug is None:
            from targetsmith.mc.dwarf.text import DebugText

            self._debug = DebugText(self.first_target, self._printers[self.first_target])
        self.directive(self._debug.directive(entry))

    def comment(self, text: str) -> None:
        self._lines += [f"\t{self._syntax.comment} {line}" for line in text.splitlines()]

    def verbatim(self, text: str) -> bool:
        self._lines.append(text)
        return True

    def zeros(self, count: int) -> None:
        if count:
            self.directive(f".zero\t{count}")

    def directive(self, text: str) -> None:
        self._lines.append("\t" + text)

    def begin_function(self, name: str, frame: FrameSummary) -> None:
        self._function = view_function(self.target, self._printer, name, frame)
        self.symbol_type(name, elf.FUNCTION)
        self._function_directives(self._directives.before_function, "")
        self.label(name)
        self._function_directives(self._directives.after_label, self._directives.after_label_hook)

    def end_function(self, name: str) -> None:
        directives = self._directives
        self._function_directives(directives.after_function, directives.after_function_hook)
        self.symbol_size(name, Expression(self.here("func_end"), minus=name))

    def finish(self) -> bytes:
        return encode("\n".join(self._lines) + "\n") if self._lines else b""

    def _about(self, directive: str, name: str, rest: str = "") -> None:
        self._lines.append(f"\t{directive}\t{self._printer.symbol(name)}{rest}")

    def _function_directives(self, templates: tuple[str, ...], hook: str) -> None:
        if self._function is not None:
            for line in function_directives(self.target, self._function, templates, hook):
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
            relocation = self.coding.relocation(fixup)
            kind = "local" if relocation is None else relocation.name
            value = self._printer.value(fixup.expression)
            notes.append(f"  fixup {letter} - offset: {fixup.offset}, value: {value}, kind: {kind}")
        return [f"encoding: [{','.join([_byte_text(''.join(byte)) for byte in bits])}]", *notes]


def _column(line: str) -> int:
    """As llvm-mc counts: a tab at a multiple of eight has no width."""
    column = 0
    for part in line.split("\t"):
        column += -column % 8 + len(part)
    return column


def _byte_text(bits: str) -> str:
    if bits.isdigit():
        return f"0x{int(bits, 2):02x}"
    return bits[0] if bits == bits[0] * 8 else "0b" + bits


def _name_of(names: dict[str, int], wanted: int) -> str:
    return next(name for name, value in names.items() if value == wanted)
