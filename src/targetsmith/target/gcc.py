"""The part of the model that only the export for GCC reads."""

from typing import NamedTuple

from targetsmith.support.errors import Place


class GCCClass(NamedTuple):
    """Its texts are names in C, or empty."""

    name: str
    members: tuple[int, ...]
    constraint: str
    condition: str
    is_in_port: bool
    units: str
    saved_units: str
    place: Place


class GCC(NamedTuple):
    registers: tuple[int, ...]
    """Those to export, in the order of their definitions."""
    classes: tuple[GCCClass, ...]
    has_port: bool
    callee_saved: tuple[int, ...]
    shared_constraints: tuple[str, ...]
    own_constraints: tuple[str, ...]
    omitted_constraints: tuple[str, ...]
