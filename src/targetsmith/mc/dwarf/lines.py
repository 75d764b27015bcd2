"""The line table, .debug_line: the names of the files, and one sequence of rows for each section.

It has the form of DWARF 5 if there is a file 0, a checksum or a file's text, and else of DWARF 4.
A step that a linker may shorten is a field of two bytes, which relocations fill.
"""

from typing import Final, final

from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import SourceFile, SourceLine
from targetsmith.mc.dwarf.placed import PlacingStreamer
from targetsmith.mc.dwarf.record import Record
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.mc.streamer import Origin
from targetsmith.support.errors import InputError
from targetsmith.target.target import Target

_LINE_BASE: Final = -5
_LINE_RANGE: Final = 14
_OPERAND_COUNTS: Final = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
"""Of the standard opcodes. Each one above them advances address and line, and adds a row."""
_FIRST_SPECIAL: Final = len(_OPERAND_COUNTS) + 1
_CONSTANT_STEP: Final = (255 - _FIRST_SPECIAL) // _LINE_RANGE

# Standard opcodes
_COPY: Final = 1
_ADVANCE_PC: Final = 2
_ADVANCE_LINE: Final = 3
_SET_FILE: Final = 4
_SET_COLUMN: Final = 5
_NEGATE_STATEMENT: Final = 6
_CONSTANT_ADD_PC: Final = 8
_FIXED_ADVANCE_PC: Final = 9
_SET_ISA: Final = 12
_FLAG_OPCODES: Final = {
    entries.BASIC_BLOCK: 7, entries.PROLOGUE_END: 10, entries.EPILOGUE_BEGIN: 11
}  # fmt: skip

# Extended opcodes
_END_SEQUENCE: Final = 1
_SET_ADDRESS: Final = 2
_SET_DISCRIMINATOR: Final = 4

# The columns of DWARF 5's lists, each as its content and its form
_PATH_COLUMN: Final = bytes([0x01, 0x08])
_DIRECTORY_COLUMN: Final = bytes([0x02, 0x0F])
_MD5_COLUMN: Final = bytes([0x05, 0x1E])
_TEXT_COLUMN: Final = bytes([0x81, 0x40, 0x08])


@final
class _Sequence:
    def __init__(self) -> None:
        self.labels: list[str] = []
        self.lines: list[SourceLine] = []
        self.end = ""
        self.view = 0


@final
class LineTable:
    def __init__(self, target: Target, output: PlacingStreamer) -> None:
        self._output = output
        self._address_size = (target.pointer_bits + 7) // 8
        self._files: dict[int, SourceFile] = {}
        self._sequences: dict[SectionHeader, _Sequence] = {}
        self._record = Record(target)
        self._origins: dict[int, Origin | None] = {}

    def add_file(self, file: SourceFile) -> None:
        known = self._files.setdefault(file.number, file)
        if (known.directory, known.name) != (file.directory, file.name) and file.number:
            raise InputError(f"the file number {file.number} already stands for '{known.name}'")
        self._files[file.number], self._origins[file.number] = file, self._output.origin

    def check(self, line: SourceLine) -> None:
        if line.file not in self._files:
            raise InputError(f"no .file before this has the number {line.file}")

    def add_row(self, line: SourceLine) -> None:
        """At the current position."""
        output = self._output
        sequence = self._sequences.get(output.header)
        if sequence is None:
            sequence = self._sequences[output.header] = _Sequence()
        label = output.here()
        is_same_place = bool(sequence.labels) and not output.distance(sequence.labels[-1], label)
        sequence.view = sequence.view + 1 if is_same_place and line.view != "-0" else 0
        if line.view and line.view != "-0":
            output.assign(line.view, sequence.view)
        sequence.labels.append(label)
        sequence.lines.append(line)

    def close(self) -> None:
        for header, sequence in self._sequences.items():
            self._output.section(header)
            sequence.end = self._output.here()

    def write(self) -> None:
        record = self._record
        for number in range(1, len(self._files) + (0 not in self._files)):
            if number not in self._files:
                self._output.origin = self._origins[max(self._files)]
                raise InputError(f"there is a .file {max(self._files)}, but no .file {number}")
        unit = record.reserve_length()
        self._header()
        for sequence in self._sequences.values():
            self._sequence(sequence)
        record.fill_length(unit)
        self._output.section(SectionHeader(entries.DEBUG_LINE, 0))
        record.write(self._output)

    def _header(self) -> None:
        record = self._record
        files = [self._files[number] for number in sorted(self._files)]
        is_new = any(not f.number or f.md5 is not None or f.text is not None for f in files)
        record.integer(5 if is_new else 4, 2)
        if is_new:
            record.buffer += bytes([self._address_size, 0])
        header = record.reserve_length()
        record.buffer += bytes([1, 1, 1, _LINE_BASE & 0xFF, _LINE_RANGE, _FIRST_SPECIAL])
        record.buffer += _OPERAND_COUNTS
        if is_new:
            self._new_lists(files if 0 in self._files else [files[0], *files])
        else:
            self._old_lists(files)
        record.fill_length(header)

    def _old_lists(self, files: list[SourceFile]) -> None:
        record, directories = self._record, {"": 0}
        rows = [_split(file, directories) for file in files]
        for directory in [*list(directories)[1:], ""]:
            record.string(directory)
        for index, name in rows:
            record.string(name)
            record.unsigned(index)
            record.buffer += bytes(2)  # its time and its size
        record.byte(0)

    def _new_lists(self, files: list[SourceFile]) -> None:
        record, directories = self._record, {files[0].directory: 0}
        rows = [(0, files[0].name)] + [_split(file, directories) for file in files[1:]]
        record.buffer += b"\1" + _PATH_COLUMN
        record.unsigned(len(directories))
        for directory in directories:
            record.string(directory)
        has_md5 = all(file.md5 is not None for file in files)
        has_text = any(file.text is not None for file in files)
        record.byte(2 + has_md5 + has_text)
        record.buffer += _PATH_COLUMN + _DIRECTORY_COLUMN
        record.buffer += _MD5_COLUMN * has_md5 + _TEXT_COLUMN * has_text
        record.unsigned(len(files))
        for file, (index, name) in zip(files, rows, strict=True):
            record.string(name)
            record.unsigned(index)
            if has_md5:
                record.buffer += (file.md5 or 0).to_bytes(16, "big")
            if has_text:
                record.buffer += (file.text or b"").partition(b"\0")[0] + b"\0"

    def _sequence(self, sequence: _Sequence) -> None:
        record, state, place = self._record, SourceLine(1, 1), sequence.labels[0]
        self._set_address(place)
        for label, line in zip(sequence.labels, sequence.lines, strict=True):
            self._change(state, line)
            self._row(self._fixed_step(place, label), line.line - state.line)
            state, place = line, label
        self._advance(self._fixed_step(place, sequence.end))
        record.buffer += bytes([0, 1, _END_SEQUENCE])

    def _set_address(self, label: str) -> None:
        self._record.buffer += bytes([0, 1 + self._address_size, _SET_ADDRESS])
        self._record.value(Expression(label), self._address_size)

    def _change(self, old: SourceLine, new: SourceLine) -> None:
        """Set all but the address and the line."""
        record = self._record
        if new.file != old.file:
            record.byte(_SET_FILE)
            record.unsigned(new.file)
        if new.column != old.column:
            record.byte(_SET_COLUMN)
            record.unsigned(new.column)
        if new.discriminator:
            size = (new.discriminator.bit_length() + 6) // 7
            record.buffer += bytes([0, 1 + size, _SET_DISCRIMINATOR])
            record.unsigned(new.discriminator)
        if new.isa != old.isa:
            record.byte(_SET_ISA)
            record.unsigned(new.isa)
        if (new.flags ^ old.flags) & entries.IS_STATEMENT:
            record.byte(_NEGATE_STATEMENT)
        if new.flags > entries.IS_STATEMENT:
            record.buffer += bytes([op for flag, op in _FLAG_OPCODES.items() if new.flags & flag])

    def _fixed_step(self, start: str, end: str) -> int:
        """Take a step that may shrink, and give 0; or give the length of one that cannot."""
        step = self._output.distance(start, end)
        if not step or not self._output.may_shrink(start, end):
            return step
        if step < 1 << 16:
            self._record.byte(_FIXED_ADVANCE_PC)
            self._record.value(Expression(end, minus=start), 2)
        else:
            self._set_address(end)
        return 0

    def _advance(self, step: int) -> None:
        if step:
            self._record.byte(_ADVANCE_PC)
            self._record.unsigned(step)

    def _row(self, step: int, lines: int) -> None:
        record = self._record
        if not 0 <= lines - _LINE_BASE < _LINE_RANGE:
            record.byte(_ADVANCE_LINE)
            record.signed(lines)
            lines = 0
        special = _FIRST_SPECIAL + lines - _LINE_BASE
        most = (255 - special) // _LINE_RANGE
        if most < step <= most + _CONSTANT_STEP:
            record.byte(_CONSTANT_ADD_PC)
            step -= _CONSTANT_STEP
        elif step > most:
            self._advance(step)
            step = 0
        record.byte(special + step * _LINE_RANGE if step or lines else _COPY)


def _split(file: SourceFile, directories: dict[str, int]) -> tuple[int, str]:
    """The index of a file's directory, which is added if it is new, and the rest of its name."""
    directory, name = file.directory, file.name
    if not directory and "/" in name[1:-1]:
        directory, _, name = name.rpartition("/")
    return directories.setdefault(directory, len(directories)) if directory else 0, name or "?"
