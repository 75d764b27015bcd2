"""The symbols of an object while it is written, and what an expression over them comes to."""

import re
from typing import Final, final

from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import ABSOLUTE, IN_SECTION, UNDEFINED, Symbol
from targetsmith.mc.streamer import Origin
from targetsmith.mc.streamers.fragments import OpenSection, Spot
from targetsmith.support.errors import InputError

MAX_ALIAS_DEPTH: Final = 100


@final
class Terms:
    """`symbol - minus + number`."""

    def __init__(self, symbol: Symbol | None, minus: Symbol | None, number: int) -> None:
        self.symbol = symbol
        self.minus = minus
        self.number = number


@final
class SymbolTable:
    def __init__(self, private_prefix: str) -> None:
        self.symbols: dict[str, Symbol] = {}
        self.spots: dict[Symbol, Spot] = {}
        """Of the symbols that are defined in a section."""
        self.assigned: dict[str, tuple[int | Expression, Origin | None]] = {}
        self.relocated: set[Symbol] = set()
        self._prefix = private_prefix
        self._made_up = re.compile(re.escape(private_prefix) + "(tmp|mark|here|func_end)[0-9]+")
        self._aliases: dict[str, Terms] = {}
        self._marks: list[Symbol] = []
        self._starts: dict[OpenSection, Symbol] = {}

    def named(self, name: str) -> Symbol:
        symbol = self.symbols.get(name)
        if symbol is None:
            symbol = self.symbols[name] = Symbol(name)
        return symbol

    def mention(self, value: int | Expression) -> None:
        """Symbols are listed in the order of their first mention, which a linker's tables keep."""
        if isinstance(value, Expression):
            self.named(value.symbol)
            if value.minus:
                self.named(value.minus)

    def new(self, name: str) -> Symbol:
        symbol = self.named(name)
        if symbol.state != UNDEFINED or name in self.assigned:
            raise InputError(f"the symbol '{name}' is already defined")
        return symbol

    def define(self, symbol: Symbol, spot: Spot) -> None:
        symbol.state, symbol.section = IN_SECTION, spot.part.section
        self.spots[symbol] = spot

    def mark(self, name: str, spot: Spot) -> None:
        """A local symbol that nothing refers to, and whose name others may share."""
        self._marks.append(Symbol(name))
        self.define(self._marks[-1], spot)

    def spot_of(self, name: str) -> Spot | None:
        symbol = self.symbols.get(name)
        return None if symbol is None else self.spots.get(symbol)

    def bind_alias(self, name: str) -> None:
        """Once all are assigned. One for an address becomes a label in its own right."""
        symbol, terms = self.named(name), self._alias(name, 0)
        base = terms.symbol
        if terms.minus is None and base is not None and base in self.spots:
            self.define(symbol, self.spots[base].moved(terms.number))

    def finish_alias(self, name: str) -> None:
        """Once sizes are final."""
        symbol, terms = self.named(name), self.folded(self._alias(name, 0), even_if_relaxed=True)
        base = terms.symbol
        if terms.minus is not None:
            raise InputError(f"'{name}' is a difference of symbols that are not in one section")
        if base is None:
            symbol.state, symbol.value = ABSOLUTE, terms.number
        elif base.state == IN_SECTION:
            symbol.type = symbol.type or base.type
            symbol.size = symbol.size or (0 if terms.number else base.size)

    def terms(self, value: int | Expression) -> Terms:
        """With aliases followed, apart from those that are labels."""
        return self._terms(value, 0, False)

    def folded(self, terms: Terms, even_if_relaxed: bool = False, in_bytes: bool = False) -> Terms:
        """With a number for the distance between two labels, once sizes are final."""
        if terms.symbol is None or terms.minus is None:
            return terms
        end, start = self.spots.get(terms.symbol), self.spots.get(terms.minus)
        if end is None or start is None or end.part is not start.part:
            return terms
        if not (even_if_relaxed or end.stays_with(start)):
            return terms
        distance = end.offset() - start.offset() if in_bytes else end.address() - start.address()
        return Terms(None, None, terms.number + distance)

    def use(self, symbol: Symbol) -> None:
        """In a relocation."""
        if symbol.state == UNDEFINED and symbol.binding == elf.LOCAL:
            if symbol.name.startswith(self._prefix):
                raise InputError(f"the label '{symbol.name}' is not defined")
            symbol.binding = elf.GLOBAL
        self.relocated.add(symbol)

    def from_section_start(self, symbol: Symbol, addend: int) -> tuple[Symbol, int]:
        """The same address without a private label of code, which tools take for a function."""
        spot = self.spots.get(symbol)
        is_private = symbol.binding == elf.LOCAL and symbol.name.startswith(self._prefix)
        if spot is None or not is_private or not spot.part.is_code or spot.run:
            return symbol, addend
        start = self._starts.get(spot.part)
        if start is None:
            self.mark("", Spot(spot.part, 0, 0, 0))
            start = self._starts[spot.part] = self._marks[-1]
            start.type = elf.SECTION
        return start, addend + spot.address()

    def listed(self) -> list[Symbol]:
        """Those that the object holds, with their final values."""
        for symbol, spot in self.spots.items():
            symbol.value = spot.offset()
            if spot.part.section.flags & elf.THREAD_LOCAL:
                symbol.type = elf.THREAD_OBJECT
        symbols = []
        for name, symbol in self.symbols.items():
            if symbol.binding != elf.LOCAL:
                is_wanted = symbol.state != UNDEFINED or name not in self.assigned
            else:
                is_wanted = symbol.state != UNDEFINED and not name.startswith(self._prefix)
            if is_wanted or symbol in self.relocated:
                if symbol.binding == elf.LOCAL and self._made_up.fullmatch(name):
                    symbol.name = self._prefix + "0 "  # debuggers' tools pass over this name
                symbols.append(symbol)
        return symbols + self._marks

    def _alias(self, name: str, depth: int) -> Terms:
        terms = self._aliases.get(name)
        if terms is None:
            if depth == MAX_ALIAS_DEPTH:
                raise InputError(f"'{name}' is defined by itself, or through over {depth} symbols")
            terms = self._aliases[name] = self._terms(self.assigned[name][0], depth + 1, True)
        return terms

    def _follow(self, name: str, depth: int, to_the_end: bool) -> Terms:
        symbol = self.named(name)
        if name in self.assigned and (to_the_end or symbol not in self.spots):
            return self._alias(name, depth)
        return Terms(symbol, None, 0)

    def _terms(self, value: int | Expression, depth: int, to_the_end: bool) -> Terms:
        if isinstance(value, int):
            return Terms(None, None, value)
        first = self._follow(value.symbol, depth, to_the_end)
        if not value.minus:
            return Terms(first.symbol, first.minus, first.number + value.addend)
        second = self._follow(value.minus, depth, to_the_end)
        added = [each for each in (first.symbol, second.minus) if each is not None]
        subtracted = [each for each in (second.symbol, first.minus) if each is not None]
        if len(added) > 1 or len(subtracted) > 1:
            raise InputError(f"'{value.symbol}' less '{value.minus}' has too many addresses in it")
        number = first.number - second.number + value.addend
        if added == subtracted:
            return Terms(None, None, number)
        return Terms(added[0] if added else None, subtracted[0] if subtracted else None, number)
