"""The map of a program and the usage of its regions, in the forms that GNU ld gives them."""

from targetsmith.mc.link.layout import Layout
from targetsmith.mc.link.outputs import Output
from targetsmith.mc.link.parts import Part
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import elf_class
from targetsmith.mc.objects.files import Section, Symbol


def memory_usage(layout: Layout) -> str:
    lines = ["Memory region         Used Size  Region Size  %age Used"]
    for region, extents in layout.usage().items():
        used = max([extent.end for extent in extents], default=region.start) - region.start
        share = f"    {100 * used / region.size:6.2f}%" if region.size else ""
        lines.append(f"{region.name:>16}: {_amount(used)}{_amount(region.size)}{share}")
    return "".join([line + "\n" for line in lines])


def link_map(layout: Layout) -> str:
    width = 2 + elf_class(layout.target) // 4
    lines = ["Discarded input sections", ""]
    live = {part.section for part in layout.parts}
    for file in layout.table.files:
        for section in file.sections:
            if section.flags & elf.ALLOCATE and section.size() and section not in live:
                lines.append(f"{_row(' ' + section.name, 0, section.size(), width)} {file.path}")
    lines += ["", "Memory Configuration", ""]
    lines.append(f"{'Name':16} {'Origin':18} {'Length':18} Attributes")
    for region in layout.usage():
        start, size = f"{region.start:#0{width}x}", f"{region.size:#0{width}x}"
        lines.append(f"{region.name:16} {start:18} {size:18} {'xrw' if region.writable else 'xr'}")
    lines += ["", "Linker script and memory map", ""]
    defined: dict[Section | None, list[Symbol]] = {}
    for symbol in layout.table.definitions.values():
        defined.setdefault(symbol.section, []).append(symbol)
    assigned: dict[Output | None, list[tuple[int, str]]] = {}
    for name, value in layout.evaluator.values.items():
        assigned.setdefault(value.section, []).append((value.address(), name))
    lines += [_symbol(address, name, width) for address, name in assigned.get(None, [])]
    for output in [*layout.outputs, layout.heap, layout.stack]:
        if output.size or output in assigned:
            section = output.section
            stored = f" load address {output.load_address():#0{width}x}"
            stored = stored if section.load_offset else ""
            lines += ["", _row(section.name, section.address, output.size, width) + stored]
            rows = [(at, _symbol(at, name, width)) for at, name in assigned.get(output, [])]
            end = section.address
            for part in [each for each in output.parts if each.size]:
                if part.address > end:
                    rows.append((end, _row(" *fill*", end, part.address - end, width)))
                rows += _part_rows(part, defined.get(part.section, []), width)
                end = part.address + part.size
            lines += [row[1] for row in sorted(rows, key=lambda row: row[0])]
    return "".join([line + "\n" for line in lines])


def _part_rows(part: Part, symbols: list[Symbol], width: int) -> list[tuple[int, str]]:
    heading = _row(" " + part.section.name, part.address, part.size, width)
    rows = [(part.address, f"{heading} {part.file.path or 'linker stubs'}")]
    for symbol in symbols:
        address = part.address_of(symbol, 0)
        rows.append((address, _symbol(address, symbol.name, width)))
    return rows


def _row(name: str, address: int, size: int, width: int) -> str:
    start = f"{name:16}" if len(name) < 15 else f"{name}\n{'':16}"
    return f"{start}{address:#0{width}x} {size:#10x}"


def _symbol(address: int, name: str, width: int) -> str:
    return f"{'':16}{address:#0{width}x}{'':16}{name}"


def _amount(size: int) -> str:
    for shift, unit in ((30, "GB"), (20, "MB"), (10, "KB")):
        if size and size % (1 << shift) == 0:
            return f"{size >> shift:10} {unit}"
    return f" {size:10} B"
