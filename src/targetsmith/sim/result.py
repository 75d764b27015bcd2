"""What a simulation gives back."""

from typing import NamedTuple

from targetsmith.target.model import NONE


class Work(NamedTuple):
    """What was done at one address."""

    instructions: int
    cycles: int


class Result(NamedTuple):
    exit_status: int
    """The program's, or 1 after a fault."""
    fault: str
    """Why the program was stopped, with the address and the function; empty if it exited."""
    instructions: int
    """How many were completed. One that faults is not."""
    cycles: int
    counts: dict[str, int]
    """By the name of the instruction's record, the most frequent first."""
    profile: dict[int, Work]
    """By address, in their order. It adds up to `instructions` and `cycles`."""


class Fault(Exception):
    """The simulated program cannot go on, unless it has a handler for the cause."""

    def __init__(self, message: str, cause: int = NONE, value: int | None = None) -> None:
        super().__init__(message)
        self.cause = cause
        self.value = value
        """What the handler is told, if not the instruction's bits."""


class Exit(Exception):
    """The simulated program has asked to end."""

    def __init__(self, status: int) -> None:
        self.status = status & 0xFF


def format_stats(result: Result) -> str:
    """The text of `--stats`, as whole lines."""
    lines = [f"instructions: {result.instructions}", f"cycles: {result.cycles}"]
    name_width = max(map(len, result.counts), default=0)
    count_width = len(str(result.instructions))
    for name, count in result.counts.items():
        share = 100 * count / result.instructions
        lines.append(f"  {name.ljust(name_width)}  {str(count).rjust(count_width)}  {share:5.1f}%")
    return "\n".join(lines) + "\n"
