"""Advance pointers where accesses can do it along the way.

A loop's accesses are at offsets from a pointer, which steps once, at the end. An instruction that
accesses and advances wants the step beside it, and nothing to need the old pointer afterwards. So
the step is moved up to one access, or spread over all as after unrolling, whichever costs less, and
what follows is put in terms of the new pointer. `joint` then makes the instructions.
"""

from typing import final

from targetsmith.codegen.flow import Flow
from targetsmith.codegen.function import Function
from targetsmith.codegen.graph.node import PHI, Node
from targetsmith.codegen.graph.prune import prune
from targetsmith.codegen.graph.users import Use, Users, insert_before
from targetsmith.codegen.select.constants import constant_leaf
from targetsmith.codegen.select.joint import JointRules, is_access
from targetsmith.codegen.select.rules import CYCLE, IMPOSSIBLE
from targetsmith.target import operations as op


@final
class _Need:
    """A use of the pointer plus a constant."""

    def __init__(self, use: Use, offset: int) -> None:
        self.use = use
        self.offset = offset
        self.is_address = is_access(use.user.op) and use.index == len(use.user.args) - 1


@final
class _Plan:
    def __init__(self) -> None:
        self.steps: dict[_Need, int] = {}
        """The accesses that advance the pointer, and the offset that each leaves it at."""
        self.cost = 0


def step_pointers(function: Function, joint: JointRules) -> None:
    if op.LOAD in joint.anchors or op.STORE in joint.anchors:
        _Stepper(function, joint).run()


def _is_offset(node: Node) -> bool:
    return node.op == op.ADD and node.args[1].op == op.CONSTANT


def _plus(pointer: Node, offset: int) -> Node:
    if offset == 0:
        return pointer
    return Node(op.ADD, pointer.type, [pointer, constant_leaf(pointer.type, offset)])


@final
class _Stepper:
    def __init__(self, function: Function, joint: JointRules) -> None:
        self._function = function
        self._joint = joint
        self._flow = Flow(function)
        self._users = Users(function)
        self._inserted: dict[Node, list[Node]] = {}

    def run(self) -> None:
        pointers: dict[Node, int] = {}
        """For each, the last block in which an access could advance it."""
        for block in self._function.blocks:
            for node in block.nodes:
                if is_access(node.op) and self._joint.anchored_by(node):
                    address = node.args[-1]
                    pointers[address.args[0] if _is_offset(address) else address] = block.number
        for pointer, number in pointers.items():
            if not pointer.is_leaf() and not _is_offset(pointer):
                self._improve(pointer, number)
        if self._inserted:
            insert_before(self._function, self._inserted)
            prune(self._function)

    def _in_same_loop(self, first: int, second: int) -> bool:
        return self._flow.loops.innermost[first] is self._flow.loops.innermost[second]

    def _improve(self, pointer: Node, block: int) -> None:
        needs = [need for need in self._needs(pointer) if need.use.block >= block]
        if not self._in_same_loop(pointer.block, block):
            return
        if not all(self._flow.dominators.dominates(block, need.use.block) for need in needs):
            return
        plans = [self._plan(pointer, needs, block, spread) for spread in (False, True)]
        best = plans[plans[1].cost < plans[0].cost]
        if best.cost < self._cost_of_sums(needs, _Plan(), block):
            self._apply(pointer, needs, best)

    def _needs(self, pointer: Node) -> list[_Need]:
        """In order. An access's address comes after the value that it stores."""
        needs: list[_Need] = []
        for use in self._users.of(pointer):
            if _is_offset(use.user):
                needs += [_Need(each, use.user.args[1].value) for each in self._users.of(use.user)]
            else:
                needs.append(_Need(use, 0))
        return sorted(needs, key=lambda need: 2 * need.use.place + need.is_address)

    def _plan(self, pointer: Node, needs: list[_Need], block: int, spread: bool) -> _Plan:
        accesses = [need for need in needs if need.is_address and need.use.block == block]
        ends = [need.offset for need in needs if need.use.user.op == PHI and need.offset]
        ends = ends or [need.offset for need in needs if not need.is_address] or [0]
        plan, current = _Plan(), 0
        for index, need in enumerate(accesses):
            goal = accesses[index + 1].offset if spread and index + 1 < len(accesses) else ends[0]
            if need.offset != current:
                goal = need.offset if spread or need.offset == goal else current
            elif goal == 0:
                continue
            if goal != current:
                extra = self._extra_cost(need, pointer, need.offset - current, goal - current)
                if extra < CYCLE:
                    plan.steps[need] = current = goal
                    plan.cost += extra
        plan.cost += self._cost_of_sums(needs, plan, block)
        return plan

    def _extra_cost(self, need: _Need, pointer: Node, offset: int, step: int) -> int:
        """What it costs for an access at an offset from a pointer also to advance that."""
        user = need.use.user
        access = Node(user.op, user.type, [*user.args[:-1], _plus(pointer, offset)], user.detail)
        together = self._joint.cost_together(access, _plus(pointer, step))
        return together if together >= IMPOSSIBLE else together - self._joint.cost_apart(access)

    def _cost_of_sums(self, needs: list[_Need], plan: _Plan, block: int) -> int:
        """That of the additions, and copies, that are left in the loop."""
        sums: set[tuple[int, int]] = set()
        current = 0
        for need in needs:
            distance = need.offset - current
            if need in plan.steps:
                current = plan.steps[need]
            elif distance and self._in_same_loop(need.use.block, block):
                if not need.is_address or not self._joint.rules.is_near_offset(distance):
                    sums.add((current, distance))
        return CYCLE * len(sums)

    def _apply(self, pointer: Node, needs: list[_Need], plan: _Plan) -> None:
        current, has_stepped = 0, False
        sums: dict[tuple[int, int], Node] = {}
        for need in needs:
            use, distance = need.use, need.offset - current
            if need in plan.steps:
                stepped = self._insert(pointer, plan.steps[need] - current, use)
                use.user.args[use.index] = stepped if distance else pointer
                pointer, current, has_stepped = stepped, plan.steps[need], True
                sums.clear()
            elif has_stepped:
                if (use.block, distance) not in sums:
                    sums[use.block, distance] = self._insert(pointer, distance, use)
                use.user.args[use.index] = sums[use.block, distance]

    def _insert(self, pointer: Node, offset: int, use: Use) -> Node:
        node = _plus(pointer, offset)
        if offset:
            self._function.numbered(node)
            is_phi = use.user.op == PHI
            before = self._function.blocks[use.block].exit if is_phi else use.user
            self._inserted.setdefault(before, []).append(node)
        return node
