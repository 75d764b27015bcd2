"""`InstrMapping`s: functions from an opcode to a related one.

The instructions of a class form a table. Those that agree in the row fields share a row, and the
column fields give the column. The function leads from the key column to the value columns.
"""

from targetsmith.export.llvm.formats import each, in_namespace, section
from targetsmith.export.llvm.instruction_set import InstructionSet
from targetsmith.export.llvm.names import check_name
from targetsmith.support.errors import Note
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import List, String, Value


def mappings(instructions: InstructionSet) -> str:
    records = instructions.records.derived("InstrMapping")
    if not records:
        return ""
    functions = [_function(mapping, instructions) for mapping in records]
    body = "\n" + _enumerations(records) + "".join(functions)
    return section("GET_INSTRMAP_INFO", in_namespace(f"llvm::{instructions.namespace}", body))


def _columns(mapping: Record) -> list[list[str]]:
    value = mapping.value("ValueCols")
    lists = value.items if isinstance(value, List) else []
    columns = [[item.unquoted() for item in one.items] for one in lists if isinstance(one, List)]
    width = len(mapping.get_strs("ColFields"))
    if not columns or any(len(column) != width for column in columns):
        message = f"'{mapping.name}' needs ValueCols, each with a value for each of its ColFields"
        raise mapping.error(message, "ValueCols")
    return columns


def _enumerations(records: list[Record]) -> str:
    values: dict[str, dict[str, None]] = {}
    for mapping in records:
        columns = _columns(mapping)
        for position, field in enumerate(mapping.get_strs("ColFields")):
            for column in columns:
                values.setdefault(field, {})[f"  {field}_{column[position]}"] = None
    return "".join(
        [f"enum {field} {{\n" + ",\n".join(values[field]) + "\n};\n\n" for field in sorted(values)]
    )


def _cell_text(value: Value) -> str:
    return f'"{value.string}"' if isinstance(value, String) else value.text()


def _rows(mapping: Record, instructions: InstructionSet) -> list[str]:
    records, columns = instructions.records, _columns(mapping)
    row_fields, column_fields = mapping.get_strs("RowFields"), mapping.get_strs("ColFields")
    key, class_name = mapping.get_strs("KeyCol"), mapping.get_str("FilterClass")
    if class_name not in records.classes:
        raise mapping.error(f"there is no class '{class_name}'", "FilterClass")
    if len(key) < len(column_fields):
        raise mapping.error("KeyCol needs a value for each of the ColFields", "KeyCol")
    cells: dict[tuple[str, ...], list[Record]] = {}
    key_rows: dict[Record, list[str]] = {}
    for record in records.derived_in_order(class_name):
        row = [_cell_text(record.value(field)) for field in row_fields]
        column = [record.value(field).unquoted() for field in column_fields]
        cells.setdefault(tuple(row + column), []).append(record)
        if column == key[: len(column)]:
            key_rows[record] = row
    rows: list[str] = []
    for instruction in instructions.all:
        if instruction.record in key_rows:
            found = [cells.get(tuple(key_rows[instruction.record] + one), []) for one in columns]
            for cell in found:
                if len(cell) > 1:
                    notes = [Note(f"'{one.name}' is one", one.place) for one in cell[:2]]
                    message = f"'{mapping.name}' has several answers for '{instruction.name}'"
                    raise mapping.error(message, notes=notes)
            if any(found):
                names = [cell[0].name if cell else "(uint16_t)-1U" for cell in found]
                rows.append(f"    {{ {instruction.name}{each(names, '', ', ')} }},\n")
    return rows


def _function(mapping: Record, instructions: InstructionSet) -> str:
    check_name(mapping)
    fields, columns = mapping.get_strs("ColFields"), _columns(mapping)
    parameters = ""
    answer = "  return Table[mid][1];\n"
    if len(columns) > 1:
        parameters = "".join([f", enum {field} in{field}" for field in fields])
        answer = ""
        for number, column in enumerate(columns, 1):
            tests = [f"in{field} == {field}_{column[at]}" for at, field in enumerate(fields)]
            answer += f"  if ({' && '.join(tests)})\n    return Table[mid][{number}];\n"
        answer += "  return -1;"
    heading = (
        f"// {mapping.name}\nLLVM_READONLY\nint {mapping.name}(uint16_t Opcode{parameters}) {{\n"
        f"  using namespace {instructions.namespace};\n"
    )
    rows = _rows(mapping, instructions)
    if not rows:
        return heading + "  return -1;\n}\n\n"
    return f"""{heading}\
  static constexpr uint16_t Table[][{len(columns) + 1}] = {{
{"".join(rows)}  }}; // End of Table

  unsigned mid;
  unsigned start = 0;
  unsigned end = {len(rows)};
  while (start < end) {{
    mid = start + (end - start) / 2;
    if (Opcode == Table[mid][0])\x20
      break;
    if (Opcode < Table[mid][0])
      end = mid;
    else
      start = mid + 1;
  }}
  if (start == end)
    return -1; // Instruction doesn't exist in this table.

{answer}}}

"""
