"""What a model is made from, besides the text of the description."""

from typing import NamedTuple


class ModuleSettings(NamedTuple):
    """What a module of IR says of its CPU. Names that the description lacks are ignored."""

    triple: str = ""
    features: tuple[str, ...] = ()
    abi: str = ""


class Request(NamedTuple):
    path: str
    variant: str
    """If empty, the triple or -march decides, or else the description."""
    triple: str
    march: str
    cpu: str
    features: tuple[str, ...]
    abi: str
    include_dirs: tuple[str, ...]
    defines: tuple[str, ...]
    module: ModuleSettings
    exact_features: tuple[str, ...] | None = None
    """If given, these are on and no others, and `abi` holds whatever its predicates say."""


def architecture(triple: str) -> str:
    return triple.partition("-")[0]
