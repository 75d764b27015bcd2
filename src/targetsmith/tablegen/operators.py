"""The bang operators that are plain functions of their operands.

A fold gives the result, or None while its operands are not known well enough. Strings are
measured and compared as bytes, and integers wrap at 64 bits.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Final, TypeAlias, final

from targetsmith.support.errors import InputError
from targetsmith.support.source import encode
from targetsmith.tablegen.expressions import call_text, find_record, join
from targetsmith.tablegen.limits import MAX_RANGE, MAX_SIZE
from targetsmith.tablegen.printing import record_text
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import record_order
from targetsmith.tablegen.regex_search import matches
from targetsmith.tablegen.types import INT, STRING, ListType, RecordType, Type
from targetsmith.tablegen.values import (
    LOOKUP,
    ONE,
    OPEN,
    UNSET,
    UNSETTLED,
    ZERO,
    Compound,
    Dag,
    Int,
    List,
    Resolver,
    String,
    Value,
    Variable,
    integer,
    wrap,
)


@final
class Operator:
    """An operator as written at one place: its result type, and any type in angle brackets."""

    def __init__(self, name: str, type: Type, argument: Type | None = None) -> None:
        self.name = name
        self.type = type
        self.argument = argument
        self.fold: Fold = _FOLDS[name]
        self.looks_up = name in ("exists", "instances")
        self.can_stop_early = name in ("and", "or")

    def apply(self, operands: list[Value], resolver: Resolver) -> Value:
        result = self.fold(self, operands, resolver)
        return Operation(self, operands) if result is None else result

    def is_decided_by(self, first: Value) -> bool:
        """Whether the first operand of `!and` or `!or` makes the second needless."""
        known = first.as_int()
        return known is not None and known.number == (0 if self.name == "and" else -1)


Fold: TypeAlias = Callable[[Operator, list[Value], Resolver], Value | None]


@final
class Operation(Compound):
    def __init__(self, operator: Operator, operands: list[Value]) -> None:
        super().__init__(operator.type, OPEN | LOOKUP if operator.looks_up else OPEN)
        self.operator = operator
        self.operands = operands
        for operand in operands:
            self.include(operand)
        if operator.can_stop_early and operator.is_decided_by(operands[0]):
            self.needs |= UNSETTLED

    def text(self) -> str:
        name, argument = self.operator.name, self.operator.argument
        if name in ("element", "slice"):
            return f"{self.operands[0].text()}[{self.operands[1].text()}]"
        if name == "interval":
            return f"{self.operands[0].text()}...{self.operands[1].text()}"
        return call_text(name if argument is None else f"{name}<{argument.name}>", self.operands)

    def rebuild(self, resolver: Resolver) -> Value:
        operator = self.operator
        if operator.can_stop_early:
            first = resolver.apply(self.operands[0])
            if operator.is_decided_by(first):
                return integer(0 if operator.name == "and" else -1)
            second = resolver.apply(self.operands[1])
            if first is self.operands[0] and second is self.operands[1]:
                return self
            return operator.apply([first, second], resolver)
        operands = resolver.apply_all(self.operands)
        if operands is self.operands and not (operator.looks_up and resolver.is_final):
            return self
        return operator.apply(operands, resolver)


def check_range(length: int) -> None:
    if length > MAX_RANGE:
        raise InputError(f"a range of {length:,} elements is more than the limit of {MAX_RANGE:,}")


def interval(first: int, last: int) -> list[int]:
    """From first to last, both included, upward or downward."""
    check_range(abs(last - first) + 1)
    return list(range(first, last + 1) if first <= last else range(first, last - 1, -1))


def _truth(holds: bool) -> Value:
    return integer(1 if holds else 0)


# Integers and comparisons


def _arithmetic(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    left, right = operands[0].as_int(), operands[1].as_int()
    if left is None or right is None:
        return None
    return integer(wrap(_calculate(operator.name, left.number, right.number)))


def _calculate(name: str, left: int, right: int) -> int:
    if name == "and":
        return left & right
    if name == "or":
        return left | right
    if name == "add":
        return left + right
    if name == "sub":
        return left - right
    if name == "mul":
        return left * right
    if name == "xor":
        return left ^ right
    if name == "shl":
        return left << (right & 63)
    if name == "sra":
        return left >> (right & 63)
    if name == "srl":
        return (left if left >= 0 else left + (1 << 64)) >> (right & 63)
    if right == 0:
        raise InputError("!div divides by zero")
    if right == -1 and left == -(1 << 63):
        raise InputError("!div overflows: it divides the least integer by -1")
    quotient = abs(left) // abs(right)
    return quotient if (left < 0) == (right < 0) else -quotient


def _not(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    known = operands[0].as_int()
    return None if known is None else _truth(known.number == 0)


def _logtwo(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    known = operands[0].as_int()
    if known is None:
        return None
    if known.number <= 0:
        raise InputError(f"!logtwo needs a positive number, not {known.number}")
    return integer(known.number.bit_length() - 1)


def _same(left: Value, right: Value) -> bool | None:
    if isinstance(left, String):
        return left.string == right.string if isinstance(right, String) else None
    if isinstance(left, Record):
        return left is right if isinstance(right, Record) else None
    first, second = left.as_int(), right.as_int()
    return None if first is None or second is None else first.number == second.number


def _equality(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    same = _same(operands[0], operands[1])
    if same is None:
        return None
    return ONE if same == (operator.name == "eq") else ZERO


def _ordering(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    left, right = operands[0], operands[1]
    if operator.name in ("gt", "le"):
        left, right = right, left
    first, second = left.as_int(), right.as_int()
    if first is not None and second is not None:
        is_less = first.number < second.number
    elif isinstance(left, String) and isinstance(right, String):
        is_less = encode(left.string) < encode(right.string)
    else:
        return None
    return ONE if is_less == (operator.name in ("lt", "gt")) else ZERO


# Strings


def _decoded(data: bytes, is_code: bool = False) -> String:
    return String(data.decode("utf-8", "surrogateescape"), is_code)


def _strconcat(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    return join(operands[0], operands[1])


def _change_case(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    text = operands[0]
    if not isinstance(text, String):
        return None
    data = encode(text.string)
    return _decoded(data.lower() if operator.name == "tolower" else data.upper())


def _check_start(name: str, start: int, data: bytes) -> None:
    if not 0 <= start <= len(data):
        raise InputError(f"!{name} starts at {start}, outside the range 0...{len(data)}")


def _substr(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    text, start, length = operands[0], operands[1], operands[2]
    if not (isinstance(text, String) and isinstance(start, Int) and isinstance(length, Int)):
        return None
    data = encode(text.string)
    _check_start("substr", start.number, data)
    if length.number < 0:
        raise InputError(f"!substr has the negative length {length.number}")
    return _decoded(data[start.number : min(len(data), start.number + length.number)], text.is_code)


def _find(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    text, wanted, start = operands[0], operands[1], operands[2]
    if not (isinstance(text, String) and isinstance(wanted, String) and isinstance(start, Int)):
        return None
    data = encode(text.string)
    _check_start("find", start.number, data)
    return integer(data.find(encode(wanted.string), start.number))


def _interleave(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    source, separator = operands[0], operands[1]
    if not (isinstance(source, List) and isinstance(separator, String)):
        return None
    parts: list[str] = []
    is_code = False
    for item in source.items:
        known = item if source.element is STRING else item.as_int()
        if not isinstance(known, String | Int):
            return None
        is_code = is_code or (len(parts) > 0 and isinstance(known, String) and known.is_code)
        parts.append(known.unquoted())
    _check_length(len(parts) * len(separator.string))
    return String(separator.string.join(parts), is_code)


def _check_length(length: int) -> None:
    if length > MAX_SIZE:
        raise InputError(f"a string has more than {MAX_SIZE:,} characters")


def _subst(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    old, new, subject = operands[0], operands[1], operands[2]
    if isinstance(old, Record) and isinstance(new, Record) and isinstance(subject, Record):
        return new if subject is old else subject
    if isinstance(old, Variable) and isinstance(new, Variable) and isinstance(subject, Variable):
        return Variable(new.name if subject.name == old.name else subject.name, operator.type)
    if isinstance(old, String) and isinstance(new, String) and isinstance(subject, String):
        if not old.string:
            raise InputError("!subst cannot replace the empty string")
        _check_length(subject.string.count(old.string) * len(new.string))
        return String(subject.string.replace(old.string, new.string))
    return None


def _match(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    text, pattern = operands[0], operands[1]
    if not (isinstance(text, String) and isinstance(pattern, String)):
        return None
    return ONE if matches(pattern.string, text.string) else ZERO


def _repr(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    value = operands[0]
    if value.needs:
        return None
    return String(record_text(value) if isinstance(value, Record) else value.text())


# Lists


def _size(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    value = operands[0]
    if isinstance(value, List | Dag):
        size = len(value.items)
    elif isinstance(value, String):
        size = len(encode(value.string))
    else:
        return None
    return integer(size) if operator.name == "size" else _truth(size == 0)


def _head_or_tail(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    source = operands[0]
    if not isinstance(source, List):
        return None
    if not source.items:
        raise InputError(f"!{operator.name} of an empty list")
    return source.items[0] if operator.name == "head" else List(source.items[1:], source.element)


def _listconcat(operator: Operator, operands: list[Value], resolver: Resolver) -> Value | None:
    left, right = operands[0], operands[1]
    if not (isinstance(left, List) and isinstance(right, List)):
        return None
    resolver.records.count_iterations(len(left.items) >> 4)
    return List(left.items + right.items, left.element) if right.items else left


def _listsplat(operator: Operator, operands: list[Value], resolver: Resolver) -> Value | None:
    item, count = operands[0], operands[1]
    if item is UNSET or not isinstance(count, Int):
        return None
    if count.number < 0:
        raise InputError(f"!listsplat has the negative count {count.number}")
    check_range(count.number)
    resolver.records.count_iterations(count.number)
    return List([item] * count.number, item.type)


def _listremove(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    source, unwanted = operands[0], operands[1]
    if not (isinstance(source, List) and isinstance(unwanted, List)):
        return None
    keys = {_comparison_key(item) for item in unwanted.items} - {None}
    return List(
        [item for item in source.items if _comparison_key(item) not in keys], source.element
    )


def _comparison_key(value: Value) -> object:
    """Something that values share if `!eq` holds for them; None if it cannot tell."""
    if isinstance(value, String | Record):
        return value.data()
    known = value.as_int()
    return None if known is None else known.number


def _listflatten(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    source = operands[0]
    if not isinstance(source, List):
        return None
    inner = source.element
    if not isinstance(inner, ListType):
        return source
    items: list[Value] = []
    for item in source.items:
        if not isinstance(item, List):
            return None
        items += item.items
    return List(items, inner.element)


def _item_at(source: List, index: Value) -> Value | None:
    """An index beyond the list is no error until something needs the element."""
    if isinstance(index, Int) and 0 <= index.number < len(source.items):
        return source.items[index.number]
    return None


def _element(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    source = operands[0]
    return _item_at(source, operands[1]) if isinstance(source, List) else None


def _slice(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    source, indices = operands[0], operands[1]
    if not (isinstance(source, List) and isinstance(indices, List)):
        return None
    items: list[Value] = []
    for index in indices.items:
        item = _item_at(source, index)
        if item is None:
            return None
        items.append(item)
    return List(items, source.element)


def _interval(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    first, last = operands[0], operands[1]
    if not (isinstance(first, Int) and isinstance(last, Int)):
        return None
    return List([integer(number) for number in interval(first.number, last.number)], INT)


def _range(operator: Operator, operands: list[Value], resolver: Resolver) -> Value | None:
    start, end, step = operands[0], operands[1], operands[2]
    if not (isinstance(start, Int) and isinstance(end, Int) and isinstance(step, Int)):
        return None
    if step.number == 0:
        raise InputError("the step of !range cannot be 0")
    count = max(0, -((start.number - end.number) // step.number))
    check_range(count)
    resolver.records.count_iterations(count)
    return List([integer(start.number + index * step.number) for index in range(count)], INT)


# Dags


def _con(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    left, right = operands[0], operands[1]
    if not (isinstance(left, Dag) and isinstance(right, Dag)):
        return None
    for head in (left.head, right.head):
        if head is not UNSET and not isinstance(head, Record):
            return None
    if left.head is not right.head and left.head is not UNSET and right.head is not UNSET:
        raise InputError(f"!con joins dags with different operators: '{left}' and '{right}'")
    head = right.head if left.head is UNSET else left.head
    return Dag(head, None, left.items + right.items, left.names + right.names)


def _dag(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    items, names = operands[1], operands[2]
    if isinstance(items, List) and names is UNSET:
        return Dag(operands[0], None, items.items, [None] * len(items.items))
    if not isinstance(names, List) or any(name.needs for name in names.items):
        return None
    texts = [name.string if isinstance(name, String) else None for name in names.items]
    if items is UNSET:
        return Dag(operands[0], None, [UNSET] * len(texts), texts)
    if isinstance(items, List) and len(items.items) == len(texts):
        return Dag(operands[0], None, items.items, texts)
    return None


def _getdagop(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    dag = operands[0]
    if not isinstance(dag, Dag):
        return None
    if not dag.head.type.is_a(operator.type):
        raise InputError(f"the operator of '{dag}' is not of type '{operator.type}'")
    return dag.head


def _setdagop(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    dag, head = operands[0], operands[1]
    if not (isinstance(dag, Dag) and isinstance(head, Record)):
        return None
    return Dag(head, None, dag.items, dag.names)


def _dag_argument(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    """Get or set an argument or its name, found by index or by name."""
    dag, key = operands[0], operands[1]
    if not (isinstance(dag, Dag) and isinstance(key, Int | String)):
        return None
    index = _argument_index(operator.name, dag, key)
    if operator.name == "getdagarg":
        item = dag.items[index]
        return item if item.type.converts_to(operator.type) else UNSET
    if operator.name == "getdagname":
        name = dag.names[index]
        return UNSET if name is None else String(name)
    items, names, new = dag.items.copy(), dag.names.copy(), operands[2]
    if operator.name == "setdagarg":
        items[index] = new
    else:  # as in llvm-tblgen, a name that is not known yet counts as none
        names[index] = new.string if isinstance(new, String) else None
    return Dag(dag.head, dag.name, items, names)


def _argument_index(name: str, dag: Dag, key: Value) -> int:
    if isinstance(key, Int) and 0 <= key.number < len(dag.items):
        return key.number
    if isinstance(key, String) and key.string in dag.names:
        return dag.names.index(key.string)
    raise InputError(f"!{name}: '{dag}' has no argument {key}")


# Questions about values and records


def _initialized(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    return None if operands[0].needs else _truth(operands[0] is not UNSET)


def _isa(operator: Operator, operands: list[Value], _: Resolver) -> Value | None:
    value, wanted = operands[0], operator.argument
    if value is UNSET or wanted is None:
        return None
    if value.type.converts_to(wanted):
        return _truth(True)
    return None if isinstance(wanted, RecordType) and value.needs else _truth(False)


def _exists(operator: Operator, operands: list[Value], resolver: Resolver) -> Value | None:
    name, wanted = operands[0], operator.argument
    if not isinstance(name, String) or wanted is None:
        return None
    record = find_record(name.string, resolver)
    if record is not None:
        return _truth(record.type.is_a(wanted))
    resolver.records.history_matters_at = resolver.records.statement
    return _truth(False) if resolver.is_final else None


def _instances(operator: Operator, operands: list[Value], resolver: Resolver) -> Value | None:
    pattern, wanted = operands[0], operator.argument
    if not isinstance(pattern, String) or not isinstance(wanted, RecordType):
        return None
    if resolver.record is not None and not resolver.is_final:
        return None
    candidates = resolver.records.derived_in_order(wanted.name)
    found = [each for each in candidates if matches(pattern.string, each.name)]
    return List([*sorted(found, key=record_order)], wanted)


_GROUPS: Final[list[tuple[str, Fold]]] = [
    ("add sub mul div and or xor shl sra srl", _arithmetic),
    ("not", _not),
    ("logtwo", _logtwo),
    ("eq ne", _equality),
    ("lt le gt ge", _ordering),
    ("strconcat", _strconcat),
    ("tolower toupper", _change_case),
    ("substr", _substr),
    ("find", _find),
    ("interleave", _interleave),
    ("subst", _subst),
    ("match", _match),
    ("repr", _repr),
    ("size empty", _size),
    ("head tail", _head_or_tail),
    ("listconcat", _listconcat),
    ("listsplat", _listsplat),
    ("listremove", _listremove),
    ("listflatten", _listflatten),
    ("element", _element),
    ("slice", _slice),
    ("interval", _interval),
    ("range", _range),
    ("con", _con),
    ("dag", _dag),
    ("getdagop", _getdagop),
    ("setdagop", _setdagop),
    ("getdagarg getdagname setdagarg setdagname", _dag_argument),
    ("initialized", _initialized),
    ("isa", _isa),
    ("exists", _exists),
    ("instances", _instances),
]
_FOLDS: Final = {name: fold for names, fold in _GROUPS for name in names.split()}
