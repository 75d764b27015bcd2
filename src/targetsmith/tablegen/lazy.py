"""Choose the statements that the records of some classes depend on.

From an outline, take the statements that can make such records, then whatever defines a word that
they mention. The ordinary parser runs on that slice. Names that are computed escape this, so a run
reports what it missed and the slice grows: by the statements likely to define a missing name, or,
where only the whole history gives the right answer (the number of an anonymous record, a negative
`!exists`), by everything before that point. If nothing helps, all is evaluated, so an error is
never an artefact of the slice.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Final, final

from targetsmith.tablegen.outline import Outline, Statement
from targetsmith.tablegen.records import Records
from targetsmith.tablegen.values import Dag, String

_ANONYMOUS: Final = re.compile(r"anonymous_(\d{1,9})")
_FEW_TOKENS: Final = 100_000


@final
class Slice:
    def __init__(self, texts: list[str], classes: Sequence[str]) -> None:
        self._texts = texts
        self._classes = list(classes)
        self._statements = Outline(texts).statements
        self._chosen: set[Statement] = set()
        self._horizon = -1
        """Everything that starts here or before is chosen, as history."""
        self._definers: dict[str, list[Statement]] = {}
        self._users: dict[str, list[Statement]] = {}
        for statement in self._statements:
            for name in statement.names:
                self._definers.setdefault(name, []).append(statement)
            for name in statement.uses:
                self._users.setdefault(name, []).append(statement)
        self._choose([each for name in classes for each in self._makers(name)])

    def skips(self) -> dict[int, int]:
        """From the start of each statement that is left out to its end."""
        return {each.start: each.end for each in self._statements if each not in self._chosen}

    def is_worth_running(self) -> bool:
        """Most of a large description is not: one repeated run costs more than the rest saves.

        History does not count, since it misses no name and so is not run again.
        """
        size = sum(
            [each.own_end - each.start for each in self._chosen if each.start > self._horizon]
        )
        return size <= max(_FEW_TOKENS, len(self._texts) // 2)

    def _makers(self, class_name: str) -> list[Statement]:
        """The class, and all that may make a record of it."""
        found = list(self._definers.get(class_name, []))
        templates = [class_name]
        for template in templates:
            for user in self._users.pop(template, []):
                templates += user.templates
                if not user.is_template:
                    found.append(user)
        return found

    def _choose(self, pending: list[Statement]) -> bool:
        """Add statements, with what they depend on. Says whether any was new."""
        count = len(self._chosen)
        while pending:
            statement = pending.pop()
            if statement in self._chosen:
                continue
            self._chosen.add(statement)
            if statement.let is not None:
                pending.append(statement.let)
            texts = self._texts[statement.start : statement.own_end]
            for word in self._definers.keys() & texts:
                pending += self._definers.pop(word)
            if "!instances" in texts:
                for at in range(len(texts) - 2):
                    if texts[at] == "!instances":
                        pending += self._makers(texts[at + 2])
        return len(self._chosen) > count

    def _choose_through(self, location: int) -> bool:
        self._horizon = max(self._horizon, location)
        return self._choose([each for each in self._statements if each.start <= location])

    def grow_after_failure(self, records: Records) -> bool:
        """Add what may define the name that a run missed last. Says whether there was any."""
        name = records.missing_name
        candidates = list(self._definers.get(name, []))
        longest = 0
        for statement in [] if candidates else self._statements:
            if statement.start < records.statement and statement not in self._chosen:
                length = max([len(stem) for stem in statement.stems if stem in name], default=0)
                if length > longest:
                    candidates, longest = [], length
                if length == longest > 0:
                    candidates.append(statement)
        return self._choose(candidates)

    def grow_after_success(self, records: Records) -> bool:
        """Add the history that the result depends on. Says whether any was left out."""
        horizon = records.history_matters_at
        for class_name in self._classes:
            for record in records.derived_in_order(class_name):
                shown = [value.text() for value in record.values if isinstance(value, String | Dag)]
                for number in _ANONYMOUS.findall(" ".join([record.name, *shown])):
                    if int(number) < len(records.anonymous_origins):
                        horizon = max(horizon, records.anonymous_origins[int(number)])
        return self._choose_through(horizon)
