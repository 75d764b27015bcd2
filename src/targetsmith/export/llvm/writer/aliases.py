"""An `InstAlias`: what each argument of its result asks of the instruction's operands."""

from typing import NamedTuple, final

from targetsmith.export.llvm.instruction_set import Instruction, class_of
from targetsmith.export.llvm.writer.writer import Writer
from targetsmith.support.errors import InputError
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.values import Bits, Int
from targetsmith.target.model import NONE
from targetsmith.target.reader.description import OperandGroup
from targetsmith.target.reader.operand_list import OperandList
from targetsmith.target.registers.inference import ClassNode


class Variable(NamedTuple):
    name: str
    kind: Record


Argument = Variable | str | int
"""An operand that the alias prints, the name of a fixed register, or a fixed number."""


@final
class Alias:
    def __init__(self, record: Record, writer: Writer) -> None:
        self.record = record
        self.result = record.get_dag("ResultInst")
        head = self.result.head
        if not isinstance(head, Record) or not head.is_a("Instruction"):
            raise self._error("the result of an alias must be an instruction")
        self.instruction: Instruction = writer.instructions.by_record[head]
        self.arguments: list[Argument] = []
        self._bank = writer.bank
        self._next = 0
        self._check_names()
        for group in self.instruction.operands.groups:
            if not is_implied(self.instruction.operands, group):
                self._read_group(group)
        if self._next < len(self.result.items):
            raise self._error(f"this alias gives '{head.name}' too many operands")

    def _error(self, message: str) -> InputError:
        return self.record.error(message, "ResultInst")

    def _check_names(self) -> None:
        kinds: dict[str, Record] = {}
        for value, name in zip(self.result.items, self.result.names, strict=True):
            if name and isinstance(value, Record) and kinds.setdefault(name, value) is not value:
                raise self._error(f"${name} is both a '{kinds[name].name}' and a '{value.name}'")

    def _read_group(self, group: OperandGroup) -> None:
        """One argument may stand for a compound operand, or one for each of its parts."""
        kind, is_compound = group.record, len(group.parts) > 1
        whole = self._take(kind, is_compound)
        if whole is None:
            for part in group.parts:
                argument = self._take(part, False) if is_compound else None
                if argument is None:
                    given = self.result.items[self._next]
                    raise self._error(f"'{given}' cannot be ${group.name}, a '{kind.name}'")
                self.arguments.append(argument)
        elif not is_compound or kind.get_record("ParserMatchClass").get_str("Name") != "Imm":
            self.arguments.append(whole)
        else:
            name, labels = self.result.names[self._next - 1], kind.get_dag("MIOperandInfo").names
            for label, part in zip(labels, group.parts, strict=True):
                self.arguments.append(Variable(f"{name}.{label}", part))

    def _take(self, wanted: Record, is_compound: bool) -> Argument | None:
        """The next argument, if it suits a kind of operand."""
        if self._next == len(self.result.items):
            raise self._error(f"this alias gives '{self.instruction.name}' too few operands")
        value, name = self.result.items[self._next], self.result.names[self._next]
        argument: Argument | None = None
        if isinstance(value, Record):
            argument = self._from_record(value, name, wanted)
        elif isinstance(value, Int | Bits) and wanted.is_a("Operand") and not is_compound:
            if name and isinstance(value, Int):
                raise self._error(f"the fixed number {value} cannot have a name")
            number = value.as_int()
            argument = None if number is None else number.number
        if argument is not None:
            self._next += 1
        return argument

    def _from_record(self, given: Record, name: str | None, wanted: Record) -> Argument | None:
        if given.name == "zero_reg":
            return "NoRegister"
        if given.is_a("Register"):
            return self._fixed_register(given, name, class_of(wanted))
        if given is wanted and not name:
            raise self._error(f"the '{given.name}' of this alias needs a name")
        if class_of(given).is_a("RegisterClass") and class_of(wanted).is_a("RegisterClass"):
            suits = self._includes(class_of(wanted), class_of(given))
        elif given.is_a("Operand") and wanted.is_a("Operand"):
            suits = given.value("Type") is wanted.value("Type")
        else:
            suits = given is wanted
        return Variable(name or "", given) if suits else None

    def _fixed_register(self, register: Record, name: str | None, wanted: Record) -> str | None:
        if wanted.is_a("OptionalDefOperand"):
            first = wanted.get_dag("MIOperandInfo").items[:1]
            wanted = first[0] if first and isinstance(first[0], Record) else wanted
        if not wanted.is_a("RegisterClass"):
            return None
        if self._bank.register(register.name) not in self._bank.register_class(wanted.name):
            raise self._error(f"'{register.name}' is not in the class '{wanted.name}'")
        if name:
            raise self._error(f"the fixed register '{register.name}' cannot have a name")
        return register.name

    def _includes(self, outer: Record, inner: Record) -> bool:
        find = self._bank.register_class
        return outer is inner or ClassNode(find(outer.name)).includes(ClassNode(find(inner.name)))


def is_implied(operands: OperandList, group: OperandGroup) -> bool:
    """Whether an alias leaves an operand out, since it is tied to one of its own kind."""
    tied_to = operands.parts[group.first].tied_to
    if len(group.parts) > 1 or tied_to == NONE or tied_to >= len(operands.groups):
        return False
    return operands.groups[tied_to].record is group.record  # LLVM takes the part for a group
