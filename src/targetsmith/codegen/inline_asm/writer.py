"""Send the texts of a module's inline assembly through the assembler, and say how long they are.

Where the output is text, a statement stays as it was written. It is still assembled, into an object
that is thrown away, so that its size is known and its faults are warned of.
"""

from typing import TYPE_CHECKING, Final, final

from targetsmith.codegen.function import Function
from targetsmith.codegen.inline_asm.letters import letters_for
from targetsmith.codegen.inline_asm.template import Template
from targetsmith.codegen.machine.instruction import Instr
from targetsmith.codegen.select.rules import Rules
from targetsmith.ir.values import Module
from targetsmith.mc.objects.sections import section_named
from targetsmith.mc.printer import Printer
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError, Place
from targetsmith.support.source import Source
from targetsmith.support.warnings import warn
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.mc.assembler.inline import InlineAssembler

PATH: Final = "<inline asm>"


@final
class AssemblyWriter:
    def __init__(self, streamer: Streamer) -> None:
        self._streamer = streamer
        self._output: Streamer = streamer
        """Of the assembler."""
        self._target = streamer.target
        self._assembler: InlineAssembler | None = None
        self._printers: dict[str, Printer] = {}
        self._count = 0

    def _ready(self) -> "InlineAssembler":
        if self._assembler is None:
            from targetsmith.mc.assembler.inline import InlineAssembler
            from targetsmith.mc.streamers.object_streamer import ObjectStreamer

            if not isinstance(self._streamer, ObjectStreamer):
                self._output = ObjectStreamer(self._target)
            self._assembler = InlineAssembler(self._output)
        return self._assembler

    def _text(self, instr: Instr, rules: Rules, unique: int) -> str:
        statement, target = instr.opcode.statement, rules.target
        assert statement is not None
        if target.key not in self._printers:
            self._printers[target.key] = Printer(target)
        return Template(letters_for(rules), self._printers[target.key], statement, instr).text(
            unique
        )

    def measure(self, function: Function, rules: Rules) -> None:
        """Give each statement a bound on its size."""
        for block in function.blocks:
            for instr in block.code:
                if instr.opcode.statement is not None:
                    instr.opcode.size = self._size(self._text(instr, rules, 0), rules.target)

    def _size(self, text: str, target: Target) -> int:
        """In text that cannot be assembled, each statement counts as the longest instruction."""
        try:
            return self._ready().size_bound(Source(PATH, text), target) if text.strip() else 0
        except InputError:
            count = text.count("\n") + text.count(";") + 1
            return count * max([each.size for each in target.instructions if not each.unavailable])

    def file_scope(self, module: Module) -> None:
        place = module.source.place(max(module.source.text.find("module asm"), 0))
        self._streamer.push_section()
        self._streamer.section(section_named(".text"))
        self._write("\n".join(module.assembly), place)
        self._streamer.verbatim("\t.text")  # text that is kept may end in another section
        self._streamer.pop_section()

    def statement(self, instr: Instr, rules: Rules, in_call_frame: bool) -> None:
        statement = instr.opcode.statement
        assert statement is not None
        self._count += 1
        self._write(self._text(instr, rules, self._count), statement.place, in_call_frame)

    def _write(self, text: str, place: Place, in_call_frame: bool = False) -> None:
        if not text.strip():
            return
        streamer = self._streamer
        assembler = self._ready()
        if self._output is not streamer:
            self._keep(text)
            if self._target is not streamer.target:  # and not merely because the text said so
                self._target = streamer.target
                self._output.use_target(streamer.target)
        lacks_frame = in_call_frame and self._output is not streamer and ".cfi_" in text
        for piece in (".cfi_startproc", text, ".cfi_endproc") if lacks_frame else (text,):
            try:
                assembler.assemble(Source(PATH, piece), place)
            except InputError as error:
                self._report(error)

    def finish(self) -> None:
        try:
            if self._assembler is not None:
                self._assembler.finish()
        except InputError as error:
            self._report(error)

    def _report(self, error: InputError) -> None:
        if self._output is self._streamer:
            raise error
        warn(InputError(f"{error.message}; the text is kept as it is", error.place, error.notes))

    def _keep(self, text: str) -> None:
        streamer = self._streamer
        comment, declared = streamer.target.assembly.syntax.comment, streamer.target.constraints
        for line in (*declared.before, f"{comment}APP", text, f"{comment}NO_APP", *declared.after):
            streamer.verbatim("\t" + line)
