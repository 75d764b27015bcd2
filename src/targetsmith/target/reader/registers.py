"""The model's registers and classes: the bank's, in one hardware mode and numbered from 0."""

from targetsmith.tablegen import Record
from targetsmith.target import registers as banked
from targetsmith.target.model import NONE, Register, RegisterClass, SubRegister
from targetsmith.target.reader.description import Description
from targetsmith.target.types import VOID, bit_width, is_vector

MAX_BITS = 1 << 16


def read_registers(description: Description, bank: banked.RegisterBank) -> None:
    mode = bank.modes.names.index(description.modes[0].name) if description.modes else 0
    description.register_records = [register.record for register in bank.registers]
    description.numbers.update({each.record: each.number - 1 for each in bank.registers})
    description.numbers.update({each.record: number for number, each in enumerate(bank.classes)})
    description.classes = tuple([_class(description, each, mode) for each in bank.classes])
    widths = _widths(description, bank, mode)
    _remove_absent(description)
    constants = {each.record: 0 for each in bank.registers if each.is_constant}
    for record in description.active("ConstantRegister"):
        constants[record.get_record("Reg")] = record.get_int("Value")
    syntax = description.last("AssemblySyntax")
    printed = None if syntax is None else syntax.get_record("PrintedNames")
    description.registers = tuple(
        [
            Register(
                number=register.number - 1,
                name=register.name,
                spellings=_spellings(register.record, printed),
                asm_name=_spellings(register.record, None)[0],
                encoding=register.encoding,
                bits=widths[register.number - 1],
                units=tuple(register.units),
                parts=tuple(
                    [
                        SubRegister(part.number - 1, index.offsets[mode], index.sizes[mode])
                        for index, part in register.parts.items()
                    ]
                ),
                constant=constants.get(register.record),
                dwarf_number=max(register.dwarf_numbers[0], NONE)
                if register.dwarf_numbers
                else NONE,
            )
            for register in bank.registers
        ]
    )


def _class(description: Description, declared: banked.RegisterClass, mode: int) -> RegisterClass:
    record, sizes = declared.record, declared.sizes[mode]
    types = [description.held_type(each) for each in description.class_types(record)]
    vectors = [bit_width(each) for each in types if is_vector(each)]
    bits = max([sizes.register or description.pointer_bits, *vectors])  # a scalar may come first
    if not 0 < bits <= MAX_BITS:
        raise record.error(f"a register has from 1 to {MAX_BITS} bits, not {bits}")
    return RegisterClass(
        number=description.numbers[record],
        name=declared.name,
        members=tuple([member.number - 1 for member in declared.members]),
        types=tuple(dict.fromkeys([each for each in types if each != VOID])),
        bits=bits,
        spill_alignment=max(sizes.spill_alignment // 8, 1),
        allocatable=declared.is_allocatable,
        place=record.place,
    )


def _remove_absent(description: Description) -> None:
    absent = {
        description.register_number(register)
        for record in description.active("AbsentRegisters")
        for register in record.get_records("Regs")
    }
    description.classes = tuple(
        [
            each._replace(members=tuple([n for n in each.members if n not in absent]))
            for each in description.classes
        ]
    )


def _widths(description: Description, bank: banked.RegisterBank, mode: int) -> list[int]:
    """A register is as wide as its widest class, or else as its place in a whole or its parts."""
    widths = [0] * len(bank.registers)
    for register_class in description.classes:
        for member in register_class.members:
            widths[member] = max(widths[member], register_class.bits)
    for register in bank.registers:
        extent = 0
        for index, part in register.parts.items():
            widths[part.number - 1] = widths[part.number - 1] or max(index.sizes[mode], 0)
            extent = max(extent, index.offsets[mode] + index.sizes[mode])
        widths[register.number - 1] = widths[register.number - 1] or extent
    return [width or description.pointer_bits for width in widths]


def _spellings(record: Record, printed: Record | None) -> tuple[str, ...]:
    alternatives = record.get_strs("AltNames")
    indices = record.get_records("RegAltNameIndices")[: len(alternatives)]
    while printed is not None and printed not in indices:
        printed = printed.optional_record("FallbackRegAltNameIndex")
    first = [] if printed is None else [alternatives[indices.index(printed)]]
    names = [name for name in [*first, record.get_str("AsmName"), *alternatives] if name]
    return tuple(dict.fromkeys(names or [record.name.lower()]))
