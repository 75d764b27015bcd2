"""What the tests of inline assembly share."""

import subprocess
from functools import cache
from io import BytesIO

import oracles

import targetsmith
from targetsmith import Settings

DRAFT = oracles.ROOT / "examples" / "vector-registers" / "riscv32-vp.td"


@cache
def cpu(name, march=""):
    return targetsmith.load_target(DRAFT if name == "draft" else name, march=march)


def saved(tmp_path, text, name="test.c"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


def assembly(path, target, level="2"):
    """The statements of the text, each with single spaces."""
    text = targetsmith.compile_file(path, target, Settings(level, verify=True), output="assembly")
    return [" ".join(line.split()) for line in text.decode().splitlines()]


def simulate(path, target, level="2"):
    """The exit status and the output."""
    output = BytesIO()
    settings = Settings(level, verify=True)
    result = targetsmith.run(path, target, settings, stdout=output, max_steps=10**7)
    return result.exit_status, output.getvalue()


def emulate(path, target, level="2", lengths=(128, 512)):
    """The same under QEMU, which must not depend on the length of the vector registers."""
    program = path.with_suffix(".elf")
    program.write_bytes(targetsmith.build(path, target, Settings(level, verify=True)))
    program.chmod(0o755)
    bits, outcomes = target.pointer_bits, set()
    for length in lengths:
        model = f"rv{bits},v=true,vlen={length},vext_spec=v1.0"
        command = [oracles.tool(f"qemu-riscv{bits}"), "-cpu", model, program]
        done = subprocess.run(command, capture_output=True, timeout=60)
        outcomes.add((done.returncode, done.stdout))
    assert len(outcomes) == 1
    return outcomes.pop()
