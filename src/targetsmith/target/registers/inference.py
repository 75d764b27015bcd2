"""Close the register classes under intersection and sub-register constraints, as LLVM needs.

For every class there must be one for its members that have a given index, for its intersection
with any other, and for its members whose part at an index lies in another class. New classes join
the work list. A class is named after the first way in which it was found, so the order of the
search shows in LLVM's tables. Members are bit sets; the cost is classes squared times indices.
"""

from __future__ import annotations

from typing import Final, final

from targetsmith.support.errors import InputError, Place
from targetsmith.target.registers.bank import RegisterBank
from targetsmith.target.registers.classes import RegisterClass, Sizes
from targetsmith.target.registers.parts import (
    Register,
    SubRegisterIndex,
    index_number,
    mask_of,
    set_bits,
)

MAX_CLASSES: Final = 8_000


@final
class ClassNode:
    """A class, and its relations to the others."""

    def __init__(self, register_class: RegisterClass) -> None:
        self.register_class = register_class
        self.name = register_class.name
        self.mask = register_class.mask
        self.count = len(register_class.members)
        self.sizes: Sizes = register_class.sizes[0]
        self.is_artificial = register_class.is_artificial
        self.number = 0
        self.subclasses: list[ClassNode] = []
        """Itself among them."""
        self.superclasses: list[ClassNode] = []
        self.with_index: dict[SubRegisterIndex, ClassNode] = {}
        """Its largest subclass whose members all have an index."""
        self.wholes: dict[SubRegisterIndex, dict[ClassNode, None]] = {}
        """The classes whose members all have their part at an index in this one."""
        self.constraint: tuple[SubRegisterIndex, ClassNode] | None = None
        """For one that was found as `with_INDEX_in_CLASS`, these two."""

    def includes(self, other: ClassNode) -> bool:
        """Whether a member of the other can always stand for one of this, in a spill slot too."""
        own, others = self.sizes, other.sizes
        return (
            other.mask & self.mask == other.mask
            and own.register <= others.register
            and own.spill <= others.spill
            and own.spill_alignment != 0
            and others.spill_alignment % own.spill_alignment == 0
        )


def _rank(node: ClassNode) -> tuple[Sizes, int, str]:
    return node.sizes, -node.count, node.name


def _spill(node: ClassNode) -> tuple[int, int]:
    return node.sizes.spill, node.sizes.spill_alignment


@final
class ClassGraph:
    """All classes, declared and inferred, in LLVM's order: each before its subclasses."""

    def __init__(self, bank: RegisterBank) -> None:
        self.bank = bank
        self.nodes = [ClassNode(each) for each in bank.classes]
        self._by_content: dict[tuple[int, Sizes], ClassNode] = {}
        for node in self.nodes:
            if not node.is_artificial:
                self._by_content.setdefault((node.mask, node.sizes), node)
        self._composites = bank.structure.naming_composites
        self._outermost_first = self._order_indices()
        self._infer()
        self._close_wholes()
        self.nodes.sort(key=_rank)
        for number, node in enumerate(self.nodes):
            node.number = number
        self._relate()
        for node in self.nodes:
            if node.register_class.is_inferred:
                _take_properties(node)

    def _order_indices(self) -> list[SubRegisterIndex]:
        """Each index before its composites, and otherwise by number."""
        finished: list[SubRegisterIndex] = []
        seen: set[SubRegisterIndex] = set()
        stack = [(index, False) for index in self.bank.indices]
        while stack:
            index, is_done = stack.pop()
            if is_done:
                finished.append(index)
            elif index not in seen:
                seen.add(index)
                stack.append((index, True))
                composites = self._composites[index]
                inner = sorted(composites, key=index_number)
                stack += [(composites[each], False) for each in inner]
        return finished[::-1]

    def _infer(self) -> None:
        nodes = self.nodes
        round_end = len(nodes) - 1
        for position, node in enumerate(nodes):
            if node.is_artificial:
                continue
            self._split_by_index(node)
            self._intersect(node)
            self._split_by_part(node, 0)
            if position == round_end:  # the old classes have yet to meet the new ones
                round_end = len(nodes) - 1
                for old in nodes[: position + 1]:
                    self._split_by_part(old, position + 1)

    def _subclass(self, parent: ClassNode, mask: int, name: str) -> ClassNode:
        node = self._by_content.get((mask, parent.sizes))
        if node is None:
            if len(self.nodes) >= MAX_CLASSES:
                message = f"the register classes imply more than {MAX_CLASSES:,} others"
                raise InputError(message, Place(self.bank.records.path))
            model = parent.register_class
            members = [self.bank.registers[number - 1] for number in set_bits(mask)]
            inferred = RegisterClass(name, model.record, members)
            inferred.is_inferred = True
            inferred.sizes, inferred.sizes_vary = model.sizes, model.sizes_vary
            inferred.types = model.types
            node = self._by_content[mask, parent.sizes] = ClassNode(inferred)
            self.nodes.append(node)
        return node

    def _split_by_index(self, node: ClassNode) -> None:
        holders: dict[SubRegisterIndex, list[int]] = {}
        for member in node.register_class.members:
            if not member.is_artificial:
                for index in member.parts:
                    holders.setdefault(index, []).append(member.number)
        for index in sorted(holders, key=index_number):
            if len(holders[index]) == node.count:
                node.with_index[index] = node
            elif not index.is_artificial:
                name = f"{node.name}_with_{index.name}"
                node.with_index[index] = self._subclass(node, mask_of(holders[index]), name)

    def _intersect(self, node: ClassNode) -> None:
        for other in self.nodes.copy():
            shared = node.mask & other.mask
            if shared and other is not node:
                first, second = (other, node) if _spill(other) > _spill(node) else (node, other)
                self._subclass(first, shared, f"{first.name}_and_{second.name}")

    def _split_by_part(self, node: ClassNode, first_candidate: int) -> None:
        implied: set[SubRegisterIndex] = set()
        for index in self._outermost_first:
            if node.with_index.get(index) is node and index not in implied:
                if self._match_parts(node, index, self.nodes[first_candidate:]):
                    implied.update(self._composites[index].values())

    def _match_parts(
        self, node: ClassNode, index: SubRegisterIndex, candidates: list[ClassNode]
    ) -> bool:
        """Whether some candidate holds all the parts at this index."""
        owners: dict[int, list[int]] = {}
        for member in node.register_class.members:
            owners.setdefault(member.parts[index].number, []).append(member.number)
        parts = mask_of(list(owners))
        tried: set[int] = set()
        is_held = False
        for candidate in candidates:
            shared = parts & candidate.mask
            if not shared or candidate.is_artificial:
                continue
            if shared == parts:
                candidate.wholes.setdefault(index, {})[node] = None
                is_held = True
            elif shared not in tried:
                tried.add(shared)
                mask = mask_of([owner for part in set_bits(shared) for owner in owners[part]])
                if (mask, node.sizes) not in self._by_content:
                    self._constrain(node, mask, index, candidate)
        return is_held

    def _constrain(
        self, node: ClassNode, mask: int, index: SubRegisterIndex, holder: ClassNode
    ) -> None:
        if holder.constraint is not None and holder.constraint[0] in self._composites[index]:
            index, holder = self._composites[index][holder.constraint[0]], holder.constraint[1]
        name = f"{node.name}_with_{index.name}_in_{holder.name}"
        self._subclass(node, mask, name).constraint = index, holder

    def _close_wholes(self) -> None:
        """A whole of a whole is a whole, at the composite index."""
        for inner in self._outermost_first:
            for node in self.nodes:
                for middle in list(node.wholes.get(inner, {})):
                    for outer, wholes in list(middle.wholes.items()):
                        composite = self._composites[outer].get(inner)
                        if composite is not None:
                            node.wholes.setdefault(composite, {}).update(wholes)

    def _relate(self) -> None:
        """A class's subclasses come after it, but for its equals just before."""
        for node in self.nodes:
            node.subclasses = [node]
            if not node.is_artificial:
                first = node.number
                while first and node.includes(self.nodes[first - 1]):
                    first -= 1
                node.subclasses = [
                    other for other in self.nodes[first:] if other is node or node.includes(other)
                ]
            for other in node.subclasses:
                if other is not node:
                    other.superclasses.append(node)

    def part_classes(self, index: SubRegisterIndex) -> list[ClassNode | None]:
        """For each class, the one that best fits its members' parts at an index."""
        holders: dict[ClassNode, list[ClassNode]] = {}
        for node in sorted(self.nodes, key=_largest_first):
            for whole in node.wholes.get(index, {}):
                holders.setdefault(whole, []).append(node)
        return [_part_class(node, index, holders) for node in self.nodes]


def _largest_first(node: ClassNode) -> int:
    return -node.count


def _by_size(nodes: list[ClassNode], favourite: ClassNode) -> list[ClassNode]:
    if favourite in nodes:
        nodes = [favourite] + [node for node in nodes if node is not favourite]
    return sorted(nodes, key=_largest_first)


def _part_class(
    node: ClassNode, index: SubRegisterIndex, holders: dict[ClassNode, list[ClassNode]]
) -> ClassNode | None:
    """Of the largest subclass that has holders, the largest holder with no registers to spare."""
    supporting = node.with_index.get(index)
    if supporting is None:
        return None
    for whole in _by_size(supporting.subclasses, node):
        if whole in holders:
            candidates = _by_size(holders[whole], node)
            return next((each for each in candidates if each.count <= whole.count), candidates[-1])
    return None


def _take_properties(node: ClassNode) -> None:
    """An inferred class is like its smallest superclass; an allocatable one if there is any."""
    supers = [each.register_class for each in node.superclasses]
    if not supers:
        return
    model = ([each for each in supers if each.is_allocatable] or supers)[-1]
    inferred = node.register_class
    inferred.record, inferred.types = model.record, model.types
    members = set(inferred.members)
    orders: list[list[Register]] = [
        [register for register in order if register in members]
        for order in [model.members, *model.alternative_orders]
    ]
    inferred.members, inferred.alternative_orders = orders[0], orders[1:]
