"""The C programs in programs/, which print the same on every CPU."""

import io
from pathlib import Path

import targetsmith

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.c"))


def program(name):
    return next(path for path in PROGRAMS if path.stem == name)


def output_of(path, target, level="2"):
    """What a program prints, with every pass and the allocation verified.

    `target` is a `Target`, or anything that --target takes.
    """
    if isinstance(target, str | Path):
        target = targetsmith.load_target(target)
    output = io.BytesIO()
    settings = targetsmith.Settings(level, flags=("-w",), verify=True)
    result = targetsmith.run(path, target, settings, stdout=output, max_steps=200_000_000)
    assert (result.fault or None, result.exit_status) == (None, 0), output.getvalue()
    return output.getvalue().decode()


def check_program(path, target, level="2"):
    assert output_of(path, target, level) == path.with_suffix(".expected").read_text()
