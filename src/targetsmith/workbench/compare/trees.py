"""What a chain computes, as a tree of pattern nodes.

An instruction is lifted by reading a pattern backwards: one that yields just this instruction says
what it computes, in the very terms that selection matches. Sequences that stand for an operation
which the CPU lacks, such as a rotation, are folded back into it.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Final, NamedTuple, final

from targetsmith.target import operations as op
from targetsmith.target.model import FROM_VARIABLE, NONE, Instruction
from targetsmith.target.selection import Match, Pattern
from targetsmith.target.target import Target
from targetsmith.target.types import is_vector, signed

IMMEDIATE: Final = -1
"""The operation of a leaf that stands for any of several constants."""
ACCESSES: Final = (op.LOAD, op.SEXTLOAD, op.ZEXTLOAD, op.STORE)
_CONDITIONAL: Final = (op.SETCC, op.SELECTCC, op.BRCC)
_WITHOUT_CARRY: Final = {op.ADDC: op.ADD, op.SUBC: op.SUB, op.SRLC: op.SRL, op.SRAC: op.SRA}
_LIFTED: Final = frozenset(
    [*range(op.ADD, op.USUBSAT + 1), *range(op.FSHL, op.SEXT_INREG + 1), *_WITHOUT_CARRY]
) | {*range(op.FADD, op.FMAXNUM + 1), *_CONDITIONAL, *ACCESSES}


class Tree(NamedTuple):
    operation: int
    type: int
    detail: int = 0
    """As in `operations`. For a leaf: the constant, or which value or immediate it is."""
    children: tuple["Tree", ...] = ()

    def nodes(self) -> Iterator["Tree"]:
        """Operands before their operation."""
        for child in self.children:
            yield from child.nodes()
        yield self

    def leaves(self, operation: int) -> list["Tree"]:
        return [node for node in self.nodes() if node.operation == operation]

    def rewritten(self, change: Callable[["Tree"], "Tree"]) -> "Tree":
        """With each node changed, in the order of `nodes`."""
        if not self.children:
            return change(self)
        children = tuple([child.rewritten(change) for child in self.children])
        return change(Tree(self.operation, self.type, self.detail, children))

    def without(self, *operations: int) -> "Tree":
        """With nothing to tell these kinds of leaves apart."""
        return self.rewritten(lambda n: n._replace(detail=0) if n.operation in operations else n)


def constant(type: int, value: int) -> Tree:
    return Tree(op.CONSTANT, type, signed(value, type))


@final
class Lifter:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._patterns: dict[int, list[Pattern]] = {}
        for pattern in sorted(filter(_is_liftable, target.selection.patterns), key=_preference):
            self._patterns.setdefault(pattern.steps[0].instruction, []).append(pattern)

    def lift(
        self, instruction: Instruction, operands: list[int], values: Mapping[int, int]
    ) -> Tree | None:
        """`values` numbers what the registers hold."""
        inputs = operands[instruction.output_count :]
        for pattern in self._patterns.get(instruction.number, []):
            slots: dict[int, int] = {}
            if all(
                given == (slots.setdefault(value, given) if source == FROM_VARIABLE else value)
                for (source, value, _), given in zip(
                    pattern.steps[0].arguments, inputs, strict=True
                )
            ):
                return self._tree(pattern.roots[0], slots, values).rewritten(_simplified)
        return None

    def _tree(self, match: Match, slots: dict[int, int], values: Mapping[int, int]) -> Tree:
        code, type = match.operation, match.type
        if code == op.CONSTANT:
            return constant(type, slots.get(match.slot, match.value or 0))
        if code == op.VALUE:
            fixed = self._target.registers[slots[match.slot]].constant
            if fixed is not None and type > 0:
                return constant(type, fixed)
            return Tree(op.VALUE, type, values[slots[match.slot]])
        children = tuple([self._tree(child, slots, values) for child in match.children])
        if code in (op.SRLC, op.SRAC):
            children += (constant(type, 1),)
        return Tree(_WITHOUT_CARRY.get(code, code), type, match.detail, children)


def _matches(root: Match) -> list[Match]:
    found = [root]
    for match in found:
        found += match.children
    return found


def _is_liftable(pattern: Pattern) -> bool:
    if len(pattern.roots) != 1 or len(pattern.steps) != 1 or pattern.halves:
        return False
    arguments = pattern.steps[0].arguments
    given = {each.value for each in arguments if each.source == FROM_VARIABLE} - {NONE}
    for match in _matches(pattern.roots[0]):
        code = match.operation % op.NARROW
        if code in (op.VALUE, op.CONSTANT):
            is_known = match.slot in given or (code == op.CONSTANT and match.value is not None)
        else:
            is_known = code in _LIFTED and not (code in _CONDITIONAL and match.detail & op.FLOAT)
        if not is_known or is_vector(match.type) or (code == op.CONSTANT and match.type <= 0):
            return False
    return not any(each.transforms for each in arguments)


def _preference(pattern: Pattern) -> tuple[int, int]:
    """A special case of an instruction comes before its general one."""
    variables = {each.value for each in pattern.steps[0].arguments if each.source == FROM_VARIABLE}
    return len(variables), len(_matches(pattern.roots[0]))


def canonical(tree: Tree) -> Tree:
    """The form in which chains that compute alike are equal. Values count from 0."""
    numbers: dict[int, int] = {}

    def renumbered(node: Tree) -> Tree:
        if node.operation != op.VALUE:
            return node
        return node._replace(detail=numbers.setdefault(node.detail, len(numbers)))

    return tree.rewritten(_simplified).rewritten(renumbered)


def _order(tree: Tree) -> tuple[bool, bool, Tree]:
    return tree.operation == op.CONSTANT, not tree.children, tree.without(op.VALUE, op.CONSTANT)


def _simplified(tree: Tree) -> Tree:
    """Its children already are."""
    code, type, detail, children = tree
    if len(children) != 2:
        return tree
    if code in op.COMMUTATIVE:
        children = tuple(sorted(children, key=_order))
    elif code in (op.SETCC, op.BRCC) and children[0].operation == op.CONSTANT:
        children, detail = children[::-1], op.swapped(detail)
    left, right = children
    if code in (op.ADD, op.OR, op.XOR) and right == constant(type, 0):
        return left
    if code == op.OR and left == right:
        return left
    if code == op.ADD and left == right:
        code, right = op.SHL, constant(type, 1)
    tree = Tree(code, type, detail, (left, right))
    return _of_two_shifts(tree) or _rotation(tree) or _absolute(tree) or tree


def _shift(tree: Tree, code: int) -> int | None:
    """The amount, if this is such a shift by a constant."""
    is_shift = tree.operation == code and tree.children[1].operation == op.CONSTANT
    return tree.children[1].detail if is_shift else None


def _of_two_shifts(tree: Tree) -> Tree | None:
    code, type, _, (inner, _) = tree
    outward = _shift(tree, code) if code in (op.SHL, op.SRL, op.SRA) else None
    if outward is None or not inner.children:
        return None
    source, before = inner.children[0], _shift(inner, code)
    if before is not None and before + outward < type:
        return Tree(code, type, 0, (source, constant(type, before + outward)))
    if code == op.SRL and _shift(inner, op.SHL) == outward:
        return Tree(op.AND, type, 0, (source, constant(type, (1 << type - outward) - 1)))
    if code == op.SRA and _shift(inner, op.SHL) == outward and type - outward in (8, 16, 32):
        return Tree(op.SEXT_INREG, type, type - outward, (source,))
    return None


def _rotation(tree: Tree) -> Tree | None:
    code, type, _, (left, right) = tree
    narrow, bits = _width_of(left)
    up, down = _shift(left, narrow + op.SHL), _shift(right, narrow + op.SRL)
    if code != op.OR or up is None or down is None or left.children[0] != right.children[0]:
        return None
    return Tree(narrow + op.ROTL, type, left.detail, left.children) if up + down == bits else None


def _absolute(tree: Tree) -> Tree | None:
    """(x ^ sign) - sign, or (x + sign) ^ sign."""
    code, children = tree.operation % op.NARROW, tree.children
    for inner, sign in (children, children[::-1])[: 1 + (code == op.XOR)]:
        narrow, bits = _width_of(sign)
        steps = (tree.operation, inner.operation)
        if steps in ((narrow + op.SUB, op.XOR), (op.XOR, narrow + op.ADD)):
            if _shift(sign, narrow + op.SRA) == bits - 1:
                if {*inner.children} == {sign, sign.children[0]}:
                    return Tree(narrow + op.ABS, tree.type, sign.detail, sign.children[:1])
    return None


def _width_of(tree: Tree) -> tuple[int, int]:
    """NARROW if the operation is, and the bits that it works on."""
    return (op.NARROW, tree.detail) if tree.operation >= op.NARROW else (0, tree.type)
