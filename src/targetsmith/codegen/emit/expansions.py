"""The instructions that a pseudo stands for.

A number as a branch's destination becomes a label, if an instruction of the expansion is there:
compression may yet change the distance, and assemblers read a bare number in different ways.
"""

from collections.abc import Iterator
from itertools import accumulate

from targetsmith.mc.encoding.encoder import instantiate
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.streamer import Streamer
from targetsmith.target.model import FROM_NUMBER
from targetsmith.target.target import Target


def expand_pseudo(
    target: Target, pseudo: MCInstruction, streamer: Streamer
) -> Iterator[MCInstruction]:
    """Each is to be emitted before the next is asked for, since labels go to the streamer."""
    steps = pseudo.instruction.expansion
    parts = [instantiate(target, step, pseudo.operands) for step in steps]
    offsets = [0, *accumulate([part.instruction.size for part in parts])]
    labels: dict[int, str] = {}
    for position, part in enumerate(parts):
        for index, argument in enumerate(steps[position].arguments):
            field = part.instruction.operands[index].immediate
            if argument.source == FROM_NUMBER and field is not None and field.pc_relative:
                place = offsets[position] + field.pc_offset + argument.value
                if place in offsets:
                    labels[place] = labels.get(place) or streamer.temporary()
                    part.operands[index] = Expression(labels[place])
    for position, offset in enumerate(offsets):
        if offset in labels:
            streamer.label(labels[offset])
        yield from parts[position : position + 1]
