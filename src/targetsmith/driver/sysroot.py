"""A C library in place of our runtime: where its headers are, and which of its builds fits."""

import os
from itertools import combinations

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.target.target import Target


def include_folder(sysroot: str) -> str:
    for folder in (os.path.join(sysroot, "include"), os.path.join(sysroot, "usr", "include")):
        if os.path.isdir(folder):
            return folder
    raise InputError("this sysroot has no folder include or usr/include", Place(sysroot))


def is_picolibc(sysroot: str) -> bool:
    return os.path.isfile(os.path.join(include_folder(sysroot), "picolibc.h"))


def library_root(sysroot: str) -> str:
    return os.path.join(os.path.dirname(include_folder(sysroot)), "lib")


def library_folder(sysroot: str, target: Target) -> str:
    """By the description's LibraryFolders, where the sysroot has any such folder."""
    from glob import glob

    root = library_root(sysroot)
    rule = target.linking.library_folders
    present = [] if rule is None else sorted(glob(rule.pattern + "/", root_dir=root))
    if rule is None or not present:
        return root
    for count in range(len(rule.features), -1, -1):
        for names in combinations(rule.features, count):
            folder = os.path.join(root, rule.template.replace("*", "".join(names)))
            if os.path.isdir(folder):
                return folder
    wanted = rule.template.replace("*", "".join(rule.features))
    note = Note(f"it has: {', '.join([folder.rstrip('/') for folder in present])}")
    message = f"the sysroot has no libraries for {wanted}, nor for this ABI with fewer features"
    raise InputError(message, Place(root), [note])
