"""New CPUs, made by changing the bundled descriptions at random, run C or say why they cannot.

MUTATIONS=100 makes so many instead of a handful; with -s, each is listed with its outcome.
"""

import os
import random
import re
import signal
from pathlib import Path

import pytest
from interpreting import interpret
from oracles import call, tool

import targetsmith
from targetsmith.target import operations as op

PROGRAM = Path(__file__).with_name("mutations.c")
EXPECTED = "c08e1bbc\nd32c9b12\nc60a9c02\n"
INCLUDES = Path(targetsmith.__file__).with_name("include")
BASES = ["riscv32", "tiny16", "mips", "riscv64"]
COUNT = int(os.environ.get("MUTATIONS", len(BASES)))
MOST_SECONDS = 300
BIG_ENDIAN_TRIPLES = {32: "sparc", 64: "sparcv9"}


def copy_of(name):
    """A bundled description as one text. Only the preludes are still included."""
    own = re.compile(r'^include "targetsmith/(\w+/\w+\.td)"$', re.MULTILINE)
    text = (INCLUDES / "targetsmith" / f"{name}.td").read_text()
    while own.search(text):
        text = own.sub(lambda found: (INCLUDES / "targetsmith" / found[1]).read_text(), text)
    return text


def outcome(text, folder, level):
    """What the program prints on the described CPU, or the error with which that is refused."""
    path = folder / "cpu.td"
    path.write_text(text)
    try:
        target = targetsmith.load_target(path)
        linked = targetsmith.build(PROGRAM, target, targetsmith.Settings(level=level, verify=True))
    except targetsmith.InputError as error:
        return error
    output, result = interpret(linked, target)
    return result.fault or output.decode()


# Each change takes a description, the model of its base and a source of chance. It gives the new
# description and what it did, or nothing if it does not apply.


def without(text, target, instructions):
    names = ", ".join(sorted({target.instructions[number].name for number in instructions}))
    return f"{text}def : Disable<[{names}]>;\n", f"no {names}"


def remove_an_operation(text, target, chance, is_wanted=lambda code: op.ADD <= code <= op.STORE):
    makers = {}
    for pattern in target.selection.patterns:
        root = pattern.roots[0]
        is_plain = len(pattern.steps) == 1 or root.operation == op.BRCC
        is_plain &= op.LOAD <= root.operation or not any(child.children for child in root.children)
        if is_plain and is_wanted(root.operation % op.NARROW):
            makers.setdefault((root.operation, root.detail), []).append(pattern.steps[-1])
    steps = makers[chance.choice(sorted(makers))]
    return without(text, target, [step.instruction for step in steps])


def remove_a_condition(text, target, chance):
    return remove_an_operation(text, target, chance, lambda code: code in (op.BRCC, op.SETCC))


def remove_an_instruction(text, target, chance):
    used = {step.instruction for pattern in target.selection.patterns for step in pattern.steps}
    return without(text, target, [chance.choice(sorted(used))])


def remove_registers(text, target, chance):
    """Of those that no convention names."""
    abi, host = target.abi, target.host_calls
    named = {
        abi.stack_pointer,
        abi.frame_pointer,
        abi.return_address,
        host.number_register,
        *host.argument_registers,
    }
    actions = [*abi.arguments.actions, *abi.results.actions]
    for action in actions:
        named.update(action.registers)
        actions += action.actions
    free = sorted(set(max([each.members for each in target.classes], key=len)) - named)
    removed = chance.sample(free, chance.randint(len(free) // 2, len(free)))
    names = ", ".join(target.registers[each].name for each in sorted({*removed, *abi.reserved}))
    text = re.sub(r"let Reserved = .*", "", text)
    text = text.replace("let StackPointer", f"let Reserved = [{names}];\n  let StackPointer")
    return text, f"{len(removed)} registers fewer"


def pass_fewer_arguments_in_registers(text, target, chance):
    first_list = re.compile(r"((?:ArgumentRegisters = |CCAssignToReg<)\[\w+, \w+)[^]]*")
    return first_list.sub(r"\1", text, count=1), "two argument registers"


def narrow_an_immediate(text, target, chance):
    """All operands of one width and sign take fewer values."""
    kinds = set()
    for instruction in target.instructions:
        for field in [operand.immediate for operand in instruction.operands]:
            if field and field.step == 1 and 7 < field.maximum - field.minimum < 1 << 16:
                kinds.add(((field.maximum - field.minimum).bit_length(), field.minimum < 0))
    width, is_signed = chance.choice(sorted(kinds))
    kind, narrower = (
        "Signed" if is_signed else "Unsigned",
        chance.randint(width // 3 + 1, width - 1),
    )
    changed = re.sub(
        rf"\b{kind}Immediate<(\w+), ([^<>]+)>",
        rf"{kind}Immediate<\1, !if(!eq(\2, {width}), {narrower}, \2)>",
        text,
    )
    return changed, f"{kind.lower()} immediates of {narrower} bits for {width}"


def narrow_some_patterns(text, target, chance):
    """The fields stay as wide as they are, so addresses of symbols still fit."""
    uses = re.compile(r"(?:AddressMode|Computes|OnImmediate|Pat)<.*?\b(([su])imm(\d+))\b")
    found = list(uses.finditer(text))
    widths = []
    for use in sorted(chance.sample(found, len(found) // 2), key=lambda use: -use.start()):
        widths.append(chance.randint(2, int(use[3]) - 1))
        test = f"is{'U' if use[2] == 'u' else ''}Int<{widths[-1]}>(Imm)"
        leaf = f'ImmLeaf<i{target.pointer_bits}, "return {test};">'
        text = text[: use.start(1)] + leaf + text[use.end(1) :]
    return (text, f"patterns with immediates of {widths} bits") if widths else None


def swap_the_byte_order(text, target, chance):
    """By another variant where there is one, and else with a stand-in for the front end."""
    if target.big_endian:
        other = re.findall(r"def (\w+) : \w*Variant<[^>]*>;", text)[-1]
        return f"{text}def : DefaultVariant<{other}>;\n", "little-endian"
    if target.pointer_bits not in BIG_ENDIAN_TRIPLES:
        return None
    records = re.findall(r'def (\w+) : SubtargetFeature<"([^"]+)"', text)
    features = ", ".join(record for record, name in records if name in target.features)
    text = re.sub(r"let FrontEndName = .*", "", text)
    text += f"""
def Swapped : Variant<"swapped", "{BIG_ENDIAN_TRIPLES[target.pointer_bits]}"> {{
  let IsBigEndian = true;
  let Features = [{features}];
}}
def : DefaultVariant<Swapped>;
"""
    return text, "big-endian"


CHANGES = [
    remove_an_operation,
    remove_an_operation,
    remove_a_condition,
    remove_an_instruction,
    remove_registers,
    pass_fewer_arguments_in_registers,
    narrow_an_immediate,
    narrow_some_patterns,
    swap_the_byte_order,
]


def mutant(seed):
    chance, name = random.Random(seed), BASES[seed % len(BASES)]
    target, text, story = targetsmith.load_target(name), copy_of(name), [name]
    for change in chance.sample(CHANGES, chance.randint(2, 4)):
        text, what = change(text, target, chance) or (text, "")
        story += [what] if what else []
    return text, "; ".join(story), chance.choice("022")


def give_up(number, frame):
    raise TimeoutError(f"still running after {MOST_SECONDS} s")


def test_new_cpus_run_c_or_are_refused(tmp_path):
    refused, wrong = [], []
    signal.signal(signal.SIGALRM, give_up)
    for seed in range(COUNT):
        text, story, level = mutant(seed)
        signal.alarm(MOST_SECONDS)
        try:
            result = outcome(text, tmp_path, level)
        finally:
            signal.alarm(0)
        line = f"{seed}: {story}; -O{level}: {'runs' if result == EXPECTED else result}"
        print(line)
        if isinstance(result, targetsmith.InputError):
            assert result.place is not None, line
            refused.append(line)
        elif result != EXPECTED:
            wrong.append(line)
    print(f"{COUNT - len(refused) - len(wrong)} of {COUNT} run")
    assert not wrong
    assert len(refused) <= max(1, COUNT // 5), refused


def test_the_host_prints_the_same(tmp_path):
    call(tool("cc"), "-w", PROGRAM, "-o", tmp_path / "program")
    assert call(tmp_path / "program") == EXPECTED


@pytest.mark.parametrize("level", "02")
def test_c_runs_after_the_multiplier_is_deleted(tmp_path, level):
    multiply = (INCLUDES / "targetsmith/riscv/Multiply.td").read_text()
    assert multiply in copy_of("riscv32")
    assert outcome(copy_of("riscv32").replace(multiply, ""), tmp_path, level) == EXPECTED


@pytest.mark.parametrize("gate", ["and", "or"])
def test_one_inverting_gate_gives_all_logic(tmp_path, gate):
    text = f"""{copy_of("riscv32")}
    def : Disable<[AND, ANDI, OR, ORI, XOR, XORI, SUB]>;
    def GATE : ALU_rr<0, 0, "gate", true, OPC_CUSTOM_0>, Computes<(not ({gate} $rs1, $rs2))>;"""
    assert outcome(text, tmp_path, "2") == EXPECTED


def test_deleting_the_stores_says_what_is_missing_and_why(tmp_path):
    stores = re.compile(r", Stores<\w+>|def : StPat<.*")
    error = outcome(stores.sub("", copy_of("riscv32")), tmp_path, "2")
    assert error.place.path == str(tmp_path / "cpu.td") and error.place.line
    assert error.message.startswith("no pattern stores to memory")
    assert "stores are needed to" in str(error) and "(store GPR:$value, GPR:$address)" in str(error)
