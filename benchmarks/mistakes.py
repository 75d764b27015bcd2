"""Plant single mistakes in the bundled descriptions, and count those that `check` finds.

    python benchmarks/mistakes.py [--count 200] [--seed 1] [--kind NAME] [--run]

The kinds take turns, and each draws a target and one of its records at random. A mistake is one
`let` at the end of that record's body, or one record at the end of the description. A draw that
TableGen itself refuses, or that changes nothing, is drawn again. What `check` passes goes to
`check --prove`. What that passes too is listed: only reading it tells
whether it still describes a consistent CPU.
"""

import gc
import io
import random
import re
import shutil
import tempfile
import traceback
from argparse import ArgumentParser
from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

import targetsmith
from targetsmith import InputError, tablegen
from targetsmith.mc.encoding.fields import scatter
from targetsmith.tablegen.loading import BUNDLED_INCLUDES
from targetsmith.target.reader import loader
from targetsmith.target.registers import RegisterBank
from targetsmith.target.registers.parts import set_bits
from targetsmith.target.registry import make_request
from targetsmith.workbench.check.configurations import full_choices

PROGRAMS = Path(__file__).resolve().parents[1] / "tests" / "programs"
TOKEN = re.compile(r'\[\{.*?\}\]|"(?:\\.|[^"\\])*"|//[^\n]*|[][(){}<>;]', re.DOTALL)
KINDS = {}


class Edit(NamedTuple):
    record: tablegen.Record | None
    """The record whose body gets the text; None for the end of the description."""
    text: str


class Original:
    """A bundled target with all of its features."""

    def __init__(self, name):
        request = make_request(name, "", "", "", (), "", (), ())
        records = loader.read_records(request)
        features = [*full_choices(loader.describe(records, request)), ()][0]
        assert not targetsmith.check(name).findings, f"{name} has findings of its own"
        self.name, self.records = name, records
        self.description = loader.describe(records, request._replace(features=features))
        loader.read_core(self.description, RegisterBank(records))
        self.target = targetsmith.load_target(name, features=features)
        made = Counter(record.location for record in records)
        self.single = {record for record in records if made[record.location] == 1}
        self.real = [each for each in self.target.instructions if each.fixed_mask]
        self.real = [each for each in self.real if not each.unavailable]

    def record(self, part):
        return self.records[part.name]

    def instructions(self):
        """Those whose `def` makes no other, so that one edit is one mistake."""
        return [each for each in self.real if self.record(each) in self.single]

    def active(self, class_name):
        return [each for each in self.description.active(class_name) if each in self.single]

    def siblings(self, instruction, key=lambda each: [o.kind for o in each.operands]):
        return [e for e in self.real if e is not instruction and key(e) == key(instruction)]


def kind(plant):
    KINDS[plant.__name__.replace("_", "-")] = plant
    return plant


def set_instruction_bits(mask, bits):
    return " ".join(f"let Inst{{{n}}} = {bits >> n & 1};" for n in set_bits(mask))


def encoded_operand(cpu, draw, test=lambda operand: True):
    choices = [(i, o) for i in cpu.instructions() for o in i.operands if o.fields and test(o)]
    return draw.choice(choices)


# Encodings


@kind
def same_encoding(cpu, draw):
    victim = draw.choice(cpu.instructions())
    other = draw.choice(cpu.siblings(victim, lambda each: each.width))
    differing = (victim.fixed_bits ^ other.fixed_bits) & victim.fixed_mask & other.fixed_mask
    return Edit(cpu.record(victim), set_instruction_bits(differing, other.fixed_bits))


@kind
def operand_without_bits(cpu, draw):
    victim, operand = encoded_operand(cpu, draw)
    return Edit(cpu.record(victim), set_instruction_bits(scatter(operand.fields, -1), 0))


@kind
def field_without_operand(cpu, draw):
    victim, operand = encoded_operand(cpu, draw)
    record, lets = cpu.record(victim), []
    for field in ("OutOperandList", "InOperandList", "AsmString", "Constraints", "Pattern"):
        old = record.value(field).text()
        new = re.sub(rf"(\$\{{?){operand.name}\b", r"\1renamed", old).replace("\t", r"\t")
        lets += [f"let {field} = {new};"] * ("renamed" in new)
    return Edit(record, " ".join(lets))


@kind
def narrow_field(cpu, draw):
    victim, operand = encoded_operand(cpu, draw, lambda operand: operand.immediate)
    top = max(field.operand_bit + field.width for field in operand.fields) - 1
    return Edit(cpu.record(victim), set_instruction_bits(scatter(operand.fields, 1 << top), 0))


@kind
def wrong_size(cpu, draw):
    victim = draw.choice(cpu.instructions())
    size = draw.choice([each for each in (1, 2, 3, 4, 6, 8) if each != victim.size])
    return Edit(cpu.record(victim), f"let Size = {size};")


@kind
def same_syntax(cpu, draw):
    victim = draw.choice(cpu.instructions())
    other = cpu.record(draw.choice(cpu.siblings(victim))).get_str("AsmString").split()[0]
    operands = cpu.record(victim).get_str("AsmString").split(maxsplit=1)[1:]
    return Edit(cpu.record(victim), f'let AsmString = "{" ".join([other, *operands])}";')


# Registers


@kind
def sub_register(cpu, draw):
    index = draw.choice(cpu.records.derived("SubRegIndex"))
    field, size = draw.choice(["Size", "Offset"]), index.get_int("Size")
    return Edit(index, f"let {field} = {index.get_int(field) + draw.choice([8, size])};")


def two_registers(cpu, draw):
    members = draw.choice([each.members for each in cpu.target.classes if len(each.members) > 1])
    return [cpu.target.registers[number] for number in draw.sample(members, 2)]


@kind
def register_encoding(cpu, draw):
    victim, other = two_registers(cpu, draw)
    return Edit(cpu.record(victim), f"let HWEncoding = {other.encoding};")


@kind
def dwarf_number(cpu, draw):
    victim, other = two_registers(cpu, draw)
    number = cpu.record(other).get_ints("DwarfNumbers")[0]
    return Edit(cpu.record(victim), f"let DwarfNumbers = [{number}];")


@kind
def isolated_class(cpu, draw):
    """Registers that no move and no store takes become allocatable."""
    usable = {n for each in cpu.target.classes if each.allocatable for n in each.members}
    closed = [each for each in cpu.target.classes if not usable.issuperset(each.members)]
    if draw.random() < 0.5:
        return Edit(cpu.record(draw.choice(closed)), "let isAllocatable = true;")
    model = draw.choice([each for each in cpu.target.classes if each.allocatable])
    types = cpu.record(model).value("RegTypes").text()
    register = 'def Extra : Register<"extra">;'
    return Edit(None, f'{register} def Extras : RegisterClass<"", {types}, 8, (add Extra)>;')


@kind
def convention(cpu, draw):
    abi, registers = cpu.target.abi, cpu.target.registers
    record = next(each for each in cpu.description.active("ABI") if each["Name"] == abi.name)
    passing = registers[draw.choice(cpu.target.host_calls.argument_registers)].name
    taken = registers[draw.choice([abi.stack_pointer, *abi.reserved, *abi.callee_saved])].name
    saved, actions = record["CalleeSaved"], record[draw.choice(["Arguments", "Results"])]
    reserved = f"!listconcat({record.value('Reserved').text()}, [{passing}])"
    first = f"!listconcat([CCAssignToReg<[{taken}]>], {actions.value('Actions').text()})"
    return draw.choice(
        [
            Edit(record, f"let Reserved = {reserved};"),
            Edit(saved, f"let SaveList = (add {saved.value('SaveList').text()}, {passing});"),
            Edit(actions, f"let Actions = {first};"),
        ]
    )


# Patterns


def own_patterns(cpu):
    records = [cpu.record(each) for each in cpu.instructions()]
    return [each for each in records if each.is_set("Pattern") and each["Pattern"]]


@kind
def type_conflict(cpu, draw):
    record = draw.choice(own_patterns(cpu) + cpu.active("Pattern"))
    field = "Pattern" if record.is_a("Instruction") else "PatternToMatch"
    text, names = record.value(field).text(), "|".join(each.name for each in cpu.target.classes)
    leaf = draw.choice(list(re.finditer(rf"(?<!set )\b({names}):\$\w+", text)))
    cast = f"({draw.choice(['i8', 'f32', 'i128'])} {leaf[0]})"
    return Edit(record, f"let {field} = {text[: leaf.start()]}{cast}{text[leaf.end() :]};")


@kind
def never_wins(cpu, draw):
    """An instruction is given the pattern of another."""
    victim = draw.choice(own_patterns(cpu))
    lists = ("OutOperandList", "InOperandList")
    others = [
        each
        for each in own_patterns(cpu)
        if all(each.value(name).text() == victim.value(name).text() for name in lists)
    ]
    return Edit(victim, f"let Pattern = {draw.choice(others).value('Pattern').text()};")


@kind
def wrong_flag(cpu, draw):
    """A flag that is clear is set, or one that a description must give is cleared."""
    record = cpu.record(draw.choice(cpu.instructions()))
    flags = "mayLoad mayStore isBranch isCall isReturn isBarrier isCommutable hasDelaySlot".split()
    choices = [f"let {each} = true;" for each in flags if not record[each]]
    choices += [f"let {each} = false;" for each in flags[:2] if record[each]] * 4
    choices += [f"let {each} = [];" for each in ("Defs", "Uses") if record[each]] * 4
    return Edit(record, draw.choice(choices))


@kind
def missing_operation(cpu, draw):
    """All instructions that end a pattern for one operation are taken out."""
    patterns = [each for each in cpu.target.selection.patterns if each.steps]
    lost = draw.choice(sorted({each.roots[0].operation for each in patterns}))
    last = {each.steps[-1].instruction for each in patterns if each.roots[0].operation == lost}
    names = ", ".join(cpu.target.instructions[number].name for number in sorted(last))
    return Edit(None, f"def : Disable<[{names}]>;")


# What only a proof can find


def miswritten(cpu, draw, text):
    """With another instruction of the same operands, another number, or two names exchanged."""
    by_name = {each.name: each for each in cpu.real}
    words = list(re.finditer(r"(?<=\()\w+|(?<= )-?\d+\b|\$\w+", text))
    word = draw.choice(words)
    if word[0].startswith("$"):
        other = draw.choice([each[0] for each in words if each[0][0] == "$"])
        exchanged = {word[0]: other, other: word[0]}
        return re.sub(r"\$\w+", lambda found: exchanged.get(found[0], found[0]), text)
    if word[0].lstrip("-").isdigit():
        new = str(int(word[0]) + draw.choice([-1, 1]))
    else:
        new = draw.choice(cpu.siblings(by_name[word[0]])).name
    return text[: word.start()] + new + text[word.end() :]


@kind
def wrong_pattern(cpu, draw):
    record = draw.choice(cpu.active("Pattern") + cpu.active("PatSequence"))
    text = miswritten(cpu, draw, record.value("ResultInstrs").text())
    return Edit(record, f"let ResultInstrs = {text};")


@kind
def wrong_compression(cpu, draw):
    record = draw.choice(cpu.active("CompressPat"))
    return Edit(record, f"let Input = {miswritten(cpu, draw, record.value('Input').text())};")


# Planting


@cache
def original(name):
    return Original(name)


def with_let(text, place, let):
    """The text of a file, with something more at the end of the body of the `def` at a place."""
    start = sum(len(line) + 1 for line in text.split("\n")[: place.line - 1]) + place.column - 1
    depth = 0
    for token in TOKEN.finditer(text, start):
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
        if depth == 0 and token[0] in (";", "}"):
            new = f" {{ {let} }}" if token[0] == ";" else f" {let} }}"
            return text[: token.start()] + new + text[token.end() :]
    raise LookupError("the record has no def of its own")


def contents(record):
    return [value.text() for value in record.values]


def plant(name, draw, folder):
    """Write a copy of the descriptions with one mistake. Gives its main file and what was done."""
    names = [entry.name for entry in targetsmith.registered_targets()[0]]
    while True:
        cpu = original(draw.choice(names))
        main = folder / Path(cpu.records.path).relative_to(BUNDLED_INCLUDES)
        try:
            record, text = KINDS[name](cpu, draw)
            shutil.copytree(BUNDLED_INCLUDES, folder, dirs_exist_ok=True)
            if record is None:
                main.write_text(f"{main.read_text()}{text}\n")
            else:
                path = folder / Path(record.place.path).relative_to(BUNDLED_INCLUDES)
                path.write_text(with_let(path.read_text(), record.place, text))
            records = tablegen.load(main, [folder])
            if record is None or contents(records[record.name]) != contents(record):
                where = "" if record is None else f"{path.name}:{record.place.line} {record.name}: "
                return main, f"{cpu.name} {where}{text}"
        except (LookupError, InputError):  # this target has no place for it
            continue


def outcome(main, folder, runs_c):
    try:
        for stage, prove in (("check", False), ("prove", True)):
            verdict = targetsmith.check(main, include_dirs=[folder], prove=prove)
            findings = [each for each in verdict.findings if each.rule != "undecided"]
            if findings:
                worst = (verdict.errors or findings)[0]
                return stage, f"{worst.severity} {worst.rule}"
    except Exception:
        return "traceback", traceback.format_exc()
    if not runs_c:
        return "passed", ""
    return "passed", "C runs right" if c_runs_right(main, folder) else "C GOES WRONG"


def c_runs_right(main, folder):
    try:
        target, output = targetsmith.load_target(main, include_dirs=[folder]), io.BytesIO()
        targetsmith.run(PROGRAMS / "integers.c", target, stdout=output, max_steps=10**8)
    except InputError:
        return False
    return output.getvalue() == (PROGRAMS / "integers.expected").read_bytes()


def main():
    parser = ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="skip those before this one")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kind", action="append", choices=KINDS)
    parser.add_argument("--run", action="store_true", help="run C on what passes")
    options = parser.parse_args()
    gc.disable()
    counts = {name: Counter() for name in KINDS}
    for number in range(options.first, options.count):
        name = list(KINDS)[number % len(KINDS)]
        if name in (options.kind or KINDS):
            with tempfile.TemporaryDirectory() as folder:
                draw = random.Random(f"{options.seed} {number}")
                path, what = plant(name, draw, Path(folder))
                stage, detail = outcome(path, Path(folder), options.run)
            counts[name][stage] += 1
            gc.collect()
            print(f"{number:3} {name:21} {stage:6} {detail:30} {what}", flush=True)
    stages = ("check", "prove", "passed", "traceback")
    print(f"\n{'':21}" + "".join(f"{stage:>10}" for stage in stages))
    for name, count in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"{name:21}" + "".join(f"{count[stage]:10}" for stage in stages))


if __name__ == "__main__":
    main()
