"""GCC's register tables as a C or C++ compiler reads them, and where Debian's ports are.

`GCC_PORTS` names a folder into which gcc-12-plugin-dev packages are unpacked.
"""

import json
import os
from pathlib import Path

from oracles import ROOT, call, missing, tool

VP = ROOT / "examples" / "vector-registers" / "riscv32-vp.td"
PORTS = Path(os.environ.get("GCC_PORTS", ROOT / "build" / "gcc-ports"))


def port_includes(triple):
    found = sorted(PORTS.glob(f"usr/lib/gcc*/{triple}/12/plugin/include"))
    return found[0] if found else missing(f"gcc-12-plugin-dev-{triple}")


def _printed(folder, text, *command):
    source = folder / "tables.c"
    source.write_text(f'{text}\n#include "{ROOT}/tests/gcc/print_tables.h"\n')
    call(*command, source, "-o", folder / "tables")
    tables = json.loads(call(folder / "tables"))
    size = len(tables["words"]) // len(tables["classes"])
    tables["rows"] = [
        tables["words"][at : at + size] for at in range(0, len(tables["words"]), size)
    ]
    tables["members"] = [
        {n for n in range(tables["count"]) if row[n // 32] >> n % 32 & 1} for row in tables["rows"]
    ]
    return tables


def exported_tables(header, folder):
    """The header comes first, so it must need no other."""
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror"]
    return _printed(folder, f"{header}\n#include <stdio.h>", tool("gcc"), *flags)


def port_tables(includes, folder):
    """With every option 0."""
    lines = [f'#include "{name}.h"' for name in ("config", "system", "coretypes", "tm")]
    flags = ["-w", "-fpermissive", "-Wno-narrowing", "-DIN_GCC", f"-I{includes}"]
    return _printed(folder, "\n".join([*lines, "gcc_options global_options;"]), tool("g++"), *flags)
