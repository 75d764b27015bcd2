"""What a simulation gives back."""

from typing import NamedTuple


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


class Fault(Exception):
    """The simulated program cannot go on."""


class Exit(Exception):
    """The simulated program has asked to end. The argument is its status."""


def format_stats(result: Result) -> str:
    """The text of `--stats`, as whole lines."""
    lines = [f"instructions: {result.instructions}", f"cycles: {result.cycles}"]
    name_width = max(map(len, result.counts), default=0)
    count_width = len(str(result.instructions))
    for name, count in result.counts.items():
        share = 100 * count / result.instructions
        lines.append(f"  {name.ljust(name_width)}  {str(count).rjust(count_width)}  {share:5.1f}%")
    return "\n".join(lines) + "\n"
