"""The ABI, with its calling conventions as trees of actions."""

from typing import Final, final

from targetsmith.support.errors import InputError, Note
from targetsmith.tablegen import Record
from targetsmith.target import selection as kinds
from targetsmith.target.model import NONE
from targetsmith.target.reader.cpp.compiler import Context, compile_condition
from targetsmith.target.reader.description import MAX_NESTING, Description
from targetsmith.target.registers import RegisterBank
from targetsmith.target.selection import ABI, ARGUMENT_FACTS, Action, Convention

_KINDS: Final = {
    "CCIfType": kinds.IF_TYPE,
    "CCIf": kinds.IF,
    "CCDelegateTo": kinds.DELEGATE,
    "CCAssignToReg": kinds.ASSIGN_TO_REGISTER,
    "CCAssignToRegWithShadow": kinds.ASSIGN_TO_REGISTER,
    "CCAssignToStack": kinds.ASSIGN_TO_STACK,
    "CCAssignToStackWithShadow": kinds.ASSIGN_TO_STACK,
    "CCPromoteToType": kinds.PROMOTE,
    "CCPromoteToUpperBitsInType": kinds.PROMOTE_TO_UPPER_BITS,
    "CCBitConvertToType": kinds.BIT_CONVERT,
    "CCPassIndirect": kinds.PASS_INDIRECT,
    "CCPassByVal": kinds.PASS_BY_VALUE,
    "CCPassByValInRegisters": kinds.PASS_BY_VALUE,
    "CCPassWideIndirect": kinds.PASS_WIDE_INDIRECT,
    "CCAlignRegisters": kinds.ALIGN_REGISTERS,
    "CCAlignStack": kinds.ALIGN_STACK,
    "CCKeepTogether": kinds.KEEP_TOGETHER,
}
_REQUIRED: Final = {
    "StackPointer": "a register",
    "StackAlignment": "the bytes to which the stack is aligned at a call",
    "Arguments": "a CallingConv<[CCAssignToReg<[registers]>, CCAssignToStack<0, 0>]>",
    "Results": "a CallingConv<[CCAssignToReg<[registers]>]>",
    "CalleeSaved": "a CalleeSavedRegs<(add registers)>",
}


def choose_abi(description: Description, asked: str, of_module: str) -> Record | None:
    """The ABI that -mabi names, or else the module's, or else the first whose predicates hold."""
    usable = description.active("ABI")
    for name in (asked, of_module):
        named = [abi for abi in description.records.derived_in_order("ABI") if _is_named(abi, name)]
        for abi in named:
            if abi in usable:
                return abi
        if named or (name and (asked or any(abi.get_str("FrontEndName") for abi in usable))):
            reason = description.lacks(named[0]) if named else "is not described"
            names = ", ".join([abi.get_str("Name") for abi in usable]) or "none"
            note = Note(f"the ABIs of '{description.name}' are: {names}")
            raise InputError(f"the ABI '{name}' {reason}", description.place, [note])
    return usable[0] if usable else None


def _is_named(abi: Record, name: str) -> bool:
    return bool(name) and name in (abi.get_str("Name"), abi.get_str("FrontEndName"))


def read_abi(description: Description, record: Record | None, bank: RegisterBank) -> ABI:
    if record is None:
        note = Note(f'add def : ABI<"name"> {{ let ... }}, which sets {", ".join(_REQUIRED)}')
        raise InputError(
            f"compiling for '{description.name}' needs an ABI", description.place, [note]
        )
    for field, value in _REQUIRED.items():
        if not record.is_set(field):
            note = Note(f"add let {field} = ...;, with {value}")
            message = f"the ABI '{record.get_str('Name')}' does not set {field}"
            raise InputError(message, record.place, [note])
    saves = bank.convention(record.get_record("CalleeSaved").name)
    extras = description.active("AlsoCalleeSaved")
    saved = saves.saved + [each for extra in extras for each in bank.members(extra, "Registers")]
    preserved = bank.covered(saved + saves.preserved)
    fixed = [
        description.register_number(each.record)
        for extra in description.active("AlsoReserved")
        for each in bank.members(extra, "Registers")
    ]
    alignment = record.get_int("StackAlignment")
    if alignment <= 0 or alignment & (alignment - 1):
        raise record.error("StackAlignment must be a power of two", "StackAlignment")
    reader = _Reader(description)
    roles = ["StackPointer", "FramePointer", "ThreadPointer", "ReturnAddress"]
    special = [reader.register(record, role) for role in roles]
    for index, register in enumerate(special):
        if register != NONE and special.index(register) != index:
            other = roles[special.index(register)]
            raise record.error(f"{other} and {roles[index]} are the same register", roles[index])
    return ABI(
        name=record.get_str("Name"),
        stack_pointer=special[0],
        frame_pointer=special[1],
        thread_pointer=special[2],
        return_address=special[3],
        reserved=(*reader.registers(record, "Reserved"), *fixed),
        stack_alignment=alignment,
        arguments=reader.convention(record.get_record("Arguments")),
        results=reader.convention(record.get_record("Results")),
        callee_saved=tuple(
            [description.register_number(each.record) for each in dict.fromkeys(saved)]
        ),
        preserved=sum([1 << description.register_number(each.record) for each in preserved]),
        variadic_registers=reader.registers(record, "VariadicRegisters"),
        home_area=_amount(record, "HomeArea"),
        returns_result_address=record.get_bool("ReturnsResultAddress"),
        needs_soft_float=record.get_bool("NeedsSoftFloat"),
        has_frame_record=record.get_bool("HasFrameRecord"),
        has_return_stack=record.get_bool("HasReturnStack") and special[3] == NONE,
        interrupt_returns={
            each.get_str("Kind"): description.step(each.get_dag("Instr"), each)
            for each in description.active("InterruptReturn")
        },
        place=record.place,
    )


@final
class _Reader:
    def __init__(self, description: Description) -> None:
        self.description = description
        self.actions: dict[Record, Action] = {}

    def register(self, record: Record, field: str) -> int:
        register = record.optional_record(field)
        return NONE if register is None else self.description.register_number(register)

    def registers(self, record: Record, field: str) -> tuple[int, ...]:
        members = record.get_records(field) if record.has(field) else []
        return tuple([self.description.register_number(member) for member in members])

    def convention(self, record: Record) -> Convention:
        return Convention(record.name, self.listed(record, 0), record.place)

    def listed(self, convention: Record, depth: int) -> tuple[Action, ...]:
        if convention.get_bool("Custom"):
            raise convention.error(f"'{convention.name}' is written in C++: list its actions")
        return tuple([self.action(each, depth + 1) for each in convention.get_records("Actions")])

    def action(self, record: Record, depth: int) -> Action:
        if depth > MAX_NESTING:
            raise record.error(f"this convention is nested more than {MAX_NESTING} deep")
        if record not in self.actions:
            action, variant = self.read(record, depth), self.description.variant
            if (
                action.kind == kinds.PASS_BY_VALUE
                and variant
                and variant.get_bool("VaArgTakesAddress")
            ):
                action = self.conditional("!ArgFlags.isVarArg()", (action,), record)
            self.actions[record] = action
        return self.actions[record]

    def conditional(self, text: str, actions: tuple[Action, ...], record: Record) -> Action:
        context = Context(self.description.subtarget.answers, 0, ARGUMENT_FACTS)
        return Action(kinds.IF, actions, condition=compile_condition(text, context, record.place))

    def read(self, record: Record, depth: int) -> Action:
        description = self.description
        known = [name for name in record.classes if name in _KINDS]
        if not known or record.is_a("CCAssignToRegAndStack"):
            what = record.optional_str("FuncName") or record.classes[-1]
            raise record.error(f"the action '{what}' of a calling convention is not supported")
        kind = _KINDS[known[-1]]
        actions: tuple[Action, ...] = ()
        if kind == kinds.DELEGATE:
            actions = self.listed(record.get_record("CC"), depth)
        elif record.has("SubAction"):
            actions = (self.action(record.get_record("SubAction"), depth + 1),)
        if kind == kinds.IF:
            return self.conditional(record.get_str("Predicate"), actions, record)
        asked = record.get_records("VTs") if kind == kinds.IF_TYPE else []
        types = [description.held_type(each) for each in asked]
        if record.has("DestTy"):
            types.append(description.value_type(record.get_record("DestTy")))
        registers = self.registers(record, "RegList")
        shadows = self.registers(record, "ShadowRegList")
        if registers and shadows and len(registers) != len(shadows):
            raise record.error("there must be one shadow for each register")
        alignment = _amount(record, "Align")
        if alignment & (alignment - 1):
            raise record.error("an alignment must be a power of two")
        return Action(
            kind,
            actions,
            types=tuple(types),
            registers=registers,
            shadows=shadows,
            size=_amount(record, "Parts") or _amount(record, "Size"),
            alignment=alignment,
        )


def _amount(record: Record, field: str) -> int:
    value = record.optional_int(field) or 0
    if value < 0:
        raise record.error(f"{field} cannot be negative", field)
    return value
