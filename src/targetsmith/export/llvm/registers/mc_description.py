"""The part of the register file that LLVM's MC layer reads."""

from itertools import pairwise
from typing import Final

from targetsmith.export.llvm.formats import SharedTails, Strings, boolean, each, lane_mask, words
from targetsmith.export.llvm.registers.dwarf import DwarfMaps
from targetsmith.export.llvm.registers.tables import Tables, class_name
from targetsmith.target.registers.inference import ClassNode
from targetsmith.target.registers.parts import Register

_UNIT_BITS: Final = 12
"""A descriptor packs a register's first unit into so many bits."""


def _differences(numbers: list[int]) -> list[int]:
    return [after - before for before, after in pairwise(numbers)]


def _steps(register: Register, others: list[Register]) -> list[int]:
    return _differences([register.number] + [other.number for other in others])


def mc_description(tables: Tables, dwarf: DwarfMaps) -> str:
    target = tables.target
    roots = [", ".join(tables.names(unit.roots)) for unit in tables.bank.units]
    encodings = [0] + [register.encoding for register in tables.registers]
    return (
        "namespace llvm {\n\n"
        + _descriptors(tables)
        + f"extern const MCPhysReg {target}RegUnitRoots[][2] = {{\n"
        + each(roots, " },\n", "  { ")
        + "};\n\n"
        + _classes(tables)
        + dwarf.arrays(is_definition=True)
        + f"extern const uint16_t {target}RegEncodingTable[] = {{\n"
        + each(encodings, ",\n", "  ")
        + "};\n"
        + f"static inline void Init{target}MCRegisterInfo(MCRegisterInfo *RI, unsigned RA, "
        "unsigned DwarfFlavour = 0, unsigned EHFlavour = 0, unsigned PC = 0) {\n"
        f"  RI->InitMCRegisterInfo({target}RegDesc, {len(encodings)}, RA, PC, "
        f"{target}MCRegisterClasses, {len(tables.nodes)}, {target}RegUnitRoots, {len(roots)}, "
        f"{target}RegDiffLists, {target}LaneMaskLists, {target}RegStrings, "
        f"{target}RegClassStrings, {target}SubRegIdxLists, {len(tables.indices) + 1},\n"
        f"{target}RegEncodingTable);\n\n"
        + dwarf.switches("RI->")
        + "}\n\n} // end namespace llvm\n\n"
    )


def _descriptors(tables: Tables) -> str:
    target, registers = tables.target, tables.registers
    parts = [register.sub_registers for register in registers]
    subs = [_steps(register, parts[at]) for at, register in enumerate(registers)]
    supers = [_steps(register, register.super_registers) for register in registers]
    units = [_differences(register.units) for register in registers]
    indices = [
        [register.index_of[part].number for part in parts[at]]
        for at, register in enumerate(registers)
    ]
    lanes = [tables.lanes.of_units(each) for each in registers]
    step_table = SharedTails(subs + supers + units, "0")
    index_table, lane_table = SharedTails(indices), SharedTails(lanes)
    names = Strings(["", *[register.name for register in registers]])
    rows = [f"{names.offset('')}, 0, 0, 0, 0, 0, 0, 0"]
    for at, register in enumerate(registers):
        if register.units[0] >> _UNIT_BITS:
            raise register.record.error(f"LLVM's tables hold at most {1 << _UNIT_BITS} units")
        fields = [
            names.offset(register.name),
            step_table.offset(subs[at]),
            step_table.offset(supers[at]),
            index_table.offset(indices[at]),
            step_table.offset(units[at]) << _UNIT_BITS | register.units[0],
            lane_table.offset(lanes[at]),
            int(register.is_constant),
            int(register.is_artificial),
        ]
        rows.append(", ".join([str(field) for field in fields]))
    return (
        f"extern const int16_t {target}RegDiffLists[] = {{\n{step_table.text()}}};\n\n"
        f"extern const LaneBitmask {target}LaneMaskLists[] = {{\n"
        f"{lane_table.text(lane_mask)}}};\n\n"
        f"extern const uint16_t {target}SubRegIdxLists[] = {{\n{index_table.text()}}};\n\n"
        + names.definition(f"extern const char {target}RegStrings", tables.long_strings)
        + f"extern const MCRegisterDesc {target}RegDesc[] = {{ // Descriptors\n"
        + each(rows, " },\n", "  { ")
        + "};\n\n"
    )


def _classes(tables: Tables) -> str:
    names = Strings([node.name for node in tables.nodes])
    return (
        "namespace {     // Register classes...\n"
        + "".join([_members(tables, node) for node in tables.nodes if node.count])
        + "} // end anonymous namespace\n\n"
        + names.definition(f"extern const char {tables.target}RegClassStrings", tables.long_strings)
        + f"extern const MCRegisterClass {tables.target}MCRegisterClasses[] = {{\n"
        + "".join([_class_row(tables, node, names) for node in tables.nodes])
        + "};\n\n"
    )


def _members(tables: Tables, node: ClassNode) -> str:
    return f"""\
  // {node.name} Register Class...
  const MCPhysReg {node.name}[] = {{
    {each(tables.names(node.register_class.members))}
  }};

  // {node.name} Bit set.
  const uint8_t {node.name}Bits[] = {{
    {words(node.mask, node.mask.bit_length(), 8)}
  }};

"""


def _class_row(tables: Tables, node: ClassNode, names: Strings) -> str:
    register_class = node.register_class
    cost = register_class.record.get_int("CopyCost")
    fields = [
        f"{node.name}, {node.name}Bits" if node.count else "nullptr, nullptr",
        str(names.offset(node.name)),
        str(node.count),
        f"sizeof({node.name}Bits)" if node.count else "0",
        class_name(node, "RegClassID"),
        str(0 if register_class.sizes_vary else node.sizes.register),
        str(255 if cost < 0 and tables.release.unsigned_copy_cost else cost),
        boolean(register_class.is_allocatable),
        boolean(node in tables.base_classes),
    ]
    return f"  {{ {', '.join(fields)} }},\n"
