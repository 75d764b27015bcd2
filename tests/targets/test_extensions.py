"""The example extensions, the tutorial, and what declared cycles change."""

import re
from functools import cache

import pytest
from interpreting import interpret
from oracles import ROOT
from tutorials import follow

import targetsmith
from targetsmith.cli.main import main

EXAMPLES = ROOT / "examples" / "extensions"
NAMES = sorted(path.stem for path in EXAMPLES.glob("*.td"))
VERIFIED = targetsmith.Settings(verify=True)


def program_of(name):
    return EXAMPLES / ("dot.c" if name == "mac" else f"{name}.c")


def output_of(path, target):
    output, result = interpret(targetsmith.build(path, target, VERIFIED), target)
    assert result.exit_status == 0, result.fault
    return output, result


def assembly_of(path, target):
    return targetsmith.compile_file(path, target, VERIFIED, output="assembly").decode()


@cache
def example(name):
    features = ["+xfilter"] if name == "filter" else []
    return targetsmith.load_target(EXAMPLES / f"{name}.td", features=features)


def added_instructions(target):
    base = {each.name for each in targetsmith.load_target("riscv32").instructions}
    return {each.name for each in target.instructions} - base


def extend(folder, text, base="targetsmith/riscv32.td"):
    path = folder / "cpu.td"
    path.write_text(f'include "{base}"\n{text}\n')
    return path


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def command(capfd, *arguments):
    status = main([str(each) for each in arguments])
    captured = capfd.readouterr()
    return status, captured.out, captured.err


@pytest.mark.parametrize("name", NAMES)
def test_an_example_does_the_same_in_fewer_instructions(name):
    expected, before = output_of(program_of(name), targetsmith.load_target("riscv32"))
    output, after = output_of(program_of(name), example(name))
    assert output == expected
    assert after.instructions < 0.95 * before.instructions
    assert added_instructions(example(name)) <= set(after.counts)


@pytest.mark.parametrize("name", NAMES)
def test_an_example_assembles_and_disassembles(name, tmp_path, capfd):
    target, assembly = example(name), assembly_of(program_of(name), example(name))
    assembled = targetsmith.compile_file(write(tmp_path, "program.s", assembly), target)
    (tmp_path / "program.o").write_bytes(assembled)
    options = [f"--target={EXAMPLES / name}.td", *(["-mattr=+xfilter"] if name == "filter" else [])]
    status, listing, _ = command(capfd, "objdump", "-d", *options, tmp_path / "program.o")
    assert status == 0
    added = "|".join(each.lower().replace("_", ".") for each in added_instructions(target))
    without_labels = re.compile(rf"\t((?:{added})\t.*?)(?:, (?:\.L|0x\w+ <).*)?$", re.MULTILINE)
    in_decimal = re.sub(r"0x\w+(?![\w ])", lambda number: str(int(number[0], 16)), listing)
    assert without_labels.findall(assembly) == without_labels.findall(in_decimal) != []


@pytest.mark.parametrize("name", ["mac", "pixels", "increment"])
def test_an_example_serves_int_on_64_bits(name, tmp_path):
    text = (EXAMPLES / f"{name}.td").read_text().replace("riscv32.td", "riscv64.td")
    assembly = assembly_of(program_of(name), targetsmith.load_target(write(tmp_path, "a.td", text)))
    for instruction in added_instructions(example(name)):
        assert f"\t{instruction.lower().replace('_', '.')}\t" in assembly


def test_a_builtin_is_never_reordered_merged_or_dropped(tmp_path):
    source = """
    short weights[2];
    int f(int x) {
      weights[0] = 1;
      __builtin_filter_load(weights, 2);
      weights[0] = 2;
      __builtin_filter_step(x);
      int count = __builtin_filter_overflows(), first = __builtin_filter_step(x);
      return x ? first : count;
    }"""
    assembly = assembly_of(write(tmp_path, "f.c", source), example("filter"))
    order = re.findall(r"\t(?:filter\.)?(sh|load|step|overflows)\t", assembly)
    assert order == ["sh", "load", "sh", "step", "overflows", "step"]


def test_a_word_simulates_as_its_instruction_does(tmp_path, capfd):
    assembly = assembly_of(program_of("filter"), example("filter"))
    options = [f"--target={EXAMPLES / 'filter.td'}", "-mattr=+xfilter", "-show-encoding"]
    _, listing, _ = command(capfd, "mc", *options, write(tmp_path, "named.s", assembly))
    words = {
        text: int.from_bytes(bytes(int(each, 16) for each in data.split(",")), "little")
        for text, data in re.findall(r"(filter\.\w+\t.*?) *# encoding: \[(.*)\]", listing)
    }
    bare = re.sub(r"filter\.\w+\t.*", lambda found: f".word {words[found[0]]:#x}", assembly)
    assert bare.count(".word") >= 4
    named, named_result = output_of(tmp_path / "named.s", example("filter"))
    output, result = output_of(write(tmp_path, "bare.s", bare), example("filter"))
    assert (output, result.counts) == (named, named_result.counts)


@pytest.mark.parametrize(
    ("flags", "is_on"),
    [([], False), (["-march=rv32im_xfilter"], True), (["-mattr=+xfilter"], True)],
)
def test_a_feature_brings_its_macro_and_its_instructions(flags, is_on, tmp_path, capfd):
    options = [f"--target={EXAMPLES / 'filter.td'}", *flags]
    _, text, _ = command(capfd, "cc", "-E", *options, write(tmp_path, "a.c", "[__riscv_xfilter]"))
    assert ("[1]" in text) == is_on
    source = write(tmp_path, "a.s", "filter.step a0, a1\n")
    status, _, error = command(capfd, "cc", "-c", *options, source, "-o", tmp_path / "a.o")
    assert (status, "xfilter" in error) == ((0, False) if is_on else (1, True))


def test_a_disabled_instruction_is_neither_selected_nor_assembled(tmp_path):
    target = targetsmith.load_target(extend(tmp_path, "def : Disable<[XOR]>;"))
    source = write(tmp_path, "a.c", "volatile int a = 12, b = 10; int main() { return a ^ b; }")
    result = targetsmith.run(source, target, VERIFIED)
    assert result.exit_status == 6 and "XOR" not in result.counts
    with pytest.raises(targetsmith.InputError, match="disabled"):
        targetsmith.compile_file(write(tmp_path, "a.s", "xor a0, a0, a1\n"), target)


def test_a_pattern_that_is_skipped_gets_a_warning(tmp_path, capfd):
    text = """def Mystery : SDNode<"X::Y", SDTIntBinOp>;
    def : Pat<(Mystery GPR:$a, GPR:$b), (ADD $a, $b)>;"""
    source, target = write(tmp_path, "a.c", "int main() {}"), extend(tmp_path, text)
    status, _, error = command(capfd, "run", f"--target={target}", source)
    assert status == 0 and error.count("warning") == 1
    assert re.match(r".*cpu.td:3:\d+: warning: this pattern is never selected: 'Mystery'", error)


def test_a_branch_with_a_result_is_reported(tmp_path):
    text = """def LOOP : RVInstJ<OPC_CUSTOM_0, (outs GPR:$rd), (ins GPR:$n, simm21_lsb0_jal:$imm20),
                                 "loop", "$rd, $imm20"> {
      let Constraints = "$rd = $n";
      let Pattern = [(set $rd, (add $n, -1)), (brcond $n, bb:$imm20)];
    }"""
    (note,) = targetsmith.load_target(extend(tmp_path, text)).selection.skipped
    assert note.place.line == 2 and "beside other results" in note.message


@pytest.mark.parametrize("entry", targetsmith.registered_targets()[0], ids=lambda entry: entry.name)
def test_no_bundled_pattern_is_skipped(entry):
    assert targetsmith.load_target(entry.name).selection.skipped == ()


def test_a_slow_multiplier_trades_instructions_for_cycles(tmp_path):
    source = write(tmp_path, "a.c", "volatile int x = 3; int main() { return x * 1234 - 3700; }")
    slow = targetsmith.load_target(extend(tmp_path, "def : InstructionCycles<[MUL], 40>;"))
    executable = tmp_path / "for_a_fast_one"
    executable.write_bytes(targetsmith.build(source, targetsmith.load_target("riscv32")))
    unaware, aware = targetsmith.run(executable, slow), targetsmith.run(source, slow, VERIFIED)
    assert unaware.exit_status == aware.exit_status == 2
    assert unaware.counts["MUL"] == 1 and "MUL" not in aware.counts
    assert aware.instructions > unaware.instructions and aware.cycles < unaware.cycles


def test_stats_and_trace_follow_the_declared_cycles(tmp_path, capfd):
    costs = """def : InstructionCycles<[MAC], 5>;
    def : Pipeline { let TakenBranchCycles = 100; let LoadUseCycles = 20; }"""
    source = """
    .globl _start
    _start: 0: li a1, 7
      sw a1, -4(sp)
      lw a2, -4(sp)
      mac a0, a1, a2
      beqz a0, 0b
      bnez a0, 1f
      unimp
    1: li a7, 93
      ecall
    """
    target = extend(tmp_path, costs, EXAMPLES / "mac.td")
    arguments = ["run", f"--target={target}", "--stats", "--trace", write(tmp_path, "a.s", source)]
    status, _, report = command(capfd, *arguments)
    lines = [" ".join(line.split()) for line in report.splitlines()]
    assert status == 49
    assert lines[8:10] == ["instructions: 8", f"cycles: {7 + 5 + 100 + 20}"]
    assert re.fullmatch(r"0x\w+ 0xfeb12e23 sw a1, -4\(sp\) \[0x\w+\]=0x00000007", lines[1])
    assert re.fullmatch(r"0x\w+ 0x00c5850b mac a0, a1, a2 a0=0x00000031", lines[3])
    assert "pc=" not in lines[4] and lines[5].endswith(f"pc={lines[6].split()[0]}")


def test_the_tutorial(tmp_path):
    follow(ROOT / "docs" / "tutorial-add-instruction.md", tmp_path)
