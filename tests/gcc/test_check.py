"""`gcc check` finds each mistake that is planted in a correct port, at its line."""

import re

import pytest
from gcc_tables import VP

from targetsmith import InputError, load_target
from targetsmith.cli.main import main
from targetsmith.export.gcc import export_files
from targetsmith.workbench.gcc import check, explain, read_port

SIXTEEN = "0, " * 16
VECTOR_ROW = "{ 0x00000000, 0x00000000, 0xffffffff, 0x00000000 }, /* VP_REGS */"
VECTORS = 'define_register_constraint "v" "VP_REGS"'
END = "#define DWARF_FRAME_REGISTERS"

# What is replaced, by what, the message, and some of the line that it points at
ERRORS = [
    (f"v31  */ \\\n  {SIXTEEN}", "v31  */ ", "FIXED_REGISTERS has 82 entries", "FIXED_REGISTERS"),
    ("v31  */ \\\n  1, ", "v31  */ \\\n ", "CALL_USED_REGISTERS has 97", "CALL_USED_REGISTERS"),
    ('"v30", "v31"', '"v30" "v31"', "REGISTER_NAMES has 97 entries", "REGISTER_NAMES"),
    (END, f"#define CALL_REALLY_USED_REGISTERS FIXED_REGISTERS\n{END}", "both be", "REALLY"),
    ("  NO_REGS,\n  SIBCALL_REGS,", "  SIBCALL_REGS,\n  NO_REGS,", "must be NO_REGS", "SIBCALL"),
    ("0x00000000 }, /* NO_", "0x00000001 }, /* NO_", "NO_REGS must be empty", "NO_REGS"),
    ("  FRAME_REGS,\n  ALL_REGS,", "  ALL_REGS,\n  FRAME_REGS,", "must end with ALL_", "LIM_"),
    ("#define GENERAL_REGS GR_REGS", "", "GENERAL_REGS must be a class", "NO_REGS"),
    ('"VP_REGS", ', "", "REG_CLASS_NAMES has 7 entries", "REG_CLASS_NAMES"),
    ('"FP_REGS", \\\n  "VP_REGS"', '"VP_REGS", "FP_REGS"', "where the enum has", "VP_REGS"),
    (VECTOR_ROW, "", "REG_CLASS_CONTENTS has 7 entries", "REG_CLASS_CONTENTS"),
    (", 0x00000003 }, /* FRAME", " }, /* FRAME", "has 3 words.*fills it with zeros", "FRAME_REGS"),
    (" }, /* VP_", ", 0 }, /* VP_", "has 5 words", "VP_REGS"),
    ("64, 65, 66, 67, ", "", "REG_ALLOC_ORDER lacks v0-v3, which GCC may", "REG_ALLOC_ORDER"),
    ("v31  */\n  VP_REGS,", "v31  */\n  FP_REGS,", "of v0 is FP_REGS, which does not", "FP_REGS"),
    (
        f"  {'VP_REGS, ' * 7}VP_REGS,\n  /* Fake  */\n  FRAME_REGS, FRAME_REGS,",
        "",
        "fixes v24",
        "{",
    ),
    (VECTORS, VECTORS.replace('"v"', '"v-"'), "other characters", '"v-"'),
    (VECTORS, VECTORS.replace('"v"', '"f"'), "'f' is already defined", "VP_REGS"),
    (VECTORS, f'{VECTORS} "")\n(' + VECTORS.replace('"v"', '"vr"'), "'v' as a prefix", '"vr"'),
    (VECTORS, VECTORS.replace('"v"', '"gv"'), "starts with 'g'", '"gv"'),
    (VECTORS, VECTORS.replace('"v"', '"P"'), "reserved for a const_int", '"P"'),
    (VECTORS, VECTORS.replace('"v"', '"H"'), "reserved for a const_double", '"H"'),
    (VECTORS, VECTORS.replace("VP_", "VEC_"), "VEC_REGS, which is not a class", "VEC_REGS"),
    ('"f31", 63', '"f31", 98', "the number of 'f31' is 98", "f31"),
    ("THREAD_POINTER_REGNUM 4", "THREAD_POINTER_REGNUM 98", "last register is 97", "THREAD"),
    ("ARG_POINTER_REGNUM 96", "ARG_POINTER_REGNUM 64", r"64 \(v0\), which is not fixed", "ARG_"),
    ("FRAME_POINTER_REGNUM 97", "FRAME_POINTER_REGNUM 65", "between VP_REG_FIRST", "FRAME_"),
    ("{ ARG_POINTER_REGNUM,", "{ FRAME_POINTER_REGNUM,", "does not eliminate", "ELIMINABLE"),
    ("  96, 97, 98, ", "  64, 97, 98, ", "v0 has the DWARF number 64", "DWARF_ALT_"),
]
WARNINGS = [
    ("0x00000003 }, /* ALL", "0x00000001 }, /* ALL", "ALL_REGS lacks frame", "ALL_REGS"),
    ("0x00000003 }, /* ALL", "0x00000007 }, /* ALL", "has bit 98", "ALL_REGS"),
    ("0xf003fcc0", "0xffffffe0", "JALR_REGS lies within SIBCALL_REGS", "JALR_REGS"),
    ("  96, 97, \\", "  64, 65, \\", "REG_ALLOC_ORDER lacks arg, frame", "REG_ALLOC_ORDER"),
    ("1, 0, 1, 1, 1, 1,", "1, 0, 1, 1, 0, 1,", "not in CALL_USED_REGISTERS: tp", "1, 0, 1"),
    ("GR_REGS, GR_REGS, SIBCALL_REGS", "GR_REGS, GR_REGS, GR_REGS", "a smaller class", "GR_REGS"),
    ("5, 7, 1, \\\n  8, 9,", "9, 7, 1, \\\n  8, 5,", "t2 is free.*after s1", "9, 7, 1"),
    ("/* VP_REGS */", "/* V0_REGS */", "its comment says V0_REGS", "V0_REGS"),
    ('"v30", "v31"', '"v30", "v30"', "more than one register is named v30", "v30"),
    ('"=r,r,r,', '"=rv,r,r,', "GR_REGS and VP_REGS, but no class is their union", "=rv"),
    ('"v"', '"w"', "no move pattern takes a register of VP_REGS", '"w"'),
]


@pytest.fixture(scope="module")
def files():
    texts = export_files(load_target(VP, march="rv32gv")).files
    texts["registers.h"] += "#define DWARF_ALT_FRAME_RETURN_COLUMN 64\n"
    return {name: texts[name] for name in ("registers.h", "constraints.md", "moves.md")}


def planted(files, folder, old="", new=""):
    """The header, after an edit of the first file that has the text."""
    changed = next(name for name, text in files.items() if old in text)
    for name, text in files.items():
        (folder / name).write_text(text.replace(old, new) if name == changed else text)
    return folder / "registers.h"


@pytest.mark.parametrize(
    "severity, old, new, message, line",
    [("error", *each) for each in ERRORS] + [("warning", *each) for each in WARNINGS],
    ids=[each[2] for each in ERRORS + WARNINGS],
)
def test_a_planted_mistake(severity, old, new, message, line, files, tmp_path):
    findings = check(read_port(planted(files, tmp_path, old, new)))
    found = [each for each in findings if re.search(message, each.message)]
    assert [each.severity for each in found[:1]] == [severity], findings
    place = found[0].place
    assert line in (tmp_path / place.path).read_text().splitlines()[place.line - 1]
    assert findings[0].severity == severity


def test_the_exit_status(files, tmp_path, capfd):
    assert main(["gcc", "check", str(planted(files, tmp_path))]) == 0
    assert capfd.readouterr() == ("98 registers, 8 classes: 0 errors, 0 warnings\n", "")
    header = str(planted(files, tmp_path, *WARNINGS[0][:2]))
    assert main(["gcc", "check", header]) == 0
    assert main(["gcc", "check", "-Werror", header]) == 1
    assert main(["gcc", "check", "-w", str(planted(files, tmp_path, *ERRORS[0][:2]))]) == 1


def test_explain_answers_questions(files, tmp_path):
    port = read_port(planted(files, tmp_path))
    answer = explain(port, constraints=["=&v"]).split()
    assert answer == ["'v'", "is", "VP_REGS", "VP_REGS", "(32):", *[f"v{n}" for n in range(32)]]
    assert "never allocated: zero, sp, gp, tp" in explain(port, constraints=["r"])
    assert "not a register constraint. Zero." in explain(port, constraints=["J"])
    row = " ".join(explain(port, registers=["x2"]).splitlines()[1].split())
    assert row == "2 sp x2 2 fixed, stack pointer GR_REGS* ALL_REGS"
    with pytest.raises(InputError, match=r"no constraint 'q'\n.*are: r j l"):
        explain(port, constraints=["q"])


def test_a_header_as_people_save_it(files, tmp_path):
    plain = explain(read_port(planted(files, tmp_path)))
    folder = tmp_path / "my port"
    folder.mkdir()
    for name, text in files.items():
        remark = b"/* caf\xe9 */\r\n"
        (folder / name).write_bytes(b"\xef\xbb\xbf" + remark + text.replace("\n", "\r\n").encode())
    assert explain(read_port(folder / "registers.h")) == plain


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("#define FIRST_PSEUDO_REGISTER 98", "", "does not define FIRST_PSEUDO_REGISTER"),
        ("REGISTER 98", "REGISTER 1000000000", r"\.h:\d+:1: error: a port has from 1 to"),
        ("0x00000003 }, /* ALL", "0x00000003 0 }, /* ALL", r"\.h:\d+:\d+: error: in REG_CLASS_CON"),
        ("#endif", "", r"\.h:\d+:\d+: error: unterminated"),
        (VECTORS, f"({VECTORS}", r"\.md:\d+:1: error: this is never closed"),
    ],
)
def test_a_broken_port_is_refused(old, new, message, files, tmp_path):
    with pytest.raises(InputError, match=message):
        read_port(planted(files, tmp_path, old, new))
