"""Print a routine as a Python function of its fields, which returns where it jumps to, or -1.

The text is made of the templates here, numbers, and the numbered names of atoms. The interpreter
gives the names that the templates use.
"""

from collections.abc import Callable
from typing import Any, Final

from targetsmith.sim.routines import micro
from targetsmith.sim.routines.lowering import Routine
from targetsmith.sim.routines.micro import ALWAYS, Atom, Micro
from targetsmith.target import operations as op
from targetsmith.target.semantics import SELECT

RELATIONS: Final = {op.EQ: "==", op.GT: ">", op.GE: ">=", op.LT: "<", op.LE: "<=", op.NE: "!="}

# The mask and the width are the result's; the sign is the highest bit of the first argument.
_TEMPLATES: Final = {
    op.ADD: "({0} + {1}) & {mask}",
    op.SUB: "({0} - {1}) & {mask}",
    op.MUL: "({0} * {1}) & {mask}",
    op.AND: "{0} & {1}",
    op.OR: "{0} | {1}",
    op.XOR: "{0} ^ {1}",
    op.SHL: "({0} << {1}) & {mask} if {1} < {width} else 0",
    op.SRL: "{0} >> {1}",
    op.SRA: "(({0} ^ {sign}) - {sign} >> {1}) & {mask}",
    op.UDIV: "{0} // {1}",
    op.UREM: "{0} % {1}",
    op.CTLZ: "{width} - ({0}).bit_length()",
    op.CTPOP: "({0}).bit_count()",
    op.SEXT: "(({0} ^ {sign}) - {sign}) & {mask}",
    op.ZEXT: "{0}",
    op.TRUNC: "{0} & {mask}",
    op.LOAD: "load({0}, {size})",
    op.STORE: "store({0}, {1}, {size})",
    SELECT: "{1} if {0} else {2}",
    micro.ASSIGN: "{0}",
    micro.READ: "cells[{0}]",
    micro.WRITE: "cells[{0}] = cells[{0}] & {2} | {1}",
    micro.QUEUE_WRITE: "writes.append(({0}, {1}, {2}))",
    micro.QUEUE_STORE: "stores.append(({0}, {1}, {size}))",
    micro.STOP: "stop({detail}, {all})",
    micro.COUNT: "count({detail}) & {mask}",
    micro.ALERT: "alert()",
    micro.HOST_CALL: "host_call()",
    micro.HALT: "halt({0})",
    micro.IDLE: "idle({0})",
}

_EMPTY_QUEUES: Final = (
    "for address, value, size in stores: store(address, value, size)",
    "for cell, value, kept in writes: cells[cell] = cells[cell] & kept | value",
)


def python_function(routine: Routine, names: dict[str, Any]) -> Callable[..., int]:
    """`names` are all that it can reach."""
    scope = {"__builtins__": {"range": range}, **names}
    exec(_source(routine), scope)
    function: Callable[..., int] = scope["run"]
    return function


def _source(routine: Routine) -> str:
    lines = ["stores, writes = [], []"] if routine.queue_size else []
    indent = ""
    for step in routine.steps + routine.stores + routine.writes:
        if step.operation == micro.LOOP:
            lines.append(f"{indent}for {step.result.text} in range({step.arguments[0].text}):")
            indent += " "
        elif step.operation == micro.END_LOOP:
            lines.append(f"{indent}pass")
            indent = indent[1:]
        else:
            lines.append(indent + _statement(step))
    if routine.queue_size:
        lines += _EMPTY_QUEUES
    lines += [_statement(step) for step in routine.requests]
    if routine.taken is not None:
        lines.append(_guarded(routine.taken, f"return {routine.destination.text}"))
    parameters = ", ".join([f"f{n}" for n in range(len(routine.fields))])
    return "\n ".join([f"def run({parameters}):", *lines, "return -1"])


def _guarded(guard: Atom, statement: str) -> str:
    return statement if guard is ALWAYS else f"if {guard.text}: {statement}"


def _statement(step: Micro) -> str:
    if step.operation == micro.FLOAT:
        return _float(step)
    text = _expression(step)
    if not step.result.width:
        return _guarded(step.guard, text)
    if step.operation in (op.LOAD, micro.COUNT) and step.guard is not ALWAYS:
        return f"{step.result.text} = {text} if {step.guard.text} else 0"
    return _guarded(step.guard, f"{step.result.text} = {text}")


def _float(step: Micro) -> str:
    *operands, mode, flags = [atom.text for atom in step.arguments]
    widths = f"{step.result.width}, {step.arguments[0].width}"
    outcome = f"ieee({step.detail}, {widths}, {mode}, {', '.join(operands)})"
    return f"{step.result.text}, new = {outcome} if {step.guard.text} else (0, 0); {flags} |= new"


def _expression(step: Micro) -> str:
    texts = [atom.text for atom in step.arguments]
    sign = 1 << (step.arguments[0].width - 1) if texts else 0
    if step.operation == op.SETCC:
        relation = RELATIONS[step.detail & ~op.UNSIGNED]
        if step.detail in (op.GT, op.GE, op.LT, op.LE):
            return f"({texts[0]} ^ {sign}) {relation} ({texts[1]} ^ {sign})"
        return f"{texts[0]} {relation} {texts[1]}"
    if step.operation == micro.WRITE and texts[2] == "0":
        return f"cells[{texts[0]}] = {texts[1]}"
    width = step.result.width or (step.arguments[-1].width if texts else 0)
    return _TEMPLATES[step.operation].format(
        *texts,
        all=", ".join(texts),
        mask=(1 << width) - 1,
        width=width,
        size=width // 8,
        sign=sign,
        detail=step.detail,
    )
