"""A description while its model is built: the records, and the parts of the model that are ready.

The loader fills in the core from top to bottom. Readers of sections get it complete.
"""

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple, final

from targetsmith.support.errors import InputError, Place
from targetsmith.tablegen import Dag, Data, Record, Records
from targetsmith.target.model import (
    FROM_NUMBER,
    FROM_REGISTER,
    FROM_VARIABLE,
    NONE,
    Argument,
    Instruction,
    MemorySpace,
    Operand,
    Register,
    RegisterClass,
    Step,
    Transform,
    takes,
)
from targetsmith.target.reader.cpp.compiler import Context, compile_body
from targetsmith.target.reader.errors import Unsupported
from targetsmith.target.reader.predicates import Subtarget
from targetsmith.target.reader.variants import Configuration
from targetsmith.target.snippets import Snippet, evaluate
from targetsmith.target.types import VOID, bit_width, vector_type

MAX_NESTING: Final = 100
"""Of a dag, counting the fragments within it."""
MAX_VECTOR_BITS: Final = 2048
MISTAKEN: Final = "has a mistake"
"""Why an instruction is unavailable whose operands or expansion were forgiven."""


class OperandGroup(NamedTuple):
    """An operand as the description lists it. A compound one is several of the model's."""

    name: str
    record: Record
    first: int
    parts: tuple[Record, ...]
    """The record of each of the model's operands."""


class Forgiven(NamedTuple):
    """A mistake that the readers went past."""

    rule: str
    record: Record
    error: InputError


@final
class Description:
    def __init__(
        self, records: Records, configuration: Configuration, forgiven: list[Forgiven] | None
    ) -> None:
        """With a list for them, the readers go on after mistakes that spoil only one record."""
        variant = configuration.variant
        self.records = records
        self.configuration = configuration
        self._forgiven = forgiven
        self.variant = variant
        main = variant or next(iter(records.derived_in_order("Target")), None)
        self.place = Place(records.path) if main is None else main.place
        self.name = "cpu" if main is None else main.optional_str("Name") or main.name
        self.big_endian = variant is not None and variant.get_bool("IsBigEndian")
        self.features = frozenset([each.get_str("Name") for each in configuration.features])
        self.subtarget = Subtarget(records, configuration.features, self.big_endian)
        self.modes = [mode for mode in records.derived("HwMode") if self._is_in(mode)]
        """The hardware modes that the features select, apart from the default."""

        self.pointer_bits = 0
        self.spaces: tuple[MemorySpace, ...] = ()
        self.registers: tuple[Register, ...] = ()
        self.register_records: list[Record] = []
        self.classes: tuple[RegisterClass, ...] = ()
        self.transforms: tuple[Transform, ...] = ()
        self.instructions: tuple[Instruction, ...] = ()
        self.instruction_records: list[Record] = []
        self.operand_groups: list[tuple[OperandGroup, ...]] = []
        """By instruction."""
        self.numbers: dict[Record, int] = {}
        """Of registers, classes, instructions and transforms."""
        self.transforms_by_width: dict[tuple[Record, int], int] = {}
        """Those that differ for a constant that is not as wide as a pointer."""
        self.unreadable_transforms: dict[Record, Unsupported] = {}
        self._snippets: dict[tuple[Record, str, int], Snippet] = {}

    def forgive(self, rule: str, record: Record, error: InputError) -> None:
        if self._forgiven is None:
            raise error
        self._forgiven.append(Forgiven(rule, record, error))

    # Predicates and modes

    def lacks(self, record: Record) -> str:
        """Why a record's Predicates do not hold; empty if they do, or it has none."""
        for predicate in record.get_records("Predicates") if record.has("Predicates") else []:
            reason = self.subtarget.lacks(predicate)
            if reason:
                return reason
        return ""

    def holds(self, record: Record) -> bool:
        return not self.lacks(record)

    def active(self, class_name: str) -> list[Record]:
        """The records of a class whose predicates hold, in the description's order."""
        return [each for each in self.records.derived_in_order(class_name) if self.holds(each)]

    def last(self, class_name: str) -> Record | None:
        """Of a class that needs one record, the one that counts: an including file may override."""
        found = self.active(class_name)
        return found[-1] if found else None

    def by_mode(self, record: Record) -> Record:
        """What an HwModeSelect chooses. Any other record is itself."""
        while record.is_a("HwModeSelect"):
            choices = dict(zip(record.get_records("Modes"), record.get_records("Objects")))  # noqa: B905
            modes = [mode for mode in choices if mode in self.modes]
            modes += [mode for mode in choices if mode.name == "DefaultMode"]
            if not modes:
                error = record.error(f"'{record.name}' has no choice for the mode of '{self.name}'")
                if not choices:
                    raise error
                self.forgive("reading", record, error)
            record = choices[(modes or list(choices))[0]]
        return record

    def _is_in(self, mode: Record) -> bool:
        changes = [change.strip() for change in mode.get_str("Features").split(",")]
        if not any(changes):
            return bool(mode.get_records("Predicates")) and self.holds(mode)
        return all((each.lstrip("+-") in self.features) != each.startswith("-") for each in changes)

    # Types and C++

    def value_type(self, record: Record) -> int:
        """A ValueType as `types` has it. What is no integer or IEEE float is VOID."""
        record = self.by_mode(record)
        if record.name == "iPTR":
            return self.pointer_bits
        if record.get_bool("isVector") or record.name in ("bf16", "ppcf128"):
            return VOID
        if record.get_bool("isFP"):
            return -record.get_int("Size")
        return record.get_int("Size") if record.get_bool("isInteger") else VOID

    def held_type(self, record: Record) -> int:
        """As `value_type`, but a vector whose width is a power of two has a type too."""
        record = self.by_mode(record)
        bits = record.get_int("Size")
        if record.get_bool("isVector") and 8 <= bits <= MAX_VECTOR_BITS and bits & (bits - 1) == 0:
            return vector_type(bits, record.get_bool("isScalable"))
        return self.value_type(record)

    def class_types(self, register_class: Record) -> list[Record]:
        """Its RegTypes, less the scalars that are only an element of its vectors."""
        types = register_class.get_records("RegTypes")
        vectors = [self.held_type(each) for each in types if not self.value_type(each)]
        bits = max([bit_width(each) for each in vectors], default=0)
        return [each for each in types if not 0 < bit_width(self.value_type(each)) < bits]

    def snippet(self, record: Record, field: str, bits: int, is_test: bool) -> Snippet:
        """The C++ body in a field, as a function of a constant of so many bits."""
        key = (record, field, bits if bits > 0 else self.pointer_bits)
        if key not in self._snippets:
            context = Context(self.subtarget.answers, key[2])
            self._snippets[key] = compile_body(
                record.get_str(field), context, record.place, is_test
            )
        return self._snippets[key]

    def tests(self, fragment: Record, bits: int) -> tuple[Snippet, ...]:
        """What an ImmLeaf or a PatLeaf asks of a constant; nothing for another record."""
        fields = ["ImmediateCode", "PredicateCode"] if fragment.is_a("PatFrags") else []
        written = [field for field in fields if fragment.get_str(field).strip()]
        return tuple([self.snippet(fragment, field, bits, True) for field in written])

    # Numbers by record

    def register_number(self, record: Record) -> int:
        return self._number(record, "Register", "a register")

    def class_number(self, record: Record) -> int:
        """Of a RegisterClass, or of the class of a RegisterOperand."""
        if record.is_a("RegisterOperand"):
            record = record.get_record("RegClass")
        return self._number(record, "RegisterClass", "a register class")

    def instruction_number(self, record: Record) -> int:
        return self._number(record, "Instruction", "an instruction of this CPU")

    def transform_number(self, record: Record, bits: int = 0) -> int:
        """For a constant of so many bits, or for an address."""
        if record in self.unreadable_transforms:
            raise self.unreadable_transforms[record]
        number = self._number(record, "SDNodeXForm", "a transform that does something")
        return self.transforms_by_width.get((record, bits), number)

    def _number(self, record: Record, class_name: str, wanted: str) -> int:
        if record not in self.numbers or not record.is_a(class_name):
            raise record.error(f"'{record.name}' is not {wanted}")
        return self.numbers[record]

    # Instructions written as dags

    def variables(self, instruction: int) -> dict[str, list[int]]:
        """The indices of an instruction's operands, by the names of both wholes and parts."""
        operands = self.instructions[instruction].operands
        variables = {operand.name: [index] for index, operand in enumerate(operands)}
        for group in self.operand_groups[instruction]:
            variables[group.name] = list(range(group.first, group.first + len(group.parts)))
        return variables

    def step(
        self, dag: Dag, owner: Record, variables: Mapping[str, Sequence[int]] | None = None
    ) -> Step:
        """Read `(INSTRUCTION register, $variable, (transform $variable), number, ...)`.

        It may leave out the inputs that are tied to outputs, and the operands that have defaults.
        `variables` gives each name its numbers. Errors are placed at `owner`.
        """
        head = dag.operator
        if not isinstance(head, Record) or not head.is_a("Instruction") or head not in self.numbers:
            raise owner.error(f"'{dag.head.text()}' is not an instruction of this CPU")
        instruction = self.instructions[self.numbers[head]]
        operands = instruction.operands
        written = self._arguments(dag, owner, variables or {}, 0)
        implied: dict[int, Argument] = {}
        if len(written) < len(operands):
            implied = self.default_arguments(instruction.number)
        tied = [index for index, operand in enumerate(operands) if operand.tied_to != NONE]
        if len(written) + len(tied) == len(operands):
            implied = {}
        elif len(written) + len(implied) == len(operands):
            tied = []
        if len(written) + len(implied) + len(tied) != len(operands):
            raise owner.error(f"'{head.name}' has {len(operands)} operands, not {len(written)}")
        arguments: list[Argument] = []
        for index, operand in enumerate(operands):
            if index in tied:
                arguments.append(arguments[operand.tied_to])
            else:
                arguments.append(implied[index] if index in implied else written.pop(0))
            self.check_argument(instruction, operand, arguments[-1], owner)
            if operand.tied_to != NONE and arguments[-1] != arguments[operand.tied_to]:
                self._check_tie(arguments[-1], arguments[operand.tied_to], operand, owner)
        return Step(instruction.number, tuple(arguments))

    def default_arguments(self, instruction: int) -> dict[int, Argument]:
        """By index, for the operands that are an OperandWithDefaultOps."""
        defaults: dict[int, Argument] = {}
        for group in self.operand_groups[instruction]:
            record = group.record
            if record.is_a("OperandWithDefaultOps"):
                arguments = self._arguments(record.get_dag("DefaultOps"), record, {}, 0)
                if len(arguments) != len(group.parts):
                    raise record.error(f"'{record.name}' needs a default for each of its parts")
                defaults.update(enumerate(arguments, group.first))
        return defaults

    def check_argument(
        self, instruction: Instruction, operand: Operand, argument: Argument, owner: Record
    ) -> None:
        """Refuse a fixed register or number that an operand does not take."""
        where = f"${operand.name} of '{instruction.name}'"
        if argument.source == FROM_REGISTER:
            name = self.registers[argument.value].name
            if operand.register_class == NONE:
                raise owner.error(f"{where} takes a number, not the register '{name}'")
            if argument.value not in self.classes[operand.register_class].members:
                raise owner.error(f"{where} takes a '{operand.kind}', and '{name}' is not one")
        elif operand.immediate is None:
            if argument.source == FROM_NUMBER or argument.transforms:
                raise owner.error(f"{where} takes a register, not a number")
        elif argument.source == FROM_NUMBER and not takes(operand.immediate, argument.value):
            raise owner.error(f"{where} does not take the value {argument.value}")

    def _check_tie(
        self, first: Argument, second: Argument, operand: Operand, owner: Record
    ) -> None:
        if first.source == FROM_REGISTER and second.source == FROM_REGISTER:
            raise owner.error(f"${operand.name} is tied to an output, but is another register")

    def _arguments(
        self, dag: Dag, owner: Record, variables: Mapping[str, Sequence[int]], depth: int
    ) -> list[Argument]:
        if depth > MAX_NESTING:
            raise owner.error(f"this dag is nested more than {MAX_NESTING} deep")
        arguments: list[Argument] = []
        for value, name in zip(dag.arguments, dag.names, strict=True):
            if isinstance(value, Dag):
                inner = self._arguments(value, owner, variables, depth + 1)
                arguments += self._applied(value.operator, inner, owner)
            elif isinstance(value, int):
                arguments.append(Argument(FROM_NUMBER, value))
            elif isinstance(value, Record) and value.is_a("Register"):
                arguments.append(Argument(FROM_REGISTER, self.register_number(value)))
            elif name is not None and name in variables:
                arguments += [Argument(FROM_VARIABLE, index) for index in variables[name]]
            elif name is not None:
                raise owner.error(f"there is no operand named ${name} here")
            else:
                raise owner.error(f"'{value}' is not a register, a number or a named operand")
        return arguments

    def _applied(self, head: Data, arguments: list[Argument], owner: Record) -> list[Argument]:
        """A transform of one argument; or a cast or a compound operand, which changes nothing."""
        if isinstance(head, Record):
            if head.is_a("ValueType") or head.is_a("Operand") or head.name == "ops":
                return arguments
            if head.is_a("SDNodeXForm") and len(arguments) == 1:
                return [self.transformed(arguments[0], head, 0, owner)]
        raise owner.error(f"'{head}' is not a transform of one operand")

    def transformed(
        self, argument: Argument, transform: Record, bits: int, owner: Record
    ) -> Argument:
        if transform.name == "NOOP_SDNodeXForm":
            return argument
        number = self.transform_number(transform, bits)
        if argument.source == FROM_NUMBER:
            return Argument(FROM_NUMBER, evaluate(self.transforms[number].function, argument.value))
        if argument.source != FROM_VARIABLE:
            raise owner.error(f"'{transform.name}' applies to a number, not to a register")
        return Argument(FROM_VARIABLE, argument.value, (*argument.transforms, number))
