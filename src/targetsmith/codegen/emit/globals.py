"""Variables, aliases and constructors, and what the symbol table says of any global."""

from typing import Final, final

from targetsmith.codegen.emit.constants import ConstantWriter, is_zero
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.symbols import Symbols
from targetsmith.ir import types
from targetsmith.ir import values as ir
from targetsmith.ir.layout import DataLayout, align_up
from targetsmith.mc import streamer as mc
from targetsmith.mc.streamer import SectionHeader, Streamer, section_named

DEFAULT_PRIORITY: Final = 65535
_STRUCTOR_SECTIONS: Final = {"llvm.global_ctors": ".init_array", "llvm.global_dtors": ".fini_array"}
_FINAL_LINKAGES: Final = ("external", "internal", "private")
"""Those of a definition that no other can replace."""
_VISIBILITIES: Final = {"hidden": mc.HIDDEN, "protected": mc.PROTECTED}


def is_emitted(value: ir.Global) -> bool:
    return value.is_definition and value.linkage != "available_externally"


@final
class GlobalWriter:
    def __init__(self, layout: DataLayout, symbols: Symbols, streamer: Streamer) -> None:
        self._layout = layout
        self._symbols = symbols
        self._streamer = streamer
        self._constants = ConstantWriter(layout, symbols, streamer)
        self._raised_alignments: dict[ir.GlobalVariable, int] = {}
        self.places: dict[str, tuple[str, int]] = {}
        """By name, the group that a variable lies in and its offset there."""

    def declare(self, value: ir.Global) -> None:
        name, linkage = self._symbols.name(value), value.linkage
        if linkage.startswith(("weak", "linkonce", "extern_weak")):
            self._streamer.binding(name, mc.WEAK)
        elif linkage == "external" and value.is_definition:
            self._streamer.binding(name, mc.GLOBAL)
        if value.visibility in _VISIBILITIES and value.is_definition:
            self._streamer.visibility(name, _VISIBILITIES[value.visibility])

    def enter_section(self, value: ir.Global, usual: str, alignment: int) -> None:
        header = section_named(value.section or usual)
        if not header.flags:
            header = SectionHeader(header.name, section_named(usual).flags)
        self._streamer.section(header)
        if alignment > 1:
            self._streamer.align(alignment)
        self.declare(value)

    def _alignment(self, variable: ir.GlobalVariable) -> int:
        return variable.alignment or self._layout.alignment(variable.value_type)

    def _usual_section(self, variable: ir.GlobalVariable) -> str:
        assert variable.initializer is not None
        is_thread_local = self._symbols.is_thread_local(variable)
        if variable.is_constant and not is_thread_local:
            return ".rodata"
        is_blank = not variable.section and is_zero(variable.initializer)
        if is_thread_local:
            return ".tbss" if is_blank else ".tdata"
        return ".bss" if is_blank else ".data"

    def arrange(self, variables: list[ir.GlobalVariable]) -> list[ir.GlobalVariable]:
        """The order to write variables in, which fixes `places`. Small ones lie close together.

        Groups and writable arrays are aligned as pointers are, so that copies can go by words.
        """
        word = self._layout.pointer_bits() // 8
        groups: dict[str, list[ir.GlobalVariable]] = {}
        others: list[ir.GlobalVariable] = []
        for variable in variables:
            is_final = variable.linkage in _FINAL_LINKAGES and is_emitted(variable)
            if is_final and not (variable.section or variable.thread_local or variable.comdat):
                groups.setdefault(self._usual_section(variable), []).append(variable)
            else:
                others.append(variable)
        for section, members in groups.items():
            members.sort(key=lambda each: self._layout.size(each.value_type))
            end, most = 0, word
            for member in members:
                size = self._layout.size(member.value_type)
                alignment = max(
                    self._alignment(member),
                    word if size >= 2 * word and not member.is_constant else 1,
                )
                self._raised_alignments[member], most = alignment, max(most, alignment)
                start = align_up(end, alignment)
                self.places[self._symbols.name(member)] = (f" {section}", start)
                end = start + size
            self._raised_alignments[members[0]] = most
        return [member for members in groups.values() for member in members] + others

    def variable(self, variable: ir.GlobalVariable) -> None:
        initializer, streamer = variable.initializer, self._streamer
        assert initializer is not None
        if variable.name in _STRUCTOR_SECTIONS:
            self._structors(initializer, _STRUCTOR_SECTIONS[variable.name])
        if variable.name.startswith("llvm.") or variable.section == "llvm.metadata":
            return
        name, size = self._symbols.name(variable), self._layout.size(variable.value_type)
        if size >> self._layout.pointer_bits():
            raise Unsupported(f"an object of {size} bytes does not fit in the address space")
        alignment = self._raised_alignments.get(variable) or self._alignment(variable)
        if variable.linkage == "common":
            streamer.common(name, max(size, 1), alignment)
            return
        self.enter_section(variable, self._usual_section(variable), alignment)
        streamer.symbol_type(name, mc.OBJECT)
        streamer.label(name)
        if is_zero(initializer):
            streamer.zeros(size)
        else:
            self._constants.write(initializer)
        streamer.symbol_size(name, size)

    def _structors(self, table: ir.Value, section: str) -> None:
        size = self._layout.pointer_bits() // 8
        for entry in table.elements if isinstance(table, ir.ConstantAggregate) else []:
            if isinstance(entry, ir.ConstantAggregate) and not is_zero(entry.elements[1]):
                priority = self._constants.evaluate(entry.elements[0]).addend
                suffix = "" if priority == DEFAULT_PRIORITY else f".{priority}"
                self._streamer.section(section_named(section + suffix))
                self._streamer.align(size)
                self._constants.write(entry.elements[1])

    def alias(self, alias: ir.Alias) -> None:
        if alias.is_ifunc:
            raise Unsupported("ifunc is not supported")
        name, target = self._symbols.name(alias), self._constants.evaluate(alias.aliasee)
        self.declare(alias)
        self._streamer.symbol_type(
            name, mc.FUNCTION if alias.value_type.kind == types.FUNCTION else mc.OBJECT
        )
        self._streamer.assign(name, target if target.symbol else target.addend)
