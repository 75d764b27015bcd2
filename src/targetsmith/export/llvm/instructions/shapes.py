"""What LLVM's flags depend on in the source of a pattern, found without expanding it.

A shape is a set of bits: the effects anywhere in a tree, and a few facts about its root. A dag has
one shape for each way of choosing among the alternatives of its fragments, of which only the
distinct ones are kept, in order. The shapes of a fragment follow from those of its operands and are
remembered, so the cost is linear in the text. Types are not inferred.
"""

from typing import Final, final

from targetsmith.support.errors import InputError
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import UNSET, Dag, List, Value
from targetsmith.target.reader.description import MAX_NESTING

LOADS: Final = 1
STORES: Final = 2
SIDE_EFFECTS: Final = 4
_VARIADIC: Final = 8
NEVER_MATCHES: Final = 16
"""It has a constant on the left of a commutative operation."""
_INHERITED: Final = 31
BITCAST: Final = 32
_LEAF: Final = 64
_CONSTANT: Final = 128
_COMMUTES: Final = 256
_CONVERTS: Final = 512

_PROPERTIES: Final = {
    "SDNPMayLoad": LOADS,
    "SDNPMayStore": STORES,
    "SDNPSideEffect": SIDE_EFFECTS,
    "SDNPVariadic": _VARIADIC,
    "SDNPCommutative": _COMMUTES,
}
_KEPT_BY: Final = {  # an intrinsic does everything, until one of these says otherwise
    "IntrNoMem": 0,
    "IntrReadMem": LOADS,
    "IntrWriteMem": STORES,
    "IntrArgMemOnly": LOADS | STORES,
    "IntrInaccessibleMemOnly": LOADS | STORES,
    "IntrInaccessibleMemOrArgMemOnly": LOADS | STORES,
}
_ANY_COUNT: Final = -1


@final
class Shapes:
    """Errors have no place; the caller knows the pattern."""

    def __init__(self) -> None:
        self._operators: dict[Record, tuple[int, int]] = {}
        self._fragments: dict[tuple[Record, str], list[int]] = {}

    def of(self, value: Value) -> list[int]:
        return self._of(value, {}, 0)

    def _of(self, value: Value, bound: dict[str, list[int]], depth: int) -> list[int]:
        if depth > MAX_NESTING:
            raise InputError(f"this pattern is nested more than {MAX_NESTING} deep")
        if isinstance(value, Dag):
            operands: list[list[int]] = []
            for position, item in enumerate(value.items):
                name = value.names[position]
                if name is not None and name in bound and is_placeholder(item):
                    operands.append(bound[name])
                else:
                    operands.append(self._of(item, bound, depth + 1))
            if not is_cast(value):
                return self._apply(operator_of(value), operands, depth)
            if len(operands) != 1:
                raise InputError(f"the cast '{value}' takes one operand")
            return operands[0]
        if isinstance(value, Record):
            if value.is_a("SDNode") or value.is_a("PatFrags"):
                return self._apply(value, [], depth)
            if value.is_a("ComplexPattern"):
                return [_LEAF | _properties(value) & (LOADS | STORES | SIDE_EFFECTS)]
            return [_LEAF | (_CONSTANT if value.name in ("immAllOnesV", "immAllZerosV") else 0)]
        if value is not UNSET and value.as_int() is None:
            raise InputError(f"'{value}' cannot be an operand in a pattern")
        return [_LEAF if value is UNSET else _LEAF | _CONSTANT]

    def _apply(self, operator: Record, operands: list[list[int]], depth: int) -> list[int]:
        if operator.is_a("PatFrags"):
            return self._fragment(operator, operands, depth)
        if operator not in self._operators:
            self._operators[operator] = _describe(operator)
        own, count = self._operators[operator]
        if count != _ANY_COUNT:
            check_count(operator, count, len(operands))
        shapes = [own & (_INHERITED | _CONSTANT)]
        for position, choices in enumerate(operands):
            is_last = position + 1 == len(operands)
            if len(shapes) == 1 and len(choices) == 1:
                shapes[0] = _joined(own, shapes[0], choices[0], is_last)
            else:
                joined = [_joined(own, old, new, is_last) for old in shapes for new in choices]
                shapes = list(dict.fromkeys(joined))
        return shapes

    def _fragment(self, fragment: Record, operands: list[list[int]], depth: int) -> list[int]:
        key = (fragment, repr(operands))
        if key not in self._fragments:
            names = fragment.get_dag("Operands").names
            check_count(fragment, len(names), len(operands))
            bound = {name or "": operands[position] for position, name in enumerate(names)}
            shapes: list[int] = []
            for body in fragment.get_dags("Fragments"):
                shapes += self._of(body, bound, depth + 1)
            self._fragments[key] = list(dict.fromkeys(shapes))
        return self._fragments[key]


def _joined(operator: int, shape: int, operand: int, is_last: bool) -> int:
    """The shape of an operation, given one more operand. On the way, `_LEAF` says that an operand
    was a constant."""
    shape |= operand & _INHERITED
    if not is_last:
        return shape | _LEAF if operand & _CONSTANT else shape
    if operator & _COMMUTES and shape & _LEAF and not operand & _CONSTANT:
        shape |= NEVER_MATCHES
    if operator & _CONVERTS and operand & _LEAF and not shape & _INHERITED:
        shape |= BITCAST
    return shape & ~_LEAF


def _describe(operator: Record) -> tuple[int, int]:
    """Its own bits, and how many operands it takes."""
    if operator.is_a("Intrinsic"):
        names = [each.name for each in operator.get_records("IntrProperties")]
        effects = LOADS | STORES | SIDE_EFFECTS
        for name in names:
            effects &= _KEPT_BY.get(name, effects)
        effects |= SIDE_EFFECTS if "IntrHasSideEffects" in names else 0
        effects |= _properties(operator) & _INHERITED
        count = len(operator.get_records("ParamTypes"))
        return effects | (_COMMUTES if "Commutative" in names else 0), count
    if operator.is_a("SDNode"):
        count = max(operator.get_record("TypeProfile").get_int("NumOperands"), _ANY_COUNT)
        converts = _CONVERTS if operator.get_str("Opcode") == "ISD::BITCAST" else 0
        constant = _CONSTANT if operator.name == "imm" else 0
        return _properties(operator) | converts | constant, count
    if operator.is_a("ComplexPattern"):
        return 0, _ANY_COUNT
    raise InputError(f"'{operator.name}' cannot be an operation that a pattern matches")


def _properties(record: Record) -> int:
    bits = 0
    for each in record.get_records("Properties"):
        bits |= _PROPERTIES.get(each.name, 0)
    return bits


def check_count(operator: Record, wanted: int, given: int) -> None:
    if given != wanted:
        raise InputError(f"'{operator.name}' takes {wanted} operands, not {given}")


def is_cast(dag: Dag) -> bool:
    head = dag.head
    return isinstance(head, List) or (isinstance(head, Record) and head.is_a("ValueType"))


def is_placeholder(value: Value) -> bool:
    """Whether, with a name, it stands for an operand of a fragment."""
    return value is UNSET or (isinstance(value, Record) and value.name == "node")


def operator_of(dag: Dag) -> Record:
    if not isinstance(dag.head, Record):
        raise InputError(f"'{dag.head}' cannot be an operator in a pattern")
    return dag.head
