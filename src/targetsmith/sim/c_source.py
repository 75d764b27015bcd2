"""Print routines as C: a function for each instruction, as a handler or as a stencil.

Every temporary is a bit-precise integer, so C's arithmetic wraps as the semantics do. The text is
made of engine.h, floats.h, the templates here, numbers, and the numbered names of atoms.
"""

import os
import sys
from typing import Final

from targetsmith.sim import micro
from targetsmith.sim.lowering import RESULT_CELL, SOURCE_CELL, Field, Routine
from targetsmith.sim.micro import ALWAYS, Atom, Micro
from targetsmith.sim.python_source import RELATIONS
from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.support.files import read_bytes
from targetsmith.target import operations as op
from targetsmith.target import semantics as form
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
    micro.READ: "{r} = CONTENT({width}, {0});",
    micro.WRITE: "CONTENT({width}, {0}) = (CONTENT({width}, {0}) & {2}) | {1};",
    micro.QUEUE_WRITE: "*queue++ = (struct queued){{0, {0}, {1}, {2}}};",
    micro.QUEUE_STORE: "CHECK_STORE({0}, {size}) *queue++ = (struct queued){{{size}, {0}, {1}}};",
    micro.LOOP: "for ({r} = 0; {r} < {0}; {r}++) {{",
    micro.END_LOOP: "}}",
    micro.STOP: "HAND_OVER()",
    micro.COUNT: "HAND_OVER()",
}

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


def set_words(target: Target) -> int:
    """The size of a set of registers' cells, where stalls are counted."""
    return target.semantics.storage.register_cells // 64 + 1 if target.pipeline.load_use else 0


def c_source(target: Target, routines: list[tuple[Routine, bool]], as_stencils: bool) -> str:
    """The functions h0, h1 and so on: the endings, and then each routine, given with whether it
    has a delay slot. The table `handlers` lists them."""
    bodies = [
        "GO_ON(1)",
        "if (!m->taken) GO_ON(1)\nJUMP_TO(1, m->destination)",
        "if (!m->taken) GO_ON(1)\nGO_TO(m->destination)",
    ]
    bodies += [_instruction(routine, has_slot, as_stencils) for routine, has_slot in routines]
    settings = {
        "STENCILS": int(as_stencils),
        "TABLE_SIZE": TABLE_SIZE,
        "SWAPS_BYTES": int(target.big_endian != (sys.byteorder == "big")),
        "COUNTS_TAKEN": int(target.pipeline.taken_branch != 0),
        "SET_WORDS": set_words(target),
    }
    lines = [_header("engine.h", settings)]
    if any(step.operation == micro.FLOAT for routine, _ in routines for step in routine.steps):
        lines.append(_header("floats.h", {**_FLOAT_NUMBERS, "HOST_FUSES": int(host_fuses())}))
    lines += [f"i64 h{n}(PARAMETERS) {{\n{body}\nSIDE_EXITS }}" for n, body in enumerate(bodies)]
    names = ", ".join([f"h{n}" for n in range(len(bodies))])
    queue_size = max([routine.queue_size for routine, _ in routines], default=0)
    lines.append(f"const u64 queue_size = {queue_size};")
    lines.append(f"handler *const handlers[] = {{{names}}};\n")
    return "\n".join(lines)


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
    return "".join(lines) + read_bytes(os.path.join(PACKAGE_FOLDER, "sim", name)).decode()


def _field(index: int, field: Field, as_stencil: bool) -> str:
    kind, _, width = field
    if not as_stencil:
        return f"op[{1 + index}]"
    if kind in (SOURCE_CELL, RESULT_CELL):
        return f"CELL(hole_cell_{index})"
    return f"{'NARROW' if width <= 32 else 'WIDE'}(hole_field_{index})"


def _instruction(routine: Routine, has_delay_slot: bool, as_stencil: bool) -> str:
    fields = [_field(index, field, as_stencil) for index, field in enumerate(routine.fields)]
    lines = [f"const u64 f{index} = {field};" for index, field in enumerate(fields)]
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
    lines.append(_control(routine, has_delay_slot))
    return "\n".join(lines)


def _control(routine: Routine, has_delay_slot: bool) -> str:
    size = 1 + len(routine.fields)
    if routine.taken is None:
        return f"{'m->taken = 0;' if has_delay_slot else ''} NEXT({size})"
    taken, to = _atom(routine.taken), _atom(routine.destination)
    if has_delay_slot:
        return f"m->destination = {to}; if ((m->taken = {taken})) TAKEN()\nNEXT({size})"
    jump = f"JUMP_TO({size}, {to})" if routine.destination.is_fixed else f"GO_TO({to})"
    return f"if (!{taken}) GO_ON({size})\nTAKEN() {jump}"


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
