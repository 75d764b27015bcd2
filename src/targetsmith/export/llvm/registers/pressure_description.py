"""Weights and pressure sets as LLVM's code generator reads them."""

from targetsmith.export.llvm.formats import SharedTails, each, unsigned_type
from targetsmith.export.llvm.registers.tables import Tables


def pressure_methods(tables: Tables) -> str:
    return _weights(tables) + _limits(tables) + _sets(tables)


def _check_unit(tables: Tables) -> str:
    count = len(tables.bank.units)
    return f'  assert({tables.release.unit_number} < {count} && "invalid register unit");'


def _weights(tables: Tables) -> str:
    pressure, release = tables.pressure, tables.release
    classes = [node.register_class for node in tables.nodes]
    rows = [
        f"    {{{pressure.class_weight(each)}, {pressure.class_limit(each)}}},  \t// {each.name}\n"
        for each in classes
    ]
    weights = pressure.weights.of_unit[: len(tables.bank.units)]
    lookup = "  // All register units have unit weight.\n  return 1;"
    if max(weights) > 1:
        lookup = f"  static const uint8_t RUWeightTable[] = {{\n    {each(weights)}}};\n"
        lookup += f"  return RUWeightTable[{release.unit_number}];"
    return f"""\
/// Get the weight in units of pressure for this register class.
const RegClassWeight &{tables.info}::
getRegClassWeight(const TargetRegisterClass *RC) const {{
  static const RegClassWeight RCWeightTable[] = {{
{"".join(rows)}\
  }};
  return RCWeightTable[RC->getID()];
}}

/// Get the weight in units of pressure for this register unit.
unsigned {tables.info}::
getRegUnitWeight({release.unit_type} RegUnit) const {{
{_check_unit(tables)}
{lookup}
}}

"""


def _limits(tables: Tables) -> str:
    sets = tables.pressure.sets
    limits = [tables.pressure.weights.total(each.units) for each in sets]
    names = each([each.name for each in sets], '",\n', '    "')
    rows = [f"    {limit},  \t// {at}: {sets[at].name}\n" for at, limit in enumerate(limits)]
    return f"""
// Get the number of dimensions of register pressure.
unsigned {tables.info}::getNumRegPressureSets() const {{
  return {len(sets)};
}}

// Get the name of this register unit pressure set.
const char *{tables.info}::
getRegPressureSetName(unsigned Idx) const {{
  static const char *PressureNameTable[] = {{
{names}\
  }};
  return PressureNameTable[Idx];
}}

// Get the register unit pressure limit for this dimension.
// This limit must be adjusted dynamically for reserved registers.
unsigned {tables.info}::
getRegPressureSetLimit(const MachineFunction &MF, unsigned Idx) const {{
  static const {unsigned_type(max(limits))} PressureLimitTable[] = {{
{"".join(rows)}\
  }};
  return PressureLimitTable[Idx];
}}

"""


def _sets(tables: Tables) -> str:
    pressure, release = tables.pressure, tables.release
    of_classes = [pressure.sets_of_class(node.register_class) for node in tables.nodes]
    of_units = [pressure.sets_of_unit(unit) for unit in range(len(tables.bank.units))]
    table = SharedTails(of_classes + of_units, "-1")
    cell = unsigned_type(table.size - 1)
    return f"""\
/// Table of pressure sets per register class or unit.
static const int RCSetsTable[] = {{
{table.text()}}};

/// Get the dimensions of register pressure impacted by this register class.
/// Returns a -1 terminated array of pressure set IDs
const int *{tables.info}::
getRegClassPressureSets(const TargetRegisterClass *RC) const {{
  static const {cell} RCSetStartTable[] = {{
    {each([table.offset(sets) for sets in of_classes], ",")}}};
  return &RCSetsTable[RCSetStartTable[RC->getID()]];
}}

/// Get the dimensions of register pressure impacted by this register unit.
/// Returns a -1 terminated array of pressure set IDs
const int *{tables.info}::
getRegUnitPressureSets({release.unit_type} RegUnit) const {{
{_check_unit(tables)}
  static const {cell} RUSetStartTable[] = {{
    {each([table.offset(sets) for sets in of_units], ",")}}};
  return &RCSetsTable[RUSetStartTable[{release.unit_number}]];
}}

"""
