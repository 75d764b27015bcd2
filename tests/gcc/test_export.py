"""`gcc export`: the header and the hooks are compiled and run, and the templates assembled."""

import ast
import re
from pathlib import Path

import pytest
from gcc_tables import VP, exported_tables
from oracles import ROOT, call, tool

from targetsmith import InputError, load_target
from targetsmith.cli.main import main
from targetsmith.export.gcc import export_files, export_header
from targetsmith.mc.commands import assemble_to_text
from targetsmith.support.source import Source
from targetsmith.workbench.gcc import check, read_port

PAIRS = ROOT / "examples" / "pairs8" / "pairs8.td"
TARGETS = {
    "riscv32": lambda: load_target("riscv32"),
    "vp": lambda: load_target(VP),
    "rv64gcv": lambda: load_target("riscv64", march="rv64gcv"),
    "mips": lambda: load_target("mips"),
    "tiny16": lambda: load_target("tiny16"),
    "pairs8": lambda: load_target(PAIRS),
    "myriscvx": lambda: load_target(ROOT / "examples" / "myriscvx" / "myriscvx" / "MYRISCVX.td"),
}
ALL = 0xFFFFFFFF


def edited(tmp_path, old="", new="", end=""):
    text = VP.read_text()
    assert old in text
    (tmp_path / "edited.td").write_text(text.replace(old, new) + end)
    return load_target(tmp_path / "edited.td")


def written(target, folder):
    for name, text in export_files(target).files.items():
        (folder / name).write_text(text)


def test_new_registers_go_before_the_fake_ones(tmp_path):
    old = exported_tables(export_header(load_target("riscv32")), tmp_path)
    new = exported_tables(export_header(load_target(VP)), tmp_path)
    assert dict(zip(new["classes"], new["rows"], strict=True)) == {
        "NO_REGS": [0, 0, 0, 0],
        "SIBCALL_REGS": [0xF003FCC0, 0, 0, 0],
        "JALR_REGS": [0xFFFFFFC0, 0, 0, 0],
        "GR_REGS": [ALL, 0, 0, 0],
        "FP_REGS": [0, ALL, 0, 0],
        "VP_REGS": [0, 0, ALL, 0],
        "FRAME_REGS": [0, 0, 0, 3],
        "ALL_REGS": [ALL, ALL, ALL, 3],
    }
    assert old["classes"] == [name for name in new["classes"] if name != "VP_REGS"]
    assert [(each["arg"], each["frame"], each["count"]) for each in (old, new)] == [
        (64, 65, 66),
        (96, 97, 98),
    ]
    for key, added in {
        "names": [f"v{n}" for n in range(32)],
        "fixed": [0] * 32,
        "call_used": [1] * 32,
        "smallest": ["VP_REGS"] * 32,
        "dwarf": list(range(96, 128)),
    }.items():
        assert new[key] == old[key][:64] + added + old[key][64:]
    assert new["order"] == old["order"][:64] + list(range(64, 98))


@pytest.mark.parametrize("name", TARGETS)
def test_the_tables_say_what_the_description_says(name, tmp_path):
    target = TARGETS[name]()
    written(target, tmp_path)
    tables = exported_tables((tmp_path / "registers.h").read_text(), tmp_path)
    prefix, abi = target.assembly.syntax.register_prefix, target.abi

    def numbers(registers):
        names = [prefix + target.registers[each].spellings[0] for each in registers]
        return [tables["names"].index(each) for each in names if each in tables["names"]]

    assert [tables["stack"]] == numbers([abi.stack_pointer])
    assert all(tables["fixed"][n] for n in numbers([abi.stack_pointer, *abi.reserved]))
    saved = [n for n in numbers(abi.callee_saved) if not tables["fixed"][n]]
    assert not any(tables["call_used"][n] for n in saved)
    assert sorted(tables["order"]) == list(range(tables["count"]))
    port = read_port(tmp_path / "registers.h")
    assert [each.members for each in port.classes] == tables["members"]
    findings = [each.message for each in check(port)]
    assert [each for each in findings if "no move pattern takes a register of FP" not in each] == []


@pytest.mark.parametrize("name", [name for name in TARGETS if name != "myriscvx"])
def test_the_move_templates_assemble(name):
    target = TARGETS[name]()
    files = export_files(target).files
    port_names = re.search(r"define REGISTER_NAMES(.*?)\}", files["registers.h"], re.DOTALL)[1]
    names = re.findall(r'"(.*?)"', port_names)
    general = names[2]
    choice = {"r": general, "f": "fa0", "v": "v8", "vr": "v8"}
    lines = []
    for pattern in files["moves.md"].split("(define_insn")[1:]:
        sides = [each.split(",") for each in re.findall(r'_operand" "=?(.*?)"', pattern)[:2]]
        templates = re.findall(r'^    (".*"),$', pattern, re.MULTILINE)
        respelled = re.findall(r"alternative == (\d+)(.*?)operands\[(\d)", pattern, re.DOTALL)
        for number, (first, second, template) in enumerate(zip(*sides, templates, strict=True)):
            operands = [choice.get(first, ""), choice.get(second, "4"), general, "0"]
            for _, table, index in [each for each in respelled if each[0] == str(number)]:
                operands[int(index)] = re.findall(r'"\*(.*?)"', table)[2]
            text = ast.literal_eval(template)
            lines.append(re.sub(r"%(\d)", lambda match, o=operands: o[int(match[1])], text))
    assert len(lines) >= 4
    printed = assemble_to_text(Source("moves.s", "\n".join(lines)), target, True)
    assert printed.count("encoding:") == len(lines)


def run_hooks(target, folder, *questions):
    """The value of each C++ expression, and by mode, the registers that may start a value."""
    written(target, folder)
    vectors = re.findall(r"MODE \(\w+, (\w+), (\d+)\)", (folder / "modes.def").read_text())
    size = {"QI": 1, "HI": 2, "SI": 4, "DI": 8, "SF": 4, "DF": 8}
    listed = " ".join(f"X (V{n}{e}, {int(n) * size[e]}, MODE_VECTOR)" for e, n in vectors)
    reloads = re.findall(r'"@(\w+)<mode>', (folder / "moves.md").read_text())
    codes = "".join(
        f"#define {name} {code}\n#define maybe_code_for_{name}(mode) {name}\n"
        for code, name in enumerate(reloads, 1)
    )
    asked = "".join(f'printf ("%d ", (int) ({each}));' for each in questions)
    (folder / "hooks.cc").write_text(f"""
#include "registers.h"
#define VECTORS(X) {listed}
#include "{Path(__file__).with_name("mock_gcc.h")}"
{codes}
#include "hooks.h"
int main () {{
  secondary_reload_info info;
  {asked}
  for (int mode = 0; mode < NUM_MODES; mode++) {{
    printf ("\\n%s", modes[mode].name);
    for (int regno = 0; regno < FIRST_PSEUDO_REGISTER; regno++)
      if (TARGET_HARD_REGNO_MODE_OK (regno, (machine_mode) mode)) printf (" %d", regno);
  }}
}}""")
    call(tool("g++"), folder / "hooks.cc", "-o", folder / "hooks")
    answers, *lines = [line.split() for line in call(folder / "hooks").split("\n")]
    return [int(each) for each in answers], {line[0]: [*map(int, line[1:])] for line in lines}


def test_the_hooks_of_new_registers(tmp_path):
    answers, starts = run_hooks(
        load_target(VP),
        tmp_path,
        "TARGET_HARD_REGNO_NREGS (10, DImode)",
        "TARGET_HARD_REGNO_NREGS (64, V4SImode)",
        "TARGET_CLASS_MAX_NREGS (GR_REGS, DFmode)",
        "TARGET_CLASS_MAX_NREGS (VP_REGS, SImode)",
        "TARGET_CAN_CHANGE_MODE_CLASS (V4SImode, SImode, VP_REGS)",
        "TARGET_REGISTER_MOVE_COST (SImode, VP_REGS, VP_REGS) > 2",
        "TARGET_SECONDARY_RELOAD (true, MEMORY, VP_REGS, SImode, &info) == GR_REGS",
        "TARGET_SECONDARY_RELOAD (false, SPILLED, VP_REGS, SImode, &info), info.icode == vp_from",
        "TARGET_SECONDARY_RELOAD (true, 10, VP_REGS, SImode, &info), info.icode == vp_into",
        "TARGET_SECONDARY_RELOAD (true, 64, GR_REGS, SImode, &info), info.icode == vp_from",
    )
    assert answers == [2, 1, 2, 1, 0, 1, 1, 1, 1, 1]
    assert starts["V4SI"] == list(range(64, 96))
    assert starts["SI"] == [*range(32), *range(64, 96)]
    assert {10, 18, 42} <= set(starts["DF"])
    assert not {9, 17, 31, 40} & set(starts["DF"]), "half saved, or past the end"


def test_groups_start_where_the_description_has_them(tmp_path):
    _, starts = run_hooks(TARGETS["rv64gcv"](), tmp_path)
    assert starts["V4SI"] == list(range(64, 96))
    assert starts["V32SI"] == [64, 72, 80, 88]
    _, starts = run_hooks(load_target(PAIRS), tmp_path)
    assert starts["HI"] == [0, 2, 4, 6, 8, 10, 12, 14]


def test_a_float_crosses_banks_only_at_its_own_width():
    moves = export_files(TARGETS["rv64gcv"]()).files["moves.md"]
    single = moves[moves.index('"*movsf"') : moves.index('"movdf"')]
    assert "fmv.d.x" in moves
    assert "fmv.d.x" not in single


def test_a_bank_without_a_transfer_goes_through_memory(tmp_path):
    (tmp_path / "two.td").write_text("""include "targetsmith/tiny16.td"
        foreach n = 0...3 in def K#n : Register<"k" # n>;
        def K : RegisterClass<"Two", [i16], 16, (sequence "K%u", 0, 3)>;""")
    question = "TARGET_SECONDARY_MEMORY_NEEDED (HImode, K_REGS, {})".format
    target = load_target(tmp_path / "two.td")
    assert run_hooks(target, tmp_path, question("GENERAL_REGS"), question("K_REGS"))[0] == [1, 0]


def test_the_port_gets_only_what_it_lacks():
    files = export_files(load_target(VP)).files
    defined = r'define_\w*constraint "(\w+)"'
    assert re.findall(defined, files["additions.md"]) == ["v"]
    assert {"v", "f", "I", "A"} <= set(re.findall(defined, files["constraints.md"]))
    assert '"movsi"' in files["moves.md"]
    assert '"movsi"' not in files["additions.md"]
    assert "additions.md" not in export_files(load_target("tiny16")).files


@pytest.mark.parametrize(
    "edit, warning",
    [
        ({"old": "(store VP_REGS:$rd, GPR:$rs1)"}, "cannot spill the registers from 'v0' on"),
        ({"old": "// def : Also", "new": "def : Also"}, "must be taught to save v24, v25"),
        ({"end": 'def : RegisterConstraint<"vx", [VP_REGS]>;'}, "'vx' is left out"),
    ],
)
def test_what_gcc_cannot_do_is_said(edit, warning, tmp_path):
    (note,) = export_files(edited(tmp_path, **edit)).warnings
    assert warning in note.message


@pytest.mark.parametrize(
    "example, warning",
    [
        ("pairs8/pairs8.td", "movhi is left to you"),
        ("harvard/word16.td", "an address here counts 16 bits"),
        ("accumulator/acc8.td", "cannot spill"),
    ],
)
def test_an_unusual_cpu_gets_its_tables_and_a_warning(example, warning, tmp_path):
    target = load_target(ROOT / "examples" / example)
    assert warning in export_files(target).warnings[0].message
    written(target, tmp_path)
    assert check(read_port(tmp_path / "registers.h")) == []


def test_names_stay_text(tmp_path):
    target = edited(tmp_path, '"v" # n>', '"*/ ??/ %{" # n>')
    assert exported_tables(export_header(target), tmp_path)["names"][64] == "*/ ??/ %{0"
    with pytest.raises(InputError, match=r"edited\.td:\d+.*must be a name in C"):
        export_header(edited(tmp_path, end='def : GCCClass<"A B", (add V0)>;'))


def test_the_command(tmp_path, capfd):
    assert main(["gcc", "export", "--target=tiny16"]) == 0
    assert main(["gcc", "export", "--target=tiny16", "-o", str(tmp_path / "a b" / "c")]) == 0
    assert capfd.readouterr() == ((tmp_path / "a b" / "c" / "registers.h").read_text(), "")
    assert main(["gcc", "export", "-o", str(tmp_path / "a b" / "c" / "moves.md")]) == 1
    assert "cannot make the folder" in capfd.readouterr().err
