"""What the tests of machine code share."""

import subprocess
from functools import cache
from io import BytesIO
from pathlib import Path

import oracles
from elftools.elf.elffile import ELFFile

from targetsmith.mc.assembler.driver import assemble
from targetsmith.mc.encoding.decoder import Decoder
from targetsmith.mc.encoding.encoder import Encoder
from targetsmith.mc.encoding.fields import takes
from targetsmith.mc.instruction import MCInstruction
from targetsmith.mc.printer import Printer
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError
from targetsmith.support.source import Source
from targetsmith.target.model import NONE
from targetsmith.target.registry import load_target
from targetsmith.target.types import signed

CPUS = Path(__file__).parent / "cpus"


@cache
def cpu(name):
    """A registered target, or one of the descriptions beside this file."""
    if name == "slotsel":
        return load_target(CPUS / "slots.td", triple="slotsel")
    path = CPUS / f"{name}.td"
    return load_target(path if path.exists() else name)


def build(text, target, path="test.s"):
    streamer = ObjectStreamer(target, path)
    assemble(Source(path, text), target, streamer)
    return streamer.finish_object()


def code(text, target, section=".text"):
    return next(each.data for each in build(text, target).sections if each.name == section)


def section_of(elf, name=".text"):
    return ELFFile(BytesIO(elf)).get_section_by_name(name).data()


def llvm_mc(text, triple, *flags):
    """What llvm-mc writes, as bytes."""
    command = [oracles.tool("llvm-mc-22"), f"-triple={triple}", *flags]
    done = subprocess.run(command, input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def random_instructions(target, random, count):
    """So many of each real instruction. The ends of ranges and what aliases fix come up often."""
    encoder = Encoder(target)
    result = []
    for instruction in target.instructions:
        if instruction.is_pseudo or instruction.unavailable or not instruction.fixed_mask:
            continue
        made = []
        for _ in range(count * 100):
            values = []
            for operand in instruction.operands:
                is_tied = operand.tied_to != NONE
                values.append(
                    values[operand.tied_to] if is_tied else _pick(target, operand, random)
                )
            try:
                encoder.encode(MCInstruction(instruction, values))
            except InputError:
                continue
            made.append(MCInstruction(instruction, values))
            if len(made) == count:
                break
        assert len(made) == count, instruction.name
        result += made
    return result


def check_round_trips(target, random):
    """Instructions survive print, parse, encode and decode."""
    printer, encoder, decoder = Printer(target), Encoder(target), Decoder(target)
    for instruction in random_instructions(target, random, 12):
        data, text = encoder.encode(instruction), printer.text(instruction)
        decoded = decoder.decode(data, 0)
        assert encoder.encode(decoded) == data, text
        assert encoder.size_of(decoded.instruction) == len(data)
        for written in (text, printer.text(decoded)):
            parsed = decoder.decode(code(written, target), 0)
            if encoder.size_of(parsed.instruction) < len(data):  # a shorter one is written alike
                assert _in_their_types(parsed) == _in_their_types(instruction), written
            else:
                assert encoder.encode(parsed) == data, written
        if decoded.instruction is instruction.instruction:
            assert _in_their_types(decoded) == _in_their_types(instruction), text


def _in_their_types(instruction):
    pairs = zip(instruction.instruction.operands, instruction.operands, strict=True)
    return [signed(value, operand.type) if operand.immediate else value for operand, value in pairs]


def _pick(target, operand, random):
    immediate = operand.immediate
    if immediate is None:
        members = target.classes[operand.register_class].members
        return random.choice([random.choice(members), random.choice(sorted(members)[:2])])
    anywhere = random.randrange(immediate.minimum, immediate.maximum + 1)
    anywhere -= (anywhere - immediate.bias) % immediate.step
    notable = [immediate.minimum, immediate.maximum, -1, 0, 1, 255]
    notable = [value for value in notable if takes(immediate, value)]
    return random.choice([anywhere, random.choice(notable or [anywhere])])
