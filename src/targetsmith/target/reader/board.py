"""Read where a CPU's devices are, and how its programs end."""

from targetsmith.tablegen import Record
from targetsmith.target.board import Board
from targetsmith.target.model import NONE
from targetsmith.target.reader.description import Description


def read_board(description: Description) -> Board:
    console, end = description.last("ConsoleAddress"), description.last("ExitAddress")
    halt = description.last("HaltInstruction")
    ports = [(record, 1) for record in (console, end) if record is not None]
    ports += [(each, each.get_int("Bits") // 8) for each in description.active("MappedRegister")]
    return Board(
        console=None if console is None else console.get_int("Address"),
        exit=None if end is None else end.get_int("Address"),
        halt=None if halt is None else description.step(halt.get_dag("Instr"), halt),
        halt_status=NONE
        if halt is None
        else description.register_number(halt.get_record("Status")),
        devices=tuple(sorted([_range(description, record, size) for record, size in ports])),
    )


def _range(description: Description, record: Record, size: int) -> tuple[int, int]:
    """In bytes, of which the record's Address counts units."""
    space = next(each for each in description.spaces if each.holds_data)
    address, bits = record.get_int("Address"), space.address_bits
    if not 0 <= address < 1 << bits:
        raise record.error(f"{address:#x} is not an address of {bits} bits")
    return address * space.unit_bytes, address * space.unit_bytes + size
