"""The optional tables about operands: by name, by type, and by their number of parts."""

from typing import Final

from targetsmith.export.llvm.formats import each, in_namespace, section, unsigned_type
from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.tablegen.record import Record

_WANTS_OPERAND_TYPES: Final = "X86"
"""llvm-tblgen writes the tables of types for this namespace alone."""


def named_operands(instructions: InstructionSet) -> str:
    field = "UseNamedOperandTable"
    if not any(one.record.get_bool(field) for one in instructions.all):
        return ""
    numbers: dict[str, int] = {}
    users: dict[tuple[tuple[int, int], ...], list[str]] = {}
    for instruction in instructions.own:
        if instruction.record.get_bool(field):
            groups = instruction.operands.groups
            row = [(numbers.setdefault(one.name, len(numbers)), one.first) for one in groups]
            users.setdefault(tuple(sorted(row)), []).append(instruction.name)
    names = sorted(numbers)
    lookup = "  return -1;\n"
    if names:
        rows: list[str] = []
        cases: list[str] = []
        for number, layout in enumerate(sorted(users)):
            positions = dict(layout)
            rows.append(f"    {{{each([positions.get(numbers[name], -1) for name in names])}}},\n")
            cases.append(each(users[layout], ":\n", f"  case {instructions.namespace}::"))
            cases.append(f"    return OperandMap[{number}][static_cast<unsigned>(Name)];\n")
        largest = max([position for layout in users for _, position in layout])
        lookup = (
            f"  static constexpr {_signed_type(largest)} OperandMap[][{len(names)}] = {{\n"
            f"{''.join(rows)}  }};\n"
            f"  switch(Opcode) {{\n{''.join(cases)}  default: return -1;\n  }}\n"
        )
    signature = "LLVM_READONLY\nint16_t getNamedOperandIdx(uint16_t Opcode, OpName Name)"
    enumerators = [f"  {name} = {at},\n" for at, name in enumerate([*names, "NUM_OPERAND_NAMES"])]
    declarations = (
        f"enum class OpName {{\n{''.join(enumerators)}}}; // enum class OpName\n\n{signature};\n"
    )
    definition = f"{signature} {{\n  assert(Name != OpName::NUM_OPERAND_NAMES);\n{lookup}}}\n"
    namespace = f"llvm::{instructions.namespace}"
    return section("GET_INSTRINFO_OPERAND_ENUM", in_namespace(namespace, declarations), "") + (
        section("GET_INSTRINFO_NAMED_OPS", in_namespace(namespace, definition), "")
    )


def _signed_type(largest: int) -> str:
    return "int8_t" if largest < 128 else "int16_t"


def operand_types(instructions: InstructionSet, expand: bool) -> str:
    if instructions.namespace != _WANTS_OPERAND_TYPES:
        return ""
    records, namespace = instructions.records, f"llvm::{instructions.namespace}"
    operands = records.derived("Operand")
    kinds = operands + records.derived("RegisterOperand") + records.derived("RegisterClass")
    named = [f"  {kind.name} = {at},\n" for at, kind in enumerate(kinds) if not kind.is_anonymous]
    enumeration = f"enum OperandType {{\n{''.join(named)}  OPERAND_TYPE_LIST_END\n}};\n"
    lookup = _type_lookup(instructions, kinds, expand)
    return (
        section(
            "GET_INSTRINFO_OPERAND_TYPES_ENUM", in_namespace(f"{namespace}::OpTypes", enumeration)
        )
        + section("GET_INSTRINFO_OPERAND_TYPE", in_namespace(namespace, lookup))
        + section("GET_INSTRINFO_MEM_OPERAND_SIZE", in_namespace(namespace, _sizes(operands)))
    )


def _type_lookup(instructions: InstructionSet, kinds: list[Record], expand: bool) -> str:
    names = {kind: kind.name for kind in kinds if not kind.is_anonymous}
    offsets: list[str] = []
    rows: list[str] = []
    count = filled_rows = 0
    for instruction in instructions.all:
        operands = instruction.operands
        own = [part.record for part in operands.parts]
        if not expand:
            own = [group.record for group in operands.groups]
        offsets.append(f"    {count}, // {instruction.name}\n")
        rows.append(f"/* {instruction.name} */\n    {each([names.get(one, '-1') for one in own])}")
        if own:
            rows[-1] += "\n    "
            filled_rows = len(rows)
        count += len(own)
    return f"""\
LLVM_READONLY
static int getOperandType(uint16_t Opcode, uint16_t OpIdx) {{
  static constexpr {unsigned_type(count)} Offsets[] = {{
{"".join(offsets)}  }};

  using namespace OpTypes;
  static constexpr {_signed_type(len(kinds))} OpcodeOperandTypes[] = {{
    {"".join(rows[:filled_rows])[:-2]}}};
  return OpcodeOperandTypes[Offsets[Opcode] + OpIdx];
}}
"""


def _sizes(operands: list[Record]) -> str:
    by_size: dict[int, list[str]] = {}
    for operand in operands:
        if operand.is_a(f"{_WANTS_OPERAND_TYPES}MemOperand") and operand.get_int("Size"):
            by_size.setdefault(operand.get_int("Size"), []).append(operand.name)
    cases = [
        each(by_size[size], ":\n", "  case OpTypes::") + f"    return {size};\n\n"
        for size in sorted(by_size)
    ]
    return (
        "LLVM_READONLY\nstatic int getMemOperandSize(int OpType) {\n"
        f"  switch (OpType) {{\n  default: return 0;\n{''.join(cases)}  }}\n}}\n"
    )


def logical_operands(instructions: InstructionSet) -> str:
    field, target = "UseLogicalOperandMappings", instructions.target.name
    if not any(one.record.get_bool(field) for one in instructions.all):
        return ""
    users: dict[tuple[int, ...], list[str]] = {}
    for instruction in instructions.own:
        if instruction.record.get_bool(field):
            sizes = tuple([len(group.parts) for group in instruction.operands.groups])
            users.setdefault(sizes, []).append(instruction.name)
    lookup = "  return LogicalOpIdx;\n"
    if users:
        width = max([len(sizes) for sizes in users])
        rows = [f"   {{{each(sizes)}{'0, ' * (width - len(sizes))}}}, \n" for sizes in users]
        cases = [
            each(names, ":\n", f"  case {target}::") + f"    return SizeMap[{at}][LogicalOpIdx];\n"
            for at, names in enumerate(users.values())
        ]
        lookup = (
            f"  static const unsigned SizeMap[][{width}] = {{\n{''.join(rows)}  }};\n"
            f"  switch (Opcode) {{\n  default: return LogicalOpIdx;\n{''.join(cases)}  }}\n"
        )
    body = f"""\
LLVM_READONLY static unsigned
getLogicalOperandSize(uint16_t Opcode, uint16_t LogicalOpIdx) {{
{lookup}}}
LLVM_READONLY static inline unsigned
getLogicalOperandIdx(uint16_t Opcode, uint16_t LogicalOpIdx) {{
  auto S = 0U;
  for (auto i = 0U; i < LogicalOpIdx; ++i)
    S += getLogicalOperandSize(Opcode, i);
  return S;
}}
"""
    return section("GET_INSTRINFO_LOGICAL_OPERAND_SIZE_MAP", in_namespace(f"llvm::{target}", body))
