"""What surrounds instructions in assembly text: comments, prefixes and a target's directives."""

import re
from itertools import takewhile
from typing import Final

from targetsmith.tablegen import Record
from targetsmith.target import assembly
from targetsmith.target.assembly import Directives, Form, OwnDirective, Syntax
from targetsmith.target.reader.description import Description

_COMMENTS: Final = ("#", ";", "//")
_MODES: Final = {
    "DelaySlotDirectives": {
        "Fill": assembly.FILL_DELAY_SLOTS,
        "Keep": assembly.KEEP_DELAY_SLOTS,
        "Save": assembly.SAVE_MODE,
        "Restore": assembly.RESTORE_MODE,
    },
    "ModeDirectives": {
        "Save": assembly.SAVE_MODE,
        "Restore": assembly.RESTORE_MODE,
        "Features": assembly.CHANGE_FEATURES,
        "PIC": assembly.START_PIC,
        "NoPIC": assembly.STOP_PIC,
        "Exact": assembly.START_EXACT,
        "NoExact": assembly.STOP_EXACT,
    },
}


def read_syntax(description: Description, forms: list[tuple[Form, Record]]) -> Syntax:
    record = description.last("AssemblySyntax")
    prefix = "" if record is None else record.get_str("RegisterPrefix")
    texts = [(piece.text, owner) for form, owner in forms for piece in form.pieces]
    for part in description.records.derived_in_order("AddressPart"):
        if part.get_str("Syntax").count("$") != 1 or part.get_str("Syntax") == "$":
            raise part.error("the syntax needs one $, and some text beside it", "Syntax")
        texts.append((part.get_str("Syntax"), part))
    if record is not None:
        texts.append((prefix, record))
    comment = None if record is None else record.optional_str("Comment")
    if not comment:
        unused = [mark for mark in _COMMENTS if not any(mark in text for text, _ in texts)]
        comment = unused[0] if unused else _COMMENTS[0]
    for text, owner in texts:
        for mark in (comment, ";", "//", "/*"):
            if mark in text:
                raise owner.error(f"in assembly, '{mark}' starts a comment or a new statement")
    if record is None:
        return Syntax(comment, "", ".L", 4)
    private, word_size = record.get_str("PrivateLabelPrefix"), record.get_int("WordSize")
    if not re.fullmatch(r"[A-Za-z_.$][A-Za-z0-9_.$]*", private):
        raise record.error("private labels must start as a name does", "PrivateLabelPrefix")
    if word_size not in (1, 2, 4, 8):
        raise record.error("a word is 1, 2, 4 or 8 bytes", "WordSize")
    return Syntax(comment, prefix, private, word_size)


def read_directives(description: Description) -> Directives:
    """All TargetDirectives records count, so an including file can add to them."""
    records = description.active("TargetDirectives")
    accepted: list[OwnDirective] = []
    lines: dict[str, list[str]] = {}
    for field in ("AtFileStart", "BeforeFunction", "AfterLabel", "AfterFunction", "Ignored"):
        lines[field] = []
        for record in records:
            for line in record.get_strs(field):
                _check_placeholders(description, record, field, line)
                accepted.append(OwnDirective(_first_words(record, field, line), assembly.IGNORE))
                lines[field].append(line)
    for class_name, actions in _MODES.items():
        modes = description.last(class_name)
        for field, action in actions.items():
            if modes is not None and modes.get_str(field):
                words = _first_words(modes, field, modes.get_str(field))
                accepted.append(OwnDirective(words, action))
    for record in description.active("FeatureDirective"):
        words = _first_words(record, "Directive", record.get_str("Directive"))
        changes = tuple(record.get_strs("Changes"))
        accepted.append(OwnDirective(words, assembly.CHANGE_FEATURES, changes))
    flags = description.active("SymbolFlagDirective")
    return Directives(
        tuple(lines["AtFileStart"]),
        tuple(lines["BeforeFunction"]),
        tuple(lines["AfterLabel"]),
        tuple(lines["AfterFunction"]),
        _hook(records, "AfterLabelHook"),
        _hook(records, "AfterFunctionHook"),
        tuple(sorted(accepted, key=lambda each: len(each.words))[::-1]),
        tuple([(each.get_str("Directive"), each.get_int("Flag") & 0xFC) for each in flags]),
    )


def _hook(records: list[Record], field: str) -> str:
    names = [record.get_str(field) for record in records if record.get_str(field)]
    return names[-1] if names else ""


def _first_words(record: Record, field: str, line: str) -> tuple[str, ...]:
    words = tuple(takewhile(lambda word: "${" not in word, line.lower().split()))
    if not words or not words[0].startswith(".") or "\n" in line:
        raise record.error(f"'{line}' is not a line that starts with a directive", field)
    return words


def _check_placeholders(description: Description, record: Record, field: str, line: str) -> None:
    for fact, group in re.findall(assembly.PLACEHOLDER, line):
        if fact not in assembly.FUNCTION_FACTS:
            listed = ", ".join(assembly.FUNCTION_FACTS)
            raise record.error(f"'{fact}' is not one of: {listed}", field)
        if group and group not in [each.name for each in description.classes]:
            raise record.error(f"'{group}' is not a register class", field)
