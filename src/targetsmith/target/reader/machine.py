"""The small parts of the core: transforms, the pipeline, the nop and host calls."""

from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target.model import NONE, Gap, HostCalls, Pipeline, Step, Transform, data_space
from targetsmith.target.reader.cpp.compiler import Context, compile_body
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.errors import Unsupported

MAX_GAP: Final = 32
_DEFAULT_HERTZ: Final = 1_000_000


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
    description.transforms = tuple(transforms + _pointer_transforms(description, transforms))


def _pointer_transforms(description: Description, declared: list[Transform]) -> list[Transform]:
    """Where data is addressed in words: `%pointer(...)`, alone and within each address part."""
    if data_space(description.spaces).unit_bytes == 1:
        return []
    context = Context(description.subtarget.answers, description.pointer_bits)
    same = compile_body("return Imm;", context, description.place, False)
    wholes = [Transform(NONE, "", same, "$"), *[each for each in declared if each.syntax]]
    return [
        Transform(
            len(declared) + index,
            f"{whole.name}_pointer".lstrip("_"),
            whole.function,
            whole.syntax.replace("$", "%pointer($)"),
            whole.number,
            takes_pointer=True,
        )
        for index, whole in enumerate(wholes)
    ]


def read_pipeline(description: Description) -> Pipeline:
    record = description.last("Pipeline")
    gaps = tuple([_gap(description, each) for each in description.active("Gap")])
    if record is None:
        return Pipeline(0, 0, _DEFAULT_HERTZ, gaps)
    pipeline = Pipeline(
        record.get_int("TakenBranchCycles"),
        record.get_int("LoadUseCycles"),
        record.get_int("ClockHertz"),
        gaps,
    )
    if pipeline.clock_hertz <= 0:
        raise record.error("ClockHertz must be positive", "ClockHertz")
    if min(pipeline.taken_branch, pipeline.load_use) < 0:
        raise record.error("a count of cycles cannot be negative")
    return pipeline


def _gap(description: Description, record: Record) -> Gap:
    if not 0 < record.get_int("Count") <= MAX_GAP:
        raise record.error(f"a gap has from 1 to {MAX_GAP} instructions")
    lists: list[frozenset[int]] = []
    for field in ("First", "Second"):
        for each in record.get_records(field):
            if each.get_bool("isPseudo"):
                raise record.error(f"a gap needs real instructions, but '{each.name}' is a pseudo")
        lists.append(frozenset(map(description.instruction_number, record.get_records(field))))
    return Gap(lists[0], lists[1], record.get_int("Count"), record.is_a("ResultGap"), record.place)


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
