"""The assembler's loop over statements: labels, assignments, directives and instructions."""

import re
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.assembler.directives import DirectiveReader
from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.matcher import Matcher, unknown_word
from targetsmith.mc.assembler.statements import NAME, STRING, Mark, Statement, split_statements
from targetsmith.mc.assembler.symbols import Findings, Symbols, assigned_names
from targetsmith.mc.encoder import instantiate
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.object_streamer import ObjectStreamer
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import Source
from targetsmith.target import assembly
from targetsmith.target.target import Target

MAX_REHEARSALS: Final = 20
MAX_REPEATED_STATEMENTS: Final = 1 << 20
MAX_DEPTH: Final = 64
"""Of `.rept` blocks, and of pseudo instructions that expand to others."""
MAX_EXPANSION: Final = 4096

_LABEL: Final = rf"[ \t]*+(?:{NAME}|{STRING}|[0-9]+)[ \t]*:"
_AT_LABEL: Final = re.compile(_LABEL)
_AT_ASSIGNMENT: Final = re.compile(rf"(?:{NAME}|{STRING})[ \t]*=(?!=)")
_BLOCK_EDGE: Final = re.compile(rf"(?:{_LABEL})*+[ \t]*\.(rept|endr)\b", re.IGNORECASE)
_DIGITS: Final = re.compile("[0-9]+")
_WITHOUT_EFFECT: Final = (".ident", ".loc", ".addrsig", ".addrsig_sym", ".extern")
_UNSUPPORTED: Final = (".macro", ".irp", ".irpc", ".include", ".incbin", ".insn", ".reloc")


def assemble(source: Source, target: Target, streamer: Streamer) -> None:
    """Send a file's contents to a streamer, which the caller then finishes."""
    file = _File(source, target)
    _Pass(file, streamer, file.rehearse, None).run()


@final
class _File:
    """What all passes over a file share."""

    def __init__(self, source: Source, target: Target) -> None:
        self.source = source
        self.target = target
        self.statements = split_statements(source, target.assembly.syntax.comment)
        self.assigned = assigned_names(self.statements)
        self.block_ends = _pair_blocks(self.statements)
        self.findings = Findings()

    def rehearse(self) -> Findings:
        """This interrupts the real pass within a statement, which must then read on from there."""
        positions = [statement.position for statement in self.statements]
        for _ in range(MAX_REHEARSALS):
            scratch = ObjectStreamer(self.target)
            earlier = self.findings
            self.findings = _Pass(self, scratch, self.latest_findings, scratch).run()
            if self.findings.summary() == earlier.summary():
                for statement, position in zip(self.statements, positions, strict=True):
                    statement.position = position
                return earlier
        message = f"sizes and symbols still change after {MAX_REHEARSALS} passes over the file"
        raise InputError(message, Place(self.source.path))

    def latest_findings(self) -> Findings:
        return self.findings


def _pair_blocks(statements: list[Statement]) -> dict[int, int]:
    """For each `.rept`, the index of its `.endr`."""
    ends: dict[int, int] = {}
    opened: list[int] = []
    for index, statement in enumerate(statements):
        edge = _BLOCK_EDGE.match(statement.text) if ".re" in statement.lower or opened else None
        if edge is not None and edge[1].lower() == "rept":
            opened.append(index)
            if len(opened) > MAX_DEPTH:
                raise statement.error(f".rept nests more than {MAX_DEPTH} deep")
        elif edge is not None and opened:
            ends[opened.pop()] = index
    if opened:
        statements[opened[-1]].peek()
        raise statements[opened[-1]].error("this .rept has no .endr")
    return ends


@final
class _Pass:
    def __init__(
        self,
        file: _File,
        output: Streamer,
        rehearsal: Callable[[], Findings],
        scratch: ObjectStreamer | None,
    ) -> None:
        target = file.target
        self.file = file
        self.target = target
        self.output = output
        prefix = target.assembly.syntax.private_prefix
        self.symbols = Symbols(output, prefix, file.assigned, rehearsal, scratch)
        self.reader = ExpressionReader(target, self.symbols)
        self.matcher = Matcher(target, self.symbols, self.reader)
        self.handlers = DirectiveReader(target, output, self.symbols, self.reader).handlers
        self.accepted = target.assembly.directives.accepted
        self.fills_delay_slots = assembly.FILL_DELAY_SLOTS in [
            each.action for each in self.accepted
        ]
        self.saved_modes: list[bool] = []
        self.repeat_count = 0
        """Of the `.rept` that was just read."""
        self.repeated = 0
        self.expanded = 0
        self.has_ended = False

    def run(self) -> Findings:
        self._run_block(0, len(self.file.statements), 1)
        if self.symbols.awaited and self.symbols.scratch is None:
            raise next(iter(self.symbols.awaited.values()))
        self.symbols.find_positions()
        return self.symbols.findings

    def _run_block(self, start: int, end: int, times_in_all: int) -> None:
        index = start
        while index < end and not self.has_ended:
            statement = self.file.statements[index]
            self.repeat_count = 0
            self._run_statement(statement, index == end - 1 and start > 0)
            block_end = self.file.block_ends.get(index)
            if block_end is None:
                index += 1
                continue
            count, length = self.repeat_count, block_end - index
            self.repeated += count * length
            if max(self.repeated, times_in_all * count * length) > MAX_REPEATED_STATEMENTS:
                message = f".rept makes more than {MAX_REPEATED_STATEMENTS} statements"
                raise statement.error(message, 0)
            for _ in range(count):
                self._run_block(index + 1, block_end + 1, times_in_all * count)
            index = block_end + 1

    def _run_statement(self, statement: Statement, ends_block: bool) -> None:
        """A rehearsal passes over errors, as they may come from what it has yet to find."""
        statement.position = 0
        self.symbols.advance()
        try:
            self._labels(statement)
            if statement.peek() and not ends_block:
                self.output.origin = Mark(statement)
                self._body(statement)
        except InputError as error:
            if self.symbols.scratch is None:
                raise (self.output.origin or Mark(statement)).locate(error) from None

    def _labels(self, statement: Statement) -> None:
        while ":" in statement.text and _AT_LABEL.match(statement.text, statement.position):
            statement.peek()
            self.output.origin = Mark(statement)
            digits = statement.match(_DIGITS)
            if digits:
                self.symbols.define_numeric(digits)
            else:
                self.symbols.define(statement.name())
            statement.expect(":")

    def _body(self, statement: Statement) -> None:
        start = statement.position
        if "=" in statement.text and _AT_ASSIGNMENT.match(statement.text, start):
            if not ("" in self.target.assembly.mnemonics and self.reader.is_at_register(statement)):
                name = statement.name()
                statement.expect("=")
                if name == ".":
                    self.handlers[".org"](statement, ".org")
                else:
                    self.symbols.assign(name, self.reader.expression(statement))
                statement.expect_end()
                return
        if statement.peek() == "." and self._directive(statement):
            return
        statement.position = start
        self.expanded = 0
        self._emit(self.matcher.instruction(statement), 0)

    def _directive(self, statement: Statement) -> bool:
        """False if it is an instruction whose mnemonic starts with a dot."""
        start = statement.position
        name = statement.name().lower()
        if self._targets_own(statement.text[start:].strip(), name):
            return True
        handler = self.handlers.get(name)
        if handler is not None:
            handler(statement, name)
        elif name == ".rept":
            self.repeat_count = self.reader.number(
                statement, "the count", 0, MAX_REPEATED_STATEMENTS
            )
        elif name == ".end":
            self.has_ended = True
        elif name in _WITHOUT_EFFECT or name.startswith(".cfi_"):
            statement.position = len(statement.text)
        elif name in self.target.assembly.mnemonics:
            return False
        elif name == ".endr":
            raise InputError("there is no .rept before this")
        elif name in _UNSUPPORTED or name.startswith(".if"):
            raise InputError(f"the directive '{name}' is not supported")
        else:
            raise InputError(unknown_word("directive", name, self.handlers, self.symbols))
        statement.expect_end()
        return True

    def _targets_own(self, text: str, name: str) -> bool:
        for words, action, _ in self.accepted:
            if words[0] == name and tuple(text.lower().split()[: len(words)]) == words:
                if action == assembly.SAVE_MODE:
                    self.saved_modes.append(self.fills_delay_slots)
                elif action == assembly.RESTORE_MODE:
                    if not self.saved_modes:
                        raise InputError("there is no saved mode to restore")
                    self.fills_delay_slots = self.saved_modes.pop()
                elif action in (assembly.FILL_DELAY_SLOTS, assembly.KEEP_DELAY_SLOTS):
                    self.fills_delay_slots = action == assembly.FILL_DELAY_SLOTS
                self.output.directive(text)
                return True
        return False

    def _emit(self, instruction: MCInstruction, depth: int) -> None:
        self.output.instruction(instruction)
        nop = self.target.nop
        if self.fills_delay_slots and instruction.instruction.has_delay_slot and nop is not None:
            self.output.instruction(instantiate(self.target, nop, []))
