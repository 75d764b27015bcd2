"""A pattern's result as a flat list of steps, inner instructions before those that use them."""

from typing import Final, final

from targetsmith.tablegen import Record
from targetsmith.target import operations as op
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_REGISTER,
    FROM_STEP,
    FROM_VARIABLE,
    Argument,
    Instruction,
    Operand,
    Step,
)
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.patterns.matches import MatchReader, Node
from targetsmith.target.reader.trees import Tree

_IDENTITIES: Final = ("COPY_TO_REGCLASS", "COPY")
_ADDRESSES: Final = tuple(range(op.SYMBOL, op.FRAME))
_IMMEDIATES: Final = (op.CONSTANT, op.FRAME, *_ADDRESSES)


@final
class ResultReader:
    def __init__(self, matches: MatchReader, given: dict[str, tuple[Tree, ...]]) -> None:
        self._description = matches.description
        self._owner = matches.owner
        self._matches = matches
        self._given = given
        self._nodes = {node.slot: node for node in matches.named.values()}
        self._shared: dict[Step, int] = {}
        self._recast: set[int] = set()
        """The slots that are copied into another class, and so may have another type."""
        self.steps: list[Step] = []
        self.halves: tuple[Argument, ...] = ()

    def read(self, trees: list[Tree], roots: list[Node]) -> int | None:
        """Fill in the steps. If there are none, give the slot that is the result."""
        if len(trees) == len(roots) == 1 and trees[0].is_named("REG_SEQUENCE"):
            self._read_pair(trees[0].children, roots[0])
            return None
        values: list[Argument] = []
        for tree in trees:
            self._shared = {
                step: index
                for step, index in self._shared.items()
                if not self._instruction(step).implicit_uses
            }
            values = self._arguments(tree, False) or values
            if values and values[0].source != FROM_STEP and len(trees) > 1:
                raise self._owner.error(f"{tree.label()} is not an instruction")
        wanted = [root.type for root in roots if root.type is not None]
        if not self.steps:
            if len(values) != 1 or values[0].source != FROM_VARIABLE or values[0].transforms:
                raise Unsupported("the result is no instruction", self._owner.place)
            node = self._nodes.get(values[0].value)
            if node is None or node.type is None or len(wanted) != 1:
                raise self._owner.error("the result of this pattern needs an instruction")
            self._matches.typing.prefer(wanted[0], node.type)
            return values[0].value
        writers = [self._instruction(step) for step in self.steps]
        writers = [each for each in writers if each.output_count] or writers
        last = writers[-1]
        if len(wanted) > last.output_count:
            if last.implicit_defs:
                reason = f"'{last.name}' leaves its result in a register that is no operand"
                raise Unsupported(reason, self._owner.place)
            raise self._owner.error(f"'{last.name}' has no output for the value of the pattern")
        kinds = self._kinds(last)
        is_recast = any(trees[-1].is_named(name) for name in _IDENTITIES)
        for index, variable in enumerate([] if is_recast else wanted):
            self._matches.in_class(variable, kinds[index], _where(last, last.operands[index]))
        return None

    def _read_pair(self, operands: tuple[Tree, ...], root: Node) -> None:
        """A class, and then each half with its SubRegIndex."""
        refusal = Unsupported(
            "REG_SEQUENCE must join two results of instructions, as the halves of an integer",
            self._owner.place,
        )
        kind = operands[0].head if len(operands) == 5 else None
        if kind is None or not kind.is_a("RegisterClass") or root.type is None:
            raise refusal
        types = self._description.classes[self._description.class_number(kind)].types
        by_place = {
            (index.head.get_int("Offset"), index.head.get_int("Size")): value
            for value, index in (operands[1:3], operands[3:5])
            if index.head is not None and index.head.is_a("SubRegIndex")
        }
        half = types[0] // 2
        if len(types) != 1 or set(by_place) != {(0, half), (half, half)}:
            raise refusal
        halves = [each for place in sorted(by_place) for each in self._arguments(by_place[place])]
        if [each.source for each in halves] != [FROM_STEP, FROM_STEP]:
            raise refusal
        for each in halves:
            instruction = self._instruction(self.steps[each.value])
            if instruction.operands[0].type != half:
                raise self._owner.error(f"'{instruction.name}' gives no half of '{kind.name}'")
        self._matches.in_class(root.type, kind, "REG_SEQUENCE")
        self.halves = tuple(halves)

    def _instruction(self, step: Step) -> Instruction:
        return self._description.instructions[step.instruction]

    def _kinds(self, instruction: Instruction) -> list[Record]:
        groups = self._description.operand_groups[instruction.number]
        return [part for group in groups for part in group.parts]

    def _arguments(self, tree: Tree, is_inner: bool = True) -> list[Argument]:
        head = tree.head
        if head is not None and head.is_a("Instruction"):
            return self._emit(tree, head, is_inner)
        if head is not None and head.is_a("SDNodeXForm"):
            return self._transformed(self._of_children(tree), head)
        if tree.children:
            if head is None or not (head.is_a("Operand") or head.is_a("ComplexPattern")):
                if not tree.is_named("ops"):
                    raise self._owner.error(f"{tree.label()} is not an instruction or a transform")
            return self._of_children(tree)
        if tree.number is not None:
            return [Argument(FROM_NUMBER, tree.number)]
        if head is not None and head.is_a("Register"):
            return [Argument(FROM_REGISTER, self._description.register_number(head))]
        if tree.name in self._given:
            return [each for part in self._given[tree.name] for each in self._arguments(part)]
        if not tree.name:
            raise self._owner.error(f"{tree.label()} in the result needs a name")
        if tree.name not in self._matches.slots:
            raise self._owner.error(f"the result uses {tree.label()}, which the pattern lacks")
        arguments = [Argument(FROM_VARIABLE, self._matches.slots[tree.name])]
        if head is not None and head.is_a("PatFrags"):
            return self._transformed(arguments, head.get_record("OperandTransform"))
        return arguments

    def _of_children(self, tree: Tree) -> list[Argument]:
        return [argument for child in tree.children for argument in self._arguments(child)]

    def _transformed(self, arguments: list[Argument], transform: Record) -> list[Argument]:
        description = self._description
        if len(arguments) != 1:
            raise self._owner.error(f"'{transform.name}' takes one operand")
        node = self._nodes.get(arguments[0].value) if arguments[0].source == FROM_VARIABLE else None
        bits = 0
        if node is not None and node.type is not None:
            options = node.type.root().options
            bits = min(options) if len(options) == 1 else 0
        argument = description.transformed(arguments[0], transform, bits, self._owner)
        if argument.transforms and (node is None or node.operation in _ADDRESSES):
            if not description.transforms[argument.transforms[-1]].syntax:
                reason = f"'{transform.name}' is applied to an address, but is no AddressPart"
                raise Unsupported(reason, self._owner.place)
        return [argument]

    def _emit(self, tree: Tree, head: Record, is_inner: bool) -> list[Argument]:
        """An instruction without outputs gives no argument, and only comes first."""
        description = self._description
        if head.name in _IDENTITIES and tree.children:
            copied = self._arguments(tree.children[0], is_inner)
            self._recast.update([each.value for each in copied if each.source == FROM_VARIABLE])
            return copied
        if head not in description.numbers:
            raise Unsupported(f"'{head.name}' is not supported in a result", self._owner.place)
        instruction = description.instructions[description.numbers[head]]
        if instruction.unavailable:
            raise Unsupported(f"'{head.name}' {instruction.unavailable}", self._owner.place)
        written = self._of_children(tree)
        inputs = range(instruction.output_count, len(instruction.operands))
        defaults: dict[int, Argument] = {}
        if len(written) < len(inputs):
            defaults = description.default_arguments(instruction.number)
        if len(written) != len([index for index in inputs if index not in defaults]):
            raise self._owner.error(f"'{head.name}' takes {len(inputs)} inputs, not {len(written)}")
        arguments = [defaults[index] if index in defaults else written.pop(0) for index in inputs]
        for index, argument in zip(inputs, arguments, strict=True):
            self._check(instruction, index, argument)
        step = Step(instruction.number, tuple(arguments))
        if not is_inner or step not in self._shared or not instruction.output_count:
            self._shared[step] = len(self.steps)
            self.steps.append(step)
        return [Argument(FROM_STEP, self._shared[step])] if instruction.output_count else []

    def _check(self, instruction: Instruction, index: int, argument: Argument) -> None:
        operand, kind = instruction.operands[index], self._kinds(instruction)[index]
        where = _where(instruction, operand)
        self._description.check_argument(instruction, operand, argument, self._owner)
        immediate = operand.immediate
        if argument.source == FROM_STEP and immediate is not None:
            raise self._owner.error(f"{where} takes a number, not the result of an instruction")
        if argument.source != FROM_VARIABLE:
            return
        node = self._nodes.get(argument.value)
        if node is None or node.type is None:
            if immediate is None:
                raise self._owner.error(f"{where} takes a register, not a label")
        elif immediate is None:
            if node.slot not in self._recast:
                self._matches.in_class(node.type, kind, where)
            else:
                self._matches.typing.prefer_type(node.type, operand.type)
        elif node.operation not in _IMMEDIATES:
            raise self._owner.error(f"{where} takes a number, but {node.type.label} is a register")
        elif immediate.minimum < 0 and not immediate.signed and not argument.transforms:
            # It takes either sign, which is harmless only at its own width.
            self._matches.cast(
                node.type, [_type_of(kind, self._description.records["iPTR"])], where
            )
        else:
            self._matches.typing.prefer_type(node.type, operand.type)


def _type_of(kind: Record, pointer: Record) -> Record:
    value_type = kind.get_record("Type")
    return pointer if value_type.name == "OtherVT" else value_type


def _where(instruction: Instruction, operand: Operand) -> str:
    return f"${operand.name} of '{instruction.name}'"
