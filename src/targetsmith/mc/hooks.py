"""What a target's Python hooks see, and how they are called.

A hook is a plain function that an installed package supplies with its registry entry, and that a
record names. It takes one of these views and returns text.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from targetsmith.support.errors import InputError
from targetsmith.target.registry import find_hook
from targetsmith.target.target import Target


class OperandView(NamedTuple):
    """For the hook of a `PrintedBy` operand, which returns the operand's text."""

    instruction: str
    """The name of the instruction's record."""
    texts: tuple[str, ...]
    """Each part of the operand, as it is printed without a hook."""
    values: tuple[int | None, ...]
    """For each part: a register's encoding, a number, or None for an address."""


class SavedRegisterView(NamedTuple):
    name: str
    encoding: int
    classes: tuple[str, ...]
    offset: int
    """Of its slot, from the stack pointer's value on entry."""


class FunctionView(NamedTuple):
    """For the hooks of `TargetDirectives`, which return a directive on each line.

    Names are as assembly writes them.
    """

    name: str
    frame_register: str
    frame_size: int
    return_register: str
    """Empty where a call pushes the return address."""
    saved: tuple[SavedRegisterView, ...]


@lru_cache
def _hook(target: Target, name: str) -> Callable[..., object]:
    return find_hook(target, name)


def call_hook(target: Target, name: str, view: OperandView | FunctionView) -> str:
    hook = _hook(target, name)
    try:
        text: object = hook(view)
    except Exception as error:
        message = f"the hook '{name}' failed: {type(error).__name__}: {error}"
        raise InputError(message, target.place) from None
    if not isinstance(text, str):
        message = f"the hook '{name}' returned {type(text).__name__}, not a string"
        raise InputError(message, target.place)
    return text
