"""The maps between registers and their DWARF numbers, for each flavour."""

from __future__ import annotations

from typing import Final, final

from targetsmith.export.llvm.registers.tables import Tables
from targetsmith.target.registers.parts import Register
from targetsmith.target.registers.tuples import register_order

_KINDS: Final = ("Dwarf", "EH")
_DIRECTIONS: Final = {"Dwarf2L": "mapDwarfRegsToLLVMRegs", "L2Dwarf": "mapLLVMRegsToDwarfRegs"}
_PAIR: Final = "extern const MCRegisterInfo::DwarfLLVMRegPair"


def _order(register: Register) -> tuple[int, int, list[str], list[tuple[int, str]]]:
    return register_order(register.record)


@final
class DwarfMaps:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._registers = sorted(tables.registers, key=_order)
        self._own = [each.record.get_ints("DwarfNumbers") for each in self._registers]
        """Without those that come from a `DwarfAlias`."""
        self._flavours = max([len(numbers) for numbers in self._own])

    def _array(self, kind: str, flavour: int, direction: str) -> str:
        return f"{self._tables.namespace}{kind}Flavour{flavour}{direction}"

    def _pairs(self, flavour: int, direction: str) -> list[str]:
        name = self._tables.name
        if direction == "L2Dwarf":
            return [
                f"{name(each)}, {each.dwarf_numbers[flavour]}U"
                for each in self._registers
                if flavour < len(each.dwarf_numbers) and each.dwarf_numbers[flavour] != -1
            ]
        by_number = {
            numbers[flavour]: register
            for register, numbers in zip(self._registers, self._own, strict=True)
            if flavour < len(numbers) and numbers[flavour] >= 0
        }
        return [f"{number}U, {name(by_number[number])}" for number in sorted(by_number)]

    def arrays(self, is_definition: bool) -> str:
        if not self._flavours:
            return ""
        text = f"// {self._tables.namespace} Dwarf<->LLVM register mappings.\n"
        for direction in _DIRECTIONS:
            for kind in _KINDS:
                for flavour in range(self._flavours):
                    array = self._array(kind, flavour, direction)
                    rows = "".join(
                        [f"  {{ {pair} }},\n" for pair in self._pairs(flavour, direction)]
                    )
                    value = f" = {{\n{rows}}}" if is_definition else ""
                    size = f" = std::size({array})" if is_definition else ""
                    text += (
                        f"{_PAIR} {array}[]{value};\nextern const unsigned {array}Size{size};\n\n"
                    )
        return text

    def switches(self, receiver: str) -> str:
        """The statements that install the maps of the chosen flavours."""
        if not self._flavours:
            return ""
        text = ""
        for direction, method in _DIRECTIONS.items():
            for kind in _KINDS:
                text += f"  switch ({kind}Flavour) {{\n  default:\n"
                text += '    llvm_unreachable("Unknown DWARF flavour");\n'
                for flavour in range(self._flavours):
                    array = self._array(kind, flavour, direction)
                    arguments = f"{array}, {array}Size, {'true' if kind == 'EH' else 'false'}"
                    text += f"  case {flavour}:\n    {receiver}{method}({arguments});\n    break;\n"
                text += "  }\n"
        return text
