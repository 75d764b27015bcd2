"""A function's whole definition: its code, its call frame and lines, and the tables beside it."""

from typing import final

from targetsmith.codegen.backend import Backend
from targetsmith.codegen.code_model import CodeModel
from targetsmith.codegen.emit.debug import DebugWriter
from targetsmith.codegen.emit.definitions import GlobalWriter
from targetsmith.codegen.emit.exception_tables import ExceptionTables
from targetsmith.codegen.emit.printer import AsmPrinter
from targetsmith.codegen.function import Function
from targetsmith.codegen.inline_asm.writer import AssemblyWriter
from targetsmith.codegen.translate.attributes import needs_unwinding
from targetsmith.ir import values as ir
from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.mc.streamer import Streamer
from targetsmith.target.target import Target


@final
class FunctionWriter:
    def __init__(
        self,
        module: ir.Module,
        target: Target,
        model: CodeModel,
        globals: GlobalWriter,
        streamer: Streamer,
        assembly: AssemblyWriter,
    ) -> None:
        self._assembly = assembly
        self._target = target
        self._globals = globals
        self._streamer = streamer
        self._debug = DebugWriter(module, target, streamer)
        self._exceptions = ExceptionTables(target, streamer)
        self._addresses_section = ".data.rel.ro" if model.is_position_independent else ".rodata"
        self._must_choose_debug_frame = not any(
            each.is_definition and needs_unwinding(each) for each in module.functions
        )
        """Frames that only a debugger reads are not loaded with the program."""

    def write(
        self, function: Function, source: ir.Function, backend: Backend, taken_labels: list[str]
    ) -> None:
        streamer, handlers = self._streamer, function.handlers
        printer = AsmPrinter(function, backend, streamer, self._debug, self._assembly)
        table = function.label_prefix + "handlers"
        if backend.target is not self._target:
            streamer.use_target(backend.target)
        self._globals.enter(source, max(source.alignment, backend.code_alignment))
        printer.begin()
        start = "" if handlers is None else streamer.here()
        self._debug.begin_function(source.subprogram)
        if function.describes_frame:
            self._begin_frame()
        if handlers is not None:
            self._exceptions.announce(handlers, table)
        printer.body(taken_labels)
        if function.describes_frame:
            streamer.debug(FrameRule(entries.ENDPROC))
        self._debug.end_function()
        streamer.end_function(function.name)
        if backend.target is not self._target:
            streamer.use_target(self._target)

        if any(block.table is not None for block in function.blocks):
            streamer.section(self._globals.sections.beside(source, self._addresses_section))
            printer.jump_tables()
        if function.pool:
            streamer.section(self._globals.sections.beside(source, ".rodata"))
            printer.pool()
        if handlers is not None:
            streamer.section(self._globals.sections.beside(source, ".gcc_except_table"))
            streamer.label(table)
            self._exceptions.write(handlers, start, printer.sites)

    def _begin_frame(self) -> None:
        if self._must_choose_debug_frame:
            self._must_choose_debug_frame = False
            self._streamer.debug(FrameRule(entries.SECTIONS, text=entries.DEBUG_FRAME))
        self._streamer.debug(FrameRule(entries.STARTPROC))

    def finish(self) -> None:
        self._exceptions.finish()
        self._debug.finish()
