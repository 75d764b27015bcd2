"""The streamers as the code generator drives them; a target's directives; hooks."""

import pytest
from mc.harness import CPUS, cpu, llvm_mc, section_of

from targetsmith.mc import assemble_to_object, assemble_to_text
from targetsmith.mc.instruction import Expression, MCInstruction
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.sections import section_named
from targetsmith.mc.streamer import FrameSummary, SavedRegister
from targetsmith.mc.streamers.assembly_streamer import AssemblyStreamer
from targetsmith.mc.streamers.object_streamer import ObjectStreamer
from targetsmith.support.errors import InputError
from targetsmith.target.registry import load_target


def number(parts, name):
    return next(part.number for part in parts if part.name == name)


def emit_function(output, target):
    sp, ra, s0 = [number(target.registers, name) for name in ("R29", "R31", "R16")]
    load = target.instructions[number(target.instructions, "LW")]
    output.binding("f", elf.GLOBAL)
    output.begin_function(
        "f", FrameSummary(sp, 24, ra, (SavedRegister(ra, -4), SavedRegister(s0, -8)))
    )
    output.instruction(MCInstruction(load, [ra, sp, 20]))
    low = Expression("odd name", 4, number(target.transforms, "Lo"))
    output.instruction(MCInstruction(load, [s0, s0, low]))
    output.end_function("f")
    output.section(section_named(".rodata.table"))
    output.align(4)
    output.label("odd name")
    output.value(Expression("f", -2), 4)
    output.value(-2, 2)
    output.data(bytes(range(256)) + b"1\0")
    output.zeros(3)
    return output.finish()


def test_directives_around_a_function():
    target = cpu("slots")
    assert emit_function(AssemblyStreamer(target), target).decode().splitlines()[:15] == [
        "\t.module\tsoftfloat",
        "\t.globl\tf",
        "\t.type\tf,@function",
        "\t.ent\tf",
        "f:",
        "\t.frame\t$sp,24,$ra",
        "\t.mask \t0x80010000,-4",
        "\t.fmask\t0x00000000,0",
        "\t.set\tnoreorder",
        "\tlw\t$ra, 20($sp)",
        '\tlw\t$16, %lo("odd name"+4)($16)',
        "\t.set\treorder",
        "\t.end\tf",
        "$func_end0:",
        "\t.size\tf, $func_end0-f",
    ]


def test_text_assembles_to_the_object_that_is_written_directly():
    target = cpu("slots")
    text = emit_function(AssemblyStreamer(target), target).decode()
    direct = emit_function(ObjectStreamer(target), target)
    assert assemble_to_object(text, target) == direct
    llvms = llvm_mc(text, "mips", "-filetype=obj")
    for name in (".text", ".rodata.table"):
        assert section_of(llvms, name) == section_of(direct, name)


@pytest.mark.parametrize("kind", [AssemblyStreamer, ObjectStreamer])
def test_a_pseudo_that_means_nothing_here_is_named(tmp_path, kind):
    name, path = "Bare", tmp_path / "bare.td"
    fields = "let isPseudo = true; let OutOperandList = (outs); let InOperandList = (ins);"
    path.write_text(f'include "words.td"\ndef {name} : Instruction {{ {fields} }}\n')
    target = load_target(path, include_dirs=[CPUS])
    pseudo = target.instructions[number(target.instructions, name)]
    with pytest.raises(InputError, match=f"the pseudo instruction {name} cannot be"):
        kind(target).instruction(MCInstruction(pseudo, [0] * len(pseudo.operands)))


PLUGIN = """
from targetsmith.target.plugins import TargetEntry

def memory(operand):
    if operand.values[1] == 13:
        raise ValueError("unlucky")
    return f"{{operand.texts[1]}} ( {{operand.texts[0]}} )"

def closing(function):
    return "".join(f".saved {{r.name}} {{r.encoding}} {{r.offset}}\\n" for r in function.saved)

ENTRY = TargetEntry("slots", "With hooks", {path!r}, hooks={{"memory": memory, "closing": closing}})
"""


def test_hooks_come_from_an_installed_package(tmp_path, monkeypatch):
    target = load_target(CPUS / "slots.td", defines=["HOOKS"])
    with pytest.raises(InputError, match="no installed package registers the hook 'memory'"):
        assemble_to_text("lw $2, 4($3)", target)
    (tmp_path / "slots_plugin.py").write_text(PLUGIN.format(path=str(CPUS / "slots.td")))
    (tmp_path / "slots_plugin-1.dist-info").mkdir()
    points = "[targetsmith.targets]\nslots = slots_plugin:ENTRY\n"
    (tmp_path / "slots_plugin-1.dist-info" / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    text = emit_function(AssemblyStreamer(target), target).decode()
    assert "\tlw\t$ra, 20 ( $sp )\n" in text
    assert "\t.end\tf\n\t.saved $ra 31 -4\n\t.saved $16 16 -8\n" in text
    with pytest.raises(InputError, match="the hook 'memory' failed: ValueError: unlucky"):
        assemble_to_text("lw $2, 13($3)", target)


@pytest.mark.parametrize(
    ("addition", "expected"),
    [
        ('def : InstAlias<"x $a", (NOP)>;', "names $a, which is no operand"),
        ('def : InstAlias<"x", (ADD GPR:$a, GPR:$b)>;', "the alias does not write $a"),
        ('def : InstAlias<"x $a, $b", (ADD GPR:$a, small:$b)>;', "cannot be a 'small'"),
        ('def : MnemonicAlias<"a", "b2">;', "no instruction has the mnemonic 'b2'"),
        ('def : AssemblySyntax { let Comment = "#"; }', "'#' starts a comment"),
        ("def : InstructionWords<24, true>;", "24-bit words"),
        ('def : Relocation<1, ADD, "rs">;', "encodes no immediate named $rs"),
        ("def : DataRelocation<1, 2>; def : DataRelocation<1, 4>;", "has this number too"),
        ('def : TargetDirectives { let AfterLabel = [".x ${y}"]; }', "'y' is not one of: name"),
        ("def : AssemblerExpansion<(NOP), []>;", "'NOP' is no pseudo"),
    ],
)
def test_faults_in_a_description_are_located(tmp_path, addition, expected):
    path = tmp_path / "faulty.td"
    path.write_text(f'include "words.td"\n{addition}\n')
    with pytest.raises(InputError) as caught:
        assemble_to_text("", load_target(path, include_dirs=[CPUS]))
    assert expected in caught.value.message
    assert caught.value.place.line
