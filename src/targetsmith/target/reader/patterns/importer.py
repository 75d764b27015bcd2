"""Turn the description's patterns into `selection.Pattern`s.

An instruction's own Pattern is first rewritten as the Pat that says the same. Each tree of a Pat,
with each choice of address modes, is then read, typed together with its result, and put into
canonical form. What is outside our subset is noted and skipped; what is wrong is an error.
"""

from itertools import product
from typing import Final, NamedTuple, final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import Dag, Record
from targetsmith.target import operations as op
from targetsmith.target.model import DISABLED, NONE, Instruction
from targetsmith.target.reader.description import MISTAKEN, Description, OperandGroup
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.front_end import read_builtins
from targetsmith.target.reader.nodes import node_operations
from targetsmith.target.reader.patterns.forms import Finisher, commuted
from targetsmith.target.reader.patterns.matches import MatchReader
from targetsmith.target.reader.patterns.modes import AddressModes, Way
from targetsmith.target.reader.patterns.results import ResultReader
from targetsmith.target.reader.trees import Tree, read_trees, walk
from targetsmith.target.selection import Pattern, Selection

MAX_TREES: Final = 1000
"""That the fragments of one pattern may give."""


class _Source(NamedTuple):
    """The trees to match, as the children of one that means nothing, and their result."""

    matched: Tree
    results: list[Tree]


def read_selection(description: Description) -> Selection:
    importer = _Importer(description)
    for record in description.records:
        if _is_pat(record) or (record.is_a("Instruction") and record in description.numbers):
            importer.read(record)
    skipped = tuple(dict.fromkeys(importer.skipped))
    return Selection(tuple(importer.patterns), read_builtins(description), skipped)


@final
class _Importer:
    def __init__(self, description: Description) -> None:
        self.description = description
        self.operations = node_operations(description)
        self.modes = AddressModes(description)
        self.finisher = Finisher(description)
        self.patterns: list[Pattern] = []
        self.skipped: list[Note] = []

    def read(self, record: Record) -> None:
        description = self.description
        try:
            if not description.holds(record):
                for predicate in record.get_records("Predicates"):
                    if predicate in description.subtarget.unreadable:
                        raise description.subtarget.unreadable[predicate]
                return
            sources = self.of_pat(record) if _is_pat(record) else self.of_instruction(record)
            for source in sources:
                for way in self.modes.ways(source.matched, record):
                    self.attempt(way, source.results, record)
        except Unsupported as error:
            self.skip(error, record)
        except InputError as mistake:
            description.forgive("pattern", record, mistake)

    def skip(self, error: Unsupported, record: Record) -> None:
        where = "" if error.place in (None, record.place) else f" (at {error.place})"
        if not error.message.endswith((DISABLED, MISTAKEN)):
            self.skipped.append(Note(error.message + where, record.place))

    def trees(self, dags: list[Dag], record: Record, in_result: bool) -> list[list[Tree]]:
        """Each way to take one tree of each dag."""
        choices: list[list[Tree]] = []
        for choice in product(*[read_trees(dag, record, in_result) for dag in dags]):
            choices.append(list(choice))
            if len(choices) > MAX_TREES:
                raise record.error(f"this pattern has more than {MAX_TREES} alternatives")
        return choices

    def of_pat(self, record: Record) -> list[_Source]:
        dags = record.get_dags("ResultInstrs")
        results = self.trees(dags, record, True) if dags else []
        if len(results) > 1:
            raise record.error("the result of a pattern cannot have alternatives")
        return [
            _Source(Tree(None, (tree,)), result)
            for tree in read_trees(record.get_dag("PatternToMatch"), record)
            for result in results
        ]

    def of_instruction(self, record: Record) -> list[_Source]:
        description = self.description
        instruction = description.instructions[description.numbers[record]]
        dags = record.get_dags("Pattern") if record.is_set("Pattern") else []
        if instruction.unavailable:
            if dags:
                raise Unsupported(f"'{record.name}' {instruction.unavailable}", record.place)
            return []
        rewriter = _Rewriter(record, instruction, description.operand_groups[instruction.number])
        if not dags:
            return rewriter.as_copy() if record.get_bool("isMoveReg") else []
        return [rewriter.as_pat(trees) for trees in self.trees(dags, record, False)]

    def attempt(self, way: Way, results: list[Tree], record: Record) -> None:
        """One address mode may be of use although another is not."""
        try:
            self.patterns += self.typed(way, results, record)
        except Unsupported as error:
            self.skip(error, record)

    def typed(self, way: Way, results: list[Tree], record: Record) -> list[Pattern]:
        matches = MatchReader(self.description, self.operations, record)
        roots = [root for tree in way.tree.children for root in matches.roots(tree)]
        roots.sort(key=lambda root: root.type is not None)
        effects = [root.operation for root in roots if root.operation >= op.LOAD]
        if len(roots) > 1 and effects and (len(effects) > 1 or effects[0] > op.STORE):
            reason = "beside other results, only one load or store can be matched"
            raise Unsupported(reason, record.place)
        reader = ResultReader(matches, way.given)
        first_slot = reader.read(results, roots) or 0
        destination = matches.slots.get(matches.destination, NONE)
        complexity = record.get_int("AddedComplexity")
        steps, place = tuple(reader.steps), record.place
        names = sorted(matches.slots, key=lambda name: matches.slots[name])
        if first_slot:
            names[0], names[first_slot] = names[first_slot], names[0]
        blank = Pattern(
            (), steps, len(names), destination, complexity, place, reader.halves, tuple(names)
        )
        patterns: list[Pattern] = []
        for solution in matches.typing.solutions():
            matches.typing.choose(solution)
            finished = tuple([self.finisher.finish(root, record, first_slot) for root in roots])
            patterns += [blank._replace(roots=form) for form in commuted(finished)]
        return list(dict.fromkeys(patterns))


@final
class _Rewriter:
    """From an instruction's Pattern to the trees of a Pat whose result is that instruction."""

    def __init__(
        self, record: Record, instruction: Instruction, groups: tuple[OperandGroup, ...]
    ) -> None:
        self.record = record
        self.instruction = instruction
        self.outputs = [each.name for each in instruction.operands[: instruction.output_count]]
        self.inputs = [group for group in groups if group.first >= instruction.output_count]
        self.kinds = {group.name: group.record for group in self.inputs}
        for group in self.inputs:
            for offset, part in enumerate(group.parts):
                self.kinds.setdefault(instruction.operands[group.first + offset].name, part)

    def as_copy(self) -> list[_Source]:
        needed = [each for each in self.inputs if not each.record.is_a("OperandWithDefaultOps")]
        if len(self.outputs) != 1 or len(needed) != 1 or needed[0].record.is_a("Operand"):
            raise Unsupported("isMoveReg needs one register in and one out", self.record.place)
        value = Tree(needed[0].record, name=needed[0].name)
        return [_Source(Tree(None, (value,)), [Tree(self.record, (value,))])]

    def as_pat(self, trees: list[Tree]) -> _Source:
        record = self.record
        effects: list[Tree] = []
        values: dict[str, Tree] = {}
        for tree in trees:
            if tree.is_named("set"):
                self.read_set(tree, values)
            elif not tree.is_named("implicit"):
                effects.append(tree)
        if not effects and not values:
            advice = "make a fixed register an output, whose class has only that member"
            raise Unsupported(f"'{record.name}' sets no operand: {advice}", record.place)
        if set(values) != set(self.outputs[: len(values)]):
            raise Unsupported(f"'{record.name}' does not set its first outputs", record.place)
        roots = effects + [values[name] for name in self.outputs[: len(values)]]
        matched = Tree(None, tuple([self.completed(root) for root in roots]))
        named = {tree.name: tree for tree in reversed(walk(matched)) if tree.name}
        for name, tree in named.items():
            if name not in self.kinds and not tree.children:
                what = "an output" if name in self.outputs else "no operand"
                raise record.error(f"the Pattern of '{record.name}' reads ${name}, which is {what}")
        arguments = [each for group in self.inputs for each in self.arguments(group, named)]
        return _Source(matched, [Tree(record, tuple(arguments))])

    def read_set(self, tree: Tree, values: dict[str, Tree]) -> None:
        if len(tree.children) < 2:
            raise self.record.error("'set' takes a destination and a value")
        destinations = [each for each in tree.children[:-1] if not each.is_a("Register")]
        if len(destinations) > 1:
            raise Unsupported("a node with several results is not supported", self.record.place)
        for destination in destinations:
            if destination.name not in self.outputs or destination.name in values:
                problem = "is set twice" if destination.name in values else "is not an output"
                raise self.record.error(f"in '{self.record.name}', {destination.label()} {problem}")
            value, kind = tree.children[-1], destination.head
            casts = destination.casts + ((kind,) if kind and kind.is_a("ValueType") else ())
            values[destination.name] = value._replace(casts=value.casts + casts)

    def completed(self, tree: Tree) -> Tree:
        """A bare `$name` is of its operand's kind."""
        if tree.head is None and tree.name in self.kinds:
            kind = self.kinds[tree.name]
            return tree._replace(head=kind)
        return tree._replace(children=tuple([self.completed(child) for child in tree.children]))

    def arguments(self, group: OperandGroup, named: dict[str, Tree]) -> list[Tree]:
        operands = self.instruction.operands[group.first : group.first + len(group.parts)]
        names = [group.name] if group.name in named else [operand.name for operand in operands]
        arguments: list[Tree] = []
        for name in names:
            if name in named:
                argument = Tree(None, name=name)
                for fragment in named[name].fragments:
                    transform = fragment.get_record("OperandTransform")
                    if transform.name != "NOOP_SDNodeXForm":
                        argument = Tree(transform, (argument,))
                arguments.append(argument)
            elif operands[0].tied_to != NONE:
                raise Unsupported(f"the pattern does not say what ${name} is", self.record.place)
            elif not group.record.is_a("OperandWithDefaultOps"):
                raise self.record.error(f"the Pattern of '{self.record.name}' does not use ${name}")
        return arguments


def _is_pat(record: Record) -> bool:
    return record.is_a("Pattern") or record.is_a("PatSequence")
