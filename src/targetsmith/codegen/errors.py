"""Why a function cannot be compiled. The compiler adds the place and raises an `InputError`."""

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.target import Target


class Unsupported(Exception):
    """The program asks for something that no target can have yet."""


class Incomplete(Exception):
    """The program needs something that this description lacks."""

    def __init__(self, message: str, *advice: str, place: Place | None = None) -> None:
        super().__init__(message)
        self.advice = advice
        self.place = place
        """Of the record that lacks it, if that is not the whole description."""

    def located(self, target: Target, *context: Note) -> InputError:
        return InputError(
            str(self), self.place or target.place, [*[Note(line) for line in self.advice], *context]
        )
