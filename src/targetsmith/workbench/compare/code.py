"""A linked program's code, decoded by function, and the profile of a run laid over it."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import Final, NamedTuple, final

from targetsmith.codegen.emit.printer import RELOAD_MARK, SPILL_MARK
from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.objects.elf import ALLOCATE, EXECUTE, FUNCTION, LOCAL
from targetsmith.mc.objects.files import ObjectFile, Section
from targetsmith.mc.printer import Printer
from targetsmith.sim.result import Work
from targetsmith.target.model import Operand
from targetsmith.target.target import Target
from targetsmith.workbench.compare.results import FunctionProfile, Line

ELSEWHERE: Final = "<outside the code>"
_IDLE: Final = Work(0, 0)

Body = dict[int, MCInstruction]
"""By address, in their order."""


class Function(NamedTuple):
    """From its symbol to the next. Its addresses are the CPU's."""

    name: str
    start: int
    end: int
    data: bytes


@final
class Code:
    def __init__(self, program: ObjectFile, target: Target) -> None:
        self._program = program
        self._space = target.code_space
        self._decoder = Decoder(target)
        self._printer = Printer(target)
        self._bodies: dict[int, Body] = {}
        sections = [s for s in program.sections if s.flags & EXECUTE and s.flags & ALLOCATE]
        self.size = sum([section.size() for section in sections])
        self.functions = [each for section in sections for each in self._cut(section)]

    def _cut(self, section: Section) -> list[Function]:
        names, size = {0: section.name}, section.size()
        symbols = [each for each in self._program.symbols if each.section is section]
        for symbol in sorted(symbols, key=lambda s: (s.type == FUNCTION, s.binding != LOCAL)):
            if (symbol.type == FUNCTION or symbol.binding != LOCAL) and 0 <= symbol.value < size:
                names[symbol.value] = symbol.name
        return [
            Function(
                names[start],
                self._space.address_of(section.address + start),
                self._space.address_of(section.address + end),
                section.data[start:end],
            )
            for start, end in pairwise([*sorted(names), size])
        ]

    def body(self, function: Function) -> Body:
        if function.start not in self._bodies:
            body = self._bodies[function.start] = {}
            address = function.start
            while address < function.end:
                found = self._decode(function, address)
                if found is not None:
                    body[address] = found
                address += 1 if found is None else found.instruction.size
        return self._bodies[function.start]

    def _decode(self, function: Function, address: int) -> MCInstruction | None:
        offset = (address - function.start) * self._space.unit_bytes
        return self._decoder.decode(function.data, offset)

    def profile(self, work: Mapping[int, Work]) -> tuple[FunctionProfile, ...]:
        """Together, the functions account for all of the work."""
        busy, profiles = sorted(work), []
        marks = self._marks(SPILL_MARK), self._marks(RELOAD_MARK)

        def add(name: str, start: int, size: int, texts: dict[int, str]) -> None:
            lines = tuple([Line(at, texts[at], *work.get(at, _IDLE)) for at in sorted(texts)])
            done, cycles = sum([x.instructions for x in lines]), sum([x.cycles for x in lines])
            spills, reloads = [sum([x.instructions * m[x.address] for x in lines]) for m in marks]
            profiles.append(
                FunctionProfile(name, start, size, done, cycles, spills, reloads, lines)
            )

        stray = set(busy)
        for function in self.functions:
            own = busy[bisect_left(busy, function.start) : bisect_left(busy, function.end)]
            if own:
                stray.difference_update(own)
                body = self.body(function)
                texts = {
                    at: self._text(at, body.get(at) or self._decode(function, at))
                    for at in {*body, *own}
                }
                add(function.name, function.start, len(function.data), texts)
        if stray:
            add(ELSEWHERE, min(stray), 0, dict.fromkeys(stray, "?"))
        return tuple(sorted(profiles, key=lambda each: -each.cycles))

    def _marks(self, prefix: str) -> Counter[int]:
        symbols = [each for each in self._program.symbols if each.name.startswith(prefix)]
        return Counter([self._space.address_of(symbol.address()) for symbol in symbols])

    def _text(self, address: int, instruction: MCInstruction | None) -> str:
        def number(operand: Operand, value: int) -> str:
            kind = operand.immediate
            return (
                hex(address + kind.pc_offset + value) if kind and kind.pc_relative else str(value)
            )

        self._printer.format_number = number
        return "?" if instruction is None else " ".join(self._printer.text(instruction).split())
