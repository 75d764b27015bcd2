"""Each file in files/ carries its commands, on RUN lines, and what they should print."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

FILES = sorted(Path(__file__).with_name("files").iterdir())


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_file(path):
    commands = re.findall(r"^; RUN: (.*)", path.read_text(), re.MULTILINE)
    assert commands
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    for command in commands:
        done = subprocess.run(
            ["sh", "-c", command.replace("%s", shlex.quote(str(path)))],
            env={**os.environ, "PATH": search},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
