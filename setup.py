"""Compile the hot packages with mypyc where that is possible, and stay pure Python elsewhere.

TARGETSMITH_PURE=1 asks for the pure build. TARGETSMITH_COMPILE=ir,mc compiles only those packages,
which is quicker when profiling one of them.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext

HOT_PACKAGES = "tablegen,ir,target,mc,codegen,export"
MODULES_PER_C_FILE = 16


def can_compile():
    if os.environ.get("TARGETSMITH_PURE") == "1":
        return False
    if not {"bdist_wheel", "build", "build_ext"} & set(sys.argv):  # editable, or only metadata
        return False
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc")
    probe = [*compiler, "-I", sysconfig.get_path("include"), "-fsyntax-only", "-x", "c", "-"]
    try:
        return not subprocess.run(
            probe, input=b"#include <Python.h>", capture_output=True
        ).returncode
    except OSError:
        return False


def extensions():
    from mypyc.build import mypycify

    modules = [
        str(path)
        for package in os.environ.get("TARGETSMITH_COMPILE", HOT_PACKAGES).split(",")
        for path in sorted(Path("src/targetsmith", package).rglob("*.py"))
        if path.name != "__init__.py"
    ]
    built = mypycify(
        ["--follow-imports=silent", *modules],
        opt_level="1",
        debug_level="0",
        multi_file=True,
        group_name="targetsmith._native",
    )
    for extension in built:
        extension.include_dirs.append("build/targetsmith")  # where the group's header is written
        extension.sources = batched(extension.sources)
    return built


def batched(sources):
    """Each module's C file includes a megabyte of headers, which a batch reads only once."""
    modules = [source for source in sources if "__native_targetsmith___" in source]
    batches = []
    for start in range(0, len(modules), MODULES_PER_C_FILE):
        names = [Path(source).name for source in modules[start : start + MODULES_PER_C_FILE]]
        batch = Path(modules[start]).with_name(f"batch{start}.c")
        batch.write_text("".join(f'#include "{name}"\n' for name in names))
        batches.append(str(batch))
    return batches + [source for source in sources if source not in modules]


class ParallelBuild(build_ext):
    """Uses all cores, both for the modules' small extensions and within the large shared one."""

    def build_extensions(self):
        compile_files = self.compiler.compile

        def compile_in_parallel(sources, **options):
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                return list(pool.map(lambda source: compile_files([source], **options)[0], sources))

        self.compiler.compile = compile_in_parallel
        self.parallel = os.cpu_count()
        super().build_extensions()


setup(ext_modules=extensions() if can_compile() else [], cmdclass={"build_ext": ParallelBuild})
