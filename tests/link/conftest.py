import subprocess
from pathlib import Path

import pytest
from in_process import run_line
from oracles import tool


class Shell:
    """Runs our commands in this process, in a folder of the test's own."""

    def __init__(self, capture):
        self.capture = capture

    def __call__(self, line, **files):
        return run_line(self.capture, line, **files)

    def cc(self, line, **files):
        status, output, errors = self(f"cc {line}", **files)
        assert status == 0, errors
        return output

    def run(self, program="a.out"):
        """The status and the output, on which our simulator and QEMU must agree."""
        qemu = tool(f"qemu-riscv{Path(program).read_bytes()[4] * 32}")
        done = subprocess.run([qemu, program], capture_output=True, text=True, timeout=60)
        assert self(f"run {program}") == (done.returncode, done.stdout, "")
        return done.returncode, done.stdout


@pytest.fixture
def shell(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    return Shell(capfd)
