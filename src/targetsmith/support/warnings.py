"""What is wrong with the input, but does not stop the work."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from targetsmith.support.errors import InputError

_held: ContextVar[list[InputError] | None] = ContextVar("held", default=None)


def warn(problem: InputError) -> None:
    """It goes to standard error, where clang's warnings also go, unless it is held."""
    held = _held.get()
    if held is None:
        print(problem.text("warning"), file=sys.stderr)
    else:
        held.append(problem)


@contextmanager
def holding_warnings() -> Iterator[list[InputError]]:
    """For a caller that can give them better places."""
    held: list[InputError] = []
    token = _held.set(held)
    try:
        yield held
    finally:
        _held.reset(token)
