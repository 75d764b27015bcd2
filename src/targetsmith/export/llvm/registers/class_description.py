"""The register classes as LLVM's code generator reads them."""

from typing import final

from targetsmith.export.llvm.formats import SharedTails, boolean, each, lane_mask, words
from targetsmith.export.llvm.registers.tables import Tables, class_name
from targetsmith.tablegen.record import Record
from targetsmith.target.registers.inference import ClassNode
from targetsmith.target.registers.parts import Register, index_number, mask_of


@final
class TypeLists:
    """The value types of all classes in all modes, in one array."""

    def __init__(self, tables: Tables) -> None:
        self._names: dict[int, str] = {}
        self._numbers: dict[Record, int] = {}
        by_name: dict[str, int] = {}
        for type in tables.bank.records.derived_in_order("ValueType"):
            spelling = type["LLVMName"] if type.has("LLVMName") else None
            name = spelling if isinstance(spelling, str) else type.name
            # Where types have no `Value`, they are numbered in the order of their definitions.
            position = by_name.setdefault(name, len(by_name))
            number = self._numbers[type] = type.get_int("Value") if type.has("Value") else position
            self._names.setdefault(number, f"MVT::{name}")
        lists = [types for node in tables.nodes for types in node.register_class.types]
        self._table = SharedTails([self._numbered(types) for types in lists], "MVT::Other")

    def _numbered(self, types: list[Record]) -> list[int]:
        return [self._numbers[type] for type in types]

    def offset(self, types: list[Record]) -> int:
        return self._table.offset(self._numbered(types))

    def text(self) -> str:
        return self._table.text(self._names.__getitem__)


def classes(tables: Tables, types: TypeLists) -> str:
    nodes = tables.nodes
    indices = [sorted([index.number for index in node.wholes]) for node in nodes]
    index_table = SharedTails(indices, "0")
    namespace = nodes[0].register_class.namespace
    return (
        _sizes(tables, types)
        + "".join([_masks(node, len(nodes)) for node in nodes])
        + f"static const uint16_t SuperRegIdxSeqs[] = {{\n{index_table.text()}}};\n\n"
        + "".join([_superclasses(node) for node in nodes if node.superclasses])
        + "".join([_orders(tables, node) for node in nodes if _selection(node)])
        + f"\nnamespace {namespace} {{   // Register class instances\n"
        + "".join(
            [_instance(tables, node, index_table.offset(indices[node.number])) for node in nodes]
        )
        + f"}} // end namespace {namespace}\n"
        + "\nnamespace {\n  const TargetRegisterClass *const RegisterClasses[] = {\n"
        + each([class_name(node, "RegClass") for node in nodes], ",\n", "    &")
        + "  };\n} // end anonymous namespace\n"
    )


def _sizes(tables: Tables, types: TypeLists) -> str:
    rows: list[str] = []
    for mode, name in enumerate(tables.bank.modes.names):
        rows.append(f"  // Mode = {mode} ({name if mode else 'Default'})\n")
        for node in tables.nodes:
            sizes = each(node.register_class.sizes[mode])
            offset = types.offset(node.register_class.types[mode])
            rows.append(f"  {{ {sizes}/*VTLists+*/{offset} }},    // {node.name}\n")
    heading = "static const TargetRegisterInfo::RegClassInfo RegClassInfos[]"
    return f"\n{heading} = {{\n{''.join(rows)}}};\n"


def _class_set(nodes: list[ClassNode], count: int) -> str:
    return words(mask_of([node.number for node in nodes]), count, 32)


def _masks(node: ClassNode, count: int) -> str:
    rows = [_class_set(node.subclasses, count)]
    for index in sorted(node.wholes, key=index_number):
        rows.append(f"{_class_set(list(node.wholes[index]), count)}// {index.name}")
    return (
        f"static const uint32_t {node.name}SubClassMask[] = {{\n"
        + each(rows, "\n", "  ")
        + "};\n\n"
    )


def _superclasses(node: ClassNode) -> str:
    rows = each([class_name(each, "RegClassID") for each in node.superclasses], ",\n", "  ")
    return f"static unsigned const {node.name}Superclasses[] = {{\n{rows}}};\n\n"


def _selection(node: ClassNode) -> str:
    return node.register_class.record.optional_str("AltOrderSelect") or ""


def _orders(tables: Tables, node: ClassNode) -> str:
    orders = node.register_class.alternative_orders
    arrays, choices = "", "    ArrayRef(MCR.begin(), MCR.getNumRegs())"
    for number, order in enumerate(orders, 1):
        if order:
            names = ", ".join(tables.names(order))
            arrays += f"  static const MCPhysReg AltOrder{number}[] = {{ {names} }};\n"
        choices += f",\n    ArrayRef(AltOrder{number})" if order else ",\n    ArrayRef<MCPhysReg>()"
    parameters = "(const MachineFunction &MF, bool Rev)"
    return f"""
static inline unsigned {node.name}AltOrderSelect{parameters} {{{_selection(node)}}}

static ArrayRef<MCPhysReg> {node.name}GetRawAllocationOrder{parameters} {{
{arrays}\
  const MCRegisterClass &MCR = {tables.target}MCRegisterClasses[{class_name(node, "RegClassID")}];
  const ArrayRef<MCPhysReg> Order[] = {{
{choices}
  }};
  const unsigned Select = {node.name}AltOrderSelect(MF, Rev);
  assert(Select < {len(orders) + 1});
  return Order[Select];
}}
"""


def _has_disjoint_parts(register: Register) -> bool:
    while len(register.direct_parts) == 1:
        register = register.direct_parts[0][1]
    return bool(register.direct_parts)


def _instance(tables: Tables, node: ClassNode, index_offset: int) -> str:
    record, members = node.register_class.record, node.register_class.members
    lanes = 0
    for index in node.with_index:
        lanes |= tables.lanes.masks[index]
    supers = f"{node.name}Superclasses, " if node.superclasses else "nullptr,"
    return f"""\
  extern const TargetRegisterClass {node.name}RegClass = {{
    &{tables.target}MCRegisterClasses[{node.name}RegClassID],
    {node.name}SubClassMask,
    SuperRegIdxSeqs + {index_offset},
    {lane_mask(lanes or 1)},
    {record.optional_int("AllocationPriority") or 0},
    {boolean(bool(record.optional_bool("GlobalPriority")))},
    0x{record.optional_int("TSFlags") or 0:02x}, /* TSFlags */
    {boolean(any(_has_disjoint_parts(member) for member in members))}, /* HasDisjunctSubRegs */
    {boolean(all(member.is_covered for member in members))}, /* CoveredBySubRegs */
    {supers} {len(node.superclasses)},
    {f"{node.name}GetRawAllocationOrder" if _selection(node) else "nullptr"}
  }};

"""


def base_classes(tables: Tables) -> str:
    if not tables.base_classes:
        return ""
    names = ["InvalidRegClassID"] * (len(tables.registers) + 1)
    for node in reversed(tables.base_classes):
        for member in node.register_class.members:
            names[member.number] = class_name(node, "RegClassID")
    rows = "".join([f"    {names[each.number]},  // {each.name}\n" for each in tables.registers])
    return f"""
// Register to base register class mapping


const TargetRegisterClass *{tables.info}::getPhysRegBaseClass(MCRegister Reg) const {{
  static const uint16_t InvalidRegClassID = UINT16_MAX;

  static const uint16_t Mapping[{len(names)}] = {{
    InvalidRegClassID,  // NoRegister
{rows}\
  }};

  assert(Reg < ArrayRef(Mapping).size());
  unsigned RCID = Mapping[Reg.id()];
  if (RCID == InvalidRegClassID)
    return nullptr;
  return RegisterClasses[RCID];
}}
"""
