"""Find where an ABI's conventions contradict its reserved and saved registers."""

from collections.abc import Iterator, Sequence

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target import selection
from targetsmith.target.model import NONE
from targetsmith.target.selection import Action, Convention
from targetsmith.target.target import Target
from targetsmith.target.types import bit_width, type_name
from targetsmith.workbench.check.subject import Subject

_PASSING = (selection.ASSIGN_TO_REGISTER, selection.PASS_BY_VALUE)


def check_conventions(subject: Subject, target: Target) -> None:
    _Conventions(subject, target).check()


class _Conventions:
    def __init__(self, subject: Subject, target: Target) -> None:
        self.subject = subject
        self.target = target
        self.abi = abi = target.abi
        self.roles = {
            **dict.fromkeys(abi.reserved, "is reserved"),
            **{r.number: "is hard-wired" for r in target.registers if r.constant is not None},
            abi.thread_pointer: "is the thread pointer",
            abi.stack_pointer: "is the stack pointer",
        }
        self.roles.pop(NONE, None)
        self.classified = {member for each in target.classes for member in each.members}

    def report(
        self, register: int, message: str, place: Place, advice: str, severity: str = "error"
    ) -> None:
        name, abi = self.target.registers[register].name, self.abi
        notes = [Note(f"the ABI '{abi.name}' is here", abi.place), Note(advice)]
        self.subject.add(
            "convention", InputError(f"'{name}' {message}", place, notes), [name], severity
        )

    def role(self, register: int, roles: dict[int, str]) -> str:
        """That of the register, or of one that overlaps it."""
        registers = self.target.registers
        for other, role in roles.items():
            if not set(registers[other].units).isdisjoint(registers[register].units):
                return (
                    role
                    if other == register
                    else f"overlaps '{registers[other].name}', which {role}"
                )
        return ""

    def check(self) -> None:
        abi = self.abi
        arguments = self.check_convention(abi.arguments, "arguments")
        self.check_convention(abi.results, "results")
        self.check_pointers()
        for register in abi.variadic_registers:
            if register not in arguments:
                message = "is among the VariadicRegisters, but passes no argument"
                self.report(register, message, abi.place, "list the same registers in both")
        self.check_host_calls()

    def check_convention(self, convention: Convention, what: str) -> set[int]:
        abi = self.abi
        taken = {
            **dict.fromkeys(abi.callee_saved, "is callee-saved"),
            abi.frame_pointer: "is the frame pointer",
            abi.return_address: "holds the return address",
            **self.roles,
        }
        taken.pop(NONE, None)
        found: set[int] = set()
        for action, types in _passing(convention.actions, ()):
            for position, register in enumerate(action.registers):
                problem = "" if register in found else self.role(register, taken)
                bits = self.target.registers[register].bits
                if register in action.registers[:position]:
                    problem = "is listed twice"
                elif register not in self.classified:
                    problem = "is in no register class"
                elif types and all(type < 0 and bit_width(type) > bits for type in types):
                    problem = f"has only {bits} bits for an {type_name(types[0])}"
                found.add(register)
                if problem:
                    message = f"passes {what} in '{convention.name}', but {problem}"
                    advice = "take it out of the convention, or give its other role to another"
                    self.report(register, message, convention.place, advice)
        return found

    def check_pointers(self) -> None:
        abi = self.abi
        constants = {n: role for n, role in self.roles.items() if role == "is hard-wired"}
        pointers = {
            "stack pointer": abi.stack_pointer,
            "frame pointer": abi.frame_pointer,
            "thread pointer": abi.thread_pointer,
            "return address": abi.return_address,
        }
        for name, register in pointers.items():
            if register == NONE:
                continue
            problem = self.role(register, constants)
            if self.target.registers[register].constant is not None:
                problem = "is hard-wired"
            if problem:
                self.report(register, f"is the {name}, but {problem}", abi.place, "choose another")
        pointer = abi.frame_pointer
        if pointer != NONE and not abi.preserved >> pointer & 1:
            message = "is the frame pointer, but a call does not preserve it"
            self.report(pointer, message, abi.place, "add it to the CalleeSaved registers")
        for register in abi.callee_saved:
            problem = self.role(register, self.roles)
            if problem:
                message = f"is callee-saved, but {problem}"
                advice = "take it out of the CalleeSaved registers, or out of the Reserved"
                is_harmless = problem == "is reserved"
                self.report(
                    register, message, abi.place, advice, "warning" if is_harmless else "error"
                )

    def check_host_calls(self) -> None:
        calls, record = self.target.host_calls, self.subject.description.last("HostCalls")
        if calls is not None and record is not None:
            for register in (
                calls.number_register,
                *calls.argument_registers,
                calls.result_register,
            ):
                problem = self.role(register, self.roles)
                if problem:
                    self.report(
                        register,
                        f"serves host calls, but {problem}",
                        record.place,
                        "choose another",
                    )


def _passing(
    actions: Sequence[Action], types: tuple[int, ...]
) -> Iterator[tuple[Action, tuple[int, ...]]]:
    """The actions that take registers, each with the types that it is limited to."""
    for action in actions:
        if action.kind in _PASSING:
            yield action, types
        yield from _passing(
            action.actions, action.types if action.kind == selection.IF_TYPE else types
        )
