"""Say where the source's variables are: at each definition, and where a split range moves."""

from typing import final

from targetsmith.codegen.allocate.liveness import Liveness
from targetsmith.codegen.allocate.moves import RECIPE, stack_place
from targetsmith.codegen.allocate.ranges import Range
from targetsmith.codegen.machine.instruction import FIRST_VIRTUAL
from targetsmith.codegen.machine.remarks import Remark, Residence
from targetsmith.target.model import NONE


@final
class Residences:
    def __init__(self, liveness: Liveness) -> None:
        self._names = liveness.function.variables
        self._shared: dict[Range, list[str]] = {}
        """The names that all the named registers of a range have."""
        for register, names in self._names.items():
            if liveness.ranges[register - FIRST_VIRTUAL] is not None:
                live = liveness.range_of(register)
                self._shared[live] = [n for n in self._shared.get(live, names) if n in names]

    def defined(self, register: int, place: int) -> list[Remark]:
        return _remarks(self._names.get(register, []), place)

    def moved(self, live: Range, place: int) -> list[Remark]:
        return _remarks(self._shared.get(live, []), place)


def _remarks(names: list[str], place: int) -> list[Remark]:
    if place >= 0:
        return [Residence(name, place) for name in names]
    return [Residence(name, NONE, stack_place(place)) for name in names if place != RECIPE]
