"""The part of the model that inline assembly reads: constraints and operand modifiers."""

from typing import Final, NamedTuple

from targetsmith.support.errors import Place
from targetsmith.target.model import Step

GENERIC: Final = "rmoVpinsEFgX"
"""The constraints that every target has."""

PARTS: Final = ("first", "second", "low", "high")


class Span(NamedTuple):
    """The multiples of `step` from `minimum` to `maximum`."""

    minimum: int
    maximum: int
    step: int


def is_within(span: Span, value: int) -> bool:
    return span.minimum <= value <= span.maximum and value % span.step == 0


class RegisterConstraint(NamedTuple):
    name: str
    summary: str
    classes: tuple[int, ...]
    """The first that is wide enough counts."""
    registers: int
    """How many consecutive ones an operand takes, from an encoding that is a multiple of this."""
    place: Place


class ImmediateConstraint(NamedTuple):
    name: str
    summary: str
    values: Span
    place: Place


class MemoryConstraint(NamedTuple):
    name: str
    summary: str
    syntax: str
    """With `{base}` and `{offset}` in it."""
    base_class: int
    offsets: Span
    place: Place


class Modifier(NamedTuple):
    """A text is None where the modifier does not apply to such an operand."""

    for_register: str | None
    for_immediate: str | None
    for_zero: str | None
    for_memory: str | None
    transform: int
    part: str


class VectorScale(NamedTuple):
    step: Step
    """Its only output gets `multiple` times vscale."""
    multiple: int
    least: int
    """The smallest vscale."""


class Constraints(NamedTuple):
    """Those that the description declares, and whose predicates hold; each kind by name."""

    registers: dict[str, RegisterConstraint]
    immediates: dict[str, ImmediateConstraint]
    memory: dict[str, MemoryConstraint]
    aliases: dict[str, tuple[str, ...]]
    """No choice is an alias in turn."""
    unavailable: dict[str, str]
    """For each other that it declares, why this variant lacks it."""
    modifiers: dict[str, Modifier]
    before: tuple[str, ...]
    after: tuple[str, ...]
    """The lines around a statement in assembly output."""
    scale: VectorScale | None
    front_end_is_own: bool
    """Whether clang's triple is this CPU's, so that its names of registers mean the same."""
