"""A model to look at, of a description that may have mistakes or lack whole parts."""

import os

from targetsmith.support.errors import InputError
from targetsmith.target.assembly import Assembly
from targetsmith.target.model_cache import cached_target, uncached_target
from targetsmith.target.reader import loader
from targetsmith.target.registers import RegisterBank
from targetsmith.target.registry import make_request
from targetsmith.target.request import Request
from targetsmith.target.target import Target

Described = str | os.PathLike[str] | Request | Target
"""A registered name, the path of a description, or either with its options."""


def readable_target(described: Described) -> Target:
    """Past the mistakes that spoil only one record. So it also takes LLVM's own targets."""
    if isinstance(described, Target):
        return described
    if not isinstance(described, Request):
        described = make_request(described, "", "", "", (), "", (), ())
    try:
        return cached_target(described)
    except InputError:
        description = loader.describe(loader.read_records(described), described, [])
    bank = RegisterBank(description.records)
    loader.read_core(description, bank)
    return uncached_target(described, loader.read_model(description, bank, described))


def assembly_of(target: Target) -> Assembly | None:
    try:
        return target.assembly
    except InputError:
        return None
