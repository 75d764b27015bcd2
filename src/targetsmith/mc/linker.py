"""The static linker. It runs the stages of `mc.link`, and applies the relocations that the
description declares. Linear in the size of the objects, which it does not change.
"""

from collections.abc import Sequence

from targetsmith.mc import streamer
from targetsmith.mc.fields import ByteOrder
from targetsmith.mc.link.archives import Library
from targetsmith.mc.link.headers import attributes_of_program, merged_flags
from targetsmith.mc.link.layout import Layout, provided_names
from targetsmith.mc.link.liveness import live_parts
from targetsmith.mc.link.options import DEFAULT_OPTIONS, LinkOptions
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.relocating import DESCRIPTOR_FUNCTION, Relocator, uses_descriptors
from targetsmith.mc.link.shrinking import Shrinker, align_for_padding
from targetsmith.mc.link.symbols import SymbolTable, placed
from targetsmith.mc.objects import ABSOLUTE, ObjectFile, Section, Symbol
from targetsmith.support.errors import InputError
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned


def link(
    objects: Sequence[ObjectFile],
    target: Target,
    options: LinkOptions = DEFAULT_OPTIONS,
    libraries: Sequence[Library] = (),
) -> ObjectFile:
    """An executable, for `write_elf` or `load_program`."""
    table = load_objects(objects, target, options, libraries)
    result = ObjectFile("a.out")
    result.is_executable, result.flags = True, merged_flags(table.files, target)
    target = _able_to_run(result.flags, target)
    if options.entry not in table.definitions:
        raise InputError(f"the entry point '{options.entry}' is not defined as a global symbol")
    table.allocate_commons()
    start = table.definitions[options.entry]
    order = ByteOrder(target.big_endian, target.assembly.word_order)
    roots = [*_roots(options), DESCRIPTOR_FUNCTION]
    parts = live_parts(table, roots, provided_names(target), options, order)
    for part in parts.values():
        if part.section.flags & streamer.EXECUTE:
            align_for_padding(part, target)
    relocator = Relocator(target, table, parts)
    undefined = [name for name in table.wanted if name not in table.definitions]
    ordered = sorted(parts.values(), key=lambda part: part.section is not start.section)
    layout = Layout(target, ordered, dict(options.section_starts), set(undefined))
    Shrinker(target, table, options.shortens).shrink(layout)
    layout.finish()
    own_symbols = _define_own_symbols(table, undefined, layout, relocator, options)
    relocator.fill(layout)
    result.entry = unsigned(relocator.address(start) or 0, target.pointer_bits)
    result.sections = [output.section for output in layout.outputs if output.size]
    result.sections += attributes_of_program(table.files, target)
    result.segments = layout.segments()
    if options.keeps_symbols:
        result.symbols = _symbols(table, layout, target) + own_symbols
    return result


def load_objects(
    objects: Sequence[ObjectFile],
    target: Target,
    options: LinkOptions,
    libraries: Sequence[Library],
) -> SymbolTable:
    """The first stage alone, which finds what a program needs of its libraries."""
    table = SymbolTable(libraries, options, provided_names(target))
    table.load(objects, _roots(options))
    if uses_descriptors(table.files, target):
        table.load([], [DESCRIPTOR_FUNCTION])
    return table


def _able_to_run(flags: int, target: Target) -> Target:
    """With the features that the objects' flags add, for their padding and relocations."""
    added = flags & ~target.assembly.object_format.flags_of(target.abi_name)
    needed = target.assembly.object_format.feature_flags
    return target.with_features([f"+{feature}" for bits, feature in needed if bits & added])


def _roots(options: LinkOptions) -> list[str]:
    bases = [definition.base for definition in options.definitions if definition.base]
    return [name for name in [options.entry, *options.undefined, *bases] if name]


def _define_own_symbols(
    table: SymbolTable,
    undefined: list[str],
    layout: Layout,
    relocator: Relocator,
    options: LinkOptions,
) -> list[Symbol]:
    """Those of the layout, and then those of the options."""
    symbols: dict[str, Symbol] = {}
    for name in undefined:
        value = layout.value_of(name)
        if value is not None:
            symbols[name] = table.define(name)
            symbols[name].value = value
    waiting = {definition.name for definition in options.definitions}
    for name, base, offset in options.definitions:
        if base and (base in waiting or base not in table.definitions):
            raise InputError(f"--defsym defines '{name}' by '{base}', which is not defined before")
        symbols[name] = table.definitions[name]
        symbols[name].value = (
            relocator.address(table.definitions[base], offset) or 0 if base else offset
        )
        waiting.discard(name)
    return list(symbols.values())


def _symbols(table: SymbolTable, layout: Layout, target: Target) -> list[Symbol]:
    homes: dict[Section | None, tuple[Part, Section | None]] = {
        part.section: (part, output.section if output.size else None)
        for output in layout.outputs
        for part in output.parts
    }
    prefix = target.assembly.syntax.private_prefix
    symbols = []
    for file in table.files:
        for symbol in file.symbols:
            if symbol.binding != streamer.LOCAL:
                if table.definitions.get(symbol.name) is not symbol:
                    continue
            elif symbol.type == streamer.SECTION or symbol.name.startswith(prefix):
                continue
            if symbol.section in homes:
                symbols.append(_in_output(symbol, *homes[symbol.section]))
            elif symbol.state == ABSOLUTE and symbol.name:
                symbols.append(symbol)
    return symbols


def _in_output(symbol: Symbol, part: Part, home: Section | None) -> Symbol:
    offset = part.moved(symbol.value)
    copy = placed(symbol, home, part.address + offset - (0 if home is None else home.address))
    copy.size = part.moved(symbol.value + symbol.size) - offset
    if copy.type == streamer.THREAD_OBJECT:
        copy.type = streamer.OBJECT
    return copy
