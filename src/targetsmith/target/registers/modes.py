"""Hardware modes, and records that choose an object by mode."""

from typing import Final, final

from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records

DEFAULT_MODE: Final = "DefaultMode"


@final
class Modes:
    """Mode 0 is the default, and the others follow by name."""

    def __init__(self, records: Records) -> None:
        others = [mode.name for mode in records.derived("HwMode") if mode.name != DEFAULT_MODE]
        self.names = [DEFAULT_MODE, *others]

    def __len__(self) -> int:
        return len(self.names)

    def choices(self, selector: Record) -> dict[int, Record]:
        """The objects of a `HwModeSelect`, for the modes that it lists."""
        modes, objects = selector.get_records("Modes", "HwMode"), selector.get_records("Objects")
        if len(modes) != len(objects):
            raise selector.error(f"'{selector.name}' needs one object for each of its modes")
        chosen: dict[int, Record] = {}
        for mode, choice in zip(modes, objects, strict=True):
            chosen.setdefault(self.names.index(mode.name), choice)
        return chosen

    def choose(self, record: Record, mode: int) -> Record | None:
        """What a record stands for in a mode: itself, unless it is a `HwModeSelect`."""
        if not record.is_a("HwModeSelect"):
            return record
        choices = self.choices(record)
        return choices.get(mode, choices.get(0))
