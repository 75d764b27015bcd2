"""What every command that works for a target does: choose it, and spare its own inputs."""

import os
from collections.abc import Sequence
from typing import Final

from targetsmith.cli.options import Option, Parsed
from targetsmith.support.errors import InputError, Place
from targetsmith.target.model_cache import cached_target
from targetsmith.target.registry import make_request
from targetsmith.target.request import ModuleSettings
from targetsmith.target.target import Target

TARGET_OPTIONS: Final = (
    Option("--target=TARGET", "a registered name, a triple, or the path of a .td file"),
    Option("-mcpu=CPU", "take the features of this processor"),
    Option("-mattr=+A,-B", "turn features on and off"),
    Option("--target-include=FOLDER", "look here for the description's includes"),
    Option("--target-define=NAME", "define a macro for the description"),
)


def chosen_target(
    parsed: Parsed,
    *,
    name: str = "",
    triple: str = "",
    march: str = "",
    abi: str = "",
    features: Sequence[str] = (),
    module: ModuleSettings | None = None,
) -> Target:
    """The keywords are for what the commands spell differently. `name` is used without --target."""
    request = make_request(
        parsed.last("--target") or name,
        triple=triple,
        march=march,
        cpu=parsed.last("-mcpu"),
        features=(*features, *parsed.all("-mattr")),
        abi=parsed.last("-mabi") or parsed.last("-target-abi") or abi,
        include_dirs=parsed.all("--target-include"),
        defines=parsed.all("--target-define"),
        module=module,
    )
    return cached_target(request)


def check_output(output: str, inputs: list[str]) -> None:
    if os.path.isfile(output):
        for path in inputs:
            if os.path.exists(path) and os.path.samefile(path, output):
                raise InputError("this input would be overwritten by the output", Place(path))
