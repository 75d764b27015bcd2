"""Put the pieces of an export together."""

from typing import NamedTuple

from targetsmith.export.gcc.constraints import Constraints
from targetsmith.export.gcc.header import header_text
from targetsmith.export.gcc.hooks import hooks_text
from targetsmith.export.gcc.layout import Layout
from targetsmith.export.gcc.modes import modes_text
from targetsmith.export.gcc.patterns import Patterns
from targetsmith.export.gcc.text import paragraphs, remark
from targetsmith.support.errors import Note
from targetsmith.target.model import data_space
from targetsmith.target.target import Target


class Export(NamedTuple):
    files: dict[str, str]
    """The texts, by name."""
    warnings: list[Note]


def export_header(target: Target) -> str:
    """The register tables alone, which need no instructions."""
    return header_text(Layout(target), _heading(target, "Register tables"))


def export_files(target: Target) -> Export:
    """The tables, the hooks, the modes, the constraints and the move patterns."""
    layout = Layout(target)
    constraints = Constraints(layout)
    patterns = Patterns(layout, constraints)
    shared = target.gcc.shared_constraints
    added = [text for name, text in constraints.definitions.items() if name not in shared]
    moves = patterns.scalar_moves() + patterns.added

    def description(title: str, texts: list[str]) -> str:
        return paragraphs([remark(_heading(target, title)), *texts])

    files = {
        "registers.h": header_text(layout, _heading(target, "Register tables")),
        "hooks.h": hooks_text(layout, patterns, _heading(target, "Target hooks")),
        "modes.def": modes_text(layout, _heading(target, "Machine modes")),
        "constraints.md": description("Constraints", list(constraints.definitions.values())),
        "moves.md": description("Move patterns", moves),
    }
    if target.gcc.has_port:
        files["additions.md"] = description("What the port lacks", added + patterns.added)
    warnings = constraints.warnings + patterns.warnings + _unsaved(layout) + _wide_units(target)
    return Export(files, warnings)


def _heading(target: Target, title: str) -> str:
    return f"{title} for {target.name}. Written by 'targetsmith gcc export'; edit the description."


def _unsaved(layout: Layout) -> list[Note]:
    """A port's prologue knows only the port's registers."""
    banks = [bank for bank in layout.banks if layout.target.gcc.has_port and not bank.is_in_port]
    registers = [layout.registers[number] for bank in banks for number in sorted(bank.members)]
    names = ", ".join([each.names[0] for each in registers if each.is_saved])
    message = f"the port's prologue and epilogue must be taught to save {names}"
    return [Note(message, layout.target.place)] if names else []


def _wide_units(target: Target) -> list[Note]:
    bits = data_space(target.spaces).unit_bits
    message = f"the modes and hooks count bytes of 8 bits, but an address here counts {bits} bits"
    return [] if bits == 8 else [Note(message, target.place)]
