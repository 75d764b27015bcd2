"""The layout that a script's SECTIONS asks for, with the addresses that GNU ld gives.

Each region has a cursor, and `.` outside the sections is the cursor of those that have no region.
A section without an address starts at its region's cursor. One without a load address is as far
from it as the last section of its region was. An empty one that assigns nothing moves no cursor.
"""

from typing import Final, final

from targetsmith.mc.encoding.fields import ByteOrder
from targetsmith.mc.link.layout import ARRAY_BOUNDS, Layout
from targetsmith.mc.link.options import LinkOptions
from targetsmith.mc.link.outputs import Output, made_part, priority, usual_name
from targetsmith.mc.link.parts import Part
from targetsmith.mc.link.script.evaluator import aligned
from targetsmith.mc.link.script.matching import Matcher, Rule, in_order
from targetsmith.mc.link.script.orphans import Orphanage
from targetsmith.mc.link.script.syntax import (
    DISCARD,
    DOT,
    Assignment,
    Datum,
    Expression,
    Fill,
    Inputs,
    OutputStatement,
    RegionStatement,
    Statement,
)
from targetsmith.mc.link.symbols import COMMON_SECTION, SymbolTable
from targetsmith.mc.objects import elf
from targetsmith.mc.objects.elf import ALLOCATE, EXECUTE, NOBITS, THREAD_LOCAL, WRITE, elf_class
from targetsmith.mc.objects.files import MAX_ALIGNMENT, MAX_DATA_BYTES, Section
from targetsmith.mc.objects.sections import SectionHeader
from targetsmith.support.errors import InputError, Note
from targetsmith.target.linking import Region
from targetsmith.target.target import Target
from targetsmith.target.types import unsigned

_HEADER_SIZES: Final = {32: (52, 32), 64: (64, 56)}
"""Of the file's header, and of each segment's."""
_ARRAYS: Final[tuple[str, ...]] = (".init_array", ".fini_array")


@final
class ScriptedLayout(Layout):
    def __init__(
        self,
        target: Target,
        table: SymbolTable,
        parts: list[Part],
        options: LinkOptions,
        matcher: Matcher,
    ) -> None:
        super().__init__(target, table, parts, options)
        self.shares_pages = True
        first, each = _HEADER_SIZES[elf_class(target)]
        has_threads = any(part.section.flags & THREAD_LOCAL for part in parts)
        self.evaluator.headers_size = first + each * (4 if has_threads else 3)
        self._order = ByteOrder(target.big_endian, target.assembly.word_order)
        self._statements: list[Statement] = []
        self._outputs: dict[OutputStatement, Output] = {}
        self._inputs: dict[Inputs, list[Part]] = {}
        self._adopted: dict[OutputStatement, list[Part]] = {}
        self._declared: list[RegionStatement] = []
        self._cursors: dict[str, int] = {}
        self._last: dict[str, Output] = {}
        self._gaps: list[tuple[Output, int, int, bytes]] = []
        self._gather(matcher)

    # Before there are addresses

    def _gather(self, matcher: Matcher) -> None:
        matches: dict[Inputs, list[tuple[Part, Rule]]] = {}
        orphans: list[Part] = []
        for part in self.parts:
            rule = matcher.rule_for(part.file, part.section)
            if rule is None or rule.output.name == DISCARD:  # only the linker's own are left
                orphans.append(part)
            else:
                matches.setdefault(rule.inputs, []).append((part, rule))
        self._inputs = {inputs: in_order(found) for inputs, found in matches.items()}
        for statement in self.script.statements:
            if isinstance(statement, OutputStatement):
                if statement.name == DISCARD or statement in matcher.unused:
                    continue
                self._add_output(statement)
            elif isinstance(statement, RegionStatement):
                self._declared.append(statement)
            self._statements.append(statement)
        for file in self.table.files:
            for section in [each for each in file.sections if not each.flags & ALLOCATE]:
                rule = matcher.rule_for(file, section)
                output = None if rule is None else self._outputs.get(rule.output)
                if output is not None and not output.parts:
                    output.section.flags = 0  # it is for comments or the like, which are left out
        self._adopt(orphans)
        self.outputs = [
            self._outputs[s] for s in self._statements if isinstance(s, OutputStatement)
        ]
        self.evaluator.outputs = {output.section.name: output for output in self.outputs}

    def _add_output(self, statement: OutputStatement) -> None:
        output = self._outputs[statement] = Output(SectionHeader(statement.name, 0, NOBITS))
        section = output.section
        for item in statement.items:
            for part in self._inputs.get(item, []) if isinstance(item, Inputs) else []:
                _add_part(statement, output, part)
            if isinstance(item, Assignment) and item.name == DOT:
                output.is_kept = True
        if any(isinstance(item, Datum) for item in statement.items):
            section.type = elf.PROGBITS if statement.kind != "NOLOAD" else NOBITS
            section.flags |= 0 if output.parts or statement.kind == "INFO" else ALLOCATE
        elif not output.parts and statement.kind != "INFO":
            section.flags = ALLOCATE | (0 if statement.kind == "READONLY" else WRITE)
            if any(isinstance(item, Fill) for item in statement.items) and not statement.kind:
                section.type = elf.PROGBITS
        output.is_reserved = statement.kind == "NOLOAD"

    def _adopt(self, orphans: list[Part]) -> None:
        orphanage, where = Orphanage(self._statements, self._outputs), self.script.sections_start
        assert where is not None
        named = {statement.name: statement for statement in self._outputs}
        united = _ARRAYS if self.table.is_left("__init_array_start") else ()
        arrays = [part for part in orphans if usual_name(part.section) in united]
        arrays.sort(key=lambda part: priority(part.section))
        for part in orphans:
            name = ".bss" if part.section.name == COMMON_SECTION else part.section.name
            if usual_name(part.section) in united:
                part = arrays.pop(0)
                name = usual_name(part.section)
            if name not in named:
                statement = named[name] = OutputStatement(where, name)
                orphanage.insert(statement, part.section, part.section.name == COMMON_SECTION)
                self._add_output(statement)
            _add_part(named[name], self._outputs[named[name]], part)
            self._adopted.setdefault(named[name], []).append(part)
        orphanage.finish()

    # Addresses

    def place_outputs(self) -> None:
        evaluator = self.evaluator
        self._cursors, self._last, self._gaps = {}, {}, []
        previous: OutputStatement | None = None
        load_region: Expression | None = None
        for statement in self._statements:
            if isinstance(statement, RegionStatement):
                evaluator.declare(statement)
            elif isinstance(statement, Assignment):
                evaluator.assign(statement)
                self._cursors[""] = evaluator.dot
            else:
                if previous is None or not _continues(previous, statement):
                    load_region = statement.load_region
                previous = statement
                try:
                    self._place(statement, load_region)
                except InputError as error:
                    evaluator.errors.append(error)
                evaluator.inside = None

    def _place(self, statement: OutputStatement, load_name: Expression | None) -> None:
        evaluator, output = self.evaluator, self._outputs[statement]
        section, dot = output.section, evaluator.dot
        address = self.section_starts.get(section.name, evaluator.address(statement.address))
        is_loaded = bool(section.flags & ALLOCATE)
        output.load_region = self._region(load_name)
        output.region = self._region(statement.region)
        if output.region is None and address is None:
            output.region = output.load_region or self._by_attributes(section)
        key = "" if output.region is None else output.region.name
        asked = self._alignment(statement.alignment)
        self._align_inputs(statement, output, asked)
        alignment = section.alignment if address is None else asked
        if address is None:
            address = self._cursor(output.region) if is_loaded or statement.kind else 0
        section.address = aligned(address, alignment)
        self._place_items(statement, output)
        self._set_load_address(statement, output, key, alignment, asked, section.address - address)
        if is_loaded and output.size and self._declared and not key:
            if statement.address is None and section.name not in self.section_starts:
                note = Note("'> REGION' after its braces names one")
                raise statement.where.error(f"no region is given for '{section.name}'", [note])
        if not is_loaded or not (output.size or self._assigns(statement)):
            evaluator.dot = dot
            return
        output.is_template = _is_thread_zeros(section) and not self.table.is_left("__tls_start")
        evaluator.dot = self._cursors[key] = section.address if output.is_template else output.end()
        if not output.is_template:
            self._last[key] = output
        stored = output.load_region
        if stored is not None and stored != output.region and section.type != NOBITS:
            self._cursors[stored.name] = output.load_address() + output.size

    def _place_items(self, statement: OutputStatement, output: Output) -> None:
        evaluator, section = self.evaluator, output.section
        evaluator.inside, evaluator.dot = output, section.address
        output.parts, fill = [], b""
        for item in statement.items:
            start = evaluator.dot
            if isinstance(item, Inputs):
                self._place_parts(output, self._inputs.get(item, []), fill)
            elif isinstance(item, Assignment):
                evaluator.assign(item)
                self._note_gap(output, start, fill)
            elif isinstance(item, Datum):
                data = self._order.pack_data(self._datum(item.value, item.size), item.size)
                self._place_parts(output, [made_part(section.name, data)], fill)
            else:
                fill = self._datum(item.value, item.size).to_bytes(item.size, "big")
        self._place_parts(output, self._adopted.get(statement, []), fill)
        output.size = evaluator.dot - section.address

    def _datum(self, expression: Expression, size: int) -> int:
        """It is reckoned as if it stood outside the section."""
        inside, self.evaluator.inside = self.evaluator.inside, None
        value = self.evaluator.address(expression)
        self.evaluator.inside = inside
        return unsigned(value or 0, 8 * size)

    def _place_parts(self, output: Output, parts: list[Part], fill: bytes) -> None:
        for part in parts:
            start = self.evaluator.dot
            part.address = self.evaluator.dot = aligned(start, part.alignment)
            self._note_gap(output, start, fill)
            self.evaluator.dot += part.size
        output.parts += parts

    def _note_gap(self, output: Output, start: int, fill: bytes) -> None:
        if any(fill) and self.evaluator.dot > start and output.section.type != NOBITS:
            self._gaps.append((output, start, self.evaluator.dot - start, fill))

    def _set_load_address(
        self,
        statement: OutputStatement,
        output: Output,
        key: str,
        alignment: int,
        asked: int,
        padding: int,
    ) -> None:
        """`alignment` gave the address its `padding`. `asked` is the statement's own."""
        section, last = output.section, self._last.get(key)
        load = self.evaluator.address(statement.load_address)
        if load is None and output.load_region is not None:
            load = self._cursor(output.load_region)
            if statement.aligns_with_input:
                load += padding
            else:
                load = aligned(load, alignment if output.load_region == output.region else asked)
        elif load is None and last is not None and section.flags & ALLOCATE:
            if not output.size or output.end() > last.section.address:
                load = aligned(section.address + last.section.load_offset, alignment)
        section.load_offset = 0 if load is None else load - section.address

    def _align_inputs(self, statement: OutputStatement, output: Output, asked: int) -> None:
        alignment = max(asked, 1)
        forced = self._alignment(statement.input_alignment)
        for part in output.parts:
            part.alignment = forced or part.alignment
            alignment = max(alignment, part.alignment, part.section.alignment)
        output.section.alignment = alignment

    def _alignment(self, expression: Expression | None) -> int:
        """Rounded up to a power of two; 0 if there is none."""
        value = self.evaluator.address(expression)
        if expression is None or not value:
            return 0
        if value > MAX_ALIGNMENT:
            raise expression.where.error(f"an alignment is at most {MAX_ALIGNMENT}")
        return 1 << (value - 1).bit_length()

    def _assigns(self, statement: OutputStatement) -> bool:
        return any(
            isinstance(item, Assignment)
            and item.name
            and (not item.is_provided or item.name in self.table.provided)
            for item in statement.items
        )

    def _region(self, name: Expression | None) -> Region | None:
        return None if name is None else self.evaluator.region(name.name, name.where)

    def _by_attributes(self, section: Section) -> Region | None:
        if not section.flags & ALLOCATE:
            return None
        letters = {"a", "w" if section.flags & WRITE else "r"}
        letters |= {"x"} if section.flags & EXECUTE else set()
        letters |= set() if section.type == NOBITS else {"l"}
        for region in self._declared:
            allowed = region.allowed or ("a" if region.refused else "")
            if letters.intersection(allowed) and letters.isdisjoint(region.refused):
                return self.evaluator.regions.get(region.name)
        return None

    def _cursor(self, region: Region | None) -> int:
        if region is None:
            return self._cursors.get("", 0)
        return self._cursors.get(region.name, region.start)

    # Afterwards

    def boundary(self, name: str) -> int | None:
        """Only what start-up code and the C library need, wherever the script has put it."""
        if name == "__tls_start":
            sections = [o.section for o in self.outputs if o.section.flags & THREAD_LOCAL]
            return sections[0].address if sections else 0
        if name not in ARRAY_BOUNDS:
            return None
        kind, is_end = ARRAY_BOUNDS[name]
        parts = [part for part in self.parts if usual_name(part.section) == kind]
        found = [(part.address, part.address + part.size) for part in parts]
        if not found:
            return self.first_code()
        return max([end for _, end in found]) if is_end else min(found)[0]

    def finish(self) -> None:
        super().finish()
        if sum([gap[2] for gap in self._gaps]) > MAX_DATA_BYTES:
            raise InputError(f"the filled gaps would exceed {MAX_DATA_BYTES} bytes")
        for output, start, size, fill in self._gaps:
            part = made_part("*fill*", (fill * (size // len(fill) + 1))[:size])
            part.address = start
            output.parts.append(part)


def _add_part(statement: OutputStatement, output: Output, part: Part) -> None:
    section, own = output.section, part.section
    if not output.parts and section.type == NOBITS:
        section.flags = 0
    section.flags |= own.flags & (ALLOCATE | WRITE | EXECUTE | THREAD_LOCAL)
    section.flags &= {"INFO": ~ALLOCATE, "READONLY": ~WRITE}.get(statement.kind, -1)
    if own.type != NOBITS and statement.kind != "NOLOAD":
        section.type = own.type if section.type in (NOBITS, own.type) else elf.PROGBITS
    output.parts.append(part)


def _continues(previous: OutputStatement, statement: OutputStatement) -> bool:
    """Whether a section is stored in the same region as the one before, without saying so."""
    own = (statement.address, statement.load_address, statement.load_region)
    if statement.region is None or previous.region is None or own != (None, None, None):
        return False
    return statement.region.name == previous.region.name


def _is_thread_zeros(section: Section) -> bool:
    return section.type == NOBITS and bool(section.flags & THREAD_LOCAL)
