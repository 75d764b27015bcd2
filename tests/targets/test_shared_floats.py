"""Hard floats on a CPU that is unlike RISC-V's F: what it lacks is derived."""

from pathlib import Path

from portable import check_program, program

from targetsmith import compile_file, load_target

DESCRIPTION = Path(__file__).with_name("shared_floats.td")


def test_its_instructions_are_used(tmp_path):
    (tmp_path / "a.c").write_text("float f(float a, float b) { return a > b ? a * b : -a - b; }")
    text = compile_file(tmp_path / "a.c", load_target(DESCRIPTION), output="assembly").decode()
    assert "sblt" in text
    assert "smul" in text
    assert "__subsf3" in text


def test_a_program_runs():
    check_program(program("floats"), DESCRIPTION)
