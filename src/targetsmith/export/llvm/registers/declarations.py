"""The enumerations and the header of the register file."""

from targetsmith.export.llvm.formats import each
from targetsmith.export.llvm.registers.tables import Tables


def _within(namespace: str, body: str) -> str:
    if not namespace:
        return body
    return f"namespace {namespace} {{\n{body}}} // end namespace {namespace}\n"


def enumerations(tables: Tables) -> str:
    namespace = tables.namespace
    registers = "".join([f"  {each.name} = {each.number},\n" for each in tables.registers])
    classes = "".join([f"  {node.name}RegClassID = {node.number},\n" for node in tables.nodes])
    sets = "".join([f"  {each.name} = {at},\n" for at, each in enumerate(tables.pressure.sets)])
    return (
        "namespace llvm {\n\nclass MCRegisterClass;\n"
        f"extern const MCRegisterClass {tables.target}MCRegisterClasses[];\n\n"
        + _within(
            namespace,
            f"enum : unsigned {{\n  NoRegister,\n{registers}"
            f"  NUM_TARGET_REGS // {len(tables.registers) + 1}\n}};\n",
        )
        + "\n// Register classes\n\n"
        + _within(namespace, f"enum {{\n{classes}\n}};\n")
        + ("\n" if namespace else "")
        + _alternative_names(tables)
        + _indices(tables)
        + "// Register pressure sets enum.\n"
        + _within(namespace, f"enum RegisterPressureSets {{\n{sets}}};\n")
        + "\n} // end namespace llvm\n\n"
    )


def _alternative_names(tables: Tables) -> str:
    names = [record.name for record in tables.bank.records.derived("RegAltNameIndex")]
    if len(names) < 2:
        return ""
    rows = "".join([f"  {name},\t// {number}\n" for number, name in enumerate(names)])
    body = f"enum {{\n{rows}  NUM_TARGET_REG_ALT_NAMES = {len(names)}\n}};\n"
    gap = "\n" if tables.namespace else ""
    return f"\n// Register alternate name indices\n\n{_within(tables.namespace, body)}{gap}"


def _indices(tables: Tables) -> str:
    if not tables.indices:
        return ""
    namespace = tables.indices[0].namespace
    rows = "".join([f"  {index.name},\t// {index.number}\n" for index in tables.indices])
    body = f"enum : uint16_t {{\n  NoSubRegister,\n{rows}  NUM_TARGET_SUBREGS\n}};\n"
    gap = "\n" if namespace else ""
    return f"\n// Subregister indices\n\n{_within(namespace, body)}{gap}"


def header(tables: Tables) -> str:
    unit = tables.release.unit_type
    with_indices = [
        "unsigned composeSubRegIndicesImpl(unsigned, unsigned)",
        "unsigned reverseComposeSubRegIndicesImpl(unsigned, unsigned)",
        "LaneBitmask composeSubRegIndexLaneMaskImpl(unsigned, LaneBitmask)",
        "LaneBitmask reverseComposeSubRegIndexLaneMaskImpl(unsigned, LaneBitmask)",
        "const TargetRegisterClass *getSubClassWithSubReg(const TargetRegisterClass *, unsigned)",
        "const TargetRegisterClass *getSubRegisterClass(const TargetRegisterClass *, unsigned)",
    ]
    methods = [
        *(with_indices if tables.indices else []),
        "const RegClassWeight &getRegClassWeight(const TargetRegisterClass *RC)",
        f"unsigned getRegUnitWeight({unit} RegUnit)",
        "unsigned getNumRegPressureSets()",
        "const char *getRegPressureSetName(unsigned Idx)",
        "unsigned getRegPressureSetLimit(const MachineFunction &MF, unsigned Idx)",
        "const int *getRegClassPressureSets(const TargetRegisterClass *RC)",
        f"const int *getRegUnitPressureSets({unit} RegUnit)",
        "ArrayRef<const char *> getRegMaskNames()",
        "ArrayRef<const uint32_t *> getRegMasks()",
        "bool isGeneralPurposeRegister(const MachineFunction &, MCRegister)",
        "bool isGeneralPurposeRegisterClass(const TargetRegisterClass *RC)",
        "bool isFixedRegister(const MachineFunction &, MCRegister)",
        "bool isArgumentRegister(const MachineFunction &, MCRegister)",
    ]
    base = "  const TargetRegisterClass *getPhysRegBaseClass(MCRegister Reg) const override;\n"
    namespace = tables.nodes[0].register_class.namespace
    overrides = each(methods, " const override;\n", "  ")
    names = [node.name for node in tables.nodes]
    classes = each(names, "RegClass;\n", "  extern const TargetRegisterClass ")
    return f"""\
#include "llvm/CodeGen/TargetRegisterInfo.h"

namespace llvm {{

class {tables.target}FrameLowering;

struct {tables.info} : public TargetRegisterInfo {{
  explicit {tables.info}(unsigned RA, unsigned D = 0, unsigned E = 0,
      unsigned PC = 0, unsigned HwMode = 0);
{overrides}\
  bool isConstantPhysReg(MCRegister PhysReg) const override final;
  /// Devirtualized TargetFrameLowering.
  static const {tables.target}FrameLowering *getFrameLowering(
      const MachineFunction &MF);
{base if tables.base_classes else ""}\
}};

namespace {namespace} {{ // Register classes
{classes}\
}} // end namespace {namespace}

}} // end namespace llvm

"""
