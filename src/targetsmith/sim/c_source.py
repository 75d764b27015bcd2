"""Print routines as C: a handler for each instruction, or one function for a hot block.

Every temporary is a bit-precise integer, so C's arithmetic wraps as the semantics do. The text is
made of engine.h, the templates here, numbers, and the numbered names of atoms.
"""

import os
import sys
from typing import Final, NamedTuple

from targetsmith.sim import micro
from targetsmith.sim.lowering import Routine
from targetsmith.sim.machine import Decoded
from targetsmith.sim.micro import ALWAYS, Atom, Micro
from targetsmith.sim.python_source import RELATIONS
from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.support.files import read_bytes
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.semantics import SELECT
from targetsmith.target.target import Target

TABLE_SIZE: Final = 1 << 16

# The handlers that end a block whose last instruction does not. They come first in the table.
END_PLAIN: Final = 0
END_FIXED_SLOT: Final = 1  # after the delay slot of a branch whose destination is fixed
END_SLOT: Final = 2
FIRST_HANDLER: Final = 3

# `signed` is the first argument read as signed; `width` is the result's, or else the value's.
_TEMPLATES: Final = {
    op.ADD: "{r} = {0} + {1};",
    op.SUB: "{r} = {0} - {1};",
    op.MUL: "{r} = {0} * {1};",
    op.AND: "{r} = {0} & {1};",
    op.OR: "{r} = {0} | {1};",
    op.XOR: "{r} = {0} ^ {1};",
    op.SHL: "{r} = {1} < {width} ? {0} << {1} : 0;",
    op.SRL: "{r} = {1} < {width} ? {0} >> {1} : 0;",
    op.SRA: "{r} = {signed} >> ({1} < {width} ? (int){1} : {width} - 1);",
    op.UDIV: "{r} = {0} / {1};",
    op.UREM: "{r} = {0} % {1};",
    op.CTLZ: "{r} = __builtin_clzg({0}, {width});",
    op.CTPOP: "{r} = __builtin_popcountg({0});",
    op.SEXT: "{r} = {signed};",
    op.ZEXT: "{r} = {0};",
    op.TRUNC: "{r} = {0};",
    op.LOAD: "CHECK_LOAD({0}, {size}) {r} = load{width}(memory + (u64){0});",
    op.STORE: "store{width}(memory + (u64){0}, {1});",
    SELECT: "{r} = {0} ? {1} : {2};",
    micro.ASSIGN: "{r} = {0};",
    micro.READ: "{r} = cells[(u64){0}];",
    micro.WRITE: "cells[(u64){0}] = (cells[(u64){0}] & {2}) | {1};",
    micro.QUEUE_WRITE: "*queue++ = (struct queued){{0, {0}, {1}, {2}}};",
    micro.QUEUE_STORE: "CHECK_STORE({0}, {size}) *queue++ = (struct queued){{{size}, {0}, {1}}};",
    micro.LOOP: "for ({r} = 0; {r} < {0}; {r}++) {{",
    micro.END_LOOP: "}}",
    micro.STOP: "HAND_OVER()",
}


class HotBlock(NamedTuple):
    instructions: list[Decoded]
    ending: int
    taken: int
    """The index of the block that it jumps to, if that is fixed and compiled with it; or NONE."""
    onward: int


class _Exits(NamedTuple):
    offset: int
    """Of the block's exits, from the current handler's word."""
    taken: str = ""
    """The statements that go straight to another hot block, where there is one."""
    onward: str = ""


def set_words(target: Target) -> int:
    """The size of a set of registers' cells, the spare one included."""
    return target.semantics.storage.register_cells // 64 + 1 if target.pipeline.load_use else 0


def engine_source(target: Target, routines: list[tuple[Routine, bool]]) -> str:
    """The table `handlers`, for routines with or without a delay slot."""
    bodies = [_ending(kind, _Exits(1)) for kind in range(FIRST_HANDLER)]
    for routine, has_delay_slot in routines:
        size = 1 + len(routine.fields)
        fields = [f"op[{n}]" for n in range(1, size)]
        text = _instruction(routine, fields, has_delay_slot, _Exits(size))
        leaves = routine.taken is not None and not has_delay_slot
        bodies.append(text if leaves else f"{text}\nNEXT({size});")
    return _library(target, bodies, 0)


def hot_source(target: Target, blocks: list[HotBlock]) -> str:
    """The table `handlers` with a function for each block, and `blocks`, for their headers."""
    bodies: list[str] = []
    for index, block in enumerate(blocks):
        taken, onward = [_straight_to(blocks, index, to) for to in (block.taken, block.onward)]
        lines = [f"enum {{ BLOCK = {index} }};", "again:;"]
        offset = 0
        for decoded in block.instructions:
            size = 1 + len(decoded.fields)
            fields = [f"{field}u" for field in decoded.fields]
            exits = _Exits(size, taken, onward)
            text = _instruction(decoded.routine, fields, decoded.has_delay_slot, exits)
            lines.append(f"{{ enum {{ OFFSET = {offset} }};\n{text} }}")
            offset += size
        if block.ending != NONE:
            lines.append(f"enum {{ OFFSET = {offset} }};")
            lines.append(_ending(block.ending, _Exits(1, taken, onward)))
        bodies.append("\n".join(lines))
    return _library(target, bodies, len(blocks))


def _straight_to(blocks: list[HotBlock], source: int, index: int) -> str:
    if index == NONE:
        return ""
    going = "goto again;" if index == source else f"CALL(h{index}, op);"
    return f"ARRIVE({index}, {len(blocks[index].instructions)}) {going}"


def _library(target: Target, bodies: list[str], hot_blocks: int) -> str:
    settings = {
        "HOT_BLOCKS": hot_blocks,
        "TABLE_SIZE": TABLE_SIZE,
        "SWAPS_BYTES": int(target.big_endian != (sys.byteorder == "big")),
        "COUNTS_TAKEN": int(target.pipeline.taken_branch != 0),
        "SET_WORDS": set_words(target),
    }
    names = ", ".join([f"h{n}" for n in range(len(bodies))])
    lines = [f"#define {name} {value}" for name, value in settings.items()]
    lines.append(read_bytes(os.path.join(PACKAGE_FOLDER, "sim", "engine.h")).decode())
    lines.append(f"static __attribute__((noinline)) handler {names};")
    lines += [f"static i64 h{n}(PARAMETERS) {{\n{body}\n}}" for n, body in enumerate(bodies)]
    lines.append(f"handler *const handlers[] = {{{names}}};\n")
    return "\n".join(lines)


def _ending(kind: int, exits: _Exits) -> str:
    if kind == END_PLAIN:
        return _go_on(exits)
    jump = _jump("m->destination", kind == END_FIXED_SLOT, exits)
    return f"if (m->taken) {{ {jump} }}\n{_go_on(exits)}"


def _jump(destination: str, is_fixed: bool, exits: _Exits) -> str:
    if not is_fixed:
        return f"GO_TO({destination})"
    return exits.taken or f"FOLLOW(EXITS({exits.offset})->taken, {destination})"


def _go_on(exits: _Exits) -> str:
    words = f"EXITS({exits.offset})"
    return exits.onward or f"FOLLOW({words}->onward, {words}->onward_address)"


def _instruction(routine: Routine, fields: list[str], has_delay_slot: bool, exits: _Exits) -> str:
    lines = [f"const u64 f{n} = {field};" for n, field in enumerate(fields)]
    lines += [f"U({atom.width}) {atom.text} = 0;" for atom in routine.temporaries]
    if routine.queue_size:
        lines.append("struct queued *queue = m->queue;")
    lines += [_statement(step) for step in routine.steps]
    if routine.host_call is not None:
        lines.append(_guarded(routine.host_call, "HAND_OVER()"))
    for store in routine.stores:
        address, value = store.arguments
        lines.append(_guarded(store.guard, f"CHECK_STORE({_atom(address)}, {value.width // 8})"))
    lines += [_statement(step) for step in routine.stores + routine.writes]
    if routine.queue_size:
        lines.append("empty_queue(m->queue, queue, cells, memory);")
    lines.append(_control(routine, has_delay_slot, exits))
    return "\n".join(lines)


def _control(routine: Routine, has_delay_slot: bool, exits: _Exits) -> str:
    if routine.taken is None:
        return "m->taken = 0;" if has_delay_slot else ""
    taken, destination = _atom(routine.taken), _atom(routine.destination)
    if has_delay_slot:
        return f"m->destination = {destination}; if ((m->taken = {taken})) TAKEN()"
    jump = _jump(destination, routine.destination.is_fixed, exits)
    return f"if ({taken}) {{ TAKEN() {jump} }}\n{_go_on(exits)}"


def _guarded(guard: Atom, statement: str) -> str:
    return statement if guard is ALWAYS else f"if ({_atom(guard)}) {{ {statement} }}"


def _atom(atom: Atom) -> str:
    if atom.text[0] == "t":
        return atom.text
    return f"(U({atom.width})){atom.text}{'' if atom.text[0] == 'f' else 'uwb'}"


def _signed(atom: Atom) -> str:
    return f"(S({atom.width})){_atom(atom)}" if atom.width > 1 else f"-(int){_atom(atom)}"


def _statement(step: Micro) -> str:
    arguments = step.arguments
    if step.operation == op.SETCC:
        left, right = [_atom(a) if step.detail & op.UNSIGNED else _signed(a) for a in arguments]
        return f"{step.result.text} = {left} {RELATIONS[step.detail & ~op.UNSIGNED]} {right};"
    width = step.result.width or (arguments[-1].width if arguments else 0)
    text = _TEMPLATES[step.operation].format(
        *[_atom(atom) for atom in arguments],
        r=step.result.text,
        signed=_signed(arguments[0]) if arguments else "",
        width=width,
        size=width // 8,
    )
    return _guarded(step.guard, text)
