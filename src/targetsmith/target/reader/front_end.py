"""What clang is told of a CPU: a triple, flags, macros, and the declarations of builtins.

A description is data, so nothing in it may make clang load code or touch a file. Flags must be on
a list, and names must be identifiers.
"""

import re
from typing import Final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import Record
from targetsmith.target.model import FrontEnd, Operand
from targetsmith.target.reader.architecture import named_features
from targetsmith.target.reader.description import Description
from targetsmith.target.selection import Builtin
from targetsmith.target.types import type_name

_IDENTIFIER: Final = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_WORD: Final = re.compile(r"\w[\w.+-]*", re.ASCII)
_FLAG: Final = re.compile(
    r"""-m(arch|cpu|mcu|abi|float-abi|fpu|double|cmodel)=\w[\w.+-]*
    |-m(soft-float|hard-float|single-float|double-float|little-endian|big-endian|strict-align)
    |-m(no-)?(abicalls|gpopt|relax|unaligned-access|long-calls)|-mlong-double-(64|128)|-E[BL]
    |-f(no-)?(signed-char|unsigned-char|short-enums|short-wchar|pic|PIC|common|jump-tables)
    |-f(no-)?(pack-struct|signed-bitfields|pcc-struct-return|reg-struct-return|unroll-loops)
    |-f(pack-struct|max-type-align)=\d+|-fforce-enable-int128
    |-D[A-Za-z_]\w*(=[\w.+-]*)?|-U[A-Za-z_]\w*""",
    re.ASCII | re.VERBOSE,
)
_FLOATS: Final = {-16: "_Float16", -32: "float", -64: "double"}
_WORD_OR_POINTER: Final = "__targetsmith_word"
_WORD_OR_POINTER_TYPE: Final = (
    "__extension__ typedef union { __INTPTR_TYPE__ __number; const volatile void *__address; } "
    f"__attribute__((__transparent_union__)) {_WORD_OR_POINTER};\n"
)


def read_front_end(description: Description, abi: Record | None) -> FrontEnd:
    variant = description.variant
    if variant is None:
        example = 'def : Variant<"name", "a triple that clang knows">;'
        note = Note(f"add {example}, with this CPU's byte order and sizes of types")
        raise InputError("compiling C needs a Variant", description.place, [note])
    flags = variant.get_strs("FrontEndFlags")
    for flag in flags:
        if not _FLAG.fullmatch(flag):
            message = f"a description may not give clang the flag '{flag}'"
            raise variant.error(message, "FrontEndFlags")
    if abi is not None and abi.get_str("FrontEndName"):
        flags.append("-mabi=" + _checked(abi, "FrontEndName", _WORD))
    if abi is not None and not abi.is_set("ThreadPointer"):
        flags += ["-D_Thread_local=", "-D__thread="]  # a stand-in triple may refuse them
    known = variant.get_records("FrontEndFeatures")
    named = [_checked(each, "Name", _WORD) for each in named_features(description) if each in known]
    if named:
        flags.append(f"-march={_checked(variant, 'ArchPrefix', _WORD)}{'_'.join(named)}")
    for feature in known:
        if feature.get_str("Name") in description.features and not feature.is_a("ArchVersion"):
            flags += [
                "-Xclang",
                "-target-feature",
                "-Xclang",
                "+" + _checked(feature, "Name", _WORD),
            ]
    for macro in description.active("FeatureMacro"):
        if macro.get_record("Feature").get_str("Name") in description.features:
            flags.append(f"-D{_checked(macro, 'Name', _IDENTIFIER)}={macro.get_int('Value')}")
    header = "".join([_declaration(description, each) for each in read_builtins(description)])
    header = header and _WORD_OR_POINTER_TYPE + header
    return FrontEnd(_checked(variant, "FrontEndTriple", _WORD), tuple(flags), header)


def read_builtins(description: Description) -> tuple[Builtin, ...]:
    """Those whose instructions this variant has."""
    builtins: dict[str, Builtin] = {}
    for record in description.active("Builtin"):
        name = _checked(record, "Name", _IDENTIFIER)
        number = description.instruction_number(record.get_record("Instr"))
        instruction = description.instructions[number]
        if instruction.output_count > 1:
            raise record.error(f"a builtin has one result, but '{instruction.name}' has several")
        if not instruction.unavailable:
            if name in builtins:
                raise record.error(f"there is already a builtin named '{name}'")
            builtins[name] = Builtin(name, number)
    return tuple(builtins.values())


def _checked(record: Record, field: str, form: re.Pattern[str]) -> str:
    text = record.get_str(field)
    if not form.fullmatch(text):
        raise record.error(f"'{text}' cannot be given to clang as a {field}", field)
    return text


def _declaration(description: Description, builtin: Builtin) -> str:
    instruction = description.instructions[builtin.instruction]
    types = [_c_type(operand) for operand in instruction.operands]
    if "" in types:
        operand = instruction.operands[types.index("")]
        message = f"C has no type for ${operand.name}, which is {type_name(operand.type)}"
        raise InputError(f"the builtin '{builtin.name}': {message}", instruction.place)
    for index, operand in enumerate(instruction.operands):
        is_address = operand.immediate is None and operand.type == description.pointer_bits
        if is_address and index >= instruction.output_count:
            types[index] = _WORD_OR_POINTER
    result = types.pop(0) if instruction.output_count else "void"
    return f"{result} {builtin.name}({', '.join(types) or 'void'});\n"


def _c_type(operand: Operand) -> str:
    if operand.type in (8, 16, 32, 64):
        is_unsigned = operand.immediate is not None and operand.immediate.minimum >= 0
        return f"__{'U' if is_unsigned else ''}INT{operand.type}_TYPE__"
    return _FLOATS.get(operand.type, "")
