"""Which section each global goes in, by the names that ELF linkers know.

A global gets a section of its own, named after it, where it is in a comdat, where it must be
retained, or where that is asked for all functions or all data.
"""

from typing import Final, final

from targetsmith.codegen.emit.constants import LOAD_TIME, NO_TIME, is_zero, relocation_time
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.pipeline import Options
from targetsmith.codegen.symbols import Symbols
from targetsmith.ir import types
from targetsmith.ir import values as ir
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.sections import SectionHeader, section_named

_MERGEABLE_SIZES: Final = (4, 8, 16, 32)
_CHARACTER_BITS: Final = (8, 16, 32)
_PRAGMAS: Final = {
    ".bss": "bss-section", ".data": "data-section", ".rodata": "rodata-section",
    ".data.rel.ro": "relro-section",
}  # fmt: skip
"""The attributes that `#pragma clang section` gives."""


def is_emitted(value: ir.Global) -> bool:
    return value.is_definition and value.linkage != "available_externally"


@final
class Sections:
    def __init__(
        self, module: ir.Module, symbols: Symbols, options: Options, position_independent: bool
    ) -> None:
        self._module = module
        self._symbols = symbols
        self._options = options
        self._position_independent = position_independent
        limit = module.flags.get("SmallDataLimit")
        self._small_size = limit if isinstance(limit, int) and not position_independent else 0
        used = module.symbols.get("llvm.used")
        table = used.initializer if isinstance(used, ir.GlobalVariable) else None
        self._retained = set(table.elements if isinstance(table, ir.ConstantAggregate) else [])
        self._named_flags: dict[str, int] = {}
        """For a section that the program names, what all of its members need."""
        for value in module.symbols.values():
            name = self._given_name(value) if is_emitted(value) else ""
            if name:
                flags = section_named(self._kind(value)).flags | elf.ALLOCATE
                flags |= elf.RETAIN if value in self._retained else 0
                self._named_flags[name] = self._named_flags.get(name, 0) | flags

    def of(self, value: ir.Global) -> SectionHeader:
        name = self._given_name(value)
        if name:
            usual = section_named(name)
            flags = usual.flags | self._named_flags[name]
            return usual._replace(flags=flags, group=self.group(value))
        header = section_named(self._kind(value))
        if isinstance(value, ir.GlobalVariable):
            header = self._refined(header, value)
        if value in self._retained:
            header = header._replace(flags=header.flags | elf.RETAIN)
        return self._own(header, value)

    def beside(self, function: ir.Function, name: str) -> SectionHeader:
        """For a function's tables, which a linker must drop where it drops the function."""
        header = section_named(name)
        return self._own(header._replace(flags=header.flags | elf.ALLOCATE), function)

    def is_shared(self, variable: ir.GlobalVariable) -> bool:
        """Whether it keeps its distance from its neighbours, whatever a linker does."""
        is_final = variable.dso_local or not self._position_independent
        if not is_final or variable.linkage not in ("external", "internal", "private"):
            return False
        if variable.thread_local or variable.comdat or self._given_name(variable):
            return False
        is_apart = self._options.data_sections or variable in self._retained
        return not is_apart and not self.of(variable).flags & elf.MERGE

    def group(self, value: ir.Global) -> str:
        selection = self._module.comdats.get(value.comdat, "nodeduplicate")
        if selection != "any" and selection != "nodeduplicate":
            raise Unsupported(f"ELF has no comdats that are selected by '{selection}'")
        return value.comdat if selection == "any" else ""

    def _own(self, header: SectionHeader, value: ir.Global) -> SectionHeader:
        options = self._options
        if isinstance(value, ir.Function):
            is_apart = options.function_sections
        else:
            is_apart = options.data_sections and not header.flags & elf.MERGE
        if not (is_apart or value.comdat or value in self._retained):
            return header
        name = f"{header.name}.{self._symbols.name(value)}"
        return header._replace(name=name, group=self.group(value))

    def _given_name(self, value: ir.Global) -> str:
        if value.section or not isinstance(value, ir.GlobalVariable) or not value.attributes:
            return value.section
        return value.attributes.get(_PRAGMAS.get(self._kind(value), ""), "")

    def _kind(self, value: ir.Global) -> str:
        """The usual section of what needs the same flags."""
        if not isinstance(value, ir.GlobalVariable):
            return ".text"
        initializer = value.initializer
        assert initializer is not None
        is_blank = not value.section and not value.is_constant and is_zero(initializer)
        if self._symbols.is_thread_local(value):
            return ".tbss" if is_blank else ".tdata"
        if not value.is_constant:
            return ".bss" if is_blank else ".data"
        if self._position_independent and relocation_time(initializer) == LOAD_TIME:
            return ".data.rel.ro"
        return ".rodata"

    def _refined(self, header: SectionHeader, variable: ir.GlobalVariable) -> SectionHeader:
        """Small data lies together, and a linker keeps only one of several equal constants."""
        layout, initializer = self._module.layout, variable.initializer
        assert initializer is not None
        size = layout.size(variable.value_type)
        if header.name == ".data" or header.name == ".bss":
            return section_named(".s" + header.name[1:]) if 0 < size <= self._small_size else header
        if header.name != ".rodata" or variable.unnamed_addr != "unnamed_addr":
            return header
        if _is_string(initializer):
            width = variable.value_type.element.bits // 8
            name = f".rodata.str{width}.{variable.alignment or layout.alignment(initializer.type)}"
            return SectionHeader(name, elf.ALLOCATE | elf.MERGE | elf.STRINGS, elf.PROGBITS, width)
        if size in _MERGEABLE_SIZES and relocation_time(initializer) == NO_TIME:
            return SectionHeader(f".rodata.cst{size}", elf.ALLOCATE | elf.MERGE, elf.PROGBITS, size)
        return header


def _is_string(value: ir.Value) -> bool:
    """Whether it is characters that end at their first zero."""
    type = value.type
    if type.kind != types.ARRAY or type.element.kind != types.INTEGER or not type.count:
        return False
    if type.element.bits not in _CHARACTER_BITS:
        return False
    if isinstance(value, ir.ConstantBytes):
        return value.data.find(0) == type.count - 1
    if not isinstance(value, ir.ConstantAggregate):
        return type.count == 1 and is_zero(value)
    characters = value.elements[:-1]
    is_text = all(isinstance(each, ir.ConstantInt) and each.value != 0 for each in characters)
    return is_text and is_zero(value.elements[-1])
