"""Variables, aliases and constructors, and what the symbol table says of any global."""

from typing import Final, final

from targetsmith.codegen.emit.constants import ConstantWriter, is_zero
from targetsmith.codegen.emit.sections import Sections, is_emitted
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.pipeline import Options
from targetsmith.codegen.symbols import Symbols
from targetsmith.ir import types
from targetsmith.ir import values as ir
from targetsmith.ir.layout import align_up
from targetsmith.mc.instruction import Expression
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.files import MAX_ALIGNMENT
from targetsmith.mc.objects.sections import SectionHeader, section_named
from targetsmith.mc.streamer import Streamer

DEFAULT_PRIORITY: Final = 65535
_STRUCTOR_SECTIONS: Final = {"llvm.global_ctors": ".init_array", "llvm.global_dtors": ".fini_array"}
_VISIBILITIES: Final = {"hidden": elf.HIDDEN, "protected": elf.PROTECTED}


def _is_special(variable: ir.GlobalVariable) -> bool:
    return variable.name.startswith("llvm.") or variable.section == "llvm.metadata"


@final
class GlobalWriter:
    def __init__(
        self,
        module: ir.Module,
        symbols: Symbols,
        streamer: Streamer,
        options: Options,
        position_independent: bool,
    ) -> None:
        self.sections = Sections(module, symbols, options, position_independent)
        self.places: dict[str, tuple[str, int]] = {}
        """By name, the group that a variable lies in and its offset there."""
        self._module = module
        self._layout = module.layout
        self._symbols = symbols
        self._streamer = streamer
        self._constants = ConstantWriter(module.layout, symbols, streamer, position_independent)
        self._raised_alignments: dict[ir.GlobalVariable, int] = {}

    def enter(self, value: ir.Global, alignment: int) -> None:
        """All that comes before the label of a function or a variable."""
        self._streamer.section(self.sections.of(value))
        self._streamer.align(_checked(alignment))
        self._declare(value)

    def finish(self) -> None:
        for value in self._module.symbols.values():
            if not is_emitted(value):
                self._declare(value)
        self._streamer.section(SectionHeader(".note.GNU-stack", 0))

    def _declare(self, value: ir.Global) -> None:
        name, linkage = self._symbols.name(value), value.linkage
        if linkage.startswith(("weak", "linkonce", "extern_weak")):
            self._streamer.binding(name, elf.WEAK)
        elif linkage in ("external", "appending") and value.is_definition:
            self._streamer.binding(name, elf.GLOBAL)
        if value.visibility in _VISIBILITIES:
            self._streamer.visibility(name, _VISIBILITIES[value.visibility])

    def _alignment(self, variable: ir.GlobalVariable) -> int:
        return variable.alignment or self._layout.alignment(variable.value_type)

    def arrange(self, variables: list[ir.GlobalVariable]) -> list[ir.GlobalVariable]:
        """The order to write variables in, which fixes `places`. Small ones lie close together.

        Groups and writable arrays are aligned as pointers are, so that copies can go by words.
        """
        word = self._layout.pointer_bits() // 8
        groups: dict[str, list[ir.GlobalVariable]] = {}
        others: list[ir.GlobalVariable] = []
        for variable in variables:
            if is_emitted(variable) and not _is_special(variable):
                if self.sections.is_shared(variable):
                    groups.setdefault(self.sections.of(variable).name, []).append(variable)
                    continue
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
        if _is_special(variable):
            return
        name, size = self._symbols.name(variable), self._layout.size(variable.value_type)
        if size >> self._layout.pointer_bits():
            raise Unsupported(f"an object of {size} bytes does not fit in the address space")
        alignment = self._raised_alignments.get(variable) or self._alignment(variable)
        if variable.linkage == "common":
            self._declare(variable)
            streamer.common(name, max(size, 1), _checked(alignment))
            return
        self.enter(variable, alignment)
        streamer.symbol_type(name, elf.OBJECT)
        streamer.label(name)
        if is_zero(initializer):
            streamer.zeros(size)
        else:
            self._constants.write(initializer, name)
        streamer.symbol_size(name, size)

    def _structors(self, table: ir.Value, section: str) -> None:
        """An entry is a priority, a function, and a global that it is dropped with, or null."""
        for entry in table.elements if isinstance(table, ir.ConstantAggregate) else []:
            if is_zero(entry):
                return
            if not isinstance(entry, ir.ConstantAggregate) or len(entry.elements) != 3:
                raise Unsupported("a constructor needs a priority, a function and a key")
            first, function, key = entry.elements
            if is_zero(function):
                return
            if isinstance(key, ir.Global) and not is_emitted(key):
                continue
            priority = self._constants.evaluate(first).addend
            suffix = f".{priority}" if 0 <= priority < DEFAULT_PRIORITY else ""
            group = self.sections.group(key) if isinstance(key, ir.Global) else ""
            self._streamer.section(section_named(section + suffix)._replace(group=group))
            self._streamer.align(self._layout.pointer_bits() // 8)
            self._constants.write(function)

    def alias(self, alias: ir.Alias) -> None:
        if alias.is_ifunc:
            raise Unsupported("ifunc is not supported")
        name, target = self._symbols.name(alias), self._constants.evaluate(alias.aliasee)
        is_code = alias.value_type.kind == types.FUNCTION or isinstance(alias.aliasee, ir.Function)
        self._declare(alias)
        self._streamer.symbol_type(name, elf.FUNCTION if is_code else elf.OBJECT)
        unit = 1 if is_code else self._streamer.target.data_space.unit_bytes
        if target.addend % unit:
            raise Unsupported("an alias for a place within a word is not supported")
        target = Expression(target.symbol, target.addend // unit, minus=target.minus)
        self._streamer.assign(name, target if target.symbol else target.addend)
        if not is_code and alias.value_type.sized:
            self._streamer.symbol_size(name, self._layout.size(alias.value_type))


def _checked(alignment: int) -> int:
    if alignment > MAX_ALIGNMENT:
        raise Unsupported(f"an alignment of more than {MAX_ALIGNMENT} bytes is not supported")
    return alignment
