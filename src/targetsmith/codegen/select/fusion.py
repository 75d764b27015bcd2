"""Match the patterns that selection would miss, and fix each as a FUSED node.

Selection sees a legal graph. By then an operation that the CPU has only within a larger pattern is
expanded, and a sum of a narrow type may have become another operation. So values are matched
before legalization, with the help of `spellings`. Branches wait until just before selection,
unless their conditions hold such an operation.

A match is taken if it costs less than the nodes that it makes dead, and if selection would not
find it, or a better one, by itself. Users come before what they use, so the largest tree wins.
"""

from typing import Final, final

from targetsmith.codegen.function import Block, Function
from targetsmith.codegen.graph.builder import Builder, Policy
from targetsmith.codegen.graph.node import FUSED, PHI, Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.graph.users import insert_before
from targetsmith.codegen.legalize.planner import Planner
from targetsmith.codegen.select.joint import slot_arguments
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE, Rule, Rules
from targetsmith.codegen.select.shapes import Shape
from targetsmith.codegen.select.spellings import SPELT_AS, Speller, is_draft, is_extension
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_VARIABLE
from targetsmith.target.selection import Match
from targetsmith.target.types import VOID, bit_width

CONSTANT_COST: Final = CYCLE // 2
"""Of a constant in a register: an instruction, or in a loop only the register."""
INVERSION_COST: Final = CYCLE // 4
"""Of a branch on the opposite condition, which may leave block layout no choice."""


@final
class Fusible:
    """The patterns that are worth trying here, by the operation of the node that they may match."""

    def __init__(self, rules: Rules) -> None:
        self.values: dict[int, list[int]] = {}
        self.branches: dict[int, list[int]] = {}
        """By the kind of comparison, if selection may miss a branch of that kind."""
        self.early_branches: list[int] = []
        by_root: dict[int, list[int]] = {}
        for number, pattern in enumerate(rules.patterns):
            root = pattern.roots[0]
            is_early = not rules.unit_shift or not _accesses(root)  # addresses count bytes yet
            if root.operation == op.BRCC and is_early and _lacks_an_operand(rules, root):
                self.early_branches.append(number)
            if root.operation == op.BRCC:
                self.branches.setdefault(_kind(root.detail), []).append(number)
            elif len(pattern.roots) == 1 and pattern.steps and is_early:
                if _may_be_missed(rules, root):
                    by_root.setdefault(root.operation % op.NARROW, []).append(number)
        for kind, group in list(self.branches.items()):
            tests = [rules.patterns[number].roots[0] for number in group]
            if not any(
                _may_be_missed(rules, test) or _lacks_opposite(test, tests) for test in tests
            ):
                del self.branches[kind]
        for code in range(op.ADD, op.STORE + 1):
            roots = {code, *SPELT_AS.get(code, ())}
            if code == op.LOAD:
                roots |= {op.SEXTLOAD, op.ZEXTLOAD}
            numbers = sorted([number for each in roots for number in by_root.get(each, [])])
            if numbers:
                self.values[code] = numbers


def _accesses(match: Match) -> bool:
    is_symbolic = op.SYMBOL <= match.operation <= op.FRAME
    is_access = op.LOAD <= match.operation <= op.UNALIGNED_STORE
    return is_symbolic or is_access or any(_accesses(child) for child in match.children)


def _has_narrow_index(root: Shape) -> bool:
    """Whether this is an access that extends an index, which a constant need not be put in."""
    if not op.LOAD <= root.op <= op.STORE or root.children[-1].op != op.ADD:
        return False
    return any(each.op == op.ZEXT or each.op == op.SEXT for each in root.children[-1].children)


def _kind(condition: int) -> int:
    """Conditions of one kind can be spelt as each other."""
    is_equality = condition == op.EQ or condition == op.NE
    return op.EQ if is_equality else condition & (op.UNSIGNED | op.FLOAT)


def _may_be_missed(rules: Rules, root: Match) -> bool:
    code, children = root.operation % op.NARROW, root.children
    if op.LOAD <= code <= op.STORE or op.FADD <= code <= op.FCLASS:
        return _lacks_an_operand(rules, root)
    if (not op.ADD <= code < op.LOAD and code != op.BRCC) or op.ADDC <= code <= op.SRLE:
        return False
    if any(child.children for child in children):
        return True
    if len(children) < 2 or children[1].operation != op.CONSTANT:
        return False
    if code == op.SETCC or code == op.SELECTCC or code == op.BRCC:
        return root.detail & 7 in (op.GT, op.LE) and children[1].value != 0
    return code == op.SUB


def _lacks_opposite(test: Match, others: list[Match]) -> bool:
    """Whether this is a branch on a constant, and none is on the opposite condition."""
    if test.children[1].operation != op.CONSTANT:
        return False
    return test._replace(detail=op.inverted(test.detail)) not in others


def _lacks_an_operand(rules: Rules, match: Match) -> bool:
    """Whether there is an operation below the root that is not native."""
    for child in match.children:
        if child.children:
            is_native = rules.has(child.operation, child.type, child.children[0].type, child.detail)
            if not is_native or _lacks_an_operand(rules, child):
                return True
    return False


@final
class _Candidate:
    """A pattern that matches a node. `spelt` is that node as the pattern writes it."""

    def __init__(self, number: int, spelt: Node, args: list[Node], speller: Speller) -> None:
        self.number = number
        self.spelt = spelt
        self.args = args
        self.is_missed = speller.departs
        self.is_inverted = speller.is_inverted
        self.loads = speller.loads
        self.dead: list[Node] = []


def fuse_values(function: Function, planner: Planner, fusible: Fusible) -> None:
    fuser = _Fuser(function, planner, is_legal=False)
    for block in function.blocks:
        for node in block.nodes:
            if node.op in fusible.values and (node.op == op.STORE or not node.has_effect):
                fuser.consider(block, node, fusible.values[node.op])
        if fusible.early_branches and block.exit.op == op.BRCC:
            fuser.consider(block, block.exit, fusible.early_branches)
    fuser.finish()


def fuse_branches(function: Function, planner: Planner, fusible: Fusible) -> None:
    if fusible.branches:
        fuser = _Fuser(function, planner, is_legal=True)
        for block in function.blocks:
            exit = block.exit
            if exit.op == op.BRCC:
                fuser.consider(block, exit, fusible.branches.get(_kind(exit.detail), []))
        fuser.finish()


@final
class _Fuser:
    def __init__(self, function: Function, planner: Planner, is_legal: bool) -> None:
        self._function = function
        self._is_legal = is_legal
        """If so, a node's candidates include all that selection could choose."""
        self._planner = planner
        self._rules = planner.rules
        self._b = Builder(function, planner.rules, Policy())
        self._speller = Speller(self._b)
        self._slots: dict[int, Node] = {}
        self._found: list[tuple[Block, Node, list[_Candidate]]] = []
        self._is_needed = False
        self._inserted: dict[Node, list[Node]] = {}
        self._places: dict[Node, int] = {}
        """For each load, how many effects come before it in the function. Likewise for roots."""

    # Matching

    def consider(self, block: Block, node: Node, numbers: list[int]) -> None:
        numbers = [each for each in numbers if _may_match(self._rules.rule(each).root, node)]
        if node.op == op.BRCC and all(_is_plain(self._rules.rule(each)) for each in numbers):
            return
        candidates: list[_Candidate] = []
        for number in numbers:
            candidate = self._attempt(number, node, op.SEXT)
            if candidate is None and node.type < self._rules.rule(number).root.type:
                candidate = self._attempt(number, node, op.ANYEXT)
            if candidate is not None and not (candidate.is_inverted and _ends_a_loop(block)):
                candidates.append(candidate)
                self._is_needed = self._is_needed or candidate.is_missed
        if candidates:
            self._found.append((block, node, candidates))

    def _attempt(self, number: int, node: Node, extension: int) -> _Candidate | None:
        rule, speller = self._rules.rule(number), self._speller
        type, root = rule.root.type, node
        if node.type != type:
            if node.type <= 0 or self._rules.registers.container(node.type) != type:
                return None
            root = speller.extended(extension, node, type)
        if _has_narrow_index(rule.root) and self._has_near_offset(node):
            return None
        speller.start()
        self._slots.clear()
        spelt = None if rule.needs_destination else self._match(rule.root, root, bit_width(type))
        if spelt is None:
            return None
        args = slot_arguments(rule, self._slots)
        if self._is_legal and any(is_draft(arg) for arg in args):
            return None  # it is too late to make them legal
        return _Candidate(number, spelt, args, speller)

    def _has_near_offset(self, access: Node) -> bool:
        address = access.args[-1]
        is_constant = address.op == op.ADD and address.args[1].op == op.CONSTANT
        return is_constant and self._rules.is_near_offset(address.args[1].value)

    def _match(self, shape: Shape, node: Node, bits: int) -> Node | None:
        """The node as the shape spells it, if it matches in its low `bits`."""
        if shape.op <= op.UNDEF:
            is_alike = node.type == shape.type and shape.matches_leaf(node)
            return node if is_alike and self._bind(shape, node) else None
        if node.type != shape.type:
            return None
        spelt = self._speller.spell(node, shape, bits)
        serves = spelt.op == op.LOAD and op.LOAD < shape.op <= op.ZEXTLOAD
        if (spelt.op != shape.op and not serves) or spelt.detail != shape.detail:
            return None
        for index in range(len(shape.children) - 1, -1, -1):
            arg = spelt.args[index]
            if self._match(shape.children[index], arg, _bits_read(spelt, arg)) is None:
                return None
        if spelt.op != op.BRCC and self._planner.direct_cost(spelt) >= IMPOSSIBLE:
            self._speller.departs = True
        return spelt if self._bind(shape, node) else None

    def _bind(self, shape: Shape, node: Node) -> bool:
        if shape.slot < 0:
            return True
        other = self._slots.setdefault(shape.slot, node)
        if other is node:
            return True
        if not is_extension(node) or not is_extension(other) or node.args[0] is not other.args[0]:
            return False
        if other.op == op.ANYEXT:
            self._slots[shape.slot] = node
        return node.op == other.op or node.op == op.ANYEXT or other.op == op.ANYEXT

    # Choosing

    def finish(self) -> None:
        if not self._is_needed:
            return
        function = self._function
        prune(function)
        self._count_effects()
        covered: set[Node] = set()
        for block, node, candidates in reversed(self._found):
            if node in self._places and node not in covered:
                best = self._best(block, node, candidates)
                if best is not None:
                    covered.update(best.dead)
                    if best.is_missed:
                        self._fuse(block, node, best)
        insert_before(function, self._inserted)
        prune(function)

    def _count_effects(self) -> None:
        count = 0
        for block in self._function.blocks:
            for node in [*block.nodes, block.exit]:
                self._places[node] = count
                count += node.has_effect

    def _best(self, block: Block, node: Node, candidates: list[_Candidate]) -> _Candidate | None:
        best: _Candidate | None = None
        most = -IMPOSSIBLE if self._is_legal else 0
        for candidate in candidates:
            candidate.dead = _dead_nodes(node, block, candidate.args)
            if all(self._can_move(load, node, candidate) for load in candidate.loads):
                gain = self._gain(node, candidate)
                if gain > most or (gain == most and not candidate.is_missed):
                    best, most = candidate, gain
        return best

    def _can_move(self, load: Node, root: Node, candidate: _Candidate) -> bool:
        is_alone = load in candidate.dead and not load.has_effect
        return is_alone and self._places[load] == self._places[root]

    def _gain(self, node: Node, candidate: _Candidate) -> int:
        rule = self._rules.rule(candidate.number)
        gain = sum([CYCLE if each.op == op.BRCC else self._cost(each) for each in candidate.dead])
        gain -= rule.cost + INVERSION_COST * candidate.is_inverted
        operands = _in_registers(rule, candidate.args)
        for arg in operands:
            if arg.op == op.CONSTANT:
                gain -= self._constant_cost(arg)
            elif is_draft(arg):
                gain -= self._cost(arg)
                operands += [each for each in arg.args if is_draft(each)]
        return gain

    def _cost(self, node: Node) -> int:
        """About what a node will cost once it is legal."""
        rules, code, source = self._rules, node.op, node.args[0]
        if code == op.TRUNC or code == op.ANYEXT:
            return 0
        if is_extension(node) and not rules.registers.holds(source.type):
            if source.op == op.LOAD or (code == op.SEXT and source.type in rules.narrow_widths):
                return 0
        widen = rules.registers.container
        if not is_extension(node) and source.type > 0 and node.type >= 0:
            args = [self._speller.extended(op.SEXT, arg, widen(arg.type)) for arg in node.args]
            node = Node(code, node.type and widen(node.type), args, node.detail)
        cost = self._planner.direct_cost(node)
        if cost >= IMPOSSIBLE:
            return self._planner.plan(node).cost
        last = node.args[-1]
        if last.op == op.CONSTANT and not rules.takes_immediate(node, cost):
            cost += self._constant_cost(last)
        return cost

    def _constant_cost(self, constant: Node) -> int:
        return 0 if constant.value in self._rules.registers.constants.values() else CONSTANT_COST

    # Replacing

    def _fuse(self, block: Block, node: Node, candidate: _Candidate) -> None:
        b, spelt = self._b, candidate.spelt
        b.enter(Block(block.number))
        self._inserted[node] = b.block.nodes
        args = [self._placed(arg) for arg in candidate.args]
        if node.op == op.BRCC:
            node.op, node.args, node.detail, node.value = FUSED, args, 0, candidate.number
            if candidate.is_inverted:
                block.successors.reverse()
                block.chances.reverse()
            return
        has_effect = spelt.type == VOID or bool(candidate.loads)
        fused = b.fused(candidate.number, spelt.type, args, has_effect)
        if spelt.op != op.LOAD:
            fused.ones, fused.width = spelt.ones, spelt.width
        node.replacement = b.convert(op.TRUNC, fused, node.type)

    def _placed(self, node: Node) -> Node:
        if not is_draft(node):
            return node
        return self._b.place(
            Node(node.op, node.type, [self._placed(arg) for arg in node.args], node.detail)
        )


def _may_match(shape: Shape, node: Node) -> bool:
    """A quick look at the arguments, which rules out most patterns."""
    code, is_same = node.op, shape.op == node.op
    if code <= op.SRA and shape.op == op.SELECTCC:
        return any(arg.op == op.SELECTCC for arg in node.args)
    if op.SMIN <= code <= op.USUBSAT or (code > op.SRA and not is_same):
        return True
    for index in range(2 if code == op.SELECTCC else len(shape.children)):
        wanted, arg = shape.children[index], node.args[index]
        if wanted.op == op.CONSTANT:
            is_final = is_same and code <= op.SRA and arg.type == wanted.type
            if arg.op != op.CONSTANT or (is_final and not wanted.accepts(arg.value)):
                return False
        elif op.ADD <= wanted.op < op.SEXT_INREG and arg.op != wanted.op and arg.op != op.CONSTANT:
            if not is_extension(arg) and arg.op != op.TRUNC:
                if wanted.op not in SPELT_AS.get(arg.op, ()):
                    return False
    return True


def _is_plain(rule: Rule) -> bool:
    return all(child.op == op.VALUE for child in rule.root.children)


def _ends_a_loop(block: Block) -> bool:
    return any(successor.number <= block.number for successor in block.successors)


def _bits_read(node: Node, arg: Node) -> int:
    mask = node.args[-1]
    if node.op == op.AND and mask.op == op.CONSTANT and mask.value > 0 and arg is not mask:
        return mask.value.bit_length()
    return node.type if node.op == op.TRUNC else bit_width(arg.type)


def _in_registers(rule: Rule, args: list[Node]) -> list[Node]:
    uses = [use for emission in rule.emissions for use in emission.uses]
    return [args[use.value] for use in uses if use.source == FROM_VARIABLE]


def _dead_nodes(root: Node, block: Block, args: list[Node]) -> list[Node]:
    """The root, and what only it needs in its block, once these arguments stand for its own."""
    kept = args.copy()
    for node in kept:
        if is_draft(node):
            kept += node.args
    dead = [root]
    uses: dict[Node, int] = {}
    for node in dead:
        for arg in node.args:
            uses[arg] = uses.get(arg, 0) + 1
            if uses[arg] == arg.uses and arg.block == block.number and arg not in kept:
                if arg.args and arg.op < PHI and not arg.has_effect:
                    dead.append(arg)
    return dead
