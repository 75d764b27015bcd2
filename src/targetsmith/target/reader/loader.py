"""Build the model of one variant: the core, and then each section from it."""

from collections.abc import Callable
from typing import NamedTuple

from targetsmith import tablegen
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.source import Source
from targetsmith.target.reader import machine
from targetsmith.target.reader.architecture import read_architecture
from targetsmith.target.reader.assembly.section import read_assembly
from targetsmith.target.reader.board import read_board
from targetsmith.target.reader.constraints import read_constraints
from targetsmith.target.reader.conventions import choose_abi, read_abi
from targetsmith.target.reader.description import Description, Forgiven
from targetsmith.target.reader.front_end import read_front_end
from targetsmith.target.reader.gcc import read_gcc
from targetsmith.target.reader.instructions import read_instructions
from targetsmith.target.reader.linking import read_linking
from targetsmith.target.reader.patterns.importer import read_selection
from targetsmith.target.reader.registers import read_registers
from targetsmith.target.reader.semantics.section import read_semantics
from targetsmith.target.reader.spaces import place_registers, read_spaces
from targetsmith.target.reader.variants import configure
from targetsmith.target.registers import RegisterBank
from targetsmith.target.request import Request
from targetsmith.target.target import Core, Failure


class Model(NamedTuple):
    core: Core
    sections: dict[str, object]
    sources: list[Source]
    absent: tuple[str, ...]
    """Where an include was looked for in vain."""


def read_description(request: Request) -> Model:
    description = describe(read_records(request), request)
    bank = RegisterBank(description.records)
    read_core(description, bank)
    return read_model(description, bank, request)


def read_records(request: Request) -> tablegen.Records:
    records = tablegen.load(request.path, request.include_dirs, request.defines)
    if "Instruction" not in records.classes or "RegisterClass" not in records.classes:
        note = Note('start it with: include "llvm/Target/Target.td"')
        raise InputError("this file does not describe a CPU", Place(records.path), [note])
    return records


def describe(
    records: tablegen.Records, request: Request, forgiven: list[Forgiven] | None = None
) -> Description:
    """The records are read again if a feature defines a macro."""
    configuration = configure(records, request)
    macros = [
        switch.get_str("Macro")
        for switch in records.derived_in_order("FeatureSwitch")
        if switch.get_record("Feature") in configuration.features
    ]
    if macros:
        records = tablegen.load(request.path, request.include_dirs, (*request.defines, *macros))
        configuration = configure(records, request)
    return Description(records, configuration, forgiven)


def read_core(description: Description, bank: RegisterBank) -> None:
    read_spaces(description)
    read_registers(description, bank)
    place_registers(description)
    machine.read_transforms(description)
    read_instructions(description)


def read_model(description: Description, bank: RegisterBank, request: Request) -> Model:
    records = description.records
    abi = _abi(description, request)
    core = Core(
        name=description.name,
        place=description.place,
        big_endian=description.big_endian,
        features=description.features,
        feature_table=description.configuration.table,
        architecture=read_architecture(description),
        abi_name="" if abi is None else abi.get_str("Name"),
        pointer_bits=description.pointer_bits,
        registers=description.registers,
        classes=description.classes,
        instructions=description.instructions,
        transforms=description.transforms,
        spaces=description.spaces,
        pipeline=machine.read_pipeline(description),
        nop=machine.read_nop(description),
        host_calls=machine.read_host_calls(description),
    )
    sections = {
        "selection": _attempt(lambda: read_selection(description)),
        "abi": _attempt(lambda: read_abi(description, abi, bank)),
        "constraints": _attempt(lambda: read_constraints(description)),
        "gcc": _attempt(lambda: read_gcc(description, bank)),
        "front_end": _attempt(lambda: read_front_end(description, abi)),
        "assembly": _attempt(lambda: read_assembly(description)),
        "linking": _attempt(lambda: read_linking(description, core.abi_name)),
        "board": _attempt(lambda: read_board(description)),
        "semantics": _attempt(lambda: read_semantics(description)),
    }
    sources = list(records.tokens.sources.values())
    return Model(core, sections, sources, tuple(records.absent_files))


def _abi(description: Description, request: Request) -> tablegen.Record | None:
    if request.exact_features is None:
        return choose_abi(description, request.abi, request.module.abi)
    candidates = description.active("ABI") + description.records.derived_in_order("ABI")
    return next((each for each in candidates if each.get_str("Name") == request.abi), None)


def _attempt(read: Callable[[], object]) -> object:
    try:
        return read()
    except InputError as error:
        return Failure(error.message, error.place, error.notes)
