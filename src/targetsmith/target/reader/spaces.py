"""The memory spaces of a description, and the registers that lie in them."""

from typing import Final

from targetsmith.support.errors import InputError
from targetsmith.tablegen import Record
from targetsmith.target.model import NONE, MemorySpace, Register, data_space
from targetsmith.target.reader.description import Description

MAX_ADDRESS_BITS: Final = 64
MAX_UNIT_BITS: Final = 512
_DEFAULT_ADDRESS_BITS: Final = 32
_DEFAULT_SIZE: Final = 1 << 28
_BASE_STEP: Final = 1 << 24


def read_spaces(description: Description) -> None:
    """A later space takes over what an earlier one held."""
    records = description.active("MemorySpace")
    spaces = [_space(description, record) for record in records] or [_default_space(description)]
    code = [space for space in spaces if space.holds_code][-1:]
    data = [space for space in spaces if space.holds_data][-1:]
    if not code or not data:
        raise records[-1].error(f"no MemorySpace holds {'data' if code else 'code'}")
    chosen = [records[spaces.index(each[0])] for each in (code, data)] if records else []
    widths = [description.value_type(each.get_record("AddressType")) for each in chosen]
    description.pointer_bits = max(widths, default=data[0].address_bits)
    if data[0].start >> description.pointer_bits:
        raise chosen[1].error("pointers count bytes, and so do not reach the start of this memory")
    if code[0] is not data[0]:
        code = [_out_of_the_way(code[0], data[0])]
        data = [data[0]._replace(name=data[0].name or "data", holds_code=False)]
    if max(code[0].end, data[0].end) > 1 << (32 if description.pointer_bits <= 32 else 64):
        raise records[-1].error("this memory has more bytes than an ELF file has addresses")
    data = [_within_reach(data[0], description.pointer_bits)]
    others = [space for space in spaces if not space.holds_code and not space.holds_data]
    spaces = [space for space in code if not space.holds_data] + data + others
    description.spaces = tuple([space._replace(name=space.name or "memory") for space in spaces])


def _space(description: Description, record: Record) -> MemorySpace:
    bits = description.value_type(record.get_record("AddressType"))
    start, size = record.get_int("Start"), record.get_int("Size")
    stack_size, unit_bits = record.get_int("StackSize"), record.get_int("UnitBits")
    if not 0 < bits <= MAX_ADDRESS_BITS:
        raise record.error(f"an address must be an integer of at most {MAX_ADDRESS_BITS} bits")
    decoded = record.optional_int("AddressBits")
    if decoded is not None and not 0 < decoded <= bits:
        raise record.error(f"AddressBits must be from 1 to {bits}", "AddressBits")
    bits = decoded or bits
    if start < 0 or size <= 0 or start + size > 1 << bits:
        raise record.error(f"this memory does not lie within the addresses of {bits} bits")
    if not 0 <= stack_size <= size:
        raise record.error("the stack does not fit in this memory", "StackSize")
    if not 0 < unit_bits <= MAX_UNIT_BITS:
        raise record.error(f"UnitBits must be from 1 to {MAX_UNIT_BITS}", "UnitBits")
    unit = 1 << ((unit_bits - 1) // 8).bit_length()
    return MemorySpace(
        name="" if record.is_anonymous else record.name,
        holds_code=record.get_bool("HoldsCode"),
        holds_data=record.get_bool("HoldsData"),
        unit_bits=unit_bits,
        address_bits=bits,
        unit_bytes=unit,
        base=0,
        start=start * unit,
        size=size * unit,
        stack_size=stack_size * unit,
        end=(start + size) * unit,
    )


def _default_space(description: Description) -> MemorySpace:
    """Addresses as wide as the widest integer register, with none of the lowest in use."""
    widths = [
        description.value_type(value_type)
        for record in description.records.derived_in_order("RegisterClass")
        for value_type in record.get_records("RegTypes")
    ]
    usable = [width for width in widths if 8 <= width <= MAX_ADDRESS_BITS]
    bits = max(usable, default=_DEFAULT_ADDRESS_BITS)
    start = 1 << min(bits // 2, 16)
    size = min((1 << bits) - 2 * start, _DEFAULT_SIZE)
    return MemorySpace("", True, True, 8, bits, 1, 0, start, size, size // 8, start + size)


def _out_of_the_way(code: MemorySpace, data: MemorySpace) -> MemorySpace:
    """Below the data if there is room, and otherwise above."""
    base = _BASE_STEP
    if base + code.end >= data.start:
        base += data.end - data.end % _BASE_STEP
    return code._replace(
        name=code.name or "code",
        holds_data=False,
        base=base,
        start=base + code.start,
        stack_size=0,
        end=base + code.end,
    )


def _within_reach(data: MemorySpace, pointer_bits: int) -> MemorySpace:
    """Where pointers reach only a part of the memory, the stack has at most half of that part."""
    size = (1 << pointer_bits) - data.start
    if size >= data.size:
        return data
    half = size // 2 - size // 2 % data.unit_bytes
    return data._replace(size=size, stack_size=min(data.stack_size, half))


def place_registers(description: Description) -> None:
    """Give those with the mixin InMemory their addresses, and so too their parts and wholes."""
    space, records = data_space(description.spaces), description.register_records
    addresses = [each.get_int("Address") if each.is_a("InMemory") else None for each in records]
    if all(address is None for address in addresses):
        return
    registers = description.registers
    for whole in sorted(registers, key=lambda each: -each.bits):
        places = _places_of_parts(description, whole)
        starts = {a - place for n, place in places.items() if (a := addresses[n]) is not None}
        if not starts:
            continue
        record, start = records[whole.number], min(starts)
        if len(starts) > 1:
            raise record.error(f"the parts of '{whole.name}' must lie in the CPU's byte order")
        if any(part.bits % space.unit_bits for part in whole.parts) or whole.bits % space.unit_bits:
            raise record.error(f"in memory, a register has whole units of {space.unit_bits} bits")
        end = start + whole.bits // space.unit_bits
        if start < 0 or end > 1 << space.address_bits:
            raise record.error(f"'{whole.name}' lies outside the addresses of the data space")
        if space.byte_of(end) > space.start and space.byte_of(start) < space.start + space.size:
            raise record.error(f"'{whole.name}' lies in the MemorySpace, where programs are placed")
        for number, place in places.items():
            addresses[number] = start + place
    description.registers = tuple(
        [
            each._replace(address=NONE if address is None else address)
            for each, address in zip(registers, addresses, strict=True)
        ]
    )
    _check_apart(description, space.unit_bits)
    _keep_for_work(description)


def _keep_for_work(description: Description) -> None:
    """A class is not allocated if it has one member, or fewer than one in memory for its types."""
    registers = description.registers
    usable = [each for each in description.classes if each.allocatable and each.members]
    in_memory = [each for each in usable if registers[each.members[0]].address != NONE]
    allocated: set[int] = set()
    for group in usable:
        rivals = [each for each in in_memory if set(each.types) & set(group.types)]
        if group in in_memory or len(group.members) >= max([2, *[len(n.members) for n in rivals]]):
            allocated.update(group.members)
    description.classes = tuple(
        [
            each._replace(allocatable=each.allocatable and not allocated.isdisjoint(each.members))
            for each in description.classes
        ]
    )


def _places_of_parts(description: Description, whole: Register) -> dict[int, int]:
    """By register, how many units it lies from the start of the whole, which is among them."""
    unit_bits, places = data_space(description.spaces).unit_bits, {whole.number: 0}
    for part in whole.parts:
        below = whole.bits - part.offset - part.bits if description.big_endian else part.offset
        places[part.register] = below // unit_bits
    return places


def _check_apart(description: Description, unit_bits: int) -> None:
    owners: dict[int, Register] = {}
    for register in description.registers:
        if register.address != NONE and not register.parts:
            for address in range(register.address, register.address + register.bits // unit_bits):
                other = owners.setdefault(address, register)
                if not set(other.units) & set(register.units):
                    record = description.register_records[register.number]
                    raise record.error(f"'{other.name}' lies at the address {address} too")
    for group in description.classes:
        if len({description.registers[each].address == NONE for each in group.members}) > 1:
            message = f"the registers of '{group.name}' must all be in memory, or none"
            raise InputError(message, group.place)
