"""Print routines as C: a function for each instruction, which serves as a handler and as a stencil.

Every temporary is a bit-precise integer, so C's arithmetic wraps as the semantics do. The text is
made of engine.h, floats.h, the templates here, numbers, and the numbered names of atoms.
"""

import os
import sys
from functools import cache
from typing import Final

from targetsmith.sim.machine import Machine
from targetsmith.sim.native import state
from targetsmith.sim.routines import micro
from targetsmith.sim.routines.lowering import RESULT_CELL, SOURCE_CELL, Field, Routine
from targetsmith.sim.routines.micro import ALWAYS, Atom, Micro
from targetsmith.sim.routines.python_source import RELATIONS
from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.support.files import read_bytes
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
from targetsmith.target.model import NONE
from targetsmith.target.semantics import SELECT

# A kind of function is the index of a routine, or one of these. The first three end a block whose
# last instruction does not.
END_PLAIN: Final = -2
END_FIXED_SLOT: Final = -3  # after the delay slot of a branch whose destination is fixed
END_SLOT: Final = -4
CHECK_STACK: Final = -5
SEARCH: Final = -6
# Only stencils: the start of a block, and the ways back to the handlers and on to another block
ARRIVE: Final = -7
RESUME: Final = -8
FOLLOW: Final = -9
GIVE_UP: Final = -10

BLOCK_GLUE: Final = (END_PLAIN, END_FIXED_SLOT, END_SLOT, CHECK_STACK)
STENCIL_GLUE: Final = (ARRIVE, RESUME, FOLLOW, GIVE_UP)

_GLUE: Final = {
    END_PLAIN: "GO_ON(1)",
    END_FIXED_SLOT: "if (!m->taken) GO_ON(1)\nJUMP_TO(1, m->destination)",
    END_SLOT: "if (!m->taken) GO_ON(1)\nGO_TO(m->destination)",
    SEARCH: "FIND_BLOCK()",
    ARRIVE: "ARRIVE()",
    RESUME: "op = WORDS; CALL((handler *)*op, op);",
    FOLLOW: "FOLLOW(*(struct block **)WIDE(hole_link), WIDE(hole_address))",
    GIVE_UP: "budget += NARROW(hole_length); SEARCH(WIDE(hole_address), 0)",
}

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
    op.LOAD: "CHECK(MAY_READ, {0}, {size}) {r} = load{width}(memory + (u64){0});",
    op.STORE: "store{width}(memory + (u64){0}, {1});",
    SELECT: "{r} = {0} ? {1} : {2};",
    micro.ASSIGN: "{r} = {0};",
    micro.READ: "{r} = CONTENT({width}, {0});",
    micro.WRITE: "CONTENT({width}, {0}) = (CONTENT({width}, {0}) & {2}) | {1};",
    micro.QUEUE_WRITE: "*queue++ = (struct queued){{0, {0}, {1}, {2}}};",
    micro.QUEUE_STORE: (
        "CHECK(MAY_WRITE, {0}, {size}) *queue++ = (struct queued){{{size}, {0}, {1}}};"
    ),
    micro.LOOP: "for ({r} = 0; {r} < {0}; {r}++) {{",
    micro.END_LOOP: "}}",
}
_FOR_INTERPRETER: Final = (micro.STOP, micro.ALERT, micro.HOST_CALL, micro.HALT, micro.IDLE)

_FLOAT_NUMBERS: Final = {
    **{name: getattr(op, name) for name in (
        "FADD", "FSUB", "FMUL", "FDIV", "FSQRT", "FMA", "FINTEGRAL", "FPEXTEND", "FPROUND",
        "SINT_TO_FP", "UINT_TO_FP", "FP_TO_SINT", "FP_TO_UINT",
    )},
    **{name: getattr(form, name) for name in (
        "NEAREST_EVEN", "TOWARD_ZERO", "DOWNWARD", "UPWARD", "NEAREST_AWAY",
        "INEXACT", "UNDERFLOW", "OVERFLOW", "DIVISION_BY_ZERO", "INVALID",
    )},
}  # fmt: skip


def prelude(machine: Machine, as_stencils: bool, with_floats: bool) -> str:
    """What stands before the functions. It says little of the CPU, so edits seldom change it."""
    target = machine.target
    settings = {
        "STENCILS": int(as_stencils),
        "TABLE_SIZE": state.TABLE_SIZE,
        "TABLE_OFFSET": state.TABLE_OFFSET,
        "GRANULE_SIZE": state.GRANULE_SIZE,
        "GRANULES_OFFSET": state.GRANULES_OFFSET,
        "CELL_BIAS": state.cell_bias(machine),
        "SET_WORDS": state.set_words(machine),
        "SWAPS_BYTES": int(target.big_endian != (sys.byteorder == "big")),
        "COUNTS_TAKEN": int(target.pipeline.taken_branch != 0),
        "COUNTS_CYCLES": int(bool(machine.costs or target.pipeline.load_use)),
    }
    text = _header("engine.h", settings)
    if with_floats:
        text += _header("floats.h", {**_FLOAT_NUMBERS, "HOST_FUSES": int(host_fuses())})
    return text


def body(machine: Machine, kind: int) -> str:
    """The statements of a function."""
    if kind >= 0:
        return _instruction(machine.routines[kind])
    if kind != CHECK_STACK:
        return _GLUE[kind]
    pieces = () if machine.stack_pointer == NONE else machine.storage.pieces[machine.stack_pointer]
    parts = [f"(u64)CONTENT({bits}, {cell}) << {low}" for cell, low, bits in pieces if low < 64]
    pointer = " | ".join(parts) or "0"
    return f"if (RARELY(({pointer}) - m->stack_low > m->stack_span)) HAND_OVER()\nNEXT(1)"


def needs_floats(body: str) -> bool:
    return "FLOAT(" in body


def function(name: str, body: str) -> str:
    return f"i64 {name}(PARAMETERS) {{\n{body}\nSIDE_EXITS }}\n"


@cache
def host_fuses() -> bool:
    """Whether the host has an instruction for a fused multiplication and addition."""
    if os.uname().machine != "x86_64":
        return os.uname().machine == "aarch64"
    try:
        with open("/proc/cpuinfo") as lines:
            return "fma" in next((line for line in lines if line.startswith("flags")), "").split()
    except OSError:
        return False


def _header(name: str, settings: dict[str, int]) -> str:
    lines = [f"#define {setting} {value}\n" for setting, value in settings.items()]
    return "".join(lines) + read_bytes(os.path.join(PACKAGE_FOLDER, "sim", "native", name)).decode()


def _field(index: int, field: Field) -> str:
    kind, _, width = field
    return f"CELL({index})" if kind in (SOURCE_CELL, RESULT_CELL) else f"FIELD({index}, {width})"


def _instruction(routine: Routine) -> str:
    lines = [f"const u64 f{n} = {_field(n, field)};" for n, field in enumerate(routine.fields)]
    lines += [f"U({atom.width}) {atom.text} = 0;" for atom in routine.temporaries]
    if routine.queue_size:
        lines.append("struct queued *queue = m->queue;")
    lines += [_statement(step) for step in routine.steps + routine.requests]
    for store in routine.stores:
        address, value = store.arguments
        check = f"CHECK(MAY_WRITE, {_atom(address)}, {value.width // 8})"
        lines.append(_guarded(store.guard, check))
    lines += [_statement(step) for step in routine.stores + routine.writes]
    if routine.queue_size:
        lines.append("empty_queue(m->queue, queue, cells, memory);")
    lines.append(_control(routine))
    return "\n".join(lines)


def _control(routine: Routine) -> str:
    size = 1 + len(routine.fields) + (routine.taken is not None)
    if routine.taken is None:
        return f"{'m->taken = 0;' if routine.has_delay_slot else ''} NEXT({size})"
    taken, to = _atom(routine.taken), _atom(routine.destination)
    if routine.has_delay_slot:
        return f"m->destination = {to}; if ((m->taken = {taken})) TAKEN({size})\nNEXT({size})"
    jump = f"JUMP_TO({size}, {to})" if routine.destination.is_fixed else f"GO_TO({to})"
    return f"if (!{taken}) GO_ON({size})\nTAKEN({size}) {jump}"


def _guarded(guard: Atom, statement: str) -> str:
    return statement if guard is ALWAYS else f"if ({_atom(guard)}) {{ {statement} }}"


def _atom(atom: Atom) -> str:
    if atom.text[0] == "t":
        return atom.text
    return f"(U({atom.width})){atom.text}{'' if atom.text[0] == 'f' else 'uwb'}"


def _signed(atom: Atom) -> str:
    return f"(S({atom.width})){_atom(atom)}" if atom.width > 1 else f"-(int){_atom(atom)}"


def _float(step: Micro) -> str:
    *operands, mode, flags = [_atom(atom) for atom in step.arguments]
    to, source = step.result.width, step.arguments[0].width
    if max(to, source) > 64:
        return "HAND_OVER()"
    three = ", ".join([*operands, "0", "0"][:3])
    return f"FLOAT({step.result.text}, {flags}, {step.detail}, {to}, {source}, {mode}, {three})"


def _statement(step: Micro) -> str:
    arguments = step.arguments
    if step.operation == micro.FLOAT:
        return _guarded(step.guard, _float(step))
    if step.operation in _FOR_INTERPRETER:
        return _guarded(step.guard, "HAND_OVER()")
    if step.operation == micro.COUNT:
        count = f"CYCLES({arguments[0].text})" if step.detail == form.CYCLES else "STEPS()"
        return f"{step.result.text} = {count};"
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
