"""What a linker script says."""

from collections.abc import Sequence
from typing import Final, NamedTuple, final

from targetsmith.support.errors import InputError, Note
from targetsmith.support.source import Source

DOT: Final = "."
DISCARD: Final = "/DISCARD/"

# Operators, beside C's and the functions
NUMBER: Final = "number"
SYMBOL: Final = "symbol"


class Where(NamedTuple):
    source: Source
    offset: int

    def error(self, message: str, notes: Sequence[Note] = ()) -> InputError:
        return InputError(message, self.source.place(self.offset), notes)


@final
class Expression:
    def __init__(
        self,
        where: Where,
        operator: str,
        operands: Sequence["Expression"] = (),
        name: str = "",
        number: int = 0,
    ) -> None:
        self.where = where
        self.operator = operator
        self.operands = operands
        self.name = name
        """Of a symbol, a section or a region; or the message of an ASSERT."""
        self.number = number
        self.height: int = 1 + max([each.height for each in operands], default=0)

    def names(self, operator: str) -> list[str]:
        """Those in all uses of an operator."""
        own = [self.name] if self.operator == operator else []
        return own + [name for each in self.operands for name in each.names(operator)]


class Assignment(NamedTuple):
    where: Where
    name: str
    """Empty for an ASSERT that stands alone."""
    value: Expression
    is_provided: bool = False
    is_hidden: bool = False


class Pattern(NamedTuple):
    """For the names of sections."""

    glob: str
    excluded_files: tuple[str, ...] = ()
    sorts: tuple[str, ...] = ()
    """Of `name`, `alignment` and `priority`, the weightiest first."""


@final
class Inputs:
    """As in `KEEP(*crt0.o(.text .text.*))`."""

    def __init__(self, files: Pattern, patterns: list[Pattern]) -> None:
        self.files = files
        self.patterns = patterns
        self.is_kept = False
        self.flags_on = 0
        self.flags_off = 0


class Datum(NamedTuple):
    size: int
    value: Expression


class Fill(NamedTuple):
    """The pattern for the gaps that follow."""

    value: Expression
    size: int


@final
class OutputStatement:
    def __init__(self, where: Where, name: str) -> None:
        self.where = where
        self.name = name
        self.items: list[Assignment | Inputs | Datum | Fill] = []
        self.kind = ""
        """`NOLOAD`, `READONLY`, or `INFO` for one that takes no memory."""
        self.constraint = ""
        """`ONLY_IF_RO` or `ONLY_IF_RW`."""
        self.address: Expression | None = None
        self.load_address: Expression | None = None
        self.alignment: Expression | None = None
        self.input_alignment: Expression | None = None
        self.aligns_with_input = False
        self.region: Expression | None = None
        """Like `load_region`, only a name and its place."""
        self.load_region: Expression | None = None


class RegionStatement(NamedTuple):
    where: Where
    name: str
    allowed: str
    """Of the letters `rwxal`, as is `refused`."""
    refused: str
    origin: Expression
    length: Expression


Statement = Assignment | OutputStatement | RegionStatement


@final
class Script:
    """All scripts of one link, and its --defsym options, as one."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.sections_start: Where | None = None
        """Of the first SECTIONS, if there is one."""
        self.entry = ""
        self.aliases: dict[str, str] = {}
        """Further names of regions."""
        self.externs: list[str] = []
        self.folders: list[str] = []
        self.files: list[Expression] = []
        """The names in INPUT and GROUP, as `first_files` are those in STARTUP."""
        self.first_files: list[Expression] = []

    def assignments(self) -> list[Assignment]:
        found: list[Assignment] = []
        for statement in self.statements:
            if isinstance(statement, OutputStatement):
                found += [each for each in statement.items if isinstance(each, Assignment)]
            elif isinstance(statement, Assignment):
                found.append(statement)
        return found

    def expressions(self) -> list[Expression]:
        """All but those that are provided, which count only if they are needed."""
        found: list[Expression | None] = [
            each.value for each in self.assignments() if not each.is_provided
        ]
        for each in self.statements:
            if isinstance(each, OutputStatement):
                found += [each.address, each.load_address, each.alignment, each.input_alignment]
                found += [item.value for item in each.items if isinstance(item, Datum | Fill)]
            elif isinstance(each, RegionStatement):
                found += [each.origin, each.length]
        return [each for each in found if each is not None]
