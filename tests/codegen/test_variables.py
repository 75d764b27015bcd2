"""What -g adds to the assembly."""

import re

import pytest
from portable import program

import targetsmith
from targetsmith import Settings, load_target


def assembly(path, target, level, *flags):
    settings = Settings(level, flags=("-w", *flags), verify=True)
    return targetsmith.compile_file(path, load_target(target), settings, output="assembly").decode()


@pytest.mark.parametrize(("target", "name"), [("riscv32", "pressure"), ("mips", "frames")])
def test_the_code_is_the_same(target, name):
    plain, described = [
        re.findall(r"^\t[a-z].*", assembly(program(name), target, "2", *flags), re.MULTILINE)
        for flags in ([], ["-g"])
    ]
    assert len(plain) > 100 and described == plain


SOURCE = """
void use(char *, long long);
int f(int count, long long wide) {
  char buffer[40];
  use(buffer, wide);
  return count;
}
"""


def test_comments_say_where_variables_live(tmp_path):
    source = tmp_path / "a.c"
    source.write_text(SOURCE)
    text = assembly(source, "riscv32", "2", "-g")
    kept = re.search(r"sw\ta0, (\d+)\(sp\)\n\t# count lives at sp\+(\d+)", text)
    assert kept[1] == kept[2]
    offset = re.search(r"buffer lives at sp\+(\d+)", text)[1]
    assert (f"addi\ta0, sp, {offset}\n" if offset != "0" else "mv\ta0, sp\n") in text
    assert "wide (low half) lives in a1" in text and "wide (high half) lives in a2" in text
    text = assembly(source, "riscv32", "0", "-g")
    offset = re.search(r"count lives at sp\+(\d+)", text)[1]
    assert f"sw\ta0, {offset}(sp)" in text
