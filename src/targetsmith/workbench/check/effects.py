"""What an instruction's meaning reads and writes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from targetsmith.support.errors import InputError
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import FROM_REGISTER, FROM_VARIABLE, Instruction
from targetsmith.target.semantics import Effect, Value
from targetsmith.target.target import Target

Location = tuple[int, int]
"""An operation that names a place, such as OPERAND or REGISTER, and its detail."""

MEMORY: Location = (op.LOAD, 0)
PC: Location = (form.PC, 0)
OUTSIDE: Location = (-1, 0)
"""What a trap or a call to the host changes."""


class Footprint(NamedTuple):
    reads: set[Location]
    writes: set[Location]
    always_writes: set[Location]


def footprint(target: Target, instruction: Instruction) -> Footprint | None:
    """None if it has no meaning."""
    try:
        semantics = target.semantics
    except InputError:
        return None
    step = semantics.equivalents.get(instruction.number)
    meaning = semantics.meanings.get(instruction.number if step is None else step.instruction)
    if meaning is None:
        return None
    found = Footprint(set(), set(), set())
    _visit(meaning.effects, found, True)
    if step is None:
        return found
    kinds = {FROM_VARIABLE: form.OPERAND, FROM_REGISTER: op.REGISTER}
    own = {
        (form.OPERAND, index): (kinds.get(argument.source, op.CONSTANT), argument.value)
        for index, argument in enumerate(step.arguments)
    }
    return Footprint(*[{own.get(each, each) for each in places} for places in found])


def does_nothing(target: Target, instruction: Instruction, fixed: dict[int, int]) -> bool:
    """Whether, given some operands by index, it only computes into hard-wired registers."""
    found = footprint(target, instruction)
    if found is None or MEMORY in found.reads:
        return False
    registers = [
        detail if code == op.REGISTER else fixed.get(detail) if code == form.OPERAND else None
        for code, detail in found.writes
    ]
    return all(n is not None and target.registers[n].constant is not None for n in registers)


def _visit(effects: Sequence[Effect], found: Footprint, is_certain: bool) -> None:
    for effect in effects:
        values = list(effect.values)
        if effect.kind == form.SET:
            for place in _places(values.pop(0)):
                values += place.children
                if place.operation != form.LOCAL:
                    found.writes.add(_location(place))
                    found.always_writes.update([_location(place)] * is_certain)
        elif effect.kind not in (form.WHEN, form.REPEAT):
            found.writes.add(OUTSIDE)
        for value in values:
            values += value.children
            if value.operation in (form.OPERAND, op.REGISTER, op.LOAD, form.ELEMENT):
                found.reads.add(_location(value))
        _visit(effect.body, found, False)


def _places(place: Value) -> Iterator[Value]:
    if place.operation in (form.CONCAT, form.EXTRACT, form.UNBOXED):
        for child in place.children:
            yield from _places(child)
    else:
        yield place


def _location(value: Value) -> Location:
    return MEMORY if value.operation == op.LOAD else (value.operation, value.detail)
