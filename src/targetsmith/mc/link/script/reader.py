"""Read linker scripts, by recursive descent. Each method is named for what it reads."""

import os
import re
from collections.abc import Callable, Sequence
from typing import Final, final

from targetsmith.mc.link.script.scanner import FILE_PATTERN, NAME, SECTION_NAME, Scanner
from targetsmith.mc.link.script.syntax import (
    DISCARD,
    DOT,
    NUMBER,
    SYMBOL,
    Assignment,
    Datum,
    Expression,
    Fill,
    Inputs,
    OutputStatement,
    Pattern,
    RegionStatement,
    Script,
)
from targetsmith.mc.objects import elf
from targetsmith.support.errors import Note
from targetsmith.support.source import Source

MOST_INCLUDES: Final = 1000
MOST_INCLUDE_DEPTH: Final = 10

_ASSIGNING: Final = re.compile(r"(?:[-+*/&|^]|<<|>>)?=(?!=)")
_REGION_NAME: Final = re.compile(r'"[^"\n]*"|[\w.$-]+')
_ATTRIBUTES: Final = re.compile(r"[rwxailRWXAIL!]+")
_HEXADECIMAL: Final = re.compile(r"0[xX][0-9a-fA-F]+\b")
_KINDS: Final = {
    "NOLOAD": "NOLOAD", "READONLY": "READONLY", "COPY": "INFO", "INFO": "INFO", "DSECT": "INFO",
    "OVERLAY": "INFO",
}  # fmt: skip
_DATA: Final = {"BYTE": 1, "SHORT": 2, "LONG": 4, "QUAD": 8, "SQUAD": 8}
_SORTS: Final[dict[str, tuple[str, ...]]] = {
    "SORT": ("name",), "SORT_BY_NAME": ("name",), "SORT_BY_ALIGNMENT": ("alignment",),
    "SORT_BY_INIT_PRIORITY": ("priority", "name"), "SORT_NONE": (),
}  # fmt: skip
_FLAGS: Final = {
    "SHF_WRITE": elf.WRITE, "SHF_ALLOC": elf.ALLOCATE, "SHF_EXECINSTR": elf.EXECUTE,
    "SHF_MERGE": elf.MERGE, "SHF_STRINGS": elf.STRINGS, "SHF_TLS": elf.THREAD_LOCAL,
}  # fmt: skip
_UNSUPPORTED: Final = (
    "OVERLAY", "INSERT", "VERSION", "NOCROSSREFS", "NOCROSSREFS_TO", "LD_FEATURE", "OUTPUT",
    "INHIBIT_COMMON_ALLOCATION", "REVERSE", "TYPE", "ASCIZ", "LINKER_VERSION",
)  # fmt: skip


def read_script(source: Source, script: Script, folders: Sequence[str] = ()) -> None:
    """Add it to `script`. INCLUDE looks in these folders too."""
    reader = _Reader(Scanner(source), script, folders)
    reader.to_the_end(reader.command)


def read_definition(text: str, script: Script) -> None:
    """Add what follows --defsym."""
    scanner = Scanner(Source("--defsym", text))
    where, name = scanner.where(), scanner.word(NAME, "a symbol")
    scanner.expect("=")
    script.statements.append(Assignment(where, name, scanner.expression()))
    if not scanner.at_end():
        raise scanner.expected("an operator")


@final
class _Reader:
    def __init__(self, scanner: Scanner, script: Script, folders: Sequence[str]) -> None:
        self.scanner = scanner
        self.script = script
        self.folders = folders
        self.includes = 0
        self.include_depth = 0
        self.outputs: dict[str, OutputStatement] = {}

    def to_the_end(self, read: Callable[[], None]) -> None:
        while not self.scanner.at_end():
            self.entry_of_list(read)

    def block(self, read: Callable[[], None]) -> None:
        self.scanner.expect("{")
        while not self.scanner.skip("}"):
            if self.scanner.at_end():
                raise self.scanner.expected("'}'")
            self.entry_of_list(read)

    def entry_of_list(self, read: Callable[[], None]) -> None:
        if self.scanner.skip_word("INCLUDE"):
            self.include(read)
        elif not (self.scanner.skip(";") or self.scanner.skip(",")):
            self.refuse_unsupported()
            read()

    def refuse_unsupported(self) -> None:
        word = self.scanner.peek()
        if word in _UNSUPPORTED:
            note = Note("-fuse-ld=lld links with LLD")
            raise self.scanner.where().error(f"{word} is not supported by our linker", [note])

    def include(self, read: Callable[[], None]) -> None:
        outer, where = self.scanner, self.scanner.where()
        name = outer.word(FILE_PATTERN, "a file's name")
        folders = ["", *self.folders, *self.script.folders, os.path.dirname(where.source.path)]
        paths = [os.path.join(folder, name) for folder in folders]
        path = next((each for each in paths if os.path.isfile(each)), None)
        if path is None:
            raise where.error(f"cannot find the script '{name}'", [Note("-L adds a folder")])
        self.includes += 1
        self.include_depth += 1
        if self.includes > MOST_INCLUDES or self.include_depth > MOST_INCLUDE_DEPTH:
            limits = f"{MOST_INCLUDES} scripts are included, {MOST_INCLUDE_DEPTH} deep"
            raise where.error(f"at most {limits}")
        self.scanner = Scanner(Source.read(path))
        self.to_the_end(read)
        self.scanner = outer
        self.include_depth -= 1

    def command(self) -> None:
        scanner, script = self.scanner, self.script
        if self.statement():
            return
        where, word = scanner.where(), scanner.word(NAME, "a command or an assignment")
        if word == "SECTIONS":
            script.sections_start = script.sections_start or where
            self.block(self.section_command)
        elif word == "MEMORY":
            self.block(self.region)
        elif word == "PHDRS":
            self.block(self.program_header)
        elif word in ("INPUT", "GROUP", "STARTUP"):
            (script.first_files if word == "STARTUP" else script.files).extend(self.files())
        elif word == "SEARCH_DIR":
            script.folders += self.words()
        elif word == "EXTERN":
            script.externs += self.words()
        elif word == "REGION_ALIAS":
            names = self.words()
            if len(names) != 2:
                raise where.error("REGION_ALIAS takes a new name and a region")
            script.aliases[names[0]] = script.aliases.get(names[1], names[1])
        elif word in ("OUTPUT_FORMAT", "TARGET"):
            if not all(name.startswith("elf") for name in self.words()):
                note = Note("--oformat= writes an image of the memory")
                raise where.error(f"{word} can name only ELF", [note])
        elif word == "OUTPUT_ARCH":
            self.words()
        elif word != "FORCE_COMMON_ALLOCATION":
            raise where.error(f"there is no command '{word}', and no '=' follows it")

    def statement(self) -> bool:
        """One that may stand both inside and outside SECTIONS, if it is next."""
        if self.scanner.skip_word("ENTRY"):
            self.scanner.expect("(")
            self.script.entry = self.scanner.word(SECTION_NAME, "a symbol")
            self.scanner.expect(")")
            return True
        assignment = self.assignment()
        if assignment is not None:
            self.script.statements.append(assignment)
        return assignment is not None

    def assignment(self) -> Assignment | None:
        scanner = self.scanner
        where, word = scanner.where(), scanner.peek()
        if word == "ASSERT":
            return Assignment(where, "", scanner.operand())
        if word in ("PROVIDE", "PROVIDE_HIDDEN", "HIDDEN"):
            scanner.skip(word)
            scanner.expect("(")
            name = scanner.word(NAME, "a symbol")
            if name == DOT:
                raise where.error(f"{word} cannot set the location counter")
            scanner.expect("=")
            value = scanner.expression()
            scanner.expect(")")
            return Assignment(where, name, value, "PROVIDE" in word, "HIDDEN" in word)
        scanner.skip(word)
        name, operator = word.strip('"'), scanner.peek(_ASSIGNING)
        if not name or not operator:
            scanner.offset = where.offset
            return None
        scanner.skip(operator)
        value = scanner.expression()
        if operator != "=":
            old = Expression(where, SYMBOL, name=name)
            value = scanner.combine(where, operator[:-1], [old, value])
        if not scanner.skip(","):
            scanner.expect(";")
        return Assignment(where, name, value)

    def words(self) -> list[str]:
        words: list[str] = []
        self.scanner.expect("(")
        while not self.scanner.skip(")"):
            words.append(self.scanner.word(FILE_PATTERN, "a name or ')'"))
            self.scanner.skip(",")
        return words

    def files(self) -> list[Expression]:
        scanner, depth = self.scanner, 1
        files: list[Expression] = []
        scanner.expect("(")
        while depth:
            if scanner.skip_word("AS_NEEDED"):
                scanner.expect("(")
                depth += 1
            elif scanner.skip(")"):
                depth -= 1
            elif not scanner.skip(","):
                where, name = scanner.where(), scanner.word(FILE_PATTERN, "a file or ')'")
                files.append(Expression(where, SYMBOL, name=name))
        return files

    def program_header(self) -> None:
        """Segments follow from the sections, so only the form matters."""
        self.scanner.word(SECTION_NAME, "a segment's name")
        while not self.scanner.skip(";"):
            if self.scanner.skip_word("AT") or self.scanner.skip_word("FLAGS"):
                self.scanner.enclosed()
            else:
                self.scanner.operand()

    def region(self) -> None:
        scanner = self.scanner
        where, name = scanner.where(), scanner.word(_REGION_NAME, "a region's name")
        if any(isinstance(s, RegionStatement) and s.name == name for s in self.script.statements):
            raise where.error(f"the region '{name}' is declared twice")
        letters = ""
        if scanner.skip("("):
            while not scanner.skip(")"):
                letters += scanner.word(_ATTRIBUTES, "some of the letters rwxail, or ')'")
        scanner.expect(":")
        origin = self.region_field(("ORIGIN", "org", "o"))
        scanner.skip(",")
        length = self.region_field(("LENGTH", "len", "l"))
        runs = letters.lower().replace("i", "l").split("!")
        allowed, refused = "".join(runs[::2]), "".join(runs[1::2])
        region = RegionStatement(where, name, allowed, refused, origin, length)
        self.script.statements.append(region)

    def region_field(self, spellings: tuple[str, ...]) -> Expression:
        if not any(self.scanner.skip_word(each) for each in spellings):
            raise self.scanner.expected(spellings[0])
        self.scanner.expect("=")
        return self.scanner.expression()

    def section_command(self) -> None:
        if self.statement():
            return
        scanner = self.scanner
        where = scanner.where()
        output = OutputStatement(where, scanner.word(SECTION_NAME, "a section or an assignment"))
        if not self.kind(output) and not scanner.sees(":"):
            if scanner.sees("{"):
                raise scanner.expected("':'")
            output.address = self.address()
            self.kind(output)
        scanner.expect(":")
        self.attributes(output)
        self.block(lambda: self.item(output))
        self.trailer(output)
        first = output
        if not output.constraint and output.name != DISCARD:
            first = self.outputs.setdefault(output.name, output)
        if first is output:
            self.script.statements.append(output)
        else:
            first.items += output.items

    def address(self) -> Expression:
        """In `START (NOLOAD)`, the name is no function."""
        scanner = self.scanner
        where, word = scanner.where(), scanner.peek()
        if word and scanner.skip(word) and self.kind(OutputStatement(where, "")):
            scanner.offset = where.offset
            return Expression(where, SYMBOL, name=scanner.word(NAME, "a symbol"))
        scanner.offset = where.offset
        return scanner.expression()

    def kind(self, output: OutputStatement) -> bool:
        scanner, start = self.scanner, self.scanner.offset
        if scanner.skip("("):
            word = scanner.peek()
            if word in _KINDS or scanner.sees(")"):
                scanner.skip(word)
                scanner.expect(")")
                output.kind = _KINDS.get(word, "")
                return True
            self.refuse_unsupported()
        scanner.offset = start
        return False

    def attributes(self, output: OutputStatement) -> None:
        scanner = self.scanner
        while not scanner.sees("{"):
            if scanner.skip_word("AT"):
                output.load_address = scanner.enclosed()
            elif scanner.skip_word("ALIGN"):
                output.alignment = scanner.enclosed()
            elif scanner.skip_word("SUBALIGN"):
                output.input_alignment = scanner.enclosed()
            elif scanner.skip_word("ALIGN_WITH_INPUT"):
                output.aligns_with_input = True
            elif scanner.peek() in ("ONLY_IF_RO", "ONLY_IF_RW"):
                output.constraint = scanner.word(NAME, "")
            else:
                raise scanner.expected("'{'")

    def trailer(self, output: OutputStatement) -> None:
        scanner = self.scanner
        while True:
            if scanner.skip(">"):
                output.region = self.region_name()
            elif scanner.skip_word("AT"):
                if output.load_address is not None:
                    raise scanner.where().error("this section has a load address already")
                scanner.expect(">")
                output.load_region = self.region_name()
            elif scanner.skip(":"):
                scanner.word(SECTION_NAME, "a segment's name")
            elif scanner.skip("="):
                output.items.insert(0, self.fill())
            else:
                return

    def region_name(self) -> Expression:
        where = self.scanner.where()
        return Expression(where, SYMBOL, name=self.scanner.word(_REGION_NAME, "a region's name"))

    def fill(self) -> Fill:
        """A plain hexadecimal number is as long as it is written. All else has four bytes."""
        digits = self.scanner.peek(_HEXADECIMAL)[2:]
        value = self.scanner.expression()
        return Fill(value, (len(digits) + 1) // 2 if digits and value.operator == NUMBER else 4)

    def item(self, output: OutputStatement) -> None:
        scanner = self.scanner
        assignment = self.assignment()
        word = scanner.peek(FILE_PATTERN)
        if assignment is not None:
            output.items.append(assignment)
        elif word in _DATA:
            scanner.skip(word)
            output.items.append(Datum(_DATA[word], scanner.enclosed()))
        elif word in ("CONSTRUCTORS", "CREATE_OBJECT_SYMBOLS"):
            scanner.skip(word)
        elif self.opens("FILL"):
            output.items.append(self.fill())
            scanner.expect(")")
        elif self.opens("KEEP"):
            inputs = self.inputs()
            inputs.is_kept = True
            output.items.append(inputs)
            scanner.expect(")")
        else:
            output.items.append(self.inputs())

    def opens(self, keyword: str) -> bool:
        if self.scanner.peek(FILE_PATTERN) != keyword:
            return False
        self.scanner.skip(keyword)
        self.scanner.expect("(")
        return True

    def inputs(self) -> Inputs:
        scanner = self.scanner
        flags_on, flags_off = self.flags() if self.opens("INPUT_SECTION_FLAGS") else (0, 0)
        where = scanner.where()
        inputs = Inputs(self.pattern("a file's pattern, an assignment or '}'"), [])
        inputs.flags_on, inputs.flags_off = flags_on, flags_off
        if scanner.skip("("):
            while not (inputs.patterns and scanner.skip(")")):
                inputs.patterns.append(self.pattern("a section's pattern or ')'"))
                scanner.skip(",")
        elif inputs.files.glob.endswith(("*", ".o", ".obj", ".a", ":", "CONSTRUCTORS")):
            inputs.patterns.append(Pattern("*"))
        else:
            name = inputs.files.glob
            note = Note(f"sections are named as in *({name})")
            raise where.error(f"'{name}' is no object, and no '(' or '=' follows it", [note])
        return inputs

    def flags(self) -> tuple[int, int]:
        scanner, on, off = self.scanner, 0, 0
        while True:
            is_off = scanner.skip("!")
            if scanner.peek() not in _FLAGS:
                raise scanner.expected(f"one of {', '.join(_FLAGS)}")
            flag = _FLAGS[scanner.word(NAME, "")]
            on, off = (on, off | flag) if is_off else (on | flag, off)
            if not scanner.skip("&"):
                scanner.expect(")")
                return on, off

    def pattern(self, what: str) -> Pattern:
        scanner, depth = self.scanner, 0
        sorts: list[str] = []
        excluded: list[str] = []
        while True:
            self.refuse_unsupported()
            word = scanner.peek(FILE_PATTERN)
            if word in _SORTS and self.opens(word):
                sorts += _SORTS[word]
                depth += 1
            elif word == "EXCLUDE_FILE":
                scanner.skip(word)
                excluded += self.words()
            else:
                break
        glob = scanner.word(FILE_PATTERN, what)
        for _ in range(depth):
            scanner.expect(")")
        return Pattern(glob, tuple(excluded), tuple(dict.fromkeys(sorts)))
