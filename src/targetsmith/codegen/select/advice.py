"""Say which pattern a description lacks, and why a program needs it."""

import re
from typing import Final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.graph.text import operation_name
from targetsmith.codegen.select.rules import Rules
from targetsmith.target import operations as op
from targetsmith.target.model import DISABLED
from targetsmith.target.selection import Match
from targetsmith.target.types import type_name, unsigned

_NEEDS: Final = {
    op.CONSTANT: ("makes a constant", "every program has constants", "(set R:$d, imm:$k)"),
    op.SYMBOL: (
        "makes the address of a symbol",
        "it is needed for globals, strings and pointers to functions",
        "(set R:$d, tglobaladdr:$g)",
    ),
    op.THREAD_SYMBOL: (
        "makes the address of a thread-local",
        "the ABI has a ThreadPointer",
        "(set R:$d, tglobaltlsaddr:$g)",
    ),
    op.STORE: (
        "stores to memory",
        "stores are needed to assign to variables, to save registers and to spill them",
        "(store R:$value, R:$address)",
    ),
    op.LOAD: (
        "loads from memory",
        "loads are needed to read variables, and to restore saved and spilled registers",
        "(set R:$d, (load R:$address))",
    ),
    op.CALL: (
        "calls a function",
        "a call through a register serves all calls, and one to a symbol only direct ones",
        "(call R:$address)",
    ),
    op.RETURN: ("returns from a function", "every function ends with that", "(return)"),
    op.BR: ("jumps", "loops and conditions need it", "(br bb:$label)"),
    op.BRIND: (
        "jumps through a register",
        "it is needed for computed goto, and for jumps that are too far for any other",
        "(brind R:$address)",
    ),
    op.BRCC: (
        "branches on this comparison, or on one from which it follows",
        "loops and conditions need it",
        "(brcc SETULT, R:$a, R:$b, bb:$label)",
    ),
    op.ADD: ("adds", "addresses and stack frames need it", "(set R:$d, (add R:$a, R:$b))"),
}


def missing_pattern(rules: Rules, node: Node) -> Incomplete:
    name = operation_name(node)
    if node.op == op.CONSTANT:
        name = f"{type_name(node.type)} {unsigned(node.value, abs(node.type)):#x}"
    code = op.LOAD if op.LOAD <= node.op <= op.ZEXTLOAD else node.op
    skipped = [
        f"the pattern at {note.place} was left out: {note.message}"
        for note in rules.target.selection.skipped[:3]
    ]
    disabled = [each.name for each in rules.target.instructions if each.unavailable == DISABLED]
    if disabled:
        skipped.append(f"the patterns that use these are disabled with them: {', '.join(disabled)}")
    if code not in _NEEDS:
        operands = ", ".join([f"R:${'abcd'[index]}" for index in range(len(node.args))])
        advice = _addition(rules, node, f"(set R:$d, ({op.NAMES[code % op.NARROW]} {operands}))")
        return Incomplete(f"no pattern covers {name}, and no rewrite derives it", advice, *skipped)
    does, reason, example = _NEEDS[code]
    advice = _addition(rules, node, example)
    if any(_is_narrower(each.roots[0], node) for each in rules.patterns):
        does += f" {node.detail} bits at once"
    if code == op.CALL and node.args and rules.candidates_for(node):
        does += " through a register"
    return Incomplete(f"no pattern {does} ({name})", reason, advice, *skipped)


def _is_narrower(root: Match, node: Node) -> bool:
    """Whether both are loads, or both stores, and the pattern takes fewer bits."""
    if not op.LOAD <= node.op <= op.STORE or not op.LOAD <= root.operation <= op.STORE:
        return False
    return (root.operation == op.STORE) == (node.op == op.STORE) and root.detail < node.detail


def _addition(rules: Rules, node: Node, example: str) -> str:
    """Advice to add a pattern, in which R becomes one of the description's classes."""
    type = node.type or (node.args[0].type if node.args else rules.registers.pointer)
    for marked, wanted in (("R:$address", rules.registers.pointer), ("R:$", type)):
        classes = [c for c in rules.target.classes if c.allocatable and wanted in c.types]
        if classes:
            name = max(classes, key=lambda each: len(each.members)).name
            example = re.sub(r"\b" + re.escape(marked), name + marked[1:], example)
    return f"add an instruction whose Pattern is {example}"
