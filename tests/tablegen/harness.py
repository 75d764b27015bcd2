"""Evaluating TableGen text, here and with llvm-tblgen."""

import subprocess

import oracles
import pytest

from targetsmith.support.errors import InputError
from targetsmith.support.source import Source
from targetsmith.tablegen import load
from targetsmith.tablegen.dumps import print_records


def evaluate(text, **options):
    return load(Source("test.td", text), **options)


def printed(text):
    return "".join(print_records(evaluate(text)))


def failure(text, action=evaluate):
    with pytest.raises(InputError) as caught:
        action(text)
    return caught.value


def llvm_tblgen(*arguments, text=None):
    command = [oracles.llvm_21("bin/llvm-tblgen"), *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True)
