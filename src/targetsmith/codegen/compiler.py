"""Compile a module of IR: each function through the pipeline, and then the data."""

from collections.abc import Collection
from typing import final

from targetsmith.codegen.backend import backend_for
from targetsmith.codegen.emit.functions import AsmPrinter
from targetsmith.codegen.emit.globals import GlobalWriter, is_emitted
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.pipeline import Options, Pipeline
from targetsmith.codegen.translate.translator import translate
from targetsmith.ir import values as ir
from targetsmith.ir.reader import ModuleReader
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.target import Target


def compile_module(
    reader: ModuleReader,
    target: Target,
    streamer: Streamer,
    options: Options,
    only: Collection[str] | None = None,
) -> None:
    """`only` names the globals to emit. Bodies are read, and freed, one at a time."""
    module = reader.module
    if module.assembly:
        raise InputError("file-scope assembly is not supported", Place(module.source.path))
    try:
        compiler = _Compiler(reader, target, streamer, options)
    except Incomplete as error:
        raise error.located(target) from None
    variables = compiler.globals.arrange(module.variables) if only is None else module.variables
    symbols: list[ir.Global] = [*module.functions, *variables, *module.aliases]
    for symbol in symbols if only is None else [module.symbols[name] for name in only]:
        try:
            compiler.emit(symbol)
        except Unsupported as error:
            raise module.error(str(error), symbol.offset) from None
        except Incomplete as error:
            user = Note(f"'{symbol.name}' needs it", module.source.place(symbol.offset))
            raise error.located(target, user) from None
    for symbol in symbols:
        if symbol.linkage == "extern_weak":
            compiler.globals.declare(symbol)
    compiler.pipeline.report_times()


@final
class _Compiler:
    def __init__(
        self, reader: ModuleReader, target: Target, streamer: Streamer, options: Options
    ) -> None:
        self._reader = reader
        self._options = options
        self._backend = backend = backend_for(target)
        self._printer = AsmPrinter(backend, streamer)
        self.pipeline = Pipeline(backend, options)
        self.globals = GlobalWriter(reader.module.layout, backend.symbols, streamer)

    def emit(self, symbol: ir.Global) -> None:
        if not is_emitted(symbol):
            return
        if isinstance(symbol, ir.Function):
            self._function(symbol)
        elif isinstance(symbol, ir.GlobalVariable):
            self.globals.variable(symbol)
        elif isinstance(symbol, ir.Alias):
            self.globals.alias(symbol)
        self.pipeline.charge("emit")

    def _function(self, source: ir.Function) -> None:
        backend, options, attributes = self._backend, self._options, source.signature.attributes
        self._reader.load(source)
        self.pipeline.charge("read")
        function = backend.new_function(backend.symbols.name(source))
        function.variable_places = self.globals.places
        function.optimize = options.level > 0 and "optnone" not in attributes
        function.optimize_size = (
            options.optimize_size or "optsize" in attributes or "minsize" in attributes
        )
        translate(function, source, self._reader.module, backend.rules, backend.symbols)
        labels = [
            backend.symbols.taken_label(source, block.name)
            for block in source.blocks
            if block.address_taken
        ]
        self._reader.unload(source)
        self.pipeline.run(function)
        self.globals.enter_section(source, ".text", max(source.alignment, backend.code_alignment))
        self._printer.function(function, labels)
        function.release()
