"""The features and the ABI that objects say they are for."""

import os
from collections.abc import Sequence

from targetsmith.mc.link.headers import merged_architecture
from targetsmith.mc.objects.elf import is_elf
from targetsmith.mc.objects.elf_reader import read_elf
from targetsmith.mc.objects.files import ObjectFile
from targetsmith.support.files import read_bytes
from targetsmith.target.target import Target


def read_objects(paths: Sequence[str], target: Target) -> list[ObjectFile]:
    """Those of these files that are ELF."""
    contents = [(path, read_bytes(path)) for path in paths if os.path.isfile(path)]
    return [read_elf(data, path, target, False) for path, data in contents if is_elf(data)]


def architecture_of(objects: list[ObjectFile], target: Target) -> str:
    """For -march; empty if they say nothing, or the same as the target."""
    architecture = merged_architecture(objects, target)
    return "" if architecture == target.arch else architecture


def abi_of(file: ObjectFile, target: Target) -> str:
    """The target's own, if its ELF flags agree with the file's or no other's do."""
    mask = sum([field.mask for field in target.linking.agreed_flags])
    for name in (target.abi_name, *target.linking.abis):
        if not (target.assembly.object_format.flags_of(name) ^ file.flags) & mask:
            return name
    return target.abi_name
