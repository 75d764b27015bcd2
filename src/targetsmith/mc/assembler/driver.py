"""The loop over statements: labels, assignments, directives, macros and instructions."""

import re
import sys
from collections.abc import Callable
from typing import Final, final

from targetsmith.mc.assembler.data import DataReader
from targetsmith.mc.assembler.debug import DebugDirectives, OwnLines, has_own_lines
from targetsmith.mc.assembler.directives import DirectiveReader
from targetsmith.mc.assembler.expressions import ExpressionReader
from targetsmith.mc.assembler.flow import Flow
from targetsmith.mc.assembler.matcher import Matcher, unknown_word
from targetsmith.mc.assembler.modes import Modes
from targetsmith.mc.assembler.options import DEFAULT_OPTIONS, AssemblerOptions
from targetsmith.mc.assembler.statements import (
    LABEL,
    NAME,
    STRING,
    Mark,
    Statement,
    Text,
    split_statements,
)
from targetsmith.mc.assembler.symbols import Findings, Symbols
from targetsmith.mc.objects.sections import STACK_NOTE, section_named
from targetsmith.mc.streamer import Streamer
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError, Place, diagnostic
from targetsmith.support.source import Source
from targetsmith.target.target import Target

MAX_REHEARSALS: Final = 20

_AT_LABEL: Final = re.compile(LABEL)
_AT_ASSIGNMENT: Final = re.compile(rf"(?:{NAME}|{STRING})[ \t]*=(?!=)")
_NAME: Final = re.compile(NAME)
_DIGITS: Final = re.compile("[0-9]+")
_WITHOUT_EFFECT: Final = (
    ".addrsig", ".addrsig_sym", ".cg_profile", ".extern", ".line", ".list", ".nolist", ".title",
    ".sbttl", ".func", ".endfunc",
)  # fmt: skip
_UNSUPPORTED: Final = (
    ".symver", ".struct", ".offset", ".stabs", ".balignw", ".balignl", ".p2alignw", ".p2alignl"
)  # fmt: skip


def assemble(
    source: Source, target: Target, streamer: Streamer, options: AssemblerOptions = DEFAULT_OPTIONS
) -> None:
    """Send a file's contents to a streamer, which the caller then finishes."""
    streamer.use_target(target)
    streamer.is_pic = options.is_pic
    assembler = Assembler(streamer, options)
    if options.build_attributes:
        streamer.begin_file()
    for name, value in (options.symbols or {}).items():
        assembler.symbols.assign(name, value)
    if options.debug_info and not has_own_lines(source):
        assembler.own_lines = OwnLines(target, streamer)
    assembler.run(Text(source))
    assembler.symbols.check_awaited()
    if assembler.own_lines is not None:
        assembler.own_lines.finish()
    if options.no_exec_stack:
        streamer.section(section_named(STACK_NOTE))


@final
class _Rehearsal:
    """The passes over one text that find what the real pass needs ahead of time."""

    def __init__(self, start: "Assembler", text: Text) -> None:
        self._start = start
        self._text = text
        self._findings = Findings()

    def settled(self) -> Findings:
        statements = split_statements(self._text, self._start.comment)
        for _ in range(MAX_REHEARSALS):
            scratch = ObjectStreamer(self._start.output.target)
            assembler = self._start.fork(scratch)
            assembler.symbols.is_rehearsal = True
            assembler.read(self._text, statements, self._latest)
            earlier, self._findings = self._findings, assembler.symbols.findings(scratch)
            if self._findings.summary() == earlier.summary():
                return earlier
        message = f"sizes and symbols still change after {MAX_REHEARSALS} passes over the file"
        raise InputError(message, Place(self._text.source.path))

    def _latest(self) -> Findings:
        return self._findings


@final
class Assembler:
    """Its macros, symbols and modes last from one text to the next."""

    def __init__(self, output: Streamer, options: AssemblerOptions = DEFAULT_OPTIONS) -> None:
        target, folders = output.target, options.include_dirs
        self.output = output
        self.comment = target.assembly.syntax.comment
        self.symbols = Symbols(output)
        self.own_lines: OwnLines | None = None
        self._options = options
        self._reader = reader = ExpressionReader(target, self.symbols)
        self.flow = Flow(self.symbols, reader, self.comment, folders)
        self.modes = Modes(output, reader)
        self._matchers: dict[Target, Matcher] = {}
        self.handlers: dict[str, Callable[[Statement, str], None]] = {}
        self.handlers.update(DirectiveReader(output, self.symbols, reader).handlers)
        self.handlers.update(DataReader(output, self.symbols, reader, folders).handlers)
        self.handlers.update(DebugDirectives(target, output, reader).handlers)
        self.handlers.update(self.flow.handlers)
        self.handlers.update(self.modes.handlers)
        for name in (".error", ".err", ".abort", ".warning", ".print"):
            self.handlers[name] = self._message

    def fork(self, scratch: Streamer) -> "Assembler":
        """One that goes on from here into another streamer, and leaves this one as it is."""
        scratch.section(self.output.header)
        scratch.is_pic, scratch.is_exact = self.output.is_pic, self.output.is_exact
        other = Assembler(scratch, self._options)
        other.symbols.inherit(self.symbols)
        other.symbols.is_measuring = self.symbols.is_measuring
        other.flow.inherit(self.flow)
        other.modes.saved = self.modes.saved.copy()
        return other

    def run(self, text: Text) -> None:
        rehearsal = _Rehearsal(self.fork(ObjectStreamer(self.output.target)), text)
        self.read(text, split_statements(text, self.comment), rehearsal.settled)
        self.flow.check_closed()
        self.symbols.finish()
        self.output.origin = None

    def read(
        self, text: Text, statements: list[Statement], foresight: Callable[[], Findings]
    ) -> None:
        """A rehearsal passes over errors, as they may come from what it has yet to find."""
        self.symbols.begin(text.source.text, foresight)
        self.flow.start(statements)
        self.modes.fills_delay_slots = self.modes.fills_by_default
        while True:
            statement = self.flow.next_statement()
            if statement is None:
                return
            self.symbols.advance()
            try:
                self._statement(statement)
            except InputError as error:
                if not self.symbols.is_rehearsal:
                    raise (self.output.origin or Mark(statement)).locate(error) from None
                if self.flow.is_exhausted:
                    raise

    def _mark(self, statement: Statement) -> Mark:
        mark = self.output.origin = Mark(statement, self.flow.caller)
        return mark

    def _statement(self, statement: Statement) -> None:
        while ":" in statement.text and _AT_LABEL.match(statement.text, statement.position):
            statement.peek()
            self._mark(statement)
            digits = statement.match(_DIGITS)
            if digits:
                self.symbols.define_numeric(digits)
            else:
                self.symbols.define(statement.name())
            statement.expect(":")
        first = statement.peek()
        if not first:
            return
        mark = self._mark(statement)
        if "=" in statement.text and self._assignment(statement):
            return
        if first == "." or self.flow.macros:
            name = statement.match(_NAME).lower()
            if self._directive(statement, name):
                statement.expect_end()
                return
            macro = self.flow.macros.get(name)
            if macro is not None:
                self.flow.call(macro, statement, mark)
                return
            if first == "." and name not in self.output.target.assembly.mnemonics:
                raise InputError(self._complaint(name))
            statement.position = mark.position
        self._instruction(statement, mark)

    def _assignment(self, statement: Statement) -> bool:
        if not _AT_ASSIGNMENT.match(statement.text, statement.position):
            return False
        if "" in self.output.target.assembly.mnemonics and self._reader.is_at_register(statement):
            return False
        name = statement.name()
        statement.expect("=")
        if name == ".":
            self.handlers[".org"](statement, ".org")
        else:
            self.symbols.assign(name, self._reader.expression(statement))
        statement.expect_end()
        return True

    def _directive(self, statement: Statement, name: str) -> bool:
        if self.modes.read(statement, name):
            return True
        handler = self.handlers.get(name)
        if handler is not None:
            handler(statement, name)
        elif name in _WITHOUT_EFFECT:
            statement.rest()
        return handler is not None or name in _WITHOUT_EFFECT

    def _complaint(self, name: str) -> str:
        choices = self.modes.choices(name)
        if choices:
            return f"{name} takes one of: {', '.join(choices)}"
        if name in _UNSUPPORTED:
            return f"the directive '{name}' is not supported"
        return unknown_word("directive", name, self.handlers, self.symbols)

    def _message(self, statement: Statement, directive: str) -> None:
        has_text = bool(statement.peek()) or directive == ".print"
        text = statement.string().decode("utf-8", "replace") if has_text else f"reached {directive}"
        is_warning = directive == ".warning" and self._options.warnings != "fatal"
        if not is_warning and directive != ".print":
            raise InputError(text)
        if self.symbols.is_rehearsal or self.symbols.is_measuring:
            return
        if directive == ".print":
            print(text)
        elif self.output.origin is not None and self._options.warnings == "show":
            place = self.output.origin.locate(InputError(text)).place
            print(diagnostic("warning", text, place), file=sys.stderr)

    def _instruction(self, statement: Statement, mark: Mark) -> None:
        """One with a computed operand keeps its full size, whatever the value turns out to be."""
        output, target = self.output, self.output.target
        self._reader.use_registers(target)
        matcher = self._matchers.get(target)
        if matcher is None:
            matcher = self._matchers[target] = Matcher(target, self.symbols, self._reader)
        self.symbols.has_computed = False
        instruction = matcher.instruction(statement)
        if self.own_lines is not None:
            self.own_lines.describe(mark.outermost().place())
        was_exact = output.is_exact
        if self.symbols.has_computed and all(isinstance(v, int) for v in instruction.operands):
            output.is_exact = True
        try:
            output.instruction(instruction, self.modes.fills_delay_slots)
        finally:
            output.is_exact = was_exact
