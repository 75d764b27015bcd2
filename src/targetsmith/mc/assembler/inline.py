"""The pieces of assembly that a compiled module holds."""

from typing import final

from targetsmith.mc.assembler.driver import Assembler
from targetsmith.mc.assembler.macros import Macro
from targetsmith.mc.assembler.statements import Text
from targetsmith.mc.instruction import Expression
from targetsmith.mc.streamer import Streamer
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import Place
from targetsmith.support.source import Source
from targetsmith.target.target import Target


@final
class InlineAssembler:
    """One for a module: macros, symbols, numeric labels and modes last from piece to piece.

    An error is reported at `place`, if that is given, with a note for its place in the piece.
    """

    def __init__(self, streamer: Streamer) -> None:
        self._assembler = Assembler(streamer)
        self._measured_macros: dict[str, Macro] = {}
        self._measured_values: dict[str, int | Expression] = {}

    def assemble(self, source: Source, place: Place | None = None) -> None:
        """Send a piece to the streamer, under the streamer's features."""
        self._assembler.run(Text(source, place))

    def finish(self) -> None:
        """After the last piece."""
        self._assembler.symbols.check_awaited()

    def size_bound(self, source: Source, target: Target, place: Place | None = None) -> int:
        """The most bytes that a piece adds to the code; InputError if it cannot be assembled.

        Nothing is emitted. It knows the macros and symbols of the pieces measured before it.
        """
        scratch = ObjectStreamer(target)
        assembler = self._assembler.fork(scratch)
        assembler.flow.macros.update(self._measured_macros)
        assembler.symbols.values.update(self._measured_values)
        assembler.flow.may_redefine = assembler.symbols.is_measuring = True
        header = scratch.header
        scratch.advance_to(0, 0)  # from here on, no offset is taken as known
        assembler.run(Text(source, place))
        self._measured_macros = assembler.flow.macros
        self._measured_values = assembler.symbols.values
        return scratch.size_bound(header)
