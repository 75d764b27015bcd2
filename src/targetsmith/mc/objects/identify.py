"""Find the registered target that an ELF file is for."""

from targetsmith.mc.objects.elf_reader import file_identity, target_identity
from targetsmith.support.cache import PACKAGE_FOLDER
from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.plugins import default_entry, registered_targets
from targetsmith.target.registry import load_target
from targetsmith.target.target import Target


def target_of(data: bytes, path: str, cpu: str = "") -> Target:
    """Of several that fit, the first: the default target, the other bundled ones, then plug-ins."""
    identity = file_identity(data, path)
    entries, _ = registered_targets()
    usual = default_entry().name
    entries = sorted(entries, key=lambda entry: not str(entry.path).startswith(PACKAGE_FOLDER))
    for entry in sorted(entries, key=lambda entry: entry.name != usual):
        try:
            is_suited = target_identity(load_target(entry.name)) == identity
        except InputError:
            continue
        if is_suited:
            return load_target(entry.name, cpu=cpu)
    note = Note("give its description with --target")
    raise InputError(f"no registered target is for {identity}", Place(path), [note])
