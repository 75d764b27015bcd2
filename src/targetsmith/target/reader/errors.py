"""The error that lets a reader go on without one record."""

from targetsmith.support.errors import InputError


class Unsupported(InputError):
    """Valid in LLVM, perhaps, but outside the subset that we read."""
