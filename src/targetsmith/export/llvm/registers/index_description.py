"""Sub-register indices as LLVM's code generator reads them: extents, lanes and composition."""

from targetsmith.export.llvm.formats import each, lane_mask, unsigned_type
from targetsmith.export.llvm.registers.tables import Tables
from targetsmith.target.registers.inference import ClassNode
from targetsmith.target.registers.parts import SubRegisterIndex, qualified

_Row = dict[SubRegisterIndex, SubRegisterIndex]


def index_tables(tables: Tables) -> str:
    indices = tables.indices
    names = each([index.name for index in indices], '", ', '"')
    extents = ""
    for mode in range(len(tables.bank.modes)):
        extents += "  { 65535, 65535 },\n"
        for index in indices:
            offset, size = index.offsets[mode] & 0xFFFF, index.sizes[mode] & 0xFFFF
            extents += f"  {{ {offset}, {size} }},\t// {index.name}\n"
    masks = "".join([f"  {lane_mask(tables.lanes.masks[i])}, // {i.name}\n" for i in indices])
    return f"""
static const char *SubRegIndexNameTable[] = {{ {names}"" }};

static const TargetRegisterInfo::SubRegCoveredBits SubRegIdxRangeTable[] = {{
{extents}}};


static const LaneBitmask SubRegIndexLaneMaskTable[] = {{
  LaneBitmask::getAll(),
{masks} }};


"""


def index_methods(tables: Tables) -> str:
    if not tables.indices:
        return ""
    return _composition(tables) + _lane_composition(tables) + _class_lookups(tables)


def _shared_rows(indices: list[SubRegisterIndex]) -> tuple[list[_Row], list[int]]:
    """Rows of composites, each shared by indices that do not disagree; and the row of each."""
    rows: list[_Row] = []
    choices: list[int] = []
    for index in indices:
        choice = 0
        while choice < len(rows) and not _agree(rows[choice], index.composites):
            choice += 1
        if choice == len(rows):
            rows.append({})
        rows[choice].update(index.composites)
        choices.append(choice)
    return rows, choices


def _agree(row: _Row, composites: _Row) -> bool:
    return all(row.get(inner, result) is result for inner, result in composites.items())


def _row_text(row: _Row, indices: list[SubRegisterIndex]) -> str:
    cells = [qualified(row[i].namespace, row[i].name) if i in row else "0" for i in indices]
    return f"    {{ {each(cells)}}},\n"


def _composition(tables: Tables) -> str:
    indices = tables.indices
    count = len(indices)
    rows, choices = _shared_rows(indices)
    inverses = [
        _row_text({row[inner]: inner for inner in reversed(indices) if inner in row}, indices)
        for row in rows
    ]
    row_map = f"  static const {unsigned_type(len(rows))} RowMap[{count}] = {{\n"
    row_map += f"    {each(choices)}\n  }};\n"
    cell = unsigned_type(count + 1)
    parameters = "(unsigned IdxA, unsigned IdxB) const"
    return f"""\
unsigned {tables.info}::composeSubRegIndicesImpl{parameters} {{
{row_map if len(rows) > 1 else ""}\
  static const {cell} Rows[{len(rows)}][{count}] = {{
{"".join([_row_text(row, indices) for row in rows])}\
  }};

  --IdxA; assert(IdxA < {count}); (void) IdxA;
  --IdxB; assert(IdxB < {count});
  return Rows[{"RowMap[IdxA]" if len(rows) > 1 else "0"}][IdxB];
}}

unsigned {tables.info}::reverseComposeSubRegIndicesImpl{parameters} {{
  static const {cell} Table[{count}][{count}] = {{
{"".join([inverses[choice] for choice in choices])}\
  }};

  --IdxA; assert(IdxA < {count});
  --IdxB; assert(IdxB < {count});
  return Table[IdxA][IdxB];
  }}

"""


def _lane_composition(tables: Tables) -> str:
    starts: dict[str, int] = {}
    choices: list[tuple[int, str]] = []
    size = 0
    for index in tables.indices:
        steps = tables.lanes.rotations(index)
        text = "".join([f"{{ {lane_mask(mask)}, {rotation:2} }}, " for mask, rotation in steps])
        if text not in starts:
            starts[text] = size
            size += len(steps) + 1
        choices.append((starts[text], index.name))
    last = max(starts.values())
    sequences = [
        f"    {text}{{ LaneBitmask::getNone(), 0 }}{'' if at == last else ', '}  // Sequence {at}\n"
        for text, at in starts.items()
    ]
    uses = [
        f"    {start}{'' if position == len(choices) else ','} // to {name}\n"
        for position, (start, name) in enumerate(choices, 1)
    ]
    return f"""\
  struct MaskRolOp {{
    LaneBitmask Mask;
    uint8_t  RotateLeft;
  }};
  static const MaskRolOp LaneMaskComposeSequences[] = {{
{"".join(sequences)}\
  }};
  static const {unsigned_type(last)} CompositeSequences[] = {{
{"".join(uses)}\
  }};

LaneBitmask {tables.info}::composeSubRegIndexLaneMaskImpl(unsigned IdxA, LaneBitmask LaneMask) \
const {{
{_lane_loop(tables, " & Ops->Mask.getAsInteger()", "<<", ">>")}\
LaneBitmask {tables.info}::reverseComposeSubRegIndexLaneMaskImpl(unsigned IdxA,  \
LaneBitmask LaneMask) const {{
  LaneMask &= getSubRegIndexLaneMask(IdxA);
{_lane_loop(tables, "", ">>", "<<")}"""


def _lane_loop(tables: Tables, selection: str, shift: str, back: str) -> str:
    return f"""\
  --IdxA; assert(IdxA < {len(tables.indices)} && "Subregister index out of bounds");
  LaneBitmask Result;
  for (const MaskRolOp *Ops =
       &LaneMaskComposeSequences[CompositeSequences[IdxA]];
       Ops->Mask.any(); ++Ops) {{
    LaneBitmask::Type M = LaneMask.getAsInteger(){selection};
    if (unsigned S = Ops->RotateLeft)
      Result |= LaneBitmask((M {shift} S) | (M {back} (LaneBitmask::BitWidth - S)));
    else
      Result |= LaneBitmask(M);
  }}
  return Result;
}}

"""


def _class_lookups(tables: Tables) -> str:
    indices, nodes = tables.indices, tables.nodes
    part_classes = [tables.graph.part_classes(index) for index in indices]
    subclasses = [[_cell(node.with_index.get(i), i.name) for i in indices] for node in nodes]
    parts = [
        [_cell(part_classes[i.number - 1][node.number], f"{node.name}:{i.name}") for i in indices]
        for node in nodes
    ]
    return _class_lookup(tables, "getSubClassWithSubReg", subclasses) + _class_lookup(
        tables, "getSubRegisterClass", parts
    )


def _cell(found: ClassNode | None, comment: str) -> str:
    if found is None:
        return f"      0,\t// {comment}\n"
    return f"      {found.number + 1},\t// {comment} -> {found.name}\n"


def _class_lookup(tables: Tables, method: str, cells: list[list[str]]) -> str:
    nodes, count = tables.nodes, len(tables.indices)
    rows = [f"    {{\t// {node.name}\n{''.join(cells[node.number])}    }},\n" for node in nodes]
    return f"""\
const TargetRegisterClass *{tables.info}::{method}(const TargetRegisterClass *RC, unsigned Idx) \
const {{
  static const {unsigned_type(len(nodes))} Table[{len(nodes)}][{count}] = {{
{"".join(rows)}\
  }};
  assert(RC && "Missing regclass");
  if (!Idx) return RC;
  --Idx;
  assert(Idx < {count} && "Bad subreg");
  unsigned TV = Table[RC->getID()][Idx];
  return TV ? getRegClass(TV - 1) : nullptr;
}}

"""
