"""Find the patterns that can never be selected.

The selector takes the first rule that matches, so a rule never wins if an earlier one, which costs
no more, matches every tree that it does. Sets of constants are compared on telling numbers. A
record is reported only if all of its forms lose: its commuted ones, and one for each of its types.

To lose against a better pattern of a later file is how an extension works, and no finding.
Neither is another way to ask for the very same instructions.
"""

from collections.abc import Iterator

from targetsmith.codegen.select.rules import Rule, Rules, operation_key
from targetsmith.codegen.select.shapes import Shape
from targetsmith.mc.encoding.fields import passes
from targetsmith.support.errors import InputError, Note
from targetsmith.target import operations as op
from targetsmith.target.model import FROM_VARIABLE, NONE, Immediate
from targetsmith.target.selection import Pattern
from targetsmith.target.snippets import IN_RANGE, NODE_SIZE, NUMBER
from targetsmith.target.types import VOID, signed
from targetsmith.workbench.check.immediates import telling_numbers
from targetsmith.workbench.check.subject import Subject


def check_patterns(subject: Subject, rules: Rules) -> None:
    written = set(rules.target.selection.patterns)
    judge = _Judge(rules)
    verdicts: dict[object, list[tuple[Rule, Rule | None, bool]]] = {}
    for key in _keys(rules):
        candidates = rules.candidates(key)
        for position, rule in enumerate(candidates):
            pattern = rule.pattern
            if pattern in written and _key(pattern) == key:
                is_empty = judge.is_empty(rule)
                winner = None if is_empty else judge.first_covering(candidates[:position], rule)
                verdicts.setdefault((pattern.place, _names(rules, pattern)), []).append(
                    (rule, winner, is_empty)
                )
    for forms in verdicts.values():
        if all(winner is not None or is_empty for _, winner, is_empty in forms):
            _report(subject, rules, forms[0][0], forms[0][1])


def check_constants(subject: Subject, rules: Rules) -> None:
    """Find the constants that a pattern says it matches, and its instruction cannot hold."""
    written, seen = set(rules.target.selection.patterns), set[object]()
    for rule in [each for key in _keys(rules) for each in rules.candidates(key)]:
        pattern = rule.pattern
        for shape in rule.root.walk() if pattern in written else ():
            key = (shape.match._replace(slot=NONE), *[field for _, field in shape.fields])
            if (
                shape.op != op.CONSTANT
                or key in seen
                or not _states_its_range(subject, rule, shape)
            ):
                continue
            seen.add(key)
            tests = shape.match.tests
            lost = next(
                (n for n in _sample(shape) if passes(tests, n) and not shape.accepts(n)), None
            )
            if lost is not None:
                names = _names(rules, pattern)
                message = (
                    f"the pattern for {_quoted(names)} matches ${pattern.names[shape.slot]} = "
                    f"{lost}, which does not fit its operand and so is never selected"
                )
                subject.add("immediate-range", InputError(message, pattern.place), names, "warning")


def _states_its_range(subject: Subject, rule: Rule, shape: Shape) -> bool:
    """False if it is transformed, or leaves the test to its operand."""
    if shape.type < 0 or not shape.fields or any(each.transforms for each, _ in shape.fields):
        return False
    kinds = [
        subject.description.records.get(operand.kind)
        for emission in rule.emissions
        for argument, operand in zip(emission.immediates, emission.immediate_operands, strict=True)
        if argument == shape.fields[0][0]
    ]
    return bool(shape.match.tests) or not any(each and each.is_a("PatFrags") for each in kinds)


def _key(pattern: Pattern) -> int:
    root = pattern.roots[0]
    source = root.children[0].type if root.children else VOID
    return operation_key(root.operation, root.type, source, root.detail)


def _keys(rules: Rules) -> Iterator[int]:
    """Copies are left out: each serves the registers that its instruction takes."""
    patterns = [each for each in rules.target.selection.patterns if len(each.roots) == 1]
    yield from dict.fromkeys(
        [_key(each) for each in patterns if each.roots[0].operation != op.VALUE]
    )


def _names(rules: Rules, pattern: Pattern) -> tuple[str, ...]:
    return tuple([rules.instructions[step.instruction].name for step in pattern.steps])


def _report(subject: Subject, rules: Rules, loser: Rule, winner: Rule | None) -> None:
    names, place = _names(rules, loser.pattern), loser.pattern.place
    own = f"the pattern for {_quoted(names)}"
    if winner is None:
        message = f"{own} can never win: no constant both passes its tests and fits its operand"
        subject.add("pattern-never-wins", InputError(message, place), names)
        return
    other = winner.pattern.place
    is_tie = (
        winner.cost == loser.cost
        and winner.pattern.added_complexity == loser.pattern.added_complexity
    )
    is_later = rules.patterns.index(winner.pattern) > rules.patterns.index(loser.pattern)
    if is_later and other.path != place.path:
        return
    rivals = _names(rules, winner.pattern)
    message = (
        f"{own} can never win: that for {_quoted(rivals)} matches all that it does, and comes first"
    )
    error = InputError(message, place, [Note("the other pattern is here", other)])
    subject.add(
        "pattern-never-wins",
        error,
        names,
        "error" if is_tie and rivals != names and len(names) == 1 else "warning",
    )


def _quoted(names: tuple[str, ...]) -> str:
    return " and ".join([f"'{name}'" for name in names]) or "no instruction"


class _Judge:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._accepted: dict[object, frozenset[int]] = {}

    def is_empty(self, rule: Rule) -> bool:
        constants = [each for each in rule.root.walk() if each.op == op.CONSTANT and each.type > 0]
        return any(not any(each.accepts(n) for n in _sample(each)) for each in constants)

    def first_covering(self, earlier: list[Rule], rule: Rule) -> Rule | None:
        for other in earlier:
            if other.cost > rule.cost or other.needs_destination or other.root.op != rule.root.op:
                continue
            if other.pattern.steps == rule.pattern.steps:
                continue
            if self._covers(other.root, rule.root, {}) and self._reaches_as_far(other, rule):
                return other
        return None

    def _covers(self, wide: Shape, narrow: Shape, slots: dict[int, Shape]) -> bool:
        if wide.slot != NONE:
            first = slots.setdefault(wide.slot, narrow)
            if first is not narrow and (first.slot == NONE or first.slot != narrow.slot):
                return False
        if wide.type != narrow.type or (wide.one_use and not narrow.one_use):
            return False
        if wide.op == op.VALUE and wide.only_registers:
            return (
                narrow.op == op.VALUE
                and 0 < narrow.only_registers
                and not narrow.only_registers & ~wide.only_registers
            )
        if wide.op == op.VALUE:
            return True
        if (wide.op, wide.detail) != (narrow.op, narrow.detail):
            return False
        if wide.op == op.CONSTANT:
            return wide.type > 0 and all(wide.accepts(n) for n in self._values(narrow))
        if wide.op == op.REGISTER:
            return wide.match.value == narrow.match.value
        pairs = zip(wide.children, narrow.children, strict=False)
        return all(self._covers(one, other, slots) for one, other in pairs)

    def _values(self, shape: Shape) -> frozenset[int]:
        key = (shape.match._replace(slot=NONE), tuple([(a.transforms, f) for a, f in shape.fields]))
        if key not in self._accepted:
            self._accepted[key] = frozenset([n for n in _sample(shape) if shape.accepts(n)])
        return self._accepted[key]

    def _reaches_as_far(self, first: Rule, second: Rule) -> bool:
        """A longer branch or call takes over where a shorter one ends."""
        one, other = self._reach(first), self._reach(second)
        return one == other

    def _reach(self, rule: Rule) -> list[Immediate | None]:
        pattern = rule.pattern
        slots = [pattern.destination_slot] + [
            s.slot for s in rule.root.walk() if op.SYMBOL <= s.op < op.FRAME
        ]
        found: list[Immediate | None] = []
        for step in pattern.steps:
            instruction = self._rules.instructions[step.instruction]
            inputs = instruction.operands[instruction.output_count :]
            for operand, argument in zip(inputs, step.arguments, strict=True):
                if argument.source == FROM_VARIABLE and argument.value in slots:
                    found.append(operand.immediate)
        return found


def _sample(shape: Shape) -> list[int]:
    """The telling numbers, and those near the ones that the constant's own tests mention."""
    if shape.match.value is not None:
        return [shape.match.value]
    mentioned = [limit for _, field in shape.fields for limit in (field.minimum, field.maximum)]
    for test in shape.match.tests:
        for at in range(0, len(test.nodes), NODE_SIZE):
            code, *fields = test.nodes[at : at + NODE_SIZE]
            mentioned += fields[:1] if code == NUMBER else fields[1:] if code == IN_RANGE else []
    near = [signed(number + by, shape.type) for number in mentioned for by in (0, -1, 1)]
    return [*near, *telling_numbers(shape.type)]
