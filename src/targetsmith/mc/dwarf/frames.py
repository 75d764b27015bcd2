"""Call frame information: .eh_frame for unwinding, and .debug_frame for debuggers.

Each function is an FDE, a small program of rules and steps through its code. Functions that agree
in personality and return column share a CIE. A step that a linker may shorten is left to
relocations, in a field wide enough for its present length.
"""

from typing import Final, final

from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.mc.dwarf.machine import FrameFacts, has_call_frames
from targetsmith.mc.dwarf.placed import PlacingStreamer
from targetsmith.mc.dwarf.record import Record
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.mc.streamer import Origin
from targetsmith.support.errors import InputError, Note
from targetsmith.target.target import Target

_OPCODES: Final = {
    entries.OFFSET: 0x05, entries.RESTORE: 0x06, entries.UNDEFINED: 0x07,
    entries.SAME_VALUE: 0x08, entries.REGISTER: 0x09, entries.REMEMBER_STATE: 0x0A,
    entries.RESTORE_STATE: 0x0B, entries.DEF_CFA: 0x0C, entries.DEF_CFA_REGISTER: 0x0D,
    entries.DEF_CFA_OFFSET: 0x0E, entries.VAL_OFFSET: 0x14,
    entries.WINDOW_SAVE: 0x2D,
}  # fmt: skip
_SIGNED_OPCODES: Final = {0x05: 0x11, 0x0C: 0x12, 0x0E: 0x13, 0x14: 0x15}
"""For a negative operand, which is then always a multiple of the data alignment."""
_ADVANCE_OPCODES: Final = {1: 0x02, 2: 0x03, 4: 0x04}

# Opcodes that hold an operand in their low bits
_SHORT_BITS: Final = 6
_SHORT_ADVANCE: Final = 0x40
_SHORT_OFFSET: Final = 0x80
_SHORT_RESTORE: Final = 0xC0

_NO_POINTER: Final = FrameRule(entries.LSDA, number=entries.OMITTED)


@final
class _Frame:
    def __init__(
        self, start: str, section: SectionHeader, origin: Origin | None, facts: FrameFacts
    ) -> None:
        self.start = self.end = start
        self.section = section
        self.origin = origin
        self.rules: list[tuple[str, FrameRule]] = []
        """Each with a label at its place in the code."""
        self.personality = self.lsda = _NO_POINTER
        self.return_column = facts.return_column
        self.is_signal = self.is_simple = False
        self.cfa_offset = 0
        self.remembered: list[int] = []

    def common_part(self, is_eh: bool) -> tuple[str, int, int, bool, bool, int]:
        """What its CIE says."""
        if not is_eh:
            return "", 0, 0, self.is_signal, self.is_simple, self.return_column
        personality, lsda = self.personality, self.lsda
        return (personality.text, personality.number, lsda.number, self.is_signal, self.is_simple,
                self.return_column)  # fmt: skip


@final
class FrameTable:
    def __init__(self, target: Target, output: PlacingStreamer) -> None:
        if not has_call_frames(target):
            note = Note("give it and the return address a DwarfRegNum", target.abi.place)
            message = "call frames need a DWARF number for the stack pointer"
            raise InputError(message, None, [note])
        self._target = target
        self._output = output
        self._facts = FrameFacts(target)
        self._sections = entries.EH_FRAME
        self._frames: list[_Frame] = []
        self._open: _Frame | None = None
        self._record = Record(target)
        self._entry_end = ""

    def add(self, rule: FrameRule) -> None:
        kind, frame = rule.kind, self._open
        if kind == entries.SECTIONS:
            self._sections = rule.text
        elif kind == entries.STARTPROC:
            self._start(rule.text == entries.SIMPLE)
        elif frame is None:
            raise InputError("this must stand between .cfi_startproc and .cfi_endproc")
        elif kind == entries.PERSONALITY:
            frame.personality = rule
        elif kind == entries.LSDA:
            frame.lsda = rule
        elif kind == entries.SIGNAL_FRAME:
            frame.is_signal = True
        elif kind == entries.RETURN_COLUMN:
            frame.return_column = rule.register
        elif self._output.header != frame.section:
            raise InputError(f"the .cfi_startproc before this is in {frame.section.name}")
        elif kind == entries.ENDPROC:
            frame.end, self._open = self._output.here(), None
        else:
            frame.rules.append((self._output.here(), self._absolute(frame, rule)))

    def _start(self, is_simple: bool) -> None:
        output = self._output
        if self._open is not None:
            raise InputError("the .cfi_startproc before this has no .cfi_endproc")
        frame = _Frame(output.here(), output.header, output.origin, self._facts)
        frame.is_simple = is_simple
        frame.cfa_offset = 0 if is_simple else self._facts.initial_rules[0].number
        self._open = frame
        self._frames.append(frame)

    def _absolute(self, frame: _Frame, rule: FrameRule) -> FrameRule:
        """The rule in terms that do not depend on those before it."""
        kind = rule.kind
        if kind == entries.ADJUST_CFA_OFFSET:
            rule = FrameRule(entries.DEF_CFA_OFFSET, number=frame.cfa_offset + rule.number)
        elif kind == entries.REL_OFFSET:
            rule = FrameRule(entries.OFFSET, rule.register, rule.number - frame.cfa_offset)
        elif kind == entries.REMEMBER_STATE:
            frame.remembered.append(frame.cfa_offset)
        elif kind == entries.RESTORE_STATE:
            if not frame.remembered:
                raise InputError("there is no .cfi_remember_state before this")
            frame.cfa_offset = frame.remembered.pop()
        if rule.kind == entries.DEF_CFA or rule.kind == entries.DEF_CFA_OFFSET:
            frame.cfa_offset = rule.number
        if _is_factored(rule) and rule.number % self._facts.data_alignment:
            size = abs(self._facts.data_alignment)
            raise InputError(f"the offset {rule.number} is not a multiple of {size}")
        return rule

    def write(self) -> None:
        output = self._output
        if self._open is not None:
            output.origin = self._open.origin
            raise InputError("this .cfi_startproc has no .cfi_endproc")
        if self._frames and entries.EH_FRAME in self._sections:
            self._write_section(SectionHeader(entries.EH_FRAME, elf.ALLOCATE), True)
        if self._frames and entries.DEBUG_FRAME in self._sections:
            self._write_section(SectionHeader(entries.DEBUG_FRAME, 0), False)

    def _write_section(self, header: SectionHeader, is_eh: bool) -> None:
        output, address_size = self._output, self._facts.address_size
        output.section(header)
        output.align(address_size)
        groups: dict[tuple[str, int, int, bool, bool, int], list[_Frame]] = {}
        for frame in self._frames:
            groups.setdefault(frame.common_part(is_eh), []).append(frame)
        alignment, first = 4 if is_eh else address_size, output.here()
        last = groups[max(groups)][-1]
        for key in sorted(groups):
            common = self._begin()
            self._common_entry(groups[key][0], is_eh, common)
            self._end(first, alignment)
            for frame in groups[key]:
                output.origin = frame.origin
                start = self._begin()
                self._function_entry(frame, is_eh, common, start)
                self._end(first, max(alignment, address_size if frame is last else 1))

    def _begin(self) -> str:
        """Start an entry, and give a label at its length field."""
        start, self._entry_end = self._output.here(), self._output.temporary()
        self._record.value(Expression(self._entry_end, -4, minus=start), 4)
        return start

    def _end(self, first: str, alignment: int) -> None:
        output = self._output
        self._record.write(output)
        output.zeros(-output.distance(first, output.here()) % alignment)
        output.label(self._entry_end)

    def _common_entry(self, frame: _Frame, is_eh: bool, start: str) -> None:
        record, facts = self._record, self._facts
        has_personality = is_eh and frame.personality.number != entries.OMITTED
        has_lsda = is_eh and frame.lsda.number != entries.OMITTED
        record.integer(0 if is_eh else 0xFFFFFFFF, 4)
        record.byte((1 if frame.return_column < 0x80 else 3) if is_eh else 4)
        letters = "z" + "P" * has_personality + "L" * has_lsda + "R" if is_eh else ""
        record.string(letters + "S" * frame.is_signal)
        if not is_eh:
            record.buffer += bytes([facts.address_size, 0])
        record.unsigned(1)  # the unit of steps through code
        record.signed(facts.data_alignment)
        record.unsigned(frame.return_column)
        if is_eh:
            size = 1 + self._pointer_size(frame.personality.number) if has_personality else 0
            record.unsigned(size + has_lsda + 1)
            if has_personality:
                record.byte(frame.personality.number)
                self._pointer(frame.personality.text, frame.personality.number, start)
            if has_lsda:
                record.byte(frame.lsda.number)
            record.byte(facts.code_encoding)
        if not frame.is_simple:
            for rule in facts.initial_rules:
                self._rule(rule)

    def _function_entry(self, frame: _Frame, is_eh: bool, common: str, start: str) -> None:
        record, output = self._record, self._output
        encoding = self._facts.code_encoding if is_eh else entries.ABSOLUTE_POINTER
        if is_eh:
            record.integer(output.distance(common, start) + 4, 4)
        else:
            record.value(Expression(common), 4)
        self._pointer(frame.start, encoding, start)
        record.value(Expression(frame.end, minus=frame.start), self._pointer_size(encoding))
        if is_eh and frame.lsda.number == entries.OMITTED:
            record.unsigned(0)
        elif is_eh:
            record.unsigned(self._pointer_size(frame.lsda.number))
            self._pointer(frame.lsda.text, frame.lsda.number, start)
        place = frame.start
        for label, rule in frame.rules:
            if rule.kind != entries.LABEL:
                place = self._advance(place, label)
                self._rule(rule)
            elif is_eh or entries.EH_FRAME not in self._sections:
                record.write(output)
                output.label(rule.text)

    def _pointer_size(self, encoding: int) -> int:
        return entries.POINTER_SIZES[encoding & 0x0F] or self._facts.address_size

    def _pointer(self, symbol: str, encoding: int, start: str) -> None:
        """Nothing of the entry that begins at `start` has been sent yet."""
        value = Expression(symbol)
        if encoding & entries.PC_RELATIVE:
            value = Expression(symbol, -len(self._record.buffer), minus=start)
        self._record.value(value, self._pointer_size(encoding))

    def _advance(self, start: str, end: str) -> str:
        """Step to `end`, and give a label that lies there."""
        record, output = self._record, self._output
        step = output.distance(start, end)
        if not step:
            return start
        difference = Expression(end, minus=start) if output.may_shrink(start, end) else None
        if not step >> _SHORT_BITS:
            if difference is None:
                record.byte(_SHORT_ADVANCE | step)
                return end
            record.write(output)
            if output.low_bits(_SHORT_ADVANCE, difference, _SHORT_BITS):
                return end
        size = 1 if step < 1 << 8 else 2 if step < 1 << 16 else 4
        record.byte(_ADVANCE_OPCODES[size])
        if difference is None:
            record.integer(step, size)
        else:
            record.value(difference, size)
        return end

    def _rule(self, rule: FrameRule) -> None:
        record, kind, number = self._record, rule.kind, rule.number
        if kind == entries.ESCAPE:
            record.buffer += rule.data
            return
        if _is_factored(rule):
            number //= self._facts.data_alignment
        is_signed = rule.number < 0 if kind.startswith(entries.DEF_CFA) else number < 0
        is_short = not rule.register >> _SHORT_BITS and not is_signed
        operands = entries.OPERANDS[kind]
        if is_short and (kind == entries.OFFSET or kind == entries.RESTORE):
            record.byte(
                (_SHORT_OFFSET if kind == entries.OFFSET else _SHORT_RESTORE) | rule.register
            )
        else:
            record.byte(_SIGNED_OPCODES[_OPCODES[kind]] if is_signed else _OPCODES[kind])
            if "r" in operands:
                record.unsigned(rule.register)
        if is_signed:
            record.signed(number)
        elif "n" in operands or "o" in operands:
            record.unsigned(number)


def _is_factored(rule: FrameRule) -> bool:
    """Whether its number is stored in units of the data alignment."""
    if rule.kind == entries.DEF_CFA or rule.kind == entries.DEF_CFA_OFFSET:
        return rule.number < 0
    return rule.kind == entries.OFFSET or rule.kind == entries.VAL_OFFSET
