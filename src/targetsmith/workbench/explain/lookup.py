"""Find what a name stands for in a description.

A record's own name is tried first. Otherwise every instruction, register, class and operation that
is spelt so is explained, in any case of letters.
"""

from difflib import get_close_matches

from targetsmith.codegen.errors import Incomplete
from targetsmith.support.errors import InputError, Note
from targetsmith.target import operations as op
from targetsmith.target.assembly import Form
from targetsmith.target.model import Instruction, Register
from targetsmith.target.model_cache import cached_target
from targetsmith.target.reader import loader
from targetsmith.target.registers import RegisterBank
from targetsmith.target.target import Target
from targetsmith.workbench.explain import conventions
from targetsmith.workbench.explain.derivations import operation_topics
from targetsmith.workbench.explain.instructions import if_readable, instruction_topic
from targetsmith.workbench.explain.notation import (
    accepted_forms,
    byte_order,
    form_text,
    mnemonic_of,
)
from targetsmith.workbench.explain.registers import class_topic, register_topic
from targetsmith.workbench.explain.topics import Table, Topic, counted, facts, topic
from targetsmith.workbench.opcode_space import has_opcode
from targetsmith.workbench.reading import Described, assembly_of, readable_target


def explain(name: str = "", target: Described = "") -> str:
    """What `targetsmith explain` prints for a name. Without one, it is an overview of the CPU."""
    target = readable_target(target)
    try:
        topics = _topics(target, name) if name else [overview(target)]
    except Incomplete as error:
        raise error.located(target) from None
    return "\n".join(map(str, topics))


def overview(target: Target) -> Topic:
    present = [each for each in target.instructions if has_opcode(each) and not each.unavailable]
    memories = [
        (
            space.name,
            " and ".join(["code"] * space.holds_code + ["data"] * space.holds_data),
            f"{space.address_bits}-bit addresses of {space.unit_bits}-bit units",
        )
        for space in target.spaces
    ]
    return topic(
        "target",
        target.name,
        counted(len(present), "instruction"),
        facts(
            ("Data", f"{byte_order(target)}, with {target.pointer_bits}-bit pointers"),
            ("Features", ", ".join(sorted(target.features))),
            ("Convention", target.abi_name),
            ("Classes", ", ".join([each.name for each in target.classes])),
            ("Instructions", ", ".join([each.name for each in present])),
        ),
        Table("Memory", (), memories),
    )


def instructions_named(target: Target, name: str) -> list[Instruction]:
    """By the name of the record, or else by a mnemonic. Those of this variant hide the others."""
    found = [each for each in target.instructions if each.name == name]
    if not found:
        wanted = name.lower()
        numbers = {
            form.instruction
            for form in accepted_forms(target)
            if _first_word(target, form) == wanted
        }
        own = [
            each
            for each in target.instructions
            if wanted in (each.name.lower(), mnemonic_of(target, each).lower())
        ]
        found = own or [target.instructions[number] for number in sorted(numbers)]
    return [each for each in found if not each.unavailable] or found


def unknown(kind: str, name: str, target: Target, known: list[str]) -> InputError:
    by_lower = {each.lower(): each for each in known}
    close = [by_lower[each] for each in get_close_matches(name.lower(), by_lower)]
    notes = [Note(f"did you mean {' or '.join(close)}?")] if close else []
    return InputError(f"'{target.name}' has no {kind} '{name}'", None, notes)


def _first_word(target: Target, form: Form) -> str:
    blanks = [" "] * len(target.instructions[form.instruction].operands)
    return form_text(form, blanks).partition(" ")[0].lower()


def _topics(target: Target, name: str) -> list[Topic]:
    topics = [instruction_topic(target, each) for each in target.instructions if each.name == name]
    topics += [register_topic(target, each) for each in target.registers if each.name == name]
    topics += [class_topic(target, each) for each in target.classes if each.name == name]
    topics += if_readable(lambda: _of_this_abi(target, name))
    if not topics:
        lower = name.lower()
        topics += [instruction_topic(target, each) for each in instructions_named(target, name)]
        topics += [
            register_topic(target, r) for r in target.registers if _is_spelt(target, r, lower)
        ]
        topics += [class_topic(target, c) for c in target.classes if c.name.lower() == lower]
        if topics:
            topics += if_readable(lambda: operation_topics(target, lower))
    return topics or operation_topics(target, name.lower()) or _of_records(target, name)


def _is_spelt(target: Target, register: Register, name: str) -> bool:
    assembly = assembly_of(target)
    name = name.removeprefix(assembly.syntax.register_prefix if assembly else "")
    return name in [each.lower() for each in (register.name, *register.spellings)]


def _of_this_abi(target: Target, name: str) -> list[Topic]:
    abi = target.abi
    if name in (abi.name, "abi"):
        return [conventions.abi_topic(target)]
    named = [each for each in (abi.arguments, abi.results) if each.name == name]
    return [conventions.convention_topic(target, each) for each in named[:1]]


def _of_records(target: Target, name: str) -> list[Topic]:
    """The model has one ABI. The others, and lists of saved registers, are only in the records."""
    records = loader.read_records(target.request)
    saved = [each.name for each in records.derived("CalleeSavedRegs")]
    if name in saved:
        return [conventions.saved_topic(RegisterBank(records), name)]
    known = [each.name for each in target.instructions] + [each.name for each in target.classes]
    known += [spelling for each in target.registers for spelling in (each.name, *each.spellings)]
    for abi in records.derived_in_order("ABI") if "ABI" in records.classes else []:
        own = abi.get_str("Name")
        used = [r.name for field in ("Arguments", "Results") if (r := abi.optional_record(field))]
        if name in (own, abi.name, *used):
            features = tuple(sorted([each.lower() for each in target.features]))
            other = cached_target(target.request._replace(exact_features=features, abi=own))
            return _of_this_abi(other, name if name in used else own)
        known += [own, *used]
    kind = "instruction, register, class, convention or operation"
    raise unknown(kind, name, target, [*op.NAMES.values(), *known, *saved])
