"""Records as llvm-tblgen prints them."""

from targetsmith.tablegen.record import Class, Record
from targetsmith.tablegen.types import Type
from targetsmith.tablegen.values import String, Value


def declaration_text(type: Type, name: str, value: Value) -> str:
    is_code = isinstance(value, String) and value.is_code
    return f"{'code' if is_code else type.name} {name} = {value.text()}"


def record_text(record: Record) -> str:
    parts = [record.name]
    if isinstance(record, Class) and record.parameters:
        parameters = [
            declaration_text(each.variable.type, each.variable.name, each.default)
            for each in record.parameters
        ]
        parts.append(f"<{', '.join(parameters)}>")
    parts.append(f" {{\t// {' '.join(record.classes)}\n" if record.lineage.parents else " {\n")
    plain: list[str] = []
    for slot, field in enumerate(record.layout.fields):
        declaration = declaration_text(field.type, field.name, record.values[slot])
        if field.is_loose:
            parts.append(f"  field {declaration};\n")
        else:
            plain.append(f"  {declaration};\n")
    return "".join(parts + plain) + "}\n"
