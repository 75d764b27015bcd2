"""The names that records have in C++."""

import re
from typing import Final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.tablegen.record import Record
from targetsmith.tablegen.records import Records
from targetsmith.target.registers.parts import qualified

_WORD: Final = re.compile(r"\w*", re.ASCII)
_NAMESPACE: Final = re.compile(r"(\w+(::\w+)*)?", re.ASCII)


def qualified_name(record: Record) -> str:
    return qualified(record.optional_str("Namespace") or "", record.name)


def check_name(record: Record) -> None:
    """Names become C++, where anything but a word would be code."""
    if not _WORD.fullmatch(record.name):
        raise record.error(f"'{record.name}' cannot be a name in C++")
    if not _NAMESPACE.fullmatch(record.optional_str("Namespace") or ""):
        raise record.error(f"the namespace of '{record.name}' is no name in C++", "Namespace")


def only_target(records: Records) -> Record:
    """The record that all generated names start with."""
    targets = records.derived("Target")
    if not targets:
        raise InputError("there is no record of the class 'Target'", Place(records.path))
    if len(targets) > 1:
        note = Note("the other is here", targets[0].place)
        raise targets[1].error("there are two records of the class 'Target'", notes=[note])
    check_name(targets[0])
    return targets[0]
