"""`-gen-register-info`: the four parts, in one file or several."""

from collections.abc import Callable
from typing import Final

from targetsmith.export.llvm.formats import banner
from targetsmith.export.llvm.registers.declarations import enumerations, header
from targetsmith.export.llvm.registers.dwarf import DwarfMaps
from targetsmith.export.llvm.registers.mc_description import mc_description
from targetsmith.export.llvm.registers.tables import Tables
from targetsmith.export.llvm.registers.target_description import target_description
from targetsmith.export.llvm.releases import DEFAULT_RELEASE, RELEASES
from targetsmith.support.errors import diagnostic
from targetsmith.tablegen.limits import deep_recursion
from targetsmith.tablegen.records import Records
from targetsmith.target.registers.bank import BANK_CLASSES

REGISTER_INFO_CLASSES: Final = (*BANK_CLASSES, "Target", "RegAltNameIndex", "RegisterCategory")
"""The classes whose records `register_info` reads."""

_PARTS: Final = [
    ("ENUM", "Enums.inc", "Target Register Enum Values"),
    ("MC_DESC", "MCDesc.inc", "MC Register Information"),
    ("HEADER", "Header.inc", "Register Information Header Fragment"),
    ("TARGET_DESC", "TargetDesc.inc", "Target Register and Register Classes Information"),
]


def register_info(
    records: Records,
    llvm_version: int = DEFAULT_RELEASE,
    stem: str = "",
    report: Callable[[str], None] | None = None,
    *,
    long_strings: bool = True,
) -> dict[str, str]:
    """The text of the main file, under "", and of any others, under the ends of their names.

    `stem` is how the names of the others begin. `report` gets warnings. Without `long_strings`,
    tables of strings are lists of characters.
    """
    release = RELEASES[llvm_version]
    with deep_recursion():
        tables = Tables(records, release, long_strings)
    if report is not None:
        for ambiguity in tables.bank.structure.ambiguities:
            report(diagnostic("warning", ambiguity, None))
    dwarf = DwarfMaps(tables)
    bodies = [
        enumerations(tables),
        mc_description(tables, dwarf),
        header(tables),
        target_description(tables, dwarf),
    ]
    files: dict[str, str] = {}
    main: list[str] = []
    for (guard, ending, title), body in zip(_PARTS, bodies, strict=True):
        opening = f"#ifdef GET_REGINFO_{guard}\n#undef GET_REGINFO_{guard}\n"
        if release.splits_register_info:
            main.append(f'{opening}#include "{stem}{ending}"\n#endif\n\n')
            files[ending] = banner(title) + body
        else:
            main += [banner(title), f"\n{opening}\n", body, f"#endif // GET_REGINFO_{guard}\n\n"]
    return {"": "".join(main), **files}
