"""A register with its parts and roles, and a class with its members and users."""

from collections.abc import Iterable

from targetsmith.target.model import NONE, Instruction, Register, RegisterClass
from targetsmith.target.target import Target
from targetsmith.target.types import type_name
from targetsmith.workbench.explain.conventions import assigned_registers
from targetsmith.workbench.explain.instructions import if_readable
from targetsmith.workbench.explain.notation import register_name, register_names
from targetsmith.workbench.explain.topics import Table, Topic, counted, facts, topic, where


def roles_of(target: Target, register: Register) -> list[str]:
    """What the ABI makes of it. The last says what a call does to it."""
    abi, number = target.abi, register.number
    special = {
        "stack pointer": [abi.stack_pointer],
        "frame pointer": [abi.frame_pointer],
        "thread pointer": [abi.thread_pointer],
        "return address": [abi.return_address],
        "argument": assigned_registers(abi.arguments.actions),
        "result": assigned_registers(abi.results.actions),
    }
    roles = [role for role, numbers in special.items() if number in numbers]
    fixed = [
        each for each in (*abi.reserved, abi.stack_pointer, abi.thread_pointer) if each != NONE
    ]
    if register.constant is not None:
        return [*roles, "constant"]
    if any(_overlap(register, target.registers[each]) for each in fixed):
        return [*roles, "reserved"]
    is_kept = abi.preserved >> number & 1 and number != abi.return_address
    return [*roles, "callee-saved" if is_kept else "caller-saved"]


def register_topic(target: Target, register: Register) -> Topic:
    number, instructions = register.number, [i for i in target.instructions if not i.unavailable]
    others = [r.number for r in target.registers if r is not register and _overlap(r, register)]
    parts = sorted(register.parts, key=lambda part: (part.offset, -part.bits))
    return topic(
        "register",
        register.name,
        ", ".join(
            [counted(register.bits, "bit"), *if_readable(lambda: roles_of(target, register))]
        ),
        facts(
            ("Written as", ", ".join(register.spellings)),
            ("Encoding", register.encoding),
            ("DWARF number", "" if register.dwarf_number < 0 else register.dwarf_number),
            ("Always reads", "" if register.constant is None else register.constant),
            ("In memory at", "" if register.address == NONE else hex(register.address)),
            ("Classes", _names([each for each in target.classes if number in each.members])),
            ("Overlaps", register_names(target, others)),
            ("Implicitly read by", _names([i for i in instructions if number in i.implicit_uses])),
            ("Implicitly set by", _names([i for i in instructions if number in i.implicit_defs])),
        ),
        Table(
            "Parts",
            ("bits", "register"),
            [
                (f"{offset + bits - 1}:{offset}", register_name(target, part))
                for part, offset, bits in parts
            ],
        ),
    )


def class_topic(target: Target, chosen: RegisterClass) -> Topic:
    members = set(chosen.members)
    others = [each for each in target.classes if each is not chosen and each.members]
    users = [
        each
        for each in target.instructions
        if not each.unavailable and any(o.register_class == chosen.number for o in each.operands)
    ]
    return topic(
        "class",
        chosen.name,
        f"{counted(len(members), 'register')} of {counted(chosen.bits, 'bit')}",
        facts(
            ("Members, in order", register_names(target, chosen.members)),
            ("Allocatable", "yes" if chosen.allocatable else "no"),
            ("Types", ", ".join(dict.fromkeys(map(type_name, chosen.types)))),
            ("Spill alignment", counted(chosen.spill_alignment, "byte")),
            ("Contains", _names([each for each in others if members.issuperset(each.members)])),
            ("Lies within", _names([each for each in others if members.issubset(each.members)])),
            ("An operand of", _names(users)),
            ("Defined at", where(chosen.place)),
        ),
    )


def _overlap(first: Register, second: Register) -> bool:
    return not set(first.units).isdisjoint(second.units)


def _names(things: Iterable[Instruction | RegisterClass]) -> str:
    return ", ".join([each.name for each in things])
