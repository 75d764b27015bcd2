"""Runs our commands in the test's own process, which spares each one the start-up."""

import shlex
from pathlib import Path

from targetsmith.cli.main import main


def run_line(capture, line, **files):
    """The status and both outputs, after writing the files: `main_c="..."` is `main.c`."""
    for name, text in files.items():
        Path(name.replace("_", ".")).write_text(text)
    try:
        status = main(shlex.split(line))
    except SystemExit as request:
        status = request.code
    return status, *capture.readouterr()
