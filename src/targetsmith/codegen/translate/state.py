"""The intrinsics that reach the CPU's own state: reserved registers, modes and counters."""

from typing import Final

from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.loop import RetryLoop
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.select.rules import IMPOSSIBLE
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir.values import Instruction, Metadata
from targetsmith.target import operations as op
from targetsmith.target.model import NONE

STATE: Final = frozenset(
    "thread.pointer read_register read_volatile_register write_register get.rounding "
    "readcyclecounter".split()
)
TO_NEAREST: Final = 1


def reach_state(scope: Scope, name: str, call: Instruction) -> list[Node]:
    b = scope.b
    if name == "write_register":
        register = _named_register(b, call)
        b.write(register, b.resize(scope.node(call.operands[1]), b.registers.types[register]))
        return []
    if name == "get.rounding":
        value = _read(b, op.ROUNDING_MODE) or b.constant(b.registers.word, TO_NEAREST)
    elif name == "readcyclecounter":
        value = _count_cycles(b)
    else:
        is_named = name != "thread.pointer"
        register = _named_register(b, call) if is_named else b.rules.target.abi.thread_pointer
        if register == NONE:
            raise Unsupported("llvm.thread.pointer needs an ABI that has a ThreadPointer")
        value = b.read(register, b.registers.types[register])
    return [b.resize(value, scope.type_of(call.type))]


def _named_register(b: Builder, call: Instruction) -> int:
    operand = call.operands[0]
    name = operand.text if isinstance(operand, Metadata) else ""
    for register in b.rules.target.registers:
        if name.removeprefix("$") in register.spellings:
            if b.registers.reserved >> register.number & 1:
                return register.number
    raise Unsupported(f"a global variable can be only in a reserved register, and '{name}' is none")


def _read(b: Builder, what: int) -> Node | None:
    word = b.registers.word
    node = Node(op.READ_STATE, word, [b.constant(word, what)])
    node.has_effect = True
    return b.add(node) if b.rules.flat_cost(node) < IMPOSSIBLE else None


def _count_cycles(b: Builder) -> Node:
    """Zero without a counter, as LLVM has it. Two halves are read until they belong together."""
    high = _read(b, op.CYCLE_COUNT_HIGH)
    loop = None if high is None else RetryLoop(b, high)
    low = _read(b, op.CYCLE_COUNT) or b.constant(b.registers.word, 0)
    high = _read(b, op.CYCLE_COUNT_HIGH)
    if loop is None or high is None:
        return low
    loop.close(high)
    return b.pair(low, high)
