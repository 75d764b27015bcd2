"""What lies around a CPU, as the runtime, the linker and the simulator need it."""

from typing import NamedTuple

from targetsmith.target.model import Step


class Board(NamedTuple):
    console: int | None
    exit: int | None
    """The addresses at which a program prints and ends. Like those below, they count bytes."""
    halt: Step | None
    halt_status: int
    """The register that `halt` takes."""
    devices: tuple[tuple[int, int], ...]
    """The start and the end of all that is at an address but is not memory, in their order."""
