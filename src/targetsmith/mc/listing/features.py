"""The features that a file's code uses, by what its attributes, flags and mapping symbols say."""

from collections.abc import Sequence
from typing import Final

from targetsmith.mc.leb128 import LONGEST, decode_leb128
from targetsmith.mc.objects import ObjectFile
from targetsmith.support.source import encode
from targetsmith.target.target import Target

_SCOPE_SIZE: Final = 5
"""Of the tag and the length that stand before the attributes of a whole file."""


def target_for(file: ObjectFile, target: Target, changes: Sequence[str]) -> Target:
    """`changes` are the user's, and have the last word."""
    architecture = _stated_architecture(file, target)
    if architecture:
        return extended(target, architecture, changes)
    flags = target.assembly.object_format.feature_flags
    return target.with_features([*[f"+{n}" for flag, n in flags if file.flags & flag], *changes])


def extended(target: Target, architecture: str, changes: Sequence[str]) -> Target:
    """With those features of an architecture that the description has, beside its own."""
    return target.with_features(["?" + architecture, *changes])


def _stated_architecture(file: ObjectFile, target: Target) -> str:
    """Among attributes, those with an odd tag are strings."""
    declared = target.assembly.attributes
    for section in file.sections:
        if declared is not None and section.type == declared.type:
            text = section.data.partition(encode(declared.vendor) + b"\0")[2]
            position = _SCOPE_SIZE
            while position < len(text):
                tag, length = decode_leb128(text[position : position + LONGEST])
                position += length or len(text)
                if tag % 2 == 0 and tag != declared.architecture_tag:
                    position += decode_leb128(text[position : position + LONGEST])[1]
                    continue
                end = text.find(0, position)
                if tag == declared.architecture_tag:
                    return text[position:end].decode("ascii", "replace")
                position = end + 1 if end >= 0 else len(text)
    return ""
