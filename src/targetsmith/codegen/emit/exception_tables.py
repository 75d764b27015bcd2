"""The table that tells a personality routine where each call's exceptions go.

Its format is that of GCC's `.gcc_except_table`. Symbols that may lie in another module are reached
through pointers, so that the table needs no dynamic relocation.
"""

from typing import Final, NamedTuple, final

from targetsmith.codegen.exceptions import Handlers
from targetsmith.mc.dwarf import entries
from targetsmith.mc.dwarf.entries import FrameRule
from targetsmith.mc.dwarf.record import Record
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects.sections import section_named
from targetsmith.mc.streamer import Streamer
from targetsmith.target.target import Target

_DISTANCE: Final = entries.PC_RELATIVE | entries.SIGNED_4


class CallSite(NamedTuple):
    """Labels. Calls that lie in no site end the program if they throw."""

    start: str
    end: str
    pad: str = ""
    selectors: tuple[int, ...] = ()


@final
class ExceptionTables:
    def __init__(self, target: Target, streamer: Streamer) -> None:
        self._target = target
        self._streamer = streamer
        self._pointers: dict[str, str] = {}

    def announce(self, handlers: Handlers, table: str) -> None:
        """At the start of the function."""
        personality = self._pointer_to(handlers.personality)
        encoding = entries.INDIRECT | _DISTANCE
        self._streamer.debug(FrameRule(entries.PERSONALITY, number=encoding, text=personality))
        self._streamer.debug(FrameRule(entries.LSDA, number=_DISTANCE, text=table))

    def write(self, handlers: Handlers, start: str, sites: list[CallSite]) -> None:
        """`start` is the function's first label."""
        calls, actions = Record(self._target), Record(self._target)
        chains: dict[tuple[int, ...], int] = {(): 0}
        for site in sites:
            if site.selectors not in chains:
                chains[site.selectors] = len(actions.buffer) + 1
                for index, selector in enumerate(site.selectors):
                    actions.signed(selector)
                    actions.signed(int(index + 1 < len(site.selectors)))
            calls.value(Expression(site.start, minus=start), 4)
            calls.value(Expression(site.end, minus=site.start), 4)
            calls.value(Expression(site.pad or start, minus=start), 4)
            calls.unsigned(chains[site.selectors])
        lead, header = Record(self._target), Record(self._target)
        lead.byte(entries.UNSIGNED_4)
        lead.unsigned(len(calls.buffer))
        header.byte(entries.OMITTED)  # pads count from the function's start
        header.byte(entries.INDIRECT | _DISTANCE)
        body = [lead, calls, actions]
        header.unsigned(sum([len(part.buffer) for part in body]) + 4 * len(handlers.types))
        for part in (header, *body):
            part.write(self._streamer)
        self._write_types(handlers)

    def _write_types(self, handlers: Handlers) -> None:
        streamer = self._streamer
        for symbol in reversed(handlers.types):
            if symbol:
                streamer.value(Expression(self._pointer_to(symbol), minus=streamer.here()), 4)
            else:
                streamer.value(0, 4)
        lists = Record(self._target)
        for selectors in handlers.filters:
            for selector in (*selectors, 0):
                lists.unsigned(selector)
        lists.write(streamer)

    def _pointer_to(self, symbol: str) -> str:
        prefix = self._target.assembly.syntax.private_prefix
        return self._pointers.setdefault(symbol, f"{prefix}{symbol}.pointer")

    def finish(self) -> None:
        streamer, size = self._streamer, self._target.pointer_bits // 8
        for symbol, label in self._pointers.items():
            streamer.section(section_named(".data.rel.ro"))
            streamer.align(size)
            streamer.label(label)
            streamer.value(Expression(symbol), size)
