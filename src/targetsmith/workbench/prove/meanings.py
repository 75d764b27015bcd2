"""What the operations of patterns and of the code generator's graph mean.

Unlike an instruction's meaning, an operation may be undefined, as a long shift is; and it may leave
some bits open, as `anyext` does.
"""

from collections.abc import Sequence
from typing import Final

import z3

from targetsmith.target import operations as op
from targetsmith.target.selection import Match
from targetsmith.workbench.prove.bits import (
    OPERATIONS,
    Term,
    Undecidable,
    compare,
    extract,
    flag,
    resized,
)
from targetsmith.workbench.prove.machine import Machine, Physical

_UPDATES: Final = {
    "load_add": op.ADD, "load_sub": op.SUB, "load_and": op.AND, "load_nand": op.AND,
    "load_or": op.OR, "load_xor": op.XOR, "load_max": op.SMAX, "load_min": op.SMIN,
    "load_umax": op.UMAX, "load_umin": op.UMIN,
}  # fmt: skip


class Evaluation:
    """Stores go to `after`, and loads see the state before all of them."""

    def __init__(self, before: Machine, after: Machine) -> None:
        self.before = before
        self.after = after
        self.defined: list[Term] = []
        self.open: list[Term] = []
        """The unknowns that stand for bits which may be anything."""
        self.carry: Term = None

    def anything(self, bits: int) -> Term:
        self.open.append(z3.BitVec(f"undefined {len(self.open)}", bits))
        return self.open[-1]

    def widened(self, value: Term, bits: int) -> Term:
        more = bits - value.size()
        return z3.Concat(self.anything(more), value) if more > 0 else value

    def of_match(self, match: Match, slots: dict[int, Term]) -> Term:
        """`slots` has the leaves that are named."""
        if match.slot in slots:
            return resized(slots[match.slot], match.type)
        if match.operation == op.CONSTANT and match.value is not None:
            return z3.BitVecVal(match.value, match.type)
        if match.operation == op.REGISTER and match.value is not None:
            return self.before.read(Physical(match.value), match.type)
        if match.operation == op.UNDEF:
            return self.anything(match.type)
        operands = [self.of_match(child, slots) for child in match.children]
        return self.apply(match.operation, match.type, match.detail, operands)

    def apply(self, code: int, bits: int, detail: int, operands: Sequence[Term]) -> Term:
        """A store gives None, and a branch its condition."""
        if code > op.NARROW:
            narrow = [resized(each, detail) for each in operands]
            return resized(self.apply(code - op.NARROW, detail, 0, narrow), bits, True)
        if code in OPERATIONS:
            self._require(code, operands)
            return OPERATIONS[code](*operands)
        if op.ADDC <= code <= op.SRLE:
            return self._link(code, operands)
        if code in (op.SEXT, op.ZEXT, op.TRUNC, op.SEXT_INREG):
            source = resized(operands[0], detail) if code == op.SEXT_INREG else operands[0]
            return resized(source, bits, code != op.ZEXT)
        if code == op.ANYEXT:
            return self.widened(operands[0], bits)
        if code in (op.SETCC, op.SELECTCC, op.BRCC):
            holds = compare(detail, operands[0], operands[1])
            if code == op.SELECTCC:
                return z3.If(holds, operands[2], operands[3])
            return holds if code == op.BRCC else flag(holds, bits)
        if op.LOAD <= code <= op.UNALIGNED_STORE or code == op.ATOMIC:
            return self._access(code, bits, detail, operands)
        raise Undecidable(f"the prover does not know '{op.NAMES.get(code, code)}'")

    def _require(self, code: int, operands: Sequence[Term]) -> None:
        first, last = operands[0], operands[-1]
        if op.SHL <= code <= op.SRA:
            self.defined.append(z3.ULT(resized(last, max(last.size(), 16)), first.size()))
        elif op.SDIV <= code <= op.UREM:
            self.defined.append(last != 0)
            if code in (op.SDIV, op.SREM):
                self.defined.append(z3.Or(first != 1 << first.size() - 1, last != -1))

    def _link(self, code: int, operands: Sequence[Term]) -> Term:
        value, bits = operands[0], operands[0].size()
        if code in (op.ADDE, op.SUBE, op.SRLE):
            carry = self.carry
            if carry is None:
                raise Undecidable("no pattern gives the carry that it takes")
        else:
            carry = extract(value, bits - 1, 1) if code == op.SRAC else z3.BitVecVal(0, 1)
        if code >= op.SRLC:
            self.carry = extract(value, 0, 1)
            return extract(z3.Concat(carry, value), 1, bits)
        a, b, c = [resized(each, bits + 1) for each in (*operands, carry)]
        exact = a + b + c if code <= op.ADDE else a - b - c
        self.carry = extract(exact, bits, 1)
        return resized(exact, bits)

    def _access(self, code: int, bits: int, detail: int, operands: Sequence[Term]) -> Term:
        is_store = code in (op.STORE, op.UNALIGNED_STORE)
        address = operands[is_store]
        if code in (op.UNALIGNED_LOAD, op.UNALIGNED_STORE):
            width = operands[0].size() if is_store else bits
        else:
            width = op.atomic_bits(detail) if code == op.ATOMIC else detail
            units = max(width // self.before.memory.bits, 1)
            self.defined.append(address & (units & -units) - 1 == 0)
        if is_store:
            self.after.store(address, resized(operands[0], width), z3.BoolVal(True))
            return None
        old = self.before.load(address, width)
        if code == op.ATOMIC:
            self._update(op.ATOMIC_KINDS[detail & 15], address, old, operands[1:])
        return (
            self.widened(old, bits) if code == op.LOAD else resized(old, bits, code != op.ZEXTLOAD)
        )

    def _update(self, kind: str, address: Term, old: Term, operands: Sequence[Term]) -> None:
        given = [resized(each, old.size()) for each in operands]
        new = OPERATIONS[_UPDATES[kind]](old, given[0]) if kind in _UPDATES else given[-1]
        guard = z3.BoolVal(True)
        if kind == "cmp_swap":
            self.defined.append(operands[0] == resized(given[0], operands[0].size(), True))
            guard = old == given[0]
        self.after.store(address, ~new if kind == "load_nand" else new, guard)
