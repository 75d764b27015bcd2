"""Run a calling convention's actions, to find where each part of each value goes."""

from typing import Final, final

from targetsmith.codegen.errors import Incomplete
from targetsmith.codegen.registers import RegisterFile
from targetsmith.ir.layout import align_up
from targetsmith.target import selection as actions
from targetsmith.target.model import NONE
from targetsmith.target.selection import ARGUMENT_FACTS, Action, Convention
from targetsmith.target.snippets import evaluate
from targetsmith.target.types import F16, F32, bit_width, is_scalable, type_name


def _fact(name: str) -> int:
    return 1 << ARGUMENT_FACTS.index(name)


BY_VALUE: Final = _fact("ArgFlags.isByVal")
RESULT_ADDRESS: Final = _fact("ArgFlags.isSRet")
IN_REGISTER: Final = _fact("ArgFlags.isInReg")
NESTED: Final = _fact("ArgFlags.isNest")
SIGN_EXTENDED: Final = _fact("ArgFlags.isSExt")
ZERO_EXTENDED: Final = _fact("ArgFlags.isZExt")
POINTER: Final = _fact("ArgFlags.isPointer")
SPLIT: Final = _fact("ArgFlags.isSplit")
SPLIT_END: Final = _fact("ArgFlags.isSplitEnd")
UNNAMED: Final = _fact("ArgFlags.isVarArg")
VARIADIC: Final = _fact("State.isVarArg")
MASK: Final = _fact("ArgFlags.isMask")


@final
class Location:
    """A register, or else an offset among the stack arguments."""

    def __init__(self, type: int, register: int, offset: int) -> None:
        self.type = type
        self.register = register
        self.offset = offset


@final
class Passed:
    """An argument or a result. `Assigner.assign` says where it goes."""

    def __init__(self, type: int, facts: int, alignment: int, size: int = 0) -> None:
        self.type = type
        self.facts = facts
        self.alignment = alignment
        self.size = size
        """Of what a BY_VALUE pointer points to."""
        self.lanes = 1
        """For the first scalar of a vector, how many there are."""
        self.locations: list[Location] = []
        """One for each part, in the order of memory."""
        self.is_indirect = False
        """Its one location holds the address of a copy."""
        self.is_in_upper_bits = False
        """What its locations have to spare lies below it, and not above."""
        self.copy_offset = NONE
        """For BY_VALUE, where on the stack the bytes go that `locations` do not take. Without
        one, the location holds the address of a copy."""
        self.registers_after = 0
        """For BY_VALUE, how many of the registers that it could use are left after it."""


@final
class Assigner:
    def __init__(
        self, convention: Convention, registers: RegisterFile, big_endian: bool, offset: int = 0
    ) -> None:
        self._convention = convention
        self._registers = registers
        self._big_endian = big_endian
        self._taken_units = 0
        self.stack_size = offset
        self._value = Passed(0, 0, 1)
        self._type = 0
        self._facts = 0
        self._part_count = 1
        self.earlier_parts = 0
        """Of other values that count as one with the next, when it comes to how wide that is."""

    def is_free(self, register: int) -> bool:
        return not self._taken_units & self._registers.unit_sets[register]

    def take(self, register: int) -> None:
        self._taken_units |= self._registers.unit_sets[register]

    def take_all(self) -> None:
        self._taken_units = -1

    def require(self, value: Passed) -> None:
        is_placed = self.assign(value)
        if is_scalable(value.type) and not (is_placed and self._suits_scalable(value)):
            raise Incomplete(
                f"the convention {self._convention.name} has no place for a scalable vector",
                f"under CCIfType<[{type_name(value.type)}], ...>, assign it to such registers, "
                "and else pass it with CCPassIndirect",
            )
        if not is_placed:
            raise Incomplete(
                f"the convention {self._convention.name} has no place for an argument of type "
                f"{type_name(self._type)}",
                "end its actions with CCAssignToStack",
            )

    def _suits_scalable(self, value: Passed) -> bool:
        register = value.locations[0].register
        return value.is_indirect or (
            register != NONE and is_scalable(self._registers.types[register])
        )

    def assign(self, value: Passed) -> bool:
        is_boxed = value.type == F16 and not self._registers.holds(F16)
        return self._assign_as(
            value, F32 if is_boxed and self._registers.holds(F32) else value.type
        )

    def _assign_as(self, value: Passed, type: int) -> bool:
        registers, count = self._registers, 1
        while not registers.holds(type):
            container = registers.container(type)
            type, count = (container, count) if container != type else (type // 2, 2 * count)
        self._value, self._part_count = value, count
        for index in range(count):
            self._type, self._facts = type, value.facts
            if count > 1:
                self._facts |= SPLIT if index == 0 else SPLIT_END if index == count - 1 else 0
            if not self._run_all(self._convention.actions):
                return False
            if value.is_indirect:
                return True
        if count > 1 and registers.part_type(type) != type:
            value.locations = [half for whole in value.locations for half in self._halves(whole)]
        return True

    def _halves(self, whole: Location) -> list[Location]:
        """The same place as two, in the order of memory."""
        type = whole.type // 2
        if whole.register == NONE:
            return [Location(type, NONE, whole.offset + offset) for offset in (0, type // 8)]
        halves = self._registers.halves[whole.register]
        return [Location(type, half, 0) for half in (halves[::-1] if self._big_endian else halves)]

    def _run_all(self, sequence: tuple[Action, ...]) -> bool:
        for action in sequence:
            if self._run(action):
                return True
        return False

    def _run(self, action: Action) -> bool:
        """Whether the present part now has its place."""
        kind = action.kind
        if kind == actions.IF_TYPE:
            return self._type in action.types and self._run_all(action.actions)
        if kind == actions.IF or kind == actions.DELEGATE:
            condition = action.condition
            holds = condition is None or evaluate(condition, self._facts) != 0
            return holds and self._run_all(action.actions)
        if kind == actions.ASSIGN_TO_REGISTER:
            return self._assign_register(action)
        if kind == actions.ASSIGN_TO_STACK:
            self._assign_stack(action)
            return True
        if kind == actions.PASS_BY_VALUE:
            self._assign_copy(action)
            return True
        if kind in (actions.PROMOTE, actions.PROMOTE_TO_UPPER_BITS, actions.BIT_CONVERT):
            self._value.is_in_upper_bits |= kind == actions.PROMOTE_TO_UPPER_BITS
            was_float = self._type < 0
            if bit_width(action.types[0]) >= bit_width(self._type):
                self._type = action.types[0]
            if was_float and self._type > self._registers.word:  # it starts again, now in parts
                return self._assign_as(self._value, self._type)
        elif not self._value.locations:
            self._prepare(action)
        return False

    def _prepare(self, action: Action) -> None:
        """The actions that apply to a whole value, before its first part is placed."""
        kind, value = action.kind, self._value
        if kind == actions.PASS_INDIRECT or (
            kind == actions.PASS_WIDE_INDIRECT
            and self.earlier_parts + self._part_count > action.size
        ):
            value.is_indirect = not value.facts & BY_VALUE  # which is an address already
            self._type, self._part_count = self._registers.pointer, 1
            self._facts = self._facts & (UNNAMED | VARIADIC) | POINTER
        elif value.is_indirect:
            return
        elif kind == actions.ALIGN_STACK:
            self.stack_size = align_up(self.stack_size, min(value.alignment, action.alignment))
        elif kind == actions.ALIGN_REGISTERS:
            free = [register for register in action.registers if self.is_free(register)]
            is_double = value.alignment * 8 > self._registers.word
            if is_double and free and action.registers.index(free[0]) % 2:
                self.take(free[0])
        elif kind == actions.KEEP_TOGETHER:
            free = [register for register in action.registers if self.is_free(register)]
            if len(free) < self._part_count:
                for register in free:
                    self.take(register)

    def _assign_register(self, action: Action) -> bool:
        for index, register in enumerate(action.registers):
            if self.is_free(register):
                if bit_width(self._registers.types[register]) != bit_width(self._type):
                    self._widen_to(register)
                self.take(register)
                if action.shadows:
                    self.take(action.shadows[index])
                self._value.locations.append(Location(self._type, register, 0))
                return True
        return False

    def _widen_to(self, register: int) -> None:
        held = self._registers.types[register]
        if bit_width(held) < bit_width(self._type):
            raise Incomplete(
                f"the convention {self._convention.name} puts an {type_name(self._type)} in "
                f"{self._registers.names[register]}, which cannot hold one",
                "choose the registers by type, with CCIfType",
            )
        if self._type > 0 and held > 0:
            self._type = held

    def _assign_stack(self, action: Action) -> None:
        own_size = bit_width(self._type) // 8
        size = max(action.size, own_size)
        offset = align_up(self.stack_size, action.alignment or own_size)
        self.stack_size = offset + size
        for register in action.shadows:
            self.take(register)
        padding = size - own_size if self._big_endian else 0
        self._value.locations.append(Location(self._type, NONE, offset + padding))

    def _assign_copy(self, action: Action) -> None:
        value, word = self._value, self._registers.word
        unit = action.alignment or word // 8
        size = align_up(max(value.size, action.size), unit)
        self._prepare(Action(actions.ALIGN_REGISTERS, registers=action.registers))
        for register in action.registers:
            if size > 0 and self.is_free(register):
                self.take(register)
                value.locations.append(Location(word, register, 0))
                size -= word // 8
        value.registers_after = len([each for each in action.registers if self.is_free(each)])
        alignment = unit if value.locations else max(unit, min(value.alignment, 2 * unit))
        value.copy_offset = align_up(self.stack_size, alignment)
        self.stack_size = value.copy_offset + max(size, 0)
