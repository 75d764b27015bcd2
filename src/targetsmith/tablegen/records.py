"""All the records of a description."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import Final, final

from targetsmith.support.errors import InputError, Place, diagnostic
from targetsmith.tablegen.lexer import Tokens
from targetsmith.tablegen.limits import MAX_ITERATIONS, MAX_RECORDS
from targetsmith.tablegen.record import Class, Lineage, Record
from targetsmith.tablegen.values import AnonymousName, Value

_DIGITS: Final = re.compile(r"[0-9]+")


def name_order(name: str) -> str:
    """A sort key that puts names as LLVM's back ends do: a longer run of digits is greater."""
    return _DIGITS.sub(_with_length, name)


def _with_length(digits: re.Match[str]) -> str:
    return f"0{chr(len(digits[0]))}{digits[0]}"


def record_order(record: Record) -> str:
    return name_order(record.name)


@final
class Records:
    """Definitions by name, in the order in which they were made, and classes by name."""

    def __init__(self, tokens: Tokens, report: Callable[[str], None] | None) -> None:
        self.defs: dict[str, Record] = {}
        self.classes: dict[str, Class] = {}
        self.globals: dict[str, Value] = {}
        """The top-level `defvar`s, and the `defset`s."""
        self.tokens = tokens
        self.no_parents = Lineage(tokens, [])
        self.depth = 0
        self.resolvers = 0
        self.statement = 0
        """Where the statement that is being read starts. Lazy loading needs this and the next."""
        self.anonymous_origins: list[int] = []
        self.missing_name = ""
        """The last name that was looked for in vain."""
        self.history_matters_at = -1
        """The last statement whose outcome depends on all before it."""
        self._iterations = 0
        self._report = report

    @property
    def path(self) -> str:
        return self.files[0]

    @property
    def files(self) -> list[str]:
        """The paths that were read, the main file first."""
        return list(self.tokens.sources)

    @property
    def absent_files(self) -> list[str]:
        """The paths where an include was looked for in vain."""
        return list(self.tokens.absent)

    def __len__(self) -> int:
        return len(self.defs)

    def __iter__(self) -> Iterator[Record]:
        return iter(self.defs.values())

    def __contains__(self, name: str) -> bool:
        return name in self.defs

    def __getitem__(self, name: str) -> Record:
        if name not in self.defs:
            raise InputError(f"there is no record '{name}'", Place(self.path))
        return self.defs[name]

    def get(self, name: str) -> Record | None:
        return self.defs.get(name)

    def derived(self, class_name: str) -> list[Record]:
        """The definitions of a class, by name, with `R2` before `R10`; none if it is unknown."""
        return sorted(self.derived_in_order(class_name), key=record_order)

    def derived_in_order(self, class_name: str) -> list[Record]:
        """The definitions of a class, in the order in which they were made."""
        return [record for record in self.defs.values() if class_name in record.lineage.names]

    def add(self, record: Record) -> None:
        if len(self.defs) >= MAX_RECORDS:
            raise record.error(f"there are more than {MAX_RECORDS:,} records")
        self.defs[record.name] = record

    def new_anonymous_name(self) -> AnonymousName:
        self.anonymous_origins.append(self.statement)
        return AnonymousName(len(self.anonymous_origins) - 1)

    def find(self, name: str) -> Record | None:
        """`get`, for the description itself."""
        found = self.defs.get(name)
        if found is None:
            self.missing_name = name
        elif found.is_anonymous:
            self.history_matters_at = self.statement
        return found

    def count_iterations(self, count: int) -> None:
        self._iterations += count
        if self._iterations > MAX_ITERATIONS:
            raise InputError(f"loops run more than {MAX_ITERATIONS:,} times in all")

    def report(self, severity: str, message: str, location: int) -> None:
        if self._report is not None:
            self._report(diagnostic(severity, message, self.tokens.place(location)))
