"""The part of the register file that LLVM's code generator reads."""

from targetsmith.export.llvm.formats import boolean, each, lane_mask, words
from targetsmith.export.llvm.registers.class_description import TypeLists, base_classes, classes
from targetsmith.export.llvm.registers.dwarf import DwarfMaps
from targetsmith.export.llvm.registers.index_description import index_methods, index_tables
from targetsmith.export.llvm.registers.pressure_description import pressure_methods
from targetsmith.export.llvm.registers.tables import Tables
from targetsmith.target.registers.parts import qualified


def target_description(tables: Tables, dwarf: DwarfMaps) -> str:
    types = TypeLists(tables)
    parts = [
        f"namespace llvm {{\n\nextern const MCRegisterClass {tables.target}MCRegisterClasses[];\n",
        "\nstatic const MVT::SimpleValueType VTLists[] = {\n",
        types.text(),
        "};\n",
        index_tables(tables),
        classes(tables, types),
        _costs(tables),
        index_methods(tables),
        pressure_methods(tables),
        base_classes(tables),
        _constructor(tables, dwarf),
        _conventions(tables),
        _categories(tables),
        _ending(tables),
    ]
    return "".join(parts)


def _costs(tables: Tables) -> str:
    costs = [[], *[register.record.get_ints("CostPerUse") for register in tables.registers]]
    count = max([1, *[len(row) for row in costs]])
    cells = [row[column] if column < len(row) else 0 for column in range(count) for row in costs]
    allocatable = 0
    for node in tables.nodes:
        allocatable |= node.mask if node.register_class.is_allocatable else 0
    return f"""
static const uint8_t CostPerUseTable[] = {{\x20
{each(cells)}}};


static const bool InAllocatableClassTable[] = {{\x20
{each([boolean(allocatable >> number & 1 == 1) for number in range(len(costs))])}}};


static const TargetRegisterInfoDesc {tables.target}RegInfoDesc = {{ // Extra Descriptors
CostPerUseTable, {count}, InAllocatableClassTable}};

"""


def _constructor(tables: Tables, dwarf: DwarfMaps) -> str:
    target = tables.target
    return f"""\
extern const MCRegisterDesc {target}RegDesc[];
extern const int16_t {target}RegDiffLists[];
extern const LaneBitmask {target}LaneMaskLists[];
extern const char {target}RegStrings[];
extern const char {target}RegClassStrings[];
extern const MCPhysReg {target}RegUnitRoots[][2];
extern const uint16_t {target}SubRegIdxLists[];
extern const uint16_t {target}RegEncodingTable[];
{dwarf.arrays(is_definition=False)}\
{tables.info}::
{tables.info}(unsigned RA, unsigned DwarfFlavour, unsigned EHFlavour,
      unsigned PC, unsigned HwMode)
  : TargetRegisterInfo(&{target}RegInfoDesc, RegisterClasses, RegisterClasses+{len(tables.nodes)},
             SubRegIndexNameTable, SubRegIdxRangeTable, SubRegIndexLaneMaskTable,
             {lane_mask(tables.lanes.covering)}, RegClassInfos, VTLists, HwMode) {{
  InitMCRegisterInfo({target}RegDesc, {len(tables.registers) + 1}, RA, PC,
                     {target}MCRegisterClasses, {len(tables.nodes)},
                     {target}RegUnitRoots,
                     {len(tables.bank.units)},
                     {target}RegDiffLists,
                     {target}LaneMaskLists,
                     {target}RegStrings,
                     {target}RegClassStrings,
                     {target}SubRegIdxLists,
                     {len(tables.indices) + 1},
                     {target}RegEncodingTable);

{dwarf.switches("")}}}

"""


def _conventions(tables: Tables) -> str:
    text = ""
    for convention in tables.bank.conventions:
        saved = each(tables.names(convention.saved))
        mask = words(convention.mask, len(tables.registers) + 1, 32)
        text += f"static const MCPhysReg {convention.name}_SaveList[] = {{ {saved}0 }};\n"
        text += f"static const uint32_t {convention.name}_RegMask[] = {{ {mask}}};\n"
    masks = [f"{convention.name}_RegMask" for convention in tables.bank.conventions]
    heading = f"ArrayRef<const uint32_t *> {tables.info}::getRegMasks()"
    return f"{text}\n\n{_array_method(heading, 'const uint32_t *const ', 'Masks', masks)}"


def _array_method(heading: str, type: str, array: str, items: list[str]) -> str:
    if not items:
        return f"{heading} const {{\n  return {{}};\n}}\n\n"
    rows = each(items, ",\n", "    ")
    body = f"  static {type}{array}[] = {{\n{rows}  }};\n  return ArrayRef({array});\n"
    return f"{heading} const {{\n{body}}}\n\n"


def _any_of(tables: Tables, signature: str, tests: list[str]) -> str:
    rows = each(tests, " ||\n", "      ")
    return f"bool {tables.info}::\n{signature} const {{\n  return\n{rows}      false;\n}}\n\n"


def _category(tables: Tables, name: str, test: str) -> list[str]:
    category = tables.bank.records.get(name)
    if category is None or not category.is_a("RegisterCategory"):
        return []
    members = category.get_records("Classes")
    return [f"{qualified(each.get_str('Namespace'), each.name)}RegClass.{test}" for each in members]


def _categories(tables: Tables) -> str:
    of_register = "(const MachineFunction &MF, MCRegister PhysReg)"
    contains, general = "contains(PhysReg)", "GeneralPurposeRegisters"
    constants = tables.names([register for register in tables.registers if register.is_constant])
    methods = {
        f"isGeneralPurposeRegister{of_register}": _category(tables, general, contains),
        "isGeneralPurposeRegisterClass(const TargetRegisterClass *RC)": _category(
            tables, general, "hasSubClassEq(RC)"
        ),
        f"isFixedRegister{of_register}": _category(tables, "FixedRegisters", contains),
        f"isArgumentRegister{of_register}": _category(tables, "ArgumentRegisters", contains),
        "isConstantPhysReg(MCRegister PhysReg)": [f"PhysReg == {name}" for name in constants],
    }
    return "".join([_any_of(tables, signature, tests) for signature, tests in methods.items()])


def _ending(tables: Tables) -> str:
    names = [f'"{convention.name}"' for convention in tables.bank.conventions]
    heading = f"ArrayRef<const char *> {tables.info}::getRegMaskNames()"
    return f"""\
{_array_method(heading, "const char *", "Names", names)}\
const {tables.target}FrameLowering *
{tables.info}::getFrameLowering(const MachineFunction &MF) {{
  return static_cast<const {tables.target}FrameLowering *>(
      MF.getSubtarget().getFrameLowering());
}}

}} // end namespace llvm

"""
