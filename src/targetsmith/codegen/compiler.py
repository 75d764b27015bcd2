"""Compile a module of IR: each function through the pipeline, and then the data."""

from collections.abc import Collection
from typing import Final, final

from targetsmith.codegen.backend import Backend, backend_for
from targetsmith.codegen.code_model import CodeModel
from targetsmith.codegen.emit.definitions import GlobalWriter
from targetsmith.codegen.emit.functions import FunctionWriter
from targetsmith.codegen.emit.sections import is_emitted
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.inline_asm.writer import AssemblyWriter
from targetsmith.codegen.pipeline import Options, Pipeline
from targetsmith.codegen.translate.attributes import read_attributes
from targetsmith.codegen.translate.translator import translate
from targetsmith.ir import values as ir
from targetsmith.ir.reader import ModuleReader
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import Note
from targetsmith.target.target import Target

_FEATURES: Final = "target-features"


def compile_module(
    reader: ModuleReader,
    target: Target,
    streamer: Streamer,
    options: Options,
    only: Collection[str] | None = None,
    made_for_target: bool = False,
) -> None:
    """`only` names the globals to emit. Bodies are read, and freed, one at a time.

    In a module that was made for this very target, a function's other features were asked for.
    """
    module = reader.module
    try:
        compiler = _Compiler(reader, target, streamer, options, made_for_target)
    except Incomplete as error:
        raise error.located(target) from None
    streamer.begin_file()
    if module.assembly and only is None:
        compiler.assembly.file_scope(module)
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
    compiler.assembly.finish()
    compiler.functions.finish()
    compiler.globals.finish()
    compiler.pipeline.report_times()


@final
class _Compiler:
    def __init__(
        self,
        reader: ModuleReader,
        target: Target,
        streamer: Streamer,
        options: Options,
        made_for_target: bool,
    ) -> None:
        self._reader = reader
        self._options = options
        module = reader.module
        self._model = CodeModel(module, target, options.code_model, options.position_independent)
        self._backend = backend = backend_for(target, self._model.is_relative)
        self._backends = _backends_by_features(module, backend, self._model, made_for_target)
        self.pipeline = Pipeline(options)
        self.globals = GlobalWriter(
            module, backend.symbols, streamer, options, self._model.is_position_independent
        )
        self.assembly = AssemblyWriter(streamer)
        self.functions = FunctionWriter(
            module, target, self._model, self.globals, streamer, self.assembly
        )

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
        options, attributes = self._options, source.signature.attributes
        backend = self._backends.get(attributes.get(_FEATURES, ""), self._backend)
        self._reader.load(source)
        self.pipeline.charge("read")
        function = backend.new_function(backend.symbols.name(source))
        function.variable_places = self.globals.places
        function.optimize = options.level > 0 and "optnone" not in attributes
        function.optimize_size = (
            options.optimize_size or "optsize" in attributes or "minsize" in attributes
        )
        read_attributes(function, source, backend.target, options.frame_pointer)
        translate(
            function, source, self._reader.module, backend.rules, backend.symbols, self._model
        )
        labels = [
            backend.symbols.taken_label(source, block.name)
            for block in source.blocks
            if block.address_taken
        ]
        self._reader.unload(source)
        if function.statements:
            function.measure_statements = lambda: self.assembly.measure(function, backend.rules)
        self.pipeline.run(function, backend)
        self.functions.write(function, source, backend, labels)
        function.release()


def _backends_by_features(
    module: ir.Module, usual: Backend, model: CodeModel, adds_all: bool
) -> dict[str, Backend]:
    """The module's target has the features that all functions list. Some may list more."""
    lists = {each.signature.attributes.get(_FEATURES, "") for each in module.functions} - {""}
    features = {text: set(text.split(",")) for text in sorted(lists)}
    backends: dict[str, Backend] = {}
    for text, own in features.items():
        more = [f for f in own if adds_all or any(f not in s for s in features.values())]
        more = [feature for feature in more if feature[:1] == "+"]
        if more:
            target = usual.target.for_function(sorted(more), module.triple)
            backends[text] = backend_for(target, model.is_relative)
    return backends
