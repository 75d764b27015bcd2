"""The lists of a file's sections, symbols and relocations, and the contents of its sections."""

from io import BytesIO
from typing import Any, Final, Literal, final

from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import elf_class
from targetsmith.mc.objects.files import ObjectFile, Relocation
from targetsmith.support.errors import InputError, Place
from targetsmith.target.target import Target

_ROW_BYTES: Final = 16
_PRINTABLE: Final = bytes([byte if 32 <= byte < 127 else ord(".") for byte in range(256)])
_SPECIAL_HOMES: Final = {"SHN_UNDEF": "*UND*", "SHN_ABS": "*ABS*", "SHN_COMMON": "*COM*"}
_BINDING_LETTERS: Final = {"STB_LOCAL": "l ", "STB_GLOBAL": "g ", "STB_LOOS": "u "}
_TYPE_LETTERS: Final = {
    "STT_FILE": " df", "STT_SECTION": " d ", "STT_FUNC": "  F", "STT_OBJECT": "  O",
    "STT_COMMON": "  O", "STT_LOOS": "i  ",
}  # fmt: skip


def describe_relocation(relocation: Relocation, target: Target) -> tuple[str, str]:
    """Its type and its value."""
    kind = target.assembly.relocations.get(relocation.number)
    addend = relocation.addend if target.assembly.object_format.has_addends else 0
    value = (relocation.symbol.name or "*ABS*") + (f"{addend:+#x}" if addend else "")
    return f"Unknown({relocation.number})" if kind is None else kind.name, value


@final
class Tables:
    """If `chosen` names any sections, only those are shown."""

    def __init__(self, data: bytes, file: ObjectFile, target: Target, chosen: list[str]) -> None:
        self._data = data
        self._file = file
        self._target = target
        self._chosen = chosen
        self._digits = elf_class(target) // 4

    def relocations(self) -> list[str]:
        lines: list[str] = []
        for section in self._file.sections:
            if section.relocations and self._is_chosen(section.name):
                lines += ["", f"RELOCATION RECORDS FOR [{section.name}]:"]
                lines.append(f"{'OFFSET'.ljust(self._digits)} {'TYPE':24} VALUE")
                for relocation in section.relocations:
                    name, value = describe_relocation(relocation, self._target)
                    lines.append(f"{self._wide(relocation.offset)} {name:24} {value}")
        return lines

    def headers(self) -> list[str]:
        rows = self._parsed("sections")
        sections = [(n, s) for n, s in enumerate(rows) if self._is_chosen(s.name)]
        moved = [s for s in self._parsed("segments") if s["p_paddr"] != s["p_vaddr"]]
        width = max([13, *[len(section.name) for _, section in sections]])
        titles = " ".join(
            [title.ljust(self._digits) for title in ("VMA", "LMA")[: 1 + bool(moved)]]
        )
        lines = ["", "Sections:", f"Idx {'Name'.ljust(width)} Size     {titles} Type"]
        for index, section in sections:
            size, address = section["sh_size"], self._wide(section["sh_addr"])
            if moved:
                shifts = [
                    s["p_paddr"] - s["p_vaddr"] for s in moved if s.section_in_segment(section)
                ]
                address += " " + self._wide(section["sh_addr"] + sum(shifts[:1]))
            lines.append(f"{index:3} {section.name:{width}} {size:08x} {address} {_kind(section)}")
        return lines

    def symbols(self) -> list[str]:
        names = [section.name for section in self._parsed("sections")]
        lines = ["", "SYMBOL TABLE:"]
        for symbol in self._parsed("symbols")[1:]:
            index, info = symbol["st_shndx"], symbol["st_info"]
            is_in_section = isinstance(index, int) and index < len(names)
            home = names[index] if is_in_section else _SPECIAL_HOMES.get(index, "*ABS*")
            is_defined = is_in_section or home == "*ABS*"
            binding = _BINDING_LETTERS.get(info["bind"], "  ") if is_defined else "  "
            flags = f"{' w' if info['bind'] == 'STB_WEAK' else binding}  "
            flags += _TYPE_LETTERS.get(info["type"], "   ")
            value, size = symbol["st_value"], symbol["st_size"]
            value, size = (size, value) if home == "*COM*" else (value, size)
            visibility = str(symbol["st_other"]["visibility"]).removeprefix("STV_").lower()
            name = home if info["type"] == "STT_SECTION" else symbol.name
            name = name if visibility == "default" else f".{visibility} {name}"
            lines.append(f"{self._wide(value)} {flags} {home}\t{self._wide(size)} {name}")
        return lines

    def contents(self) -> list[str]:
        lines: list[str] = []
        for section in self._parsed("sections"):
            start, offset, size = section["sh_addr"], section["sh_offset"], section["sh_size"]
            if not size or not self._is_chosen(section.name):
                continue
            lines.append(f"Contents of section {section.name}:")
            if section["sh_type"] == "SHT_NOBITS":
                lines.append(
                    f"<skipping contents of bss section at [{start:04x}, {start + size:04x})>"
                )
                continue
            data = self._data[offset : offset + size]
            for at in range(0, len(data), _ROW_BYTES):
                row = data[at : at + _ROW_BYTES]
                text = row.translate(_PRINTABLE).decode()
                lines.append(f" {start + at:04x} {row.hex(' ', -4):35}  {text}")
        return lines

    def _parsed(self, table: Literal["sections", "segments", "symbols"]) -> list[Any]:
        """Every row, and all of it, which is more than an ObjectFile keeps."""
        from elftools.elf.elffile import ELFFile

        try:
            elf: Any = ELFFile(BytesIO(self._data))
            if table == "segments":
                return list(elf.iter_segments("PT_LOAD"))
            if table == "sections":
                return list(elf.iter_sections())
            return [row for each in elf.iter_sections("SHT_SYMTAB") for row in each.iter_symbols()]
        except Exception as error:  # pyelftools has no one exception for damaged input
            raise InputError(f"the ELF file is damaged: {error}", Place(self._file.path)) from None

    def _is_chosen(self, name: str) -> bool:
        return not self._chosen or name in self._chosen

    def _wide(self, address: int) -> str:
        return f"{address:x}".zfill(self._digits)


def _kind(section: Any) -> str:
    flags = section["sh_flags"]
    if flags & elf.EXECUTE:
        return "TEXT"
    if flags & elf.ALLOCATE:
        return "BSS" if section["sh_type"] == "SHT_NOBITS" else "DATA"
    return "DEBUG" if section.name.startswith((".debug", ".zdebug")) else ""
