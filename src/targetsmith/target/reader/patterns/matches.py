"""The trees that a pattern matches, as nodes of our operations with their types still variables.

LLVM's several spellings of a comparison become one here. What needs the types is left to `forms`.
"""

import re
from typing import Final, final

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target.model import NONE
from targetsmith.target.reader import nodes
from targetsmith.target.reader.description import Description
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.patterns.inference import FLOATS, INTEGERS, Typing, Variable
from targetsmith.target.reader.trees import Tree
from targetsmith.target.types import VOID, is_vector

_ONE_USE: Final = re.compile(r"\s*return\s+(N->|Op\.|SDValue\(N, ?0\)\.)hasOneUse\(\);\s*")
_COUNTS: Final = {
    op.FSHL: 3, op.FSHR: 3, op.FMA: 3, op.ABS: 1, op.BSWAP: 1, op.BITREVERSE: 1, op.CTLZ: 1,
    op.CTTZ: 1, op.CTPOP: 1, op.FNEG: 1, op.FABS: 1, op.FSQRT: 1, op.SETCC: 3, op.SELECTCC: 5,
    nodes.SELECT: 3, op.LOAD: 1, op.CALL: 1, op.TAIL_CALL: 1, op.BRIND: 1, op.BR: 1, op.BRCC: 4,
    op.TRAP: 0, op.RETURN: 0, nodes.RELATIVE_SYMBOL: 0,
    **dict.fromkeys(range(op.CONSTANT, op.FRAME + 1), 0),
    op.UNALIGNED_LOAD: 1, op.UNDEF: 0, nodes.LABEL: 0,
    **dict.fromkeys(range(op.SEXT, op.FP_TO_UINT + 1), 1),
    op.SRLC: 1, op.SRAC: 1, op.SRLE: 1, op.FINTEGRAL: 1, op.FCLASS: 1, op.READ_STATE: 1,
}  # fmt: skip
"""Operands as LLVM writes them, where that is not two."""


@final
class Node:
    def __init__(self, operation: int, type: Variable | None, children: list["Node"]) -> None:
        self.operation = operation
        self.type = type
        self.children = children
        self.detail = 0
        self.condition: Record | None = None
        self.slot = NONE
        self.value: int | None = None
        self.fragments: tuple[Record, ...] = ()
        self.is_narrow = False
        self.one_use = False


@final
class MatchReader:
    def __init__(
        self, description: Description, operations: dict[Record, int], owner: Record
    ) -> None:
        self.description = description
        self.operations = operations
        self.owner = owner
        types = [each for group in description.classes for each in group.types]
        self.typing = Typing(owner, frozenset([each for each in types if not is_vector(each)]))
        self._only_moves = False
        """Whether the pattern is a copy, a load or a store, which are all that vectors have."""
        self.slots: dict[str, int] = {}
        self.named: dict[str, Node] = {}
        self.destination = ""

    def roots(self, tree: Tree) -> list[Node]:
        """One, but two for a store that also gives its base plus an offset."""
        operation = self._operation_of(tree)
        stores_leaf = operation == op.STORE and not any(c.children for c in tree.children[:1])
        self._only_moves = operation == NONE or operation == op.LOAD or stores_leaf
        if operation != op.STORE or len(tree.children) != 3:
            return [self._node(tree)]
        indexing = nodes.access(self.description, tree, op.STORE).indexing
        if not indexing:
            raise self._unsupported("an indexed store must be a pre_store or a post_store")
        value, base, offset = tree.children
        total = Tree(self.description.records["add"], (base, offset), casts=tree.casts)
        store = Tree(
            tree.head, (value, total if indexing == "pre" else base), None, "", (), tree.fragments
        )
        return [self._node(store), self._node(total)]

    def cast(self, variable: Variable, types: list[Record], asker: str) -> None:
        """Restrict a variable to some ValueTypes."""
        description = self.description
        type_of = description.held_type if self._only_moves else description.value_type
        options = frozenset([type_of(each) for each in types]) - {VOID}
        if not options:
            raise self._unsupported(f"{variable.label} is neither an integer nor a float")
        varying = [each for each in types if each.is_a("HwModeSelect")]
        others = [other for each in varying for other in each.get_records("Objects")]
        elsewhere = frozenset([description.value_type(each) for each in others])
        self.typing.restrict(variable, options, asker, elsewhere)

    def in_class(self, variable: Variable, kind: Record, asker: str) -> None:
        record = kind.get_record("RegClass") if kind.is_a("RegisterOperand") else kind
        self.cast(variable, self.description.class_types(record), asker)

    def _unsupported(self, reason: str) -> Unsupported:
        return Unsupported(reason, self.owner.place)

    def _operation_of(self, tree: Tree) -> int:
        return NONE if tree.head is None else self.operations.get(tree.head, NONE)

    def _value(self, tree: Tree) -> tuple[Node, Variable]:
        node = self._node(tree)
        if node.type is None:
            raise self.owner.error(f"{tree.label()} has no value, so it cannot be an operand")
        return node, node.type

    def _node(self, tree: Tree) -> Node:
        operation = self._operation_of(tree)
        node = self._leaf(tree) if operation == NONE else self._operation(tree, operation)
        self._apply_fragments(node, tree)
        if node.type is not None:
            for cast in tree.casts:
                self.cast(node.type, [cast], "a cast")
            if tree.name:
                node.slot = self.slots.setdefault(tree.name, len(self.slots))
                first = self.named.setdefault(tree.name, node)
                if first.type is not None:
                    self.typing.unify(first.type, node.type, "their name")
        return node

    def _apply_fragments(self, node: Node, tree: Tree) -> None:
        node.fragments = tree.fragments
        for fragment in tree.fragments:
            code = fragment.get_str("PredicateCode")
            if fragment.optional_bool("HasOneUse") or _ONE_USE.fullmatch(code):
                node.one_use = True
            elif code.strip() and node.operation != op.CONSTANT:
                if fragment.name not in nodes.INDEXING_FRAGMENTS:
                    raise self._unsupported(f"'{fragment.name}' tests what is no constant in C++")
            for field in ("HasNoUse", "AddressSpaces", "MinAlignment", "ScalarMemoryVT"):
                if fragment.is_set(field) and fragment[field]:
                    raise self._unsupported(f"the {field} of '{fragment.name}' is not supported")

    # Leaves

    def _leaf(self, tree: Tree) -> Node:
        head = tree.head
        if head is not None and (head.is_a("SDPatternOperator") and not head.is_a("Operand")):
            raise self._unsupported(f"'{head.name}' has no meaning here: give it a NodeMeaning")
        if tree.children:
            raise self.owner.error(f"{tree.label()} is not an operation that a pattern can match")
        variable = self.typing.variable(tree.label())
        node = Node(op.VALUE, variable, [])
        if tree.number is not None:
            node.operation, node.value = op.CONSTANT, tree.number
            self.typing.restrict(variable, INTEGERS, "a number")
        elif head is None:
            pass
        elif head.is_a("RegisterClass") or head.is_a("RegisterOperand"):
            node.value = self.description.class_number(head)
            self.in_class(variable, head, f"'{head.name}'")
        elif head.is_a("ValueType"):
            self.cast(variable, [head], "a cast")
        elif head.is_a("Register"):
            node.operation, node.value = op.REGISTER, self.description.register_number(head)
            self.typing.prefer_type(variable, self.description.registers[node.value].bits)
        elif head.is_a("Operand"):
            self._operand_leaf(node, variable, head)
        else:
            raise self.owner.error(f"'{head.name}' cannot be an operand in a pattern")
        return node

    def _operand_leaf(self, node: Node, variable: Variable, kind: Record) -> None:
        """An Operand with no test matches constants, or symbols if it is for a label."""
        if kind.get_dag("MIOperandInfo").items:
            raise self._unsupported(f"'{kind.name}' has parts, but is no ComplexPattern")
        is_relative = kind.is_a("PCRelative") or kind.get_str("OperandType") == "OPERAND_PCREL"
        if is_relative or kind.get_record("Type").name == "OtherVT":
            node.operation = op.SYMBOL
            self._pointer(variable, f"'{kind.name}'")
        else:
            node.operation = op.CONSTANT
            self.cast(variable, [kind.get_record("Type")], f"'{kind.name}'")
            if variable.root().options <= FLOATS:
                raise self._unsupported("a floating-point immediate is not supported")

    def _pointer(self, variable: Variable, asker: str) -> None:
        spaces = self.description.active("MemorySpace")
        types = [each.get_record("AddressType") for each in spaces if each.get_bool("HoldsData")]
        self.cast(variable, types[-1:] or [self.description.records["iPTR"]], asker)

    # Operations

    def _operation(self, tree: Tree, operation: int) -> Node:
        asker = tree.label() if tree.children else "its kind"
        detail, operation = divmod(operation, nodes.DETAIL) if operation > 0 else (0, operation)
        swaps = operation == op.ATOMIC and detail == op.COMPARE_AND_SWAP
        count = 3 if swaps else _COUNTS.get(operation, 2)
        if len(tree.children) != count:
            assert tree.head is not None
            raise self.owner.error(
                f"'{tree.head.name}' takes {count} operands, not {len(tree.children)}"
            )
        if operation == nodes.LABEL:
            raise self._unsupported("a label can only be the destination of a branch")
        if operation in (nodes.BRCOND, op.BRCC, op.BR):
            return self._branch(tree, operation, asker)
        if op.LOAD <= operation <= op.UNALIGNED_STORE:
            return self._access(tree, operation, asker)
        if operation == op.ATOMIC:
            return self._atomic(tree, detail, asker)
        if operation == op.FENCE:
            return self._fence(tree.children[0], asker)
        if op.CALL <= operation <= op.TAIL_CALL:
            node = Node(operation, None, [])
            for child in tree.children:
                callee, address = self._value(child)
                self._pointer(address, asker)
                node.children.append(callee)
            return node
        result = self.typing.variable(f"the value of {asker}" if tree.children else tree.label())
        node = Node(operation, result, [])
        node.detail = detail
        if operation in (op.SETCC, op.SELECTCC, nodes.SELECT):
            self._choice(node, tree, result, asker)
        elif op.SEXT <= operation <= op.FP_TO_UINT or operation == op.FCLASS:
            self._conversion(node, tree, result, asker)
        elif operation == nodes.RELATIVE_SYMBOL:
            node.operation, node.detail = op.SYMBOL, op.RELATIVE
            self._pointer(result, asker)
        elif op.SYMBOL <= operation <= op.FRAME:
            self._pointer(result, asker)
        elif operation != op.UNDEF:
            self._arithmetic(node, tree, result, asker)
        return node

    def _arithmetic(self, node: Node, tree: Tree, result: Variable, asker: str) -> None:
        operation, operands = node.operation, tree.children
        self.typing.restrict(result, FLOATS if op.FADD <= operation < op.LOAD else INTEGERS, asker)
        if operation == op.SEXT_INREG:
            width = operands[1].head
            if width is None or not width.is_a("ValueType"):
                raise self.owner.error(f"the last operand of {asker} must be a type")
            node.detail, operands = self.description.value_type(width), operands[:1]
        has_amount = op.SHL <= operation <= op.ROTR or operation in (op.FSHL, op.FSHR)
        for index, operand in enumerate(operands):
            child, variable = self._value(operand)
            node.children.append(child)
            if has_amount and index == len(operands) - 1:
                self.typing.restrict(variable, INTEGERS, asker)
                self.typing.prefer(variable, result)
            elif operation == op.FCOPYSIGN and index == 1:
                self.typing.restrict(variable, FLOATS, asker)
                self.typing.prefer(variable, result)
            else:
                self.typing.unify(result, variable, asker)

    def _conversion(self, node: Node, tree: Tree, result: Variable, asker: str) -> None:
        typing, operation = self.typing, node.operation
        child, source = self._value(tree.children[0])
        node.children.append(child)
        if operation == op.BITCONVERT:
            typing.as_wide(source, result, asker)
            return
        between_floats = operation in (op.FPEXTEND, op.FPROUND)
        from_float = between_floats or operation in (op.FP_TO_SINT, op.FP_TO_UINT, op.FCLASS)
        to_float = between_floats or operation in (op.SINT_TO_FP, op.UINT_TO_FP)
        typing.restrict(source, FLOATS if from_float else INTEGERS, asker)
        typing.restrict(result, FLOATS if to_float else INTEGERS, asker)
        if operation in (op.TRUNC, op.FPROUND):
            typing.narrower(result, source, asker)
        elif from_float == to_float:
            typing.narrower(source, result, asker)

    def _access(self, tree: Tree, operation: int, asker: str) -> Node:
        access = nodes.access(self.description, tree, operation)
        if access.is_narrow and not access.bits:
            raise self._unsupported(f"{asker} does not say how wide the memory is")
        values = [self._value(child) for child in tree.children]
        self._pointer(values[-1][1], asker)
        result = self.typing.variable(f"the value of {asker}") if len(values) == 1 else None
        if access.is_narrow and access.is_float:
            raise self._unsupported(f"{asker} converts a float")
        if access.is_narrow:
            self.typing.restrict(result or values[0][1], INTEGERS, asker)
        node = Node(access.operation, result, [child for child, _ in values])
        node.detail, node.is_narrow = access.bits, access.is_narrow
        return node

    def _atomic(self, tree: Tree, kind: int, asker: str) -> Node:
        bits = nodes.access(self.description, tree, op.ATOMIC).bits
        if not bits:
            raise self._unsupported(f"{asker} does not say how wide the memory is")
        values = [self._value(child) for child in tree.children]
        self._pointer(values[0][1], asker)
        result = self.typing.variable(f"the value of {asker}")
        self.typing.restrict(result, INTEGERS, asker)
        for _, variable in values[1:]:
            self.typing.unify(result, variable, asker)
        node = Node(op.ATOMIC, result, [child for child, _ in values])
        node.detail = op.atomic_detail(kind, bits, nodes.ordering(tree))
        return node

    def _fence(self, ordering: Tree, asker: str) -> Node:
        """Its scope is left out: one for a single thread needs no instruction."""
        child, variable = self._value(ordering._replace(casts=()))
        self._pointer(variable, asker)
        return Node(op.FENCE, None, [child])

    # Comparisons

    def _choice(self, node: Node, tree: Tree, result: Variable, asker: str) -> None:
        operands = tree.children
        if node.operation == nodes.SELECT:
            node.operation = op.SELECTCC
            self._test(node, operands[0], asker)
            alternatives = operands[1:]
        else:
            compared = self._compare(node, operands[0], operands[1], operands[-1], asker)
            alternatives = operands[2:-1]
            if node.operation == op.SETCC:
                self.typing.restrict(result, INTEGERS, asker)
                self.typing.prefer(result, compared)
        for alternative in alternatives:
            child, variable = self._value(alternative)
            self.typing.unify(result, variable, asker)
            node.children.append(child)

    def _branch(self, tree: Tree, operation: int, asker: str) -> Node:
        operands = tree.children
        node = Node(op.BR if operation == op.BR else op.BRCC, None, [])
        if operation == op.BRCC:
            self._compare(node, operands[1], operands[2], operands[0], asker)
        elif operation == nodes.BRCOND:
            self._test(node, operands[0], asker)
        label = operands[-1]
        is_label = label.head is None or label.is_a("Operand") or label.is_named("bb")
        if not is_label or not label.name or label.name in self.slots or self.destination:
            raise self.owner.error(f"the last operand of {asker} must be a label, as in bb:$name")
        self.destination = label.name
        self.slots[label.name] = len(self.slots)
        return node

    def _test(self, node: Node, tree: Tree, asker: str) -> None:
        """Give a node the comparison that a condition stands for."""
        condition, variable = self._value(tree)
        if condition.operation == op.SETCC and not tree.name:
            node.children += condition.children
            node.condition = condition.condition
            self.typing.prefer_type(variable, self.description.pointer_bits)
        else:
            self.typing.restrict(variable, INTEGERS, asker)
            zero = Node(op.CONSTANT, variable, [])
            zero.value = 0
            node.children += [condition, zero]
            node.condition = self.description.records["SETNE"]

    def _compare(self, node: Node, left: Tree, right: Tree, code: Tree, asker: str) -> Variable:
        if code.head is None or code.is_named("cond"):
            raise self._unsupported("a pattern must name its condition")
        if not code.head.is_a("CondCode"):
            raise self.owner.error(f"{asker} needs a condition such as SETEQ, not {code.label()}")
        (first, first_type), (second, second_type) = self._value(left), self._value(right)
        self.typing.unify(first_type, second_type, asker)
        if nodes.condition(code.head, False) == NONE:
            self.typing.restrict(first_type, FLOATS, asker)
        node.children += [first, second]
        node.condition = code.head
        return first_type
