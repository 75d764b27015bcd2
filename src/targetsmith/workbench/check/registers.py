"""The checks of the register bank, in every hardware mode. They need no instruction."""

from itertools import pairwise

from targetsmith.support.errors import InputError
from targetsmith.tablegen import Record
from targetsmith.target.model import NONE
from targetsmith.target.registers import Register, RegisterClass, SubRegisterIndex
from targetsmith.workbench.check.subject import Subject


def check_registers(subject: Subject) -> None:
    bank = subject.bank
    homes: dict[Register, list[RegisterClass]] = {register: [] for register in bank.registers}
    for each in bank.classes:
        for member in each.members:
            homes[member].append(each)
    blamed: set[object] = set()
    for mode in range(len(bank.modes)):
        widths = {r: {each.sizes[mode].register for each in homes[r]} - {0} for r in homes}
        for register in bank.registers:
            _check_parts(subject, register, widths, mode, blamed)
    for each in bank.classes:
        _check_types(subject, each)
    _check_encodings(subject)
    _check_names(subject)
    _check_dwarf_numbers(subject)


def check_integer_class(subject: Subject) -> bool:
    description = subject.description
    classes = [each for each in description.classes if each.allocatable and each.members]
    if any(type > 1 for each in classes for type in each.types):
        return True
    records = description.records
    candidates = records.derived_in_order("RegisterClass") + records.derived_in_order("Target")
    message = "no allocatable register class holds an integer, so nothing can be computed"
    if candidates:
        subject.report("no-integer-class", candidates[0], message)
    else:
        subject.add("no-integer-class", InputError(message))
    return False


def _check_parts(
    subject: Subject,
    whole: Register,
    widths: dict[Register, set[int]],
    mode: int,
    blamed: set[object],
) -> None:
    """Each index is blamed once, for the first register that shows its fault."""

    def blame(index: SubRegisterIndex, message: str) -> None:
        if index not in blamed:
            blamed.add(index)
            where = f", in the mode '{subject.bank.modes.names[mode]}'" if mode else ""
            subject.report(
                "sub-register", index.record or whole.record, message + where, other=whole.record
            )

    width = max(widths[whole], default=0)
    spans: list[tuple[int, int, SubRegisterIndex]] = []
    for index, part in whole.direct_parts:
        offset, size = index.offsets[mode], index.sizes[mode]
        if offset < 0 or size <= 0:
            continue
        what = f"the {size}-bit index '{index}'"
        if width and offset + size > width:
            blame(
                index,
                f"{what}, at bit {offset}, does not fit in the {width}-bit register '{whole}'",
            )
        elif widths[part] and not min(widths[part]) <= size <= max(widths[part]):
            blame(index, f"{what} of '{whole}' names '{part}', which has {max(widths[part])} bits")
        elif not any(
            set(part.units) & set(other.units)
            for _, other in whole.direct_parts
            if other is not part
        ):
            spans.append((offset, offset + size, index))
    spans.sort(key=lambda span: span[:2])
    for (_, end, lower), (start, _, upper) in pairwise(spans):
        if start < end:
            blame(
                upper,
                f"'{upper}' and '{lower}' name different parts of '{whole}', but share bit {start}",
            )
            return
    covered = sum([end - start for start, end, _ in spans])
    if (
        whole.is_covered
        and len(spans) == len(whole.direct_parts) > 0
        and covered < min(widths[whole], default=0)
    ):
        blame(
            spans[-1][2],
            f"'{whole}' is CoveredBySubRegs, but they make up {covered} of its {width} bits",
        )


def _check_types(subject: Subject, each: RegisterClass) -> None:
    for types, sizes in zip(each.types, each.sizes, strict=True):
        for type in types:
            bits = type.get_int("Size")
            if 0 < sizes.register < bits and (type.get_bool("isInteger") or type.get_bool("isFP")):
                message = (
                    f"'{each}' holds {type.name}, but its registers have {sizes.register} bits"
                )
                subject.report("class-size", each.record, message)
                return
        if 0 < sizes.spill < sizes.register:
            message = f"'{each}' has {sizes.register} bits, but a spill keeps only {sizes.spill}"
            subject.report("class-size", each.record, message, field="RegInfos")
            return


def _check_encodings(subject: Subject) -> None:
    """Only where a field takes its bits straight from HWEncoding."""
    description = subject.description
    used: dict[int, None] = {}
    for instruction in subject.real_instructions():
        for operand in instruction.operands:
            kind = description.records.get(operand.kind)
            is_plain = kind is None or not (
                subject.relies_on_cpp and kind.optional_str("EncoderMethod")
            )
            if operand.register_class != NONE and operand.fields and is_plain:
                used[operand.register_class] = None
    if not subject.relies_on_cpp:
        used.update(
            {
                each.number: None
                for each in description.classes
                if each.allocatable and any(description.registers[n].encoding for n in each.members)
            }
        )
    blamed: set[Register] = set()
    for number in used:
        each = subject.bank.classes[number]
        owners: dict[int, Register] = {}
        for member in each.members:
            first = owners.setdefault(member.encoding, member)
            if first is not member and member not in blamed and not _overlap(first, member):
                blamed.add(member)
                message = (
                    f"'{member}' and '{first}' of '{each}' both have the encoding {member.encoding}"
                )
                _report_pair(subject, "register-encoding", member, first, message, "HWEncoding")


def _check_names(subject: Subject) -> None:
    if subject.relies_on_cpp:
        return
    blamed: set[int] = set()
    registers, banked = subject.description.registers, subject.bank.registers
    for each in subject.description.classes:
        owners: dict[str, int] = {}
        for number in each.members:
            for name in registers[number].spellings:
                first = owners.setdefault(name.lower(), number)
                if first != number and number not in blamed:
                    blamed.add(number)
                    message = f"'{banked[number]}' and '{banked[first]}' are both written '{name}'"
                    _report_pair(
                        subject, "register-name", banked[number], banked[first], message, "AsmName"
                    )


def _check_dwarf_numbers(subject: Subject) -> None:
    owners: dict[tuple[int, int], list[Register]] = {}
    for register in subject.bank.registers:
        if _is_dwarf_alias(register.record):
            continue
        for key in enumerate(register.dwarf_numbers):
            if key[1] < 0:
                continue
            sharing = owners.setdefault(key, [])
            strangers = [each for each in sharing if not _are_one(each, register, *key)]
            sharing.append(register)
            if strangers:
                message = f"'{register}' and '{strangers[0]}' share the DWARF number {key[1]}"
                _report_pair(
                    subject, "dwarf-number", register, strangers[0], message, "DwarfNumbers"
                )
                break


def _are_one(first: Register, second: Register, flavour: int, number: int) -> bool:
    """Whether they overlap, or are both parts of a register that has their number."""
    wholes = set(first.super_registers) & set(second.super_registers)
    numbers = [each.dwarf_numbers[flavour : flavour + 1] for each in wholes]
    return _overlap(first, second) or [number] in numbers


def _is_dwarf_alias(record: Record) -> bool:
    return record.optional_record("DwarfAlias") is not None


def _overlap(first: Register, second: Register) -> bool:
    return not set(first.units).isdisjoint(second.units)


def _report_pair(
    subject: Subject, rule: str, one: Register, other: Register, message: str, field: str
) -> None:
    subject.report(rule, one.record, message, field=field, other=other.record)
