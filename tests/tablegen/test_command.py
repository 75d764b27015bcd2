"""`targetsmith tblgen`: its flags and its files."""

import io
import os
import sys

import oracles
import pytest

from targetsmith.cli.main import main
from targetsmith.tablegen import load

TEXT = '// Größe\n#ifdef X\ndef A { code c = [{\n}]; }\n#endif\ninclude "in c.td"\ndef B;\n'


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "in c.td").write_text("class C<int unused>;\n")
    (tmp_path / "main.td").write_text(TEXT)
    return tmp_path


def tblgen(*arguments):
    return main(["tblgen", *arguments])


@pytest.mark.parametrize(
    "data",
    [
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("latin-1"),
        TEXT.rstrip().encode(),
    ],
)
def test_files_as_people_save_them(folder, capsys, monkeypatch, data):
    assert tblgen("-I", "lib", "-D", "X", "main.td") == 0
    expected = capsys.readouterr().out
    assert "def A" in expected
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert tblgen("-Ilib", "-DX", "--print-records") == 0
    assert capsys.readouterr().out == expected


def test_the_warning_on_unused_arguments(folder, capsys):
    tblgen("-I=lib", "main.td")
    assert "in c.td:1:13: warning: unused template argument: C:unused" in capsys.readouterr().err
    tblgen("-I=lib", "-no-warn-on-unused-template-args", "main.td")
    assert capsys.readouterr().err == ""


def test_output_and_dependency_files(folder):
    arguments = ["-Ilib", "main.td", "-o", "out.txt", "-d", "out.d", "--write-if-changed"]
    assert tblgen(*arguments) == 0
    assert (folder / "out.d").read_text() == "out.txt: lib/in\\ c.td\n"
    os.utime("out.txt", (0, 0))
    assert tblgen(*arguments) == 0 and os.path.getmtime("out.txt") == 0
    assert tblgen("-DX", *arguments) == 0 and "def A" in (folder / "out.txt").read_text()
    (folder / "main.td").write_text("def")
    assert tblgen(*arguments) == 1 and "def A" in (folder / "out.txt").read_text()


def test_the_files_that_were_read_and_missed(folder):
    records = load("main.td", ["other", "lib"])
    assert records.files == ["main.td", "lib/in c.td"]
    assert records.absent_files == ["in c.td", "other/in c.td"]


def test_folders_come_before_our_own_includes(folder):
    (folder / "main.td").write_text('include "llvm/Target/Target.td"')
    assert "Register" in load("main.td").classes
    (folder / "lib/llvm/Target").mkdir(parents=True)
    (folder / "lib/llvm/Target/Target.td").write_text("class Theirs;")
    assert list(load("main.td", ["lib"]).classes) == ["Theirs"]


@pytest.mark.parametrize("flag", ["-gen-emitter", "--gen-callingconv"])
def test_other_back_ends_are_refused_by_name(flag, capsys):
    assert tblgen(flag, "main.td") == 1
    assert f"-{flag.lstrip('-')} is not supported" in capsys.readouterr().err


@pytest.mark.parametrize("flags", ["-d x.d", "-gen-register-info --llvm-version=9", "--bogus"])
def test_bad_usage(flags):
    with pytest.raises(SystemExit) as caught:
        tblgen(*flags.split(), "main.td")
    assert caught.value.code == 2


def test_the_back_end_in_the_manual(tmp_path):
    manual = (oracles.ROOT / "docs" / "tablegen.md").read_text()
    (tmp_path / "saved.py").write_text(manual.split("```python\n")[1].split("```")[0])
    (tmp_path / "cpu.td").write_text("""include "llvm/Target/Target.td"
        def A : Register<"a">, DwarfRegNum<[7]>;
        def All : RegisterClass<"", [i8], 8, (add A)>;
        def Kept : CalleeSavedRegs<(add A)>;""")
    output = oracles.call(sys.executable, "saved.py", "cpu.td", cwd=tmp_path)
    assert output == "Kept at cpu.td:4:13\n  A [7] [All]\n"
