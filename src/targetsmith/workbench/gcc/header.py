"""A port's header with the files that lie around it, as parsed C.

In GCC the header follows the constants of the `.md` files, and some of its tables are defined in a
`.cc` file. Those are far too large to read whole, so a definition is cut out when its name turns
up, and is expanded with the header's macros. In an installed compiler, `tm.h` gives the context.
"""

import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from typing import Final

from targetsmith.support.errors import InputError, Note, Place
from targetsmith.support.files import write_bytes
from targetsmith.support.source import Source, encode
from targetsmith.workbench.gcc.evaluator import Evaluator
from targetsmith.workbench.gcc.machine_description import MachineDescription
from targetsmith.workbench.gcc.preprocessor import Preprocessor, Token, at_line
from targetsmith.workbench.gcc.syntax import (
    Definition,
    Node,
    Unreadable,
    parse_definitions,
    parse_expression,
)

VARIABLE: Final = "the_register"
"""The argument that a macro of a register's number is given."""

MAX_ROUNDS: Final = 6
"""Of definitions that need further definitions."""

_WANTED: Final = re.compile(
    r"FIRST_PSEUDO_REGISTER|(FIXED|CALL_(REALLY_)?USED|DWARF_FRAME)_REGISTERS"
    r"|(ADDITIONAL_|OVERLAPPING_)?REGISTER_NAMES|REG_CLASS_(NAMES|CONTENTS)|N_REG_CLASSES"
    r"|REG_ALLOC_ORDER|ELIMINABLE_REGS|(BASE|INDEX)_REG_CLASS|TARGET_MEM_CONSTRAINT"
    r"|DWARF_(ALT_)?FRAME_RETURN_COLUMN|\w+_REGNUM|\w+_REG_(FIRST|LAST)"
)
_FUNCTIONS: Final = (
    "REGNO_REG_CLASS", "DBX_REGISTER_NUMBER", "DEBUGGER_REGNO", "DWARF_FRAME_REGNUM",
    "FUNCTION_ARG_REGNO_P", "FUNCTION_VALUE_REGNO_P",
)  # fmt: skip
_FROM_GCC: Final = (
    "#define IN_GCC\n#define GENERATOR_FILE\n#define INVALID_REGNUM (~0U)\n"
    "#define IGNORED_DWARF_REGNUM (~1U)\n#define true 1\n#define false 0\n"
    "#define BITS_PER_UNIT 8\n#define HOST_WIDE_INT_1 1L\n#define HOST_WIDE_INT_1U 1UL\n"
    "#define IN_RANGE(value, low, high) ((value) >= (low) && (value) <= (high))\n"
)
_DEFAULTS: Final = "#ifndef DBX_REGISTER_NUMBER\n#define DBX_REGISTER_NUMBER(n) (n)\n#endif\n"
_ENUMERATION: Final = re.compile(r"\benum\b[\w\s:]*\{[^{}]*\}")
_DEFINITION: Final = re.compile(
    r"^(?:[A-Za-z_][\w \t*]*[ \t*]|[ \t]+(?:static|const|char)\b[\w \t*]*[ \t*])?(\w+)"
    r"(?:(?:[\s\\]*\[[^\]\n]*\])*\s*=[^;]*;|[ \t]*\([^;{}()]*\)\s*\{(?s:.*?)^\})",
    re.MULTILINE,
)


class Header:
    def __init__(
        self, path: str, others: Sequence[str], include_dirs: Sequence[str], defines: Sequence[str]
    ) -> None:
        main = Source.read(path)
        self.path = main.path
        self.notes: list[Note] = []
        self.definitions: dict[str, Definition] = {}
        self.evaluator = Evaluator(self.definitions)
        self.classes: dict[str, Definition] = {}
        """The members of `enum reg_class`."""
        self._expressions: dict[str, list[Token]] = {}
        folder = os.path.dirname(path)
        beside = [] if path == "-" else sorted(os.listdir(folder or "."))
        named = [each for each in others if each.endswith(".md")]
        self.description = MachineDescription(named or _descriptions(path, beside))
        if self.description.missing:
            self.notes.append(Note(f"read without {', '.join(self.description.missing)}"))
        headers = [each for each in others if each.endswith(".h")]
        self._programs = [each for each in others if each not in named + headers]
        for each in headers + self._programs:
            Source.read(each)
        self._programs += [
            os.path.join(folder, name) for name in beside if name.endswith((".c", ".cc"))
        ]
        with tempfile.TemporaryDirectory() as scratch:
            if path == "-":
                path = os.path.join(scratch, "input.h")
                write_bytes(path, encode(at_line(main.path, 1) + main.text))
            folders = [*include_dirs, *_roots(path)]
            self._preprocessor = self._preprocess([path, *headers], folders, defines, scratch, main)
            self.macros = self._preprocessor.macros
            self.notes += self._preprocessor.notes
            self.is_whole = not self._preprocessor.missing
            """Whether all its includes were found."""
            self._expand()

    def place(self, token: Token) -> Place:
        return self._preprocessor.place(token)

    def place_of(self, macro: str) -> Place:
        """Of its definition, or else the header as a whole."""
        return self.place(self.macros[macro].token) if macro in self.macros else Place(self.path)

    def names(self) -> list[str]:
        """Of the macros that `expression` takes."""
        return [name for name in self._expressions if name in self.macros]

    def expression(self, name: str) -> Node:
        """What a macro, or the class of a register constraint, expands to."""
        origin = self.macros[name].token if name in self.macros else Token("", self.path, 1, 1)
        return parse_expression(self._expressions[name], origin)

    def _preprocess(
        self,
        headers: list[str],
        folders: list[str],
        defines: Sequence[str],
        scratch: str,
        main: Source,
    ) -> Preprocessor:
        context, constants = _find("tm.h", folders), _find("insn-constants.h", folders)
        folder, is_in_gcc = os.path.dirname(headers[0]), len(_roots(headers[0])) > 1
        if context and _includes(context, headers[0]):
            self.notes.append(Note(f"read as {context} includes it"))
            headers = [context, *headers[1:]]
        elif constants:
            headers = [constants, *headers]
        result = Preprocessor(self._prelude(headers, defines), folders, scratch, main)
        for name in ("FIRST_PSEUDO_REGISTER", "REGISTER_NAMES"):
            companion = _defining(name, folder) if is_in_gcc and name not in result.macros else ""
            if companion:
                self.notes.append(Note(f"read with {companion}, which defines {name}"))
                headers = [*headers, companion]
                result = Preprocessor(self._prelude(headers, defines), folders, scratch, main)
        return result

    def _prelude(self, headers: list[str], defines: Sequence[str]) -> str:
        options = "".join(map(_define, defines))
        text = _FROM_GCC + options
        for name, (value, place) in self.description.constants.items():
            text += f"{at_line(place.path, place.line)}#define {name} {' '.join(value.split())}\n"
        for header in map(os.path.abspath, headers):
            if re.search(r'["\n]', header):
                raise InputError("C cannot include a file of this name", Place(header))
            text += f'#include "{header}"\n'
        return text + at_line("<command line>", 1) + options + _DEFAULTS

    def _expand(self) -> None:
        texts = {name: name for name in self.macros if _WANTED.fullmatch(name)}
        texts = {name: name for name in texts if not self.macros[name].takes_arguments}
        texts |= {name: f"{name} ({VARIABLE})" for name in _FUNCTIONS if name in self.macros}
        texts["GENERAL_REGS"] = "GENERAL_REGS"  # a macro in some ports, a class in others
        for each in self.description.constraints:
            if each.register_class:
                texts[each.register_class] = f"({each.register_class})"
        expansions = self._preprocessor.expand([*texts.values()])
        self._expressions = dict(zip(texts, expansions, strict=True))
        known = {VARIABLE}
        wanted = {"enum reg_class"}
        index = self._index()
        for _ in range(MAX_ROUNDS):
            wanted |= {token.text for tokens in expansions for token in tokens}
            found = sorted({index[name] for name in wanted - known if name in index})
            known |= wanted
            if not found:
                break
            expansions = self._preprocessor.expand(found)
            for text, tokens in zip(found, expansions, strict=True):
                self._define(tokens, text == index.get("enum reg_class"))

    def _define(self, tokens: list[Token], are_classes: bool) -> None:
        try:
            definitions = parse_definitions(tokens, Token("", self.path, 1, 1))
        except Unreadable as problem:
            if are_classes:
                raise InputError(problem.message, self.place(problem.token)) from None
            return  # whoever needs it will say that it is unknown
        self.definitions.update(definitions)
        if are_classes:
            self.classes = definitions

    def _index(self) -> dict[str, str]:
        """By name, the text that defines it. The header comes first, then the files as named."""
        index: dict[str, str] = {}
        for path, lines in self._preprocessor.code.items():
            source = Source(path, "\n".join(lines))
            for match in _ENUMERATION.finditer(source.text):
                text = _excerpt(source, match.start(), match.end())
                heading, _, body = match[0].partition("{")
                names = [" ".join(heading.split()[:2]), *re.findall(r"(?:^|,)\s*(\w+)", body)]
                index.update(dict.fromkeys(names, text))
            index.update(_definitions(source, False))
        for path in filter(os.path.isfile, self._programs):
            index = dict(_definitions(Source.read(path), True)) | index
        return index


def _definitions(source: Source, is_program: bool) -> Iterator[tuple[str, str]]:
    """A program's variables are options, which it sets as it starts; its arrays are tables."""
    for match in _DEFINITION.finditer(source.text):
        if not (is_program and re.match(r"\s*=", source.text[match.end(1) : match.end()])):
            yield match[1], _excerpt(source, match.start(1), match.end())


def _excerpt(source: Source, start: int, end: int) -> str:
    place = source.place(start)
    return at_line(place.path, place.line) + " " * (place.column - 1) + source.text[start:end]


def _define(option: str) -> str:
    match = re.fullmatch(r"(([A-Za-z_]\w*)(?:\([\w, ]*\))?)(?:=(.*))?", option, re.ASCII)
    if match is None:
        raise InputError(f"-D takes NAME or NAME=VALUE, not '{option}'")
    return f"#undef {match[2]}\n#define {match[1]} {'1' if match[3] is None else match[3]}\n"


def _descriptions(header: str, beside: list[str]) -> list[str]:
    """The port's main `.md` file, which includes the others, and those that matter most."""
    folder, name = os.path.split(header)
    stems = [os.path.splitext(name)[0], os.path.basename(os.path.abspath(folder))]
    main = [f"{stem}.md" for stem in stems if f"{stem}.md" in beside][:1]
    names = [*(main or ["moves.md"]), "constraints.md"]
    return [os.path.join(folder, each) for each in names if each in beside]


def _roots(header: str) -> list[str]:
    """Where includes start from: the header's folder, and `config` and its parent if above it."""
    folder = os.path.dirname(os.path.abspath(header))
    above, config, _ = (folder + os.sep).rpartition(f"{os.sep}config{os.sep}")
    return [folder, above + config, above or os.sep] if config else [folder]


def _find(name: str, folders: list[str]) -> str:
    return next(filter(os.path.isfile, [os.path.join(folder, name) for folder in folders]), "")


def _defining(macro: str, folder: str) -> str:
    """The first header in a folder that defines a macro."""
    for name in sorted(os.listdir(folder or ".")):
        path = os.path.join(folder, name)
        if name.endswith(".h") and re.search(rf"define\s+{macro}\b", Source.read(path).text):
            return path
    return ""


def _includes(context: str, header: str) -> bool:
    names = re.findall(r'include "(.*)"', Source.read(context).text)
    paths = [os.path.join(os.path.dirname(context), name) for name in names]
    return os.path.realpath(header) in map(os.path.realpath, paths)
