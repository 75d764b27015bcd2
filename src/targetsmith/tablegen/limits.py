"""The limits that turn runaway TableGen into an error. LLVM's largest targets stay far below."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

MAX_INCLUDE_DEPTH: Final = 200
MAX_INCLUDES: Final = 50_000
MAX_TOKENS: Final = 20_000_000
MAX_NESTING: Final = 2_000
"""Of statements, of brackets, and of the lists, dags and operators within one value."""
MAX_RECURSION: Final = 10_000
"""Operators, field references and class instances whose evaluation is under way at once."""
MAX_WIDTH: Final = 1 << 16
"""Of a `bits` type."""
MAX_RANGE: Final = 1 << 20
"""Elements of a range, of `!listsplat`, or of a `sequence`."""
MAX_SIZE: Final = 1 << 24
"""Characters in a string, and parts in a value."""
MAX_RECORDS: Final = 1_000_000
MAX_ITERATIONS: Final = 20_000_000
"""Of all loops and of the operators that make lists, together."""

_FRAMES_PER_LEVEL: Final = 12


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Lets interpreted code recurse as far as the limits above allow."""
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(max(before, (MAX_RECURSION + 2 * MAX_NESTING) * _FRAMES_PER_LEVEL))
    try:
        yield
    finally:
        sys.setrecursionlimit(before)
