"""The small parts of the core: memory, transforms, the pipeline, the nop and host calls."""

from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target.description import Description
from targetsmith.target.model import NONE, HostCalls, MemorySpace, Pipeline, Step, Transform
from targetsmith.target.reader.errors import Unsupported

MAX_ADDRESS_BITS: Final = 64
_DEFAULT_ADDRESS_BITS: Final = 32
_DEFAULT_SIZE: Final = 1 << 28
_DEFAULT_HERTZ: Final = 1_000_000


def read_spaces(description: Description) -> None:
    """A later space takes over what an earlier one held."""
    spaces = [_space(description, record) for record in description.active("MemorySpace")]
    spaces = spaces or [_default_space(description)]
    code = [space for space in spaces if space.holds_code][-1:]
    data = [space for space in spaces if space.holds_data][-1:]
    if not code or not data:
        raise description.active("MemorySpace")[-1].error(
            f"no MemorySpace holds {'data' if code else 'code'}"
        )
    if code != data:
        code, data = [code[0]._replace(holds_data=False)], [data[0]._replace(holds_code=False)]
    others = [space for space in spaces if not space.holds_code and not space.holds_data]
    description.spaces = tuple(dict.fromkeys(code + data + others))
    description.pointer_bits = data[0].address_bits


def _space(description: Description, record: Record) -> MemorySpace:
    bits = description.value_type(record.get_record("AddressType"))
    start, size = record.get_int("Start"), record.get_int("Size")
    stack_size, unit_bits = record.get_int("StackSize"), record.get_int("UnitBits")
    if not 0 < bits <= MAX_ADDRESS_BITS:
        raise record.error(f"an address must be an integer of at most {MAX_ADDRESS_BITS} bits")
    if start < 0 or size <= 0 or start + size > 1 << bits:
        raise record.error(f"this memory does not lie within the addresses of {bits} bits")
    if not 0 <= stack_size <= size:
        raise record.error("the stack does not fit in this memory", "StackSize")
    if unit_bits <= 0:
        raise record.error("UnitBits must be positive", "UnitBits")
    return MemorySpace(
        name="memory" if record.is_anonymous else record.name,
        holds_code=record.get_bool("HoldsCode"),
        holds_data=record.get_bool("HoldsData"),
        unit_bits=unit_bits,
        address_bits=bits,
        start=start,
        size=size,
        stack_size=stack_size,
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
    return MemorySpace("memory", True, True, 8, bits, start, size, size // 8)


def read_transforms(description: Description) -> None:
    """One for each record, and one more for each width of constant that changes what it does."""
    widths = sorted({each for group in description.classes for each in group.types if each > 0})
    transforms: list[Transform] = []
    for record in description.records.derived_in_order("SDNodeXForm"):
        if record.name == "NOOP_SDNodeXForm":
            continue
        syntax = record.get_str("Syntax") if record.is_a("AddressPart") else ""
        if syntax and syntax.count("$") != 1:
            raise record.error("the syntax of an address part must have one $", "Syntax")
        try:
            usual = description.snippet(record, "XFormFunction", 0, False)
        except Unsupported as error:
            description.unreadable_transforms[record] = error
            continue
        description.numbers[record] = len(transforms)
        transforms.append(Transform(len(transforms), record.name, usual, syntax))
        for bits in [width for width in widths if width != description.pointer_bits]:
            function = description.snippet(record, "XFormFunction", bits, False)
            if function != usual:
                description.transforms_by_width[record, bits] = len(transforms)
                transforms.append(Transform(len(transforms), record.name, function, ""))
    description.transforms = tuple(transforms)


def read_pipeline(description: Description) -> Pipeline:
    record = description.last("Pipeline")
    if record is None:
        return Pipeline(0, 0, _DEFAULT_HERTZ)
    pipeline = Pipeline(
        record.get_int("TakenBranchCycles"),
        record.get_int("LoadUseCycles"),
        record.get_int("ClockHertz"),
    )
    if pipeline.clock_hertz <= 0:
        raise record.error("ClockHertz must be positive", "ClockHertz")
    if min(pipeline) < 0:
        raise record.error("a count of cycles cannot be negative")
    return pipeline


def read_nop(description: Description) -> Step | None:
    record = description.last("Nop")
    return None if record is None else _available_step(description, record)


def read_host_calls(description: Description) -> HostCalls | None:
    record = description.last("HostCalls")
    step = None if record is None else _available_step(description, record)
    if record is None or step is None:
        return None
    arguments = [description.register_number(each) for each in record.get_records("Arguments")]
    number = description.register_number(record.get_record("Number"))
    if len(arguments) < 3 or len({number, *arguments}) != len(arguments) + 1:
        raise record.error("host calls need three argument registers, and another for the number")
    flag = record.optional_record("ErrorFlag")
    return HostCalls(
        step=step,
        number_register=number,
        argument_registers=tuple(arguments),
        result_register=description.register_number(record.get_record("Result")),
        read=record.get_int("Read"),
        write=record.get_int("Write"),
        exit=record.get_int("Exit"),
        clock=record.get_int("Clock"),
        set_thread_pointer=record.optional_int("SetThreadPointer"),
        error_register=NONE if flag is None else description.register_number(flag),
    )


def _available_step(description: Description, record: Record) -> Step | None:
    step = description.step(record.get_dag("Instr"), record)
    return None if description.instructions[step.instruction].unavailable else step
