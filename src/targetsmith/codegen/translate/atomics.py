"""Atomic accesses, from the instructions that the CPU has.

A load or a store is a plain one between fences. Another operation is a pattern where there is one;
on part of a word, it is one on the whole word; and otherwise it is a loop around compare-and-swap.
Where that is missing too, the functions of libatomic are called.
"""

from collections.abc import Callable
from typing import Final, final

from targetsmith.codegen.calls.outgoing import temporary
from targetsmith.codegen.errors import Unsupported
from targetsmith.codegen.graph.bits import low_mask
from targetsmith.codegen.graph.builder import Builder
from targetsmith.codegen.graph.loop import RetryLoop
from targetsmith.codegen.graph.node import Node
from targetsmith.codegen.legalize.helpers import c_int, call_helper
from targetsmith.codegen.legalize.rewrites.accesses import place_in_word
from targetsmith.codegen.legalize.rewrites.shapes import invert
from targetsmith.codegen.select.rules import IMPOSSIBLE
from targetsmith.codegen.translate.composites import pack, unpack
from targetsmith.codegen.translate.float_intrinsics import extremum
from targetsmith.codegen.translate.scope import Scope
from targetsmith.ir import opcodes
from targetsmith.ir.values import Instruction
from targetsmith.target import operations as op
from targetsmith.target.types import VOID

WIDEST: Final = 128

_ORDERINGS: Final = (
    op.MONOTONIC, op.MONOTONIC, op.MONOTONIC, op.ACQUIRE, op.RELEASE, op.ACQUIRE_RELEASE,
    op.SEQUENTIAL,
)  # fmt: skip
"""By the IR's number."""
_NAMES: Final = list(opcodes.RMW_OPERATIONS)
_BINARY: Final = {
    "add": op.ADD, "sub": op.SUB, "and": op.AND, "or": op.OR, "xor": op.XOR,
    "max": op.SMAX, "min": op.SMIN, "umax": op.UMAX, "umin": op.UMIN, "usub_sat": op.USUBSAT,
    "fadd": op.FADD, "fsub": op.FSUB, "fmax": op.FMAXNUM, "fmin": op.FMINNUM,
}  # fmt: skip
_IN_LIBRARY: Final = ("xchg", "add", "sub", "and", "nand", "or", "xor")


def translate_atomic(scope: Scope, instruction: Instruction) -> list[Node]:
    """Any instruction that has an ordering."""
    b, code, operands = scope.b, instruction.opcode, instruction.operands
    ordering = _ORDERINGS[instruction.ordering]
    is_shared = not instruction.flags & opcodes.SINGLE_THREAD
    if code == opcodes.FENCE:
        if is_shared:
            _fence(b, ordering)
        return []
    if code == opcodes.STORE:
        operands = operands[::-1]
    type = instruction.type if code == opcodes.LOAD else operands[1].type
    bits = scope.layout.bits(type)
    if bits & (bits - 1) or not 8 <= bits <= min(WIDEST, 8 * instruction.alignment):
        raise Unsupported(
            f"an atomic access of {type!r} with an alignment of {instruction.alignment} "
            "is not supported"
        )
    values = [pack(scope, scope.flat(each)) for each in operands[1:]]
    cell = _Cell(b, scope.node(operands[0]), bits, ordering)
    if code == opcodes.STORE:
        cell.store(values[0], is_shared)
        return []
    if code == opcodes.LOAD:
        return unpack(scope, cell.load(is_shared), type)
    if code == opcodes.CMPXCHG:
        cell.failure = _ORDERINGS[instruction.predicate]
        cell.ordering = _both(ordering, cell.failure)
        old = cell.compare_and_swap(values[0], values[1])
        return [old, b.resize(b.compare(op.EQ, old, values[0]), 1)]
    name = _NAMES[instruction.predicate]

    def updated(old: Node) -> Node:
        lanes = zip(unpack(scope, old, type), scope.flat(operands[1]), strict=True)
        return pack(scope, [_combine(b, name, left, right) for left, right in lanes])

    return unpack(scope, cell.modify(name, values[0]) or cell.update(updated), type)


def _both(first: int, second: int) -> int:
    are_opposite = first == op.RELEASE and second == op.ACQUIRE
    return op.ACQUIRE_RELEASE if are_opposite else max(first, second)


def _at_least(ordering: int) -> list[int]:
    """The orderings that serve for this one, the cheapest first."""
    return [ordering, *range(max(ordering + 1, op.ACQUIRE_RELEASE), op.SEQUENTIAL + 1)]


def _fence(b: Builder, ordering: int) -> None:
    """A CPU that has no fence keeps its accesses in order."""
    for each in _at_least(ordering):
        args = [b.constant(b.registers.pointer, each)]
        if b.rules.flat_cost(Node(op.FENCE, VOID, args)) < IMPOSSIBLE:
            b.effect(op.FENCE, args)
            return


def _combine(b: Builder, name: str, old: Node, value: Node) -> Node:
    if name in _BINARY:
        return b.binary(_BINARY[name], old, value)
    if name == "xchg":
        return value
    if name == "nand":
        return invert(b, b.binary(op.AND, old, value))
    if name == "uinc_wrap":
        return b.select(op.UGE, old, value, b.constant(old.type, 0), b.by(op.ADD, old, 1))
    if name == "udec_wrap":
        less = b.by(op.ADD, old, -1)
        return b.select(op.UGE, less, value, value, less)
    if name == "usub_cond":
        return b.select(op.UGE, old, value, b.binary(op.SUB, old, value), old)
    return extremum(b, op.FMAXNUM if name == "fmaximum" else op.FMINNUM, old, value)


@final
class _Cell:
    """An integer in memory. Each method that changes it gives the old value."""

    def __init__(self, b: Builder, address: Node, bits: int, ordering: int) -> None:
        self._b = b
        self._address = address
        self._bits = bits
        self.ordering = ordering
        self.failure = op.MONOTONIC
        """The ordering of a compare-and-swap that finds another value."""

    def load(self, is_shared: bool) -> Node:
        b = self._b
        if self._bits > b.registers.word:
            return self._call("load", [], [self.ordering], self._bits)
        if is_shared and self.ordering == op.SEQUENTIAL:
            _fence(b, op.SEQUENTIAL)
        value = self._peek()
        if is_shared and self.ordering != op.MONOTONIC:
            _fence(b, op.ACQUIRE)
        return value

    def store(self, value: Node, is_shared: bool) -> None:
        b = self._b
        if self._bits > b.registers.word:
            self._call("store", [value], [self.ordering], VOID)
            return
        if is_shared and self.ordering != op.MONOTONIC:
            _fence(b, op.RELEASE)
        b.store(value, self._bits, self._address)
        if is_shared and self.ordering == op.SEQUENTIAL:
            _fence(b, op.SEQUENTIAL)

    def modify(self, name: str, value: Node) -> Node | None:
        """None where this takes a loop."""
        b, node = self._b, "swap" if name == "xchg" else f"load_{name}"
        if node not in op.ATOMIC_KINDS:
            return None
        kind = op.ATOMIC_KINDS.index(node)
        if self._detail(kind, self._bits):
            return self._apply(kind, [value])
        if name == "sub" and self._detail(op.ATOMIC_KINDS.index("load_add"), self._bits):
            return self.modify("add", b.negate(value))
        if name in ("and", "or", "xor") and self._width_for(kind):
            word, shift = self._enclosing(self._width_for(kind))
            if name == "and":
                operand = invert(b, word._placed(invert(b, value), shift))
            else:
                operand = word._placed(value, shift)
            return self._extracted(word._apply(kind, [operand]), shift)
        if name in _IN_LIBRARY and not self._width_for(op.COMPARE_AND_SWAP):
            stem = "exchange" if name == "xchg" else f"fetch_{name}"
            return self._call(stem, [value], [self.ordering], self._bits)
        return None

    def update(self, change: Callable[[Node], Node]) -> Node:
        """Replace the value by a function of it, again and again until nothing came between."""
        b, width = self._b, self._width_for(op.COMPARE_AND_SWAP)
        if width > self._bits:
            word, shift = self._enclosing(width)
            keep = word._others(self._bits, shift)

            def changed(old: Node) -> Node:
                part = word._placed(change(self._extracted(old, shift)), shift)
                return b.binary(op.OR, b.binary(op.AND, old, keep), part)

            return self._extracted(word.update(changed), shift)
        loop = RetryLoop(b, self._peek())
        old = self.compare_and_swap(loop.guess, change(loop.guess))
        loop.close(old)
        return old

    def compare_and_swap(self, expected: Node, new: Node) -> Node:
        b, width = self._b, self._width_for(op.COMPARE_AND_SWAP)
        if width == self._bits:
            return self._apply(op.COMPARE_AND_SWAP, [expected, new])
        if not width:
            slot = temporary(b, self._bits // 8, self._bits // 8)
            b.store(expected, self._bits, slot)
            self._call("compare_exchange", [slot, new], [self.ordering, self.failure], VOID)
            return b.load(op.LOAD, self._bits, self._bits, slot)
        word, shift = self._enclosing(width)
        keep = word._others(self._bits, shift)
        parts = [word._placed(expected, shift), word._placed(new, shift)]
        loop = RetryLoop(b, b.binary(op.AND, word._peek(), keep))
        old = word._apply(op.COMPARE_AND_SWAP, [b.binary(op.OR, loop.guess, p) for p in parts])
        loop.close(b.binary(op.AND, old, keep))
        return self._extracted(old, shift)

    def _peek(self) -> Node:
        return self._b.load(op.LOAD, self._bits, self._bits, self._address, volatile=True)

    def _detail(self, kind: int, bits: int) -> int:
        """That of the cheapest pattern which serves, or 0."""
        registers = self._b.registers
        for ordering in [*_at_least(self.ordering), op.ANY_ORDERING]:
            detail = op.atomic_detail(kind, bits, ordering)
            if self._b.rules.has(op.ATOMIC, registers.container(bits), registers.pointer, detail):
                return detail
        return 0

    def _width_for(self, kind: int) -> int:
        """The least, from that of the value up, at which there is a pattern; or 0."""
        bits = self._bits
        while bits <= self._b.registers.word and not self._detail(kind, bits):
            bits *= 2
        return bits if bits <= self._b.registers.word else 0

    def _apply(self, kind: int, values: list[Node]) -> Node:
        b, type = self._b, self._b.registers.container(self._bits)
        args = [self._address, *[b.resize(value, type, op.ANYEXT) for value in values]]
        if kind == op.COMPARE_AND_SWAP:
            args[1] = b.resize(values[0], type, op.SEXT)
        node = Node(op.ATOMIC, type, args, self._detail(kind, self._bits))
        node.has_effect = True
        return b.resize(b.add(node), self._bits)

    def _call(self, stem: str, values: list[Node], orderings: list[int], result: int) -> Node:
        """C numbers the orderings from 0, and has `consume` where LLVM has a gap."""
        b = self._b
        numbers = [b.constant(c_int(b), each - op.MONOTONIC) for each in orderings]
        name = f"__atomic_{stem}_{self._bits // 8}"
        return call_helper(b, name, [self._address, *values, *numbers], result, is_signed=False)

    # Parts of a word

    def _enclosing(self, bits: int) -> "tuple[_Cell, Node]":
        """The wider cell around this one, and how far up in it this one lies."""
        address, shift = place_in_word(self._b, self._address, bits, self._bits)
        return _Cell(self._b, address, bits, self.ordering), shift

    def _placed(self, part: Node, shift: Node) -> Node:
        return self._b.binary(op.SHL, self._b.resize(part, self._bits), shift)

    def _others(self, bits: int, shift: Node) -> Node:
        """The mask of what lies outside a part."""
        b = self._b
        return invert(b, b.binary(op.SHL, b.constant(self._bits, low_mask(bits)), shift))

    def _extracted(self, word: Node, shift: Node) -> Node:
        return self._b.resize(self._b.binary(op.SRL, word, shift), self._bits)
