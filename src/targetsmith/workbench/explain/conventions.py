"""An ABI, its calling conventions as rules in words, and a mask of registers as their names."""

from collections.abc import Sequence
from itertools import product
from typing import Final

from targetsmith.target import selection as kinds
from targetsmith.target.model import NONE
from targetsmith.target.registers import RegisterBank
from targetsmith.target.selection import ARGUMENT_FACTS, Action, Convention
from targetsmith.target.snippets import Snippet, evaluate
from targetsmith.target.target import Target
from targetsmith.target.types import VOID, type_name
from targetsmith.workbench.explain.notation import register_names
from targetsmith.workbench.explain.topics import Listing, Topic, counted, facts, topic, where
from targetsmith.workbench.findings import abridged

_ACTIONS: Final = {
    kinds.ASSIGN_TO_REGISTER: "take the first free of {registers}",
    kinds.ASSIGN_TO_STACK: "take {size} of the stack, aligned to {alignment}",
    kinds.PROMOTE: "widen it to {types}",
    kinds.PROMOTE_TO_UPPER_BITS: "put it in the upper bits of an {types}",
    kinds.BIT_CONVERT: "pass its bits as {types}",
    kinds.PASS_INDIRECT: "pass the address of a copy",
    kinds.PASS_BY_VALUE: "pass a copy of the whole on the stack{first}",
    kinds.PASS_WIDE_INDIRECT: "if it has more than {count} parts, pass the address of a copy",
    kinds.ALIGN_REGISTERS: "if it is aligned to two words, start at an even one of {registers}",
    kinds.ALIGN_STACK: "align the stack for it, to at most {alignment}",
    kinds.KEEP_TOGETHER: "unless all of its parts fit in {registers}, leave these unused",
}


def assigned_registers(actions: Sequence[Action]) -> list[int]:
    found: list[int] = []
    for action in actions:
        found += action.registers if action.kind == kinds.ASSIGN_TO_REGISTER else ()
        found += assigned_registers(action.actions)
    return found


def abi_topic(target: Target) -> Topic:
    abi = target.abi

    def names(*numbers: int) -> str:
        return register_names(target, [each for each in numbers if each != NONE])

    everything = range(len(target.registers))
    kept = [n for n in everything if abi.preserved >> n & 1 and n != abi.return_address]
    fixed = {*kept, *abi.reserved, abi.stack_pointer, abi.thread_pointer}
    keeper = "a stack of its own" if abi.has_return_stack else "the stack"
    return topic(
        "convention",
        abi.name,
        f"an ABI of {target.name}",
        facts(
            ("Stack pointer", names(abi.stack_pointer)),
            ("Frame pointer", names(abi.frame_pointer)),
            ("Thread pointer", names(abi.thread_pointer)),
            ("Return address", names(abi.return_address) or f"on {keeper}"),
            ("Stack alignment", counted(abi.stack_alignment, "byte")),
            ("Home area", counted(abi.home_area, "byte") if abi.home_area else ""),
            ("Reserved", names(*abi.reserved)),
            ("A callee saves", names(*abi.callee_saved)),
            ("A call preserves", names(*kept)),
            ("A call may change", names(*[each for each in everything if each not in fixed])),
            ("Defined at", where(abi.place)),
        ),
        Listing(f"Arguments ({abi.arguments.name})", _rules(target, abi.arguments.actions)),
        Listing(f"Results ({abi.results.name})", _rules(target, abi.results.actions)),
    )


def convention_topic(target: Target, convention: Convention) -> Topic:
    return topic(
        "convention",
        convention.name,
        "for each part of each value, these rules are tried in order",
        Listing("", _rules(target, convention.actions)),
        facts(("Defined at", where(convention.place))),
    )


def saved_topic(bank: RegisterBank, name: str) -> Topic:
    """Of a CalleeSavedRegs, with the names of records and the mask as LLVM's tables have them."""
    convention = bank.convention(name)
    words = [convention.mask >> low & 0xFFFFFFFF for low in range(0, len(bank.registers) + 1, 32)]
    lost = [each for each in bank.registers if not convention.mask >> each.number & 1]
    return topic(
        "convention",
        name,
        f"a callee saves {counted(len(convention.saved), 'register')}",
        facts(
            ("Saved, in order", abridged([each.name for each in convention.saved])),
            ("Mask", ", ".join([f"{word:#010x}" for word in words])),
            ("A call preserves", abridged([each.name for each in convention.preserved])),
            ("Not in the mask", abridged([each.name for each in lost])),
            ("Defined at", where(convention.record.place)),
        ),
    )


def _rules(target: Target, actions: Sequence[Action]) -> list[str]:
    lines: list[str] = []
    for action in actions:
        types = ", ".join(dict.fromkeys([type_name(t) for t in action.types if t != VOID]))
        if action.kind in _ACTIONS:
            registers = register_names(target, action.registers)
            text = _ACTIONS[action.kind].format(
                registers=registers or "no registers",
                first=registers and f", with its start in the free ones of {registers}",
                types=types,
                size=counted(action.size, "byte") if action.size else "its size",
                alignment=counted(action.alignment, "byte") if action.alignment else "its size",
                count=action.size,
            )
            shadows = register_names(target, action.shadows)
            lines.append(f"{text}, using up {shadows}" if shadows else text)
            continue
        inner = _rules(target, action.actions)
        test = None if action.condition is None else _condition(action.condition)
        if action.kind == kinds.IF_TYPE:
            test = types and f"its type is {types}"
        if test is None:
            lines += inner
        elif test and inner:
            lines += [f"if {test}:", *[f"  {line}" for line in inner]]
    return lines


def _condition(condition: Snippet) -> str | None:
    """In terms of the facts that it depends on. None if it always holds, and empty if never."""
    table = [evaluate(condition, given) != 0 for given in range(1 << len(ARGUMENT_FACTS))]
    asked = [
        fact
        for fact in range(len(ARGUMENT_FACTS))
        if any(holds != table[given ^ 1 << fact] for given, holds in enumerate(table))
    ]
    if not asked:
        return None if table[0] else ""
    cases = []
    for answers in product((1, 0), repeat=len(asked)):
        given = dict(zip(asked, answers, strict=True))
        if table[sum([answer << fact for fact, answer in given.items()])]:
            words = ["not " * (not answer) + ARGUMENT_FACTS[fact] for fact, answer in given.items()]
            cases.append(" and ".join(words))
    return ", or ".join(cases)
