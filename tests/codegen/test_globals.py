"""Sections, symbols and data, beside llc's."""

from io import BytesIO

import pytest
from elftools.elf.elffile import ELFFile
from oracles import ROOT, call, tool

from targetsmith import InputError, Settings, compile_ir
from targetsmith.support.source import Source

GLOBALS = ROOT / "tests" / "ir" / "data" / "globals.ll"
STATIC, INDEPENDENT = Settings(), Settings(position_independent=True)
SMALL_DATA = '!llvm.module.flags = !{!0}\n!0 = !{i32 8, !"SmallDataLimit", i32 4}\n'


def describe(data):
    """Each symbol with its section and its bytes, and each section that is loaded."""
    elf = ELFFile(BytesIO(data))
    table = elf.get_section_by_name(".symtab")
    groups = {}
    for group in elf.iter_sections("SHT_GROUP"):
        flag, *members = memoryview(group.data()).cast("I")
        groups |= dict.fromkeys(members, (table.get_symbol(group["sh_info"]).name, flag))
    sections = {
        index: (each.name, each["sh_type"], each["sh_flags"], groups.get(index))
        + (each["sh_entsize"],) * bool(each["sh_flags"] & 0x10)
        for index, each in enumerate(elf.iter_sections())
        if (each["sh_flags"] & 2 and each["sh_size"]) or each.name == ".note.GNU-stack"
    }
    symbols = {}
    for symbol in table.iter_symbols():
        kind, home, start = symbol["st_info"]["type"], symbol["st_shndx"], symbol["st_value"]
        if kind in ("STT_OBJECT", "STT_TLS", "STT_FUNC") or (home == "SHN_UNDEF" and symbol.name):
            section = elf.get_section(home) if home in sections else None
            symbols[symbol.name] = (
                kind,
                symbol["st_info"]["bind"],
                symbol["st_other"]["visibility"],
                symbol["st_size"],
                sections.get(home, home),
                section and section.data()[start : start + symbol["st_size"]],
            )
    return symbols, set(sections.values())


@pytest.mark.parametrize(
    ("flags", "settings", "more"),
    [
        ([], STATIC, ""),
        ([], STATIC, SMALL_DATA),
        (["-relocation-model=pic"], INDEPENDENT, ""),
        (
            ["-function-sections", "-data-sections"],
            Settings(function_sections=True, data_sections=True),
            SMALL_DATA,
        ),
    ],
    ids=["static", "small", "pic", "apart"],
)
def test_symbols_and_sections_are_llcs(flags, settings, more, tmp_path):
    source, theirs = Source("globals.ll", GLOBALS.read_text() + more), tmp_path / "a.o"
    call(tool("llc-22"), "-filetype=obj", *flags, "-o", theirs, input=source.text)
    expected = describe(theirs.read_bytes())
    assert describe(compile_ir(source, None, settings, output="object")) == expected
    text = compile_ir(source, None, settings).decode()
    call(tool("llvm-mc-22"), "-triple=riscv64", "-filetype=obj", "-o", theirs, input=text)
    assert describe(theirs.read_bytes()) == expected


def object_of(text, settings=STATIC):
    header = "\n".join(GLOBALS.read_text().split("\n")[:3])
    return compile_ir(Source("test.ll", f"{header}\n{text}"), None, settings, output="object")


def test_a_named_section_has_the_flags_that_all_its_members_need():
    symbols, _ = describe(
        object_of('@a = constant i8 1, section "s"\n@b = global i8 2, section "s"\n')
    )
    assert symbols["a"][4] == symbols["b"][4] == ("s", "SHT_PROGBITS", 3, None)


def test_an_alias_into_an_object_has_its_own_place_and_size():
    text = '@all = global [4 x i8] c"abcd"\n@part = alias i16, getelementptr (i8, ptr @all, i32 1)'
    assert describe(object_of(text))[0]["part"][-1] == b"bc"


def test_a_relative_table_reaches_a_function_of_another_module_through_a_stub():
    start = "i64 ptrtoint (ptr getelementptr (i8, ptr @t, i32 8) to i64)"
    entry = (
        f"i32 trunc (i64 sub (i64 ptrtoint (ptr dso_local_equivalent @f to i64), {start}) to i32)"
    )
    text = f"declare void @f()\n@t = hidden constant [4 x i32] [i32 0, i32 0, i32 0, {entry}]"
    table = ELFFile(BytesIO(object_of(text, INDEPENDENT))).get_section_by_name(".rela.rodata")
    (row,) = table.iter_relocations()
    assert (row["r_offset"], row["r_info_type"], row["r_addend"]) == (12, 59, 4)  # R_RISCV_PLT32


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("@f = ifunc void (), ptr @r\ndefine ptr @r() { ret ptr null }", "ifunc"),
        ("$c = comdat largest\n@c = global i8 0, comdat", "'largest'"),
        ("@a = global i8 0, align 4294967296", "alignment"),
    ],
)
def test_what_is_not_supported_is_refused_by_name(text, words):
    with pytest.raises(InputError, match=words) as caught:
        object_of(text)
    assert caught.value.place.line > 3
