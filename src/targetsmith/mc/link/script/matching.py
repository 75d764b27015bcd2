"""Which statement of a script takes an input section: the first whose patterns match it.

A statement's sections keep the order of the files, unless it sorts them. An archive's members stand
in the order in which GNU ld would have taken them.
"""

import re
from bisect import bisect_right
from fnmatch import fnmatchcase
from os.path import basename, splitext
from typing import Final, NamedTuple, final

from targetsmith.mc.link.outputs import priority
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.script.syntax import DISCARD, Inputs, OutputStatement, Pattern, Script
from targetsmith.mc.link.symbols import SymbolTable
from targetsmith.mc.objects.elf import WRITE
from targetsmith.mc.objects.files import ObjectFile, Section

_MEMBER: Final = re.compile(r"(?s)([^(]*)\((.*)\)")


class Rule(NamedTuple):
    output: OutputStatement
    inputs: Inputs
    pattern: Pattern


@final
class Matcher:
    def __init__(self, script: Script, files: list[ObjectFile]) -> None:
        self.unused: set[OutputStatement] = set()
        """Those whose ONLY_IF_RO or ONLY_IF_RW does not hold."""
        self._rules: list[Rule] = []
        self._by_name: dict[str, list[Rule]] = {}
        for output in script.statements:
            if isinstance(output, OutputStatement):
                rules = [
                    Rule(output, item, pattern)
                    for item in output.items
                    if isinstance(item, Inputs)
                    for pattern in item.patterns
                ]
                if output.constraint and output.constraint != _constraint_of(rules, files):
                    self.unused.add(output)
                else:
                    self._rules += rules

    def rule_for(self, file: ObjectFile, section: Section) -> Rule | None:
        name = section.name
        if name not in self._by_name:
            self._by_name[name] = [r for r in self._rules if fnmatchcase(name, r.pattern.glob)]
        return next((rule for rule in self._by_name[name] if _takes(rule, file, section)), None)

    def keep_and_discard(self, table: SymbolTable) -> list[Section]:
        """Mark what /DISCARD/ takes, and give what KEEP does."""
        kept: list[Section] = []
        for file in table.files:
            for section in file.sections:
                rule = self.rule_for(file, section)
                if rule is not None and rule.output.name == DISCARD:
                    table.discarded.add(section)
                elif rule is not None and rule.inputs.is_kept:
                    kept.append(section)
        return kept


def in_order(matches: list[tuple[Part, Rule]]) -> list[Part]:
    """Of one statement. A sorted section goes before the first that is greater; any other, last."""
    sorts = next((rule.pattern.sorts for _, rule in matches if rule.pattern.sorts), ())
    parts: list[Part] = []
    greatest: list[list[tuple[int, str]]] = []
    """For each of the parts, the greatest key up to it."""
    for part, rule in matches:
        by_file = bool(rule.inputs.files.sorts)
        key = [(0, part.file.path)] * by_file + [_key(part, sort) for sort in sorts]
        index = bisect_right(greatest, key) if by_file or rule.pattern.sorts else len(parts)
        parts.insert(index, part)
        greatest.insert(index, max(key, greatest[index - 1]) if index else key)
    return parts


def in_archive_order(files: list[ObjectFile], members: list[list[ObjectFile]]) -> list[ObjectFile]:
    """`members` are those of the files that each archive gave, in its own order. It is swept for
    the names that are undefined so far, until a sweep finds none."""
    from_archives = {file for archive in members for file in archive}
    ordered = [file for file in files if file not in from_archives]
    defined = {name for file in ordered for name in file.defined_names()}
    wanted = {name for file in ordered for name in file.undefined_names()}
    left: list[ObjectFile] = []
    for archive in members:
        count = 0
        while count != len(archive):
            count, swept, archive = len(archive), archive, []
            for file in swept:
                names = file.defined_names()
                if any(name in wanted and name not in defined for name in names):
                    ordered.append(file)
                    defined.update(names)
                    wanted.update(file.undefined_names())
                else:
                    archive.append(file)
        left += archive
    return ordered + left


def _key(part: Part, sort: str) -> tuple[int, str]:
    if sort == "name":
        return 0, part.section.name
    return -part.alignment if sort == "alignment" else priority(part.section), ""


def _constraint_of(rules: list[Rule], files: list[ObjectFile]) -> str:
    for file in files:
        for section in file.sections:
            for rule in rules if section.flags & WRITE else []:
                if fnmatchcase(section.name, rule.pattern.glob) and _takes(rule, file, section):
                    return "ONLY_IF_RW"
    return "ONLY_IF_RO"


def _takes(rule: Rule, file: ObjectFile, section: Section) -> bool:
    """If the section's name matches."""
    inputs = rule.inputs
    if section.flags & inputs.flags_off or ~section.flags & inputs.flags_on:
        return False
    excluded = inputs.files.excluded_files + rule.pattern.excluded_files
    return _names(inputs.files.glob, file) and not any(_names(glob, file) for glob in excluded)


def _names(glob: str, file: ObjectFile) -> bool:
    if glob == "*":
        return True
    found = _MEMBER.fullmatch(file.path)
    archive, member = (found[1], found[2]) if found else ("", file.path)
    outer, colon, inner = glob.partition(":")
    if not colon:
        return _matches(member, glob) or (bool(archive) and _matches(archive, glob))
    return bool(outer) == bool(archive) and _matches(archive, outer) and _matches(member, inner)


def _matches(path: str, glob: str) -> bool:
    """A source that is linked at once also has the name that -c would give. A name without
    wildcards needs no folder."""
    names = [path] if path.endswith(".a") else [path, splitext(path)[0] + ".o"]
    if set(glob).isdisjoint("*?["):
        names += [basename(name) for name in names]
    return not glob or any(fnmatchcase(name, glob) for name in names)
