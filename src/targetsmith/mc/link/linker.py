"""The static linker. It runs this package's stages, and applies the relocations that the
description declares. Linear in the size of the objects, which it does not change.
"""

import re
from collections.abc import Callable, Sequence

from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.mc.link.archives import Archive, Library
from targetsmith.mc.link.headers import attributes_of_program, merged_flags
from targetsmith.mc.link.layout import NEEDED_UNDER_SCRIPTS, STACK_SYMBOLS, STARTUP_TABLE, Layout
from targetsmith.mc.link.liveness import live_parts
from targetsmith.mc.link.merging import merge_constants
from targetsmith.mc.link.options import DEFAULT_OPTIONS, LinkOptions
from targetsmith.mc.link.outputs import Output, segments
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.relocating import DESCRIPTOR_FUNCTION, Relocator, uses_descriptors
from targetsmith.mc.link.shrinking import Shrinker, align_for_padding
from targetsmith.mc.link.symbols import SymbolTable, placed
from targetsmith.mc.link.usual_layout import UsualLayout, provided_names
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import elf_class
from targetsmith.mc.objects.files import ABSOLUTE, ObjectFile, Section, Symbol, regions_section
from targetsmith.support.errors import InputError
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned


def link(
    objects: Sequence[ObjectFile],
    target: Target,
    options: LinkOptions = DEFAULT_OPTIONS,
    libraries: Sequence[Library] = (),
    report: Callable[[Layout], None] | None = None,
) -> ObjectFile:
    """An executable, for `write_elf` or `load_program`. `report` is shown the layout, even one that
    does not fit."""
    table = load_objects(objects, target, options, libraries)
    result = ObjectFile("a.out")
    result.is_executable, result.flags = True, merged_flags(table.files, target)
    target = _able_to_run(result.flags, target)
    has_sections = options.script.sections_start is not None
    if has_sections:
        _order_files(table, options, libraries)
    table.allocate_commons()
    start = _entry(table, options)
    if not has_sections:
        parts, relocator = _live_parts(table, target, options, [])
        first = None if start is None else start.section
        parts.sort(key=lambda part: part.section is not first)
        layout: Layout = UsualLayout(target, table, parts, options)
    else:
        layout, relocator = _scripted_layout(table, target, options)
    for output in layout.outputs:
        merge_constants(output)
    Shrinker(target, table, options.shortens).shrink(layout)
    if report is not None:
        report(layout)
    layout.finish()
    own_symbols = _define_own_symbols(layout)
    relocator.fill(layout)
    entry = _entry_address(options) if start is None else relocator.address(start)
    result.entry = unsigned(layout.first_code() if entry is None else entry, elf_class(target))
    result.sections = [output.section for output in layout.outputs if _is_written(output)]
    result.sections += attributes_of_program(table.files, target)
    result.sections += [regions_section(layout.regions())] if layout.regions() else []
    result.segments = segments(layout.outputs, layout.shares_pages)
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


def _entry_address(options: LinkOptions) -> int | None:
    is_number = re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}|0|[1-9][0-9]{0,19}", options.entry)
    return int(options.entry, 0) if is_number else None


def _entry(table: SymbolTable, options: LinkOptions) -> Symbol | None:
    """Under a script that names none, a program may just start with its code."""
    name, script = options.entry_symbol(), options.script
    is_optional = script.sections_start is not None and not (options.entry or script.entry)
    if name not in table.definitions and not is_optional and _entry_address(options) is None:
        raise InputError(f"the entry point '{name}' is not defined as a global symbol")
    return table.definitions.get(name)


def _live_parts(
    table: SymbolTable, target: Target, options: LinkOptions, kept: list[Section]
) -> tuple[list[Part], Relocator]:
    names = [*_roots(options), *table.used_by_script, DESCRIPTOR_FUNCTION]
    symbols = [table.of_objects(name) for name in names]
    roots = [*kept, *[symbol.section for symbol in symbols if symbol is not None]]
    order = ByteOrder(target.big_endian, target.assembly.word_order)
    provided = provided_names(target)
    if options.script.sections_start is not None:
        provided = set(NEEDED_UNDER_SCRIPTS)
    parts = live_parts(table, roots, provided, options, order)
    for part in parts.values():
        if part.section.flags & elf.EXECUTE:
            align_for_padding(part, target)
    relocator = Relocator(target, table, parts)
    return list(parts.values()), relocator


def _order_files(table: SymbolTable, options: LinkOptions, libraries: Sequence[Library]) -> None:
    """As a script expects them: our start, the objects, the archives' members, and the runtime."""
    from targetsmith.mc.link.script.matching import in_archive_order

    loaded, start = set(table.files), table.definitions.get(options.entry_symbol())
    archives = [each.opened() for each in libraries if isinstance(each, Archive)]
    own = [file for file in table.files if file not in table.runtime_files]
    runtime = [file for file in table.files if file in table.runtime_files]
    first = [file for file in runtime if start in file.symbols]
    own = in_archive_order(own, [[file for file in each if file in loaded] for each in archives])
    table.files = first + own + [file for file in runtime if file not in first]


def _scripted_layout(
    table: SymbolTable, target: Target, options: LinkOptions
) -> tuple[Layout, Relocator]:
    from targetsmith.mc.link.script.matching import Matcher
    from targetsmith.mc.link.script.placing import ScriptedLayout

    matcher = Matcher(options.script, table.files)
    parts, relocator = _live_parts(table, target, options, matcher.keep_and_discard(table))
    return ScriptedLayout(target, table, parts, options, matcher), relocator


def _able_to_run(flags: int, target: Target) -> Target:
    """With the features that the objects' flags add, for their padding and relocations."""
    added = flags & ~target.assembly.object_format.flags_of(target.abi_name)
    needed = target.assembly.object_format.feature_flags
    return target.with_features([f"+{feature}" for bits, feature in needed if bits & added])


def _roots(options: LinkOptions) -> list[str]:
    entry = [options.entry_symbol()] if _entry_address(options) is None else []
    return [*entry, *options.undefined, *options.script.externs]


def _is_written(output: Output) -> bool:
    return bool(output.size) or output.is_kept


def _define_own_symbols(layout: Layout) -> list[Symbol]:
    """Those of the layout, and then those of the script."""
    table, symbols = layout.table, []
    names = list(table.wanted)
    if any(table.is_left(name) for name in ("__stack", STARTUP_TABLE)):
        names += STACK_SYMBOLS  # for a simulator to watch
    for name in names:
        value = None if name in table.definitions else layout.value_of(name)
        if value is not None:
            symbols.append(table.define(name))
            symbols[-1].value = value
    hidden = {each.name for each in layout.script.assignments() if each.is_hidden}
    for name, symbol in table.scripted.items():
        if name not in layout.evaluator.values:
            raise InputError(f"'{name}' is assigned only in a section that is left out")
        found = layout.evaluator.values[name]
        symbol.value = found.address()
        symbol.visibility = elf.HIDDEN if name in hidden else elf.DEFAULT
        is_placed = found.section is not None and _is_written(found.section)
        home = found.section.section if found.section is not None and is_placed else None
        symbols.append(placed(symbol, home, symbol.value - (0 if home is None else home.address)))
    return symbols


def _symbols(table: SymbolTable, layout: Layout, target: Target) -> list[Symbol]:
    homes: dict[Section | None, tuple[Part, Section | None]] = {
        part.section: (part, output.section if _is_written(output) else None)
        for output in layout.outputs
        for part in output.parts
    }
    prefix = target.assembly.syntax.private_prefix
    symbols = []
    for file in table.files:
        for symbol in file.symbols:
            if symbol.binding != elf.LOCAL:
                if table.definitions.get(symbol.name) is not symbol:
                    continue
            elif symbol.type == elf.SECTION or symbol.name.startswith(prefix):
                continue
            if symbol.section in homes:
                symbols.append(_in_output(symbol, *homes[symbol.section]))
            elif symbol.state == ABSOLUTE and symbol.name:
                symbols.append(symbol)
    return symbols


def _in_output(symbol: Symbol, part: Part, home: Section | None) -> Symbol:
    copy = placed(symbol, home, part.address_of(symbol, 0) - (0 if home is None else home.address))
    if not part.pieces:
        copy.size = part.moved(symbol.value + symbol.size) - part.moved(symbol.value)
    if copy.type == elf.THREAD_OBJECT:
        copy.type = elf.OBJECT
    return copy
