"""Compile a module of IR: each function through the pipeline, and then the data.

Functions are compiled independently, so those of a large module can be shared out among processes.
One process prints them all, in their order, and the bytes are the same however many there are.
"""

from collections.abc import Collection
from typing import TYPE_CHECKING, Final, final

from targetsmith.codegen.backend import Backend, backend_for
from targetsmith.codegen.code_model import CodeModel
from targetsmith.codegen.emit.definitions import GlobalWriter
from targetsmith.codegen.emit.functions import FunctionWriter
from targetsmith.codegen.emit.packing import can_pack, pack, unpack
from targetsmith.codegen.emit.sections import is_emitted
from targetsmith.codegen.errors import Incomplete, Unsupported
from targetsmith.codegen.function import Function
from targetsmith.codegen.inline_asm.writer import AssemblyWriter
from targetsmith.codegen.pipeline import Options, Pipeline
from targetsmith.codegen.translate.attributes import read_attributes
from targetsmith.codegen.translate.translator import translate
from targetsmith.ir import values as ir
from targetsmith.ir.reader import ModuleReader
from targetsmith.mc.streamer import Streamer
from targetsmith.support.errors import Note
from targetsmith.support.warnings import holding_warnings
from targetsmith.target.target import Target

if TYPE_CHECKING:
    from targetsmith.support.forking import Forks

_FEATURES: Final = "target-features"
TEXT_PER_PROCESS: Final = 200_000
"""So many characters of IR pay for the start of another process."""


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
    symbols = symbols if only is None else [module.symbols[name] for name in only]
    forks = compiler.fork() if only is None else None
    try:
        for index, symbol in enumerate(symbols):
            is_shared = index < len(module.functions)
            compiler.emit(symbol, forks.result(index) if forks is not None and is_shared else None)
    finally:
        if forks is not None:
            forks.close()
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

    def fork(self) -> "Forks | None":
        options, functions = self._options, self._reader.module.functions
        size = sum([self._reader.plain_text_size(each) for each in functions])
        count = min(options.jobs - 1, size // TEXT_PER_PROCESS)
        if count < 1 or options.print_after or options.time_passes:
            return None
        from targetsmith.support.forking import Forks

        return Forks(count, len(functions), lambda index: self._compile_apart(functions[index]))

    def emit(self, symbol: ir.Global, packed: bytes | None) -> None:
        """`packed` is a function as another process has compiled it."""
        if not is_emitted(symbol):
            return
        module = self._reader.module
        try:
            if isinstance(symbol, ir.Function):
                self._function(symbol, packed)
            elif isinstance(symbol, ir.GlobalVariable):
                self.globals.variable(symbol)
            elif isinstance(symbol, ir.Alias):
                self.globals.alias(symbol)
        except Unsupported as error:
            raise module.error(str(error), symbol.offset) from None
        except Incomplete as gap:
            user = Note(f"'{symbol.name}' needs it", module.source.place(symbol.offset))
            raise gap.located(self._backend.target, user) from None
        self.pipeline.charge("emit")

    def _backend_of(self, source: ir.Function) -> Backend:
        return self._backends.get(source.signature.attributes.get(_FEATURES, ""), self._backend)

    def _function(self, source: ir.Function, packed: bytes | None) -> None:
        backend = self._backend_of(source)
        function = backend.new_function(backend.symbols.name(source))
        labels: list[str] = []
        if packed is None:
            labels = self._translate(function, source, backend)
            if function.statements:
                function.measure_statements = lambda: self.assembly.measure(function, backend.rules)
            self.pipeline.run(function, backend)
        else:
            unpack(packed, function, backend)
        self.functions.write(function, source, backend, labels)
        function.release()

    def _compile_apart(self, source: ir.Function) -> bytes | None:
        if not is_emitted(source):
            return None
        backend = self._backend_of(source)
        function = backend.new_function(backend.symbols.name(source))
        with holding_warnings() as warnings:
            if self._translate(function, source, backend) or not can_pack(function):
                return None
            self.pipeline.run(function, backend)
        packed = None if warnings else pack(function)
        function.release()
        return packed

    def _translate(self, function: Function, source: ir.Function, backend: Backend) -> list[str]:
        """The labels of the blocks whose addresses are taken."""
        options, attributes = self._options, source.signature.attributes
        self._reader.load(source)
        self.pipeline.charge("read")
        function.variable_places = self.globals.places
        function.marks_spills = options.marks_spills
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
        return labels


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
