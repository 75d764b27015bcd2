"""C programs, built and run through the Python calls."""

import io
import subprocess

import pytest
from oracles import tool

import targetsmith
from targetsmith import InputError, Settings, load_target
from targetsmith.driver import runtime
from targetsmith.mc.objects.elf_reader import read_elf

HELLO = r"""#include <stdio.h>
int main(int count, char **words) { printf("%s %d\n", words[count - 1], 6 * 7); return 3; }"""


@pytest.fixture
def write(tmp_path):
    def file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return file


def run(paths, *target_and_settings, **options):
    output = io.BytesIO()
    result = targetsmith.run(paths, *target_and_settings, stdout=output, **options)
    assert not result.fault
    return result.exit_status, output.getvalue().decode()


def symbols(path, target):
    executable = read_elf(targetsmith.build(path, target), "a.out", target)
    return {symbol.name for symbol in executable.symbols}


@pytest.mark.parametrize(("name", "level"), [("riscv32", "0"), ("riscv32", "s"), ("riscv64", "2")])
def test_a_program_runs_here_and_under_qemu(write, tmp_path, name, level):
    path, target = write("hello.c", HELLO), load_target(name)
    assert run(path, target, Settings(level), arguments=["a b"]) == (3, "a b 42\n")
    executable = tmp_path / "hello"
    executable.write_bytes(targetsmith.build(path, target, Settings(level)))
    executable.chmod(0o755)
    assert run(executable, target) == (3, "hello 42\n")
    done = subprocess.run([tool(f"qemu-{name}"), executable, "x"], capture_output=True)
    assert (done.returncode, done.stdout) == (3, b"x 42\n")


def test_inputs_of_every_kind_are_linked(write, tmp_path):
    (tmp_path / "d.o").write_bytes(
        targetsmith.compile_file(write("d.c", "int d(void) { return 8; }"))
    )
    paths = [
        write("main.c", "int a(), b(), c(), d(); int main() { return a() + b() + c() + d(); }"),
        write("a.ll", "define i32 @a() {\n  ret i32 1\n}\n"),
        write("b.s", ".globl b\nb: li a0, 2\nret\n"),
        write("c.S", "#define FOUR (__riscv_xlen / 8)\n.globl c\nc: li a0, FOUR\nret\n"),
        tmp_path / "d.o",
    ]
    assert run(paths) == (15, "")


def test_only_what_is_reached_is_linked(write):
    target = load_target("riscv32")
    linked = symbols(write("hello.c", HELLO), target)
    assert "printf" in linked and not linked & {"malloc", "__format_float", "__adddf3"}


def test_helpers_stand_in_for_what_the_cpu_lacks(write):
    path = write("a.c", "volatile int a = 91, b = 7; int main() { return a / b * b - a % 10; }")
    target = load_target("riscv32", march="rv32i")
    assert run(path, target) == (90, "")
    assert "__divsi3" in symbols(path, target) - symbols(path, load_target("riscv32"))


def test_floats_are_printed(write):
    text = '#include <stdio.h>\nvolatile double x = 5; int main() { printf("%.3f", x / 8); }'
    assert run(write("a.c", text)) == (0, "0.625")


def test_a_programs_own_definition_wins(write):
    text = """#include <string.h>
      size_t strlen(const char *text) { return 77; }
      const char *volatile word = "abc";
      int main() { return strlen(word) + (strchr(word, 'c') - word); }"""
    assert run(write("a.c", text), None, Settings(flags=("-fno-builtin",))) == (79, "")


def test_an_edit_to_a_description_does_not_rebuild_the_library(write, monkeypatch):
    path = write("a.c", "int main() { return EXTRA; }")
    run(write("b.c", "int main() {}"))
    monkeypatch.setattr(runtime.Folder, "_compile", None)
    text = 'include "targetsmith/riscv32.td"\ndef : FeatureMacro<FeatureStdExtM, "EXTRA", 5>;'
    target = load_target(write("cpu.td", text))
    assert run(path, target) == (5, "")
    monkeypatch.setattr(runtime.Runtime, "_compile", None)
    assert run(path, target) == (5, "")


def test_a_builtin_is_declared_and_becomes_its_instruction(write):
    text = 'include "targetsmith/riscv32.td"\ndef : Builtin<"__upper", MULHSU>;'
    path = write("a.c", "int main() { return __upper(1 << 30, 100); }")
    result = targetsmith.run(path, load_target(write("cpu.td", text)))
    assert (result.exit_status, result.counts["MULHSU"]) == (25, 1)


def test_without_the_library_nothing_is_added(write):
    path = write("a.c", "int main() {}")
    with pytest.raises(InputError, match="entry point '_start'"):
        targetsmith.build(path, None, Settings(start_files=False, library=False))


def test_a_mistake_in_preprocessed_assembly_keeps_its_line(write):
    write("names.h", "#define ONE 1\n\n\n")
    path = write("a.S", '#include "names.h"\n' + "/* */\n" * 20 + "li a0, ONE\nwrong\n")
    with pytest.raises(InputError, match=r"a\.S:23:1"):
        targetsmith.compile_file(path)
