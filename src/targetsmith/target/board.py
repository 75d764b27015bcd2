"""What lies around a CPU, as the runtime, the linker and the simulator need it."""

from typing import NamedTuple

from targetsmith.target.model import Step


class Board(NamedTuple):
    console: int | None
    exit: int | None
    """The addresses at which a program prints and ends."""
    halt: Step | None
    halt_status: int
    """The register that `halt` takes."""
    devices: tuple[tuple[int, int], ...]
    """In order and in bytes, the start and the end of all that has an address but is no memory."""
