"""The intrinsics that touch memory, the stack or the flow of control."""

from typing import Final

from targetsmith.codegen.calls.incoming import Entry
from targetsmith.codegen.function import FIRST_LOCAL, INCOMING
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.memory import copy_inline, fill_inline, is_short
from targetsmith.codegen.graph.node import NO_NODES, Node
from targetsmith.codegen.legalize.helpers import c_int, call_helper
from targetsmith.codegen.translate.scope import Scope
from targetsmith.codegen.translate.stack import (
    frame_address,
    read_stack_pointer,
    return_address,
    write_stack_pointer,
)
from targetsmith.codegen.translate.state import STATE, reach_state
from targetsmith.ir.values import Instruction
from targetsmith.target import operations as op
from targetsmith.target.types import VOID

IGNORED: Final = frozenset(
    "lifetime.start lifetime.end assume experimental.noalias.scope.decl dbg.declare dbg.value "
    "dbg.label dbg.assign prefetch donothing sideeffect var.annotation invariant.start "
    "invariant.end va_end fake.use pseudoprobe".split()
)
EFFECTS: Final = (
    frozenset(
        "memcpy memcpy.inline memmove memset memset.inline va_start va_copy stacksave stackrestore "
        "trap debugtrap ubsantrap frameaddress returnaddress clear_cache".split()
    )
    | STATE
)


def perform_intrinsic(scope: Scope, entry: Entry, name: str, call: Instruction) -> list[Node]:
    b, pointer = scope.b, scope.b.registers.pointer
    if name in STATE:
        return reach_state(scope, name, call)
    args = [scope.node(operand) for operand in call.operands[:-1]]
    if name.startswith("mem"):
        alignments = [each.alignment or 1 for each in call.signature.parameters]
        count = 1 if name.startswith("memset") else 2
        alignment = min([max(alignments[i], _own_alignment(b, args[i])) for i in range(count)])
        _copy_or_fill(b, name.removesuffix(".inline"), args, alignment)
    elif name == "va_start":
        b.store(b.frame(INCOMING, entry.first_unnamed), pointer, args[0])
    elif name == "va_copy":
        b.store(b.load(op.LOAD, pointer, pointer, args[1]), pointer, args[0])
    elif name == "stacksave":
        return [read_stack_pointer(b)]
    elif name == "stackrestore":
        write_stack_pointer(b, args[0])
    elif name.endswith("trap"):
        _trap(b)
    elif name == "clear_cache":
        call_helper(b, "__clear_cache", args, VOID)
    elif name == "frameaddress":
        return [frame_address(b, args[0])]
    else:
        return [entry.return_address() if args[0].is_constant(0) else return_address(b, args[0])]
    return []


def _own_alignment(b: Builder, address: Node) -> int:
    """That of an object whose place we choose. A slot is aligned for the purpose."""
    word, offset = min(b.rules.access_alignment, b.registers.pointer // 8), 0
    if address.op == op.ADD and address.args[1].op == op.CONSTANT:
        address, offset = address.args[0], address.args[1].value
    if address.op == op.FRAME and address.detail >= FIRST_LOCAL:
        slot = b.function.slots[address.detail]
        slot.alignment = max(slot.alignment, word)
        offset += address.value
    elif address.op == op.SYMBOL and address.symbol in b.function.variable_places:
        offset += b.function.variable_places[address.symbol][1]
    else:
        return 1
    return min(word, offset & -offset) if offset else word


def _trap(b: Builder) -> None:
    if b.rules.has(op.TRAP, VOID, VOID):
        b.effect(op.TRAP, NO_NODES)
    else:
        call_helper(b, "abort", [], VOID)


def _copy_or_fill(b: Builder, name: str, args: list[Node], alignment: int) -> None:
    target, source, size = args[0], args[1], b.resize(args[2], b.registers.pointer)
    if size.op == op.CONSTANT and size.value >= 0 and is_short(b, size.value, alignment):
        if name != "memset":
            copy_inline(b, target, source, size.value, alignment, may_overlap=name == "memmove")
            return
        if source.op == op.CONSTANT:
            fill_inline(b, target, source.value, size.value, alignment)
            return
    if name == "memset":
        source = b.resize(source, c_int(b))
    call_helper(b, name, [target, source, size], VOID)
