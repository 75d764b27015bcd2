"""The map of the opcode space: a grid over the major opcode, and one more for each crowded cell."""

from collections import Counter
from itertools import groupby
from typing import Final
from xml.etree.ElementTree import Element

from targetsmith.target.model import Instruction
from targetsmith.target.target import Target
from targetsmith.workbench.explain.notation import mnemonic_of
from targetsmith.workbench.explain.topics import counted
from targetsmith.workbench.opcode_space import Region, Space, bits_of, opcode_spaces
from targetsmith.workbench.report.manual import anchor_of
from targetsmith.workbench.report.markup import bar, folded, table, tag

MOST_BITS: Final = 8
"""That one grid spans."""
MOST_NAMES: Final = 6
MOST_REGIONS: Final = 8
_STATES: Final = {
    "free": "free",
    "partial": "partly taken",
    "full": "full",
    "other": "taken by features that are off",
}


def free_share(space: Space) -> float:
    return sum([region.size for region in space.free_regions()]) / space.whole.size


def drawn_spaces(target: Target) -> list[Space]:
    """Where the shortest length shows every opcode, the others would only repeat it."""
    spaces = opcode_spaces(target)
    if not spaces or spaces[0].whole.mask:
        return spaces
    shortest = min(spaces, key=lambda space: space.whole.width)
    longer = {
        each.width
        for region, each in shortest.claims
        if each and region.mask.bit_count() < each.fixed_mask.bit_count()
    }
    return [space for space in spaces if space is shortest or space.whole.width in longer]


def opcode_section(target: Target) -> list[Element]:
    legend = [tag(f"span.chip.{state}", text) for state, text in _STATES.items()]
    cards = [_space_card(target, space) for space in drawn_spaces(target)]
    return [tag("p", *legend), *cards] if cards else []


def _space_card(target: Target, space: Space) -> Element:
    width, free = space.whole.width, space.free_regions()
    grid, crowded = _grid(target, space)
    regions = [(tag("code", str(r)), str(width - r.mask.bit_count())) for r in free[:MOST_REGIONS]]
    return tag(
        "div.card",
        tag("h3", f"{width} bits ", tag("small", f"{free_share(space):.1%} free")),
        grid,
        folded("The largest free regions", table(("bits", "open bits"), regions, 1))
        if free
        else None,
        folded(
            f"Inside the {counted(len(crowded), 'opcode')} that several instructions share",
            *[
                element
                for cell in crowded
                for element in (tag("h4", tag("code", str(cell.whole))), _grid(target, cell)[0])
            ],
        )
        if crowded
        else None,
    )


def _grid(target: Target, space: Space) -> tuple[Element, list[Space]]:
    """With the cells that deserve a grid of their own."""
    bits = _opcode_bits(space)
    split = min(len(bits), max(3, (len(bits) + 1) // 2))
    across, down = bits[:split], bits[split:]
    corner = " \\ ".join([_ranges(each) for each in (down, across) if each])
    heads = [tag("th", _digits(value, across)) for value in range(1 << len(across))]
    rows, crowded = [tag("tr", tag("th", corner), *heads)], []
    for row in range(1 << len(down)):
        line = space.within(_narrowed(space.whole, down, row))
        cells = [line.within(_narrowed(line.whole, across, n)) for n in range(1 << len(across))]
        rows.append(tag("tr", tag("th", _digits(row, down)), *[_cell(target, c) for c in cells]))
        crowded += [cell for cell in cells if len(_members(cell)) > 1 and _opcode_bits(cell)]
    return tag("div.scroll", tag("table.map", *rows)), crowded


def _members(space: Space) -> list[Instruction]:
    """Those of this variant come first."""
    members = [claim.instruction for claim in space.claims if claim.instruction]
    return sorted(members, key=lambda each: bool(each.unavailable))


def _opcode_bits(space: Space) -> list[int]:
    """Those that most claims fix. Of too many, the run that tells the most claims apart."""
    regions = [claim.region for claim in space.claims if claim.instruction]
    votes = Counter([bit for each in regions for bit in bits_of(each.mask & ~space.whole.mask)])
    bits = sorted([bit for bit, count in votes.items() if count == max(votes.values())])
    if len(bits) <= MOST_BITS:
        return bits

    def variety(run: list[int]) -> int:
        return len({each.bits & sum([1 << bit for bit in run]) for each in regions})

    runs = [run[start:][:MOST_BITS] for run in _runs(bits) for start in range(len(run))]
    return max(runs, key=variety)


def _cell(target: Target, space: Space) -> Element:
    members, free = _members(space), free_share(space)
    if not space.claims:
        return tag("td.free", "free", title=f"{space.whole}: free")
    if not members:
        return tag("td.longer", "another length")
    state = "other" if members[0].unavailable else "partial" if free else "full"
    named = {mnemonic_of(target, each): each for each in reversed(members)}
    names = list(dict.fromkeys([mnemonic_of(target, each) for each in members]))
    links = [
        tag("a.absent" if named[name].unavailable else "a", name, href=f"#{anchor_of(named[name])}")
        for name in names[:MOST_NAMES]
    ]
    return tag(
        f"td.{state}",
        *[child for link in links for child in (link, " ")],
        tag("small", f"+{len(names) - MOST_NAMES}") if len(names) > MOST_NAMES else None,
        bar(1 - free) if free else None,
        title=f"{space.whole}: {free:.1%} free",
    )


def _narrowed(region: Region, bits: list[int], value: int) -> Region:
    spread = sum([(value >> index & 1) << bit for index, bit in enumerate(bits)])
    return region.narrowed(sum([1 << bit for bit in bits]), spread)


def _digits(value: int, bits: list[int]) -> str:
    return f"{value:0{len(bits)}b}" if bits else ""


def _runs(bits: list[int]) -> list[list[int]]:
    groups = groupby(enumerate(bits), key=lambda pair: pair[1] - pair[0])
    return [[bit for _, bit in group] for _, group in groups]


def _ranges(bits: list[int]) -> str:
    return ",".join([f"{r[-1]}:{r[0]}" if len(r) > 1 else str(r[0]) for r in _runs(bits)[::-1]])
